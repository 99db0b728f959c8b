"""From the members' cross-validated scores to their weights in one calibrated rule."""

from dataclasses import dataclass

import numpy as np

from hdda._typing import Array, Positions, Vector
from hdda.classification.posterior import best_class, softmax

# Evidence is divided by this, so that members whose losses differ by chance share the weight.
_TEMPERATURE = 3.0
_LEAST_SHARE_OF_BEST = 0.1
# In the members' own log odds, for those that score most samples alike.
_ALWAYS_COUNTED = 5.0
_LEAST_DOUBT = 0.1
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
    if len(labels) == 0:
        shares, unknown = plausibility / plausibility.sum(), np.zeros(len(scores))
        return Weighing(shares, shares, unknown, unknown, 0.0, 0.0)
    log_prior, size = np.log(proportions), len(labels)

    def assess(stack: Array) -> tuple[Vector, Vector, Vector]:
        slopes, losses = calibrate(stack, labels, log_prior)
        classes = best_class(slopes[:, None, None] * stack + log_prior)
        return slopes, np.mean(classes != labels, axis=1), losses

    slopes, errors, losses = assess(scores)
    shares = softmax(np.log(plausibility) - losses / _TEMPERATURE)
    shares[shares < _LEAST_SHARE_OF_BEST * shares.max()] = 0
    shares /= shares.sum()
    (slope,), (error,), (loss,) = assess(np.tensordot(shares * slopes, scores, 1)[None])
    return Weighing(slope * shares * slopes, shares, errors, losses / size, error, loss / size)


def calibrate(scores: Array, labels: Positions, log_prior: Vector) -> tuple[Vector, Vector]:
    """Find each member's best slope g in ``softmax(g scores + log_prior)``, and its total log loss.

    A sample's margin is the distance from its class's score to the best other. No sample counts
    as wrong by more than twice the ninth decile of the margins, so an outlier cannot flatten the
    rule. One more sample is imagined wrong by their lower quartile, which keeps g finite when the
    classes are separable, and favours members that separate them widely.
    """
    rows = np.arange(len(labels))
    gaps = scores - scores[:, rows, labels][..., None]
    rivals = np.where(labels[:, None] == np.arange(len(log_prior)), -np.inf, gaps).max(axis=2)
    narrow, wide = np.quantile(np.abs(rivals), [0.25, 0.9], axis=1)
    gaps = np.minimum(gaps, 2 * wide[:, None, None] + _ALWAYS_COUNTED)
    doubts = narrow + _LEAST_DOUBT
    slopes = _best_slopes(gaps, log_prior, doubts, 0.3 / (wide + _LEAST_DOUBT))
    own = softmax(slopes[:, None, None] * gaps + log_prior)[:, rows, labels]
    return slopes, doubts * slopes - np.log(own + np.finfo(float).tiny).sum(axis=1)


def _best_slopes(gaps: Array, log_prior: Vector, doubts: Vector, slopes: Vector) -> Vector:
    """Minimise ``log loss + doubt g - log(g) / 2``, whose last term keeps g positive.

    It is convex. Newton's steps start from ``slopes`` and are kept within a bracket.
    """
    low, high = np.zeros_like(slopes), np.full_like(slopes, np.inf)
    for _ in range(_MOST_STEPS):
        weighted = softmax(slopes[:, None, None] * gaps + log_prior) * gaps
        means = np.einsum("mik->mi", weighted)
        gradient = means.sum(axis=1) + doubts - 0.5 / slopes
        variance = np.einsum("mik,mik->m", weighted, gaps) - np.einsum("mi,mi->m", means, means)
        step = gradient / (np.maximum(variance, 0) + 0.5 / slopes**2)
        low, high = np.where(gradient < 0, slopes, low), np.where(gradient > 0, slopes, high)
        newton = slopes - step
        slopes = np.where((newton > 0) & (low <= newton) & (newton <= high), newton, (low + high) / 2)
        if (np.abs(step) < 1e-6 * slopes).all():
            break
    return slopes
