"""Delimited text read by the rules of R's ``read.table``."""

import itertools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda.conditions import quoted, warn
from hdda.inputs.arguments import check_count, match_arg
from hdda.io.names import make_names
from hdda.io.text.layout import check_layout, other_decimal_mark
from hdda.io.text.r_types import CLASSES, as_factor, convert_text, is_word
from hdda.io.text.records import Record, parse_rows, plain_lines, records, standard_quotes
from hdda.io.text.spelling import read_number, read_typed_number, split_unit

_HEAD = 5  # R counts the columns in this many lines.
_SAMPLE_CELLS, _MAX_LEVELS = 30, 10


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """The checked arguments of ``read.table``. ``row_names`` is ``...`` if it was not given."""

    header: bool | None
    sep: str
    quote: str
    dec: str
    comment_char: str
    skip: int
    nrows: int | None
    row_names: Any
    col_names: Sequence[str] | None
    check_names: bool
    col_classes: Any
    na_strings: list[str]
    as_factors: bool
    fill: bool
    strip_white: bool
    blank_lines_skip: bool


def read_like_r(text: str, options: TableOptions) -> pd.DataFrame:
    """The table, with R's names, types and missing values."""
    sep, skip = options.sep, options.skip
    # Skipped lines are left blank, so that messages count lines as the file does.
    text = standard_quotes("\n" * skip + plain_lines(text, skip), sep, options.quote, options.comment_char)
    head = list(itertools.islice(filter(_has_fields, records(text, sep, options.strip_white)), _HEAD))
    if not head:
        raise ValueError("no lines available in input")
    check_layout(text, head, sep, options.dec, options.header)
    names, has_header, has_row_names = _column_names(head, options)
    first_line = head[0][0] + "".join(head[0][1]).count("\n") + 1 if has_header else skip + 1
    label_column = _label_column(options.row_names, names, has_row_names)
    kinds = _classes(options.col_classes, names)
    if has_row_names:
        _refuse_closing_separators(plain_lines(text, first_line - 1), sep)
        kinds[0] = "character"
    raw = parse_rows(
        text,
        sep,
        len(names),
        first_line,
        kinds,
        na_values=options.na_strings,
        decimal=options.dec,
        nrows=options.nrows,
        skipinitialspace=options.strip_white,
        skip_blank_lines=options.blank_lines_skip,
    )
    if not options.fill:
        _refuse_short_lines(raw, text, sep, first_line)
    settled = _plain_words(head[1:] if has_header else head, options) - kinds.keys()
    for j, dtype in enumerate(raw.dtypes.tolist()):
        if dtype.kind not in "fi" and j not in settled and kinds.get(j) != "NULL":
            _convert_column(raw, j, names[j], kinds.get(j), options)

    kept = [j for j in range(len(names)) if j != label_column and kinds.get(j) != "NULL"]
    labels = options.row_names if label_column is None else raw[label_column]
    frame = raw if len(kept) == len(names) else raw[kept]
    frame.columns = [names[j] for j in kept]
    if labels is not None and labels is not ...:
        frame.index = _row_labels(labels, len(frame))
    return frame


def _has_fields(record: Record) -> bool:
    _, fields = record
    return len(fields) > 1 or bool("".join(fields).strip())


def _column_names(head: list[Record], options: TableOptions) -> tuple[list[str], bool, bool]:
    """A name for each column of the file, whether it has a header, and whether that leaves out row names."""
    first = head[0][1]
    width = max(len(fields) for _, fields in head)
    one_short = len(first) == width - 1
    has_header = one_short if options.header is None else options.header
    has_row_names = has_header and one_short
    if options.col_names is not None:
        names = [str(name) for name in options.col_names]
    else:
        names = [name.strip() for name in first] if has_header else [f"V{j + 1}" for j in range(width)]
    if len(names) < (width - 1 if has_row_names else width):
        raise ValueError(
            f"more columns than column names: {width} for {quoted(names)}. If that is a title, pass skip"
        )
    names = make_names(names) if options.check_names else names
    return ["row.names", *names] if has_row_names else names, has_header, has_row_names


def _label_column(row_names: Any, names: list[str], has_row_names: bool) -> int | None:
    if row_names is ...:
        return 0 if has_row_names else None
    if isinstance(row_names, str):
        if row_names not in names:
            raise ValueError(f"row_names '{row_names}' is not among the columns {quoted(names)}")
        return names.index(row_names)
    if row_names is None or np.ndim(row_names):
        return None
    return check_count(row_names, "row_names", 1, len(names)) - 1


