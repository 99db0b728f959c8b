"""Find the inactive coefficients that violate the Karush-Kuhn-Tucker conditions, without reading them all.

The screening is safe. With the dual point u = residual / l1, a zero coefficient is optimal while
|z_j'u| <= a_j, and by Cauchy and Schwarz z_j'u moves by at most |z_j| times the distance that u moves. So a
column is not read again until u has moved far enough to use up its slack. That bound is about sqrt(n) times
the usual move, so until a solution is to be confirmed, only the columns that are likely to have moved far
enough are read. With many columns, a 16-bit sketch is tried first, which is a quarter as much to read.
"""

import numpy as np

from hdda._core.lasso_columns import aligned_rows

cimport cython
from libc.math cimport fabs, sqrt

from hdda._core.columns cimport SKETCH_UNITS, column_dots, to_sketch, total
from hdda._core.lasso_state cimport ceiling_of, downhill, feature_of, floor_of
from hdda._core.simd cimport out_ptr, simd_void

cdef double NEVER = 1e300  # later than any distance, yet before the infinity that marks an active column
cdef double DEVIATIONS = 4.0  # a gradient seldom moves by more than this many times its usual move


cdef simd_void move_dual(
    const double* residual, double by, Py_ssize_t n, out_ptr dual, out_ptr scratch, double* distance,
) noexcept nogil:
    """Move ``dual`` to ``by * residual``, and add the length of the move to ``distance``."""
    cdef Py_ssize_t i
    cdef double squared = 0.0
    for i in range(n):
        scratch[i] = (by * residual[i] - dual[i]) * (by * residual[i] - dual[i])
        dual[i] = by * residual[i]
    total(scratch, n, &squared)
    distance[0] += sqrt(squared)


@cython.final
cdef class Screen:
    """The members of a group are always listed together."""

    def __init__(self, State state):
        self.state, self.likely_ratio = state, sqrt(state.n) / DEVIATIONS
        self.dual = aligned_rows(1, state.n * state.n_responses)[0]
        self.dual[:] = 0.0
        self.residual_sketch = np.empty(state.n * state.n_responses, np.int16)
        self.likely_at, self.gradient = np.zeros((2, state.n_coefficients))
        self.candidates = np.empty(state.n_coefficients, np.intp)

    cdef Py_ssize_t find_violators(self, double margin, bint thorough) noexcept nogil:
        """Count those that are off by more than ``margin``; list them in ``candidates`` and ``gradient``."""
        cdef Py_ssize_t group, a, j, count = 0, found = 0, size = self.state.group_size
        cdef Py_ssize_t* candidates = &self.candidates[0]
        cdef double* gradient = &self.gradient[0]
        cdef const double* due_at = &self.state.due_at[0]
        cdef const double* likely_at = due_at if thorough else &self.likely_at[0]
        cdef double pull, slope, now = NEVER
        cdef bint violates
        if self.state.l1 > 0.0:
            move_dual(
                &self.state.residual[0, 0], 1.0 / self.state.l1, self.dual.shape[0], &self.dual[0],
                &self.state.trial[0, 0], &self.distance,
            )
            now = min(NEVER, self.distance)
        for j in range(self.state.n_coefficients):
            candidates[count] = j
            count += max(due_at[j], likely_at[j]) <= now
        if self.state.z.sketch is not None and self.state.l1 > 0.0:
            count = self.prune_by_sketch(count)
        self.state.dots(candidates, count, &self.state.residual[0, 0], NULL, gradient)
        for group in range(count // size):
            a = group * size
            j = candidates[a]
            pull = self.pull(j, gradient + a)
            if self.stays_zero(j, pull, self.state.z.norm[feature_of(self.state, j)]):
                continue
            if size > 1:
                violates = pull - self.state.l1 * self.state.lasso_weight[j] > margin
            else:
                slope = self.state.beta[j] if self.state.beta[j] != 0.0 else gradient[a]
                self.state.sign[j] = 1.0 if slope > 0.0 else -1.0
                slope = downhill(self.state, j, gradient[a])
                violates = fabs(slope) > margin and self.state.beta[j] != (
                    ceiling_of(self.state, j) if slope > 0.0 else floor_of(self.state, j)
                )
            if violates:
                for j in range(a, a + size):
                    candidates[found], gradient[found] = candidates[j], gradient[j]
                    found += 1
        return found

    cdef Py_ssize_t prune_by_sketch(self, Py_ssize_t count) noexcept nogil:
        """Keep the candidates that their sketches cannot clear, and count them."""
        cdef Py_ssize_t group, i, j, kept = 0, only = 0, n = self.state.n, size = self.state.group_size
        cdef const double* residual = &self.state.residual[0, 0]
        cdef double squares = 0.0, length = 1e-150, norm, pull
        for i in range(self.state.n_responses):
            column_dots(residual + i * n, n, &only, 1, residual + i * n, &squares)
            length = max(length, sqrt(squares))
        to_sketch(residual, self.residual_sketch.shape[0], length, &self.residual_sketch[0])
        self.state.dots(&self.candidates[0], count, NULL, &self.residual_sketch[0], &self.gradient[0])
        # Rounding moves either vector by at most sqrt(n) / 2, which bounds the error of their product.
        cdef double error = sqrt(size) * (SKETCH_UNITS * sqrt(n) + n / 4.0)
        cdef double unit = length / SKETCH_UNITS / SKETCH_UNITS
        for group in range(count // size):
            j = self.candidates[group * size]
            norm = self.state.z.norm[feature_of(self.state, j)]
            pull = unit * norm * (self.pull(j, &self.gradient[group * size]) + error)
            if not self.stays_zero(j, pull, norm):
                for i in range(size):
                    self.candidates[kept + i] = j + i
                kept += size
        return kept

    cdef inline double pull(self, Py_ssize_t j, const double* gradient) noexcept nogil:
        """The length of a group's gradient, in the directions that its limits allow from zero."""
        cdef Py_ssize_t k
        cdef double up = self.state.upper[j] > 0.0, down = self.state.lower[j] < 0.0, part, squares = 0.0
        if self.state.group_size == 1:
            return max(gradient[0] * up, -gradient[0] * down)
        for k in range(self.state.group_size):
            part = max(gradient[k] * up, -gradient[k] * down)
            squares += part * part
        return sqrt(squares)

    cdef inline bint stays_zero(self, Py_ssize_t j, double pull, double norm) noexcept nogil:
        """Whether a group is optimal at zero. If so, set when it is next due."""
        cdef Py_ssize_t k
        cdef double slack = self.state.l1 * self.state.lasso_weight[j] - pull
        if slack <= 0.0 or self.state.beta[j] != 0.0:
            return False
        cdef double allowed = slack / (self.state.l1 * norm)
        for k in range(j, j + self.state.group_size):
            self.state.due_at[k] = min(self.distance + allowed, NEVER)
            self.likely_at[k] = self.distance + allowed * self.likely_ratio
        return True
