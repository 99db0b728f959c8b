"""Input for a comparison, whose rules may want numbers, factors as such, or the user's own table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda.classification.mixed import MixedFeatures
from hdda.conditions import quoted
from hdda.evaluation.sample import Mixed, Rows, Sample
from hdda.frames.columns import codes_as_numbers
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.blueprint import Blueprint, Rows as EncodedRows
from hdda.inputs.features import find_columns
from hdda.inputs.labels import Labels
from hdda.inputs.model_data import Takes, is_formula, model_data

MOST_LEVELS = 1000


@dataclass(frozen=True)
class StudyEncoder:
    """Prepares rows as the training rows were."""

    blueprint: Blueprint

    def encode(self, newdata: Any, name: str) -> tuple[Rows, pd.Index | None]:
        """New rows and their labels. A missing value, or a level not seen before, becomes NaN."""
        if self.blueprint.encoding is None and is_table(newdata):
            newdata = as_frame(newdata, name)
            positions = find_columns(self.blueprint.variables.labels, newdata, name)
            newdata = newdata if positions is None else newdata.iloc[:, positions]
        encoded = self.blueprint.encode(newdata, name)
        return self.in_every_form(encoded, newdata), encoded.index

    def in_every_form(self, encoded: EncodedRows, given: Any) -> Rows:
        """The rows as numbers, with their factors, and as a table."""
        blueprint, x = self.blueprint, encoded.x
        has_factors = blueprint.is_additive and bool(blueprint.variables.factors)
        if blueprint.encoding is not None:
            table = pd.DataFrame(x, columns=blueprint.names, copy=False)
            return Rows(x, _interleave(encoded.mixed) if has_factors else None, table)
        mixed = _interleave(encoded.mixed)
        table = as_frame(given) if is_table(given) else mixed.values
        return Rows(x, mixed if has_factors or np.isnan(x.sum()) else None, table)

    def check_complete(self, rows: Rows, name: str) -> None:
        """Refuse missing values, naming their columns."""
        if not np.isnan(rows.x.sum()):
            return
        source = self.blueprint.variables if rows.mixed else self.blueprint
        gaps = np.isnan((rows.mixed.values if rows.mixed else rows.x).sum(axis=0))
        names = np.array(source.names, dtype=object)
        raise ValueError(
            f"{name} has missing values in {quoted(names[gaps])}, which only naive_bayes can use: "
            "drop those rows, or fill them inside a scikit-learn pipeline"
        )


def _interleave(parts: MixedFeatures) -> Mixed:
    numeric = parts.is_numeric
    n_levels = np.zeros(len(numeric), dtype=np.intp)
    if numeric.all():
        return Mixed(parts.numbers, n_levels)
    n_levels[~numeric] = np.maximum(parts.n_levels, 1)
    values = np.empty((len(parts.numbers), len(numeric)))
    values[:, numeric] = parts.numbers
    values[:, ~numeric] = codes_as_numbers(parts.codes).T
    return Mixed(values, n_levels)


@dataclass(frozen=True)
class StudyData:
    """Checked rows and their classes, and the number of incomplete rows that a formula ``omitted``."""

    rows: Rows
    labels: Labels
    encoder: StudyEncoder
    omitted: int = 0

    @property
    def sample(self) -> Sample:
        """The same, as the rules take it."""
        return Sample(self.rows, self.labels.codes, self.labels.classes.to_numpy())


def read_study(x: Any, y: Any, data: Any = None) -> StudyData:
    """Check ``(x, y)``, which may hold text and missing values, or a formula and its table."""
    read = model_data(x, y, data=data, takes=Takes(factors=True, missing=not is_formula(x)))
    variables = read.blueprint.variables
    for position, factor in variables.factors.items() if read.frame is None else ():
        if len(factor.levels) > min(max(len(read) // 2, 10), MOST_LEVELS):
            raise ValueError(
                f"column '{variables.names[position]}' holds {len(factor.levels)} different texts "
                f"({quoted(factor.levels, most=2)}), too many for a factor: drop it, or convert it to numbers"
            )
    encoder, omitted = StudyEncoder(read.blueprint), 0 if read.frame is None else len(read.frame.omitted)
    return StudyData(encoder.in_every_form(read, x), read.labels, encoder, omitted)


def refuse_giveaways(read: StudyData, x: Any, y: Any) -> None:
    """Refuse the classes themselves as a feature, and the row numbers that a saved table brings along."""
    name = y.name if isinstance(y, pd.Series) else None
    if isinstance(x, pd.DataFrame) and name in x and np.array_equal(x[name].astype(str), y.astype(str)):
        raise ValueError(f"x holds the classes themselves, in column '{name}': drop it")
    table = read.rows.table
    if isinstance(table, pd.DataFrame) and (first := table.columns[0]) in ("X", "Unnamed: 0"):
        values = table.iloc[:, 0]
        if values.dtype.kind in "iuf" and np.array_equal(
            np.sort(values), values.min() + np.arange(len(values))
        ):
            raise ValueError(
                f"column '{first}' only numbers the rows: drop it, or rename it if it is a feature"
            )


def stack_rows(first: Rows, second: Rows) -> Rows:
    """Two sets of rows from one encoder, one after the other."""
    x = np.vstack([first.x, second.x])
    mixed = first.mixed or second.mixed
    if mixed is not None:
        parts = [rows.mixed.values if rows.mixed else rows.x for rows in (first, second)]
        mixed = Mixed(np.vstack(parts), mixed.n_levels)
    if not isinstance(first.table, pd.DataFrame):
        return Rows(x, mixed, mixed.values if mixed else x)
    below = pd.DataFrame(second.table).set_axis(first.table.columns, axis=1)
    return Rows(x, mixed, pd.concat([first.table, below], ignore_index=True))
