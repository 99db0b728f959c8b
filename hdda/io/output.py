"""Output files, written whole or not at all."""

import contextlib
import datetime
import itertools
import math
import numbers
import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from hdda.io.text.spelling import looks_numeric

TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
PICTURES = (".png", ".pdf", ".svg")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 2**20, 2**14, 2**15 - 1
_SHEET_INTEGERS = 10**15  # A spreadsheet keeps 15 digits.
_NEEDS_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}[_\r])|\r")
_NOT_IN_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def check_destination(name: str | None, suffixes: Collection[str], inputs: Iterable[str | None]) -> None:
    """Refuse, before any long work, a file that cannot be written or that would replace an input."""
    if name is None:
        return
    path = Path(name)
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"cannot write {name}: its name must end in {', '.join(suffixes)}")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise ValueError(
            f"cannot write {name}: it must be a file in a folder that exists and can be written to"
        )
    if path.exists() and any(Path(other).exists() and path.samefile(other) for other in inputs if other):
        raise ValueError(f"will not write over {name}, which is an input")


@contextlib.contextmanager
def replacing(name: str) -> Iterator[IO[bytes]]:
    """A stream whose content takes the file's place only once it is complete."""
    path = Path(name).resolve()
    draft = path.with_name(f".hdda-{os.urandom(6).hex()}.part")
    try:
        with draft.open("xb") as stream:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save_table(table: pd.DataFrame, name: str) -> None:
    """Write the columns in the format that the name's ending asks for."""
    suffix = Path(name).suffix.lower()
    with replacing(name) as stream:
        if suffix == ".parquet":
            table.to_parquet(stream, index=False)
        elif suffix == ".xlsx":
            _write_workbook(table, stream)
        else:
            write_text(table, stream, "\t" if suffix == ".tsv" else ",")


def write_text(table: pd.DataFrame, stream: IO[Any], sep: str = ",") -> None:
    """Write delimited text. A label that a spreadsheet would run as a formula gets an apostrophe first."""
    safe = table.apply(lambda column: column.map(_escape_formula) if column.dtype.kind == "O" else column)
    safe.rename(columns=_escape_formula).to_csv(stream, sep=sep, index=False, lineterminator="\n")


def _escape_formula(cell: Any) -> Any:
    risky = (
        isinstance(cell, str)
        and cell.startswith(_FORMULA_STARTS)
        and cell.strip("+-")
        and not looks_numeric(cell)
    )
    return "'" + cell if risky else cell


def _write_workbook(table: pd.DataFrame, stream: IO[bytes]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(table) >= _SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS:
        raise ValueError(
            f"a sheet holds {_SHEET_ROWS - 1:,} rows and {_SHEET_COLUMNS:,} columns, but the table has "
            f"{len(table):,} and {table.shape[1]:,}: use .csv or .parquet"
        )
    cells = table.astype(object).itertuples(index=False, name=None)
    rows = [list(map(_sheet_value, row)) for row in itertools.chain([table.columns], cells)]
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")

    def as_text(value: str) -> Any:
        cell = WriteOnlyCell(sheet, value)
        cell.data_type = "s"  # Not a formula, whatever it begins with.
        return cell

    for row in rows:
        sheet.append([as_text(value) if isinstance(value, str) else value for value in row])
    book.save(stream)


def _sheet_value(value: Any) -> Any:
    """The value as a cell can hold it: as text, if a number or a date would lose part of it."""
    if isinstance(value, float) and math.isfinite(value):
        return value
    if pd.isna(value):
        return None
    is_integer = isinstance(value, numbers.Integral | np.bool_) and abs(int(value)) < _SHEET_INTEGERS
    if is_integer or (isinstance(value, datetime.date) and getattr(value, "tzinfo", None) is None):
        return value
    # A spreadsheet reads _x0041_ as A, and XML turns a carriage return into a line feed.
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
    if found := _NOT_IN_XML.search(text):
        raise ValueError(
            f"the label {value!r} has the control character U+{ord(found[0]):04X}, "
            "which a workbook cannot hold: use .csv or .parquet"
        )
    if len(text) > _CELL_CHARACTERS:
        raise ValueError(f"a workbook cannot hold a label of {len(text):,} characters: use .csv or .parquet")
    return text
