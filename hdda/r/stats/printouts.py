"""The parts of the text that R prints for ``lm``, ``glm`` and their summaries."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Vector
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

_DIGITS = 4


def estimates_text(coefficients: Vector, names: Sequence[str]) -> str:
    """The coefficients of a fit."""
    if not len(coefficients):
        return "No coefficients"
    return f"Coefficients:\n{format_vector(format_numbers(coefficients, _DIGITS), names, gap=2)}"


def deviances_text(deviances: Sequence[float], df: Sequence[int], aic: float, n_omitted: int) -> str:
    """The end of a glm's printout, from the null and residual deviances and their degrees of freedom."""
    lines = [
        f"Degrees of Freedom: {df[0]} Total (i.e. Null);  {df[1]} Residual",
        *omitted_lines(n_omitted),
        f"Null Deviance:\t    {_rounded(deviances[0])} ",
        f"Residual Deviance: {_rounded(deviances[1])} \tAIC: {_rounded(aic, 'NA')}",
    ]
    return "\n".join(lines)


def summary_deviances_text(deviances: Sequence[float], df: Sequence[int], aic: float, n_omitted: int) -> str:
    """The same numbers, as a glm's summary shows them."""
    null, residual = format_numbers(deviances, _DIGITS + 1, na="NaN")
    width = len(str(max(df)))
    lines = [
        f"    Null deviance: {null}  on {df[0]:>{width}}  degrees of freedom",
        f"Residual deviance: {residual}  on {df[1]:>{width}}  degrees of freedom",
        *omitted_lines(n_omitted),
        f"AIC: {format_number(aic, _DIGITS + 1)}",
    ]
    return "\n".join(lines)


def residuals_text(residuals: Vector, labels: pd.Index, weighted: bool, rank: int, df_residual: int) -> str:
    """The quartiles of a linear model's residuals, or all of them if they are few."""
    title = "Weighted Residuals:" if weighted else "Residuals:"
    if df_residual == 0:
        return f"{title}\nALL {rank} residuals are 0: no residual degrees of freedom!"
    if df_residual <= 5:
        return f"{title}\n{format_vector(residuals, labels, digits=_DIGITS)}"
    quartiles = zapsmall(np.quantile(residuals, [0, 0.25, 0.5, 0.75, 1]), _DIGITS + 1)
    return f"{title}\n{format_vector(quartiles, ['Min', '1Q', 'Median', '3Q', 'Max'], digits=_DIGITS)}"


def sigma_text(sigma: float, df_residual: int, n_omitted: int) -> str:
    """The residual standard error."""
    line = f"Residual standard error: {_rounded(sigma)} on {df_residual} degrees of freedom"
    return "\n".join([line, *omitted_lines(n_omitted)])


def f_test_text(r_squared: float, adjusted: float, f_value: float, df: Sequence[int], p_value: float) -> str:
    """R-squared, and the test that every slope is zero."""
    return (
        f"Multiple R-squared:  {_compact(r_squared)},\tAdjusted R-squared:  {_compact(adjusted)} \n"
        f"F-statistic: {_compact(f_value)} on {df[0]} and {df[1]} DF,  "
        f"p-value: {format_pvalues([p_value], _DIGITS)[0]}"
    )


def coefficient_table_text(table: Matrix, names: Sequence[str], headings: Sequence[str], rank: int) -> str:
    """Estimates, standard errors and tests. The row of an aliased coefficient is NaN."""
    if not len(table):
        return "No Coefficients"
    note = f" ({len(table) - rank} not defined because of singularities)" if rank < len(table) else ""
    return f"Coefficients:{note}\n{format_coefficients(table, names, headings, digits=_DIGITS)}"


def correlations_text(matrix: Matrix, names: pd.Index) -> str:
    """The lower triangle of the coefficients' correlations."""
    cells = format_numbers(round_decimals(matrix.ravel(), 2), _DIGITS, nsmall=2)
    lower = np.where(np.tri(len(matrix), k=-1, dtype=bool), np.reshape(cells, matrix.shape), "")
    return (
        f"Correlation of Coefficients:\n{format_matrix(lower[1:, :-1], names[1:], names[:-1], right=False)}"
    )


def _rounded(value: float, missing: str = "NaN") -> str:
    return format_number(float(signif(value, _DIGITS)), na=missing)


def _compact(value: float) -> str:
    """As R's ``formatC(value, digits = 4)``."""
    text = f"{value:.{_DIGITS}g}" if np.isfinite(value) else format_number(value, na="NaN")
    return text.rjust(_DIGITS + 1)


def omitted_lines(count: int) -> list[str]:
    """The note on incomplete rows, if there were any."""
    noun = "observation" if count == 1 else "observations"
    return [f"  ({count} {noun} deleted due to missingness)"] if count else []
