"""Generalised linear models by iteratively reweighted least squares (Nelder and Wedderburn 1972).

The start, the step halving and the stopping rule are R's, and the covariance comes from the weights
of the last step, so that iteration counts and standard errors agree with R's. Each step solves for
the change in the coefficients, so the next one mends its rounding error.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Vector
from hdda.regression.factorization import Factorization, to_standard
from hdda.regression.problem import Point, Problem
from hdda.regression.solver import solve_again, solve_first


@dataclass(frozen=True)
class Control:
    """When to stop, and whether a step that raises the deviance is halved (R never does that)."""

    epsilon: float = 1e-8
    max_iterations: int = 25
    descend: bool = False

    @property
    def tolerance(self) -> float:
        """The threshold below which a column is aliased. Unlike R's, it stays above rounding error."""
        return min(max(self.epsilon / 1000, 1e-12), 1e-7)


@dataclass(frozen=True, eq=False)
class GlmEstimate:
    """A fitted generalised linear model.

    Attributes
    ----------
    problem
        What was fitted.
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
        Whether the last step was one of those.
    """

    problem: Problem
    factorization: Factorization
    point: Point
    previous: Point
    deviances: tuple[float, ...]
    converged: bool
    halvings: tuple[bool, ...] = ()
    boundary: bool = False

    @property
    def standard(self) -> Vector:
        """The coefficients of the centred and scaled columns."""
        return self.point.standard

    @property
    def deviance(self) -> float:
        """The residual deviance."""
        return self.point.deviance

    @property
    def rank(self) -> int:
        """The number of columns that are not aliased."""
        return len(self.factorization.kept)

    @cached_property
    def coefficients(self) -> Vector:
        """The coefficients, NaN where aliased."""
        return self.factorization.to_original(self.standard)

    @cached_property
    def linear_predictor(self) -> Vector:
        """The fitted values on the scale of the link, offset included."""
        return self.problem.linear_predictor(self.standard)

    @cached_property
    def fitted(self) -> Vector:
        """The fitted means."""
        return self.problem.family.means(self.linear_predictor)[0]

    @cached_property
    def working_weights(self) -> Vector:
        """The weights of the last step."""
        return self.problem.roots(self.previous) ** 2

    @cached_property
    def working_residuals(self) -> Vector:
        """The residuals on the scale of the link."""
        return self.problem.residuals(self.point)

    def pearson_statistic(self) -> float:
        """The sum of the squared working residuals, under the weights of the last step."""
        terms = self.problem.roots(self.previous)
        np.multiply(terms, self.problem.residuals(self.point), out=terms, where=terms != 0)
        return float(np.square(terms, out=terms).sum())


@single_blas_thread()
def fit_glm(
    problem: Problem,
    control: Control = Control(),
    *,
    start: Vector | None = None,
    eta: Vector | None = None,
) -> GlmEstimate:
    """Fit a model, starting from a linear predictor, from coefficients, or from the response."""
    zeros = np.zeros(problem.columns.design.n_columns)
    if not len(zeros):
        return _without_coefficients(problem)
    retreat = None
    if eta is None and start is not None:
        retreat = to_standard(problem.columns, start)
        eta = problem.linear_predictor(retreat)
    elif eta is None:
        sizes = problem.weights if problem.trials is None else problem.trials
        eta = problem.family.starting_predictor(problem.y, sizes)
    point = problem.evaluate(zeros, np.ascontiguousarray(eta))
    if not point.valid or math.isnan(point.deviance) or not np.isfinite(eta).all():
        raise ValueError("cannot find valid starting values: please specify some")
    factorization, step = solve_first(problem, point, control.tolerance)
    return _iterate(problem, control, point, retreat, factorization, step)


def _iterate(
    problem: Problem,
    control: Control,
    previous: Point,
    retreat: Vector | None,
    factorization: Factorization,
    step: Vector,
) -> GlmEstimate:
    """Step on from ``previous``. A step that fails is halved towards ``retreat``."""
    deviances: list[float] = []
    halvings: list[bool] = []
    while True:
        slack = control.epsilon * (abs(previous.deviance) + 0.1)
        expected_last = len(deviances) + 1 == control.max_iterations or _gain(previous, step) < slack
        point = problem.evaluate(previous.standard + step, products=not expected_last)
        ceiling = previous.deviance + slack if control.descend and deviances else math.inf
        boundary = not (point.usable and point.deviance <= ceiling)
        if boundary:
            halvings.append(math.isfinite(point.deviance))
            point = shorten(problem, point, retreat, ceiling, control.max_iterations)
        deviances.append(point.deviance)
        change = abs(point.deviance - previous.deviance)
        converged = change / (abs(point.deviance) + 0.1) < control.epsilon
        if converged or len(deviances) == control.max_iterations:
            point, previous = point._replace(products=None), previous._replace(products=None)
            history = tuple(deviances), converged, tuple(halvings), boundary
            return GlmEstimate(problem, factorization, point, previous, *history)
        retreat = point.standard
        previous = _with_products(problem, point, factorization)
        factorization, step = solve_again(problem, previous, factorization)


def _gain(point: Point, step: Vector) -> float:
    """The fall in deviance that the quadratic model expects from a step."""
    if point.eta is not None or point.products is None:
        return math.inf
    return float(point.products[-1, :-1].dot(step))


def _with_products(problem: Problem, point: Point, factorization: Factorization) -> Point:
    if point.products is not None:
        return point
    if np.delete(point.standard, factorization.kept).any():
        # Halving towards the user's start has left weight on an aliased column.
        eta = problem.linear_predictor(point.standard)
        return problem.evaluate(np.zeros_like(point.standard), eta)
    return problem.evaluate(point.standard)


def shorten(problem: Problem, point: Point, retreat: Vector | None, ceiling: float, attempts: int) -> Point:
    """Halve the way from ``retreat`` to ``point`` until it is usable and under ``ceiling``.

    If the attempts run out, a point that is merely usable will do.
    """
    if retreat is None:
        raise ValueError("no valid set of coefficients has been found: please supply starting values")
    for _ in range(attempts):
        point = problem.evaluate((point.standard + retreat) / 2, products=False)
        if point.usable and point.deviance <= ceiling:
            break
    if not point.usable:
        raise ValueError("cannot correct step size: please supply other starting values")
    return point


def _without_coefficients(problem: Problem) -> GlmEstimate:
    point = problem.evaluate(np.zeros(0), products=False)
    if not point.valid:
        raise ValueError("invalid fitted means in empty model")
    factorization = Factorization(problem.columns, np.arange(0), np.zeros((0, 0)))
    return GlmEstimate(problem, factorization, point, point, (), converged=True)


def null_deviance(estimate: GlmEstimate, control: Control) -> float:
    """The deviance of the model that has only the offset and, if there is one, the intercept."""
    problem = estimate.problem
    design = problem.columns.design.take_blocks([])
    y, family, weights = problem.y, problem.family, problem.weights
    if design.intercept and problem.offset is None:
        deviances = family.deviances(y, np.full(len(y), np.average(y, weights=weights)))
        return float(np.sum(deviances if weights is None else deviances * weights))
    null = problem.on_design(design)
    if not design.intercept:
        return null.evaluate(np.zeros(0), products=False).deviance
    return fit_glm(null, control, eta=estimate.linear_predictor).deviance
