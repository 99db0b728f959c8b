"""Whether a binomial model has a finite maximum-likelihood estimate (Albert and Anderson 1984).

Give each row the sign +1 if it holds only successes, -1 if only failures, and 0 otherwise. The data
are separated if some direction moves the linear predictor of a signed row its own way, moves none
the other way, and leaves the unsigned rows alone. Such a direction is a proof of separation.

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
from hdda.regression.irls import Control, GlmEstimate, fit_glm, shorten
from hdda.regression.problem import Problem
from hdda.regression.solver import solve_again

# No link gives a signed row a working residual below 1/40.
_SMALL_MOVEMENT = 0.01
_EXTRA_STEPS = 30
_UNBOUNDED_LINKS = frozenset({Link.LOGIT, Link.PROBIT, Link.CAUCHIT, Link.CLOGLOG, Link.LOG})


class _Signs(NamedTuple):
    """Each row's sign, and which of the unsigned rows have any weight."""

    signs: NDArray[np.int8]
    fixed: Mask

    @classmethod
    def of(cls, problem: Problem) -> _Signs:
        live = True if problem.weights is None else problem.weights > 0
        # Under the log link a probability of one lies at a finite predictor.
        rising = (problem.y == 1) & (problem.family.link != Link.LOG)
        signs = (rising.astype(np.int8) - (problem.y == 0)) * live
        return cls(signs, (signs == 0) & live)

    def separated_by(self, movement: Vector, tolerance: float) -> bool:
        """Whether a movement, which is overwritten, goes against no row's sign."""
        stray = np.abs(movement[self.fixed]).max(initial=0.0)
        movement *= self.signs
        gain = movement.max()
        return bool(gain > 0 and max(stray, -movement.min()) <= tolerance * gain)

    def kept_by(self, residuals: Vector, movement: Vector) -> bool:
        """Whether the residuals, which are overwritten, keep their signs after a movement."""
        residuals -= movement
        residuals *= self.signs
        return bool(residuals.min() >= 0)


def diverging_columns(estimate: GlmEstimate) -> Positions:
    """The columns whose coefficients have no finite estimate, the fastest growing first."""
    if not estimate.rank or _has_settled(estimate):
        return np.arange(0)
    direction = _separating_direction(estimate)
    if direction is None:
        return np.arange(0)
    columns = estimate.problem.columns
    design = columns.design
    growth = np.abs(direction)
    for block, start in zip(design.blocks, design.starts, strict=False):
        if not isinstance(block, FactorBlock):
            growth[start] *= np.ptp(block) * columns.scale[start]
    order = np.argsort(-growth, kind="stable")
    order = order[growth[order] > 1e-3 * growth.max()]
    return order[order != 0] if design.intercept and len(order) > 1 else order


def _separating_direction(estimate: GlmEstimate) -> Vector | None:
    problem = estimate.problem
    if problem.family.link not in _UNBOUNDED_LINKS:
        return None
    if estimate.deviance > estimate.deviances[0]:
        estimate = fit_glm(problem, Control(descend=True))
    signs = _Signs.of(problem)
    standard, factorization = estimate.standard, estimate.factorization
    for _ in range(_EXTRA_STEPS):
        if signs.separated_by(problem.columns.times(standard), 0.0):
            return standard
        point = problem.evaluate(standard)
        factorization, step = solve_again(problem, point, factorization)
        if signs.separated_by(problem.columns.times(step), 1e-7):
            return step
        if not np.isfinite(step).all() or signs.kept_by(
            problem.residuals(point), problem.columns.times(2 * step)
        ):
            return None
        ceiling = point.deviance + 1e-10 * (point.deviance + 0.1)
        trial = problem.evaluate(standard + step, products=False)
        if not (trial.usable and trial.deviance <= ceiling):
            trial = shorten(problem, trial, standard, ceiling, 100)
        standard = trial.standard
    return step if signs.separated_by(problem.columns.times(step), 1e-3) else None


def _has_settled(estimate: GlmEstimate) -> bool:
    """Whether the fit's own last step, taken whole, moved no row far. This is the usual case."""
    if estimate.previous.eta is not None or estimate.boundary:
        return False
    movement = estimate.problem.columns.times(estimate.standard - estimate.previous.standard)
    return bool(np.abs(movement, out=movement).max() < _SMALL_MOVEMENT)
