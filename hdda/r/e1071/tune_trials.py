"""One trial of `tune`: fit a setting to some rows, and measure its error on others."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Positions
from hdda.conditions import quoted
from hdda.folds import Resample
from hdda.formulas.frame import build_frame
from hdda.frames.columns import Column, Factor, factorize, read_column
from hdda.frames.foreign import unmasked
from hdda.frames.rows import RowPositions
from hdda.frames.tables import as_frame, as_vector, index_of, is_table, snapshot
from hdda.inputs.features import check_paired, is_sparse
from hdda.inputs.labels import read_labels
from hdda.inputs.leakage import check_no_class_lost, check_response_unused
from hdda.metrics import mean_squared_error, mistakes


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows as the user gave them: a ``formula`` with its table as ``x``, or ``x`` and ``y``.

    ``truth`` is the response, and ``complete`` marks the rows that lack neither it nor a feature.
    """

    formula: str | None
    x: Any
    y: Any
    truth: Column
    complete: Mask

    @classmethod
    def of_formula(cls, formula: str, data: Any) -> "Sample":
        frame = build_frame(formula, data, na_action="na.pass", drop_unused_classes=False)
        if frame.response is None or getattr(frame.response, "ndim", 1) > 1:
            raise ValueError(f"the formula {formula} needs one response to the left of ~")
        check_response_unused(frame.encoding.terms)
        complete, used = np.zeros(frame.n_rows, dtype=bool), build_frame(formula, data)
        if isinstance(frame.response, Factor):
            check_no_class_lost(used)
        complete[slice(None) if used.rows is None else used.rows] = True
        return cls(formula, frame.data, None, frame.response, complete)

    @classmethod
    def of_arrays(cls, x: Any, y: Any, names: tuple[str, str]) -> "Sample":
        if is_sparse(x):
            x = x.tocsr()
        elif not isinstance(x, pd.Series):
            x = as_frame(x) if is_table(x) else np.asarray(unmasked(x))
        check_paired(x.shape, index_of(x), y, names)
        truth = read_column(y, names[1])
        y = y if isinstance(y, np.ndarray | pd.Series | pd.Categorical) else pd.Series(as_vector(y)).array
        gaps = False if is_sparse(x) else np.asarray(pd.isna(x)).reshape(len(x), -1).any(axis=1)
        return cls(None, x, y, truth, ~(gaps | _is_missing(truth)))


@dataclass(frozen=True, eq=False)
class Trials:
    """A fitter, its data and fixed ``options``, and how its fits are judged."""

    fitter: Callable[..., Any]
    sample: Sample
    validation: Sample | None
    options: dict[str, Any]
    predict: Callable[[Any, Any], Any]
    error_fun: Callable[[Any, Any], float] | None

    def fit(self, setting: dict[str, Any], rows: Positions | None = None) -> Any:
        """Fit some rows, or all. A fitter that has ``subset`` chooses them, with their weights, as in R."""
        sample, options = self.sample, self.options | setting
        if sample.formula is None:
            rows = np.arange(len(sample.truth)) if rows is None else rows
            return self.fitter(_take(sample.x, rows), _take(sample.y, rows), **options)
        if rows is None:
            return self.fitter(sample.formula, data=snapshot(sample.x), **options)
        if self._takes_subset:
            return self.fitter(
                sample.formula, data=sample.x, subset=RowPositions(rows, len(sample.x)), **options
            )
        return self.fitter(sample.formula, data=_take(sample.x, rows), **options)

    @cached_property
    def _takes_subset(self) -> bool:
        return "subset" in inspect.signature(self.fitter).parameters

    def error(self, trial: tuple[dict[str, Any], Resample]) -> float | None:
        """The error of a setting on one resample. An incomplete row counts only if it gets a prediction.

        None if no row counts.
        """
        setting, resample = trial
        model = self.fit(setting, resample.training)
        tested = self.validation or self.sample
        rows = resample.test if self.validation is None else np.arange(len(tested.truth))
        found = self.predict(model, _take(tested.x, rows))
        found, truth = getattr(found, "class_", found), tested.truth[rows]
        if self.error_fun is None:
            error = _usual_error(truth, found, tested.complete[rows])
        else:
            values = truth.to_pandas() if isinstance(truth, Factor) else truth
            index = index_of(found)
            error = float(self.error_fun(pd.Series(values, index if np.ndim(found) else None), found))
        if error is not None and np.isnan(error):
            raise ValueError("its error is not a number")
        return error


def check_resamples(sample: Sample, resamples: list[Resample], has_validation: bool) -> None:
    """Refuse resamples that leave nothing to learn from, or nothing to test."""
    truth = sample.truth
    if isinstance(truth, Factor):
        read_labels(truth.drop_unused(), "the response", allow_missing=True)
    for number, resample in enumerate(resamples, 1):
        rows = resample.training_rows(len(truth))
        if not len(rows) or not (len(resample.test) or has_validation):
            raise ValueError(f"there are too few rows: resample {number} has none to train on or to test")
        if isinstance(truth, Factor) and np.count_nonzero(counts := truth[rows].counts) < 2:
            lost = [truth.levels[k] for k in np.flatnonzero((counts == 0) & (truth.counts > 0))]
            raise ValueError(
                f"the class {quoted(lost)} is too small for the folds: resample {number} trains on one class"
            )


def _take(values: Any, rows: Positions) -> Any:
    return values.take(rows) if isinstance(values, pd.DataFrame | pd.Series) else values[rows]


def _is_missing(column: Column) -> Mask:
    return column.codes < 0 if isinstance(column, Factor) else np.isnan(column)


def _usual_error(truth: Column, found: Any, complete: Mask) -> float | None:
    predicted = read_column(found, "the predictions")
    if len(predicted) != len(truth):
        raise ValueError(f"there are {len(predicted)} predictions for {len(truth)} rows")
    scored = ~_is_missing(truth) & (complete | ~_is_missing(predicted))
    if not scored.any():
        return None
    if not isinstance(truth, Factor) and not isinstance(predicted, Factor):
        return float(mean_squared_error(truth[scored], predicted[scored]))
    classes = factorize(truth, "the response")
    codes, unseen = factorize(predicted, "the predictions").recode(classes.levels)
    if unseen and isinstance(truth, Factor):
        raise ValueError(
            f"the predictions hold {quoted(unseen, most=3)}, but the classes are {quoted(classes.levels)}: "
            "give a predict_func that returns classes, or an error_fun"
        )
    right = ~mistakes(classes.codes[scored].astype(np.intp), codes[scored].astype(np.intp))
    return 1 - float(right.mean())
