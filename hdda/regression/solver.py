"""One weighted least-squares solve: by Cholesky where that is accurate, and by QR elsewhere.

Columns are examined from left to right, and one that depends on those kept before it is aliased.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg import blas, lapack

from hdda._core import normal_equations
from hdda._core.design_columns import DesignColumns
from hdda._typing import Matrix, Positions, Vector
from hdda.regression.factorization import Factorization, standard_chunks
from hdda.regression.problem import Point, Problem

# The normal equations lose about this factor of accuracy, which leaves nine digits or more.
MAX_INFLATION = 1e7
# Variation below this fraction of a column's size is rounding error.
_NOISE = 1e-14
_RIDGE = 1e-12


def solve_first(
    problem: Problem, point: Point, tolerance: float, max_inflation: float = MAX_INFLATION
) -> tuple[Factorization, Vector]:
    """Find the aliased columns, and regress the working residuals at a point on the others."""
    columns, products = problem.columns, point.products
    everything = np.arange(columns.design.n_columns)
    if products is not None and len(everything):
        root, inflation = normal_equations.factorize(products, everything)
        floors = _floors(columns, np.sqrt(products.diagonal()[:-1]), products[:-1, 0], tolerance)
        found: Factorization | None = Factorization(columns, everything, root)
        if inflation > MAX_INFLATION or not (root.diagonal() > floors).all():
            found = _drop_exact_aliases(columns, products, floors, problem.roots(point), max_inflation)
        elif inflation > max_inflation:
            found = None
        if found is not None:
            return found, found.solve(products[-1, :-1])
    triangle = _triangularize(problem, point, everything)
    kept = _independent_columns(columns, triangle[:, :-1], tolerance)
    if len(kept) < len(everything):
        triangle = _qr(triangle[:, np.append(kept, -1)])
    return _back_substitute(columns, kept, triangle)


def solve_again(problem: Problem, point: Point, before: Factorization) -> tuple[Factorization, Vector]:
    """Fisher's scoring step from a point, in the columns kept before."""
    columns, kept, products = problem.columns, before.kept, point.products
    if products is not None:
        root, inflation = normal_equations.factorize(products, kept)
        if inflation <= MAX_INFLATION:
            return Factorization(columns, kept, root), normal_equations.solve(root, kept, products[-1, :-1])
    return _back_substitute(columns, kept, _triangularize(problem, point, kept))


def _floors(columns: DesignColumns, norms: Vector, sums: Vector, tolerance: float) -> Vector:
    """How small the part of each column that earlier ones do not explain must be, for an alias.

    The limit is ``tolerance`` times the uncentred norm, as in R. So that a mere offset aliases
    nothing, it is no more than ``sqrt(tolerance)`` times the centred norm, down to rounding error.
    """
    shift = columns.centre * columns.scale
    with np.errstate(all="ignore"):
        cross = shift * (2 * sums + shift * sums[0])
        uncentred = norms * np.sqrt(np.abs(1 + cross / norms / norms))
    limits = np.minimum(tolerance * uncentred, tolerance**0.5 * norms)
    floors: Vector = np.fmax(np.maximum(limits, min(tolerance, _NOISE) * uncentred), 0.0)
    return floors


def _drop_exact_aliases(
    columns: DesignColumns, products: Matrix, floors: Vector, roots: Vector, max_inflation: float
) -> Factorization | None:
    """Factor without the columns whose pivots vanish, if the data confirm that each is an alias."""
    p = len(floors)
    # A small ridge lets the factorisation run past the aliases, each of which shows as a tiny pivot.
    squares = products.diagonal()
    present = np.flatnonzero(squares[:-1])
    root, inflation = normal_equations.factorize(products + np.diag(_RIDGE * squares), present)
    if not np.isfinite(inflation):
        return None
    kept = present[root.diagonal() > np.maximum(floors[present], np.sqrt(squares[present] / MAX_INFLATION))]
    root, inflation = normal_equations.factorize(products, kept)
    if inflation > max_inflation:
        return None
    for j in np.setdiff1d(np.arange(p), kept):
        # The leading part of the factor regresses column j on the kept columns before it.
        relation = np.zeros(p)
        if squares[j] > 0 and len(kept):
            effects = blas.dtrsv(root, products[j, kept], trans=True) * (kept < j)
            relation[kept] = blas.dtrsv(root, effects)
        relation[j] = -1.0
        if blas.dnrm2(roots * columns.times(relation)) > floors[j]:
            return None
    return Factorization(columns, kept, root)


def _qr(a: Matrix) -> Matrix:
    packed = lapack.dgeqrt(min(32, *a.shape), a, overwrite_a=True)[0]
    return np.triu(packed[: a.shape[1]])


def _triangularize(problem: Problem, point: Point, kept: Positions) -> Matrix:
    """R of the QR decomposition of ``sqrt(W) [Z r]``, updated chunk by chunk."""
    roots, response = problem.roots(point), problem.residuals(point)
    response[roots == 0] = 0.0
    triangle = np.zeros((0, len(kept) + 1))
    for part, chunk in standard_chunks(problem.columns, kept):
        top = len(triangle)
        stacked = np.empty((top + len(chunk), len(kept) + 1), order="F")
        stacked[:top] = triangle
        np.multiply(chunk, roots[part, None], out=stacked[top:, :-1])
        stacked[top:, -1] = roots[part] * response[part]
        triangle = _qr(stacked)
    return triangle


def _independent_columns(columns: DesignColumns, triangle: Matrix, tolerance: float) -> Positions:
    """Orthogonalise each column, twice, against those kept before it."""
    m, p = triangle.shape
    if not np.isfinite(triangle).all():
        raise ValueError("the weighted model matrix has values that are not finite")
    if p == 0:
        return np.arange(0)
    sums = triangle[0, 0] * triangle[0] if columns.design.intercept else np.zeros(p)
    floors = _floors(columns, np.hypot.reduce(np.abs(triangle), axis=0), sums, tolerance)
    if m >= p and (np.abs(triangle.diagonal()) > floors).all():
        return np.arange(p)
    basis = np.zeros((min(m, p), m))
    kept: list[int] = []
    for j in range(p):
        known = basis[: len(kept)]
        rest = triangle[:, j] - (known @ triangle[:, j]) @ known
        rest -= (known @ rest) @ known
        norm = blas.dnrm2(rest)
        if norm > floors[j]:
            basis[len(kept)] = rest / norm
            kept.append(j)
            if len(kept) == m:
                break
    return np.array(kept, dtype=np.intp)


def _back_substitute(
    columns: DesignColumns, kept: Positions, triangle: Matrix
) -> tuple[Factorization, Vector]:
    rank = len(kept)
    root = np.asfortranarray(triangle[:rank, :rank])
    solution = np.zeros(columns.design.n_columns)
    if rank:
        solution[kept] = blas.dtrsv(root, triangle[:rank, -1])
    return Factorization(columns, kept, root), solution
