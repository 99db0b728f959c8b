"""Output files, written whole or not at all."""

import contextlib
import itertools
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import pandas as pd

from hdda.io.text.spelling import looks_numeric

TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
PICTURES = (".png", ".pdf", ".svg")
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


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
    from openpyxl.utils.exceptions import IllegalCharacterError

    try:
        with pd.ExcelWriter(stream, engine="openpyxl") as writer:
            table.to_excel(writer, index=False)
            for cell in itertools.chain.from_iterable(writer.book.active):
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # Not a formula, whatever it begins with.
    except IllegalCharacterError:
        raise ValueError("a label has a control character, which a workbook cannot hold: use .csv") from None
