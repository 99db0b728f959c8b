"""Binned kernel density estimates (Silverman 1982), and sums of their logarithms over features."""

from cython.parallel cimport prange
from libc.math cimport fabs

from hdda._core.simd cimport out_ptr, simd_void, vector_log
from hdda._core.tiles cimport TILE_COLUMNS, TILE_ROWS, TILE_SIZE, load_tile

cdef enum:
    GRID = 512

GRID_SIZE = GRID


cdef inline double interpolate(const double* table, double position) noexcept nogil:
    """The table's value at a position, which is clamped to the grid; NaN counts as 0."""
    cdef double inside = position if position > 0.0 else 0.0
    inside = inside if inside < GRID - 1.0 else GRID - 1.0
    cdef int cell = min(<int>inside, GRID - 2)
    return table[cell] + (inside - cell) * (table[cell + 1] - table[cell])


cdef simd_void smooth_feature(
    const double* x, Py_ssize_t n, const double* grids, const double* kernel, out_ptr out
) noexcept nogil:
    cdef double counts[GRID]
    cdef double smooth[GRID]
    cdef double two_sided[2 * GRID - 1]
    cdef double position, count
    cdef Py_ssize_t i, cell
    for i in range(GRID):
        counts[i] = smooth[i] = 0.0
        two_sided[GRID - 1 - i] = two_sided[GRID - 1 + i] = kernel[i]
    for i in range(n):
        position = (x[i] - grids[0]) * grids[1]
        if 0.0 <= position <= GRID - 1.0:
            cell = min(<Py_ssize_t>position, GRID - 2)
            counts[cell] += cell + 1 - position
            counts[cell + 1] += position - cell
    # A direct sum keeps the tails' relative accuracy, which a Fourier transform would drown in rounding.
    for cell in range(GRID):
        count = counts[cell]
        if count != 0.0:
            for i in range(GRID):
                smooth[i] += count * two_sided[GRID - 1 - cell + i]
    for i in range(GRID):
        out[i] = interpolate(smooth, grids[2] + i * grids[3])


def smooth_features(
    const double[:, ::1] x,  # (p, n); NaN is skipped
    const double[:, ::1] grids,  # (p, 4): the bins' start and 1 / step; out's start and step, in bins
    const double[:, ::1] kernels,  # (p, GRID_SIZE): the weight of one value at each distance in bins
    double[:, ::1] out,  # (p, GRID_SIZE), overwritten
    int n_threads,
):
    """Bin each feature linearly, convolve the counts with its kernel, and read that off on out's grid."""
    cdef Py_ssize_t j
    for j in prange(x.shape[0], nogil=True, schedule="static", num_threads=n_threads):
        smooth_feature(&x[j, 0], x.shape[1], &grids[j, 0], &kernels[j, 0], &out[j, 0])


cdef simd_void add_density_rows(
    const double* x, Py_ssize_t row_step, Py_ssize_t column_step, Py_ssize_t height, Py_ssize_t p,
    const double* grids, const double* tables, Py_ssize_t n_classes, double cutoff, double floor, out_ptr out,
) noexcept nogil:
    cdef double tile[TILE_SIZE]
    cdef double totals[TILE_ROWS]
    cdef double positions[TILE_ROWS]
    cdef double densities[TILE_ROWS]
    cdef const double* grid
    cdef double beyond, term, middle = (GRID - 1) / 2.0
    cdef Py_ssize_t block, start, width, i, j, k
    for block in range((p + TILE_COLUMNS - 1) // TILE_COLUMNS):
        start = block * TILE_COLUMNS
        width = min(<Py_ssize_t>TILE_COLUMNS, p - start)
        load_tile(x + start * column_step, row_step, column_step, height, width, tile)
        for k in range(n_classes):
            for i in range(TILE_ROWS):
                totals[i] = 0.0
            for j in range(width):
                grid = grids + 3 * (k * p + start + j)
                for i in range(TILE_ROWS):
                    positions[i] = (tile[j * TILE_ROWS + i] - grid[0]) * grid[1]
                for i in range(TILE_ROWS):
                    densities[i] = interpolate(tables + GRID * (k * p + start + j), positions[i])
                for i in range(TILE_ROWS):
                    beyond = (fabs(positions[i] - middle) - middle) * grid[2]
                    beyond = beyond if beyond > 0.0 else 0.0
                    beyond = beyond if beyond < 1e140 else 1e140
                    term = vector_log(densities[i] if densities[i] > cutoff else floor)
                    term -= 0.5 * beyond * beyond
                    totals[i] += term if positions[i] == positions[i] else 0.0
            for i in range(height):
                out[i * n_classes + k] += totals[i]


def add_densities(
    const double[:, :] x,  # (n, p), any strides that are multiples of 8
    const double[:, :, ::1] grids,  # (k, p, 3): start, 1 / step, and the step over the tail's width
    const double[:, :, ::1] tables,  # (k, p, GRID_SIZE)
    double cutoff,
    double floor,
    double[:, ::1] out,  # (n, k), added to
    int n_threads,
):
    """Add the log of each value's interpolated density, which is ``floor`` if it is at most ``cutoff``.

    Beyond the grid it falls as a normal density does from its centre. NaN is skipped.
    """
    cdef Py_ssize_t i, n = x.shape[0], p = x.shape[1]
    if p == 0:
        return
    for i in prange(0, n, TILE_ROWS, nogil=True, schedule="static", num_threads=n_threads):
        add_density_rows(
            &x[i, 0], x.strides[0] // 8, x.strides[1] // 8, min(<Py_ssize_t>TILE_ROWS, n - i), p,
            &grids[0, 0, 0], &tables[0, 0, 0], grids.shape[0], cutoff, floor, &out[i, 0],
        )
