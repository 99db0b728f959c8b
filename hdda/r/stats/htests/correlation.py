"""``cor.test``."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from hdda.conditions import warn
from hdda.hypotheses import correlation
from hdda.hypotheses.correlation import Ranks
from hdda.hypotheses.tails import tail_probability
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.r.htest import HTest, NamedNumber
from hdda.r.stats.htests.samples import read_alternative, read_pairs

# The title of each test, and the names of its estimate and statistic.
_METHODS = {
    "pearson": ("Pearson's product-moment correlation", "cor", "t"),
    "kendall": ("Kendall's rank correlation tau", "tau", "T"),
    "spearman": ("Spearman's rank correlation rho", "rho", "S"),
}
_EXACT_KENDALL_BELOW = 50


def cor_test(
    x: Any,
    y: Any = None,
    alternative: str = "two.sided",
    method: str = "pearson",
    exact: bool | None = None,
    conf_level: float = 0.95,
    continuity: bool = False,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> HTest:
    """Test whether two variables are correlated.

    Parameters
    ----------
    x, y : vectors of one length, or the formula ``"~ x + y"`` and its data
        Incomplete pairs are dropped.
    alternative : {"two.sided", "less", "greater"}
    method : {"pearson", "kendall", "spearman"}
    exact : bool, optional
        Without ties, Kendall's test is exact by default below 50 pairs. Spearman's is exact up to 9 pairs,
        and an Edgeworth series up to 1,290. Otherwise the normal or the t approximation is used.
    conf_level : float
        For Pearson's correlation, from 4 pairs up.
    continuity : bool
        Apply a continuity correction to the approximations of the rank tests.
    data, subset, na_action
        For a formula, as in `lm`.

    Returns
    -------
    HTest

    Examples
    --------
    >>> test = cor_test([1, 2, 3, 4, 5], [2, 1, 4, 3, 7], method="kendall")
    >>> round(test.estimate, 2), round(test.p_value, 4)
    (0.6, 0.2333)
    """
    alternative, method = read_alternative(alternative), match_arg(method, list(_METHODS), "method")
    conf_level, continuity = (
        check_number(conf_level, "conf_level", 0, 1),
        check_flag(continuity, "continuity"),
    )
    exact = None if exact is None else check_flag(exact, "exact")
    given = read_pairs(x, y, data, subset, na_action)
    x, y, n = given.x, given.y, len(given.x)
    if n < (3 if method == "pearson" else 2):
        raise ValueError(f"not enough finite observations in {given.name}")
    title, coefficient, statistic = _METHODS[method]
    test = HTest(
        method=title,
        data_name=given.name,
        statistic=NamedNumber(math.nan, statistic),
        p_value=math.nan,
        estimate=NamedNumber(math.nan, coefficient),
        null_value=NamedNumber(0, "correlation" if method == "pearson" else coefficient),
        alternative=alternative,
    )
    if is_constant := any(values[0] == values[-1] and values.min() == values.max() for values in (x, y)):
        warn(f"the standard deviation is zero in one of {given.name}")
    if method == "pearson":
        given.check_finite()
        r = math.nan if is_constant else correlation.pearson(x, y)
        t = correlation.t_statistic(r, n)
        return replace(
            test,
            statistic=NamedNumber(t, "t"),
            parameter=NamedNumber(n - 2, "df"),
            p_value=tail_probability(t, alternative, n - 2),
            estimate=NamedNumber(r, "cor"),
            conf_int=correlation.fisher_interval(r, n, conf_level, alternative) if n > 3 else None,
            conf_level=conf_level,
        )
    if is_constant:
        return test
    ranks = Ranks.of(x), Ranks.of(y)
    if method == "spearman":
        exact = exact is not False and n <= correlation.MAX_SERIES_SPEARMAN
    elif exact is None:
        exact = n < _EXACT_KENDALL_BELOW
    if exact and any(each.has_ties for each in ranks):
        warn("cannot compute exact p-value with ties")
        exact = False
    return replace(
        test, **(_kendall if method == "kendall" else _spearman)(*ranks, alternative, exact, continuity)
    )


def _kendall(x: Ranks, y: Ranks, alternative: str, exact: bool, continuity: bool) -> dict[str, Any]:
    found = correlation.kendall(x, y)
    if exact:
        statistic = NamedNumber(found.concordant, "T")
        p_value = correlation.kendall_p_value(found.concordant, len(x.dense), alternative)
    else:
        score = found.score - np.sign(found.score) if continuity else found.score
        statistic = NamedNumber(score / math.sqrt(found.variance), "z")
        p_value = tail_probability(statistic, alternative)
    return {"statistic": statistic, "p_value": p_value, "estimate": NamedNumber(found.tau, "tau")}


def _spearman(x: Ranks, y: Ranks, alternative: str, exact: bool, continuity: bool) -> dict[str, Any]:
    n, rho = len(x.dense), correlation.pearson(x.averaged(), y.averaged())
    mean = (n**3 - n) / 6
    squares = mean * (1 - rho)
    if exact:
        p_value = correlation.spearman_p_value(round(squares), n, alternative)
    else:
        t = correlation.t_statistic(1 - squares / (mean + 1) if continuity else rho, n)
        p_value = tail_probability(t, alternative, n - 2)
    return {"statistic": NamedNumber(squares, "S"), "p_value": p_value, "estimate": NamedNumber(rho, "rho")}
