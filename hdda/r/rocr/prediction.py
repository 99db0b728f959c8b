"""ROCR's ``prediction``."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Vector
from hdda.conditions import quoted
from hdda.frames.collation import collation_key
from hdda.frames.columns import Factor
from hdda.frames.foreign import unmasked
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.predictions import (
    check_paired,
    count_columns,
    find_level,
    is_categorical,
    read_classes,
    read_scores,
)
from hdda.metrics import RocCurve, roc_curve
from hdda.printing.printable import Printable


@dataclass(frozen=True, eq=False)
class Run:
    """One set of rows: their scores, their labels with the negative level first, and their curve."""

    scores: Vector
    labels: Factor
    curve: RocCurve

    @property
    def positive(self) -> Mask:
        return np.asarray(self.labels.codes == 1)

    @property
    def cutoffs(self) -> Vector:
        """From calling no row positive to calling all: the reverse of the curve's order."""
        return np.append(np.inf, self.curve.scores[::-1])


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Printable):
    """The result of `prediction`. Each attribute is a list with an entry for each run.

    Attributes
    ----------
    predictions, labels
    cutoffs
        Infinity, then the distinct scores from the highest down. A score at the cutoff counts as positive.
    tp, fp, tn, fn, n_pos_pred, n_neg_pred
        The counts at each cutoff.
    n_pos, n_neg
    """

    _runs: tuple[Run, ...]

    @property
    def predictions(self) -> list[Vector]:
        return [run.scores.copy() for run in self._runs]

    @property
    def labels(self) -> list[pd.Categorical]:
        return [run.labels.to_pandas() for run in self._runs]

    @property
    def cutoffs(self) -> list[Vector]:
        return [run.cutoffs for run in self._runs]

    @property
    def tp(self) -> list[Vector]:
        return [run.curve.true_positives[::-1].astype(float) for run in self._runs]

    @property
    def fp(self) -> list[Vector]:
        return [run.curve.false_positives[::-1].astype(float) for run in self._runs]

    @property
    def tn(self) -> list[Vector]:
        return [fp[-1] - fp for fp in self.fp]

    @property
    def fn(self) -> list[Vector]:
        return [tp[-1] - tp for tp in self.tp]

    @property
    def n_pos(self) -> list[int]:
        return [int(run.curve.true_positives[0]) for run in self._runs]

    @property
    def n_neg(self) -> list[int]:
        return [int(run.curve.false_positives[0]) for run in self._runs]

    @property
    def n_pos_pred(self) -> list[Vector]:
        return [tp + fp for tp, fp in zip(self.tp, self.fp, strict=True)]

    @property
    def n_neg_pred(self) -> list[Vector]:
        return [called[-1] - called for called in self.n_pos_pred]

    def __str__(self) -> str:
        sizes = [len(run.scores) for run in self._runs]
        if len(sizes) == 1:
            return f"A prediction instance\n  with {sizes[0]} data points"
        lengths = "equal" if len(set(sizes)) == 1 else "different"
        return f"A prediction instance\n  with {len(sizes)} cross validation runs ({lengths} lengths)"


def prediction(predictions: Any, labels: Any, label_ordering: Any = None) -> Prediction:
    """Count the true and false positives of a score at every cutoff, as ROCR does, for `performance`.

    Parameters
    ----------
    predictions : vector; or for several runs, a list of vectors or a matrix with a column for each
        High scores speak for the positive class. None may be missing.
    labels : the same
        The true classes, of which there must be two.
    label_ordering : pair, optional
        The negative class, then the positive. By default the greater is positive: by value for numbers, by
        level for an ordered factor, and otherwise by the text of the label.

    Returns
    -------
    Prediction

    Examples
    --------
    >>> prediction([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1]).tp[0].tolist()
    [0.0, 1.0, 1.0, 2.0, 2.0]
    """
    scores, truths = _split_runs(predictions), _split_runs(labels)
    if len(scores) != len(truths):
        raise ValueError(
            f"predictions has {len(scores)} runs (columns), but labels has {len(truths)}: "
            "of a table of probabilities, pass the positive class's column"
        )
    runs = tuple(_read_run(*pair, label_ordering) for pair in zip(scores, truths, strict=True))
    if len({run.labels.levels for run in runs}) > 1:
        raise ValueError("every run must have the same two classes, in the same order")
    return Prediction(runs)


def _split_runs(values: Any) -> list[Any]:
    if isinstance(values, Mapping):
        return list(values.values())
    if is_table(values):
        return [column for _, column in as_frame(values).items()]
    if count_columns(values) > 1:
        return list(np.asarray(unmasked(values)).T)
    is_nested = isinstance(values, list | tuple) and len(values) > 0 and np.ndim(values[0]) > 0
    return list(values) if is_nested else [values]


def _read_run(predictions: Any, labels: Any, ordering: Any) -> Run:
    check_paired(predictions, labels, ("predictions", "labels"))
    truth = read_classes(labels, "labels", "the scores come first, and the true classes second")
    scores = read_scores(predictions, "predictions").copy()
    for missing, name in ((np.isnan(scores), "predictions"), (truth.codes < 0, "labels")):
        if missing.any():
            raise ValueError(f"{name} has missing values, the first at position {missing.argmax()}")
    truth = truth.drop_unused()
    if len(truth.levels) != 2:
        raise ValueError(f"labels must have two classes, but has {len(truth.levels)}: {quoted(truth.levels)}")
    order = [0, 1]
    if ordering is not None:
        order = [find_level(level, truth.levels, "each of label_ordering") for level in ordering]
        if sorted(order) != [0, 1]:
            raise ValueError(
                f"label_ordering must be the negative class, then the positive, not {ordering!r}"
            )
    elif not truth.ordered and is_categorical(labels):
        order.sort(key=lambda k: collation_key(truth.levels[k]))
    truth = replace(truth if order == [0, 1] else truth.with_levels(np.array(order)), ordered=True)
    return Run(scores, truth, roc_curve(truth.codes == 1, scores))
