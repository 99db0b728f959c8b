"""From model data to the data of a study, whose rules may want numbers, factors, or the user's own table."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hdda.conditions import quoted
from hdda.evaluation.split import Predictors, StudyData
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.blueprint import Blueprint, Rows
from hdda.inputs.features import find_columns
from hdda.inputs.labels import read_prior
from hdda.inputs.model_data import ModelData, Takes, is_formula
from hdda.inputs.subjects import read_by_subject

MAX_LEVELS = 1000
_NAMES_OF_ROW_NUMBERS = ("X", "Unnamed: 0")  # what R and pandas call the first column of a saved table


def read_for_rules(x: Any, y: Any, data: Any = None, groups: Any = None) -> ModelData:
    """Check ``(x, y)``, which may hold text and missing values, or a formula and its table."""
    takes = Takes(factors=True, missing=not is_formula(x))
    read = read_by_subject(x, y, data=data, groups=groups, takes=takes)
    variables = read.blueprint.variables
    for position, factor in variables.factors.items():
        if len(factor.levels) > min(max(len(read) // 2, 10), MAX_LEVELS):
            raise ValueError(
                f"column '{variables.names[position]}' holds {len(factor.levels)} different texts "
                f"({quoted(factor.levels, most=2)}), too many for a factor: drop it, or convert it to numbers"
            )
    _check_no_row_numbers(read)
    return read


def study_data(read: ModelData, given: Any = None, prior: Any = None) -> StudyData:
    """The rows of a classification. ``given`` is as for `predictors`."""
    labels = read.labels
    prior = None if prior is None else read_prior(prior, labels)
    return StudyData(predictors(read, given), labels.codes, labels.classes.to_numpy(), read.groups, prior)


def predictors(rows: Rows, given: Any = None) -> Predictors:
    """The rows in the forms that rules take. They include a table if the user's own is ``given``."""
    blueprint, x = rows.blueprint, rows.x
    has_factors = blueprint.is_additive and bool(blueprint.variables.factors)
    has_gaps = blueprint.encoding is None and np.isnan(x.sum())
    if given is None:
        table = None
    elif blueprint.encoding is None and is_table(given):
        table = _training_columns(blueprint, given, rows.name)
    else:
        table = x if blueprint.encoding is None else pd.DataFrame(x, columns=blueprint.names, copy=False)
    return Predictors(x, rows.mixed if has_factors or has_gaps else None, table)


def encode(blueprint: Blueprint, newdata: Any, name: str) -> Rows:
    """New rows, which must have every column. A missing value, or a level not seen before, becomes NaN."""
    if blueprint.encoding is None and is_table(newdata):
        newdata = _training_columns(blueprint, newdata, name)
    return blueprint.encode(newdata, name)


def check_complete(rows: Rows) -> None:
    """Refuse missing values, naming their columns."""
    if not np.isnan(rows.x.sum()):
        return
    if rows.blueprint.is_additive:
        names, mixed = rows.blueprint.variables.names, rows.mixed
        gaps: Any = np.empty(len(names), dtype=bool)
        gaps[mixed.is_numeric] = np.isnan(mixed.numbers).any(axis=0)
        gaps[~mixed.is_numeric] = (mixed.codes < 0).any(axis=1)
    else:
        names, gaps = rows.blueprint.names_or("V"), np.isnan(rows.x).any(axis=0)
    raise ValueError(
        f"{rows.name} has missing values in {quoted(np.array(names, dtype=object)[gaps])}, which only "
        "naive_bayes can use: drop those rows, or fill them inside a scikit-learn pipeline"
    )


def stack_predictors(first: Predictors, second: Predictors) -> Predictors:
    """Two sets of rows from one blueprint, one after the other."""
    x, mixed, table = np.vstack([first.x, second.x]), first.mixed or second.mixed, None
    if first.mixed and second.mixed:
        numbers = np.vstack([first.mixed.numbers, second.mixed.numbers])
        mixed = replace(
            first.mixed, numbers=numbers, codes=np.hstack([first.mixed.codes, second.mixed.codes])
        )
    elif mixed:
        mixed = mixed.of_numbers(x)
    if isinstance(first.table, pd.DataFrame):
        below = pd.DataFrame(second.table).set_axis(first.table.columns, axis=1)
        table = pd.concat([first.table, below], ignore_index=True)
    elif first.table is not None:
        table = x
    return Predictors(x, mixed, table)


def _check_no_row_numbers(read: ModelData) -> None:
    """Refuse the row numbers that a saved table brings along."""
    columns = read.blueprint.columns
    if columns is not None and columns[0] in _NAMES_OF_ROW_NUMBERS:
        values = np.sort(read.x[:, 0])
        if np.array_equal(values, values[0] + np.arange(len(values))):
            raise ValueError(
                f"column '{columns[0]}' only numbers the rows: drop it, or rename it if it is a feature"
            )


def _training_columns(blueprint: Blueprint, table: Any, name: str) -> pd.DataFrame:
    frame = as_frame(table, name)
    positions = find_columns(blueprint.variables.labels, frame, name)
    return frame if positions is None else frame.iloc[:, positions]
