"""The scaled within-class residuals as an operator, with their Gram matrix and spectrum."""

import math
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._core.residuals import Tiles
from hdda._core.threads import single_blas_thread, thread_count
from hdda._typing import Matrix, Positions, Vector

# Entries in one block of residuals: it stays in the last-level cache, yet keeps BLAS busy.
_BLOCK_ENTRIES = 2**20
# Up to this order the kernel computes a Gram matrix: threaded BLAS gains little there, and its idle
# threads would slow the kernels that follow.
_SMALL_GRAM = 512
# A threaded product waits for its slowest core, and there are many, so they need this many times the
# usual work per thread.
_WORK_DISCOUNT = 8
_EVERY = slice(None)


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Eigenvalues and orthonormal eigenvectors ``V`` of a p-by-p matrix.

    Attributes
    ----------
    values : (r,) array
        In decreasing order. Eigenvalues that are left out are zero.
    vectors : (p, r) or (n, r) array
        ``V`` itself, or the ``A`` for which ``V = Y'A``, so that ``V`` is never stored.
    through : Residuals or None
        ``Y``, in the second case.
    """

    values: Vector
    vectors: Matrix
    through: "Residuals | None" = None

    @property
    def rank(self) -> int:
        """The number of eigenvalues that are not zero."""
        return int(np.count_nonzero(self.values))

    @property
    def complete(self) -> bool:
        """Whether ``V`` spans every direction."""
        return self.through is None and len(self.vectors) == len(self.values)

    def coordinates(self, rows: Matrix) -> Matrix:
        """Return ``rows @ V``."""
        with single_blas_thread(len(rows) * self.vectors.size):
            return (rows if self.through is None else self.through.project(rows)) @ self.vectors

    def combine(self, coordinates: Matrix) -> Matrix:
        """Return ``coordinates @ V'``."""
        with single_blas_thread(len(coordinates) * self.vectors.size):
            rows = coordinates @ self.vectors.T
        return rows if self.through is None else self.through.combine(rows)


