"""From the members' cross-validated scores to their weights in one calibrated rule."""

from dataclasses import dataclass

import numpy as np

from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.auto.view import NEGLIGIBLE
from hdda.classification.posterior import best_class, softmax
from hdda.metrics import error_rate

# Tempered (generalised Bayes) weights: members whose losses differ by chance share the weight. The
# temperature is 3 + 100 / n, because the winner among many rules is the less certain the fewer the samples.
_TEMPERATURE, _SMALL_SAMPLE = 3.0, 100
# The ensemble's slope is halved at a chi-squared of 4 + 240 / n. The 4 is the usual two standard errors. The
# rest allows for the winner's curse, since the same few scores chose the members: at n = 20 it makes four.
_HALVING_CHI_SQUARED, _WINNERS_CURSE = 4.0, 240
# Occam's window: a member with less than this fraction of the greatest weight is dropped.
MIN_RELATIVE_SHARE = 0.1
# Floors, in a member's own log odds, for when nearly all its margins are zero.
MIN_CLIP, MIN_PSEUDO_MARGIN = 5.0, 0.1
MAX_NEWTON_STEPS = 100


@dataclass(frozen=True, eq=False)
class Weighing:
    """How M members did on held-out samples, and how they are to be added up.

    Attributes
    ----------
    multipliers : (M,) array
        The ensemble's scores are the members' times these, plus the log priors.
    shares : (M,) array
        The members' weights once each is calibrated; they sum to 1, and most are 0.
    errors, losses : (M,) arrays
        The members' error rates and mean log losses.
    error, loss : float
        The ensemble's.
    n_held_out : int
    n_independent : float
        What those samples are worth.
    """

    multipliers: Vector
    shares: Vector
    errors: Vector
    losses: Vector
    error: float
    loss: float
    n_held_out: int
    n_independent: float


def weigh(
    scores: Array,
    labels: Positions,
    proportions: Vector,
    prior_weights: Vector,
    subjects: Positions | None = None,
) -> Weighing:
    """Weigh members by ``prior_weights * exp(-loss / temperature)``, the loss being a calibrated log loss.

    Parameters
    ----------
    scores : (M, r, K) array
        The members' scores, without log priors, for r held-out samples.
    labels : (r,) array
    proportions : (K,) array
        The classes' shares of the training data.
    prior_weights : (M,) array
        The members' weights before the cross-validation.
    subjects : (r,) array, optional
        Each sample's subject.
    """
    if len(labels) == 0:
        shares, unknown = prior_weights / prior_weights.sum(), np.zeros(len(scores))
        return Weighing(shares, shares, unknown, unknown, 0.0, 0.0, 0, 0.0)
    row_weight = 1.0 if subjects is None else _row_weight(scores, labels, proportions, subjects)
    log_prior, size = np.log(proportions), row_weight * len(labels)

    def assess(stack: Array) -> tuple[Vector, Vector, Vector]:
        slopes, losses = calibrate(stack, labels, log_prior, row_weight)
        classes = best_class(slopes[:, None, None] * stack + log_prior)
        return slopes, error_rate(labels, classes.T), losses

    slopes, errors, losses = assess(scores)
    shares = softmax(np.log(prior_weights) - losses / (_TEMPERATURE + _SMALL_SAMPLE / size))
    shares[shares < MIN_RELATIVE_SHARE * shares.max()] = 0
    shares /= shares.sum()
    combined = np.tensordot(shares * slopes, scores, 1)
    (slope,), (error,), (loss,) = assess(combined[None])
    likelihood_ratio = 2 * (-row_weight * log_prior[labels].sum() - loss)
    wald = row_weight * _wald_statistic(combined, labels, proportions)
    slope *= _shrinkage(max(likelihood_ratio, wald), size)
    return Weighing(
        slope * shares * slopes, shares, errors, losses / size, error, loss / size, len(labels), size
    )


def _shrinkage(chi_squared: float, n: float) -> float:
    """Shrink the slope when the held-out scores hardly beat the prior, as chance often does in small samples.

    It is a smooth form of the heuristic shrinkage factor ``1 - df / chi_squared``, and stays positive so
    that the rule still ranks the samples.
    """
    return 1 - 1 / (1 + (max(chi_squared, 1) / (_HALVING_CHI_SQUARED + _WINNERS_CURSE / n)) ** 2)


