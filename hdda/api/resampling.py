"""From `compare`'s ``folds``, ``repeats``, ``test`` and ``groups`` to the rows that each fit is tested on."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Positions
from hdda.api.study_data import check_complete, encode, predictors, stack_predictors
from hdda.conditions import quoted, warn
from hdda.evaluation.measures import TestRows
from hdda.evaluation.split import StudyData
from hdda.folds import Resample, even_resamples, stratified_folds, stratified_holdout
from hdda.frames.columns import factorize
from hdda.frames.tables import as_frame, column_names, index_of, is_table
from hdda.inputs.arguments import check_count, check_number
from hdda.inputs.copies import check_new_rows
from hdda.inputs.features import check_paired
from hdda.inputs.model_data import ModelData, read_subjects
from hdda.inputs.subjects import given_table, shared_subject_columns, shared_subjects, with_named_index

DEFAULT_FOLDS = 10
MAX_REPEATS = 1000
MAX_DEFAULT_REPEATS = 5
_PREDICTIONS_WANTED = 500


@dataclass(frozen=True, eq=False)
class Plan:
    """How a study tests its rules.

    Attributes
    ----------
    repeats : the resamples of each repeat.
    row_labels : what the user calls each row of ``data``.
    unseen : the classes that only the test rows have, which are numbered last.
    """

    data: StudyData
    repeats: list[list[Resample]]
    description: str
    row_labels: pd.Index
    cross_validated: bool = False
    unseen: tuple[str, ...] = ()

    @cached_property
    def resamples(self) -> list[Resample]:
        return [resample for repeat in self.repeats for resample in repeat]

    @cached_property
    def tested(self) -> Positions:
        """The row of each prediction."""
        return np.concatenate([resample.test for resample in self.resamples])

    @cached_property
    def tests(self) -> TestRows:
        ends = np.cumsum([sum(len(resample.test) for resample in repeat) for repeat in self.repeats]).tolist()
        repeats = [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]
        rows = self.tested
        return TestRows(self.data.response[rows], _subjects(self.data)[rows], repeats, self.cross_validated)


def cross_validation(
    data: StudyData, read: ModelData, folds: Any, repeats: Any, rng: np.random.Generator
) -> Plan:
    """Stratified folds of whole subjects."""
    folds, repeats = check_count(folds, "folds", 2), _read_repeats(repeats)
    n_subjects = _subjects(data).max() + 1
    if folds >= n_subjects:
        repeats, description = 1, "Leave-one-out cross-validation"
    else:
        repeats = repeats or min(math.ceil(_PREDICTIONS_WANTED / n_subjects), MAX_DEFAULT_REPEATS)
        description = f"Stratified {folds}-fold cross-validation{_times(repeats)}"
    dealt = [stratified_folds(data.response, folds, rng, data.groups) for _ in range(repeats)]
    resamples = [even_resamples(each, data.response, rng, data.groups) for each in dealt]
    return Plan(data, resamples, description + _keeping_whole(data), _row_labels(read), cross_validated=True)


def holdout(data: StudyData, read: ModelData, share: Any, repeats: Any, rng: np.random.Generator) -> Plan:
    """A ``share`` of each class's subjects."""
    share, repeats = check_number(share, "test", 0, 1, strict=True), _read_repeats(repeats) or 1
    dealt = [stratified_holdout(data.response, share, rng, data.groups) for _ in range(repeats)]
    units, subjects = "rows" if data.groups is None else "groups", _subjects(data)
    if len(dealt[0]) == 0:
        raise ValueError(f"test={share:g} holds out none of the {subjects.max() + 1} {units}")
    description = f"Tested on {len(np.unique(subjects[dealt[0]])):,} held-out {units}{_times(repeats)}"
    return Plan(
        data, [[Resample(fold)] for fold in dealt], description + _keeping_whole(data), _row_labels(read)
    )


