"""The distributions and links of generalised linear models (McCullagh and Nelder 1989)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import assert_never

import numpy as np
from scipy import special

from hdda._core.links import Distribution, Link, deviances, means
from hdda._typing import Vector

_LINK_FUNCTIONS: dict[Link, Callable[[Vector], Vector]] = {
    Link.IDENTITY: lambda mu: mu,
    Link.LOG: np.log,
    Link.LOGIT: lambda mu: np.log(mu / (1 - mu)),
    Link.PROBIT: special.ndtri,
    Link.CAUCHIT: lambda mu: np.tan(np.pi * (mu - 0.5)),
    Link.CLOGLOG: lambda mu: np.log(-np.log1p(-mu)),
    Link.INVERSE: np.reciprocal,
    Link.SQRT: np.sqrt,
    Link.INVERSE_SQUARE: lambda mu: 1 / mu**2,
}


_CONCAVE_LINKS = {
    Distribution.GAUSSIAN: {Link.IDENTITY},
    Distribution.BINOMIAL: {Link.LOGIT, Link.PROBIT, Link.CLOGLOG, Link.LOG, Link.IDENTITY},
    Distribution.POISSON: {Link.LOG, Link.IDENTITY, Link.SQRT},
    Distribution.GAMMA: {Link.INVERSE, Link.LOG},
    Distribution.INVERSE_GAUSSIAN: {Link.INVERSE_SQUARE, Link.INVERSE},
    Distribution.NEGATIVE_BINOMIAL: {Link.LOG},
}


@dataclass(frozen=True)
class Family:
    """A distribution for the response, and a link from its mean to the linear predictor.

    ``theta`` is the negative binomial's shape, which gives the variance ``mu + mu^2 / theta``.
    """

    distribution: Distribution
    link: Link
    theta: float | None = None

    def __post_init__(self) -> None:
        if (self.theta is None) == (Distribution(self.distribution) == Distribution.NEGATIVE_BINOMIAL):
            raise ValueError("the negative binomial needs theta, and no other distribution takes it")

    @property
    def is_convex(self) -> bool:
        """Whether IRLS is Newton's method on a convex deviance, so that any start gives the same fit."""
        return self in (LOGISTIC, POISSON)

    @property
    def has_one_maximum(self) -> bool:
        """Whether the log-likelihood is concave in the coefficients (Wedderburn 1976)."""
        return self.link in _CONCAVE_LINKS[self.distribution]

    def link_function(self, mu: Vector) -> Vector:
        """The linear predictor that gives the means ``mu``; NaN where there is none."""
        with np.errstate(all="ignore"):
            return _LINK_FUNCTIONS[self.link](mu)

    def means(self, eta: Vector) -> tuple[Vector, Vector]:
        """The means at the linear predictor ``eta``, and their derivatives in it."""
        return means(self.link, np.ascontiguousarray(eta))

    def variances(self, mu: Vector) -> Vector:
        """The variance function."""
        mu = np.ascontiguousarray(mu)
        return deviances(self.distribution, self.theta or 0.0, mu, mu)[0]

    def deviances(self, y: Vector, mu: Vector) -> Vector:
        """Each row's deviance at unit weight."""
        return deviances(
            self.distribution, self.theta or 0.0, np.ascontiguousarray(y), np.ascontiguousarray(mu)
        )[1]

    def starting_predictor(self, y: Vector, sizes: Vector | None) -> Vector:
        """The link of the response, moved inside the range of the means; ``sizes`` are binomial."""
        match self.distribution:
            case Distribution.GAUSSIAN | Distribution.GAMMA | Distribution.INVERSE_GAUSSIAN:
                return self.link_function(y)
            case Distribution.POISSON:
                return self.link_function(y + 0.1)
            case Distribution.NEGATIVE_BINOMIAL:
                return self.link_function(np.where(y > 0, y, 1 / 6))
            case Distribution.BINOMIAL:
                return self._binomial_start(y, sizes)
            case _:
                assert_never(self.distribution)

    def _binomial_start(self, y: Vector, sizes: Vector | None) -> Vector:
        if sizes is not None:
            return self.link_function((sizes * y + 0.5) / (sizes + 1))
        successes = y == 1
        if np.count_nonzero(successes) == np.count_nonzero(y != 0):
            # A 0/1 response has two starting values, so the link is evaluated twice, not n times.
            return self.link_function(np.array([0.25, 0.75])).take(successes.view(np.uint8))
        return self.link_function((y + 0.5) / 2)

    def log_likelihood(
        self, y: Vector, mu: Vector, weights: Vector, deviance: float, trials: Vector | None
    ) -> float:
        """The log-likelihood, with any dispersion estimated by the mean deviance.

        Gaussian weights are precisions. Binomial weights are numbers of trials, unless ``trials``
        gives those. All other weights count replicates. Rows of weight zero are left out.
        """
        rows = slice(None) if weights.all() else np.flatnonzero(weights)
        y, mu, weights = y[rows], mu[rows], weights[rows]
        with np.errstate(all="ignore"):
            match self.distribution:
                case Distribution.GAUSSIAN:
                    log_variance = np.log(2 * np.pi * deviance / len(y))
                    return float(np.log(weights).sum() - len(y) * (log_variance + 1)) / 2
                case Distribution.BINOMIAL:
                    sizes = trials[rows] if trials is not None and trials.max() > 1 else weights
                    weights, density = weights / sizes, _log_binomial(sizes * y, sizes, mu)
                case Distribution.POISSON:
                    density = _log_poisson(y, mu)
                case Distribution.NEGATIVE_BINOMIAL:
                    density = _log_negative_binomial(y, mu, self.theta or 0.0)
                case Distribution.GAMMA:
                    shape = weights.sum() / deviance
                    ratio = shape * y / mu
                    density = shape * np.log(ratio) - ratio - np.log(y) - special.gammaln(shape)
                case Distribution.INVERSE_GAUSSIAN:
                    density = -(np.log(2 * np.pi * deviance / weights.sum()) + 3 * np.log(y) + 1) / 2
                case _:
                    assert_never(self.distribution)
            return float(np.einsum("i,i", weights, density))


def _log_negative_binomial(y: Vector, mu: Vector, theta: float) -> Vector:
    log_choose = -np.log(y + theta) - special.betaln(theta, y + 1)
    density: Vector = log_choose - theta * np.log1p(mu / theta) + special.xlogy(y, mu / (mu + theta))
    return density


def _log_binomial(successes: Vector, sizes: Vector, mu: Vector) -> Vector:
    successes, sizes = np.round(successes), np.round(sizes)
    failures = sizes - successes
    density: Vector = successes * np.log(mu) + failures * np.log1p(-mu)
    if sizes.max() > 1:
        density -= np.log1p(sizes) + special.betaln(successes + 1, failures + 1)
    return density


def _log_poisson(y: Vector, mu: Vector) -> Vector:
    whole = np.abs(y - np.round(y)) <= 1e-7 * np.maximum(y, 1)
    return np.where(whole, y * np.log(mu) - mu - special.gammaln(y + 1), -np.inf)


GAUSSIAN = Family(Distribution.GAUSSIAN, Link.IDENTITY)
LOGISTIC = Family(Distribution.BINOMIAL, Link.LOGIT)
POISSON = Family(Distribution.POISSON, Link.LOG)
