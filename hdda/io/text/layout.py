"""The detector of how a table of text was saved: its separator, any title above it, and its decimal mark.

`find_layout` adopts what it detects.
`check_layout` and `other_decimal_mark` compare it with the options given.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from hdda.io.options import ReadOptions
from hdda.io.text.records import Record, records
from hdda.io.text.spelling import (
    has_ambiguous_mark,
    is_code,
    is_long_integer,
    looks_numeric,
    mostly_numeric,
    read_typed_number,
)

# With the R call that reads each. A tie goes to the earlier, since a comma may also be a decimal mark.
_SEPARATORS = {"\t": "sep='\\t'", ";": "read_csv2 or sep=';'", "|": "sep='|'", ",": "read_csv or sep=','"}
_MAX_ROWS, _MAX_FIELDS = 200, 50_000
_SAMPLE_CHARACTERS = 40_000_000  # A few of the widest rows.
_SAMPLE_CELLS = 2000
_FILLED_SHARE = 0.75  # No title fills this share of the columns.
_NO_UNIT = re.compile(r"(?i)units?:?|-")
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')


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
    long : the columns that hold whole numbers too long for a float.
    numeric : the columns whose first rows are at least half numbers.
    """

    sep: str
    names: list[str]
    first_line: int
    decimal: str | None
    coded: list[int]
    long: list[int]
    numeric: list[int]


def find_layout(text: str, options: ReadOptions) -> Layout:
    """Read the layout off the first rows. What the user gave is taken as given."""
    skip, sep = options.skip or 0, options.sep
    if sep is None:
        hint = _EXCEL_HINT.match(text)
        sep = hint[1] if hint else _find_separator(_lines(text, skip, _MAX_ROWS))
    rows = _head(text, sep, skip)
    start = _find_header(rows) if options.skip is None else 0
    body = rows[start + 1 :] if options.header else rows[start:]
    if not body:
        raise ValueError("there are no rows of data")
    header = rows[start][1]
    width = Counter(len(fields) for _, fields in body).most_common(1)[0][0]
    if not options.header:
        names = [f"V{j + 1}" for j in range(width)]
    elif len(header) == width - 1 and any(fields[-1] for _, fields in body):
        names = ["", *header]  # R's write.table gives the row names no heading at all.
    else:
        names = header + [""] * (width - len(header))
    counts = Counter(j for _, fields in body for j, cell in enumerate(fields) if looks_numeric(cell))
    numeric = [j for j, count in counts.items() if 2 * count >= len(body)]
    if options.header and not options.transpose and len(body) > 2 and _holds_units(body[0][1], numeric):
        options.note(f"left out line {body[0][0]}, which gives units and not a sample")
        body = body[1:]
    cells = [cell for _, fields in body for cell in fields]
    decimal = options.decimal or find_decimal_mark(cells)
    if decimal is None and sep == ";" and (cell := next(filter(has_ambiguous_mark, cells), None)):
        raise ValueError(ask_for_decimal_mark(cell, options))
    coded = {j for _, fields in body for j, cell in enumerate(fields) if is_code(cell)}
    long = {
        j for _, fields in body for j, cell in enumerate(fields) if len(cell) > 15 and is_long_integer(cell)
    }
    return Layout(sep, names, body[0][0], decimal, sorted(coded), sorted(long), numeric)


def check_layout(text: str, head: list[Record], sep: str, dec: str, header: bool | None) -> None:
    """Refuse what R would misread in silence: another separator, or a title in the place of the header.

    ``head`` is the first records, split at ``sep``. The detector runs only if they look wrong.
    """
    line, first = head[0]
    if len(first) <= 2 and first[0].startswith("sep="):
        raise ValueError(
            f"line {line}, '{first[0]}', is a note for Excel and not the header: pass skip={line}"
        )
    if len(first) == 1 and len(head) > 1:
        sample = _lines(text, 0, head[-1][0])
        found = _find_separator(sample)
        # Without a header, one column whose values all hold that character may be meant.
        suspect = header or (not sep and found != dec)
        if suspect and found not in (sep, "") and _regularity(sample, found) == 1:
            raise ValueError(f"the fields are separated by {found!r}: use {_SEPARATORS[found]}")
    widths = [sum(bool(field.strip()) for field in fields) for _, fields in head]
    if header and widths[0] == 1 and max(widths) > 2:
        rows = _head(text, sep, 0)
        if start := _find_header(rows):
            raise ValueError(
                f"line {line} has one name for {max(widths)} columns. "
                f"If it is a title, pass skip={rows[start][0] - 1}"
            )


