"""Users' tables, of whichever library, as pandas data frames."""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hdda.frames.foreign import MAX_EXACT_INTEGER, to_pandas, unmasked

_COPY_ON_WRITE = int(pd.__version__.split(".")[0]) >= 3
_COLUMNS_WORTH_COPYING = 8
_CONTRASTS = "factor_contrasts"
_ROWS_WORTH_COPYING = 5000


def is_table(data: Any) -> bool:
    """Whether ``data`` has named columns: a pandas, polars or pyarrow table, a dict or a record array."""
    if isinstance(data, np.ndarray):
        return data.dtype.names is not None
    return isinstance(data, pd.DataFrame | Mapping) or (
        hasattr(data, "to_pandas") and hasattr(data, "schema")
    )


def as_frame(data: Any, name: str = "data") -> pd.DataFrame:
    """``data`` as a pandas frame, the same object if it is one. ``name`` is the argument's, for errors."""
    if isinstance(data, pd.DataFrame):
        return data
    if not is_table(data):
        raise TypeError(f"{name} must be a data frame or a dict of columns, not {type(data).__name__}")
    if not isinstance(data, Mapping):
        return pd.DataFrame(data) if isinstance(data, np.ndarray) else to_pandas(data)
    series = [(str(key), column) for key, column in data.items() if isinstance(column, pd.Series)]
    for key, column in series[1:]:
        check_same_index(series[0][1].index, column, series[0][0], key)
    index = series[0][1].index if series else [0] if all(map(np.isscalar, data.values())) else None
    try:
        return pd.DataFrame({key: as_vector(column) for key, column in data.items()}, index)
    except ValueError as error:
        raise ValueError(f"the columns of {name} do not make a table: {error}") from None


def as_vector(values: Any) -> Any:
    """A vector as pandas can take it for a column, by position, with its levels and digits."""
    if hasattr(type(values), "to_pandas"):
        values = to_pandas(values)
    if isinstance(values, pd.Series):
        return values.values if isinstance(values.dtype, np.dtype) else values.array
    if isinstance(values, list | tuple) and any(value is None for value in values):
        # pandas would make floats of integers to hold the gaps.
        large = any(type(value) is int and abs(value) >= MAX_EXACT_INTEGER for value in values)
        return np.array(values, dtype=object) if large else values
    return unmasked(values)


def snapshot(frame: pd.DataFrame) -> pd.DataFrame:
    """A frame that later edits of ``frame`` cannot change, nor views of its columns while it is kept."""
    return frame.copy(deep=not _COPY_ON_WRITE)


def column_names(frame: pd.DataFrame) -> list[str]:
    """The names of the columns, as text."""
    return [str(name) for name in frame.columns.tolist()]


def column_arrays(
    frame: pd.DataFrame, positions: Sequence[int], labels: list[Any] | None = None
) -> list[Any]:
    """Some columns' NumPy or extension arrays, not to be written to.

    ``labels`` are those of all the columns, if the caller has them.

    pandas builds a Series for each column that it hands out, which takes longer than copying a short one.
    So short numeric columns of one type are copied out together.
    """
    found: dict[int, Any] = {}
    if len(positions) >= _COLUMNS_WORTH_COPYING and len(frame) <= _ROWS_WORTH_COPYING:
        kinds, by_kind = frame.dtypes.tolist(), defaultdict(list)
        for j in positions:
            if isinstance(kinds[j], np.dtype) and kinds[j].kind in "fiu":
                by_kind[kinds[j]].append(j)
        for alike in by_kind.values():
            if len(alike) >= _COLUMNS_WORTH_COPYING:
                block = frame.take(alike, axis=1).to_numpy()
                found.update(zip(alike, np.ascontiguousarray(block.T), strict=True))
    # Looking a column up by its label is twice as quick as by its position.
    by_label = labels is not None and frame.columns.is_unique and frame.columns.nlevels == 1
    for j in positions:
        if j not in found:
            column = frame[labels[j]] if labels and by_label else frame.iloc[:, j]
            found[j] = column.values if isinstance(column.dtype, np.dtype) else column.array
    return [found[j] for j in positions]


def text_index(names: Sequence[str]) -> pd.Index:
    """An index of names. pandas takes as long to build one as a small fit takes, so short ones are kept."""
    return _kept_index(tuple(names)).view() if len(names) <= 100 else pd.Index(names)


@functools.lru_cache(maxsize=64)
def _kept_index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)


def index_of(values: Any) -> pd.Index | None:
    """The row labels of a pandas object; None for anything else."""
    return values.index if isinstance(values, pd.Series | pd.DataFrame) else None


def check_same_index(index: pd.Index | None, other: Any, owner: str, name: str) -> None:
    """Refuse a pandas object ``other`` whose rows are labelled differently from ``index``."""
    theirs = index_of(other)
    if index is not None and theirs is not None and not index.equals(theirs):
        raise ValueError(
            f"the indexes of {owner} and {name} disagree, so their rows cannot be paired: "
            f"align them, or pass {name}.to_numpy() to pair them by position"
        )


def check_same_rows(first: Any, second: Any, names: Sequence[str]) -> None:
    """Refuse two vectors whose labels contradict a pairing by position.

    Predictions for a bare matrix are numbered from 0, which says nothing about another vector's labels,
    unless those are the same numbers in another order.
    """
    ours, theirs = index_of(first), index_of(second)
    if ours is None or theirs is None:
        return
    for numbers, labels in ((ours, theirs), (theirs, ours)):
        is_default = isinstance(numbers, pd.RangeIndex) and numbers.equals(pd.RangeIndex(len(numbers)))
        if is_default and not (labels.is_unique and labels.to_flat_index().isin(numbers).all()):
            return
    check_same_index(ours, second, *names)


def set_contrasts(frame: pd.DataFrame, name: str, contrast: Any) -> None:
    """Give a factor its own contrasts, a name or a matrix, as R's ``contrasts<-`` does.

    They are kept in the frame's ``attrs``, as plain values that pandas can compare and save.
    None removes them.
    """
    if contrast is None:
        others = {key: record for key, record in frame.attrs.get(_CONTRASTS, {}).items() if key != name}
        frame.attrs = frame.attrs | {_CONTRASTS: others}
        return
    record: dict[str, Any] = {"levels": frame[name].cat.categories.tolist(), "contrast": contrast}
    if not isinstance(contrast, str):
        record["contrast"] = np.asarray(contrast, dtype=float).tolist()
        named = isinstance(contrast, pd.DataFrame) and not isinstance(contrast.columns, pd.RangeIndex)
        record["names"] = contrast.columns.tolist() if named else None
    frame.attrs = frame.attrs | {_CONTRASTS: frame.attrs.get(_CONTRASTS, {}) | {name: record}}


def own_contrasts(frame: pd.DataFrame) -> dict[str, Any]:
    """What `set_contrasts` recorded, for each factor that is still there with the same levels."""
    found = {}
    for name, record in frame.attrs.get(_CONTRASTS, {}).items():
        dtype, contrast = frame.dtypes.get(name), record["contrast"]
        if isinstance(dtype, pd.CategoricalDtype) and dtype.categories.tolist() == list(record["levels"]):
            found[name] = (
                contrast if isinstance(contrast, str) else pd.DataFrame(contrast, columns=record["names"])
            )
    return found


def column_contrasts(column: Any) -> Any:
    """What `set_contrasts` recorded for a Series that was taken from a table, or None."""
    if not (isinstance(column, pd.Series) and _CONTRASTS in column.attrs):
        return None
    frame = column.to_frame()
    frame.attrs = column.attrs
    return own_contrasts(frame).get(column.name)
