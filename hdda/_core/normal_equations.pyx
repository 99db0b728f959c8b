"""Cholesky's factor of small normal equations, with its conditioning, in one call."""

import numpy as np

from libc.math cimport INFINITY, isfinite, sqrt
from scipy.linalg.cython_lapack cimport dpocon, dpotrf, dpotrs


cdef int check_positions(const Py_ssize_t[::1] kept, Py_ssize_t size) except -1:
    cdef Py_ssize_t j
    for j in range(kept.shape[0]):
        if not 0 <= kept[j] < size:
            raise IndexError("a kept column lies outside the matrix")
    return 0


def factorize(const double[:, ::1] xtwx not None, const Py_ssize_t[::1] kept not None):
    """Factor the ``kept`` rows and columns of a matrix G, given as its lower triangle, into ``R'R``.

    Returns the column-major R, and an estimate of the 1-norm of the inverse of G scaled to a unit
    diagonal. That bounds the variance inflation, and is infinite if G is not positive definite.
    """
    cdef int i, j, info = 0, p = kept.shape[0]
    cdef double one = 1.0, reciprocal = 0.0
    check_positions(kept, min(xtwx.shape[0], xtwx.shape[1]))
    r_factor = np.zeros((p, p), order="F")
    if p == 0:
        return r_factor, 1.0
    cdef double[::1, :] r = r_factor
    cdef double[::1] work = np.empty(5 * p)  # the norms, then LAPACK's 3p doubles and p integers
    for j in range(p):
        work[j] = sqrt(xtwx[kept[j], kept[j]])
        if not (isfinite(work[j]) and work[j] > 1e-140):
            return r_factor, INFINITY
        for i in range(j + 1):
            r[i, j] = xtwx[kept[j], kept[i]] / (work[i] * work[j])
    with nogil:
        dpotrf("U", &p, &r[0, 0], &p, &info)
        if info == 0:
            dpocon("U", &p, &r[0, 0], &p, &one, &reciprocal, &work[p], <int*>&work[4 * p], &info)
        for j in range(p):
            for i in range(j + 1):
                r[i, j] *= work[j]
    return r_factor, 1.0 / reciprocal if reciprocal > 0.0 else INFINITY


def solve(
    const double[::1, :] r_factor not None,
    const Py_ssize_t[::1] kept not None,
    const double[::1] rhs not None,
):
    """Solve ``R'R x = rhs`` in the ``kept`` entries; the others of x are zero."""
    cdef int j, info = 0, one = 1, p = kept.shape[0]
    check_positions(kept, rhs.shape[0])
    if r_factor.shape[0] != p or r_factor.shape[1] != p:
        raise ValueError("the factor does not fit the kept columns")
    solution = np.zeros(rhs.shape[0] + p)
    cdef double[::1] x = solution
    cdef Py_ssize_t packed = rhs.shape[0]
    for j in range(p):
        x[packed + j] = rhs[kept[j]]
    if p:
        dpotrs("U", &p, &one, <double*>&r_factor[0, 0], &p, &x[packed], &p, &info)
    for j in range(p):
        x[kept[j]] = x[packed + j]
    return solution[:packed]
