"""Error against the one or two parameters of a grid of settings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from hdda._typing import Vector
from hdda.plots.axes import add_legend, one_axes, panels

_LOG_AXIS_SPAN = 50
_MAX_TICKS = 10
_BEST: dict[str, Any] = {"marker": "*", "markersize": 13, "color": "C3", "linestyle": "", "clip_on": False}


@dataclass(frozen=True, eq=False)
class Axis:
    """A parameter's name, and its value in each setting."""

    name: str
    values: np.ndarray
    is_numeric: bool
    is_logarithmic: bool

    @classmethod
    def of(cls, name: str, values: np.ndarray, transform: Callable[[Any], Any] | None) -> "Axis":
        if values.dtype.kind not in "iuf":
            return cls(name, np.array([str(value) for value in values]), False, False)
        if transform is not None:
            return cls(
                f"{getattr(transform, '__name__', '')}({name})", np.asarray(transform(values)), True, False
            )
        return cls(name, values, True, bool(0 < _LOG_AXIS_SPAN * values.min() <= values.max()))

    def describe(self, setting: int) -> str:
        return f"{self.name} = {self.values[setting]:{'g' if self.is_numeric else ''}}"

    @property
    def scale(self) -> str:
        return "log" if self.is_logarithmic else "linear"


def plot_profiles(axes: Sequence[Axis], values: Vector, best: int, label: str, ax: Any) -> list[Axes]:
    """`plot_lines`, with a panel for each combination of the parameters after the second."""
    titles = np.array([", ".join(axis.describe(row) for axis in axes[2:]) for row in range(len(values))])
    shown = pd.unique(titles)
    drawn = panels(ax, 1, len(shown), (2.4 + 4 * len(shown), 4.4), sharey=True)
    for panel, title in zip(drawn, shown, strict=True):
        rows = np.flatnonzero(titles == title)
        place = int(np.searchsorted(rows, best)) if titles[best] == title else None
        plot_lines([replace(axis, values=axis.values[rows]) for axis in axes[:2]], values[rows], place, panel)
        panel.set(title=title, ylabel=label if panel is drawn[0] else "")
    return drawn


def plot_lines(axes: Sequence[Axis], errors: Vector, best: int | None, ax: Axes | None = None) -> Axes:
    """Draw the errors over the first parameter: a line for each value of the second, if there is one."""
    ax, x = one_axes(ax), axes[0]
    lines = axes[1].values if len(axes) > 1 else np.zeros(len(errors))
    for value in pd.unique(lines):
        rows = np.flatnonzero(lines == value)
        rows = rows[np.argsort(x.values[rows])] if x.is_numeric else rows
        label = axes[1].describe(rows[0]) if len(axes) > 1 else None
        ax.plot(x.values[rows], errors[rows], "o-" if x.is_numeric else "o", markersize=4, label=label)
    if best is not None:
        ax.plot(x.values[[best]], errors[[best]], label="Best", **_BEST)
    if x.values.dtype.kind in "iu" and len(np.unique(x.values)) <= _MAX_TICKS and not x.is_logarithmic:
        ax.set_xticks(np.unique(x.values))
    if x.is_logarithmic:
        ax.set_xscale("log")
    ax.set(xlabel=x.name, ylabel="error")
    add_legend(ax)
    return ax


def plot_surface(
    x: Axis, y: Axis, errors: Vector, best: int, n_levels: int, angle: float | None, ax: Any = None
) -> Axes:
    """Draw filled contours of the errors, or their surface seen from an ``angle``."""
    (xs, column), (ys, row) = (np.unique(axis.values, return_inverse=True) for axis in (x, y))
    surface = np.full((len(ys), len(xs)), np.nan)
    surface[row, column] = errors
    if angle is not None:
        return _plot_perspective(x, y, np.meshgrid(xs, ys), surface, angle, ax)
    ax = one_axes(ax)
    ax.set(xscale=x.scale, yscale=y.scale, xlabel=x.name, ylabel=y.name)
    filled = ax.contourf(xs, ys, surface, n_levels, cmap="Blues_r")
    # The dots show each setting's own error, where a neighbour that failed or was not drawn leaves a gap.
    ax.scatter(
        x.values,
        y.values,
        22,
        errors,
        cmap="Blues_r",
        norm=filled.norm,
        edgecolors="0.3",
        linewidths=0.6,
        clip_on=False,
        zorder=3,
    )
    ax.plot(x.values[best], y.values[best], zorder=4, **_BEST)
    ax.figure.colorbar(filled, ax=ax, label="error")
    drawn: Axes = ax
    return drawn


def _plot_perspective(x: Axis, y: Axis, mesh: Any, surface: Any, angle: float, ax: Any) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(6.4, 5.2)).add_subplot(projection="3d")
    elif ax.name != "3d":
        raise ValueError('a perspective needs axes made with projection="3d"')
    places = [np.log10(v) if axis.is_logarithmic else v for axis, v in zip((x, y), mesh, strict=True)]
    names = [f"log10({axis.name})" if axis.is_logarithmic else axis.name for axis in (x, y)]
    ax.plot_surface(*places, surface, color="lightblue", edgecolor="0.3", linewidth=0.5)
    ax.view_init(20, -90 - angle)
    ax.set(xlabel=names[0], ylabel=names[1], zlabel="error")
    drawn: Axes = ax
    return drawn
