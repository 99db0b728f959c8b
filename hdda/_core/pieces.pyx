"""Piecewise polynomials whose pieces are the floats that share their sign, exponent and first six bits."""

from libc.math cimport NAN
from libc.stdint cimport int32_t, uint64_t

from hdda._core.simd cimport bits_of, double_of

cdef enum:
    SHIFT = 46


def count_pieces(
    const double[::1] x,
    Py_ssize_t[::1] counts,  # (2 ** 18,), added to
):
    """Count the values in each piece."""
    cdef Py_ssize_t i
    with nogil:
        for i in range(x.shape[0]):
            counts[bits_of(x[i]) >> SHIFT] += 1


def evaluate_pieces(
    const double[::1] x,  # (n,)
    const int32_t[::1] rows,  # (2 ** 18,): each piece's row of ``table`` counted from 1, or 0 if it has none
    const double[:, ::1] table,  # (k, 11): the coefficients of 1, ..., t^8; the least and greatest value
    double[::1] out,  # (n,), overwritten; NaN where the piece has no row
):
    """Evaluate each value's polynomial at its place t, from -1 to 1, within its piece."""
    cdef Py_ssize_t i, row
    cdef uint64_t bits, one = bits_of(1.0)
    cdef double t, t2, value
    cdef const double* c
    with nogil:
        for i in range(x.shape[0]):
            bits = bits_of(x[i])
            row = rows[bits >> SHIFT]
            if row == 0:
                out[i] = NAN
                continue
            c = &table[row - 1, 0]
            t = 2 * double_of(((bits << (64 - SHIFT)) >> 12) | one) - 3
            t2 = t * t
            value = (c[5] + t * c[6]) + t2 * (c[7] + t * c[8])
            value = c[0] + t * ((c[1] + t * c[2]) + t2 * (c[3] + t * c[4]) + t2 * t2 * value)
            out[i] = min(max(value, c[9]), c[10])
