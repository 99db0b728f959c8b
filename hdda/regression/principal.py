"""Principal components, by the singular value decomposition."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Vector

# A Gram matrix squares the condition number. Below this, each singular value keeps about ten digits.
MAX_GRAM_CONDITION = 1e3
_MIN_GRAM_ENTRIES = 5_000
_MIN_GRAM_ASPECT = 2


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    """All ``min(n, p)`` singular values, and the leading (p, k) ``axes`` and (n, k) ``scores = x @ axes``."""

    singular_values: Vector
    axes: Matrix
    scores: Matrix


def principal_components(x: Matrix, count: int | None = None, *, centred: bool) -> PrincipalComponents:
    """Decompose ``x``, whose columns sum to zero if it is ``centred``, and keep ``count`` components.

    A long, well-conditioned matrix goes through its Gram matrix, and any other through LAPACK's SVD. The
    signs are LAPACK's either way.
    """
    n, p = x.shape
    count = min(n, p) if count is None else min(n, p, count)
    with single_blas_thread(2.0 * n * p * min(n, p)):
        short = _shortened(x, centred)
        left, values, right = np.linalg.svd(x if short is None else short, full_matrices=False)
        if short is not None and not _is_well_conditioned(values, centred and n < p):
            short = None
            left, values, right = np.linalg.svd(x, full_matrices=False)
        if short is None:
            return PrincipalComponents(values, right[:count].T, left[:, :count] * values[:count])
        if n > p:
            return PrincipalComponents(values, right[:count].T, x @ right[:count].T)
        if centred:
            values[-1] = 0
        axes = (left[:, :count] / np.where(values > 0, values, np.inf)[:count]).T @ x
        if centred and count == n:
            axes[-1] = _orthogonal_to(axes[:-1])
        return PrincipalComponents(values, axes.T, left[:, :count] * values[:count])


def in_row_space(x: Matrix) -> Matrix:
    """Centred rows in at most n coordinates, with the same inner products."""
    n, p = x.shape
    if p <= _MIN_GRAM_ASPECT * n:
        return x
    root = _cholesky_root(x.T)
    if len(root) >= n - 1 and _is_well_conditioned(np.linalg.norm(root[: n - 1], axis=1), False):
        return root[: n - 1].T
    return qr_triangle(x.T).T


def gram_root(x: Matrix) -> Matrix:
    """At most p rows with the Gram matrix of ``x``, whose columns have similar lengths."""
    if len(x) > _MIN_GRAM_ASPECT * x.shape[1]:
        root = _cholesky_root(x)
        if len(root) == x.shape[1] and _is_well_conditioned(np.linalg.norm(root, axis=1), False):
            return root
    return qr_triangle(x)


def _shortened(x: Matrix, centred: bool) -> Matrix | None:
    """A square matrix with the same singular values and short vectors as ``x``, if that saves time.

    LAPACK starts from the triangle of a Householder QR. That triangle, signs included, depends only on
    the leading square block and on the Gram matrix of the rest, so a root of the latter may replace the rest.
    """
    tall = x if len(x) > x.shape[1] else x.T
    length, width = tall.shape
    if length < _MIN_GRAM_ASPECT * width or x.size < _MIN_GRAM_ENTRIES or width <= centred:
        return None
    triangle = qr_triangle(np.vstack([tall[:width], _cholesky_root(tall[width:])]))
    return triangle if tall is x else triangle.T


def qr_triangle(tall: Matrix) -> Matrix:
    """The R of a QR decomposition."""
    return np.asarray(np.linalg.qr(tall, mode="r"))


def _cholesky_root(tall: Matrix) -> Matrix:
    """``root`` with ``root.T @ root = tall.T @ tall`` and a row for each dimension, by pivoted Cholesky."""
    factor, pivots, rank, _ = lapack.dpstrf(tall.T @ tall)
    root: Matrix = np.triu(factor[:rank])[:, np.argsort(pivots)]
    return root


def _is_well_conditioned(values: Vector, last_is_zero: bool) -> bool:
    least = values[-2 if last_is_zero else -1]
    # Squares of numbers this small would have underflowed.
    return bool(least > 1e-140 and least * MAX_GRAM_CONDITION > values[0])


def _orthogonal_to(rows: Matrix) -> Vector:
    """A unit vector orthogonal to orthonormal ``rows``: the residual of an axis far from their span."""
    j = np.argmin(np.sum(rows[:, : 2 * len(rows) + 1] ** 2, axis=0))
    residual: Vector = -rows[:, j] @ rows
    residual[j] += 1
    return residual / np.linalg.norm(residual)
