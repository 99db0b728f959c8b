"""R's ``read.table``, ``read.csv`` and ``read.csv2``."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hdda.inputs.arguments import check_count, check_flag, check_number
from hdda.io.content import decode, read_bytes
from hdda.io.text_like_r import TableOptions, read_like_r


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
    blank_lines_skip = check_flag(blank_lines_skip, "blank_lines_skip")
    rows = int(check_number(nrows, "nrows", -np.inf, 2**62))
    options = TableOptions(
        header=None if header is None else check_flag(header, "header"),
        sep=sep,
        quote=quote,
        dec=dec,
        comment_char=comment_char,
        skip=check_count(skip, "skip", 0),
        nrows=rows if rows > 0 else None,
        row_names=row_names,
        col_names=col_names,
        check_names=check_flag(check_names, "check_names"),
        col_classes=colClasses,
        na_strings=[str(word) for word in np.atleast_1d(np.array(na_strings, dtype=object))],
        as_factors=(
            check_flag(stringsAsFactors, "stringsAsFactors")
            if as_is is None
            else not check_flag(as_is, "as_is")
        ),
        fill=not blank_lines_skip if fill is None else check_flag(fill, "fill"),
        strip_white=check_flag(strip_white, "strip_white"),
        blank_lines_skip=blank_lines_skip,
    )
    encoding = fileEncoding or ("utf-8" if encoding == "unknown" else encoding)
    return read_like_r(_content(file, text, encoding), options)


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
