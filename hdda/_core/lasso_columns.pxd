cimport cython


cdef struct Column:
    const double* values
    const int* rows  # NULL for a dense column
    Py_ssize_t count


@cython.final
cdef class Columns:
    cdef readonly Py_ssize_t n, p
    cdef bint sparse
    cdef double mean_count  # of the entries stored for a column
    cdef const double[::1] values, norm
    cdef const int[::1] rows
    cdef const Py_ssize_t[::1] starts
    cdef const short[:, ::1] sketch

    cdef void dots(
        self, const Py_ssize_t* chosen, Py_ssize_t count, const double* vector, double* out, int n_threads,
    ) noexcept nogil
    cdef void approximate_dots(
        self, const Py_ssize_t* chosen, Py_ssize_t count, const short* vector, double* out, int n_threads,
    ) noexcept nogil
    cdef void combine(
        self, const Py_ssize_t* chosen, Py_ssize_t count, const double* weight, double* out, int n_threads,
    ) noexcept nogil


cdef inline Column column_of(Columns z, Py_ssize_t j) noexcept nogil:
    if z.sparse:
        return Column(&z.values[0] + z.starts[j], &z.rows[0] + z.starts[j], z.starts[j + 1] - z.starts[j])
    return Column(&z.values[0] + j * z.n, NULL, z.n)


cdef inline int threads_for(double entries, int n_threads) noexcept nogil:
    """How many threads repay their start, for a pass over that many entries."""
    return <int>max(1.0, min(<double>n_threads, entries / 60_000))
