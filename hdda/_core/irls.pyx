"""One pass of iteratively reweighted least squares: from coefficients to the next normal equations."""

import numpy as np

from hdda._core.threads import thread_count

from cpython.exc cimport PyErr_CheckSignals
from cython.parallel cimport prange, threadid
from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, fabs, sqrt
from libc.string cimport memcpy, memset

from hdda._core.design_columns cimport (
    THREAD_OVERHEAD, ROWS, STEP, DesignColumns, Factor, Layout, count_parts, dot, load_tile, row_pointer,
)
from hdda._core.links cimport (
    BINOMIAL, GAMMA, INVERSE, INVERSE_SQUARE, NEGATIVE_BINOMIAL, POISSON, SQRT, Distribution, Link,
    check_distribution, check_link, invert_link, unit_deviances,
)
from hdda._core.simd cimport inline_double, inline_void, out_ptr, simd_void


cdef extern from "products.h" nogil:
    void add_products "hdda_add_products"(
        const double* x, Py_ssize_t step, Py_ssize_t n, Py_ssize_t p, double* out,
        const double** upcoming, Py_ssize_t n_upcoming,
    )

# A part's sums are these three, then the dense cross-products, then sums by level and by pair of levels.
cdef enum:
    DEVIANCE, INVALID, EXTREME, HEADER

cdef enum:
    MAX_PREFETCH = 128

cdef double WORK_PER_INTERRUPT_CHECK = 4e8


cdef struct Task:
    const Layout* layout
    const double* y
    const double* weight  # NULL for ones
    const double* offset  # NULL for zeros
    const double* eta  # NULL unless the linear predictor is given
    const double* effects
    double* sqrt_weights  # NULL unless wanted
    double* residuals  # NULL unless wanted
    Link link
    Distribution distribution
    double theta
    bint xtwx
    Py_ssize_t width  # of the tile: the dense columns, the residual, and padding to a multiple of 4


cdef inline inline_double count_outside(
    const double* x, Py_ssize_t n, double low, double high,
) noexcept nogil:
    cdef Py_ssize_t i, inside = 0
    for i in range(n):
        inside += (x[i] > low) & (x[i] < high)
    return n - inside


cdef inline inline_void check_range(
    const Task* task, const double* eta, const double* mu, Py_ssize_t n, double* sums,
) noexcept nogil:
    """Count the rows outside the family's range, and those within rounding of its edge."""
    if task.distribution == BINOMIAL:
        sums[INVALID] += count_outside(mu, n, 0.0, 1.0)
        sums[EXTREME] += count_outside(mu, n, 10 * DBL_EPSILON, 1.0 - 10 * DBL_EPSILON)
    elif task.distribution in (POISSON, NEGATIVE_BINOMIAL, GAMMA):
        sums[INVALID] += count_outside(mu, n, 0.0, INFINITY)
        sums[EXTREME] += count_outside(mu, n, 10 * DBL_EPSILON, INFINITY)
    if task.link == SQRT or task.link == INVERSE_SQUARE:
        sums[INVALID] += count_outside(eta, n, 0.0, INFINITY)
    elif task.link == INVERSE:
        sums[INVALID] += count_outside(mu, n, -INFINITY, INFINITY)


cdef inline inline_void multiply(const double* factors, Py_ssize_t n, out_ptr x) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        x[i] *= factors[i]


cdef inline inline_void add_by_level(
    const Task* task, Py_ssize_t start, Py_ssize_t n, const double* tile, const double* sqrt_w, out_ptr sums,
) noexcept nogil:
    """Sum the weighted dense columns, residuals and weights by level, and the weights by pair of levels."""
    cdef const Layout* layout = task.layout
    cdef Py_ssize_t a, b, i, j, span = layout.n_dense + 2
    cdef double* pairs = sums + layout.n_levels * span
    cdef double* level
    cdef double weight
    cdef Factor one, other
    for a in range(layout.n_factors):
        one = layout.factors[a]
        for i in range(n):
            level = sums + (one.first + one.codes[start + i]) * span
            weight = sqrt_w[i]
            for j in range(span - 1):
                level[j] += weight * tile[j * STEP + i]
            level[span - 1] += weight * weight
        for b in range(a):
            other = layout.factors[b]
            for i in range(start, start + n):
                j = (one.codes[i] + <Py_ssize_t>1) * (other.n_levels + 1) + other.codes[i] + 1
                pairs[j] += sqrt_w[i - start] * sqrt_w[i - start]
            pairs += (one.n_levels + 1) * (other.n_levels + 1)


