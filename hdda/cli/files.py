"""A user's file, of any supported format, as a frame with clean names and no empty rows or columns."""

import argparse
import csv
import io
import itertools
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hdda.cli.cells import clean, reads_either_way
from hdda.cli.columns import match_names
from hdda.cli.layout import Layout, find_layout
from hdda.cli.notes import note
from hdda.conditions import quoted
from hdda.datasets import BUNDLED
from hdda.printing.numbers import as_character
from hdda.r.utils.delimited import decode, parse_rows, plain_lines, read_bytes, records
from hdda.r.utils.names import make_unique
from hdda.r.utils.rdata import read_saved

ROW_NAMES = "row"
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|mean|average):?")
_UNNAMED = re.compile(r"|Unnamed: 0|\.\.\.1|__index_level_0__")


@dataclass(frozen=True)
class Source:
    """A table as it was stored.

    Attributes
    ----------
    frame : its columns. Row names, if it had any, are the index, which is then named.
    typed : whether the format records types. If not, a column of text may still hold numbers.
    decimal : the decimal mark, if known.
    coded : the columns of codes such as 007, which are categorical.
    target : the column of classes, in a data set that has its own.
    """

    frame: pd.DataFrame
    typed: bool = True
    decimal: str | None = None
    coded: Collection[str] = ()
    target: str | None = None


def read_source(name: str, options: argparse.Namespace, labels: Collection[str]) -> Source:
    """Read a file, ``-`` for standard input, or a bundled data set. The columns in ``labels`` stay text."""
    if name in BUNDLED and not Path(name).is_file():
        return _from_pair(*BUNDLED[name]())
    suffix = Path(name).suffix.lower()
    if not suffix and name != "-" and not Path(name).exists():
        raise ValueError(f"'{name}' is neither a file nor a bundled data set ({', '.join(BUNDLED)})")
    try:
        if suffix in (".rds", ".rda", ".rdata"):
            source = _from_r(name, ".rds" if suffix == ".rds" else ".rda", options.sheet)
        elif not (content := sys.stdin.buffer.read() if name == "-" else read_bytes(name)).strip():
            raise ValueError("the file is empty")
        elif suffix in (".parquet", ".pq"):
            source = Source(_tidy(pd.read_parquet(io.BytesIO(content))))
        elif suffix in _WORKBOOKS:
            return _from_text(_sheet_text(content, options), "\t", options, labels)
        else:
            return _from_text(decode(content, options.encoding, "--encoding"), options.sep, options, labels)
        if options.transpose:  # Only as text can a row of classes stand among rows of numbers.
            text = source.frame.to_csv(index=any(source.frame.index.names), decimal=options.decimal or ".")
            return _from_text(text, ",", options, labels)
        return source
    except ValueError as error:
        raise ValueError(str(error) if name in str(error) else f"{name}: {error}") from None


def _sheet_text(content: bytes, options: argparse.Namespace) -> str:
    """One sheet as tab-separated text, so that it is read just as a saved copy of it would be."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise ValueError(f"it is not a workbook that can be read: {error}") from None
    rows = _choose(sheets, options.sheet, "sheet")
    return _joined(([_cell_text(cell, options.decimal or ".") for cell in row] for row in rows), "\t")


def _cell_text(cell: Any, decimal: str) -> str:
    if not isinstance(cell, float):
        return as_character(cell)
    text = repr(cell).removesuffix(".0").replace(".", decimal)
    return text + "0" * reads_either_way(text)  # A stored number's mark is never for thousands.


def _joined(rows: Iterable[Iterable[str]], sep: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=sep, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _choose(tables: dict[str, Any], wanted: str | None, kind: str) -> Any:
    if wanted is None and tables:
        wanted = max(
            tables, key=lambda name: np.size(tables[name]["x"] if _is_pair(tables[name]) else tables[name])
        )
        if len(tables) > 1:
            note(f"reading the largest {kind}, '{wanted}', of {quoted(tables)}; --{kind} chooses another")
    if wanted not in tables:
        raise ValueError(
            f"there is no {kind} '{wanted}' among {quoted(tables)}" if tables else "it holds no table"
        )
    return tables[wanted]


def _from_text(text: str, sep: str | None, options: argparse.Namespace, labels: Collection[str]) -> Source:
    text = plain_lines(text)
    layout = find_layout(text, sep, options.decimal, options.skip, not options.no_header)
    if text.startswith('"') and "NA" in text:
        text = _blank_bare_na(text, layout.sep)
    if options.transpose:
        text = _transposed(text, layout)
        layout = find_layout(text, "\t", layout.decimal, 0, True)
    names = [clean(name) for name in layout.names]
    found = set(match_names(labels, names).values())
    textual = {*layout.coded, *(j for j, name in enumerate(names) if name in found)}
    numeric, missing = set(layout.numeric) - textual, ["", *options.na]
    frame = parse_rows(
        text,
        layout.sep,
        len(names),
        layout.first_line,
        textual,
        na_values={j: [*missing, "NA", "NaN"] if j in numeric else missing for j in range(len(names))},
        decimal=layout.decimal or ".",
        skipinitialspace=True,
    )
    if (empty := frame.isna().to_numpy().all(axis=1)).any():
        frame = frame[~empty].reset_index(drop=True)
    frame = _tidy(_without_summary(frame).set_axis(names, axis=1))
    coded = [names[j] for j in layout.coded if names[j] in frame and names[j] not in found]
    return Source(
        frame.astype(dict.fromkeys(coded, "category")) if coded else frame, False, layout.decimal, coded
    )


def _transposed(text: str, layout: Layout) -> str:
    """The table with its first column as the header, and its header as row names."""
    lines = records(text, layout.sep, strip=True)
    rows = [fields for line, fields in lines if line >= layout.first_line and any(fields)]
    return _joined(itertools.zip_longest(["", *layout.names[1:]], *rows, fillvalue=""), "\t")


def _without_summary(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop the last rows if they begin with a word such as Total, which no other row does."""
    first = frame.iloc[:, 0]
    end = len(frame)
    while end and _SUMMARY.fullmatch(str(word := first.iloc[end - 1]).strip()) and (first == word).sum() == 1:
        note(f"left out the row '{word}' at the foot of the table")
        end -= 1
    return frame if end == len(frame) else frame.iloc[:end]


