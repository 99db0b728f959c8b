"""Weighted least squares, refined with residuals in twice the working precision (Björck 1987)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._core.exact_residuals import residual_score
from hdda._typing import Vector
from hdda.regression.factorization import Factorization
from hdda.regression.irls import Problem
from hdda.regression.solver import solve_first

_MAX_REFINEMENTS = 3


@dataclass(frozen=True, eq=False)
class LeastSquaresEstimate:
    """A fitted linear model.

    Attributes
    ----------
    problem
        What was fitted.
    factorization
        The weighted design.
    rough, correction
        Two parts whose sum is the standard coefficients. Kept apart, they hold the digits that
        undoing the centring cancels from the intercept.
    deviance
        The weighted residual sum of squares.
    """

    problem: Problem
    factorization: Factorization
    rough: Vector
    correction: Vector
    deviance: float

    @property
    def standard(self) -> Vector:
        """The coefficients of the centred and scaled columns."""
        return self.rough + self.correction

    @property
    def rank(self) -> int:
        """The number of columns that are not aliased."""
        return len(self.factorization.kept)

    @cached_property
    def coefficients(self) -> Vector:
        """The coefficients, NaN where aliased."""
        return self.factorization.to_original(self.rough.astype(np.longdouble) + self.correction)

    @cached_property
    def linear_predictor(self) -> Vector:
        """The fitted values, offset included."""
        return self.problem.linear_predictor(self.standard)

    @property
    def fitted(self) -> Vector:
        """The fitted values, offset included."""
        return self.linear_predictor

    @cached_property
    def working_weights(self) -> Vector:
        """The weights."""
        weights = self.problem.weights
        return np.ones(len(self.problem.y)) if weights is None else weights

    @cached_property
    def working_residuals(self) -> Vector:
        """The response less the fitted values."""
        return self.problem.y - self.fitted


def fit_least_squares(problem: Problem, tolerance: float = 1e-7) -> LeastSquaresEstimate:
    """Solve a Gaussian problem with the identity link. ``tolerance`` decides what is aliased."""
    columns, weights = problem.columns, problem.weights
    rough = np.zeros(columns.design.n_columns)
    point = problem.evaluate(rough)
    factorization, correction = solve_first(
        columns, point.products, lambda: problem.working(point), tolerance
    )
    y = problem.y if problem.offset is None else problem.y - problem.offset
    for _ in range(_MAX_REFINEMENTS):
        rough = rough + correction
        score, squares = residual_score(columns, y, weights, rough)
        correction = factorization.solve(score)
        # Each round shrinks the error by about the same factor, so a small change leaves none.
        if correction @ correction <= 1e-18 * (rough @ rough):
            break
    deviance = max(squares - float(score @ correction), 0.0)
    return LeastSquaresEstimate(problem, factorization, rough, correction, deviance)
