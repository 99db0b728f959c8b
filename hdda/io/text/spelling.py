"""How one cell may be spelt: numbers as R reads them and as people type them, and missing values."""

import re
import unicodedata
from collections.abc import Iterable

# Among numbers these can only mean that one is missing. Among labels they are labels.
_MISSING_NUMBERS = frozenset(
    {"na", "n/a", "n.a.", "<na>", "nan", "null", "?", ".", "-", "#n/a", "#div/0!", "#value!", "#num!"}
)
_HEXADECIMAL = re.compile(r"[-+]?0[xX][0-9a-fA-F]+")
_NUMBER_LIKE = re.compile(r"\(?[-+−$€£]?\s?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s?[-%)$€£]?")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?"),
}


def clean(text: str) -> str:
    """Text without surrounding spaces, and with accents stored one way."""
    return unicodedata.normalize("NFC", text.strip())


def looks_numeric(cell: str) -> bool:
    """Whether a cell is a number in some spelling."""
    return _NUMBER_LIKE.fullmatch(cell) is not None


def is_code(cell: str) -> bool:
    """Whether a cell is digits that begin with a needless zero, as 007."""
    return len(cell) > 1 and cell[0] == "0" and cell.isdecimal()


def is_missing_number(cell: str) -> bool:
    """Whether a cell would mean missing in a column of numbers."""
    return not cell or cell.lower() in _MISSING_NUMBERS


def mostly_numeric(cells: Iterable[str]) -> bool:
    """Whether numbers, in any spelling, are at least half of the cells that are not missing."""
    numeric = [looks_numeric(word) for word in map(clean, cells) if not is_missing_number(word)]
    return 2 * sum(numeric) >= len(numeric)


def has_ambiguous_mark(cell: str) -> bool:
    """Whether a cell is like 1.234, whose mark may be for decimals or for thousands."""
    return _AMBIGUOUS.fullmatch(cell) is not None


def read_number(word: str, dec: str = ".") -> float | None:
    """The number that R reads in a stripped field; None if it reads none."""
    if not word.isascii() or "_" in word or (dec != "." and "." in word):
        return None
    try:
        return float(word.replace(dec, "."))
    except ValueError:
        return float.fromhex(word) if _HEXADECIMAL.fullmatch(word) else None


def read_typed_number(cell: str, decimal: str) -> float | None:
    """`read_number`, allowing also thousands marks, a typographic minus and full-width digits."""
    word = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    if _GROUPED[decimal].fullmatch(word):
        word = re.sub(f"[^-0-9{decimal}]", "", word)
    return read_number(word, decimal)