def find_decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark under which more of the cells are numbers; None if they read equally well either way."""
    marked = [cell for cell in cells if ("." in cell or "," in cell) and not has_ambiguous_mark(cell)]
    point, comma = (_count_numbers(marked[:_SAMPLE_CELLS], mark) for mark in ".,")
    if point == comma:
        return None
    return "." if point > comma else ","


def other_decimal_mark(cells: Collection[str], dec: str) -> str | None:
    """The mark that is not ``dec``, if it occurs and would make numbers of all the cells."""
    other = "," if dec == "." else "."
    return other if other in "".join(cells) and _count_numbers(cells, other) == len(cells) else None


def ask_for_decimal_mark(cell: str, options: ReadOptions) -> str:
    """The message for a cell like 1.234, when nothing in the file settles it."""
    choices = " or ".join(options.spell("decimal", mark) for mark in ",.")
    return f"the mark in {cell} may be for decimals or for thousands: pass {choices}"


def _count_numbers(cells: Iterable[str], decimal: str) -> int:
    return sum(read_typed_number(cell, decimal) is not None for cell in cells)


def _lines(text: str, skip: int, count: int) -> str:
    return "\n".join(text[:_SAMPLE_CHARACTERS].split("\n", skip + count)[skip : skip + count])


def _head(text: str, sep: str, skip: int) -> list[Record]:
    """The first rows that are not empty, with their fields stripped."""
    rows: list[Record] = []
    size = 0
    for line, fields in records(text, sep, strip=True):
        stripped = [field.strip() for field in fields]
        if line > skip and any(stripped):
            rows.append((line, stripped))
            size += len(fields)
        if len(rows) >= _MAX_ROWS or (size > _MAX_FIELDS and len(rows) > 3):
            break
    return rows


def _find_separator(sample: str) -> str:
    """The separator that splits the most lines into one number of fields; failing that, white space."""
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


def _find_header(rows: list[Record]) -> int:
    """The position of the header, below any titles.

    It is the first row that fills every column in use, the first excepted, or else the row just above that.
    """
    filled = Counter(j for _, fields in rows for j, field in enumerate(fields) if field)
    used = [j for j, count in sorted(filled.items()) if 2 * count > len(rows)]
    for position, (_, fields) in enumerate(rows):
        named = [j < len(fields) and bool(fields[j]) for j in used]
        if all(named[1:]) and (len(used) > 2 or any(named[-1:])):
            if position and _is_header_with_gaps(rows[position - 1][1], fields, len(used)):
                return position - 1
            return position
    return 0


def _is_header_with_gaps(fields: list[str], below: list[str], width: int) -> bool:
    """Whether a row lacks only the row names' heading, or a few of many; or is mostly words above numbers."""
    if len(fields) == len(below) - 1 and len(fields) > 1 and all(fields):
        return True
    if width > 4 and sum(map(bool, fields)) >= _FILLED_SHARE * (width - 1):  # Gene ids may be numbers.
        return True
    mostly_filled = width > 2 and 2 * sum(map(bool, fields)) >= width
    return mostly_filled and not any(map(looks_numeric, fields)) and any(map(looks_numeric, below))


def _holds_units(fields: list[str], numeric: list[int]) -> bool:
    """Whether a row has no value: only words above columns of numbers, dashes, and the heading "unit"."""
    words = {j: cell for j, cell in enumerate(fields) if cell and not _NO_UNIT.fullmatch(cell)}
    # A missing value's spelling counts as numeric here, so a row of NA stays.
    return (
        words.keys() <= set(numeric)
        and len(numeric) > 1
        and not any(mostly_numeric([c]) for c in words.values())
    )
