"""Each class's distribution of some features."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hdda._typing import Vector
from hdda.plots.axes import add_legend, panels


def plot_distributions(
    curves: Mapping[str, tuple[Any, Any]], classes: Sequence[str], prior: Vector | None, axes: Any = None
) -> list[Axes]:
    """A panel for each feature, from its (K, m) points and densities, or m names and probabilities."""
    columns = min(len(curves), 3) if axes is None else len(curves)
    rows = math.ceil(len(curves) / columns)
    drawn = panels(axes, rows, columns, (3.6 * columns + 1, 2.9 * rows))
    for spare in drawn[len(curves) :]:
        spare.remove()
    for ax, (name, (points, heights)) in zip(drawn, curves.items(), strict=False):
        heights = heights if prior is None else heights * prior[:, None]
        is_discrete, width = isinstance(points, list), 0.8 / len(classes)
        for k, level in enumerate(classes):
            if is_discrete:
                ax.bar(np.arange(len(points)) - 0.4 + (k + 0.5) * width, heights[k], width, label=level)
            else:
                ax.plot(points[k], heights[k], label=level)
        if is_discrete:
            step = math.ceil(len(points) / 10)
            ax.set_xticks(range(0, len(points), step), points[::step])
        ax.set(xlabel=name, ylabel="Probability" if is_discrete else "Density")
    add_legend(drawn[min(columns, len(curves)) - 1])
    return drawn[: len(curves)]