cdef inline Py_ssize_t columns_to_prefetch(
    const Layout* layout, Py_ssize_t start, const double** out,
) noexcept nogil:
    """List where the next tile's contiguous columns begin."""
    cdef Py_ssize_t j, count = 0
    for j in range(min(layout.n_dense, MAX_PREFETCH) if start + ROWS <= layout.n_rows else 0):
        if layout.dense[j].step == 1 and layout.dense[j].codes == NULL:
            out[count] = layout.dense[j].values + start
            count += 1
    return count


cdef inline inline_void add_weighted(
    const Task* task, Py_ssize_t start, Py_ssize_t n, const double* sqrt_w, const double* residual,
    double* tile, double* sums,
) noexcept nogil:
    """Weight the tile's columns, put the residuals beside them, and add up all their products."""
    cdef const double* upcoming[MAX_PREFETCH]
    cdef Py_ssize_t i, j, n_dense = task.layout.n_dense, padded = (n + 7) // 8 * 8
    for j in range(n_dense):
        multiply(sqrt_w, n, tile + j * STEP)
    for i in range(n):
        tile[n_dense * STEP + i] = sqrt_w[i] * residual[i] if sqrt_w[i] != 0.0 else 0.0
    for j in range(n_dense + 1 if padded > n else 0):
        memset(tile + j * STEP + n, 0, (padded - n) * sizeof(double))
    cdef Py_ssize_t n_upcoming = columns_to_prefetch(task.layout, start + n, upcoming)
    add_products(tile, STEP, padded, task.width, sums, upcoming, n_upcoming)
    add_by_level(task, start, n, tile, sqrt_w, sums + task.width * task.width)


cdef simd_void add_tile(
    const Task* task, Py_ssize_t start, Py_ssize_t n, double* tile, double* sums,
) noexcept nogil:
    cdef double[ROWS] eta, residual, weight, mu, slope, variance, deviance, sqrt_w
    cdef const double* y = task.y + start
    cdef Py_ssize_t i
    for i in range(n):
        weight[i] = task.weight[start + i] if task.weight != NULL else 1.0
    for i in range(n):
        eta[i] = task.offset[start + i] if task.offset != NULL else 0.0
    load_tile(task.layout, task.effects, start, n, tile, STEP if task.xtwx else 0, eta)
    if task.eta != NULL:
        for i in range(n):
            residual[i] = task.eta[start + i] - eta[i]
        memcpy(eta, task.eta + start, n * sizeof(double))
    else:
        memset(residual, 0, n * sizeof(double))
    invert_link(task.link, eta, n, mu, slope)
    unit_deviances(task.distribution, task.theta, y, mu, n, variance, deviance)
    sums[DEVIANCE] += dot(weight, deviance, n)
    check_range(task, eta, mu, n, sums)
    if not (task.xtwx or task.sqrt_weights or task.residuals):
        return
    for i in range(n):
        sqrt_w[i] = sqrt(weight[i] / variance[i]) * fabs(slope[i])
        residual[i] += (y[i] - mu[i]) / slope[i]
    if task.sqrt_weights:
        memcpy(task.sqrt_weights + start, sqrt_w, n * sizeof(double))
    if task.residuals:
        memcpy(task.residuals + start, residual, n * sizeof(double))
    if task.xtwx:
        add_weighted(task, start, n, sqrt_w, residual, tile, sums + HEADER)


