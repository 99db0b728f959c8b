"""A Cholesky factor L L' = H that follows H as variables come and go, each in O(size^2)."""

from libc.math cimport sqrt
from libc.string cimport memmove
from scipy.linalg.cython_blas cimport dtrsv

from hdda._core.simd cimport out_ptr, simd_void


cdef struct Cholesky:
    double* lower  # column-major
    int size
    int stride


cdef inline void solve_factored(Cholesky* factor, double* vector) noexcept nogil:
    """Overwrite ``vector`` with H^-1 vector."""
    cdef int one = 1
    dtrsv("L", "N", "N", &factor.size, factor.lower, &factor.stride, vector, &one)
    dtrsv("L", "T", "N", &factor.size, factor.lower, &factor.stride, vector, &one)


cdef inline void append_variable(Cholesky* factor, double* row, double floor) noexcept nogil:
    """Border H with ``row``, which is overwritten. The pivot is kept from falling below ``floor``."""
    cdef int one = 1
    cdef Py_ssize_t j, last = factor.size
    cdef double pivot = row[last]
    dtrsv("L", "N", "N", &factor.size, factor.lower, &factor.stride, row, &one)
    for j in range(last):
        factor.lower[j * factor.stride + last] = row[j]
        pivot -= row[j] * row[j]
    factor.lower[last * factor.stride + last] = sqrt(pivot if pivot > floor else floor)
    factor.size += 1


cdef inline simd_void rotate(const double* column, Py_ssize_t n, out_ptr extra, out_ptr out) noexcept nogil:
    """Turn the pair (column, extra) so that extra[0] vanishes, and write the new column to ``out``."""
    cdef double radius = sqrt(column[0] * column[0] + extra[0] * extra[0])
    cdef double cosine = column[0] / radius, sine = extra[0] / radius
    cdef Py_ssize_t i
    for i in range(n):
        out[i] = cosine * column[i] + sine * extra[i]
        extra[i] = cosine * extra[i] - sine * column[i]


cdef inline void delete_variable(Cholesky* factor, Py_ssize_t place, double* scratch) noexcept nogil:
    """Remove a row and column of H: the column of L that goes is rotated into those to its right."""
    cdef Py_ssize_t j, size = factor.size, stride = factor.stride
    cdef Py_ssize_t below = (size - place - 1) * sizeof(double)
    cdef double* lower = factor.lower
    memmove(scratch + place + 1, lower + place * stride + place + 1, below)
    for j in range(place):
        memmove(lower + j * stride + place, lower + j * stride + place + 1, below)
    for j in range(place + 1, size):
        rotate(lower + j * (stride + 1), size - j, scratch + j, lower + (j - 1) * (stride + 1))
    factor.size -= 1
