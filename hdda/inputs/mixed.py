"""Input for a classifier that takes factors as factors and skips missing values."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Matrix
from hdda.classification.naive_bayes import LevelCodes
from hdda.conditions import quoted, warn
from hdda.formulas.encoding import Encoding
from hdda.formulas.frame import ModelFrame
from hdda.formulas.syntax import names_in
from hdda.formulas.values import Columns
from hdda.frames.columns import Column, Factor, factorize, read_column
from hdda.frames.tables import as_frame, column_names, column_values, index_of, is_table
from hdda.inputs.features import TRANSPOSED, ColumnEncoder, check_values, read_features
from hdda.inputs.labels import Labels, read_labels
from hdda.inputs.training import check_paired, is_formula, read_formula

# A shorter column is copied sooner than it is looked up.
_ROWS_WORTH_SHARING = 2000


@dataclass(frozen=True)
class MixedRows:
    """Rows with their numeric and categorical features apart, each in the order of the columns."""

    numbers: Matrix
    codes: LevelCodes
    index: pd.Index | None


@dataclass(frozen=True, eq=False)
class MixedEncoder:
    """The features that a classifier was trained on.

    Attributes
    ----------
    columns : their number and labels.
    is_numeric : the kind of each.
    factors : the categorical ones, with their levels and no rows.
    encoding : how a formula made them, if one did.
    """

    columns: ColumnEncoder
    is_numeric: Mask
    factors: tuple[Factor, ...] = ()
    encoding: Encoding | None = None

    @cached_property
    def names(self) -> list[str]:
        """The features' names; R's ``V1``, ``V2``, ... for a bare array."""
        return self.columns.names or [f"V{j}" for j in range(1, self.columns.width + 1)]

    def encode(self, newdata: Any, name: str = "newdata") -> MixedRows:
        """New rows. An unseen level is missing, with a warning; so is an absent column, unless all are."""
        if self.encoding is not None:
            table, terms = as_frame(newdata, name), self.encoding.terms
            used = (column for i in terms.predictors for column in names_in(terms.variables[i]))
            model = self.encoding.replay(table, lenient=not set(column_names(table)).isdisjoint(used))
            return self.from_model(model, _predictors(model), name)
        if isinstance(newdata, pd.Series) and self.columns.width > 1:
            newdata = pd.DataFrame([newdata])
        if is_table(newdata):
            newdata = self._with_every_column(as_frame(newdata, name), name)
        if not self.factors:
            rows = self.columns.encode(newdata, name, allow_nan=True)
            return MixedRows(rows.values, _stack([], len(rows.values)), rows.index)
        frame = _as_table(newdata, self.columns.width)
        positions = self.columns.find(frame, name) if is_table(newdata) else None
        if positions is None and frame.shape[1] != self.columns.width:
            hint = f": {TRANSPOSED}" if len(frame) == self.columns.width else ""
            raise ValueError(
                f"{name} has {frame.shape[1]} columns, but the fit has {self.columns.width}{hint}"
            )
        columns = _read_columns(frame, range(frame.shape[1]) if positions is None else positions, self.names)
        return self.assemble(columns, frame.index, len(frame), name)

    def from_model(self, model: ModelFrame, predictors: dict[str, Column], name: str) -> MixedRows:
        """A formula's features. If all are numeric columns as they stand, pandas may spare the copy."""
        whole_and_tall = model.rows is None and model.n_rows >= _ROWS_WORTH_SHARING
        if whole_and_tall and not self.factors and model.data.columns.is_unique:
            positions = model.data.columns.get_indexer(self.columns.columns)
            pairs = zip(predictors.values(), positions.tolist(), strict=True)
            if all(j >= 0 and _is_stored(column, column_values(model.data, j)) for column, j in pairs):
                rows = self.columns.encode(model.data.iloc[:, positions], name, allow_nan=True)
                return MixedRows(rows.values, _stack([], model.n_rows), model.index)
        return self.assemble(predictors.values(), model.index, model.n_rows, name)

    def assemble(self, columns: Iterable[Column], index: pd.Index | None, n: int, name: str) -> MixedRows:
        """Gather one column of ``n`` values for each feature."""
        numbers = np.empty((n, self.columns.width - len(self.factors)), order="F")
        numeric_names: list[str] = []
        codes: list[LevelCodes] = []
        for column, label, numeric in zip(columns, self.names, self.is_numeric, strict=True):
            if numeric:
                numbers[:, len(numeric_names)] = _numbers(column, label)
                numeric_names.append(label)
            else:
                codes.append(_codes(column, self.factors[len(codes)], label))
        if numbers.size:
            check_values(numbers, numeric_names, name, allow_nan=True)
        return MixedRows(numbers, _stack(codes, n), index)

    def _with_every_column(self, frame: pd.DataFrame, name: str) -> pd.DataFrame:
        if self.columns.columns is None or frame.columns.equals(self.columns.columns):
            return frame
        given = set(column_names(frame))
        absent = [label for label in self.names if label not in given]
        if len(absent) in (0, self.columns.width):
            return frame
        warn(f"{name} lacks the columns {quoted(absent)}, which are treated as missing")
        return pd.concat([frame, pd.DataFrame(np.nan, frame.index, absent)], axis=1)


