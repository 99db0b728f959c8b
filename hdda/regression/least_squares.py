"""Weighted least squares, refined with residuals in twice the working precision (Björck 1987)."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hdda._core.exact_residuals import residual_score
from hdda._core.threads import single_blas_thread
from hdda._typing import Vector
from hdda.regression.factorization import Factorization
from hdda.regression.problem import GlmProblem
from hdda.regression.solver import MAX_INFLATION, solve_first

TOLERANCE = 1e-7
_MAX_REFINEMENTS = 4


@dataclass(frozen=True, eq=False)
class LeastSquaresEstimate:
    """A fitted linear model.

    Attributes
    ----------
    problem
        What was fitted.
    factorization
        The weighted design.
    initial_coef, correction
        The scaled coefficients are their sum. They are added in extended precision, because
        undoing the centring cancels leading digits of the intercept.
    deviance
        The weighted residual sum of squares.
    """

    problem: GlmProblem
    factorization: Factorization
    initial_coef: Vector
    correction: Vector
    deviance: float

    @property
    def scaled_coef(self) -> Vector:
        """The coefficients of the centred and scaled columns."""
        return self.initial_coef + self.correction

    @property
    def rank(self) -> int:
        """The number of columns that are not aliased."""
        return len(self.factorization.kept)

    @cached_property
    def coefficients(self) -> Vector:
        """The coefficients, NaN where aliased."""
        return self.factorization.to_original(self.initial_coef.astype(np.longdouble) + self.correction)

    @cached_property
    def linear_predictor(self) -> Vector:
        """The fitted values, offset included."""
        return self.problem.linear_predictor(self.scaled_coef)

    @property
    def fitted(self) -> Vector:
        """The fitted values, offset included."""
        return self.linear_predictor

    @cached_property
    def working_weights(self) -> Vector:
        """The weights."""
        weights = self.problem.prior_weights
        return np.ones(len(self.problem.y)) if weights is None else weights

    @cached_property
    def working_residuals(self) -> Vector:
        """The response less the fitted values."""
        residuals = self.problem.y - self.fitted
        if self.rank == self.problem.n_observations:
            residuals[self.working_weights > 0] = 0.0
        return residuals


def fit_least_squares(problem: GlmProblem, tolerance: float = TOLERANCE) -> LeastSquaresEstimate:
    """Solve a Gaussian problem with the identity link. ``tolerance`` decides what is aliased."""
    with single_blas_thread(problem.work, up_to=np.inf):
        return _solve(problem, tolerance)


def _solve(problem: GlmProblem, tolerance: float) -> LeastSquaresEstimate:
    n, p = len(problem.y), problem.columns.design.n_columns
    # Refinement corrects the coefficients but not their covariance, so small problems, where QR costs
    # little, switch to it at a lower condition number.
    max_inflation = min(max(n * p * p / 1e4, 100.0), MAX_INFLATION)
    factorization, initial_coef = solve_first(
        problem, problem.evaluate(np.zeros(p)), tolerance, max_inflation
    )
    return _refine(problem, factorization, initial_coef)


def fit_response(estimate: LeastSquaresEstimate, y: Vector) -> LeastSquaresEstimate:
    """Fit another response to the same design, without factoring it again."""
    problem = replace(estimate.problem, y=np.ascontiguousarray(y))
    return _refine(problem, estimate.factorization, np.zeros(len(estimate.initial_coef)))


def _refine(problem: GlmProblem, factorization: Factorization, start: Vector) -> LeastSquaresEstimate:
    y = problem.y if problem.offset is None else problem.y - problem.offset
    initial_coef, correction = start, np.zeros(len(start))
    for _ in range(_MAX_REFINEMENTS):
        initial_coef = initial_coef + correction
        score, squares = residual_score(problem.columns, y, problem.prior_weights, initial_coef)
        correction = factorization.solve(score)
        # Each round shrinks the error by about the same factor, so a small change leaves none.
        if np.abs(correction).max(initial=0.0) <= 1e-9 * np.abs(initial_coef).max(initial=0.0):
            break
    # A saturated fit is exact. Its computed sum of squares is rounding, which varies by processor.
    saturated = len(factorization.kept) == problem.n_observations
    deviance = 0.0 if saturated else max(squares - float(score @ correction), 0.0)
    return LeastSquaresEstimate(problem, factorization, initial_coef, correction, deviance)
