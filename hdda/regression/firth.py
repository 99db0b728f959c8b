"""Logistic regression under Firth's (1993) penalty, half the log determinant of the information.

The estimate is finite even under separation. Tests and limits come from the profile of the penalised
likelihood, always with the whole model's penalty (Heinze and Schemper 2002).
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special
from scipy.linalg import lapack

from hdda._typing import Matrix, Positions, Vector
from hdda.regression.design import Design
from hdda.regression.newton import (
    OUTSIDE,
    Descent,
    Quadratic,
    free_directions,
    likelihood_limits,
    minimise,
    solve_descending,
)
from hdda.regression.orthonormal import OrthonormalBasis, root_of_inverse

# The penalty's exact Hessian is worth its cost only in a sample this small, and within these multiply-adds.
_ROWS_PER_COLUMN = 15
_EXACT_WORK = 2e6
# A test needs only the minimum, to which the last promised fall adds several digits.
_TEST_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class FirthProblem:
    """The rows of a logistic regression, and its fits. Parameters are coordinates in an orthonormal basis."""

    design: Design
    y: Vector
    weights: Vector
    offset: Vector | float
    penalised: bool

    @cached_property
    def basis(self) -> OrthonormalBasis:
        """The basis."""
        return OrthonormalBasis.of(self.design, self.weights)

    @cached_property
    def _z(self) -> Matrix:
        """The design in that basis, with a row for each column."""
        return self.basis.rows(self.design).T

    def linear_predictor(self, x: Vector) -> Vector:
        """The log odds of each row."""
        return x @ self._z + self.offset

    def _information(self, weights: Vector) -> Matrix:
        return (self._z * weights) @ self._z.T

    def _whitened(self, information: Matrix, variances: Vector) -> tuple[Matrix, float] | None:
        """Q, whose ``Q'Q`` is the hat matrix, and half the log determinant of the information."""
        lower, failed = lapack.dpotrf(information, lower=True)
        if failed:
            return None
        q = lapack.dtrtri(lower, lower=True)[0] @ self._z
        q *= np.sqrt(self.weights * variances)
        return q, float(np.log(lower.diagonal()).sum())

    def loss(self, x: Vector) -> Quadratic:
        """Minus the penalised log-likelihood, up to a constant."""
        eta = self.linear_predictor(x)
        odds = np.exp(-np.abs(eta))
        larger = 1 / (1 + odds)
        variances, p = odds * larger * larger, np.where(eta < 0, odds * larger, larger)
        value = float(self.weights @ (np.log1p(odds) + (np.maximum(eta, 0.0) - self.y * eta)))
        residuals, information = self.weights * (p - self.y), self._information(self.weights * variances)
        if not self.penalised:
            return Quadratic(value, self._z @ residuals, information)
        if (whitened := self._whitened(information, variances)) is None:
            return OUTSIDE
        q, penalty = whitened
        leverages, skew = np.einsum("ij,ij->j", q, q), 1 - 2 * p
        gradient = self._z @ (residuals - leverages * skew / 2)
        return Quadratic(value - penalty, gradient, information + self._bend(q, leverages, variances, skew))

    def _bend(self, q: Matrix, leverages: Vector, variances: Vector, skew: Vector) -> Matrix:
        """The Hessian of minus the penalty, or where that is dear, its value at fixed leverages."""
        p, n = q.shape
        if n > _ROWS_PER_COLUMN * p or n * p * min(n, p * p) > _EXACT_WORK:
            return self._information(leverages * variances)
        skewed = self._z * skew
        if n < p * p:
            coupling = skewed @ np.square(q.T @ q) @ skewed.T
        else:
            moments = skewed @ (q[:, None] * q).reshape(-1, n).T
            coupling = moments @ moments.T
        bend: Matrix = (coupling - self._information(leverages * (1 - 6 * variances))) / 2
        return bend

    @cached_property
    def estimate(self) -> Descent[Quadratic]:
        """The fit of every column."""
        return minimise(self.loss, np.zeros(len(self._z)), tolerance=1e-14)

    @cached_property
    def _optimum(self) -> Quadratic:
        return self.loss(self.estimate.minimiser)

    @property
    def _loss_at_zero(self) -> float:
        return self.estimate.values[0]

    @property
    def diverges(self) -> bool:
        """Whether Newton's steps keep their size, as they do under separation if there is no penalty."""
        return bool(np.abs(solve_descending(self._optimum.hessian, self._optimum.gradient)).max() > 1e-3)

    def log_likelihood(self, fit: Descent[Quadratic]) -> float:
        """The penalised log-likelihood of a fit, with the determinant of the columns as they were given."""
        shift = self.basis.factorization.log_determinant() / 2 if self.penalised else 0.0
        return shift - fit.minimum

    def without(self, columns: Positions) -> Descent[Quadratic]:
        """The fit in which these columns' coefficients are zero."""
        if not len(columns):
            return self.estimate
        free, hessian = free_directions(self.basis.to_original[columns]), self._optimum.hessian
        nearest = free @ solve_descending(free.T @ hessian @ free, free.T @ hessian @ self.estimate.minimiser)
        # The quadratic model's guess can be wild where there is separation.
        with np.errstate(all="ignore"):
            start = nearest if self.loss(nearest).value < self._loss_at_zero else np.zeros(len(nearest))
        return minimise(self.loss, start, free, tolerance=_TEST_TOLERANCE)

    def test(self, columns: Positions) -> float:
        """The penalised likelihood-ratio statistic for these columns' coefficients being zero."""
        held = self.without(columns)
        return max(2 * (held.minimum - self.estimate.minimum), 0.0) if held.converged else math.nan

    def limits(self, column: int, alpha: float) -> tuple[float, float]:
        """A coefficient's values at which the likelihood-ratio test has size ``alpha``."""
        contrast, rise = self.basis.to_original[column], special.chdtri(1, alpha) / 2
        with np.errstate(all="ignore"):
            return likelihood_limits(
                self.loss, self.estimate.minimiser, self._optimum, contrast, rise, convex=not self.penalised
            )

    def leverages(self, x: Vector) -> Vector:
        """The diagonal of the hat matrix."""
        variances = _variances(self.linear_predictor(x))
        whitened = self._whitened(self._information(self.weights * variances), variances)
        return np.full(len(self.y), np.nan) if whitened is None else np.square(whitened[0]).sum(axis=0)

    def information(self, x: Vector, augmented: bool) -> Matrix:
        """Fisher's information; if ``augmented``, with each row's leverage added to its weight."""
        weights = self.weights + self.leverages(x) if augmented else self.weights
        return self._information(weights * _variances(self.linear_predictor(x)))

    def with_unpenalised_intercept(self) -> Descent[Quadratic]:
        """Refit the intercept alone without the penalty, so that the mean probability is the observed one.

        This is the FLIC of Puhr and others (2017).
        """
        plain = FirthProblem(self.design, self.y, self.weights, self.offset, penalised=False)
        return minimise(plain.loss, self.estimate.minimiser, np.eye(len(self._z), 1))


