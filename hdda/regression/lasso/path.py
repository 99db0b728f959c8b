"""A fitted sequence of lasso solutions."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from hdda._typing import Array, Matrix, Positions, Vector

Limit: TypeAlias = Literal["max_used", "max_passes"]


@dataclass(frozen=True)
class Predictors:
    """One response's linear predictors in the data's units, with a column for each solution."""

    intercepts: Vector
    features: Positions  # those with a coefficient that may differ from zero
    coefficients: Matrix  # (len(features), len(intercepts))

    def link(self, x: Any) -> Matrix:
        """Each predictor's value for each row of an array or a CSC array."""
        is_dense = isinstance(x, np.ndarray)
        if is_dense and 4 * len(self.features) >= x.shape[1]:
            coefficients = self.table(x.shape[1])[1:]
        else:
            x, coefficients = x[:, self.features], self.coefficients
        # BLAS rounds a row according to its place, which would break the ties in an ROC curve of the scores.
        is_single = is_dense and coefficients.shape[1] == 1
        product: Matrix = (
            np.einsum("ij,j->i", x, coefficients[:, 0])[:, None] if is_single else x @ coefficients
        )
        product += self.intercepts
        return product

    def table(self, n_features: int) -> Matrix:
        """A row of intercepts, then one of coefficients for every feature."""
        out = np.zeros((1 + n_features, len(self.intercepts)))
        out[0], out[1 + self.features] = self.intercepts, self.coefficients
        return out


@dataclass(frozen=True)
class Solutions:
    """Some solutions, as the predictors of each response."""

    responses: tuple[Predictors, ...]

    def link(self, x: Any) -> Array:
        """The linear predictors of the rows of ``x``: (rows, solutions, responses)."""
        if len(self.responses) == 1:
            return self.responses[0].link(x)[..., None]
        return np.moveaxis(np.stack([each.link(x) for each in self.responses]), 0, -1)

    def between(self, places: Vector) -> "Solutions":
        """Linear interpolations between the solutions; see `interpolate`."""
        return Solutions(
            tuple(
                Predictors(
                    interpolate(each.intercepts[None], places)[0],
                    each.features,
                    interpolate(each.coefficients, places),
                )
                for each in self.responses
            )
        )

    def norms(self) -> tuple[Positions, Matrix]:
        """The features that any response uses, and their coefficients' Euclidean norm in each solution."""
        features = np.unique(np.concatenate([each.features for each in self.responses]))
        norms = np.zeros((len(features), len(self.responses[0].intercepts)))
        for each in self.responses:
            rows = np.searchsorted(features, each.features)
            norms[rows] = np.hypot(norms[rows], each.coefficients)
        return features, norms

    def sizes(self) -> Positions:
        """How many features each solution uses."""
        values = self.responses[0].coefficients if len(self.responses) == 1 else self.norms()[1]
        sizes: Positions = np.count_nonzero(values, axis=0)
        return sizes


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
    """Along the second axis: place 2.25 lies a quarter of the way from entry 2 to entry 3."""
    left, right = np.floor(places).astype(np.intp), np.ceil(places).astype(np.intp)
    share = (places - left).reshape(-1, *(1,) * (values.ndim - 2))
    mixed: Array = (1 - share) * values[:, left] + share * values[:, right]
    return mixed
