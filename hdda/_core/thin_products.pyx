"""A large matrix, dense or compressed, times one with a few columns, in one pass over the large one.

Each sum belongs to one task and is taken in stored order, so the thread count cannot alter it.
"""

from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t

from hdda._core.columns cimport add_multiple
from hdda._core.design_columns cimport dot
from hdda._core.simd cimport simd_void


cdef extern from "products.h" nogil:
    void prefetch "HDDA_FETCH"(const void* address)

ctypedef fused index_t:
    int32_t
    int64_t

cdef enum:
    LOOK_AHEAD = 48  # entries: far enough to hide the wait for a random row of a large table


cdef simd_void row_dots(
    const double* row, const double* table, Py_ssize_t p, Py_ssize_t width, double* out
) noexcept nogil:
    cdef Py_ssize_t k
    for k in range(width):
        out[k] = dot(row, table + k * p, p)


def dense_rows(
    const double[:, ::1] x,  # (n, p), not empty
    const double[:, ::1] table,  # (k, p)
    double[:, ::1] out,  # (n, k), overwritten
    int n_threads,
):
    """``x @ table.T``."""
    cdef Py_ssize_t i
    for i in prange(x.shape[0], nogil=True, schedule="static", num_threads=n_threads):
        row_dots(&x[i, 0], &table[0, 0], x.shape[1], table.shape[0], &out[i, 0])


def dense_columns(
    const double[:, ::1] x,  # (p, n), with n at least n_threads
    const double[:, ::1] table,  # (p, k)
    double[:, ::1] out,  # (k, n), added to
    int n_threads,
):
    """``table.T @ x``. A zero in the table is skipped, so class indicators cost one addition a value."""
    cdef Py_ssize_t task, low, high, j, k, n = x.shape[1]
    for task in prange(n_threads, nogil=True, schedule="static", num_threads=n_threads):
        low, high = n * task // n_threads, n * (task + 1) // n_threads
        for j in range(x.shape[0]):
            for k in range(table.shape[1]):
                if table[j, k] != 0:
                    add_multiple(table[j, k], &x[j, low], high - low, &out[k, low])


def sparse_rows(
    const double[::1] values,  # CSR, with valid indices
    const index_t[::1] indices,
    const index_t[::1] starts,  # (n + 1,)
    const double[:, ::1] table,  # (p, k)
    double[:, ::1] out,  # (n, k), added to
    int n_threads,
):
    """``x @ table``."""
    cdef Py_ssize_t i, entry, k, last = starts[out.shape[0]] - 1
    for i in prange(out.shape[0], nogil=True, schedule="dynamic", chunksize=256, num_threads=n_threads):
        for entry in range(starts[i], starts[i + 1]):
            prefetch(&table[indices[min(entry + LOOK_AHEAD, last)], 0])
            for k in range(out.shape[1]):
                out[i, k] += values[entry] * table[indices[entry], k]


def sparse_columns(
    const double[::1] values,  # CSC, with valid indices
    const index_t[::1] indices,
    const index_t[::1] starts,  # (p + 1,)
    const double[:, ::1] table,  # (p, k)
    double[:, ::1] out,  # (k, n), added to
    int n_threads,
):
    """``(x @ table).T``. A zero in the table is skipped, as in `dense_columns`."""
    cdef Py_ssize_t j, entry, k
    cdef double weight
    for k in prange(out.shape[0], nogil=True, schedule="dynamic", num_threads=n_threads):
        for j in range(table.shape[0]):
            weight = table[j, k]
            if weight != 0:
                for entry in range(starts[j], starts[j + 1]):
                    out[k, indices[entry]] += weight * values[entry]
