"""The elastic-net objective at one point: how to move it, and which coefficients want to move.

The objective is  loss(offset + Z beta) + l1 sum a_j |beta_j| + l2 sum b_j beta_j^2 / 2  within limits.

Screening is safe. With u = residual / l1, a zero coefficient is optimal while |z_j'u| <= a_j, and z_j'u moves
by at most |z_j| times the distance u travels. So a column is not looked at again until u has travelled far
enough to use up the slack it had.
"""

import numpy as np

from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy

from hdda._core.columns cimport add_multiple, column_dots
from hdda._core.lasso_rows cimport follow, logistic_loss, squared_loss, total

cdef double ROUNDING = 1e-14
cdef int HALVINGS = 50


def aligned_rows(Py_ssize_t rows, Py_ssize_t length):
    """An uninitialised C-ordered matrix that starts on a cache line."""
    raw = np.empty(rows * length + 8)
    cdef double[::1] view = raw
    cdef Py_ssize_t start = (64 - <size_t>&view[0] % 64) % 64 // 8
    return raw[start:start + rows * length].reshape(rows, length)


cdef class State:
    """All coefficients start at zero. The columns of Z are the rows of ``z``; ``norm`` bounds their lengths."""

    def __init__(
        self, z, norm, y, w, const double[::1] offset, bint logistic, lasso_weight, ridge_weight, lower, upper,
    ):
        self.z, self.norm, self.y, self.w, self.logistic = z, norm, y, w, logistic
        self.lasso_weight, self.ridge_weight, self.lower, self.upper = lasso_weight, ridge_weight, lower, upper
        self.p, self.n = z.shape
        self.eta, self.residual, self.curvature, self.shift, self.trial, self.scratch, self.dual = (
            aligned_rows(7, self.n)
        )
        self.eta[:] = offset
        self.dual[:] = 0.0
        self.beta, self.sign, self.excess = np.zeros((3, self.p))
        self.due_at = np.where(lower < upper, -INFINITY, INFINITY)
        self.active, self.used, self.waiting = np.zeros((3, self.p), np.intp)
        self.is_used = np.zeros(self.p, np.uint8)
        self.loss = self.evaluate(&self.eta[0])

    def coefficients(self):
        """The values of the first ``n_used`` coefficients in ``used``."""
        out = np.empty(self.n_used)
        cdef double[::1] view = out
        cdef Py_ssize_t a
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
            if not self.is_used[j] and self.beta[j] != 0.0:
                self.is_used[j] = True
                self.used[self.n_used] = j
                self.n_used += 1
        return fraction

    cdef Py_ssize_t find_violators(self, double margin) noexcept nogil:
        """Count the inactive coefficients that are not optimal, and list them in ``waiting`` and ``excess``."""
        cdef Py_ssize_t a, j, due = 0, found = 0
        cdef Py_ssize_t* waiting = &self.waiting[0]
        cdef const double* due_at = &self.due_at[0]
        cdef double gradient, slope, pull, now = 1e300
        if self.l1 > 0.0:
            follow(&self.residual[0], 1.0 / self.l1, self.n, &self.dual[0], &self.scratch[0], &self.travel)
            now = min(now, self.travel)
        for j in range(self.p):
            waiting[due] = j
            due += due_at[j] <= now
        column_dots(&self.z[0, 0], self.n, waiting, due, &self.residual[0], &self.excess[0])
        for a in range(due):
            j, gradient = waiting[a], self.excess[a]
            if self.beta[j] == 0.0:
                pull = max(gradient * (self.upper[j] > 0.0), -gradient * (self.lower[j] < 0.0))
                if pull < self.l1 * self.lasso_weight[j]:
                    self.due_at[j] = min(now + (self.lasso_weight[j] - pull / self.l1) / self.norm[j], 1e300)
                    continue
            self.sign[j] = 1.0 if (self.beta[j] if self.beta[j] != 0.0 else gradient) > 0.0 else -1.0
            slope = downhill(self, j, gradient)
            if fabs(slope) > margin and self.beta[j] != (ceiling_of(self, j) if slope > 0 else floor_of(self, j)):
                waiting[found], self.excess[found] = j, gradient
                found += 1
        return found

    cdef void activate(self, Py_ssize_t j) noexcept nogil:
        self.active[self.n_active] = j
        self.n_active += 1
        self.due_at[j] = INFINITY
