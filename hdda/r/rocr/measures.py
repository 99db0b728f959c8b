"""ROCR's names for the measures."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hdda import metrics
from hdda._typing import Vector
from hdda.evaluation import score_summaries
from hdda.inputs.arguments import check_count, check_number
from hdda.r.rocr.prediction import Run


@dataclass(frozen=True, eq=False)
class Measure:
    """``compute(cuts, **options)`` gives a value for each cut, or as ``kind`` says.

    The other kinds are a ``"number"``, and the x and y of a ``"curve"`` or of ``"windows"`` along the cutoff.
    """

    title: str
    compute: Callable[..., Any]
    kind: str = "cuts"
    options: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Cuts:
    """A run, and its table at each cut in the order of its curve."""

    run: Run

    @property
    def curve(self) -> metrics.RocCurve:
        return self.run.curve

    @cached_property
    def counts(self) -> metrics.ConfusionCounts:
        return self.curve.confusion

    @property
    def probabilities(self) -> Vector:
        if self.curve.scores[0] < 0 or self.curve.scores[-1] > 1:
            raise ValueError("this measure needs predictions that are probabilities, from 0 to 1")
        return self.run.scores


def _rate(name: str) -> Callable[[Cuts], Vector]:
    return lambda cuts: getattr(cuts.counts, name)[:, 0]


def _false_positive_rate(cuts: Cuts) -> Any:
    return cuts.curve.false_positives / cuts.curve.false_positives[0]


def _called_positive(cuts: Cuts) -> Any:
    called = cuts.curve.true_positives + cuts.curve.false_positives
    return called / called[0]


def _odds_ratio(cuts: Cuts) -> Any:
    (hits, alarms), (misses, rejections) = np.moveaxis(cuts.counts.counts, 0, -1)
    return hits * rejections / (alarms * misses)


def _f_measure(cuts: Cuts, alpha: float = 0.5) -> Any:
    alpha = check_number(alpha, "alpha", 0, 1)
    hits = cuts.curve.true_positives
    values = hits / (alpha * (hits + cuts.curve.false_positives) + (1 - alpha) * hits[0])
    return np.append(values[:-1], np.nan)  # the last cut has no precision


def _cost(cuts: Cuts, cost_fp: float = 1, cost_fn: float = 1) -> Any:
    counts, costs = cuts.counts, (check_number(cost_fp, "cost_fp"), check_number(cost_fn, "cost_fn"))
    return (costs[0] * counts.counts[:, 0, 1] + costs[1] * counts.counts[:, 1, 0]) / counts.total


def _area(cuts: Cuts, fpr_stop: float = 1) -> Any:
    stop = check_number(fpr_stop, "fpr_stop", 0, 1)
    return cuts.curve.area if stop == 1 else cuts.curve.partial_area(1 - stop, 1)


def _hull(cuts: Cuts) -> tuple[Vector, Vector]:
    corners = score_summaries.convex_hull(cuts.curve)
    return _false_positive_rate(cuts)[corners], cuts.curve.sensitivity[corners]


def _calibration(cuts: Cuts, window_size: int = 100) -> tuple[Vector, Vector]:
    size = check_count(window_size, "window_size", 1, len(cuts.run.scores))
    return score_summaries.windowed_calibration(cuts.run.positive, cuts.probabilities, size)


def _cross_entropy(cuts: Cuts) -> Any:
    return (
        metrics.mean_loss(metrics.binomial_deviances(cuts.run.positive.astype(float), cuts.probabilities)) / 2
    )


def _rmse(cuts: Cuts) -> Any:
    return np.sqrt(metrics.mean_squared_error(cuts.run.positive.astype(float), cuts.run.scores))


MEASURES = {
    "cutoff": Measure("Cutoff", lambda cuts: cuts.run.cutoffs[::-1]),
    "acc": Measure("Accuracy", lambda cuts: cuts.counts.accuracy),
    "err": Measure("Error Rate", _cost),
    "fpr": Measure("False positive rate", _false_positive_rate),
    "fall": Measure("Fallout", _false_positive_rate),
    "tpr": Measure("True positive rate", lambda cuts: cuts.curve.sensitivity),
    "rec": Measure("Recall", lambda cuts: cuts.curve.sensitivity),
    "sens": Measure("Sensitivity", lambda cuts: cuts.curve.sensitivity),
    "fnr": Measure("False negative rate", _rate("class_errors")),
    "miss": Measure("Miss", _rate("class_errors")),
    "tnr": Measure("True negative rate", lambda cuts: cuts.curve.specificity),
    "spec": Measure("Specificity", lambda cuts: cuts.curve.specificity),
    "ppv": Measure("Positive predictive value", _rate("precision")),
    "prec": Measure("Precision", _rate("precision")),
    "npv": Measure("Negative predictive value", _rate("negative_predictive_value")),
    "pcfall": Measure("Prediction-conditioned fallout", lambda cuts: 1 - cuts.counts.precision[:, 0]),
    "pcmiss": Measure("Prediction-conditioned miss", lambda cuts: 1 - cuts.counts.precision[:, 1]),
    "rpp": Measure("Rate of positive predictions", _called_positive),
    "rnp": Measure("Rate of negative predictions", lambda cuts: 1 - _called_positive(cuts)),
    "phi": Measure("Phi correlation coefficient", _rate("matthews_correlation")),
    "mat": Measure("Matthews correlation coefficient", _rate("matthews_correlation")),
    "mi": Measure("Mutual information", lambda cuts: cuts.counts.mutual_information),
    "chisq": Measure(
        "Chi-square test statistic",
        lambda cuts: cuts.counts.total * cuts.counts.matthews_correlation[:, 0] ** 2,
    ),
    "odds": Measure("Odds ratio", _odds_ratio),
    "lift": Measure("Lift value", lambda cuts: cuts.curve.sensitivity / _called_positive(cuts)),
    "f": Measure("Precision-Recall F measure", _f_measure, options=("alpha",)),
    "sar": Measure("SAR", lambda cuts: (cuts.counts.accuracy + cuts.curve.area + 1 - _rmse(cuts)) / 3),
    "cost": Measure("Explicit cost", _cost, options=("cost_fp", "cost_fn")),
    "cal": Measure("Calibration error", _calibration, "windows", ("window_size",)),
    "rch": Measure("ROC convex hull", _hull, "curve"),
    "ecost": Measure("Expected cost", lambda cuts: score_summaries.cost_curve(cuts.curve), "curve"),
    "prbe": Measure(
        "Precision/recall break-even point",
        lambda cuts: score_summaries.break_even_points(cuts.curve),
        "curve",
    ),
    "auc": Measure("Area under the ROC curve", _area, "number", ("fpr_stop",)),
    "aucpr": Measure(
        "Area under the Precision/Recall curve",
        lambda cuts: score_summaries.precision_recall_area(cuts.curve),
        "number",
    ),
    "mxe": Measure("Mean cross-entropy", _cross_entropy, "number"),
    "rmse": Measure("Root-mean-square error", _rmse, "number"),
}
