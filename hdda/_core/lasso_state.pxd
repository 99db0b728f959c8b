cimport cython


@cython.final
cdef class State:
    cdef Py_ssize_t n, p
    cdef bint logistic
    cdef const double[:, ::1] z
    cdef const double[::1] y, w, lasso_weight, ridge_weight, lower, upper, norm
    cdef double l1, l2
    cdef readonly double loss
    cdef readonly double[::1] beta, residual
    cdef double[::1] eta, curvature, shift, trial, scratch
    # The coefficients that are free to move, and the side of zero that each keeps to.
    cdef Py_ssize_t n_active
    cdef Py_ssize_t[::1] active
    cdef double[::1] sign
    # The coefficients that were other than zero in some recorded solution, earliest first.
    cdef readonly Py_ssize_t n_used
    cdef readonly Py_ssize_t[::1] used
    cdef unsigned char[::1] is_used
    # Screening.
    cdef double travel
    cdef double[::1] dual, due_at, likely_at, excess
    cdef Py_ssize_t[::1] waiting
    cdef const short[:, ::1] sketch
    cdef float[::1] rough_residual

    cdef double evaluate(self, const double* eta) noexcept nogil
    cdef double move(
        self, const Py_ssize_t* moving, Py_ssize_t count, const double* target, double length,
    ) noexcept nogil
    cdef Py_ssize_t find_violators(self, double margin, bint thorough) noexcept nogil
    cdef Py_ssize_t sift_by_sketch(self, Py_ssize_t due) noexcept nogil
    cdef inline bint can_rest(self, Py_ssize_t j, double gradient, double error) noexcept nogil
    cdef void activate(self, Py_ssize_t j) noexcept nogil


cdef inline double floor_of(State state, Py_ssize_t j) noexcept nogil:
    return 0.0 if state.sign[j] * state.l1 * state.lasso_weight[j] > 0.0 else state.lower[j]


cdef inline double ceiling_of(State state, Py_ssize_t j) noexcept nogil:
    return 0.0 if state.sign[j] * state.l1 * state.lasso_weight[j] < 0.0 else state.upper[j]


cdef inline double downhill(State state, Py_ssize_t j, double gradient) noexcept nogil:
    """The objective's negative derivative in coefficient j on its side of zero, given the loss's."""
    return (
        gradient - state.l2 * state.ridge_weight[j] * state.beta[j]
        - state.l1 * state.lasso_weight[j] * state.sign[j]
    )
