"""Covariances of coefficients that do not trust the variance function (White 1980; Zeileis 2006).

Each is ``(X'WX)^-1 X' diag(omega) X (X'WX)^-1``, where omega estimates the variance of each row's score.
"""

from __future__ import annotations

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Vector
from hdda.regression.design import Design
from hdda.regression.factorization import Factorization
from hdda.regression.submodels import Estimate


def score_residuals(estimate: Estimate) -> Vector:
    """The number by which each row of the design is multiplied in the score, at a dispersion of one."""
    weights = estimate.working_weights
    return weights * np.where(weights > 0, estimate.working_residuals, 0.0)


def score_variances(kind: str, residuals: Vector, leverages: Vector, rank: int) -> Vector:
    """Omega, by one of the usual corrections for leverage; NaN where that divides by zero.

    HC1 to HC3 are MacKinnon and White's (1985), HC4 is Cribari-Neto's (2004), HC5 that of Cribari-Neto,
    Souza and Vasconcellos (2007), and HC4m that of Cribari-Neto and da Silva (2011).
    """
    n, squares = len(residuals), residuals**2
    relative = leverages * n / max(rank, 1)
    power: Vector | float
    match kind:
        case "const":
            return np.full(n, squares.sum() / (n - rank or np.nan))
        case "HC" | "HC0":
            return squares
        case "HC1":
            return squares * (n / (n - rank or np.nan))
        case "HC2":
            power = 1.0
        case "HC3":
            power = 2.0
        case "HC4":
            power = np.minimum(relative, 4)
        case "HC4m":
            power = np.minimum(relative, 1) + np.minimum(relative, 1.5)
        case "HC5":
            power = np.minimum(relative, max(4, 0.7 * relative.max())) / 2
        case _:
            raise ValueError(f"unknown kind of covariance {kind!r}")
    return squares / np.where(leverages < 1, 1 - leverages, np.nan) ** power


@single_blas_thread()
def sandwich_product(factorization: Factorization, design: Design, omega: Vector, bread: bool) -> Matrix:
    """The covariance of the kept columns' coefficients; without the ``bread``, ``X' diag(omega) X``.

    The sum is taken over whitened rows, a few at a time, so collinear columns cost it no accuracy.
    """
    root = factorization.inverse_root()
    middle, scales = np.zeros_like(root), np.sqrt(omega)
    for rows, chunk in factorization.whitened(design):
        chunk *= scales[rows, None]
        middle += chunk.T @ chunk
    side = root if bread else np.linalg.inv(root).T
    product: Matrix = side @ middle @ side.T
    return (product + product.T) / 2
