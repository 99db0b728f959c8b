"""The residuals of a regression, and each row's influence on it (Cook and Weisberg 1982; Williams 1987)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._typing import Vector
from hdda.regression.submodels import Estimate

# A leverage within this of 1 is taken as 1: the fit passes through the row.
_ROUNDING = 1e-11


@dataclass(frozen=True, eq=False)
class RowDiagnostics:
    """One value for each row of a fit. Influence is NaN for a row whose leverage is 1."""

    estimate: Estimate

    @cached_property
    def prior_weights(self) -> Vector:
        """The prior weights, or ones."""
        problem = self.estimate.problem
        return np.ones(len(problem.y)) if problem.prior_weights is None else problem.prior_weights

    @cached_property
    def leverages(self) -> Vector:
        """``h_i = w_i x_i'(X'WX)^-1 x_i``."""
        estimate = self.estimate
        factors = estimate.factorization.variance_factors(estimate.problem.columns.design)
        hat = estimate.working_weights * factors
        return np.where(hat > 1 - _ROUNDING, 1.0, hat)

    @property
    def _one_less_leverage(self) -> Vector:
        return np.where(self.leverages < 1, 1 - self.leverages, np.nan)

    @property
    def _df_residual(self) -> int:
        return self.estimate.problem.n_observations - self.estimate.rank

    def residuals(self, kind: str) -> Vector:
        """The ``"deviance"``, ``"pearson"``, ``"working"`` or ``"response"`` residuals."""
        if kind == "working":
            return self.estimate.working_residuals
        y, mu, family = self.estimate.problem.y, self.estimate.fitted, self.estimate.problem.family
        if kind == "response":
            return y - mu
        if kind == "pearson":
            return (y - mu) * np.sqrt(self.prior_weights / family.variances(mu))
        if kind == "deviance":
            sizes = np.sqrt(np.maximum(self.prior_weights * family.deviances(y, mu), 0.0))
            return np.copysign(sizes, y - mu) if self._df_residual else np.zeros(len(y))
        raise ValueError(f"unknown kind of residual {kind!r}")

    def standardised(self, kind: str, dispersion: float) -> Vector:
        """``r_i / sqrt(dispersion (1 - h_i))``."""
        with np.errstate(all="ignore"):
            return self.residuals(kind) / np.sqrt(dispersion * self._one_less_leverage)

    def predictive(self) -> Vector:
        """``r_i / (1 - h_i)``, for the Pearson residuals r: the leave-one-out errors."""
        return self.residuals("pearson") / self._one_less_leverage

    def cooks_distances(self, dispersion: float) -> Vector:
        """``(r_i / (1 - h_i))^2 h_i / (dispersion rank)``, for the Pearson residuals r."""
        with np.errstate(all="ignore"):
            return self.predictive() ** 2 * self.leverages / (dispersion * self.estimate.rank)

    def studentised(self, estimate_dispersion: bool) -> Vector:
        """The signed root of the deviance that a row adds; if asked, over the scale estimated without it."""
        deviance, pearson, rest = (
            self.residuals("deviance"),
            self.residuals("pearson"),
            self._one_less_leverage,
        )
        roots: Vector = np.copysign(np.sqrt(deviance**2 + self.leverages * pearson**2 / rest), deviance)
        if not estimate_dispersion:
            return roots
        with np.errstate(all="ignore"):
            return roots / self.deleted_scales()

    def deleted_scales(self) -> Vector:
        """The root of the mean deviance without each row; for a linear model, exactly."""
        squares = self.residuals("deviance") ** 2
        others = squares.sum() - np.where(self.leverages < 1, squares / self._one_less_leverage, 0.0)
        with np.errstate(all="ignore"):
            return np.sqrt(others / (self._df_residual - 1 or np.nan))
