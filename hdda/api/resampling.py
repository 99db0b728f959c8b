"""From `compare`'s ``folds``, ``repeats``, ``test`` and ``groups`` to the rows that each fit is tested on."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdda.api.study_data import check_complete, encode, predictors, stack_predictors
from hdda.conditions import quoted, warn
from hdda.evaluation.intervals import independent_size
from hdda.evaluation.split import StudyData
from hdda.folds import Folds, Resample, stratified_folds, stratified_holdout
from hdda.frames.columns import factorize
from hdda.frames.tables import index_of
from hdda.inputs.arguments import check_count, check_number
from hdda.inputs.features import check_paired
from hdda.inputs.model_data import ModelData

DEFAULT_FOLDS = 10
MAX_REPEATS = 1000


@dataclass(frozen=True)
class Plan:
    """The resamples of some ``data``, in words, and how many independent rows they test."""

    data: StudyData
    resamples: list[Resample]
    description: str
    size: float


def deal_tests(data: StudyData, folds: Any, repeats: Any, share: Any, rng: np.random.Generator) -> Plan:
    """Cross-validate, or hold out a ``share`` of the rows."""
    repeats = None if repeats is None else check_count(repeats, "repeats", 1, MAX_REPEATS)
    subjects = np.arange(len(data.response)) if data.groups is None else data.groups
    if share is None:
        dealt, description = _cross_validation(data, check_count(folds, "folds", 2), repeats, rng)
    else:
        dealt, description = _holdout(data, check_number(share, "test", 0, 1, strict=True), repeats, rng)
    if data.groups is not None:
        description += f", keeping each of {subjects.max() + 1:,} groups whole"
    size = independent_size(subjects if share is None else subjects[dealt[0]])
    return Plan(data, [Resample(fold) for fold in dealt], description, size)


def _cross_validation(
    data: StudyData, folds: int, repeats: int | None, rng: np.random.Generator
) -> tuple[Folds, str]:
    n_subjects = len(data.response) if data.groups is None else data.groups.max() + 1
    if folds >= n_subjects:
        return stratified_folds(data.response, folds, rng, data.groups), "Leave-one-out cross-validation"
    repeats = repeats or min(math.ceil(500 / n_subjects), 5)
    dealt = [
        fold for _ in range(repeats) for fold in stratified_folds(data.response, folds, rng, data.groups)
    ]
    return dealt, f"Stratified {folds}-fold cross-validation{_times(repeats)}"


def _holdout(
    data: StudyData, share: float, repeats: int | None, rng: np.random.Generator
) -> tuple[Folds, str]:
    dealt = [stratified_holdout(data.response, share, rng, data.groups) for _ in range(repeats or 1)]
    units = "rows" if data.groups is None else "groups"
    subjects = np.arange(len(data.response)) if data.groups is None else data.groups
    if len(dealt[0]) == 0:
        raise ValueError(f"test={share:g} holds out none of the {subjects.max() + 1} {units}")
    return dealt, f"Tested on {len(np.unique(subjects[dealt[0]])):,} held-out {units}{_times(len(dealt))}"


def separate_test(data: StudyData, read: ModelData, test: Any, complete: bool) -> Plan:
    """The training rows, then the test rows. A class that only these have is numbered last."""
    if len(test) != 2:
        raise ValueError("test must be a share of the rows or a pair (x, y)")
    rows = encode(read.blueprint, test[0], "test[0]")
    if complete:
        check_complete(rows)
    check_paired(rows.x.shape, index_of(test[0]), test[1], ("test[0]", "test[1]"))
    truth = factorize(test[1], "test[1]").drop_unused()
    if len(truth) == 0 or (truth.codes < 0).any():
        raise ValueError("test[1] is empty or has missing labels")
    unseen = truth.recode(read.labels.levels)[1]
    if len(unseen) == len(truth.levels):
        raise ValueError(f"test[1] has {quoted(unseen)}, but the classes are {quoted(read.labels.levels)}")
    if unseen:
        warn(f"test[1] has the classes {quoted(unseen)}, which no rule can predict")
    codes = truth.recode((*read.labels.levels, *unseen))[0]
    new = predictors(rows, None if data.predictors.table is None else test[0])
    joined = replace(
        data,
        predictors=stack_predictors(data.predictors, new),
        response=np.concatenate([data.response, codes]),
    )
    tested = np.arange(len(data.response), len(joined.response))
    return Plan(joined, [Resample(tested)], f"Tested on {len(tested):,} separate rows", len(tested))


def _times(repeats: int) -> str:
    return f", {repeats} repeats" if repeats > 1 else ""
