"""How many digits a set of numbers needs, when each is rounded to a number of significant ones."""

from cpython.conversion cimport PyOS_double_to_string
from cpython.mem cimport PyMem_Free
from libc.math cimport fabs, floor, isfinite, log10, pow, rint
from libc.stdlib cimport abs, atoi
from libc.string cimport strchr


def measure_digits(list numbers, int digits):
    """The most that any finite number needs of each part of its text.

    These are the places before and after the point in fixed notation, the sign among the former; then the
    sign, the significant digits and the digits of the exponent in scientific notation.
    """
    cdef int whole = 1, decimals = 0, sign = 0, significant = 1, exponent_digits = 2
    cdef int exponent, needed, left
    cdef double x
    for x in numbers:
        if not isfinite(x):
            continue
        needed = round_significant(fabs(x), digits, &exponent)
        left = max(exponent + 1, 1) - (needed == 1 and widened(fabs(x), exponent, digits))
        whole = max(whole, left + (x < 0))
        decimals = max(decimals, needed - exponent - 1)
        sign |= x < 0
        significant = max(significant, needed)
        exponent_digits = max(exponent_digits, 2 + (abs(exponent) >= 100))
    return whole, decimals, sign, significant, exponent_digits


cdef int round_significant(double size, int digits, int* exponent) except -1:
    """Round, set the power of ten, and count the digits that are left without trailing zeros."""
    cdef long long mantissa = quick_mantissa(size, digits, exponent)
    cdef int needed = digits
    cdef char* text
    if mantissa:
        while mantissa % 10 == 0:
            mantissa, needed = mantissa // 10, needed - 1
        return needed
    text = PyOS_double_to_string(size, b"e", digits - 1, 0, NULL)
    exponent[0] = atoi(strchr(text, ord("e")) + 1)
    while needed > 1 and text[needed] == b"0":
        needed -= 1
    PyMem_Free(text)
    return needed


cdef inline long long quick_mantissa(double size, int digits, int* exponent) noexcept:
    """The rounded digits by floating-point arithmetic; 0 where its error could change them."""
    if digits > 10 or not 1e-200 < size < 1e200:
        return 0
    exponent[0] = <int> floor(log10(size))
    cdef double scaled = size * pow(10.0, digits - 1 - exponent[0]), least = pow(10.0, digits - 1)
    cdef double rounded = rint(scaled)
    return <long long> rounded if fabs(scaled - rounded) < 0.499 and least < rounded < 10 * least else 0


cdef inline bint widened(double size, int exponent, int digits) noexcept:
    """Whether rounding gave a digit that fixed notation lacks, as from 9996 to 1e+04."""
    return 0 < exponent <= 27 and size < pow(10.0, exponent) - 0.5 / pow(10.0, max(digits - exponent, 0))
