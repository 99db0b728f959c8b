"""ResourceSelection's ``hoslem.test`` and pscl's ``pR2``."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import chdtrc

from hdda._typing import Vector
from hdda.conditions import quoted, warn
from hdda.formulas.frame import ModelFrame
from hdda.formulas.functions.cut import learn_cut
from hdda.frames.columns import Factor, read_column
from hdda.frames.rows import RowPositions
from hdda.inputs.arguments import check_count
from hdda.inputs.predictions import check_paired, name_of, read_scores
from hdda.inputs.vectors import read_numbers
from hdda.printing.tables import NamedVector
from hdda.r.base.table import Table, make_table
from hdda.r.htest import HTest, NamedNumber
from hdda.selection.order_statistics import sorted_quantiles

_NOT_FOR_THE_NULL = ("start", "contrasts", "trace")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HosmerLemeshowTest(HTest):
    """The result of `hoslem_test`: a test with the ``observed`` and ``expected`` counts of each group."""

    observed: Table
    expected: Table


def hoslem_test(x: Any, y: Any, g: int = 10) -> HosmerLemeshowTest:
    """Hosmer and Lemeshow's test that fitted probabilities match the share of events.

    Parameters
    ----------
    x : vector
        The outcomes: 0 and 1, logical values, or two classes of which the second is the event.
    y : vector
        The fitted probabilities.
    g : int
        The number of groups, cut at quantiles of ``y``. Ties may leave fewer.

    Returns
    -------
    HosmerLemeshowTest
        With ``statistic``, ``parameter``, ``p_value``, ``observed`` and ``expected``.

    Examples
    --------
    >>> test = hoslem_test([0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.4, 0.6, 0.8, 0.9], g=3)
    >>> round(test.statistic, 3), int(test.parameter)
    (0.706, 1)
    """
    check_paired(x, y, ("x", "y"))
    events, fitted = _read_events(x), read_numbers(read_scores(y, "y"), "y, the fitted probabilities,", 0, 1)
    g = check_count(g, "g", 3, 10**6)
    breaks = np.unique(sorted_quantiles(np.sort(fitted), np.linspace(0, 1, g + 1)))
    if len(breaks) < 4:
        raise ValueError(
            f"the test needs 3 groups, but the fitted probabilities fall into {max(len(breaks) - 1, 1)}"
        )
    groups = learn_cut(fitted, breaks, include_lowest=True)(fitted)
    assert isinstance(groups, Factor)
    groups = groups.drop_unused()
    if (count := len(groups.levels)) < g:
        warn(f"the fitted probabilities fill only {count} groups of the {g} asked for")
    observed, expected = (
        np.column_stack([np.bincount(groups.codes, 1 - values), np.bincount(groups.codes, values)])
        for values in (events, fitted)
    )
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = float(np.sum((observed - expected) ** 2 / expected, where=observed != expected))
    return HosmerLemeshowTest(
        method="Hosmer and Lemeshow goodness of fit (GOF) test",
        data_name=f"{name_of(x, 'x')}, {name_of(y, 'y')}",
        statistic=NamedNumber(statistic, "X-squared"),
        parameter=NamedNumber(count - 2, "df"),
        p_value=float(chdtrc(count - 2, statistic)) if count > 2 else np.nan,
        observed=make_table(observed, [groups.levels, ["y0", "y1"]], ["cutyhat", ""]),
        expected=make_table(expected, [groups.levels, ["yhat0", "yhat1"]], ["cutyhat", ""]),
    )


def pR2(object: Any) -> NamedVector:
    """Pseudo R squared: how much a model raises the likelihood over an intercept alone.

    The null model has the same rows, weights and offsets.

    Parameters
    ----------
    object : fit
        A model from a formula that has `logLik` and `update`, such as those of `glm` and `multinom`.

    Returns
    -------
    Series
        The two log-likelihoods, the likelihood ratio statistic ``G2``, and the measures of McFadden, of Cox
        and Snell (``r2ML``) and of Cragg and Uhler, also called Nagelkerke's (``r2CU``).

    Examples
    --------
    >>> from hdda import glm
    >>> fit = glm("y ~ x", "binomial", {"x": [1, 2, 3, 4, 5, 6], "y": [0, 0, 1, 0, 1, 1]})
    >>> round(float(pR2(fit)["McFadden"]), 3)
    0.404
    """
    if not hasattr(object, "logLik") or not hasattr(object, "update"):
        raise TypeError(f"pR2() takes a fit with a likelihood, such as a glm, not {type(object).__name__}")
    frame = getattr(object._kept, "frame", None)
    if not isinstance(frame, ModelFrame):
        raise TypeError("pR2() needs a model that was fitted from a formula")
    changes: dict[str, Any] = dict.fromkeys(_NOT_FOR_THE_NULL)
    if frame.rows is not None:
        changes["subset"] = RowPositions(frame.rows, len(frame.data))
    terms = frame.encoding.terms
    intercept_only = " + ".join([". ~ 1", *(terms.texts[position] for position in terms.offsets)])
    full, null = object.logLik(), object.update(intercept_only, **changes).logLik()
    ratio = 2 * (full - null)
    with np.errstate(divide="ignore", invalid="ignore"):
        cox_snell = -np.expm1(-ratio / full.nobs)
        measures = [1 - np.divide(full, null), cox_snell, cox_snell / -np.expm1(2 * null / full.nobs)]
    return NamedVector([full, null, ratio, *measures], ["llh", "llhNull", "G2", "McFadden", "r2ML", "r2CU"])


def _read_events(x: Any) -> Vector:
    column = read_column(x, "x")
    if isinstance(column, Factor):
        if len(column.levels) != 2:
            raise ValueError(f"x must have two classes, but has the levels {quoted(column.levels)}")
        column = np.where(column.codes < 0, np.nan, column.codes)
    events = read_numbers(column, "x, the outcomes,", 0, 1)
    if ((events > 0) & (events < 1)).any():
        raise ValueError("x must be the outcomes, 0 or 1; the fitted probabilities come second")
    return events
