"""The data and family of a generalised linear model, and its evaluation at a point."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hdda._core.design_columns import DesignColumns
from hdda._core.irls import sweep
from hdda._typing import Matrix, Positions, Vector
from hdda.regression.design import Design
from hdda.regression.families import Family


class Point(NamedTuple):
    """A model evaluated at standard coefficients, or at a linear predictor ``eta``."""

    standard: Vector
    eta: Vector | None
    deviance: float
    valid: bool
    extreme: bool
    products: Matrix | None

    @property
    def usable(self) -> bool:
        """Whether the means are in range and the deviance is finite."""
        return self.valid and math.isfinite(self.deviance)


@dataclass(frozen=True, eq=False)
class Problem:
    """The data and family of a generalised linear model. Vectors are contiguous.

    ``trials`` are the sizes of binomial rows, where they may differ from the weights.
    """

    columns: DesignColumns
    y: Vector
    family: Family
    weights: Vector | None = None
    offset: Vector | None = None
    trials: Vector | None = None

    @classmethod
    def of(
        cls,
        design: Design,
        y: Vector,
        family: Family,
        weights: Vector | None = None,
        offset: Vector | None = None,
        trials: Vector | None = None,
    ) -> Problem:
        """Pose a problem from a design and vectors of any layout."""
        others = [None if v is None else np.ascontiguousarray(v, float) for v in (weights, offset, trials)]
        return cls(DesignColumns(design), np.ascontiguousarray(y, float), family, *others)

    def on_design(self, design: Design) -> Problem:
        """The same problem with other columns."""
        return replace(self, columns=DesignColumns(design))

    def on_rows(self, design: Design, rows: Positions) -> Problem:
        """The problem for some of the rows, with their part of a design for all of them."""
        others = [None if v is None else v[rows] for v in (self.weights, self.offset, self.trials)]
        return Problem(DesignColumns(design.take_rows(rows)), self.y[rows], self.family, *others)

    def linear_predictor(self, standard: Vector) -> Vector:
        """The design's product with standard coefficients, plus the offset."""
        eta = self.columns.times(standard)
        return eta if self.offset is None else np.add(eta, self.offset, out=eta)

    def evaluate(self, standard: Vector, eta: Vector | None = None, products: bool = True) -> Point:
        """Make one pass over the rows. The products of a design wider than tall are never formed."""
        return Point(standard, eta, *self._sweep(standard, eta, products and len(standard) <= len(self.y)))

    def roots(self, point: Point) -> Vector:
        """The square roots of the working weights."""
        out = np.empty(len(self.y))
        self._sweep(point.standard, point.eta, False, roots=out)
        return out

    def residuals(self, point: Point) -> Vector:
        """The working residuals: what is left for the next step to explain."""
        out = np.empty(len(self.y))
        self._sweep(point.standard, point.eta, False, residuals=out)
        return out

    def _sweep(
        self,
        standard: Vector,
        eta: Vector | None,
        products: bool,
        roots: Vector | None = None,
        residuals: Vector | None = None,
    ) -> tuple[float, bool, bool, Matrix | None]:
        data = self.y, self.weights, self.offset, self.family.link, self.family.distribution
        return sweep(self.columns, *data, standard, eta, products, roots, residuals)
