"""The result of ``glm``."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import warn
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.model import ON_RESPONSE_SCALE
from hdda.r.stats import intervals, printouts, to_statsmodels
from hdda.r.stats.likelihood import LogLik
from hdda.r.stats.regression_fit import RegressionFit
from hdda.r.stats.summaries import GlmSummary
from hdda.r.stats.term_methods import TermMethods
from hdda.regression.design import Design
from hdda.regression.estimate import GlmEstimate
from hdda.regression.irls import fit_glm, null_deviance


@dataclass(frozen=True, eq=False, repr=False)
class GlmFit(RegressionFit[GlmEstimate], TermMethods):
    """A fitted generalised linear model. R's fields are attributes, and R's generics are methods.

    Attributes
    ----------
    control : dict
        As from `glm_control`.
    """

    _on_response_scale = ON_RESPONSE_SCALE
    control: dict[str, Any]

    _is_glm = True

    @cached_property
    def iter(self) -> int:
        """The number of iterations."""
        return len(self._kept.estimate.deviances)

    @cached_property
    def converged(self) -> bool:
        """Whether the iteration converged."""
        return self._kept.estimate.converged

    @property
    def boundary(self) -> bool:
        """Whether the last step had to be shortened to keep the means in range."""
        return self._kept.estimate.boundary

    @property
    def df_null(self) -> int:
        """The residual degrees of freedom of the null model."""
        return self.nobs() - self._terms.intercept

    @property
    def _tolerance(self) -> float:
        return self._kept.estimate.control.tolerance

    @cached_property
    def null_deviance(self) -> float:
        """The deviance with only the intercept, if there is one, and the offset."""
        return null_deviance(self._kept.estimate)

    @cached_property
    def aic(self) -> float:
        """Akaike's criterion; NaN for the quasi families."""
        if not self.family._has_likelihood:
            return math.nan
        estimate, weights = self._kept.estimate, self._kept.diagnostics.prior_weights
        problem = estimate.problem
        value = problem.family.log_likelihood(
            problem.y, estimate.fitted, weights, estimate.deviance, problem.trials
        )
        return 2 * (self._n_parameters - value)

    @property
    def _n_parameters(self) -> int:
        """The negative binomial's likelihood has no dispersion, though its summary estimates one."""
        return self.rank + (self.family._estimates_dispersion and self.family._theta is None)

    @property
    def linear_predictors(self) -> pd.Series:
        """The fitted values on the scale of the link."""
        return self._kept.labelled(self._kept.estimate.linear_predictor)

    @property
    def weights(self) -> pd.Series:
        """The working weights of the last iteration."""
        return self._kept.labelled(self._kept.estimate.working_weights)

    @property
    def prior_weights(self) -> pd.Series:
        """The weights that were given; for a two-column response, times the trials."""
        return self._kept.labelled(self._kept.diagnostics.prior_weights)

    @cached_property
    def _dispersion(self) -> float:
        """1 for the binomial and Poisson families, otherwise Pearson's estimate."""
        if not self._estimates_dispersion:
            return 1.0
        return self._kept.estimate.pearson_statistic() / self.df_residual if self.df_residual else math.nan

    def _refit(self, design: Design) -> GlmEstimate:
        return fit_glm(self._kept.estimate.problem.on_design(design), self._kept.estimate.control)

    def summary(self, dispersion: float | None = None, correlation: bool = False) -> GlmSummary:
        """The coefficient table and the deviances, with a known ``dispersion`` if one is given."""
        estimated = dispersion is None and self._estimates_dispersion
        if estimated and self.nobs() < self._linear.n_rows:
            warn("observations with zero weight not used for calculating dispersion")
        return GlmSummary(
            _fit=self,
            dispersion=self._dispersion if dispersion is None else check_number(dispersion, "dispersion", 0),
            _known_dispersion=not estimated,
            _with_correlation=check_flag(correlation, "correlation"),
            family=self.family,
            deviance=self.deviance(),
            null_deviance=self.null_deviance,
            aic=self.aic,
            df_residual=self.df_residual,
            df_null=self.df_null,
            iter=self.iter,
        )

    def residuals(self, type: str = "deviance") -> Any:
        """The residuals: deviance, pearson, working, response or partial."""
        return self._residuals(type)

    def predict(
        self,
        newdata: Any = None,
        type: str = "link",
        se_fit: bool = False,
        dispersion: float | None = None,
        terms: Any = None,
    ) -> Any:
        """Predict new rows, or the training rows.

        Parameters
        ----------
        newdata : DataFrame or mapping, optional
            A row with a missing value gets NaN.
        type : {"link", "response", "terms"}
        se_fit : bool
            Also give standard errors.
        dispersion : float, optional
            To use in place of the fit's.
        terms : str or list of str, optional
            Which terms, for ``type="terms"``.

        Returns
        -------
        Series, DataFrame or Prediction
            A frame for ``type="terms"``; a `Prediction` with ``se_fit``.
        """
        type = match_arg(type, ("link", "response", "terms"), "type")
        rows, scale = self._rows_to_predict(newdata), None
        if check_flag(se_fit, "se_fit"):
            known = dispersion is not None
            scale = (check_number(dispersion, "dispersion", 0) if known else self._dispersion) ** 0.5
        if type == "terms":
            result = rows.by_term(terms, self._column_means, scale)
        else:
            result = rows.linear(scale, self.family._core if type == "response" else None)
        return result if se_fit else result.fit

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame | pd.Series:
        """Profile-likelihood intervals for the coefficients in ``parm``; as in R, one is a vector."""
        df = self._linear.n_rows - len(self._names) if self.family._estimates_dispersion else math.inf
        table = intervals.profile(self._kept.estimate, self._dispersion, df, self._names, parm, level)
        return table.iloc[0] if len(table) == 1 else table

    def rstandard(self, type: str = "deviance") -> pd.Series:
        """The deviance or Pearson residuals, scaled to unit variance."""
        type = match_arg(type, ("deviance", "pearson"), "type")
        return self._kept.padded_if_weighted(self._kept.diagnostics.standardised(type, self._dispersion))

    def logLik(self) -> LogLik:
        """The log-likelihood; NaN for the quasi families."""
        df = self._n_parameters
        return LogLik(df - self.aic / 2, df, self._linear.n_rows)

    def extractAIC(self, scale: float = 0, k: float = 2) -> Vector:
        """The rank, and the AIC with penalty ``k``. As in R, ``scale`` plays no part for a glm."""
        check_number(scale, "scale", 0)
        df = self._linear.n_rows - self.df_residual
        return np.array([df, self.aic + (check_number(k, "k") - 2) * df])

    def to_statsmodels(self, cov_type: str = "nonrobust", cov_kwds: Any = None) -> Any:
        """The same fit as statsmodels' results, without aliased columns and rows of weight zero.

        ``cov_type`` and ``cov_kwds`` choose robust standard errors, such as ``"HC0"``.
        """
        return to_statsmodels.glm_results(self, cov_type, cov_kwds)

    def __str__(self) -> str:
        names = self._encoding.column_names
        estimates = printouts.estimates_text(self._linear.coefficients, names) + ("" if names else "\n")
        deviances, df = (self.null_deviance, self.deviance()), (self.df_null, self.df_residual)
        measures = printouts.deviances_text(deviances, df, self.aic, self._n_omitted)
        return f"\nCall:  {self.call}\n\n{estimates}\n\n{measures}"
