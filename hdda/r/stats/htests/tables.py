"""The forms in which tests take their counts: a table, or two vectors to cross."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Array
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.elementwise import read_array
from hdda.inputs.predictions import check_paired, count_columns, is_categorical, name_of
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.base.table import OneWayTable, Table, table
from hdda.r.stats.htests.samples import pair_name

_MARGIN_LABELS = ("All", "Sum", "Total")


@dataclass(frozen=True, eq=False)
class Counted:
    """Checked counts, what a printout calls them, their labels, and whether they print as a table."""

    counts: Array
    name: str
    axes: list[pd.Index] | None = None
    is_table: bool = False

    def labelled(self, values: Array) -> Any:
        """A value for each cell, in the form of the counts."""
        if values.ndim == 2:
            return (Table if self.is_table else NamedMatrix)(values, *(self.axes or ()))
        if self.axes is None:
            return values
        return (OneWayTable if self.is_table else NamedVector)(values, *self.axes)

    def flattened(self) -> "Counted":
        """A lone row or column as a vector; anything else as it is."""
        if self.counts.ndim == 1 or min(self.counts.shape) > 1:
            return self
        return Counted(self.counts.ravel(), self.name, self.axes and [max(self.axes, key=len)])


def read_counts(x: Any, y: Any, keep_levels: bool = True) -> Counted:
    """A table, or the complete pairs of two vectors. Only a categorical may ``keep_levels`` without rows."""
    if y is not None:
        return _cross(x, y, keep_levels)
    given = as_frame(x, "x") if is_table(x) else x
    try:
        counts = read_array(given, "x").copy()
    except (TypeError, ValueError):
        raise TypeError("x must hold counts; to count classes, pass table(x), or two vectors") from None
    if counts.ndim not in (1, 2):
        raise ValueError(f"x must be a vector or a two-way table of counts, but has shape {counts.shape}")
    if not np.all(np.isfinite(counts) & (counts >= 0)):
        raise ValueError("all entries of x must be nonnegative and finite")
    axes = list(given.axes) if isinstance(given, pd.Series | pd.DataFrame) else None
    for axis, labels in enumerate(axes or ()):
        last, others = counts.take([-1], axis), np.delete(counts, -1, axis).sum(axis, keepdims=True)
        if len(labels) > 2 and labels[-1] in _MARGIN_LABELS and np.allclose(last, others):
            raise ValueError(f"x includes its margin '{labels[-1]}': pass the counts alone")
    return Counted(counts, name_of(x, "x"), axes, isinstance(x, Table | OneWayTable))


def _cross(x: Any, y: Any, keep_levels: bool) -> Counted:
    is_nested_list = isinstance(x, list) and np.ndim(x[:1]) > 1
    if is_nested_list or count_columns(x) > 1:
        raise TypeError("x is a table, so y is not used: name the other arguments")
    check_paired(x, y, ("x", "y"))
    crossed = table(x, y, dnn=[name_of(x, "x"), name_of(y, "y")])
    counts = crossed.to_numpy(float)
    rows, columns = (
        counts.any(axis=axis) | (keep_levels and is_categorical(values)) for axis, values in ((1, x), (0, y))
    )
    if min(rows.sum(), columns.sum()) < 2:
        raise ValueError(f"{pair_name(x, y)} must each have at least 2 levels")
    axes = [crossed.index[rows], crossed.columns[columns]]
    return Counted(counts[np.ix_(rows, columns)], pair_name(x, y), axes, True)
