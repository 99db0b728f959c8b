"""Tests and intervals for counts."""

import numpy as np
from scipy import special

from hdda._typing import Array


def clopper_pearson(successes: float, trials: float, tail: float) -> tuple[float, float]:
    """The exact limits of a binomial probability, each of which leaves out a chance of ``tail``."""
    failures = trials - successes
    lower = special.betaincinv(successes, failures + 1, tail) if successes else 0.0
    upper = special.betaincinv(successes + 1, failures, 1 - tail) if failures else 1.0
    return float(lower), float(upper)


def binomial_upper_tail(successes: float, trials: float, probability: float) -> float:
    """The chance of so many successes or more."""
    return float(special.betainc(successes, trials - successes + 1, probability)) if successes else 1.0


def symmetry_test(counts: Array, correct: bool = True) -> tuple[float, int, float]:
    """McNemar's test of a square table, Bowker's beyond two classes: chi-squared, its df and the p-value.

    ``correct`` applies the continuity correction to a two-by-two table. A pair of empty cells gives NaN.
    """
    upper = np.triu_indices(len(counts), 1)
    above, below = counts[upper].astype(float), counts.T[upper].astype(float)
    gaps = np.abs(above - below)
    if correct and len(counts) == 2 and gaps.any():
        gaps -= 1
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = float(np.sum(gaps**2 / (above + below)))
    return statistic, len(gaps), float(special.chdtrc(len(gaps), statistic))
