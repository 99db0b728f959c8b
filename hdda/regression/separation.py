"""Whether a binomial model has a finite maximum-likelihood estimate (Albert and Anderson 1984).

Give each row the sign +1 if it holds only successes, -1 if only failures, and 0 otherwise. The data
are separated if some direction moves the linear predictor of a signed row its own way, moves none
the other way, and leaves the unsigned rows alone. Such a direction is a proof of separation.

Counts under the log link are alike, with the sign -1 for a count of zero.

A scoring step can prove the opposite. Its normal equations say that the weighted rows, each times
its working residual less its movement, sum to zero. If every signed row moves by less than its
residual, those multipliers keep their signs, and by Stiemke's lemma there is no such direction.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hdda._core.links import Link
from hdda._typing import Mask, Positions, Vector
from hdda.regression.design import FactorBlock
from hdda.regression.estimate import GlmEstimate
from hdda.regression.problem import GlmProblem
from hdda.regression.solver import solve_again

# Under every link a signed row's working residual exceeds 1/40, so a step that moves no row by this
# much keeps every sign, which rules separation out.
_SMALL_MOVEMENT = 0.01
_MAX_EXTRA_STEPS = 30
_UNBOUNDED_LINKS = frozenset({Link.LOGIT, Link.PROBIT, Link.CAUCHIT, Link.CLOGLOG, Link.LOG})


class _Signs(NamedTuple):
    """Each row's sign, and which of the unsigned rows have any weight."""

    signs: NDArray[np.int8]
    fixed: Mask

    @classmethod
    def of(cls, problem: GlmProblem) -> _Signs:
        weighted = True if problem.prior_weights is None else problem.prior_weights > 0
        # Under the log link a probability of one lies at a finite predictor.
        rising = (problem.y == 1) & (problem.family.link != Link.LOG)
        signs = (rising.astype(np.int8) - (problem.y == 0)) * weighted
        return cls(signs, (signs == 0) & weighted)

    def separated_by(self, movement: Vector, tolerance: float) -> bool:
        """Whether a movement, which is overwritten, goes against no row's sign."""
        unsigned_movement = np.abs(movement[self.fixed]).max(initial=0.0)
        movement *= self.signs
        gain = movement.max()
        return bool(gain > 0 and max(unsigned_movement, -movement.min()) <= tolerance * gain)

    def kept_by(self, residuals: Vector, movement: Vector) -> bool:
        """Whether the residuals, which are overwritten, keep their signs after a movement."""
        residuals -= movement
        residuals *= self.signs
        return bool(residuals.min() >= 0)


def diverging_columns(estimate: GlmEstimate) -> Positions:
    """The columns whose coefficients have no finite estimate, the fastest growing first."""
    if not estimate.rank or _last_step_was_small(estimate):
        return np.arange(0)
    direction = _separating_direction(estimate)
    if direction is None:
        return np.arange(0)
    columns = estimate.problem.columns
    design = columns.design
    growth = np.abs(direction)
    for block, start in zip(design.blocks, design.starts, strict=False):
        if not isinstance(block, FactorBlock):
            growth[start] *= np.ptp(block) * columns.inverse_scale[start]
    order = np.argsort(-growth, kind="stable")
    order = order[growth[order] > 1e-3 * growth.max()]
    return order[order != 0] if design.intercept and len(order) > 1 else order


def _separating_direction(estimate: GlmEstimate) -> Vector | None:
    problem = estimate.problem
    if problem.family.link not in _UNBOUNDED_LINKS:
        return None
    signs = _Signs.of(problem)
    scaled_coef, factorization = estimate.scaled_coef, estimate.factorization
    for _ in range(_MAX_EXTRA_STEPS):
        if signs.separated_by(problem.columns.times(scaled_coef), 0.0):
            return scaled_coef
        point = problem.evaluate(scaled_coef)
        factorization, step = solve_again(problem, point, factorization)
        if signs.separated_by(problem.columns.times(step), 1e-7):
            return step
        if not np.isfinite(step).all() or signs.kept_by(
            problem.residuals(point), problem.columns.times(2 * step)
        ):
            return None
        max_deviance = point.deviance + 1e-10 * (point.deviance + 0.1)
        trial = problem.evaluate(scaled_coef + step, xtwx=False)
        if not (trial.usable and trial.deviance <= max_deviance):
            trial = problem.halve_step(trial, scaled_coef, max_deviance, 100)
        scaled_coef = trial.scaled_coef
    return step if signs.separated_by(problem.columns.times(step), 1e-3) else None


def _last_step_was_small(estimate: GlmEstimate) -> bool:
    """Whether the fit's own last step, taken whole, moved no row far. This is the usual case."""
    if estimate.previous.eta is not None or estimate.boundary or estimate.safeguarded:
        return False
    movement = estimate.problem.columns.times(estimate.scaled_coef - estimate.previous.scaled_coef)
    return bool(np.abs(movement, out=movement).max() < _SMALL_MOVEMENT)
