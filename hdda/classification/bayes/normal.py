"""Features that are normal within each class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._core import log_densities as kernel
from hdda._core.threads import row_batches, thread_count
from hdda._typing import Array, Matrix, Vector
from hdda.classification.bayes.floors import DEFAULT_FLOORS, Floors
from hdda.classification.moments import ClassMoments

VARIANCES = ("sample", "mle", "pooled")
# Squared distances are capped here, so that their sum stays finite.
_MAX_DISTANCE = 1e290
# The logarithm of the largest number that rounds to zero.
_LOG_UNDERFLOW = -1075 * np.log(2)


@dataclass(frozen=True, eq=False)
class NormalFeatures:
    """The (K, p) means and standard deviations of normal features; NaN for a feature never observed.

    ``pooled`` holds each feature's standard deviation within all classes.
    """

    means: Matrix
    deviations: Matrix
    pooled: Vector

    @property
    def n_features(self) -> int:
        return int(self.means.shape[1])

    def add_scores(self, x: Matrix, out: Matrix, floors: Floors = DEFAULT_FLOORS) -> None:
        """Add each row's log density in each class to ``out``.

        By default a class with no spread takes the pooled standard deviation. A tiny one in its place would
        give that class every row that has its value.
        """
        if x.shape != (len(out), self.means.shape[1]) or out.shape[1] != len(self.means):
            raise ValueError(f"x must have {self.means.shape[1]} columns")
        densities = self._default_densities if floors == DEFAULT_FLOORS else self._densities(floors)
        log_floor = -_MAX_DISTANCE if floors.eps is None else np.log(floors.value)
        x = x if x.flags.aligned else x.copy()
        for rows in row_batches(len(x), self.means.size):
            kernel.add_normal(
                x[rows], densities, log_floor, out[rows], thread_count(len(x) * self.means.size)
            )

    @cached_property
    def _default_densities(self) -> Array:
        return self._densities(DEFAULT_FLOORS)

    def _densities(self, floors: Floors) -> Array:
        """The four parameters of each log density, as `kernel.add_normal` takes them."""
        cutoff, stand_in = floors.eps, np.full(len(self.pooled), floors.value)
        if floors == DEFAULT_FLOORS:
            stand_in = np.where(self.pooled > 0, self.pooled, stand_in)
        deviations = np.where(self.deviations > (cutoff or 0), self.deviations, stand_in)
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


def fit_normal(moments: ClassMoments, variance: str = "sample") -> NormalFeatures:
    """Estimate each class's variances with divisor ``n_k - 1`` (sample) or ``n_k`` (mle), or pool them.

    A class with fewer than two values of a feature takes its pooled variance, and with none also its
    overall mean.
    """
    counts, means = moments.counts, moments.means
    with np.errstate(invalid="ignore", divide="ignore"):
        variances = moments.squares / (counts if variance == "mle" else counts - 1)
        pooled = moments.within_squares / np.maximum(counts - 1, 0).sum(axis=0).clip(1)
        if variance == "pooled" or counts.min(initial=2) < 2:
            variances = np.where((counts < 2) | (variance == "pooled"), pooled, variances)
            means = np.where(counts > 0, means, np.nansum(counts * means, axis=0) / counts.sum(axis=0))
            variances[np.isnan(means)] = np.nan
    return NormalFeatures(means, np.sqrt(variances), np.sqrt(pooled))
