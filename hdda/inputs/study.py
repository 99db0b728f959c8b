"""Input for a comparison, whose rules may want numbers, factors as such, or the user's own table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix
from hdda.conditions import quoted
from hdda.evaluation.sample import Mixed, Rows, Sample
from hdda.frames.columns import Factor, codes_as_numbers
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.labels import Labels, read_labels
from hdda.inputs.mixed import MixedEncoder, MixedRows, read_mixed
from hdda.inputs.training import Encoder, is_formula, read_training

MOST_LEVELS = 1000


@dataclass(frozen=True)
class StudyEncoder:
    """Prepares rows as the training rows were: by a ``formula``, as ``mixed`` features, or both."""

    formula: Encoder | None
    mixed: MixedEncoder | None

    def encode(self, newdata: Any, name: str) -> tuple[Rows, pd.Index | None]:
        """New rows and their labels. A missing value, or a level not seen before, becomes NaN."""
        if self.formula is not None:
            features = self.formula.encode(newdata, name)
            parts = None if self.mixed is None else self.mixed.encode(newdata, name)
            return self.from_formula(features.values, parts), features.index
        assert self.mixed is not None
        if is_table(newdata):
            newdata = as_frame(newdata, name)
            positions = self.mixed.columns.find(newdata, name)
            newdata = newdata if positions is None else newdata.iloc[:, positions]
        parts = self.mixed.encode(newdata, name)
        return self.from_parts(parts, newdata), parts.index

    def from_formula(self, x: Matrix, parts: MixedRows | None) -> Rows:
        """Rows whose numbers are a model matrix."""
        table = pd.DataFrame(x, columns=self.formula and self.formula.names, copy=False)
        return Rows(x, None if parts is None else self._interleave(parts), table)

    def from_parts(self, parts: MixedRows, given: Any) -> Rows:
        """Rows whose numbers are the numeric columns, then an indicator of each level but the first."""
        mixed, x = self._interleave(parts), parts.numbers
        table = as_frame(given) if is_table(given) else mixed.values
        if len(parts.codes):
            indicators = [
                np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(1, max(count, 2)))
                for codes, count in zip(parts.codes, mixed.n_levels[mixed.n_levels > 0], strict=True)
            ]
            return Rows(np.hstack([x, *indicators]), mixed, table)
        return Rows(x, mixed if np.isnan(x.sum()) else None, table)

    def check_complete(self, rows: Rows, name: str) -> None:
        """Refuse missing values, naming their columns."""
        if not np.isnan(rows.x.sum()):
            return
        source = self.mixed or self.formula
        assert source is not None
        gaps = np.isnan((rows.mixed.values if rows.mixed else rows.x).sum(axis=0))
        names = np.array(source.names, dtype=object)
        raise ValueError(
            f"{name} has missing values in {quoted(names[gaps])}, which only naive_bayes can use: "
            "drop those rows, or fill them inside a scikit-learn pipeline"
        )

    def _interleave(self, parts: MixedRows) -> Mixed:
        assert self.mixed is not None
        numeric = self.mixed.is_numeric
        n_levels = np.zeros(len(numeric), dtype=np.intp)
        if numeric.all():
            return Mixed(parts.numbers, n_levels)
        n_levels[~numeric] = [max(len(factor.levels), 1) for factor in self.mixed.factors]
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
    if is_formula(x):
        return _read_formula(x, y, data)
    parts, labels, mixed = read_mixed(x, y, data=data)
    labels = read_labels(labels.factor, "y")
    numeric = mixed.is_numeric
    for position, factor in zip(np.flatnonzero(~numeric), mixed.factors, strict=True):
        if len(factor.levels) > min(max(len(parts.numbers) // 2, 10), MOST_LEVELS):
            raise ValueError(
                f"column '{mixed.names[position]}' holds {len(factor.levels)} different texts "
                f"({quoted(factor.levels, most=2)}), too many for a factor: drop it, or convert it to numbers"
            )
    encoder = StudyEncoder(None, mixed)
    return StudyData(encoder.from_parts(parts, x), labels, encoder)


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


def _read_formula(formula: str, second: Any, data: Any) -> StudyData:
    read = read_training(formula, second, data=data)
    assert read.frame is not None
    variables = read.frame.predictors().values()
    plain = all(len(members) == 1 for members in read.frame.encoding.terms.members) and all(
        isinstance(variable, np.ndarray | Factor) for variable in variables
    )
    parts = mixed = None
    if plain and any(isinstance(variable, Factor) for variable in variables):
        parts, _, mixed = read_mixed(formula, second, data=data, na_action="na.omit")
    encoder = StudyEncoder(read.encoder, mixed)
    rows = encoder.from_formula(read.x, parts)
    return StudyData(rows, read.labels, encoder, len(read.frame.omitted))
