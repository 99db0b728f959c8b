"""Predictions beside the truth that they are judged by, row for row."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import quoted
from hdda.frames.columns import Column, Factor, codes_as_numbers, factorize, level_name, read_column
from hdda.frames.tables import check_same_rows, is_table

_SYNONYMS = {"FALSE": "0", "TRUE": "1", "0": "FALSE", "1": "TRUE", "False": "FALSE", "True": "TRUE"}
_ROWS_TO_INSPECT = 1000


def name_of(values: Any, default: str) -> str:
    """What a printout calls a vector: the name of a Series or of a lone column, or else ``default``."""
    columns = list(getattr(values, "columns", ())) if isinstance(values, pd.DataFrame) else []
    name = columns[0] if len(columns) == 1 else None if is_table(values) else getattr(values, "name", None)
    return name if isinstance(name, str) and name else default


def count_columns(values: Any) -> int:
    """The width of a matrix or a table; 1 for anything else."""
    shape: Any = getattr(values, "shape", ())
    return int(shape[1]) if len(shape) == 2 else 1


def check_paired(first: Any, second: Any, names: Sequence[str]) -> None:
    """Refuse two vectors whose rows cannot be paired."""
    for values, name in zip((first, second), names, strict=True):
        if hasattr(values, "class_"):
            raise TypeError(f"{name} is a whole prediction: pass its .class_, or a column of its .posterior")
        if isinstance(values, str | Set | Mapping) or not hasattr(values, "__len__"):
            raise TypeError(f"{name} must be a vector, not {type(values).__name__}")
    if len(first) != len(second):
        raise ValueError(
            f"{names[0]} and {names[1]} must have the same length, not {len(first)} and {len(second)}"
        )
    if len(first) == 0:
        raise ValueError(f"{names[0]} and {names[1]} are empty")
    check_same_rows(first, second, names)


def read_scores(values: Any, name: str) -> Vector:
    """Numbers that rank the rows, NaN where missing; perhaps a view of ``values``.

    Logical values count as 0 and 1, and an ordered factor by its order.
    """
    if (width := count_columns(values)) > 1:
        raise ValueError(f"{name} has {width} columns: pass one score, such as one class's probability")
    column = values if isinstance(values, Factor) else read_column(values, name)
    if not isinstance(column, Factor):
        return column
    if column.kind == "logical":
        return codes_as_numbers(column.codes)
    if not column.ordered:
        raise TypeError(
            f"{name} must be numeric or ordered, but holds the classes {quoted(column.levels)}: "
            "pass scores or probabilities, and check the order of the arguments"
        )
    numbers = pd.to_numeric(np.array(column.levels, dtype=object), errors="coerce").astype(float)
    if np.isnan(numbers).any() or (np.diff(numbers) <= 0).any():
        numbers = np.arange(1.0, len(numbers) + 1)
    return np.append(numbers, np.nan).take(column.codes)


def read_classes(values: Any, name: str, advice: str, known: Sequence[str] | None = None) -> Factor:
    """A vector of classes. Fractions are refused with ``advice``, unless they are ``known`` levels.

    Where none are known, two distinct numbers can be classes, whatever they are.
    """
    if (width := count_columns(values)) > 1:
        raise ValueError(f"{name} must be one vector of classes, but has {width} columns: {advice}")
    if not isinstance(values, Factor):
        # Look before naming the levels, of which a vector of probabilities has one for each row.
        first = _first_rows(values, _ROWS_TO_INSPECT, name)
        fractions = () if isinstance(first, Factor) else first[np.abs(first - np.rint(first)) > 0]
        if known is None:
            distinct = np.unique(fractions)
            known = [level_name(value) for value in distinct] if len(distinct) <= 2 else []
        if stray := next((value for value in fractions if level_name(value) not in known), None):
            raise ValueError(f"{name} must be classes, but holds numbers such as {stray:.4g}: {advice}")
    return factorize(values, name)


def read_class_pair(predicted: Any, truth: Any, names: Sequence[str]) -> tuple[Factor, Factor]:
    """Both as factors with the levels of ``truth``, matched by name. True and False match 1 and 0."""
    check_paired(predicted, truth, names)
    actual = read_classes(truth, names[1], "check the order of the arguments, or make it a factor")
    advice = "turn probabilities into classes first, as np.where(p > 0.5, ...) does"
    said = read_classes(predicted, names[0], advice, actual.levels)
    can_lend = actual.levels != said.levels and set(actual.levels) <= set(said.levels)
    if can_lend and is_categorical(predicted) and not is_categorical(truth):
        # A plain vector has no order of levels, and cannot list the classes that these rows happen to lack.
        actual = replace(said, codes=actual.recode(said.levels)[0])
    codes, unseen = said.recode(actual.levels)
    if unseen and set(said.levels).isdisjoint(actual.levels):
        renamed = replace(said, levels=tuple(_SYNONYMS.get(level, level) for level in said.levels))
        codes, still_unseen = renamed.recode(actual.levels)
        unseen = unseen if still_unseen else []
    if unseen:
        raise ValueError(
            f"{names[0]} has the levels {quoted(unseen)}, which {names[1]} lacks: its levels are "
            f"{quoted(actual.levels)}. Give both the same levels, with factor(levels=) or factor(labels=)"
        )
    return replace(actual, codes=codes), actual


def find_level(value: Any, levels: Sequence[str], name: str) -> int:
    """The position of the level that the user wrote as text, as a number or as a truth value."""
    text = level_name(value)
    for spelling in (text, _SYNONYMS.get(text)):
        if spelling in levels:
            return levels.index(spelling)
    raise ValueError(f"{name} must be one of the levels {quoted(levels)}, not {value!r}")


def is_categorical(values: Any) -> bool:
    """Whether a vector of any library declares its levels."""
    first = _first_rows(values, 1, "values")
    return isinstance(first, Factor) and first.kind == "factor"


def _first_rows(values: Any, count: int, name: str) -> Column:
    rows = (values.iloc if isinstance(values, pd.Series | pd.DataFrame) else values)[:count]
    return rows if isinstance(rows, Factor) else read_column(rows, name)
