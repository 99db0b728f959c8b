"""R's distribution functions. Arguments broadcast, and the result keeps their pandas labels."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hdda._typing import Mask, Vector
from hdda.conditions import warn
from hdda.hypotheses import distributions
from hdda.hypotheses.binomial import binomial_density, over_counts
from hdda.hypotheses.distributions import (
    BINOMIAL,
    CHI_SQUARED,
    FISHER,
    LOGISTIC,
    NORMAL,
    STUDENT,
    Distribution,
)
from hdda.hypotheses.tabulation import tabulated
from hdda.inputs.arguments import check_flag
from hdda.inputs.elementwise import Elementwise

_NEARLY_WHOLE = 1e-7


def dnorm(x: Any, mean: Any = 0, sd: Any = 1, log: bool = False) -> Any:
    """The normal density.

    Parameters
    ----------
    x, mean, sd : float or array_like
    log : bool

    Examples
    --------
    >>> round(dnorm(1), 4)
    0.242
    """
    given = Elementwise.read(x=x, mean=mean, sd=sd)
    with np.errstate(all="ignore"):
        values = distributions.normal_density(
            _standardised(given), given.parameters[1], check_flag(log, "log")
        )
    return given.result(values, given.parameters[1] >= 0)


def pnorm(q: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The normal distribution function.

    Parameters
    ----------
    q, mean, sd : float or array_like
    lower_tail : bool
        If False, the probability is that of a greater value.
    log_p : bool
        Whether probabilities are logarithms, which stay finite where the probability underflows.

    Examples
    --------
    >>> round(pnorm(1.96), 4)
    0.975
    """
    return _scaled_probability(NORMAL, Elementwise.read(q=q, mean=mean, sd=sd), lower_tail, log_p)


