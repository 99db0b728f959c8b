"""What a fit says about new rows, beyond their linear predictor."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hdda._typing import Mask, Matrix, Vector
from hdda.regression.design import Design
from hdda.regression.factorization import Factorization, standard_chunks
from hdda.regression.families import GAUSSIAN
from hdda.regression.least_squares import fit_least_squares
from hdda.regression.problem import Problem


def term_effects(
    factorization: Factorization,
    standard: Vector,
    design: Design,
    groups: Sequence[Mask],
    with_variances: bool,
) -> tuple[Matrix, Matrix, float]:
    """Split the linear predictor among groups of columns.

    With an intercept, each column is first centred on its training mean. Returns the (rows, groups)
    effects, their variances at unit dispersion (zero unless asked for), and the constant left over.
    """
    columns, kept = factorization.columns, factorization.kept
    means = np.zeros(len(kept))
    if design.intercept:
        sums = [chunk.sum(axis=0) for _, chunk in standard_chunks(columns, kept)]
        means = np.sum(sums, axis=0) / columns.design.n_rows
    coefficients = standard[kept]
    members = [np.flatnonzero(group[kept]) for group in groups]
    # For each group, a small triangle T with T'T = the covariance of its coefficients.
    inverse = factorization.inverse if with_variances else np.zeros((len(kept), 0))
    roots = [np.linalg.qr(inverse[member].T, mode="r") for member in members]
    effects, variances = np.zeros((2, len(groups), design.n_rows))
    for rows, chunk in standard_chunks(factorization.read(design), kept):
        for i, (member, root) in enumerate(zip(members, roots, strict=True)):
            centred = chunk[:, member] - means[member]
            effects[i, rows] = centred @ coefficients[member]
            variances[i, rows] = ((root @ centred.T) ** 2).sum(axis=0)
    return effects.T, variances.T, float(means @ coefficients)


@dataclass(frozen=True, eq=False)
class AliasTest:
    """A test for the new rows whose prediction depends on which columns were aliased.

    In the training rows, each aliased column is a combination of the kept ones. A new row is
    estimable if it obeys those relations, and one generic mixture of them tests them all.

    Attributes
    ----------
    mixture
        Standard coefficients for the aliased columns.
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
    def of(cls, factorization: Factorization, weights: Vector | None) -> AliasTest:
        """Find the relation, by one regression on the training rows."""
        columns = factorization.columns
        mixture = np.random.default_rng(0).uniform(1, 2, columns.design.n_columns)
        mixture[factorization.kept] = 0.0
        target = columns.times(mixture)
        relation = fit_least_squares(Problem(columns, target, GAUSSIAN, weights)).standard
        return cls(factorization, mixture, relation, float(np.abs(target).max()))

    def failed_by(self, design: Design) -> Mask:
        """Mark the rows that are not estimable."""
        new = self.factorization.read(design)
        sizes = np.abs(new.times(self.mixture)) + self.size + 1
        return np.abs(new.times(self.mixture - self.relation)) > 1e-6 * sizes
