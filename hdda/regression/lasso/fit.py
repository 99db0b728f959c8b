"""Fit the elastic-net path of Friedman, Hastie and Tibshirani (2010).

With weights w that sum to 1, and s_j the deviation of feature j (or 1), each solution minimises

    sum_i w_i loss(y_i, offset_i + b_0 + x_i'b)
        + lambda sum_j v_j (alpha |s_j b_j| + (1 - alpha) (s_j b_j)^2 / 2c).

The loss is the family's, and c is the deviation of y for the Gaussian family and 1 for the others. With
several responses b_j is a vector, and |b_j| its L1 norm, or if grouped its Euclidean norm.
"""

from dataclasses import replace

import numpy as np

from hdda._core.lasso import Solver
from hdda._core.lasso_trace import Trace
from hdda._core.threads import single_blas_thread, thread_count
from hdda._typing import Matrix, Positions, Vector
from hdda.parallel import checkpoint
from hdda.regression.lasso.families import Family
from hdda.regression.lasso.features import DenseFeatures
from hdda.regression.lasso.loss import Penalty, ScaledLoss
from hdda.regression.lasso.path import Limit, Path, Predictors, Solutions
from hdda.regression.lasso.problem import LassoProblem, PathOptions
from hdda.regression.lasso.ridge import Rotation, rotate
from hdda.regression.lasso.symmetry import centre_across_classes

_MAX_ROTATED = 2000  # samples; the eigenvectors of more would take longer than the sweeps they save
_SMALLEST_ALPHA = 1e-3  # ridge regression has no lambda at which all vanish, and borrows this alpha's


def fit_path(
    problem: LassoProblem,
    family: Family,
    options: PathOptions,
    n_threads: int | None = None,
    *,
    down_to: float = 0.0,
    loss: ScaledLoss | None = None,
) -> Path:
    """Solve for each lambda from the last solution, by default on as many threads as the data repay.

    The path stops at the first lambda below ``down_to``, which is all that an interpolation there needs.
    Paths that differ only in the penalty can share the family's ``loss``.
    """
    n_threads = n_threads or thread_count(problem.n_rows * problem.n_features)
    lambdas = np.full(options.n_lambdas, np.inf) if options.lambdas is None else options.lambdas
    with single_blas_thread():
        loss = loss or family.loss(problem, len(lambdas))
        penalty, penalty_unit = _scaled_penalty(problem, loss, options)
        rotation = _rotation(problem, options, penalty)
        if rotation is None:
            state = loss.start(penalty, options.grouped, n_threads)
        else:
            state = replace(loss, columns=rotation.columns).start(rotation.penalty, False, n_threads)
        solver = Solver(state, 1e-5 * options.tolerance, options.tolerance / 700)
        trace = Trace(
            state, loss.null, loss.saturated, len(lambdas), options, family.gain(options.min_length)
        )
        if options.lambdas is None:
            _follow(solver, trace, lambdas[:1], loss.lambda_unit, penalty_unit, options.alpha)
            residual = loss.null_residual if options.start_at_null else state.residual
            entry = (
                _entry_penalty(loss.columns.gradient(residual, n_threads), penalty, options) / penalty_unit
            )
            lambdas = _lambda_sequence(loss.lambda_unit * entry, problem, options)
        needed = lambdas[: np.count_nonzero(lambdas >= down_to) + 1]
        _follow(solver, trace, needed, loss.lambda_unit, penalty_unit, options.alpha)
        used, scaled_coef, passes = trace.in_use(), trace.solutions, solver.passes
        explained, cut_short = np.array(trace.explained)[: trace.length], _limit_passed(trace)
        del solver, state, trace  # with millions of features they hold as much memory as the result
        responses = _by_response(used, scaled_coef, len(problem.y), rotation)
        if len(responses) > 1:
            responses = centre_across_classes(responses, penalty, options, lambdas)
        solutions = _in_data_units(responses, problem, loss)
    total_weight = float(problem.weights.sum())
    return Path(
        lambdas=lambdas[: len(explained)],
        solutions=solutions,
        explained=explained,
        null_deviance=2 * (loss.null - loss.saturated) * loss.unit * loss.lambda_unit * total_weight,
        passes=passes,
        cut_short=cut_short,
    )


