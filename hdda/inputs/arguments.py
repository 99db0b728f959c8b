"""Checks of single arguments. Each returns the clean value or raises an error naming the argument."""

import math
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from hdda.conditions import quoted

_NUMBERS = (int, float, Real)  # Real alone would do, but is several times slower to test.


def match_arg(value: Any, choices: Sequence[str], name: str) -> str:
    """The choice that ``value`` spells or, as in R, unambiguously begins."""
    if isinstance(value, str):
        matches = [value] if value in choices else [c for c in choices if value and c.startswith(value)]
        if len(matches) == 1:
            return matches[0]
    raise ValueError(f"{name} should be one of {quoted(choices, most=len(choices))}, not {value!r}")


def check_number(
    value: Any, name: str, low: float = -math.inf, high: float = math.inf, *, strict: bool = False
) -> float:
    """A number from ``low`` to ``high``; with ``strict``, the ends are excluded."""
    if not isinstance(value, _NUMBERS) and getattr(value, "size", None) == 1 and hasattr(value, "__array__"):
        value = np.asarray(value).item()  # R has no scalars, so `fit$bestTune$k` is a column of one row.
    if isinstance(value, bool) or not isinstance(value, _NUMBERS):
        raise TypeError(f"{name} must be a number, not {value!r}")
    number = float(value)
    if not (low < number < high if strict else low <= number <= high):
        above, below = ("above", "below") if strict else ("at least", "at most")
        bounds = [f"{word} {end:g}" for word, end in ((above, low), (below, high)) if math.isfinite(end)]
        raise ValueError(f"{name} must be {' and '.join(bounds) or 'finite'}, not {value}")
    return number


def check_count(value: Any, name: str, low: int = 1, high: float = math.inf) -> int:
    """A whole number from ``low`` to ``high``. As in R, 3.0 will do for 3."""
    number = check_number(value, name, low, high)
    if not number.is_integer():
        raise ValueError(f"{name} must be a whole number, not {value}")
    return int(number)


def check_flag(value: Any, name: str) -> bool:
    """True or False, or 1 or 0. Text such as ``"FALSE"`` would count as true, so it is refused."""
    if not isinstance(value, (*_NUMBERS, np.bool_)) or value not in (0, 1):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def refuse_arguments(function: str, names: Iterable[str], advice: Mapping[str, str]) -> None:
    """Refuse arguments that R has, would complete or would swallow unread, with any ``advice`` by name."""
    for name in names:
        instead = f": {advice[name]}" if name in advice else ""
        raise TypeError(f"{function}() has no argument {name}{instead}")
