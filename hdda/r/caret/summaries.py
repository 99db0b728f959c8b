"""The measures of one resample's predictions, for all its settings at once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda import metrics
from hdda._typing import Matrix, Positions, Vector
from hdda.evaluation.split import Predictions
from hdda.inputs.labels import Classes
from hdda.r.caret.measures import defaultSummary, twoClassSummary


@dataclass(frozen=True, eq=False)
class Judge:
    """A ``summaryFunction``, and what it is told of the rows and the method."""

    function: Callable[..., Any]
    response: np.ndarray
    classes: Classes | None
    weights: Vector | None
    method: str

    @property
    def names(self) -> tuple[str, ...] | None:
        """The measures, if they are known before the function is called."""
        if self.function is defaultSummary:
            return ("RMSE", "Rsquared", "MAE") if self.classes is None else ("Accuracy", "Kappa")
        return ("ROC", "Sens", "Spec") if self.function is twoClassSummary else None

    def measure(
        self, rows: Positions, found: Predictions, counts: metrics.ConfusionCounts | None
    ) -> tuple[tuple[str, ...], Matrix]:
        """The names of the measures, and their (settings, measures) values. Classes come with ``counts``."""
        if self.names is not None:
            return self.names, np.column_stack(self._usual_measures(self.response[rows], found, counts))
        summaries = [self._call(rows, found, setting) for setting in range(found.values.shape[1])]
        return tuple(map(str, summaries[0])), np.array(
            [list(each.values()) for each in summaries], dtype=float
        )

    def held_out_columns(
        self, rows: Positions, values: np.ndarray, probabilities: Matrix | None
    ) -> dict[Any, Any]:
        """caret's columns for held-out rows."""
        columns: dict[Any, Any] = {"pred": values, "obs": self.response[rows]}
        if self.classes is not None:
            columns = {name: self.classes.decode(codes).array for name, codes in columns.items()}
            if probabilities is not None:
                columns |= dict(zip(self.classes.levels, probabilities.T, strict=True))
        if self.weights is not None:
            columns["weights"] = self.weights[rows]
        return columns | {"rowIndex": rows}

    def _usual_measures(
        self, truth: np.ndarray, found: Predictions, counts: metrics.ConfusionCounts | None
    ) -> list[Vector]:
        if counts is None:
            return [
                np.sqrt(metrics.mean_squared_error(truth, found.values)),
                metrics.squared_correlation(truth, found.values),
                metrics.mean_absolute_error(truth, found.values),
            ]
        if self.function is defaultSummary:
            return [counts.accuracy, counts.kappa]
        assert found.scores is not None
        return [
            metrics.auc(truth == 0, found.scores[..., 0]),
            counts.sensitivity[:, 0],
            counts.specificity[:, 0],
        ]

    def _call(self, rows: Positions, found: Predictions, setting: int) -> dict[Any, Any]:
        probabilities = None if found.scores is None else found.scores[:, setting]
        table = pd.DataFrame(self.held_out_columns(rows, found.values[:, setting], probabilities))
        summary = self.function(
            table, None if self.classes is None else list(self.classes.levels), self.method
        )
        if not isinstance(summary, Mapping | pd.Series) or not len(summary):
            raise TypeError(
                f"summaryFunction must return measures by name, as a dict or Series, not {summary!r}"
            )
        return dict(summary)
