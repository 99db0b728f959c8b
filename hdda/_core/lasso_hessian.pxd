cimport cython

from hdda._core.cholesky cimport Cholesky
from hdda._core.lasso_state cimport State


@cython.final
cdef class Hessian:
    cdef State state
    cdef Cholesky factor
    cdef Py_ssize_t capacity
    cdef double l2  # the largest ridge penalty in the factor
    cdef double[:, ::1] storage, block, weighted, borders, products
    cdef double[:, ::1] curvature, coupling  # the loss's derivatives when it was last factored

    cdef int reserve(self, Py_ssize_t capacity) except -1 with gil
    cdef void refactor(self) noexcept nogil
    cdef void extend(self) noexcept nogil
    cdef void fill_by_blocks(self, const double* factors, double sign) noexcept nogil
    cdef void fill_within_responses(self) noexcept nogil
    cdef void add_panel(self, Py_ssize_t first, int rows, double sign, double keep) noexcept nogil
    cdef void find_row(self, Py_ssize_t j, Py_ssize_t first, Py_ssize_t count, double* out) noexcept nogil
    cdef void add_group_curvature(self) noexcept nogil
