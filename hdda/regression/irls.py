"""Generalised linear models by iteratively reweighted least squares (Nelder and Wedderburn 1972).

The start, the step halving and the stopping rule are R's, and the covariance comes from the weights
of the last step, so that iteration counts and standard errors agree with R's. Each step solves for
the change in the coefficients, so the next one corrects its rounding error (iterative refinement).

That iteration can diverge, cycle or stall, and its stopping rule takes a stall for convergence. So its
result is checked, and where it is not the maximum, `SafeguardedFit` finds that.
"""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.linalg import blas

from hdda._core.links import Distribution
from hdda._core.threads import single_blas_thread
from hdda._typing import Vector
from hdda.regression.estimate import GlmEstimate, IrlsControl
from hdda.regression.factorization import Factorization, to_scaled
from hdda.regression.problem import GlmProblem, Iterate
from hdda.regression.safeguarded import SafeguardedFit
from hdda.regression.separation import diverging_columns
from hdda.regression.solver import NotFiniteError, solve_again, solve_first

_USUAL = IrlsControl()
_LIMIT = 10 * np.finfo(float).eps


def fit_glm(
    problem: GlmProblem,
    control: IrlsControl = _USUAL,
    *,
    start: Vector | None = None,
    eta: Vector | None = None,
    warm: bool = False,
) -> GlmEstimate:
    """Maximise the likelihood, starting from a linear predictor, from coefficients, or from the response.

    ``warm`` says that the start is the maximum of a nearby problem, and as good as the usual one.
    A limit on the iterations below the usual one is taken as a request for that iterate.
    """
    if not problem.columns.design.n_columns:
        return _without_coefficients(problem, control)
    with single_blas_thread(problem.work, up_to=np.inf):
        estimate = _start_and_iterate(problem, control, start, eta)
        if estimate is not None and _can_stand(estimate, usual_start=warm or (start is None and eta is None)):
            return estimate
        return _best_fit(SafeguardedFit(problem, control), estimate)


def _can_stand(estimate: GlmEstimate, usual_start: bool) -> bool:
    """Whether the iteration reached the maximum, was cut short on request, or had no maximum to reach."""
    problem = estimate.problem
    if not estimate.converged:
        if estimate.control.max_iterations < _USUAL.max_iterations:
            return True
        is_binomial = problem.family.distribution == Distribution.BINOMIAL
        steady = is_binomial and usual_start and estimate.descended and not estimate.halvings
        return steady and not _has_capped_rows(estimate) and len(diverging_columns(estimate)) > 0
    if estimate.boundary or not _is_stationary(estimate) or _has_capped_rows(estimate):
        return False
    if not problem.family.has_one_maximum:
        # Only a steady descent from the response itself is trusted to have found the best of several maxima.
        steady = all(later <= earlier * (1 + 1e-8) for earlier, later in pairwise(estimate.deviances))
        return usual_start and steady and not estimate.halvings
    # The weights at a poor start can make a column seem aliased.
    is_full_rank = estimate.rank == len(estimate.scaled_coef)
    return usual_start or is_full_rank or estimate.rank >= SafeguardedFit(problem, estimate.control).rank


def _is_stationary(estimate: GlmEstimate) -> bool:
    """Whether a further step promises next to nothing. The last one usually shows that, at no cost."""
    problem, factorization = estimate.problem, estimate.factorization
    tolerance = 10 * max(estimate.control.epsilon, 1e-12)
    last_step = estimate.scaled_coef - estimate.previous.scaled_coef
    if estimate.previous.eta is None and _promise(factorization, last_step) <= tolerance * estimate.deviance:
        return True
    promise = _promise(*solve_again(problem, problem.evaluate(estimate.scaled_coef), factorization))
    return promise <= tolerance * (estimate.deviance + problem.deviance_floor())


def _promise(factorization: Factorization, step: Vector) -> float:
    """The fall in deviance that the quadratic model expects from a whole scoring step."""
    return float(blas.dnrm2(factorization.r_factor @ step[factorization.kept])) ** 2 if step.any() else 0.0


def _has_capped_rows(estimate: GlmEstimate) -> bool:
    """Whether a mean at R's limit is far from its response, so that its row has lost its true pull.

    Under the logit and the Poisson's log, the pull is right even there.
    """
    problem = estimate.problem
    if not estimate.point.extreme or (problem.family.is_convex and estimate.converged):
        return False
    capped = (estimate.fitted < _LIMIT) & (problem.y > 0)
    if problem.family.distribution == Distribution.BINOMIAL:
        capped |= (estimate.fitted > 1 - _LIMIT) & (problem.y < 1)
    return bool(capped.any())


def _best_fit(safeguarded: SafeguardedFit, doubted: GlmEstimate | None) -> GlmEstimate:
    """The safeguarded fit, unless R's converged and is as good."""
    found = safeguarded.fit([] if doubted is None else [doubted.scaled_coef])
    if found is None and doubted is None:
        raise ValueError("cannot find valid starting values: no coefficients keep every mean in its range")
    if found is None:
        assert doubted is not None
        return replace(doubted, converged=False)
    if doubted is not None and doubted.converged and doubted.rank == found.rank:
        best, floor = safeguarded.loss(found.scaled_coef), safeguarded.problem.deviance_floor()
        tolerance = 10 * max(doubted.control.epsilon, 1e-12)
        if safeguarded.loss(doubted.scaled_coef) <= best + tolerance * (best + floor):
            return doubted
    return found


def _start_and_iterate(
    problem: GlmProblem, control: IrlsControl, start: Vector | None, eta: Vector | None
) -> GlmEstimate | None:
    """R's iteration, or None where it cannot go on."""
    zeros = np.zeros(problem.columns.design.n_columns)
    last_valid_coef = None
    if eta is None and start is not None:
        last_valid_coef = to_scaled(problem.columns, start)
        eta = problem.linear_predictor(last_valid_coef)
    elif eta is None:
        sizes = problem.prior_weights if problem.trials is None else problem.trials
        eta = problem.family.starting_predictor(problem.y, sizes)
    point = problem.evaluate(zeros, np.ascontiguousarray(eta))
    if not point.valid or math.isnan(point.deviance) or not np.isfinite(eta).all():
        return None
    try:
        factorization, step = solve_first(problem, point, control.tolerance)
    except NotFiniteError:
        return None
    return _iterate(problem, control, point, last_valid_coef, factorization, step)


def _iterate(
    problem: GlmProblem,
    control: IrlsControl,
    previous: Iterate,
    last_valid_coef: Vector | None,
    factorization: Factorization,
    step: Vector,
) -> GlmEstimate | None:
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
        boundary = not point.usable
        if boundary:
            halvings.append(math.isfinite(point.deviance))
            if last_valid_coef is not None:
                point = problem.halve_step(point, last_valid_coef, math.inf, control.max_iterations)
            if not point.usable:
                return None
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