def qnorm(p: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The normal quantile function.

    Parameters
    ----------
    p, mean, sd : float or array_like
    lower_tail, log_p : bool
        As in `pnorm`.

    Examples
    --------
    >>> round(qnorm(0.975), 4)
    1.96
    """
    return _scaled_quantile(NORMAL, Elementwise.read(p=p, mean=mean, sd=sd), lower_tail, log_p)


def plogis(q: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The logistic distribution function.

    Parameters
    ----------
    q, location, scale : float or array_like
    lower_tail, log_p : bool
        As in `pnorm`.

    Examples
    --------
    >>> round(plogis(1.96), 4)
    0.8765
    """
    return _scaled_probability(
        LOGISTIC, Elementwise.read(q=q, location=location, scale=scale), lower_tail, log_p
    )


def qlogis(p: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The logistic quantile function.

    Parameters
    ----------
    p, location, scale : float or array_like
    lower_tail, log_p : bool
        As in `pnorm`.

    Examples
    --------
    >>> round(qlogis(0.975), 4)
    3.6636
    """
    return _scaled_quantile(
        LOGISTIC, Elementwise.read(p=p, location=location, scale=scale), lower_tail, log_p
    )


def pchisq(q: Any, df: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chi-squared distribution function, with noncentrality ``ncp``.

    Parameters
    ----------
    q, df, ncp : float or array_like
    lower_tail, log_p : bool
        As in `pnorm`.

    Examples
    --------
    >>> round(pchisq(4, 1), 4)
    0.9545
    """
    given = Elementwise.read(q=q, df=df, ncp=ncp)
    return _with_df(Distribution.probability, CHI_SQUARED, given, lower_tail, log_p)


def qchisq(p: Any, df: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chi-squared quantile function, with noncentrality ``ncp``.

    Parameters
    ----------
    p, df, ncp : float or array_like
    lower_tail, log_p : bool
        As in `pnorm`.

    Examples
    --------
    >>> round(qchisq(0.95, 1), 4)
    3.8415
    """
    given = Elementwise.read(p=p, df=df, ncp=ncp)
    return _with_df(Distribution.quantile, CHI_SQUARED, given, lower_tail, log_p)


def pt(q: Any, df: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The t distribution function, with noncentrality ``ncp``.

    Parameters
    ----------
    q, df, ncp : float or array_like
    lower_tail, log_p : bool
        As in `pnorm`.

    Examples
    --------
    >>> round(pt(4, 10), 4)
    0.9987
    """
    given = Elementwise.read(q=q, df=df, ncp=ncp)
    return _with_df(Distribution.probability, STUDENT, given, lower_tail, log_p)


def qt(p: Any, df: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The t quantile function, with noncentrality ``ncp``.

    Parameters
    ----------
    p, df, ncp : float or array_like
    lower_tail, log_p : bool
        As in `pnorm`.

    Examples
    --------
    >>> round(qt(0.95, 10), 4)
    1.8125
    """
    given = Elementwise.read(p=p, df=df, ncp=ncp)
    return _with_df(Distribution.quantile, STUDENT, given, lower_tail, log_p)


def pf(q: Any, df1: Any, df2: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The F distribution function, with noncentrality ``ncp``.

    Parameters
    ----------
    q, df1, df2, ncp : float or array_like
    lower_tail, log_p : bool
        As in `pnorm`.

    Examples
    --------
    >>> round(pf(4, 2, 10), 4)
    0.9471
    """
    given = Elementwise.read(q=q, df1=df1, df2=df2, ncp=ncp)
    return _with_df(Distribution.probability, FISHER, given, lower_tail, log_p)


def qf(p: Any, df1: Any, df2: Any, ncp: Any = 0, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The F quantile function, with noncentrality ``ncp``.

    Parameters
    ----------
    p, df1, df2, ncp : float or array_like
    lower_tail, log_p : bool
        As in `pnorm`.

    Examples
    --------
    >>> round(qf(0.95, 2, 10), 4)
    4.1028
    """
    given = Elementwise.read(p=p, df1=df1, df2=df2, ncp=ncp)
    return _with_df(Distribution.quantile, FISHER, given, lower_tail, log_p)


def dbinom(x: Any, size: Any, prob: Any, log: bool = False) -> Any:
    """The chance of ``x`` successes in ``size`` trials.

    Parameters
    ----------
    x, size, prob : float or array_like
    log : bool

    Examples
    --------
    >>> round(dbinom(3, 10, 0.5), 4)
    0.1172
    """
    given = Elementwise.read(x=x, size=size, prob=prob)
    size, prob, valid = _binomial_parameters(given)
    counts = np.rint(given.x)
    if (counts != given.x).any() and (fractions := _is_fraction(given.x)).any():
        warn(f"non-integer x = {given.x[fractions][0]:f}")
        counts[fractions] = -1
    density = partial(binomial_density, log=check_flag(log, "log"))
    return given.result(over_counts(density, counts, size, prob), valid)


def pbinom(q: Any, size: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chance of at most ``q`` successes in ``size`` trials.

    Parameters
    ----------
    q, size, prob : float or array_like
    lower_tail, log_p : bool
        As in `pnorm`.

    Examples
    --------
    >>> round(pbinom(3, 10, 0.5), 4)
    0.1719
    """
    given = Elementwise.read(q=q, size=size, prob=prob)
    size, prob, valid = _binomial_parameters(given)
    tail = _in_tail(BINOMIAL.probability, lower_tail, log_p)
    return given.result(over_counts(tail, np.floor(given.x + _NEARLY_WHOLE), size, prob), valid)


def _in_tail(function: Callable[..., Vector], lower_tail: bool, log_p: bool) -> Callable[..., Vector]:
    return partial(function, lower=check_flag(lower_tail, "lower_tail"), log=check_flag(log_p, "log_p"))


def _is_standard(given: Elementwise) -> bool:
    return bool(np.all(given.parameters[0] == 0) and np.all(given.parameters[1] == 1))


def _standardised(given: Elementwise) -> Vector:
    with np.errstate(all="ignore"):
        return given.x if _is_standard(given) else (given.x - given.parameters[0]) / given.parameters[1]


def _scaled_probability(distribution: Distribution, given: Elementwise, lower_tail: bool, log_p: bool) -> Any:
    z, (location, scale) = _standardised(given), given.parameters
    if distribution is NORMAL and np.any(scale == 0):
        z = np.where((scale == 0) & (given.x == location), np.inf, z)
    values = tabulated(_in_tail(distribution.probability, lower_tail, log_p), z)
    return given.result(values, scale >= 0 if distribution is NORMAL else scale > 0)


def _scaled_quantile(distribution: Distribution, given: Elementwise, lower_tail: bool, log_p: bool) -> Any:
    values = tabulated(_in_tail(distribution.quantile, lower_tail, log_p), given.x)
    location, scale = given.parameters
    if not _is_standard(given):
        with np.errstate(all="ignore"):
            np.multiply(values, scale, out=values, where=np.isfinite(values))
            values += location
    return given.result(values, scale >= 0)


def _with_df(
    function: Callable[..., Vector], central: Distribution, given: Elementwise, lower_tail: bool, log_p: bool
) -> Any:
    *dfs, ncp = given.parameters
    function = _in_tail(function, lower_tail, log_p)
    valid = dfs[0] >= 0 if central is CHI_SQUARED else np.minimum(dfs[0], dfs[-1]) > 0
    if np.all(ncp == 0):
        return given.result(tabulated(partial(function, central), given.x, *dfs), valid)
    values = tabulated(partial(function, distributions.NONCENTRAL[central]), given.x, *dfs, ncp)
    if np.any(ncp == 0):
        values = np.where(ncp == 0, tabulated(partial(function, central), given.x, *dfs), values)
    return given.result(values, valid & ((ncp >= 0) | (central is STUDENT)))


def _is_fraction(values: Any) -> Mask:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.abs(values - np.rint(values)) > _NEARLY_WHOLE * np.maximum(np.abs(values), 1))


def _binomial_parameters(given: Elementwise) -> tuple[Any, Any, Mask]:
    size, prob = given.parameters
    return (
        np.rint(size),
        prob,
        (size >= 0) & np.isfinite(size) & ~_is_fraction(size) & (prob >= 0) & (prob <= 1),
    )