def _scaled_penalty(problem: LassoProblem, loss: ScaledLoss, options: PathOptions) -> tuple[Penalty, float]:
    """The penalty, and the number that its lasso weights were divided by, and its ridge weights twice."""
    lasso_weight, ridge_weight, lower, upper = np.zeros((4, problem.n_features + 1))
    lower[:-1] = np.where(problem.spread > 0, options.lower * problem.scale / loss.unit, 0)
    upper[:-1] = np.where(problem.spread > 0, options.upper * problem.scale / loss.unit, 0)
    size = problem.spread if options.standardize else 1 / problem.scale
    size = np.where((lower < upper)[:-1], size, 0)
    unit = float(size.max()) or 1.0
    lasso_weight[:-1] = options.penalty * size / unit
    ridge_weight[:-1] = lasso_weight[:-1] * size / unit
    if problem.intercept:
        lower[-1], upper[-1] = -np.inf, np.inf
    return Penalty(lasso_weight, ridge_weight, lower, upper), unit


def _rotation(problem: LassoProblem, options: PathOptions, penalty: Penalty) -> Rotation | None:
    """The smaller problem that stands in for a wide ridge regression."""
    if (
        options.alpha == 0
        and isinstance(problem.features, DenseFeatures)
        and problem.n_rows <= _MAX_ROTATED
        and np.count_nonzero(penalty.ridge_weight) > 2 * len(problem.weights)
        and min(options.max_nonzero, options.max_used) >= problem.n_features
        and np.isinf(np.array([penalty.lower, penalty.upper])[:, penalty.lower < penalty.upper]).all()
    ):
        return rotate(problem.features.z, problem.shares, penalty)
    return None


def _follow(
    solver: Solver, trace: Trace, lambdas: Vector, lambda_unit: float, penalty_unit: float, alpha: float
) -> None:
    """Solve for the ``lambdas`` that ``trace`` lacks, until it ends."""
    with np.errstate(over="ignore"):
        l1 = lambdas / lambda_unit * penalty_unit
        l2 = l1 * penalty_unit
    checkpoint()
    while not solver.follow(trace, l1, l2, alpha):
        checkpoint()


def _limit_passed(trace: Trace) -> Limit | None:
    if trace.too_many_passes:
        return "max_passes"
    return "max_used" if trace.too_many_used else None


def _entry_penalty(gradient: Matrix, penalty: Penalty, options: PathOptions) -> float:
    """The least lasso penalty at which every penalised coefficient is zero."""
    pull = np.linalg.norm(gradient, axis=0) if options.grouped else np.abs(gradient).max(axis=0)
    penalised = penalty.lasso_weight > 0
    return float(np.max(pull[penalised] / penalty.lasso_weight[penalised], initial=0))


def _lambda_sequence(entry: float, problem: LassoProblem, options: PathOptions) -> Vector:
    """Equal steps in log lambda, from the value at which the first feature enters."""
    ratio = options.min_ratio or (0.01 if problem.n_rows < problem.n_features else 1e-4)
    steps = np.arange(options.n_lambdas) / max(options.n_lambdas - 1, 1)
    lambdas: Vector = entry / max(options.alpha, _SMALLEST_ALPHA) * ratio**steps
    return lambdas


def _by_response(
    used: Positions, scaled_coef: list[Vector], n_responses: int, rotation: Rotation | None
) -> list[tuple[Positions, Matrix]]:
    """For each response, the columns that it uses and their coefficients. Frees ``scaled_coef``."""
    responses = []
    for response in range(n_responses):
        own = np.flatnonzero(used % n_responses == response)
        table = np.zeros((len(scaled_coef), len(own)))
        for step, values in enumerate(scaled_coef):
            known = values if n_responses == 1 else values[own[own < len(values)]]
            table[step, : len(known)] = known
        columns = used[own] // n_responses
        responses.append(rotation.restore(columns, table.T) if rotation else (columns, table.T))
    scaled_coef.clear()
    return responses


def _in_data_units(
    responses: list[tuple[Positions, Matrix]], problem: LassoProblem, loss: ScaledLoss
) -> Solutions:
    predictors = []
    for (columns, scaled_coef), origin in zip(responses, loss.origin, strict=True):
        is_feature = columns < problem.n_features
        features, coefficients = columns[is_feature], scaled_coef[is_feature]
        coefficients *= loss.unit / problem.scale[features, None]
        constant = origin + loss.unit * scaled_coef[~is_feature].sum(axis=0)
        intercepts = constant - problem.features.centre[features] @ coefficients
        predictors.append(Predictors(intercepts, features, coefficients))
    if len(predictors) > 1:  # only the differences between the classes' intercepts matter
        mean = np.mean([each.intercepts for each in predictors], axis=0)
        predictors = [replace(each, intercepts=each.intercepts - mean) for each in predictors]
    return Solutions(tuple(predictors))