def _variances(eta: Vector) -> Vector:
    variances: Vector = special.expit(eta) * special.expit(-eta)
    return variances


@dataclass(frozen=True, eq=False)
class FirthEstimate:
    """A fit, without anything that has an entry for each row.

    Attributes
    ----------
    x, root
        The coordinates in the ``basis``, and a matrix B whose ``BB'`` is their covariance.
    log_likelihoods, iterations
        Of the fit, and of that with no coefficient but the intercept.
    corrected
        Whether the intercept was refitted without the penalty.
    n
        The sum of the weights.
    """

    basis: OrthonormalBasis
    x: Vector
    root: Matrix
    log_likelihoods: tuple[float, float]
    iterations: tuple[int, int]
    converged: bool
    penalised: bool
    corrected: bool
    n: float

    @property
    def coefficients(self) -> Vector:
        """The coefficients of the columns as they were given."""
        return self.basis.to_original @ self.x

    @property
    def covariance_root(self) -> Matrix:
        """``root``, for those coefficients."""
        return self.basis.to_original @ self.root

    def wald_statistic(self) -> float:
        """Wald's test that every coefficient but the intercept is zero."""
        first = int(self.basis.factorization.intercept)
        slopes, root = self.x[first:], self.root[first:]
        return float(slopes @ solve_descending(root @ root.T, slopes))


def fit_firth(problem: FirthProblem, correct_intercept: bool = False) -> FirthEstimate:
    """Fit a problem of full rank, and its null model."""
    full = problem.estimate
    null = problem.without(np.arange(int(problem.design.intercept), problem.design.n_columns))
    last = problem.with_unpenalised_intercept() if correct_intercept else full
    information = problem.information(last.minimiser, augmented=problem.penalised and not correct_intercept)
    return FirthEstimate(
        basis=problem.basis,
        x=last.minimiser,
        root=root_of_inverse(information),
        log_likelihoods=(problem.log_likelihood(full), problem.log_likelihood(null)),
        iterations=(len(full.values), len(null.values)),
        converged=full.converged and null.converged and last.converged,
        penalised=problem.penalised,
        corrected=correct_intercept,
        n=float(problem.weights.sum()),
    )
