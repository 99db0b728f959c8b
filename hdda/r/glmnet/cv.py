"""R's ``cv.glmnet``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions, Vector
from hdda.conditions import quoted, warn
from hdda.folds import folds_from_ids, shuffled_fold_ids
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.inputs.features import check_paired
from hdda.inputs.vectors import read_numbers
from hdda.model import Call
from hdda.printing.coefficients import format_anova
from hdda.printing.printable import Printable
from hdda.r.glmnet.fit import GlmnetFit, log_axis, report_shortfall
from hdda.r.glmnet.path import DEFAULTS, glmnet, read_call
from hdda.r.glmnet.sample import Sample
from hdda.regression.lasso.path import interpolate, locate
from hdda.regression.lasso.validation import (
    HeldOut,
    areas_under_curve,
    best_and_simplest,
    fit_folds,
    losses,
    mean_and_error,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MEASURES = ("default", "mse", "deviance", "class", "auc", "mae", "C")
# The first of each is the family's default.
_GAUSSIAN = {"mse": "Mean-Squared Error", "deviance": "Mean-squared Error", "mae": "Mean Absolute Error"}
_BINOMIAL = {
    "deviance": "Binomial Deviance",
    "class": "Misclassification Error",
    "auc": "AUC",
    "mse": "Mean-Squared Error",
    "mae": "Mean Absolute Error",
}


@dataclass(frozen=True, repr=False, eq=False)
class CvGlmnet(Printable):
    """A path with its cross-validated error.

    Attributes
    ----------
    glmnet_fit : GlmnetFit
        The path of all the data.
    lambda_, cvm, cvsd, cvup, cvlo, nzero : array
        Each penalty; the measure, its standard error, their sum and difference; the features in use.
    lambda_min, lambda_1se : float
        The best penalty, and the largest within one standard error of it.
    index : Series
        Their positions in ``lambda_``, from 0. The printout counts from 1, as R's does.
    name : str
        The measure.
    foldid : array
        Each row's fold, from 1.
    fit_preval : DataFrame or None
        With ``keep``, each row's linear predictors from the fit without its fold.
    """

    glmnet_fit: GlmnetFit
    cvm: Vector
    cvsd: Vector
    chosen: tuple[int, int]
    name: str
    foldid: Positions
    fit_preval: pd.DataFrame | None
    call: str

    @property
    def lambda_(self) -> Vector:
        return self.glmnet_fit.lambda_

    @property
    def nzero(self) -> Positions:
        return self.glmnet_fit.df

    @property
    def cvup(self) -> Vector:
        return self.cvm + self.cvsd

    @property
    def cvlo(self) -> Vector:
        return self.cvm - self.cvsd

    @property
    def lambda_min(self) -> float:
        return float(self.lambda_[self.chosen[0]])

    @property
    def lambda_1se(self) -> float:
        return float(self.lambda_[self.chosen[1]])

    @property
    def index(self) -> pd.Series:
        return pd.Series(self.chosen, ["min", "1se"], name="Lambda")

    def coef(self, s: Any = "lambda.1se", **options: Any) -> pd.DataFrame:
        """The coefficients at ``"lambda.1se"``, ``"lambda.min"`` or given penalties; see `GlmnetFit.coef`."""
        return self.glmnet_fit.coef(self._penalties(s), **options)

    def predict(self, newx: Any = None, s: Any = "lambda.1se", *arguments: Any, **options: Any) -> Any:
        """Predict at ``"lambda.1se"``, ``"lambda.min"`` or given penalties; see `GlmnetFit.predict`."""
        return self.glmnet_fit.predict(newx, self._penalties(s), *arguments, **options)

    def _penalties(self, s: Any) -> Any:
        if not isinstance(s, str):
            return s
        name = match_arg(s, ("lambda.1se", "lambda.min"), "s")
        return {name: self.lambda_min if name == "lambda.min" else self.lambda_1se}

    def plot(self, sign_lambda: int = -1, ax: Axes | None = None) -> Axes:
        """Draw the measure with its standard errors against ``sign_lambda`` times the log of the penalty."""
        from hdda.plots.curves import plot_cv_curves

        grid, xlabel = log_axis(self.lambda_, sign_lambda)
        shown = np.isfinite(grid)
        marks = zip(("lambda.min", "lambda.1se"), self.chosen, strict=True)
        return plot_cv_curves(
            grid[shown],
            {self.name: self.cvm[shown]},
            xlabel=xlabel,
            ylabel=self.name,
            se=self.cvsd[shown],
            sizes=self.nzero[shown],
            marks={name: grid[place] for name, place in marks if shown[place]},
            ax=ax,
        )

    def __str__(self) -> str:
        rows = [[self.lambda_[k], k + 1, self.cvm[k], self.cvsd[k], self.nzero[k]] for k in self.chosen]
        names = ["Lambda", "Index", "Measure", "SE", "Nonzero"]
        table = format_anova(
            rows, ["min", "1se"], names, ["measure", "count", "measure", "measure", "count"], digits=4
        )
        return f"\nCall:  {self.call} \n\nMeasure: {self.name} \n\n{table}"


def cv_glmnet(
    x: Any,
    y: Any = None,
    weights: Any = None,
    offset: Any = None,
    lambda_: Any = None,
    type_measure: str = "default",
    nfolds: int = 10,
    foldid: Any = None,
    alignment: str = "lambda",
    grouped: bool = True,
    keep: bool = False,
    parallel: bool = False,
    **options: Any,
) -> CvGlmnet:
    """Choose the penalty of `glmnet` by cross-validation.

    Parameters
    ----------
    x, y, weights, offset, lambda_
        As for `glmnet`.
    type_measure : {"default", "mse", "mae", "deviance", "class", "auc"}
        The default is ``"mse"`` for the Gaussian family and ``"deviance"`` for the binomial.
    nfolds : int
        The folds are drawn as R draws them, so `set_seed` gives R's.
    foldid : vector, optional
        The fold of each row that is used, from 1.
    alignment : {"lambda", "fraction"}
        Match the folds' paths by penalty, or step by step.
    grouped : bool
        Take the standard error between folds, and not between rows.
    keep : bool
        Keep the held-out linear predictors.
    parallel : bool
        Has no bearing on the result: the folds of large data always share the cores.
    **options
        Any other argument of `glmnet`, such as ``family``, ``alpha`` or ``data``.

    Returns
    -------
    CvGlmnet

    Examples
    --------
    >>> from hdda import datasets, predict, set_seed
    >>> x, y = datasets.singh2002()
    >>> set_seed(1)
    >>> fit = cv_glmnet(x, y, family="binomial", type_measure="class")
    >>> predict(fit, x, s="lambda.min", type="class").columns.tolist()
    ['lambda.min']
    """
    if unknown := set(options) - set(DEFAULTS):
        raise TypeError(f"cv_glmnet() does not support the argument {quoted(sorted(unknown))}")
    arguments = DEFAULTS | {
        "x": x,
        "y": y,
        "weights": weights,
        "offset": offset,
        "lambda_": lambda_,
        **options,
    }
    sample, settings = read_call(arguments)
    if settings.lambdas is not None and len(settings.lambdas) < 2:
        raise ValueError("Need more than one value of lambda for cv.glmnet")
    check_flag(parallel, "parallel")
    by_step = _aligns_by_step(alignment, lambda_)
    ids = _read_folds(sample, nfolds, foldid)
    folds = folds_from_ids(ids)
    _check_folds(sample, ids, folds)
    measure = _read_measure(type_measure, settings.logistic, len(ids) / len(folds))
    path, held_out = fit_folds(sample.x, sample.problem(), settings, folds)
    fit = GlmnetFit.of(path, sample, settings, str(Call.of(glmnet, arguments, sample.data)))
    for fold in held_out:
        report_shortfall(fold, settings)
    link = _aligned_links(sample, held_out, path.lambdas, by_step)
    cvm, cvsd = _score(sample, folds, link, measure, check_flag(grouped, "grouped"))
    chosen = best_and_simplest(-cvm if measure == "auc" else cvm, cvsd)
    kept = pd.DataFrame(link, sample.index, fit.steps, copy=False) if check_flag(keep, "keep") else None
    call = str(Call.of(cv_glmnet, locals(), sample.data))
    return CvGlmnet(
        fit, cvm, cvsd, chosen, (_BINOMIAL if settings.logistic else _GAUSSIAN)[measure], ids, kept, call
    )


def _aligns_by_step(alignment: Any, lambdas: Any) -> bool:
    by_step = match_arg(alignment, ("lambda", "fraction"), "alignment") == "fraction"
    if by_step and lambdas is not None:
        warn(
            "fraction of path alignment not available if lambda given as argument; "
            "switched to alignment=`lambda`"
        )
    return by_step and lambdas is None


def _read_folds(sample: Sample, nfolds: Any, foldid: Any) -> Positions:
    if foldid is None:
        return shuffled_fold_ids(len(sample.x), check_count(nfolds, "nfolds", 3))
    check_paired(sample.x.shape[:1], sample.index, foldid, ("x", "foldid"))
    ids = read_numbers(foldid, "foldid", high=2**31)
    if ids.min() < 1 or (ids % 1).any():
        raise ValueError("foldid must hold whole numbers that count from 1")
    return ids.astype(np.intp)


def _check_folds(sample: Sample, ids: Positions, folds: list[Positions]) -> None:
    """Every fold must leave a response that varies."""
    if len(folds) < 3:
        raise ValueError("nfolds and foldid must give at least 3 folds; nfolds=10 recommended")
    y = sample.y if sample.labels or sample.offset is None else sample.y - sample.offset
    weighted = sample.weights > 0
    for fold in folds:
        left = y[(ids != ids[fold[0]]) & weighted]
        if not len(left) or (np.ptp(left) == 0 and (sample.intercept or sample.labels)):
            raise ValueError(f"y is constant without fold {ids[fold[0]]}; choose other folds with foldid")


def _read_measure(given: Any, logistic: bool, rows_per_fold: float) -> str:
    available = list(_BINOMIAL if logistic else _GAUSSIAN)
    measure = match_arg(given, _MEASURES, "type_measure")
    if measure not in ("default", *available):
        family = "Binomial" if logistic else "Gaussian"
        warn(
            f"Only {', '.join(available)} available as type.measure for {family} models; "
            f"{available[0]} used instead"
        )
    elif measure == "auc" and rows_per_fold < 10:
        warn(
            "Too few (< 10) observations per fold for type.measure='auc' in cv.lognet; changed to "
            "type.measure='deviance'. Alternatively, use smaller value for nfolds"
        )
    elif measure != "default":
        return measure
    return available[0]


def _aligned_links(sample: Sample, held_out: list[HeldOut], lambdas: Vector, by_step: bool) -> Matrix:
    link = np.empty((len(sample.x), len(lambdas)))
    for fold in held_out:
        steps = np.arange(len(lambdas), dtype=float).clip(max=len(fold.lambdas) - 1)
        link[fold.rows] = interpolate(fold.link, steps if by_step else locate(lambdas, fold.lambdas))
    return link if sample.offset is None else link + sample.offset[:, None]


def _score(
    sample: Sample, folds: list[Positions], link: Matrix, measure: str, grouped: bool
) -> tuple[Vector, Vector]:
    y, w, logistic = sample.y, sample.weights, sample.labels is not None
    if measure == "auc":
        folds = [fold for fold in folds if w[fold] @ y[fold] > 0 and w[fold] @ (1 - y[fold]) > 0]
        scores = [areas_under_curve(y[fold], w[fold], link[fold]) for fold in folds]
    elif grouped and len(y) >= 3 * len(folds):
        folds = [fold for fold in folds if w[fold].any()]
        scores = [w[fold] @ losses(measure, logistic, y[fold], link[fold]) / w[fold].sum() for fold in folds]
    else:
        if grouped:
            warn("Option grouped=FALSE enforced in cv.glmnet, since < 3 observations per fold")
        return mean_and_error(losses(measure, logistic, y, link), w)
    if len(folds) < 2:
        raise ValueError(f'fewer than two folds can be scored by type_measure="{measure}"')
    return mean_and_error(np.array(scores), np.array([w[fold].sum() for fold in folds]))
