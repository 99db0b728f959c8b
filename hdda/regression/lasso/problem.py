"""What a lasso path is fitted to, and how."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdda._typing import Array, Matrix, Positions, Vector
from hdda.regression.lasso.features import DenseFeatures, SparseFeatures, padded


@dataclass(frozen=True)
class PathOptions:
    """The penalty, the values of lambda, and when to stop.

    A path without given ``lambdas`` ends early, though not before ``min_length``, once more than
    ``max_nonzero`` features are in, more than ``max_explained`` of the deviance is explained, or the
    family's measure of the last gain is below ``min_gain``.
    """

    alpha: float = 1.0
    grouped: bool = False  # penalise the norm of each feature's coefficients for all the responses
    standardize: bool = True
    penalty: Vector | float = 1.0  # one factor for each feature
    lower: Vector | float = -np.inf  # a feature whose limits are both 0 is left out
    upper: Vector | float = np.inf
    lambdas: Vector | None = None  # decreasing
    n_lambdas: int = 100
    min_ratio: float | None = None
    start_at_null: bool = False  # take the first lambda from the residuals of the intercept alone
    min_length: int = 5
    min_gain: float = 1e-5
    max_explained: float = 0.999
    max_nonzero: float = np.inf
    max_used: float = np.inf  # features in all the solutions together
    tolerance: float = 1e-7
    max_passes: int = 100_000


@dataclass(frozen=True)
class LassoProblem:
    """Standardised features with a response. Rows are left out by a weight of 0, so folds share the features.

    Every array over the samples is `padded`.
    """

    features: DenseFeatures | SparseFeatures
    scale: Vector  # what each feature was divided by
    spread: Vector  # each standardised feature's deviation under the present weights; 0 for a constant
    y: Matrix  # a row for each response
    offset: Matrix
    weights: Vector
    n_rows: int
    intercept: bool

    @property
    def n_features(self) -> int:
        return len(self.scale)

    @property
    def shares(self) -> Vector:
        """The weights, scaled to sum to 1."""
        shares: Vector = self.weights / self.weights.sum()
        return shares

    def without_rows(self, rows: Positions) -> "LassoProblem":
        """The same problem less some samples."""
        weights = self.weights.copy()
        weights[rows] = 0
        spread = self.features.deviations(weights / weights.sum())
        return replace(self, weights=weights, spread=spread, n_rows=self.n_rows - len(rows))


def make_problem(
    x: Any, y: Array, weights: Vector | None = None, offset: Array | None = None, intercept: bool = True
) -> LassoProblem:
    """Copy and standardise finite data: an array or a canonical sparse array ``x``.

    ``y`` and ``offset`` are vectors, or have a column for each response. The weights are not negative, and
    not all zero.
    """
    n = x.shape[0]
    weights = padded(np.ones(n) if weights is None else weights)
    layout = DenseFeatures if isinstance(x, np.ndarray) else SparseFeatures
    features = layout.of(x, weights / weights.sum(), intercept)
    sd, responses = features.sd, padded(y.reshape(n, -1).T)
    if not np.isfinite(sd).all():
        raise ValueError(f"the variance of column {np.argmin(np.isfinite(sd)) + 1} overflows; rescale it")
    return LassoProblem(
        features=features,
        scale=np.where(sd > 0, sd, 1.0),
        spread=(sd > 0).astype(float),
        y=responses,
        offset=np.zeros(responses.shape) if offset is None else padded(offset.reshape(n, -1).T),
        weights=weights,
        n_rows=n,
        intercept=intercept,
    )
