"""Minimise the elastic-net objective of ``lasso_state`` for one penalty after another.

While few coefficients are active, an active-set Newton method ends in a few steps, because the objective is
smooth on their sides of zero. The Hessian's factor is updated as coefficients come and go. As the point moves
it goes stale, and preconditions conjugate gradients; it is renewed once the extra steps have taken as long as
a new factor would. When the active set outgrows the factor, coordinate descent takes over, and if that
converges slowly it hands back to a larger factor. Groups are always fitted by coordinate descent, with a
Newton step whenever that is slow.
"""

import numpy as np

cimport cython
from libc.math cimport INFINITY, fabs, log, sqrt
from libc.string cimport memcpy, memmove

from hdda._core.cholesky cimport delete_variable, solve_factored
from hdda._core.lasso_descent cimport Descent
from hdda._core.lasso_hessian cimport Hessian
from hdda._core.lasso_screen cimport Screen
from hdda._core.lasso_state cimport State, ceiling_of, downhill, floor_of, within_limits
from hdda._core.lasso_trace cimport Trace

cdef int FIRST_CAPACITY = 160, MAX_CAPACITY = 2500  # of the Cholesky factor
cdef double MAX_PENALTY = 1e36  # stands for infinity, whose product with a weight of 0 is undefined
cdef double CACHE_ENTRIES = 5e5
cdef double WORK_PER_CALL = 1e8  # numbers read between two returns to Python


