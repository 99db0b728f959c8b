"""A user's features as a checked matrix of numbers, and new rows matched to the training columns."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._core.scan import largest_magnitudes
from hdda._core.threads import thread_count
from hdda._typing import Matrix, Positions, Vector
from hdda.conditions import quoted
from hdda.frames.columns import Factor, codes_as_numbers, read_column
from hdda.frames.tables import as_frame, column_names, column_values, is_table

# Squares of anything larger leave no room to be summed.
LARGEST_VALUE = 1e152
TRANSPOSED = "samples go in rows and features in columns, so it may need to be transposed"


@dataclass(frozen=True)
class Features:
    """Rows of numbers, with the labels they came with.

    Attributes
    ----------
    values : (n, p) float64, C- or Fortran-contiguous. It may be the user's own memory: never write to it,
        and copy what a fit keeps.
    columns, index : the user's labels, or None for a bare array.
    """

    values: Matrix
    columns: pd.Index | None = None
    index: pd.Index | None = None


@dataclass(frozen=True)
class ColumnEncoder:
    """The columns that a classifier was trained on; ``columns`` is None if they had no names."""

    width: int
    columns: pd.Index | None = None

    @cached_property
    def names(self) -> list[str] | None:
        """The column names as text, or None."""
        return None if self.columns is None else [str(name) for name in self.columns.tolist()]

    def encode(self, newdata: Any, name: str = "newdata", *, allow_nan: bool = False) -> Features:
        """New rows, with columns matched by name where both sides have names and otherwise by position.

        A vector is one row, or one column if there is only one feature.
        """
        if isinstance(newdata, pd.Series) and self.width > 1:
            newdata = newdata.to_frame().T.infer_objects()
        if not is_table(newdata):
            rows = _as_matrix(newdata, name, vector_as_row=self.width > 1)
        else:
            frame = as_frame(newdata, name)
            positions = self.find(frame, name)
            rows = _frame_features(frame if positions is None else frame.iloc[:, positions], name)
        n, p = rows.values.shape
        if p != self.width:
            hint = f": {TRANSPOSED}" if n == self.width else ""
            raise ValueError(f"{name} has {p} columns, but the fit has {self.width}{hint}")
        check_values(rows.values, self.columns, name, allow_nan=allow_nan)
        return rows

    def find(self, frame: pd.DataFrame, name: str) -> Positions | None:
        """Where the training columns are in ``frame``, or None if position settles it."""
        if self.names is None or frame.columns.equals(self.columns):
            return None
        wanted, given = self.names, column_names(frame)
        known, place = set(wanted), dict(zip(given, range(len(given)), strict=True))
        absent = [label for label in wanted if label not in place]
        if absent:
            hint = f": {TRANSPOSED}" if frame.index.equals(self.columns) else ""
            raise ValueError(f"{name} lacks the columns {quoted(absent)}{hint}")
        used = [j for j, label in enumerate(given) if label in known]
        if len(used) == len(known) == len(wanted):
            return np.array([place[label] for label in wanted])
        found = [given[j] for j in used]
        if found != wanted:
            repeated = [label for label, times in (Counter(wanted) | Counter(found)).items() if times > 1]
            raise ValueError(
                f"the names {quoted(repeated)} are repeated, so {name} must hold the training "
                "columns once each and in their order"
            )
        return np.array(used)


def read_features(x: Any, name: str = "x", *, allow_nan: bool = False) -> Features:
    """A frame or array of numbers with at least one row and column, without a copy where possible.

    Logical columns count as 0 and 1. Text, factors, infinities and (unless allowed) missing values are
    refused, naming the column. A vector is one feature.
    """
    if isinstance(x, pd.Series):
        features = Features(_frame_features(x.to_frame(), name).values, None, x.index)
    else:
        features = _frame_features(as_frame(x, name), name) if is_table(x) else _as_matrix(x, name)
    if 0 in features.values.shape:
        raise ValueError(f"{name} is empty: it has no {'columns' if len(features.values) else 'rows'}")
    check_values(features.values, features.columns, name, allow_nan=allow_nan)
    return features


def check_values(values: Matrix, columns: Any, name: str, *, allow_nan: bool = False) -> None:
    """Refuse NaN (unless allowed), infinities and values too large to square, naming their columns."""
    runs = values.T if values.flags.f_contiguous else values
    if runs.flags.c_contiguous and runs.shape[1] < 256:
        pieces = np.split(runs.reshape(-1), [runs.size - runs.size % 16])
        largest = np.append(_largest(pieces[0].reshape(16, -1)), np.abs(pieces[1]))
    else:
        largest = _largest(runs)
    if largest.max(initial=0) <= LARGEST_VALUE:
        return
    extreme = np.fmax(np.fmax.reduce(values, axis=0), -np.fmin.reduce(values, axis=0))
    faults = {
        "infinite values": np.isinf(extreme),
        f"values beyond ±{LARGEST_VALUE:g}, which need rescaling,": extreme > LARGEST_VALUE,
    }
    if not allow_nan:
        faults["missing values (NaN)"] = np.isnan(values).any(axis=0)
    for fault, found in faults.items():
        if found.any():
            raise ValueError(f"{name} has {fault} in {describe_columns(np.flatnonzero(found), columns)}")


def describe_columns(positions: Positions, columns: Any) -> str:
    """Columns for a message: by name if ``columns`` has their names, otherwise by position."""
    noun = "column" if len(positions) == 1 else "columns"
    if columns is None:
        return f"{noun} {quoted(positions).replace(chr(39), '')} (counting from 0)"
    return f"{noun} {quoted(columns[j] for j in positions)}"


def _largest(runs: Matrix) -> Vector:
    out = np.zeros(len(runs))
    largest_magnitudes(runs, out, thread_count(runs.size / 4))
    return out


def _as_matrix(x: Any, name: str, vector_as_row: bool = False) -> Features:
    if hasattr(x, "tocsr"):
        raise TypeError(f"{name} is a SciPy sparse matrix, which hdda does not take: pass {name}.toarray()")
    try:
        values = np.asarray(np.ma.filled(x.astype(float), np.nan) if isinstance(x, np.ma.MaskedArray) else x)
    except ValueError:
        raise ValueError(f"{name} must be a matrix, with rows of one length") from None
    if values.ndim == 1:
        values = values[None, :] if vector_as_row else values[:, None]
    if values.ndim != 2:
        what = type(x).__name__ if values.ndim == 0 else f"an array of shape {values.shape}"
        raise TypeError(f"{name} must be a matrix or data frame, not {what}")
    if values.dtype.kind not in "fiub":
        return Features(_frame_features(pd.DataFrame(values), name).values)
    return Features(_contiguous(values))


def _frame_features(frame: pd.DataFrame, name: str) -> Features:
    # pandas' default labels 0, 1, 2, ... are kept as names, so that reordering them is still noticed.
    if all(isinstance(kind, np.dtype) and kind.kind in "fiub" for kind in set(frame.dtypes.tolist())):
        return Features(_contiguous(frame.to_numpy(dtype=np.float64)), frame.columns, frame.index)
    values = np.empty(frame.shape, order="F")
    for j, label in enumerate(frame.columns):
        column = read_column(column_values(frame, j), str(label))
        if isinstance(column, Factor) and column.kind != "logical":
            raise TypeError(
                f"column '{label}' of {name} holds {'text' if column.kind == 'text' else 'a factor'} "
                f"({quoted(column.levels, most=3)}), not numbers: convert it, or use a formula"
            )
        values[:, j] = codes_as_numbers(column.codes) if isinstance(column, Factor) else column
    return Features(values, frame.columns, frame.index)


def _contiguous(values: Any) -> Matrix:
    ready = values.dtype == np.float64 and values.flags.aligned and values.flags.forc
    return values if ready else np.array(values, dtype=np.float64)
