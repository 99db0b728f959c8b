"""Generalised linear models by iteratively reweighted least squares (Nelder and Wedderburn 1972).

The start, the step halving and the stopping rule are R's, and the covariance comes from the weights
of the last step, so that iteration counts and standard errors agree with R's. Each step solves for
the change in the coefficients, so the next one mends its rounding error.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hdda._core.design_columns import DesignColumns
from hdda._core.irls import sweep
from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Vector
from hdda.regression.design import Design
from hdda.regression.factorization import Factorization, to_standard
from hdda.regression.families import Family
from hdda.regression.solver import solve_again, solve_first


@dataclass(frozen=True)
class Control:
    """When to stop, and whether a step that raises the deviance is halved (R never does that)."""

    epsilon: float = 1e-8
    max_iterations: int = 25
    descend: bool = False

    @property
    def tolerance(self) -> float:
        """The threshold below which a column is aliased."""
        return min(1e-7, self.epsilon / 1000)


class Point(NamedTuple):
    """A model evaluated at standard coefficients, or at a linear predictor ``eta``."""

    standard: Vector
    eta: Vector | None
    deviance: float
    valid: bool
    extreme: bool
    products: Matrix | None

    @property
    def usable(self) -> bool:
        """Whether the means are in range and the deviance is finite."""
        return self.valid and math.isfinite(self.deviance)


@dataclass(frozen=True, eq=False)
class Problem:
    """The data and family of a generalised linear model. Vectors are contiguous."""

    columns: DesignColumns
    y: Vector
    family: Family
    weights: Vector | None = None
    offset: Vector | None = None

    @classmethod
    def of(
        cls,
        design: Design,
        y: Vector,
        family: Family,
        weights: Vector | None = None,
        offset: Vector | None = None,
    ) -> Problem:
        """Pose a problem from a design and vectors of any layout."""
        weights = None if weights is None else np.ascontiguousarray(weights, dtype=float)
        offset = None if offset is None else np.ascontiguousarray(offset, dtype=float)
        return cls(DesignColumns(design), np.ascontiguousarray(y, dtype=float), family, weights, offset)

    def linear_predictor(self, standard: Vector) -> Vector:
        """The design's product with standard coefficients, plus the offset."""
        eta = self.columns.times(standard)
        return eta if self.offset is None else np.add(eta, self.offset, out=eta)

    def evaluate(self, standard: Vector, eta: Vector | None = None, products: bool = True) -> Point:
        """Make one pass over the rows. The products of a design wider than tall are never formed."""
        family, products = self.family, products and len(standard) <= len(self.y)
        arguments = self.y, self.weights, self.offset, family.link, family.distribution
        return Point(standard, eta, *sweep(self.columns, *arguments, standard, eta, products))

    def working(self, point: Point) -> tuple[Vector, Vector]:
        """The roots of the working weights, and what is left for the next step to explain."""
        own = self.linear_predictor(point.standard)
        eta = own if point.eta is None else point.eta
        mu, slope = self.family.means(eta)
        weights = 1.0 if self.weights is None else self.weights
        with np.errstate(all="ignore"):
            roots = np.sqrt(weights / self.family.variances(mu)) * np.abs(slope)
            return roots, np.where(roots == 0, 0.0, (eta - own) + (self.y - mu) / slope)

    def step(self, point: Point, before: Factorization) -> tuple[Factorization, Vector]:
        """Fisher's scoring step from a point, in the columns kept before."""
        return solve_again(before, point.products, lambda: self.working(point))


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
    """

    problem: Problem
    factorization: Factorization
    point: Point
    previous: Point
    deviances: tuple[float, ...]
    converged: bool
    halvings: tuple[bool, ...] = ()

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
        return self.problem.working(self.previous)[0] ** 2

    @cached_property
    def working_residuals(self) -> Vector:
        """The residuals on the scale of the link."""
        mu, slope = self.problem.family.means(self.linear_predictor)
        with np.errstate(all="ignore"):
            return (self.problem.y - mu) / slope


@single_blas_thread()
def fit_glm(
    problem: Problem,
    control: Control = Control(),  # noqa: B008 (it is frozen)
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
        eta = problem.family.starting_predictor(problem.y, problem.weights)
    point = problem.evaluate(zeros, np.ascontiguousarray(eta))
    if not point.valid or math.isnan(point.deviance):
        raise ValueError("cannot find valid starting values: please specify some")
    factorization, step = solve_first(
        problem.columns, point.products, lambda: problem.working(point), control.tolerance
    )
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
        if not (point.usable and point.deviance <= ceiling):
            halvings.append(math.isfinite(point.deviance))
            point = shorten(problem, point, retreat, ceiling, control.max_iterations)
        deviances.append(point.deviance)
        change = abs(point.deviance - previous.deviance)
        converged = change / (abs(point.deviance) + 0.1) < control.epsilon
        if converged or len(deviances) == control.max_iterations:
            ends = point._replace(products=None), previous._replace(products=None)
            history = tuple(deviances), converged, tuple(halvings)
            return GlmEstimate(problem, factorization, *ends, *history)
        retreat = point.standard
        previous = _with_products(problem, point, factorization)
        factorization, step = problem.step(previous, factorization)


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
    null = Problem(DesignColumns(design), y, family, weights, problem.offset)
    if not design.intercept:
        return null.evaluate(np.zeros(0), products=False).deviance
    return fit_glm(null, control, eta=estimate.linear_predictor).deviance
