"""The triangular factor of a weighted design, and all that is read from it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

from hdda._core import normal_equations
from hdda._core.design_columns import DesignColumns
from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Positions, Vector
from hdda.regression.design import Design

_CHUNK_SIZE = 1 << 17


def scaled_chunks(columns: DesignColumns, kept: Positions) -> Iterator[tuple[slice, Matrix]]:
    """The ``kept`` columns, centred, scaled and multiplied out, a few rows at a time."""
    design = columns.design
    size = max(_CHUNK_SIZE // max(design.n_columns, 1), 4 * min(design.n_columns, 1024))
    for start in range(0, design.n_rows, size):
        rows = slice(start, start + size)
        chunk = (design.take_rows(rows) if size < design.n_rows else design).dense()
        chunk -= columns.centre
        chunk *= columns.inverse_scale
        yield rows, chunk if len(kept) == design.n_columns else chunk[:, kept]


def to_scaled(columns: DesignColumns, coefficients: Vector) -> Vector:
    """Coefficients for the centred and scaled columns that give the same predictions."""
    scaled_coef = coefficients / columns.inverse_scale
    if columns.design.intercept:
        scaled_coef[0] += columns.centre @ coefficients
    return scaled_coef


@dataclass(frozen=True, eq=False)
class Factorization:
    """``R'R = Z'WZ``, where Z holds the kept columns of a design, centred and scaled.

    Coefficients for Z are called scaled. They are zero for the columns that are not kept. Nothing
    here has an entry for each row, so a saved model can keep it.

    Attributes
    ----------
    intercept
        Whether the first column is all ones.
    centre, inverse_scale
        A column x of the design is ``(x - centre) * inverse_scale`` in Z.
    kept
        The columns that do not depend on earlier ones, in increasing order.
    r_factor
        R, upper triangular and column-major.
    """

    intercept: bool
    centre: Vector
    inverse_scale: Vector
    kept: Positions
    r_factor: Matrix

    @classmethod
    def of(cls, columns: DesignColumns, kept: Positions, r_factor: Matrix) -> Factorization:
        """Pair a factor with the centres and scales of the columns that it came from."""
        return cls(columns.design.intercept, columns.centre, columns.inverse_scale, kept, r_factor)

    def solve(self, rhs: Vector) -> Vector:
        """Solve ``Z'WZ x = rhs``."""
        return normal_equations.solve(self.r_factor, self.kept, rhs)

    def to_original(self, scaled_coef: NDArray[np.floating[Any]]) -> Vector:
        """Coefficients for the design as given, NaN for the columns that are not kept."""
        original = scaled_coef * self.inverse_scale
        if self.intercept:
            original[0] -= self.centre @ original
        out = np.full(len(original), np.nan)
        out[self.kept] = original[self.kept]
        return out

    @cached_property
    def inverse(self) -> Matrix:
        """``R^-1``."""
        with self._without_blas_threads():
            return lapack.dtrtri(self.r_factor)[0] if len(self.kept) else self.r_factor

    def _without_blas_threads(self) -> AbstractContextManager[None]:
        """LAPACK's work on triangles wakes its threads early, and they then spin into the next fit."""
        return single_blas_thread(len(self.kept) ** 3, up_to=np.inf)

    def inverse_root(self) -> Matrix:
        """The matrix B with ``BB' = (X'WX)^-1``, for the kept columns X of the design as given."""
        inverse = self.inverse * self.inverse_scale[self.kept, None]
        if self.intercept and len(inverse):
            inverse[0] -= self.centre[self.kept].dot(inverse)
        return inverse

    def covariance(self, dispersion: float = 1.0) -> Matrix:
        """``dispersion * (X'WX)^-1`` for the kept columns."""
        if not len(self.kept):
            return self.r_factor
        with self._without_blas_threads():
            root = self.inverse_root() * dispersion**0.5
            return root @ root.T

    def standard_errors(self, dispersion: float = 1.0) -> Vector:
        """The roots of the diagonal of `covariance`, even where their squares would overflow."""
        inverse = self.inverse_root()
        largest = np.abs(inverse).max(axis=1, initial=0.0)
        errors: Vector = np.linalg.norm(inverse / largest[:, None], axis=1) * largest
        return errors * np.sqrt(dispersion)

    def scaled(self, design: Design) -> DesignColumns:
        """Centre and scale the rows of another design as these were."""
        return DesignColumns(design, self.centre, self.inverse_scale)

    def log_determinant(self) -> float:
        """``log det X'WX`` for the kept columns."""
        return 2 * float(np.log(np.abs(self.r_factor.diagonal() / self.inverse_scale[self.kept])).sum())

    def predict(self, scaled_coef: Vector, design: Design) -> Vector:
        """The linear predictor of new rows, which may be missing in the columns not kept."""
        coefficients = np.full(len(scaled_coef), np.nan)
        coefficients[self.kept] = scaled_coef[self.kept]
        return self.scaled(design).times(coefficients)

    def whitened(self, design: Design) -> Iterator[tuple[slice, Matrix]]:
        """``Z R^-1`` for the rows of a design, a few at a time."""
        if not len(self.kept):
            return
        for rows, chunk in scaled_chunks(self.scaled(design), self.kept):
            yield rows, blas.dtrmm(1.0, self.inverse, chunk, side=1, overwrite_b=True)

    def variance_factors(self, design: Design) -> Vector:
        """``x'(X'WX)^-1 x`` for each row x of a design."""
        out = np.zeros(design.n_rows)
        for rows, chunk in self.whitened(design):
            out[rows] = np.einsum("ij,ij->i", chunk, chunk)
        return out