def _wald_statistic(scores: Matrix, labels: Positions, proportions: Vector) -> float:
    """The squared t statistic of the `_advantages`.

    Unlike the likelihood ratio, it goes on growing once a few samples are perfectly separated.
    """
    advantages, residuals = _advantages(scores, labels, proportions)
    variance = residuals @ residuals / max(len(labels) - len(np.unique(labels)), 1)
    return float(len(labels) * max(advantages.mean(), 0) ** 2 / (variance + NEGLIGIBLE))


def _row_weight(scores: Array, labels: Positions, proportions: Vector, subjects: Positions) -> float:
    """How much of an independent sample each row is worth: one over the members' mean design effect.

    That is the variance of a sum of `_advantages`, with a subject's rows of one class as a cluster, over
    its variance for independent rows. It lies between 1 and the mean size of a cluster.
    """
    clusters = np.unique(subjects * len(proportions) + labels, return_inverse=True)[1]
    largest = len(labels) / (clusters.max() + 1)
    effects = []
    for member in scores:
        residuals = _advantages(member, labels, proportions)[1]
        if residuals.any():
            effects.append(np.sum(np.bincount(clusters, residuals) ** 2) / (residuals @ residuals))
    # Centring within classes takes one cluster's worth of variance from each.
    correction = (clusters.max() + 1) / max(clusters.max() + 1 - len(proportions), 1)
    return float(1 / np.clip(correction * np.mean(effects or largest), 1, largest))


def _advantages(scores: Matrix, labels: Positions, proportions: Vector) -> tuple[Vector, Vector]:
    """Each sample's score for its own class less its mean score, and the same centred within classes."""
    advantages = scores[np.arange(len(labels)), labels] - scores @ proportions
    class_means = np.bincount(labels, advantages) / np.maximum(np.bincount(labels), 1)
    return advantages, advantages - class_means[labels]


def calibrate(
    scores: Array, labels: Positions, log_prior: Vector, row_weight: float = 1.0
) -> tuple[Vector, Vector]:
    """Find each member's best slope g in ``softmax(g scores + log_prior)``, and its total log loss.

    This is temperature scaling. A sample's margin is the distance from its class's score to the best
    other. Wrong margins are clipped at twice the ninth decile of all margins, so that an outlier cannot
    flatten the rule. One pseudo-observation is added, misclassified by the lower-quartile margin, so
    that the slope stays finite when the classes are separable.
    """
    rows = np.arange(len(labels))
    gaps = scores - scores[:, rows, labels][..., None]
    best_other_score = np.where(labels[:, None] == np.arange(len(log_prior)), -np.inf, gaps).max(axis=2)
    lower_quartile, ninth_decile = np.quantile(np.abs(best_other_score), [0.25, 0.9], axis=1)
    gaps = np.minimum(gaps, 2 * ninth_decile[:, None, None] + MIN_CLIP)
    pseudo_margin = lower_quartile + MIN_PSEUDO_MARGIN
    slopes = _best_slopes(
        gaps, log_prior, row_weight, pseudo_margin, 0.3 / (ninth_decile + MIN_PSEUDO_MARGIN)
    )
    own = softmax(slopes[:, None, None] * gaps + log_prior)[:, rows, labels]
    return slopes, pseudo_margin * slopes - row_weight * np.log(own + np.finfo(float).tiny).sum(axis=1)


def _best_slopes(
    gaps: Array, log_prior: Vector, row_weight: float, pseudo_margin: Vector, slopes: Vector
) -> Vector:
    """Minimise ``log loss + pseudo_margin g - log(g) / 2``, whose last term keeps g positive.

    It is convex. Newton's steps start from ``slopes`` and are kept within a bracket.
    """
    low, high = np.zeros_like(slopes), np.full_like(slopes, np.inf)
    for _ in range(MAX_NEWTON_STEPS):
        weighted = softmax(slopes[:, None, None] * gaps + log_prior) * gaps
        means = np.einsum("mik->mi", weighted)
        gradient = row_weight * means.sum(axis=1) + pseudo_margin - 0.5 / slopes
        variance = np.einsum("mik,mik->m", weighted, gaps) - np.einsum("mi,mi->m", means, means)
        step = gradient / (row_weight * np.maximum(variance, 0) + 0.5 / slopes**2)
        low, high = np.where(gradient < 0, slopes, low), np.where(gradient > 0, slopes, high)
        newton = slopes - step
        slopes = np.where((newton > 0) & (low <= newton) & (newton <= high), newton, (low + high) / 2)
        if (np.abs(step) < 1e-6 * slopes).all():
            break
    return slopes
