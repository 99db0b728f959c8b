"""From `compare`'s ``folds``, ``repeats``, ``test`` and ``groups`` to the rows that each fit is tested on."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Positions
from hdda.conditions import quoted, warn
from hdda.evaluation.intervals import independent_size
from hdda.evaluation.sample import Sample
from hdda.folds import Folds, stratified_folds, stratified_holdout
from hdda.frames.columns import factorize
from hdda.frames.tables import index_of
from hdda.inputs.arguments import check_count, check_number
from hdda.inputs.features import check_paired
from hdda.inputs.study import StudyData, stack_rows

DEFAULT_FOLDS = 10
MOST_REPEATS = 1000


@dataclass(frozen=True)
class Plan:
    """The ``folds`` of a ``sample``, in words, and how many independent rows they test."""

    sample: Sample
    folds: Folds
    description: str
    size: float


def plan_tests(
    read: StudyData, x: Any, folds: Any, repeats: Any, test: Any, groups: Any, rng: np.random.Generator
) -> Plan:
    """Check `compare`'s arguments of these names, and deal the rows."""
    sample = read.sample
    repeats = None if repeats is None else check_count(repeats, "repeats", 1, MOST_REPEATS)
    if test is not None and folds != DEFAULT_FOLDS:
        raise ValueError("give either folds or test")
    if isinstance(test, tuple | list):
        if repeats not in (None, 1) or groups is not None:
            raise ValueError("repeats and groups have no meaning when the test rows are given")
        joined = _with_test_rows(sample, read, test)
        tested = np.arange(len(sample.labels), len(joined.labels))
        return Plan(joined, [tested], f"Tested on {len(tested):,} separate rows", len(tested))

    subjects = np.arange(len(sample.labels)) if groups is None else _read_groups(groups, read, x)
    classes = sample.labels[np.unique(subjects, return_index=True)[1]]  # that of each subject's first row
    if test is None:
        dealt, description = _cross_validation(classes, check_count(folds, "folds", 2), repeats, rng)
    else:
        share = check_number(test, "test", 0, 1, strict=True)
        dealt, description = _holdout(classes, share, repeats, rng, "rows" if groups is None else "groups")
    if groups is not None:
        dealt = [np.flatnonzero(np.isin(subjects, fold)) for fold in dealt]
        description += f", keeping each of {len(classes):,} groups whole"
    return Plan(
        sample, dealt, description, independent_size(subjects if test is None else subjects[dealt[0]])
    )


def _read_groups(groups: Any, read: StudyData, x: Any) -> Positions:
    """Each row's subject, from 0. A row that has none is its own."""
    if read.omitted:
        raise ValueError(
            f"groups cannot be paired with the rows: drop the {read.omitted} incomplete ones first"
        )
    check_paired(read.rows.x.shape, index_of(x), groups, ("x", "groups"))
    codes = factorize(groups, "groups").codes
    subjects = pd.factorize(np.where(codes < 0, -1 - np.arange(len(codes)), codes))[0]
    if not subjects.any():
        raise ValueError("groups has only one value")
    return np.asarray(subjects)


def _cross_validation(
    labels: Positions, folds: int, repeats: int | None, rng: np.random.Generator
) -> tuple[Folds, str]:
    if folds >= len(labels):
        return stratified_folds(labels, folds, rng), "Leave-one-out cross-validation"
    repeats = repeats or min(math.ceil(500 / len(labels)), 5)
    dealt = [fold for _ in range(repeats) for fold in stratified_folds(labels, folds, rng)]
    return dealt, f"Stratified {folds}-fold cross-validation{_times(repeats)}"


def _holdout(
    labels: Positions, share: float, repeats: int | None, rng: np.random.Generator, units: str
) -> tuple[Folds, str]:
    dealt = [stratified_holdout(labels, share, rng) for _ in range(repeats or 1)]
    if len(dealt[0]) == 0:
        raise ValueError(f"test={share:g} holds out none of the {len(labels)} {units}")
    return dealt, f"Tested on {len(dealt[0]):,} held-out {units}{_times(len(dealt))}"


def _with_test_rows(sample: Sample, read: StudyData, test: Any) -> Sample:
    """The training rows, then the test rows. A class that only these have is numbered last."""
    if len(test) != 2:
        raise ValueError("test must be a share of the rows or a pair (x, y)")
    rows, _ = read.encoder.encode(test[0], "test[0]")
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
    return Sample(stack_rows(sample.rows, rows), np.concatenate([sample.labels, codes]), sample.classes)


def _times(repeats: int) -> str:
    return f", {repeats} repeats" if repeats > 1 else ""
