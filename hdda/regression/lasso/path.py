"""A fitted sequence of lasso solutions."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from hdda._typing import Array, Matrix, Positions, Vector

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
        """Linear interpolations between the predictors."""
        return Solutions(
            interpolate(self.intercepts, places), self.features, interpolate(self.coefficients, places)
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
        return self.solutions.between(locate(lambdas, self.lambdas))


def locate(lambdas: Vector, path: Vector) -> Vector:
    """The place of each penalty on a decreasing path, or the nearer end."""
    places: Vector = np.interp(-lambdas, -path, np.arange(len(path)))
    return places


def interpolate(values: Array, places: Vector) -> Array:
    """Along the last axis: place 2.25 lies a quarter of the way from entry 2 to entry 3."""
    left, right = np.floor(places).astype(np.intp), np.ceil(places).astype(np.intp)
    share = places - left
    mixed: Array = (1 - share) * values[..., left] + share * values[..., right]
    return mixed
