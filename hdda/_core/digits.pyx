"""Numbers as text in R's common format: the fewest digits that show each to a number of significant ones."""

from cpython.conversion cimport PyOS_double_to_string
from cpython.mem cimport PyMem_Free
from libc.math cimport fabs, isfinite, isnan, pow
from libc.stdlib cimport abs, atoi
from libc.string cimport strchr


cdef struct Format:
    char code
    int width
    int decimals


def write_numbers(list numbers, int digits, int nsmall, int scipen, str na):
    """The numbers at one width, in fixed notation unless scientific is narrower by more than ``scipen``."""
    cdef Format common = choose_format(numbers, digits, nsmall, scipen)
    cdef double x
    cdef list cells = [write_number(x, common) if isfinite(x) else non_finite(x, na) for x in numbers]
    cdef Py_ssize_t width = 0
    cdef str cell
    for cell in cells:
        width = max(width, len(cell))
    for x in numbers:
        if isfinite(x):
            width = max(width, common.width)
    return [cell if len(cell) == width else cell.rjust(width) for cell in cells]


cdef str write_number(double x, Format common):
    # Adding zero drops the sign of -0.
    cdef char* text = PyOS_double_to_string(x + 0.0, common.code, common.decimals, 0, NULL)
    try:
        return text.decode("ascii")
    finally:
        PyMem_Free(text)


cdef str non_finite(double x, str na):
    return na if isnan(x) else "Inf" if x > 0 else "-Inf"


cdef Format choose_format(list numbers, int digits, int nsmall, int scipen) except *:
    """Find the most that any finite number needs of each part of its text, in both notations."""
    if not 0 <= digits <= 22:
        raise ValueError(f"digits must be from 0 to 22, not {digits}")
    digits = max(digits, 1)
    cdef int whole = 1, decimals = 0, sign = 0, significant = 1, exponent_digits = 2
    cdef int exponent, needed, left
    cdef double x
    for x in numbers:
        if not isfinite(x):
            continue
        needed = round_significant(fabs(x), digits, &exponent)
        left = whole_digits(fabs(x), exponent, digits)
        whole = max(whole, left + (x < 0))
        decimals = max(decimals, needed - exponent - 1)
        sign |= x < 0
        significant = max(significant, needed)
        exponent_digits = max(exponent_digits, 2 + (abs(exponent) >= 100))
    cdef int scientific_width = sign + significant + (significant > 1) + 2 + exponent_digits
    if whole + decimals + (decimals > 0) > scientific_width + scipen:
        return Format(ord("e"), scientific_width, significant - 1)
    decimals = max(decimals, nsmall)
    return Format(ord("f"), whole + decimals + (decimals > 0), decimals)


cdef int round_significant(double size, int digits, int* exponent) except -1:
    """Round, set the power of ten, and count the digits that are left without trailing zeros."""
    cdef int needed = digits
    cdef char* text = PyOS_double_to_string(size, b"e", digits - 1, 0, NULL)
    exponent[0] = atoi(strchr(text, ord("e")) + 1)
    while needed > 1 and text[needed] == b"0":
        needed -= 1
    PyMem_Free(text)
    return needed


cdef inline int whole_digits(double size, int exponent, int digits) noexcept:
    """The places left of the point, for a number whose power of ten is ``exponent`` once rounded.

    R's output has the places of the number rounded to ``digits``, but never beyond units: at one
    digit, 9.6 takes two places and 996 three.
    """
    if exponent >= digits and size < pow(10.0, exponent) - 0.5:
        return exponent
    return max(exponent + 1, 1)
