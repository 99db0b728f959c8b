"""R's layout of lists, attributes and factors."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from hdda.printing.layout import WIDTH, format_vector
from hdda.printing.text import display_width, encode_string


def format_list(parts: Mapping[str, str]) -> str:
    """Set each part, already laid out, under its ``$name``."""
    return "\n".join(f"${name}\n{text}\n" for name, text in parts.items())


def with_attributes(text: str, attributes: Mapping[Any, Any]) -> str:
    """Follow an object's text with its attributes, each a value or a list of values.

    Examples
    --------
    >>> print(with_attributes("[1] 1", {"class": "unit"}))
    [1] 1
    attr(,"class")
    [1] "unit"
    """
    lines = [text]
    for name, value in attributes.items():
        lines += [
            f'attr(,"{name}")',
            format_vector(value if isinstance(value, list) else [value], quote=True),
        ]
    return "\n".join(lines)


def format_factor(codes: Sequence[int], levels: Sequence[str]) -> str:
    """Lay out a factor and the line of its levels; a code of -1 is missing.

    Examples
    --------
    >>> print(format_factor([0, 1], ["no", "yes"]))
    [1] no  yes
    Levels: no yes
    """
    cells = [levels[code] if code >= 0 else None for code in codes]
    values = format_vector(cells) if cells else "factor()"
    shown = [encode_string(level) for level in levels]
    fitting = bisect_right(list(accumulate(display_width(level) + 1 for level in shown)), WIDTH - 16)
    if len(shown) <= max(fitting, 1):
        return f"{values}\nLevels: {' '.join(shown)}"
    listed = [*shown[: fitting - 1], "...", shown[-1]] if fitting > 1 else [shown[0], "..."]
    return f"{values}\n{len(shown)} Levels: {' '.join(listed)}"
