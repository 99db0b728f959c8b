"""The largest magnitude in a matrix, for the input check."""

from cython.parallel cimport prange
from libc.stdint cimport int64_t

from hdda._core.simd cimport bits_of, double_of, simd_void


cdef simd_void raise_to_largest(const double* x, Py_ssize_t n, Py_ssize_t step, double* out) noexcept nogil:
    # Without its sign, a double orders as its bits do, with NaN above infinity.
    cdef int64_t bits, largest = <int64_t>bits_of(out[0])
    cdef Py_ssize_t i
    for i in range(n):
        bits = <int64_t>(bits_of(x[i * step]) & 0x7FFFFFFFFFFFFFFFULL)
        largest = bits if bits > largest else largest
    out[0] = double_of(largest)


def largest_magnitudes(
    const double[:, :] x,  # (m, n), any strides that are multiples of 8
    double[::1] out,  # (m,), zero on entry
    int n_threads,
):
    """Each row's largest absolute value, or NaN if it holds one."""
    cdef Py_ssize_t i, step = x.strides[1] // 8
    if x.shape[1] == 0:
        return
    for i in prange(x.shape[0], nogil=True, schedule="static", num_threads=n_threads):
        raise_to_largest(&x[i, 0], x.shape[1], step, &out[i])
