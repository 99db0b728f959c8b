"""The lasso's losses and their derivatives, sample by sample. The samples number a multiple of LANES."""

from libc.math cimport fabs, sqrt

from hdda._core.simd cimport LANES, out_ptr, simd_void, vector_exp, vector_log


cdef class Loss:
    """A sum over samples with weights ``w``. ``y`` has a row for each response. Threads may share one."""

    def __init__(self, y, w):
        if type(self) is Loss:
            raise TypeError("Loss is abstract")
        self.y, self.w = y, w
        self.n_responses, self.n = y.shape

    cdef void evaluate(self, const double* eta, Derivatives out, double* losses) noexcept nogil:
        """Write each sample's loss and its derivatives at the linear predictor ``eta``."""


cdef class SquaredLoss(Loss):
    """(y - eta)^2 / 2."""

    cdef void evaluate(self, const double* eta, Derivatives out, double* losses) noexcept nogil:
        squared(&self.y[0, 0], &self.w[0], eta, self.n, out.residual, out.curvature, losses)


cdef class LogisticLoss(Loss):
    """log(1 + exp(eta)) - y eta, for proportions y."""

    cdef void evaluate(self, const double* eta, Derivatives out, double* losses) noexcept nogil:
        logistic(&self.y[0, 0], &self.w[0], eta, self.n, out.residual, out.curvature, losses)


cdef class PoissonLoss(Loss):
    """exp(eta) - y - y (eta - log y), which is half the deviance."""

    cdef void evaluate(self, const double* eta, Derivatives out, double* losses) noexcept nogil:
        poisson(&self.y[0, 0], &self.w[0], eta, self.n, out.residual, out.curvature, losses)


cdef class MultinomialLoss(Loss):
    """log sum_k exp(eta_k) - sum_k y_k eta_k, for proportions y_k that sum to 1."""

    cdef void evaluate(self, const double* eta, Derivatives out, double* losses) noexcept nogil:
        cdef Py_ssize_t block, i
        for block in range(self.n // LANES):
            i = block * LANES
            multinomial(
                &self.y[0, i], &self.w[i], eta + i, self.n, self.n_responses,
                out.residual + i, out.curvature + i, out.coupling + i, losses + i,
            )


cdef inline double damped(double curvature, double residual) noexcept nogil:
    """Keep the curvature positive, so that Newton's step is finite for a sample that is fitted very badly."""
    return curvature + 1e-8 * fabs(residual)


cdef simd_void squared(
    const double* y, const double* w, const double* eta, Py_ssize_t n,
    out_ptr residual, out_ptr curvature, out_ptr loss,
) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        residual[i] = w[i] * (y[i] - eta[i])
        curvature[i] = w[i]
        loss[i] = 0.5 * residual[i] * (y[i] - eta[i])


cdef simd_void logistic(
    const double* y, const double* w, const double* eta, Py_ssize_t n,
    out_ptr residual, out_ptr curvature, out_ptr loss,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double smaller, error
    for i in range(n):
        loss[i] = vector_exp(-fabs(eta[i]))
    for i in range(n):
        smaller = loss[i] / (1.0 + loss[i])  # the lesser of the two probabilities
        error = y[i] - 1.0 if eta[i] > 0.0 else y[i]  # y less the likelier class
        residual[i] = w[i] * (error + (smaller if eta[i] > 0.0 else -smaller))
        curvature[i] = damped(w[i] * (smaller * (1.0 - smaller) + 1e-100), residual[i])
        loss[i] = w[i] * (vector_log(1.0 + loss[i]) - error * eta[i])


cdef simd_void poisson(
    const double* y, const double* w, const double* eta, Py_ssize_t n,
    out_ptr residual, out_ptr curvature, out_ptr loss,
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double mean
    for i in range(n):
        # The cap keeps the mean finite, so that a sample without weight still adds nothing.
        loss[i] = vector_exp(eta[i] if eta[i] < 300.0 else 300.0)
    for i in range(n):
        mean = loss[i]
        residual[i] = w[i] * (y[i] - mean)
        curvature[i] = damped(w[i] * (mean + 1e-100), residual[i])
        loss[i] = w[i] * (mean - y[i] - y[i] * (eta[i] - vector_log(y[i] if y[i] > 0.0 else 1.0)))


cdef simd_void multinomial(
    const double* y, const double* w, const double* eta, Py_ssize_t stride, Py_ssize_t n_classes,
    out_ptr residual, out_ptr curvature, out_ptr coupling, out_ptr loss,
) noexcept nogil:
    """LANES samples. The other classes are summed apart from the likeliest, so that 1 - p does not cancel."""
    cdef double top[LANES]
    cdef double others[LANES]
    cdef double ties[LANES]
    cdef double inverse[LANES]
    cdef double root[LANES]
    cdef Py_ssize_t k, lane, i
    cdef double gap, p, complement
    for lane in range(LANES):
        top[lane], others[lane], ties[lane], loss[lane] = eta[lane], 0.0, -1.0, 0.0
    for k in range(1, n_classes):
        for lane in range(LANES):
            top[lane] = eta[k * stride + lane] if eta[k * stride + lane] > top[lane] else top[lane]
    for k in range(n_classes):
        for lane in range(LANES):
            i = k * stride + lane
            gap = eta[i] - top[lane]
            p = coupling[i] = vector_exp(gap)
            others[lane] += p if p < 1.0 else 0.0
            ties[lane] += 0.0 if p < 1.0 else 1.0
            loss[lane] -= y[i] * gap
    for lane in range(LANES):
        others[lane] += ties[lane]
        inverse[lane], root[lane] = 1.0 / (1.0 + others[lane]), sqrt(w[lane])
        loss[lane] = w[lane] * (loss[lane] + vector_log(1.0 + others[lane]))
    for k in range(n_classes):
        for lane in range(LANES):
            i = k * stride + lane
            p = coupling[i] * inverse[lane]
            complement = (others[lane] + (1.0 - coupling[i])) * inverse[lane]
            residual[i] = w[lane] * (y[i] - p if p < 0.5 else (y[i] - 1.0) + complement)
            curvature[i] = damped(w[lane] * (p * complement + 1e-100), residual[i])
            coupling[i] = root[lane] * p
