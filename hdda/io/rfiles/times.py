"""R's dates and times as pandas arrays."""

import datetime
import zoneinfo
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Array

_DAY = 86_400
_FIRST_SECOND, _LAST_SECOND = -62_135_596_800, 253_402_300_799  # Of the years 1 and 9999.


def outside_calendar(seconds: Array) -> bool:
    """Whether a time is infinite, or otherwise beyond the years that Python knows. It is read as missing."""
    return bool(((seconds < _FIRST_SECOND) | (seconds > _LAST_SECOND)).any())


def seconds_of_days(days: Array) -> Array:
    """Days since 1970 as seconds."""
    return np.clip(days.astype(float), -1e9, 1e9) * _DAY


def as_times(seconds: Array, zone: str | None) -> Any:
    """Seconds since 1970, shown in ``zone``; without a zone if that is None."""
    known = (seconds >= _FIRST_SECOND) & (seconds <= _LAST_SECOND)
    fraction, whole = np.modf(np.where(known, seconds, 0))
    ticks = whole.astype(np.int64) * 10**6 + np.round(fraction * 1e6).astype(np.int64)
    times = pd.array(np.where(known, ticks.view("datetime64[us]"), np.datetime64("NaT", "us")))
    return times if zone is None else times.tz_localize("UTC").tz_convert(_zone(zone) or datetime.UTC)


def seconds_of_fields(fields: dict[str, Any], zone: str) -> Array:
    """The instants of a POSIXlt, whose fields may differ in length and run past their ranges."""
    names = ("year", "mon", "mday", "hour", "min", "sec", "isdst", "gmtoff")
    given = [np.asarray(fields.get(name, [np.nan]), dtype=float) for name in names]
    n = max(map(len, given[:6]))
    year, month, day, hour, minute, second, summer, offset = (np.resize(field, n) for field in given)
    months = np.nan_to_num(12 * (year - 70) + month).astype(np.int64).view("datetime64[M]")
    days = months.astype("datetime64[D]").view(np.int64) + day - 1
    clock = np.where(np.isnan(year + month), np.nan, days * _DAY + hour * 3600 + minute * 60 + second)
    if (known := _zone(zone)) is None:  # The writer's own zone, which only the offsets record.
        return clock - np.nan_to_num(offset)
    shown = as_times(clock, None)
    local = shown.tz_localize(known, ambiguous=summer > 0, nonexistent=pd.Timedelta(hours=1))
    return np.where(shown.isna(), clock, clock + np.asarray((local.tz_convert(None) - shown).total_seconds()))


def _zone(name: str) -> datetime.tzinfo | None:
    """None for a name that the time zone database lacks, such as CST, and for "", the writer's own zone."""
    if name == "UTC":
        return datetime.UTC
    try:
        return zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None
