"""Plain values in JSON: numbers, text, and whatever else users have as classes, levels or column labels."""

import datetime
import math
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

# For each tag, the type, and the ways to plain values and back. A subclass comes before its base.
_TAGGED: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "float32": (np.float32, float, np.float32),
    "float16": (np.float16, float, np.float16),
    "float": (float, lambda value: str(float(value)), float),
    "decimal": (Decimal, str, Decimal),
    "timestamp": (
        pd.Timestamp,
        lambda value: [value.isoformat(), value.unit, value.tz and str(value.tz)],
        lambda parts: pd.Timestamp(parts[0], tz=parts[2]).as_unit(parts[1]),
    ),
    "timedelta": (pd.Timedelta, lambda value: value.isoformat(), pd.Timedelta),
    "datetime": (datetime.datetime, lambda value: value.isoformat(), datetime.datetime.fromisoformat),
    "date": (datetime.date, lambda value: value.isoformat(), datetime.date.fromisoformat),
    "period": (pd.Period, lambda value: [str(value), value.freqstr], lambda parts: pd.Period(*parts)),
    "interval": (pd.Interval, lambda v: [v.left, v.right, v.closed], lambda parts: pd.Interval(*parts)),
}


def to_json(value: Any) -> Any:
    """A value that JSON has stays as it is, a tuple becomes a list, and any other is ``{tag: parts}``."""
    if isinstance(value, np.integer | np.bool_ | np.float64):
        value = value.item()
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, tuple | list):
        return [to_json(each) for each in value]
    for tag, (kind, split, _) in _TAGGED.items():
        if isinstance(value, kind):
            return {tag: to_json(split(value))}
    raise TypeError(f"a value of type {type(value).__name__} cannot be saved: make it text or a number")


def from_json(node: Any) -> Any:
    """Undo `to_json`."""
    if isinstance(node, list):
        return tuple(map(from_json, node))
    if not isinstance(node, dict):
        return node
    ((tag, parts),) = node.items()
    return _TAGGED[tag][2](from_json(parts))


def index_to_json(index: pd.Index) -> Any:
    """Column labels. pandas' default ones stay a range, for results leave those unprinted."""
    if isinstance(index, pd.RangeIndex):
        return {"range": [index.start, index.stop, index.step], "names": to_json(list(index.names))}
    return {"labels": to_json(index.tolist()), "names": to_json(list(index.names))}


def index_from_json(node: Any) -> pd.Index:
    """Undo `index_to_json`."""
    names = from_json(node["names"])
    if "range" in node:
        return pd.RangeIndex(*node["range"], name=names[0])
    labels = list(from_json(node["labels"]))
    if len(names) > 1:
        return pd.MultiIndex.from_tuples(labels, names=names)
    return pd.Index(labels, name=names[0], tupleize_cols=False)
