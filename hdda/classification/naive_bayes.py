"""Naive Bayes: features that are independent within each class, each normal or categorical.

Class k scores ``log prior_k + sum_j log f_kj(x_j)``, the sum running over the values that are not missing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hdda._core import log_densities as kernel
from hdda._core.threads import row_batches, thread_count
from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.mixed import LevelCodes, MixedFeatures
from hdda.classification.moments import ClassMoments, class_moments

VARIANCES = ("sample", "mle", "pooled")
FLOOR = 0.001
"""What stands in for a probability or a standard deviation of zero."""

# Squared distances are capped here, so that their sum stays finite.
_MAX_DISTANCE = 1e290
# The logarithm of the largest number that rounds to zero.
_LOG_UNDERFLOW = -1075 * np.log(2)


@dataclass(frozen=True, eq=False)
class NormalFeatures:
    """The (K, p) means and standard deviations of normal features; NaN for a feature never observed."""

    means: Matrix
    deviations: Matrix

    def add_scores(self, x: Matrix, out: Matrix, floor: float = FLOOR, cutoff: float | None = None) -> None:
        """Add each row's log density in each class to ``out``.

        A standard deviation of zero becomes ``floor``, or the least of the other classes' if that is
        smaller. With a ``cutoff``, every standard deviation or density up to it becomes ``floor``.
        """
        if x.shape != (len(out), self.means.shape[1]) or out.shape[1] != len(self.means):
            raise ValueError(f"x must have {self.means.shape[1]} columns")
        densities = (
            self._default_densities if (floor, cutoff) == (FLOOR, None) else self._densities(floor, cutoff)
        )
        log_floor = -_MAX_DISTANCE if cutoff is None else np.log(floor)
        x = x if x.flags.aligned else x.copy()
        for rows in row_batches(len(x), self.means.size):
            kernel.add_normal(
                x[rows], densities, log_floor, out[rows], thread_count(len(x) * self.means.size)
            )

    @cached_property
    def _default_densities(self) -> Array:
        return self._densities(FLOOR, None)

    def _densities(self, floor: float, cutoff: float | None) -> Array:
        """The four parameters of each log density, as `kernel.add_normal` takes them."""
        usable = self.deviations > (cutoff or 0)
        if cutoff is None:
            floor = self.deviations.min(axis=0, where=usable, initial=floor)
        deviations = np.where(usable, self.deviations, floor)
        densities = np.empty((*self.means.shape, 4))
        centre, inverse_width, log_peak, max_distance = np.moveaxis(densities, 2, 0)
        centre[:] = self.means
        inverse_width[:] = np.sqrt(0.5) / deviations
        log_peak[:] = -np.log(np.sqrt(2 * np.pi) * deviations)
        if cutoff is None:
            max_distance[:] = _MAX_DISTANCE
        else:
            # The exponential can underflow before it is multiplied by a large normalising constant.
            max_distance[:] = np.minimum(
                log_peak - (np.log(cutoff) if cutoff else _LOG_UNDERFLOW), -_LOG_UNDERFLOW
            )
        # Skip a feature with one density in all classes: it cancels, and a large term would cost precision.
        centre[:, ((self.means == self.means[0]) & (deviations == deviations[0])).all(axis=0)] = np.nan
        return densities


@dataclass(frozen=True, eq=False)
class CategoricalFeatures:
    """The tables of categorical features, one under another.

    Attributes
    ----------
    starts : (q + 1,) array
        Each feature's first row in ``counts``. It has a row for each level and one for missing values.
    counts : (rows, K) array
    laplace : float
        What is added to each level's count.
    """

    starts: Positions
    counts: Positions
    laplace: float

    @cached_property
    def observed(self) -> Positions:
        """(q, K) numbers of values that are not missing."""
        return np.add.reduceat(self.counts, self.starts[:-1]) - self.counts[self.starts[1:] - 1]

    @cached_property
    def probabilities(self) -> Matrix:
        """Each level's probability within each class, laid out as ``counts``.

        A class in which a feature was never observed, and is not smoothed, takes that of all classes.
        """
        lengths = np.diff(self.starts)
        totals = np.repeat(self.observed + self.laplace * (lengths[:, None] - 1), lengths, axis=0)
        overall = self.counts.sum(axis=1) / np.maximum(totals.sum(axis=1), 1)
        out = np.repeat(overall[:, None], totals.shape[1], axis=1)
        return np.divide(self.counts + self.laplace, totals, out=out, where=totals > 0)

    def table(self, feature: int) -> Matrix:
        """One feature's (K, levels) probabilities."""
        return self.probabilities[self.starts[feature] : self.starts[feature + 1] - 1].T

    def add_scores(
        self, codes: LevelCodes, out: Matrix, floor: float = FLOOR, cutoff: float | None = None
    ) -> None:
        """Add each row's log probability in each class to ``out``.

        A probability of zero, or one up to ``cutoff``, becomes ``floor``.
        """
        if codes.shape != (len(self.starts) - 1, len(out)) or out.shape[1] != self.counts.shape[1]:
            raise ValueError(f"there must be codes for {len(self.starts) - 1} features")
        tables = (
            self._default_log_tables
            if (floor, cutoff) == (FLOOR, None)
            else self._log_tables(floor, cutoff or 0)
        )
        threads = thread_count(codes.size * len(tables))
        for rows in row_batches(len(out), len(codes) * out.shape[1]):
            kernel.add_categorical(codes, self.starts, tables, rows.start, out[rows], threads)

    @cached_property
    def _default_log_tables(self) -> Array:
        return self._log_tables(FLOOR, 0)

    def _log_tables(self, floor: float, cutoff: float) -> Array:
        """The log probabilities, with the classes in the groups that the kernel takes."""
        n_rows, n_classes = self.counts.shape
        n_groups = -(-n_classes // kernel.CLASS_GROUP)
        logs = np.zeros((n_rows, n_groups * kernel.CLASS_GROUP))
        logs[:, :n_classes] = np.log(np.where(self.probabilities > cutoff, self.probabilities, floor))
        logs[self.starts[1:] - 1] = 0
        return logs.reshape(n_rows, n_groups, kernel.CLASS_GROUP).swapaxes(0, 1).copy()


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    """A naive Bayes rule. ``is_normal`` tells, for each column of the data, which kind of feature it is."""

    prior: Vector
    is_normal: NDArray[np.bool_]
    normal: NormalFeatures
    categorical: CategoricalFeatures | None = None

    @property
    def n_features(self) -> int:
        """How many features the rule reads."""
        return len(self.is_normal)

    def scores(self, x: Matrix) -> Matrix:
        """Score each row for each class, where every feature is normal. NaN is missing."""
        return self.scores_of_parts(x, MixedFeatures.of_numbers(x).codes)

    def scores_of_parts(
        self, numbers: Matrix, codes: LevelCodes, floor: float = FLOOR, cutoff: float | None = None
    ) -> Matrix:
        """Score rows whose normal and categorical features are given separately."""
        out = np.tile(np.log(self.prior), (len(numbers), 1))
        self.normal.add_scores(numbers, out, floor, cutoff)
        if self.categorical is not None:
            self.categorical.add_scores(codes, out, floor, cutoff)
        return out


def fit_naive_bayes(training: ClassStatistics, variance: str = "sample") -> NaiveBayes:
    """Fit the rule in which every feature is normal; ``variance`` is as for `fit_normal`."""
    is_normal = np.ones(training.n_features, dtype=bool)
    return NaiveBayes(training.proportions, is_normal, fit_normal(training.moments, variance))


def fit_mixed_bayes(
    features: MixedFeatures,
    labels: Positions,
    n_classes: int,
    laplace: float = 0.0,
    variance: str = "sample",
) -> NaiveBayes:
    """Fit the rule to normal and categorical features with missing values.

    Parameters
    ----------
    features : MixedFeatures
    labels : (n,) array
        Classes from 0, none of them empty. A label of -1 leaves its row out.
    n_classes : int
    laplace : float
        What is added to each level's count.
    variance : {"sample", "mle", "pooled"}

    Returns
    -------
    NaiveBayes
    """
    moments = class_moments(features.numbers, labels, n_classes)
    categorical = fit_categorical(features.codes, features.n_levels, labels, n_classes, laplace)
    return NaiveBayes(moments.proportions, features.is_numeric, fit_normal(moments, variance), categorical)


def fit_normal(moments: ClassMoments, variance: str = "sample") -> NormalFeatures:
    """Estimate each class's variances with divisor ``n_k - 1`` (sample) or ``n_k`` (mle), or pool them.

    A class with fewer than two values of a feature takes its pooled variance, and with none also its
    overall mean.
    """
    counts, means = moments.counts, moments.means
    with np.errstate(invalid="ignore", divide="ignore"):
        variances = moments.squares / (counts if variance == "mle" else counts - 1)
        if variance == "pooled" or counts.min(initial=2) < 2:
            pooled = moments.within_squares / np.maximum(counts - 1, 0).sum(axis=0).clip(1)
            variances = np.where((counts < 2) | (variance == "pooled"), pooled, variances)
            means = np.where(counts > 0, means, np.nansum(counts * means, axis=0) / counts.sum(axis=0))
            variances[np.isnan(means)] = np.nan
    return NormalFeatures(means, np.sqrt(variances))


def fit_categorical(
    codes: LevelCodes, n_levels: Sequence[int], labels: Positions, n_classes: int, laplace: float = 0.0
) -> CategoricalFeatures | None:
    """Count each feature's levels by class; None if there are no features. A label of -1 is left out."""
    if codes.shape != (len(n_levels), len(labels)) or min(n_levels, default=0) < 0:
        raise ValueError("codes must have a row for each feature and a column for each label")
    if not n_levels:
        return None
    starts = np.cumsum([0, *(count + 1 for count in n_levels)], dtype=np.intp)
    counts = np.zeros((starts[-1], n_classes), dtype=np.intp)
    labels = np.ascontiguousarray(labels, dtype=np.intp)
    kernel.count_levels(codes, starts, labels, counts, thread_count(codes.size))
    return CategoricalFeatures(starts, counts, laplace)
