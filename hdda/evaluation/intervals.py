"""Standard errors and intervals of estimated risks. Every interval spans two standard errors each way."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaincinv, ndtr

from hdda._typing import Positions, Vector

Z = 2.0
_ROUNDING = 1e-10


@dataclass(frozen=True)
class Estimate:
    """A mean loss, or a difference of two, with its uncertainty."""

    value: float
    se: float
    lower: float
    upper: float


def normal_interval(losses: Vector) -> Estimate:
    """The mean of s independent losses, ± 2 √(S²/s), where S² is their variance with divisor s."""
    mean, se = float(losses.mean()), float(losses.std()) / math.sqrt(len(losses))
    return Estimate(mean, se, mean - Z * se, mean + Z * se)


def wilson_interval(rate: float, size: float) -> Estimate:
    """The rates from which ``rate``, seen in ``size`` trials, is at most two standard errors away."""
    se = math.sqrt(rate * (1 - rate) / size)
    pull = Z * Z / size
    centre = (rate + pull / 2) / (1 + pull)
    half = Z * math.hypot(se, Z / (2 * size)) / (1 + pull)
    return Estimate(rate, se, centre - half if rate > 0 else 0.0, centre + half if rate < 1 else 1.0)


def auc_interval(area: float, variance: float, size: float) -> Estimate:
    """Wilson's interval, for as many trials as would give a rate the standard error of this AUC.

    That is DeLong's, the root of ``variance / size``, but no less than Hanley and McNeil's (1982) formula
    gives, since DeLong's vanishes when a small sample happens to be separated.
    """
    area = min(area, 1.0)
    ratio = 2 * ((1 - area) / (2 - area) + area / (1 + area))
    if (spread := area * (1 - area)) > _ROUNDING:
        ratio = max(ratio, variance / spread)
    return wilson_interval(area, size / ratio)


def gamma_interval(mean: float, variance: float, size: float, unseen: float) -> Estimate:
    """For a mean of skewed losses, after Fay and Feuer (1997): quantiles of a gamma with its moments.

    Most of the mean may lie in rare large losses, so the upper limit adds one that is ``unseen``.
    """
    se, extra = math.sqrt(variance / size), unseen / size
    lower = _gamma_quantile(ndtr(-Z), mean, se)
    return Estimate(mean, se, lower, _gamma_quantile(ndtr(Z), mean + extra, math.hypot(se, extra)))


def mean_of_estimates(mean: float, parts: Sequence[Estimate]) -> Estimate:
    """Newcombe's (1998) square-and-add interval for the ``mean`` of independent estimates."""
    se = math.hypot(*(part.se for part in parts)) / len(parts)
    below = math.hypot(*(part.value - part.lower for part in parts)) / len(parts)
    above = math.hypot(*(part.upper - part.value for part in parts)) / len(parts)
    return Estimate(mean, se, max(mean - below, 0.0), min(mean + above, 1.0))


def independent_size(subjects: Positions, weights: Vector) -> float:
    """How many independent rows a weighted mean is worth if each subject's rows err together (Kish 1965)."""
    totals = np.bincount(subjects, weights / weights.max())
    return float(totals.sum() ** 2 / (totals @ totals))


def variance_inflation(loss: float, guessing: float, most: float = 2.0) -> float:
    """How much more a cross-validated mean varies than one of independent test rows.

    Each row helps to train the rules that judge the others, so their losses are correlated. That adds
    little variance to a rule that seldom errs, and about doubles it for one that only fits noise. The
    factor here rises from 1 to ``most`` as the ``loss`` rises to that of ``guessing``.
    """
    return 1 + (most - 1) * min(loss / guessing, 1.0)


def paired_difference(gap: float, variance: float, size: float, unit: float = 1.0) -> Estimate:
    """The mean ``gap`` between two rules' losses on the same rows, which are worth ``size`` independent ones.

    The interval is Agresti and Min's (2005). Two rows are added, on one of which the rules differ by ``unit``
    either way, so that it does not collapse when they always agree.
    """
    padded = size + 2
    centre = gap * size / padded
    se = math.sqrt((((variance + gap**2) * size + unit**2) / padded - centre**2) / padded)
    return Estimate(gap, se, min(centre - Z * se, gap), max(centre + Z * se, gap))


def _gamma_quantile(level: float, mean: float, sd: float) -> float:
    if sd <= _ROUNDING * mean:
        return mean
    shape = (mean / sd) ** 2
    return float(mean * gammaincinv(shape, level) / shape)
