"""Class counts, means and variances: the first step of every discriminant rule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._core import moments as kernel
from hdda._core.threads import thread_count
from hdda._typing import Matrix, Positions, Vector

ROWS_PER_BLOCK = 1024
MAX_BLOCKS = 16
SMALLEST_VALUE = 1e-153
LARGEST_SQUARES = 1e307


@dataclass(frozen=True)
class ClassMoments:
    """Moments of p features in K classes.

    Attributes
    ----------
    sizes : (K,) rows in each class.
    counts : (K, p) values that are not NaN.
    means : (K, p), NaN where the count is 0.
    squares : (K, p) sums of squared distances from the class mean; exactly 0 for a constant.
    """

    sizes: Positions
    counts: Matrix
    means: Matrix
    squares: Matrix

    @property
    def proportions(self) -> Vector:
        """Each class's share of the rows."""
        return self.sizes / self.sizes.sum()

    @cached_property
    def within_squares(self) -> Vector:
        """Each feature's sum of squares within classes."""
        return self.squares.sum(axis=0)

    @cached_property
    def pooled_variance(self) -> Vector:
        """The diagonal of the pooled covariance of complete data; 0 without degrees of freedom."""
        return self.within_squares / max(int(self.sizes.sum()) - len(self.sizes), 1)

    def take(self, columns: Positions) -> "ClassMoments":
        """The moments of some of the features."""
        parts = (part.take(columns, axis=1) for part in (self.counts, self.means, self.squares))
        return ClassMoments(self.sizes, *parts)


def class_moments(x: Matrix, labels: Positions, n_classes: int) -> ClassMoments:
    """Moments of the columns of ``x`` by class, in one pass and without a copy.

    A label of -1 leaves its row out, and NaN is skipped. Sums are taken about each class's first value,
    so their relative error is at most about n times the machine epsilon, wherever the data lie.
    """
    n, p = x.shape
    labels = np.ascontiguousarray(labels, dtype=np.intp)
    sizes = np.zeros(n_classes, dtype=np.intp)
    if len(labels) != n or not kernel.count_labels(labels, sizes):
        raise ValueError(f"labels must be {n} class numbers from -1 to {n_classes - 1}")
    x = x if x.flags.aligned else x.copy()
    means = np.full((n_classes, p), np.nan)
    kernel.first_values(x, labels, p * (sizes > 0), means)
    blocks = min(max(n // (ROWS_PER_BLOCK + 16 * n_classes), 1), MAX_BLOCKS)
    sums = np.zeros((blocks, 3, n_classes, p))
    kernel.class_sums(x, labels, means, sums, thread_count(x.size))
    kernel.centre_sums(sums, means)
    counts, _, squares = sums[0] if blocks == 1 else sums[0].copy()
    _check_range(means, squares)
    return ClassMoments(sizes, counts, means, squares)


def _check_range(means: Matrix, squares: Matrix) -> None:
    """Refuse a feature whose squares overflow, or underflow so that it would seem constant."""
    if squares.min(initial=1) > SMALLEST_VALUE**2 and squares.max(initial=0) < LARGEST_SQUARES:
        return
    spread = squares.max(axis=0)
    constant = np.flatnonzero(spread <= SMALLEST_VALUE**2)
    magnitudes = np.fmax.reduce(np.abs(means[:, constant]), axis=0)
    faults = {
        "large": np.flatnonzero(~(spread < LARGEST_SQUARES)),
        "small": constant[(magnitudes > 0) & (magnitudes < SMALLEST_VALUE)],
    }
    for fault, columns in faults.items():
        if len(columns):
            raise ValueError(
                f"feature {columns[0]} (counting from 0) is too {fault} to be squared: rescale it"
            )
