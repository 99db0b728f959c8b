"""A classifier's decision regions in a plane, with the data on them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from hdda._typing import Mask, Matrix, Positions, Vector
from hdda.plots.axes import one_axes
from hdda.plots.style import read_colour


def plot_regions(
    grid: tuple[Vector, Vector],
    regions: Positions | None,
    points: Matrix,
    labels: Positions,
    is_support: Mask,
    classes: Sequence[str],
    colours: Sequence[Any] | None,
    markers: tuple[str, str],
    ax: Axes | None = None,
) -> Axes:
    """Tint each cell of the ``grid`` by its class, and draw ``points`` with one of the two ``markers``.

    ``regions`` has a row for each vertical value. The first marker is for support vectors.
    """
    ax, n = one_axes(ax, (6.8, 4.8)), len(classes)
    if colours is None:
        colours = [f"C{k}" for k in range(n)] if n <= 10 else list(colormaps["turbo"](np.linspace(0, 1, n)))
    palette, size = (
        np.resize(to_rgba_array(list(map(read_colour, colours))), (n, 4)),
        np.clip(8000 / max(len(points), 1), 5, 30),
    )
    if regions is not None:
        tints = np.vstack([0.8 + 0.2 * palette[:, :3], np.ones(3)])  # white where the class is -1
        ax.pcolormesh(*grid, tints[regions], shading="nearest", rasterized=True)
    for k, name in enumerate(classes):
        for marker, chosen in zip(markers, (is_support, ~is_support), strict=True):
            ax.plot(*points[chosen & (labels == k)].T, marker=marker, color=palette[k], **_style(size))
        ax.plot([], [], "s", color=palette[k], label=name)
    ax.plot([], [], marker=markers[0], color="0.2", label="Support vector", **_style(30))
    ax.legend(frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + n // 20)
    ax.set(xlim=grid[0][[0, -1]], ylim=grid[1][[0, -1]])
    return ax


def _style(area: float) -> dict[str, Any]:
    return {"linestyle": "", "markersize": np.sqrt(area), "fillstyle": "none"}
