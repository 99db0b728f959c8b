"""Efron's (2004, 2007) normal nulls for z-scores: theoretical, central matching and likelihood.

Each is a density ``p0 f0`` on the bins of a histogram, with ``f0`` scaled to the total of ``f``.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from hdda._typing import Mask, Matrix, Vector
from hdda.selection.empirical_null import NullFitError, efron_width
from hdda.selection.histogram import Histogram
from hdda.selection.order_statistics import NORMAL_IQR, sorted_iqr, sorted_quantile

Shares = tuple[float, float]
QUARTILES = (0.25, 0.75)

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(64)
_POWERS = np.array([_NODES, _NODES**2])
_NEWTON_STEPS = 50
_NOT_NORMAL = "the middle of the histogram is not normal"


@dataclass(frozen=True, eq=False)
class BinnedNull:
    """A null on the K bins of a histogram.

    Attributes
    ----------
    estimates, errors : array
        delta, sigma and p0, then the right side's sigma for a split normal; their standard errors.
    density : (K,) array
        ``p0 f0``.
    design, influence : (K, m) and (m, K) arrays
        Their product is the derivative of ``log density`` by the counts.
    """

    estimates: Vector
    errors: Vector
    density: Vector
    design: Matrix
    influence: Matrix

    @property
    def f0(self) -> Vector:
        """The null density, scaled to the total count."""
        return np.asarray(self.density / self.estimates[2])


@dataclass(frozen=True, eq=False)
class TruncatedNormal:
    """N(delta, sigma^2) fitted to the ``n_inside`` of ``n`` scores within ``middle +- width``.

    With t = (z - middle) / width, it is the exponential family of (t, t^2), whose fitted mean
    and covariance are ``moments`` and ``covariance``.
    """

    delta: float
    sigma: float
    middle: float
    width: float
    n: int
    n_inside: int
    moments: Vector
    covariance: Matrix

    @property
    def p0(self) -> float:
        """The share of the scores inside the window over its null probability; it may exceed 1."""
        lower, upper = special.ndtr((self.middle + np.array([-1, 1]) * self.width - self.delta) / self.sigma)
        return float(self.n_inside / self.n / (upper - lower))

    @property
    def errors(self) -> Vector:
        """The standard errors of delta, sigma and p0, by the delta method."""
        mean, sd = (self.delta - self.middle) / self.width, self.sigma / self.width
        gradients = np.array(
            [
                self.width * sd**2 * np.array([1, 2 * mean]),
                self.width * sd**3 * np.array([0, 1]),
                self.p0 * (np.array([mean, mean**2 + sd**2]) - self.moments),
            ]
        )
        variances = np.sum(gradients.T * np.linalg.solve(self.covariance, gradients.T), axis=0)
        variances[2] += self.p0**2 * (1 - self.n_inside / self.n)
        return np.sqrt(variances / self.n_inside)

    def on_bins(self, histogram: Histogram) -> BinnedNull:
        """Spread the null over the bins of a histogram of the same scores."""
        t = (histogram.x - self.middle) / self.width
        centered = np.column_stack((t, t**2)) - self.moments
        design = np.column_stack((np.ones_like(t), centered))
        scores = np.vstack((np.ones_like(t), np.linalg.solve(self.covariance, centered.T)))
        density = self.p0 * _normal_counts(histogram, self.delta, self.sigma)
        estimates = np.array([self.delta, self.sigma, self.p0])
        return BinnedNull(estimates, self.errors, density, design, scores * (abs(t) <= 1) / self.n_inside)


def fit_truncated_normal(ascending: Vector, start: tuple[float, float] | None = None) -> TruncatedNormal:
    """Fit a normal by maximum likelihood to the sorted scores within ``delta +- b sigma``.

    Without a ``start`` for delta and sigma, they come from a first such fit about the median.
    """
    b = efron_width(len(ascending))
    if start is None:
        first = _fit_window(
            ascending, sorted_quantile(ascending, 0.5), b * sorted_iqr(ascending) / NORMAL_IQR
        )
        start = first.delta, first.sigma
    return _fit_window(ascending, start[0], b * start[1])


def fit_theoretical_null(histogram: Histogram, ascending: Vector, shares: Shares = QUARTILES) -> BinnedNull:
    """Take N(0, 1), with the p0 at which it matches ``f`` between two quantiles of the scores.

    To first order, log p0 varies as the mean of ``log f`` over those bins.
    """
    central = _central_bins(histogram, ascending, shares).astype(float)
    f0 = _normal_counts(histogram, 0, 1)
    with np.errstate(all="ignore"):
        p0 = central @ histogram.f / (central @ f0)
        influence = (central / central.sum()) @ histogram.basis @ histogram.influence
        errors = np.append([0, 0], p0 * histogram.standard_errors(influence[None]))
        return BinnedNull(np.array([0, 1, p0]), errors, p0 * f0, np.ones((len(f0), 1)), influence[None])


def fit_central_null(
    histogram: Histogram, ascending: Vector, shares: Shares = QUARTILES, *, split: bool = False
) -> BinnedNull:
    """Match a parabola to ``log f`` between two quantiles of the scores.

    With ``split``, the parabola peaks at the mode of ``f`` and has its own curvature on each side.
    """
    central = _central_bins(histogram, ascending, shares)
    unit = sorted_iqr(ascending)
    if central.sum() < 3 or not unit > 0:
        raise NullFitError(_NOT_NORMAL)
    t = (histogram.x - histogram.mode) / unit
    terms = (np.minimum(t, 0) ** 2, np.maximum(t, 0) ** 2) if split else (t**2, t)
    design = np.column_stack((np.ones_like(t), *terms))
    projection = np.linalg.pinv(design[central])
    beta = projection @ np.log(histogram.f[central])
    curvatures = beta[1:3] if split else beta[1:2]
    if not (curvatures < -1e-12).all():
        raise NullFitError(_NOT_NORMAL)

    density, total = np.exp(design @ beta), histogram.f.sum()
    influence = projection @ histogram.basis[central] @ histogram.influence
    sd, share = (-2 * beta[1]) ** -0.5, (density.sum() / total, density @ design / total)
    # Each part is an estimate and its gradient by beta, for the delta method.
    left = unit * sd, [0, unit * sd**3, 0]
    if split:
        other = (-2 * beta[2]) ** -0.5
        parts = [(histogram.mode, [0, 0, 0]), left, share, (unit * other, [0, 0, unit * other**3])]
    else:
        delta = histogram.mode + unit * beta[2] * sd**2
        parts = [(delta, [0, 2 * unit * beta[2] * sd**4, unit * sd**2]), left, share]
    estimates, gradients = map(np.array, zip(*parts, strict=True))
    return BinnedNull(estimates, histogram.standard_errors(gradients @ influence), density, design, influence)


def _central_bins(histogram: Histogram, ascending: Vector, shares: Shares) -> Mask:
    lower, upper = (sorted_quantile(ascending, share) for share in shares)
    return (histogram.x > lower) & (histogram.x < upper)


def _normal_counts(histogram: Histogram, mean: float, sd: float) -> Vector:
    return np.asarray(histogram.f.sum() * special.softmax(-0.5 * ((histogram.x - mean) / sd) ** 2))


def _fit_window(ascending: Vector, middle: float, width: float) -> TruncatedNormal:
    """Match the moments of (t, t^2) by Newton's method, with Gauss-Legendre quadrature on [-1, 1]."""
    inside = ascending[
        ascending.searchsorted(middle - width) : ascending.searchsorted(middle + width, "right")
    ]
    if len(inside) < 3 or inside[0] == inside[-1]:
        raise NullFitError(_NOT_NORMAL)
    t = (inside - middle) / width
    observed = np.array([t.mean(), np.square(t).mean()])
    natural = np.array([t.mean(), -0.5]) / t.var()
    for _ in range(_NEWTON_STEPS):
        mass = special.softmax(natural @ _POWERS + np.log(_WEIGHTS))
        moments = _POWERS @ mass
        centered = _POWERS - moments[:, None]
        covariance = (centered * mass) @ centered.T
        if not np.linalg.det(covariance) > 1e-14:
            break
        step = np.linalg.solve(covariance, observed - moments)
        natural += step
        if np.abs(step).max() < 1e-9 and natural[1] < 0:
            variance = -0.5 / natural[1]
            delta, sigma = middle + width * natural[0] * variance, width * variance**0.5
            return TruncatedNormal(delta, sigma, middle, width, len(ascending), len(t), moments, covariance)
    raise NullFitError(_NOT_NORMAL)
