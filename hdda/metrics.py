"""Every measure of predictions, once, on arrays.

Rows lie along the first axis, and classes along the last. A prediction may have further axes after its rows,
for the settings of a path or for several rules, and then the measure has those axes. Classes are numbered
from 0, ``weights`` are those of the rows, and a rate with nothing to count is NaN.
"""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import xlogy

from hdda._core.roc import merge_classes
from hdda._typing import Array, Codes, Mask, Positions, Vector

SAME_RATE = 1e-12  # Rates this close differ by rounding alone, as 3 * 0.1 and 3 / 10 do.


def mean_loss(losses: np.ndarray, weights: Vector | None = None) -> Any:
    """The mean over the rows."""
    if weights is None:  # a leave-one-out loop calls this for each row, and np.average is slow to start
        return np.add.reduce(losses, axis=0) / len(losses)
    return np.average(losses, axis=0, weights=weights)


def mistakes(truth: Positions, predicted: Positions) -> Mask:
    """Whether each prediction is wrong."""
    wrong: Mask = predicted != _by_row(truth, predicted.ndim)
    return wrong


def error_rate(truth: Positions, predicted: Positions, weights: Vector | None = None) -> Any:
    """The share of predictions that are wrong."""
    return mean_loss(mistakes(truth, predicted), weights)


@dataclass(frozen=True, eq=False)
class ConfusionCounts:
    """``counts[..., i, j]`` rows were predicted to be of class i and are of class j.

    A rate by class takes that class as positive and all the others as negative.
    """

    counts: np.ndarray

    @classmethod
    def of_two(
        cls, hits: np.ndarray, alarms: np.ndarray, positives: Any, negatives: Any
    ) -> "ConfusionCounts":
        """The tables of so many true and false positives, with the positives as class 0."""
        cells = np.array([[hits, alarms], [positives - hits, negatives - alarms]])
        return cls(np.moveaxis(cells, (0, 1), (-2, -1)))

    @cached_property
    def total(self) -> Any:
        return self.counts.sum(axis=(-2, -1))

    @property
    def true_totals(self) -> Any:
        return self.counts.sum(axis=-2)

    @property
    def predicted_totals(self) -> Any:
        return self.counts.sum(axis=-1)

    @property
    def true_positives(self) -> Any:
        return np.diagonal(self.counts, axis1=-2, axis2=-1)

    @property
    def true_negatives(self) -> Any:
        return self.total[..., None] - self.true_totals - self.predicted_totals + self.true_positives

    @cached_property
    def accuracy(self) -> Any:
        return _ratio(self.true_positives.sum(axis=-1), self.total)

    @property
    def prevalence(self) -> Any:
        return _ratio(self.true_totals, self.total[..., None])

    @property
    def sensitivity(self) -> Any:
        """By class; also called recall."""
        return _ratio(self.true_positives, self.true_totals)

    @property
    def specificity(self) -> Any:
        return _ratio(self.true_negatives, self.total[..., None] - self.true_totals)

    @property
    def precision(self) -> Any:
        """By class; also called the positive predictive value."""
        return _ratio(self.true_positives, self.predicted_totals)

    @property
    def negative_predictive_value(self) -> Any:
        return _ratio(self.true_negatives, self.total[..., None] - self.predicted_totals)

    @property
    def class_errors(self) -> Any:
        """The share of each class that is misclassified."""
        return _ratio(self.true_totals - self.true_positives, self.true_totals)

    @property
    def balanced_error(self) -> Any:
        """The mean error of the classes that have rows."""
        return _ratio(np.nansum(self.class_errors, axis=-1), np.count_nonzero(self.true_totals, axis=-1))

    @property
    def kappa(self) -> Any:
        """Cohen's (1960) agreement beyond chance."""
        chance = _ratio(np.sum(self.prevalence * self.predicted_totals, axis=-1), self.total)
        return _ratio(self.accuracy - chance, 1 - chance)

    @property
    def matthews_correlation(self) -> Any:
        """By class, the correlation of its true and its predicted indicator; also called phi."""
        true, said = self.prevalence, _ratio(self.predicted_totals, self.total[..., None])
        covariance = _ratio(self.true_positives, self.total[..., None]) - true * said
        return _ratio(covariance, np.sqrt(true * (1 - true) * said * (1 - said)))

    @property
    def mutual_information(self) -> Any:
        """What the prediction tells of the truth, in bits. It is NaN if a class is never predicted."""
        expected = self.predicted_totals[..., None] * self.prevalence[..., None, :]
        nats = xlogy(self.counts, _ratio(self.counts, expected)).sum(axis=(-2, -1))
        return _ratio(nats, self.total * np.log(2))

    def predictive_values(self, prevalence: Any) -> tuple[Any, Any]:
        """By class, the positive and the negative predictive value at a ``prevalence``, by Bayes' rule."""
        hits, misses = self.sensitivity * prevalence, (1 - self.sensitivity) * prevalence
        rejections, alarms = self.specificity * (1 - prevalence), (1 - self.specificity) * (1 - prevalence)
        return _ratio(hits, hits + alarms), _ratio(rejections, rejections + misses)

    def f_measure(self, beta: float = 1.0) -> Any:
        """By class, the harmonic mean of precision and recall, with recall weighted by ``beta ** 2``."""
        precision, recall = self.precision, self.sensitivity
        return _ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall)


