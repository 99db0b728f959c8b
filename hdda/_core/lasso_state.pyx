"""The elastic-net objective at one point: how to move it, and which coefficients want to move.

The objective is  loss(offset + Z beta) + l1 sum a_j |beta_j| + l2 sum b_j beta_j^2 / 2  within limits.

Screening is safe. With u = residual / l1, a zero coefficient is optimal while |z_j'u| <= a_j, and z_j'u moves
by at most |z_j| times the distance u travels. So a column is not looked at again until u has travelled far
enough to use up the slack it had. That bound is about sqrt(n) times the usual move, so until a solution
is to be confirmed, only the columns that are likely to have moved far enough are looked at. With many
columns, the first look is at a 16-bit sketch, which is a quarter as much to read.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, fabs, sqrt
from libc.string cimport memcpy

from hdda._core.columns cimport SKETCH_UNITS, add_multiple, column_dots, sketch_dots
from hdda._core.lasso_rows cimport follow, logistic_loss, squared_loss, total
from hdda._core.simd cimport LANES

cdef double ROUNDING = 1e-14
cdef double NEVER = 1e300  # later than any travel, yet before the infinity that marks an active column
cdef double DEVIATIONS = 4.0  # a gradient seldom moves by more than this many times its usual move
cdef int HALVINGS = 50


def aligned_rows(Py_ssize_t rows, Py_ssize_t length):
    """An uninitialised C-ordered matrix that starts on a cache line."""
    raw = np.empty(rows * length + 8)
    cdef double[::1] view = raw
    cdef Py_ssize_t start = (64 - <size_t>&view[0] % 64) % 64 // 8
    return raw[start:start + rows * length].reshape(rows, length)


@cython.final
cdef class State:
    """All coefficients start at zero. The columns of Z are the rows of ``z``, of lengths ``norm``."""

    def __init__(
        self, z, norm, sketch, y, w, const double[::1] offset, bint logistic,
        lasso_weight, ridge_weight, lower, upper,
    ):
        self.z, self.norm, self.y, self.w, self.logistic = z, norm, y, w, logistic
        self.lasso_weight, self.ridge_weight = lasso_weight, ridge_weight
        self.lower, self.upper = lower, upper
        self.p, self.n = z.shape
        self.eta, self.residual, self.curvature, self.shift, self.trial, self.scratch, self.dual = (
            aligned_rows(7, self.n)
        )
        self.eta[:] = offset
        self.dual[:] = 0.0
        self.beta, self.sign, self.excess, self.likely_at = np.zeros((4, self.p))
        self.due_at = np.where(lower < upper, -INFINITY, INFINITY)
        self.active, self.used, self.waiting = np.zeros((3, self.p), np.intp)
        self.sketch, self.rough_residual = sketch, np.empty(self.n, np.float32)
        self.is_used = np.zeros(self.p, np.uint8)
        self.loss = self.evaluate(&self.eta[0])

    def record(self):
        """Add any new coefficients to ``used``, and return the values of all that are in it."""
        cdef Py_ssize_t a, j
        for j in range(self.p):
            if self.beta[j] != 0.0 and not self.is_used[j]:
                self.is_used[j] = True
                self.used[self.n_used] = j
                self.n_used += 1
        out = np.empty(self.n_used)
        cdef double[::1] view = out
        for a in range(self.n_used):
            view[a] = self.beta[self.used[a]]
        return out

    cdef double evaluate(self, const double* eta) noexcept nogil:
        """The loss at ``eta``. Sets ``residual`` and ``curvature``."""
        cdef double loss = 0.0
        cdef double* losses = &self.scratch[0]
        if self.logistic:
            logistic_loss(&self.y[0], &self.w[0], eta, self.n, &self.residual[0], &self.curvature[0], losses)
        else:
            squared_loss(&self.y[0], &self.w[0], eta, self.n, &self.residual[0], &self.curvature[0], losses)
        total(losses, self.n, &loss)
        return loss

    cdef double move(
        self, const Py_ssize_t* moving, Py_ssize_t count, const double* target, double length,
    ) noexcept nogil:
        """Go to ``target``, or back off until the objective is no higher; return the fraction gone.

        The whole way changes eta by ``length * shift``.
        """
        cdef Py_ssize_t a, j
        cdef double fraction = 1.0, loss, change, old, new
        for _ in range(HALVINGS):
            memcpy(&self.trial[0], &self.eta[0], self.n * sizeof(double))
            add_multiple(fraction * length, &self.shift[0], self.n, &self.trial[0])
            loss = self.evaluate(&self.trial[0])
            change = loss - self.loss
            for a in range(count):
                j = moving[a]
                old = self.beta[j]
                new = old + fraction * (target[a] - old)
                change += self.l1 * self.lasso_weight[j] * (fabs(new) - fabs(old))
                change += self.l2 * self.ridge_weight[j] * (new - old) * (new + old) / 2
            if change <= ROUNDING * (1.0 + self.loss):
                break
            fraction /= 2
        else:
            self.evaluate(&self.eta[0])
            return 0.0
        self.loss = loss
        memcpy(&self.eta[0], &self.trial[0], self.n * sizeof(double))
        for a in range(count):
            j = moving[a]
            self.beta[j] = target[a] + (1.0 - fraction) * (self.beta[j] - target[a])
        return fraction

    cdef Py_ssize_t find_violators(self, double margin, bint thorough) noexcept nogil:
        """Count the inactive coefficients that are not optimal: ``waiting``, with gradients ``excess``."""
        cdef Py_ssize_t a, j, due = 0, found = 0
        cdef Py_ssize_t* waiting = &self.waiting[0]
        cdef const double* due_at = &self.due_at[0]
        cdef const double* likely_at = due_at if thorough else &self.likely_at[0]
        cdef double gradient, slope, limit, now = NEVER
        if self.l1 > 0.0:
            follow(&self.residual[0], 1.0 / self.l1, self.n, &self.dual[0], &self.scratch[0], &self.travel)
            now = min(NEVER, self.travel)
        for j in range(self.p):
            waiting[due] = j
            due += max(due_at[j], likely_at[j]) <= now
        if self.sketch is not None and self.l1 > 0.0:
            due = self.sift_by_sketch(due)
        column_dots(&self.z[0, 0], self.n, waiting, due, &self.residual[0], &self.excess[0])
        for a in range(due):
            j, gradient = waiting[a], self.excess[a]
            if self.can_rest(j, gradient, 0.0):
                continue
            self.sign[j] = 1.0 if (self.beta[j] if self.beta[j] != 0.0 else gradient) > 0.0 else -1.0
            slope = downhill(self, j, gradient)
            limit = ceiling_of(self, j) if slope > 0.0 else floor_of(self, j)
            if fabs(slope) > margin and self.beta[j] != limit:
                waiting[found], self.excess[found] = j, gradient
                found += 1
        return found

    cdef Py_ssize_t sift_by_sketch(self, Py_ssize_t due) noexcept nogil:
        """Keep in ``waiting`` the columns that their sketches cannot clear, and count them."""
        cdef Py_ssize_t a, i, j, kept = 0
        cdef double size = 1e-300, unit
        # In units: under 1 from cutting the entries, and the rest from sums in single precision.
        cdef double error = 1.0 + SKETCH_UNITS * 6e-8 * (self.n / LANES + 4)
        for i in range(self.n):
            size += fabs(self.residual[i])
        for i in range(self.n):
            self.rough_residual[i] = <float>(self.residual[i] / size)
        sketch_dots(
            &self.sketch[0, 0], self.n, &self.waiting[0], due, &self.rough_residual[0], &self.excess[0],
        )
        size /= SKETCH_UNITS
        for a in range(due):
            j = self.waiting[kept] = self.waiting[a]
            unit = size * self.norm[j]
            kept += not self.can_rest(j, unit * self.excess[a], unit * error)
        return kept

    cdef inline bint can_rest(self, Py_ssize_t j, double gradient, double error) noexcept nogil:
        """Whether a coefficient is surely optimal at zero. If so, set when it is next due."""
        cdef double pull = max(gradient * (self.upper[j] > 0.0), -gradient * (self.lower[j] < 0.0))
        cdef double slack = self.l1 * self.lasso_weight[j] - pull - error
        if slack <= 0.0 or self.beta[j] != 0.0:
            return False
        cdef double distance = slack / (self.l1 * self.norm[j])
        self.due_at[j] = min(self.travel + distance, NEVER)
        self.likely_at[j] = self.travel + distance * sqrt(self.n) / DEVIATIONS
        return True

    cdef void activate(self, Py_ssize_t j) noexcept nogil:
        self.active[self.n_active] = j
        self.n_active += 1
        self.due_at[j] = INFINITY
