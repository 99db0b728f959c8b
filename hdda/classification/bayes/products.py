"""Products of a dense or sparse matrix of counts with a table that has a column for each class."""

from typing import Any

import numpy as np

from hdda._core import thin_products as kernel
from hdda._core.threads import thread_count
from hdda._typing import Matrix

# With more classes than this, BLAS and SciPy are as quick.
MAX_THIN = 8
# Threads that write to shorter stretches of a row would contend for cache lines.
_VALUES_PER_STRETCH = 256


def thin_product(x: Any, table: Matrix) -> Matrix:
    """``x @ table``, for an array or a checked CSR or CSC array of float64.

    NaN in ``x`` spoils a sum, but perhaps not where the table multiplies it by zero.
    """
    (n, p), width, is_dense = x.shape, table.shape[1], isinstance(x, np.ndarray)
    if p != len(table):
        raise ValueError(f"x must have {len(table)} columns")
    if width > MAX_THIN or not x.size or (is_dense and not (x.flags.forc and x.flags.aligned)):
        return np.asarray(x @ table)
    threads = thread_count(x.size)
    by_row = x.flags.c_contiguous if is_dense else x.format == "csr"
    out = np.zeros((n, width) if by_row else (width, n))
    if not is_dense:
        values, indices, starts = (
            np.require(a, requirements=["C", "A"]) for a in (x.data, x.indices, x.indptr)
        )
        multiply = kernel.sparse_rows if by_row else kernel.sparse_columns
        multiply(values, indices, starts, np.ascontiguousarray(table), out, threads)
    elif by_row:
        kernel.dense_rows(x, np.ascontiguousarray(table.T), out, threads)
    else:
        threads = max(min(threads, n // _VALUES_PER_STRETCH), 1)
        kernel.dense_columns(x.T, np.ascontiguousarray(table), out, threads)
    return out if by_row else out.T
