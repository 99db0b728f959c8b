"""Symmetric null distributions with one free scale, as distributions of u = |x|."""

import math
from collections.abc import Callable
from typing import Protocol

import numpy as np
from scipy import special

from hdda._typing import Vector
from hdda.selection.order_statistics import NORMAL_IQR

Bounds = tuple[float, float]


class NullFamily(Protocol):
    """What fitting an empirical null asks of a family of distributions."""

    def cdf(self, u: float, scale: float) -> float:
        """Return P(|X| <= u)."""

    def tail(self, u: Vector, scale: float) -> Vector:
        """Return P(|X| > u), the two-sided p-values."""

    def critical(self, p: Vector, scale: float) -> Vector:
        """Return the u that have the p-values ``p``."""

    def density(self, u: Vector, scale: float) -> Vector:
        """Return the density of |X|."""

    def match_iqr(self, iqr: float) -> float:
        """Return the scale at which X has the given interquartile range."""

    def summarize(self, u: Vector, cutoff: float) -> float:
        """Return the mean of the statistic that is sufficient for the scale."""

    def loss(self, scale: float, summary: float, cutoff: float) -> float:
        """Return minus the mean log-likelihood, truncated at ``cutoff``, up to a constant."""

    def maximize(self, summary: float, cutoff: float, bounds: Bounds) -> float:
        """Return the scale of least ``loss`` within ``bounds``."""


class NormalNull:
    """N(0, scale^2)."""

    def cdf(self, u: float, scale: float) -> float:
        """Return P(|X| <= u)."""
        return math.erf(u / (scale * math.sqrt(2)))

    def tail(self, u: Vector, scale: float) -> Vector:
        """Return P(|X| > u), the two-sided p-values."""
        return np.asarray(special.erfc(u / (scale * math.sqrt(2))))

    def critical(self, p: Vector, scale: float) -> Vector:
        """Return the u that have the p-values ``p``."""
        return np.asarray(-scale * special.ndtri(p / 2))

    def density(self, u: Vector, scale: float) -> Vector:
        """Return the density of |X|."""
        return np.asarray(math.sqrt(2 / math.pi) / scale * np.exp(-0.5 * (u / scale) ** 2))

    def match_iqr(self, iqr: float) -> float:
        """Return the scale at which X has the given interquartile range."""
        return iqr / NORMAL_IQR

    def summarize(self, u: Vector, cutoff: float) -> float:
        """Return the mean square, in units of the cutoff."""
        return float(np.square(u / cutoff).sum()) / len(u)

    def loss(self, scale: float, summary: float, cutoff: float) -> float:
        """Return minus the mean log-likelihood, truncated at ``cutoff``, up to a constant."""
        return 0.5 * summary * (cutoff / scale) ** 2 + math.log(scale / cutoff * self.cdf(cutoff, scale))

    def maximize(self, summary: float, cutoff: float, bounds: Bounds) -> float:
        """Match the truncated mean square, scale^2 P(chi2_3 <= a) / P(chi2_1 <= a).

        Here a = (cutoff / scale)^2.
        """

        def excess(scale: float) -> float:
            within = special.gammainc(1.5, 0.5 * (cutoff / scale) ** 2)
            return float((scale / cutoff) ** 2 * within / self.cdf(cutoff, scale) - summary)

        return _increasing_root(excess, bounds)


class CorrelationNull:
    """The sample correlation of independent normals, with kappa = n - 1 as its scale.

    Its density is proportional to (1 - r^2)^((kappa - 3) / 2), so r^2 is
    Beta(1/2, (kappa - 1) / 2).
    """

    def cdf(self, u: float, scale: float) -> float:
        """Return P(|X| <= u)."""
        return float(special.betainc(0.5, (scale - 1) / 2, u * u))

    def tail(self, u: Vector, scale: float) -> Vector:
        """Return P(|X| > u), the two-sided p-values."""
        return np.asarray(special.betainc((scale - 1) / 2, 0.5, (1 - u) * (1 + u)))

    def critical(self, p: Vector, scale: float) -> Vector:
        """Return the u that have the p-values ``p``."""
        return np.asarray(np.sqrt(special.betaincinv(0.5, (scale - 1) / 2, 1 - p)))

    def density(self, u: Vector, scale: float) -> Vector:
        """Return the density of |X|."""
        log_kernel = special.xlog1py((scale - 3) / 2, -u * u)
        return np.asarray(2 * np.exp(log_kernel - special.betaln(0.5, (scale - 1) / 2)))

    def match_iqr(self, iqr: float) -> float:
        """Return the kappa, at least 3, at which X has the given interquartile range."""
        return _increasing_root(lambda kappa: self.cdf(iqr / 2, kappa) - 0.5, (3, 1e9))

    def summarize(self, u: Vector, cutoff: float) -> float:
        """Return the mean of log(1 - r^2), with r^2 clipped just below 1."""
        return float(np.log1p(-np.minimum(u * u, 1 - 2.0**-53)).mean())

    def loss(self, scale: float, summary: float, cutoff: float) -> float:
        """Return minus the mean log-likelihood, truncated at ``cutoff``, up to a constant."""
        log_mass = special.betaln(0.5, (scale - 1) / 2) + math.log(self.cdf(cutoff, scale))
        return float(log_mass - (scale - 3) / 2 * summary)

    def maximize(self, summary: float, cutoff: float, bounds: Bounds) -> float:
        """Search log(kappa), keeping kappa above 1."""
        from scipy.optimize import minimize_scalar

        best = minimize_scalar(
            lambda log_kappa: self.loss(math.exp(log_kappa), summary, cutoff),
            bounds=(math.log(max(bounds[0], 1.01)), math.log(bounds[1])),
            options={"xatol": 1e-9},
        )
        return math.exp(best.x)


def _increasing_root(function: Callable[[float], float], bounds: Bounds) -> float:
    """Find where an increasing function of a positive number is zero, or else the nearer bound."""
    from scipy.optimize import brentq

    lower, upper = bounds
    if function(lower) >= 0:
        return lower
    if function(upper) <= 0:
        return upper
    log_root = brentq(lambda t: function(math.exp(t)), math.log(lower), math.log(upper))
    return math.exp(log_root)
