"""Strimmer's (2008) empirical null: choose a cutoff, then fit what lies inside it.

Statistics with u = |x| at most the cutoff c are taken to be null. The null's scale maximises
their truncated likelihood, and the share of nulls is eta0 = min(1, (N_c / N) / F0(c)).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hdda._typing import Positions, Vector
from hdda.selection.null_families import CorrelationNull, NullFamily
from hdda.selection.order_statistics import NORMAL_IQR, sorted_iqr, sorted_quantile

CutoffRule = Literal["fndr", "locfdr"] | float
"""How to choose the cutoff; a number is the share of the statistics to keep inside."""

RELIABLE_COUNT = 200
"""The fewest statistics from which an empirical null can be trusted."""

_NEARLY_ONE = 1 - 2.0**-53
_STOREY_LEVELS: Vector = np.arange(19, dtype=np.float64) * 0.05


class NullFitError(ValueError):
    """The statistics do not determine a null distribution."""


@dataclass(frozen=True)
class EmpiricalNull:
    """A null fitted to the ``n_inside`` of ``n`` statistics on the null side of ``cutoff``.

    ``mass`` is the null probability of that side. P-values have no scale.
    """

    cutoff: float
    n: int
    n_inside: int
    mass: float
    scale: float = math.nan
    scale_se: float = math.nan

    @property
    def eta0(self) -> float:
        """The share of statistics that are null."""
        return min(1.0, self.n_inside / self.n / self.mass)

    @property
    def eta0_se(self) -> float:
        """The binomial standard error of ``eta0``."""
        share = self.n_inside / self.n
        return math.sqrt(share * (1 - share) / self.n) / self.mass


def fit_null(x: Vector, u: Vector, family: NullFamily, rule: CutoffRule) -> EmpiricalNull:
    """Fit a symmetric null to the statistics ``x``, whose sorted absolute values are ``u``."""
    signed = np.sort(x)
    iqr = sorted_iqr(signed)
    if not iqr > 0:
        raise NullFitError("no null distribution can be fitted: half the statistics are equal")
    initial_scale = family.match_iqr(iqr)
    if rule == "fndr":
        counts = np.searchsorted(u, family.critical(_STOREY_LEVELS, initial_scale), side="right")
        cutoff = _fndr_cutoff(u, _storey_share(counts, len(u)), lambda c: family.cdf(c, initial_scale))
    elif rule == "locfdr":
        cutoff = _efron_cutoff(signed, family)
    else:
        cutoff = sorted_quantile(u, rule)
    inside = u[: np.searchsorted(u, cutoff, side="right")]
    if len(inside) == 0 or not family.cdf(cutoff, initial_scale) > 1e-100:
        raise NullFitError("no null distribution can be fitted: no statistics lie near zero")

    summary = family.summarize(inside, cutoff)
    scale = family.maximize(summary, cutoff, (initial_scale / 1000, initial_scale * 1000))
    step = 1e-3 * scale
    below, at, above = (family.loss(scale + h, summary, cutoff) for h in (-step, 0, step))
    information = len(inside) * (below - 2 * at + above)
    scale_se = step / math.sqrt(information) if information > 0 else math.nan
    return EmpiricalNull(cutoff, len(u), len(inside), family.cdf(cutoff, scale), scale, scale_se)


def fit_uniform_null(ascending: Vector, rule: Literal["fndr"] | float) -> EmpiricalNull:
    """Estimate the share of nulls from sorted p-values, those from the cutoff up being null."""
    n = len(ascending)
    if rule == "fndr":
        eta0 = _storey_share(n - np.searchsorted(ascending, _STOREY_LEVELS), n)
        cutoff = 1 - _fndr_cutoff(1 - ascending[::-1], eta0, lambda c: c)
    else:
        cutoff = sorted_quantile(ascending, 1 - rule)
    n_inside = n - int(np.searchsorted(ascending, cutoff))
    return EmpiricalNull(cutoff, n, n_inside, max(1 - cutoff, np.finfo(float).tiny))


def efron_width(n: int) -> float:
    """Return the half-width, in standard deviations, of Efron's window for n statistics."""
    return 1.0 if n > 500_000 else 4.3 * math.exp(-0.26 * math.log10(n))


def _efron_cutoff(signed: Vector, family: NullFamily) -> float:
    """Take Efron's window about zero, on Fisher's scale for correlations."""
    width = efron_width(len(signed)) / NORMAL_IQR
    if isinstance(family, CorrelationNull):
        return math.tanh(width * sorted_iqr(np.arctanh(signed.clip(-_NEARLY_ONE, _NEARLY_ONE))))
    return width * sorted_iqr(signed)


def _fndr_cutoff(u: Vector, eta0: float, null_cdf: Callable[[float], float]) -> float:
    """Shrink the cutoff while that lowers the false non-discovery rate under the initial null."""

    def fndr(cutoff: float) -> float:
        share = int(np.searchsorted(u, cutoff)) / len(u)
        return max(0.0, (share - eta0 * null_cdf(cutoff)) / share) if share else 0.0

    cutoff = sorted_quantile(u, min(eta0, 0.99))
    while fndr(0.9 * cutoff) < fndr(cutoff):
        cutoff *= 0.9
    return cutoff


def _storey_share(counts: Positions, n: int) -> float:
    """Return a low quantile of Storey's estimates #{p >= l} / (N (1 - l)) of the null share."""
    shares = np.minimum(1, counts / n / (1 - _STOREY_LEVELS))
    return sorted_quantile(np.sort(shares), 0.1)
