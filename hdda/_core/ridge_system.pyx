"""A ridge system and its hat matrix's trace from one Cholesky factor, without the GIL."""

from scipy.linalg.cython_lapack cimport dpotrf, dpotrs, dtrtri


def solve_ridge(
    double[:, ::1] gram,  # (m, m), positive semi-definite; destroyed
    double ratio,  # positive
    double[::1, :] rhs,  # (m, k), overwritten by the solution
):
    """Solve ``(I + ratio gram) x = rhs``, and return the trace of ``(I + ratio gram)^-1 ratio gram``.

    For the factor L the trace is ``m - |L^-1|^2``. In all that takes a quarter of the work of an inverse.
    """
    cdef int m = gram.shape[0], k = rhs.shape[1], info = 0
    cdef Py_ssize_t i, j
    cdef double trace = 0.0
    if gram.shape[1] != m or rhs.shape[0] != m:
        raise ValueError("the system's parts differ in size")
    with nogil:
        # LAPACK reads by columns, so its lower triangle is the upper one here.
        for i in range(m):
            for j in range(i, m):
                gram[i, j] *= ratio
            gram[i, i] += 1.0
        dpotrf("L", &m, &gram[0, 0], &m, &info)
        if info == 0:
            dpotrs("L", &m, &k, &gram[0, 0], &m, &rhs[0, 0], &m, &info)
            dtrtri("L", "N", &m, &gram[0, 0], &m, &info)
            for i in range(m):
                trace += 1.0
                for j in range(i, m):
                    trace -= gram[i, j] * gram[i, j]
    if info:
        raise ArithmeticError("the ridge system is not positive definite")
    return trace
