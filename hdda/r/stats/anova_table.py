"""The table that ``anova``, ``drop1`` and ``add1`` return, and the tail areas of their tests."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Mask, Matrix, Vector
from hdda.printing.coefficients import ColumnKind, format_anova
from hdda.printing.tables import PrintedFrame, PrintedNumbers

# The columns of these tables that are not sums of squares, deviances or criteria. A new test adds its own.
_KINDS: dict[str, ColumnKind] = {
    "Df": "count",
    "Res.Df": "count",
    "Resid. Df": "count",
    "F": "statistic",
    "F value": "statistic",
    "Cp": "statistic",
    "Pr(>F)": "p-value",
    "Pr(>Chi)": "p-value",
}


def column_kinds(names: Iterable[str]) -> list[ColumnKind]:
    """What each of these columns holds."""
    return [_KINDS.get(name, "measure") for name in names]


class AnovaTable(PrintedNumbers, PrintedFrame):
    """A data frame that prints as R's ``anova`` objects do. Its heading is in ``attrs``.

    Whatever is selected or computed from it is a plain data frame.
    """

    def _fits_layout(self) -> bool:
        return not self.empty and super()._fits_layout()

    def _layout(self) -> str:
        values, names = self.to_numpy(dtype=float), list(map(str, self.columns))
        heading, undefined = self.attrs.get("heading", ()), _undefined(values, names)
        return format_anova(
            values, self.index, names, column_kinds(names), heading=heading, undefined=undefined
        )


def _undefined(values: Matrix, names: list[str]) -> Mask:
    """Where R shows a missing entry as NaN, not as a blank: F tests without residual degrees of freedom."""
    undefined = np.zeros(values.shape, dtype=bool)
    if "Df" in names:
        tested = np.abs(values[:, [names.index("Df")]]) > 0
        if "F value" in names:
            undefined[:, names.index("F value") :] = tested
        elif "F" in names and names[0] != "Df" and not values[:, 0].all():
            undefined[:, names.index("F") :] = tested
    if "Mean Sq" in names:
        undefined[-1] = np.array(names) == "Mean Sq"
    return undefined


def anova_table(columns: Mapping[str, Vector], rows: Sequence[Any], heading: Sequence[str]) -> AnovaTable:
    """Make a table from its columns."""
    table = AnovaTable(np.column_stack(list(columns.values())), pd.Index(rows), list(columns))
    table.attrs["heading"] = tuple(heading)
    return table


def prepend_nan(values: Any) -> Vector:
    """Put a missing value first, for the row that has nothing to be compared with."""
    return np.concatenate([[np.nan], values])


def chi_square_tail(statistic: Vector, df: Vector) -> Vector:
    """The p-values of chi-squared tests; NaN without degrees of freedom."""
    return np.where(df > 0, special.chdtrc(np.where(df > 0, df, 1), statistic), np.nan)


def f_tail(statistic: Vector, df: Vector, df_residual: Vector | float) -> Vector:
    """The p-values of F tests. Infinite ``df_residual`` means that the dispersion is known."""
    if np.isinf(df_residual).all():
        return chi_square_tail(statistic * df, df)
    return np.asarray(special.fdtrc(df, df_residual, statistic))
