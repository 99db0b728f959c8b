"""The objects that the ``rdata`` parser finds in an R file, as pandas and NumPy objects.

Its own converter is not used, because that drops columns and list items whose names repeat, leaves dates as
numbers and fails on a matrix inside a data frame.
"""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from hdda.io.content import read_bytes

_ATOMIC = ("LGL", "INT", "REAL", "CPLX", "RAW")
_LATIN1, _UTF8 = 1 << 2, 1 << 3


def read_saved(file: str | os.PathLike[str], expected: str, make_table: Any = None) -> tuple[bool, Any]:
    """Whether the file is a workspace of named objects, and what it holds. ``expected`` is .rds or .rda."""
    from rdata.parser import RObjectType, parse_data

    content = read_bytes(file)
    try:
        parsed = parse_data(content, extension=expected)
    except Exception as error:  # A damaged file can stop the parser with an error of any kind.
        raise ValueError(f"{file} is not an R data file that can be read: {error!r}") from None
    is_workspace = parsed.object.info.type is RObjectType.LIST
    return is_workspace, to_python(parsed.object, parsed.extra.encoding or "utf-8", make_table)


def to_python(node: Any, encoding: str, make_table: Any = None) -> Any:
    """Convert one parsed object. ``encoding`` is that of strings which do not state theirs."""
    kind = node.info.type.name
    if kind == "REF":
        return to_python(node.referenced_object, encoding, make_table)
    if kind == "SYM":
        return _string(node.value, encoding)
    if kind == "LIST":
        return dict(_pairs(node, encoding, make_table))
    if kind not in (*_ATOMIC, "STR", "VEC"):
        return None
    attributes = dict(_pairs(node.attributes, encoding))
    if kind == "VEC":
        return _list([to_python(item, encoding, make_table) for item in node.value], attributes)
    if kind == "STR":
        return _shaped(
            np.array([_string(item, encoding) for item in node.value], dtype=object), attributes, make_table
        )
    return _shaped(_typed(node.value, attributes), attributes, make_table)


def _pairs(node: Any, encoding: str, make_table: Any = None) -> Iterator[tuple[str, Any]]:
    while node is not None and node.info.type.name == "LIST":
        item, rest = node.value
        yield node.tag and to_python(node.tag, encoding), to_python(item, encoding, make_table)
        node = rest


def _string(node: Any, encoding: str) -> str | None:
    if node.value is None:
        return None
    flags = node.info.gp
    return str(
        node.value, "utf-8" if flags & _UTF8 else "latin-1" if flags & _LATIN1 else encoding, "replace"
    )


def _typed(values: Any, attributes: dict[str, Any]) -> Any:
    classes = attributes.get("class", ())
    if "factor" in classes:
        codes, levels = pd.factorize(np.asarray(attributes["levels"]))
        codes = np.append(-1, codes).take(np.ma.filled(values, 0))
        return pd.Categorical.from_codes(codes, levels.tolist(), "ordered" in classes)
    if "integer64" in classes:
        whole = values.view(np.int64)
        return pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min)
    if np.ma.is_masked(values):
        if values.dtype.kind == "b" and "dim" not in attributes:
            return pd.arrays.BooleanArray(values.data, values.mask)
        values = values.astype(float).filled(np.nan)
    values = np.asarray(values)
    if values.dtype.kind == "f":
        values[np.isnan(values)] = np.nan  # R's NA is a signalling NaN, which makes NumPy warn.
    if "Date" in classes:
        return pd.to_datetime(values, unit="D").array
    if "POSIXct" in classes:
        return (
            pd.to_datetime(values, unit="s", utc=True)
            .tz_convert(attributes.get("tzone", [""])[0] or "UTC")
            .array
        )
    return values.astype(np.int64) if values.dtype == np.int32 else values


def _shaped(values: Any, attributes: dict[str, Any], make_table: Any) -> Any:
    if "dim" not in attributes or not isinstance(values, np.ndarray):
        return pd.Series(values, attributes["names"]) if "names" in attributes else values
    array = values.reshape(tuple(attributes["dim"]), order="F")
    dimnames = attributes.get("dimnames")
    if not dimnames:
        return array
    titled = isinstance(dimnames, dict)
    titles, levels = (list(dimnames), list(dimnames.values())) if titled else ([""] * array.ndim, dimnames)
    if make_table and "table" in attributes.get("class", ()) and all(names is not None for names in levels):
        return make_table(array, levels, titles)
    return array if array.ndim > 2 else (pd.Series if array.ndim == 1 else pd.DataFrame)(array, *levels)


def _list(items: list[Any], attributes: dict[str, Any]) -> Any:
    names = list(attributes.get("names", ()))
    if "data.frame" in attributes.get("class", ()):
        return _frame(names, items, attributes["row.names"])
    return dict(zip(names, items, strict=True)) if names and len(set(names)) == len(names) else items


def _frame(names: list[str], items: list[Any], row_names: Any) -> pd.DataFrame:
    automatic = row_names.dtype.kind == "f"  # They are stored as (NA, the number of rows).
    index = pd.RangeIndex(abs(int(row_names[1]))) if automatic else pd.Index(row_names.tolist())
    pairs = [pair for name, item in zip(names, items, strict=True) for pair in _columns(name, item)]
    frame = pd.DataFrame({j: column for j, (_, column) in enumerate(pairs)}, pd.RangeIndex(len(index)))
    frame.index, frame.columns = index, pd.Index([name for name, _ in pairs])
    return frame


def _columns(name: str, item: Any) -> list[tuple[str, Any]]:
    """One column, or several, named as R prints them, for a matrix inside the frame."""
    if isinstance(item, np.ndarray) and item.ndim == 2:
        item = pd.DataFrame(item, columns=range(1, item.shape[1] + 1))
    if isinstance(item, pd.DataFrame):
        return [
            (f"{name}.{part}" if item.shape[1] > 1 else name, column.array) for part, column in item.items()
        ]
    if isinstance(item, dict | list):
        item = pd.Series(item, dtype=object)
    return [(name, item.array if isinstance(item, pd.Series) else item)]
