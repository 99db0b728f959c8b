"""``chisq.test``, ``fisher.test``, ``mcnemar.test`` and ``binom.test``."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Array, Vector
from hdda.conditions import quoted, warn
from hdda.frames.columns import level_name
from hdda.hypotheses import contingency
from hdda.hypotheses.binomial import binomial_p_value, clopper_pearson
from hdda.hypotheses.contingency import Counts, Expected, symmetry_test
from hdda.hypotheses.odds_ratio import FirstCell
from hdda.hypotheses.tails import tail_levels
from hdda.inputs.arguments import check_count, check_flag, check_number
from hdda.inputs.predictions import name_of
from hdda.inputs.vectors import read_numbers
from hdda.printing.numbers import as_character
from hdda.r.htest import HTest, NamedNumber
from hdda.r.stats.htests.samples import read_alternative
from hdda.r.stats.htests.tables import Counted, read_counts

_WORKSPACE = 200_000
_MAX_EFFORT = 30


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ChisqTest(HTest):
    """A chi-squared test, with each cell's counts, Pearson's residual and standardised residual."""

    observed: Any
    expected: Any
    residuals: Any
    stdres: Any


def chisq_test(
    x: Any,
    y: Any = None,
    correct: bool = True,
    p: Any = None,
    rescale_p: bool = False,
    simulate_p_value: bool = False,
    B: int = 2000,
) -> ChisqTest:
    """Pearson's chi-squared test of independence in a table, or of given probabilities.

    Parameters
    ----------
    x, y : a table or a vector of counts, or two vectors of classes
    correct : bool
        Apply Yates's continuity correction to a two-by-two table.
    p : vector, optional
        The probabilities of a vector of counts; equal by default. A Series is matched to it by label.
    rescale_p : bool
        Divide ``p`` by its sum.
    simulate_p_value : bool
        Estimate the p-value from ``B`` random tables, which are R's after `set_seed`.
    B : int

    Returns
    -------
    ChisqTest
        Also has ``observed``, ``expected``, ``residuals`` and ``stdres``.

    Examples
    --------
    >>> round(chisq_test([[30, 10], [15, 25]]).p_value, 4)
    0.0016
    """
    correct, simulate = check_flag(correct, "correct"), check_flag(simulate_p_value, "simulate_p_value")
    given = read_counts(x, y, keep_levels=False).flattened()
    counts, yates = given.counts, 0.0
    if not counts.any():
        raise ValueError("at least one entry of x must be positive")
    if counts.ndim == 1:
        p = _read_probabilities(p, given, check_flag(rescale_p, "rescale_p"))
        method, expected = "Chi-squared test for given probabilities", Expected.from_probabilities(counts, p)
    elif p is not None:
        raise TypeError("p is for a vector of counts, and is not used with a two-way table")
    else:
        method, expected = "Pearson's Chi-squared test", Expected.from_margins(counts)
        if simulate and not expected.counts.all():
            warn("cannot compute simulated p-value with zero marginals")
            simulate = False
        if correct and counts.shape == (2, 2) and not simulate:
            yates = min(0.5, np.abs(counts - expected.counts).min())
            method += " with Yates' continuity correction" if yates > 0 else ""
    statistic = float(expected.chi_squared(counts, yates))
    if simulate:
        whole, replicates, df = _whole_counts(counts), check_count(B, "B"), math.nan
        if counts.ndim == 1:
            stacks = contingency.random_counts(int(whole.sum()), p, replicates)
        else:
            stacks = contingency.random_tables(whole, replicates)
        p_value = contingency.simulated_p_value(expected.chi_squared, whole, stacks)
        method, p_value = (
            method + _simulation_note(replicates),
            math.nan if math.isnan(statistic) else p_value,
        )
    else:
        df = math.prod(size - 1 for size in counts.shape)
        p_value = float(special.chdtrc(df, statistic))
        if expected.counts.min() < 5:
            warn("Chi-squared approximation may be incorrect")
    with np.errstate(divide="ignore", invalid="ignore"):
        residuals, stdres = (counts - expected.counts) / np.sqrt([expected.counts, expected.variances])
    return ChisqTest(
        method=method,
        data_name=given.name,
        statistic=NamedNumber(statistic, "X-squared"),
        parameter=NamedNumber(df, "df"),
        p_value=p_value,
        observed=given.labelled(counts if (counts % 1).any() else counts.astype(np.int64)),
        expected=replace(given, is_table=False).labelled(expected.counts),
        residuals=given.labelled(residuals),
        stdres=given.labelled(stdres),
    )


def _read_probabilities(p: Any, given: Counted, rescale: bool) -> Vector:
    size = len(given.counts)
    if size < 2:
        raise ValueError("x must have at least 2 elements")
    if p is None:
        return np.full(size, 1 / size)
    p = pd.Series(p) if isinstance(p, dict) else p
    chances = read_numbers(p, "p", 0)
    if len(chances) != size:
        raise ValueError(f"x and p must have the same number of elements, not {size} and {len(chances)}")
    if given.axes and isinstance(p, pd.Series) and not isinstance(p.index, pd.RangeIndex):
        chances = chances[_matching_order(given.axes[0], p.index, "x and p")]
    if rescale and chances.any():
        return np.asarray(chances / chances.sum())
    if abs(chances.sum() - 1) > math.sqrt(np.finfo(float).eps):
        raise ValueError(f"the probabilities p must sum to 1, not {chances.sum():.9g}: see rescale_p")
    return chances


def _matching_order(wanted: pd.Index, labels: pd.Index, owners: str) -> list[int]:
    """The position of each wanted label; labels that have nothing in common are paired as they stand."""
    first, second = ([level_name(label) for label in axis] for axis in (wanted, labels))
    if first == second or set(first).isdisjoint(second):
        return list(range(len(first)))
    if sorted(first) != sorted(set(second)):
        raise ValueError(f"{owners} must have the same levels, not {quoted(first)} and {quoted(second)}")
    return [second.index(label) for label in first]


def _whole_counts(counts: Array) -> Counts:
    if counts.sum() > 2**53:
        raise ValueError("x has entries too large to be counts")
    whole = np.rint(counts)
    if not np.allclose(whole, counts, rtol=1e-8):
        warn("x has been rounded to whole numbers")
    return whole.astype(np.int64)


def _simulation_note(replicates: int) -> str:
    return f" with simulated p-value\n\t (based on {as_character(float(replicates))} replicates)"


def fisher_test(
    x: Any,
    y: Any = None,
    workspace: float = _WORKSPACE,
    *,
    or_: float = 1,
    alternative: str = "two.sided",
    conf_int: bool = True,
    conf_level: float = 0.95,
    simulate_p_value: bool = False,
    B: int = 2000,
) -> HTest:
    """Fisher's exact test of independence in a table with fixed margins.

    Parameters
    ----------
    x, y : a table of counts, or two vectors of classes
    workspace : float
        A table beyond two-by-two is refused after a second or two of work. A larger value allows longer in
        proportion, up to 30 times.
    or_ : float
        The odds ratio under the null hypothesis. This and the next three are for two-by-two tables.
    alternative : {"two.sided", "less", "greater"}
    conf_int : bool
    conf_level : float
    simulate_p_value : bool
        For a larger table, estimate the p-value from ``B`` random tables, which are R's after `set_seed`.
    B : int

    Returns
    -------
    HTest
        The estimate is the conditional maximum-likelihood odds ratio.

    Examples
    --------
    >>> test = fisher_test([[3, 1], [1, 3]])
    >>> round(test.p_value, 4), round(test.estimate, 3)
    (0.4857, 6.408)
    """
    alternative, odds_ratio = read_alternative(alternative), check_number(or_, "or_", 0)
    given, method = read_counts(x, y), "Fisher's Exact Test for Count Data"
    if given.counts.ndim < 2 or min(given.counts.shape) < 2:
        raise ValueError("x must have at least 2 rows and 2 columns, or y must be given")
    counts = _whole_counts(given.counts)
    if counts.shape == (2, 2):
        cell, conf_level = FirstCell.of(counts), check_number(conf_level, "conf_level", 0, 1, strict=True)
        return HTest(
            method=method,
            data_name=given.name,
            p_value=cell.p_value(odds_ratio, alternative),
            conf_int=cell.interval(conf_level, alternative) if check_flag(conf_int, "conf_int") else None,
            conf_level=conf_level,
            estimate=NamedNumber(cell.estimate(), "odds ratio"),
            null_value=NamedNumber(odds_ratio, "odds ratio"),
            alternative=alternative,
        )
    if alternative != "two.sided" or odds_ratio != 1:
        raise ValueError(
            "alternative and or_ are for a two-by-two table: a larger one has a two-sided test only"
        )
    counts = counts[np.ix_(counts.any(axis=1), counts.any(axis=0))]
    if check_flag(simulate_p_value, "simulate_p_value"):
        if min(counts.shape) < 2:
            raise ValueError("simulate_p_value needs 2 rows and 2 columns that are not empty")
        replicates = check_count(B, "B")
        method += _simulation_note(replicates)
        p_value = contingency.simulated_fisher_p_value(counts, replicates)
    else:
        effort = min(max(check_number(workspace, "workspace", 0) / _WORKSPACE, 1), _MAX_EFFORT)
        p_value = contingency.fisher_p_value(counts, int(effort * contingency.NETWORK_STEPS))
    return HTest(method=method, data_name=given.name, p_value=p_value, alternative=alternative)


def mcnemar_test(x: Any, y: Any = None, correct: bool = True) -> HTest:
    """McNemar's test of the symmetry of a square table, such as two classifiers' hits on the same rows.

    Parameters
    ----------
    x, y : a square table of counts, or two vectors of classes
        Rows and columns are matched by label.
    correct : bool
        Apply the continuity correction to a two-by-two table.

    Returns
    -------
    HTest

    Examples
    --------
    >>> round(mcnemar_test([[50, 12], [3, 35]]).p_value, 4)
    0.0389
    """
    given = read_counts(x, y)
    counts = given.counts
    if counts.ndim < 2 or not 2 <= counts.shape[0] == counts.shape[1]:
        raise ValueError(f"the table of {given.name} must be square and 2 x 2 or more, not {counts.shape}")
    if given.axes:
        counts = counts[:, _matching_order(given.axes[0], given.axes[1], "the rows and the columns")]
    correct = check_flag(correct, "correct") and len(counts) == 2 and counts[0, 1] != counts[1, 0]
    statistic, df, p_value = symmetry_test(counts, correct)
    return HTest(
        method="McNemar's Chi-squared test" + (" with continuity correction" if correct else ""),
        data_name=given.name,
        statistic=NamedNumber(statistic, "McNemar's chi-squared"),
        parameter=NamedNumber(df, "df"),
        p_value=p_value,
    )


def binom_test(
    x: Any, n: int | None = None, p: float = 0.5, alternative: str = "two.sided", conf_level: float = 0.95
) -> HTest:
    """The exact test of a probability of success, with Clopper and Pearson's limits.

    Parameters
    ----------
    x : int, or two
        The number of successes; or the numbers of successes and of failures.
    n : int
        The number of trials, if ``x`` is one number.
    p : float
        The probability under the null hypothesis.
    alternative : {"two.sided", "less", "greater"}
    conf_level : float

    Returns
    -------
    HTest

    Examples
    --------
    >>> round(binom_test(3, 10).p_value, 4)
    0.3438
    """
    alternative, p = read_alternative(alternative), check_number(p, "p", 0, 1)
    conf_level = check_number(conf_level, "conf_level", 0, 1, strict=True)
    counts = [check_count(round(count, 7), "x", 0, 2**53) for count in read_numbers(x, "x").tolist()]
    if len(counts) == 1 and n is not None:
        trials = check_count(round(check_number(n, "n"), 7), "n", max(counts[0], 1), 2**53)
        name = f"{counts[0]} and {trials}"
    elif len(counts) == 2 and n in (None, sum(counts)):
        trials, name = check_count(sum(counts), "the sum of x"), name_of(x, f"c({counts[0]}, {counts[1]})")
    else:
        raise ValueError("give the successes x and the trials n, or the successes and the failures as x")
    below, above = tail_levels(conf_level, alternative)
    lower, upper = clopper_pearson(counts[0], trials, max(below, above))
    return HTest(
        method="Exact binomial test",
        data_name=name,
        statistic=NamedNumber(counts[0], "number of successes"),
        parameter=NamedNumber(trials, "number of trials"),
        p_value=binomial_p_value(counts[0], trials, p, alternative),
        conf_int=np.array([lower if below else 0.0, upper if above else 1.0]),
        conf_level=conf_level,
        estimate=NamedNumber(counts[0] / trials, "probability of success"),
        null_value=NamedNumber(p, "probability of success"),
        alternative=alternative,
    )
