"""The cumulative link model for ordered classes (McCullagh 1980), by Newton's method.

``P(y <= k) = F(zeta_k - x'beta)``. The parameters here are the coordinates of beta in an orthonormal basis
of the centred columns, and then the thresholds for those columns.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Positions, Vector
from hdda.regression.design import Design
from hdda.regression.latent import LATENT, Tails
from hdda.regression.newton import (
    MAX_ITERATIONS,
    OUTSIDE,
    Quadratic,
    likelihood_limits,
    minimise,
    solve_descending,
)
from hdda.regression.orthonormal import OrthonormalBasis, root_of_inverse

_BLOCK_ROWS = 8192  # few enough that a block's vectors stay in the cache


class _Block(NamedTuple):
    """Rows of one class. ``z`` has a row for each column of the basis."""

    level: int
    z: Matrix
    weights: Vector
    offset: Vector | float


def _log_between(lower: Tails | None, upper: Tails | None) -> Vector:
    """``log(F(u) - F(l))``, as ``F(u) S(l) - F(l) S(u)`` with ``S = 1 - F``: accurate in both tails."""
    if lower is None:
        assert upper is not None
        return upper.log_below
    if upper is None:
        return lower.log_above
    larger = upper.log_below + lower.log_above
    return larger + np.log(-np.expm1(lower.log_below + upper.log_above - larger))


@dataclass(frozen=True, eq=False)
class OrdinalProblem:
    """The rows of an ordinal regression. The design has an intercept, and every class has some weight."""

    design: Design
    codes: Positions
    n_classes: int
    method: str
    weights: Vector | None = None
    offset: Vector | None = None

    @cached_property
    def basis(self) -> OrthonormalBasis:
        """The basis, whose first column is the intercept's."""
        return OrthonormalBasis.of(self.design, self.weights)

    @cached_property
    def _shares(self) -> Vector:
        """The weights over their mean, so that their unit cannot affect the stopping rule."""
        return np.ones(len(self.codes)) if self.weights is None else self.weights / self.mean_weight

    @cached_property
    def mean_weight(self) -> float:
        """What `loss` is multiplied by to give minus the log-likelihood."""
        return 1.0 if self.weights is None else float(self.weights.mean())

    def loss(self) -> _Loss:
        """Minus the log-likelihood, at a mean weight of one."""
        z, blocks = self.basis.rows(self.design).T[1:], []
        for level in range(self.n_classes):
            members = np.flatnonzero((self.codes == level) & (self._shares > 0))
            for start in range(0, len(members), _BLOCK_ROWS):
                rows = members[start : start + _BLOCK_ROWS]
                offset = 0.0 if self.offset is None else self.offset[rows]
                blocks.append(_Block(level, z.take(rows, axis=1), self._shares[rows], offset))
        return _Loss(blocks, self.method)

    def null_parameters(self) -> Vector:
        """No slopes, and the thresholds that then fit the classes' shares."""
        totals = np.cumsum(np.bincount(self.codes, self._shares))
        thresholds = LATENT[self.method].quantile(totals[:-1] / totals[-1])
        shift = 0.0 if self.offset is None else np.average(self.offset, weights=self._shares)
        return np.concatenate([np.zeros(len(self.basis.factorization.kept) - 1), thresholds + shift])


@dataclass(frozen=True, eq=False)
class _Loss:
    blocks: list[_Block]
    method: str

    def __call__(self, x: Vector) -> Quadratic:
        p, tails = len(self.blocks[0].z), LATENT[self.method].tails
        if (x[p + 1 :] <= x[p:-1]).any():
            return OUTSIDE
        value, gradient, hessian = 0.0, np.zeros(len(x)), np.zeros((len(x), len(x)))
        for level, z, weights, offset in self.blocks:
            eta, low, high = x[:p] @ z + offset, p + level - 1, p + level
            lower = tails(x[low] - eta) if level else None
            upper = tails(x[high] - eta) if high < len(x) else None
            log_p = _log_between(lower, upper)
            value -= float(weights @ log_p)
            # For each threshold of the class: its place, and the loss's first and second derivatives in it.
            ends = []
            for place, end, sign in ((low, lower, 1.0), (high, upper, -1.0)):
                if end is not None:
                    slope = sign * np.exp(end.log_density - log_p)
                    weighted = weights * slope
                    ends.append((place, slope, weighted, weighted * (slope + end.slope)))
            mixed = ends[0][1] * ends[1][2] if len(ends) == 2 else 0.0
            if len(ends) == 2:
                hessian[high, low] += np.sum(mixed)
            # The linear predictor moves both thresholds at once, the other way.
            score, curvature = np.zeros((2, len(eta)))
            for place, _, first, second in ends:
                gradient[place] += first.sum()
                hessian[place, place] += second.sum()
                second += mixed
                hessian[place, :p] -= z @ second
                score += first
                curvature += second
            gradient[:p] -= z @ score
            hessian[:p, :p] += (z * curvature) @ z.T
        return Quadratic(value, gradient, np.where(np.tri(len(x), dtype=bool), hessian, hessian.T))


