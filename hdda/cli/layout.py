"""Finds how a table of text was saved: its separator, where its header is, and its decimal mark."""

import re
from collections import Counter
from dataclasses import dataclass

from hdda.cli.cells import decimal_mark, is_code, looks_numeric, reads_either_way
from hdda.r.utils.delimited import records

# A semicolon or a tab is rarely anything but a separator; a comma may be a decimal mark.
_SEPARATORS = ("\t", ";", "|", ",")
_MOST_ROWS, _MOST_FIELDS = 200, 50_000
_SAMPLE = 40_000_000  # characters: a few of the widest rows
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Layout:
    """What is needed to parse the rows.

    Attributes
    ----------
    sep : the separator; ``""`` is white space.
    names : one for each column; ``""`` where the header has none.
    first_line : the line after the header, counted from 1.
    decimal : the decimal mark, or None if the first rows do not show it.
    coded : the columns that hold codes such as 007, which are not numbers.
    numeric : the columns whose first rows are at least half numbers.
    """

    sep: str
    names: list[str]
    first_line: int
    decimal: str | None
    coded: list[int]
    numeric: list[int]


def find_layout(
    text: str, sep: str | None, decimal: str | None, skip: int | None, has_header: bool
) -> Layout:
    """Read the layout off the first rows. What the user gave is taken as given."""
    if sep is None:
        hint = _EXCEL_HINT.match(text)
        sep = hint[1] if hint else _separator(text, skip or 0)
    rows = _head(text, sep, skip or 0)
    start = 0 if skip is not None or not rows else _header_position(rows)
    body = rows[start + has_header :]
    if not body:
        raise ValueError("there are no rows of data")
    header = rows[start][1]
    usual = Counter(len(fields) for _, fields in body).most_common(1)[0][0]
    if not has_header:
        names = [f"V{j + 1}" for j in range(usual)]
    elif len(header) == usual - 1 and any(fields[-1] for _, fields in body):
        names = ["", *header]  # R's write.table gives the row names no heading at all.
    else:
        names = header + [""] * (usual - len(header))
    cells = [cell for _, fields in body for cell in fields]
    decimal = decimal or decimal_mark(cells)
    if decimal is None and sep == ";" and (cell := next(filter(reads_either_way, cells), None)):
        raise ValueError(
            f"the mark in {cell} may be for decimals or thousands: pass --decimal , or --decimal ."
        )
    coded = {j for _, fields in body for j, cell in enumerate(fields) if is_code(cell)}
    counts = Counter(j for _, fields in body for j, cell in enumerate(fields) if looks_numeric(cell))
    numeric = [j for j, count in counts.items() if 2 * count >= len(body)]
    return Layout(sep, names, body[0][0], decimal, sorted(coded), numeric)


def _head(text: str, sep: str, skip: int) -> list[Row]:
    """The first rows that are not empty, with their fields stripped."""
    rows: list[Row] = []
    size = 0
    for line, fields in records(text, sep, strip=True):
        stripped = [field.strip() for field in fields]
        if line > skip and any(stripped):
            rows.append((line, stripped))
            size += len(fields)
        if len(rows) >= _MOST_ROWS or (size > _MOST_FIELDS and len(rows) > 3):
            break
    return rows


def _separator(text: str, skip: int) -> str:
    """The separator that splits the most lines into one number of fields; failing that, white space."""
    sample = "\n".join(text[:_SAMPLE].split("\n", skip + _MOST_ROWS)[skip : skip + _MOST_ROWS])
    shares = {sep: _regularity(sample, sep) for sep in _SEPARATORS if sep in sample}
    best = max(shares, key=shares.__getitem__, default=",")
    if shares.get(best, 0) >= 0.5:
        return best
    return "" if _regularity(sample, "") >= 0.5 else ","


def _regularity(sample: str, sep: str) -> float:
    """The share of lines that have the commonest number of fields, one field not counting."""
    try:
        widths = [len(fields) for _, fields in _head(sample, sep, 0)]
    except ValueError:  # With the wrong separator, a very wide row is one field, and too long.
        return 0.0
    return max((count / len(widths) for width, count in Counter(widths).items() if width > 1), default=0.0)


def _header_position(rows: list[Row]) -> int:
    """The first row with a name for every column in use, the first column excepted."""
    filled = Counter(j for _, fields in rows for j, field in enumerate(fields) if field)
    used = [j for j, count in sorted(filled.items()) if 2 * count > len(rows)]
    for position, (_, fields) in enumerate(rows):
        named = [j < len(fields) and bool(fields[j]) for j in used]
        if all(named[1:]) and (len(used) > 2 or any(named[-1:])):
            above = rows[position - 1][1] if position else []
            has_numbers = any(map(looks_numeric, fields))
            # A header may lack a name or two. It is then the row of words just above the first numbers.
            incomplete = 2 * sum(map(bool, above)) >= len(used) > 2 and not any(map(looks_numeric, above))
            short = len(above) == len(fields) - 1 and all(above) and len(above) > 1
            return position - 1 if (has_numbers and incomplete) or short else position
    return 0
