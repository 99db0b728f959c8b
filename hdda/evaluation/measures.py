"""A study's measures, with intervals that reflect its samples and not its number of predictions.

Each measure is a weighted mean of one value for each tested row: 0 or 1 for the errors, the loss for the log
loss, and DeLong's placement for the AUC. The rows weigh the same, or else the classes do. Placements and
sizes are found within each repeat, so that more repeats do not narrow an interval.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from hdda._typing import Matrix, Positions, Vector
from hdda.evaluation import intervals
from hdda.evaluation.intervals import Estimate
from hdda.evaluation.split import Predictions
from hdda.metrics import (
    auc,
    balancing_weights,
    class_contrasts,
    log_losses,
    mistakes,
    multiclass_auc,
    placements,
)

METRICS = ("error", "balanced_error", "auc", "log_loss")
UNKNOWN = Estimate(np.nan, np.nan, np.nan, np.nan)


@dataclass(frozen=True, eq=False)
class TestRows:
    """The rows that a study tests, in the order of its resamples.

    Attributes
    ----------
    truth, subjects : those of each prediction.
    repeats : the predictions of each repeat, in which no row is tested twice.
    cross_validated : each row helps to train the rules that judge the others.
    """

    truth: Positions
    subjects: Positions
    repeats: list[slice]
    cross_validated: bool

    @cached_property
    def counts(self) -> Positions:
        """The number of predictions for each class."""
        return np.bincount(self.truth)

    @cached_property
    def equal_weights(self) -> Vector:
        return np.ones(len(self.truth))

    @cached_property
    def balanced_weights(self) -> Vector:
        """Within each repeat, every class weighs the same."""
        parts = [balancing_weights(self.truth[rows]) for rows in self.repeats]
        return np.concatenate([part / part.sum() for part in parts])

    def size(self, weights: Vector) -> float:
        """How many independent rows a mean with these weights is worth, in the repeats that it counts."""
        counted = [rows for rows in self.repeats if weights[rows].any()]
        return float(np.mean([intervals.independent_size(self.subjects[r], weights[r]) for r in counted]))


@dataclass(frozen=True, eq=False)
class Assessment:
    """One rule's predictions of the test rows."""

    tests: TestRows
    predictions: Predictions

    def value(self, metric: str) -> float:
        """NaN if the rule does not give the scores that the measure needs."""
        if metric == "auc":
            return self._auc
        values = self._values(metric)
        return np.nan if values is None else float(np.average(values, weights=self._weights(metric)))

    @cached_property
    def class_errors(self) -> Vector:
        """The share of each class that is misclassified; NaN for one that is not tested."""
        counts = self.tests.counts
        return np.bincount(self.tests.truth, self._wrong) / np.where(counts > 0, counts, np.nan)

    def estimate(self, metric: str) -> Estimate:
        """The measure with its interval."""
        value, values = self.value(metric), self._values(metric)
        if values is None or np.isnan(value):
            return UNKNOWN
        size = self._size(metric)
        if metric == "error":
            return intervals.wilson_interval(value, size)
        if metric == "auc":
            return intervals.auc_interval(value, self._variance(metric, values), size)
        if metric == "log_loss":
            return intervals.gamma_interval(value, self._variance(metric, values), size, self._loss_if_wrong)
        tests, inflation = self.tests, self._inflation(metric)
        rates = [
            intervals.wilson_interval(self.class_errors[k], tests.size(1.0 * (tests.truth == k)) / inflation)
            for k in np.flatnonzero(tests.counts)
        ]
        return intervals.mean_of_estimates(value, rates)

    def difference(self, other: "Assessment", metric: str) -> Estimate:
        """This rule's measure less another's, paired by row."""
        own, others = self._values(metric), other._values(metric)
        if own is None or others is None:
            return UNKNOWN
        size = min(self._size(metric), other._size(metric))
        variance = self._variance(metric, own - others)
        gap = self.value(metric) - other.value(metric)
        if metric == "log_loss":
            return intervals.paired_difference(
                gap, variance, size, max(self._loss_if_wrong, other._loss_if_wrong)
            )
        found = intervals.paired_difference(gap, variance, size)
        return replace(found, lower=max(found.lower, -1.0), upper=min(found.upper, 1.0))

    @cached_property
    def scores(self) -> Matrix | None:
        """With minus infinity for a class that only the test rows have."""
        scores = self.predictions.scores
        if scores is None or scores.shape[1] >= len(self.tests.counts):
            return scores
        return np.pad(
            scores, ((0, 0), (0, len(self.tests.counts) - scores.shape[1])), constant_values=-np.inf
        )

    def _values(self, metric: str) -> Vector | None:
        if metric == "auc":
            return self._placements
        return self._log_losses if metric == "log_loss" else self._wrong

    def _weights(self, metric: str) -> Vector:
        balanced = metric in ("balanced_error", "auc")
        return self.tests.balanced_weights if balanced else self.tests.equal_weights

    def _size(self, metric: str) -> float:
        return self.tests.size(self._weights(metric)) / self._inflation(metric)

    def _variance(self, metric: str, values: Vector) -> float:
        """The variance of the measure, times its size."""
        weights = self._weights(metric)
        deviations = values - np.average(values, weights=weights)
        # A row takes part in the AUC's pairs on one side only, so its influence is twice its deviation.
        factor = 4 if metric == "auc" else 1
        return factor * float(np.average(deviations**2, weights=weights**2))

    def _inflation(self, metric: str) -> float:
        """`intervals.variance_inflation`, from the measure and its value for a rule that guesses."""
        if not self.tests.cross_validated:
            return 1.0
        if metric == "auc":
            # Placements vary less from row to row than errors do, so the training rows count for more.
            return intervals.variance_inflation(1 - self.value(metric), 0.5, most=3.0)
        shares = self.tests.counts[self.tests.counts > 0] / len(self.tests.truth)
        guessing: dict[str, Any] = {
            "error": 1 - shares @ shares,
            "balanced_error": 1 - 1 / len(shares),
            "log_loss": -shares @ np.log(shares),
        }
        return intervals.variance_inflation(self.value(metric), float(guessing[metric]))

    @cached_property
    def _wrong(self) -> Vector:
        return mistakes(self.tests.truth, self.predictions.values).astype(np.float64)

    @cached_property
    def _log_losses(self) -> Vector | None:
        if self.scores is None or not self.predictions.are_posteriors:
            return None
        return log_losses(self.tests.truth, np.exp(self.scores))

    @cached_property
    def _loss_if_wrong(self) -> float:
        """The log loss of a typical row, had it been of the class that the rule ranks second."""
        assert self.scores is not None
        second = np.argpartition(self.scores, -2, axis=1)[:, -2]
        return float(np.median(log_losses(second, np.exp(self.scores))))

    @cached_property
    def _auc(self) -> float:
        """Quicker than the placements, which only an interval needs."""
        if self.scores is None:
            return np.nan
        repeats = [(self.tests.truth[rows], self.scores[rows]) for rows in self.tests.repeats]
        if self.scores.shape[1] == 2:
            return float(np.mean([auc(*class_contrasts(*repeat)[0]) for repeat in repeats]))
        return float(np.mean([multiclass_auc(*repeat) for repeat in repeats]))

    @cached_property
    def _placements(self) -> Vector | None:
        """Values whose mean over the classes' means is Hand and Till's AUC, within each repeat."""
        if self.scores is None:
            return None
        values = np.zeros(len(self.scores))
        for rows in self.tests.repeats:
            truth = self.tests.truth[rows]
            n_present = np.count_nonzero(np.bincount(truth))
            if n_present < 2:
                return None
            contrasts, weights = class_contrasts(truth, self.scores[rows]), balancing_weights(truth)
            for positive, scores in contrasts:
                shares = 1.0 if len(contrasts) == 1 else np.where(positive, 0.5, 0.5 / (n_present - 1))
                values[rows] += shares * placements(positive, scores, weights)
        return values
