"""R's ``read.table``, ``read.csv`` and ``read.csv2``."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hdda.conditions import quoted
from hdda.frames.tables import column_values
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.r.utils.convert import CLASSES, as_factor, convert_text, is_word
from hdda.r.utils.delimited import decode, parse_rows, plain_lines, read_bytes, records, standard_quotes
from hdda.r.utils.misreads import check_head, check_row_names, check_text_column, plainly_text
from hdda.r.utils.names import make_names

_HEAD = 5  # R counts the columns in this many lines.
_SAMPLE = 30


def read_table(
    file: Any = None,
    header: bool | None = None,
    sep: str = "",
    quote: str = "\"'",
    dec: str = ".",
    *,
    row_names: Any = ...,
    col_names: Sequence[str] | None = None,
    as_is: bool | None = None,
    na_strings: str | Sequence[str] = "NA",
    colClasses: str | Sequence[str | None] | Mapping[str, str] | None = None,
    nrows: int = -1,
    skip: int = 0,
    check_names: bool = True,
    fill: bool | None = None,
    strip_white: bool = False,
    blank_lines_skip: bool = True,
    comment_char: str = "#",
    stringsAsFactors: bool = False,
    fileEncoding: str = "",
    encoding: str = "unknown",
    text: str | Sequence[str] | None = None,
) -> pd.DataFrame:
    r"""Read a table from text, with the names, types and missing values that R's ``read.table`` gives.

    Parameters
    ----------
    file : path or open file
        It may be compressed, as .gz, .bz2 or .xz.
    header : bool, optional
        By default the first line is a header if it is one field shorter than the rest.
    sep, quote, dec : str
        The separator (``""`` is any white space), the quoting characters and the decimal mark.
    row_names : str, int, list or None
        The name or number (from 1) of the column that holds them, or the names themselves. By default they
        are the first column if the header is one field short. None numbers the rows.
    col_names : list of str, optional
    as_is, stringsAsFactors : bool
        Whether text stays text, or becomes categorical.
    na_strings : str or list of str
        The only words that are missing. A blank field is missing too, except in text.
    colClasses : str, list or dict, optional
        ``"character"``, ``"factor"``, ``"numeric"``, ``"integer"``, ``"logical"``, ``"Date"``, ``"POSIXct"``,
        ``"NULL"`` to skip the column, or None to infer its type. A list is recycled; a dict goes by name.
    nrows, skip : int
        The most rows to read, and the lines to skip first.
    check_names : bool
        Make the names syntactic and unique, as R's ``make.names`` does.
    fill : bool, optional
        Pad short lines instead of refusing them.
    strip_white, blank_lines_skip : bool
    comment_char : str
    fileEncoding, encoding : str
        By default UTF-8.
    text : str or list of str, optional
        The content itself, in place of ``file``.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> read_table(text="dose arm\nann 1.5 low\nbob NA high")
         dose   arm
    ann   1.5   low
    bob   NaN  high
    """
    _check_marks(sep, dec, comment_char)
    strip = check_flag(strip_white, "strip_white")
    blank_lines_skip = check_flag(blank_lines_skip, "blank_lines_skip")
    factors = (
        check_flag(stringsAsFactors, "stringsAsFactors") if as_is is None else not check_flag(as_is, "as_is")
    )
    missing = [str(word) for word in np.atleast_1d(np.array(na_strings, dtype=object))]
    content = _content(file, text, fileEncoding or ("utf-8" if encoding == "unknown" else encoding))
    skip = check_count(skip, "skip", 0)
    content = standard_quotes("\n" * skip + plain_lines(content, skip), sep, quote, comment_char)

    head = list(
        itertools.islice(((n, row) for n, row in records(content, sep, strip) if _has_fields(row)), _HEAD)
    )
    check_head(head, sep, dec, header)
    names, has_header, labelled = _column_names(head, header, col_names, check_names)
    first_line = head[0][0] + "".join(head[0][1]).count("\n") + 1 if has_header else skip + 1
    label_column = _label_column(row_names, names, labelled)
    kinds = _classes(colClasses, names)
    rows = int(check_number(nrows, "nrows", -np.inf, 2**62))
    raw = parse_rows(
        content,
        sep,
        len(names),
        first_line,
        [*kinds, *[0] * labelled],
        na_values=missing,
        decimal=dec,
        nrows=rows if rows > 0 else None,
        skipinitialspace=strip,
        skip_blank_lines=blank_lines_skip,
    )
    if not (not blank_lines_skip if fill is None else check_flag(fill, "fill")):
        _refuse_short_lines(raw, content, sep, first_line)

    if labelled:
        check_row_names(plain_lines(content, first_line - 1), sep)
        kinds[0] = "character"
    settled = set() if factors or strip else plainly_text(head[has_header:], missing) - kinds.keys()
    for j in range(len(names)):
        if j not in settled and kinds.get(j) != "NULL":
            _convert_column(raw, j, names[j], kinds.get(j), factors, missing, dec, strip)
    labels = None if row_names is ... else row_names
    labels = labels if label_column is None else raw[label_column]
    kept = [j for j in range(len(names)) if j != label_column and kinds.get(j) != "NULL"]
    frame = raw if len(kept) == len(names) else raw[kept]
    frame.columns = [names[j] for j in kept]
    if labels is not None:
        frame.index = _row_labels(labels, len(frame))
    return frame


def read_csv(
    file: Any = None,
    header: bool = True,
    sep: str = ",",
    quote: str = '"',
    dec: str = ".",
    fill: bool = True,
    comment_char: str = "",
    **options: Any,
) -> pd.DataFrame:
    r"""Read comma-separated values, as R's ``read.csv`` does.

    Parameters
    ----------
    file, header, sep, quote, dec, fill, comment_char, **options
        As in `read_table`.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> read_csv(text="body mass,drug\n70.5,None\nNA,a")
       body.mass  drug
    0       70.5  None
    1        NaN     a
    """
    return read_table(file, header, sep, quote, dec, fill=fill, comment_char=comment_char, **options)


def read_csv2(
    file: Any = None,
    header: bool = True,
    sep: str = ";",
    quote: str = '"',
    dec: str = ",",
    fill: bool = True,
    comment_char: str = "",
    **options: Any,
) -> pd.DataFrame:
    r"""Read values with semicolons between them and decimal commas, as R's ``read.csv2`` does.

    Parameters
    ----------
    file, header, sep, quote, dec, fill, comment_char, **options
        As in `read_table`.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> read_csv2(text="dose;effect\n1,5;-0,25")
       dose  effect
    0   1.5   -0.25
    """
    return read_table(file, header, sep, quote, dec, fill=fill, comment_char=comment_char, **options)


def _check_marks(sep: str, dec: str, comment_char: str) -> None:
    for name, mark, least in (("sep", sep, 0), ("dec", dec, 1), ("comment_char", comment_char, 0)):
        if not isinstance(mark, str) or not least <= len(mark.encode()) <= 1 or mark in ("\n", "\r", '"'):
            raise ValueError(f"invalid {name}: it must be one character, not {mark!r}")


def _content(file: Any, text: str | Sequence[str] | None, encoding: str) -> str:
    if (file is None) == (text is None):
        raise TypeError("give either file or text")
    if text is not None:
        return text if isinstance(text, str) else "\n".join(text)
    content = file.read() if hasattr(file, "read") else read_bytes(file)
    return (
        content
        if isinstance(content, str)
        else decode(content, encoding.removesuffix("-BOM"), "fileEncoding")
    )


def _has_fields(fields: list[str]) -> bool:
    return len(fields) > 1 or bool("".join(fields).strip())


def _column_names(
    head: list[tuple[int, list[str]]], header: bool | None, given: Sequence[str] | None, check: bool
) -> tuple[list[str], bool, bool]:
    """A name for each column of the file, whether it has a header, and whether that leaves out row names."""
    first = head[0][1]
    width = max(len(fields) for _, fields in head)
    has_header = len(first) == width - 1 if header is None else check_flag(header, "header")
    labelled = has_header and len(first) == width - 1
    if given is not None:
        names = [str(name) for name in given]
    else:
        names = [name.strip() for name in first] if has_header else [f"V{j + 1}" for j in range(width)]
    if len(names) + labelled < width:
        raise ValueError(
            f"more columns than column names: {width} for {quoted(names)}. If that is a title, pass skip"
        )
    names = make_names(names) if check_flag(check, "check_names") else names
    return ["row.names"] * labelled + names, has_header, labelled


def _label_column(row_names: Any, names: list[str], labelled: bool) -> int | None:
    if row_names is ...:
        return 0 if labelled else None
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


def _refuse_short_lines(raw: pd.DataFrame, content: str, sep: str, first_line: int) -> None:
    width, last = raw.shape[1], raw.iloc[:, -1]
    if (last.isna() | (last == "")).any():
        rows = ((n, row) for n, row in records(content, sep) if n >= first_line and _has_fields(row))
        for line, fields in itertools.islice(rows, len(raw)):
            if len(fields) < width:
                raise ValueError(f"line {line} did not have {width} elements; fill=True pads short lines")


def _convert_column(
    raw: pd.DataFrame,
    j: int,
    name: str,
    kind: str | None,
    factors: bool,
    missing: list[str],
    dec: str,
    strip: bool,
) -> None:
    """Give column ``j`` its type, if pandas left it as text."""
    column = given = column_values(raw, j)
    if given.dtype.kind in "fi":
        return
    head = [text for text in np.asarray(given[:_SAMPLE]).tolist() if isinstance(text, str)]
    if kind or strip or not any(is_word(text, missing, dec) for text in head):
        column = convert_text(raw[j], name, kind, na_strings=missing, dec=dec, strip=strip)
    if kind is None and column.dtype.kind == "O":
        check_text_column(column, [text.strip() for text in head] if strip else head, name, dec)
        column = as_factor(column, name) if factors else column
    if column is not given:
        raw[j] = column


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
