"""The summary, printout and analysis of deviance of a multinomial fit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.numbers import format_number, format_numbers
from hdda.printing.printable import Printable

if TYPE_CHECKING:
    from hdda.r.nnet.fit import Multinom


@dataclass(frozen=True, repr=False, eq=False)
class MultinomSummary(Printable):
    """``coefficients``, ``standard_errors`` and ``Wald_ratios`` are laid out alike."""

    fit: Multinom
    standard_errors: pd.DataFrame | pd.Series
    Wald_ratios: pd.DataFrame | pd.Series | None
    correlation: pd.DataFrame | None
    digits: int

    @property
    def coefficients(self) -> pd.DataFrame | pd.Series:
        return self.fit.coef()

    @property
    def deviance(self) -> float:
        return self.fit.deviance()

    @property
    def AIC(self) -> float:
        return float(self.fit.AIC())

    @property
    def edf(self) -> int:
        return self.fit.edf

    def coef(self) -> pd.DataFrame | pd.Series:
        """The coefficients."""
        return self.coefficients

    def __str__(self) -> str:
        parts = [
            self.coefficients,
            self.standard_errors,
            *([] if self.Wald_ratios is None else [self.Wald_ratios]),
        ]
        if self.fit.is_binary:
            parts = [pd.concat(parts, axis=1, keys=["Values", "Std. Err.", "Value/SE"][: len(parts)])]
        titles = ("Coefficients", "Std. Errors", "Value/SE (Wald statistics)")
        text = _report(
            self.fit,
            [f"{title}:\n{_layout(part, self.digits)}" for title, part in zip(titles, parts, strict=False)],
        )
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


def _report(fit: Multinom, tables: list[str]) -> str:
    ending = f"Residual Deviance: {format_number(fit.deviance())} \nAIC: {format_number(fit.AIC())} "
    return "\n\n".join([f"Call:\n{fit.call}", *tables, ending])


def fit_text(fit: Multinom) -> str:
    """The call, the coefficients, the deviance and the AIC."""
    return _report(fit, [f"Coefficients:\n{_layout(fit.coef(), 7)}"])