def read_mixed(
    x: Any, y: Any, *, data: Any = None, subset: Any = None, na_action: str = "na.pass"
) -> tuple[MixedRows, Labels, MixedEncoder]:
    """Check ``(x, y)``, or a formula in ``x`` with its table in ``data`` or ``y``. A label may be missing."""
    if is_formula(x):
        model = read_formula(x, y, data, subset=subset, na_action=na_action, drop_unused_levels=False)
        predictors = _predictors(model)
        if not predictors:
            raise ValueError(f"the formula {x} has no features")
        encoder = _encoder(list(predictors.values()), pd.Index(list(predictors)), model.encoding)
        labels = read_labels(model.response, f"the response {model.response_name}", allow_missing=True)
        return encoder.from_model(model, predictors, "data"), labels, encoder
    for argument, given in {
        "data": data,
        "subset": subset,
        "na_action": na_action != "na.pass" or None,
    }.items():
        if given is not None:
            raise TypeError(f"{argument} goes with a formula, but x is not one")
    rows, encoder = _read_features(x)
    check_paired((len(rows.numbers), encoder.columns.width), index_of(x), y, ("x", "y"))
    return rows, read_labels(y, "y", allow_missing=True), encoder


def _read_features(x: Any) -> tuple[MixedRows, MixedEncoder]:
    x = as_frame(x, "x") if is_table(x) else x
    if _holds_only_numbers(x):
        features = read_features(x, "x", allow_nan=True)
        n, p = features.values.shape
        encoder = MixedEncoder(ColumnEncoder(p, features.columns), np.ones(p, dtype=bool))
        return MixedRows(features.values, _stack([], n), features.index), encoder
    frame = _as_table(x, 1)
    if frame.empty:
        raise ValueError("x is empty")
    named = is_table(x)
    columns = _read_columns(frame, range(frame.shape[1]), column_names(frame))
    encoder = _encoder(columns, frame.columns if named else None)
    index = frame.index if named or isinstance(x, pd.Series) else None
    return encoder.assemble(columns, index, len(frame), "x"), encoder


def _holds_only_numbers(x: Any) -> bool:
    """Also true of what is no matrix at all, which the reader of numbers then refuses."""
    if isinstance(x, pd.DataFrame):
        return all(kind.kind in "fiu" for kind in x.dtypes.tolist())
    if isinstance(x, list | tuple):
        return False
    return not hasattr(x, "dtype") or getattr(x.dtype, "kind", "O") in "fiu" or np.ndim(x) not in (1, 2)


def _as_table(x: Any, width: int) -> pd.DataFrame:
    """A matrix of any values as a frame. A vector is one column if ``width`` is 1, and otherwise one row."""
    if isinstance(x, pd.DataFrame | pd.Series | pd.Categorical):
        return x if isinstance(x, pd.DataFrame) else pd.DataFrame(x)
    values = x if isinstance(x, np.ndarray) else np.array(x, dtype=object)
    if values.ndim not in (1, 2):
        raise TypeError(f"the features must be a matrix or data frame, not {type(x).__name__}")
    return pd.DataFrame(values[None] if values.ndim == 1 and width > 1 else values)


def _read_columns(frame: pd.DataFrame, positions: Iterable[int], names: list[str]) -> list[Column]:
    return [
        read_column(column_values(frame, j), name, widen=False)
        for j, name in zip(positions, names, strict=True)
    ]


def _predictors(model: ModelFrame) -> dict[str, Column]:
    terms = model.encoding.terms
    products = [label for label, members in zip(terms.labels, terms.members, strict=True) if len(members) > 1]
    if products:
        raise ValueError(f"naive Bayes cannot handle the interaction terms {quoted(products)}")
    predictors: dict[str, Column] = {}
    for name, column in model.predictors().items():
        if isinstance(column, Columns) and column.values.shape[1] > 1:
            raise ValueError(f"naive Bayes takes one column for each term, but {name} is a matrix")
        predictors[name] = column.values[:, 0] if isinstance(column, Columns) else column
    return predictors


def _is_stored(column: Column, stored: Any) -> bool:
    """Whether a term is the table's own array, and not computed from a column that has its name."""
    return (
        isinstance(stored, np.ndarray)
        and isinstance(column, np.ndarray)
        and np.may_share_memory(column, stored)
    )


def _encoder(
    columns: list[Column], labels: pd.Index | None, encoding: Encoding | None = None
) -> MixedEncoder:
    no_rows = np.empty(0, dtype=np.int32)
    factors = tuple(
        Factor(no_rows, column.levels, column.kind, column.ordered, column.originals)
        for column in columns
        if isinstance(column, Factor)
    )
    is_numeric = np.array([not isinstance(column, Factor) for column in columns])
    return MixedEncoder(ColumnEncoder(len(columns), labels), is_numeric, factors, encoding)


def _numbers(column: Column, name: str) -> Any:
    if not isinstance(column, Factor):
        return column
    if column.counts.any():
        raise TypeError(f"column '{name}' was fitted as numbers, but holds {quoted(column.levels, most=3)}")
    return np.nan


def _codes(column: Column, fitted: Factor, name: str) -> LevelCodes:
    factor = column if isinstance(column, Factor) else factorize(column, name)
    codes, unseen = factor.recode(fitted.levels)
    if unseen and factor is not column and not _has_numbers_as_levels(fitted):
        raise TypeError(
            f"column '{name}' was fitted with the levels {quoted(fitted.levels)}, but holds numbers"
        )
    if unseen:
        warn(f"column '{name}' has the new levels {quoted(unseen)}, which are treated as missing")
    return codes


def _has_numbers_as_levels(factor: Factor) -> bool:
    return factor.kind == "factor" and not any(isinstance(level, str) for level in factor.originals or [""])


def _stack(codes: list[LevelCodes], n: int) -> LevelCodes:
    if not codes:
        return np.empty((0, n), dtype=np.int8)
    stacked = np.array(codes)
    return stacked.astype(np.int32) if stacked.itemsize > 4 else stacked
