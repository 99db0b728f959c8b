cimport cython

from hdda._core.lasso_state cimport State


@cython.final
cdef class Screen:
    cdef State state
    cdef double distance  # how far the dual point has moved in all
    cdef double likely_ratio  # the distance that is likely to use up a slack, over the least that can
    cdef double[::1] dual, likely_at, gradient
    cdef Py_ssize_t[::1] candidates
    cdef short[::1] residual_sketch

    cdef Py_ssize_t find_violators(self, double margin, bint thorough) noexcept nogil
    cdef Py_ssize_t prune_by_sketch(self, Py_ssize_t count) noexcept nogil
    cdef inline double pull(self, Py_ssize_t j, const double* gradient) noexcept nogil
    cdef inline bint stays_zero(self, Py_ssize_t j, double pull, double norm) noexcept nogil
