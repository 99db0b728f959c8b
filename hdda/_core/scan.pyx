"""The input checks that take a pass over a whole matrix."""

from cython.parallel cimport prange
from libc.stdint cimport int32_t, int64_t

from hdda._core.simd cimport bits_of, double_of, simd_void

ctypedef fused index_t:
    int32_t
    int64_t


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


cdef simd_void count_unusual(const double* x, Py_ssize_t n, Py_ssize_t* out) noexcept nogil:
    cdef Py_ssize_t i, negative = 0, other = 0
    for i in range(n):
        negative += x[i] < 0
        other += (x[i] > 0) & (x[i] != 1)
    out[0], out[1] = negative, other


def count_non_binary(
    const double[::1] x,
    Py_ssize_t[:, ::1] out,  # (threads, 2), overwritten; at most as many threads as values
):
    """In equal shares of ``x``, count the negative values, and the positive ones other than 1."""
    cdef Py_ssize_t task, start, n = x.shape[0], tasks = out.shape[0]
    for task in prange(tasks, nogil=True, schedule="static", num_threads=tasks):
        start = n * task // tasks
        count_unusual(&x[start], n * (task + 1) // tasks - start, &out[task, 0])


def is_canonical(
    const index_t[::1] indices, const index_t[::1] starts, Py_ssize_t length, int n_threads
):
    """Whether every run of a compressed sparse matrix has rising indices from 0 to below ``length``."""
    cdef Py_ssize_t run, entry, first, stop, faults = 0
    for run in prange(starts.shape[0] - 1, nogil=True, schedule="static", num_threads=n_threads):
        first, stop = starts[run], starts[run + 1]
        if first < 0 or stop < first or stop > indices.shape[0]:
            faults += 1
        elif first < stop:
            faults += (indices[first] < 0) + (indices[stop - 1] >= length)
            for entry in range(first + 1, stop):
                faults += indices[entry] <= indices[entry - 1]
    return faults == 0
