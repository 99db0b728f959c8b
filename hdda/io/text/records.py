"""Delimited text, split into records or parsed to a frame of columns not yet named or fully typed."""

import csv
import functools
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_MANY_COLUMNS = 100

Record = tuple[int, list[str]]  # The line that it starts on, counted from 1, and its fields.


def plain_lines(text: str, skip: int = 0) -> str:
    """The text after ``skip`` lines, with Unix line ends and no byte-order mark or NUL."""
    text = text.removeprefix("\ufeff").replace("\0", "")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return "".join(text.split("\n", skip)[skip:]) if skip else text


def standard_quotes(text: str, sep: str, quote: str, comment: str) -> str:
    """Drop comments, and rewrite fields so that ``"`` is the one quote, doubled inside a quoted field."""
    marks = [mark for mark in quote if mark in text]
    stray = '"' in text and '"' not in quote
    comment = comment if comment in text else ""
    if not (comment or stray or set(marks) - {'"'} or (not sep and '\\"' in text)):
        return text
    ends = re.escape(sep) + r"\n" if sep else r"\s"
    inside = "(?:[^{0}]|{0}{0})*+" if sep else r"(?:[^{0}\\]|\\.)*+"
    fields = [mark + inside.format(mark) + mark for mark in map(re.escape, marks)]
    patterns = [f"(?<![^{ends}])(?P<quoted>{'|'.join(fields)})"] if fields else []
    patterns += [f'(?<![^{ends}])(?P<stray>"[^{ends}]*)'] if stray else []
    patterns += [re.escape(comment) + r"[^\n]*"] if comment else []

    def rewrite(match: re.Match[str]) -> str:
        field = match.group()
        if match.lastgroup == "quoted":
            field = field[1:-1].replace((field[0] if sep else "\\") + field[0], field[0])
        return '"' + field.replace('"', '""') + '"' if match.lastgroup else ""

    return re.sub("|".join(patterns), rewrite, text, flags=re.DOTALL) if patterns else text


def records(text: str, sep: str, strip: bool = False) -> Iterator[Record]:
    """The text's records, one at a time. ``sep=""`` is white space."""
    lines: Iterator[str] = (match.group() for match in _LINE.finditer(text))
    if not sep:
        lines = (line.replace("\t", " ").strip(" \n") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=sep or " ", skipinitialspace=strip or not sep)
    line = 1
    try:
        for fields in reader:
            yield line, fields
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(f"line {line} has a quote that is never closed, or a field of over 128 kB") from None


def parse_rows(
    text: str, sep: str, width: int, first_line: int, textual: Iterable[int], **options: Any
) -> pd.DataFrame:
    """The rows from ``first_line`` on, in columns 0 to ``width - 1``; short rows end in empty fields.

    A column is numeric if all its fields plainly are and it is not among ``textual``; else it is text.
    ``options`` go to pandas.
    """
    body = plain_lines(text, first_line - 1).encode()
    types = dict.fromkeys(textual, str)
    frame = _parse(body, sep, width, first_line, dtype=types or None, **options)
    if b'"' in body and options.get("nrows") is None and len(frame) <= body.rstrip().count(b"\n"):
        _refuse_stray_quotes(text, sep)
    dtypes = frame.dtypes.tolist()
    # pandas has its own idea of logical words and of huge integers, which cannot be switched off.
    guessed = [j for j, dtype in enumerate(dtypes) if dtype.kind in "bu"]
    if objects := [j for j, dtype in enumerate(dtypes) if isinstance(dtype, np.dtypes.ObjectDType)]:
        columns = zip(objects, frame[objects].to_numpy().T, strict=True)
        guessed += [j for j, cells in columns if pd.api.types.infer_dtype(cells) not in ("string", "empty")]
    if guessed:
        frame = _parse(body, sep, width, first_line, dtype=types | dict.fromkeys(guessed, str), **options)
    # pandas leaves each column in a block of its own, which slows all later work on many numbers.
    return frame.copy() if sum(isinstance(dtype, np.dtype) for dtype in dtypes) > _MANY_COLUMNS else frame


def _refuse_stray_quotes(text: str, sep: str) -> None:
    """Refuse a quote that runs over lines into the middle of a field, swallowing the rows between."""
    reader = csv.reader(
        io.StringIO(text if sep else text.replace("\t", " ")),
        delimiter=sep or " ",
        skipinitialspace=True,
        strict=True,
    )
    while True:
        line = reader.line_num + 1
        try:
            if next(reader, None) is None:
                return
        except csv.Error:
            if reader.line_num > line:
                raise ValueError(
                    f"line {line} has a stray quote, which runs on to line {reader.line_num}"
                ) from None


@functools.cache
def _exact_floats() -> dict[str, str]:
    """Older versions of pandas keep 17 digits, counting leading zeros, unless asked for the slower parser."""
    text = "0.000000000000000012345678"
    exact = pd.read_csv(io.StringIO(text), header=None).iloc[0, 0] == float(text)
    return {} if exact else {"float_precision": "round_trip"}


def _parse(body: bytes, sep: str, width: int, first_line: int, **options: Any) -> pd.DataFrame:
    try:
        frame = pd.read_csv(
            io.BytesIO(body),
            sep=sep or r"\s+",
            header=None,
            names=range(width),
            keep_default_na=False,
            low_memory=False,
            **_exact_floats(),
            **options,
        )
    except pd.errors.ParserError:
        frame = None
    # pandas takes the surplus fields of a first row for an index.
    if frame is not None and isinstance(frame.index, pd.RangeIndex):
        return frame
    line = 1
    for line, fields in records(body.decode(), sep, options.get("skipinitialspace", False)):
        if len(fields) > width:
            raise ValueError(
                f"line {first_line - 1 + line} has {len(fields)} fields, but the table has {width}"
            )
    raise ValueError(f"line {first_line - 1 + line} has a quote that is never closed")
