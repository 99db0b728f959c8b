"""Coefficients along a path of penalties."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from hdda._typing import Matrix, Positions, Vector
from hdda.plots.axes import panels
from hdda.plots.curves import label_sizes

_LABEL_POINTS = 7
_LINE_INCHES = 1.25 * _LABEL_POINTS / 72
_FRAME_INCHES = 1.1  # of a panel's height, for its ticks and titles
_MAX_HEIGHT = 30.0
_LEADER = 0.05  # the gap between the curves' ends and their labels, as a share of the axes' width


def plot_coefficient_paths(
    grid: Vector,
    curves: Mapping[str, tuple[Positions, Matrix]],
    *,
    xlabel: str,
    names: Any = None,
    axes: Any = None,
) -> list[Axes]:
    """Draw a panel for each of ``curves``: by title, some features and their coefficients over ``grid``.

    With the ``names`` of all features, the curves that end furthest from zero are labelled, as many as fit.
    """
    count = len(curves)
    columns = count if axes is not None or count <= 3 else math.ceil(math.sqrt(count))
    rows = math.ceil(count / columns)
    n_labels = 0 if names is None else max(values.any(axis=1).sum() for _, values in curves.values())
    height = max(4.4, min(n_labels * _LINE_INCHES / 0.8 + _FRAME_INCHES, _MAX_HEIGHT / rows))
    found = panels(axes, rows, columns, (1.6 + 4.8 * columns, height * rows))
    for spare in found[count:]:
        spare.remove()
    for ax, (ylabel, (features, values)) in zip(found, curves.items(), strict=False):
        drawn = values.any(axis=1)
        _draw_curves(ax, grid, values[drawn], None if names is None else names[features[drawn]])
        ax.set(xlabel=xlabel, ylabel=ylabel)
    return found[:count]


def _draw_curves(ax: Axes, grid: Vector, values: Matrix, labels: Any) -> None:
    colours = colormaps["tab10"](np.arange(len(values)) % 10)
    lines = np.stack(np.broadcast_arrays(grid, values), axis=-1)
    ax.add_collection(LineCollection(list(lines), colors=colours, linewidths=1.2))
    ax.axhline(0, color="0.6", linewidth=0.6, zorder=0)
    ax.margins(x=0.03)
    ax.autoscale_view()
    label_sizes(ax, grid, np.count_nonzero(values, axis=0))
    if labels is not None and len(values):
        _label_ends(ax, grid, values[:, -1], labels, colours)


def _label_ends(ax: Axes, grid: Vector, ends: Vector, labels: Any, colours: Matrix) -> None:
    """Set the labels in a column beside the axes, one line apart at least, each joined to its curve."""
    inches = ax.bbox.height / ax.figure.dpi
    step = _LINE_INCHES / max(inches - _FRAME_INCHES / 2, _LINE_INCHES)  # the layout may yet shrink the axes
    largest = np.argsort(-np.abs(ends), kind="stable")[: int(1 / step) + 1]
    order = largest[np.argsort(ends[largest])]
    low, high = ax.get_ylim()
    heights = _spread((ends[order] - low) / (high - low), step)
    on_right = grid[-1] >= grid[0]
    if not on_right:
        ax.yaxis.tick_right()
        ax.yaxis.set_label_position("right")
    for j, height in zip(order, heights, strict=True):
        leader = {"color": colours[j], "linewidth": 0.4, "relpos": (not on_right, 0.5), "patchA": None}
        ax.annotate(
            labels[j],
            (grid[-1], ends[j]),
            (1 + _LEADER if on_right else -_LEADER, height),
            textcoords="axes fraction",
            arrowprops={"arrowstyle": "-", "shrinkA": 1, "shrinkB": 0, **leader},
            color=colours[j],
            fontsize=_LABEL_POINTS,
            ha="left" if on_right else "right",
            va="center",
            parse_math=False,
        )


def _spread(heights: Vector, step: float) -> Vector:
    """Rising heights between 0 and 1, a ``step`` apart: the mean of pushing them up and pushing them down."""
    stack = step * np.arange(len(heights))
    rest = heights - stack
    level = (np.maximum.accumulate(rest) + np.minimum.accumulate(rest[::-1])[::-1]) / 2
    spread: Vector = level.clip(0, 1 - stack[-1]) + stack
    return spread
