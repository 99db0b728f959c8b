"""R's summaries of ``lm`` and ``glm``."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Matrix
from hdda.conditions import warn
from hdda.printing.printable import Printable
from hdda.r.stats import printouts
from hdda.regression.submodels import sequential_squares

if TYPE_CHECKING:
    from hdda.r.stats.families import GlmFamily
    from hdda.r.stats.glm_fit import GlmFit
    from hdda.r.stats.lm import LmFit

Fit = TypeVar("Fit", "LmFit", "GlmFit")


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Printable, Generic[Fit]):
    """The part that both summaries share.

    Attributes
    ----------
    fit : LmFit or GlmFit
    dispersion : float
    statistic : {"t", "z"}
        ``"z"`` if the dispersion is known.
    with_correlation : bool
    """

    fit: Fit
    dispersion: float
    statistic: str
    with_correlation: bool

    @cached_property
    def table(self) -> Matrix:
        """`coefficients` as an array."""
        estimate = self.fit.estimate
        values = estimate.coefficients[estimate.factorization.kept]
        errors = estimate.factorization.standard_errors(self.dispersion)
        with np.errstate(all="ignore"):
            ratios = values / errors
        if self.statistic == "z":
            tails = special.ndtr(-np.abs(ratios))
        else:
            tails = special.stdtr(self.fit.df_residual, -np.abs(ratios))
        return np.column_stack([values, errors, ratios, 2 * tails])

    @property
    def headings(self) -> list[str]:
        """The column names of `coefficients`."""
        return ["Estimate", "Std. Error", f"{self.statistic} value", f"Pr(>|{self.statistic}|)"]

    @property
    def coefficients(self) -> pd.DataFrame:
        """Estimates, standard errors, test statistics and p-values, without the aliased ones."""
        return pd.DataFrame(self.table, self._kept_names(), self.headings, copy=True)

    def coef(self) -> pd.DataFrame:
        """The table `coefficients`."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients, with NaN for the aliased ones."""
        return self._covariance(self.dispersion).reindex(index=self.fit.names, columns=self.fit.names)

    @property
    def call(self) -> str:
        """The call of the fit."""
        return self.fit.call

    @property
    def aliased(self) -> pd.Series:
        """Whether each coefficient is aliased."""
        return self.fit.coefficients.isna()

    @property
    def df(self) -> list[int]:
        """The rank, the residual degrees of freedom, and the number of coefficients."""
        return [self.fit.rank, self.fit.df_residual, len(self.fit.estimate.coefficients)]

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        """``(X'WX)^-1``."""
        return self._covariance(1.0)

    @property
    def correlation(self) -> pd.DataFrame | None:
        """The correlations of the coefficients, if they were asked for."""
        if not self.with_correlation:
            return None
        errors = self.fit.estimate.factorization.standard_errors()
        return self.cov_unscaled / errors / errors[:, None]

    def _kept_names(self) -> pd.Index:
        names, kept = self.fit.names, self.fit.estimate.factorization.kept
        return names if len(kept) == len(names) else names[kept]

    def _covariance(self, dispersion: float) -> pd.DataFrame:
        matrix = self.fit.estimate.factorization.covariance(dispersion)
        return pd.DataFrame(matrix, self._kept_names(), self._kept_names())


@dataclass(frozen=True, eq=False, repr=False)
class LmSummary(Summary["LmFit"]):
    """The summary of a linear model, with R's fields.

    Attributes
    ----------
    r_squared, adj_r_squared : float
        Measured about the mean if there is an intercept, and otherwise about zero.
    f_value : float or None
        For the test that all coefficients but the intercept are zero.
    """

    r_squared: float
    adj_r_squared: float
    f_value: float | None

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return math.sqrt(self.dispersion)

    @property
    def residuals(self) -> pd.Series:
        """The residuals, times the roots of the weights."""
        return self.fit.by_row(self.fit.residual_values("pearson"))

    @property
    def fstatistic(self) -> pd.Series | None:
        """The F statistic and its two degrees of freedom."""
        if self.f_value is None:
            return None
        slopes = self.fit.rank - self.fit.terms.intercept
        return pd.Series([self.f_value, slopes, self.fit.df_residual], ["value", "numdf", "dendf"])

    def __str__(self) -> str:
        return printouts.lm_summary_text(self)


@dataclass(frozen=True, eq=False, repr=False)
class GlmSummary(Summary["GlmFit"]):
    """The summary of a generalised linear model, with R's fields.

    Attributes
    ----------
    family : GlmFamily
    deviance, null_deviance, aic : float
    df_residual, df_null, iter : int
    """

    family: GlmFamily
    deviance: float
    null_deviance: float
    aic: float
    df_residual: int
    df_null: int
    iter: int

    @property
    def cov_scaled(self) -> pd.DataFrame:
        """The covariance of the coefficients that are not aliased."""
        return self._covariance(self.dispersion)

    @property
    def deviance_resid(self) -> pd.Series:
        """The deviance residuals."""
        return self.fit.padded(self.fit.residual_values("deviance"))

    def __str__(self) -> str:
        return printouts.glm_summary_text(self)


def summarise_lm(fit: LmFit, correlation: bool) -> LmSummary:
    """Compare the fit with the intercept alone, or with zero if there is no intercept."""
    intercept = fit.terms.intercept
    if fit.rank <= intercept:
        return LmSummary(fit, fit.dispersion, "t", correlation, 0.0, 0.0, None)
    squares = sequential_squares(fit.estimate)
    explained = squares[int(intercept) :].sum()
    if fit.dispersion < 1e-30 * squares.sum() / fit.prior.sum():
        warn("essentially perfect fit: summary may be unreliable")
    with np.errstate(all="ignore"):
        r_squared = explained / (explained + fit.deviance())
        adjusted = 1 - (1 - r_squared) * (fit.nobs() - intercept) / (fit.df_residual or np.nan)
        f_value = explained / (fit.rank - intercept) / fit.dispersion
    measures = float(r_squared), float(adjusted), float(f_value)
    return LmSummary(fit, fit.dispersion, "t", correlation, *measures)


def summarise_glm(fit: GlmFit, dispersion: float | None, correlation: bool) -> GlmSummary:
    """Test by z if the dispersion is known, and by t if it is estimated."""
    estimated = dispersion is None and fit.family.estimates_dispersion
    if estimated and fit.nobs() < fit.frame.n_rows:
        warn("observations with zero weight not used for calculating dispersion")
    return GlmSummary(
        fit,
        fit.dispersion if dispersion is None else dispersion,
        "t" if estimated else "z",
        correlation,
        family=fit.family,
        deviance=fit.deviance(),
        null_deviance=fit.null_deviance,
        aic=fit.aic,
        df_residual=fit.df_residual,
        df_null=fit.df_null,
        iter=fit.iter,
    )
