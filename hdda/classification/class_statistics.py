"""One training set, with the statistics that the rules fitted to it share."""

import functools
from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np

from hdda._typing import Codes, Matrix, Positions, Vector
from hdda.classification.moments import ClassMoments, class_moments
from hdda.classification.residuals import Residuals
from hdda.folds import training_rows

# A standard deviation below this fraction of the mean is rounding error.
_ROUNDING = 4 * np.finfo(float).eps

P = ParamSpec("P")
T = TypeVar("T")


def shared(
    function: Callable[Concatenate["ClassStatistics", P], T],
) -> Callable[Concatenate["ClassStatistics", P], T]:
    """Compute ``function(training, ...)`` once for each training set and set of arguments.

    The result lives as long as the training set. Callers must not change it.
    """

    @functools.wraps(function)
    def lookup(training: "ClassStatistics", /, *args: P.args, **kwargs: P.kwargs) -> T:
        key = (function.__module__, function.__name__, args, tuple(kwargs.items()))
        if key not in training._shared:
            training._shared[key] = function(training, *args, **kwargs)
        result: T = training._shared[key]
        return result

    return lookup


class ClassStatistics:
    """Finite features and their classes. Each statistic is computed when first asked for.

    Parameters
    ----------
    x : (n, p) array
        Not copied if it is contiguous in either order, and never changed.
    labels : (n,) array
        Classes from 0 to ``n_classes - 1``, none of them empty. A label of -1 leaves its row out.
    n_classes : int
    groups : (n,) array, optional
        Each row's subject, as an integer. Inner folds keep a subject's rows together.
    """

    def __init__(
        self, x: Matrix, labels: Positions | Codes, n_classes: int, groups: Positions | None = None
    ) -> None:
        usable = x.flags.forc and x.flags.aligned and x.dtype == np.float64
        self._source = x if usable else np.array(x, dtype=np.float64)
        self._source_labels = np.asarray(labels, dtype=np.intp)
        self._source_groups = groups
        self._rows = np.flatnonzero(self._source_labels >= 0)
        self._shared: dict[Hashable, Any] = {}
        self.labels: Positions = self._source_labels[self._rows]
        self.groups: Positions | None = None if groups is None else groups[self._rows]
        self.n_samples = len(self._rows)
        self.n_features: int = x.shape[1]
        self.n_classes = n_classes

    @cached_property
    def x(self) -> Matrix:
        """The training rows: a copy only if some rows are left out."""
        return self._source if self.n_samples == len(self._source) else self._source[self._rows]

    @cached_property
    def moments(self) -> ClassMoments:
        """The counts, means and sums of squares of each class."""
        return class_moments(self._source, self._source_labels, self.n_classes)

    @cached_property
    def counts(self) -> Positions:
        """The number of rows in each class."""
        return np.bincount(self.labels, minlength=self.n_classes)

    @property
    def proportions(self) -> Vector:
        """Each class's share of the rows."""
        return self.counts / self.n_samples

    @property
    def degrees_of_freedom(self) -> int:
        """``n - K``, but at least 1."""
        return max(self.n_samples - self.n_classes, 1)

    @property
    def means(self) -> Matrix:
        """The class means, one in each row."""
        return self.moments.means

    @cached_property
    def variances(self) -> Vector:
        """The pooled variances: exactly 0 for a feature that varies by rounding error at most."""
        pooled = self.moments.pooled_variance
        return np.where(np.sqrt(pooled) > _ROUNDING * self._magnitudes, pooled, 0.0)

    @cached_property
    def deviations(self) -> Vector:
        """The pooled standard deviations, with a positive stand-in for each that is zero.

        A feature that is constant within classes but differs between them gets its range over
        ``sqrt(n)``, about its deviation if one row were in another class. A constant gets 1.
        """
        out = np.sqrt(self.variances)
        flat = np.flatnonzero(out == 0)
        out[flat] = np.ptp(self.means[:, flat], axis=0) / np.sqrt(self.n_samples)
        out[self._constants] = 1
        return out

    def centred_means(self, prior: Vector) -> tuple[Vector, Matrix]:
        """Return ``c = sum_k prior_k m_k`` and the rows ``m_k - c``, which are 0 for a constant."""
        center = self.means[0] + np.einsum("k,kj->j", prior[1:], self.means[1:] - self.means[0])
        centred = self.means - center
        centred[:, self._constants] = 0
        return center, centred

    def residuals(self, standardize: bool = True) -> Residuals:
        """Return the within-class residuals, which keep their Gram matrix and spectrum.

        Standardised, their columns have length 1. Otherwise all features share one scale, the
        root of their mean variance, so that no power of the data's units can overflow.
        """
        return self._standardized if standardize else self._common_scale

    def take_columns(self, columns: Positions) -> "ClassStatistics":
        """Return the training set on a copy of some features; their moments are not recomputed."""
        subset = ClassStatistics(
            self._source[:, columns], self._source_labels, self.n_classes, self._source_groups
        )
        subset.moments = self.moments.take(columns)
        return subset

    def take_rows(self, rows: Positions) -> "ClassStatistics":
        """Return the training set of some of these rows, in their present order, without a copy."""
        labels = np.full(len(self._source), -1)
        labels[self._rows[rows]] = self.labels[rows]
        return ClassStatistics(self._source, labels, self.n_classes, self._source_groups)

    def without(self, fold: Positions) -> "ClassStatistics":
        """Return the training set of the rows outside ``fold``, which must leave every class a row."""
        return self.take_rows(training_rows(fold, self.n_samples))

    def as_one_class(self) -> "ClassStatistics":
        """Return the same rows without their classes, for statistics that must not depend on those."""
        return ClassStatistics(self._source, np.minimum(self._source_labels, 0), 1)

    def copy_rows(self, rows: Positions) -> Matrix:
        """Return ``x[rows]`` without building ``x``."""
        return self._source[self._rows[rows]]

    def copy_block(self, rows: Positions, columns: Positions) -> Matrix:
        """Return ``x[rows][:, columns]`` without building ``x``."""
        return self._source[np.ix_(self._rows[rows], columns)]

    @cached_property
    def _standardized(self) -> Residuals:
        return self._residuals(self.deviations)

    @cached_property
    def _common_scale(self) -> Residuals:
        unit = np.sqrt(np.sum(self.variances / self.n_features)) or self.deviations.min()
        return self._residuals(np.full(self.n_features, unit))

    def _residuals(self, scale: Vector) -> Residuals:
        multipliers = (self.variances > 0) / (scale * np.sqrt(self.degrees_of_freedom))
        weights = np.full(self.n_samples, 1 / self.n_samples)
        return Residuals(self._source, self._rows, self.labels, self.means, scale, multipliers, weights)

    @cached_property
    def _magnitudes(self) -> Vector:
        magnitudes: Vector = np.abs(self.means).max(axis=0)
        return magnitudes

    @cached_property
    def _constants(self) -> Positions:
        flat = np.flatnonzero(self.variances == 0)
        return flat[np.ptp(self.means[:, flat], axis=0) <= _ROUNDING * self._magnitudes[flat]]


def hold_out(x: Matrix, labels: Positions, rows: Positions) -> tuple[ClassStatistics, Positions]:
    """Return the training set without ``rows``, and the number in ``labels`` of each class that it has."""
    renumbered, present = labels_without(labels, rows)
    return ClassStatistics(x, renumbered, len(present)), present


def labels_without(labels: Positions, rows: Positions) -> tuple[Positions, Positions]:
    """Return each row's class among those left without ``rows`` (-1 at those), and those classes."""
    kept = labels.copy()
    kept[rows] = -1
    present = np.flatnonzero(np.bincount(kept + 1)[1:])
    renumbered = np.full(labels.max() + 2, -1)
    renumbered[present] = np.arange(len(present))
    return renumbered[kept], present
