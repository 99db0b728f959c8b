"""The result of ``lm``."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Vector
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.r.stats import intervals, prediction, printouts, to_statsmodels
from hdda.r.stats.likelihood import LogLik
from hdda.r.stats.regression_fit import RegressionFit
from hdda.r.stats.summaries import LmSummary, summarise_lm
from hdda.r.stats.term_methods import TermMethods
from hdda.regression.design import Design
from hdda.regression.least_squares import TOLERANCE, LeastSquaresEstimate, fit_least_squares


@dataclass(frozen=True, eq=False, repr=False)
class LmFit(RegressionFit[LeastSquaresEstimate], TermMethods):
    """A fitted linear model. R's fields are attributes, and R's generics are methods."""

    _weighted: bool

    _is_glm = False

    @property
    def weights(self) -> pd.Series | None:
        """The weights, if there are any."""
        return None if self._kept.frame.weights is None else self._kept.labelled(self._kept.frame.weights)

    @cached_property
    def _dispersion(self) -> float:
        """The estimated variance of the errors."""
        return self.deviance() / self.df_residual if self.df_residual else math.nan

    @property
    def _tolerance(self) -> float:
        return float(self._call.arguments.get("tol", TOLERANCE))

    def sigma(self) -> float:
        """The residual standard error."""
        return math.sqrt(self._dispersion)

    def _refit(self, design: Design) -> LeastSquaresEstimate:
        return fit_least_squares(self._kept.estimate.problem.on_design(design), self._tolerance)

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
        rows = self._rows_to_predict(newdata)
        interval = match_arg(interval, ("none", "confidence", "prediction"), "interval")
        by_term = match_arg(type, ("response", "terms"), "type") == "terms"
        se_fit = check_flag(se_fit, "se_fit")
        if scale is None:
            scale, df = self.sigma(), self.df_residual
        else:
            scale, df = check_number(scale, "scale", 0), check_number(df, "df", 0)
        wanted = scale if se_fit or interval != "none" else None
        result = rows.by_term(terms, self._column_means, wanted) if by_term else rows.linear(wanted)
        if interval != "none":
            future = interval == "prediction"
            noise = rows.future_variances(scale, pred_var, weights, self._weighted) if future else 0.0
            result = prediction.with_limits(result, noise, level, df)
        return replace(result, df=df) if se_fit or result.lwr is not None else result.fit

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Intervals for the coefficients named in ``parm``, from Student's t."""
        errors, quantile = (
            self._linear.standard_errors(self._dispersion),
            partial(special.stdtrit, self.df_residual),
        )
        return intervals.wald(self._linear.coefficients, errors, self._names, parm, level, quantile)

    def rstandard(self, type: str = "sd.1") -> pd.Series:
        """Residuals of unit variance, or with ``type="predictive"`` the leave-one-out errors."""
        if match_arg(type, ("sd.1", "predictive"), "type") == "sd.1":
            return self._kept.padded_if_weighted(
                self._kept.diagnostics.standardised("deviance", self._dispersion)
            )
        return self._kept.padded_if_weighted(self._kept.diagnostics.predictive())

    def logLik(self, REML: bool = False) -> LogLik:
        """The log-likelihood, or with ``REML`` the restricted one."""
        n, weights = self.nobs(), self._kept.diagnostics.prior_weights
        value = float(np.log(weights[weights > 0]).sum()) / 2
        if check_flag(REML, "REML"):
            n -= self.rank
            value -= self._linear.factorization.log_determinant() / 2
        with np.errstate(all="ignore"):
            value -= n * float(np.log(np.divide(2 * np.pi * self.deviance(), n)) + 1) / 2
        return LogLik(value, self.rank + 1, n)

    def extractAIC(self, scale: float = 0, k: float = 2) -> Vector:
        """The rank, and the AIC up to a constant; with a known variance ``scale``, Mallows's Cp."""
        n, squares = self._linear.n_rows, self.deviance()
        with np.errstate(divide="ignore"):
            lack_of_fit = squares / scale - n if check_number(scale, "scale", 0) else n * np.log(squares / n)
        return np.array([n - self.df_residual, lack_of_fit + check_number(k, "k") * (n - self.df_residual)])

    def to_statsmodels(self, cov_type: str = "nonrobust", cov_kwds: Any = None) -> Any:
        """The same fit as statsmodels' results, without aliased columns and rows of weight zero.

        ``cov_type`` and ``cov_kwds`` choose robust standard errors, such as ``"HC3"``.
        """
        return to_statsmodels.linear_results(self, cov_type, cov_kwds)

    def __str__(self) -> str:
        estimates = printouts.estimates_text(self._linear.coefficients, self._encoding.column_names)
        return f"\nCall:\n{self.call}\n\n{estimates}\n"