cdef void add_rows(
    const Task* task, Py_ssize_t start, Py_ssize_t stop, double* space, double* sums,
) noexcept nogil:
    cdef double* tile = <double*>((<size_t>space + 63) // 64 * 64)
    cdef Py_ssize_t used = task.layout.n_dense + 1
    if task.xtwx:
        memset(tile + used * STEP, 0, (task.width - used) * STEP * sizeof(double))
    while start < stop:
        add_tile(task, start, min(ROWS, stop - start), tile, sums)
        start += ROWS


cdef inline void add_entry(
    double* out, Py_ssize_t size, Py_ssize_t i, Py_ssize_t j, double value,
) noexcept nogil:
    if i >= 0 and j >= 0:
        out[max(i, j) * size + min(i, j)] += value


cdef void arrange(const Task* task, const double* sums, double* out) noexcept nogil:
    """Put the sums in the design's order, as the lower triangle of [X r]'W[X r]."""
    cdef const Layout* layout = task.layout
    cdef Py_ssize_t a, b, i, j, p = layout.n_columns, n_dense = layout.n_dense
    cdef const Py_ssize_t* level = layout.level_position
    cdef Factor one, other
    for i in range(n_dense + 1):
        a = layout.dense[i].position if i < n_dense else p
        for j in range(i + 1):
            add_entry(out, p + 1, a, layout.dense[j].position if j < n_dense else p, sums[i * task.width + j])
    sums += task.width * task.width
    for i in range(layout.n_levels):
        for j in range(n_dense):
            add_entry(out, p + 1, level[i], layout.dense[j].position, sums[j])
        add_entry(out, p + 1, level[i], p, sums[n_dense])
        add_entry(out, p + 1, level[i], level[i], sums[n_dense + 1])
        sums += n_dense + 2
    for a in range(layout.n_factors):
        for b in range(a):
            one, other = layout.factors[a], layout.factors[b]
            for i in range(-1, one.n_levels):
                for j in range(-1, other.n_levels):
                    add_entry(out, p + 1, level[one.first + i], level[other.first + j], sums[0])
                    sums += 1


cdef Py_ssize_t count_sums(const Task* task) noexcept nogil:
    cdef const Layout* layout = task.layout
    cdef Py_ssize_t a, size = HEADER
    if task.xtwx:
        size += task.width * task.width + layout.n_levels * (layout.n_dense + 2)
        for a in range(layout.n_factors):
            size += (layout.factors[a].n_levels + 1) * (layout.factors[a].first - 1)
    return (size + 15) // 8 * 8  # parts do not share a cache line


def irls_pass(
    DesignColumns columns not None,
    const double[::1] y not None,
    const double[::1] weights,
    const double[::1] offset,
    family,
    const double[::1] coefficients not None,
    const double[::1] eta,
    bint xtwx,
    double[::1] sqrt_weights=None,
    double[::1] residuals=None,
):
    """Evaluate a generalised linear model, tile by tile while the rows are in cache.

    Returns the deviance, whether all means are valid, whether any is within rounding of the edge, and, if
    ``xtwx``, the lower triangle of ``[X r]'W[X r]`` for the working weights W and residuals r.
    If ``eta`` is given the model is evaluated there, and r includes its distance from the coefficients' own.
    ``sqrt_weights`` and ``residuals``, if given, are overwritten by the square roots of W and by r.
    """
    cdef const Layout* layout = &columns.layout
    cdef Py_ssize_t n = layout.n_rows, n_dense = layout.n_dense, n_factors = layout.n_factors
    cdef double[::1] effects = columns.effects(coefficients)
    cdef Task task = Task(
        layout=layout,
        y=row_pointer(y, n),
        weight=row_pointer(weights, n),
        offset=row_pointer(offset, n),
        eta=row_pointer(eta, n),
        effects=&effects[0],
        sqrt_weights=<double*>row_pointer(sqrt_weights, n),
        residuals=<double*>row_pointer(residuals, n),
        link=family.link,
        distribution=family.distribution,
        theta=family.theta or 0.0,
        xtwx=xtwx,
        width=(n_dense + 4) // 4 * 4,
    )
    check_link(task.link)
    check_distribution(task.distribution, task.theta)
    cdef double row_work = 8 + columns.row_work
    if xtwx:
        row_work += n_dense * n_dense / 16.0 + n_factors * (n_dense + n_factors)
    cdef Py_ssize_t size = count_sums(&task)
    cdef Py_ssize_t parts = count_parts(n, n * min(row_work / 16, columns.row_work / 2) / size)
    cdef int n_threads = min(thread_count(n * row_work / THREAD_OVERHEAD), parts)
    cdef double[:, ::1] sums = np.zeros((parts, size))
    cdef double[:, ::1] space = np.empty((n_threads, (task.width if xtwx else 1) * STEP + 8))
    cdef Py_ssize_t part, j, start, stop, done = 0
    cdef Py_ssize_t stride = ROWS * (1 + <Py_ssize_t>(WORK_PER_INTERRUPT_CHECK / (row_work * parts * ROWS)))
    while done <= n // parts:
        for part in prange(parts, nogil=True, schedule="dynamic", num_threads=n_threads):
            start = part * n // parts + done
            stop = min(start + stride, (part + 1) * n // parts)
            add_rows(&task, start, stop, &space[threadid(), 0], &sums[part, 0])
        done += stride
        PyErr_CheckSignals()
    for part in range(1, parts):
        for j in range(size):
            sums[0, j] += sums[part, j]
    matrix = np.zeros((layout.n_columns + 1, layout.n_columns + 1)) if xtwx else None
    cdef double[:, ::1] out = matrix
    if xtwx:
        arrange(&task, &sums[0, HEADER], &out[0, 0])
    return sums[0, DEVIANCE], sums[0, INVALID] == 0, sums[0, EXTREME] > 0, matrix
