"""False discovery rates from a decreasing density of the p-values (Strimmer 2008).

The p-values follow F(p) = eta0 p + (1 - eta0) F1(p), so their empirical distribution is first
clamped between eta0 p and 1 - eta0 (1 - p). Its least concave majorant estimates F, and the
majorant's right-hand slope, Grenander's estimator, the density f. Then the local rate is
eta0 / f(p) and the tail-area rate, or q-value, is eta0 p / F(p).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hdda._core.majorant import pvalue_corners
from hdda._typing import Positions, Vector
from hdda.selection.empirical_null import CutoffRule, EmpiricalNull, fit_null, fit_uniform_null
from hdda.selection.null_families import NullFamily
from hdda.selection.order_statistics import unsort

_SMALLEST_P = np.finfo(float).eps


@dataclass(frozen=True)
class Majorant:
    """A concave distribution function by its corners, and the slope to the right of each."""

    knots: Vector
    heights: Vector
    slopes: Vector

    def cdf(self, p: Vector) -> Vector:
        """Evaluate the distribution function."""
        return np.interp(p, self.knots, self.heights)

    def by_segment(self, values: Vector, ascending: Vector) -> Vector:
        """Give each sorted p-value the value of its segment. One clipped to the floor counts as 0."""
        edges = np.searchsorted(ascending, self.knots)
        edges[-1] = len(ascending)
        out = np.repeat(values, edges[1:] - edges[:-1])
        out[ascending == _SMALLEST_P] = values[0]
        return out


def fit_pvalue_distribution(ascending: Vector, eta0: float) -> Majorant:
    """Estimate the distribution of sorted p-values, a share ``eta0`` of which are uniform."""
    buffer = np.empty((2, len(ascending) + 2))
    knots, heights = buffer[:, : pvalue_corners(ascending, eta0, *buffer)].copy()
    return Majorant(knots, heights, np.diff(heights) / np.maximum(np.diff(knots), 1e-300))


@dataclass(frozen=True)
class TwoGroups:
    """Statistics as a mixture of null and non-null ones.

    ``order`` lists them from the most significant, and ``sorted_p`` holds their p-values in
    that order. The rates come in the order of the statistics.
    """

    null: EmpiricalNull
    order: Positions
    sorted_p: Vector

    @cached_property
    def distribution(self) -> Majorant:
        """The estimated distribution of the p-values."""
        return fit_pvalue_distribution(self.sorted_p, self.null.eta0)

    def local_rates(self, ascending: Vector) -> Vector:
        """Return the local false discovery rate at sorted p-values."""
        eta0 = self.null.eta0
        rates = eta0 / np.maximum(self.distribution.slopes, max(eta0, 1e-300))
        return self.distribution.by_segment(rates, ascending)

    def tail_rates(self, p: Vector) -> Vector:
        """Return the tail-area false discovery rate at the p-values ``p``."""
        rates = self.distribution.cdf(p)
        np.divide(p, np.maximum(rates, 1e-300, out=rates), out=rates)
        rates *= self.null.eta0
        return np.minimum(rates, 1, out=rates)

    @property
    def pvalues(self) -> Vector:
        """The p-values under the fitted null."""
        return unsort(self.sorted_p, self.order)

    @property
    def lfdr(self) -> Vector:
        """The local false discovery rates."""
        return unsort(self.local_rates(self.sorted_p), self.order)

    @property
    def qvalues(self) -> Vector:
        """The tail-area false discovery rates."""
        return unsort(self.tail_rates(self.sorted_p), self.order)


def fit_two_groups(x: Vector, family: NullFamily, rule: CutoffRule = "fndr") -> TwoGroups:
    """Fit the mixture to statistics whose null is symmetric about zero."""
    magnitudes = np.abs(x)
    order = np.argsort(magnitudes)
    magnitudes = magnitudes[order]
    null = fit_null(x, magnitudes, family, rule)
    p = family.tail(magnitudes[::-1], null.scale)
    p[0] = max(p[0], _SMALLEST_P)
    # The running maximum applies that floor to the rest, and keeps near ties sorted despite rounding.
    return TwoGroups(null, order[::-1], np.maximum.accumulate(p, out=p))


def fit_pvalue_groups(p: Vector, rule: Literal["fndr"] | float = "fndr") -> TwoGroups:
    """Fit the mixture to p-values."""
    order = np.argsort(p)
    ascending = p[order]
    return TwoGroups(fit_uniform_null(ascending, rule), order, ascending)
