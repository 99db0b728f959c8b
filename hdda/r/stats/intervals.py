"""Confidence intervals for the coefficients of ``lm`` and ``glm``."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Matrix, Positions, Vector
from hdda.conditions import quoted
from hdda.inputs.arguments import check_number
from hdda.printing.numbers import format_numbers
from hdda.printing.tables import NamedMatrix
from hdda.regression.estimate import GlmEstimate
from hdda.regression.profile import profile_limits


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


def wald(
    estimates: Vector,
    errors: Vector,
    names: pd.Index,
    parm: Any,
    level: float,
    quantile: Callable[[Vector], Vector],
) -> pd.DataFrame:
    """Each estimate plus quantiles of its standard error."""
    tails, chosen = tail_probabilities(level), choose(names.tolist(), parm, "parm")
    limits = estimates[:, None] + np.outer(errors, quantile(tails))
    return limits_table(limits[chosen], names[chosen], tails)


def profile(
    estimate: GlmEstimate, dispersion: float, df: float, names: pd.Index, parm: Any, level: float
) -> pd.DataFrame:
    """Profile-likelihood limits, on R's grid: it reaches the t test of size ``(1 - level) / 4`` on ``df``."""
    tails, chosen = tail_probabilities(level), choose(names.tolist(), parm, "parm")
    max_z, quantile = special.stdtrit(max(df, 1), 1 - tails[0] / 4), special.ndtri(tails[1])
    limits = np.full((len(chosen), 2), np.nan)
    for row, column in enumerate(chosen):
        if not np.isnan(estimate.coefficients[column]):
            limits[row] = profile_limits(estimate, column, dispersion, quantile, max_z)
    return limits_table(limits, names[chosen], tails)


def limits_table(limits: Matrix, names: pd.Index, tails: Vector) -> pd.DataFrame:
    """Label limits with their percentages."""
    percents = format_numbers(100 * tails, 3, trim=True, scipen=100)
    return NamedMatrix(limits, names, [f"{percent} %" for percent in percents])
