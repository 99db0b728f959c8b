"""A user's features as a checked matrix of numbers, and the checks that pair it with other arguments."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from hdda._core.scan import is_canonical, largest_magnitudes
from hdda._core.threads import thread_count
from hdda._typing import Matrix, Positions, Vector
from hdda.conditions import quoted
from hdda.frames.columns import Column, Factor, codes_as_numbers, conform_times, read_variable
from hdda.frames.dates import Clock, Times
from hdda.frames.foreign import to_pandas, unmasked
from hdda.frames.tables import as_frame, check_same_index, column_arrays, column_names, is_table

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
    clocks : by position, how each column of times was counted.
    """

    values: Matrix
    columns: pd.Index | None = None
    index: pd.Index | None = None
    clocks: dict[int, Clock] = field(default_factory=dict)


def read_features(x: Any, name: str = "x", *, allow_nan: bool = False, sparse: bool = False) -> Features:
    """A frame or array of numbers with at least one row and column, without a copy where possible.

    Logical columns count as 0 and 1, and dates as days. Text, factors, infinities and (unless allowed)
    missing values are refused, naming the column. A vector is one feature.
    """
    features = read_numeric_rows(x, name, sparse=sparse)
    n, p = features.values.shape
    if not n or not p:
        raise ValueError(f"{name} is empty: it has no {'columns' if n else 'rows'}")
    check_values(features.values, features.columns, name, allow_nan=allow_nan)
    return features


def read_numeric_rows(
    x: Any,
    name: str,
    *,
    vector_as_row: bool = False,
    sparse: bool = False,
    clocks: dict[int, Clock] | None = None,
) -> Features:
    """As `read_features`, with size and values left unchecked. New rows take training's ``clocks``."""
    if hasattr(type(x), "to_pandas"):
        x = to_pandas(x)
    if isinstance(x, pd.Series):
        return replace(_frame_features(x.to_frame(), name, clocks), columns=None)
    if is_table(x):
        return _frame_features(as_frame(x, name), name, clocks)
    if not is_sparse(x):
        return _as_matrix(x, name, vector_as_row, clocks)
    if not sparse:
        raise TypeError(f"{name} is a SciPy sparse matrix, but this model is dense: pass {name}.toarray()")
    return Features(_compressed(x, name))


def is_sparse(x: Any) -> bool:
    """Whether ``x`` is a SciPy sparse matrix, found without importing SciPy's module."""
    return hasattr(type(x), "tocsc")


def find_columns(labels: pd.Index | None, frame: pd.DataFrame, name: str) -> Positions | None:
    """Where the training columns with these ``labels`` are in ``frame``, or None if position settles it."""
    if labels is None or frame.columns.equals(labels):
        return None
    wanted, given = [str(label) for label in labels.tolist()], column_names(frame)
    known, place = set(wanted), dict(zip(given, range(len(given)), strict=True))
    absent = [label for label in wanted if label not in place]
    if absent:
        hint = f": {TRANSPOSED}" if frame.index.equals(labels) else ""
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


def check_width(shape: tuple[int, ...], width: int, name: str) -> None:
    """Refuse new rows that do not have the fit's number of columns."""
    if shape[1] != width:
        hint = f": {TRANSPOSED}" if shape[0] == width else ""
        raise ValueError(f"{name} has {shape[1]} columns, but the fit has {width}{hint}")


def check_paired(shape: tuple[int, ...], index: pd.Index | None, y: Any, names: tuple[str, str]) -> None:
    """Refuse a ``y`` that is not one value for each row of a matrix of this ``shape`` and ``index``."""
    if y is None or isinstance(y, str) or not hasattr(y, "__len__"):
        raise TypeError(f"{names[1]} must hold one value for each row of {names[0]}, not {y!r}")
    if len(y) != shape[0]:
        hint = f": {TRANSPOSED}" if len(y) == shape[-1] else ""
        raise ValueError(f"{names[0]} has {shape[0]} rows but {names[1]} has {len(y)} values{hint}")
    check_same_index(index, y, *names)


