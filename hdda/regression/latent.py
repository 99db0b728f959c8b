"""The distributions behind binary and ordinal links, in logarithms, so that far tails keep their digits."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import special

from hdda._typing import Vector


class Tails(NamedTuple):
    """``log F``, ``log (1 - F)`` and ``log f`` at some points, and the derivative of ``log f``."""

    log_below: Vector
    log_above: Vector
    log_density: Vector
    slope: Vector


def _logistic(x: Vector) -> Tails:
    shared = np.log1p(np.exp(-np.abs(x)))
    below, above = np.minimum(x, 0.0) - shared, -np.maximum(x, 0.0) - shared
    return Tails(below, above, below + above, -np.tanh(x / 2))


def _symmetric(x: Vector, log_tail: Vector, log_density: Vector, slope: Vector) -> Tails:
    log_rest, negative = np.log1p(-np.exp(log_tail)), x < 0
    below, above = np.where(negative, log_tail, log_rest), np.where(negative, log_rest, log_tail)
    return Tails(below, above, log_density, slope)


def _normal(x: Vector) -> Tails:
    exponent = -x * x / 2
    log_tail = np.log(special.erfcx(np.abs(x) * math.sqrt(0.5)) / 2) + exponent
    return _symmetric(x, log_tail, exponent - math.log(2 * math.pi) / 2, -x)


def _cauchy(x: Vector) -> Tails:
    spread = 1 + x * x
    return _symmetric(x, np.log(np.arctan2(1, np.abs(x)) / np.pi), -np.log(np.pi * spread), -2 * x / spread)


def _smallest_extreme(x: Vector) -> Tails:
    hazard = np.exp(np.minimum(x, 700.0))
    below = np.where(x < -700, x, np.log(-np.expm1(-hazard)))
    return Tails(below, -hazard, x - hazard, 1 - hazard)


def _largest_extreme(x: Vector) -> Tails:
    mirrored = _smallest_extreme(-x)
    return Tails(mirrored.log_above, mirrored.log_below, mirrored.log_density, -mirrored.slope)


class Latent(NamedTuple):
    """A distribution's tails, and its quantile function."""

    tails: Callable[[Vector], Tails]
    quantile: Callable[[Vector], Vector]


LATENT = {
    "logistic": Latent(_logistic, special.logit),
    "probit": Latent(_normal, special.ndtri),
    "loglog": Latent(_largest_extreme, lambda p: -np.log(-np.log(p))),
    "cloglog": Latent(_smallest_extreme, lambda p: np.log(-np.log1p(-p))),
    "cauchit": Latent(_cauchy, lambda p: np.tan(np.pi * (p - 0.5))),
}
