"""Half of each row's deviance, and its first two derivatives in the linear predictor.

IRLS holds the means within R's limits, beyond which its deviance is flat. These do not, so a line search
can trust them anywhere.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from hdda._core.links import Distribution, Link
from hdda._typing import Vector
from hdda.regression.families import Family
from hdda.regression.latent import LATENT, Tails

_LATENT_OF = {
    Link.LOGIT: "logistic",
    Link.PROBIT: "probit",
    Link.CLOGLOG: "cloglog",
    Link.CAUCHIT: "cauchit",
}
# The mean is the linear predictor to this power.
_POWERS = {Link.IDENTITY: 1.0, Link.INVERSE: -1.0, Link.SQRT: 2.0, Link.INVERSE_SQUARE: -0.5}


class RowLosses(NamedTuple):
    """At unit weight: the loss, minus its derivative, its second derivative, and Fisher's information."""

    loss: Vector
    score: Vector
    observed: Vector
    expected: Vector


def predictor_range(family: Family) -> tuple[float, float]:
    """The open interval of linear predictors whose means the family allows."""
    link, distribution = family.link, family.distribution
    if link in _LATENT_OF:
        return -math.inf, math.inf
    if link == Link.LOG:
        return -math.inf, 0.0 if distribution == Distribution.BINOMIAL else math.inf
    if distribution == Distribution.BINOMIAL:
        return (0.0, 1.0) if _POWERS[link] > 0 else (1.0, math.inf)
    is_free = distribution == Distribution.GAUSSIAN and link in (Link.IDENTITY, Link.INVERSE)
    return -math.inf if is_free else 0.0, math.inf


def row_losses(family: Family, y: Vector, eta: Vector) -> RowLosses:
    """The losses at a linear predictor within `predictor_range`."""
    if family.distribution == Distribution.BINOMIAL and family.link in _LATENT_OF:
        return _binomial_losses(LATENT[_LATENT_OF[family.link]].tails(eta), y)
    if family.distribution == Distribution.BINOMIAL and family.link == Link.LOG:
        return _binomial_losses(Tails(eta, np.log(-np.expm1(eta)), eta, np.ones(len(eta))), y)
    mu, slope, bend = _means(family.link, eta)
    variance = family.variances(mu)
    score = (y - mu) / variance * slope
    expected = slope / variance * slope
    observed = expected - score * (bend - slope * _variance_slopes(family, mu) / variance)
    return RowLosses(family.deviances(y, mu) / 2, score, observed, expected)


def _binomial_losses(tails: Tails, y: Vector) -> RowLosses:
    rising, falling = (np.exp(tails.log_density - tail) for tail in (tails.log_below, tails.log_above))
    best = special.xlogy(y, y) + special.xlogy(1 - y, 1 - y)
    loss = best - y * tails.log_below - (1 - y) * tails.log_above
    observed = y * rising * (rising - tails.slope) + (1 - y) * falling * (falling + tails.slope)
    return RowLosses(loss, y * rising - (1 - y) * falling, observed, rising * falling)


def _means(link: Link, eta: Vector) -> tuple[Vector, Vector, Vector | float]:
    """The means, their derivatives, and the ratios of their second derivatives to their first."""
    if link in _LATENT_OF:
        tails = LATENT[_LATENT_OF[link]].tails(eta)
        return np.exp(tails.log_below), np.exp(tails.log_density), tails.slope
    if link == Link.LOG:
        mu = np.exp(np.maximum(eta, -700.0))
        return mu, mu, 1.0
    power = _POWERS[link]
    return eta**power, power * eta ** (power - 1), 0.0 if power == 1 else (power - 1) / eta


def _variance_slopes(family: Family, mu: Vector) -> Vector:
    match family.distribution:
        case Distribution.GAUSSIAN:
            return np.zeros(len(mu))
        case Distribution.BINOMIAL:
            return 1 - 2 * mu
        case Distribution.POISSON | Distribution.NEGATIVE_BINOMIAL:
            return 1 + 2 * mu / (family.theta or math.inf)
        case Distribution.GAMMA:
            return 2 * mu
        case Distribution.INVERSE_GAUSSIAN:
            return 3 * mu**2
