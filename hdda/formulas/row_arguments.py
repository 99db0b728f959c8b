"""The arguments that have a value for each row, and the rows that ``subset`` and ``na_action`` keep."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Positions, Vector
from hdda.conditions import quoted
from hdda.formulas.environment import Environment
from hdda.formulas.evaluation import evaluate
from hdda.formulas.parser import parse
from hdda.formulas.values import (
    Columns,
    Variable,
    has_labels,
    is_logical,
    missing,
    vector,
)
from hdda.frames.columns import Factor, read_column
from hdda.frames.rows import subset_positions
from hdda.frames.tables import check_same_index


def read_argument(scope: Environment, given: Any, name: str) -> Variable:
    """Read an argument that is an R expression over the data, or one value for each row."""
    if isinstance(given, str):
        return evaluate(scope, [parse(given)], given)[0]
    column = read_column(given, name)
    check_length(scope.table.frame, given, name)
    return column if isinstance(column, Factor) else column.copy()


def check_length(data: pd.DataFrame, given: Any, name: str) -> None:
    """Refuse an argument whose rows are not those of the table."""
    if len(given) != len(data):
        raise ValueError(f"variable lengths differ: {name} has {len(given)} values for {len(data)} rows")
    check_same_index(data.index, given, "data", name)


def numeric_argument(scope: Environment, given: Any, name: str) -> Vector:
    """As `read_argument`, for one that must be numbers."""
    value = read_argument(scope, given, name)
    if has_labels(value) or (isinstance(value, Columns) and len(value.names) != 1):
        raise TypeError(f"'{name}' must be a numeric vector")
    return vector(value)


def _read_subset(scope: Environment, subset: Any, gaps: dict[str, Mask]) -> Positions:
    """Find the rows that ``subset`` asks for. Those where a condition is missing are added to ``gaps``."""
    if subset is None:
        return np.arange(scope.n_rows)
    if (positions := subset_positions(subset, scope.n_rows)) is not None:
        return positions
    condition = read_argument(scope, subset, "subset")
    if not isinstance(condition, Factor) or not is_logical(condition):
        raise TypeError("subset must be logical, with one value for each row")
    gaps["subset "] = missing(condition)
    return np.flatnonzero(condition.codes)


def choose_rows(
    scope: Environment, subset: Any, gaps: dict[str, Mask], na_action: str
) -> tuple[Positions | None, Positions, Positions | None]:
    """Find the ``rows``, ``omitted`` and ``chosen`` of a `ModelFrame`."""
    if not scope.n_rows:
        raise ValueError("data has no rows")
    if subset is None and not gaps:
        return None, np.empty(0, dtype=np.intp), None
    chosen = _read_subset(scope, subset, gaps)
    incomplete = np.zeros(scope.n_rows, dtype=bool)
    for gap in gaps.values():
        incomplete |= gap
    omitted, rows = chosen[incomplete[chosen]], chosen[~incomplete[chosen]]
    if len(omitted) and (na_action == "na.fail" or not len(rows)):
        culprits = quoted(text.strip() for text, gap in gaps.items() if gap[omitted].any())
        if not len(rows):
            raise ValueError(f"missing values in {culprits} leave no complete rows")
        raise ValueError(f'missing values in {culprits}: na_action="na.omit" drops those rows')
    if not len(rows):
        raise ValueError("subset keeps no rows")
    is_whole = np.array_equal(rows, np.arange(scope.n_rows))
    return (None if is_whole else rows), omitted, (chosen if len(omitted) else None)
