"""A linear model with several responses, as from ``lm("cbind(a, b) ~ x")``."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda.formulas.frame import ModelFrame
from hdda.printing.layout import format_matrix
from hdda.printing.numbers import format_numbers
from hdda.printing.printable import Printable
from hdda.r.stats.intervals import choose
from hdda.r.stats.summaries import LmSummary

if TYPE_CHECKING:
    from hdda.r.stats.lm import LmFit


class MlmSummary(Printable, dict[str, LmSummary]):
    """The summary of each response, under R's key ``"Response NAME"``."""

    def __str__(self) -> str:
        return "\n".join(f"{title} :\n{summary}\n" for title, summary in self.items())


@dataclass(frozen=True, eq=False, repr=False)
class MlmFit(Printable):
    """One least-squares fit for each column of the response. Results have a column for each.

    Attributes
    ----------
    responses : tuple of str
    fits : tuple of LmFit
    """

    responses: tuple[str, ...]
    fits: tuple[LmFit, ...]

    def _side_by_side(self, result: Callable[[LmFit], pd.Series]) -> pd.DataFrame:
        columns = [result(fit) for fit in self.fits]
        return pd.DataFrame(np.column_stack(columns), columns[0].index, list(self.responses))

    @property
    def coefficients(self) -> pd.DataFrame:
        """The coefficients, NaN where aliased."""
        return self._side_by_side(lambda fit: fit.coefficients)

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.fits[0].df_residual

    @property
    def rank(self) -> int:
        """The number of columns that are not aliased."""
        return self.fits[0].rank

    @property
    def formula(self) -> str:
        """The formula, with a dot written out."""
        return self.fits[0].formula

    @property
    def frame(self) -> ModelFrame:
        """The rows and variables that were used."""
        return self.fits[0].frame

    @property
    def fitted_values(self) -> pd.DataFrame:
        """The fitted values of the rows that were used."""
        return self._side_by_side(lambda fit: fit.fitted_values)

    def coef(self) -> pd.DataFrame:
        """The coefficients, NaN where aliased."""
        return self.coefficients

    def fitted(self) -> pd.DataFrame:
        """The fitted values."""
        return self._side_by_side(lambda fit: fit.fitted())

    def residuals(self) -> pd.DataFrame:
        """The residuals."""
        return self._side_by_side(lambda fit: fit.residuals())

    def predict(self, newdata: Any = None) -> pd.DataFrame:
        """Predict new rows, or the training rows."""
        return self._side_by_side(lambda fit: fit.predict(newdata))

    def deviance(self) -> pd.Series:
        """The residual sums of squares."""
        return pd.Series([fit.deviance() for fit in self.fits], list(self.responses))

    def nobs(self) -> int:
        """The number of rows with a positive weight."""
        return self.fits[0].nobs()

    def vcov(self) -> pd.DataFrame:
        """The covariance of all the coefficients that are not aliased, named ``response:column``."""
        factorization = self.fits[0].estimate.factorization
        errors = np.array([fit.residual_values("pearson") for fit in self.fits])
        matrix = np.kron(errors @ errors.T / self.df_residual, factorization.covariance())
        columns = self.fits[0].names[factorization.kept]
        names = [f"{response}:{column}" for response in self.responses for column in columns]
        return pd.DataFrame(matrix, names, names)

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Intervals from Student's t, for the coefficients named ``response:column`` in ``parm``."""
        pairs = zip(self.responses, self.fits, strict=True)
        table = pd.concat(fit.confint(level=level).add_prefix(f"{name}:", axis=0) for name, fit in pairs)
        return table.iloc[choose(table.index.tolist(), parm, "parm")]

    def update(self, *args: Any, **options: Any) -> Any:
        """Refit with a changed formula or changed arguments."""
        return self.fits[0].update(*args, **options)

    def summary(self) -> MlmSummary:
        """The summary of each response."""
        pairs = zip(self.responses, self.fits, strict=True)
        return MlmSummary({f"Response {name}": fit.summary() for name, fit in pairs})

    def __str__(self) -> str:
        table = self.coefficients
        cells = np.reshape(format_numbers(table.to_numpy().ravel(), 4), table.shape)
        text = format_matrix(cells, table.index, table.columns, right=False, gap=2)
        return f"\nCall:\n{self.fits[0].call}\n\nCoefficients:\n{text}\n"
