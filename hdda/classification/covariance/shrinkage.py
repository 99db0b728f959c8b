"""James-Stein shrinkage of frequencies, variances and correlations.

The estimates are those of Hausser and Strimmer (2009), Opgen-Rhein and Strimmer (2007) and
Schäfer and Strimmer (2005), which Ahdesmäki and Strimmer (2010) join into one discriminant.
Each intensity is the estimated variance of the raw estimate over its squared distance from
the target.
"""

from typing import NamedTuple

import numpy as np

from hdda._typing import Positions, Vector
from hdda.classification.class_statistics import ClassStatistics, shared
from hdda.classification.covariance.woodbury import Covariance
from hdda.classification.residuals import Residuals


class Shrunk(NamedTuple):
    """Shrunken values and the intensity that gave them."""

    values: Vector
    intensity: float


def clipped_ratio(variance: float, distance: float) -> float:
    """Return ``variance / distance`` within [0, 1], or 1 if the target is already met."""
    return float(min(max(variance, 0), distance) / distance) if distance > 0 else 1.0


def shrink_frequencies(counts: Positions, intensity: float | None = None) -> Shrunk:
    """Shrink the proportions ``u_k`` towards ``1 / K``.

    The estimated intensity is ``sum u_k (1 - u_k) / ((n - 1) sum (u_k - 1 / K)^2)``.
    """
    n, uniform = counts.sum(), 1 / len(counts)
    u = counts / n
    if intensity is None:
        intensity = clipped_ratio(u @ (1 - u), (n - 1) * np.sum((u - uniform) ** 2))
    return Shrunk(intensity * uniform + (1 - intensity) * u, intensity)


def shrink_variances(residuals: Residuals, variances: Vector, intensity: float | None = None) -> Shrunk:
    """Shrink the variances ``v_j`` towards their median ``m``.

    With the kurtoses ``k_j`` of the standardised ``residuals``, the estimated intensity is
    ``sum v_j^2 (k_j - 1) / ((n - 1) sum (v_j - m)^2)``.
    """
    median = float(np.median(variances))
    if intensity is None:
        unit = variances.max() or 1.0  # keeps the squares in range
        v = variances / unit
        noise = _sampling_factor(residuals) * np.sum(v**2 * (residuals.fourth_moments - 1))
        intensity = clipped_ratio(noise, np.sum((v - median / unit) ** 2))
    return Shrunk(intensity * median + (1 - intensity) * variances, intensity)


def correlation_intensity(residuals: Residuals) -> float:
    """Estimate the intensity for shrinking the correlations ``R = Y'Y`` towards the identity.

    It is ``(n b - a) / ((n - 1) a)``, where ``a`` sums the squared correlations off the
    diagonal and ``b = sum_i (sum_j y_ij^2)^2 - sum_ij y_ij^4``. Neither needs ``R``.
    """
    trace = np.count_nonzero(residuals.multipliers)
    a = residuals.squared_norm - trace
    if trace < 2 or a <= 64 * np.finfo(float).eps * trace:
        return 1.0
    nb = np.sum(residuals.row_squares**2 / residuals.weights) - residuals.fourth_moments.sum()
    return clipped_ratio(_sampling_factor(residuals) * (nb - a), a)


def shrunken_covariance(residuals: Residuals, variances: Vector, intensity: float) -> Covariance:
    """Return ``V^1/2 (intensity I + (1 - intensity) R) V^1/2`` for the variances ``V``.

    A feature that does not vary is uncorrelated with the others. Where shrinking has left its
    variance at zero, it takes the scale of ``residuals``.
    """
    scale = np.where(variances > 0, np.sqrt(variances), residuals.scale)
    if intensity == 1:
        return Covariance(scale)
    spectrum = residuals.spectrum
    excess = (1 - intensity) * spectrum.values
    return Covariance(scale, intensity, spectrum, excess, residuals.flat)


class Shrinkage(NamedTuple):
    """A shrunken covariance and the intensities that gave it."""

    covariance: Covariance
    correlation_intensity: float
    variance_intensity: float


@shared
def shrinkage(
    training: ClassStatistics, correlations: float | None = None, variances: float | None = None
) -> Shrinkage:
    """Return Ahdesmäki and Strimmer's (2010) pooled covariance.

    Parameters
    ----------
    training : ClassStatistics
    correlations, variances : float, optional
        The two intensities; estimated by default. ``correlations=1`` gives a diagonal matrix.

    Returns
    -------
    Shrinkage
    """
    residuals = training.residuals()
    shrunk = shrink_variances(residuals, training.variances, variances)
    if correlations is None:
        correlations = correlation_intensity(residuals)
    covariance = shrunken_covariance(residuals, shrunk.values, correlations)
    return Shrinkage(covariance, correlations, shrunk.intensity)


def _sampling_factor(residuals: Residuals) -> float:
    """Return ``1 / (n - 1)``, with the effective n if the rows are weighted."""
    concentration = float(np.sum(residuals.weights**2))
    return concentration / (1 - concentration)
