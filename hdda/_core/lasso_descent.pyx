"""Coordinate descent on the quadratic model of the loss, one coefficient or one group at a time."""

import numpy as np

from hdda._core.lasso_columns import aligned_rows

cimport cython
from libc.math cimport INFINITY, sqrt
from libc.string cimport memcpy, memset

from hdda._core.columns cimport add_multiple, add_product, lane_sum, total
from hdda._core.lasso_columns cimport Column, column_of
from hdda._core.lasso_state cimport feature_of, within_limits
from hdda._core.simd cimport LANES, out_ptr, simd_void

cdef double OVERRELAXATION = 1.2  # a coordinate goes this many times the way to its minimum


cdef struct Sums:
    double slope  # z'(residual - curvature * shift)
    double curvature  # z'(curvature * z)
    double first_moment  # z'curvature


cdef simd_void dense_sums(
    const double* z, const double* residual, const double* curvature, Py_ssize_t n,
    const double* moved, double by, out_ptr shift, Sums* out,
) noexcept nogil:
    """The last coordinate's move, ``by * moved``, is added to ``shift`` while ``z`` is being fetched."""
    cdef double slopes[LANES]
    cdef double squares[LANES]
    cdef double moments[LANES]
    cdef Py_ssize_t block, lane, i
    for lane in range(LANES):
        slopes[lane] = squares[lane] = moments[lane] = 0.0
    for block in range(n // LANES):
        for lane in range(LANES):
            i = block * LANES + lane
            shift[i] += by * moved[i]
            slopes[lane] += z[i] * (residual[i] - curvature[i] * shift[i])
            squares[lane] += z[i] * (z[i] * curvature[i])
            moments[lane] += z[i] * curvature[i]
    out[0] = Sums(lane_sum(slopes), lane_sum(squares), lane_sum(moments))


cdef inline Sums column_sums(
    Column z, const double* residual, const double* curvature, Column moved, double by, double* shift,
) noexcept nogil:
    """Add ``by * moved`` to ``shift``, then take the sums of the quadratic model along ``z``."""
    cdef Sums sums = Sums(0.0, 0.0, 0.0)
    cdef Py_ssize_t e, i
    cdef double weighted
    if z.rows == NULL:
        dense_sums(z.values, residual, curvature, z.count, moved.values, by, shift, &sums)
        return sums
    add_column(by, moved, shift)
    for e in range(z.count):
        i = z.rows[e]
        weighted = z.values[e] * curvature[i]
        sums.slope += z.values[e] * residual[i] - weighted * shift[i]
        sums.curvature += z.values[e] * weighted
        sums.first_moment += weighted
    return sums


cdef inline void add_column(double by, Column z, double* out) noexcept nogil:
    cdef Py_ssize_t e
    if z.rows == NULL:
        add_multiple(by, z.values, z.count, out)
    elif by != 0.0:
        for e in range(z.count):
            out[z.rows[e]] += by * z.values[e]


cdef simd_void update_residuals(
    Column z, const double* change, Py_ssize_t n_responses, Py_ssize_t n,
    const double* curvature, const double* coupling, out_ptr scratch, out_ptr residual,
) noexcept nogil:
    """Subtract z times each sample's Hessian times ``change``, which has an entry for each response."""
    cdef Py_ssize_t k, e, i
    cdef double by
    memset(scratch, 0, z.count * sizeof(double))
    for k in range(n_responses):
        by = change[k]
        for e in range(z.count):
            scratch[e] += by * coupling[k * n + (e if z.rows == NULL else z.rows[e])]
    for k in range(n_responses):
        by = change[k]
        for e in range(z.count):
            i = k * n + (e if z.rows == NULL else z.rows[e])
            residual[i] -= z.values[e] * (by * curvature[i] - coupling[i] * (scratch[e] - by * coupling[i]))


@cython.final
cdef class Descent:
    def __init__(self, State state):
        self.state = state
        self.target, self.change, self.previous = np.zeros((3, state.n_coefficients))
        self.pull = np.empty(state.n_responses)
        self.coupled_shift = aligned_rows(1, state.n)[0]
        self.residual = aligned_rows(state.n_responses, state.n)

    cdef void remember(self) noexcept nogil:
        memcpy(&self.previous[0], &self.state.beta[0], self.state.n_coefficients * sizeof(double))

    cdef void extrapolate(self) noexcept nogil:
        """Start from the line through the last two solutions."""
        cdef Py_ssize_t a, j
        self.state.set_signs()
        for a in range(self.state.n_active):
            j = self.state.active[a]
            self.target[a] = within_limits(self.state, j, 2 * self.state.beta[j] - self.previous[j])
        self.remember()
        self.move_to_target()

    cdef double move_to_target(self) noexcept nogil:
        cdef Py_ssize_t a
        for a in range(self.state.n_active):
            self.change[a] = self.target[a] - self.state.beta[self.state.active[a]]
        self.state.find_shift(&self.state.active[0], self.state.n_active, &self.change[0])
        return self.state.move(&self.state.active[0], self.state.n_active, &self.target[0], 1.0)

    cdef double sweep(self) noexcept nogil:
        """Minimise the quadratic model in each active coefficient or group in turn; return twice the gain."""
        self.shuffle()
        cdef double gain = self.sweep_groups() if self.state.group_size > 1 else self.sweep_coefficients()
        self.deactivate_zeros()
        return gain

    cdef void shuffle(self) noexcept nogil:
        """A random order converges far sooner than a fixed one when columns are correlated."""
        cdef Py_ssize_t a, other, k, size = self.state.group_size
        cdef Py_ssize_t* active = &self.state.active[0] + self.state.n_intercepts
        for a in range(1, (self.state.n_active - self.state.n_intercepts) // size):
            self.seed = self.seed * 6364136223846793005ULL + 1442695040888963407ULL
            other = ((self.seed >> 32) * (a + 1) >> 32) * size
            for k in range(size):
                active[a * size + k], active[other + k] = active[other + k], active[a * size + k]

    cdef double sweep_coefficients(self) noexcept nogil:
        """Take the responses in turn, each with the residuals that the earlier ones' moves leave."""
        cdef Py_ssize_t k, n = self.state.n
        cdef double gain = 0.0
        cdef double* coupled = &self.coupled_shift[0]
        self.state.sort_by_response(&self.state.active[0], self.state.n_active)
        gain += self.sweep_response(0, &self.state.residual[0, 0])
        for k in range(1, self.state.n_responses):
            if k == 1:
                memset(coupled, 0, n * sizeof(double))
            add_product(&self.state.coupling[k - 1, 0], &self.state.shift[k - 1, 0], n, coupled)
            memcpy(&self.residual[k, 0], &self.state.residual[k, 0], n * sizeof(double))
            add_product(&self.state.coupling[k, 0], coupled, n, &self.residual[k, 0])
            gain += self.sweep_response(k, &self.residual[k, 0])
        self.state.move(&self.state.active[0], self.state.n_active, &self.target[0], 1.0)
        return gain

    cdef double sweep_response(self, Py_ssize_t k, const double* residual) noexcept nogil:
        """Set one response's ``target`` and ``shift``.

        The intercept is kept at its optimum throughout. That centres each column by its weighted mean, and
        leaves a sparse one sparse.
        """
        cdef Py_ssize_t i, a, j, n = self.state.n
        cdef bint intercept = self.state.n_intercepts > 0
        cdef double* shift = &self.state.shift[k, 0]
        cdef const double* curvatures = &self.state.curvature[k, 0]
        cdef Column column, moved = column_of(self.state.z, 0)
        cdef Sums sums
        cdef double constant = 0.0, weight = 0.0, inverse_weight = 0.0, gain = 0.0, change = 0.0
        cdef double old, new, pull, threshold, curvature, mean, relaxation = 1 / OVERRELAXATION
        memset(shift, 0, n * sizeof(double))
        if intercept:
            total(residual, n, &constant)
            total(curvatures, n, &weight)
            constant, inverse_weight = constant / weight, 1 / weight
            gain = weight * constant * constant
        for i in range(self.state.starts[k] + intercept, self.state.starts[k + 1]):
            a, column = self.state.sorted_places[i], column_of(self.state.z, self.state.sorted_features[i])
            j = self.state.active[a]
            old, threshold = self.state.beta[j], self.state.l1 * self.state.lasso_weight[j]
            sums = column_sums(column, residual, curvatures, moved, change, shift)
            mean = sums.first_moment * inverse_weight
            curvature = (sums.curvature * (1.0 + 1e-12) - mean * sums.first_moment) * relaxation
            pull = sums.slope - constant * sums.first_moment + curvature * old
            curvature += self.state.l2 * self.state.ridge_weight[j]
            new = (pull - min(max(pull, -threshold), threshold)) / curvature
            new = self.target[a] = min(max(new, self.state.lower[j]), self.state.upper[j])
            moved, change = column, new - old
            constant -= mean * change
            gain += curvature * change * change
        add_column(change, moved, shift)
        if intercept:
            self.target[k] = self.state.beta[self.state.active[k]] + constant
            for i in range(n):
                shift[i] += constant
        return gain

    cdef double sweep_groups(self) noexcept nogil:
        """One proximal gradient step for each group.

        By Gershgorin's theorem the largest eigenvalue of a group's Hessian is at most twice its largest
        diagonal entry, so any curvature above that entry gives descent.
        """
        cdef Py_ssize_t group, a, j, k, n = self.state.n, size = self.state.group_size
        cdef double* zeros = &self.coupled_shift[0]
        cdef double curvature, gain = 0.0, squares
        cdef Column column
        cdef Sums sums
        memcpy(&self.residual[0, 0], &self.state.residual[0, 0], n * size * sizeof(double))
        memset(zeros, 0, n * sizeof(double))
        for group in range(self.state.n_active // size):
            a = group * size
            j = self.state.active[a]
            column, curvature, squares = column_of(self.state.z, feature_of(self.state, j)), 0.0, 0.0
            for k in range(size):
                sums = column_sums(
                    column, &self.residual[k, 0], &self.state.curvature[k, 0], column, 0.0, zeros,
                )
                self.pull[k], curvature = sums.slope, max(curvature, sums.curvature)
            curvature *= size / (size - 1.0)
            for k in range(size):
                self.pull[k] += curvature * self.state.beta[j + k]
            curvature += self.state.l2 * self.state.ridge_weight[j]
            self.shrink_group(j, curvature, &self.target[a])
            for k in range(size):
                self.change[k] = self.target[a + k] - self.state.beta[j + k]
                squares += self.change[k] * self.change[k]
            if squares > 0.0:
                update_residuals(
                    column, &self.change[0], size, n, &self.state.curvature[0, 0], &self.state.coupling[0, 0],
                    &self.state.scratch[0], &self.residual[0, 0],
                )
            gain += curvature * squares
        self.move_to_target()
        return gain

    cdef void shrink_group(self, Py_ssize_t j, double curvature, double* out) noexcept nogil:
        """Minimise  curvature |b|^2 / 2 - pull'b + threshold |b|  within the limits.

        The minimum is b = clip(t pull) with t = |b| / (curvature |b| + threshold). If no limit binds, that is
        soft thresholding of the norm; otherwise t is found by bisection.
        """
        cdef Py_ssize_t k, size = self.state.group_size
        cdef double lower = self.state.lower[j], upper = self.state.upper[j]
        cdef double threshold = self.state.l1 * self.state.lasso_weight[j], squares = 0.0, low = 0.0, high, t
        cdef bint binds = False
        for k in range(size):
            if (upper if self.pull[k] > 0.0 else lower) == 0.0:
                self.pull[k] = 0.0
            squares += self.pull[k] * self.pull[k]
        high = (1.0 - threshold / sqrt(squares)) / curvature if sqrt(squares) > threshold else 0.0
        for k in range(size):
            out[k] = high * self.pull[k]
            binds |= not lower <= out[k] <= upper
        if not binds:
            return
        for _ in range(60):
            t, squares = (low + high) / 2, 0.0
            for k in range(size):
                out[k] = min(max(t * self.pull[k], lower), upper)
                squares += out[k] * out[k]
            if t * threshold > sqrt(squares) * (1.0 - t * curvature):
                high = t
            else:
                low = t

    cdef void deactivate_zeros(self) noexcept nogil:
        cdef Py_ssize_t group, j, k, size = self.state.group_size, kept = self.state.n_intercepts
        cdef Py_ssize_t* active = &self.state.active[0]
        cdef bint is_zero
        for group in range(kept // size, self.state.n_active // size):
            j, is_zero = active[group * size], True
            for k in range(j, j + size):
                is_zero &= self.state.beta[k] == 0.0
            for k in range(j, j + size):
                if is_zero:
                    self.state.due_at[k] = -INFINITY
                else:
                    active[kept] = k
                    kept += 1
        self.state.n_active = kept
