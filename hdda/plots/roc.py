"""ROC curves, drawn so that any two can share their axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hdda._typing import Vector
from hdda.plots.axes import one_axes

_MARGIN = 0.02


def roc_axes(
    ax: Axes | None = None, *, by_specificity: bool = False, percent: bool = False, diagonal: bool = True
) -> Axes:
    """Square axes of sensitivity against 1 - specificity, or against specificity from right to left.

    Axes that already hold a curve are left as they are.
    """
    ax = one_axes(ax, (5.2, 5.0))
    if ax.has_data():
        return ax
    top, unit = (100, " (%)") if percent else (1, "")
    limits = -_MARGIN * top, (1 + _MARGIN) * top
    xlabel = "Specificity" if by_specificity else f"{top} - Specificity"
    ax.set(xlim=limits[::-1] if by_specificity else limits, ylim=limits, aspect="equal")
    ax.set(xlabel=xlabel + unit, ylabel="Sensitivity" + unit)
    if diagonal:
        ax.plot(*roc_coordinates(ax, np.array([1, 0]), np.array([0, 1])), color="0.7", linewidth=1)
    return ax


def roc_coordinates(ax: Axes, specificity: Any, sensitivity: Any) -> tuple[Any, Any]:
    """Where these proportions lie, whichever way the axes run, and whether or not they are in percent."""
    top = 100 if max(ax.get_ylim()) > 2 else 1
    return top * (specificity if ax.xaxis_inverted() else 1 - specificity), top * sensitivity


def draw_roc(ax: Axes, specificity: Vector, sensitivity: Vector, **style: Any) -> Any:
    """Add a curve to `roc_axes`, and return its colour. A ``label`` goes into the legend."""
    style.setdefault("linewidth", 1.8)
    (line,) = ax.plot(*roc_coordinates(ax, specificity, sensitivity), **style)
    if style.get("label"):
        ax.legend(loc="lower right", frameon=False, fontsize="small")
    return line.get_color()


def shade_roc(ax: Axes, specificity: Vector, sensitivity: Vector, colour: Any, alpha: float = 0.2) -> None:
    """Fill a polygon, such as a confidence band or an area, beneath the curves."""
    x, y = roc_coordinates(ax, specificity, sensitivity)
    ax.fill(x, y, color=colour, alpha=alpha, linewidth=0, zorder=0.9)
