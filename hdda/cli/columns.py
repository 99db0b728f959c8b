"""Which column is which: the names the user gave, and the columns that only identify rows."""

import difflib
import re
from collections.abc import Collection, Iterable

import numpy as np
import pandas as pd

from hdda.cli.cells import clean, mostly_numeric
from hdda.conditions import quoted
from hdda.r.utils.names import make_name

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(uu)?ids?|id[\W_].*|(sample|patient|subject|case|row|record)[\W_]?(id|no\.?|num|number|name)"
    r"|index|row\.?names)|.*[a-z](Id|ID)"
)
_WEAK_ID_NAME = re.compile(
    r"(?i)sample|patient|subject|case|record|row|obs|name|no\.?|nr|key|code|.*_(no|code)"
)
_SAMPLE = 100
_FEWEST_ROWS = 10  # In fewer, any column may be all different by chance.


def match_names(wanted: Iterable[str], names: Collection[str]) -> dict[str, str]:
    """Each wanted name's column, if it has one: the same name, or the only one that differs from it just in
    letter case or as R's ``make.names`` would change it."""
    exact, asked = set(names), list(wanted)
    found = {name: name for name in asked if name in exact}
    if len(found) < len(asked):
        alike: dict[str, list[str]] = {}
        for name in exact.difference(found):
            alike.setdefault(_loose(name), []).append(name)
        for name in asked:
            if name not in found and len(options := alike.get(_loose(name), [])) == 1:
                found[name] = options[0]
    return found


def find_columns(wanted: Collection[str], names: Collection[str], purpose: str) -> list[str]:
    """The columns with these names; an error, with the nearest name, if one is absent."""
    found = match_names(wanted, names)
    if absent := [name for name in wanted if name not in found]:
        nearest = difflib.get_close_matches(absent[0], list(names), 1)
        hint = f"did you mean '{nearest[0]}'?" if nearest else f"the columns are {quoted(names)}"
        if not nearest and mostly_numeric(names):
            hint += ". If the file has no header, pass --no-header"
        raise ValueError(f"{purpose}: there is no column {quoted(absent)}; {hint}")
    return [found[name] for name in wanted]


def find_identifiers(frame: pd.DataFrame, counters: bool) -> list[str]:
    """The columns of whole numbers or text that name rows rather than describe them.

    They are called id or the like, or hardly ever repeat and are text, or are named like ``sample``, or count
    the rows from 0 or 1. With ``counters``, so are whole numbers that rise from each row to the next, and a
    first column of consecutive numbers in any order.
    """
    names = frame.columns.tolist()
    kinds = np.array([dtype.kind for dtype in frame.dtypes.tolist()], dtype=str)
    numeric = np.flatnonzero(np.isin(kinds, list("iuf")))
    head = frame.iloc[:_FEWEST_ROWS, numeric].to_numpy(float, na_value=np.nan)
    whole = (head == np.floor(head)).all(axis=0, where=~np.isnan(head))
    rising = set(numeric[(head[1:] > head[:-1]).all(axis=0)].tolist())
    found = []
    for j in sorted([*numeric[whole].tolist(), *np.flatnonzero(kinds == "O").tolist()]):
        if _ID_NAME.fullmatch(names[j]):
            identifies = True
        elif len(frame) < _FEWEST_ROWS:
            identifies = False
        elif kinds[j] == "O" or _WEAK_ID_NAME.fullmatch(names[j]):
            identifies = _hardly_repeats(frame.iloc[:, j])
        else:
            identifies = (j == 0 or j in rising) and _counts_rows(frame.iloc[:, j], counters)
        if identifies:
            found.append(names[j])
    return found


def _hardly_repeats(column: pd.Series) -> bool:
    unread = column.dtype.kind == "O" and column.dtype != "category"
    if unread and mostly_numeric(map(str, column.dropna().head(_SAMPLE))):
        return False
    return bool(column.nunique() > max(0.9 * column.count(), _FEWEST_ROWS - 1))


def _counts_rows(column: pd.Series, counters: bool) -> bool:
    values = column.to_numpy(float, na_value=np.nan)
    if counters:
        return bool((np.diff(values) > 0).all() or (np.diff(np.sort(values)) == 1).all())
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())


def _loose(name: str) -> str:
    return make_name(clean(name)).casefold()
