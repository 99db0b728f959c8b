"""Cells as people type them: numbers in several spellings, missing values, and labels."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd

from hdda.cli.notes import note
from hdda.r.utils.convert import read_number

# Among numbers these can only mean that one is missing. Among labels they are labels.
_NO_NUMBER = frozenset(
    {"na", "n/a", "n.a.", "<na>", "nan", "null", "?", ".", "-", "#n/a", "#div/0!", "#value!", "#num!"}
)
_SAMPLE = 2000
_FEW = 10
_WRITTEN_FOR_MISSING = ("NA", "NaN", "nan")
_LOGICAL = dict.fromkeys(("T", "TRUE", "True", "true"), True) | dict.fromkeys(
    ("F", "FALSE", "False", "false"), False
)
_NEEDLESS_DECIMALS = re.compile(r"(?<=\d)\.0+$")
_NUMBER_LIKE = re.compile(r"\(?[-+−$€£]?\s?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?\s?[-%)$€£]?")
_EITHER_WAY = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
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


def mostly_numeric(cells: Iterable[str]) -> bool:
    """Whether numbers, in any spelling, are at least half of the cells that are not missing."""
    numeric = [looks_numeric(word) for word in map(clean, cells) if word and word.lower() not in _NO_NUMBER]
    return 2 * sum(numeric) >= len(numeric)


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark under which more of the cells are numbers; None if they read equally well either way."""
    marked = [cell for cell in cells if ("." in cell or "," in cell) and not reads_either_way(cell)]
    point, comma = (sum(_number(cell, mark) is not None for cell in marked[:_SAMPLE]) for mark in ".,")
    return None if point == comma else "." if point > comma else ","


def reads_either_way(cell: str) -> bool:
    """Whether a cell is like 1.234, whose mark may be for decimals or for thousands."""
    return _EITHER_WAY.fullmatch(cell) is not None


def read_labels(column: pd.Series, missing: Collection[str], literal: bool = False) -> pd.Series:
    """A column as categories. A blank is missing. Unless ``literal``, 1.0 is the 1 of other rows, and NA is
    missing beside two or more labels that are not codes such as EU or 007."""
    codes, words = _distinct(column, missing)
    if not literal:
        others = {word for word in words if word and word not in _WRITTEN_FOR_MISSING}
        coded = any(is_code(word) or (word.isupper() and len(word) > 1) for word in others - _LOGICAL.keys())
        if len(others) > 1 and not coded:
            words = [word if word in others else None for word in words]
        words = [
            bare if (bare := _NEEDLESS_DECIMALS.sub("", word or "")) in others else word for word in words
        ]
        for word in {"NA", "N/A", "n/a", "#N/A", "?"}.intersection(words):
            note(f"'{word}' in column '{column.name}' is a label; pass --na '{word}' if it means missing")
    return pd.Series(np.array([*words, None], dtype=object)[codes], column.index, name=column.name)


def read_cells(column: pd.Series, decimal: str | None, missing: Collection[str]) -> Any:
    """A column of text as numbers, as logical values or as labels. One that is mostly numbers must be all."""
    codes, words = _distinct(column, missing)
    present = [word if word and word.lower() not in _NO_NUMBER else None for word in words]
    if any(present) and all(word in _LOGICAL for word in present if word):
        flags = pd.array([_LOGICAL[word] if word else None for word in present], dtype="boolean")
        return flags.take(codes, allow_fill=True)
    cells = filter(None, (words[k] for k in codes[codes >= 0][:_SAMPLE]))
    if not (mostly_numeric(cells) or (len(words) > _FEW and mostly_numeric(filter(None, words[:_SAMPLE])))):
        return read_labels(column, missing)
    decimal = decimal or decimal_mark(filter(None, present))
    numbers = []
    for k, word in enumerate(present):
        number = _number(word, decimal or ".") if word else np.nan
        if number is None or (word and decimal is None and "," in word):
            raise ValueError(_not_a_number(column, int(np.argmax(codes == k)), str(word)))
        numbers.append(number)
    return np.array([*numbers, np.nan])[codes]


def _distinct(column: pd.Series, missing: Collection[str]) -> tuple[Any, list[str | None]]:
    codes, distinct = pd.factorize(column)
    words = [clean(str(text)) for text in distinct.tolist()]
    return codes, [word if word and word not in missing else None for word in words]


def _number(cell: str, decimal: str) -> float | None:
    word = cell if cell.isascii() else unicodedata.normalize("NFKC", cell).replace("−", "-")
    if _GROUPED[decimal].fullmatch(word):
        word = re.sub(f"[^-0-9{decimal}]", "", word)
    return read_number(word, decimal)


def _not_a_number(column: pd.Series, row: int, word: str) -> str:
    where = f"column '{column.name}' holds numbers, but data row {row + 1} has '{word}'"
    if reads_either_way(word):
        return f"{where}, whose mark may be for decimals or for thousands: pass --decimal , or --decimal ."
    return (
        f"{where}: correct it, or pass --na '{word}' if it means missing, "
        f"--text '{column.name}' if these are categories, or --drop '{column.name}'"
    )
