cimport cython

from hdda._core.lasso_columns cimport Columns
from hdda._core.lasso_loss cimport Loss


@cython.final
cdef class State:
    cdef Columns z
    cdef Loss function
    cdef int n_threads
    cdef Py_ssize_t n, n_responses, n_coefficients
    cdef Py_ssize_t group_size  # the coefficients that share one norm in the penalty: 1, or a feature's all
    cdef Py_ssize_t n_intercepts  # these come first among the active coefficients, and never leave
    cdef const double[::1] lasso_weight, ridge_weight, lower, upper
    cdef double l1, l2
    cdef readonly double loss
    cdef readonly double[::1] beta
    cdef readonly double[:, ::1] residual
    cdef double[:, ::1] eta, curvature, coupling, shift, trial
    cdef double[::1] scratch
    # The coefficients that are free to move, and the side of zero that each keeps to.
    cdef Py_ssize_t n_active
    cdef Py_ssize_t[::1] active
    cdef double[::1] sign
    # When the screen must next look at each coefficient; infinite for one that is active or left out.
    cdef double[::1] due_at
    # A list of coefficients sorted by response: where each response starts, and each entry's place before.
    cdef Py_ssize_t[::1] starts, sorted_features, sorted_places
    cdef double[::1] sorted_values

    cdef double evaluate(self, const double* eta) noexcept nogil
    cdef void sort_by_response(self, const Py_ssize_t* chosen, Py_ssize_t count) noexcept nogil
    cdef void dots(
        self, const Py_ssize_t* chosen, Py_ssize_t count, const double* vectors, const short* approximate,
        double* out,
    ) noexcept nogil
    cdef void find_shift(self, const Py_ssize_t* moving, Py_ssize_t count, const double* by) noexcept nogil
    cdef double curvature_along_shift(self) noexcept nogil
    cdef double penalty_change(
        self, const Py_ssize_t* moving, Py_ssize_t count, const double* target, double fraction,
    ) noexcept nogil
    cdef double move(
        self, const Py_ssize_t* moving, Py_ssize_t count, const double* target, double length,
    ) noexcept nogil
    cdef void activate(self, Py_ssize_t j) noexcept nogil
    cdef void set_signs(self) noexcept nogil
    cdef double group_norm(self, Py_ssize_t first) noexcept nogil


cdef inline Py_ssize_t feature_of(State state, Py_ssize_t j) noexcept nogil:
    return j if state.n_responses == 1 else j // state.n_responses


cdef inline double floor_of(State state, Py_ssize_t j) noexcept nogil:
    return 0.0 if state.sign[j] * state.l1 * state.lasso_weight[j] > 0.0 else state.lower[j]


cdef inline double ceiling_of(State state, Py_ssize_t j) noexcept nogil:
    return 0.0 if state.sign[j] * state.l1 * state.lasso_weight[j] < 0.0 else state.upper[j]


cdef inline double within_limits(State state, Py_ssize_t j, double value) noexcept nogil:
    return min(max(value, floor_of(state, j)), ceiling_of(state, j))


cdef inline double downhill(State state, Py_ssize_t j, double gradient) noexcept nogil:
    """The objective's negative derivative in coefficient j on its side of zero, given the loss's."""
    return (
        gradient - state.l2 * state.ridge_weight[j] * state.beta[j]
        - state.l1 * state.lasso_weight[j] * state.sign[j]
    )
