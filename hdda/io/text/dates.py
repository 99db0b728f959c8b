"""Dates as people type them."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hdda.io.options import ReadOptions

_MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
_MONTH_NUMBERS = {name[:size]: k for k, name in enumerate(_MONTHS, 1) for size in (3, 4, None)}
_MONTH = "|".join(sorted(_MONTH_NUMBERS, key=len, reverse=True))
_TIME = (
    r"(?:(?:T|,? +)(?P<time>\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?) ?(?P<zone>Z|UTC|[-+]\d\d:?\d\d)?)?"
)
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>[12]\d{3})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>[12]\d{3})",  # With points, the day comes first.
        r"(?P<first>\d\d?)([-/])(?P<second>\d\d?)\2(?P<year>[12]\d{3})",
        r"(?P<first>\d\d?)(/|[-.](?=\d\d))(?P<second>\d\d?)\2(?P<third>\d\d)",
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- ]?(?P<month>{_MONTH})\.?[- ]?(?P<year>[12]\d{{3}}|\d\d)",
        rf"(?P<month>{_MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>[12]\d{{3}})",
    )
]
ORDERS = ("dmy", "mdy", "ymd")


def looks_like_date(cell: str) -> bool:
    """Whether a cell has the form of a date, with or without a time."""
    return _fields(cell) is not None


def read_dates(cells: Sequence[str | None], name: object, options: ReadOptions) -> Any:
    """The cells as datetime64, with NaT for None and for one that is no date.

    Whether 01/02/2024 has its day first is settled by ``options.dates``, or by the column's other cells.
    """
    fields = [_fields(cell) if cell else None for cell in cells]
    order = options.dates or _find_order(cells, fields, name, options)
    stamps = [_iso(found, order) if found else None for found in fields]
    zoned = any(found and found["zone"] for found in fields)
    return pd.to_datetime(stamps, format="ISO8601", errors="coerce", utc=zoned).array


def _fields(cell: str) -> dict[str, Any] | None:
    return next((found.groupdict() for form in _FORMS if (found := form.fullmatch(cell))), None)


def _find_order(cells: Sequence[str | None], fields: list[Any], name: object, options: ReadOptions) -> str:
    doubtful = [
        (cell, found) for cell, found in zip(cells, fields, strict=True) if found and "first" in found
    ]
    numbers = np.array([[int(found["first"]), int(found["second"])] for _, found in doubtful]).reshape(-1, 2)
    day_first, day_second = ((column > 12).any() for column in numbers.T)
    # With a year of two digits, a first number over 12 may be that year.
    short_year = any("third" in found for _, found in doubtful)
    if day_second and not day_first:
        return "mdy"
    if not doubtful or (day_first and not day_second and not short_year):
        return "dmy"
    choices = " or ".join(options.spell("dates", order) for order in ORDERS if short_year or order != "ymd")
    raise ValueError(
        f"column '{name}' holds dates, but not in an order of day and month that they show, as in "
        f"'{doubtful[0][0]}': pass {choices}, or {options.spell('text', name)} if they are categories"
    )


def _iso(fields: dict[str, Any], order: str) -> str:
    if "first" in fields:
        parts = (fields["first"], fields["second"], fields.get("third") or fields["year"])
        by_letter = dict(zip(order, parts, strict=True))
        year, month, day = (by_letter[letter] for letter in "ymd")
    else:
        year, month, day = (
            fields["year"],
            _MONTH_NUMBERS.get(fields["month"].lower(), fields["month"]),
            fields["day"],
        )
    if len(year) <= 2:  # As in R and POSIX.
        year = int(year) + (2000 if int(year) < 69 else 1900)
    date = f"{year}-{int(month):02}-{int(day):02}"
    if not fields["time"]:
        return date
    time = fields["time"].upper()
    hour, _, rest = time.rstrip(" APM").partition(":")
    hours = int(hour) % 12 + (12 if time.endswith("PM") else 0) if time.endswith("M") else int(hour)
    return f"{date}T{hours:02}:{rest}{(fields['zone'] or '').upper().replace('UTC', 'Z')}"
