"""Generalised linear models by iteratively reweighted least squares (Nelder and Wedderburn 1972).

The start, the step halving and the stopping rule are R's, and the covariance comes from the weights
of the last step, so that iteration counts and standard errors agree with R's. Each step solves for
the change in the coefficients, so the next one corrects its rounding error (iterative refinement).
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Vector
from hdda.regression.factorization import Factorization, to_scaled
from hdda.regression.problem import GlmProblem, Iterate
from hdda.regression.solver import solve_again, solve_first


@dataclass(frozen=True)
class IrlsControl:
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
        Whether the last step was one of those.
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

    @property
    def scaled_coef(self) -> Vector:
        """The coefficients of the centred and scaled columns."""
        return self.point.scaled_coef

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


def fit_glm(
    problem: GlmProblem,
    control: IrlsControl = IrlsControl(),
    *,
    start: Vector | None = None,
    eta: Vector | None = None,
) -> GlmEstimate:
    """Fit a model, starting from a linear predictor, from coefficients, or from the response."""
    with single_blas_thread(problem.work, up_to=np.inf):
        return _start_and_iterate(problem, control, start, eta)


def _start_and_iterate(
    problem: GlmProblem, control: IrlsControl, start: Vector | None, eta: Vector | None
) -> GlmEstimate:
    zeros = np.zeros(problem.columns.design.n_columns)
    if not len(zeros):
        return _without_coefficients(problem, control)
    last_valid_coef = None
    if eta is None and start is not None:
        last_valid_coef = to_scaled(problem.columns, start)
        eta = problem.linear_predictor(last_valid_coef)
    elif eta is None:
        sizes = problem.prior_weights if problem.trials is None else problem.trials
        eta = problem.family.starting_predictor(problem.y, sizes)
    point = problem.evaluate(zeros, np.ascontiguousarray(eta))
    if not point.valid or math.isnan(point.deviance) or not np.isfinite(eta).all():
        raise ValueError("cannot find valid starting values: please specify some")
    factorization, step = solve_first(problem, point, control.tolerance)
    return _iterate(problem, control, point, last_valid_coef, factorization, step)


def _iterate(
    problem: GlmProblem,
    control: IrlsControl,
    previous: Iterate,
    last_valid_coef: Vector | None,
    factorization: Factorization,
    step: Vector,
) -> GlmEstimate:
    """Step on from ``previous``. A step that fails is halved towards ``last_valid_coef``."""
    deviances: list[float] = []
    halvings: list[bool] = []
    while True:
        tolerance = control.epsilon * (abs(previous.deviance) + 0.1)
        # The last pass needs no X'WX, which is most of its cost.
        expected_last = (
            len(deviances) + 1 == control.max_iterations or _expected_decrease(previous, step) < tolerance
        )
        point = problem.evaluate(previous.scaled_coef + step, xtwx=not expected_last)
        max_deviance = previous.deviance + tolerance if control.descend and deviances else math.inf
        boundary = not (point.usable and point.deviance <= max_deviance)
        if boundary:
            halvings.append(math.isfinite(point.deviance))
            point = halve_step(problem, point, last_valid_coef, max_deviance, control.max_iterations)
        deviances.append(point.deviance)
        change = abs(point.deviance - previous.deviance)
        converged = change / (abs(point.deviance) + 0.1) < control.epsilon
        if converged or len(deviances) == control.max_iterations:
            point, previous = point._replace(xtwx=None), previous._replace(xtwx=None)
            return GlmEstimate(
                problem,
                control,
                factorization,
                point,
                previous,
                deviances=tuple(deviances),
                converged=converged,
                halvings=tuple(halvings),
                boundary=boundary,
            )
        last_valid_coef = point.scaled_coef
        previous = _with_xtwx(problem, point, factorization)
        factorization, step = solve_again(problem, previous, factorization)


def _expected_decrease(point: Iterate, step: Vector) -> float:
    """The fall in deviance that the quadratic model expects from a step."""
    if point.eta is not None or point.xtwx is None:
        return math.inf
    return float(point.xtwx[-1, :-1].dot(step))


def _with_xtwx(problem: GlmProblem, point: Iterate, factorization: Factorization) -> Iterate:
    if point.xtwx is not None:
        return point
    if np.delete(point.scaled_coef, factorization.kept).any():
        # Halving towards the user's start has left weight on an aliased column.
        eta = problem.linear_predictor(point.scaled_coef)
        return problem.evaluate(np.zeros_like(point.scaled_coef), eta)
    return problem.evaluate(point.scaled_coef)


def halve_step(
    problem: GlmProblem, point: Iterate, last_valid_coef: Vector | None, max_deviance: float, attempts: int
) -> Iterate:
    """Halve the step from ``last_valid_coef`` until it is usable and its deviance is low enough.

    If the attempts run out, the last point is accepted as long as it is usable.
    """
    if last_valid_coef is None:
        raise ValueError("no valid set of coefficients has been found: please supply starting values")
    for _ in range(attempts):
        point = problem.evaluate((point.scaled_coef + last_valid_coef) / 2, xtwx=False)
        if point.usable and point.deviance <= max_deviance:
            break
    if not point.usable:
        raise ValueError("cannot correct step size: please supply other starting values")
    return point


def _without_coefficients(problem: GlmProblem, control: IrlsControl) -> GlmEstimate:
    point = problem.evaluate(np.zeros(0), xtwx=False)
    if not point.valid:
        raise ValueError("invalid fitted means in empty model")
    factorization = Factorization.of(problem.columns, np.arange(0), np.zeros((0, 0)))
    return GlmEstimate(problem, control, factorization, point, point, (), converged=True)


def null_deviance(estimate: GlmEstimate) -> float:
    """The deviance of the model that has only the offset and, if there is one, the intercept."""
    problem = estimate.problem
    design = problem.columns.design.take_blocks([])
    y, family, weights = problem.y, problem.family, problem.prior_weights
    if design.intercept and problem.offset is None:
        deviances = family.deviances(y, np.full(len(y), np.average(y, weights=weights)))
        return float(np.sum(deviances if weights is None else deviances * weights))
    null = problem.on_design(design)
    if not design.intercept:
        return null.evaluate(np.zeros(0), xtwx=False).deviance
    return fit_glm(null, estimate.control, eta=estimate.linear_predictor).deviance
