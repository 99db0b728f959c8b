"""Soft-thresholded centroids along a whole path of thresholds, in one sweep over the data.

A contrast d survives the thresholds below |d|; their number is its depth. For those, soft(d, t) is
d - t sign(d), so sums taken depth by depth give the sum at every threshold.
"""

from cython.parallel cimport prange, threadid
from libc.math cimport copysign, fabs
from libc.stdint cimport int32_t

from hdda._core.simd cimport inline_void, out_ptr, simd_void
from hdda._core.tiles cimport TILE_COLUMNS, TILE_ROWS, TILE_SIZE, load_tile

ROWS_AT_ONCE = TILE_ROWS


cdef inline Py_ssize_t count_below(const double* thresholds, Py_ssize_t length, double size) noexcept nogil:
    """Branchless binary search, because the comparisons are unpredictable."""
    cdef Py_ssize_t half, low = 0
    while length > 1:
        half = length >> 1
        low += half * (thresholds[low + half - 1] < size)
        length -= half
    return low + (thresholds[low] < size)


def tally_depths(
    const double[:, ::1] contrasts,  # (k, p)
    const double[::1] thresholds,  # (t,), not decreasing, at least one
    int32_t[:, ::1] depths,  # (k, p), overwritten
    double[:, :, ::1] power_sums,  # (k, t + 1, 3), added to
    Py_ssize_t[::1] features,  # (t + 1,), added to
):
    """Find each contrast's depth. Sum 1, |d| and d^2 by depth, and count the features by greatest depth."""
    cdef Py_ssize_t j, k, depth, deepest
    cdef double size
    with nogil:
        for j in range(contrasts.shape[1]):
            deepest = 0
            for k in range(contrasts.shape[0]):
                size = fabs(contrasts[k, j])
                depth = count_below(&thresholds[0], thresholds.shape[0], size)
                depths[k, j] = <int32_t>depth
                deepest = max(deepest, depth)
                power_sums[k, depth, 0] += 1.0
                power_sums[k, depth, 1] += size
                power_sums[k, depth, 2] += size * size
            features[deepest] += 1


cdef inline inline_void add_feature(const double* z, double contrast, out_ptr sums) noexcept nogil:
    cdef Py_ssize_t i
    cdef double sign = copysign(1.0, contrast)
    for i in range(TILE_ROWS):
        sums[i] += contrast * z[i]
        sums[TILE_ROWS + i] += sign * z[i]


cdef simd_void sum_by_depth(
    const double* x, Py_ssize_t row_step, Py_ssize_t column_step, Py_ssize_t height, Py_ssize_t p,
    const double* center, const double* deviations, const double* contrasts, const int32_t* depths,
    Py_ssize_t n_classes, Py_ssize_t n_depths, double* sums,
) noexcept nogil:
    cdef double tile[TILE_SIZE]
    cdef double z[TILE_ROWS]
    cdef double inverse
    cdef Py_ssize_t block, start, width, i, j, k
    for i in range(n_classes * n_depths * 2 * TILE_ROWS):
        sums[i] = 0.0
    for block in range((p + TILE_COLUMNS - 1) // TILE_COLUMNS):
        start = block * TILE_COLUMNS
        width = min(<Py_ssize_t>TILE_COLUMNS, p - start)
        load_tile(x + start * column_step, row_step, column_step, height, width, tile)
        for j in range(start, start + width):
            inverse = 1.0 / deviations[j]
            for i in range(TILE_ROWS):
                z[i] = (tile[(j - start) * TILE_ROWS + i] - center[j]) * inverse
            for k in range(n_classes):
                add_feature(
                    z, contrasts[k * p + j], sums + (k * n_depths + depths[k * p + j]) * 2 * TILE_ROWS
                )


cdef simd_void write_path(
    double* sums, const double* thresholds, Py_ssize_t length, Py_ssize_t height, Py_ssize_t n_classes,
    const double* scales, const double* intercepts, double* out,
) noexcept nogil:
    """Accumulate the sums from the deepest up. The classes are innermost, as they are in ``out``."""
    cdef Py_ssize_t i, k, t
    cdef double* deeper
    for t in range(length - 1, -1, -1):
        for k in range(n_classes):
            deeper = sums + (k * (length + 1) + t + 1) * 2 * TILE_ROWS
            for i in range(height):
                out[(i * length + t) * n_classes + k] = (
                    (deeper[i] - thresholds[t] * deeper[TILE_ROWS + i]) * scales[k]
                    + intercepts[t * n_classes + k]
                )
            for i in range(2 * TILE_ROWS):
                deeper[i - 2 * TILE_ROWS] += deeper[i]


def path_scores(
    const double[:, :] x,  # (n, p), any strides that are multiples of 8; p is at least 1
    const double[::1] center,  # (p,)
    const double[::1] deviations,  # (p,)
    const double[:, ::1] contrasts,  # (k, p)
    const int32_t[:, ::1] depths,  # (k, p), from tally_depths
    const double[::1] thresholds,  # (t,), as for tally_depths
    const double[::1] scales,  # (k,)
    const double[:, ::1] intercepts,  # (t, k)
    double[:, ::1] scratch,  # (threads, k * (t + 1) * 2 * ROWS_AT_ONCE)
    double[:, :, ::1] out,  # (n, t, k), overwritten
):
    """``sum_j soft(contrasts[k, j], t) (x[i, j] - center[j]) / deviations[j]`` for every i, t and k,
    times ``scales[k]``, plus ``intercepts[t, k]``.

    A row's sums belong to one task, so the thread count cannot alter them.
    """
    cdef Py_ssize_t i, height, n = x.shape[0], length = thresholds.shape[0], n_classes = contrasts.shape[0]
    cdef double* sums
    for i in prange(0, n, TILE_ROWS, nogil=True, schedule="static", num_threads=scratch.shape[0]):
        sums = &scratch[threadid(), 0]
        height = min(<Py_ssize_t>TILE_ROWS, n - i)
        sum_by_depth(
            &x[i, 0], x.strides[0] // 8, x.strides[1] // 8, height, x.shape[1], &center[0], &deviations[0],
            &contrasts[0, 0], &depths[0, 0], n_classes, length + 1, sums,
        )
        write_path(
            sums, &thresholds[0], length, height, n_classes, &scales[0], &intercepts[0, 0], &out[i, 0, 0]
        )
