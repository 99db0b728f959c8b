"""P-values adjusted for multiple testing."""

from collections import deque
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.frames.foreign import unmasked
from hdda.inputs.arguments import check_count, match_arg

_METHODS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")


def p_adjust(p: Any, method: str = "holm", n: int | None = None) -> Any:
    """Adjust p-values for multiple testing, as R's ``p.adjust`` does.

    Parameters
    ----------
    p : array_like
        Missing values stay missing, and are not counted as tests.
    method : {"holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"}
    n : int, optional
        The number of tests, if there were more than are given.

    Returns
    -------
    ndarray
        Or a Series or DataFrame with the labels of ``p``.

    Examples
    --------
    >>> p_adjust([0.01, 0.04, 0.03], "BH")
    array([0.03, 0.04, 0.04])
    """
    method = match_arg(method, _METHODS, "method")
    p = pd.Series(p) if isinstance(p, Mapping) else p
    labelled = isinstance(p, pd.Series | pd.DataFrame)
    values = p.to_numpy(float, na_value=np.nan) if labelled else np.array(unmasked(p), dtype=float, ndmin=1)
    if ((values < 0) | (values > 1)).any():
        raise ValueError("p must lie between 0 and 1")
    known = values.size - int(np.count_nonzero(np.isnan(values)))
    n = known if n is None else check_count(n, "n", known)
    if method == "none" or known == 0:
        adjusted = values.copy()
    elif method == "bonferroni":
        adjusted = np.minimum(n * values, 1.0)
    else:
        flat = values.ravel()
        order = np.argsort(flat if known == flat.size else np.nan_to_num(flat, nan=2.0))[:known]
        adjusted = np.full(values.shape, np.nan)
        adjusted.ravel()[order] = np.minimum(_adjust_sorted(flat[order], method, n), 1.0)
    return (pd.Series if p.ndim == 1 else pd.DataFrame)(adjusted, *p.axes) if labelled else adjusted


def _adjust_sorted(p: Vector, method: str, n: int) -> Vector:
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
