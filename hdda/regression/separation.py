"""Whether a binomial model has a finite maximum-likelihood estimate (Albert and Anderson 1984).

Give each row the sign +1 if it holds only successes, -1 if only failures, and 0 otherwise. The data
are separated if some direction moves the linear predictor of a signed row its own way, moves none
the other way, and leaves the unsigned rows alone. Such a direction is a proof of separation.

A scoring step can prove the opposite. Its normal equations say that the weighted rows, each times
its working residual less its movement, sum to zero. If every signed row moves by less than its
residual, those multipliers keep their signs, and by Stiemke's lemma there is no such direction.
"""

from __future__ import annotations

import numpy as np

from hdda._core.links import Link
from hdda._core.threads import single_blas_thread
from hdda._typing import Positions, Vector
from hdda.regression.design import FactorBlock
from hdda.regression.irls import Control, GlmEstimate, Problem, fit_glm, shorten

# No link gives a signed row a working residual below 1/40.
_SMALL_MOVEMENT = 0.01
_EXTRA_STEPS = 30
_UNBOUNDED_LINKS = frozenset({Link.LOGIT, Link.PROBIT, Link.CAUCHIT, Link.CLOGLOG, Link.LOG})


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


@single_blas_thread()
def _separating_direction(estimate: GlmEstimate) -> Vector | None:
    problem = estimate.problem
    if problem.family.link not in _UNBOUNDED_LINKS:
        return None
    if estimate.deviance > estimate.deviances[0]:
        estimate = fit_glm(problem, Control(descend=True))
    live = slice(None) if problem.weights is None else np.flatnonzero(problem.weights)
    signs = _signs(problem)[live]
    standard, factorization = estimate.standard, estimate.factorization
    for _ in range(_EXTRA_STEPS):
        if _separates(signs, problem.columns.times(standard)[live], 0.0):
            return standard
        point = problem.evaluate(standard)
        factorization, step = problem.step(point, factorization)
        if not np.isfinite(step).all():
            return None
        movement = problem.columns.times(step)[live]
        if _separates(signs, movement, 1e-7):
            return step
        residuals = problem.working(point)[1][live]
        if (signs * (movement - residuals / 2) <= 0).all():
            return None
        ceiling = point.deviance + 1e-10 * (point.deviance + 0.1)
        trial = problem.evaluate(standard + step, products=False)
        if not (trial.usable and trial.deviance <= ceiling):
            trial = shorten(problem, trial, standard, ceiling, 100)
        standard = trial.standard
    return step if _separates(signs, movement, 1e-3) else None


def _has_settled(estimate: GlmEstimate) -> bool:
    """Whether the fit's own last step, taken whole, moved no row far. This is the usual case."""
    if estimate.previous.eta is not None or estimate.halvings:
        return False
    movement = estimate.problem.columns.times(estimate.standard - estimate.previous.standard)
    return bool(np.abs(movement, out=movement).max() < _SMALL_MOVEMENT)


def _signs(problem: Problem) -> Vector:
    """Under the log link a probability of one lies at a finite predictor."""
    rising = (problem.y == 1) & (problem.family.link != Link.LOG)
    signs: Vector = rising.astype(float) - (problem.y == 0)
    return signs


def _separates(signs: Vector, movement: Vector, tolerance: float) -> bool:
    gains = np.where(signs == 0, -np.abs(movement), signs * movement)
    return bool(gains.max() > 0 and gains.min() >= -tolerance * gains.max())
