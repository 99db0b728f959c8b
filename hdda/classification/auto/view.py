"""A training set seen through a linear map of its features."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.selection.order_statistics import stable_order

LinearMap = Callable[[Matrix], Matrix]

# A standardised feature whose residual variance is below this is treated as constant.
NEGLIGIBLE = 1e-6


@dataclass(frozen=True, eq=False)
class View:
    """Derived features, one in each row, and the way back to the original ones.

    Attributes
    ----------
    residuals : (m, n) array
        ``Y``, the distances from the class means, scaled so that the covariance is ``YY'``.
    centred_means : (m, K) array
        The class means less the grand mean.
    held_out : (m, r) array
        Other samples, less the grand mean. They take no part in any estimate.
    labels : (n,) array
    degrees_of_freedom : int
        Those of the residuals.
    n_original : int
        The number of original features, of which these may be a screened few.
    pull_back : function
        Turns (m, K) weights on these features into weights on the original ones.
    notes : tuple of str
        Sentences on how the features were derived.
    """

    residuals: Matrix
    centred_means: Matrix
    held_out: Matrix
    labels: Positions
    degrees_of_freedom: int
    n_original: int
    pull_back: LinearMap
    notes: tuple[str, ...] = ()

    @cached_property
    def counts(self) -> Positions:
        """The number of samples in each class."""
        return np.bincount(self.labels)

    @cached_property
    def variances(self) -> Vector:
        """The features' variances within classes."""
        return np.asarray(np.vecdot(self.residuals, self.residuals))

    @cached_property
    def between_ss(self) -> Vector:
        """The features' sums of squares between classes."""
        return self.centred_means**2 @ self.counts

    @cached_property
    def inverse_deviations(self) -> Vector:
        """The multipliers that give each feature unit variance; 1 where it has none.

        Variances are floored at a millionth of that between classes. Otherwise one nearly constant
        feature would make scores so large that all the others were lost to rounding.
        """
        floor = NEGLIGIBLE * (1 + self.between_ss / len(self.labels))
        return 1 / np.sqrt(np.where(self.variances > 0, np.maximum(self.variances, floor), 1))

    @property
    def f_statistics(self) -> Vector:
        """The features' F statistics, times ``K - 1``."""
        return self.between_ss * self.inverse_deviations**2

    def mapped(self, forward: LinearMap, transpose: LinearMap) -> "View":
        """Apply a linear map, given with its transpose, to the features."""
        pull_back = self.pull_back
        return replace(
            self,
            residuals=forward(self.residuals),
            centred_means=forward(self.centred_means),
            held_out=forward(self.held_out),
            pull_back=lambda weights: pull_back(transpose(weights)),
        )

    def take(self, features: Positions) -> "View":
        """Keep some features, in a new order and standardised."""
        size, multipliers = len(self.centred_means), self.inverse_deviations[features, None]

        def forward(rows: Matrix) -> Matrix:
            out = rows.take(features, axis=0)
            out *= multipliers
            return out

        return self.mapped(forward, lambda weights: _scatter(weights * multipliers, features, size))

    def ranked(self) -> "View":
        """Standardise the features, and put first those that separate the classes best."""
        return self.take(stable_order(-self.f_statistics))


def standardized_view(training: ClassStatistics, columns: Positions | None, held_out: Matrix) -> View:
    """View some columns, or all, in units of their standard deviations within classes."""
    n_original = training.n_features
    if columns is not None:
        training, held_out = training.take_columns(columns), held_out[:, columns]
    center, centred_means = training.centred_means(training.proportions)
    deviations = training.deviations[:, None]
    return View(
        np.ascontiguousarray(training.residuals().dense().T),
        np.divide(centred_means.T, deviations, order="C"),
        np.divide((held_out - center).T, deviations, order="C"),
        training.labels,
        training.degrees_of_freedom,
        n_original,
        lambda weights: (
            weights / deviations if columns is None else _scatter(weights / deviations, columns, n_original)
        ),
    )


def _scatter(rows: Matrix, positions: Positions, size: int) -> Matrix:
    out = np.zeros((size, rows.shape[1]))
    out[positions] = rows
    return out
