"""Fit the elastic-net path of Friedman, Hastie and Tibshirani (2010).

With weights w that sum to 1, and s_j the deviation of feature j (or 1), each solution minimises

    sum_i w_i loss(y_i, offset_i + b_0 + x_i'b)
        + lambda sum_j v_j (alpha |s_j b_j| + (1 - alpha) (s_j b_j)^2 / 2c).

The loss is half the squared error, with c the deviation of y, or the logistic one, with c = 1.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hdda._core.lasso import Solver
from hdda._core.lasso_state import State
from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Positions, Vector
from hdda.regression.lasso.loss import Loss, logistic_loss, squared_loss
from hdda.regression.lasso.path import Limit, Path, Solutions
from hdda.regression.lasso.problem import Problem, Settings
from hdda.regression.lasso.ridge import rotate

_INFINITE_PENALTY = 9.9e35
_MAX_ROTATED = 2000  # samples; the eigenvectors of more would take longer than the sweeps they save
_SMALLEST_ALPHA = 1e-3  # ridge regression has no lambda at which all vanish, and borrows this alpha's


class _Penalty(NamedTuple):
    """One entry for each feature and a last one for the intercept, on the kernel's scale."""

    lasso_weight: Vector
    ridge_weight: Vector
    lower: Vector
    upper: Vector
    unit: float  # the lasso's weights have been divided by it, and the ridge's by its square


class _Trace(NamedTuple):
    lambdas: Vector
    coefficients: list[Vector]  # each as long as the list of coordinates used by then
    explained: list[float]
    passes: int
    cut_short: Limit | None


def fit_path(problem: Problem, settings: Settings, checkpoint: Callable[[], None] = lambda: None) -> Path:
    """Solve for each lambda from the last solution. ``checkpoint`` is called often, and may raise."""
    with single_blas_thread():
        n_lambdas = settings.n_lambdas if settings.lambdas is None else len(settings.lambdas)
        loss = logistic_loss(problem) if settings.logistic else squared_loss(problem, n_lambdas, checkpoint)
        penalty = _penalty(problem, loss, settings)
        rotation = None
        if _is_wide_ridge(problem, settings, penalty):
            rotation = rotate(loss, penalty.ridge_weight, penalty.lower < penalty.upper, checkpoint)
        state = rotation.state if rotation else loss.start(*penalty[:4])
        trace = _follow_path(state, problem, loss, penalty, settings, checkpoint)
        used = np.array(state.used[: state.n_used])
        beta = np.zeros((len(trace.coefficients), len(used)))
        for row, values in zip(beta, trace.coefficients, strict=True):
            row[: len(values)] = values
        solutions = _in_data_units(
            *(rotation.restore(used, beta.T) if rotation else (used, beta.T)), problem, loss
        )
    null_deviance = 2 * (loss.null - loss.saturated) * loss.unit * loss.unit * float(problem.weights.sum())
    return Path(
        trace.lambdas, solutions, np.array(trace.explained), null_deviance, trace.passes, trace.cut_short
    )


def _penalty(problem: Problem, loss: Loss, settings: Settings) -> _Penalty:
    lasso_weight, ridge_weight, lower, upper = np.zeros((4, len(problem.z)))
    lower[:-1] = np.where(problem.spread > 0, settings.lower * problem.scale / loss.unit, 0)
    upper[:-1] = np.where(problem.spread > 0, settings.upper * problem.scale / loss.unit, 0)
    size = problem.spread if settings.standardize else 1 / problem.scale
    size = np.where((lower < upper)[:-1], size, 0)
    unit = float(size.max()) or 1.0
    lasso_weight[:-1] = settings.penalty * size / unit
    ridge_weight[:-1] = lasso_weight[:-1] * size / unit
    if problem.intercept:
        lower[-1], upper[-1] = -np.inf, np.inf
    return _Penalty(lasso_weight, ridge_weight, lower, upper, unit)


