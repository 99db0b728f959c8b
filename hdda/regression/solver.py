"""One weighted least-squares solve: by Cholesky where that is accurate, and by QR elsewhere.

Columns are examined from left to right, and one that depends on those kept before it is aliased.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg import blas, lapack

from hdda._core import normal_equations
from hdda._core.design_columns import DesignColumns
from hdda._typing import Matrix, Positions, Vector
from hdda.regression.factorization import Factorization, scaled_chunks
from hdda.regression.problem import GlmProblem, Iterate

# The normal equations lose about this factor of accuracy, which leaves nine digits or more.
MAX_INFLATION = 1e7
# Variation below this fraction of a column's size is rounding error.
_NOISE = 1e-14
_RIDGE = 1e-12


class NotFiniteError(ValueError):
    """The weights or the columns overflow."""


def solve_first(
    problem: GlmProblem, point: Iterate, tolerance: float, max_inflation: float = MAX_INFLATION
) -> tuple[Factorization, Vector]:
    """Find the aliased columns, and regress the working residuals at a point on the others."""
    columns, xtwx = problem.columns, point.xtwx
    everything = np.arange(columns.design.n_columns)
    if xtwx is not None and len(everything):
        r_factor, inflation = normal_equations.factorize(xtwx, everything)
        thresholds = _alias_thresholds(columns, np.sqrt(xtwx.diagonal()[:-1]), xtwx[:-1, 0], tolerance)
        found: Factorization | None = Factorization.of(columns, everything, r_factor)
        if inflation > MAX_INFLATION or not (r_factor.diagonal() > thresholds).all():
            found = _drop_exact_aliases(columns, xtwx, thresholds, problem.sqrt_weights(point), max_inflation)
        elif inflation > max_inflation:
            found = None
        if found is not None:
            return found, found.solve(xtwx[-1, :-1])
    triangle = _triangularize(problem, point, everything)
    kept = _independent_columns(columns, triangle[:, :-1], tolerance)
    if len(kept) < len(everything):
        triangle = _qr(triangle[:, np.append(kept, -1)])
    return _back_substitute(columns, kept, triangle)


def solve_again(problem: GlmProblem, point: Iterate, before: Factorization) -> tuple[Factorization, Vector]:
    """Fisher's scoring step from a point, in the columns kept before."""
    columns, kept, xtwx = problem.columns, before.kept, point.xtwx
    if xtwx is not None:
        r_factor, inflation = normal_equations.factorize(xtwx, kept)
        if inflation <= MAX_INFLATION:
            return Factorization.of(columns, kept, r_factor), normal_equations.solve(
                r_factor, kept, xtwx[-1, :-1]
            )
    return _back_substitute(columns, kept, _triangularize(problem, point, kept))


def _alias_thresholds(columns: DesignColumns, norms: Vector, sums: Vector, tolerance: float) -> Vector:
    """The residual norm, after regression on earlier columns, below which each column is aliased.

    The limit is ``tolerance`` times the uncentred norm, as in R. So that adding a constant
    to a column cannot alias it, it is no more than ``sqrt(tolerance)`` times the centred norm,
    down to rounding error.
    """
    shift = columns.centre * columns.inverse_scale
    with np.errstate(all="ignore"):
        cross = shift * (2 * sums + shift * sums[0])
        uncentred = norms * np.sqrt(np.abs(1 + cross / norms / norms))
    limits = np.minimum(tolerance * uncentred, tolerance**0.5 * norms)
    thresholds: Vector = np.fmax(np.maximum(limits, min(tolerance, _NOISE) * uncentred), 0.0)
    return thresholds


def _drop_exact_aliases(
    columns: DesignColumns, xtwx: Matrix, thresholds: Vector, sqrt_weights: Vector, max_inflation: float
) -> Factorization | None:
    """Factor without the columns whose pivots vanish, if the data confirm that each is an alias."""
    p = len(thresholds)
    # A small ridge lets the factorisation run past the aliases, each of which shows as a tiny pivot.
    squares = xtwx.diagonal()
    present = np.flatnonzero(squares[:-1])
    r_factor, inflation = normal_equations.factorize(xtwx + np.diag(_RIDGE * squares), present)
    if not np.isfinite(inflation):
        return None
    kept = present[
        r_factor.diagonal() > np.maximum(thresholds[present], np.sqrt(squares[present] / MAX_INFLATION))
    ]
    r_factor, inflation = normal_equations.factorize(xtwx, kept)
    if inflation > max_inflation:
        return None
    for j in np.setdiff1d(np.arange(p), kept):
        # The leading part of the factor regresses column j on the kept columns before it.
        relation = np.zeros(p)
        if squares[j] > 0 and len(kept):
            effects = blas.dtrsv(r_factor, xtwx[j, kept], trans=True) * (kept < j)
            relation[kept] = blas.dtrsv(r_factor, effects)
        relation[j] = -1.0
        if blas.dnrm2(sqrt_weights * columns.times(relation)) > thresholds[j]:
            return None
    return Factorization.of(columns, kept, r_factor)


def _qr(a: Matrix) -> Matrix:
    packed = lapack.dgeqrt(min(32, *a.shape), a, overwrite_a=True)[0]
    return np.triu(packed[: a.shape[1]])


def _triangularize(problem: GlmProblem, point: Iterate, kept: Positions) -> Matrix:
    """R of the QR decomposition of ``sqrt(W) [Z r]``, updated chunk by chunk."""
    sqrt_weights, response = problem.sqrt_weights(point), problem.residuals(point)
    response[sqrt_weights == 0] = 0.0
    triangle = np.zeros((0, len(kept) + 1))
    for part, chunk in scaled_chunks(problem.columns, kept):
        top = len(triangle)
        stacked = np.empty((top + len(chunk), len(kept) + 1), order="F")
        stacked[:top] = triangle
        np.multiply(chunk, sqrt_weights[part, None], out=stacked[top:, :-1])
        stacked[top:, -1] = sqrt_weights[part] * response[part]
        triangle = _qr(stacked)
    return triangle


def _independent_columns(columns: DesignColumns, triangle: Matrix, tolerance: float) -> Positions:
    """Orthogonalise each column, twice, against those kept before it."""
    m, p = triangle.shape
    if not np.isfinite(triangle).all():
        raise NotFiniteError("the weighted model matrix has values that are not finite")
    if p == 0:
        return np.arange(0)
    sums = triangle[0, 0] * triangle[0] if columns.design.intercept else np.zeros(p)
    thresholds = _alias_thresholds(columns, np.hypot.reduce(np.abs(triangle), axis=0), sums, tolerance)
    if m >= p and (np.abs(triangle.diagonal()) > thresholds).all():
        return np.arange(p)
    basis = np.zeros((min(m, p), m))
    kept: list[int] = []
    for j in range(p):
        known = basis[: len(kept)]
        rest = triangle[:, j] - (known @ triangle[:, j]) @ known
        rest -= (known @ rest) @ known
        norm = blas.dnrm2(rest)
        if norm > thresholds[j]:
            basis[len(kept)] = rest / norm
            kept.append(j)
            if len(kept) == m:
                break
    return np.array(kept, dtype=np.intp)


def _back_substitute(
    columns: DesignColumns, kept: Positions, triangle: Matrix
) -> tuple[Factorization, Vector]:
    rank = len(kept)
    r_factor = np.asfortranarray(triangle[:rank, :rank])
    solution = np.zeros(columns.design.n_columns)
    if rank:
        solution[kept] = blas.dtrsv(r_factor, triangle[:rank, -1])
    return Factorization.of(columns, kept, r_factor), solution
