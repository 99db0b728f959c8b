"""Standardised, column-major copies of the data for the lasso, dense or sparse."""

from cython.parallel cimport prange
from libc.math cimport sqrt

from hdda._core.columns cimport column_dots, to_sketch, weighted_sums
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
    short[:, ::1] sketch,  # None, or like z
    double[::1] mean,  # (p,), overwritten
    double[::1] sd,  # (p,), overwritten
    double[::1] norm,  # (p or more,), the first p overwritten with the lengths of the rows of z
    int n_threads,
):
    """Copy each column of ``x`` to a row of ``z``, divided by its weighted deviation; zero if that is 0.

    The sketch is ``z`` rounded to 16-bit integers, in units of each row's length over SKETCH_UNITS.
    """
    cdef Py_ssize_t n = x.shape[0], p = x.shape[1], height = z.shape[1], tile, first, last, j, only = 0
    cdef Py_ssize_t row_step = x.strides[0] // 8, column_step = x.strides[1] // 8
    cdef bint sketched = sketch is not None
    for tile in prange((p + TILE_COLUMNS - 1) // TILE_COLUMNS, nogil=True, num_threads=n_threads):
        first = tile * TILE_COLUMNS
        last = min(p, first + TILE_COLUMNS)
        copy_columns(&x[0, first], row_step, column_step, n, last - first, &z[first, 0], height)
        for j in range(first, last):
            describe(&z[j, 0], &w[0], height, weighted_row, &mean[j], &sd[j])
            rescale(&z[j, 0], n, mean[j] if centre else 0.0, sd[j])
            column_dots(&z[j, 0], height, &only, 1, &z[j, 0], &norm[j])
            norm[j] = sqrt(norm[j])
            if sketched:
                to_sketch(&z[j, 0], height, norm[j], &sketch[j, 0])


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


def sparse_moments(
    const double[::1] values,  # compressed sparse columns, with no row twice in one
    const int[::1] rows,
    const Py_ssize_t[::1] starts,
    const double[::1] w,  # summing to 1
    Py_ssize_t n_weighted,  # how many of w are positive
    double[::1] mean,  # (p,), overwritten
    double[::1] sd,  # (p,), overwritten
):
    """The weighted mean and standard deviation of each of the first p columns."""
    cdef Py_ssize_t j, e, stored
    cdef double origin, mass, shift, squares
    with nogil:
        for j in range(sd.shape[0]):
            stored, origin, mass, shift, squares = 0, 0.0, 0.0, 0.0, 0.0
            for e in range(starts[j], starts[j + 1]):
                mass += w[rows[e]]
                if w[rows[e]] > 0.0:
                    stored, origin = stored + 1, values[e]
            # As in ``describe``, a constant column is measured from its own value.
            if stored < n_weighted:
                origin = 0.0
            for e in range(starts[j], starts[j + 1]):
                shift += w[rows[e]] * (values[e] - origin)
            mean[j] = origin + shift
            for e in range(starts[j], starts[j + 1]):
                squares += w[rows[e]] * (values[e] - mean[j]) * (values[e] - mean[j])
            if stored < n_weighted:
                squares += max(1.0 - mass, 0.0) * mean[j] * mean[j]
            sd[j] = sqrt(squares)


def rescale_sparse(
    double[::1] values,  # overwritten
    const Py_ssize_t[::1] starts,
    const double[::1] centre,  # (p,)
    const double[::1] sd,  # (p,)
    double[::1] norm,  # (p or more,), the first p overwritten with the lengths of the new columns
):
    """Subtract ``centre`` from each column's stored values and divide them by ``sd``; zero if that is 0."""
    cdef Py_ssize_t j, e
    cdef double by, squares
    with nogil:
        for j in range(sd.shape[0]):
            by, squares = 1.0 / sd[j] if sd[j] > 0.0 else 0.0, 0.0
            for e in range(starts[j], starts[j + 1]):
                values[e] = (values[e] - centre[j]) * by
                squares += values[e] * values[e]
            norm[j] = sqrt(squares)
