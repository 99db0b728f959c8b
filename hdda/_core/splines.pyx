"""Combinations of B-splines, by the recurrence of Cox (1972) and de Boor (1972)."""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport isnan


cdef inline void add_splines(
    const double* knots, Py_ssize_t degree, const double[:, ::1] combinations,
    double x, Py_ssize_t derivative, double factor, double* basis, double* out,
) noexcept nogil:
    """Add a multiple of the combinations' values at x, or of their derivatives, to ``out``."""
    cdef Py_ssize_t j, k, first = 0, last = combinations.shape[0] - degree - 1
    cdef double low, high, term, carried
    # The splines from ``first`` on are the nonzero ones. The outermost pieces extrapolate.
    for j in range(degree + 1, degree + 1 + last):
        first += ((knots[j] <= x) | (knots[j] == knots[0])) & (knots[j] < knots[degree + 1 + last])
    basis[0] = factor
    for k in range(1, degree + 1):
        carried = 0.0
        for j in range(k):
            low, high = knots[first + degree + 1 + j - k], knots[first + degree + 1 + j]
            term = basis[j] / (high - low)
            if k + derivative > degree:
                basis[j], carried = carried - k * term, k * term
            else:
                basis[j], carried = carried + (high - x) * term, (x - low) * term
        basis[k] = carried
    for j in range(degree + 1):
        for k in range(combinations.shape[1]):
            out[k] += basis[j] * combinations[first + j, k]


def evaluate(
    const double[::1] knots not None,  # sorted, with each end repeated degree + 1 times
    Py_ssize_t degree,
    const double[:, ::1] combinations not None,  # (B-splines, columns)
    const double[:] x not None,
    Py_ssize_t derivative=0,
    bint linear_tails=False,
):
    """A column-major matrix with a row for each x. ``linear_tails`` extrapolates along the tangents."""
    cdef Py_ssize_t i, k, width = combinations.shape[1]
    if not 0 <= degree < combinations.shape[0] == knots.shape[0] - degree - 1:
        raise ValueError("the knots, the degree and the combinations do not fit")
    values = np.empty((x.shape[0], width), order="F")
    cdef double[:, :] out = values
    cdef double[::1] work = np.zeros(width + degree + 1)
    cdef double* row = &work[0]
    cdef double at, low = knots[0], high = knots[knots.shape[0] - 1]
    with nogil:
        for i in range(x.shape[0]):
            at = min(max(x[i], low), high) if linear_tails and not isnan(x[i]) else x[i]
            add_splines(&knots[0], degree, combinations, at, derivative, 1.0, row + width, row)
            if linear_tails and at != x[i]:
                add_splines(&knots[0], degree, combinations, at, 1, x[i] - at, row + width, row)
            for k in range(width):
                out[i, k], row[k] = row[k], 0.0
            if i % 65536 == 65535:
                with gil:
                    PyErr_CheckSignals()
    return values
