"""Standardised copies of the features, dense or sparse, with a last column of ones for the intercept."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._core.lasso_columns import Columns, aligned_rows
from hdda._core.standardize import ROW_MULTIPLE, deviations, rescale_sparse, sparse_moments, standardize
from hdda._core.threads import thread_count
from hdda._typing import Array, Codes, Matrix, Positions, Vector


@dataclass(frozen=True)
class DenseFeatures:
    """Row j of ``z`` is (x[:, j] - centre[j]) / sd[j], or zero for a constant."""

    columns: Columns
    centre: Vector
    sd: Vector
    z: Matrix

    @classmethod
    def of(cls, x: Matrix, shares: Vector, intercept: bool) -> "DenseFeatures":
        """Standardise under weights that sum to 1 and are `padded`."""
        n, p = x.shape
        z, (mean, sd), norms = aligned_rows(p + 1, len(shares)), np.empty((2, p)), np.empty(p + 1)
        # Only wide data are screened often enough to repay a sketch.
        sketch = np.zeros(z.shape, np.int16) if 2 * p > n else None
        x, row = np.require(x, np.float64, "A"), int(shares.argmax())
        standardize(x, shares, row, intercept, z, sketch, mean, sd, norms, thread_count(x.size / 10))
        z[p], norms[p] = 1, np.sqrt(len(shares))
        return cls(Columns.from_dense(z, norms, sketch), mean if intercept else np.zeros(p), sd, z)

    def deviations(self, shares: Vector) -> Vector:
        """Each standardised feature's deviation under other weights."""
        out = np.empty(len(self.sd))
        deviations(self.z[:-1], shares, int(shares.argmax()), out)
        return out


@dataclass(frozen=True)
class SparseFeatures:
    """The same in compressed columns. Only a column without zeros is centred, so none gains an entry."""

    columns: Columns
    centre: Vector
    sd: Vector
    values: Vector
    rows: Codes
    starts: Positions

    @classmethod
    def of(cls, x: Any, shares: Vector, intercept: bool) -> "SparseFeatures":
        """Standardise a sparse array that holds no entry twice."""
        x = x.tocsc()
        (n, p), height = x.shape, len(shares)
        values = np.concatenate([x.data[: x.nnz], np.ones(height)])
        rows = np.concatenate([x.indices[: x.nnz], np.arange(height)], dtype=np.int32)
        starts = np.concatenate([x.indptr, [len(values)]], dtype=np.intp)
        (mean, sd), norms = np.empty((2, p)), np.full(p + 1, np.sqrt(height))
        sparse_moments(values, rows, starts, shares, int(np.count_nonzero(shares)), mean, sd)
        centre = np.where(intercept & (np.diff(x.indptr) == n), mean, 0)
        rescale_sparse(values, starts, centre, sd, norms)
        return cls(Columns.from_sparse(values, rows, starts, height, norms), centre, sd, values, rows, starts)

    def deviations(self, shares: Vector) -> Vector:
        """Each standardised feature's deviation under other weights."""
        mean, out = np.empty(len(self.sd)), np.empty(len(self.sd))
        sparse_moments(self.values, self.rows, self.starts, shares, int(np.count_nonzero(shares)), mean, out)
        return out


def dense_columns(z: Matrix) -> Columns:
    """The rows of ``z`` as the kernel's columns, as they are."""
    return Columns.from_dense(z, np.sqrt(np.einsum("ji,ji->j", z, z)), None)


def padded_length(n: int) -> int:
    """The least number of samples from ``n`` on that the kernels take."""
    return -(-n // ROW_MULTIPLE) * ROW_MULTIPLE


def padded(values: Array) -> Array:
    """A copy whose last axis, that of the samples, is filled with zeros to its `padded_length`."""
    n = values.shape[-1]
    out = np.zeros((*values.shape[:-1], padded_length(n)))
    out[..., :n] = values
    return out
