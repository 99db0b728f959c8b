"""Links, variances and deviances on whole arrays."""

import numpy as np

from hdda._core.simd cimport simd_void


cdef simd_void fill_means(
    Link link, const double* eta, Py_ssize_t n, double* mu, double* slope,
) noexcept nogil:
    invert_link(link, eta, n, mu, slope)


cdef simd_void fill_deviances(
    Distribution distribution, double theta, const double* y, const double* mu, Py_ssize_t n,
    double* variance, double* deviance,
) noexcept nogil:
    unit_deviances(distribution, theta, y, mu, n, variance, deviance)


def means(Link link, const double[::1] eta):
    """The means at the linear predictor ``eta``, and their derivatives in it."""
    check_link(link)
    mu, slope = np.empty(eta.shape[0]), np.empty(eta.shape[0])
    cdef double[::1] mu_out = mu, slope_out = slope
    if eta.shape[0]:
        with nogil:
            fill_means(link, &eta[0], eta.shape[0], &mu_out[0], &slope_out[0])
    return mu, slope


def deviances(Distribution distribution, double theta, const double[::1] y, const double[::1] mu):
    """The variance function at ``mu``, and each row's deviance at unit weight."""
    check_distribution(distribution, theta)
    if y.shape[0] != mu.shape[0]:
        raise ValueError("y and mu differ in length")
    variance, deviance = np.empty(y.shape[0]), np.empty(y.shape[0])
    cdef double[::1] variance_out = variance, deviance_out = deviance
    if y.shape[0]:
        with nogil:
            fill_deviances(
                distribution, theta, &y[0], &mu[0], y.shape[0], &variance_out[0], &deviance_out[0],
            )
    return variance, deviance
