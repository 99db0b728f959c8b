"""Axes to draw on."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

MAX_NAMES_INSIDE = 4
MAX_LEGEND_ROWS = 18


def one_axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.4)) -> Axes:
    """The user's axes, or those of a new figure of ``size`` inches."""
    return panels(None if ax is None else [ax], 1, 1, size)[0]


def panels(axes: Any, rows: int, columns: int, size: tuple[float, float], **options: Any) -> list[Axes]:
    """The user's ``rows * columns`` axes, or a new grid; ``options`` go to ``pyplot.subplots``."""
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.subplots(rows, columns, figsize=size, layout="constrained", **options)[1]
    flat = list(np.ravel(axes))
    if len(flat) != rows * columns:
        raise ValueError(f"ax must hold {rows * columns} axes, not {len(flat)}")
    return flat


def add_legend(ax: Axes) -> None:
    """Add a legend inside the axes, or beside them if it is long enough to hide the data."""
    count = len(ax.get_legend_handles_labels()[1])
    if count <= MAX_NAMES_INSIDE:
        ax.legend(frameon=False, fontsize="small")
    else:
        columns = math.ceil(count / MAX_LEGEND_ROWS)
        ax.legend(frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)
