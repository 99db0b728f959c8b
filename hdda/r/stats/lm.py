"""R's ``lm``."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Vector
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.printing.calls import format_call
from hdda.r.stats import influence, intervals, prediction, printouts, to_statsmodels
from hdda.r.stats.families import gaussian
from hdda.r.stats.likelihood import LogLik
from hdda.r.stats.mlm import MlmFit
from hdda.r.stats.regression_fit import RegressionFit, check_rank, complete_frame, keep_arguments
from hdda.r.stats.response import numeric_response
from hdda.r.stats.summaries import LmSummary, summarise_lm
from hdda.regression.design import Design
from hdda.regression.families import GAUSSIAN
from hdda.regression.least_squares import TOLERANCE, LeastSquaresEstimate, fit_another, fit_least_squares
from hdda.regression.problem import Problem


def lm(
    formula: str,
    data: Any,
    subset: Any = None,
    weights: Any = None,
    na_action: str = "na.omit",
    *,
    singular_ok: bool = True,
    contrasts: Any = None,
    offset: Any = None,
    tol: float | None = None,
) -> LmFit | MlmFit:
    """Fit a linear model by least squares, as R's ``lm`` does.

    Parameters
    ----------
    formula : str
        In R's syntax.
    data : DataFrame or mapping
    subset, weights, offset : array_like or str, optional
        One value for each row, or an R expression over ``data``. ``subset`` must be logical.
    na_action : {"na.omit", "na.exclude", "na.fail"}
    singular_ok : bool
        Whether a column that depends on earlier ones gets NaN rather than an error.
    contrasts : dict, optional
        By factor, such as ``{"dose": "contr.sum"}``.
    tol : float, optional
        A column is aliased if earlier ones explain all but this part of it. The default is 1e-7.

    Returns
    -------
    LmFit
        Or an `MlmFit`, if the response has several columns.

    Examples
    --------
    >>> fit = lm("y ~ x", data={"x": [1, 2, 3, 4], "y": [3.1, 4.9, 7.2, 8.8]})
    >>> fit.coef().round(2).to_dict()
    {'(Intercept)': 1.15, 'x': 1.94}
    """
    options = {"subset": subset, "weights": weights, "offset": offset, "contrasts": contrasts}
    frame = complete_frame(formula, data, na_action, options)
    arguments = keep_arguments(
        frame, formula=formula, **options, na_action=na_action, singular_ok=singular_ok, tol=tol
    )
    response = numeric_response(frame)
    first, *others = [response] if response.ndim == 1 else response.T
    problem = Problem.of(frame.design(), first, GAUSSIAN, frame.weights, frame.offset)
    estimate = fit_least_squares(problem, TOLERANCE if tol is None else check_number(tol, "tol", 0, 1))
    check_rank(frame, estimate, singular_ok)
    fit = LmFit(frame, arguments, gaussian(), estimate)
    if not others:
        return fit
    fits = (fit, *(replace(fit, estimate=fit_another(estimate, y)) for y in others))
    return MlmFit(frame.response_columns, fits)


@dataclass(frozen=True, eq=False, repr=False)
class LmFit(RegressionFit[LeastSquaresEstimate]):
    """A fitted linear model. R's fields are attributes, and R's generics are methods."""

    @property
    def call(self) -> str:
        """The call, as it is echoed in print."""
        shown = ("formula", "data", "subset", "weights", "offset")
        return format_call("lm", **{name: self.arguments.get(name) for name in shown})

    @property
    def weights(self) -> pd.Series | None:
        """The weights, if there are any."""
        return None if self.frame.weights is None else self.by_row(self.frame.weights)

    @property
    def dispersion(self) -> float:
        """The estimated variance of the errors."""
        return self.deviance() / self.df_residual if self.df_residual else math.nan

    @property
    def tolerance(self) -> float:
        """The threshold below which a column was aliased."""
        return float(self.arguments.get("tol", TOLERANCE))

    def sigma(self) -> float:
        """The residual standard error."""
        return math.sqrt(self.dispersion)

    def refit(self, design: Design) -> LeastSquaresEstimate:
        """Fit the same response, weights and offset to another design, on arrays."""
        return fit_least_squares(self.estimate.problem.on_design(design), self.tolerance)

    def summary(self, correlation: bool = False) -> LmSummary:
        """The coefficient table and measures of fit; if asked, the coefficients' correlations."""
        return summarise_lm(self, check_flag(correlation, "correlation"))

    def residuals(self, type: str = "working") -> Any:
        """The residuals; of type ``"pearson"`` or ``"deviance"``, times the roots of the weights."""
        return self._residuals(type)

    def predict(
        self,
        newdata: Any = None,
        se_fit: bool = False,
        scale: float | None = None,
        df: float = math.inf,
        interval: str = "none",
        level: float = 0.95,
        type: str = "response",
        terms: Any = None,
        *,
        pred_var: Any = None,
        weights: Any = None,
    ) -> Any:
        """Predict new rows, or the training rows.

        Parameters
        ----------
        newdata : DataFrame or mapping, optional
            A row with a missing value gets NaN.
        se_fit : bool
            Also give standard errors.
        scale, df : float, optional
            A residual standard error to use in place of the fit's, and its degrees of freedom.
        interval : {"none", "confidence", "prediction"}
        level : float
        type : {"response", "terms"}
        terms : str or list of str, optional
            Which terms, for ``type="terms"``.
        pred_var, weights : float, array_like or str, optional
            The variances of future responses, or their weights, for prediction intervals. Text is an
            R expression over the rows.

        Returns
        -------
        Series, DataFrame or Prediction
            A frame with columns fit, lwr and upr for an interval; a `Prediction` with ``se_fit``.
        """
        rows = prediction.read_rows(self, newdata)
        interval = match_arg(interval, ("none", "confidence", "prediction"), "interval")
        by_term = match_arg(type, ("response", "terms"), "type") == "terms"
        se_fit = check_flag(se_fit, "se_fit")
        if scale is None:
            scale, df = self.sigma(), self.df_residual
        else:
            scale, df = check_number(scale, "scale", 0), check_number(df, "df", 0)
        wanted = scale if se_fit or interval != "none" else None
        result = rows.by_term(terms, wanted) if by_term else rows.linear(wanted)
        if interval != "none":
            future = interval == "prediction"
            noise = rows.future_variances(scale, pred_var, weights) if future else 0.0
            result = prediction.with_limits(result, noise, level, df)
        return replace(result, df=df) if se_fit or result.lwr is not None else result.fit

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Intervals for the coefficients named in ``parm``, from Student's t."""
        return intervals.wald(self, parm, level, partial(special.stdtrit, self.df_residual))

    def rstandard(self, type: str = "sd.1") -> pd.Series:
        """Residuals of unit variance, or with ``type="predictive"`` the leave-one-out errors."""
        if match_arg(type, ("sd.1", "predictive"), "type") == "sd.1":
            return influence.label(self, influence.standardised(self, "deviance"))
        return influence.label(self, influence.predictive(self))

    def logLik(self, REML: bool = False) -> LogLik:
        """The log-likelihood, or with ``REML`` the restricted one."""
        n, factorization = self.nobs(), self.estimate.factorization
        value = float(np.log(self.prior[self.prior > 0]).sum()) / 2
        if check_flag(REML, "REML"):
            n -= self.rank
            pivots = factorization.root.diagonal() / factorization.columns.scale[factorization.kept]
            value -= float(np.log(np.abs(pivots)).sum())
        with np.errstate(all="ignore"):
            value -= n * float(np.log(np.divide(2 * np.pi * self.deviance(), n)) + 1) / 2
        return LogLik(value, self.rank + 1, n)

    def extractAIC(self, scale: float = 0, k: float = 2) -> Vector:
        """The rank, and the AIC up to a constant; with a known variance ``scale``, Mallows's Cp."""
        n, squares = self.frame.n_rows, self.deviance()
        with np.errstate(divide="ignore"):
            misfit = squares / scale - n if check_number(scale, "scale", 0) else n * np.log(squares / n)
        return np.array([n - self.df_residual, misfit + check_number(k, "k") * (n - self.df_residual)])

    def to_statsmodels(self, cov_type: str = "nonrobust", cov_kwds: Any = None) -> Any:
        """The same fit as statsmodels' results, without aliased columns and rows of weight zero.

        ``cov_type`` and ``cov_kwds`` choose robust standard errors, such as ``"HC3"``.
        """
        return to_statsmodels.linear_results(self, cov_type, cov_kwds)

    def __str__(self) -> str:
        return printouts.lm_text(self)
