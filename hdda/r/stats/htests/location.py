"""``t.test``, ``wilcox.test`` and ``shapiro.test``."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdda._typing import Vector
from hdda.conditions import warn
from hdda.hypotheses.means import compare_means
from hdda.hypotheses.tails import tail_probability
from hdda.hypotheses.wilcoxon import Shift, approximate_shift, exact_shift, rank_sum
from hdda.inputs.arguments import check_flag, check_number
from hdda.inputs.predictions import name_of
from hdda.printing.numbers import signif
from hdda.printing.tables import NamedVector
from hdda.r.htest import HTest, NamedNumber
from hdda.r.stats.htests.samples import Samples, read_alternative, read_sample, read_samples, without_missing

_EXACT_BELOW = 50


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TTest(HTest):
    """A t-test. ``stderr`` is the standard error of the mean, or of the difference."""

    stderr: float


def t_test(
    x: Any,
    y: Any = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> TTest:
    """Student's or Welch's test of a mean, or of the difference of two.

    Parameters
    ----------
    x, y : vectors, or a formula and its data
        Missing values are dropped. The formula is ``"x ~ group"``, ``"x ~ 1"`` or ``"Pair(x, y) ~ 1"``.
    alternative : {"two.sided", "less", "greater"}
    mu : float
        The mean, or the difference, under the null hypothesis.
    paired : bool
        Test the differences ``x - y``.
    var_equal : bool
        Pool the two variances, in place of Welch's approximation.
    conf_level : float
    data, subset, na_action
        For a formula, as in `lm`.

    Returns
    -------
    TTest
        With ``statistic``, ``parameter``, ``p_value``, ``conf_int``, ``estimate`` and ``stderr``.

    Examples
    --------
    >>> round(t_test([5.1, 4.9, 6.2, 5.8], [4.1, 4.5, 3.9]).p_value, 4)
    0.0147
    """
    alternative, mu = read_alternative(alternative), check_number(mu, "mu", strict=True)
    conf_level, pooled = check_number(conf_level, "conf_level", 0, 1), check_flag(var_equal, "var_equal")
    given = read_samples(x, y, check_flag(paired, "paired"), data, subset, na_action)
    given.check_finite()
    samples = [sample for sample in given.unpaired() if sample is not None]
    for name, sample in zip(given.groups or "xy", samples, strict=False):
        if len(sample) < (1 if pooled and sum(map(len, samples)) > 2 else 2):
            raise ValueError(f"not enough '{name}' observations in {given.name}")
    found = compare_means(samples, pooled)
    if found.stderr <= 10 * np.finfo(float).eps * max(map(abs, found.means)):
        raise ValueError(f"the data are essentially constant in {given.name}")
    estimate: NamedNumber | NamedVector
    if len(samples) == 2:
        method = " Two Sample t-test" if pooled else "Welch Two Sample t-test"
        groups = [f"group {level}" for level in given.groups]
        estimate = NamedVector(found.means, [f"mean in {g}" for g in groups] or ["mean of x", "mean of y"])
        tested = "difference in means" + (f" between {' and '.join(groups)}" if groups else "")
    elif given.paired:
        method, tested = "Paired t-test", "mean difference"
        estimate = NamedNumber(found.effect, tested)
    else:
        method, tested, estimate = "One Sample t-test", "mean", NamedNumber(found.effect, "mean of x")
    t = (found.effect - mu) / found.stderr
    return TTest(
        method=method,
        data_name=given.name,
        statistic=NamedNumber(t, "t"),
        parameter=NamedNumber(found.df, "df"),
        p_value=tail_probability(t, alternative, found.df),
        conf_int=found.interval(conf_level, alternative),
        conf_level=conf_level,
        estimate=estimate,
        null_value=NamedNumber(mu, tested),
        alternative=alternative,
        stderr=found.stderr,
    )


def wilcox_test(
    x: Any,
    y: Any = None,
    alternative: str = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    conf_int: bool = False,
    conf_level: float = 0.95,
    tol_root: float = 1e-4,
    digits_rank: float = np.inf,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> HTest:
    """Wilcoxon's signed-rank test of one sample or of pairs, or his rank-sum (Mann-Whitney) test of two.

    Parameters
    ----------
    x, y, alternative, mu, paired, data, subset, na_action
        As in `t_test`.
    exact : bool, optional
        By default the p-value is exact if each sample has under 50 values. Ties or zeros rule that out.
    correct : bool
        Apply the continuity correction to the normal approximation.
    conf_int : bool
        Estimate the location, with limits at ``conf_level``.
    conf_level : float
    tol_root : float
        The precision of those, unless the test is exact.
    digits_rank : int, optional
        Rank the values at so many significant digits, so that rounding errors break no ties.

    Returns
    -------
    HTest

    Examples
    --------
    >>> round(wilcox_test([5.1, 4.9, 6.2, 5.8], [4.1, 4.5, 3.9]).p_value, 4)
    0.0571
    """
    alternative, mu = read_alternative(alternative), check_number(mu, "mu", strict=True)
    correct, digits = check_flag(correct, "correct"), check_number(digits_rank, "digits_rank", 1)
    given = read_samples(x, y, check_flag(paired, "paired"), data, subset, na_action)
    first, second = given.unpaired()
    sizes = [len(sample) for sample in (first, second) if sample is not None]
    if 0 in sizes:
        raise ValueError(f"not enough (non-missing) '{'xy'[sizes.index(0)]}' observations in {given.name}")
    found = rank_sum(_rounded(first - mu, digits), None if second is None else _rounded(second, digits))
    exact = max(found.sizes) < _EXACT_BELOW if exact is None else check_flag(exact, "exact")
    obstacles = {"ties": found.has_ties, "zeroes": found.sizes[0] < len(first)}
    if exact and any(obstacles.values()):
        exact = False
        warn(f"cannot compute exact p-value with {' and '.join(filter(obstacles.get, obstacles))}")
    method = "Wilcoxon signed rank" if second is None else "Wilcoxon rank sum"
    method += " exact test" if exact else " test with continuity correction" if correct else " test"
    test = HTest(
        method=method,
        data_name=given.name,
        statistic=NamedNumber(found.statistic, "V" if second is None else "W"),
        p_value=found.p_value(alternative, exact, correct),
        null_value=NamedNumber(mu, "location" if given.y is None else "location shift"),
        alternative=alternative,
    )
    if not check_flag(conf_int, "conf_int"):
        return test
    name = "(pseudo)median" if second is None else "difference in location"
    conf_level = check_number(conf_level, "conf_level", 0, 1, strict=True)
    if second is None and (first != mu).any():
        first = first[first != mu]
    if exact:
        shift = exact_shift(first, second, found.cdf, alternative, conf_level)
    elif first.min() == first.max() and (second is None or second.min() == second.max()):
        warn("cannot compute confidence interval when all observations are tied")
        name = "midrange" if second is None else name
        limits = np.where([alternative == "less", alternative == "greater"], [-np.inf, np.inf], np.nan)
        shift, conf_level = Shift(first[0] - (0 if second is None else second[0]), limits, 0), 0
    else:
        given.check_finite()
        tolerance = check_number(tol_root, "tol_root", 0, strict=True)
        shift = approximate_shift(first, second, alternative, conf_level, correct, tolerance)
    if shift.conf_level != conf_level:
        warn("requested conf_level not achievable")
    estimate = NamedNumber(shift.estimate, name)
    return replace(test, estimate=estimate, conf_int=shift.limits, conf_level=shift.conf_level)


def _rounded(values: Vector, digits: float) -> Vector:
    return values if np.isinf(digits) else signif(values, round(digits))


def shapiro_test(x: Any) -> HTest:
    """Shapiro and Wilk's test of normality, with Royston's approximations.

    Parameters
    ----------
    x : vector
        From 3 to 5,000 values, once the missing ones are dropped.

    Returns
    -------
    HTest

    Examples
    --------
    >>> round(shapiro_test([1, 2, 3, 4, 20]).p_value, 3)
    0.007
    """
    from scipy.stats import shapiro

    given = Samples(without_missing(read_sample(x, "x")), None, name_of(x, "x"))
    given.check_finite()
    if not 3 <= len(given.x) <= 5000:
        raise ValueError(f"the sample size must be between 3 and 5000, not {len(given.x)}")
    if (spread := np.ptp(given.x)) == 0:
        raise ValueError(f"all the values of {given.name} are identical")
    w, p_value = shapiro((given.x - np.median(given.x)) / spread)
    method = "Shapiro-Wilk normality test"
    return HTest(method=method, data_name=given.name, statistic=NamedNumber(w, "W"), p_value=float(p_value))