def confusion_counts(
    truth: Positions | Codes, predicted: Positions | Codes, n_classes: int, weights: Vector | None = None
) -> ConfusionCounts:
    """Cross-tabulate classes, none of which may be missing. The counts are integers without ``weights``."""
    cells = predicted.astype(np.intp) * n_classes + _by_row(truth, predicted.ndim)
    counts = _tally(cells, n_classes**2, weights).reshape(n_classes**2, -1).T
    return ConfusionCounts(counts.reshape(*predicted.shape[1:], n_classes, n_classes))


def log_losses(truth: Positions, probabilities: Array, floor: float = 1e-15) -> Array:
    """Minus the logarithm of the probability given to each row's class, or of ``floor`` if that is more."""
    losses: Array = -np.log(np.maximum(_of_own_class(truth, probabilities), floor))
    return losses


def brier_losses(truth: Positions, probabilities: Array) -> Array:
    """Each row's squared distance from the indicators of its class: for two classes, ``2 (y - p)^2``."""
    misses = probabilities.copy()
    misses[np.arange(len(truth)), ..., truth] -= 1
    losses: Array = np.sum(misses**2, axis=-1)
    return losses


def binomial_deviances(y: Vector, probability: Array, floor: float = 0.0) -> Array:
    """The deviance of each proportion ``y``, with the probability kept ``floor`` away from 0 and 1."""
    y, p = _by_row(y, probability.ndim), probability.clip(floor, 1 - floor)
    deviances: Array = 2 * (xlogy(y, y) + xlogy(1 - y, 1 - y) - xlogy(y, p) - xlogy(1 - y, 1 - p))
    return deviances


def multinomial_deviances(y: Array, probabilities: Array, floor: float = 0.0) -> Array:
    """The deviance of each row of proportions ``y``, with the probabilities kept as in the binomial's."""
    y = y.reshape(len(y), *(1,) * (probabilities.ndim - 2), -1)
    deviances: Array = 2 * np.sum(xlogy(y, y) - xlogy(y, probabilities.clip(floor, 1 - floor)), axis=-1)
    return deviances


def poisson_deviances(y: Vector, mean: Array) -> Array:
    y = _by_row(y, mean.ndim)
    deviances: Array = 2 * (xlogy(y, y) - xlogy(y, mean) - y + mean)
    return deviances


def squared_errors(y: Vector, predicted: Array) -> Array:
    return (_by_row(y, predicted.ndim) - predicted) ** 2


def absolute_errors(y: Vector, predicted: Array) -> Array:
    errors: Array = np.abs(_by_row(y, predicted.ndim) - predicted)
    return errors


def mean_squared_error(y: Vector, predicted: Array, weights: Vector | None = None) -> Any:
    return mean_loss(squared_errors(y, predicted), weights)


def mean_absolute_error(y: Vector, predicted: Array, weights: Vector | None = None) -> Any:
    return mean_loss(absolute_errors(y, predicted), weights)


def r_squared(y: Vector, predicted: Array, weights: Vector | None = None) -> Any:
    """The share of the variance of ``y`` that the predictions remove; negative if they add to it."""
    variance = mean_loss((y - mean_loss(y, weights)) ** 2, weights)
    return 1 - _ratio(mean_squared_error(y, predicted, weights), variance)


def squared_correlation(y: Vector, predicted: Array, weights: Vector | None = None) -> Any:
    """The R squared of the predictions after the best linear recalibration; NaN if either is constant."""
    # Subtracting the first row makes the deviations of a constant exactly 0.
    u, v = _by_row(y - y[0], predicted.ndim), predicted - predicted[0]
    u, v = u - mean_loss(u, weights), v - mean_loss(v, weights)
    return _ratio(mean_loss(u * v, weights) ** 2, mean_loss(u * u, weights) * mean_loss(v * v, weights))


