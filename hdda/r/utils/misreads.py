"""Signs that a file is being read with the wrong options, which R would pass over in silence."""

from collections.abc import Collection
from typing import Any

from hdda.conditions import warn
from hdda.r.utils.convert import is_word, read_number

_SEPARATORS = {";": "read_csv2 or sep=';'", "\t": "sep='\\t'", ",": "read_csv or sep=','", "|": "sep='|'"}


def check_head(head: list[tuple[int, list[str]]], sep: str, dec: str, header: bool | None) -> None:
    """Refuse first lines that show another separator, or a title in the place of the header."""
    if not head:
        raise ValueError("no lines available in input")
    line, first = head[0]
    if len(first) <= 2 and first[0].startswith("sep="):
        raise ValueError(
            f"line {line}, '{first[0]}', is a note for Excel and not the header: pass skip={line}"
        )
    for other, remedy in _SEPARATORS.items():
        counts = {"".join(fields).count(other) for _, fields in head}
        suspect = other != sep and (header or (not sep and other != dec))
        if suspect and len(first) == 1 < len(head) and len(counts) == 1 and counts != {0}:
            raise ValueError(f"the fields are separated by {other!r}: use {remedy}")
    widths = [sum(bool(field.strip()) for field in fields) for _, fields in head]
    if header and widths[0] == 1 and max(widths) > 2:
        skip = head[widths.index(max(widths))][0] - 1
        raise ValueError(
            f"line {line} has one name for {max(widths)} columns. If it is a title, pass skip={skip}"
        )


def check_row_names(body: str, sep: str) -> None:
    """Refuse to take the first column for row names if the rows' extra field is only a closing separator."""
    if sep and all(line.endswith(sep) for line in body.splitlines() if line):
        raise ValueError(
            f"every row ends in {sep!r} but the header does not, which would shift each name by a column: "
            "pass header=False, skip=1 and col_names with one more name"
        )


def plainly_text(head: list[tuple[int, list[str]]], na_strings: Collection[str]) -> set[int]:
    """The columns that begin with nothing but words, and so need neither converting nor checking."""
    rows = [fields for _, fields in head]
    words = {
        cell
        for cell in set().union(*rows)
        if cell[:1].isalpha() and cell == cell.strip() and is_word(cell, na_strings, ".")
    }
    return {j for j, cells in enumerate(zip(*rows, strict=False)) if words.issuperset(cells)}


def check_text_column(column: Any, head: list[str], name: str, dec: str) -> None:
    """Warn of a column that is text only because of stray spaces, a few words or its decimal mark."""
    texts = [text for text in set(head) if text.strip()]
    words = [text.strip() for text in texts]
    other = "," if dec == "." else "."
    if texts and all(read_number(word, other) is not None for word in words) and other in "".join(words):
        warn(f"column '{name}' is read as text: pass dec='{other}' if that marks decimals, not thousands")
    elif 2 * sum(head.count(text) for text in texts if read_number(text.strip(), dec) is not None) > len(
        head
    ):
        stray = next(
            text
            for text in column
            if isinstance(text, str) and text.strip() and read_number(text.strip(), dec) is None
        )
        warn(
            f"column '{name}' is read as text because of '{stray}': name a missing value in na_strings, "
            "pass over a heading with skip or header, or confirm the type with colClasses"
        )
    elif words != texts:
        warn(f"column '{name}' has spaces around its values, which are kept: strip_white=True removes them")
