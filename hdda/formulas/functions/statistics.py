"""Functions of a whole column. A fit keeps a statistic's training value for its predictions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.formulas.values import Value, Variable, as_factor, flag, numbers, scalar, text, vector
from hdda.frames.columns import Factor, codes_as_numbers
from hdda.selection.order_statistics import sorted_quantiles

_MAD_TO_SD = 1.4826


def _observed(values: tuple[Value, ...], na_rm: Value | bool) -> Vector:
    x = np.concatenate([numbers(value).ravel() for value in values])
    return x[~np.isnan(x)] if flag(na_rm, "na.rm") else x


def _summarise(function: Callable[[Vector], Any], x: Vector, min_length: int = 1) -> Vector:
    return np.array(function(x) if len(x) >= min_length else np.nan, dtype=float, ndmin=1)


def _one_argument(function: Callable[[Vector], Any], min_length: int = 1) -> Callable[..., Vector]:
    return lambda x, *, na_rm=False: _summarise(function, _observed((x,), na_rm), min_length)


def _any_arguments(function: Callable[[Vector], Any], min_length: int = 1) -> Callable[..., Vector]:
    return lambda *values, na_rm=False: _summarise(function, _observed(values, na_rm), min_length)


def _mean(x: Value, trim: Value | float = 0.0, na_rm: Value | bool = False) -> Vector:
    values = _observed((x,), na_rm)
    n_trimmed = min(int(len(values) * min(max(scalar(trim, "trim"), 0), 0.5)), (len(values) - 1) // 2)
    if n_trimmed > 0 and not np.isnan(values).any():
        values = np.sort(values)[n_trimmed:-n_trimmed]
    return _summarise(np.mean, values)


def _quantile(x: Value, probs: Value = None, na_rm: Value | bool = False) -> Vector:
    values = _observed((x,), na_rm)
    if np.isnan(values).any():
        raise ValueError("missing values and NaN's not allowed if 'na.rm' is FALSE")
    probabilities = np.linspace(0, 1, 5) if probs is None else vector(probs)
    if not ((probabilities >= 0) & (probabilities <= 1)).all():
        raise ValueError("'probs' must be from 0 to 1")
    return _summarise(lambda v: sorted_quantiles(np.sort(v), probabilities), values)


def _weighted_mean(x: Value, w: Value, *, na_rm: Value | bool = False) -> Vector:
    values, weights = vector(x), vector(w)
    if len(values) != len(weights):
        raise ValueError("'x' and 'w' must have the same length")
    used = ~np.isnan(values) if flag(na_rm, "na.rm") else slice(None)
    return np.array([(values * weights)[used].sum() / weights[used].sum()])


def _unique(x: Value) -> Variable:
    if isinstance(x, Factor):
        return x[np.sort(np.unique(x.codes, return_index=True)[1])]
    return np.asarray(pd.unique(vector(x)))


def _levels(x: Value) -> Factor:
    levels = as_factor(x).levels
    return text(np.arange(len(levels), dtype=np.int32), levels)


def _length(x: Value) -> Vector:
    return np.array([float(len(x) if isinstance(x, Factor) else numbers(x).size)])


def _sort(x: Value, decreasing: Value | bool = False) -> Variable:
    source = x if isinstance(x, Factor) else vector(x)
    keys = codes_as_numbers(source.codes) if isinstance(source, Factor) else source
    order = np.argsort(keys)[: np.count_nonzero(~np.isnan(keys))]
    return source[order[::-1] if flag(decreasing, "decreasing") else order]


def _rank(x: Value) -> Vector:
    """Rank with ties averaged. Unlike R, which ranks them last, this leaves missing values missing."""
    return np.asarray(pd.Series(vector(x)).rank(), dtype=float)


STATISTICS: dict[str, Callable[..., Value]] = {
    "mean": _mean,
    "weighted.mean": _weighted_mean,
    "median": _one_argument(np.median),
    "quantile": _quantile,
    "sd": _one_argument(lambda x: x.std(ddof=1), min_length=2),
    "var": _one_argument(lambda x: x.var(ddof=1), min_length=2),
    "IQR": _one_argument(lambda x: np.ptp(np.quantile(x, [0.25, 0.75]))),
    "mad": _one_argument(lambda x: _MAD_TO_SD * np.median(np.abs(x - np.median(x)))),
    "min": _any_arguments(np.min),
    "max": _any_arguments(np.max),
    "range": _any_arguments(lambda x: [x.min(), x.max()]),
    "sum": _any_arguments(np.sum, min_length=0),
    "prod": _any_arguments(np.prod, min_length=0),
    "length": _length,
    "unique": _unique,
    "levels": _levels,
    "nlevels": lambda x: _length(_levels(x)),
}

ACROSS_ROWS: dict[str, Callable[..., Value]] = {
    "rank": _rank,
    "sort": _sort,
    "rev": lambda x: (x if isinstance(x, Factor) else vector(x))[::-1],
    "diff": lambda x: np.diff(vector(x)),
    "cumsum": lambda x: np.cumsum(vector(x)),
    "seq_along": lambda along_with: np.arange(1.0, _length(along_with)[0] + 1),
}
"""Each row's result depends on the other rows, so these have no meaning for new data."""
