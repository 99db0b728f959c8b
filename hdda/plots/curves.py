"""Cross-validated error against a tuning constant."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from hdda._typing import Positions, Vector
from hdda.plots.axes import add_legend, one_axes


def plot_cv_curves(
    grid: Vector,
    curves: Mapping[str, Vector],
    *,
    xlabel: str,
    ylabel: str,
    se: Vector | None = None,
    sizes: Positions | Vector | None = None,
    marks: Mapping[str, float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each named curve over ``grid``.

    ``se`` gives the first curve error bars, ``sizes`` puts the number of features along the top, and
    ``marks`` draws a named vertical line at each value.
    """
    ax = one_axes(ax)
    colours: list[Any] = [f"C{k}" for k in range(len(curves))]
    highlight_first = se is not None and len(curves) > 1
    if highlight_first:
        colours = ["black", *colours]
    elif len(curves) > 6:
        colours = list(colormaps["viridis"](np.linspace(0, 0.9, len(curves))))
    for k, (name, curve) in enumerate(curves.items()):
        ax.errorbar(
            grid,
            curve,
            yerr=se if k == 0 else None,
            color=colours[k] if len(curves) > 1 else None,
            marker="o",
            markersize=3,
            linewidth=2.4 if highlight_first and k == 0 else 1.2,
            ecolor="0.75",
            elinewidth=1,
            label=name if len(curves) > 1 else None,
        )
    for k, (name, value) in enumerate((marks or {}).items()):
        ax.axvline(value, color="0.3", linestyle=("--", ":")[k % 2], linewidth=1, label=name)
    if sizes is not None:
        label_sizes(ax, grid, sizes)
    if len(curves) > 1 or marks:
        add_legend(ax)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    return ax


def label_sizes(ax: Axes, grid: Vector, sizes: Positions | Vector) -> None:
    """Write along the top how many features are in use at some points of ``grid``."""
    evenly_spaced = np.linspace(grid.min(), grid.max(), 9)
    shown = np.unique(np.abs(grid[:, None] - evenly_spaced).argmin(axis=0))
    top = ax.secondary_xaxis("top")
    top.set_xticks(grid[shown], [f"{sizes[j]:.0f}" for j in shown])
    top.set_xlabel("Number of features")
