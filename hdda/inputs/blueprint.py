"""The blueprint: what a fit remembers of its training columns, to encode new rows in the same way."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.mixed import MixedFeatures
from hdda.conditions import quoted, warn
from hdda.formulas.encoding import Encoding
from hdda.formulas.frame import ModelFrame, read_new_rows, replay_frame
from hdda.formulas.syntax import Name, names_in
from hdda.formulas.table import Table
from hdda.formulas.values import Columns
from hdda.frames.columns import Column, Factor
from hdda.frames.tables import as_frame, column_names, is_table, text_index
from hdda.inputs.features import check_paired, check_values, check_width, find_columns, read_numeric_rows
from hdda.inputs.variables import Variables, as_table
from hdda.inputs.vectors import read_finite

# Shorter columns are copied sooner than pandas selects them.
_ROWS_WORTH_SHARING = 10_000


@dataclass(frozen=True, eq=False)
class Rows:
    """Encoded rows. Each form of their features is built when it is first asked for.

    The arrays may be the user's own memory: never write to them, and copy what a fit keeps.

    Attributes
    ----------
    source : the model frame under a formula; otherwise the columns as they were read.
    index : the user's row labels, or None for a bare array.
    name : the argument that held the rows, for errors.
    """

    blueprint: Blueprint
    source: ModelFrame | MixedFeatures
    index: pd.Index | None
    offset: Vector | None
    name: str

    @cached_property
    def x(self) -> Matrix:
        """The features as numbers, with no intercept: C- or Fortran-contiguous, or sparse CSC or CSR.

        Under a formula, an incomplete new row is all NaN.
        """
        if isinstance(self.source, MixedFeatures):
            return self.source.with_indicators()
        values = _model_matrix(self.source)
        check_values(values, self.blueprint.names, self.name, allow_nan=True)
        if self.source.na_action == "na.pass" and np.isnan(values.sum()):
            return np.where(np.isnan(values).any(axis=1, keepdims=True), np.nan, values)
        return values

    @cached_property
    def mixed(self) -> MixedFeatures:
        """The features with factors as factors. A formula's terms must be `Blueprint.is_additive`."""
        if isinstance(self.source, MixedFeatures):
            return self.source
        variables = self.blueprint.variables
        if variables.factors:
            terms, found = self.source.encoding.terms, self.source.variables
            columns = [_as_column(found[terms.texts[members[0]]]) for members in terms.members]
            return variables.gather(columns, self.source.n_rows, self.name, lenient=True)
        values = _model_matrix(self.source)
        check_values(values, variables.names, self.name, allow_nan=True)
        return MixedFeatures.of_numbers(values)

    @property
    def frame(self) -> ModelFrame | None:
        """The model frame, if a formula was given."""
        return self.source if isinstance(self.source, ModelFrame) else None

    def __len__(self) -> int:
        return self.source.n_rows if isinstance(self.source, ModelFrame) else self.source.numbers.shape[0]


class Blueprint(ABC):
    """Turns rows into the features that a model was fitted to. It holds no training row.

    Attributes
    ----------
    encoding : a formula's terms, levels and transforms; None for a fit from ``(x, y)``.
    variables : the features before their factors are coded as numbers.
    columns : the labels of the columns of `Rows.x`, to put on results; None for a bare array.
    width : the number of those columns.
    """

    encoding: Encoding | None
    variables: Variables
    columns: pd.Index | None
    width: int

    @cached_property
    def names(self) -> list[str] | None:
        """The columns' labels as text, or None."""
        return None if self.columns is None else [str(name) for name in self.columns.tolist()]

    def names_or(self, prefix: str) -> list[str]:
        """The columns' names; for a bare array, the ``prefix`` with a number from 1."""
        return [f"{prefix}{j + 1}" for j in range(self.width)] if self.names is None else self.names

    def coefficient_names(self) -> list[str]:
        """The columns' names in a regression, after the intercept's if it has one."""
        return ["(Intercept)", *self.names_or("x")] if self.intercept else self.names_or("x")

    @property
    def intercept(self) -> bool:
        """False if a formula removed the intercept."""
        return self.encoding is None or self.encoding.terms.intercept

    @property
    def is_additive(self) -> bool:
        """Whether each term is one number or one factor, so that `Rows.mixed` exists."""
        return self.encoding is None or not compound_terms(self.encoding)

    def encode(self, newdata: Any, name: str = "newdata", offset: Any = None) -> Rows:
        """New rows, one for each input row. ``offset`` stands in for one that was given as an array."""
        rows = self._encode(newdata, name, offset is not None)
        if offset is None:
            return rows
        check_paired((len(rows),), rows.index, offset, (name, "newoffset"))
        return replace(rows, offset=read_finite(offset, "newoffset"))

    @abstractmethod
    def _encode(self, newdata: Any, name: str, has_offset: bool) -> Rows: ...


