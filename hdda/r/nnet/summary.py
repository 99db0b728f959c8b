"""The summary and printout of a multinomial fit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.numbers import format_number, format_numbers
from hdda.printing.printable import Printable


@dataclass(frozen=True, repr=False, eq=False)
class MultinomSummary(Printable):
    """``coefficients``, ``standard_errors`` and ``Wald_ratios`` are laid out alike."""

    coefficients: pd.DataFrame | pd.Series
    standard_errors: pd.DataFrame | pd.Series
    Wald_ratios: pd.DataFrame | pd.Series | None
    correlation: pd.DataFrame | None
    deviance: float
    AIC: float
    edf: int
    digits: int
    call: str

    def coef(self) -> pd.DataFrame | pd.Series:
        """The coefficients."""
        return self.coefficients

    def __str__(self) -> str:
        tables = {"Coefficients": self.coefficients, "Std. Errors": self.standard_errors}
        if self.Wald_ratios is not None:
            tables["Value/SE (Wald statistics)"] = self.Wald_ratios
        if isinstance(self.coefficients, pd.Series):
            headings = ["Values", "Std. Err.", "Value/SE"][: len(tables)]
            tables = {"Coefficients": pd.concat(tables.values(), axis=1, keys=headings)}
        text = format_fit(self.call, tables, self.deviance, self.AIC, self.digits)
        if self.correlation is None or len(self.correlation) < 2:
            return text
        names, lower = self.correlation.index, np.tri(len(self.correlation), k=-1, dtype=bool)
        cells = np.full(lower.shape, "", dtype=object)
        cells[lower] = format_numbers(self.correlation.to_numpy()[lower], self.digits)
        table = format_matrix(cells[1:, :-1], names[1:], names[:-1], right=False)
        return f"{text}\n\nCorrelation of Coefficients:\n{table}"


def _layout(values: pd.DataFrame | pd.Series, digits: int) -> str:
    if isinstance(values, pd.Series):
        return format_vector(values, values.index, digits=digits)
    return format_matrix(values, values.index, values.columns, digits=digits)


def format_fit(call: str, tables: dict[str, Any], deviance: float, aic: float, digits: int = 7) -> str:
    """The call, some titled tables, the deviance and the AIC."""
    shown = (f"{title}:\n{_layout(table, digits)}" for title, table in tables.items())
    ending = f"Residual Deviance: {format_number(deviance)} \nAIC: {format_number(aic)} "
    return "\n\n".join([f"Call:\n{call}", *shown, ending])
