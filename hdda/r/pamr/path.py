"""Predictions along a path of thresholds: what a fit and its cross-validation have in common."""

from functools import cached_property

import numpy as np
import pandas as pd

from hdda._typing import Array, Positions, Vector
from hdda.classification.posterior import best_class, softmax
from hdda.model import TrainingRows
from hdda.printing.layout import format_matrix
from hdda.printing.numbers import format_numbers, round_decimals
from hdda.printing.printable import Printable


class PathResult(Printable):
    """R's fields that follow from the training rows' scores by sample, threshold and class."""

    threshold: Vector
    _sizes: Positions

    @property
    def _scored(self) -> TrainingRows:
        raise NotImplementedError

    @cached_property
    def y(self) -> pd.Series:
        """The true classes."""
        return self._scored.labels.decode(self._scored.labels.codes, self._scored.rows.index)

    @cached_property
    def yhat(self) -> pd.DataFrame:
        """The predicted classes, with a column for each threshold."""
        columns = [self._scored.labels.decode(codes, self._scored.rows.index) for codes in self._predicted.T]
        return pd.concat(columns, axis=1).set_axis(self._threshold_names, axis=1)

    @cached_property
    def prob(self) -> Array:
        """The posterior probabilities, by sample, class and threshold."""
        return softmax(self._scored.values).swapaxes(1, 2)

    @cached_property
    def errors(self) -> Positions:
        """The number of samples misclassified at each threshold."""
        return self._misses.sum(axis=0)

    def _format(self, call: str) -> str:
        cells = [self._threshold_names, format_numbers(self._sizes), self.errors.tolist()]
        rows = range(1, len(self.threshold) + 1)
        names = ["threshold", "nonzero", "errors"]
        return f"Call:\n{call}\n{format_matrix(np.array(cells, dtype=str).T, rows, names, right=False)}"

    @cached_property
    def _predicted(self) -> Positions:
        return best_class(self._scored.values)

    @property
    def _misses(self) -> np.ndarray:
        return self._predicted != self._scored.labels.codes[:, None]

    @property
    def _threshold_names(self) -> list[str]:
        return format_numbers(round_decimals(self.threshold, 3))

    def _error_curves(self, by_class: bool = False) -> dict[str, Vector]:
        """The error rate along the path, overall and if asked within each class."""
        misses = self._misses
        curves = {"overall": misses.mean(axis=0)}
        for k, name in enumerate(self._scored.labels.levels if by_class else ()):
            curves[f"class {name}"] = misses[self._scored.labels.codes == k].mean(axis=0)
        return curves
