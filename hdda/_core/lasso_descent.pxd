cimport cython
from libc.stdint cimport uint64_t

from hdda._core.lasso_state cimport State


@cython.final
cdef class Descent:
    cdef State state
    cdef uint64_t seed
    cdef double[::1] target, change  # one entry for each active coefficient
    cdef double[::1] previous  # the solution before the last
    cdef double[::1] pull  # one entry for each response
    cdef double[::1] coupled_shift
    cdef double[:, ::1] residual  # of the quadratic model

    cdef void remember(self) noexcept nogil
    cdef void extrapolate(self) noexcept nogil
    cdef double move_to_target(self) noexcept nogil
    cdef double sweep(self) noexcept nogil
    cdef void shuffle(self) noexcept nogil
    cdef double sweep_coefficients(self) noexcept nogil
    cdef double sweep_response(self, Py_ssize_t k, const double* residual) noexcept nogil
    cdef double sweep_groups(self) noexcept nogil
    cdef void shrink_group(self, Py_ssize_t j, double curvature, double* out) noexcept nogil
    cdef void deactivate_zeros(self) noexcept nogil
