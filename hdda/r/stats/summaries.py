"""R's summaries of ``lm`` and ``glm``."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Matrix
from hdda.conditions import warn
from hdda.printing.numbers import format_number
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.stats import printouts
from hdda.r.stats.families import GlmFamily
from hdda.r.stats.regression_fit import AnyFit
from hdda.regression.submodels import sequential_sums_of_squares


@dataclass(frozen=True, eq=False, repr=False)
class Summary(Printable):
    """The part that both summaries share. Coefficients are tested by z if the dispersion is known."""

    _fit: AnyFit
    dispersion: float
    _known_dispersion: bool
    _with_correlation: bool

    @cached_property
    def _table(self) -> Matrix:
        """`coefficients` as an array, with NaN for the aliased ones."""
        values, errors = self._fit._linear.coefficients, self._fit._linear.standard_errors(self.dispersion)
        with np.errstate(all="ignore"):
            ratios = values / errors
        if self._known_dispersion:
            tails = special.ndtr(-np.abs(ratios))
        else:
            tails = special.stdtr(self._fit.df_residual, -np.abs(ratios))
        return np.column_stack([values, errors, ratios, 2 * tails])

    @property
    def _headings(self) -> list[str]:
        statistic = "z" if self._known_dispersion else "t"
        return ["Estimate", "Std. Error", f"{statistic} value", f"Pr(>|{statistic}|)"]

    def _text(self, above: list[str], below: list[str]) -> str:
        """The coefficient table between other lines, and then any correlations."""
        names, matrix = self._fit._encoding.column_names, self.correlation
        table = printouts.coefficient_table_text(self._table, names, self._headings, self._fit.rank)
        lines = ["", "Call:", self.call, *above, "", table, "", *below]
        if matrix is not None and len(matrix) > 1:
            lines += ["", printouts.correlations_text(matrix.to_numpy(), matrix.index)]
        return "\n".join([*lines, ""])

    @property
    def coefficients(self) -> pd.DataFrame:
        """Estimates, standard errors, test statistics and p-values, without the aliased ones."""
        kept = self._fit._linear.factorization.kept
        return NamedMatrix(self._table[kept], self._kept_names(), self._headings, copy=False)

    def coef(self) -> pd.DataFrame:
        """The table `coefficients`."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients, with NaN for the aliased ones."""
        return self._covariance(self.dispersion).reindex(index=self._fit._names, columns=self._fit._names)

    @property
    def call(self) -> str:
        """The call of the fit."""
        return self._fit.call

    @property
    def aliased(self) -> pd.Series:
        """Whether each coefficient is aliased."""
        return self._fit.coefficients.isna()

    @property
    def df(self) -> list[int]:
        """The rank, the residual degrees of freedom, and the number of coefficients."""
        return [self._fit.rank, self._fit.df_residual, len(self._fit._linear.coefficients)]

    @property
    def cov_unscaled(self) -> pd.DataFrame:
        """``(X'WX)^-1``."""
        return self._covariance(1.0)

    @property
    def correlation(self) -> pd.DataFrame | None:
        """The correlations of the coefficients, if they were asked for."""
        if not self._with_correlation:
            return None
        errors = self._fit._linear.factorization.standard_errors()
        return self.cov_unscaled / errors / errors[:, None]

    def _kept_names(self) -> pd.Index:
        names, kept = self._fit._names, self._fit._linear.factorization.kept
        return names if len(kept) == len(names) else names[kept]

    def _covariance(self, dispersion: float) -> pd.DataFrame:
        matrix = self._fit._linear.factorization.covariance(dispersion)
        return NamedMatrix(matrix, self._kept_names(), self._kept_names())


@dataclass(frozen=True, eq=False, repr=False)
class LmSummary(Summary):
    """The summary of a linear model, with R's fields.

    Attributes
    ----------
    r_squared, adj_r_squared : float
        Measured about the mean if there is an intercept, and otherwise about zero.
    """

    r_squared: float
    adj_r_squared: float
    _f_value: float | None

    @property
    def sigma(self) -> float:
        """The residual standard error."""
        return math.sqrt(self.dispersion)

    @property
    def residuals(self) -> pd.Series:
        """The residuals, times the roots of the weights."""
        return self._fit._kept.labelled(self._fit._kept.diagnostics.residuals("pearson"))

    @property
    def fstatistic(self) -> pd.Series | None:
        """The F statistic and its two degrees of freedom."""
        if self._f_value is None:
            return None
        slopes = self._fit.rank - self._fit._terms.intercept
        return NamedVector([self._f_value, slopes, self._fit.df_residual], ["value", "numdf", "dendf"])

    def __str__(self) -> str:
        fit, rows = self._fit, self._fit._kept.diagnostics
        weighted = bool(np.ptp(rows.prior_weights))
        residuals = printouts.residuals_text(
            rows.residuals("pearson"), fit._kept.frame.index, weighted, fit.rank, fit.df_residual
        )
        below = [printouts.sigma_text(self.sigma, fit.df_residual, fit._n_omitted)]
        if self._f_value is not None:
            df = fit.rank - fit._terms.intercept, fit.df_residual
            p_value = special.fdtrc(*df, self._f_value)
            below.append(
                printouts.f_test_text(self.r_squared, self.adj_r_squared, self._f_value, df, p_value)
            )
        return self._text(["", residuals], below)


@dataclass(frozen=True, eq=False, repr=False)
class GlmSummary(Summary):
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
        return self._fit._kept.padded(self._fit._kept.diagnostics.residuals("deviance"))

    def __str__(self) -> str:
        dispersion = format_number(self.dispersion, na="NaN")
        deviances, df = (self.null_deviance, self.deviance), (self.df_null, self.df_residual)
        below = [
            f"(Dispersion parameter for {self.family.family} family taken to be {dispersion})\n",
            printouts.summary_deviances_text(deviances, df, self.aic, self._fit._n_omitted),
            f"\nNumber of Fisher Scoring iterations: {self.iter}",
        ]
        return self._text([], below)


def summarise_lm(fit: AnyFit, correlation: bool) -> LmSummary:
    """Compare the fit with the intercept alone, or with zero if there is no intercept."""
    intercept = fit._terms.intercept
    if fit.rank <= intercept:
        return LmSummary(fit, fit._dispersion, False, correlation, 0.0, 0.0, None)
    squares = sequential_sums_of_squares(fit._kept.estimate)
    explained = squares[int(intercept) :].sum()
    if fit._dispersion < 1e-30 * squares.sum() / fit._kept.diagnostics.prior_weights.sum():
        warn("essentially perfect fit: summary may be unreliable")
    with np.errstate(all="ignore"):
        r_squared = explained / (explained + fit.deviance())
        adjusted = 1 - (1 - r_squared) * (fit.nobs() - intercept) / (fit.df_residual or np.nan)
        f_value = explained / (fit.rank - intercept) / fit._dispersion
    measures = float(r_squared), float(adjusted), float(f_value)
    return LmSummary(fit, fit._dispersion, False, correlation, *measures)
