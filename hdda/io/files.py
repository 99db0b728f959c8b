"""A user's file, of any supported format, handed to its reader."""

import io
import sys
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdda.io.content import decode, read_bytes
from hdda.io.options import ReadOptions
from hdda.io.rfiles.objects import read_saved
from hdda.io.sheets import sheet_text
from hdda.io.source import Source, choose_table, number_repeats, tidy
from hdda.io.text_detected import read_text

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def read_source(name: str, options: ReadOptions, labels: Collection[str]) -> Source:
    """Read a file, ``-`` for standard input, or a bundled data set. The columns in ``labels`` stay text."""
    if name in options.bundled and not Path(name).is_file():
        return _from_pair(*options.bundled[name](), options)
    suffix = Path(name).suffix.lower()
    if not suffix and name != "-" and not Path(name).exists():
        raise ValueError(f"'{name}' is neither a file nor a bundled data set ({', '.join(options.bundled)})")
    try:
        if suffix in (".rds", ".rda", ".rdata"):
            source = _from_r(name, ".rds" if suffix == ".rds" else ".rda", options)
        elif not (content := sys.stdin.buffer.read() if name == "-" else read_bytes(name)).strip():
            raise ValueError("the file is empty")
        elif suffix in (".parquet", ".pq"):
            source = Source(tidy(pd.read_parquet(io.BytesIO(content)), options))
        elif suffix in _WORKBOOKS:
            return read_text(sheet_text(content, options), replace(options, sep="\t"), labels)
        else:
            return read_text(
                decode(content, options.encoding or "utf-8", options.spell("encoding")), options, labels
            )
        if options.transpose:  # Only as text can a row of classes stand among rows of numbers.
            text = source.frame.to_csv(index=any(source.frame.index.names), decimal=options.decimal or ".")
            return read_text(text, replace(options, sep=","), labels)
        return source
    except ValueError as error:
        raise ValueError(str(error) if name in str(error) else f"{name}: {error}") from None


def _from_r(name: str, expected: str, options: ReadOptions) -> Source:
    is_workspace, value = read_saved(name, expected)
    if is_workspace:
        tables = {
            key: item["x"] if _is_pair(item) else item for key, item in value.items() if _is_tabular(item)
        }
        value = value[choose_table({key: np.size(table) for key, table in tables.items()}, "object", options)]
    if not _is_tabular(value):
        raise ValueError("it holds no data frame or matrix, nor a list of x and y")
    return (
        _from_pair(value["x"], value["y"], options)
        if _is_pair(value)
        else Source(tidy(_named(value), options))
    )


def _is_tabular(value: Any) -> bool:
    return _is_pair(value) or getattr(value, "ndim", 0) == 2


def _is_pair(value: Any) -> bool:
    return isinstance(value, dict) and "y" in value and getattr(value.get("x"), "ndim", 0) == 2


def _named(x: Any) -> pd.DataFrame:
    frame = pd.DataFrame(x)
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    return frame.set_axis([f"V{j + 1}" for j in frame.columns], axis=1) if unnamed else frame


def _from_pair(x: Any, y: Any, options: ReadOptions) -> Source:
    frame, target = _named(x), str(getattr(y, "name", None) or "y")
    if len(frame) != len(y):
        raise ValueError(f"x has {len(frame)} rows but y has {len(y)} values: samples must be in rows")
    frame = frame.set_axis(number_repeats(map(str, frame.columns), options), axis=1)
    classes = pd.Series(getattr(y, "array", y), frame.index, name=target)
    return Source(tidy(pd.concat([frame, classes], axis=1), options), target=target)
