"""Least-squares residuals and their products with the design, in twice the working precision.

Each sum is a pair of doubles, a value and its accumulated rounding error (Ogita, Rump and Oishi 2005).
"""

import numpy as np

from hdda._core.threads import thread_count

from cython.parallel cimport prange, threadid
from libc.math cimport fma
from libc.string cimport memset

from hdda._core.design_columns cimport (
    THREAD_OVERHEAD, ROWS, STEP, DesignColumns, Factor, Layout, count_parts, dot, load_column, row_pointer,
)
from hdda._core.simd cimport LANES, inline_void, out_ptr, simd_void


cdef inline inline_void add_product(double a, double b, double* total, double* error) noexcept nogil:
    cdef double product = a * b, before = total[0]
    cdef double after = before + product
    cdef double taken = after - before
    total[0] = after
    error[0] += ((before - (after - taken)) + (product - taken)) + fma(a, b, -product)


cdef inline inline_void add_multiple(
    const double* x, double factor, Py_ssize_t n, out_ptr total, out_ptr error,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        add_product(x[i], factor, &total[i], &error[i])


cdef inline inline_void add_dot(
    const double* x, const double* y, Py_ssize_t n, out_ptr total, out_ptr error,
) noexcept nogil:
    cdef Py_ssize_t i, lane, whole = n - n % LANES
    for i in range(whole // LANES):
        for lane in range(LANES):
            add_product(x[i * LANES + lane], y[i * LANES + lane], &total[lane], &error[lane])
    for i in range(whole, n):
        add_product(x[i], y[i], &total[i - whole], &error[i - whole])


cdef simd_void add_tile(
    const Layout* layout, const double* effects, const double* y, const double* weights,
    Py_ssize_t start, Py_ssize_t n, double* tile, double* residual, double* sums,
) noexcept nogil:
    """``sums`` holds LANES totals and LANES errors per dense column, a total per level, and the squares."""
    cdef double[ROWS] error, weighted
    cdef double* by_level = sums + 2 * LANES * layout.n_dense
    cdef Py_ssize_t i, j
    cdef Factor factor
    memset(error, 0, sizeof(error))
    for i in range(n):
        residual[i] = y[start + i]
    for j in range(layout.n_dense):
        load_column(&layout.dense[j], start, n, tile + j * STEP)
        add_multiple(tile + j * STEP, -effects[j], n, residual, error)
    for j in range(layout.n_factors):
        factor = layout.factors[j]
        for i in range(n):
            weighted[i] = effects[layout.n_dense + factor.first + factor.codes[start + i]]
        add_multiple(weighted, -1.0, n, residual, error)
    for i in range(n):
        residual[i] += error[i]
        weighted[i] = residual[i] * weights[start + i] if weights != NULL else residual[i]
    by_level[layout.n_levels] += dot(weighted, residual, n)
    for j in range(layout.n_dense):
        add_dot(tile + j * STEP, weighted, n, sums + 2 * j * LANES, sums + (2 * j + 1) * LANES)
    for j in range(layout.n_factors):
        factor = layout.factors[j]
        for i in range(n):
            by_level[factor.first + factor.codes[start + i]] += weighted[i]


cdef double gather(const Layout* layout, const double* sums, double* total, double* error) noexcept nogil:
    """Add one part's sums to the score, and return its sum of squares."""
    cdef Py_ssize_t j, lane, position
    for j in range(layout.n_dense):
        position = layout.dense[j].position
        for lane in range(2 * LANES):
            add_product(sums[lane], 1.0, total + position, error + position)
        sums += 2 * LANES
    for j in range(layout.n_levels):
        if layout.level_position[j] >= 0:
            total[layout.level_position[j]] += sums[j]
    return sums[layout.n_levels]


def residual_score(
    DesignColumns columns not None,
    const double[::1] y not None,
    const double[::1] weights,
    const double[::1] coefficients not None,
):
    """For ``r = y - X @ coefficients``, the score ``X'Wr`` and the sum of squares ``r'Wr``."""
    cdef const Layout* layout = &columns.layout
    cdef Py_ssize_t part, start, stop, n = layout.n_rows
    cdef const double* response = row_pointer(y, n)
    cdef const double* weight = row_pointer(weights, n)
    cdef double[::1] effects = columns.effects(coefficients)
    cdef Py_ssize_t size = 2 * LANES * layout.n_dense + layout.n_levels + 16
    cdef Py_ssize_t parts = count_parts(n, n * columns.row_work / (16 * size))
    cdef int n_threads = min(thread_count(3 * n * columns.row_work / THREAD_OVERHEAD), parts)
    cdef double[:, ::1] sums = np.zeros((parts, size))
    cdef double[:, ::1] space = np.empty((n_threads, (layout.n_dense + 1) * STEP))
    cdef double* tile
    for part in prange(parts, nogil=True, schedule="dynamic", num_threads=n_threads):
        start, stop, tile = part * n // parts, (part + 1) * n // parts, &space[threadid(), 0]
        while start < stop:
            add_tile(
                layout, &effects[0], response, weight, start, min(ROWS, stop - start),
                tile + STEP, tile, &sums[part, 0],
            )
            start = start + ROWS
    pairs = np.zeros((2, layout.n_columns + 1))
    cdef double[:, ::1] score = pairs
    cdef double squares = 0.0
    for part in range(parts):
        squares += gather(layout, &sums[part, 0], &score[0, 0], &score[1, 0])
    return (pairs[0] + pairs[1])[:layout.n_columns], squares
