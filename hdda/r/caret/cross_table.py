"""What caret's measures of classes read: two vectors, or a table of predictions by truth."""

import string
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda.conditions import quoted
from hdda.frames.columns import level_name
from hdda.frames.foreign import unmasked
from hdda.inputs.predictions import find_level, read_class_pair
from hdda.metrics import ConfusionCounts, confusion_counts
from hdda.printing.tables import axis_titles

_MAX_CLASSES = 10_000


@dataclass(frozen=True, eq=False)
class CrossTable:
    """The ``counts`` of the complete pairs, their ``levels``, and the titles of the rows and columns."""

    counts: ConfusionCounts
    levels: tuple[str, ...]
    titles: Sequence[str] = ("Prediction", "Reference")
    has_missing: bool = False


def cross_table(data: Any, reference: Any, names: Sequence[str] = ("data", "reference")) -> CrossTable:
    """Count the predicted classes ``data`` against ``reference``; without one, ``data`` is the table."""
    if reference is None:
        return _read_table(data)
    predicted, truth = read_class_pair(data, reference, names)
    if len(truth.levels) > _MAX_CLASSES:
        raise ValueError(f"{names[1]} has {len(truth.levels)} levels; at most {_MAX_CLASSES} can be classes")
    has_missing = bool(min(predicted.codes.min(), truth.codes.min()) < 0)
    if has_missing:
        complete = (predicted.codes >= 0) & (truth.codes >= 0)
        if not complete.any():
            raise ValueError(f"every row is missing in {names[0]} or in {names[1]}")
        predicted, truth = predicted[complete], truth[complete]
    counts = confusion_counts(truth.codes, predicted.codes, len(truth.levels))
    return CrossTable(counts, truth.levels, has_missing=has_missing)


def check_several_classes(table: CrossTable) -> None:
    """Refuse a table of one class."""
    if len(table.levels) < 2:
        raise ValueError(
            f"there must be at least 2 levels, but the reference has only the class {quoted(table.levels)}: "
            "list the others with factor(levels=)"
        )


def _read_table(data: Any) -> CrossTable:
    """Rows are matched to columns by name, so a class that was never predicted needs no row."""
    if isinstance(data, pd.DataFrame) and (data.index.hasnans or data.columns.hasnans):
        data = data.loc[data.index.notna(), data.columns.notna()]
    values = np.asarray(unmasked(data))
    if values.ndim != 2 or values.dtype.kind not in "iuf":
        raise TypeError("without a reference, data must be a two-way table of counts: predictions by truth")
    if not np.isfinite(values).all() or (values < 0).any() or not values.any():
        raise ValueError("the counts of the table must be finite and not negative, and not all 0")
    if _has_margins(data, values):
        raise ValueError("the last row and column of the table are its totals: leave out the margins")
    if not isinstance(data, pd.DataFrame) or (isinstance(data.index, pd.RangeIndex) and not data.index.name):
        if values.shape[0] != values.shape[1]:
            raise ValueError(f"a table without row labels must be square, but has shape {values.shape}")
        names = getattr(data, "columns", string.ascii_uppercase if len(values) <= 26 else range(len(values)))
        return CrossTable(
            ConfusionCounts(values.copy()), tuple(map(level_name, names[: len(values)])), ("", "")
        )
    levels = tuple(map(level_name, data.columns))
    rows = [find_level(label, levels, "each row label of the table") for label in data.index]
    if len(set(rows)) < len(rows) or len(set(levels)) < len(levels):
        raise ValueError("the labels of the table name a class twice")
    counts = np.zeros((len(levels), len(levels)), dtype=values.dtype)
    counts[rows] = values
    return CrossTable(ConfusionCounts(counts), levels, axis_titles(data))


def _has_margins(data: Any, values: np.ndarray) -> bool:
    if not isinstance(data, pd.DataFrame) or min(values.shape) < 3:
        return False
    is_total = str(data.index[-1]).lower() in ("all", "sum", "total")
    return is_total and np.allclose(values[-1], values[:-1].sum(axis=0))
