"""The ranks and deviances of models that differ from a fitted one by a few columns."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeAlias

import numpy as np

from hdda._core.design_columns import DesignColumns
from hdda._typing import Positions, Vector
from hdda.regression.design import Design
from hdda.regression.estimate import GlmEstimate
from hdda.regression.families import GAUSSIAN
from hdda.regression.irls import fit_glm
from hdda.regression.least_squares import LeastSquaresEstimate, fit_least_squares
from hdda.regression.problem import GlmProblem

Estimate: TypeAlias = GlmEstimate | LeastSquaresEstimate

# A difference of squares below this share of them has lost too many digits to be used.
_CANCELLATION = 1e-5


def sequential_sums_of_squares(estimate: Estimate) -> Vector:
    """The sum of squares that each kept column of a linear model adds to those before it."""
    factorization = estimate.factorization
    return np.einsum("ij,j->i", factorization.r_factor, estimate.scaled_coef[factorization.kept]) ** 2


def score_statistic(smaller: Estimate, larger: Design) -> float:
    """Rao's statistic: what the larger design explains of the smaller fit's working residuals."""
    weights = smaller.working_weights
    residuals = np.where(weights > 0, smaller.working_residuals, 0.0)
    regression = fit_least_squares(GlmProblem.of(larger, residuals, GAUSSIAN, weights))
    return float(sequential_sums_of_squares(regression)[int(larger.intercept) :].sum())


def drop_sums_of_squares(estimate: Estimate, groups: list[Positions]) -> Vector:
    """The rise in a full-rank linear model's residual sum of squares as each group of columns leaves.

    With ``B = R^-1`` and effects ``e = R b``, it is the squared projection of e on the group's rows of B.
    """
    r_factor, inverse = estimate.factorization.r_factor, estimate.factorization.inverse
    singly = estimate.scaled_coef**2 / np.einsum("ij,ij->i", inverse, inverse)

    def jointly(group: Positions) -> float:
        basis = np.linalg.qr(inverse[group].T).Q
        return float(np.sum(((r_factor @ estimate.scaled_coef) @ basis) ** 2))

    return np.array([singly[group[0]] if len(group) == 1 else jointly(group) for group in groups])


def add_sums_of_squares(estimate: Estimate, candidates: Design) -> Vector:
    """The fall in a linear model's residual sum of squares as each column joins it alone.

    For residuals r and an orthonormal basis Q of the model, a column z gains
    ``(z'r)^2 / (z'z - |Q'z|^2)``. It is NaN if z is nearly aliased, or nearly fits exactly.
    """
    design, factorization = estimate.problem.columns.design, estimate.factorization
    columns = DesignColumns(replace(candidates, intercept=design.intercept))
    weights, residuals = estimate.working_weights, estimate.working_residuals
    width = columns.design.n_columns
    norms, scores, overlaps = np.zeros(width), np.zeros(width), np.zeros((estimate.rank, width))
    if not estimate.rank:
        return np.full(width, np.nan)
    for rows, basis in factorization.whitened(design):
        z = (columns.design.take_rows(rows).dense() - columns.centre) * columns.inverse_scale
        weighted = z * weights[rows, None]
        norms += np.einsum("ij,ij->j", weighted, z)
        scores += residuals[rows] @ weighted
        overlaps += basis.T @ weighted
    rest = norms - np.einsum("ij,ij->j", overlaps, overlaps)
    # Aliasing is judged on the uncentred norm, so a nearly constant column is left to a full refit.
    size = norms + 1e-7 * weights.sum() * (columns.centre * columns.inverse_scale) ** 2
    gains = scores**2 / np.where(rest > _CANCELLATION * size, rest, np.nan)
    gains[gains > (1 - _CANCELLATION) * estimate.deviance] = np.nan
    return gains[int(design.intercept) :]


def fit_warm(estimate: GlmEstimate, design: Design) -> GlmEstimate:
    """Fit another design, starting from a fit's linear predictor.

    That takes about half the iterations. If they do not descend all the way, the usual start is used.
    """
    problem, control = estimate.problem.on_design(design), estimate.control
    warm = fit_glm(problem, control, eta=estimate.linear_predictor)
    return warm if warm.converged and warm.descended else fit_glm(problem, control)