@dataclass(frozen=True, eq=False)
class RocCurve:
    """The weight of ``positives`` and of ``negatives`` at each of the distinct ``scores``, which rise.

    High scores speak for the positive class: the direction is never taken from the data. Cut i calls a row
    positive if its score is at least ``scores[i]``, and one more cut, the last, calls none positive.
    """

    scores: Array
    positives: np.ndarray
    negatives: np.ndarray

    @cached_property
    def true_positives(self) -> np.ndarray:
        """At each cut; the first is the weight of all the positives."""
        return _tail_sums(self.positives)

    @cached_property
    def false_positives(self) -> np.ndarray:
        return _tail_sums(self.negatives)

    @cached_property
    def sensitivity(self) -> Any:
        return _ratio(self.true_positives, self.true_positives[0])

    @cached_property
    def specificity(self) -> Any:
        return _ratio(self.false_positives[0] - self.false_positives, self.false_positives[0])

    @cached_property
    def positive_placements(self) -> Any:
        """At each score, the share of the negatives that lie below it. A tie counts half."""
        above = self.false_positives
        return 1 - _ratio(above[1:] + above[:-1], 2 * above[0])

    @cached_property
    def negative_placements(self) -> Any:
        """At each score, the share of the positives that lie above it. A tie counts half."""
        above = self.true_positives
        return _ratio(above[1:] + above[:-1], 2 * above[0])

    @cached_property
    def area(self) -> Any:
        """The chance that a positive outscores a negative. A tie counts half."""
        above = self.false_positives
        twice_wrong = _inner(self.positives, above[1:]) + _inner(self.positives, above[:-1])
        twice_all = 2 * above[0] * self.positives.sum(axis=0)
        return _ratio(twice_all - twice_wrong, twice_all)

    @property
    def area_variance(self) -> Any:
        """DeLong, DeLong and Clarke-Pearson's (1988) estimate, with the weights taken as counts."""
        m, n = self.true_positives[0], self.false_positives[0]
        among_positives = _spread(self.positives, self.false_positives, 1 - self.area)
        among_negatives = _spread(self.negatives, self.true_positives, self.area)
        return _ratio(among_positives, m * (m - 1)) + _ratio(among_negatives, n * (n - 1))

    @property
    def confusion(self) -> ConfusionCounts:
        """The table at each cut, with the positives as class 0."""
        hits, alarms = self.true_positives, self.false_positives
        return ConfusionCounts.of_two(hits, alarms, hits[0], alarms[0])

    def reversed(self) -> "RocCurve":
        """The curve of the negated scores."""
        return RocCurve(-self.scores[::-1], self.positives[::-1], self.negatives[::-1])

    def mirrored(self) -> "RocCurve":
        """The same rules with the classes exchanged, so that sensitivity and specificity change places."""
        return RocCurve(-self.scores[::-1], self.negatives[::-1], self.positives[::-1])

    def sensitivity_at(self, specificity: float) -> Any:
        """The highest sensitivity at a specificity, on the straight lines between the cuts."""
        x, y = self.specificity, self.sensitivity
        after = np.count_nonzero(x < specificity - SAME_RATE, axis=0, keepdims=True)
        ends = after, np.maximum(after - 1, 0)
        x1, x0, y1, y0 = (np.take_along_axis(values, end, axis=0)[0] for values in (x, y) for end in ends)
        share = np.where(x1 > specificity + SAME_RATE, _ratio(x1 - specificity, x1 - x0), 0)
        return y1 + share * (y0 - y1)

    def partial_area(self, low: float, high: float) -> Any:
        """The area under the curve between two specificities."""
        x, y = self.specificity, self.sensitivity
        inside, widths = x.clip(low, high), np.diff(x, axis=0)
        slopes = np.diff(y, axis=0) / np.where(widths > 0, widths, 1)
        heights = y[:-1] + slopes * ((inside[1:] + inside[:-1]) / 2 - x[:-1])
        return _inner(np.diff(inside, axis=0), heights)


def roc_curve(positive: Mask | Vector, scores: Array, weights: Vector | None = None) -> RocCurve:
    """Sweep the ``scores``, none of them NaN, in O(n log n) time and O(n) memory.

    ``positive`` is each row's truth, or its proportion of positives. With several columns of scores, each
    column of the curve is padded to the longest with infinite scores of no weight.
    """
    if weights is None and positive.dtype == bool and scores.ndim == 1:
        is_positive, scores = np.asarray(positive, dtype=bool), np.asarray(scores, dtype=float)
        return _merged_curve(scores.compress(is_positive), scores.compress(~is_positive))
    return _ranked_curve(positive, *dense_ranks(scores), weights)


def auc(positive: Mask | Vector, scores: Array, weights: Vector | None = None) -> Any:
    """The area under `roc_curve`."""
    return roc_curve(positive, scores, weights).area


def placements(positive: Mask, scores: Vector, weights: Vector | None = None) -> Vector:
    """DeLong's placement value of each row: the share of the other class that it is rightly ordered with.

    Their mean in either class is the AUC, and their covariances give those of AUCs on the same rows.
    """
    distinct, ranks = dense_ranks(scores)
    curve = _ranked_curve(positive, distinct, ranks, weights)
    return np.where(positive, curve.positive_placements[ranks], curve.negative_placements[ranks])


