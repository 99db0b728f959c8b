"""The elastic-net objective at one point, and how to move that point.

The objective is  loss(offset + Z beta) + l1 sum a_j |beta_j| + l2 sum b_j beta_j^2 / 2  within limits.
With K responses, feature j has the coefficients j K, ..., j K + K - 1. If they are grouped, the first penalty
takes their Euclidean norm.
"""

import numpy as np

from hdda._core.lasso_columns import aligned_rows

cimport cython
from libc.math cimport INFINITY, fabs, sqrt
from libc.string cimport memcpy, memset

from hdda._core.columns cimport add_multiple, total, weighted_sums
from hdda._core.lasso_loss cimport Derivatives
from hdda._core.simd cimport out_ptr, simd_void

cdef double ROUNDING = 1e-14
cdef int MAX_HALVINGS = 50


cdef simd_void add_cross_terms(
    const double* coupling, const double* shift, Py_ssize_t n, out_ptr earlier, out_ptr products,
) noexcept nogil:
    """Add one response's coupling * shift to ``earlier``, and that times the old sum to ``products``."""
    cdef Py_ssize_t i
    for i in range(n):
        products[i] += coupling[i] * shift[i] * earlier[i]
        earlier[i] += coupling[i] * shift[i]


@cython.final
cdef class State:
    """All coefficients start at zero. With ``intercept``, the last column of ``z`` is a free one of ones."""

    def __init__(
        self, Columns z, Loss function, const double[:, ::1] offset, lasso_weight, ridge_weight, lower, upper,
        bint intercept, bint grouped, int n_threads,
    ):
        cdef Py_ssize_t k, size = z.p * function.n_responses
        self.z, self.function, self.n_threads = z, function, n_threads
        self.n, self.n_responses, self.n_coefficients = z.n, function.n_responses, size
        self.group_size = self.n_responses if grouped else 1
        self.n_intercepts = self.n_responses if intercept else 0
        self.lasso_weight, self.ridge_weight = lasso_weight, ridge_weight
        self.lower, self.upper = lower, upper
        self.eta, self.residual, self.curvature, self.coupling, self.shift, self.trial = (
            aligned_rows(6 * self.n_responses, self.n).reshape(6, self.n_responses, self.n)
        )
        self.scratch = aligned_rows(1, self.n)[0]
        self.eta[:, :] = offset
        self.beta, self.sign, self.sorted_values = np.zeros((3, size))
        self.due_at = np.where(lower < upper, -INFINITY, INFINITY)
        self.active, self.sorted_features, self.sorted_places = np.zeros((3, size), np.intp)
        self.starts = np.zeros(self.n_responses + 2, np.intp)
        for k in range(self.n_intercepts):
            self.activate(size - self.n_responses + k)
        self.loss = self.evaluate(&self.eta[0, 0])

    cdef double evaluate(self, const double* eta) noexcept nogil:
        """The loss at ``eta``. Sets its derivatives."""
        cdef double loss = 0.0
        self.function.evaluate(
            eta, Derivatives(&self.residual[0, 0], &self.curvature[0, 0], &self.coupling[0, 0]),
            &self.scratch[0],
        )
        total(&self.scratch[0], self.n, &loss)
        return loss

    cdef void sort_by_response(self, const Py_ssize_t* chosen, Py_ssize_t count) noexcept nogil:
        """A stable counting sort into ``starts``, ``sorted_features`` and ``sorted_places``."""
        cdef Py_ssize_t a, j, k, place
        cdef Py_ssize_t* starts = &self.starts[0]
        if self.n_responses == 1:
            starts[0], starts[1] = 0, count
            for a in range(count):
                self.sorted_features[a], self.sorted_places[a] = chosen[a], a
            return
        memset(starts, 0, (self.n_responses + 2) * sizeof(Py_ssize_t))
        for a in range(count):
            starts[chosen[a] - feature_of(self, chosen[a]) * self.n_responses + 2] += 1
        for k in range(self.n_responses):
            starts[k + 2] += starts[k + 1]
        for a in range(count):
            j = feature_of(self, chosen[a])
            k = chosen[a] - j * self.n_responses
            place = starts[k + 1]
            starts[k + 1] += 1
            self.sorted_features[place], self.sorted_places[place] = j, a

    cdef void dots(
        self, const Py_ssize_t* chosen, Py_ssize_t count, const double* vectors, const short* approximate,
        double* out,
    ) noexcept nogil:
        """Each coefficient's column times its response's row of ``vectors``.

        If that is NULL, the column's sketch times the row of ``approximate``.
        """
        cdef Py_ssize_t a, k, first = 0, size = count
        cdef const Py_ssize_t* features = chosen
        cdef double* values = out
        if self.n_responses > 1:
            self.sort_by_response(chosen, count)
            features, values = &self.sorted_features[0], &self.sorted_values[0]
        for k in range(self.n_responses):
            if self.n_responses > 1:
                first, size = self.starts[k], self.starts[k + 1] - self.starts[k]
            if vectors != NULL:
                self.z.dots(features + first, size, vectors + k * self.n, values + first, self.n_threads)
            else:
                self.z.approximate_dots(
                    features + first, size, approximate + k * self.n, values + first, self.n_threads,
                )
        if self.n_responses > 1:
            for a in range(count):
                out[self.sorted_places[a]] = values[a]

    cdef void find_shift(self, const Py_ssize_t* moving, Py_ssize_t count, const double* by) noexcept nogil:
        """Set ``shift`` to the change in eta when the coefficients ``moving`` change ``by`` so much."""
        cdef Py_ssize_t a, k, first
        if self.n_responses == 1:
            self.z.combine(moving, count, by, &self.shift[0, 0], self.n_threads)
            return
        self.sort_by_response(moving, count)
        for a in range(count):
            self.sorted_values[a] = by[self.sorted_places[a]]
        for k in range(self.n_responses):
            first = self.starts[k]
            self.z.combine(
                &self.sorted_features[0] + first, self.starts[k + 1] - first, &self.sorted_values[0] + first,
                &self.shift[k, 0], self.n_threads,
            )

    cdef double curvature_along_shift(self) noexcept nogil:
        """The loss's second derivative in the direction ``shift``."""
        cdef Py_ssize_t k, n = self.n
        cdef double unused = 0.0, diagonal = 0.0, cross = 0.0
        weighted_sums(&self.shift[0, 0], 0.0, &self.curvature[0, 0], n * self.n_responses, &unused, &diagonal)
        if self.n_responses > 1:
            memset(&self.trial[0, 0], 0, 2 * n * sizeof(double))
            for k in range(self.n_responses):
                add_cross_terms(
                    &self.coupling[k, 0], &self.shift[k, 0], n, &self.trial[0, 0], &self.trial[1, 0],
                )
            total(&self.trial[1, 0], n, &cross)
        return max(diagonal - 2 * cross, ROUNDING * diagonal)

    cdef double penalty_change(
        self, const Py_ssize_t* moving, Py_ssize_t count, const double* target, double fraction,
    ) noexcept nogil:
        """How much the penalty grows over that fraction of the way to ``target``."""
        cdef Py_ssize_t group, a, j = 0
        cdef double change = 0.0, old = 0.0, new = 0.0, squares, growth
        for group in range(count // self.group_size):
            squares = growth = 0.0
            for a in range(group * self.group_size, (group + 1) * self.group_size):
                j = moving[a]
                old = self.beta[j]
                new = old + fraction * (target[a] - old)
                squares += new * new
                growth += (new - old) * (new + old)
            if self.group_size > 1:
                old, new = self.group_norm(moving[group * self.group_size]), sqrt(squares)
            change += self.l1 * self.lasso_weight[j] * (fabs(new) - fabs(old))
            change += self.l2 * self.ridge_weight[j] * growth / 2
        return change

    cdef double move(
        self, const Py_ssize_t* moving, Py_ssize_t count, const double* target, double length,
    ) noexcept nogil:
        """Go to ``target``, halving the step until the objective is no higher; return the fraction gone.

        The whole way changes eta by ``length * shift``.
        """
        cdef Py_ssize_t a, j, size = self.n * self.n_responses
        cdef double fraction = 1.0, loss, change
        for _ in range(MAX_HALVINGS):
            memcpy(&self.trial[0, 0], &self.eta[0, 0], size * sizeof(double))
            add_multiple(fraction * length, &self.shift[0, 0], size, &self.trial[0, 0])
            loss = self.evaluate(&self.trial[0, 0])
            change = loss - self.loss + self.penalty_change(moving, count, target, fraction)
            if change <= ROUNDING * (1.0 + self.loss):
                break
            fraction /= 2
        else:
            self.evaluate(&self.eta[0, 0])
            return 0.0
        self.loss = loss
        memcpy(&self.eta[0, 0], &self.trial[0, 0], size * sizeof(double))
        for a in range(count):
            j = moving[a]
            self.beta[j] = target[a] + (1.0 - fraction) * (self.beta[j] - target[a])
        return fraction

    cdef void activate(self, Py_ssize_t j) noexcept nogil:
        self.active[self.n_active] = j
        self.n_active += 1
        self.due_at[j] = INFINITY

    cdef void set_signs(self) noexcept nogil:
        """Set ``sign`` to the gradient of each active coefficient's absolute value, or its group's norm."""
        cdef Py_ssize_t a, j
        cdef double norm = 0.0
        for a in range(self.n_active):
            j = self.active[a]
            if self.group_size == 1:
                self.sign[j] = 1.0 if self.beta[j] > 0.0 else -1.0
                continue
            if a % self.group_size == 0:
                norm = self.group_norm(j)
            self.sign[j] = self.beta[j] / norm if norm > 0.0 else 0.0

    cdef double group_norm(self, Py_ssize_t first) noexcept nogil:
        cdef Py_ssize_t j
        cdef double squares = 0.0
        for j in range(first, first + self.group_size):
            squares += self.beta[j] * self.beta[j]
        return sqrt(squares)