@dataclass(frozen=True, eq=False)
class OrdinalFit:
    """The optimum. Nothing here has an entry for each row.

    Attributes
    ----------
    x, information
        The parameters, and the observed information about them.
    separated
        Whether the likelihood rises for ever as some parameters grow.
    """

    method: str
    basis: OrthonormalBasis
    x: Vector
    information: Matrix
    deviance: float
    iterations: int
    converged: bool
    separated: bool

    @property
    def n_slopes(self) -> int:
        """The number of columns that are neither the intercept nor aliased."""
        return len(self.basis.factorization.kept) - 1

    @cached_property
    def to_original(self) -> Matrix:
        """The matrix that takes the parameters to beta and zeta."""
        return _to_original(self.basis, len(self.x))

    @property
    def estimates(self) -> Vector:
        """Beta, and then zeta."""
        return self.to_original @ self.x

    def covariance_root(self) -> Matrix:
        """A matrix whose product with its transpose is the covariance of the `estimates`."""
        return self.to_original @ root_of_inverse(self.information)

    def linear_predictor(self, design: Design, offset: Vector | None) -> Vector:
        """``x'beta`` plus the offset."""
        return self._centred_predictor(design, offset) + (self.estimates[-1] - self.x[-1])

    def _centred_predictor(self, design: Design, offset: Vector | None) -> Vector:
        eta = self.basis.linear_predictor(np.append(0.0, self.x[: self.n_slopes]), design)
        return eta if offset is None else eta + offset

    def log_probabilities(self, design: Design, offset: Vector | None) -> Matrix:
        """The logarithm of each class's probability, for each row."""
        eta, thresholds = self._centred_predictor(design, offset), self.x[self.n_slopes :]
        out = np.empty((len(eta), len(thresholds) + 1))
        with np.errstate(all="ignore"):
            for start in range(0, len(eta), _BLOCK_ROWS):
                rows, lower = slice(start, start + _BLOCK_ROWS), None
                for level, threshold in enumerate([*thresholds, None]):
                    upper = None if threshold is None else LATENT[self.method].tails(threshold - eta[rows])
                    out[rows, level], lower = _log_between(lower, upper), upper
        return out


def _to_original(basis: OrthonormalBasis, size: int) -> Matrix:
    triangle = basis.to_original
    p, matrix = len(triangle) - 1, np.eye(size)
    matrix[:p, :p], matrix[p:, :p] = triangle[1:, 1:], -triangle[0, 1:]
    return matrix


@single_blas_thread()
def fit_ordinal(
    problem: OrdinalProblem, start: Vector | None = None, max_iterations: int = MAX_ITERATIONS
) -> OrdinalFit:
    """Maximise the likelihood. A ``start``, of beta and zeta, is tried beside the usual one."""
    loss, starts = problem.loss(), [problem.null_parameters()]
    if start is not None:
        p, matrix = len(starts[0]) - problem.n_classes + 1, _to_original(problem.basis, len(start))
        slopes = solve_triangular(matrix[:p, :p], start[:p])
        starts.append(np.concatenate([slopes, start[p:] - matrix[p:, :p] @ slopes]))
    runs = [minimise(loss, x, max_iterations=max_iterations) for x in starts]
    found = min(runs, key=lambda run: np.nan_to_num(run.minimum, nan=np.inf))
    with np.errstate(all="ignore"):
        x, optimum = found.minimiser, loss(found.minimiser)
    if not optimum.value <= found.point.value * (1 + 1e-12):
        x, optimum = found.x, found.point
    # At a maximum the next step is negligible. Under separation, steps keep their size.
    next_step = solve_descending(optimum.hessian, optimum.gradient)
    return OrdinalFit(
        method=problem.method,
        basis=problem.basis,
        x=x,
        information=optimum.hessian * problem.mean_weight,
        deviance=2 * optimum.value * problem.mean_weight,
        iterations=len(found.values) - 1,
        converged=found.converged,
        separated=bool(np.abs(next_step).max() > 1e-4 and (found.converged or optimum.value < 1e-3)),
    )


@single_blas_thread()
def ordinal_limits(problem: OrdinalProblem, fit: OrdinalFit, columns: Positions, chi_square: float) -> Matrix:
    """For some of the slopes, the two values at which the profiled deviance has risen by ``chi_square``."""
    loss, rise = problem.loss(), chi_square / 2 / problem.mean_weight
    with np.errstate(all="ignore"):
        optimum = loss(fit.x)
        limits = [likelihood_limits(loss, fit.x, optimum, fit.to_original[j], rise) for j in columns]
    return np.reshape(limits, (-1, 2))