def check_values(values: Matrix, columns: Any, name: str, *, allow_nan: bool = False) -> None:
    """Refuse NaN (unless allowed), infinities and values too large to square, naming their columns."""
    if is_sparse(values):
        stored: Any = values
        if np.max(_largest(stored.data[None, : stored.nnz])) <= LARGEST_VALUE:
            return
        values = _extremes(stored.tocsc())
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


def _extremes(sparse: Any) -> Matrix:
    """One row with the largest magnitude in each column of a CSC array; NaN where a column has one."""
    filled = np.flatnonzero(np.diff(sparse.indptr))
    out = np.zeros((1, sparse.shape[1]))
    out[0, filled] = np.maximum.reduceat(np.abs(sparse.data), sparse.indptr[filled])
    return out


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


def _compressed(x: Any, name: str) -> Any:
    """A CSC or CSR array of float64 with sorted, distinct entries, in the user's memory if it can be."""
    from scipy.sparse import csc_array, csr_array

    if x.ndim != 2 or x.dtype.kind not in "fiub":
        raise TypeError(f"{name} must be a matrix of real numbers, not of shape {x.shape} and type {x.dtype}")
    values = (csr_array if x.format == "csr" else csc_array)(x, dtype=np.float64)
    values.check_format(full_check=False)
    indices, starts = (np.require(part, requirements=["C", "A"]) for part in (values.indices, values.indptr))
    if is_canonical(indices, starts, x.shape[1 if x.format == "csr" else 0], thread_count(values.nnz / 4)):
        values.has_canonical_format = True  # which spares SciPy three slower passes
        return values
    values.check_format()
    if not values.has_canonical_format:
        values = values.copy()
        values.sum_duplicates()
    return values


def _as_matrix(x: Any, name: str, vector_as_row: bool, clocks: dict[int, Clock] | None) -> Features:
    try:
        values = np.asarray(unmasked(x))
    except ValueError:
        raise ValueError(f"{name} must be a matrix, with rows of one length") from None
    if values.ndim == 1:
        values = values[None, :] if vector_as_row else values[:, None]
    if values.ndim != 2:
        what = type(x).__name__ if values.ndim == 0 else f"an array of shape {values.shape}"
        raise TypeError(f"{name} must be a matrix or data frame, not {what}")
    if values.dtype.kind not in "fiub":
        return replace(_frame_features(pd.DataFrame(values), name, clocks), columns=None, index=None)
    return Features(_contiguous(values))


def _frame_features(frame: pd.DataFrame, name: str, clocks: dict[int, Clock] | None) -> Features:
    # pandas' default labels 0, 1, 2, ... are kept as names, so that reordering them is still noticed.
    if not clocks and all(
        isinstance(kind, np.dtype) and kind.kind in "fiub" for kind in set(frame.dtypes.tolist())
    ):
        return Features(_contiguous(frame.to_numpy(dtype=np.float64)), frame.columns, frame.index)
    values = np.empty(frame.shape, order="F")
    stored = column_arrays(frame, range(frame.shape[1]), frame.columns.tolist())
    found = {}
    for j, label in enumerate(frame.columns):
        column = read_feature(stored[j], str(label), j, clocks)
        if isinstance(column, Times):
            found[j], column = column.clock, column.values
        if isinstance(column, Factor) and column.kind != "logical":
            raise TypeError(
                f"column '{label}' of {name} holds {'text' if column.kind == 'text' else 'a factor'} "
                f"({quoted(column.levels, most=3)}), not numbers: convert it, or use a formula"
            )
        values[:, j] = codes_as_numbers(column.codes) if isinstance(column, Factor) else column
    return Features(values, frame.columns, frame.index, found)


def read_feature(values: Any, name: str, position: int, clocks: dict[int, Clock] | None) -> Column | Times:
    """One column. Given the ``clocks`` of training, it must hold times exactly if it did then."""
    clock = clocks.get(position) if clocks else None
    column = read_variable(values, name, widen=False, clock=clock)
    if clock is not None:
        return conform_times(column, clock, name)
    if clocks is not None and isinstance(column, Times):
        raise TypeError(f"column '{name}' holds {column.clock.noun}, but did not in training")
    return column


def _contiguous(values: Any) -> Matrix:
    ready = values.dtype == np.float64 and values.flags.aligned and values.flags.forc
    return values if ready else np.array(values, dtype=np.float64)
