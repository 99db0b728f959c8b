"""Tables and vectors of polars and Arrow as pandas objects, and NumPy's masked arrays as plain ones."""

from typing import Any

import numpy as np
import pandas as pd

from hdda.frames.collation import sort_text

MAX_EXACT_INTEGER = 2**53


def to_pandas(data: Any, **options: Any) -> Any:
    """Convert as the library does, but keep every digit of an integer, and give levels R's order.

    A dictionary only encodes text, in the order of its first appearance, so its levels are sorted. They
    keep an order that somebody chose: that of an Enum, of an ordered dictionary, or of pandas or R.
    """
    converted = data.to_pandas(**options)
    if isinstance(converted, pd.Series):
        return _mended(converted, data)
    if not isinstance(converted, pd.DataFrame):
        return converted
    names = getattr(data, "column_names", None)
    for j, (label, kind) in enumerate(converted.dtypes.items()):
        is_arrow = names is not None and names.count(label) == 1
        if (is_arrow or hasattr(data, "get_column")) and (kind.name == "category" or kind.kind == "f"):
            source, field = data[label], data.schema.field(label) if is_arrow else None
            if kind.kind == "f" and not _is_integer(source):
                continue
            column = _mended(
                converted.iloc[:, j], source, field, is_arrow and _was_factor(data.schema, label)
            )
            converted.isetitem(j, column.array)
    return converted


def _type_name(source: Any) -> str:
    return str(source.type if hasattr(source, "type") else getattr(source, "dtype", "")).lower()


def _is_integer(source: Any) -> bool:
    return _type_name(source) in ("int64", "uint64")


def _was_factor(schema: Any, name: str) -> bool:
    """Whether an Arrow column came from pandas' categorical or from R."""
    columns = (schema.pandas_metadata or {}).get("columns", ())
    from_pandas = any(c.get("field_name") == name and c["pandas_type"] == "categorical" for c in columns)
    return from_pandas or b"r" in (schema.metadata or {})


def _mended(column: pd.Series, source: Any, field: Any = None, was_factor: bool = False) -> pd.Series:
    if column.dtype.kind == "f" and _is_integer(source) and column.abs().max() >= MAX_EXACT_INTEGER:
        # Both libraries turn integers into floats to make room for a null.
        exact = source.to_pylist() if hasattr(source, "to_pylist") else source.to_list()
        kind = "UInt64" if _type_name(source) == "uint64" else "Int64"
        return pd.Series(pd.array(exact, dtype=kind), name=column.name)
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return column
    notes = getattr(field, "metadata", None) or {}
    if _type_name(source).startswith("enum") or any(key.startswith(b"_PL_ENUM") for key in notes):
        return column.cat.as_unordered()
    if was_factor or (column.cat.ordered and _type_name(source).startswith("dictionary")):
        return column
    column = column.cat.remove_unused_categories()
    levels = column.cat.categories
    in_order = sort_text(levels) if levels.inferred_type == "string" else levels.sort_values()
    return column.cat.reorder_categories(in_order, ordered=False)


def unmasked(values: Any) -> Any:
    """A masked array as a plain one, with NaN or None where it was masked. Anything else stays as it is."""
    if not isinstance(values, np.ma.MaskedArray):
        return values
    if not np.ma.is_masked(values):
        return values.data
    kind = values.dtype.kind
    if kind in "mM":
        return values.filled(values.dtype.type("NaT"))
    if kind == "f":
        return values.filled(np.nan)
    if kind in "iu" and max(-int(values.data.min()), int(values.data.max())) < MAX_EXACT_INTEGER:
        return np.where(values.mask, np.nan, values.data)
    return np.where(np.ma.getmaskarray(values), None, values.data.astype(object))  # type: ignore[call-overload]
