"""A fitted generalised linear model, and the rule that stopped its iteration."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._typing import Vector
from hdda.regression.factorization import Factorization
from hdda.regression.problem import GlmProblem, Iterate


@dataclass(frozen=True)
class IrlsControl:
    """When to stop."""

    epsilon: float = 1e-8
    max_iterations: int = 25

    @property
    def tolerance(self) -> float:
        """The threshold below which a column is aliased. Unlike R's, it stays above rounding error."""
        return min(max(self.epsilon / 1000, 1e-12), 1e-7)


@dataclass(frozen=True, eq=False)
class GlmEstimate:
    """A fitted generalised linear model.

    Attributes
    ----------
    problem, control
        What was fitted, and the stopping rule.
    factorization
        The design weighted as in the last step.
    point, previous
        Where the last step ended and began.
    deviances
        The deviance after each iteration.
    converged
        Whether the stopping rule was met.
    halvings
        For each step that had to be shortened, whether its deviance was finite.
    boundary
        Whether the last step was one of those, or the maximum lies on the edge of the means' range.
    safeguarded
        Whether R's iteration failed, and Newton's method with a line search gave the fit.
    """

    problem: GlmProblem
    control: IrlsControl
    factorization: Factorization
    point: Iterate
    previous: Iterate
    deviances: tuple[float, ...]
    converged: bool
    halvings: tuple[bool, ...] = ()
    boundary: bool = False
    safeguarded: bool = False

    @property
    def scaled_coef(self) -> Vector:
        """The coefficients of the centred and scaled columns."""
        return self.point.scaled_coef

    @property
    def deviance(self) -> float:
        """The residual deviance."""
        return self.point.deviance

    @property
    def descended(self) -> bool:
        """Whether no iteration had a lower deviance than the last."""
        return self.deviance <= min(self.deviances, default=self.deviance) * (1 + self.control.epsilon)

    @property
    def rank(self) -> int:
        """The number of columns that are not aliased."""
        return len(self.factorization.kept)

    @cached_property
    def coefficients(self) -> Vector:
        """The coefficients, NaN where aliased."""
        return self.factorization.to_original(self.scaled_coef)

    @cached_property
    def linear_predictor(self) -> Vector:
        """The fitted values on the scale of the link, offset included."""
        return self.problem.linear_predictor(self.scaled_coef)

    @cached_property
    def fitted(self) -> Vector:
        """The fitted means."""
        return self.problem.family.means(self.linear_predictor)[0]

    @cached_property
    def working_weights(self) -> Vector:
        """The weights of the last step."""
        return self.problem.sqrt_weights(self.previous) ** 2

    @cached_property
    def working_residuals(self) -> Vector:
        """The residuals on the scale of the link."""
        return self.problem.residuals(self.point)

    def pearson_statistic(self) -> float:
        """The sum of the squared working residuals, under the weights of the last step."""
        terms = self.problem.sqrt_weights(self.previous)
        np.multiply(terms, self.problem.residuals(self.point), out=terms, where=terms != 0)
        return float(np.square(terms, out=terms).sum())
