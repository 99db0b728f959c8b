"""R's layout of coefficient and analysis-of-variance tables, with stars and their legend.

The caller says what each column holds, and that decides how it is rounded before it is written to
``digits`` significant digits. These rules are read from R's output, which the tests hold.

``"estimate"``
    Estimates and standard errors share one format. They are rounded to the decimals that give the
    smallest of them, zeros apart, ``digits`` significant digits, and to one decimal at least.
``"statistic"``
    Rounded to ``digits - 1`` decimals, kept between one and five.
``"p-value"``
    Written by `format_pvalues`, to as many significant digits as a statistic has decimals. If one
    is below 0.1, a column of stars and their legend follow.
``"measure"``
    A sum of squares, deviance or criterion: what is negligible beside the largest is rounded away.
``"count"``
    Not rounded.
"""

import math
import sys
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hdda._typing import Mask, Matrix, Vector
from hdda.printing.layout import Names, format_matrix
from hdda.printing.numbers import format_numbers, format_pvalues, round_decimals, zapsmall
from hdda.printing.text import justify

ColumnKind = Literal["estimate", "statistic", "p-value", "measure", "count"]
WALD_TEST: tuple[ColumnKind, ...] = ("estimate", "estimate", "statistic", "p-value")

_LEGEND = "---\nSignif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"
_STAR_LIMITS = (0.001, 0.01, 0.05, 0.1)
_STARS = ("***", "**", "*", ".", "")


def format_coefficients(
    values: ArrayLike,
    row_names: Names,
    column_names: Sequence[str],
    kinds: Sequence[ColumnKind] = WALD_TEST,
    *,
    digits: int = 5,
    signif_stars: bool = True,
) -> str:
    """Lay out estimates, standard errors, statistics and p-values as R's ``printCoefmat`` does.

    Parameters
    ----------
    values : array_like of shape (coefficients, columns)
        A row without an estimate is shown as NA. Any other missing entry is shown as NaN.
    row_names : iterable
    column_names : sequence of str
    kinds : sequence of str
        What each column holds. By default an estimate, its standard error, a statistic and a p-value.
    digits : int
        The summaries of ``lm`` and ``glm`` use 4.
    signif_stars : bool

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
    table = np.asarray(values, dtype=float)
    missing = np.where(np.isnan(table[:, :1]), "NA", "NaN")
    cells = _cells(table, kinds, missing, digits)
    p_values = _p_values(table, kinds) if signif_stars else None
    return _with_stars(cells, row_names, column_names, p_values)


def format_anova(
    values: ArrayLike,
    row_names: Names,
    column_names: Sequence[str],
    kinds: Sequence[ColumnKind],
    *,
    heading: Sequence[str] = (),
    digits: int = 5,
    undefined: Mask | None = None,
) -> str:
    """Lay out a table of sums of squares or deviances as R's ``print.anova`` does.

    Parameters
    ----------
    values : array_like of shape (terms, columns)
        Missing entries are left blank.
    row_names : iterable
    column_names : sequence of str
    kinds : sequence of str
        What each column holds.
    heading : sequence of str
        R's ``attr(x, "heading")``: each is followed by a newline.
    digits : int
    undefined : ndarray of bool, optional
        The missing entries that are R's NaN, and shown so.

    Returns
    -------
    str
        Without the last newline.

    Examples
    --------
    >>> rows = [[1, 2.5], [8, 40.25]]
    >>> print(format_anova(rows, ["dose", "Residuals"], ["Df", "Sum Sq"], ["count", "measure"]))
              Df Sum Sq
    dose       1   2.50
    Residuals  8  40.25
    """
    table = np.asarray(values, dtype=float)
    missing = np.where(False if undefined is None else undefined, "NaN", "")
    cells = _cells(table, kinds, missing, digits)
    return "\n".join([*heading, _with_stars(cells, row_names, column_names, _p_values(table, kinds))])


def _cells(
    table: Matrix, kinds: Sequence[ColumnKind], missing: NDArray[np.str_], digits: int
) -> NDArray[Any]:
    """The text of each entry; ``missing`` is broadcast to give that of the NaNs."""
    if len(kinds) != table.shape[1]:
        raise ValueError(f"{len(kinds)} kinds were given for {table.shape[1]} columns")
    cells = np.empty(table.shape, dtype=object)
    estimates = [j for j, kind in enumerate(kinds) if kind == "estimate"]
    groups = [[j] for j, kind in enumerate(kinds) if kind != "estimate"]
    for group in [estimates, *groups] if estimates else groups:
        texts = _write(table[:, group].ravel(), kinds[group[0]], digits)
        cells[:, group] = np.array(texts, dtype=object).reshape(-1, len(group))
    np.copyto(cells, missing, where=np.isnan(table))
    return cells


def _write(values: Vector, kind: ColumnKind, digits: int) -> list[str]:
    test_digits = min(max(digits - 1, 1), 5)
    match kind:
        case "p-value":
            return format_pvalues(values, test_digits, eps=sys.float_info.epsilon)
        case "estimate":
            sizes = np.abs(values[np.isfinite(values) & (values != 0)])
            leading = math.floor(math.log10(sizes.min())) if sizes.size else 0
            rounded = round_decimals(values, max(digits - 1 - leading, 1))
        case "statistic":
            rounded = round_decimals(values, test_digits)
        case "measure":
            rounded = zapsmall(values, digits)
        case "count":
            rounded = values
        case _:
            raise ValueError(f"'{kind}' is not a kind of column")
    return format_numbers(rounded, digits, na="")


def _p_values(table: Matrix, kinds: Sequence[ColumnKind]) -> Vector | None:
    return table[:, kinds.index("p-value")] if "p-value" in kinds else None


def _with_stars(
    cells: NDArray[Any], row_names: Names, column_names: Sequence[str], p_values: Vector | None
) -> str:
    if p_values is None or not (p_values < _STAR_LIMITS[-1]).any():
        return format_matrix(cells, row_names, column_names)
    # NaN sorts last, and so gets no star.
    stars = justify([_STARS[rank] for rank in np.searchsorted(_STAR_LIMITS, p_values).tolist()])
    text = format_matrix(np.column_stack([cells, stars]), row_names, [*column_names, ""])
    return f"{text}\n{_LEGEND}"
