"""Cross-validation of a lasso path."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda import metrics
from hdda._core.threads import thread_count
from hdda._typing import Array, Matrix, Positions, Vector
from hdda.parallel import Workers, checkpoint, run_tasks
from hdda.regression.lasso.families import Categorical, Family
from hdda.regression.lasso.fit import fit_path
from hdda.regression.lasso.path import Limit, Path, interpolate, locate
from hdda.regression.lasso.problem import LassoProblem, PathOptions

_TIE = 1e-12
_AUC_RESOLUTION = 2.0**-36
_ERRORS = {"mse": metrics.squared_errors, "mae": metrics.absolute_errors}


@dataclass(frozen=True)
class HeldOut:
    """A fold's linear predictors, less any offset, along the path that was fitted without it."""

    rows: Positions
    lambdas: Vector
    link: Array  # (rows, lambdas, responses)
    cut_short: Limit | None

    def link_at(self, lambdas: Vector) -> Array:
        """The linear predictors at the penalties of another path."""
        return interpolate(self.link, locate(lambdas, self.lambdas))

    def link_by_step(self, n_steps: int) -> Array:
        """The linear predictors at the first steps of this path; its last stands for any that it lacks."""
        return self.link[:, np.arange(n_steps).clip(max=len(self.lambdas) - 1)]


def fit_folds(
    x: Any, problem: LassoProblem, family: Family, options: PathOptions, folds: Sequence[Positions]
) -> tuple[Path, list[HeldOut]]:
    """The path of all the data, and each fold's predictions. All fits share ``problem``'s copy of ``x``."""

    def fit(_: None, fold: Positions | None) -> Any:
        checkpoint()
        if fold is None:
            return fit_path(problem, family, options, n_threads=1)
        path = fit_path(problem.without_rows(fold), family, options, n_threads=1)
        return HeldOut(fold, path.lambdas, path.solutions.link(x[fold]), path.cut_short)

    workers = Workers(threads=thread_count(4 * problem.y.size * problem.n_features), progress=False)
    whole, *held_out = run_tasks(fit, None, [None, *folds], workers)
    return whole, held_out


def row_losses(measure: str, family: Family, y: Matrix, link: Array) -> Matrix:
    """Each row's ``"deviance"``, ``"class"``, ``"mse"`` or ``"mae"`` under each solution.

    The errors of probabilities add over the classes, of which the binomial has two.
    """
    if measure == "deviance":
        return family.deviances(y, link)
    if not isinstance(family, Categorical):
        return _ERRORS[measure](y[:, 0], family.mean(link)[..., 0])
    y = family.by_class(y)
    if measure == "class":
        return 1 - np.take_along_axis(y, family.best_class(link), axis=1)
    means = family.by_class(family.mean(link))
    losses: Matrix = np.sum([_ERRORS[measure](y[:, k], means[..., k]) for k in range(y.shape[1])], axis=0)
    return losses


def path_scores(measure: str, family: Family, y: Matrix, link: Array, weights: Vector) -> Vector:
    """The weighted mean of `row_losses` for each solution, or its ``"auc"``."""
    if measure == "auc":
        # Equal rows must tie, though BLAS rounds each according to its place.
        step = _AUC_RESOLUTION * np.abs(link[..., 0]).max(axis=0, initial=1e-100)
        scores: Vector = metrics.auc(y[:, 0], np.round(link[..., 0] / step), weights)
    else:
        scores = metrics.mean_loss(row_losses(measure, family, y, link), weights)
    return scores


def mean_and_error(values: Matrix, weights: Vector) -> tuple[Vector, Vector]:
    """The weighted mean of each column, and its standard error."""
    shares = weights / weights.sum()
    mean = shares @ values
    unit = np.where(mean > 0, mean, 1)  # the squares of squared errors could overflow
    return mean, unit * np.sqrt(shares @ ((values - mean) / unit) ** 2 / (len(values) - 1))


def best_and_simplest(risk: Vector, error: Vector) -> tuple[int, int]:
    """The first place of least risk, and the first within one standard error of it."""
    rounding = _TIE * abs(np.nanmin(risk))
    best = int(np.argmax(risk <= np.nanmin(risk) + rounding))
    return best, int(np.argmax(risk <= risk[best] + error[best] + rounding))
