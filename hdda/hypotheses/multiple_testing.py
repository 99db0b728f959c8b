"""The stepwise adjustments of p-values: Holm's, Hochberg's, Hommel's, and those for false discoveries."""

from collections import deque

import numpy as np

from hdda._typing import Vector


def adjust_sorted(p: Vector, method: str, n: int) -> Vector:
    """Adjust the rising p-values of some of ``n`` tests. The results may exceed 1."""
    rank = np.arange(1.0, len(p) + 1)
    if method == "holm":
        return np.maximum.accumulate((n + 1 - rank) * p)
    if method == "hommel":
        return _hommel(np.concatenate([p, np.ones(n - len(p))]))[: len(p)]
    factor = n + 1 - rank if method == "hochberg" else n / rank
    if method == "BY":
        from scipy.special import digamma

        factor *= digamma(n + 1) + np.euler_gamma  # 1 + 1/2 + ... + 1/n
    return np.minimum.accumulate((factor * p)[::-1])[::-1]


def _hommel(p: Vector) -> Vector:
    """max over m of min(m p, s_m), where s_m is Simes's p-value of the m largest.

    As m p rises with m and s_m falls, the maximum is where they cross (Meijer, Krebs and Goeman 2019).
    That takes O(n log n) time; statsmodels' takes O(n^2), which is felt at the size of a genome.
    """
    slopes = np.array(_least_slopes(p.tolist()))
    simes = np.append(slopes * np.arange(1, len(p) + 1), 0.0)
    crossing = np.searchsorted(-slopes, -p, side="right")
    return np.maximum(crossing * p, simes[crossing])


def _least_slopes(p: list[float]) -> list[float]:
    """s_m / m for m = 1, ..., n: the least slope from (n - m - 1, 0) to a later point (j, p_j).

    That line touches the points' lower convex hull, which is kept as they are added from the right.
    """
    hull: deque[int] = deque()
    slopes = []
    for i in reversed(range(len(p))):
        while len(hull) > 1 and (p[hull[0]] - p[i]) * (hull[1] - i) >= (p[hull[1]] - p[i]) * (hull[0] - i):
            hull.popleft()
        hull.appendleft(i)
        while len(hull) > 1 and p[hull[-2]] * (hull[-1] - i + 1) <= p[hull[-1]] * (hull[-2] - i + 1):
            hull.pop()
        slopes.append(p[hull[-1]] / (hull[-1] - i + 1))
    return slopes
