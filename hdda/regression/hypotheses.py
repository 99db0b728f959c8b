"""Joint tests and variance inflation of groups of coefficients, from a root B of their covariance ``BB'``."""

from __future__ import annotations

import numpy as np
from scipy.linalg import solve_triangular

from hdda._typing import Matrix, Positions, Vector
from hdda.regression.principal import qr_triangle

# A coefficient whose error keeps less than this share, given those of others, is determined by them.
_DEPENDENT = 1e-13


def covariance_root(covariance: Matrix) -> Matrix:
    """A root of a covariance that may be singular, accurate whatever the coefficients' units."""
    errors = np.sqrt(np.maximum(covariance.diagonal(), np.finfo(float).tiny))
    values, vectors = np.linalg.eigh(covariance / errors / errors[:, None])
    if values.min(initial=0.0) < -1e-6:
        raise ValueError("the covariance matrix is not positive semidefinite")
    values[values < 1e-15 * values.max(initial=0.0)] = 0.0
    root: Matrix = errors[:, None] * vectors * np.sqrt(values)
    return root


def _standardised(root: Matrix) -> tuple[Matrix, Vector]:
    """A root of the correlations, and the standard errors."""
    errors = np.hypot.reduce(np.abs(root), axis=1)
    return root / np.where(errors > 0, errors, 1.0)[:, None], errors


def wald_statistic(estimates: Vector, root: Matrix, tested: Positions, given: Positions) -> float:
    """Wald's statistic that the ``tested`` coefficients are zero, if those ``given`` are.

    It is that of both groups less that of the ``given``, but is found without the subtraction. It is NaN if
    their covariance is singular.
    """
    both = np.concatenate([given, tested])
    rows, errors = _standardised(root[both])
    triangle = qr_triangle(rows.T)
    if len(triangle) < len(both) or (np.abs(triangle.diagonal()) < _DEPENDENT).any():
        return np.nan
    whitened = solve_triangular(triangle, estimates[both] / errors, trans="T", check_finite=False)
    return float(np.sum(whitened[len(given) :] ** 2))


def inflation_factors(root: Matrix, groups: list[Positions]) -> Vector:
    """The generalised variance inflation factor of each group of coefficients (Fox and Monette 1992).

    For their correlations C it is ``det C_gg det C_rest / det C``, which is ``det C_gg det (C^-1)_gg``.
    """
    triangle = qr_triangle(_standardised(root)[0].T)
    inverse = solve_triangular(triangle, np.eye(len(triangle)), check_finite=False)

    def log_volume(columns: Matrix) -> float:
        return float(np.log(np.abs(qr_triangle(columns).diagonal())).sum())

    return np.exp([2 * (log_volume(triangle[:, group]) + log_volume(inverse[group].T)) for group in groups])
