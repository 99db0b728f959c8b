"""Features with a table of frequencies in each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._core import log_densities as kernel
from hdda._core.threads import row_batches, thread_count
from hdda._typing import Array, Matrix, Positions
from hdda.classification.bayes.floors import DEFAULT_FLOORS, Floors
from hdda.classification.mixed import LevelCodes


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

    def add_scores(self, codes: LevelCodes, out: Matrix, floors: Floors = DEFAULT_FLOORS) -> None:
        """Add each row's log probability in each class to ``out``."""
        if codes.shape != (len(self.starts) - 1, len(out)) or out.shape[1] != self.counts.shape[1]:
            raise ValueError(f"there must be codes for {len(self.starts) - 1} features")
        tables = self._default_log_tables if floors == DEFAULT_FLOORS else self._log_tables(floors)
        threads = thread_count(codes.size * len(tables))
        for rows in row_batches(len(out), len(codes) * out.shape[1]):
            kernel.add_categorical(codes, self.starts, tables, rows.start, out[rows], threads)

    @cached_property
    def _default_log_tables(self) -> Array:
        return self._log_tables(DEFAULT_FLOORS)

    def _log_tables(self, floors: Floors) -> Array:
        """The log probabilities, with the classes in the groups that the kernel takes."""
        n_rows, n_classes = self.counts.shape
        n_groups = -(-n_classes // kernel.CLASS_GROUP)
        logs = np.zeros((n_rows, n_groups * kernel.CLASS_GROUP))
        totals = np.repeat(self.observed, np.diff(self.starts), axis=0).astype(float)
        logs[:, :n_classes] = floors.log_probabilities(self.probabilities, totals)
        logs[self.starts[1:] - 1] = 0
        return logs.reshape(n_rows, n_groups, kernel.CLASS_GROUP).swapaxes(0, 1).copy()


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
