"""The text that R prints for ``lm``, ``glm`` and their summaries."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import special

from hdda.printing.coefficients import format_coefficients
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.numbers import (
    format_number,
    format_numbers,
    format_pvalues,
    round_decimals,
    signif,
    zapsmall,
)

if TYPE_CHECKING:
    from hdda.r.stats.glm_fit import GlmFit
    from hdda.r.stats.lm import LmFit
    from hdda.r.stats.regression_fit import AnyFit
    from hdda.r.stats.summaries import GlmSummary, LmSummary, Summary

_DIGITS = 4


def lm_text(fit: LmFit) -> str:
    """The call and the coefficients."""
    return f"\nCall:\n{fit.call}\n\n{_estimates(fit)}\n"


def glm_text(fit: GlmFit) -> str:
    """The call, the coefficients and the deviances."""
    null, residual, aic = _rounded(fit.null_deviance), _rounded(fit.deviance()), _rounded(fit.aic, "NA")
    lines = [
        f"\nCall:  {fit.call}\n",
        _estimates(fit) + ("" if len(fit.estimate.coefficients) else "\n"),
        f"\nDegrees of Freedom: {fit.df_null} Total (i.e. Null);  {fit.df_residual} Residual",
        *_omitted(fit),
        f"Null Deviance:\t    {null} ",
        f"Residual Deviance: {residual} \tAIC: {aic}",
    ]
    return "\n".join(lines)


def lm_summary_text(summary: LmSummary) -> str:
    """The residuals, the coefficient table and the measures of fit."""
    fit = summary.fit
    lines = [
        f"\nCall:\n{fit.call}\n",
        _residuals(fit),
        _coefficient_table(summary),
        f"\nResidual standard error: {_rounded(summary.sigma)} on {fit.df_residual} degrees of freedom",
        *_omitted(fit),
    ]
    if summary.f_value is not None:
        slopes = fit.rank - fit.terms.intercept
        p_value = special.fdtrc(slopes, fit.df_residual, summary.f_value)
        lines += [
            f"Multiple R-squared:  {_compact(summary.r_squared)},"
            f"\tAdjusted R-squared:  {_compact(summary.adj_r_squared)} ",
            f"F-statistic: {_compact(summary.f_value)} on {slopes} and {fit.df_residual} DF,  "
            f"p-value: {format_pvalues([p_value], _DIGITS)[0]}",
        ]
    return "\n".join([*lines, *_correlations(summary), ""])


def glm_summary_text(summary: GlmSummary) -> str:
    """The coefficient table, the dispersion and the deviances."""
    dispersion = format_number(summary.dispersion, na="NaN")
    deviances = format_numbers([summary.null_deviance, summary.deviance], _DIGITS + 1, na="NaN")
    df = [str(summary.df_null), str(summary.df_residual)]
    width = max(map(len, df))
    lines = [
        f"\nCall:\n{summary.call}",
        _coefficient_table(summary),
        f"\n(Dispersion parameter for {summary.family.family} family taken to be {dispersion})\n",
        f"    Null deviance: {deviances[0]}  on {df[0]:>{width}}  degrees of freedom",
        f"Residual deviance: {deviances[1]}  on {df[1]:>{width}}  degrees of freedom",
        *_omitted(summary.fit),
        f"AIC: {format_number(summary.aic, _DIGITS + 1)}\n",
        f"Number of Fisher Scoring iterations: {summary.iter}",
    ]
    return "\n".join([*lines, *_correlations(summary), ""])


def _rounded(value: float, missing: str = "NaN") -> str:
    return format_number(float(signif(value, _DIGITS)), na=missing)


def _compact(value: float) -> str:
    """As R's ``formatC(value, digits = 4)``."""
    text = f"{value:.{_DIGITS}g}" if np.isfinite(value) else format_number(value, na="NaN")
    return text.rjust(_DIGITS + 1)


def _estimates(fit: AnyFit) -> str:
    if not len(fit.estimate.coefficients):
        return "No coefficients"
    cells = format_numbers(fit.estimate.coefficients, _DIGITS)
    return f"Coefficients:\n{format_vector(cells, fit.frame.encoding.column_names, gap=2)}"


def _omitted(fit: AnyFit) -> list[str]:
    count = len(fit.frame.omitted)
    noun = "observation" if count == 1 else "observations"
    return [f"  ({count} {noun} deleted due to missingness)"] if count else []


def _residuals(fit: LmFit) -> str:
    title = "Weighted Residuals:" if np.ptp(fit.prior) else "Residuals:"
    if fit.df_residual == 0:
        return f"{title}\nALL {fit.rank} residuals are 0: no residual degrees of freedom!"
    residuals = fit.residual_values("pearson")
    if fit.df_residual <= 5:
        return f"{title}\n{format_vector(residuals, fit.frame.index, digits=_DIGITS)}"
    quartiles = zapsmall(np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1]), _DIGITS + 1)
    names = ["Min", "1Q", "Median", "3Q", "Max"]
    return f"{title}\n{format_vector(quartiles, names, digits=_DIGITS)}"


def _coefficient_table(summary: Summary[Any]) -> str:
    rank, _, count = summary.df
    if not count:
        return "\nNo Coefficients"
    note = f" ({count - rank} not defined because of singularities)" if rank < count else ""
    table = np.full((count, 4), np.nan)
    table[summary.fit.estimate.factorization.kept] = summary.table
    names = summary.fit.frame.encoding.column_names
    return f"\nCoefficients:{note}\n{format_coefficients(table, names, summary.headings, digits=_DIGITS)}"


def _correlations(summary: Summary[Any]) -> list[str]:
    matrix = summary.correlation
    if matrix is None or len(matrix) < 2:
        return []
    cells = format_numbers(round_decimals(matrix.to_numpy().ravel(), 2), _DIGITS, nsmall=2)
    lower = np.where(np.tri(len(matrix), k=-1, dtype=bool), np.reshape(cells, matrix.shape), "")
    text = format_matrix(lower[1:, :-1], matrix.index[1:], matrix.columns[:-1], right=False)
    return [f"\nCorrelation of Coefficients:\n{text}"]
