"""R's ``logLik`` objects, and the information criteria that are read from them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd

from hdda.conditions import warn
from hdda.printing.numbers import format_number


class Deviance(float):
    """A number that serves as R's field, ``fit.deviance``, and as the method, ``fit.deviance()``."""

    def __call__(self) -> float:
        return float(self)


class LogLik(float):
    """A log-likelihood: a float that prints as in R.

    Attributes
    ----------
    df : int
        The number of parameters.
    nobs : int or float
    """

    df: int
    nobs: float

    def __new__(cls, value: float, df: int, nobs: float) -> LogLik:
        """Attach the counts to a value."""
        self = super().__new__(cls, value)
        self.df, self.nobs = df, nobs
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return LogLik, (float(self), self.df, self.nobs)

    @property
    def attrs(self) -> dict[str, float]:
        """R's attributes."""
        return {"df": self.df, "nobs": self.nobs}

    def __repr__(self) -> str:
        return f"'log Lik.' {format_number(float(self))} (df={self.df})"


def information_criterion(fits: Sequence[Any], k: float | None) -> float | pd.DataFrame:
    """``-2 logLik + k df``, or the BIC if ``k`` is None. Several fits give a table, from row 1."""
    if not all(hasattr(fit, "logLik") for fit in fits):
        raise TypeError("AIC() and BIC() compare fits; give a penalty by its name, k=")
    values: list[LogLik] = [fit.logLik() for fit in fits]
    scores = [-2 * value + (math.log(value.nobs) if k is None else k) * value.df for value in values]
    if len(fits) == 1:
        return scores[0]
    if len({value.nobs for value in values}) > 1:
        warn("models are not all fitted to the same number of observations")
    table = {"df": [value.df for value in values], "BIC" if k is None else "AIC": scores}
    return pd.DataFrame(table, pd.RangeIndex(1, len(fits) + 1))
