"""The solutions of a lasso path so far, and the rules that end it.

Neither needs the GIL. A small problem's solution takes microseconds, and threads that fit different folds
would otherwise spend their time waiting for it.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY

cdef Py_ssize_t BUFFERED = 2**14  # coefficients


@cython.final
cdef class Trace:
    """``solutions`` has the values of the coefficients then `in_use`, and ``explained`` each one's share.

    ``options`` are the `PathOptions`, and ``gain`` is the family's `Gain`.
    """

    def __init__(self, State state, double null, double saturated, Py_ssize_t n_lambdas, options, gain):
        self.state, self.null, self.saturated = state, null, saturated
        self.may_end, self.min_length = options.lambdas is None, max(options.min_length, 2)
        self.max_passes, self.max_used = options.max_passes, options.max_used
        self.max_nonzero, self.max_explained = options.max_nonzero, options.max_explained
        self.min_gain = options.min_gain
        self.lag, self.relative, self.divisor = gain.lag, gain.relative, gain.divisor
        self.solutions = []
        self.explained, self.sizes = np.empty(n_lambdas), np.empty(n_lambdas, np.intp)
        self.buffer = np.empty(BUFFERED + state.n_coefficients)
        self.used = np.empty(state.n_coefficients, np.intp)
        self.is_used = np.zeros(state.n_coefficients, np.uint8)

    def in_use(self):
        """The coefficients that were other than zero in some solution, earliest first."""
        return np.array(self.used[:self.n_used])

    cdef void add(self, Py_ssize_t passes) noexcept nogil:
        """Add the state's point, unless it passes a limit."""
        cdef Py_ssize_t a, j
        cdef double share = (self.null - self.state.loss) / (self.null - self.saturated)
        for j in range(self.state.n_coefficients):
            if self.state.beta[j] != 0.0 and not self.is_used[j]:
                self.is_used[j] = True
                self.used[self.n_used] = j
                self.n_used += 1
        if passes > self.max_passes:
            self.ended = self.too_many_passes = True
        elif self.n_used > self.max_used and self.count_features(False) > self.max_used:
            self.ended = self.too_many_used = True
        else:
            for a in range(self.n_used):
                self.buffer[self.n_buffered + a] = self.state.beta[self.used[a]]
            self.n_buffered += self.n_used
            self.sizes[self.length] = self.n_used
            self.explained[self.length] = max(0.0, share)
            self.length += 1
            self.ended = self.may_end and self.length >= self.min_length and self.has_ended()

    cdef bint has_room(self) noexcept nogil:
        return self.n_buffered <= BUFFERED

    cdef int flush(self) except -1:
        """Move the buffered solutions to ``solutions``."""
        cdef Py_ssize_t step, start = 0
        values = np.array(self.buffer[:self.n_buffered])
        for step in range(len(self.solutions), self.length):
            self.solutions.append(values[start:start + self.sizes[step]])
            start += self.sizes[step]
        self.n_buffered = 0
        return 0

    cdef bint has_ended(self) noexcept nogil:
        return (
            self.explained[self.length - 1] > self.max_explained
            or (self.min_gain > 0.0 and self.last_gain() < self.min_gain)
            or (self.n_used > self.max_nonzero and self.count_features(True) > self.max_nonzero)
        )

    cdef double last_gain(self) noexcept nogil:
        cdef double after = self.explained[self.length - 1]
        cdef double before = self.explained[self.length - 1 - self.lag]
        if not self.relative:
            return (after - before) / self.divisor
        return (1.0 - before / after) / self.divisor if after > 0.0 else INFINITY

    cdef Py_ssize_t count_features(self, bint only_nonzero) noexcept nogil:
        """The features in any solution, or in the last. The final column is the intercept's."""
        cdef Py_ssize_t feature, j, count = 0, width = self.state.n_responses
        for feature in range(self.state.n_coefficients // width - 1):
            for j in range(feature * width, (feature + 1) * width):
                if self.is_used[j] and (not only_nonzero or self.state.beta[j] != 0.0):
                    count += 1
                    break
        return count
