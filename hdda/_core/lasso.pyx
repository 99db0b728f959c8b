"""Minimise the elastic-net objective of ``lasso_state`` for one penalty after another.

While few coefficients are active, the objective is smooth on their sides of zero and Newton's method ends in
a few steps. Its Cholesky factor is updated as they come and go, and serves as a preconditioner for conjugate
directions until the steps its age has cost would have paid for a new one. Once the active set outgrows the
factor, coordinate descent takes over. If that converges slowly, it hands back to a larger factor.
"""

import numpy as np

from hdda._core.lasso_state import aligned_rows

cimport cython
from libc.math cimport INFINITY, fabs, log, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memmove, memset
from scipy.linalg.cython_blas cimport dsyrk
from scipy.linalg.cython_lapack cimport dpotrf

from hdda._core.cholesky cimport Cholesky, append_variable, delete_variable, solve_factored
from hdda._core.columns cimport add_multiple, column_dots, combine_columns, multiply, weighted_sums
from hdda._core.lasso_rows cimport coordinate_model
from hdda._core.lasso_state cimport State, ceiling_of, downhill, floor_of

cdef int FIRST_CAPACITY = 160, MAX_CAPACITY = 2500  # of the Cholesky factor
cdef int BLOCK_ROWS = 256
cdef double OVERRELAXATION = 1.2  # a coordinate goes this many times the way to its minimum
cdef enum:
    GROUP = 4  # columns that join the factor together
cdef double JITTER = 1e-11  # added to the Hessian's diagonal, relatively, so that dependent columns can meet
cdef double WORK_PER_CALL = 1e8  # numbers read between two returns to Python