def multiclass_auc(truth: Positions, scores: Array, weights: Vector | None = None) -> Any:
    """Hand and Till's (2001) mean, over ordered pairs of the classes present, of the first one's AUC."""
    members = [np.flatnonzero(truth == k) for k in np.flatnonzero(np.bincount(truth))]
    areas = []
    for first, second in itertools.permutations(members, 2):
        rows = np.concatenate([first, second])
        values, positive = scores[..., truth[first[0]]][rows], np.arange(len(rows)) < len(first)
        areas.append(auc(positive, values, None if weights is None else weights[rows]))
    return _ratio(np.sum(areas, axis=0), len(areas))


def class_contrasts(truth: Positions, scores: Array) -> list[tuple[Mask, Array]]:
    """For each class present, its rows and everyone's score for it.

    With `balancing_weights`, the mean of their AUCs is Hand and Till's. Of two classes, one score falls as
    the other rises, so their difference serves for both.
    """
    if scores.shape[-1] == 2:
        return [(truth == 1, scores[..., 1] - scores[..., 0])]
    return [(truth == k, scores[..., k]) for k in np.flatnonzero(np.bincount(truth))]


def balancing_weights(truth: Positions) -> Vector:
    """Weights for the rows that sum to 1 in each class."""
    return 1 / np.bincount(truth)[truth]


def dense_ranks(scores: Array) -> tuple[Array, Positions]:
    """The distinct scores of each column in rising order, and each score's position among them."""
    order = np.argsort(scores, axis=0)
    ordered = np.take_along_axis(scores, order, axis=0)
    ordered_ranks = np.zeros(scores.shape, dtype=np.intp)
    np.cumsum(ordered[1:] != ordered[:-1], axis=0, out=ordered_ranks[1:])
    distinct = np.full((ordered_ranks.max(initial=-1) + 1, *scores.shape[1:]), np.inf)
    np.put_along_axis(distinct, ordered_ranks, ordered, axis=0)
    ranks = np.empty_like(ordered_ranks)
    np.put_along_axis(ranks, order, ordered_ranks, axis=0)
    return distinct, ranks


def _ranked_curve(
    positive: Mask | Vector, distinct: Array, ranks: Positions, weights: Vector | None
) -> RocCurve:
    weights = np.ones(len(ranks)) if weights is None else weights
    shares = weights * positive, weights * (1 - positive)
    return RocCurve(distinct, *(_tally(ranks, len(distinct), share) for share in shares))


def _merged_curve(positives: Vector, negatives: Vector) -> RocCurve:
    """Sorting values is several times quicker than sorting positions. Both arrays are sorted in place."""
    positives.sort()
    negatives.sort()
    scores = np.empty(len(positives) + len(negatives))
    counts = np.empty((2, len(scores)), dtype=np.int64)
    n = merge_classes(positives, negatives, scores, counts[0], counts[1])
    if 2 * n < len(scores):  # a view would hold on to the unused part
        return RocCurve(scores[:n].copy(), *counts[:, :n].copy())
    return RocCurve(scores[:n], *counts[:, :n])


def _spread(weights: np.ndarray, others_above: np.ndarray, mean: Any) -> Any:
    """The weighted sum of squares, about its ``mean``, of the share of the other class above each score."""
    deviations = np.add(others_above[1:], others_above[:-1], dtype=float)
    deviations -= 2 * others_above[0] * mean
    return _ratio(_inner(weights, np.square(deviations, out=deviations)), (2.0 * others_above[0]) ** 2)


def _inner(u: np.ndarray, v: np.ndarray) -> Any:
    return np.einsum("i...,i...->...", u, v)


def _tally(cells: Positions, n_cells: int, weights: Vector | None) -> np.ndarray:
    """`numpy.bincount` of each column."""
    shape = cells.shape[1:]
    width = math.prod(shape)
    flat = (cells.reshape(len(cells), width) * width + np.arange(width)).ravel()
    repeated = None if weights is None else np.repeat(weights, width)
    return np.bincount(flat, repeated, n_cells * width).reshape(n_cells, *shape)


def _tail_sums(values: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(values) + 1, *values.shape[1:]), dtype=values.dtype)
    np.cumsum(values[::-1], axis=0, out=sums[-2::-1])
    return sums


def _of_own_class(truth: Positions, values: Array) -> Array:
    return values[np.arange(len(truth)), ..., truth]


def _by_row(values: np.ndarray, ndim: int) -> np.ndarray:
    return values.reshape(len(values), *(1,) * (ndim - 1))


def _ratio(numerator: Any, denominator: Any) -> Any:
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.true_divide(numerator, denominator)
