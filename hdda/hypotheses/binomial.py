"""The binomial probabilities, and the exact test with its limits."""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special

from hdda._typing import Array
from hdda.hypotheses.contingency import TIE
from hdda.hypotheses.tabulation import in_blocks
from hdda.hypotheses.tails import choose_tail

_MAX_MIRRORED = 10_000  # betaincc is six times slower than betainc, but rounding 1 - p costs n ulps.
_LOG_2PI = math.log(2 * math.pi)
_SMALL = np.arange(1.0, 31)
_SMALL_ERRORS = special.gammaln(_SMALL + 1) - (_SMALL + 0.5) * np.log(_SMALL) + _SMALL - _LOG_2PI / 2


def binomial_log_density(k: Any, n: Any, p: Any) -> Array:
    """The log chance of k successes, for whole k from 0 to n.

    Loader's (2000) saddle-point form keeps its accuracy where the log factorials would cancel.
    """
    k, n, p = (np.asarray(each, dtype=float) for each in (k, n, p))
    with np.errstate(all="ignore"):
        failures, mean = n - k, n * p
        excess = k - mean
        deviance = k * np.log1p(excess / mean) + failures * np.log1p(-excess / (n * (1 - p)))
        errors = _stirling_error(n) - _stirling_error(k) - _stirling_error(failures)
        inner = errors - deviance - (_LOG_2PI + np.log(k * failures / n)) / 2
        all_alike = np.where(n == 0, 0, n * np.where(k == 0, np.log1p(-p), np.log(p)))
    return np.where(k * failures == 0, all_alike, inner)


def binomial_density(k: Array, n: Any, p: Any, log: bool) -> Array:
    """The chance of k successes, for any whole k."""
    logs = np.where((k < 0) | (k > n), -np.inf, binomial_log_density(k, n, p))
    return logs if log else np.exp(logs)


def over_counts(function: Callable[..., Array], k: Array, n: Any, p: Any) -> Array:
    """``function(k, n, p)``, evaluated once for each count where they repeat."""
    if np.ndim(n) or np.ndim(p) or len(k) == 0 or not (span := float(k.max()) - float(k.min())) < len(k) / 2:
        return in_blocks(function, k, n, p)
    return in_blocks(function, k.min() + np.arange(span + 1), n, p).take((k - k.min()).astype(np.intp))


def _stirling_error(n: Array) -> Array:
    """log n! less Stirling's approximation."""
    small = _SMALL_ERRORS.take(n.astype(np.intp) - 1, mode="clip")
    if np.all(n <= len(_SMALL)):
        return np.asarray(small)
    square = 1 / (n * n)
    series = (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680))) / n
    return np.where(n > len(_SMALL), series, small)


def binomial_tail(k: Any, n: Any, p: Any, lower: bool) -> Array:
    """The chance of at most k successes, or of more, for any whole k."""
    if lower and np.all(n <= _MAX_MIRRORED):
        inside = special.betainc(n - k, k + 1, 1 - p)
    else:
        inside = (special.betaincc if lower else special.betainc)(k + 1, n - k, p)
    return np.where(k < 0, float(not lower), np.where(k >= n, float(lower), inside))


def binomial_p_value(k: int, n: int, p: float, alternative: str) -> float:
    """One tail; or, two-sided, the chance of all counts that are no more probable."""
    if alternative != "two.sided":
        tails = float(binomial_tail(k, n, p, True)), float(binomial_tail(k - 1, n, p, False))
        return choose_tail(*tails, alternative)
    if k == n * p:
        return 1.0
    bound = binomial_log_density(k, n, p) + TIE

    def is_rare(count: int) -> bool:
        return bool(binomial_log_density(count, n, p) <= bound)

    # The probabilities fall away from the mean, so the other tail starts where a bisection finds.
    if k < n * p:
        low, high = k, bisect_left(range(n + 1), True, math.ceil(n * p), key=is_rare)
    else:
        low, high = (
            bisect_left(range(math.floor(n * p) + 1), True, key=lambda count: not is_rare(count)) - 1,
            k,
        )
    return min(float(binomial_tail(low, n, p, True) + binomial_tail(high - 1, n, p, False)), 1.0)


def clopper_pearson(successes: float, trials: float, tail: float) -> tuple[float, float]:
    """The exact limits of a binomial probability, each of which leaves out a chance of ``tail``."""
    failures = trials - successes
    lower = special.betaincinv(successes, failures + 1, tail) if successes else 0.0
    upper = special.betaincinv(successes + 1, failures, 1 - tail) if failures else 1.0
    return float(lower), float(upper)
