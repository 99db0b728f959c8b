"""Duarte Silva's (2011) factor model: the ``BB' + diag(psi)`` nearest the pooled covariance."""

from dataclasses import dataclass

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.woodbury import Covariance
from hdda.classification.residuals import Residuals, Spectrum

# No specific variance should fall below this share of the smallest variance.
MIN_SPECIFIC_SHARE = 0.01
_PENALTY = 100.0


@dataclass(frozen=True, eq=False)
class FactorModel:
    """The covariance ``diag(scale) (BB' + diag(psi)) diag(scale)``.

    Attributes
    ----------
    loadings : (p, q) array
        ``B``, which is defined up to a rotation.
    specific : (p,) array
        ``psi``, positive.
    scale : (p,) array
        The standard deviations for a model of the correlations, and otherwise ones.
    """

    loadings: Matrix
    specific: Vector
    scale: Vector

    @property
    def covariance(self) -> Covariance:
        """The model in the common form, from the singular values of ``psi^-1/2 B``."""
        root = np.sqrt(self.specific)
        vectors, values, _ = np.linalg.svd(self.loadings / root[:, None], full_matrices=False)
        return Covariance(self.scale * root, 1.0, Spectrum(values**2, vectors), values**2)


def fit_factor_model(training: ClassStatistics, q: int, standardize: bool = True) -> FactorModel:
    """Minimise ``|S - BB' - diag(psi)|^2`` over the loadings of q factors.

    For a given ``B`` the best ``psi_j`` is ``s_j^2 - |b_j|^2``, which leaves

        ``f(B) = |S|^2 - 2 |YB|^2 + |B'B|^2 - sum psi_j^2``
        ``grad f = -4 (Y'YB - B B'B - diag(psi) B)``

    at O(pq min(n, p)) for each evaluation. The penalty
    ``100 max s_j^2 sum (0.01 min s_j^2 - psi_j)_+^2``
    keeps ``psi`` positive. The search is by L-BFGS from the principal components.

    Parameters
    ----------
    training : ClassStatistics
    q : int
        The number of factors. Those beyond the rank of ``S`` get zero loadings.
    standardize : bool
        Whether ``S`` is the correlation matrix.

    Returns
    -------
    FactorModel
    """
    residuals = training.residuals(standardize)
    p = training.n_features
    unit = 1.0 if standardize else float(residuals.scale[0])
    variances = (training.deviations / residuals.scale) ** 2
    varying = variances[training.variances > 0]
    factors = np.zeros((q, p))
    bound = MIN_SPECIFIC_SHARE * varying.min(initial=variances.max())
    if q and len(varying) > 1:
        spectrum = residuals.spectrum
        used = min(q, spectrum.rank)
        start = spectrum.combine(np.eye(used, len(spectrum.values)) * np.sqrt(spectrum.values))
        penalty = _PENALTY * float(np.clip(varying.max() * unit**2, 1e-2, 1e6))
        factors[:used] = _minimise(residuals, start, variances, bound, penalty)
    specific = np.maximum(variances - np.sum(factors**2, axis=0), bound / 10)
    return FactorModel(factors.T * unit, specific * unit**2, residuals.scale / unit)


def _minimise(residuals: Residuals, start: Matrix, variances: Vector, bound: float, penalty: float) -> Matrix:
    """Return the best ``B'``, rescaling the factors to equal curvature so that L-BFGS converges fast."""
    from scipy.optimize import minimize

    step_sizes = 1 / np.sqrt(np.sum(start**2, axis=1, keepdims=True) + variances.mean())

    def objective(point: Vector) -> tuple[float, Vector]:
        factors = point.reshape(start.shape) * step_sizes
        products = residuals.times_cross_product(factors)
        inner = factors @ factors.T
        specific = variances - np.sum(factors**2, axis=0)
        shortfall = np.maximum(bound - specific, 0)
        value = np.sum(inner**2) - 2 * np.sum(products * factors) - np.sum(specific**2 - variances**2)
        gradient = inner @ factors - products
        gradient += (specific + penalty * shortfall) * factors
        return (value + penalty * np.sum(shortfall**2)) / 4, (gradient * step_sizes).ravel()

    options = {"maxiter": 1000, "maxcor": 6, "ftol": 1e-14, "gtol": 1e-8}
    best = minimize(objective, (start / step_sizes).ravel(), jac=True, method="L-BFGS-B", options=options)
    factors: Matrix = best.x.reshape(start.shape) * step_sizes
    return factors
