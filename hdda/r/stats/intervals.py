"""Confidence intervals for the coefficients of ``lm`` and ``glm``."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Matrix, Positions, Vector
from hdda.conditions import quoted
from hdda.inputs.arguments import check_number
from hdda.printing.numbers import format_numbers
from hdda.regression.profile import profile_limits

if TYPE_CHECKING:
    from hdda.r.stats.glm_fit import GlmFit
    from hdda.r.stats.regression_fit import AnyFit


def choose(names: Sequence[str], wanted: Any, argument: str) -> Positions:
    """The positions of the names in ``wanted``, or of all if it is None.

    Numbers are refused, for they could count from 0 or from 1.
    """
    if wanted is None:
        return np.arange(len(names))
    position = {name: i for i, name in enumerate(names)}
    listed = np.ravel(np.asarray(wanted, dtype=object))
    unknown = [name for name in listed if name not in position]
    if unknown:
        raise ValueError(f"{argument} takes names among {quoted(names)}, not {quoted(unknown)}")
    return np.array([position[name] for name in listed], dtype=np.intp)


def tail_probabilities(level: float) -> Vector:
    """The probabilities below the two ends of a central interval."""
    tail = (1 - check_number(level, "level", 0, 1, strict=True)) / 2
    return np.array([tail, 1 - tail])


def wald(fit: AnyFit, parm: Any, level: float, quantile: Callable[[Vector], Vector]) -> pd.DataFrame:
    """Each estimate plus quantiles of its standard error."""
    tails, factorization = tail_probabilities(level), fit.estimate.factorization
    errors = np.full(len(fit.estimate.coefficients), np.nan)
    errors[factorization.kept] = factorization.standard_errors(fit.dispersion)
    limits = fit.estimate.coefficients[:, None] + np.outer(errors, quantile(tails))
    chosen = choose(fit.frame.encoding.column_names, parm, "parm")
    return _table(limits[chosen], fit.names[chosen], tails)


def profile(fit: GlmFit, parm: Any, level: float) -> pd.DataFrame:
    """Profile-likelihood limits, on R's grid: it reaches the test of size ``(1 - level) / 4``."""
    tails = tail_probabilities(level)
    chosen = choose(fit.frame.encoding.column_names, parm, "parm")
    beyond = 1 - tails[0] / 4
    df = fit.frame.n_rows - len(fit.names) if fit.family.estimates_dispersion else math.inf
    reach, quantile = special.stdtrit(max(df, 1), beyond), special.ndtri(tails[1])
    limits = np.full((len(chosen), 2), np.nan)
    for row, column in enumerate(chosen):
        if not np.isnan(fit.estimate.coefficients[column]):
            limits[row] = profile_limits(fit.estimate, column, fit.dispersion, quantile, reach)
    return _table(limits, fit.names[chosen], tails)


def _table(limits: Matrix, names: pd.Index, tails: Vector) -> pd.DataFrame:
    percents = format_numbers(100 * tails, 3, trim=True, scipen=100)
    return pd.DataFrame(limits, names, [f"{percent} %" for percent in percents])
