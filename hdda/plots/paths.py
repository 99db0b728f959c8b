"""Coefficients along a path of penalties."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from hdda._typing import Matrix, Vector
from hdda.plots.axes import one_axes
from hdda.plots.curves import label_sizes


def plot_coefficient_paths(
    grid: Vector,
    coefficients: Matrix,
    *,
    xlabel: str,
    labels: Sequence[str] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each row of ``coefficients`` over ``grid``, with its label at the last point."""
    ax = one_axes(ax)
    colours = colormaps["tab10"](np.arange(len(coefficients)) % 10)
    lines = np.stack(np.broadcast_arrays(grid, coefficients), axis=-1)
    ax.add_collection(LineCollection(list(lines), colors=colours, linewidths=1.2))
    ax.axhline(0, color="0.6", linewidth=0.6, zorder=0)
    side = 1 if grid[-1] >= grid[0] else -1
    for label, line, colour in zip(labels or (), lines, colours, strict=False):
        ax.annotate(
            label,
            tuple(line[-1]),
            (3 * side, 0),
            textcoords="offset points",
            color=colour,
            fontsize="x-small",
            ha="left" if side > 0 else "right",
            va="center",
        )
    ax.margins(x=0.1 if labels else 0.03)
    ax.autoscale_view()
    label_sizes(ax, grid, np.count_nonzero(coefficients, axis=0))
    ax.set(xlabel=xlabel, ylabel="Coefficients")
    return ax
