"""One weighted least-squares solve: by Cholesky where that is accurate, and by QR elsewhere.

Columns are examined from left to right, and one that depends on those kept before it is aliased.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.linalg import blas, lapack

from hdda._core import normal_equations
from hdda._core.design_columns import DesignColumns
from hdda._typing import Matrix, Positions, Vector
from hdda.regression.factorization import Factorization, standard_chunks

# Gives the roots of the weights and the response. It is called only if the products are not enough.
Rows: TypeAlias = Callable[[], tuple[Vector, Vector]]

# The normal equations lose about this factor of accuracy, which leaves nine digits or more.
MAX_INFLATION = 1e7
# Variation below this fraction of a column's size is rounding error.
_NOISE = 1e-14


def solve_first(
    columns: DesignColumns, products: Matrix | None, rows: Rows, tolerance: float
) -> tuple[Factorization, Vector]:
    """Find the aliased columns, and regress a response on the others.

    ``products`` is the lower triangle of ``[Z y]'W[Z y]``, or None if Z is too wide to form it.
    """
    everything = np.arange(columns.design.n_columns)
    if products is not None and len(everything):
        root, inflation = normal_equations.factorize(products, everything)
        floors = _floors(columns, np.sqrt(products.diagonal()[:-1]), products[:-1, 0], tolerance)
        found: Factorization | None = Factorization(columns, everything, root)
        if inflation > MAX_INFLATION or not (root.diagonal() > floors).all():
            found = _drop_exact_aliases(columns, products, floors, rows)
        if found is not None:
            return found, found.solve(products[-1, :-1])
    triangle = _triangularize(columns, everything, rows)
    kept = _independent_columns(columns, triangle[:, :-1], tolerance)
    if len(kept) < len(everything):
        triangle = _qr(triangle[:, np.append(kept, -1)])
    return _back_substitute(columns, kept, triangle)


def solve_again(before: Factorization, products: Matrix | None, rows: Rows) -> tuple[Factorization, Vector]:
    """Regress on the columns kept before, with new weights and a new response."""
    columns, kept = before.columns, before.kept
    if products is not None:
        root, inflation = normal_equations.factorize(products, kept)
        if inflation <= MAX_INFLATION:
            return Factorization(columns, kept, root), normal_equations.solve(root, kept, products[-1, :-1])
    return _back_substitute(columns, kept, _triangularize(columns, kept, rows))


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
    columns: DesignColumns, products: Matrix, floors: Vector, rows: Rows
) -> Factorization | None:
    """Factor without the columns whose pivots vanish, if the data confirm that each is an alias."""
    p = len(floors)
    if not np.isfinite(products[:, :-1]).all():
        return None
    lower = np.zeros((p, p))
    accepted: list[int] = []
    for j in range(p):
        rank = len(accepted)
        rest = products[j:-1, j] - lower[j:, :rank] @ lower[j, :rank]
        if rest[0] > max(floors[j] ** 2, products[j, j] / MAX_INFLATION):
            lower[j:, rank] = rest / np.sqrt(rest[0])
            accepted.append(j)
    kept = np.array(accepted, dtype=np.intp)
    root, inflation = normal_equations.factorize(products, kept)
    if inflation > MAX_INFLATION:
        return None
    roots = rows()[0]
    for j in np.setdiff1d(np.arange(p), kept):
        rank = int(np.searchsorted(kept, j))
        relation = np.zeros(p)
        if products[j, j] > 0:
            leading = np.asfortranarray(root[:rank, :rank])
            relation = normal_equations.solve(leading, kept[:rank], products[j, :-1])
        relation[j] = -1.0
        if blas.dnrm2(roots * columns.times(relation)) > floors[j]:
            return None
    return Factorization(columns, kept, root)


def _qr(a: Matrix) -> Matrix:
    packed = lapack.dgeqrt(min(32, *a.shape), a, overwrite_a=True)[0]
    return np.triu(packed[: a.shape[1]])


def _triangularize(columns: DesignColumns, kept: Positions, rows: Rows) -> Matrix:
    """R of the QR decomposition of ``sqrt(W) [Z y]``, updated chunk by chunk."""
    roots, response = rows()
    triangle = np.zeros((0, len(kept) + 1))
    for part, chunk in standard_chunks(columns, kept):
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
