"""Dates, date-times and durations as the numbers that R keeps for them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import quoted

SECONDS = {"secs": 1.0, "mins": 60.0, "hours": 3600.0, "days": 86_400.0, "weeks": 604_800.0}
DAY = SECONDS["days"]
# What pandas infers for objects that are times.
INSTANTS, DURATIONS = ("date", "datetime", "datetime64", "period"), ("timedelta", "timedelta64")


@dataclass(frozen=True)
class Clock:
    """How times are counted. R's ``Date`` is days since 1970, and its ``POSIXct`` is seconds.

    Attributes
    ----------
    unit : the seconds in one unit.
    is_duration : whether they are differences of times, R's ``difftime``.
    zone : the time zone of date-times that have one.
    """

    unit: float = DAY
    is_duration: bool = False
    zone: str | None = None

    @classmethod
    def of_durations(cls, units: str) -> "Clock":
        """The clock of R's ``units``, which may be abbreviated."""
        matches = [name for name in SECONDS if units and name.startswith(units)]
        if not matches:
            raise ValueError(f"'units' must be one of {quoted(SECONDS)}, not '{units}'")
        return cls(SECONDS[matches[0]], is_duration=True)

    @property
    def is_date(self) -> bool:
        """Whether it counts days since 1970."""
        return self.unit == DAY and not self.is_duration

    @property
    def noun(self) -> str:
        """What to call its values in a message."""
        return "durations" if self.is_duration else "dates"

    @property
    def unit_name(self) -> str:
        """R's name for the unit."""
        return next(name for name, seconds in SECONDS.items() if seconds == self.unit)


@dataclass(frozen=True, eq=False)
class Times:
    """Numbers on a clock, NaN where missing."""

    values: Vector
    clock: Clock

    def __len__(self) -> int:
        return len(self.values)

    def on(self, clock: Clock) -> "Times":
        """The same times, in another clock's unit."""
        if clock.is_duration != self.clock.is_duration:
            raise TypeError(f"{self.clock.noun} cannot stand for {clock.noun}")
        same_unit = clock.unit == self.clock.unit
        return Times(self.values if same_unit else self.values * self.clock.unit / clock.unit, clock)

    def to_pandas(self) -> pd.DatetimeIndex:
        """Dates or date-times, to the microsecond and in their own zone."""
        stamps = pd.DatetimeIndex(np.rint(self.values * self.clock.unit * 1e6).astype("datetime64[us]"))
        return stamps if self.clock.zone is None else stamps.tz_localize("UTC").tz_convert(self.clock.zone)


def read_times(values: Any, name: str, clock: Clock | None = None) -> Times:
    """Count an array of times on a ``clock``, whatever its own resolution.

    Without one, times with no zone that all fall at midnight are dates, whole days are counted in days, and
    anything else in seconds.
    """
    values = _typed(values, name)
    zone = getattr(values, "tz", None)
    if zone is None and clock is not None and clock.zone is not None and values.dtype.kind == "M":
        values = pd.DatetimeIndex(values).tz_localize(clock.zone).tz_convert(None)
    elif zone is not None:
        # A date is that of the local calendar; seconds count from midnight at Greenwich.
        values = values.tz_localize(None) if clock is not None and clock.is_date else values.tz_convert(None)
    values = np.asarray(values)
    is_duration = values.dtype.kind == "m"
    seconds = (values if is_duration else values - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    if clock is None:
        days = seconds / DAY
        in_days = zone is None and not (days > np.floor(days)).any()
        clock = Clock(DAY if in_days else 1.0, is_duration, None if zone is None else _zone_name(zone))
    elif clock.is_duration != is_duration:
        raise TypeError(f"'{name}' held {clock.noun} in training, but now does not")
    return Times(seconds / clock.unit, clock)


def _zone_name(zone: Any) -> str:
    # dateutil's zones show as tzfile('/usr/share/zoneinfo/Europe/Rome') or tzutc().
    name = str(zone).rpartition("zoneinfo/")[2].removesuffix("')")
    return "UTC" if "(" in name else name


def _typed(values: Any, name: str) -> Any:
    """An array whose type is NumPy's, or pandas' for times with a zone."""
    if isinstance(values.dtype, pd.ArrowDtype):
        return values.__arrow_array__().to_pandas(date_as_object=False).array
    if values.dtype.kind in "mM":
        return values
    content = pd.api.types.infer_dtype(values)
    try:
        if content == "period":
            return pd.PeriodIndex(values).to_timestamp()
        return pd.to_timedelta(values) if content in DURATIONS else pd.to_datetime(values)
    except ValueError as error:
        raise ValueError(f"the times in '{name}' cannot be read together: {error}") from None


def parse_times(texts: tuple[str, ...], name: str, clock: Clock) -> Vector:
    """Count texts such as ``2021-03-08`` or ``2021/03/08 14:30`` on a clock."""
    stamps = pd.to_datetime(list(texts), format="ISO8601", errors="coerce")
    for text, is_unread in zip(texts, stamps.isna(), strict=True):
        if is_unread or len(text) < len("2021-3-8") or clock.is_duration:
            wanted = "a duration" if clock.is_duration else "a date in the form 2021-03-08"
            raise ValueError(f"'{text}' in {name} is not {wanted}")
    return read_times(stamps, name, clock).values


def time_label(time: Any) -> str:
    """A date or date-time as R's ``as.character`` writes it: local time, with no midnight."""
    text = pd.Timestamp(time).tz_localize(None).isoformat(" ")
    return text.rstrip("0") if "." in text else text.removesuffix(" 00:00:00")
