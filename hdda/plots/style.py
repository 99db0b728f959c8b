"""R's graphical parameters as matplotlib's."""

import re
from typing import Any

from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like, to_rgb

_PALETTE = ("black", "tab:red", "tab:green", "tab:blue", "tab:cyan", "tab:purple", "goldenrod", "tab:gray")
_LINE_TYPES = {
    "solid": "-",
    "dashed": "--",
    "dotted": ":",
    "dotdash": "-.",
    "longdash": (0, (7, 3)),
    "twodash": (0, (2, 2, 6, 2)),
}


def read_colour(col: Any) -> Any:
    """A colour of matplotlib's, or one of R's: a number in its palette, ``"grey40"`` or ``"red3"``."""
    if isinstance(col, int) and col > 0:
        return _PALETTE[(col - 1) % len(_PALETTE)]
    if is_color_like(col):
        return col
    if match := re.fullmatch(r"([a-z ]+)(\d*)", str(col).lower()):
        name, number = match[1].replace(" ", ""), int(match[2] or 1)
        if name in ("gray", "grey") and number <= 100:
            return str(number / 100)
        if is_color_like(name) and 1 <= number <= 4:  # the higher the number, the darker
            return tuple(channel * (1 - 0.15 * (number - 1)) for channel in to_rgb(name))
    raise ValueError(f"{col!r} is not a colour")


def line_style(col: Any = None, lty: int | str | None = None, lwd: float | None = None) -> dict[str, Any]:
    """The keywords of ``Axes.plot`` for those that are given."""
    style: dict[str, Any] = {}
    if col is not None:
        style["color"] = read_colour(col)
    if isinstance(lty, int):
        lty = list(_LINE_TYPES)[(lty - 1) % len(_LINE_TYPES)]
    if lty is not None:
        style["linestyle"] = _LINE_TYPES.get(lty, lty)
    if lwd is not None:
        style["linewidth"] = lwd
    return style


def axes_to_add_to(ax: Axes | None, add: bool) -> Axes | None:
    """The user's axes; with R's ``add=TRUE``, the current ones; otherwise None, for a new figure."""
    if ax is not None or not add:
        return ax
    if not pyplot.get_fignums() or not pyplot.gcf().axes:
        raise ValueError("add=True needs an open plot: draw the first curve without it, or pass ax=")
    return pyplot.gca()


def annotate_axes(ax: Axes, **given: Any) -> None:
    """Set what is not None of ``title``, ``xlabel``, ``ylabel``, ``xlim`` and ``ylim``."""
    ax.set(**{name: value for name, value in given.items() if value is not None})
