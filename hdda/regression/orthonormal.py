"""A design in an orthonormal basis, in which Newton's method is blind to the columns' units and offsets."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.regression.design import Design
from hdda.regression.factorization import Factorization
from hdda.regression.families import GAUSSIAN
from hdda.regression.least_squares import TOLERANCE
from hdda.regression.problem import GlmProblem
from hdda.regression.solver import solve_first


@dataclass(frozen=True, eq=False)
class OrthonormalBasis:
    """Combinations of a design's kept columns that are orthogonal, with a weighted mean square of one.

    Each combines a column with those before it, so after an intercept the others are centred.
    """

    factorization: Factorization

    @classmethod
    def of(cls, design: Design, weights: Vector | None) -> OrthonormalBasis:
        """Find the basis, and the aliased columns as ``lm`` does."""
        n = design.n_rows
        shares = np.full(n, 1 / n) if weights is None else weights / weights.sum()
        problem = GlmProblem.of(design, np.zeros(n), GAUSSIAN, shares)
        return cls(solve_first(problem, problem.evaluate(np.zeros(design.n_columns)), TOLERANCE)[0])

    def rows(self, design: Design) -> Matrix:
        """The rows of a design in this basis, column-major."""
        z = np.empty((design.n_rows, len(self.factorization.kept)), order="F")
        for part, chunk in self.factorization.whitened(design):
            z[part] = chunk
        return z

    @property
    def to_original(self) -> Matrix:
        """The upper triangle that takes coordinates in this basis to the kept columns' coefficients."""
        return self.factorization.inverse_root()

    def linear_predictor(self, coordinates: Vector, design: Design) -> Vector:
        """``rows(design) @ coordinates``, without forming the rows."""
        scaled_coef = np.zeros(design.n_columns)
        scaled_coef[self.factorization.kept] = self.factorization.inverse @ coordinates
        return self.factorization.predict(scaled_coef, design)


def root_of_inverse(information: Matrix) -> Matrix:
    """A matrix B with ``BB'`` the inverse of the information, which separation leaves nearly singular."""
    values, vectors = np.linalg.eigh(information)
    root: Matrix = vectors / np.sqrt(np.maximum(values, max(1e-16 * values.max(), math.ulp(0.0))))
    return root
