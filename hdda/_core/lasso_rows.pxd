"""The lasso's passes over the samples. Their number ``n`` is a multiple of LANES."""

from libc.math cimport fabs, sqrt

from hdda._core.columns cimport lane_sum
from hdda._core.simd cimport LANES, out_ptr, simd_void, vector_exp, vector_log


cdef inline simd_void squared_loss(
    const double* y, const double* w, const double* eta, Py_ssize_t n,
    out_ptr residual, out_ptr curvature, out_ptr loss,
) noexcept nogil:
    """Each sample's w (y - eta)^2 / 2, its negative derivative in eta, and its second derivative."""
    cdef Py_ssize_t i
    for i in range(n):
        residual[i] = w[i] * (y[i] - eta[i])
        curvature[i] = w[i]
        loss[i] = 0.5 * residual[i] * (y[i] - eta[i])


cdef inline simd_void logistic_loss(
    const double* y, const double* w, const double* eta, Py_ssize_t n,
    out_ptr residual, out_ptr curvature, out_ptr loss,
) noexcept nogil:
    """Each sample's w (log(1 + exp(eta)) - y eta), its negative derivative, and its second derivative."""
    cdef Py_ssize_t i
    cdef double smaller, surprise
    for i in range(n):
        loss[i] = vector_exp(-fabs(eta[i]))
    for i in range(n):
        smaller = loss[i] / (1.0 + loss[i])  # the lesser of the two probabilities
        surprise = y[i] - 1.0 if eta[i] > 0.0 else y[i]
        residual[i] = w[i] * (surprise + (smaller if eta[i] > 0.0 else -smaller))
        # The floor keeps Newton's step finite when a sample lies far on the wrong side.
        curvature[i] = w[i] * (smaller * (1.0 - smaller) + 1e-100) + 1e-8 * fabs(residual[i])
        loss[i] = w[i] * (vector_log(1.0 + loss[i]) - surprise * eta[i])


cdef inline simd_void total(const double* values, Py_ssize_t n, double* out) noexcept nogil:
    cdef double lanes[LANES]
    cdef Py_ssize_t block, lane
    for lane in range(LANES):
        lanes[lane] = 0.0
    for block in range(n // LANES):
        for lane in range(LANES):
            lanes[lane] += values[block * LANES + lane]
    out[0] = lane_sum(lanes)


cdef inline simd_void follow(
    const double* residual, double by, Py_ssize_t n, out_ptr follower, out_ptr scratch, double* distance,
) noexcept nogil:
    """Move ``follower`` to ``by * residual``, and add the length of the move to ``distance``."""
    cdef Py_ssize_t i
    cdef double squared = 0.0
    for i in range(n):
        scratch[i] = (by * residual[i] - follower[i]) * (by * residual[i] - follower[i])
        follower[i] = by * residual[i]
    total(scratch, n, &squared)
    distance[0] += sqrt(squared)


cdef inline simd_void coordinate_model(
    const double* column, const double* residual, const double* curvature, Py_ssize_t n,
    const double* moved, double by, out_ptr shift, double* slope, double* bend,
) noexcept nogil:
    """Downhill slope and curvature along a column, in the loss's quadratic model once eta has shifted.

    The last coordinate's move, ``by * moved``, is added to ``shift`` here, while ``column`` is being fetched.
    """
    cdef double slopes[LANES]
    cdef double bends[LANES]
    cdef Py_ssize_t block, lane, i
    for lane in range(LANES):
        slopes[lane] = bends[lane] = 0.0
    for block in range(n // LANES):
        for lane in range(LANES):
            i = block * LANES + lane
            shift[i] += by * moved[i]
            slopes[lane] += column[i] * (residual[i] - curvature[i] * shift[i])
            bends[lane] += column[i] * column[i] * curvature[i]
    slope[0] = lane_sum(slopes)
    bend[0] = lane_sum(bends)
