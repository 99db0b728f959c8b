"""Standard errors and intervals of estimated risks. Every interval spans two standard errors each way."""

import math
from dataclasses import dataclass

import numpy as np

from hdda._typing import Mask, Positions, Vector

Z = 2.0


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


def independent_size(subjects: Positions) -> float:
    """How many independent rows these are worth if each subject's m rows err together: (Σm)² / Σm²."""
    return len(subjects) ** 2 / float(np.square(np.bincount(subjects)).sum())


def effective_size(n: float, error: float, proportions: Vector) -> float:
    """How many independent test rows a cross-validation of ``n`` rows is worth.

    Each row helps to train the rules that judge the others, so their losses are correlated. That adds
    little variance to a rule that seldom errs, and about doubles it for one that only fits noise. The
    factor here rises from 1 to 2 as the error rises to that of guessing in the class proportions.
    """
    guessing = 1 - float(proportions @ proportions)
    return n / (1 + min(error / guessing, 1.0))


def paired_difference(wrong: Mask, other: Mask, size: float) -> Estimate:
    """The error of one rule less another's on the same rows, which are worth ``size`` independent ones.

    The interval is Agresti and Min's (2005): half a row is added to each cell of the two-by-two table,
    so that it does not collapse when the rules always agree.
    """
    worse, better = float(np.mean(wrong & ~other)), float(np.mean(other & ~wrong))
    padded = size + 2
    centre = (worse - better) * size / padded
    se = math.sqrt((((worse + better) * size + 1) / padded - centre**2) / padded)
    return Estimate(worse - better, se, max(centre - Z * se, -1.0), min(centre + Z * se, 1.0))
