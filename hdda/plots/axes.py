"""Axes to draw on."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

MAX_NAMES_INSIDE = 4
MAX_LEGEND_ROWS = 18
MAX_NAMED_ROWS = 500  # a figure of this many rows is 70 inches tall
MAX_NAME_LENGTH = 30
_ROW_INCHES = 0.14
_NAME_POINTS = (4.0, 8.0)  # the least size that can be read, and the usual one
_LINE_SPACING = 1.15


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


def height_for_rows(count: int) -> float:
    """The inches that let `name_rows` name ``count`` rows, with room for the titles."""
    return 1.8 + _ROW_INCHES * (count if count <= MAX_NAMED_ROWS else MAX_NAMED_ROWS / 5)


def name_rows(ax: Axes, names: Sequence[Any], label: str) -> None:
    """Name the rows at 0, 1, ... on the y axis. If they cannot all be read, name some, and say so."""
    least, usual = _NAME_POINTS
    fitting = 72 * ax.bbox.height / ax.figure.dpi / len(names) / _LINE_SPACING
    step = 1 if fitting >= least and len(names) <= MAX_NAMED_ROWS else math.ceil(usual / fitting)
    texts = [str(name) for name in names[::step]]
    texts = [text if len(text) <= MAX_NAME_LENGTH else f"{text[: MAX_NAME_LENGTH - 1]}…" for text in texts]
    ax.set_yticks(range(0, len(names), step), texts, fontsize=min(usual, fitting * step), parse_math=False)
    ax.set_ylabel(label if step == 1 else f"{label} (one in {step} is named)")
