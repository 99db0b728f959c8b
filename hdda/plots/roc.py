"""ROC curves, and others of two rates, drawn so that any two can share their axes."""

from typing import Any

from matplotlib.axes import Axes

from hdda._typing import Vector
from hdda.plots.axes import one_axes

_MARGIN = 0.02


def square_axes(ax: Axes | None, top: float = 1, *, reverse: bool = False, diagonal: bool = True) -> Axes:
    """Axes of two rates from 0 to ``top``, the first running from right to left if ``reverse``."""
    ax = one_axes(ax, (5.4, 5.2))
    limits, order = (-_MARGIN * top, (1 + _MARGIN) * top), -1 if reverse else 1
    ax.set(xlim=limits[::order], ylim=limits, aspect="equal")
    if diagonal:
        ax.plot([0, top][::order], [0, top], color="0.7", linewidth=1, zorder=1)
    return ax


def add_curve(ax: Axes, x: Vector, y: Vector, **style: Any) -> Any:
    """Draw a curve, and return its colour. A ``label`` joins the legend, just as it is written."""
    (line,) = ax.plot(x, y, **style)
    if style.get("label"):
        named = [each for each in ax.lines if not str(each.get_label()).startswith(("_child", "_nolegend"))]
        labels = [str(each.get_label()) for each in named]
        for text in ax.legend(named, labels, loc="lower right", frameon=False, fontsize="small").get_texts():
            text.set_parse_math(False)
    return line.get_color()


def roc_axes(
    ax: Axes | None = None, *, by_specificity: bool = False, percent: bool = False, diagonal: bool = True
) -> Axes:
    """Axes of sensitivity against 1 - specificity, or against specificity from right to left.

    Axes that already hold a curve are left as they are.
    """
    if ax is not None and ax.has_data():
        return ax
    top, unit = (100, " (%)") if percent else (1, "")
    ax = square_axes(ax, top, reverse=by_specificity, diagonal=diagonal)
    xlabel = "Specificity" if by_specificity else f"{top} - Specificity"
    ax.set(xlabel=xlabel + unit, ylabel="Sensitivity" + unit)
    return ax


def roc_coordinates(ax: Axes, specificity: Any, sensitivity: Any) -> tuple[Any, Any]:
    """Where these proportions lie, whichever way the axes run, and whether or not they are in percent."""
    top = 100 if max(ax.get_ylim()) > 2 else 1
    return top * (specificity if ax.xaxis_inverted() else 1 - specificity), top * sensitivity


def shade_roc(ax: Axes, specificity: Vector, sensitivity: Vector, colour: Any, alpha: float = 0.2) -> None:
    """Fill a polygon, such as a confidence band or an area, beneath the curves."""
    x, y = roc_coordinates(ax, specificity, sensitivity)
    ax.fill(x, y, color=colour, alpha=alpha, linewidth=0, zorder=0.9)
