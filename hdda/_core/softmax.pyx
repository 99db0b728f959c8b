"""Scores to probabilities, without overflow."""

from cython.parallel cimport prange
from libc.math cimport INFINITY, exp, fabs

from hdda._core.simd cimport simd_void, vector_exp

cdef enum:
    BLOCK = 256


cdef simd_void softmax_block(const double* scores, Py_ssize_t n, Py_ssize_t k, double* out) noexcept nogil:
    cdef Py_ssize_t i, j
    cdef double top, total
    for i in range(n):
        top = -INFINITY
        for j in range(i * k, (i + 1) * k):
            top = scores[j] if scores[j] > top else top
        for j in range(i * k, (i + 1) * k):
            out[j] = scores[j] - top
    for j in range(n * k):
        out[j] = vector_exp(out[j])
    for i in range(n):
        total = 0.0
        for j in range(i * k, (i + 1) * k):
            total += out[j]
        for j in range(i * k, (i + 1) * k):
            out[j] /= total


def softmax_rows(
    const double[:, ::1] scores,  # (n, k)
    double[:, ::1] out,  # (n, k), overwritten; it may be scores itself
    int n_threads,
):
    """exp(score) over its row's sum. A row holding NaN becomes NaN."""
    cdef Py_ssize_t i, n = scores.shape[0], k = scores.shape[1]
    if k == 0:
        return
    for i in prange(0, n, BLOCK, nogil=True, schedule="static", num_threads=n_threads):
        softmax_block(&scores[i, 0], min(<Py_ssize_t>BLOCK, n - i), k, &out[i, 0])


def argmax_rows(const double[:, ::1] scores, Py_ssize_t[::1] out):
    """The position of each row's first largest score, or -1 if the row holds NaN."""
    cdef Py_ssize_t i, j, best
    cdef double top
    cdef bint missing
    with nogil:
        for i in range(scores.shape[0]):
            best, top, missing = 0, -INFINITY, False
            for j in range(scores.shape[1]):
                missing |= scores[i, j] != scores[i, j]
                best += (j - best) * (scores[i, j] > top)
                top = scores[i, j] if scores[i, j] > top else top
            out[i] = -1 if missing else best


def count_near_ties(const double[:, ::1] scores, double tolerance):
    """How often, reading each row from the left, a class ties with the leader so far.

    Two classes tie if their probabilities differ by at most ``tolerance``, which is under 5e-5, times the
    row's largest. A row that holds NaN has no ties.
    """
    cdef Py_ssize_t i, j, count = 0
    cdef double top, leader, score, higher
    cdef bint missing
    with nogil:
        for i in range(scores.shape[0]):
            top, missing = -INFINITY, False
            for j in range(scores.shape[1]):
                missing |= scores[i, j] != scores[i, j]
                top = scores[i, j] if scores[i, j] > top else top
            if missing:
                continue
            leader = scores[i, 0] - top
            for j in range(1, scores.shape[1]):
                score = scores[i, j] - top
                higher = score if score > leader else leader
                # Most pairs are plainly apart, by over 0.01 exp(-5), and need no exponential.
                if (higher > -5) & (fabs(score - leader) > 0.01):
                    leader = higher
                elif higher < -25 or fabs(exp(score) - exp(leader)) <= tolerance:
                    count += 1
                else:
                    leader = higher
    return count
