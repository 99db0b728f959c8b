"""What a regression needs in order to predict, and what it says about new rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hdda._core.design_columns import DesignColumns
from hdda._typing import Mask, Matrix, Positions, Vector
from hdda.regression.design import Design
from hdda.regression.factorization import Factorization, scaled_chunks
from hdda.regression.families import GAUSSIAN
from hdda.regression.least_squares import fit_least_squares
from hdda.regression.problem import GlmProblem
from hdda.regression.submodels import Estimate


@dataclass(frozen=True, eq=False)
class LinearModel:
    """The part of an estimate that has no entry for each row.

    Attributes
    ----------
    scaled_coef, coefficients
        For the centred and scaled columns, and for the design as given (NaN where aliased).
    n_rows, n_observations
        The number of rows fitted, and of those with a positive weight.
    """

    factorization: Factorization
    scaled_coef: Vector
    coefficients: Vector
    deviance: float
    n_rows: int
    n_observations: int

    @classmethod
    def of(cls, estimate: Estimate) -> LinearModel:
        """Leave an estimate's rows behind."""
        return cls(
            factorization=estimate.factorization,
            scaled_coef=estimate.scaled_coef,
            coefficients=estimate.coefficients,
            deviance=estimate.deviance,
            n_rows=len(estimate.problem.y),
            n_observations=estimate.problem.n_observations,
        )

    def standard_errors(self, dispersion: float) -> Vector:
        """The standard error of each coefficient, NaN where aliased."""
        errors = np.full(len(self.coefficients), np.nan)
        errors[self.factorization.kept] = self.factorization.standard_errors(dispersion)
        return errors


def column_means(columns: DesignColumns, kept: Positions) -> Vector:
    """The means on which `term_effects` centres the kept, scaled columns: zero without an intercept."""
    if not columns.design.intercept:
        return np.zeros(len(kept))
    sums: Vector = np.sum([chunk.sum(axis=0) for _, chunk in scaled_chunks(columns, kept)], axis=0)
    return sums / columns.design.n_rows


def term_effects(
    factorization: Factorization,
    scaled_coef: Vector,
    means: Vector,
    design: Design,
    groups: Sequence[Mask],
    with_variances: bool,
) -> tuple[Matrix, Matrix, float]:
    """Split the linear predictor among groups of columns.

    Each column is first centred on the training `column_means`. Returns the (rows, groups)
    effects, their variances at unit dispersion (zero unless asked for), and the constant left over.
    """
    kept = factorization.kept
    coefficients = scaled_coef[kept]
    members = [np.flatnonzero(group[kept]) for group in groups]
    # For each group, a small triangle T with T'T = the covariance of its coefficients.
    inverse = factorization.inverse if with_variances else np.zeros((len(kept), 0))
    triangles = [np.linalg.qr(inverse[member].T, mode="r") for member in members]
    effects, variances = np.zeros((2, len(groups), design.n_rows))
    for rows, chunk in scaled_chunks(factorization.scaled(design), kept):
        for i, (member, triangle) in enumerate(zip(members, triangles, strict=True)):
            centred = chunk[:, member] - means[member]
            effects[i, rows] = centred @ coefficients[member]
            variances[i, rows] = ((triangle @ centred.T) ** 2).sum(axis=0)
    return effects.T, variances.T, float(means @ coefficients)


@dataclass(frozen=True, eq=False)
class EstimabilityTest:
    """A test for the new rows whose prediction depends on which columns were aliased.

    In the training rows, each aliased column is a combination of the kept ones. A new row is
    estimable if it obeys those relations, and one random linear combination of them tests them all.

    Attributes
    ----------
    mixture
        Scaled coefficients for the aliased columns.
    relation
        Those for the kept columns that give the same training values.
    size
        The largest of these values.
    """

    factorization: Factorization
    mixture: Vector
    relation: Vector
    size: float

    @classmethod
    def of(cls, problem: GlmProblem, factorization: Factorization) -> EstimabilityTest:
        """Find the relation, by one regression on the training rows."""
        columns, weights = problem.columns, problem.prior_weights
        mixture = np.random.default_rng(0).uniform(1, 2, columns.design.n_columns)
        mixture[factorization.kept] = 0.0
        target = columns.times(mixture)
        relation = fit_least_squares(GlmProblem(columns, target, GAUSSIAN, weights)).scaled_coef
        return cls(factorization, mixture, relation, float(np.abs(target).max()))

    def failed_by(self, design: Design) -> Mask:
        """Mark the rows that are not estimable."""
        new = self.factorization.scaled(design)
        sizes = np.abs(new.times(self.mixture)) + self.size + 1
        return np.abs(new.times(self.mixture - self.relation)) > 1e-6 * sizes
