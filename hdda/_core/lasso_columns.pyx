"""The lasso's features, dense or sparse, and their products with vectors."""

import numpy as np

cimport cython
from cython.parallel cimport prange
from libc.string cimport memset

from hdda._core.columns cimport column_dots, combine_columns, sketch_dots
from hdda._core.simd cimport LANES


def aligned_rows(Py_ssize_t rows, Py_ssize_t length):
    """An uninitialised C-ordered matrix that starts on a cache line."""
    raw = np.empty(rows * length + 8)
    cdef double[::1] view = raw
    cdef Py_ssize_t start = (64 - <size_t>&view[0] % 64) % 64 // 8
    return raw[start:start + rows * length].reshape(rows, length)


@cython.final
cdef class Columns:
    """``p`` columns of height ``n``, a multiple of LANES, and of lengths ``norm``. Threads may share one.

    Each output of a product is summed by one thread, so their number cannot change it.
    """

    @staticmethod
    def from_dense(z, norm, sketch):
        """The rows of the C-ordered ``z``. ``sketch``, unless None, holds them in 16 bits."""
        cdef Columns self = Columns()
        self.p, self.n = z.shape
        self.values, self.norm, self.sketch, self.mean_count = z.reshape(-1), norm, sketch, self.n
        return self

    @staticmethod
    def from_sparse(values, rows, starts, n, norm):
        """Compressed sparse columns."""
        cdef Columns self = Columns()
        self.p, self.n, self.sparse = len(norm), n, True
        self.values, self.rows, self.starts, self.norm, self.sketch = values, rows, starts, norm, None
        self.mean_count = len(values) / len(norm)
        return self

    def gradient(self, const double[:, ::1] residual, int n_threads):
        """Each row of ``residual`` times every column."""
        out = np.empty((residual.shape[0], self.p))
        cdef double[:, ::1] view = out
        cdef const Py_ssize_t[::1] every = np.arange(self.p)
        cdef Py_ssize_t k
        with nogil:
            for k in range(residual.shape[0]):
                self.dots(&every[0], self.p, &residual[k, 0], &view[k, 0], n_threads)
        return out

    cdef void dots(
        self, const Py_ssize_t* chosen, Py_ssize_t count, const double* vector, double* out, int n_threads,
    ) noexcept nogil:
        """out[a] = z[:, chosen[a]] . vector."""
        cdef Py_ssize_t part, first, last
        cdef int parts = threads_for(count * self.mean_count * (4 if self.sparse else 1), n_threads)
        if parts == 1:
            serial_dots(self, chosen, count, vector, out)
            return
        for part in prange(parts, num_threads=parts):
            first, last = count * part // parts, count * (part + 1) // parts
            serial_dots(self, chosen + first, last - first, vector, out + first)

    cdef void approximate_dots(
        self, const Py_ssize_t* chosen, Py_ssize_t count, const short* vector, double* out, int n_threads,
    ) noexcept nogil:
        """``dots`` of the columns' sketches with that of a vector."""
        cdef Py_ssize_t part, first, last
        cdef int parts = threads_for(count * self.mean_count / 2, n_threads)
        if parts == 1:
            sketch_dots(&self.sketch[0, 0], self.n, chosen, count, vector, out)
            return
        for part in prange(parts, num_threads=parts):
            first, last = count * part // parts, count * (part + 1) // parts
            sketch_dots(&self.sketch[0, 0], self.n, chosen + first, last - first, vector, out + first)

    cdef void combine(
        self, const Py_ssize_t* chosen, Py_ssize_t count, const double* weight, double* out, int n_threads,
    ) noexcept nogil:
        """out = z[:, chosen] @ weight."""
        cdef Py_ssize_t a, e, part, first, last, blocks = self.n // LANES
        cdef int parts = threads_for(count * self.mean_count, n_threads)
        cdef Column column
        if self.sparse:
            memset(out, 0, self.n * sizeof(double))
            for a in range(count):
                column = column_of(self, chosen[a])
                for e in range(column.count):
                    out[column.rows[e]] += weight[a] * column.values[e]
        elif parts == 1:
            combine_columns(&self.values[0], self.n, self.n, chosen, count, weight, out)
        else:
            for part in prange(parts, num_threads=parts):
                first, last = blocks * part // parts * LANES, blocks * (part + 1) // parts * LANES
                combine_columns(&self.values[first], self.n, last - first, chosen, count, weight, out + first)


cdef void serial_dots(
    Columns z, const Py_ssize_t* chosen, Py_ssize_t count, const double* vector, double* out,
) noexcept nogil:
    cdef Py_ssize_t a, e
    cdef Column column
    cdef double total
    if not z.sparse:
        column_dots(&z.values[0], z.n, chosen, count, vector, out)
        return
    for a in range(count):
        column, total = column_of(z, chosen[a]), 0.0
        for e in range(column.count):
            total += column.values[e] * vector[column.rows[e]]
        out[a] = total
