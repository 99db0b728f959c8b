"""R's ``cv.glmnet``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Array, Positions, Vector
from hdda.conditions import quoted, warn
from hdda.folds import Folds, folds_from_ids, shuffled_fold_ids, training_rows
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.inputs.features import check_paired
from hdda.inputs.leakage import check_no_class_lost, check_response_unused
from hdda.inputs.subjects import REPEATED_MEASURES, subjects_in
from hdda.inputs.vectors import read_numbers
from hdda.model import ON_RESPONSE_SCALE, Call, Model
from hdda.printing.coefficients import format_anova
from hdda.r.glmnet.fit import GlmnetFit, log_axis, report_shortfall
from hdda.r.glmnet.measures import MEASURES, read_measure
from hdda.r.glmnet.path import DEFAULTS, glmnet, read_call
from hdda.r.glmnet.results import value_table
from hdda.r.glmnet.sample import Sample
from hdda.regression.lasso.families import Gaussian, Multinomial
from hdda.regression.lasso.validation import (
    best_and_simplest,
    fit_folds,
    mean_and_error,
    path_scores,
    row_losses,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ASK_FOR_FOLDS = (
    "pass a foldid that gives each subject's rows one fold, such as pd.factorize(subject)[0] % 10 + 1, "
    "or any foldid if the rows are independent"
)


@dataclass(frozen=True, eq=False)
class _HeldOutRows:
    foldid: Positions
    fit_preval: Any


@dataclass(frozen=True, repr=False, eq=False)
class CvGlmnet(Model[_HeldOutRows]):
    """A path with its cross-validated error.

    Attributes
    ----------
    glmnet_fit : GlmnetFit
        The path of all the data.
    lambda_, cvm, cvsd, cvup, cvlo, nzero : array
        Each penalty; the measure, its standard error, their sum and difference; the features in use,
        which for the multinomial family is the median over the classes or, if grouped, includes the
        intercept, as in R.
    lambda_min, lambda_1se : float
        The best penalty, and the largest within one standard error of it.
    index : Series
        Their positions in ``lambda_``, from 0. The printout counts from 1, as R's does.
    name : str
        The measure.
    foldid : array
        Each row's fold, from 1.
    fit_preval : DataFrame, array or None
        With ``keep``, each row's linear predictors from the fit without its fold. For the multinomial
        family they are an array of rows by classes by penalties.
    """

    _on_response_scale = ON_RESPONSE_SCALE
    glmnet_fit: GlmnetFit
    cvm: Vector
    cvsd: Vector
    name: str
    _chosen: tuple[int, int]

    @property
    def foldid(self) -> Positions:
        return self._kept.foldid

    @property
    def fit_preval(self) -> Any:
        return self._kept.fit_preval

    @property
    def lambda_(self) -> Vector:
        return self.glmnet_fit.lambda_

    @property
    def nzero(self) -> Positions:
        by_class = self.glmnet_fit.dfmat
        if by_class is None:
            return self.glmnet_fit.df
        if self.glmnet_fit.grouped:
            return self.glmnet_fit.df + 1  # as in R, the intercepts count as a group
        sizes: Positions = np.ceil(np.median(by_class, axis=0)).astype(np.intp)
        return sizes

    @property
    def cvup(self) -> Vector:
        return self.cvm + self.cvsd

    @property
    def cvlo(self) -> Vector:
        return self.cvm - self.cvsd

    @property
    def lambda_min(self) -> float:
        return float(self.lambda_[self._chosen[0]])

    @property
    def lambda_1se(self) -> float:
        return float(self.lambda_[self._chosen[1]])

    @property
    def index(self) -> pd.Series:
        return pd.Series(self._chosen, ["min", "1se"], name="Lambda")

    def coef(self, s: Any = "lambda.1se", **options: Any) -> Any:
        """The coefficients at ``"lambda.1se"``, ``"lambda.min"`` or given penalties; see `GlmnetFit.coef`."""
        return self.glmnet_fit.coef(self._penalties(s), **options)

    def predict(self, newx: Any = None, s: Any = "lambda.1se", *arguments: Any, **options: Any) -> Any:
        """Predict at ``"lambda.1se"``, ``"lambda.min"`` or given penalties; see `GlmnetFit.predict`."""
        return self.glmnet_fit.predict(newx, self._penalties(s), *arguments, **options)

    def _prediction_table(self, newdata: Any) -> pd.DataFrame:
        if isinstance(self.glmnet_fit._family, Multinomial):
            return self.glmnet_fit._class_table(newdata, self.lambda_1se)
        return super()._prediction_table(newdata)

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
        marks = zip(("lambda.min", "lambda.1se"), self._chosen, strict=True)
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
        rows = [[self.lambda_[k], k + 1, self.cvm[k], self.cvsd[k], self.nzero[k]] for k in self._chosen]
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
        The default is ``"mse"`` for the Gaussian family and ``"deviance"`` for the others. ``"class"``
        needs classes, and ``"auc"`` the binomial family.
    nfolds : int
        The folds are drawn as R draws them, so `set_seed` gives R's. Copies of a row, from a bootstrap draw
        or `upSample`, share its fold. A column that names repeated subjects is an error that asks for
        ``foldid``.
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
    >>> predict(fit, x, s="lambda.min", type="class").shape
    (102,)
    """
    given = dict(locals())
    if unknown := set(options) - set(DEFAULTS):
        raise TypeError(f"cv_glmnet() does not support the argument {quoted(sorted(unknown))}")
    arguments = DEFAULTS | {name: given[name] for name in DEFAULTS if name in given} | options
    sample, path_options = read_call(arguments)
    if path_options.lambdas is not None and len(path_options.lambdas) < 2:
        raise ValueError("Need more than one value of lambda for cv.glmnet")
    check_flag(parallel, "parallel")
    by_step = _aligns_by_step(alignment, lambda_)
    if sample.data.frame is not None:
        check_response_unused(sample.data.frame.encoding.terms)
    if sample.has_labels:
        check_no_class_lost(sample.data.frame)
    ids = _draw_folds(sample, x, nfolds) if foldid is None else _read_folds(sample, foldid)
    folds = folds_from_ids(ids)
    _check_folds(sample, ids, folds)
    measure = read_measure(type_measure, sample.family, len(ids) / len(folds))
    path, held_out = fit_folds(sample.data.x, sample.problem(), sample.family, path_options, folds)
    fit = GlmnetFit._of(Call.of(glmnet, arguments, sample.data), sample, path_options, path)
    link = np.moveaxis(np.empty((sample.y.shape[1], len(ids), len(path.lambdas))), 0, -1)
    for fold in held_out:
        report_shortfall(fold, path_options)
        link[fold.rows] = fold.link_by_step(len(path.lambdas)) if by_step else fold.link_at(path.lambdas)
    if sample.offset is not None:
        link += sample.offset[:, None]
    cvm, cvsd = _score(sample, folds, link, measure, check_flag(grouped, "grouped"))
    kept = (
        value_table(link, sample.classes, sample.data.index, fit._steps) if check_flag(keep, "keep") else None
    )
    return CvGlmnet(
        _call=Call.of(cv_glmnet, given, sample.data),
        _blueprint=sample.data.blueprint,
        _training=_HeldOutRows(ids, kept),
        glmnet_fit=fit,
        cvm=cvm,
        cvsd=cvsd,
        name=MEASURES[sample.family.name][measure],
        _chosen=best_and_simplest(-cvm if measure == "auc" else cvm, cvsd),
    )


