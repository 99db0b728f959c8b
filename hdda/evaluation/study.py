"""Train every rule on every resample, and keep what it says of the held-out rows."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Positions
from hdda.evaluation.split import Predictions, Predictors, Rule, Split, StudyData
from hdda.folds import Resample
from hdda.parallel import Workers, run_tasks


@dataclass(frozen=True, eq=False)
class Outcome:
    """How a rule did.

    Attributes
    ----------
    predictions : those of each resample's test rows. A class without training rows scores minus infinity.
    features : the number of features used, on average over the resamples.
    seconds : the time spent fitting and predicting. Work that rules share counts for the first of them.
    failure : why the rule failed on some resample, in which case it has no predictions.
    """

    predictions: list[Predictions]
    features: Any
    seconds: float
    failure: str | None = None


def run_study(
    data: StudyData,
    rules: Mapping[Any, Rule],
    resamples: Sequence[Resample],
    seed: int,
    workers: Workers | None = None,
) -> dict[Any, Outcome]:
    """Each rule's outcome. It does not depend on where or in what order the resamples are run."""
    tasks = [(resample, (seed, number)) for number, resample in enumerate(resamples)]
    by_resample = run_tasks(_run_resample, (data, list(rules.values())), tasks, workers)
    return dict(zip(rules, map(_pool, zip(*by_resample, strict=True)), strict=True))


def _run_resample(
    shared: tuple[StudyData, list[Rule]], task: tuple[Resample, tuple[int, int]]
) -> list[Outcome]:
    data, rules = shared
    split = Split(data, *task)
    test = data.predictors.take(split.resample.test)
    return [_try_rule(rule, split, test) for rule in rules]


def _try_rule(rule: Rule, split: Split, test: Predictors) -> Outcome:
    start = time.perf_counter()
    try:
        fit = rule.fit(split)
        predictions = fit.predict(test)
        if split.data.classes is not None:
            predictions = in_study_classes(predictions, split.present, len(split.data.classes))
    except Exception as error:  # a rule may be anyone's code, and the other rules' results must survive it
        return Outcome([], np.nan, time.perf_counter() - start, failure_reason(error))
    return Outcome([predictions], fit.n_features, time.perf_counter() - start)


def failure_reason(error: Exception) -> str:
    """What went wrong in a fit, on one line."""
    return " ".join(f"{type(error).__name__}: {error}".removeprefix("ValueError: ").split())


def in_study_classes(found: Predictions, present: Positions, n_classes: int) -> Predictions:
    """Check a rule's predictions, and number their classes as the study does."""
    if (found.values < 0).any() or (found.scores is not None and np.isnan(found.scores).any()):
        raise ValueError("its scores are not numbers")
    if len(present) == n_classes:
        return found
    scores = None
    if found.scores is not None:
        scores = np.full((*found.values.shape, n_classes), -np.inf)
        scores[..., present] = found.scores
    return Predictions(present[found.values], scores, found.are_posteriors)


def _pool(outcomes: Sequence[Outcome]) -> Outcome:
    seconds = sum(outcome.seconds for outcome in outcomes)
    if failure := next((outcome.failure for outcome in outcomes if outcome.failure), None):
        return Outcome([], np.nan, seconds, failure)
    features = np.mean([outcome.features for outcome in outcomes], axis=0)
    return Outcome([outcome.predictions[0] for outcome in outcomes], features, seconds)
