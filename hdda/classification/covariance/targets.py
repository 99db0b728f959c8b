"""Shrinkage of the covariance towards a diagonal target, by an estimated intensity."""

from typing import Literal

import numpy as np

from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.shrinkage import clipped_ratio
from hdda.classification.covariance.woodbury import Covariance, shrink_to_identity

Target = Literal["constant", "identity", "variances"]


def ledoit_wolf(training: ClassStatistics) -> Covariance:
    """Return Ledoit and Wolf's (2004) estimate, as Xu, Brock and Parrish (2009) use it.

    With residuals ``w_i``, ``C = W'W / n`` and ``T = (tr C / p) I``, it is ``l T + (1 - l) C``
    for ``l = min(1, (sum_i |w_i|^4 / n - |C|^2) / (n |C - T|^2))``.
    """
    residuals = training.residuals(standardize=False)
    n, p = residuals.shape
    norm = residuals.squared_norm
    # On this scale T is the identity, so |C - T|^2 = |C|^2 - p.
    intensity = clipped_ratio(n * np.sum(residuals.row_squares**2) - norm, n * (norm - p))
    to_divisor_n = training.degrees_of_freedom / n
    return shrink_to_identity(residuals, intensity * to_divisor_n, (1 - intensity) * to_divisor_n)


def fisher_sun(training: ClassStatistics) -> Covariance:
    """Shrink the correlations towards the identity by Fisher and Sun's intensity."""
    return towards_target(training, fisher_sun_intensity(training, "constant"), "constant")


def fisher_sun_intensity(training: ClassStatistics, target: Target, standardize: bool = True) -> float:
    """Return Fisher and Sun's (2011) intensity for shrinking ``S`` towards ``target``.

    With ``v = n - K``, let ``a1 = tr S / p``, ``a3 = v sum_j s_j^4 / ((v + 2) p)``,
    ``a2 = v^2 (|S|^2 - (tr S)^2 / v) / ((v - 1)(v + 2) p)`` and ``b = (a2 + p a1^2) / v``.

    ===========  ========  ==========================================
    target       T         intensity, kept within [0, 1]
    ===========  ========  ==========================================
    "constant"   a1 I      b / (b + a2 - a1^2)
    "identity"   I         b / (b + a2 - 2 a1 + 1)
    "variances"  diag S    (b - 2 a3 / v) / (b + a2 - (v + 2) a3 / v)
    ===========  ========  ==========================================

    ``S`` is the correlation matrix if ``standardize``.
    """
    residuals = training.residuals(standardize)
    v, p = training.degrees_of_freedom, training.n_features
    if v < 2:
        return 1.0
    variances = training.variances / residuals.scale**2
    a1 = variances.mean()
    a2 = v**2 * (residuals.squared_norm - (p * a1) ** 2 / v) / ((v - 1) * (v + 2) * p)
    b = (a2 + p * a1**2) / v
    if target == "variances":
        a3 = v * np.mean(variances**2) / (v + 2)
        return clipped_ratio(b - 2 * a3 / v, b + a2 - (v + 2) * a3 / v)
    level = _level(training, target, standardize)
    return clipped_ratio(b, b + a2 - a1**2 + (a1 - level) * (a1 - level))


def towards_target(
    training: ClassStatistics, intensity: float, target: Target, standardize: bool = True
) -> Covariance:
    """Return ``intensity T + (1 - intensity) S``, for the targets of `fisher_sun_intensity`."""
    standardize = standardize or target == "variances"
    residuals = training.residuals(standardize)
    floor = intensity * _level(training, target, standardize)
    return shrink_to_identity(residuals, floor, 1 - intensity)


def _level(training: ClassStatistics, target: Target, standardize: bool) -> float:
    """Return the target as a multiple of the identity, on the scale of the residuals."""
    if target == "identity" and not standardize:
        return float(training.residuals(standardize).scale[0]) ** -2
    return 1.0
