"""R's layout of coefficient and analysis-of-variance tables, with stars and their legend."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hdda._typing import Mask, Matrix, Vector
from hdda.printing.layout import Names, format_matrix
from hdda.printing.numbers import format_numbers, format_pvalues, round_decimals, zapsmall
from hdda.printing.text import justify

_LEGEND = "---\nSignif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"
_STAR_LIMITS = (0.001, 0.01, 0.05, 0.1, 1.0)
_STARS = ("***", "**", "*", ".", " ", "")
_P_VALUE_PREFIXES = ("Pr(", "P(", "p-v")


def format_coefficients(
    values: ArrayLike,
    row_names: Names,
    column_names: Sequence[str],
    *,
    digits: int = 5,
    signif_stars: bool = True,
    signif_legend: bool = True,
    eps: float = sys.float_info.epsilon,
) -> str:
    """Lay out estimates, standard errors, statistics and p-values as R's ``printCoefmat`` does.

    Parameters
    ----------
    values : array_like of shape (coefficients, columns)
        A row without an estimate is shown as NA. Any other missing entry is shown as NaN.
    row_names : iterable
    column_names : sequence of str
        A last name such as ``Pr(>|z|)`` marks p-values.
    digits : int
        The summaries of ``lm`` and ``glm`` use 4.
    signif_stars, signif_legend : bool
    eps : float
        P-values below it are shown as a bound.

    Returns
    -------
    str
        Without the last newline.

    Examples
    --------
    >>> names = ["Estimate", "Std. Error", "z value", "Pr(>|z|)"]
    >>> print(format_coefficients([[1.25, 1.0, 1.25, 0.2113]], ["dose"], names))
         Estimate Std. Error z value Pr(>|z|)
    dose     1.25       1.00    1.25   0.2113
    """
    x = np.asarray(values, dtype=float)
    has_p = x.shape[1] >= 4 and column_names[-1].startswith(_P_VALUE_PREFIXES)
    n_estimates = max(x.shape[1] - has_p - 1, 1)
    cells = np.empty(x.shape, dtype=object)
    cells[:, :n_estimates] = _estimate_cells(x[:, :n_estimates], digits)
    if x.shape[1] > n_estimates:
        cells[:, [n_estimates]] = _statistic_cells(x[:, [n_estimates]], digits)
    missing = np.where(np.isnan(x[:, :1]), "NA", "NaN")
    _complete(cells, x, has_p, missing, digits, eps)
    return _with_stars(cells, x, row_names, column_names, has_p and signif_stars, signif_legend)


def format_anova(
    values: ArrayLike,
    row_names: Names,
    column_names: Sequence[str],
    *,
    heading: Sequence[str] = (),
    digits: int = 5,
    signif_stars: bool = True,
    undefined: Mask | None = None,
) -> str:
    """Lay out a table of sums of squares or deviances as R's ``print.anova`` does.

    Parameters
    ----------
    values : array_like of shape (terms, columns)
        Missing entries are left blank.
    row_names : iterable
    column_names : sequence of str
        R's own names, for they decide how each column is rounded.
    heading : sequence of str
        R's ``attr(x, "heading")``: each is followed by a newline.
    digits : int
    signif_stars : bool
    undefined : ndarray of bool, optional
        The missing entries that are R's NaN, and shown so.

    Returns
    -------
    str
        Without the last newline.

    Examples
    --------
    >>> print(format_anova([[1, 2.5], [8, 40.25]], ["dose", "Residuals"], ["Df", "Sum Sq"]))
              Df Sum Sq
    dose       1   2.50
    Residuals  8  40.25
    """
    x = np.array(values, dtype=float)
    has_p = column_names[-1].startswith(_P_VALUE_PREFIXES)
    statistics = [j for j, name in enumerate(column_names) if _is_statistic(name)]
    cells = np.empty(x.shape, dtype=object)
    for j, name in enumerate(column_names):
        if not (name.endswith("Df") or j in statistics or name.startswith(_P_VALUE_PREFIXES)):
            x[:, j] = zapsmall(x[:, j], digits)
        cells[:, j] = format_numbers(x[:, j], digits)
    cells[:, statistics] = _statistic_cells(x[:, statistics], digits)
    missing = np.where(False if undefined is None else undefined, "NaN", "")
    _complete(cells, x, has_p, missing, digits, sys.float_info.epsilon)
    table = _with_stars(cells, x, row_names, column_names, has_p and signif_stars, True)
    return "\n".join([*heading, table])


def _is_statistic(name: str) -> bool:
    return name[1:7] == " value" or name in ("F", "Cp", "Chisq")


def _test_digits(digits: int) -> int:
    return max(1, min(5, digits - 1))


def _rounded_cells(x: Matrix, decimals: int, digits: int) -> NDArray[Any]:
    cells = format_numbers(round_decimals(x, decimals), digits)
    return np.array(cells, dtype=object).reshape(x.shape)


def _estimate_cells(x: Matrix, digits: int) -> NDArray[Any]:
    """Round estimates and standard errors alike, so that the smallest keeps ``digits``."""
    sizes = np.abs(x[np.isfinite(x) & (x != 0)])
    whole_digits = 1 + math.floor(math.log10(sizes.min())) if sizes.size else 1
    return _rounded_cells(x, max(1, digits - whole_digits), digits)


def _statistic_cells(x: Matrix, digits: int) -> NDArray[Any]:
    return _rounded_cells(x, _test_digits(digits), digits)


def _complete(
    cells: NDArray[Any], x: Matrix, has_p: bool, missing: NDArray[Any], digits: int, eps: float
) -> None:
    """Write the missing entries and the p-values."""
    absent = np.isnan(x)
    np.copyto(cells, missing, where=absent)
    if has_p:
        known = ~absent[:, -1]
        cells[known, -1] = format_pvalues(x[known, -1], _test_digits(digits), eps=eps)


def _stars(p: Vector) -> list[str]:
    return justify([_STARS[i] for i in np.searchsorted(_STAR_LIMITS, p)])


def _with_stars(
    cells: NDArray[Any], x: Matrix, rows: Names, columns: Sequence[str], stars: bool, legend: bool
) -> str:
    if not (stars and (x[:, -1] < _STAR_LIMITS[-2]).any()):
        return format_matrix(cells, rows, columns)
    table = format_matrix(np.column_stack([cells, _stars(x[:, -1])]), rows, [*columns, ""])
    return f"{table}\n{_LEGEND}" if legend else table
