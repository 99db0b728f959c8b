"""How many sorted p-values to call significant: Higher Criticism and Benjamini-Hochberg.

Among N p-values, Donoho and Jin's (2008) Higher Criticism of the j-th smallest is
HC_j = (j/N - p_j) / sqrt((j/N) (1 - j/N) / N). The features up to its maximum are kept.
"""

import numpy as np

from hdda._typing import Vector
from hdda.selection.order_statistics import tie_runs


def higher_criticism(ascending: Vector, ranks: Vector | None = None) -> Vector:
    """Return the signed HC_j of sorted p-values, whose ranks default to 1, ..., N.

    At rank N the denominator would vanish, so the smallest positive one is used.
    """
    n = len(ascending)
    expected = (np.arange(1, n + 1) if ranks is None else ranks) / n
    variance = expected * (1 - expected) / n
    n_positive = np.searchsorted(expected, 1)
    variance[n_positive:] = variance[:n_positive].min() if n_positive else 1 / n
    return np.asarray((expected - ascending) / np.sqrt(variance))


def absolute_higher_criticism(ascending: Vector) -> Vector:
    """Return |HC_j| of sorted p-values, ties taking their highest rank (Klaus and Strimmer)."""
    ranks, lengths = tie_runs(ascending)
    return np.abs(higher_criticism(ascending, np.repeat(ranks.astype(float), lengths)))


def higher_criticism_count(ascending: Vector, first: int, last: int) -> int:
    """Return the rank in [first, last] of greatest HC_j; ``first`` if none there is positive."""
    searched = higher_criticism(ascending)[first - 1 : last]
    if len(searched) == 0 or searched.max() <= 0:
        return first
    return first + int(searched.argmax())


def benjamini_hochberg_count(ascending: Vector, level: float) -> int:
    """Return the largest j with p_j < level j / N, or 0."""
    n = len(ascending)
    passing = np.flatnonzero(ascending < level * np.arange(1, n + 1) / n)
    return int(passing[-1]) + 1 if len(passing) else 0
