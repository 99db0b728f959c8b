"""A column of cells as people type them, read as numbers, logical values, dates or labels."""

import re
from collections import Counter
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask
from hdda.io.options import ReadOptions
from hdda.io.text.dates import looks_like_date, read_dates
from hdda.io.text.layout import ask_for_decimal_mark, find_decimal_mark
from hdda.io.text.spelling import (
    clean,
    comparable,
    has_ambiguous_mark,
    is_code,
    is_error_value,
    is_long_integer,
    is_missing_number,
    looks_numeric,
    mostly_numeric,
    read_typed_number,
    split_unit,
    with_leading_minus,
)

_SAMPLE_CELLS, _SAMPLE_DATES = 2000, 20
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
        words = _merge_spellings([None if is_error_value(word or "") else word for word in words])
        for word in {"NA", "N/A", "n/a", "?"}.intersection(words):
            remedy = options.spell("na", word)
            options.note(f"'{word}' in column '{column.name}' is a label; pass {remedy} if it means missing")
        if column.name != options.target:  # The command is stricter with the classes.
            _note_misspelling(column.name, codes, words, options)
    return pd.Series(np.array([*words, None], dtype=object)[codes], column.index, name=column.name)


def read_cells(column: pd.Series, decimal: str | None, options: ReadOptions, settled: bool) -> Any:
    """A column of text as numbers, logical values, dates or labels.

    If most are numbers or dates, all must be. If ``settled``, the column is known not to be labels.
    """
    codes, words = _distinct(column, options.na)
    present = [None if is_missing_number(word or "") else word for word in words]
    if any(present) and all(word in _LOGICAL for word in present if word):
        flags = pd.array([_LOGICAL[word] if word else None for word in present], dtype="boolean")
        return flags.take(codes, allow_fill=True)
    sample = [word for word in present[:_SAMPLE_DATES] if word]
    if 2 * sum(map(looks_like_date, sample)) > len(sample):
        dates = read_dates(present, column.name, options)
        for k in np.flatnonzero(dates.isna()):
            if word := present[k]:
                raise ValueError(_stray_cell(column, "dates", codes == k, word, options))
        return dates.take(codes, allow_fill=True)
    by_row = mostly_numeric(words[k] or "" for k in codes[codes >= 0][:_SAMPLE_CELLS])
    by_value = len(words) > _MAX_LEVELS and mostly_numeric(filter(None, words[:_SAMPLE_CELLS]))
    if not (by_row or by_value):
        return read_labels(column, options)
    if negative := next((word for word in present if word and with_leading_minus(word) != word), None):
        options.note(f"column '{column.name}' has cells such as '{negative}', which are read as negative")
        present = [word and with_leading_minus(word) for word in present]
    split = [split_unit(word or "") for word in present]
    with_unit = [word for word, (_, unit) in zip(present, split, strict=True) if word and unit]
    if 2 * len(with_unit) <= sum(map(bool, present)):  # Among bare numbers, 154 lb may be on another scale.
        return _numbers(column, codes, [(word or "", "") for word in present], decimal, options)
    where = f"column '{column.name}' has cells such as '{with_unit[0]}'"
    # A few doses such as 10 mg are the arms of a study; a few percentages or prices are still numbers.
    if len(words) <= _MAX_LEVELS and not settled and not looks_numeric(with_unit[0]):
        options.note(f"{where}, and so few values that they are read as categories")
        return read_labels(column, options)
    numbers = _numbers(column, codes, split, decimal, options)
    options.note(
        f"{where}, which are read as numbers; {options.spell('text', column.name)} keeps them as text"
    )
    return numbers


def _numbers(
    column: pd.Series, codes: Any, split: list[tuple[str, str]], decimal: str | None, options: ReadOptions
) -> Any:
    """The column, given the number and the unit of each distinct cell. The units must agree."""
    words = [word for word, _ in split]
    units = Counter(unit for _, unit in split if unit)
    # Beside 12%, a bare 0.12 may be the same or not.
    allowed = {unit for unit, _ in units.most_common(1)} | (set() if "%" in units else {""})
    decimal = decimal or find_decimal_mark(words)
    numbers = []
    for k, (word, unit) in enumerate(split):
        number = read_typed_number(word, decimal or ".") if word else np.nan
        if number is None or (word and (unit not in allowed or (decimal is None and "," in word))):
            kind = f"numbers in {units.most_common(1)[0][0]}" if units else "numbers"
            cell = clean(str(column.iloc[np.argmax(codes == k)]))
            if unit in allowed and has_ambiguous_mark(word):
                raise ValueError(f"column '{column.name}': {ask_for_decimal_mark(word, options)}")
            raise ValueError(_stray_cell(column, kind, codes == k, cell, options))
        numbers.append(number)
    if any(map(is_long_integer, words)) and all(word.lstrip("+-").isdecimal() for word in words if word):
        if max(abs(int(word)) for word in words if word) >= 2**63:
            return read_labels(column, options)
        return pd.array([int(word) if word else None for word in words]).take(codes, allow_fill=True)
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


def _note_misspelling(name: object, codes: Any, words: list[str | None], options: ReadOptions) -> None:
    """Name a rare label that is a common one mistyped. Short ones, as Aa and aa, differ on purpose."""
    counts: Counter[str] = Counter()
    for word, count in zip(words, np.bincount(codes + 1, minlength=1)[1:].tolist(), strict=True):
        if word and len(word) > 2:
            counts[word] += count
    commonest: dict[str, str] = {}
    for word, count in counts.most_common():
        usual = commonest.setdefault(comparable(word), word)
        if count <= 2 < counts[usual]:
            options.note(
                f"column '{name}' has both '{usual}' and, in {count} of its rows, '{word}'; they differ"
            )
            return


def _stray_cell(column: pd.Series, kind: str, rows: Mask, word: str, options: ReadOptions) -> str:
    where = f"column '{column.name}' holds {kind}, but data row {np.argmax(rows) + 1} has '{word}'"
    return (
        f"{where}: correct it, or pass {options.spell('na', word)} if it means missing, "
        f"{options.spell('text', column.name)} if these are categories, "
        f"or {options.spell('drop', column.name)}"
    )
