"""Predictions along a path of thresholds: what a fit and its cross-validation have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.posterior import best_class, softmax
from hdda.frames.rows import RowLabels
from hdda.inputs.labels import Labels
from hdda.inputs.memory import check_fits
from hdda.printing.layout import format_matrix
from hdda.printing.numbers import format_numbers, round_decimals
from hdda.printing.printable import Printable

ScoreBlocks: TypeAlias = Iterator[tuple[Positions | slice, Array]]
"""Some rows at a time, with their scores by row, threshold and class."""


@dataclass(frozen=True, eq=False)
class PathPredictions:
    """The training rows' true classes, and their (samples, thresholds) ``predicted`` ones."""

    rows: RowLabels
    labels: Labels
    predicted: Positions
    score_blocks: Callable[[], ScoreBlocks]

    @property
    def misses(self) -> np.ndarray:
        """Whether each row is misclassified at each threshold."""
        return self.predicted != self.labels.codes[:, None]


def predict_path(
    score: Callable[[Matrix], ScoreBlocks], x: Matrix, rows: RowLabels, labels: Labels, length: int
) -> PathPredictions:
    """Classify ``x`` at ``length`` thresholds. Keep the scores, or a copy of ``x`` if that is smaller."""
    check_fits(len(x), length, "the predicted classes", "use fewer thresholds")
    score_blocks: Callable[[], ScoreBlocks]
    if length * labels.n_classes <= x.shape[1]:
        score_blocks = list(score(x)).__iter__
    else:
        score_blocks = partial(score, x.copy(order="K"))
    predicted = np.empty((len(x), length), dtype=np.intp)
    for block, scores in score_blocks():
        predicted[block] = best_class(scores)
    return PathPredictions(rows, labels, predicted, score_blocks)


class PathResult(Printable):
    """R's fields that follow from the training rows' scores by sample, threshold and class."""

    threshold: Vector
    errors: Positions
    _sizes: Positions

    @property
    def _scored(self) -> PathPredictions:
        raise NotImplementedError

    @cached_property
    def y(self) -> pd.Series:
        """The true classes."""
        return self._scored.labels.decode(self._scored.labels.codes, self._scored.rows.index)

    @cached_property
    def yhat(self) -> pd.DataFrame:
        """The predicted classes, with a column for each threshold."""
        columns = [
            self._scored.labels.decode(codes, self._scored.rows.index) for codes in self._scored.predicted.T
        ]
        return pd.concat(columns, axis=1).set_axis(self._threshold_names, axis=1)

    @cached_property
    def prob(self) -> Array:
        """The posterior probabilities, by sample, class and threshold."""
        (n, length), n_classes = self._scored.predicted.shape, self._scored.labels.n_classes
        check_fits(n, n_classes * length, "prob", "pamr_predict gives the posteriors at one threshold")
        out = np.empty((n, length, n_classes))
        for block, scores in self._scored.score_blocks():
            out[block] = softmax(scores)
        return out.swapaxes(1, 2)

    def _format(self, call: str) -> str:
        cells = [self._threshold_names, format_numbers(self._sizes), self.errors.tolist()]
        rows = range(1, len(self.threshold) + 1)
        names = ["threshold", "nonzero", "errors"]
        return f"Call:\n{call}\n{format_matrix(np.array(cells, dtype=str).T, rows, names, right=False)}"

    @property
    def _threshold_names(self) -> list[str]:
        return format_numbers(round_decimals(self.threshold, 3))

    def _error_curves(self, by_class: bool = False) -> dict[str, Vector]:
        """The error rate along the path, overall and if asked within each class."""
        misses = self._scored.misses
        curves = {"overall": misses.mean(axis=0)}
        for k, name in enumerate(self._scored.labels.levels if by_class else ()):
            curves[f"class {name}"] = misses[self._scored.labels.codes == k].mean(axis=0)
        return curves
