"""Columns of numbers and of factors, read as they are for the rules that treat factors as such."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Positions
from hdda.classification.mixed import LevelCodes, MixedFeatures
from hdda.conditions import quoted, warn
from hdda.frames.columns import Column, Factor, factorize, read_variable
from hdda.frames.dates import Clock, Times
from hdda.frames.foreign import to_pandas, unmasked
from hdda.frames.tables import column_arrays
from hdda.inputs.features import check_values, is_sparse, read_feature


@dataclass(frozen=True, eq=False)
class Variables:
    """The features of a fit before their factors are coded as numbers.

    Attributes
    ----------
    labels : the user's labels, or None for a bare array.
    factors : by position, the levels of each categorical feature, as a factor without rows.
    clocks : by position, how each column of times is counted.
    """

    count: int
    labels: pd.Index | None = None
    factors: dict[int, Factor] = field(default_factory=dict)
    clocks: dict[int, Clock] = field(default_factory=dict)

    @classmethod
    def of(cls, columns: Sequence[Column | Times], labels: pd.Index | None) -> "Variables":
        """Note the kinds and levels of the training columns."""
        factors = {j: column.without_rows() for j, column in enumerate(columns) if isinstance(column, Factor)}
        clocks = {j: column.clock for j, column in enumerate(columns) if isinstance(column, Times)}
        return cls(len(columns), labels, factors, clocks)

    def read(self, table: pd.DataFrame, positions: Positions | None) -> list[Any]:
        """New rows' columns. Numbers that stand for levels keep their own type, and so every digit."""
        wanted = range(self.count) if positions is None else positions.tolist()
        columns = column_arrays(table, wanted, table.columns.tolist())
        return [
            values
            if j in self.factors and values.dtype.kind in "fiuM"
            else read_feature(values, name, j, self.clocks)
            for j, (values, name) in enumerate(zip(columns, self.names, strict=True))
        ]

    @cached_property
    def names(self) -> list[str]:
        """The labels as text; R's ``V1``, ``V2``, ... for a bare array."""
        if self.labels is None:
            return [f"V{j + 1}" for j in range(self.count)]
        return [str(label) for label in self.labels.tolist()]

    @cached_property
    def is_numeric(self) -> Mask:
        """The kind of each feature."""
        numeric = np.ones(self.count, dtype=bool)
        numeric[list(self.factors)] = False
        return numeric

    @cached_property
    def indicator_names(self) -> list[str]:
        """The names of the columns of `MixedFeatures.with_indicators`."""
        numeric = [name for j, name in enumerate(self.names) if j not in self.factors]
        levels = ((self.names[j], factor.levels[1:] or ("",)) for j, factor in self.factors.items())
        return numeric + [name + level for name, later in levels for level in later]

    def gather(
        self, columns: Sequence[Column | Times], n_rows: int, name: str, lenient: bool
    ) -> MixedFeatures:
        """Collect one column for each feature. Unless ``lenient``, nothing may be missing or unseen."""
        numeric = np.flatnonzero(self.is_numeric).tolist()
        numbers = np.empty((n_rows, len(numeric)), order="F")
        for place, j in enumerate(numeric):
            numbers[:, place] = _numbers(columns[j], self.names[j])
        if numbers.size:
            check_values(numbers, [self.names[j] for j in numeric], name, allow_nan=lenient)
        if not self.factors:
            return MixedFeatures.of_numbers(numbers)
        codes = np.array([_codes(columns[j], f, self.names[j], lenient) for j, f in self.factors.items()])
        codes = codes.astype(np.int32) if codes.itemsize > 4 else codes
        return MixedFeatures(
            numbers, codes, self.is_numeric, tuple(len(f.levels) for f in self.factors.values())
        )


def holds_only_numbers(x: Any) -> bool:
    """Whether no column can be a factor. True too of what is no matrix, which is refused as numbers."""
    if isinstance(x, pd.DataFrame):
        return all(kind.kind in "fiu" for kind in x.dtypes.tolist())
    if isinstance(x, list | tuple):
        return False
    if is_sparse(x) or not hasattr(x, "dtype"):
        return True
    return getattr(x.dtype, "kind", "O") in "fiu" or np.ndim(x) not in (1, 2)


def as_table(x: Any, *, vector_as_row: bool = False) -> pd.DataFrame:
    """A matrix of any values as a frame."""
    x = to_pandas(x) if hasattr(type(x), "to_pandas") else unmasked(x)
    if isinstance(x, pd.DataFrame | pd.Series | pd.Categorical):
        return x if isinstance(x, pd.DataFrame) else pd.DataFrame(x)
    values = x if isinstance(x, np.ndarray) else np.array(x, dtype=object)
    if values.ndim not in (1, 2):
        raise TypeError(f"the features must be a matrix or data frame, not {type(x).__name__}")
    return pd.DataFrame(values[None] if values.ndim == 1 and vector_as_row else values)


def read_columns(table: pd.DataFrame, names: list[str]) -> list[Column | Times]:
    """Each column as numbers, times or a factor, whose codes may be pandas' own."""
    columns = column_arrays(table, range(len(names)), table.columns.tolist())
    return [read_variable(column, name, widen=False) for column, name in zip(columns, names, strict=True)]


def _numbers(column: Column | Times, name: str) -> Any:
    if not isinstance(column, Factor):
        return column.values if isinstance(column, Times) else column
    if column.counts.any():
        raise TypeError(f"column '{name}' was fitted as numbers, but holds {quoted(column.levels, most=3)}")
    return np.nan


def _codes(column: Any, fitted: Factor, name: str, lenient: bool) -> LevelCodes:
    factor = column if isinstance(column, Factor) else factorize(column, name)
    codes, unseen = factor.recode(fitted.levels)
    if unseen and factor is not column and not _has_numbers_as_levels(fitted):
        raise TypeError(
            f"column '{name}' was fitted with the levels {quoted(fitted.levels)}, but holds numbers"
        )
    if not lenient and (codes < 0).any():
        raise ValueError(
            f"column '{name}' has {f'the new levels {quoted(unseen)}' if unseen else 'missing values'}"
        )
    if unseen:
        warn(f"column '{name}' has the new levels {quoted(unseen)}, which are treated as missing")
    return codes


def _has_numbers_as_levels(factor: Factor) -> bool:
    return factor.kind == "factor" and not any(isinstance(level, str) for level in factor.originals or [""])
