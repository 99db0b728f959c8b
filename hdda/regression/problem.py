"""The data and family of a generalised linear model, and its evaluation at a point."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hdda._core.design_columns import DesignColumns
from hdda._core.irls import irls_pass
from hdda._core.links import Distribution
from hdda._typing import Matrix, Positions, Vector
from hdda.regression.design import Design
from hdda.regression.families import Family


class Iterate(NamedTuple):
    """A model evaluated at scaled coefficients, or at a linear predictor ``eta``.

    ``valid`` says that all means are in the family's range, and ``extreme`` that some are within
    rounding of its edge. ``xtwx`` is the lower triangle of ``[X r]'W[X r]``, if it was asked for.
    """

    scaled_coef: Vector
    eta: Vector | None
    deviance: float
    valid: bool
    extreme: bool
    xtwx: Matrix | None

    @property
    def usable(self) -> bool:
        """Whether the means are in range and the deviance is finite."""
        return self.valid and math.isfinite(self.deviance)


@dataclass(frozen=True, eq=False)
class GlmProblem:
    """The data and family of a generalised linear model. Vectors are contiguous.

    ``trials`` are the sizes of binomial rows, where they may differ from the weights.
    """

    columns: DesignColumns
    y: Vector
    family: Family
    prior_weights: Vector | None = None
    offset: Vector | None = None
    trials: Vector | None = None

    @classmethod
    def of(
        cls,
        design: Design,
        y: Vector,
        family: Family,
        prior_weights: Vector | None = None,
        offset: Vector | None = None,
        trials: Vector | None = None,
    ) -> GlmProblem:
        """Make a problem from a design and vectors of any layout."""
        others = [
            None if v is None else np.ascontiguousarray(v, float) for v in (prior_weights, offset, trials)
        ]
        return cls(DesignColumns(design), np.ascontiguousarray(y, float), family, *others)

    @property
    def n_observations(self) -> int:
        """The number of rows with a positive weight."""
        return len(self.y) if self.prior_weights is None else int(np.count_nonzero(self.prior_weights))

    def on_design(self, design: Design) -> GlmProblem:
        """The same problem with other columns."""
        return replace(self, columns=DesignColumns(design))

    def on_rows(self, design: Design, rows: Positions) -> GlmProblem:
        """The problem for some of the rows, with their part of a design for all of them."""
        others = [None if v is None else v[rows] for v in (self.prior_weights, self.offset, self.trials)]
        return GlmProblem(DesignColumns(design.take_rows(rows)), self.y[rows], self.family, *others)

    def linear_predictor(self, scaled_coef: Vector) -> Vector:
        """The design's product with scaled coefficients, plus the offset."""
        eta = self.columns.times(scaled_coef)
        return eta if self.offset is None else np.add(eta, self.offset, out=eta)

    @property
    def work(self) -> int:
        """About the multiply-adds of one step."""
        return len(self.y) * self.columns.design.n_columns**2

    def evaluate(self, scaled_coef: Vector, eta: Vector | None = None, xtwx: bool = True) -> Iterate:
        """Make one pass over the rows. ``X'WX`` is never formed for a design wider than tall."""
        return Iterate(
            scaled_coef, eta, *self._irls_pass(scaled_coef, eta, xtwx and len(scaled_coef) <= len(self.y))
        )

    def halve_step(self, point: Iterate, origin: Vector, max_deviance: float, attempts: int) -> Iterate:
        """Halve the step from ``origin`` until it is usable and low enough, or the attempts run out."""
        for _ in range(attempts):
            point = self.evaluate((point.scaled_coef + origin) / 2, xtwx=False)
            if point.usable and point.deviance <= max_deviance:
                break
        return point

    def deviance_floor(self) -> float:
        """What is added to a deviance near zero when changes in it are judged.

        R's 0.1 hides every change if the weights or the units make deviances small, so it shrinks with them.
        """
        size = 1.0 if self.prior_weights is None else float(self.prior_weights.mean())
        typical = np.abs(self.y).mean(keepdims=True)
        if self.family.distribution != Distribution.BINOMIAL and typical[0] > 0:
            size *= float((typical / self.family.variances(typical) * typical)[0])
        return 0.1 * min(size, 1.0)

    def sqrt_weights(self, point: Iterate) -> Vector:
        """The square roots of the working weights."""
        out = np.empty(len(self.y))
        self._irls_pass(point.scaled_coef, point.eta, False, sqrt_weights=out)
        return out

    def residuals(self, point: Iterate) -> Vector:
        """The working residuals, which the next step regresses on the design."""
        out = np.empty(len(self.y))
        self._irls_pass(point.scaled_coef, point.eta, False, residuals=out)
        return out

    def _irls_pass(
        self,
        scaled_coef: Vector,
        eta: Vector | None,
        xtwx: bool,
        sqrt_weights: Vector | None = None,
        residuals: Vector | None = None,
    ) -> tuple[float, bool, bool, Matrix | None]:
        rows = self.y, self.prior_weights, self.offset
        return irls_pass(self.columns, *rows, self.family, scaled_coef, eta, xtwx, sqrt_weights, residuals)
