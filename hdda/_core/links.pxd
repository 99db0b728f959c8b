"""The work that a generalised linear model does on each row, with R's limits on the means."""

from libc.float cimport DBL_EPSILON
from libc.math cimport INFINITY, M_PI, M_SQRT1_2, atan, erfc, expm1, fabs, sqrt

from hdda._core.simd cimport inline_double, inline_void, out_ptr, vector_exp, vector_log


cpdef enum Link:
    IDENTITY, LOG, LOGIT, PROBIT, CAUCHIT, CLOGLOG, INVERSE, SQRT, INVERSE_SQUARE

cpdef enum Distribution:
    GAUSSIAN, BINOMIAL, POISSON, GAMMA, INVERSE_GAUSSIAN, NEGATIVE_BINOMIAL


# The loops below cannot raise, so each entry point checks its case first.
cdef inline int check_link(Link link) except -1:
    if link not in (IDENTITY, LOG, LOGIT, PROBIT, CAUCHIT, CLOGLOG, INVERSE, SQRT, INVERSE_SQUARE):
        raise ValueError(f"unknown link {<int>link}")
    return 0


cdef inline int check_distribution(Distribution distribution, double theta) except -1:
    if distribution not in (GAUSSIAN, BINOMIAL, POISSON, GAMMA, INVERSE_GAUSSIAN, NEGATIVE_BINOMIAL):
        raise ValueError(f"unknown distribution {<int>distribution}")
    if distribution == NEGATIVE_BINOMIAL and not 0.0 < theta < INFINITY:
        raise ValueError("the negative binomial needs a positive, finite theta")
    return 0


cdef inline inline_double clip(double x, double low, double high) noexcept nogil:
    x = low if x < low else x
    return high if x > high else x


cdef inline inline_void invert_link(
    Link link, const double* eta, Py_ssize_t n, out_ptr mu, out_ptr slope,
) noexcept nogil:
    """The means, and their derivatives in eta. NaN stays NaN."""
    cdef Py_ssize_t i
    cdef double t, odds
    if link == IDENTITY:
        for i in range(n):
            mu[i] = eta[i]
            slope[i] = 1.0
    elif link == LOG:
        for i in range(n):
            t = clip(vector_exp(eta[i]), DBL_EPSILON, INFINITY)
            mu[i] = t
            slope[i] = t
    elif link == LOGIT:
        for i in range(n):
            odds = vector_exp(eta[i])
            t = odds / ((1.0 + odds) * (1.0 + odds))
            slope[i] = DBL_EPSILON if fabs(eta[i]) > 30.0 else t
            odds = DBL_EPSILON if eta[i] < -30.0 else odds
            odds = 1.0 / DBL_EPSILON if eta[i] > 30.0 else odds
            mu[i] = odds / (1.0 + odds)
    elif link == PROBIT:
        for i in range(n):  # the limits are the normal quantiles of eps and 1 - eps
            mu[i] = 0.5 * erfc(-M_SQRT1_2 * clip(eta[i], -8.125890664701906, 8.125890664701906))
        for i in range(n):
            slope[i] = clip(0.3989422804014327 * vector_exp(-0.5 * eta[i] * eta[i]), DBL_EPSILON, 1.0)
    elif link == CAUCHIT:
        for i in range(n):
            t = clip(eta[i], -1.0 / (M_PI * DBL_EPSILON), 1.0 / (M_PI * DBL_EPSILON))
            if fabs(t) > 1.0:
                mu[i] = (t > 0.0) - atan(1.0 / t) / M_PI
            else:
                mu[i] = 0.5 + atan(t) / M_PI
            slope[i] = clip(1.0 / (M_PI * (1.0 + eta[i] * eta[i])), DBL_EPSILON, 1.0)
    elif link == CLOGLOG:
        for i in range(n):
            t = vector_exp(clip(eta[i], -INFINITY, 700.0))
            mu[i] = t
            slope[i] = clip(t * vector_exp(-t), DBL_EPSILON, 1.0)
        for i in range(n):
            mu[i] = clip(-expm1(-mu[i]), DBL_EPSILON, 1.0 - DBL_EPSILON)
    elif link == INVERSE:
        for i in range(n):
            mu[i] = 1.0 / eta[i]
            slope[i] = -1.0 / (eta[i] * eta[i])
    elif link == SQRT:
        for i in range(n):
            mu[i] = eta[i] * eta[i]
            slope[i] = 2.0 * eta[i]
    elif link == INVERSE_SQUARE:
        for i in range(n):
            mu[i] = 1.0 / sqrt(eta[i])
            slope[i] = -0.5 / (eta[i] * sqrt(eta[i]))


cdef inline inline_double y_log_ratio(double y, double mu) noexcept nogil:
    cdef double value = y * vector_log(y / mu)
    return 0.0 if y == 0.0 else value


cdef inline inline_double log_ratio(double a, double b, double difference) noexcept nogil:
    """log(a / b), with a first-order correction from ``a - b`` that keeps its digits when a is near b."""
    cdef double ratio = a / b
    cdef double correction = (difference / b - (ratio - 1.0)) / ratio
    return vector_log(ratio) + (correction if ratio > 0.5 else 0.0)


cdef inline inline_void unit_deviances(
    Distribution distribution, double theta, const double* y, const double* mu, Py_ssize_t n,
    out_ptr variance, out_ptr deviance,
) noexcept nogil:
    """The variance function, and each row's deviance at unit weight."""
    cdef Py_ssize_t i, fractions = 0
    if distribution == GAUSSIAN:
        for i in range(n):
            variance[i] = 1.0
            deviance[i] = (y[i] - mu[i]) * (y[i] - mu[i])
    elif distribution == BINOMIAL:
        for i in range(n):
            variance[i] = mu[i] * (1.0 - mu[i])
            fractions += (y[i] != 0.0) & (y[i] != 1.0)
        if fractions:
            for i in range(n):
                deviance[i] = 2.0 * (y_log_ratio(y[i], mu[i]) + y_log_ratio(1.0 - y[i], 1.0 - mu[i]))
        else:
            for i in range(n):
                deviance[i] = -2.0 * vector_log(1.0 - mu[i] if y[i] == 0.0 else mu[i])
    elif distribution == POISSON:
        for i in range(n):
            variance[i] = mu[i]
            deviance[i] = 2.0 * (y_log_ratio(y[i], mu[i]) - (y[i] - mu[i]))
    elif distribution == GAMMA:
        for i in range(n):
            variance[i] = mu[i] * mu[i]
            deviance[i] = -2.0 * (vector_log(y[i] / mu[i]) - (y[i] - mu[i]) / mu[i])
    elif distribution == INVERSE_GAUSSIAN:
        for i in range(n):
            variance[i] = mu[i] * mu[i] * mu[i]
            deviance[i] = (y[i] - mu[i]) * (y[i] - mu[i]) / (y[i] * mu[i] * mu[i])
    elif distribution == NEGATIVE_BINOMIAL:
        for i in range(n):
            variance[i] = mu[i] + mu[i] * mu[i] / theta
            deviance[i] = 2.0 * (
                y_log_ratio(y[i], mu[i])
                - (y[i] + theta) * log_ratio(y[i] + theta, mu[i] + theta, y[i] - mu[i])
            )