def _is_wide_ridge(problem: Problem, settings: Settings, penalty: _Penalty) -> bool:
    return (
        settings.alpha == 0
        and problem.n_rows <= _MAX_ROTATED
        and np.count_nonzero(penalty.ridge_weight) > 2 * problem.z.shape[1]
        and min(settings.max_nonzero, settings.max_used) >= len(problem.scale)
        and np.isinf(np.array([penalty.lower, penalty.upper])[:, penalty.lower < penalty.upper]).all().item()
    )


def _follow_path(
    state: State,
    problem: Problem,
    loss: Loss,
    penalty: _Penalty,
    settings: Settings,
    checkpoint: Callable[[], None],
) -> _Trace:
    solver = Solver(state, 1e-5 * settings.tolerance, settings.tolerance / 700)
    automatic = settings.lambdas is None
    lambdas = np.full(settings.n_lambdas, np.inf) if settings.lambdas is None else settings.lambdas
    found: list[Vector] = []
    explained: list[float] = []
    cut_short: Limit | None = None
    for step in range(len(lambdas)):
        size = lambdas.item(step) / loss.unit * penalty.unit
        solver.aim(_share(size, settings.alpha), _share(size * penalty.unit, 1 - settings.alpha))
        while not solver.advance() and solver.passes <= settings.max_passes:
            checkpoint()
        checkpoint()
        solution = state.record()
        if solver.passes > settings.max_passes:
            cut_short = "max_passes"
        elif state.n_used > settings.max_used and _features_used(state) > settings.max_used:
            cut_short = "max_used"
        if cut_short:
            break
        found.append(solution)
        explained.append(max(0.0, (loss.null - state.loss) / (loss.null - loss.saturated)))
        if automatic and step == 0:
            lambdas = _lambda_sequence(problem, settings, loss, state, penalty.lasso_weight * penalty.unit)
        elif automatic and step + 1 >= settings.min_length and _has_ended(state, explained, settings):
            break
    return _Trace(lambdas[: len(found)], found, explained, solver.passes, cut_short)


def _share(penalty: float, share: float) -> float:
    return min(penalty * share, _INFINITE_PENALTY) if share else 0.0


def _lambda_sequence(
    problem: Problem, settings: Settings, loss: Loss, state: State, lasso_weight: Vector
) -> Vector:
    """Equal steps in log lambda, from the least value at which every penalised coefficient is zero."""
    gradient = np.abs(loss.z @ (loss.null_residual if settings.start_at_null else state.residual))
    penalised = lasso_weight > 0
    entry = np.max(gradient[penalised] / lasso_weight[penalised], initial=0)
    ratio = settings.min_ratio or (0.01 if problem.n_rows < len(problem.scale) else 1e-4)
    steps = np.arange(settings.n_lambdas) / max(settings.n_lambdas - 1, 1)
    lambdas: Vector = loss.unit * entry / max(settings.alpha, _SMALLEST_ALPHA) * ratio**steps
    return lambdas


def _features_used(state: State) -> int:
    return state.n_used - (len(state.beta) - 1 in np.asarray(state.used[: state.n_used]))


def _has_ended(state: State, explained: list[float], settings: Settings) -> bool:
    least_gain = settings.min_gain * (1.0 if settings.logistic else explained[-1])
    return bool(
        explained[-1] > settings.max_explained
        or (least_gain > 0 and explained[-1] - explained[-2] < least_gain)
        or (state.n_used > settings.max_nonzero and np.count_nonzero(state.beta[:-1]) > settings.max_nonzero)
    )


def _in_data_units(used: Positions, beta: Matrix, problem: Problem, loss: Loss) -> Solutions:
    is_feature = used < len(problem.scale)
    features, coefficients = used[is_feature], beta[is_feature]
    coefficients *= loss.unit / problem.scale[features, None]
    constant = loss.origin + loss.unit * beta[~is_feature].sum(axis=0)
    return Solutions(constant - problem.centre[features] @ coefficients, features, coefficients)
