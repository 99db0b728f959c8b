"""From the trials of `train` to its tables."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Array, Matrix
from hdda.conditions import warn
from hdda.evaluation.split import Predictions
from hdda.folds import Resample
from hdda.printing.tables import PrintedFrame
from hdda.r.caret.settings import Settings
from hdda.r.caret.trials import Plan, Trial, judge_trial

_MAX_FAILURES_SHOWN = 3


@dataclass(frozen=True, eq=False)
class Performance:
    """Each setting's measures.

    Attributes
    ----------
    means, deviations : (settings, measures). Leaving one out pools the rows, and so has no deviations.
    values : (resamples, settings, measures), unless the rows were pooled.
    counts : (resamples, settings, predicted, true), likewise.
    failures : a setting's position, a resample's name, and the reason.
    """

    settings: Settings
    names: tuple[str, ...]
    resample_names: tuple[str, ...] = ()
    means: Matrix | None = None
    deviations: Matrix | None = None
    values: Array | None = None
    counts: Array | None = None
    failures: tuple[tuple[int, str, str], ...] = ()

    def results(self) -> pd.DataFrame:
        """A row for each setting, unless nothing was resampled."""
        if self.means is None:
            return PrintedFrame(dict.fromkeys(self.names, np.empty(0)) | self.settings.columns(slice(0)))
        columns = self.settings.columns(slice(None)) | dict(zip(self.names, self.means.T, strict=True))
        if self.deviations is not None:
            columns |= {
                f"{name}SD": values for name, values in zip(self.names, self.deviations.T, strict=True)
            }
        return PrintedFrame(columns)

    def by_resample(self, position: int | None) -> pd.DataFrame | None:
        """A row for each resample, of one setting or of each."""
        if self.values is None:
            return None
        n_resamples, n_settings, _ = self.values.shape
        values = self.values.reshape(-1, len(self.names)) if position is None else self.values[:, position]
        columns: dict[str, Any] = dict(zip(self.names, values.T, strict=True))
        if position is None:
            columns |= self.settings.columns(np.tile(np.arange(n_settings), n_resamples))
        return PrintedFrame(
            columns | {"Resample": np.repeat(self.resample_names, len(values) // n_resamples)}
        )


def summarise(plan: Plan, resamples: dict[str, Resample], trials: list[Trial]) -> Performance:
    """Average the trials. A resample in which a setting failed is left out of its average, with a warning."""
    settings, names = plan.settings, tuple(resamples)
    failures = tuple(
        (position, name, reason)
        for name, trial in zip(names, trials, strict=True)
        for position, reason in trial.failures.items()
    )
    is_pooled = plan.control.method == "LOOCV"
    if is_pooled:
        rows = np.concatenate([resample.test for resample in resamples.values()])
        found = Predictions.join([trial.predictions for trial in trials if trial.predictions])
        trials = [judge_trial(plan, rows, found, {position: why for position, _, why in failures}, False)]
    measured = next((trial for trial in trials if trial.measures is not None), None)
    if measured is None or measured.measures is None:
        reasons = _describe_failures(settings, failures, len(names))
        raise ValueError(f"every fit failed: {reasons}" if failures else "no resample has any rows to test")
    if any(trial.names not in ((), measured.names) for trial in trials):
        raise ValueError("summaryFunction must return the same measures every time")
    if failures:
        warn(f"model fit failed for {_describe_failures(settings, failures, len(names))}")
    if is_pooled:
        return Performance(settings, measured.names, means=measured.measures, failures=failures)
    nothing = np.full_like(measured.measures, np.nan)
    values = np.array([nothing if trial.measures is None else trial.measures for trial in trials])
    if np.count_nonzero(np.isnan(values).any(axis=2)) > len(failures):
        warn("There were missing values in resampled performance measures.")
    counts = None
    if measured.counts is not None:
        counts = np.array([0 * measured.counts if t.counts is None else t.counts for t in trials])
    means, deviations = _means_and_deviations(values)
    return Performance(settings, measured.names, names, means, deviations, values, counts, failures)


def held_out_table(
    plan: Plan, resamples: dict[str, Resample], trials: list[Trial], positions: list[int]
) -> pd.DataFrame:
    """A row for each of some settings, resample and held-out row, in that order."""
    tests = [resample.test for resample in resamples.values()]
    found = Predictions.join([trial.predictions for trial in trials if trial.predictions])
    rows, values = np.tile(np.concatenate(tests), len(positions)), found.values[:, positions].T.ravel()
    scores = (
        None if found.scores is None else found.scores[:, positions].swapaxes(0, 1).reshape(len(rows), -1)
    )
    columns = plan.judge.held_out_columns(rows, values, scores)
    setting = plan.settings.columns(np.repeat(positions, len(found.values)))
    columns = setting | columns if plan.control.savePredictions == "final" else columns | setting
    if plan.control.method != "LOOCV":
        numbers = np.tile(np.repeat(np.arange(len(tests)), list(map(len, tests))), len(positions))
        columns["Resample"] = pd.Index(list(resamples)).take(numbers)
    return PrintedFrame(columns)


def _means_and_deviations(values: Array) -> tuple[Matrix, Matrix]:
    """Over the resamples that have a value. Extended precision keeps equal means equal, as in R."""
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = (np.nansum(values, axis=0, dtype=np.longdouble) / counts).astype(float)
        return means, np.sqrt(
            np.nansum((values - means) ** 2, axis=0) / np.maximum(counts - 1, 0) + 0 * means
        )


def _describe_failures(
    settings: Settings, failures: tuple[tuple[int, str, str], ...], n_resamples: int
) -> str:
    by_setting: dict[int, list[str]] = {}
    for position, _, reason in failures:
        by_setting.setdefault(position, []).append(reason)
    if len(by_setting) == len(settings) and len({reason for *_, reason in failures}) == 1:
        return f"{len({name for _, name, _ in failures})} of {n_resamples} resamples: {failures[0][2]}"
    parts = [
        f"{', '.join(settings.describe(position)) or 'the method'} in {len(reasons)} of {n_resamples} "
        f"resamples: {reasons[0]}"
        for position, reasons in list(by_setting.items())[:_MAX_FAILURES_SHOWN]
    ]
    more = len(by_setting) - len(parts)
    return "; ".join(parts) + (f"; and {more} more settings" if more else "")
