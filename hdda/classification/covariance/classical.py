"""The diagonal and pooled covariances, and two ways of lifting the small eigenvalues."""

import numpy as np

from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.woodbury import Covariance, shrink_to_identity


def diagonal(training: ClassStatistics) -> Covariance:
    """Return the pooled variances alone, as if the features were independent."""
    return Covariance(training.deviations)


def fisher(training: ClassStatistics) -> Covariance:
    """Return the pooled covariance ``S``, whose solve is by pseudo-inverse.

    With at most ``n - K`` varying features, ``S`` is inverted on the scale of correlations, so
    units do not matter. With more, the Moore-Penrose inverse depends on the units by its nature.
    """
    varying = np.count_nonzero(training.variances)
    residuals = training.residuals(standardize=bool(varying <= training.degrees_of_freedom))
    return shrink_to_identity(residuals, 0.0, 1.0)


def thomaz(training: ClassStatistics, standardize: bool = True) -> Covariance:
    """Raise the eigenvalues that lie below their mean to it (Thomaz and Gillies, 2005).

    The mean is over all p eigenvalues. On either scale of the residuals it is 1.
    """
    residuals = training.residuals(standardize)
    spectrum = residuals.spectrum
    return Covariance(residuals.scale, 1.0, spectrum, np.maximum(spectrum.values - 1, 0))


def ridge(training: ClassStatistics, alpha: float, standardize: bool = True) -> Covariance:
    """Return ``alpha C + (1 - alpha) T`` (Guo, Hastie and Tibshirani, 2007).

    ``C`` is the pooled covariance with divisor n. ``T`` is its diagonal if ``standardize``,
    and otherwise the identity in the data's units.
    """
    residuals = training.residuals(standardize)
    to_divisor_n = training.degrees_of_freedom / training.n_samples
    target = to_divisor_n if standardize else float(residuals.scale[0]) ** -2
    return shrink_to_identity(residuals, (1 - alpha) * target, alpha * to_divisor_n)
