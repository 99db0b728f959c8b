"""R's arithmetic on dates, and its conversions to and from them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from hdda.conditions import quoted, warn
from hdda.formulas.functions.operators import BINARY, COMPARISONS
from hdda.formulas.values import Value, has_labels, per_level, text, vector, word
from hdda.frames.columns import Factor
from hdda.frames.dates import SECONDS, Clock, Times, parse_times, read_times

KEEPS_CLOCK = frozenset(
    {"min", "max", "range", "mean", "median", "quantile", "pmin", "pmax", "abs"}
    | {"c", "[", "rep", "unique", "sort", "rev"}
)
"""Functions of times whose results are times."""


def on_clock(x: Value, clock: Clock) -> Times:
    """Read times, text or numbers as times on a clock."""
    if isinstance(x, Times):
        return x.on(clock)
    if isinstance(x, Factor) and has_labels(x):
        x = x.drop_unused()
        return Times(per_level(x, parse_times(x.levels, "the text", clock)), clock)
    return Times(vector(x), clock)


def operate_on_times(operator: str, left: Value, right: Value) -> Value:
    """Apply a binary operator, of whose operands one at least is `Times`."""
    apply = BINARY[operator]
    clocks = [value.clock for value in (left, right) if isinstance(value, Times)]
    instants = [clock for clock in clocks if not clock.is_duration]
    if operator in COMPARISONS:
        clock = min(clocks, key=lambda each: each.unit)
        return apply(on_clock(left, clock), on_clock(right, clock))
    if operator == "-" and len(instants) == 2:
        difference = _difftime(left, right)
        return difference.on(Clock(is_duration=True)) if all(c.is_date for c in instants) else difference
    if operator in "+-" and len(instants) == 1:
        clock, step = instants[0], Clock(instants[0].unit, is_duration=True)
        x, y = (v.on(step) if isinstance(v, Times) and v.clock.is_duration else v for v in (left, right))
        return Times(apply(x, y), clock)
    if instants:
        raise TypeError(f"{operator} is not defined for dates; count their days with as.numeric()")
    clock = clocks[0] if len(set(clocks)) == 1 else Clock(1.0, is_duration=True)
    result = apply(*(v.on(clock) if isinstance(v, Times) else v for v in (left, right)))
    is_scaled = len(clocks) == 1 and (operator == "*" or (operator == "/" and isinstance(left, Times)))
    return Times(vector(result), clock) if operator in "+-" or is_scaled else result


def _difftime(time1: Value, time2: Value, tz: Value = None, units: Value | str = "auto") -> Times:
    """R's ``difftime``. The automatic unit is the largest, up to days, that no difference falls short of."""
    first, second = _as_posixct(time1, tz), _as_posixct(time2, tz)
    seconds = Times(BINARY["-"](first, second), Clock(1.0, is_duration=True))
    if word(units, "units") != "auto":
        return seconds.on(Clock.of_durations(word(units, "units")))
    least = np.nanmin(np.abs(seconds.values), initial=SECONDS["days"])
    return seconds.on(Clock(max(unit for unit in SECONDS.values() if unit <= max(least, 1)), True))


def _parsed(x: Factor, format: Value, clock: Clock) -> Times:
    if format is None:
        return on_clock(x, clock)
    x, pattern = x.drop_unused(), word(format, "format")
    stamps = pd.to_datetime(list(x.levels), format=pattern, exact=False, errors="coerce")
    if stamps.hasnans:
        unread = quoted(np.array(x.levels, dtype=object)[stamps.isna()], 3)
        warn(f"{unread} cannot be read with the format '{pattern}', and counts as missing")
    return Times(per_level(x, read_times(stamps, "x", clock).values), clock)


def _as_date(x: Value, format: Value = None, *, origin: Value = None, tz: Value = None) -> Times:
    clock = Clock()
    if isinstance(x, Times) and not x.clock.is_duration:
        zone = x.clock.zone if tz is None or x.clock.is_date else word(tz, "tz")
        days = read_times(Times(x.values, Clock(x.clock.unit, zone=zone)).to_pandas(), "x", clock)
    elif isinstance(x, Factor) and has_labels(x):
        days = _parsed(x, format, clock)
    else:
        return Times(vector(x) + (0 if origin is None else on_clock(origin, clock).values), clock)
    return Times(np.floor(days.values), clock)


def _as_posixct(x: Value, tz: Value = None, format: Value = None) -> Times:
    zone = None if tz is None else word(tz, "tz") or None
    try:
        pd.Timestamp(0, tz=zone)
    except KeyError:
        raise ValueError(f"'{zone}' is not a time zone") from None
    clock = Clock(1.0, zone=zone or (x.clock.zone if isinstance(x, Times) else None))
    return _parsed(x, format, clock) if isinstance(x, Factor) and has_labels(x) else on_clock(x, clock)


def _written(x: Value, write: Callable[[pd.DatetimeIndex], Any]) -> Factor:
    if not isinstance(x, Times) or x.clock.is_duration:
        raise TypeError("dates are needed here; convert text with as.Date()")
    codes, distinct = pd.factorize(x.values)
    return text(codes.astype(np.int32), list(write(Times(distinct, x.clock).to_pandas())))


DATES: dict[str, Callable[..., Value]] = {
    "as.Date": _as_date,
    "as.POSIXct": _as_posixct,
    "difftime": _difftime,
    "format": lambda x, format: _written(x, lambda days: days.strftime(word(format, "format"))),
    "months": lambda x: _written(x, lambda days: days.month_name()),
    "weekdays": lambda x: _written(x, lambda days: days.day_name()),
    "quarters": lambda x: _written(x, lambda days: [f"Q{k}" for k in days.quarter]),
}
