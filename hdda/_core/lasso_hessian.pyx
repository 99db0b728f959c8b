"""The Cholesky factor of the objective's Hessian in the active coefficients."""

import numpy as np

from hdda._core.lasso_columns import aligned_rows

cimport cython
from cython.parallel cimport prange
from libc.math cimport sqrt
from libc.string cimport memcpy, memset
from scipy.linalg.cython_blas cimport dgemm, dsyrk
from scipy.linalg.cython_lapack cimport dpotrf

from hdda._core.cholesky cimport append_variable
from hdda._core.columns cimport column_dots, multiply
from hdda._core.lasso_columns cimport Column, column_of, threads_for
from hdda._core.lasso_state cimport feature_of
from hdda._core.simd cimport out_ptr, simd_void

cdef int BLOCK_ROWS = 256, PANEL_COLUMNS = 192
cdef enum:
    BATCH = 4  # columns that join the factor together
cdef double JITTER = 1e-11  # added to the diagonal, relatively, so that dependent columns can be active


cdef simd_void weigh_column(
    Column column, const double* first, const double* second, Py_ssize_t n, out_ptr out,
) noexcept nogil:
    """out = column * first if ``second`` is NULL, and otherwise -column * first * second."""
    cdef Py_ssize_t e, i
    if column.rows != NULL:
        memset(out, 0, n * sizeof(double))
        for e in range(column.count):
            i = column.rows[e]
            out[i] = column.values[e] * first[i] * (1.0 if second == NULL else -second[i])
    elif second == NULL:
        multiply(column.values, first, n, out)
    else:
        for i in range(n):
            out[i] = -column.values[i] * first[i] * second[i]


