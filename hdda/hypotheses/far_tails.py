"""Logarithms of tail probabilities that underflow.

The continued fractions are those of the NIST Digital Library of Mathematical Functions, 8.9 and 8.17.
So far from the mean they converge within a few terms.
"""

from typing import Any

import numpy as np
from scipy import special

from hdda._typing import Array

_DEPTH = 30


def log_gamma_tail(a: Any, x: Array, lower: bool) -> Array:
    """The log of the regularised incomplete gamma function, below x or above it."""
    rest: Any = 0.0
    for k in range(_DEPTH, 0, -1):
        if lower:
            rest = -(a + k - 1) * x / (a + 2 * k - 1 + k * x / (a + 2 * k + rest))
        else:
            rest = -k * (k - a) / (x + 2 * k + 1 - a + rest)
    logs = a * np.log(x) - x - special.gammaln(a) - np.log((a if lower else x + 1 - a) + rest)
    return np.where(np.isinf(x), -np.inf, logs)


def log_beta_tail(a: Any, b: Any, log_odds: Array) -> Array:
    """The log of the regularised incomplete beta function, below the x that has these log odds."""
    x = special.expit(log_odds)
    rest: Any = 0.0
    for k in range(_DEPTH, -1, -1):
        even = (k + 1) * (b - k - 1) * x / ((a + 2 * k + 1) * (a + 2 * k + 2)) / (1 + rest)
        rest = -(a + k) * (a + b + k) * x / ((a + 2 * k) * (a + 2 * k + 1)) / (1 + even)
    front = a * special.log_expit(log_odds) + b * special.log_expit(-log_odds) - special.betaln(a, b)
    return np.asarray(front - np.log(a) - np.log1p(rest))
