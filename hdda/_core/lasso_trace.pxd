cimport cython

from hdda._core.lasso_state cimport State


@cython.final
cdef class Trace:
    cdef State state
    cdef double null, saturated
    cdef bint may_end, relative
    cdef Py_ssize_t min_length, lag
    cdef double max_passes, max_used, max_nonzero, max_explained, min_gain, divisor
    cdef readonly Py_ssize_t length
    cdef readonly bint ended, too_many_passes, too_many_used
    cdef readonly list solutions
    cdef readonly double[::1] explained
    # The solutions not yet moved to ``solutions``, end to end, and the size of each solution.
    cdef double[::1] buffer
    cdef Py_ssize_t n_buffered
    cdef Py_ssize_t[::1] sizes
    cdef Py_ssize_t n_used
    cdef Py_ssize_t[::1] used
    cdef unsigned char[::1] is_used

    cdef void add(self, Py_ssize_t passes) noexcept nogil
    cdef bint has_room(self) noexcept nogil
    cdef int flush(self) except -1
    cdef bint has_ended(self) noexcept nogil
    cdef double last_gain(self) noexcept nogil
    cdef Py_ssize_t count_features(self, bint only_nonzero) noexcept nogil
