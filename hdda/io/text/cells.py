"""A column of cells as people type them, read as numbers, logical values or labels."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from hdda.io.options import ReadOptions
from hdda.io.text.layout import ask_for_decimal_mark, find_decimal_mark
from hdda.io.text.spelling import (
    clean,
    has_ambiguous_mark,
    is_code,
    is_missing_number,
    mostly_numeric,
    read_typed_number,
)

_SAMPLE_CELLS = 2000
_MAX_LEVELS = 10  # A column with more different values is judged by those values as well as by its rows.
_WRITTEN_FOR_MISSING = ("NA", "NaN", "nan")
_LOGICAL = dict.fromkeys(("T", "TRUE", "True", "true"), True) | dict.fromkeys(
    ("F", "FALSE", "False", "false"), False
)
_NEEDLESS_DECIMALS = re.compile(r"(?<=\d)\.0+$")


def read_labels(column: pd.Series, options: ReadOptions) -> pd.Series:
    """A column as labels, in which a blank is missing. One named in ``options.text`` is taken literally."""
    codes, words = _distinct(column, options.na)
    if column.name not in options.text:
        words = _merge_spellings(words)
        for word in {"NA", "N/A", "n/a", "#N/A", "?"}.intersection(words):
            remedy = options.spell("na", word)
            options.note(f"'{word}' in column '{column.name}' is a label; pass {remedy} if it means missing")
    return pd.Series(np.array([*words, None], dtype=object)[codes], column.index, name=column.name)


def read_cells(column: pd.Series, decimal: str | None, options: ReadOptions) -> Any:
    """A column of text as numbers, logical values or labels. If most cells are numbers, all must be."""
    codes, words = _distinct(column, options.na)
    present = [None if is_missing_number(word or "") else word for word in words]
    if any(present) and all(word in _LOGICAL for word in present if word):
        flags = pd.array([_LOGICAL[word] if word else None for word in present], dtype="boolean")
        return flags.take(codes, allow_fill=True)
    by_row = mostly_numeric(words[k] or "" for k in codes[codes >= 0][:_SAMPLE_CELLS])
    by_value = len(words) > _MAX_LEVELS and mostly_numeric(filter(None, words[:_SAMPLE_CELLS]))
    if not (by_row or by_value):
        return read_labels(column, options)
    decimal = decimal or find_decimal_mark(filter(None, present))
    numbers = []
    for k, word in enumerate(present):
        number = read_typed_number(word, decimal or ".") if word else np.nan
        if number is None or (word and decimal is None and "," in word):
            raise ValueError(_not_a_number(column, int(np.argmax(codes == k)), str(word), options))
        numbers.append(number)
    return np.array([*numbers, np.nan])[codes]


def _distinct(column: pd.Series, missing: Collection[str]) -> tuple[Any, list[str | None]]:
    codes, distinct = pd.factorize(column)
    words = [clean(str(text)) for text in distinct.tolist()]
    return codes, [word if word and word not in missing else None for word in words]


def _merge_spellings(words: list[str | None]) -> list[str | None]:
    """Read 1.0 as 1 if both occur. Read NA as missing, unless it could be a label.

    It could be one if there is only one other, or if the others are codes such as EU or 007.
    """
    labels = {word for word in words if word and word not in _WRITTEN_FOR_MISSING}
    coded = any(is_code(word) or (word.isupper() and len(word) > 1) for word in labels - _LOGICAL.keys())
    if len(labels) > 1 and not coded:
        words = [word if word in labels else None for word in words]
    return [bare if (bare := _NEEDLESS_DECIMALS.sub("", word or "")) in labels else word for word in words]


def _not_a_number(column: pd.Series, row: int, word: str, options: ReadOptions) -> str:
    where = f"column '{column.name}' holds numbers, but data row {row + 1} has '{word}'"
    if has_ambiguous_mark(word):
        return f"{where}: {ask_for_decimal_mark(word, options)}"
    return (
        f"{where}: correct it, or pass {options.spell('na', word)} if it means missing, "
        f"{options.spell('text', column.name)} if these are categories, "
        f"or {options.spell('drop', column.name)}"
    )
