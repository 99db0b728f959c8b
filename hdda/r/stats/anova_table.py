"""The table that ``anova``, ``drop1`` and ``add1`` return, and the tail areas of their tests."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Mask, Vector
from hdda.printing.coefficients import ColumnKind, format_anova
from hdda.printing.tables import PrintedFrame, PrintedNumbers

# The columns of these tables that are not sums of squares, deviances or criteria. A new test adds its own.
_KINDS: dict[str, ColumnKind] = {
    "Df": "count",
    "#Df": "count",
    "Res.Df": "count",
    "Resid. Df": "count",
    "F": "statistic",
    "F value": "statistic",
    "F Value": "statistic",
    "F values": "statistic",
    "Chisq": "statistic",
    "Cp": "statistic",
    "Pr(>F)": "p-value",
    "Pr(>Chi)": "p-value",
    "Pr(>Chisq)": "p-value",
    "Pr(F)": "p-value",
    "Pr(Chi)": "p-value",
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
        heading, cells = self.attrs.get("heading", ()), self.attrs.get("undefined", ())
        undefined = np.array([[(row, name) in cells for name in names] for row in self.index])
        return format_anova(
            values, self.index, names, column_kinds(names), heading=heading, undefined=undefined
        )


def anova_table(
    columns: Mapping[str, Vector],
    rows: Sequence[Any],
    heading: Sequence[str],
    undefined: Mapping[str, Mask] | None = None,
) -> AnovaTable:
    """Make a table from its columns.

    A missing entry prints as a blank. ``undefined`` marks, by column, the rows where one is R's NaN instead.
    """
    table = AnovaTable(np.column_stack(list(columns.values())), pd.Index(rows), list(columns))
    table.attrs["heading"] = tuple(heading)
    table.attrs["undefined"] = tuple(
        (rows[i], name)
        for name, marked in (undefined or {}).items()
        for i in np.flatnonzero(marked & np.isnan(columns[name])).tolist()
    )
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
