"""The columns that name rows or subjects rather than describe them."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from hdda.io.text.spelling import mostly_numeric

_UNITS = "sample|patient|subject|participant|person|case|row|record"
_NAMES_ROWS = re.compile(
    rf"(?i)(uu)?ids?|({_UNITS})[\W_]?(id|no\.?|num|number|name)|row\.?names|unnamed: 0.*"
)
_NAMES_SOMETHING = re.compile(rf"(?i:.*[\W_](uu)?ids?|id[\W_].*|{_UNITS})|.*[a-z](Id|ID)")
_MAY_NAME_ROWS = re.compile(r"(?i:obs|index|name|no\.?|nr|key|code|accession|#|.*_(no|code))|X(\.\d)?")
_MEASURE = re.compile(r"(?i)(.*[\W_])?(age|dose|year|month|week|day|hour|time|temperature)s?([\W_].*)?")
_SAMPLE = 100
_FEWEST_ROWS = 10  # In fewer, any column may be all different by chance.
_MAX_CATEGORIES = 20


def find_identifiers(frame: pd.DataFrame) -> list[str]:
    """The columns of text, dates or whole numbers that are identifiers, by name or by their values."""
    names = frame.columns.tolist()
    text = {j for j, dtype in enumerate(frame.dtypes.tolist()) if dtype.kind in "OM"}
    found = []
    for j in sorted([*_whole_heads(frame), *text]):
        name = names[j]
        if _NAMES_ROWS.fullmatch(name):
            identifies = True
        elif _NAMES_SOMETHING.fullmatch(name):  # With a few values, as treatment_id, it is a category.
            identifies = frame.iloc[:, j].nunique() > min(_MAX_CATEGORIES, len(frame) / 5)
        else:
            # X is what read.csv calls the row names of write.csv, unless it is a coordinate.
            suspect = _MAY_NAME_ROWS.fullmatch(name) and (name != "X" or "Y" not in frame)
            identifies = (bool(suspect) or j in text) and _hardly_repeats(frame.iloc[:, j])
        if identifies:
            found.append(name)
    return found


def find_counters(frame: pd.DataFrame, any_start: bool) -> Iterator[str]:
    """The columns that may be measured or may only number the rows, with no name that says which.

    They are whole numbers that rise from each row to the next, or a first column of consecutive ones.
    Without ``any_start``, only those whose least is 0 or 1.
    """
    if len(frame) < _FEWEST_ROWS:
        return
    for j, head in _whole_heads(frame).items():
        if (j == 0 or head == sorted(set(head))) and not _MEASURE.fullmatch(frame.columns[j]):
            values = frame.iloc[:, j].to_numpy(float, na_value=np.nan)
            counts = (np.diff(values) > 0).all() or (np.diff(np.sort(values)) == 1).all()
            if counts and (any_start or values.min() in (0, 1)):
                yield frame.columns[j]


def _whole_heads(frame: pd.DataFrame) -> dict[int, list[float]]:
    """By position, the first rows of the columns that begin with whole numbers."""
    numeric = np.flatnonzero([dtype.kind in "iuf" for dtype in frame.dtypes.tolist()])
    head = frame.iloc[:_FEWEST_ROWS, numeric].to_numpy(float, na_value=np.nan)
    whole = (head == np.floor(head)).all(axis=0, where=~np.isnan(head))
    return dict(zip(numeric[whole].tolist(), head.T[whole].tolist(), strict=True))


def _hardly_repeats(column: pd.Series) -> bool:
    unread = column.dtype.kind == "O" and column.dtype != "category"
    if unread and mostly_numeric(map(str, column.dropna().head(_SAMPLE))):
        return False
    return bool(column.nunique() > max(0.9 * column.count(), _FEWEST_ROWS - 1))
