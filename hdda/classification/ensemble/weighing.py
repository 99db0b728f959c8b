"""From the members' cross-validated scores to their weights in one calibrated rule."""

from dataclasses import dataclass

import numpy as np

from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.posterior import best_class, softmax

# Evidence is divided by this, so that members whose losses differ by chance share the weight.
_TEMPERATURE = 3.0
_LEAST_SHARE_OF_BEST = 0.1
# The strength, in samples, of the doubt about the labels and of the prior on a slope.
_PSEUDO_COUNT = 0.5
_MOST_STEPS = 100


@dataclass(frozen=True, eq=False)
class Weighing:
    """How M members did on held-out samples, and how they are to be added up.

    Attributes
    ----------
    multipliers : (M,) array
        The blend's scores are the members' times these, plus the log priors.
    shares : (M,) array
        The members' weights once each is calibrated; they sum to 1, and most are 0.
    errors, losses : (M,) arrays
        The members' error rates and mean log losses.
    error, loss : float
        The blend's.
    """

    multipliers: Vector
    shares: Vector
    errors: Vector
    losses: Vector
    error: float
    loss: float


def weigh(scores: Array, labels: Positions, proportions: Vector, plausibility: Vector) -> Weighing:
    """Weigh members by ``plausibility * exp(-loss / 3)``, the loss being a calibrated log loss.

    Parameters
    ----------
    scores : (M, r, K) array
        The members' scores, without log priors, for r held-out samples.
    labels : (r,) array
    proportions : (K,) array
        The classes' shares of the training data.
    plausibility : (M,) array
        The members' weights before any evidence.
    """
    doubt = _PSEUDO_COUNT / (len(labels) + 1)
    targets = (1 - doubt) * (labels[:, None] == np.arange(len(proportions))) + doubt * proportions
    log_prior, size = np.log(proportions), max(len(labels), 1)

    def assess(stack: Array) -> tuple[Vector, Vector, Vector]:
        slopes = calibrate(stack, targets, log_prior)
        logits = slopes[:, None, None] * stack + log_prior
        losses = -np.einsum("ik,mik->m", targets, np.log(softmax(logits) + np.finfo(float).tiny))
        return slopes, np.sum(best_class(logits) != labels, axis=1) / size, losses

    slopes, errors, losses = assess(scores)
    shares = softmax(np.log(plausibility) - losses / _TEMPERATURE)
    shares[shares < _LEAST_SHARE_OF_BEST * shares.max()] = 0
    shares /= shares.sum()
    (slope,), (error,), (loss,) = assess(np.tensordot(shares * slopes, scores, 1)[None])
    return Weighing(slope * shares * slopes, shares, errors, losses / size, error, loss / size)


def calibrate(scores: Array, targets: Matrix, log_prior: Vector) -> Vector:
    """Find for each member the slope g that makes ``softmax(g scores + log_prior)`` fit best.

    The cross-entropy gets the penalty ``(g - log g) / 2``, which keeps g positive, and at 1 when
    there are no samples. The sum is convex: Newton's steps, kept within a bracket, minimise it.
    """
    centred = scores - np.einsum("mik,ik->mi", scores, targets)[..., None]
    slopes = 1 / np.sqrt(1 + np.einsum("mik,mik->m", centred, centred) / max(targets.size, 1))
    low, high = np.zeros_like(slopes), np.full_like(slopes, np.inf)
    for _ in range(_MOST_STEPS):
        weighted = softmax(slopes[:, None, None] * centred + log_prior) * centred
        means = np.einsum("mik->mi", weighted)
        gradient = means.sum(axis=1) + _PSEUDO_COUNT * (1 - 1 / slopes)
        variance = np.einsum("mik,mik->m", weighted, centred) - np.einsum("mi,mi->m", means, means)
        step = gradient / (np.maximum(variance, 0) + _PSEUDO_COUNT / slopes**2)
        if (np.abs(step) < 1e-10 * slopes).all():
            break
        low, high = np.where(gradient < 0, slopes, low), np.where(gradient > 0, slopes, high)
        newton = slopes - step
        slopes = np.where((newton > 0) & (low <= newton) & (newton <= high), newton, (low + high) / 2)
    return slopes