def _classes(given: Any, names: list[str]) -> dict[int, str]:
    """The R class of each column that is given one."""
    if isinstance(given, Mapping):
        if unknown := [name for name in given if name not in names]:
            raise ValueError(f"colClasses names columns that do not exist: {quoted(unknown)}")
        given = [given.get(name) for name in names]
    listed = [] if given is None else [given] if isinstance(given, str) else given
    pairs = zip(range(len(names)), itertools.cycle(listed), strict=False)
    return {j: match_arg(kind, CLASSES, "colClasses") for j, kind in pairs if not pd.isna(kind)}


def _refuse_short_lines(raw: pd.DataFrame, text: str, sep: str, first_line: int) -> None:
    width, last = raw.shape[1], raw.iloc[:, -1]
    if (last.isna() | (last == "")).any():
        rows = (row for row in records(text, sep) if row[0] >= first_line and _has_fields(row))
        for line, fields in itertools.islice(rows, len(raw)):
            if len(fields) < width:
                raise ValueError(f"line {line} did not have {width} elements; fill=True pads short lines")


def _refuse_closing_separators(body: str, sep: str) -> None:
    """Refuse to take the first column for row names if the rows' extra field is only a closing separator."""
    if sep and all(line.endswith(sep) for line in body.splitlines() if line):
        raise ValueError(
            f"every row ends in {sep!r} but the header does not, which would shift each name by a column: "
            "pass header=False, skip=1 and col_names with one more name"
        )


def _plain_words(head: list[Record], options: TableOptions) -> set[int]:
    """The columns that begin with nothing but words, and so need neither converting nor checking."""
    if options.as_factors or options.strip_white:
        return set()
    rows = [fields for _, fields in head]
    words = {
        cell
        for cell in set().union(*rows)
        if cell[:1].isalpha() and cell == cell.strip() and is_word(cell, options.na_strings, ".")
    }
    return {j for j, cells in enumerate(zip(*rows, strict=False)) if words.issuperset(cells)}


def _convert_column(raw: pd.DataFrame, j: int, name: str, kind: str | None, options: TableOptions) -> None:
    """Give a type to column ``j``, which pandas left as text."""
    missing, dec, strip = options.na_strings, options.dec, options.strip_white
    column = given = raw[j].array
    head = [text for text in np.asarray(given[:_SAMPLE_CELLS]).tolist() if isinstance(text, str)]
    if kind or strip or not any(is_word(text, missing, dec) for text in head):
        column = convert_text(raw[j], name, kind, na_strings=missing, dec=dec, strip=strip)
    if kind is None and column.dtype.kind == "O":
        _warn_if_not_meant_as_text(column, [text.strip() for text in head] if strip else head, name, dec)
        column = as_factor(column, name) if options.as_factors else column
    if column is not given:
        raw[j] = column


def _warn_if_not_meant_as_text(column: Collection[Any], head: list[str], name: str, dec: str) -> None:
    """Warn of a column that is text only because of its decimal mark, a few words or stray spaces."""
    words = [text.strip() for text in head]
    many = len(set(words)) > _MAX_LEVELS  # A few values such as 10 mg are meant as labels.

    def is_number(word: str) -> bool:
        return read_typed_number(split_unit(word)[0] if many else word, dec) is not None

    if other := other_decimal_mark(set(words) - {""}, dec):
        warn(f"column '{name}' is read as text: pass dec='{other}' if that marks decimals, not thousands")
    elif 2 * sum(map(is_number, words)) > len(words):
        texts = (text for text in column if isinstance(text, str) and text.strip())
        stray = next(text for text in texts if read_number(text.strip(), dec) is None)
        warn(
            f"column '{name}' is read as text because of '{stray}': correct it, name a missing value in "
            "na_strings, pass over a heading with skip or header, or confirm the type with colClasses"
        )
    elif any(word and word != text for word, text in zip(words, head, strict=True)):
        warn(f"column '{name}' has spaces around its values, which are kept: strip_white=True removes them")


def _row_labels(labels: Any, n_rows: int) -> pd.Index:
    index = pd.Index(np.asarray(labels))
    if len(index) != n_rows:
        raise ValueError(f"row_names has {len(index)} names for {n_rows} rows")
    if index.hasnans:
        raise ValueError("missing values in row_names are not allowed")
    if index.has_duplicates:
        raise ValueError(
            f"duplicate row_names are not allowed: {quoted(index[index.duplicated()].unique())}. "
            "row_names=None keeps them as a column"
        )
    return index
