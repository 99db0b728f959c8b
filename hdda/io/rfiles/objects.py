"""The items of an R file as pandas and NumPy objects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from hdda._core.unserialize import MAX_DEPTH, Node
from hdda.frames.tables import set_contrasts, text_index
from hdda.io.labels import Range, declared_missing, with_labels
from hdda.io.options import ReadOptions
from hdda.io.rfiles.matrices import is_matrix_class, matrix_from_slots
from hdda.io.rfiles.times import as_times, outside_calendar, seconds_of_days, seconds_of_fields

NOT_DATA = "code, environments and S4 objects are not read, and are None"
# R lets attributes contradict the values, and then any step of a conversion may fail.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, OverflowError, NotImplementedError)


@dataclass
class Converter:
    """Converts items, and records what it had to leave out.

    Attributes
    ----------
    make_table : builds a contingency table from counts, levels and titles. Without it, one is an array.
    labelling : if given, haven's labelled columns become factors under these options.
    losses : what could not be read as it was, in words for the user.
    """

    make_table: Callable[..., Any] | None = None
    labelling: ReadOptions | None = None
    losses: set[str] = field(default_factory=set)

    def convert(self, item: Any) -> Any:
        """One whole object. Whatever is wrong with it is a ValueError."""
        try:
            with np.errstate(all="ignore"):
                return self._value(item)
        except _MALFORMED as error:
            raise ValueError(f"it cannot be converted: {error}") from None

    def _value(self, item: Any) -> Any:
        if type(item) is not Node:
            return item
        if item.kind == "too deep":
            raise ValueError(f"its lists are nested more than {MAX_DEPTH} deep")
        attributes, classes = item.attributes, _words(item.attributes.get("class"))
        if item.kind == "S4" and classes and is_matrix_class(classes[0]):
            return self._matrix(classes[0], attributes)
        if item.kind in ("code", "S4"):
            self.losses.add(NOT_DATA)
            return None
        if item.kind != "list":
            return self._shaped(self._typed(item, classes), attributes, classes)
        if "data.frame" in classes:
            return self._frame(item)
        if "POSIXlt" in classes:
            fields, zone = dict(zip(*_entries(item), strict=True)), _zone_name(attributes)
            return self._times(
                seconds_of_fields({name: _bare(part) for name, part in fields.items()}, zone), zone
            )
        names, values = _words(attributes.get("names")), list(map(self._value, item.value))
        return dict(zip(names, values, strict=True)) if names and len(set(names)) == len(names) else values

    def _typed(self, item: Node, classes: list[str]) -> Any:
        values, attributes = item.value, item.attributes
        if "factor" in classes:
            return _factor(values, _words(attributes["levels"]), "ordered" in classes)
        if "integer64" in classes:
            whole = values.view(np.int64)
            return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)
        if classes and values.dtype.kind == "f":
            values[np.isnan(values)] = np.nan  # R's NA is a signalling NaN, which makes NumPy warn.
        if "Date" in classes:
            return self._times(seconds_of_days(values), None)
        if "POSIXct" in classes:
            return self._times(values.astype(float), _zone_name(attributes))
        if item.kind == "logical" and "dim" not in attributes:
            return pd.arrays.BooleanArray(values == 1, np.isnan(values))
        if ranges := _missing_ranges(attributes):
            return pd.Series(values).mask(lambda codes: declared_missing(codes, ranges)).to_numpy(copy=True)
        return values

    def _times(self, seconds: Any, zone: str | None) -> Any:
        if outside_calendar(seconds):
            self.losses.add("infinite dates, and those outside the years 1 to 9999, are read as missing")
        return as_times(seconds, zone)

    def _shaped(self, values: Any, attributes: dict[str, Any], classes: Sequence[str] = ()) -> Any:
        if "dim" not in attributes or not isinstance(values, np.ndarray):
            return (
                pd.Series(values, _index(attributes["names"]), copy=False)
                if "names" in attributes
                else values
            )
        array = values.reshape(tuple(map(int, _bare(attributes["dim"]))), order="F")
        titles, levels = _entries(attributes.get("dimnames"))
        if not levels:
            return array
        if self.make_table and "table" in classes and all(names is not None for names in levels):
            return self.make_table(array, list(map(_words, levels)), titles)
        if array.ndim > 2:
            return array
        return (pd.Series if array.ndim == 1 else pd.DataFrame)(array, *map(_index, levels), copy=False)

    def _matrix(self, name: str, slots: dict[str, Any]) -> Any:
        matrix = matrix_from_slots(name, {slot: _bare(value) for slot, value in slots.items()})
        rows, columns = map(_index, _entries(slots["Dimnames"])[1])
        if name[1] in "sp":  # A symmetric matrix may name only one side.
            rows = columns = rows if columns is None else columns
        if not isinstance(matrix, np.ndarray):
            matrix.dimnames = (rows, columns)
        elif rows is not None or columns is not None:
            return pd.DataFrame(matrix, rows, columns, copy=False)
        return matrix

    def _frame(self, item: Node) -> pd.DataFrame:
        names, items = _entries(item)
        if "names" not in item.attributes:
            names = [f"V{j + 1}" for j in range(len(items))]
        labels, columns = [], []
        for name, part in zip(names, items, strict=True):
            for label, column in ((name, part),) if type(part) is np.ndarray else self._columns(name, part):
                labels.append(label)
                columns.append(column)
        index = _row_names(_bare(item.attributes.get("row.names")), len(columns[0]) if columns else 0)
        if wrong := set(map(len, columns)) - {len(index)}:
            j = next(j for j, column in enumerate(columns) if len(column) in wrong)
            raise ValueError(f"column '{labels[j]}' has {len(columns[j])} values for {len(index)} rows")
        frame = _joined(columns, len(index))
        frame.index, frame.columns = index, text_index(labels)
        for name, part in zip(names, items, strict=True):
            if type(part) is Node and "contrasts" in part.attributes and "levels" in part.attributes:
                set_contrasts(frame, name, self._contrasts(part.attributes["contrasts"]))
        return frame

    def _contrasts(self, item: Any) -> Any:
        given = self._value(item)
        if given.ndim == 1:
            return str(given[0])
        return given.toarray() if hasattr(given, "toarray") else given

    def _columns(self, name: str, item: Any) -> list[tuple[str, Any]]:
        """One column; or several, named as R prints them, for a matrix or a frame inside the frame."""
        if isinstance(item, dict):
            item = list(item.values())
        value = self._value(item)
        if self.labelling and type(item) is Node and "haven_labelled" in _words(item.attributes.get("class")):
            given = item.attributes.get("labels")
            labels = dict(zip(_words(given), _words(given.attributes["names"]), strict=True)) if given else {}
            codes = pd.Series(item.value, name=name)
            value = with_labels(codes, labels, _missing_ranges(item.attributes), self.labelling)
        if isinstance(value, np.ndarray) and value.ndim > 1:
            value = pd.DataFrame(value.reshape(len(value), -1, order="F") if value.size else value[:, :1])
            value.columns += 1
        if isinstance(value, pd.DataFrame):
            several = value.shape[1] > 1
            return [(f"{name}.{part}" if several else name, _array(column)) for part, column in value.items()]
        if isinstance(value, dict | list):
            cells = list(value.values()) if isinstance(value, dict) else value
            value = np.fromiter(cells, object, len(cells))
        if value is None:
            self.losses.add(f"column '{name}' is left out, as it is not plain data")
            return []
        return [(name, _array(value))]


def _entries(item: Any) -> tuple[list[str], list[Any]]:
    """The names and the items of a list, not yet converted. A missing name is ``""``."""
    if isinstance(item, dict):
        return list(item), list(item.values())
    items = [] if item is None else list(_bare(item))
    names = _words(item.attributes.get("names")) if type(item) is Node else []
    return ["NA" if name is None else name for name in names] or [""] * len(items), items


def _bare(item: Any) -> Any:
    return item.value if type(item) is Node else item


def _words(item: Any) -> list[Any]:
    return [] if item is None else _bare(item).tolist()


def _index(item: Any) -> pd.Index | None:
    return None if item is None else pd.Index(_bare(item))


def _array(values: Any) -> Any:
    if not isinstance(values, pd.Series):
        return values
    return values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array


def _zone_name(attributes: dict[str, Any]) -> str:
    return next(iter(_words(attributes.get("tzone"))), "") or ""


def _missing_ranges(attributes: dict[str, Any]) -> list[Range]:
    """The codes that SPSS declares missing, as haven records them."""
    ranges = [(code, code) for code in _words(attributes.get("na_values"))]
    return [*ranges, tuple(_words(attributes["na_range"]))] if "na_range" in attributes else ranges


def _factor(codes: Any, levels: list[Any], ordered: bool) -> pd.Categorical:
    """A level that is itself NA, as ``addNA`` makes, is a level and not a missing value."""
    na_level = "<NA>" if "NA" in levels else "NA"
    labels = [na_level if level is None else level for level in levels]
    codes = np.nan_to_num(codes).astype(np.int64) if codes.dtype.kind == "f" else codes
    if len(codes) and not 0 <= codes.min() <= codes.max() <= len(labels):
        raise ValueError("a factor has codes beyond its levels")
    position = {label: k for k, label in enumerate(dict.fromkeys(labels))}
    renumbered = np.array([-1, *map(position.get, labels)], dtype=np.int32)
    dtype = pd.CategoricalDtype(text_index(list(position)), ordered)
    return pd.Categorical.from_codes(renumbered.take(codes), dtype=dtype, validate=False)


def _row_names(stored: Any, n_rows: int) -> pd.Index:
    if stored is None or not len(stored):
        return pd.RangeIndex(n_rows)
    # Rows that are only numbered are stored as NA and their count.
    automatic = stored.dtype.kind == "f" and len(stored) == 2 and np.isnan(stored[0])
    return pd.RangeIndex(abs(int(stored[1]))) if automatic else pd.Index(stored)


def _joined(columns: list[Any], n_rows: int) -> pd.DataFrame:
    """The columns as a frame. Many columns of floats go in as one block, which is far quicker."""
    index = pd.RangeIndex(n_rows)
    floats = [
        j for j, column in enumerate(columns) if type(column) is np.ndarray and column.dtype.kind == "f"
    ]
    if len(floats) < 20:
        return pd.DataFrame(dict(enumerate(columns)), index, copy=False)
    block = pd.DataFrame(np.array([columns[j] for j in floats]).T, index, floats, copy=False)
    if len(floats) == len(columns):
        return block
    others = {j: columns[j] for j in sorted(set(range(len(columns))).difference(floats))}
    frame = pd.concat([block, pd.DataFrame(others, index, copy=False)], axis=1)
    return frame if min(others) == len(floats) else frame.take(np.argsort([*floats, *others]), axis=1)
