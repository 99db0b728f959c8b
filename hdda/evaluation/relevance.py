"""How much each feature tells of the response by itself (Kuhn and Johnson 2013, chapter 18)."""

import itertools

import numpy as np

from hdda import metrics
from hdda._typing import Matrix, Positions, Vector
from hdda.regression.loess import loess_fitted

_LEAST_DISTINCT_SHARE = 0.2


def class_areas(x: Matrix, labels: Positions, n_classes: int) -> Matrix:
    """For each feature and class, the greatest area under a ROC curve against one other class."""
    areas = np.zeros((x.shape[1], n_classes))
    for first, second in itertools.combinations(range(n_classes), 2):
        rows = (labels == first) | (labels == second)
        values, positive = x[rows], labels[rows] == first
        gaps = np.isnan(values)
        area = np.asarray(metrics.auc(positive, np.where(gaps, 0, values)))
        for j in np.flatnonzero(gaps.any(axis=0)):
            known = ~gaps[:, j]
            area[j] = metrics.auc(positive[known], values[known, j]) if known.any() else np.nan
        areas[:, [first, second]] = np.fmax(areas[:, [first, second]], np.maximum(area, 1 - area)[:, None])
    return areas


def explained_variance(x: Vector, y: Vector, is_factor: bool, smooth: bool) -> tuple[float, float]:
    """The R squared of the response on one feature, and the root of its F statistic.

    A factor is fitted by its levels' means. Numbers get a line, or a ``smooth`` if they have enough values.
    """
    known = ~np.isnan(x)
    x, y = x[known], y[known]
    distinct, codes = np.unique(x, return_inverse=True)
    if len(distinct) < 2 or not np.ptp(y):
        return 0.0, 0.0
    if is_factor:
        share = metrics.r_squared(y, (np.bincount(codes, y) / np.bincount(codes))[codes])
    elif smooth and len(distinct) >= _LEAST_DISTINCT_SHARE * len(x):
        share = max(metrics.r_squared(y, loess_fitted(x, y)), 0.0)
    else:
        share = metrics.squared_correlation(y, x)
    used = len(distinct) - 1 if is_factor else 1
    return float(share), float(np.sqrt(share / used / max(1 - share, 1e-300) * (len(x) - used - 1)))