@cython.final
cdef class Solver:
    """Call ``follow``, or for no penalty ``advance``, until it returns True.

    A penalty is solved when no inactive coefficient violates its optimality condition, and a step gains
    little: while the active set is small, under ``newton_tolerance`` times the loss. After that the unit is
    ``sweep_tolerance`` times the first loss; a Newton step may gain ten, and a sweep one a coefficient.
    """

    cdef State state
    cdef Screen screen
    cdef Hessian hessian
    cdef Descent descent
    cdef double newton_tolerance, sweep_tolerance, first_loss
    cdef readonly Py_ssize_t passes
    cdef Py_ssize_t steps  # at the present penalty
    cdef bint large  # whether the active set has outgrown the first factor
    cdef bint sweeping, screen_next, gradient_known
    cdef bint under_way  # whether the present penalty is set and not yet solved
    cdef double stale_steps  # those that a fresh factor would have saved
    cdef double last_decrement  # 0 unless the next direction can be conjugate to the last
    # One entry for each active coefficient.
    cdef double[::1] gradient, slope, last_slope, newton, direction, target, scratch
    cdef Py_ssize_t[::1] moving, place

    def __init__(self, State state, double newton_tolerance, double sweep_tolerance):
        self.state, self.newton_tolerance, self.sweep_tolerance = state, newton_tolerance, sweep_tolerance
        self.first_loss = state.loss
        self.screen, self.descent = Screen(state), Descent(state)
        self.hessian = Hessian(state, FIRST_CAPACITY + state.n_intercepts)
        self.gradient, self.slope, self.last_slope, self.newton, self.direction, self.target, self.scratch = (
            np.empty((7, state.n_coefficients))
        )
        self.moving, self.place = np.empty((2, state.n_coefficients), np.intp)
        self.sweeping = self.large = state.group_size > 1
        self.refactor()

    def follow(self, Trace trace, const double[::1] l1, const double[::1] l2, double alpha):
        """Work for a moment on the penalties, largest first, that ``trace`` lacks; True if none is left."""
        cdef double work = 0.0
        cdef Py_ssize_t count = len(l1)
        with nogil:
            while trace.length < count and not trace.ended and trace.has_room() and work < WORK_PER_CALL:
                if not self.under_way:
                    self.set_penalty(l1[trace.length], l2[trace.length], alpha)
                self.under_way = not self.work_on(&work)
                if not self.under_way or self.passes > trace.max_passes:
                    trace.add(self.passes)
        trace.flush()
        return trace.ended or trace.length == count

    def advance(self):
        """Work for a moment; True if the penalty is solved."""
        cdef double work = 0.0
        cdef bint solved
        with nogil:
            solved = self.work_on(&work)
        return solved

    cdef void set_penalty(self, double l1, double l2, double alpha) noexcept nogil:
        """Take the share ``alpha`` of ``l1`` and the share 1 - ``alpha`` of ``l2``. Both may be infinite."""
        self.state.l1 = min(l1 * alpha, MAX_PENALTY) if alpha > 0.0 else 0.0
        self.state.l2 = min(l2 * (1.0 - alpha), MAX_PENALTY) if alpha < 1.0 else 0.0
        self.steps, self.screen_next, self.last_decrement = 0, False, 0.0

    cdef bint work_on(self, double* work) except -1 nogil:
        """Step until the penalty is solved, which gives True, or the ``work`` of this call is done."""
        cdef bint solved = False
        while not solved and work[0] < WORK_PER_CALL:
            if self.large and self.steps == 0:
                self.descent.extrapolate()
                self.gradient_known, self.screen_next = False, True
            else:
                solved = self.sweep_step() if self.sweeping else self.newton_step()
            self.steps += 1
            self.passes += 1
            work[0] += (self.state.n_active + 500.0) * self.state.n + 1e4
        return solved

    cdef double tolerance(self) noexcept nogil:
        cdef double allowance
        cdef bint few_groups = self.state.group_size > 1 and self.state.n_active <= FIRST_CAPACITY
        if few_groups or not self.large:
            return max(self.newton_tolerance * max(self.state.loss, 1e-3 * self.first_loss), 1e-21)
        if self.sweeping:
            # Many sweeps mean slow convergence, so more remains to be gained after a sweep that gains little.
            allowance = self.state.n_active * min(1.0, 8.0 / (self.steps + 1))
            return max(self.sweep_tolerance * self.first_loss * allowance, 1e-21)
        return max(10 * self.sweep_tolerance * self.first_loss, 1e-21)

    cdef Py_ssize_t find_violators(self, bint thorough) noexcept nogil:
        return self.screen.find_violators(sqrt(self.tolerance()) / 100, thorough)

    cdef double refactor_cost(self) noexcept nogil:
        """The time that a new factor takes, in Newton steps. Those slow down once they outgrow the cache."""
        cdef double size = self.state.n_active, count = self.state.z.mean_count
        cdef bint cached = not self.large or size * (size + count) < CACHE_ENTRIES
        return 0.2 + size / (12 if cached else 48) * (1.0 + size / count)

    cdef void refactor(self) noexcept nogil:
        self.hessian.refactor()
        self.stale_steps = self.last_decrement = 0.0

    cdef bint newton_step(self) noexcept nogil:
        if self.hessian.l2 > 4 * self.state.l2 and self.state.n_active > 0:
            self.refactor()
        cdef double decrement = self.find_newton_direction()
        cdef bint converged = decrement <= self.tolerance()
        # A large active set screens only near the optimum: before that, many would enter only to leave again.
        cdef bint near = not self.large or decrement <= 10 * self.tolerance()
        cdef Py_ssize_t violators = 0
        if converged or (near and self.screen_next):
            violators = self.find_violators(converged)
        # Before the first step the gradients still belong to the last penalty, and would mislead.
        self.screen_next = violators > 0 or self.steps == 0 or not near
        if converged and not violators:
            return True
        if self.last_decrement > 0.0:  # a fresh factor would have cut the decrement by about exp(10)
            self.stale_steps += min(1.0, max(0.0, 1.0 + log(decrement / self.last_decrement) / 10))
        elif self.steps > 4:
            self.stale_steps += 0.5
        if violators or self.stale_steps > self.refactor_cost():
            self.activate_worst(violators)
            if self.sweeping:
                return False
            decrement = self.find_newton_direction()
        self.gradient_known = False
        if self.max_feasible_step(&self.newton[0]) >= 1.0:
            self.step_along_line(decrement)
        elif self.step_to_limits() < 1.0:
            self.refactor()
            self.screen_next = True
        return False

    cdef double find_newton_direction(self) noexcept nogil:
        """Set ``slope`` and ``newton``; return their product, Newton's decrement: twice the model's gain."""
        cdef Py_ssize_t a
        cdef double decrement = 0.0
        if not self.gradient_known:
            self.state.dots(
                &self.state.active[0], self.state.n_active, &self.state.residual[0, 0], NULL,
                &self.gradient[0],
            )
            self.gradient_known = True
        for a in range(self.state.n_active):
            self.newton[a] = self.slope[a] = downhill(self.state, self.state.active[a], self.gradient[a])
        solve_factored(&self.hessian.factor, &self.newton[0])
        for a in range(self.state.n_active):
            decrement += self.slope[a] * self.newton[a]
        return decrement

    cdef double limit(self, Py_ssize_t j, double direction) noexcept nogil:
        return ceiling_of(self.state, j) if direction > 0.0 else floor_of(self.state, j)

    cdef double max_feasible_step(self, const double* direction) noexcept nogil:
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
        cdef double momentum = 0.0, slope = 0.0, curvature, length
        if self.last_decrement > 0.0:
            for a in range(size):
                momentum += (self.slope[a] - self.last_slope[a]) * self.newton[a] / self.last_decrement
                slope += self.slope[a] * self.direction[a]
        if momentum <= 0.0 or momentum * slope < -decrement / 2:
            momentum = 0.0
        for a in range(size):
            self.direction[a] = self.newton[a] + (momentum * self.direction[a] if momentum else 0.0)
            self.last_slope[a] = self.slope[a]
        self.state.find_shift(&self.state.active[0], size, &self.direction[0])
        curvature = self.state.curvature_along_shift()
        for a in range(size):
            j = self.state.active[a]
            curvature += self.state.l2 * self.state.ridge_weight[j] * self.direction[a] * self.direction[a]
        length = min((decrement + momentum * slope) / curvature, 1e6)
        length = min(self.max_feasible_step(&self.direction[0]), length)
        for a in range(size):
            j = self.state.active[a]
            self.target[a] = within_limits(self.state, j, self.state.beta[j] + length * self.direction[a])
        self.last_decrement = decrement
        if self.state.move(&self.state.active[0], size, &self.target[0], length) < 1.0:
            self.refactor()

    cdef double step_to_limits(self) noexcept nogil:
        """Minimise the quadratic model, fixing each coefficient that meets zero or a limit on the way.

        Return the fraction of that step that the line search allowed.
        """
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
                self.target[self.place[a]] = within_limits(self.state, self.state.active[a], reach)
                self.slope[a] *= 1.0 - length
            if blocker < 0:
                break
            self.target[self.place[blocker]] = self.limit(self.state.active[blocker], self.newton[blocker])
            self.deactivate(blocker)
            memcpy(&self.newton[0], &self.slope[0], self.state.n_active * sizeof(double))
            solve_factored(&self.hessian.factor, &self.newton[0])
        self.last_decrement = 0.0
        for a in range(size):
            self.direction[a] = self.target[a] - self.state.beta[self.moving[a]]
        self.state.find_shift(&self.moving[0], size, &self.direction[0])
        return self.state.move(&self.moving[0], size, &self.target[0], 1.0)

    cdef void deactivate(self, Py_ssize_t a) noexcept nogil:
        cdef Py_ssize_t later = self.state.n_active - a - 1
        self.state.due_at[self.state.active[a]] = -INFINITY
        self.state.n_active -= 1
        memmove(&self.state.active[a], &self.state.active[a] + 1, later * sizeof(Py_ssize_t))
        memmove(&self.place[a], &self.place[a] + 1, later * sizeof(Py_ssize_t))
        memmove(&self.slope[a], &self.slope[a] + 1, later * sizeof(double))
        delete_variable(&self.hessian.factor, a, &self.scratch[0])

    cdef void activate_worst(self, Py_ssize_t violators) noexcept nogil:
        """Activate the worst violators, and bring the factor up to date.

        Not all of them: correlated columns violate together, though few of them will stay.
        """
        cdef Py_ssize_t a, worst, count = min(violators, self.hessian.capacity - self.state.n_active)
        if self.state.l1 > 0.0 or self.state.l2 == 0.0:
            count = min(count, 4 + self.state.n_active // 4)
        if count == 0 and violators:
            if not self.large:
                self.descent.remember()
            self.sweeping, self.large, self.steps = True, True, 0
            return
        for a in range(violators):
            self.scratch[a] = fabs(downhill(self.state, self.screen.candidates[a], self.screen.gradient[a]))
        for _ in range(count):
            worst = 0
            for a in range(violators):
                worst = a if self.scratch[a] > self.scratch[worst] else worst
            self.scratch[worst] = -1.0
            self.gradient[self.state.n_active] = self.screen.gradient[worst]
            self.state.activate(self.screen.candidates[worst])
        self.last_decrement = 0.0
        if self.stale_steps + count / (6.0 if self.large else 3.0) > self.refactor_cost():
            self.refactor()
        while self.hessian.factor.size < self.state.n_active:
            self.hessian.extend()

    cdef bint sweep_step(self) except -1 nogil:
        cdef Py_ssize_t a, violators
        cdef Py_ssize_t patience = <Py_ssize_t>(12 + self.refactor_cost() / 6)
        if self.steps > patience and 0 < self.state.n_active < MAX_CAPACITY:
            if self.state.group_size == 1:
                self.start_newton()
                self.sweeping = False
                return False
            if self.steps % (patience // 4) == 0:
                self.start_newton()
                self.newton_step_for_groups()
        cdef bint converged = self.steps > 1 and self.descent.sweep() <= self.tolerance()
        if not (converged or self.steps == 1):
            return False
        violators = self.find_violators(converged)
        for a in range(violators):
            self.state.activate(self.screen.candidates[a])
        return converged and violators == 0

    cdef int start_newton(self) except -1 nogil:
        self.hessian.reserve(min(2 * self.state.n_active + FIRST_CAPACITY, MAX_CAPACITY))
        self.state.set_signs()
        self.refactor()
        self.gradient_known = False
        return 0

    cdef void newton_step_for_groups(self) noexcept nogil:
        """A Newton step in which no coefficient changes its sign. The sweeps decide which groups leave."""
        cdef Py_ssize_t a, size = self.state.n_active
        self.find_newton_direction()
        self.step_to_limits()
        self.state.n_active = 0
        for a in range(size):
            self.state.activate(self.moving[a])
