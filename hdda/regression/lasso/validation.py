"""Cross-validation of a lasso path."""

import threading
from collections.abc import Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, xlogy

from hdda._core.threads import single_blas_thread, thread_count
from hdda._typing import Matrix, Positions, Vector
from hdda.regression.lasso.fit import fit_path
from hdda.regression.lasso.path import Limit, Path
from hdda.regression.lasso.problem import Problem, Settings

_LEAST_PROBABILITY = 1e-5
_TIE = 1e-12


@dataclass(frozen=True)
class HeldOut:
    """A fold's linear predictors, less any offset, along the path that was fitted without it."""

    rows: Positions
    lambdas: Vector
    link: Matrix
    cut_short: Limit | None


def fit_folds(
    x: Matrix, problem: Problem, settings: Settings, folds: Sequence[Positions]
) -> tuple[Path, list[HeldOut]]:
    """The path of all the data, and each fold's predictions. All fits share ``problem``'s copy of ``x``."""
    stopping = threading.Event()

    def checkpoint() -> None:
        if stopping.is_set():
            raise CancelledError

    def hold_out(fold: Positions) -> HeldOut:
        checkpoint()
        path = fit_path(problem.without_rows(fold), settings, checkpoint)
        return HeldOut(fold, path.lambdas, path.solutions.link(x, fold), path.cut_short)

    n_threads = thread_count(4 * problem.z.size)
    with single_blas_thread():
        if n_threads == 1:
            return fit_path(problem, settings), [hold_out(fold) for fold in folds]
        with ThreadPoolExecutor(n_threads) as pool:
            try:
                whole, held_out = (
                    pool.submit(fit_path, problem, settings, checkpoint),
                    pool.map(hold_out, folds),
                )
                return whole.result(), list(held_out)
            finally:
                stopping.set()


def losses(measure: str, logistic: bool, y: Vector, link: Matrix) -> Matrix:
    """Each sample's loss under each predictor. A proportion's errors count for both of its classes."""
    y = y[:, None]
    if not logistic:
        return np.abs(y - link) if measure == "mae" else (y - link) ** 2
    if measure == "class":
        return np.where(link > 0, 1 - y, y)
    p = expit(link)
    if measure != "deviance":
        return 2 * losses(measure, False, y[:, 0], p)
    p = p.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    deviance: Matrix = 2 * (xlogy(y, y) + xlogy(1 - y, 1 - y) - y * np.log(p) - (1 - y) * np.log1p(-p))
    return deviance


def areas_under_curve(y: Vector, weights: Vector, link: Matrix) -> Vector:
    """For each predictor, the weighted chance that a positive outscores a negative; a tie counts half."""
    order = np.argsort(link.T, axis=1)
    scores = np.take_along_axis(link.T, order, axis=1)
    positive, negative = (weights * y)[order], (weights * (1 - y))[order]
    through = np.cumsum(negative, axis=1)
    rises = np.diff(scores, axis=1, prepend=-np.inf, append=np.inf) > 0
    below = np.maximum.accumulate(np.where(rises[:, :-1], through - negative, 0), axis=1)
    not_above = np.minimum.accumulate(np.where(rises[:, 1:], through, np.inf)[:, ::-1], axis=1)[:, ::-1]
    areas: Vector = np.sum(positive * (below + not_above) / 2, axis=1) / (
        positive.sum(axis=1) * through[:, -1]
    )
    return areas


def mean_and_error(values: Matrix, weights: Vector) -> tuple[Vector, Vector]:
    """The weighted mean of each column, and its standard error."""
    shares = weights / weights.sum()
    mean = shares @ values
    unit = np.where(mean > 0, mean, 1)  # the squares of squared errors could overflow
    return mean, unit * np.sqrt(shares @ ((values - mean) / unit) ** 2 / (len(values) - 1))


def best_and_simplest(risk: Vector, error: Vector) -> tuple[int, int]:
    """The first place of least risk, and the first within one standard error of it."""
    rounding = _TIE * abs(risk.min())
    best = int(np.argmax(risk <= risk.min() + rounding))
    return best, int(np.argmax(risk <= risk[best] + error[best] + rounding))
