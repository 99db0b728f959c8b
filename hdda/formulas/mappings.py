"""Gathering a formula's variables from a mapping, such as ``locals()``, into one frame.

Whatever chooses rows of a table then works on them too. A table's column is there as ``d$y``, and a
matrix as its several columns; `Gathered` notes the rest.
"""

from __future__ import annotations

import copy
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from hdda.conditions import nearest_name, quoted
from hdda.formulas.parser import parse, parse_formula
from hdda.formulas.syntax import FormulaError, Member, Name, member_name, name_nodes
from hdda.formulas.table import GATHERED, Gathered, Table
from hdda.frames.foreign import unmasked
from hdda.frames.tables import (
    as_frame,
    as_vector,
    check_same_index,
    column_contrasts,
    column_names,
    index_of,
    is_table,
    set_contrasts,
    snapshot,
    text_index,
)

Keys: TypeAlias = tuple[str | int, ...]

_ARRAYS = (np.ndarray, pd.Series, pd.Index, pd.api.extensions.ExtensionArray, list, tuple, range)


def formula_table(formula: str, data: Any, *arguments: Any) -> pd.DataFrame:
    """The ``data`` of a formula as a frame. ``arguments``, such as ``weights``, may be R expressions.

    A dict of columns is a table, and is kept whole. Of any other mapping, only the names that are used
    are read.
    """
    return _gather(formula, data, arguments).frame if isinstance(data, Mapping) else as_frame(data)


def training_table(formula: str, data: Any, *arguments: Any) -> Table:
    """As `formula_table`, but safe from later edits of ``data``, which may be an earlier fit's `Table`."""
    if isinstance(data, Table):
        return data
    return _gather(formula, data, arguments) if isinstance(data, Mapping) else Table(snapshot(as_frame(data)))


def _gather(formula: str, data: Mapping[Any, Any], arguments: tuple[Any, ...]) -> Table:
    nodes = [node for node in parse_formula(formula) if node is not None]
    nodes += [Name(text) if text in data else parse(text) for text in arguments if isinstance(text, str)]
    names = [name for node in nodes for name in name_nodes(node)]
    has_dot = Name(".") in names
    is_whole = (has_dot or isinstance(data, dict)) and _is_rectangular(data)
    if has_dot and not is_whole:
        raise ValueError(
            "the '.' stands for a table's columns, but those of data do not make a table: "
            "name the variables, or give only vectors and matrices of one length"
        )
    found = _look_up(data, names)
    offered = tuple(map(str, data))
    if is_whole:
        kept = (1, 2) if has_dot else (1,)
        found = {str(key): value for key, value in data.items() if _n_dimensions(value) in kept} | found
        offered = () if all(key in found for key in offered) else offered
    rows = next((value for value in found.values() if _n_dimensions(value)), [None])
    lengths = [len(found[name.name]) for name in names if _n_dimensions(found.get(name.name))]
    n_rows = next((length for length in lengths if length > 1), len(rows))
    return _table(found, n_rows, "data", {}, offered)


def new_table(names: list[Name], newdata: Mapping[Any, Any], matrices: dict[str, Keys], name: str) -> Table:
    """New rows. A single value serves for every row; ``matrices`` are those of training."""
    found = _look_up(newdata, names)
    if (isinstance(newdata, dict) or not found) and _is_rectangular(newdata):
        found |= {str(key): value for key, value in newdata.items() if _n_dimensions(value) == 1}
    lengths = [len(value) for value in found.values() if _n_dimensions(value)]
    if not names and not lengths:
        raise ValueError(f"the formula has no variable to count the rows of {name} by: pass a table")
    n_rows = lengths[0] if lengths else 1
    found = {key: value if _n_dimensions(value) else [value] * n_rows for key, value in found.items()}
    return _table(found, n_rows, name, matrices, offered=())


def _n_dimensions(value: Any) -> int | None:
    """0 for a single value, 1 for a vector, 2 for a matrix or table, and None for anything else."""
    if isinstance(value, list | tuple):
        return 2 if value and isinstance(value[0], _ARRAYS) else 1
    if isinstance(value, Mapping):
        return None
    if is_table(value):
        return 2
    if isinstance(value, _ARRAYS) or hasattr(type(value), "to_pandas"):
        return n if (n := getattr(value, "ndim", 1)) <= 2 else None
    return 0 if np.isscalar(value) or isinstance(value, date | timedelta) else None


def _is_rectangular(data: Mapping[Any, Any]) -> bool:
    """Whether it holds only vectors and matrices of one length, and perhaps single values."""
    lengths = set()
    for value in data.values():
        n_dimensions = _n_dimensions(value)
        if (n_dimensions is None and value is not None) or (n_dimensions == 2 and is_table(value)):
            return False
        if n_dimensions:
            lengths.add(len(value))
    return len(lengths) <= 1


