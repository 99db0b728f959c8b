"""A linear model with several responses, as from ``lm("cbind(a, b) ~ x")``."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix
from hdda.model import Model
from hdda.printing.layout import format_matrix
from hdda.printing.numbers import format_numbers
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.stats.intervals import choose
from hdda.r.stats.lm_fit import LmFit
from hdda.r.stats.regression_fit import FittedRows
from hdda.r.stats.summaries import LmSummary
from hdda.regression.least_squares import LeastSquaresEstimate


class MlmSummary(Printable, dict[str, LmSummary]):
    """The summary of each response, under R's key ``"Response NAME"``."""

    def __str__(self) -> str:
        return "\n".join(f"{title} :\n{summary}\n" for title, summary in self.items())


@dataclass(frozen=True, eq=False, repr=False)
class MlmFit(Model[FittedRows[LeastSquaresEstimate]]):
    """One least-squares fit for each column of the response. Results have a column for each."""

    _responses: tuple[str, ...]
    _fits: tuple[LmFit, ...]

    @cached_property
    def _error_covariance(self) -> Matrix:
        errors = np.array([fit._kept.diagnostics.residuals("pearson") for fit in self._fits])
        covariance: Matrix = errors @ errors.T / (self.df_residual or np.nan)
        return covariance

    def _side_by_side(self, result: Callable[[LmFit], pd.Series]) -> pd.DataFrame:
        columns = [result(fit) for fit in self._fits]
        return pd.DataFrame(np.column_stack(columns), columns[0].index, list(self._responses))

    @property
    def coefficients(self) -> pd.DataFrame:
        """The coefficients, NaN where aliased."""
        return NamedMatrix(self._side_by_side(lambda fit: fit.coefficients))

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self._fits[0].df_residual

    @property
    def rank(self) -> int:
        """The number of columns that are not aliased."""
        return self._fits[0].rank

    @property
    def formula(self) -> str:
        """The formula, with a dot written out."""
        return self._fits[0].formula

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
        return NamedVector([fit.deviance() for fit in self._fits], list(self._responses))

    def nobs(self) -> int:
        """The number of rows with a positive weight."""
        return self._fits[0].nobs()

    def vcov(self) -> pd.DataFrame:
        """The covariance of all the coefficients that are not aliased, named ``response:column``."""
        factorization = self._fits[0]._linear.factorization
        matrix = np.kron(self._error_covariance, factorization.covariance())
        columns = self._fits[0]._names[factorization.kept]
        names = [f"{response}:{column}" for response in self._responses for column in columns]
        return NamedMatrix(matrix, names, names)

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Intervals from Student's t, for the coefficients named ``response:column`` in ``parm``."""
        pairs = zip(self._responses, self._fits, strict=True)
        table = pd.concat(fit.confint(level=level).add_prefix(f"{name}:", axis=0) for name, fit in pairs)
        return table.iloc[choose(table.index.tolist(), parm, "parm")]

    def summary(self) -> MlmSummary:
        """The summary of each response."""
        pairs = zip(self._responses, self._fits, strict=True)
        return MlmSummary({f"Response {name}": fit.summary() for name, fit in pairs})

    def __str__(self) -> str:
        table = self.coefficients
        cells = np.reshape(format_numbers(table.to_numpy().ravel(), 4), table.shape)
        text = format_matrix(cells, table.index, table.columns, right=False, gap=2)
        return f"\nCall:\n{self.call}\n\nCoefficients:\n{text}\n"
