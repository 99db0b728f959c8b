"""A fitted sequence of lasso solutions."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from hdda._typing import Matrix, Positions, Vector

Limit: TypeAlias = Literal["max_used", "max_passes"]


@dataclass(frozen=True)
class Solutions:
    """Linear predictors in the data's units, one in each column."""

    intercepts: Vector
    features: Positions  # those with a coefficient that may differ from zero
    coefficients: Matrix  # (len(features), len(intercepts))

    def link(self, x: Matrix, rows: Positions | None = None) -> Matrix:
        """Each predictor's value for each row of ``x``, or for the given ones."""
        if 4 * len(self.features) < x.shape[1]:
            product = x[slice(None) if rows is None else rows[:, None], self.features] @ self.coefficients
        else:
            product = (x if rows is None else x[rows]) @ self.table(x.shape[1])[1:]
        product += self.intercepts
        return product

    def table(self, n_features: int) -> Matrix:
        """A row of intercepts, then one of coefficients for every feature."""
        out = np.zeros((1 + n_features, len(self.intercepts)))
        out[0], out[1 + self.features] = self.intercepts, self.coefficients
        return out

    def between(self, places: Vector) -> "Solutions":
        """Linear interpolations: place 2.25 lies a quarter of the way from solution 2 to solution 3."""
        left, right = np.floor(places).astype(np.intp), np.ceil(places).astype(np.intp)
        share = places - left
        return Solutions(
            (1 - share) * self.intercepts[left] + share * self.intercepts[right],
            self.features,
            (1 - share) * self.coefficients[:, left] + share * self.coefficients[:, right],
        )


@dataclass(frozen=True)
class Path:
    """The solution at each of a decreasing sequence of penalties."""

    lambdas: Vector
    solutions: Solutions
    explained: Vector  # the share of the null deviance
    null_deviance: float
    passes: int
    cut_short: Limit | None  # the limit that the next solution would have passed

    def at(self, lambdas: Vector) -> Solutions:
        """Solutions interpolated linearly in lambda, and held constant beyond the ends of the path."""
        return self.solutions.between(np.interp(-lambdas, -self.lambdas, np.arange(len(self.lambdas))))
