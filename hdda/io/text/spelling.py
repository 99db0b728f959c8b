"""How one cell may be spelt: numbers as R reads them and as people type them, and missing values."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from hdda.io.text.dates import looks_like_date

MAX_EXACT_INTEGER = 2**53  # In a float.
# Among numbers these can only mean that one is missing. Among labels they are labels.
_MISSING_NUMBERS = frozenset({"na", "n/a", "n.a.", "<na>", "nan", "null", "#n/a", "?", ".", "-", "–", "—"})
# A spreadsheet's error values in its many languages, such as #REF!, #NAME?, #WERT! and #¡DIV/0!.
_ERROR_VALUE = re.compile(r"#[¡¿]?[A-ZÀ-Þ][A-ZÀ-Þ0/_.]+[!?]|#N/?[ABDV]|Err:\d{3}")
_ACCOUNTANTS_NEGATIVE = re.compile(r"\(([\d.,' ]+)\)|([\d.,' ]+)-")
_LONG_INTEGER = re.compile(r"[-+]?[0-9]{16,}")
# A currency before the number; or after it a sign, a common unit, or a space and any short word.
_WITH_UNIT = re.compile(
    r"(?P<sign>[-+−]?)(?P<before>(?:R|US)?[$€£¥]\s?)?(?P<number>[-+−]?[.,]?\d(?:[\d.,'\s]*\d)?)"
    r"(?P<after>\s?[%‰$€£¥]|[kmµμn]?[glL]|[kcmµμn]m|°[CF]?|lbs?|yrs?|min|mmHg|\s(?:[^\W\d]|°)[\w/²³^.]{0,11})?"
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
    return not cell or cell.lower() in _MISSING_NUMBERS or is_error_value(cell)


def is_error_value(cell: str) -> bool:
    """Whether a cell is what a spreadsheet shows where a formula failed."""
    return _ERROR_VALUE.fullmatch(cell) is not None


def is_long_integer(cell: str) -> bool:
    """Whether a cell is a whole number that a float may not hold exactly."""
    return _LONG_INTEGER.fullmatch(cell) is not None


def split_unit(cell: str) -> tuple[str, str]:
    """The number and the unit of a cell like 70 kg, 12% or $5. Any other cell is whole, with no unit."""
    found = _WITH_UNIT.fullmatch(cell)
    if not found or not (unit := ((found["before"] or "") + (found["after"] or "")).strip()):
        return cell, ""
    return found["sign"] + found["number"], unit


def mostly_numeric(cells: Iterable[str]) -> bool:
    """Whether numbers, in any spelling and unit, are at least half of the cells that are not missing."""
    balance = 0
    for cell, count in Counter(cells).items():
        if not is_missing_number(word := clean(cell)):
            numeric = (looks_numeric(word) or split_unit(word)[1]) and not looks_like_date(word)
            balance += count if numeric else -count
    return balance >= 0


def with_leading_minus(cell: str) -> str:
    """An accountant's (1.5) or 1.5- as -1.5. Any other cell as it is."""
    found = _ACCOUNTANTS_NEGATIVE.fullmatch(cell)
    return f"-{found[1] or found[2]}" if found else cell


def comparable(label: str) -> str:
    """A label without what typing may vary: letter case, full-width letters and a final full stop."""
    return unicodedata.normalize("NFKC", label).casefold().rstrip(".")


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