def _look_up(data: Mapping[Any, Any], names: list[Name]) -> dict[str, Any]:
    """The value of each name that the mapping has. The others are reported where they are evaluated."""
    found = {}
    for name in names:
        if name.name not in found and name.root in data:
            value = _value(data, name)
            value = as_frame(value, name.text) if isinstance(value, Mapping) else value
            if value is None or _n_dimensions(value) is not None:
                found[name.name] = np.nan if value is None else value
            elif not callable(value):
                advice = f": pass {name.text}.toarray()" if hasattr(value, "toarray") else ""
                raise TypeError(f"{name.text} is a {type(value).__name__}, not a vector or matrix{advice}")
    return found


def _value(data: Mapping[Any, Any], name: Name) -> Any:
    if not isinstance(name, Member):
        return data[name.name]
    holder, owner = _value(data, name.parent), name.parent.text
    if isinstance(holder, Mapping):
        keys = list(map(str, holder))
    elif _n_dimensions(holder) == 2:
        holder = _as_table(holder, owner)
        keys = column_names(holder)
    else:
        raise TypeError(f"{name.text} needs {owner} to be a table or matrix, not a {type(holder).__name__}")
    if isinstance(name.key, int):
        if not 1 <= name.key <= len(keys):
            raise FormulaError(f"{name.text} is out of bounds: the columns count from 1 to {len(keys)}")
        position = name.key - 1
    elif keys.count(name.key) == 1:
        position = keys.index(name.key)
    elif name.key in keys:
        raise FormulaError(f"{owner} has more than one column named '{name.key}'")
    else:
        raise FormulaError(f"'{name.key}' is not a column of {owner}{nearest_name(name.key, keys)}")
    if isinstance(holder, Mapping):
        return holder[list(holder)[position]]
    column = holder.iloc[:, position]
    return column if is_table(_value(data, name.parent)) else column.to_numpy()


def _as_table(matrix: Any, name: str) -> pd.DataFrame:
    return as_frame(matrix, name) if is_table(matrix) else pd.DataFrame(unmasked(matrix), copy=False)


def _table(
    found: dict[str, Any], n_rows: int, name: str, trained: dict[str, Keys], offered: tuple[str, ...]
) -> Table:
    """One frame of its own memory, from the values that have ``n_rows``; the rest are constants."""
    vectors, blocks, matrices, constants = {}, [], {}, {}
    index, indexed = None, ""
    for key, value in found.items():
        n_dimensions = _n_dimensions(value)
        if not n_dimensions or len(value) != n_rows:
            if n_dimensions == 2:
                raise ValueError(f"variable lengths differ: {key} has {len(value)} rows for {n_rows}")
            constants[key] = copy.copy(value) if n_dimensions else [np.asarray(value)[()]]
            continue
        check_same_index(index, value, indexed, key)
        if index is None:
            index, indexed = index_of(value), key
        table = _as_table(value, key) if n_dimensions == 2 or key in trained else None
        if table is None or (table.shape[1] == 1 and key not in trained):
            vector = as_vector(value if table is None else table.iloc[:, 0])
            vectors[key] = vector.copy() if hasattr(vector, "copy") else vector
        else:
            table, matrices[key] = _matched(table, trained.get(key), f"{key} in {name}")
            blocks.append(table.copy())
            blocks[-1].columns = text_index([member_name(key, column) for column in matrices[key]])
    # A column such as X[, 1] may have been asked for beside its whole matrix.
    vectors = {key: vector for key, vector in vectors.items() if not any(key in block for block in blocks)}
    frame = pd.DataFrame(vectors, pd.RangeIndex(n_rows) if index is None else index, copy=False)
    if blocks:
        for block in blocks:
            block.index, block.attrs = frame.index, {}
        frame = pd.concat([frame, *blocks], axis=1)
    for key in vectors:
        if (contrast := column_contrasts(found[key])) is not None:
            set_contrasts(frame, key, contrast)
    if matrices or constants or offered:
        frame.attrs[GATHERED] = Gathered(tuple(found), matrices, constants, offered)
    arrays = enumerate(vectors.values())
    return Table(frame, {j: v for j, v in arrays if type(v) is np.ndarray and v.dtype.kind in "fiub"})


def _matched(table: pd.DataFrame, trained: Keys | None, name: str) -> tuple[pd.DataFrame, Keys]:
    """A matrix's columns and their keys; for new rows those of training, by name if both have names."""
    is_named = not isinstance(table.columns, pd.RangeIndex)
    keys: Keys = tuple(column_names(table) if is_named else range(1, table.shape[1] + 1))
    if not keys or len(set(keys)) < len(keys):
        raise ValueError(f"{name} must have columns, with different names")
    if trained is None:
        return table, keys
    if is_named and isinstance(trained[0], str):
        positions = {key: j for j, key in enumerate(keys)}
        if absent := [key for key in trained if key not in positions]:
            raise ValueError(f"{name} lacks the columns {quoted(absent)}")
        return table.iloc[:, [positions[key] for key in trained]], trained
    if len(keys) != len(trained):
        raise ValueError(f"{name} has {len(keys)} columns, but the fit has {len(trained)}")
    return table, trained
