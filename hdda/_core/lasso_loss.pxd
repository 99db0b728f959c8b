cdef struct Derivatives:  # each has a row of n samples for each response
    double* residual  # the negative gradient in the linear predictor
    double* curvature  # the diagonal of each sample's Hessian
    double* coupling  # off its diagonal, that Hessian is -coupling[k] * coupling[l]


cdef class Loss:
    cdef readonly Py_ssize_t n_responses
    cdef Py_ssize_t n
    cdef const double[:, ::1] y
    cdef const double[::1] w

    cdef void evaluate(self, const double* eta, Derivatives out, double* losses) noexcept nogil
