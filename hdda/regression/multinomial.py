"""Multinomial logistic regression by Newton's method.

Class 0 scores 0 and class k scores x'b_k. The fit minimises

    -sum_i w_i sum_k y_ik log p_ik + decay sum_k |b_k|^2

in an orthonormal basis of the design's columns, so their units, offsets and dependence do not matter.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import qr, svd

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Vector
from hdda.regression.newton import descend, solve_descending

MAX_PARAMETERS = 5000
_RANK_TOLERANCE = 1e-7  # a singular value of the standardised design this small, relatively, is zero
_JITTER = 1e-13
_BLOCK_ENTRIES = 1 << 18
# From these sizes on, conjugate gradients find a step sooner than the Hessian can be formed.
_MANY_CLASSES, _MANY_PARAMETERS = 8, 200


@dataclass(frozen=True)
class MultinomialFit:
    """The optimum. Where columns are dependent, the coefficients are those of minimum norm."""

    coefficients: Matrix  # (p, K - 1)
    probabilities: Matrix  # (n, K)
    objective: float
    iterations: int
    converged: bool
    separated: bool  # the likelihood rises for ever as some coefficients grow
    basis: Matrix  # (p, rank); x @ basis is orthonormal
    information: Matrix  # in that basis, class by class

    def covariance(self) -> Matrix:
        """The pseudo-inverse of the information, class by class."""
        basis: Any = np.kron(np.eye(self.coefficients.shape[1]), self.basis)
        with single_blas_thread(len(basis) ** 3):
            covariance: Matrix = basis @ _solve(self.information, basis.T)
        return covariance


class _Point(NamedTuple):
    theta: Matrix
    p: Matrix
    value: float


@single_blas_thread()
def fit_multinomial(
    x: Matrix,
    y: Matrix,
    weights: Vector,
    *,
    intercept: bool,
    offset: Vector | float = 0.0,
    decay: float = 0.0,
    max_iterations: int = 100,
    relative_tolerance: float = 1e-10,
    absolute_tolerance: float = 1e-4,
) -> MultinomialFit:
    """Fit proportions ``y`` (n, K). With ``intercept``, the first column of ``x`` is all ones.

    It stops after a step whose squared Newton decrement is below ``relative_tolerance`` times the objective,
    or, for a perfect fit, once the objective is below ``absolute_tolerance`` times the mean weight.
    """
    z, basis = _orthonormal_design(x, weights, intercept, y.shape[1] - 1)
    counts = np.ascontiguousarray(y.T * weights)
    ridge = 2 * decay * basis.T @ basis if decay else np.zeros((len(z), len(z)))

    shape = len(counts) - 1, len(z)
    iterative = shape[0] >= _MANY_CLASSES and math.prod(shape) >= _MANY_PARAMETERS
    perfect = absolute_tolerance * weights.mean()

    def evaluate(flat: Vector) -> _Point:
        theta = flat.reshape(shape)
        log_p = _log_probabilities(theta @ z + offset)
        return _Point(theta, np.exp(log_p), float(np.sum(theta @ ridge * theta) / 2 - np.vdot(counts, log_p)))

    def newton_step(point: _Point) -> tuple[Vector, float]:
        nonlocal iterative
        gradient = (counts[1:] - weights * point.p[1:]) @ z.T - point.theta @ ridge
        step = _conjugate_gradient_step(z, point.p, weights, ridge, gradient) if iterative else None
        if step is None:
            iterative = False
            hessian = _information(z, point.p, weights) + (np.kron(np.eye(shape[0]), ridge) if decay else 0.0)
            step = _solve(hessian, gradient.ravel())
        return step.ravel(), float(np.vdot(gradient, step)) / 2

    def is_close(value: float, fall: float) -> bool:
        return bool(2 * fall <= max(relative_tolerance, 1e-15) * value or value < perfect)

    found = descend(evaluate, newton_step, np.zeros(math.prod(shape)), is_close, max_iterations)
    (theta, p, objective), iterations = found.point, len(found.values) - 1
    converged = found.converged and (objective < perfect or iterations < max_iterations)
    if converged and objective >= perfect:
        (theta, p, objective), iterations = evaluate(found.minimiser), iterations + 1
    # At an optimum the last step is negligible; under separation it moves scores by about 1.
    separated = converged and bool(np.abs(found.step.reshape(shape) @ z)[:, weights > 0].max() > 0.1)
    information = _information(z, p, weights)
    return MultinomialFit(
        coefficients=basis @ theta.T,
        probabilities=p.T,
        objective=objective,
        iterations=iterations,
        converged=converged,
        separated=separated,
        basis=basis,
        information=information,
    )


def empty_objective(y: Matrix, weights: Vector, offset: Vector | float) -> float:
    """The objective of the model that has no columns."""
    scores = np.zeros((y.shape[1] - 1, len(y))) + offset
    return -float(np.vdot(y.T * weights, _log_probabilities(scores)))


def _orthonormal_design(x: Matrix, weights: Vector, intercept: bool, n_scores: int) -> tuple[Matrix, Matrix]:
    """Return z and the basis B with z = (x B)' and z W z' = I, W holding the weights over their sum."""
    if min(x.shape) * n_scores > MAX_PARAMETERS:
        raise ValueError(
            f"too many ({min(x.shape) * n_scores}) free coefficients for a multinomial fit; "
            f"the limit is {MAX_PARAMETERS}"
        )
    shares = weights / weights.sum()
    centre = np.zeros(x.shape[1])
    if intercept:
        # Averaging about one row makes a constant column centre to exactly zero.
        reference_row = x[weights.argmax(), 1:]
        centre[1:] = reference_row + shares @ (x[:, 1:] - reference_row)
    scaled = np.subtract(x, centre, order="F")
    scale = np.abs(scaled).max(axis=0)
    scale[scale == 0] = 1
    scaled /= scale
    triangle = qr(scaled * np.sqrt(shares)[:, None], mode="raw", overwrite_a=True, check_finite=False)[1]
    _, values, directions = svd(triangle, full_matrices=False, check_finite=False)
    kept = values > _RANK_TOLERANCE * values[0]
    if not kept.any():
        raise ValueError("every column of the design is zero")
    rotation = directions[kept].T / values[kept]
    basis = rotation / scale[:, None]
    basis[0] -= centre @ basis
    if kept.sum() < x.shape[1]:
        spanning = directions[kept].T * scale[:, None]
        row_space = qr(spanning + np.outer(centre, spanning[0]), mode="economic")[0]
        basis = row_space @ (row_space.T @ basis)
    return rotation.T @ scaled.T, basis


def _log_probabilities(scores: Matrix) -> Matrix:
    """From the scores (K - 1, n) of all classes but the first."""
    shifted = np.vstack([np.zeros(scores.shape[1]), scores])
    shifted -= shifted.max(axis=0)
    shifted -= np.log(np.exp(shifted).sum(axis=0))
    return shifted


def _information(z: Matrix, p: Matrix, weights: Vector) -> Matrix:
    """Block (k, l) is sum_i w_i p_ik ([k = l] - p_il) z_i z_i'."""
    n_scores, (rank, n) = len(p) - 1, z.shape
    size = n_scores * rank
    between, within = np.zeros((size, size)), np.zeros((n_scores, rank, rank))
    width = max(256, _BLOCK_ENTRIES // size)
    for start in range(0, n, width):
        part = slice(start, start + width)
        columns, p_block = z[:, part] * np.sqrt(weights[part]), p[1:, None, part]
        if n_scores > 1:
            stacked = (p_block * columns).reshape(size, -1)
            between -= stacked @ stacked.T
        scaled = np.sqrt(p_block * (1 - p_block)) * columns
        within += scaled @ scaled.transpose(0, 2, 1)
    classes = np.arange(n_scores)
    between.reshape(n_scores, rank, n_scores, rank)[classes, :, classes] = within
    return between


def _conjugate_gradient_step(
    z: Matrix, p: Matrix, weights: Vector, ridge: Matrix, gradient: Matrix
) -> Matrix | None:
    """Newton's step to within a hundredth, or None if that takes longer than the exact one would.

    The preconditioner has a block for every class, the baseline included: without that one, the scores'
    common shift would be badly conditioned.
    """
    weighted = p * weights
    blocks = np.array([(z * variances) @ z.T for variances in weighted * (1 - p)]) + ridge
    blocks += np.eye(len(z)) * (_JITTER * np.einsum("kii", blocks).sum() + 1e-100)
    inverses = np.linalg.inv(blocks)

    def precondition(residual: Matrix) -> Matrix:
        solved: Matrix = np.einsum("kij,kj->ki", inverses, np.vstack([-residual.sum(axis=0), residual]))
        return solved[1:] - solved[0]

    def hessian_times(direction: Matrix) -> Matrix:
        moves = direction @ z
        moves -= np.einsum("ki,ki->i", p[1:], moves)
        moves *= weighted[1:]
        return moves @ z.T + direction @ ridge

    step, residual, direction = np.zeros_like(gradient), gradient.copy(), precondition(gradient)
    first = size = np.vdot(residual, direction)
    for _ in range(gradient.size // 10):
        product = hessian_times(direction)
        if not (curvature := np.vdot(direction, product)) > 0:
            return None
        step += size / curvature * direction
        residual -= size / curvature * product
        preconditioned = precondition(residual)
        size, previous = np.vdot(residual, preconditioned), size
        if size <= 1e-4 * first:
            return step
        direction = preconditioned + size / previous * direction
    return None


def _solve(hessian: Matrix, right: Matrix) -> Matrix:
    """Separation leaves the Hessian singular to rounding, so a tiny ridge is added to its diagonal."""
    jittered = hessian.copy()
    jittered.flat[:: len(jittered) + 1] += _JITTER * hessian.trace() + 1e-100
    return solve_descending(jittered.T, right)