def _aligns_by_step(alignment: Any, lambdas: Any) -> bool:
    by_step = match_arg(alignment, ("lambda", "fraction"), "alignment") == "fraction"
    if by_step and lambdas is not None:
        warn(
            "fraction of path alignment not available if lambda given as argument; "
            "switched to alignment=`lambda`"
        )
    return by_step and lambdas is None


def _draw_folds(sample: Sample, x: Any, nfolds: Any) -> Positions:
    """R's folds, of the original rows if some are copies."""
    data, count = sample.data, check_count(nfolds, "nfolds", 3)
    labels = data.labels.codes if sample.has_labels else None
    copies = subjects_in(data, x, labels, _ASK_FOR_FOLDS, REPEATED_MEASURES)
    if copies is None:
        return shuffled_fold_ids(len(sample.y), count)
    return shuffled_fold_ids(copies.max() + 1, count)[copies]


def _read_folds(sample: Sample, foldid: Any) -> Positions:
    check_paired(sample.y.shape[:1], sample.data.index, foldid, ("x", "foldid"))
    ids = read_numbers(foldid, "foldid", high=2**31)
    if ids.min() < 1 or (ids % 1).any():
        raise ValueError("foldid must hold whole numbers that count from 1")
    return ids.astype(np.intp)


def _check_folds(sample: Sample, ids: Positions, folds: Folds) -> None:
    """Every fold must leave a response that varies, with every class."""
    if len(folds) < 3:
        raise ValueError("nfolds and foldid must give at least 3 folds; nfolds=10 recommended")
    y, is_gaussian = sample.y, isinstance(sample.family, Gaussian)
    y = y - sample.offset if is_gaussian and sample.offset is not None else y
    must_vary = sample.classes is not None or (sample.intercept and (is_gaussian or sample.offset is None))
    for fold in folds:
        rows = training_rows(fold, len(y))
        left, remedy = (
            y[rows[sample.weights[rows] > 0]],
            f"fold {ids[fold[0]]}; choose other folds with foldid",
        )
        if not len(left) or (must_vary and (left == left[0]).all()):
            raise ValueError(f"y is constant without {remedy}")
        if sample.classes and isinstance(sample.family, Multinomial) and not left.any(axis=0).all():
            raise ValueError(
                f"class '{sample.classes.levels[left.any(axis=0).argmin()]}' has no rows without {remedy}"
            )


def _score(sample: Sample, folds: Folds, link: Array, measure: str, grouped: bool) -> tuple[Vector, Vector]:
    y, w = sample.y, sample.weights
    if measure == "auc":
        folds = [fold for fold in folds if w[fold] @ y[fold, 0] > 0 and w[fold] @ (1 - y[fold, 0]) > 0]
    elif grouped and len(y) >= 3 * len(folds):
        folds = [fold for fold in folds if w[fold].any()]
    else:
        if grouped:
            warn("Option grouped=FALSE enforced in cv.glmnet, since < 3 observations per fold")
        return mean_and_error(row_losses(measure, sample.family, y, link), w)
    if len(folds) < 2:
        raise ValueError(f'fewer than two folds can be scored by type_measure="{measure}"')
    scores = [path_scores(measure, sample.family, y[fold], link[fold], w[fold]) for fold in folds]
    return mean_and_error(np.array(scores), np.array([w[fold].sum() for fold in folds]))
