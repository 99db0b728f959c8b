"""Either tail of the common distributions, its logarithm and its inverse, on SciPy's special functions.

A distribution's functions take a vector, then its valid parameters, then whether the tail is the lower one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from hdda._typing import Array, Mask, Vector
from hdda.hypotheses.binomial import binomial_tail
from hdda.hypotheses.far_tails import log_beta_tail, log_gamma_tail

_LOG_HALF = math.log(0.5)
_MAX_TERMS = 100_000
_LOG_TINY = math.log(1e-280)

_Tail = Callable[..., Any]


@dataclass(frozen=True)
class Distribution:
    """A tail's probability; its logarithm where that underflows; its inverse; and the least value."""

    tail: _Tail
    far_log_tail: _Tail | None
    inverse: _Tail | None = None
    lowest: float = -math.inf

    def probability(self, x: Vector, *parameters: Any, lower: bool, log: bool) -> Vector:
        """The chance of x or less, or of more."""
        chances = np.asarray(self.tail(x, *parameters, lower))
        if not log:
            return chances
        logs = np.log(chances)
        if (high := logs > _LOG_HALF).any():
            logs[high] = np.log1p(-self.tail(*_at(high, x, *parameters), not lower))
        if self.far_log_tail and (far := logs < _LOG_TINY).any():
            logs[far] = np.fmax(self.far_log_tail(*_at(far, x, *parameters), lower), -np.inf)
        return logs

    def quantile(self, p: Vector, *parameters: Any, lower: bool, log: bool) -> Vector:
        """The inverse of `probability`; NaN for what is no probability."""
        assert self.inverse is not None
        values = np.array(self.inverse(np.exp(p) if log else p, *parameters, lower))
        if log and (high := p > _LOG_HALF).any():
            values[high] = self.inverse(*_at(high, -np.expm1(p), *parameters), not lower)
        if log and self.far_log_tail and (far := p < _LOG_TINY).any():
            values[far] = self._bisect(*_at(far, p, *parameters), lower=lower)
        ends = (-np.inf, 0) if log else (0, 1)
        values[p == ends[not lower]], values[p == ends[lower]] = self.lowest, np.inf
        values[(p < ends[0]) | (p > ends[1])] = np.nan
        return values

    def _bisect(self, log_p: Vector, *parameters: Any, lower: bool) -> Vector:
        """Settle the bits of the quantile's size from the highest down: floats are ordered as their bits."""
        sign = -1 if lower and self.lowest < 0 else 1
        bits = np.zeros(len(log_p), np.int64)
        for place in range(62, -1, -1):
            trial = bits | 1 << place
            logs = self.probability(sign * trial.view(float), *parameters, lower=lower, log=True)
            bits = np.where(logs <= log_p if lower and sign > 0 else logs >= log_p, trial, bits)
        return np.where(bits.view(float) == np.finfo(float).max, np.inf, bits.view(float)) * sign


def _at(chosen: Mask, *arguments: Any) -> list[Any]:
    return [each[chosen] if np.ndim(each) else each for each in arguments]


def _symmetric(cdf: _Tail, log_cdf: _Tail, inverse: _Tail) -> Distribution:
    def tail_of(function: _Tail) -> _Tail:
        return lambda x, *rest: function(x if rest[-1] else -x, *rest[:-1])

    def either_inverse(p: Array, *rest: Any) -> Any:
        values = inverse(p, *rest[:-1])
        return values if rest[-1] else 0 - values

    return Distribution(tail_of(cdf), tail_of(log_cdf), either_inverse)


def _t_far(x: Array, df: Any) -> Array:
    logs = log_beta_tail(df / 2, 0.5, np.log(df) - 2 * np.log(-x)) + _LOG_HALF
    return np.where(df > 1e15, special.log_ndtr(x), logs)


def _t_cdf(x: Array, df: Any) -> Array:
    chances = np.array(special.stdtr(df, x))
    if (far := x < -1e100).any():  # SciPy squares x, which overflows.
        chances[far] = np.exp(_t_far(*_at(far, x, df)))
    return chances


def _t_inverse(p: Array, df: Any) -> Array:
    values = np.array(special.stdtrit(df, p))
    if (far := (p > 0) & (p < 1e-100)).any():  # SciPy's inverse can overflow here.
        values[far] = STUDENT._bisect(*_at(far, np.log(p), df), lower=True)
    return np.where(p == 0.5, 0.0, values)


def _chisq_tail(x: Array, df: Any, lower: bool) -> Array:
    chances = (special.gammainc if lower else special.gammaincc)(df / 2, x / 2)
    return np.where(x <= 0, float(not lower), np.where(np.isinf(x), float(lower), chances))


def _chisq_far(x: Array, df: Any, lower: bool) -> Array:
    return np.where((df == 0) | np.isinf(df), -np.inf, log_gamma_tail(df / 2, x / 2, lower))


def _chisq_inverse(p: Array, df: Any, lower: bool) -> Array:
    values = 2 * (special.gammaincinv if lower else special.gammainccinv)(df / 2, p)
    return np.where((df == 0) | np.isinf(df), df, values)


def _f_or_limit(finite: Array, chisq: _Tail, x: Array, df1: Any, df2: Any, lower: bool) -> Array:
    """With infinite degrees of freedom, F is a scaled chi-squared variable or the reciprocal of one."""
    if np.isinf(df1).any():
        finite = np.where(np.isinf(df1), chisq(df2 / x, df2, not lower), finite)
    return np.where(np.isinf(df2), chisq(x * df1, df1, lower), finite) if np.isinf(df2).any() else finite


