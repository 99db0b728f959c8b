"""Quantiles, ties and stable orders of long vectors, from as few sorts as possible."""

import numpy as np

from hdda._typing import Mask, Positions, Vector

NORMAL_IQR = 1.3489795003921634
"""The interquartile range of N(0, 1)."""


def sorted_quantiles(ascending: Vector, probabilities: Vector | float) -> Vector:
    """Interpolate quantiles (Hyndman and Fan's type 7) of values that are already sorted.

    Places count from 1 and the two neighbours are weighted, which gives R's last digit, so that a value on
    a break falls on the same side of it. Weights, unlike NumPy's differences, also carry an infinity through.
    """
    share, place = np.modf(1 + (len(ascending) - 1) * probabilities)
    below = place.astype(np.intp) - 1
    lower, upper = ascending[below], ascending[below + (share > 0)]
    with np.errstate(invalid="ignore", over="ignore"):
        return np.where(lower == upper, lower, (1 - share) * lower + share * upper)


def sorted_quantile(ascending: Vector, probability: float) -> float:
    """One of `sorted_quantiles`."""
    return float(sorted_quantiles(ascending, probability))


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


class StreamedRanks:
    """The ranks of some sorted values within a streamed sample that is too large to keep."""

    def __init__(self, ascending: Vector) -> None:
        self._values, self._size = ascending, 0
        self._n_below = np.zeros(len(ascending), dtype=np.intp)
        self._before, self._after = np.full(len(ascending), -np.inf), np.full(len(ascending), np.inf)

    def add(self, ascending: Vector) -> None:
        """Take in a sorted part of the sample."""
        places = np.searchsorted(ascending, self._values)
        padded = np.concatenate(([-np.inf], ascending, [np.inf]))
        np.maximum(self._before, padded[places], out=self._before)
        np.minimum(self._after, padded[1:][places], out=self._after)
        self._n_below += places
        self._size += len(ascending)

    def exceed_quantile(self, probability: float) -> Mask:
        """Whether each value lies above the sample's `sorted_quantile`, for a probability under 1.

        The rank decides, unless the quantile interpolates between the value's two neighbours in the sample.
        """
        below, share = divmod(probability * (self._size - 1), 1)
        with np.errstate(invalid="ignore"):
            between = self._values > self._before + share * (self._after - self._before)
        return np.where(self._n_below == below + 1, between, self._n_below > below)
