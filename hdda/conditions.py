"""hdda's warnings, and the wording shared by its messages."""

import inspect
import warnings
from collections.abc import Iterable


class HddaWarning(UserWarning):
    """The category of every warning that hdda gives, where R would call ``warning()``."""


def warn(message: str) -> None:
    """Give an `HddaWarning` that points at the caller's line, however deep it arises."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__name__", "").startswith("hdda."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, HddaWarning, stacklevel=level)


def quoted(names: Iterable[object], most: int = 6) -> str:
    """Names for a message: ``'a', 'b' and 3 more``."""
    listed = list(names)
    shown = ", ".join(f"'{name}'" for name in listed[:most])
    return shown if len(listed) <= most else f"{shown} and {len(listed) - most} more"


def nearest_name(name: str, names: Iterable[str]) -> str:
    """Suggest the name that was most likely meant, as the end of a message."""
    import difflib

    by_casefold = {other.casefold(): other for other in names}
    close = difflib.get_close_matches(name.casefold(), by_casefold, n=1)
    return f"; did you mean '{by_casefold[close[0]]}'?" if close else ""
