"""Quantiles, ties and stable orders of long vectors, from as few sorts as possible."""

import numpy as np

from hdda._typing import Positions, Vector

NORMAL_IQR = 1.3489795003921634
"""The interquartile range of N(0, 1)."""


def sorted_quantile(ascending: Vector, probability: float) -> float:
    """Interpolate a quantile (Hyndman and Fan's type 7) of values that are already sorted."""
    place = probability * (len(ascending) - 1)
    below = int(place)
    lower, upper = ascending[below], ascending[min(below + 1, len(ascending) - 1)]
    return float(lower + (place - below) * (upper - lower))


def sorted_iqr(ascending: Vector) -> float:
    """Return the interquartile range of values that are already sorted."""
    return sorted_quantile(ascending, 0.75) - sorted_quantile(ascending, 0.25)


def stable_order(values: Vector) -> Positions:
    """Return the positions that sort ``values`` upwards, with ties in their given order.

    NumPy's vectorised sort is several times faster than its stable one, and agrees with it
    unless there are ties.
    """
    order = np.argsort(values)
    ascending = values[order]
    if (ascending[1:] == ascending[:-1]).any():
        return np.argsort(values, kind="stable")
    return order


def tie_runs(ascending: Vector) -> tuple[Positions, Positions]:
    """Return, for each distinct value, its highest rank (from 1) and how often it occurs."""
    edges = np.flatnonzero(np.concatenate(([True], ascending[1:] != ascending[:-1], [True])))
    return edges[1:], edges[1:] - edges[:-1]


def unsort(values: Vector, order: Positions) -> Vector:
    """Put values that follow ``order`` back in the order from before the sort."""
    restored = np.empty_like(values)
    restored[order] = values
    return restored
