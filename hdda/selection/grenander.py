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

from hdda._typing import Positions, Vector
from hdda.selection.empirical_null import CutoffRule, EmpiricalNull, fit_null, fit_uniform_null
from hdda.selection.null_families import NullFamily
from hdda.selection.order_statistics import tie_runs, unsort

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

    def density(self, ascending: Vector) -> Vector:
        """Evaluate the right-hand slope at sorted points."""
        edges = np.searchsorted(ascending, self.knots)
        edges[-1] = len(ascending)
        return np.repeat(self.slopes, edges[1:] - edges[:-1])


def least_concave_majorant(x: Vector, y: Vector) -> Majorant:
    """Find the least concave function above the points (x, y), with x increasing."""
    from scipy.optimize import isotonic_regression

    widths = np.maximum(x[1:] - x[:-1], 1e-300)
    pooled = isotonic_regression((y[1:] - y[:-1]) / widths, weights=widths, increasing=False)
    corners = pooled.blocks
    return Majorant(x[corners], y[corners], pooled.x[corners[:-1]])


def fit_pvalue_distribution(ascending: Vector, eta0: float) -> Majorant:
    """Estimate the distribution of sorted p-values, a share ``eta0`` of which are uniform."""
    ranks, _ = tie_runs(ascending)
    p = np.concatenate(([0.0], ascending[ranks - 1], [1.0]))
    empirical = np.concatenate(([0.0], ranks / len(ascending), [1.0]))
    distinct = slice(int(p[1] == 0), len(p) - int(p[-2] == 1))
    p, empirical = p[distinct], empirical[distinct]
    ceiling = 1 - eta0 * (1 - p)
    clamped = np.maximum(np.minimum(empirical, ceiling), eta0 * p)
    clamped[-2] = ceiling[-2]
    return least_concave_majorant(p, clamped)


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
        density = self.distribution.density(np.where(ascending <= _SMALLEST_P, 0, ascending))
        return self.null.eta0 / np.maximum(density, max(self.null.eta0, 1e-300))

    def tail_rates(self, p: Vector) -> Vector:
        """Return the tail-area false discovery rate at the p-values ``p``."""
        return np.minimum(1, self.null.eta0 * p / np.maximum(self.distribution.cdf(p), 1e-300))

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
    order = np.argsort(-magnitudes)
    descending = magnitudes[order]
    null = fit_null(x, descending[::-1].copy(), family, rule)
    # The running maximum undoes rounding that would put near ties out of order.
    sorted_p = np.maximum.accumulate(np.maximum(family.tail(descending, null.scale), _SMALLEST_P))
    return TwoGroups(null, order, sorted_p)


def fit_pvalue_groups(p: Vector, rule: Literal["fndr"] | float = "fndr") -> TwoGroups:
    """Fit the mixture to p-values."""
    order = np.argsort(p)
    ascending = p[order]
    return TwoGroups(fit_uniform_null(ascending, rule), order, ascending)