@dataclass(frozen=True, eq=False)
class Residuals:
    """The n-by-p matrix ``Y`` with ``y_ij = (x_ij - m_kj) multiplier_j``, for row i of class k.

    The multipliers are chosen so that the pooled covariance is
    ``S = diag(scale) Y'Y diag(scale)``. ``Y`` is not stored: each product makes
    it tile by tile, centring before it multiplies, so an offset in the data costs no accuracy.

    Attributes
    ----------
    x : array
        The data, of which only ``rows`` are read.
    rows, labels : (n,) arrays
        The rows of ``x`` that take part, and their classes.
    means : (K, p) array
    scale : (p,) array
        Positive: the unit in which each feature is measured.
    multipliers : (p,) array
        ``1 / (scale * sqrt(n - K))``, or 0 for a feature that does not vary within classes.
    weights : (n,) array
        The rows' shares, which sum to 1. Unequal ones must already be in ``x``, as square roots.
    """

    x: Matrix
    rows: Positions
    labels: Positions
    means: Matrix
    scale: Vector
    multipliers: Vector
    weights: Vector

    @property
    def shape(self) -> tuple[int, int]:
        """``(n, p)``."""
        return len(self.rows), len(self.scale)

    @property
    def flat(self) -> Positions:
        """The features that do not vary within classes; their columns of ``Y`` are zero."""
        return np.flatnonzero(self.multipliers == 0)

    def dense(self) -> Matrix:
        """Return ``Y`` as an array of its own, contiguous along its longer side."""
        out = np.empty(sorted(self.shape))
        self._tiles().fill(0, out)
        return out if self._wide else out.T

    def blocks(self) -> Iterator[tuple[slice, slice, Matrix]]:
        """Yield ``(rows, columns, Y[rows, columns])``, cutting the longer side.

        Each block is overwritten by the next.
        """
        short, long = sorted(self.shape)
        step = min(max(_BLOCK_ENTRIES // short, 2 * _SMALL_GRAM), long)
        tiles, buffer = self._tiles(), np.empty(short * step)
        for start in range(0, long, step):
            cut = slice(start, min(start + step, long))
            block = buffer[: short * (cut.stop - start)].reshape(short, -1)
            tiles.fill(start, block)
            yield (_EVERY, cut, block) if self._wide else (cut, _EVERY, block.T)

    def project(self, vectors: Matrix) -> Matrix:
        """Return ``vectors @ Y'``, for one vector of p entries in each row."""
        return self._multiply(vectors, along_long_side=self._wide)

    def combine(self, vectors: Matrix) -> Matrix:
        """Return ``vectors @ Y``, for one vector of n entries in each row."""
        return self._multiply(vectors, along_long_side=not self._wide)

    def times_cross_product(self, vectors: Matrix) -> Matrix:
        """Return ``vectors @ Y'Y``; if ``Y`` is tall, without another pass over the data."""
        return self.combine(self.project(vectors)) if self._wide else vectors @ self.gram

    def cross_product(self, multipliers: Vector) -> Matrix:
        """Return the p-by-p matrix ``diag(multipliers) Y'Y diag(multipliers)``."""
        if not self._wide:
            return self.gram * np.outer(multipliers, multipliers)
        scaled = self.dense()
        scaled *= multipliers
        with single_blas_thread(scaled.size * self.shape[1]):
            return scaled.T @ scaled

    @cached_property
    def gram(self) -> Matrix:
        """The smaller of ``YY'`` and ``Y'Y``; they have the same norm, trace and spectrum."""
        short, long = sorted(self.shape)
        if short <= _SMALL_GRAM:
            return self._tiles().gram(thread_count(short * long * (1 + short / 32) / _WORK_DISCOUNT))
        out = np.zeros((short, short))
        for _, _, block in self.blocks():
            out += block @ block.T if self._wide else block.T @ block
        return out

    @property
    def squared_norm(self) -> float:
        """The sum of the squared entries of ``Y'Y``."""
        return float(np.einsum("ij,ij->", self.gram, self.gram))

    @cached_property
    def row_squares(self) -> Vector:
        """``sum_j y_ij^2`` for each row."""
        if self._wide:
            return np.diagonal(self.gram)
        squares: Vector = self._multiply(np.ones((1, self.shape[1])), along_long_side=False, squarings=1)[0]
        return squares

    @cached_property
    def fourth_moments(self) -> Vector:
        """``sum_i y_ij^4 / weight_i`` for each column: its kurtosis, if it has length 1."""
        moments: Vector = self._multiply(1 / self.weights[None], not self._wide, squarings=2)[0]
        return moments

    @property
    def spectrum(self) -> Spectrum:
        """The eigenpairs of ``Y'Y``, in O(np min(n, p)) time."""
        values, vectors = self._eigenpairs
        return Spectrum(values, vectors, self if self._wide else None)

    @cached_property
    def _eigenpairs(self) -> tuple[Vector, Matrix]:
        """An eigenpair ``(e, u)`` of ``YY'`` gives the pair ``(e, Y'u / sqrt(e))`` of ``Y'Y``."""
        with single_blas_thread() if len(self.gram) <= _SMALL_GRAM else nullcontext():
            values, vectors = np.linalg.eigh(self.gram)
        values, vectors = values[::-1].copy(), vectors[:, ::-1]
        n = self.shape[0]
        above_noise = np.count_nonzero(values > n * np.finfo(float).eps * values[0])
        rank = min(int(above_noise), n - len(self.means))
        if self._wide:
            return values[:rank], vectors[:, :rank] / np.sqrt(values[:rank])
        values[rank:] = 0
        return values, np.ascontiguousarray(vectors)

    @property
    def _wide(self) -> bool:
        return self.shape[1] > self.shape[0]

    def _tiles(self) -> Tiles:
        return Tiles(self.x, self.rows, self.labels, self.means, self.multipliers)

    def _multiply(self, vectors: Matrix, along_long_side: bool, squarings: int = 0) -> Matrix:
        """Sum along one side of ``Y``, its entries squared so many times, with each row as weights."""
        tiles = self._tiles()
        product = tiles.reduce if along_long_side else tiles.expand
        with single_blas_thread():
            return product(
                np.ascontiguousarray(vectors),
                squarings,
                thread_count(math.prod(self.shape) / _WORK_DISCOUNT),
            )