def _f_tail(x: Array, df1: Any, df2: Any, lower: bool) -> Array:
    x = np.maximum(x, 0)
    chances = _f_or_limit(
        (special.fdtr if lower else special.fdtrc)(df1, df2, x), _chisq_tail, x, df1, df2, lower
    )
    chances = np.where(np.isinf(df1) & np.isinf(df2), np.heaviside(x - 1 if lower else 1 - x, 0.5), chances)
    return np.where(np.isinf(x), float(lower), chances)


def _f_far(x: Array, df1: Any, df2: Any, lower: bool) -> Array:
    log_odds = np.log(x) + np.log(df1 / df2)
    logs = log_beta_tail(df1 / 2, df2 / 2, log_odds) if lower else log_beta_tail(df2 / 2, df1 / 2, -log_odds)
    return _f_or_limit(logs, _chisq_far, x, df1, df2, lower)


def _f_inverse(p: Array, df1: Any, df2: Any, lower: bool) -> Array:
    inverse, other = (special.betaincinv, special.betainccinv)[:: 1 if lower else -1]
    share = inverse(df1 / 2, df2 / 2, p)
    complement, high = 1 - share, share > 0.9
    complement[high] = other(*_at(high, df2 / 2, df1 / 2, p))
    # SciPy stops at the least normal float, where the true value underflows.
    share, complement = (np.where(part <= np.finfo(float).tiny, 0, part) for part in (share, complement))
    values = share / complement * df2 / df1
    if np.isinf(df1).any():
        values = np.where(np.isinf(df1), df2 / _chisq_inverse(p, df2, not lower), values)
    if np.isinf(df2).any():
        values = np.where(np.isinf(df2), _chisq_inverse(p, df1, lower) / df1, values)
    return np.where(np.isinf(df1) & np.isinf(df2), 1 + 0 * p, values)


def _binomial_far(k: Array, n: Any, p: Any, lower: bool) -> Array:
    log_odds = special.logit(p)
    logs = log_beta_tail(n - k, k + 1, -log_odds) if lower else log_beta_tail(k + 1, n - k, log_odds)
    return np.where((k < 0) | (k >= n), -np.inf, logs)


def _log_mixture(central: _Tail, reach: float, ncp: float) -> float:
    """The log of a Poisson mixture of tails with 0, 2, 4, ... more degrees of freedom.

    In a far tail the largest term is near (ncp + sqrt(ncp * reach)) / 2 at the latest.
    """
    peak = (ncp + math.sqrt(ncp * max(reach, 0))) / 2
    if not peak < _MAX_TERMS:
        return -math.inf
    j = np.arange(peak + 10 * math.sqrt(peak) + 20)
    return float(
        special.logsumexp(special.xlogy(j, ncp / 2) - ncp / 2 - special.gammaln(j + 1) + central(2 * j))
    )


def _noncentral_chisq_far(x: float, df: float, ncp: float, lower: bool) -> float:
    return _log_mixture(
        lambda more: CHI_SQUARED.probability(x + 0 * more, df + more, lower=lower, log=True), x, ncp
    )


def _noncentral_f_far(x: float, df1: float, df2: float, ncp: float, lower: bool) -> float:
    def central(more: Vector) -> Vector:
        return FISHER.probability(x * df1 / (df1 + more), df1 + more, df2, lower=lower, log=True)

    return _log_mixture(central, min(x * df1, df2), ncp)


def _noncentral(name: str, far_log_tail: _Tail | None, lowest: float) -> Distribution:
    def method(of_lower: str, of_upper: str) -> _Tail:
        def call(x: Array, *rest: Any) -> Any:
            from scipy import stats

            *dfs, ncp, lower = rest
            # SciPy takes neither 0 nor infinite degrees of freedom; these stand in for the limits.
            dfs = [np.clip(df, 1e-100, 1e10 if name == "ncf" else np.inf) for df in dfs]
            return getattr(getattr(stats, name), of_lower if lower else of_upper)(x, *dfs, ncp)

        return call

    far = far_log_tail and np.vectorize(far_log_tail, otypes=[float])
    return Distribution(method("cdf", "sf"), far, method("ppf", "isf"), lowest)


NORMAL = _symmetric(special.ndtr, special.log_ndtr, special.ndtri)
LOGISTIC = _symmetric(special.expit, special.log_expit, special.logit)
STUDENT = _symmetric(_t_cdf, _t_far, _t_inverse)
CHI_SQUARED = Distribution(_chisq_tail, _chisq_far, _chisq_inverse, 0.0)
FISHER = Distribution(_f_tail, _f_far, _f_inverse, 0.0)
BINOMIAL = Distribution(binomial_tail, _binomial_far)
NONCENTRAL = {
    STUDENT: _noncentral("nct", None, -math.inf),
    CHI_SQUARED: _noncentral("ncx2", _noncentral_chisq_far, 0.0),
    FISHER: _noncentral("ncf", _noncentral_f_far, 0.0),
}


def normal_density(z: Vector, sd: Any, log: bool) -> Vector:
    """The density at standardised values. Where sd is 0, all the mass is at the mean."""
    values = z * z
    values *= -0.5
    scale = sd * math.sqrt(2 * math.pi)
    if log:
        values -= np.log(scale)
    else:
        np.exp(values, out=values)
        values /= scale
    if np.any(sd == 0):
        values = np.where(sd == 0, np.where(np.isnan(z), np.inf, -np.inf if log else 0.0), values)
    return values