@cython.final
cdef class Hessian:
    """The factor is exact after ``refactor``; ``extend`` borders it with the derivatives of that moment."""

    def __init__(self, State state, Py_ssize_t capacity):
        self.state = state
        self.curvature = aligned_rows(state.n_responses, state.n)
        self.coupling = aligned_rows(state.n_responses, state.n)
        self.weighted = aligned_rows(max(BATCH, state.n_responses), state.n)
        self.reserve(capacity)

    cdef int reserve(self, Py_ssize_t capacity) except -1 with gil:
        """Make room for a new factor of that many coefficients."""
        self.capacity = min(capacity, self.state.n_coefficients)
        self.storage = aligned_rows(self.capacity, self.capacity // 8 * 8 + 8)
        self.factor = Cholesky(&self.storage[0, 0], 0, self.storage.shape[1])
        self.block = aligned_rows(self.capacity, min(BLOCK_ROWS, self.state.n))
        self.borders, self.products = np.empty((BATCH, self.capacity)), np.empty((self.capacity, BATCH))
        return 0

    cdef void refactor(self) noexcept nogil:
        """Factor the Hessian at the present point, with more jitter each time that it fails."""
        cdef int size = self.state.n_active, failed = 1
        cdef Py_ssize_t a, length = self.state.n * self.state.n_responses * sizeof(double)
        cdef double jitter = JITTER
        memcpy(&self.curvature[0, 0], &self.state.curvature[0, 0], length)
        if self.state.n_responses > 1:
            memcpy(&self.coupling[0, 0], &self.state.coupling[0, 0], length)
        while failed > 0 and jitter < 1e3:
            if self.state.z.sparse:
                for a in range(size):
                    self.find_row(self.state.active[a], a, size - a, &self.storage[a, a])
            elif self.state.n_responses == 1:
                for a in range(self.state.n):
                    self.weighted[0, a] = sqrt(self.curvature[0, a])
                self.fill_by_blocks(&self.weighted[0, 0], 1.0)
            else:
                self.fill_by_blocks(&self.coupling[0, 0], -1.0)
                self.fill_within_responses()
            if self.state.group_size > 1:
                self.add_group_curvature()
            for a in range(size):
                self.storage[a, a] *= 1.0 + jitter
                self.storage[a, a] += self.state.l2 * self.state.ridge_weight[self.state.active[a]] + 1e-100
            dpotrf("L", &size, self.factor.lower, &self.factor.stride, &failed)
            jitter *= 100
        self.factor.size, self.l2 = size, self.state.l2

    cdef void extend(self) noexcept nogil:
        """Border the factor with the next few active coefficients."""
        cdef Py_ssize_t a, b, j, first = self.factor.size, n = self.state.n
        cdef Py_ssize_t count = min(BATCH, self.state.n_active - first)
        cdef Py_ssize_t members[BATCH]
        cdef const Py_ssize_t* active = &self.state.active[0]
        cdef const double* z = &self.state.z.values[0]
        cdef int n_threads = threads_for(first * n, self.state.n_threads)
        if self.state.n_responses == 1 and not self.state.z.sparse:  # read each old column once for the batch
            for b in range(count):
                members[b] = b
                multiply(z + n * active[first + b], &self.curvature[0, 0], n, &self.weighted[b, 0])
            for a in prange(first + count, num_threads=n_threads, schedule="static"):
                column_dots(&self.weighted[0, 0], n, members, count, z + n * active[a], &self.products[a, 0])
            for a in range(first + count):
                for b in range(count):
                    self.borders[b, a] = self.products[a, b]
        else:
            for b in range(count):
                self.find_row(active[first + b], 0, first + b + 1, &self.borders[b, 0])
        for b in range(count):
            j = active[first + b]
            self.borders[b, first + b] += self.state.l2 * self.state.ridge_weight[j]
            self.l2 = max(self.l2, self.state.l2 * (self.state.ridge_weight[j] > 0.0))
            append_variable(&self.factor, &self.borders[b, 0], JITTER * self.borders[b, first + b] + 1e-100)

    cdef void fill_by_blocks(self, const double* factors, double sign) noexcept nogil:
        """sign * A'A, where A holds each active column times its response's row of ``factors``.

        It is a sum over blocks of samples, and threads take whole panels of its columns.
        """
        cdef Py_ssize_t a, i, j, block, panel, rows
        cdef Py_ssize_t n = self.state.n, size = self.state.n_active, height = self.block.shape[1]
        cdef Py_ssize_t n_panels = (size + PANEL_COLUMNS - 1) // PANEL_COLUMNS
        cdef int n_threads = max(1, min(n_panels, self.state.n_threads))
        cdef const double* z = &self.state.z.values[0]
        for block in range((n + height - 1) // height):
            i, rows = block * height, min(height, n - block * height)
            for a in prange(size, num_threads=n_threads, schedule="static"):
                j = self.state.active[a]
                multiply(
                    z + n * feature_of(self.state, j) + i, factors + n * (j % self.state.n_responses) + i,
                    rows, &self.block[a, 0],
                )
            for panel in prange(n_panels, num_threads=n_threads, schedule="dynamic"):
                self.add_panel(panel * PANEL_COLUMNS, rows, sign, block > 0)

    cdef void add_panel(self, Py_ssize_t first, int rows, double sign, double keep) noexcept nogil:
        """Add ``sign`` times the products of ``block`` to ``keep`` times a panel of the lower triangle."""
        cdef int width = min(PANEL_COLUMNS, self.state.n_active - first), height = self.block.shape[1]
        cdef int below = self.state.n_active - first - width
        cdef double* panel = &self.block[first, 0]
        cdef double* out = &self.storage[first, first]
        dsyrk("L", "T", &width, &rows, &sign, panel, &height, &keep, out, &self.factor.stride)
        if below > 0:
            dgemm(
                "T", "N", &below, &width, &rows, &sign, panel + width * height, &height, panel, &height,
                &keep, out + width, &self.factor.stride,
            )

    cdef void fill_within_responses(self) noexcept nogil:
        """Overwrite the entries of two coefficients of one response, where the coupling does not apply."""
        cdef Py_ssize_t k, a, b, end
        cdef const Py_ssize_t* features = &self.state.sorted_features[0]
        cdef const Py_ssize_t* places = &self.state.sorted_places[0]
        cdef Column column
        cdef double* weighted = &self.weighted[0, 0]
        self.state.sort_by_response(&self.state.active[0], self.state.n_active)
        for k in range(self.state.n_responses):
            end = self.state.starts[k + 1]
            for a in range(self.state.starts[k], end):
                column = column_of(self.state.z, features[a])
                multiply(column.values, &self.curvature[k, 0], column.count, weighted)
                self.state.z.dots(features + a, end - a, weighted, &self.borders[0, 0], self.state.n_threads)
                for b in range(a, end):
                    self.storage[places[a], places[b]] = self.borders[0, b - a]

    cdef void find_row(self, Py_ssize_t j, Py_ssize_t first, Py_ssize_t count, double* out) noexcept nogil:
        """The loss's second derivatives in coefficient j and each of ``count`` active ones from ``first``."""
        cdef Py_ssize_t k, n = self.state.n, own = j % self.state.n_responses
        cdef Column column = column_of(self.state.z, feature_of(self.state, j))
        for k in range(self.state.n_responses):
            if k == own:
                weigh_column(column, &self.curvature[k, 0], NULL, n, &self.weighted[k, 0])
            else:
                weigh_column(column, &self.coupling[k, 0], &self.coupling[own, 0], n, &self.weighted[k, 0])
        self.state.dots(&self.state.active[first], count, &self.weighted[0, 0], NULL, out)

    cdef void add_group_curvature(self) noexcept nogil:
        """Add the Hessian of each group's norm, (I - uu') / |beta| with u = beta / |beta|."""
        cdef Py_ssize_t group, a, j, k, other, size = self.state.group_size
        cdef double weight
        cdef const double* u
        for group in range(self.state.n_active // size):
            a = group * size
            j = self.state.active[a]
            u = &self.state.sign[j]
            weight = self.state.l1 * self.state.lasso_weight[j] / max(self.state.group_norm(j), 1e-100)
            for k in range(size):
                for other in range(k, size):
                    self.storage[a + k, a + other] += weight * ((k == other) - u[k] * u[other])
