"""The least concave majorant of a clamped empirical distribution, in one pass."""


cdef inline Py_ssize_t add_corner(double* x, double* y, Py_ssize_t m, double u, double v) noexcept nogil:
    """A step of the monotone-chain hull: drop the corners that (u, v) hides, append it, return the count."""
    while m > 1 and (y[m - 1] - y[m - 2]) * (u - x[m - 1]) <= (v - y[m - 1]) * (x[m - 1] - x[m - 2]):
        m -= 1
    x[m], y[m] = u, v
    return m + 1


def pvalue_corners(
    const double[::1] p,  # (n,), increasing within [0, 1]
    double eta0,
    double[::1] x,  # (n + 2,), overwritten
    double[::1] y,  # (n + 2,), overwritten
):
    """Write the corners, from x = 0 to x = 1, and return how many there are.

    The distribution is clamped between eta0 p and 1 - eta0 (1 - p), and its last point before 1 is put on
    the upper bound.
    """
    cdef Py_ssize_t i, m = 0, n = p.shape[0]
    cdef double ceiling, height
    if n == 0 or min(x.shape[0], y.shape[0]) < n + 2:
        raise ValueError("the corners need room for two more than the p-values")
    with nogil:
        if p[0] > 0:
            m = add_corner(&x[0], &y[0], m, 0, 0 if p[0] < 1 else 1 - eta0)
        for i in range(n):
            if p[i] >= 1 or (i + 1 < n and p[i + 1] == p[i]):
                continue
            ceiling = height = 1 - eta0 * (1 - p[i])
            if i + 1 < n and p[i + 1] < 1:
                height = max(min((i + 1.0) / n, ceiling), eta0 * p[i])
            m = add_corner(&x[0], &y[0], m, p[i], height)
        m = add_corner(&x[0], &y[0], m, 1, 1)
    return m