def _blank_bare_na(text: str, sep: str) -> str:
    """In a file that quotes its text, as R's do, NA without quotes is a missing value."""
    ends = re.escape(sep or " ") + r"\n"
    pieces = text.split('"')
    unquoted = re.sub(f"NA(?<=[{ends}]NA)(?![^{ends}])", '""', "\0".join(pieces[::2]))
    pieces[::2] = unquoted.split("\0")
    return '"'.join(pieces)


def _from_r(name: str, expected: str, wanted: str | None) -> Source:
    is_workspace, value = read_saved(name, expected)
    if is_workspace:
        value = _choose({key: item for key, item in value.items() if _is_tabular(item)}, wanted, "object")
    if not _is_tabular(value):
        raise ValueError("it holds no data frame or matrix, nor a list of x and y")
    return _from_pair(value["x"], value["y"]) if _is_pair(value) else Source(_tidy(_named(value)))


def _is_tabular(value: Any) -> bool:
    return _is_pair(value) or getattr(value, "ndim", 0) == 2


def _is_pair(value: Any) -> bool:
    return isinstance(value, dict) and "y" in value and getattr(value.get("x"), "ndim", 0) == 2


def _named(x: Any) -> pd.DataFrame:
    frame = pd.DataFrame(x)
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    return frame.set_axis([f"V{j + 1}" for j in frame.columns], axis=1) if unnamed else frame


def _from_pair(x: Any, y: Any) -> Source:
    frame, target = _named(x), str(getattr(y, "name", None) or "y")
    if len(frame) != len(y):
        raise ValueError(f"x has {len(frame)} rows but y has {len(y)} values: samples must be in rows")
    frame = frame.set_axis(_numbered(map(str, frame.columns)), axis=1)
    classes = pd.Series(getattr(y, "array", y), frame.index, name=target)
    return Source(_tidy(pd.concat([frame, classes], axis=1)), target=target)


def _tidy(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop columns with neither name nor values, and move row names to the index."""
    names = [clean(str(name)) for name in frame.columns.tolist()]
    kept = [j for j, name in enumerate(names) if name or frame.iloc[:, j].notna().any()]
    frame = frame if len(kept) == len(names) else frame.iloc[:, kept]
    names = [names[j] for j in kept]
    if names and _UNNAMED.fullmatch(names[0]):
        frame, names = frame.iloc[:, 1:].set_axis(frame.iloc[:, 0].array), names[1:]
    if not isinstance(frame.index, pd.RangeIndex) and not any(frame.index.names):
        frame = frame.rename_axis([ROW_NAMES] * frame.index.nlevels)
    if frame.empty:
        raise ValueError("there are no rows of data")
    return frame.set_axis(_numbered(name or f"V{j + 1}" for j, name in enumerate(names)), axis=1)


def _numbered(names: Iterable[str]) -> list[str]:
    """Repeats of a name, as of a gene with several probes, get .1, .2 and so on, as in R."""
    listed = list(names)
    repeated = [name for name, count in Counter(listed).items() if count > 1]
    if repeated:
        note(f"repeated column names are numbered: {quoted(repeated, 3)}")
    return make_unique(listed)
