"""Blocks of scaled within-class residuals, and their fourth powers.

These run on one thread: each comes between two BLAS calls, whose idle pool would spin against OpenMP's.
"""

from hdda._core.simd cimport LANES, out_ptr, simd_void


cdef simd_void center_run(
    const double* values, const double* means, const double* factors, Py_ssize_t width, out_ptr out
) noexcept nogil:
    cdef Py_ssize_t j
    for j in range(width):
        out[j] = (values[j] - means[j]) * factors[j]


def center_by_row(
    const double[:, ::1] x,  # (any, p)
    const Py_ssize_t[::1] rows,  # (n,), rows of x
    const Py_ssize_t[::1] label,  # (n,), values in 0..k-1
    const double[:, ::1] means,  # (k, p)
    const double[::1] factors,  # (p,)
    Py_ssize_t start,
    double[:, ::1] out,  # (n, width), overwritten
):
    """Take the class means from the columns ``start:start + width`` of the rows, and scale them."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(out.shape[0]):
            center_run(&x[rows[i], start], &means[label[i], start], &factors[start], out.shape[1], &out[i, 0])


cdef simd_void center_gathered(
    const double* column, const Py_ssize_t* rows, const Py_ssize_t* label, Py_ssize_t n,
    const double* means, Py_ssize_t mean_step, double factor, out_ptr out,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = (column[rows[i]] - means[label[i] * mean_step]) * factor


def center_by_column(
    const double[:, ::1] columns,  # (p, any), the transpose of x
    const Py_ssize_t[::1] rows,
    const Py_ssize_t[::1] label,
    const double[:, ::1] means,
    const double[::1] factors,
    Py_ssize_t start,
    double[:, ::1] out,  # (width, n), overwritten
):
    """The same as ``center_by_row`` for column-major data."""
    cdef Py_ssize_t j
    with nogil:
        for j in range(start, start + out.shape[0]):
            center_gathered(
                &columns[j, 0], &rows[0], &label[0], out.shape[1],
                &means[0, j], means.shape[1], factors[j], &out[j - start, 0],
            )


cdef simd_void add_run(const double* values, double weight, Py_ssize_t width, out_ptr out) noexcept nogil:
    cdef Py_ssize_t j
    cdef double square
    for j in range(width):
        square = values[j] * values[j]
        out[j] += weight * (square * square)


def add_fourth_powers_by_row(const double[:, ::1] block, const double[::1] weights, double[::1] out):
    """Add ``sum_i weights[i] * block[i, j]^4`` to ``out[j]``."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(block.shape[0]):
            add_run(&block[i, 0], weights[i], block.shape[1], &out[0])


cdef simd_void add_column(
    const double* values, const double* weights, Py_ssize_t n, out_ptr out
) noexcept nogil:
    cdef double totals[LANES]
    cdef double square, total = 0.0
    cdef Py_ssize_t i, lane, whole = n // LANES
    for lane in range(LANES):
        totals[lane] = 0.0
    for i in range(whole):
        for lane in range(LANES):
            square = values[i * LANES + lane] * values[i * LANES + lane]
            totals[lane] += weights[i * LANES + lane] * (square * square)
    for i in range(whole * LANES, n):
        square = values[i] * values[i]
        total += weights[i] * (square * square)
    for lane in range(LANES):
        total += totals[lane]
    out[0] += total


def add_fourth_powers_by_column(const double[:, ::1] columns, const double[::1] weights, double[::1] out):
    """Add ``sum_i weights[i] * columns[j, i]^4`` to ``out[j]``."""
    cdef Py_ssize_t j
    with nogil:
        for j in range(columns.shape[0]):
            add_column(&columns[j, 0], &weights[0], columns.shape[1], &out[j])