@cython.final
cdef class Solver:
    """Call ``aim`` with each penalty, largest first, then ``advance`` until it returns True.

    A penalty is solved when no inactive coefficient wants to move, and a further step would lower the
    objective by less than ``newton_tolerance`` times the loss; or a sweep lowered it by less than
    ``sweep_tolerance`` times the first loss for each active coefficient.
    """

    cdef State state
    cdef double newton_tolerance, sweep_tolerance, first_loss
    cdef readonly Py_ssize_t passes
    cdef Py_ssize_t capacity, steps
    cdef bint sweeping, screen_next, gradient_known
    cdef Cholesky factor
    cdef double factored_l2, wasted
    cdef double last_decrement  # 0 unless the last direction is one to build on
    cdef double[:, ::1] storage, block, weighted, borders
    cdef double[::1] factored_curvature
    # One entry for each active coefficient.
    cdef double[::1] gradient, slope, last_slope, newton, direction, target, spare
    cdef Py_ssize_t[::1] moving, place
    cdef double[::1] previous  # the solution before the last
    cdef uint64_t shuffler

    def __init__(self, State state, double newton_tolerance, double sweep_tolerance):
        self.state, self.newton_tolerance, self.sweep_tolerance = state, newton_tolerance, sweep_tolerance
        self.first_loss = state.loss
        self.reserve(FIRST_CAPACITY)
        self.factored_curvature, self.weighted = aligned_rows(1, state.n)[0], aligned_rows(GROUP, state.n)
        self.factored_curvature[:] = state.curvature
        self.gradient, self.slope, self.last_slope, self.newton, self.direction, self.target, self.spare = (
            np.empty((7, state.p))
        )
        self.previous = np.zeros(state.p)

    cdef int reserve(self, Py_ssize_t capacity) except -1 with gil:
        """Make room for a new factor of that many coefficients."""
        self.capacity = min(capacity, self.state.p, MAX_CAPACITY)
        self.storage = aligned_rows(self.capacity, self.capacity // 8 * 8 + 8)
        self.factor = Cholesky(&self.storage[0, 0], 0, self.storage.shape[1])
        self.block = aligned_rows(self.capacity, min(BLOCK_ROWS, self.state.n))
        self.borders = np.empty((GROUP, self.capacity))
        self.moving, self.place = np.empty((2, self.capacity), np.intp)
        return 0

    def aim(self, double l1, double l2):
        self.state.l1, self.state.l2 = l1, l2
        self.steps, self.screen_next, self.last_decrement = 0, False, 0.0

    def advance(self):
        """Work for a moment; True if the penalty is solved."""
        cdef double work = 0.0
        cdef bint solved = False
        with nogil:
            while not solved and work < WORK_PER_CALL:
                solved = self.sweep_step() if self.sweeping else self.newton_step()
                self.steps += 1
                self.passes += 1
                work += (self.state.n_active + 500.0) * self.state.n + 1e4
        return solved

    cdef double tolerance(self) noexcept nogil:
        cdef double allowance
        if self.sweeping:
            # The more sweeps it takes, the more is left after one that gains little.
            allowance = self.state.n_active * min(1.0, 8.0 / (self.steps + 1))
            return max(self.sweep_tolerance * self.first_loss * allowance, 1e-21)
        return max(self.newton_tolerance * max(self.state.loss, 1e-3 * self.first_loss), 1e-21)

    cdef bint newton_step(self) noexcept nogil:
        if self.factored_l2 > 4 * self.state.l2 and self.factor.size > 0:
            self.refactor()
        if not self.gradient_known:
            column_dots(
                &self.state.z[0, 0], self.state.n, &self.state.active[0], self.state.n_active,
                &self.state.residual[0], &self.gradient[0],
            )
            self.gradient_known = True
        cdef double decrement = self.find_newton_direction()
        cdef bint settled = decrement <= self.tolerance()
        cdef Py_ssize_t violators = 0
        if settled or self.screen_next:
            violators = self.state.find_violators(sqrt(self.tolerance()) / 100, settled)
        # Before the first step the gradients still belong to the last penalty, and would mislead.
        self.screen_next = violators > 0 or self.steps == 0
        if settled and not violators:
            return True
        if self.last_decrement > 0.0:  # a fresh factor would have gained about exp(10)
            self.wasted += min(1.0, max(0.0, 1.0 + log(decrement / self.last_decrement) / 10))
        elif self.steps > 4:
            self.wasted += 0.5
        if violators or self.wasted > self.price():
            self.admit(violators)
            if self.sweeping:
                return False
            decrement = self.find_newton_direction()
        self.gradient_known = False
        if self.room(&self.newton[0]) < 1.0:
            self.step_to_limits()
        else:
            self.step_along_line(decrement)
        return False

    cdef double price(self) noexcept nogil:
        """The time a new factor takes, in steps."""
        cdef double size = self.state.n_active
        return 0.2 + size / 12 * (1.0 + size / self.state.n)

    cdef double find_newton_direction(self) noexcept nogil:
        """Set ``slope`` and ``newton``, and return their product, twice the gain that a step promises."""
        cdef Py_ssize_t a
        cdef double decrement = 0.0
        for a in range(self.state.n_active):
            self.newton[a] = self.slope[a] = downhill(self.state, self.state.active[a], self.gradient[a])
        solve_factored(&self.factor, &self.newton[0])
        for a in range(self.state.n_active):
            decrement += self.slope[a] * self.newton[a]
        return decrement

    cdef double limit(self, Py_ssize_t j, double direction) noexcept nogil:
        return ceiling_of(self.state, j) if direction > 0.0 else floor_of(self.state, j)

    cdef double within_limits(self, Py_ssize_t j, double value) noexcept nogil:
        return min(max(value, floor_of(self.state, j)), ceiling_of(self.state, j))

    cdef double room(self, const double* direction) noexcept nogil:
        """The longest step that keeps each active coefficient on its side of zero and within its limits."""
        cdef Py_ssize_t a, j
        cdef double longest = INFINITY
        for a in range(self.state.n_active):
            j = self.state.active[a]
            if direction[a] != 0.0:
                longest = min(longest, (self.limit(j, direction[a]) - self.state.beta[j]) / direction[a])
        return longest

    cdef void step_along_line(self, double decrement) noexcept nogil:
        """Polak and Ribiere's conjugate direction, with a length from the exact curvature along it."""
        cdef Py_ssize_t a, j, size = self.state.n_active
        cdef double memory = 0.0, slope = 0.0, bend = 0.0, unused = 0.0, length
        if self.last_decrement > 0.0:
            for a in range(size):
                memory += (self.slope[a] - self.last_slope[a]) * self.newton[a] / self.last_decrement
                slope += self.slope[a] * self.direction[a]
        if memory <= 0.0 or memory * slope < -decrement / 2:
            memory = 0.0
        for a in range(size):
            self.direction[a] = self.newton[a] + (memory * self.direction[a] if memory else 0.0)
            self.last_slope[a] = self.slope[a]
        self.find_shift(&self.state.active[0], size, &self.direction[0])
        weighted_sums(&self.state.shift[0], 0.0, &self.state.curvature[0], self.state.n, &unused, &bend)
        for a in range(size):
            j = self.state.active[a]
            bend += self.state.l2 * self.state.ridge_weight[j] * self.direction[a] * self.direction[a]
        length = min(self.room(&self.direction[0]), min((decrement + memory * slope) / bend, 1e6))
        for a in range(size):
            j = self.state.active[a]
            self.target[a] = self.within_limits(j, self.state.beta[j] + length * self.direction[a])
        self.last_decrement = decrement
        if self.state.move(&self.state.active[0], size, &self.target[0], length) < 1.0:
            self.refactor()

    cdef void step_to_limits(self) noexcept nogil:
        """Minimise the quadratic model, fixing each coefficient that meets zero or a limit on the way."""
        cdef Py_ssize_t a, j, blocker, size = self.state.n_active
        cdef double length, reach
        for a in range(size):
            self.moving[a], self.place[a] = self.state.active[a], a
            self.target[a] = self.state.beta[self.moving[a]]
        while True:
            length, blocker = 1.0, -1
            for a in range(self.state.n_active):
                j = self.state.active[a]
                reach = (self.limit(j, self.newton[a]) - self.target[self.place[a]]) / self.newton[a]
                if self.newton[a] != 0.0 and reach < length:
                    length, blocker = reach, a
            for a in range(self.state.n_active):
                reach = self.target[self.place[a]] + length * self.newton[a]
                self.target[self.place[a]] = self.within_limits(self.state.active[a], reach)
                self.slope[a] *= 1.0 - length
            if blocker < 0:
                break
            self.target[self.place[blocker]] = self.limit(self.state.active[blocker], self.newton[blocker])
            self.dismiss(blocker)
            memcpy(&self.newton[0], &self.slope[0], self.state.n_active * sizeof(double))
            solve_factored(&self.factor, &self.newton[0])
        self.last_decrement = 0.0
        if self.move_to_target(&self.moving[0], size) < 1.0:
            self.refactor()
            self.screen_next = True

    cdef void find_shift(self, const Py_ssize_t* moving, Py_ssize_t count, const double* by) noexcept nogil:
        combine_columns(&self.state.z[0, 0], self.state.n, moving, count, by, &self.state.shift[0])

    cdef double move_to_target(self, const Py_ssize_t* moving, Py_ssize_t count) noexcept nogil:
        cdef Py_ssize_t a
        for a in range(count):
            self.direction[a] = self.target[a] - self.state.beta[moving[a]]
        self.find_shift(moving, count, &self.direction[0])
        return self.state.move(moving, count, &self.target[0], 1.0)

    cdef void dismiss(self, Py_ssize_t a) noexcept nogil:
        cdef Py_ssize_t later = self.state.n_active - a - 1
        self.state.due_at[self.state.active[a]] = -INFINITY
        self.state.n_active -= 1
        memmove(&self.state.active[a], &self.state.active[a] + 1, later * sizeof(Py_ssize_t))
        memmove(&self.place[a], &self.place[a] + 1, later * sizeof(Py_ssize_t))
        memmove(&self.slope[a], &self.slope[a] + 1, later * sizeof(double))
        delete_variable(&self.factor, a, &self.spare[0])

    cdef void admit(self, Py_ssize_t violators) noexcept nogil:
        """Activate the worst violators, and bring the factor up to date.

        Correlated columns violate together, though few of them will stay.
        """
        cdef Py_ssize_t a, worst, count = min(violators, self.capacity - self.state.n_active)
        if self.state.l1 > 0.0 or self.state.l2 == 0.0:
            count = min(count, 4 + self.state.n_active // 4)
        if count == 0 and violators:
            self.sweeping, self.steps = True, 0
            memcpy(&self.previous[0], &self.state.beta[0], self.state.p * sizeof(double))
            return
        for a in range(violators):
            self.spare[a] = fabs(downhill(self.state, self.state.waiting[a], self.state.excess[a]))
        for _ in range(count):
            worst = 0
            for a in range(violators):
                worst = a if self.spare[a] > self.spare[worst] else worst
            self.spare[worst] = -1.0
            self.gradient[self.state.n_active] = self.state.excess[worst]
            self.state.activate(self.state.waiting[worst])
        self.last_decrement = 0.0
        if self.wasted + count / 3.0 > self.price():
            self.refactor()
        while self.factor.size < self.state.n_active:
            self.extend_factor()

    cdef void extend_factor(self) noexcept nogil:
        """Border the factor with the next few active columns, reading the others once for them all."""
        cdef Py_ssize_t a, b, j, first = self.factor.size, n = self.state.n
        cdef Py_ssize_t count = min(GROUP, self.state.n_active - first)
        cdef Py_ssize_t members[GROUP]
        for b in range(count):
            j, members[b] = self.state.active[first + b], b
            multiply(&self.state.z[j, 0], &self.factored_curvature[0], n, &self.weighted[b, 0])
        for a in range(first + count):
            j = self.state.active[a]
            column_dots(&self.weighted[0, 0], n, members, count, &self.state.z[j, 0], &self.spare[0])
            for b in range(count):
                self.borders[b, a] = self.spare[b]
        for b in range(count):
            j = self.state.active[first + b]
            self.borders[b, first + b] += self.state.l2 * self.state.ridge_weight[j]
            self.factored_l2 = max(self.factored_l2, self.state.l2 * (self.state.ridge_weight[j] > 0.0))
            append_variable(&self.factor, &self.borders[b, 0], JITTER * self.borders[b, first + b] + 1e-100)

    cdef void refactor(self) noexcept nogil:
        """Factor the Hessian Z'VZ + l2 diag(b) of the active coefficients at the present point."""
        cdef int size = self.state.n_active, stride = self.block.shape[1], rows, failed = 1
        cdef Py_ssize_t a, i, j, block
        cdef double one = 1.0, keep, jitter = JITTER
        for i in range(self.state.n):
            self.factored_curvature[i] = self.state.curvature[i]
            self.weighted[0, i] = sqrt(self.state.curvature[i])
        while failed > 0 and jitter < 1e3:
            for block in range((self.state.n + stride - 1) // stride):
                i, keep = block * stride, block > 0
                rows = min(stride, self.state.n - i)
                for a in range(size):
                    j = self.state.active[a]
                    multiply(&self.state.z[j, i], &self.weighted[0, i], rows, &self.block[a, 0])
                dsyrk(
                    "L", "T", &size, &rows, &one, &self.block[0, 0], &stride,
                    &keep, self.factor.lower, &self.factor.stride,
                )
            for a in range(size):
                self.storage[a, a] *= 1.0 + jitter
                self.storage[a, a] += self.state.l2 * self.state.ridge_weight[self.state.active[a]] + 1e-100
            dpotrf("L", &size, self.factor.lower, &self.factor.stride, &failed)
            jitter *= 100
        self.factor.size, self.factored_l2, self.wasted, self.last_decrement = size, self.state.l2, 0.0, 0.0

    cdef bint sweep_step(self) except -1 nogil:
        cdef Py_ssize_t a, violators
        if self.steps == 0:
            self.extrapolate()
            return False
        # A logistic factor goes stale, so Newton's method pays later.
        cdef double patience = (16 + self.price() / 6) * (2.5 if self.state.logistic else 1.0)
        if self.steps > patience and 0 < self.state.n_active < MAX_CAPACITY:
            self.sweeping = self.gradient_known = False
            self.reserve(2 * self.state.n_active + FIRST_CAPACITY)
            self.take_sides()
            self.refactor()
            return False
        cdef bint settled = self.steps > 1 and self.sweep() <= self.tolerance()
        if not (settled or self.steps == 1):
            return False
        violators = self.state.find_violators(sqrt(self.tolerance()) / 100, settled)
        for a in range(violators):
            self.state.activate(self.state.waiting[a])
        return settled and violators == 0

    cdef void take_sides(self) noexcept nogil:
        cdef Py_ssize_t a, j
        for a in range(self.state.n_active):
            j = self.state.active[a]
            self.state.sign[j] = 1.0 if self.state.beta[j] > 0.0 else -1.0

    cdef void extrapolate(self) noexcept nogil:
        """Start from the line through the last two solutions."""
        cdef Py_ssize_t a, j
        self.take_sides()
        for a in range(self.state.n_active):
            j = self.state.active[a]
            self.target[a] = self.within_limits(j, 2 * self.state.beta[j] - self.previous[j])
        memcpy(&self.previous[0], &self.state.beta[0], self.state.p * sizeof(double))
        self.move_to_target(&self.state.active[0], self.state.n_active)

    cdef double sweep(self) noexcept nogil:
        """Minimise the quadratic model in each active coefficient in turn; return twice the gain.

        The order is shuffled, which converges far sooner than a fixed one when columns are correlated.
        """
        cdef Py_ssize_t a, j, other, kept = 0, n = self.state.n, size = self.state.n_active
        cdef Py_ssize_t* active = &self.state.active[0]
        cdef double* shift = &self.state.shift[0]
        cdef const double* moved = &self.state.z[0, 0]
        cdef double slope = 0.0, bend = 0.0, gain = 0.0, change = 0.0, old, pull, threshold, new
        for a in range(1, size):
            self.shuffler = self.shuffler * 6364136223846793005ULL + 1442695040888963407ULL
            other = (self.shuffler >> 32) * (a + 1) >> 32
            active[a], active[other] = active[other], active[a]
        memset(shift, 0, n * sizeof(double))
        for a in range(size):
            j = active[a]
            coordinate_model(
                &self.state.z[j, 0], &self.state.residual[0], &self.state.curvature[0], n,
                moved, change, shift, &slope, &bend,
            )
            old, threshold = self.state.beta[j], self.state.l1 * self.state.lasso_weight[j]
            bend /= OVERRELAXATION
            pull = slope + bend * old
            bend += self.state.l2 * self.state.ridge_weight[j]
            new = (pull - min(max(pull, -threshold), threshold)) / bend
            new = self.target[a] = min(max(new, self.state.lower[j]), self.state.upper[j])
            moved, change = &self.state.z[j, 0], new - old
            gain += bend * change * change
        add_multiple(change, moved, n, shift)
        self.state.move(active, size, &self.target[0], 1.0)
        for a in range(size):
            j = active[kept] = active[a]
            if self.state.beta[j] == 0.0:
                self.state.due_at[j] = -INFINITY
            else:
                kept += 1
        self.state.n_active = kept
        return gain
