"""The result of ``glm``."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.printing.calls import format_call
from hdda.r.stats import influence, intervals, prediction, printouts, to_statsmodels
from hdda.r.stats.families import as_family
from hdda.r.stats.likelihood import LogLik
from hdda.r.stats.regression_fit import RegressionFit
from hdda.r.stats.summaries import GlmSummary, summarise_glm
from hdda.regression.design import Design
from hdda.regression.irls import Control, GlmEstimate, fit_glm, null_deviance


@dataclass(frozen=True, eq=False, repr=False)
class GlmFit(RegressionFit[GlmEstimate]):
    """A fitted generalised linear model. R's fields are attributes, and R's generics are methods.

    Attributes
    ----------
    control : dict
        As from `glm_control`.
    """

    control: dict[str, Any]

    @property
    def call(self) -> str:
        """The call, as it is echoed in print."""
        name, link = self.family.family, self.family.link
        family = name if self.family == as_family(name) else f'{name}(link = "{link}")'
        shown = ("data", "weights", "subset", "offset")
        rest = format_call("", **{name: self.arguments.get(name) for name in shown})
        first = format_call("glm", formula=self.arguments["formula"])
        return f"{first[:-1]}, family = {family}, {rest[1:]}"

    @property
    def iter(self) -> int:
        """The number of iterations."""
        return len(self.estimate.deviances)

    @property
    def converged(self) -> bool:
        """Whether the iteration converged."""
        return self.estimate.converged

    @property
    def boundary(self) -> bool:
        """Whether the last step had to be shortened to keep the means in range."""
        return self.estimate.boundary

    @property
    def df_null(self) -> int:
        """The residual degrees of freedom of the null model."""
        return self.nobs() - self.terms.intercept

    @property
    def stopping_rule(self) -> Control:
        """`control`, for fits on arrays."""
        return Control(self.control["epsilon"], self.control["maxit"])

    @property
    def tolerance(self) -> float:
        """The threshold below which a column was aliased."""
        return self.stopping_rule.tolerance

    @cached_property
    def null_deviance(self) -> float:
        """The deviance with only the intercept, if there is one, and the offset."""
        return null_deviance(self.estimate, self.stopping_rule)

    @cached_property
    def aic(self) -> float:
        """Akaike's criterion; NaN for the quasi families."""
        return self.aic_of(self.estimate)

    @property
    def linear_predictors(self) -> pd.Series:
        """The fitted values on the scale of the link."""
        return self.by_row(self.estimate.linear_predictor)

    @property
    def weights(self) -> pd.Series:
        """The working weights of the last iteration."""
        return self.by_row(self.estimate.working_weights)

    @property
    def prior_weights(self) -> pd.Series:
        """The weights that were given; for a two-column response, times the trials."""
        return self.by_row(self.prior)

    @cached_property
    def dispersion(self) -> float:
        """1 for the binomial and Poisson families, otherwise Pearson's estimate."""
        if not self.family.estimates_dispersion:
            return 1.0
        return self.estimate.pearson_statistic() / self.df_residual if self.df_residual else math.nan

    def refit(self, design: Design) -> GlmEstimate:
        """Fit the same response, weights and offset to another design, on arrays and silently."""
        return fit_glm(self.estimate.problem.on_design(design), self.stopping_rule)

    def aic_of(self, estimate: GlmEstimate) -> float:
        """The AIC of this fit's `estimate`, or of one from `refit`."""
        if not self.family.has_likelihood:
            return math.nan
        problem = estimate.problem
        value = problem.family.log_likelihood(
            problem.y, estimate.fitted, self.prior, estimate.deviance, problem.trials
        )
        return 2 * (estimate.rank + self.family.estimates_dispersion - value)

    def summary(self, dispersion: float | None = None, correlation: bool = False) -> GlmSummary:
        """The coefficient table and the deviances, with a known ``dispersion`` if one is given."""
        known = None if dispersion is None else check_number(dispersion, "dispersion", 0)
        return summarise_glm(self, known, check_flag(correlation, "correlation"))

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
        rows, scale = prediction.read_rows(self, newdata), None
        if check_flag(se_fit, "se_fit"):
            known = dispersion is not None
            scale = (check_number(dispersion, "dispersion", 0) if known else self.dispersion) ** 0.5
        if type == "terms":
            result = rows.by_term(terms, scale)
        else:
            result = rows.linear(scale, self.estimate.problem.family if type == "response" else None)
        return result if se_fit else result.fit

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame | pd.Series:
        """Profile-likelihood intervals for the coefficients in ``parm``; as in R, one is a vector."""
        table = intervals.profile(self, parm, level)
        return table.iloc[0] if len(table) == 1 else table

    def rstandard(self, type: str = "deviance") -> pd.Series:
        """The deviance or Pearson residuals, scaled to unit variance."""
        type = match_arg(type, ("deviance", "pearson"), "type")
        return influence.label(self, influence.standardised(self, type))

    def logLik(self) -> LogLik:
        """The log-likelihood; NaN for the quasi families."""
        df = self.rank + self.family.estimates_dispersion
        return LogLik(df - self.aic / 2, df, self.frame.n_rows)

    def extractAIC(self, scale: float = 0, k: float = 2) -> Vector:
        """The rank, and the AIC with penalty ``k``. As in R, ``scale`` plays no part for a glm."""
        check_number(scale, "scale", 0)
        df = self.frame.n_rows - self.df_residual
        return np.array([df, self.aic + (check_number(k, "k") - 2) * df])

    def to_statsmodels(self, cov_type: str = "nonrobust", cov_kwds: Any = None) -> Any:
        """The same fit as statsmodels' results, without aliased columns and rows of weight zero.

        ``cov_type`` and ``cov_kwds`` choose robust standard errors, such as ``"HC0"``.
        """
        return to_statsmodels.glm_results(self, cov_type, cov_kwds)

    def __str__(self) -> str:
        return printouts.glm_text(self)
