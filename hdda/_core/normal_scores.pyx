"""A piecewise linear function for each feature: choosing its knots, and applying it."""

from hdda._core.simd cimport out_ptr, simd_void

cdef enum:
    TILE = 256  # features whose knots stay in the first-level cache


def find_knots(
    const double[:, ::1] ascending,  # (p, n), each feature's values in increasing order
    const Py_ssize_t[:, ::1] places,  # (n + 1, m): row d says which of d distinct values are the knots
    Py_ssize_t[::1] starts,  # (n + 1,), scratch
    double[:, :] knots,  # (m, p), overwritten
    Py_ssize_t[:, :] rank_sums,  # (m, p), overwritten
):
    """Pick each feature's knots, and add the number of values below each to the number not above it."""
    cdef Py_ssize_t n = ascending.shape[1], i, j, k, place, distinct
    with nogil:
        for j in range(ascending.shape[0]):
            starts[0] = 0
            distinct = 1
            for i in range(1, n):
                starts[distinct] = i
                distinct += ascending[j, i] != ascending[j, i - 1]
            starts[distinct] = n
            for k in range(places.shape[1]):
                place = places[distinct, k]
                knots[k, j] = ascending[j, starts[place]]
                rank_sums[k, j] = starts[place] + starts[place + 1]


cdef simd_void interpolate_run(
    double* x, Py_ssize_t width, const double* knots, const double* slopes, const double* lowest,
    Py_ssize_t n_segments, Py_ssize_t p, out_ptr total,
) noexcept nogil:
    cdef Py_ssize_t j, k
    cdef double low, high, value
    for j in range(width):
        total[j] = lowest[j]
    for k in range(n_segments):
        for j in range(width):
            low, high = knots[k * p + j], knots[(k + 1) * p + j]
            value = low if x[j] < low else x[j]  # in this order NaN stays NaN
            value = high if value > high else value
            total[j] += (value - low) * slopes[k * p + j]
    for j in range(width):
        x[j] = total[j]


def interpolate(
    double[:, ::1] x,  # (n, p), overwritten
    const double[:, ::1] knots,  # (m, p), in increasing order
    const double[:, ::1] slopes,  # (m - 1, p), between the knots; beyond them the slope is 0
    const double[::1] lowest,  # (p,), the function at the first knot
):
    """Replace each value by its feature's function of it."""
    cdef Py_ssize_t p = x.shape[1], i, start = 0
    cdef double total[TILE]
    if not p == knots.shape[1] == slopes.shape[1] == lowest.shape[0]:
        raise ValueError("the knots do not fit the features")
    with nogil:
        while start < p:
            for i in range(x.shape[0]):
                interpolate_run(
                    &x[i, start], min(TILE, p - start), &knots[0, start], &slopes[0, start], &lowest[start],
                    slopes.shape[0], p, total,
                )
            start += TILE
