"""Vector instructions for loops written in Cython.

A function declared ``cdef simd_void f(...) noexcept nogil`` is compiled for AVX-512, AVX2 and the baseline,
and the loader picks one. Its helpers must be ``cdef inline inline_void`` or ``inline_double``, so that they
are compiled into each copy. Outputs typed ``out_ptr`` promise not to overlap any other argument. The
compiler may not reorder a sum, so a sum vectorises only when spread over an array of LANES totals.
"""

from libc.math cimport INFINITY, NAN
from libc.stdint cimport uint64_t


cdef extern from "simd.h" nogil:
    ctypedef void simd_void "HDDA_SIMD void"
    ctypedef void inline_void "HDDA_INLINE void"
    ctypedef double inline_double "HDDA_INLINE double"
    ctypedef double* out_ptr "double * __restrict"
    uint64_t bits_of "hdda_bits"(double value)
    double double_of "hdda_double"(uint64_t bits)

cdef enum:
    LANES = 16


cdef inline inline_double vector_exp(double x) noexcept nogil:
    """exp(x) to about one unit in the last place, without branches or tables."""
    # x = k log 2 + r. Adding 1.5 * 2^52 rounds to an integer and leaves it in the low bits.
    cdef double rounder = 6755399441055744.0
    cdef double t = -746.0 if x < -746.0 else x
    t = 710.0 if t > 710.0 else t
    cdef double k = (t * 1.4426950408889634 + rounder) - rounder
    cdef double r = (t - k * 0.6931471803691238) - k * 1.9082149292705877e-10
    cdef double r2 = r * r
    cdef double r4 = r2 * r2
    # Taylor's series of (exp(r) - 1 - r) / r^2, grouped to shorten the chain of dependent operations.
    cdef double low = (1 / 2.0 + r * (1 / 6.0)) + r2 * (1 / 24.0 + r * (1 / 120.0))
    cdef double middle = (1 / 720.0 + r * (1 / 5040.0)) + r2 * (1 / 40320.0 + r * (1 / 362880.0))
    cdef double high = (
        (1 / 3628800.0 + r * (1 / 39916800.0)) + r2 * (1 / 479001600.0 + r * (1 / 6227020800.0))
    )
    cdef double series = 1.0 + (r + r2 * (low + r4 * (middle + r4 * high)))
    # 2^k is applied in two halves, so that results may overflow or be subnormal.
    cdef double half = 0.5 * k + rounder
    cdef double rest = (k - (half - rounder)) + rounder
    return series * double_of((bits_of(half) + 1023) << 52) * double_of((bits_of(rest) + 1023) << 52)


cdef inline inline_double vector_log(double x) noexcept nogil:
    """log(x) to about one unit in the last place, without branches or tables."""
    # x = 2^k (1 + f) with 1 + f between sqrt(1/2) and sqrt(2); log(1 + f) = 2 atanh(s), s = f / (2 + f).
    cdef bint tiny = x < 2.2250738585072014e-308
    cdef uint64_t root_half = 0x3FE6A09E667F3BCDULL
    cdef double normal = x * (18014398509481984.0 if tiny else 1.0)
    cdef uint64_t bits = bits_of(normal) + 0x3FF0000000000000ULL - root_half
    cdef double k = double_of((bits >> 52) | 0x4330000000000000ULL) - 4503599627370496.0
    k -= 1077.0 if tiny else 1023.0
    cdef double f = double_of((bits & 0x000FFFFFFFFFFFFFULL) + root_half) - 1.0
    cdef double s = f / (2.0 + f)
    cdef double z = s * s
    cdef double z2 = z * z
    cdef double z4 = z2 * z2
    cdef double low = (2 / 3.0 + z * (2 / 5.0)) + z2 * (2 / 7.0 + z * (2 / 9.0))
    cdef double middle = (2 / 11.0 + z * (2 / 13.0)) + z2 * (2 / 15.0 + z * (2 / 17.0))
    cdef double series = z * (low + z4 * (middle + z4 * (2 / 19.0 + z * (2 / 21.0))))
    cdef double result = k * 0.6931471803691238 + (f - (s * (f - series) - k * 1.9082149292705877e-10))
    result = result if x < INFINITY else x
    result = -INFINITY if x == 0.0 else result
    return NAN if x < 0.0 else result
