"""Bootstrap draws on R's stream, influence values and confidence limits (Davison and Hinkley 1997)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_solve
from scipy.linalg.lapack import dpstrf
from scipy.special import ndtr, ndtri

from hdda._typing import Matrix, Positions, Vector
from hdda.folds import folds_from_ids
from hdda.rng import sample_positions

Draws = NDArray[np.unsignedinteger]

_DRAWS_AT_ONCE = 1 << 18
_INFINITESIMAL_STEP = 1e-3


def draw_replicates(strata: Positions, n_replicates: int, scheme: str) -> Draws:
    """The (replicates, rows) positions, each from its own stratum, in the narrowest type that holds them.

    ``scheme`` is ``"ordinary"``; ``"balanced"``, where each row appears equally often overall; or
    ``"permutation"``.
    """
    draws = np.empty((n_replicates, len(strata)), np.min_scalar_type(len(strata)))
    for rows in folds_from_ids(strata):
        size = len(rows)
        if size == 1:
            draws[:, rows] = rows
        elif scheme == "balanced":
            draws[:, rows] = rows[sample_positions(size * n_replicates) % size].reshape(-1, size)
        elif scheme == "permutation":
            for replicate in draws:
                replicate[rows] = rows[sample_positions(size)]
        else:
            # R fills one place in every replicate before the next place.
            step, members = max(_DRAWS_AT_ONCE // n_replicates, 1), rows.astype(draws.dtype)
            for start in range(0, size, step):
                places = rows[start : start + step]
                drawn = members[sample_positions(size, len(places) * n_replicates, replace=True)]
                draws[:, places] = drawn.reshape(-1, n_replicates).T
    return draws


def stratum_sizes(strata: Positions) -> Positions:
    """The size of each row's stratum."""
    return np.bincount(strata)[strata]


def regression_influence(draws: Draws, t: Vector, strata: Positions) -> Vector | None:
    """Influence values from regressing the replicates on each row's share of its stratum (section 2.7.4).

    None if the draws do not determine them.
    """
    n = len(strata)
    shares = np.array([np.bincount(rows, minlength=n) for rows in draws]) / stratum_sizes(strata)
    # The shares of a stratum sum to 1, so one of its rows is the reference.
    free = np.setdiff1d(np.arange(n), np.unique(strata, return_index=True)[1])
    design = shares[:, free] - shares[:, free].mean(axis=0)
    influence = np.zeros(n)
    factor, order, rank, _ = dpstrf(design.T @ design)
    if rank < len(free):
        return None
    influence[free[order - 1]] = cho_solve((factor, False), (design.T @ (t - t.mean()))[order - 1])
    return _centred(influence, strata)


def jackknife_influence(without: Vector, t0: float, strata: Positions) -> Vector:
    """Influence values from the statistic ``without`` each row (section 2.7.3)."""
    return (stratum_sizes(strata) - 1) * (t0 - without)


def infinitesimal_influence(statistic: Callable[[Vector], float], strata: Positions) -> Vector:
    """Influence values as numerical derivatives of a statistic of weights (section 2.7.2)."""
    n, weights = len(strata), 1 / stratum_sizes(strata)
    step, t0, influence = _INFINITESIMAL_STEP / n, statistic(weights.copy()), np.empty(n)
    for row in range(n):
        moved = np.where(strata == strata[row], (1 - step) * weights, weights)
        moved[row] += step
        influence[row] = (statistic(moved) - t0) / step
    return influence


def _centred(values: Vector, strata: Positions) -> Vector:
    return values - np.bincount(strata, values)[strata] / stratum_sizes(strata)


@dataclass(frozen=True, eq=False)
class Limits:
    """The lower and upper ``limits`` at each level, and the ``ranks`` of the replicates behind them."""

    limits: Matrix
    ranks: Matrix | None = None


def normal_limits(t0: float, t: Vector, levels: Vector, variance: float | None = None) -> Limits:
    """The normal approximation, corrected for bias."""
    deviation = np.sqrt(t.var(ddof=1) if variance is None else variance)
    return Limits(2 * t0 - t.mean() + deviation * np.outer(ndtri((1 + levels) / 2), [-1, 1]))


def percentile_limits(t: Vector, levels: Vector) -> Limits:
    """Quantiles of the replicates."""
    return _quantiles(t, _tails(levels))


def studentized_limits(
    t0: float, t: Vector, levels: Vector, variance: float = 1.0, variances: Vector | float = 1.0
) -> Limits:
    """Limits from the pivot (t - t0) / sqrt(variances). The default variances give the basic ones."""
    with np.errstate(divide="ignore", invalid="ignore"):
        pivots = (t - t0) / np.sqrt(variances)
    found = _quantiles(pivots[np.isfinite(pivots)], _tails(levels)[:, ::-1])
    return Limits(t0 - np.sqrt(variance) * found.limits, found.ranks)


def bca_limits(t0: float, t: Vector, levels: Vector, influence: Vector) -> Limits:
    """Efron's (1987) bias-corrected and accelerated percentiles."""
    bias = ndtri(np.mean(t < t0))
    if not np.isfinite(bias):
        raise ValueError("BCa limits need replicates on both sides of the original statistic")
    with np.errstate(divide="ignore", invalid="ignore"):
        scaled = influence / np.abs(influence).max()
        acceleration = np.sum(scaled**3) / (6 * np.sum(scaled**2) ** 1.5)
    if not np.isfinite(acceleration):
        raise ValueError("BCa limits need influence values that are finite and not all zero: give them as L")
    z = bias + ndtri(_tails(levels))
    return _quantiles(t, ndtr(bias + z / (1 - acceleration * z)))


def _tails(levels: Vector) -> Matrix:
    return (1 + np.outer(levels, [-1, 1])) / 2


def _quantiles(t: Vector, probabilities: Matrix) -> Limits:
    """The order statistics of rank (R + 1) p, interpolated on the normal scale (equation 5.8)."""
    if len(t) < 2:
        raise ValueError("fewer than two replicates are finite")
    ordered, ranks = np.sort(t), (len(t) + 1) * probabilities
    below = np.clip(ranks.astype(np.intp), 1, len(t) - 1)
    low, high = ndtri(below / (len(t) + 1)), ndtri((below + 1) / (len(t) + 1))
    part = np.clip((ndtri(probabilities) - low) / (high - low), 0, 1)
    return Limits(ordered[below - 1] + part * (ordered[below] - ordered[below - 1]), ranks)