def separate_test(data: StudyData, read: ModelData, x: Any, groups: Any, test: Any, complete: bool) -> Plan:
    """The training rows, then the rows of ``test``, which must be of other subjects."""
    if len(test) != 2:
        raise ValueError("test must be a share of the rows or a pair (x, y)")
    rows = encode(read.blueprint, test[0], "test[0]")
    if complete:
        check_complete(rows)
    check_paired(rows.x.shape, index_of(test[0]), test[1], ("test[0]", "test[1]"))
    truth, unseen = _read_truth(test[1], read.labels.levels)
    subjects = _test_subjects(read, x, groups, test[0], truth)
    joined = replace(
        data,
        predictors=stack_predictors(
            data.predictors, predictors(rows, None if data.predictors.table is None else test[0])
        ),
        response=np.concatenate([data.response, truth]),
        groups=None if data.groups is None else np.concatenate([data.groups, len(read) + subjects]),
    )
    is_resubstitution = np.array_equal(rows.x, read.x, equal_nan=True)
    if groups is not False and not is_resubstitution:
        remedy = "put each row on one side only, or pass groups=False if they are different samples"
        check_new_rows(joined.predictors.x, joined.response, len(read), remedy)
    labels = _row_labels(read).append(pd.RangeIndex(len(rows)) if rows.index is None else rows.index)
    description = f"Tested on {len(rows):,} separate rows"
    if is_resubstitution:
        description = f"Tested on the {len(rows):,} training rows themselves, which flatters every rule"
    if (n_subjects := subjects.max() + 1) < len(rows):
        description += f", from {n_subjects:,} groups"
    return Plan(joined, [[Resample(len(read) + np.arange(len(rows)))]], description, labels, unseen=unseen)


def _read_truth(y: Any, levels: tuple[str, ...]) -> tuple[Positions, tuple[str, ...]]:
    truth = factorize(y, "test[1]").drop_unused()
    if len(truth) == 0 or (truth.codes < 0).any():
        raise ValueError("test[1] is empty or has missing labels")
    unseen = tuple(truth.recode(levels)[1])
    if len(unseen) == len(truth.levels):
        raise ValueError(f"test[1] has {quoted(unseen)}, but the classes are {quoted(levels)}")
    if unseen:
        warn(f"test[1] has the classes {quoted(unseen)}, which no rule can predict")
    return truth.recode((*levels, *unseen))[0].astype(np.intp), unseen


def _test_subjects(read: ModelData, x: Any, groups: Any, new: Any, truth: Positions) -> Positions:
    """Each test row's subject. Where the tables show it, none may be a training subject too."""
    own = np.arange(len(truth))
    if groups is False or not is_table(new) or (first := given_table(read, x)) is None:
        return own
    second = with_named_index(as_frame(new, "test[0]"))
    first, second = (table.set_axis(column_names(table), axis=1) for table in (first, second))
    name = groups if isinstance(groups, str) else getattr(groups, "name", None)
    if name in first.columns and name in second.columns:
        if not shared_subjects(first[name], second[name]):
            return read_subjects(second[name], least=1)
        shared = [str(name)]
    else:
        shared = shared_subject_columns(first, read.labels.codes, second, truth)
    if shared:
        raise ValueError(
            f"test[0] shares values of {quoted(shared)} with the training rows, which would flatter every "
            "rule: put each subject on one side only, or pass groups=False if they are not the same subjects"
        )
    return own


def _read_repeats(repeats: Any) -> int | None:
    return None if repeats is None else check_count(repeats, "repeats", 1, MAX_REPEATS)


def _subjects(data: StudyData) -> Positions:
    return np.arange(len(data.response)) if data.groups is None else data.groups


def _row_labels(read: ModelData) -> pd.Index:
    return pd.RangeIndex(len(read)) if read.index is None else read.index


def _keeping_whole(data: StudyData) -> str:
    return "" if data.groups is None else f", keeping each of {data.groups.max() + 1:,} groups whole"


def _times(repeats: int) -> str:
    return f", {repeats} repeats" if repeats > 1 else ""
