"""Try every setting on every resample."""

import contextlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hdda import metrics, rng
from hdda._core.threads import thread_count
from hdda._typing import Matrix, Positions
from hdda.evaluation.preprocessing import Recipe
from hdda.evaluation.split import Predictions
from hdda.evaluation.study import failure_reason, in_study_classes
from hdda.folds import Resample
from hdda.parallel import Workers, checkpoint, run_tasks
from hdda.r.caret.control import TrainControl
from hdda.r.caret.methods.base import Options, Request, TrainMethod
from hdda.r.caret.sample import Features, Sample
from hdda.r.caret.settings import Settings
from hdda.r.caret.summaries import Judge


@dataclass(frozen=True, eq=False)
class Plan:
    """What every resample shares. ``rounding`` carries R's choice of sampler to other processes."""

    sample: Sample
    method: TrainMethod
    settings: Settings
    options: Options
    recipe: Recipe | None
    control: TrainControl
    judge: Judge
    rounding: bool

    @cached_property
    def seeded_fits(self) -> list[list[int]]:
        """The settings of each fit that R makes, and so seeds."""
        return self.settings.by_path(None if self.method.elect else self.method.path)

    @cached_property
    def fits(self) -> list[list[int]]:
        """The settings of each fit made here. With ``sampling``, each seed draws other rows to fit."""
        return self.seeded_fits if self.control.sampling else self.settings.by_path(self.method.path)

    def request(self, positions: list[int]) -> Request:
        has_classes, rows = self.sample.classes is not None, [self.settings.rows[i] for i in positions]
        return Request(rows, self.options, has_classes, has_classes and self.control.classProbs)


@dataclass(frozen=True, eq=False)
class Trial:
    """How the settings did on one resample.

    Attributes
    ----------
    failures : by position, why a setting gave no predictions.
    measures : (settings, measures), NaN for a failure.
    counts : (settings, predicted, true) classes.
    predictions : kept only if they are wanted; -1 or NaN for a failure.
    """

    failures: dict[int, str]
    names: tuple[str, ...] = ()
    measures: Matrix | None = None
    counts: np.ndarray | None = None
    predictions: Predictions | None = None


def run_trials(
    plan: Plan, resamples: dict[str, Resample], seeds: np.ndarray, workers: Workers
) -> list[Trial]:
    """``seeds`` has a row for each resample, and a column for each of the plan's ``seeded_fits``."""
    tasks = [
        (name, resample, row.tolist()) for (name, resample), row in zip(resamples.items(), seeds, strict=True)
    ]
    if plan.method.releases_gil and plan.judge.names and not plan.control.verboseIter:
        work = len(tasks) * len(plan.fits) * plan.sample.features.mixed.numbers.size
        workers = replace(workers, threads=thread_count(work))
    return run_tasks(_run_trial, plan, tasks, workers, "resample")


def judge_trial(
    plan: Plan, rows: Positions, found: Predictions, failures: dict[int, str], keep: bool
) -> Trial:
    """Measure the settings that did not fail."""
    n_settings, classes = len(plan.settings), plan.sample.classes
    sound = [position for position in range(n_settings) if position not in failures]
    if not len(sound) or not len(rows):
        return Trial(failures, predictions=found if keep else None)
    usable = found
    if failures:
        usable = Predictions(found.values[:, sound], None if found.scores is None else found.scores[:, sound])
    tables, counts = None, None
    if classes is not None:
        tables = metrics.confusion_counts(plan.sample.response[rows], usable.values, classes.n_classes)
        counts = np.zeros((n_settings, classes.n_classes, classes.n_classes), dtype=np.intp)
        counts[sound] = tables.counts
    names, values = plan.judge.measure(rows, usable, tables)
    measures = np.full((n_settings, len(names)), np.nan)
    measures[sound] = values
    return Trial(failures, names, measures, counts, found if keep else None)


def _run_trial(plan: Plan, task: tuple[str, Resample, list[int]]) -> Trial:
    name, resample, seeds = task
    fold = _Fold(
        plan, resample, {i: seed for fit, seed in zip(plan.seeded_fits, seeds, strict=True) for i in fit}
    )
    for positions in plan.fits if len(resample.test) else ():
        checkpoint()
        _log(plan, "+", name, positions[-1])
        fold.attempt(positions)
        _log(plan, "-", name, positions[-1])
    if plan.control.method == "LOOCV":
        return Trial(fold.failures, predictions=fold.found)
    # A user's summary function may draw.
    with contextlib.nullcontext() if plan.judge.names else rng.side_stream(seeds[0], plan.rounding):
        return judge_trial(
            plan, resample.test, fold.found, fold.failures, plan.control.savePredictions != "none"
        )


class _Fold:
    """One resample's rows, and the predictions and failures of the settings tried so far."""

    def __init__(self, plan: Plan, resample: Resample, seeds: dict[int, int]) -> None:
        self.plan, self.resample, self.seeds = plan, resample, seeds
        self.failures: dict[int, str] = {}
        self._prepared: tuple[Sample, Features] | None = None
        shape, classes = (len(resample.test), len(plan.settings)), plan.sample.classes
        if classes is None:
            self.found = Predictions(np.full(shape, np.nan))
        else:
            scores = np.full((*shape, classes.n_classes), np.nan) if plan.control.classProbs else None
            self.found = Predictions(np.full(shape, -1, np.min_scalar_type(-classes.n_classes)), scores)

    def attempt(self, positions: list[int]) -> None:
        """Make one fit. If a path fails, each of its settings is tried alone."""
        try:
            with rng.side_stream(self.seeds[positions[0]], self.plan.rounding):
                found = self._predict(positions)
        except Exception as error:  # a method may be anyone's code, and the other settings must survive it
            if len(positions) == 1:
                self.failures[positions[0]] = failure_reason(error)
                return
            for position in positions:
                self.attempt([position])
            return
        self.found.values[:, positions] = found.values
        if self.found.scores is not None and found.scores is not None:
            self.found.scores[:, positions] = np.maximum(found.scores, 0)  # an absent class scores -inf

    def _predict(self, positions: list[int]) -> Predictions:
        plan, (training, test) = self.plan, self._prepare()
        found = plan.method.held_out(training, test, plan.request(positions))
        if training.classes is None:
            return found
        if plan.method.elect is not None and found.scores is not None:
            for place, position in enumerate(positions):
                own_stream = rng.side_stream(self.seeds[position], plan.rounding)
                with own_stream if place else contextlib.nullcontext():
                    found.values[:, place] = plan.method.elect(found.scores[:, place])
        return in_study_classes(found, training.present, training.classes.n_classes)

    def _prepare(self) -> tuple[Sample, Features]:
        """The training and test rows, preprocessed once for all the fits that have the same rows."""
        sample, sampling = self.plan.sample, self.plan.control.sampling
        if self._prepared is None or sampling:
            training = sample.take(self.resample.training_rows(len(sample.rows)))
            training = training.prepared(sampling, self.plan.recipe, next(iter(self.seeds.values())))
            self._prepared = training, sample.features.take(self.resample.test).preprocessed(training.steps)
        return self._prepared


def _log(plan: Plan, sign: str, name: str, position: int) -> None:
    if plan.control.verboseIter:
        setting = ", ".join(plan.settings.describe(position, 4)).replace(" = ", "=")
        print(f"{sign} {name}: {setting or 'parameter=none'} ", flush=True)
