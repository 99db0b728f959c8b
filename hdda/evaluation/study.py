"""Run every rule on every fold, on this machine or on a cluster."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Mask, Positions
from hdda.classification.posterior import best_class
from hdda.evaluation.rules import Rule
from hdda.evaluation.sample import Rows, Sample, Split
from hdda.folds import Folds
from hdda.parallel import Workers, run_tasks


@dataclass(frozen=True)
class Outcome:
    """How a rule did, on one fold or on all.

    Attributes
    ----------
    wrong : for each row tested, in the order of the folds, whether it was misclassified.
    features : the number of features used, on average over the folds.
    seconds : the time spent fitting and predicting. Work that rules share counts for the first of them.
    failure : why the rule failed, in which case the rest means nothing.
    """

    wrong: Mask
    features: float
    seconds: float
    failure: str | None = None


def run_study(
    sample: Sample,
    rules: Mapping[str, Rule],
    folds: Folds,
    seed: int,
    *,
    n_jobs: int | None = None,
    scheduler: Any = None,
    progress: bool = False,
) -> dict[str, Outcome]:
    """Each rule's outcome over all the folds. It does not depend on where or in what order they run."""
    tasks = [(fold, (seed, number)) for number, fold in enumerate(folds)]
    workers = Workers(n_jobs, scheduler, progress)
    by_fold = run_tasks(
        lambda shared, task: run_fold(*shared, *task), (sample, list(rules.values())), tasks, workers
    )
    return dict(zip(rules, map(_pool, zip(*by_fold, strict=True)), strict=True))


def run_fold(sample: Sample, rules: Sequence[Rule], fold: Positions, seed: tuple[int, ...]) -> list[Outcome]:
    """Train each rule without the rows in ``fold`` and test it on them."""
    split, test = Split(sample, fold, seed), sample.rows.take(fold)
    return [_try_rule(rule, split, test) for rule in rules]


def _try_rule(rule: Rule, split: Split, test: Rows) -> Outcome:
    start = time.perf_counter()
    try:
        fit = rule.fit(split)
        predicted = best_class(fit.scores(test))
        if (predicted < 0).any():
            raise ValueError("its scores are not numbers")
    except Exception as error:  # a rule may be anyone's code, and the other rules' results must survive it
        reason = " ".join(f"{type(error).__name__}: {error}".removeprefix("ValueError: ").split())
        return Outcome(np.empty(0, dtype=bool), np.nan, time.perf_counter() - start, reason)
    wrong = split.present[predicted] != split.sample.labels[split.held_out]
    return Outcome(wrong, fit.n_features, time.perf_counter() - start)


def _pool(outcomes: Sequence[Outcome]) -> Outcome:
    return Outcome(
        np.concatenate([outcome.wrong for outcome in outcomes]),
        float(np.mean([outcome.features for outcome in outcomes])),
        sum(outcome.seconds for outcome in outcomes),
        next((outcome.failure for outcome in outcomes if outcome.failure), None),
    )