@dataclass(frozen=True, eq=False)
class ColumnBlueprint(Blueprint):
    """The columns of ``x``, matched by name where both sides have names and otherwise by position.

    Attributes
    ----------
    lenient : a missing value is let through; so, with a warning, are an unseen level and an absent column.
    sparse : a SciPy sparse matrix is taken.
    """

    variables: Variables
    lenient: bool = False
    sparse: bool = False
    encoding = None

    @cached_property
    def columns(self) -> pd.Index | None:  # type: ignore[override]
        return pd.Index(self.variables.indicator_names) if self.variables.factors else self.variables.labels

    @property
    def width(self) -> int:  # type: ignore[override]
        return len(self.variables.indicator_names) if self.variables.factors else self.variables.count

    def _encode(self, newdata: Any, name: str, has_offset: bool) -> Rows:
        variables, positions = self.variables, None
        if isinstance(newdata, pd.Series) and variables.count > 1:
            newdata = pd.DataFrame([newdata]) if variables.factors else newdata.to_frame().T.infer_objects()
        if is_table(newdata):
            newdata = as_frame(newdata, name)
            newdata = self._with_every_column(newdata, name) if self.lenient else newdata
            positions = find_columns(variables.labels, newdata, name)
        if variables.factors:
            table = as_table(newdata, vector_as_row=variables.count > 1)
            if positions is None:
                check_width(table.shape, variables.count, name)
            mixed = variables.gather(variables.read(table, positions), len(table), name, self.lenient)
            return Rows(self, mixed, table.index, None, name)
        newdata = newdata if positions is None else newdata.iloc[:, positions]
        rows = read_numeric_rows(
            newdata, name, vector_as_row=variables.count > 1, sparse=self.sparse, clocks=variables.clocks
        )
        check_width(rows.values.shape, variables.count, name)
        check_values(rows.values, variables.labels, name, allow_nan=self.lenient)
        return Rows(self, MixedFeatures.of_numbers(rows.values), rows.index, None, name)

    def _with_every_column(self, frame: pd.DataFrame, name: str) -> pd.DataFrame:
        variables = self.variables
        if variables.labels is None or frame.columns.equals(variables.labels):
            return frame
        given = set(column_names(frame))
        absent = [label for label in variables.names if label not in given]
        if len(absent) in (0, variables.count):
            return frame
        warn(f"{name} lacks the columns {quoted(absent)}, which are treated as missing")
        return pd.concat([frame, pd.DataFrame(np.nan, frame.index, absent)], axis=1)


@dataclass(frozen=True, eq=False)
class FormulaBlueprint(Blueprint):
    """A formula's model matrix, less its intercept.

    Attributes
    ----------
    lenient : an unseen level or an absent column is a warning, and counts as missing.
    empty_levels : by factor, the levels that keep their column, as in R, though no training row had them.
    """

    encoding: Encoding
    lenient: bool = False
    empty_levels: dict[str, Positions] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        return self.encoding.column_names[int(self.intercept) :]

    @cached_property
    def columns(self) -> pd.Index:  # type: ignore[override]
        return text_index(self.names)

    @property
    def width(self) -> int:  # type: ignore[override]
        return len(self.encoding.assign) - self.intercept

    @cached_property
    def variables(self) -> Variables:  # type: ignore[override]
        terms, factors = self.encoding.terms, self.encoding.factors
        order = [members[0] for members in terms.members] if self.is_additive else terms.predictors
        levels = {j: factors[terms.texts[i]] for j, i in enumerate(order) if terms.texts[i] in factors}
        return Variables(len(order), pd.Index([terms.names[i] for i in order]), levels)

    def _encode(self, newdata: Any, name: str, has_offset: bool) -> Rows:
        table, encoding = read_new_rows(self.encoding, newdata, name), self.encoding
        if has_offset and encoding.offset is True:
            encoding = replace(encoding, offset=False)
        frame = replay_frame(encoding, table, lenient=self.lenient and self._has_some_column(table))
        for text, levels in self._new_levels(frame):
            raise ValueError(f"factor {text} has new levels {quoted(levels)}")
        return Rows(self, frame, frame.index, frame.offset, name)

    def encode_any_level(self, newdata: Any) -> Rows:
        """Encode new rows, and only warn of `empty_levels`: for a fit that gives their columns no weight."""
        rows = (replace(self, empty_levels={}) if self.empty_levels else self).encode(newdata)
        for text, _ in self._new_levels(rows.source):
            # The same words for every fold of a cross-validation, so that Python shows them once.
            warn(f"factor {text} has levels that no training row had, of which the fit has learnt nothing")
        return rows

    def _new_levels(self, frame: Any) -> Iterator[tuple[str, list[str]]]:
        for text, codes in self.empty_levels.items():
            factor = frame.variables.get(text)
            if isinstance(factor, Factor) and factor.counts[codes].any():
                yield text, [factor.levels[code] for code in codes if factor.counts[code]]

    def _has_some_column(self, table: Table) -> bool:
        terms = self.encoding.terms
        used = (column for i in terms.predictors for column in names_in(terms.variables[i]))
        return bool(table.gathered.matrices) or not table.positions.keys().isdisjoint(used)


def compound_terms(encoding: Encoding) -> list[str]:
    """The labels of the terms that are interactions or matrices."""
    terms = encoding.terms
    return [
        label
        for label, members in zip(terms.labels, terms.members, strict=True)
        if len(members) > 1 or len(encoding.matrices.get(terms.texts[members[0]], ())) > 1
    ]


def _model_matrix(frame: ModelFrame) -> Matrix:
    """The model matrix less its intercept. Plain numeric columns come from pandas, often without a copy."""
    encoding, terms = frame.encoding, frame.encoding.terms
    whole_and_tall = frame.rows is None and frame.n_rows >= _ROWS_WORTH_SHARING
    if whole_and_tall and not encoding.layouts and frame.data.columns.is_unique:
        nodes = [terms.variables[members[0]] for members in terms.members]
        positions = frame.data.columns.get_indexer([n.name if isinstance(n, Name) else None for n in nodes])
        columns = frame.data.iloc[:, positions]
        if (positions >= 0).all() and (columns.dtypes == np.float64).all():
            values = columns.to_numpy()
            return values if values.flags.forc else np.asfortranarray(values)
    return frame.matrix()[:, int(terms.intercept) :]


def _as_column(value: Column | Columns) -> Column:
    return value.values[:, 0] if isinstance(value, Columns) else value
