"""Standardised, column-major copies of the data for the lasso."""

from cython.parallel cimport prange
from libc.math cimport sqrt

from hdda._core.columns cimport SKETCH_UNITS, weighted_sums
from hdda._core.simd cimport LANES, out_ptr, simd_void

cdef enum:
    TILE_COLUMNS = 16
    TILE_ROWS = 64

ROW_MULTIPLE = LANES


cdef void describe(
    const double* column, const double* w, Py_ssize_t n, Py_ssize_t weighted_row, double* mean, double* sd,
) noexcept nogil:
    # Measuring from one of the values makes the deviation of a constant column exactly zero.
    cdef double shift = 0.0, squares = 0.0
    weighted_sums(column, column[weighted_row], w, n, &shift, &squares)
    mean[0] = column[weighted_row] + shift
    weighted_sums(column, mean[0], w, n, &shift, &squares)
    sd[0] = sqrt(squares)


cdef simd_void rescale(out_ptr column, Py_ssize_t n, double centre, double sd) noexcept nogil:
    cdef Py_ssize_t i
    cdef double by = 1.0 / sd if sd > 0.0 else 0.0
    for i in range(n):
        column[i] = (column[i] - centre) * by


cdef void copy_columns(
    const double* x, Py_ssize_t row_step, Py_ssize_t column_step, Py_ssize_t n, Py_ssize_t width,
    out_ptr out, Py_ssize_t height,
) noexcept nogil:
    cdef Py_ssize_t tile, i, j, rows = n if row_step == 1 else TILE_ROWS
    for tile in range((n + rows - 1) // rows):
        for j in range(width):
            for i in range(tile * rows, min(n, (tile + 1) * rows)):
                out[j * height + i] = x[i * row_step + j * column_step]
    for j in range(width):
        for i in range(n, height):
            out[j * height + i] = 0.0


def standardize(
    const double[:, :] x,  # (n, p), any strides that are multiples of 8
    const double[::1] w,  # (height,), summing to 1 and zero past n; height is a multiple of ROW_MULTIPLE
    Py_ssize_t weighted_row,  # a row with w > 0
    bint centre,
    double[:, ::1] z,  # (p or more, height), the first p overwritten
    double[::1] mean,  # (p,), overwritten
    double[::1] sd,  # (p,), overwritten
    int n_threads,
):
    """Copy each column of ``x`` to a row of ``z``, divided by its weighted deviation; zero if that is 0."""
    cdef Py_ssize_t n = x.shape[0], p = x.shape[1], height = z.shape[1], tile, first, last, j
    cdef Py_ssize_t row_step = x.strides[0] // 8, column_step = x.strides[1] // 8
    for tile in prange((p + TILE_COLUMNS - 1) // TILE_COLUMNS, nogil=True, num_threads=n_threads):
        first = tile * TILE_COLUMNS
        last = min(p, first + TILE_COLUMNS)
        copy_columns(&x[0, first], row_step, column_step, n, last - first, &z[first, 0], height)
        for j in range(first, last):
            describe(&z[j, 0], &w[0], height, weighted_row, &mean[j], &sd[j])
            rescale(&z[j, 0], n, mean[j] if centre else 0.0, sd[j])


def deviations(
    const double[:, ::1] z,  # (p, height)
    const double[::1] w,  # (height,), summing to 1
    Py_ssize_t weighted_row,  # a row with w > 0
    double[::1] sd,  # (p,), overwritten
):
    """The weighted standard deviation of each row of ``z``."""
    cdef Py_ssize_t j
    cdef double mean = 0.0
    with nogil:
        for j in range(z.shape[0]):
            describe(&z[j, 0], &w[0], z.shape[1], weighted_row, &mean, &sd[j])


cdef simd_void round_row(const double* row, Py_ssize_t n, double length, short* out) noexcept nogil:
    cdef Py_ssize_t i
    cdef double by = SKETCH_UNITS / length if length > 0.0 else 0.0
    for i in range(n):
        out[i] = <short><int>(row[i] * by)


def sketch_rows(
    const double[:, ::1] z,  # (p, height)
    const double[::1] norm,  # (p,), the lengths of the rows
    short[:, ::1] out,  # (p, height), overwritten
    int n_threads,
):
    """Cut each row to 16-bit integers, counted in units of its length over SKETCH_UNITS."""
    cdef Py_ssize_t j
    for j in prange(z.shape[0], nogil=True, num_threads=n_threads):
        round_row(&z[j, 0], z.shape[1], norm[j], &out[j, 0])
