"""The width of text on a terminal, and how R shows a string."""

import unicodedata
from collections.abc import Sequence

_ESCAPES = {code: f"\\{code:03o}" for code in (*range(32), 127)} | {
    ord(character): "\\" + letter for character, letter in zip("\a\b\t\n\v\f\r\\", "abtnvfr\\", strict=True)
}


def display_width(text: str) -> int:
    """Count the terminal columns that text takes, as R's ``nchar(type="width")`` does.

    Examples
    --------
    >>> display_width("año"), display_width("東京")
    (3, 4)
    """
    return len(text) if text.isascii() else sum(map(_character_width, text))


def widest(cells: Sequence[str]) -> int:
    """Return the greatest display width."""
    return max(map(len if "".join(cells).isascii() else display_width, cells), default=0)


def justify(cells: Sequence[str], width: int | None = None, *, right: bool = False) -> list[str]:
    """Pad to a display width, by default that of the widest, as R's ``format`` of text does.

    Examples
    --------
    >>> justify(["a", "bcd"]), justify(["a"], 2, right=True)
    (['a  ', 'bcd'], [' a'])
    """
    pad = str.rjust if right else str.ljust
    if "".join(cells).isascii():
        width = max(map(len, cells), default=0) if width is None else width
        return [pad(cell, width) for cell in cells]
    width = widest(cells) if width is None else width
    return [pad(cell, width + len(cell) - display_width(cell)) for cell in cells]


def justify_columns(rows: Sequence[Sequence[str]], *, right: bool) -> tuple[list[int], list[list[str]]]:
    """The width of each column, and the rows with each cell padded to it."""
    if all(map(str.isascii, map("".join, rows))):
        widths = list(map(max, zip(*(map(len, row) for row in rows), strict=True)))
        return widths, [list(map(str.rjust if right else str.ljust, row, widths)) for row in rows]
    columns = [justify(column, right=right) for column in zip(*rows, strict=True)]
    return [display_width(column[0]) for column in columns], list(map(list, zip(*columns, strict=True)))


def encode_string(text: str, *, quote: bool = False) -> str:
    r"""Spell out backslashes and control characters, as R's ``encodeString`` does.

    Examples
    --------
    >>> print(encode_string('a\t"b"', quote=True))
    "a\t\"b\""
    """
    if "\\" in text or not text.isprintable():
        text = text.translate(_ESCAPES)
    return '"' + text.replace('"', '\\"') + '"' if quote else text


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
