"""The scaled within-class residuals as an operator, with their Gram matrix and spectrum."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._core import residuals as kernel
from hdda._typing import Matrix, Positions, Vector

# Entries in one block of residuals: it stays in the last-level cache, yet keeps BLAS busy.
_BLOCK_ENTRIES = 2**20
_SHORTEST_SIDE = 512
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
        return (rows if self.through is None else self.through.project(rows)) @ self.vectors

    def combine(self, coordinates: Matrix) -> Matrix:
        """Return ``coordinates @ V'``."""
        rows = coordinates @ self.vectors.T
        return rows if self.through is None else self.through.combine(rows)


@dataclass(frozen=True, eq=False)
class Residuals:
    """The n-by-p matrix ``Y`` with ``y_ij = (x_ij - m_kj) factor_j``, for row i of class k.

    The factors are chosen so that the pooled covariance is
    ``S = diag(scale) Y'Y diag(scale)``. A large ``Y`` is never held whole: each product makes
    it block by block, centring before it multiplies, so an offset in the data costs no accuracy.

    Attributes
    ----------
    x : C- or Fortran-contiguous array
        The data, of which only ``rows`` are read.
    rows, labels : (n,) arrays
        The rows of ``x`` that take part, and their classes.
    means : (K, p) array
    scale : (p,) array
        Positive: the unit in which each feature is measured.
    factors : (p,) array
        ``1 / (scale * sqrt(n - K))``, or 0 for a feature that does not vary within classes.
    weights : (n,) array
        The rows' shares, which sum to 1. Unequal ones must already be in ``x``, as square roots.
    """

    x: Matrix
    rows: Positions
    labels: Positions
    means: Matrix
    scale: Vector
    factors: Vector
    weights: Vector

    @property
    def shape(self) -> tuple[int, int]:
        """``(n, p)``."""
        return len(self.rows), len(self.scale)

    @property
    def flat(self) -> Positions:
        """The features that do not vary within classes; their columns of ``Y`` are zero."""
        return np.flatnonzero(self.factors == 0)

    def dense(self) -> Matrix:
        """Return ``Y`` as an array of its own."""
        return self._fill(_EVERY, _EVERY, np.empty(self.shape[0] * self.shape[1]))

    def blocks(self) -> Iterator[tuple[slice, slice, Matrix]]:
        """Yield ``(rows, columns, Y[rows, columns])``, cutting the longer side.

        A block is overwritten by the next, and must not be changed.
        """
        short, long = sorted(self.shape)
        step = max(_BLOCK_ENTRIES // short, _SHORTEST_SIDE)
        if step >= long:
            yield _EVERY, _EVERY, self._whole
            return
        buffer = np.empty(step * short)
        for start in range(0, long, step):
            cut = slice(start, start + step)
            rows, columns = (_EVERY, cut) if self._wide else (cut, _EVERY)
            yield rows, columns, self._fill(rows, columns, buffer)

    def project(self, vectors: Matrix) -> Matrix:
        """Return ``vectors @ Y'``, for one vector of p entries in each row."""
        out = np.zeros((self.shape[0], len(vectors)))
        for rows, columns, block in self.blocks():
            out[rows] += block @ vectors[:, columns].T
        return out.T

    def combine(self, vectors: Matrix) -> Matrix:
        """Return ``vectors @ Y``, for one vector of n entries in each row."""
        out = np.zeros((len(vectors), self.shape[1]))
        for rows, columns, block in self.blocks():
            out[:, columns] += vectors[:, rows] @ block
        return out

    def cross_product(self, multipliers: Vector) -> Matrix:
        """Return the p-by-p matrix ``diag(multipliers) Y'Y diag(multipliers)``."""
        if not self._wide:
            return self.gram * np.outer(multipliers, multipliers)
        scaled = self.dense()
        scaled *= multipliers
        return scaled.T @ scaled

    @cached_property
    def gram(self) -> Matrix:
        """The smaller of ``YY'`` and ``Y'Y``; they have the same norm, trace and spectrum."""
        out = np.zeros((min(self.shape),) * 2)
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
        return np.concatenate([np.einsum("ij,ij->i", b, b) for _, _, b in self.blocks()])

    @cached_property
    def fourth_moments(self) -> Vector:
        """``sum_i y_ij^4 / weight_i`` for each column: its kurtosis, if it has length 1."""
        out = np.zeros(self.shape[1])
        emphasis = 1 / self.weights
        for rows, columns, block in self.blocks():
            if block.flags.c_contiguous:
                kernel.add_fourth_powers_by_row(block, emphasis[rows], out[columns])
            else:
                kernel.add_fourth_powers_by_column(block.T, emphasis[rows], out[columns])
        return out

    @property
    def spectrum(self) -> Spectrum:
        """The eigenpairs of ``Y'Y``, in O(np min(n, p)) time."""
        values, vectors = self._eigenpairs
        return Spectrum(values, vectors, self if self._wide else None)

    @cached_property
    def _eigenpairs(self) -> tuple[Vector, Matrix]:
        """An eigenpair ``(e, u)`` of ``YY'`` gives the pair ``(e, Y'u / sqrt(e))`` of ``Y'Y``."""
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

    @cached_property
    def _whole(self) -> Matrix:
        return self.dense()

    def _fill(self, rows: slice, columns: slice, buffer: Vector) -> Matrix:
        """Write ``Y[rows, columns]`` into ``buffer``, in the memory order of ``x``."""
        positions, labels = self.rows[rows], self.labels[rows]
        start, stop, _ = columns.indices(self.shape[1])
        room = buffer[: len(positions) * (stop - start)]
        if self.x.flags.c_contiguous:
            out = room.reshape(len(positions), -1)
            kernel.center_by_row(self.x, positions, labels, self.means, self.factors, start, out)
            return out
        out = room.reshape(-1, len(positions))
        kernel.center_by_column(self.x.T, positions, labels, self.means, self.factors, start, out)
        return out.T
