"""Several models' resampled measures side by side, and the importance of a model's features."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hdda._typing import Matrix
from hdda.plots.axes import height_for_rows, name_rows, panels


def plot_importance(values: Matrix, features: Sequence[Any], classes: Sequence[str], axes: Any) -> list[Axes]:
    """A line from zero for each of the (features, panels) values, the first at the top."""
    count, n_panels = values.shape
    drawn = panels(axes, 1, n_panels, (3.6 + 2 * n_panels, height_for_rows(count)), sharex=True)
    for ax, column, name in zip(drawn, values.T, classes, strict=True):
        ax.hlines(np.arange(count), 0, column, linewidth=1.2)
        ax.plot(column, np.arange(count), "o", markersize=4)
        ax.set(title=name if n_panels > 1 else "", xlabel="Importance", ylim=(count - 0.4, -0.6), yticks=[])
    name_rows(drawn[0], list(features), "")
    return drawn


def plot_resamples(
    values: Mapping[str, Matrix], models: Sequence[str], margins: Mapping[str, Any] | None, axes: Any
) -> list[Axes]:
    """A panel for each measure's (resamples, models) values: boxes, or means with their ``margins``."""
    drawn = panels(axes, 1, len(values), (2 + 2.8 * len(values), 1.4 + 0.45 * len(models)))
    places = np.arange(len(models))
    for ax, (measure, table) in zip(drawn, values.items(), strict=True):
        if margins is not None:
            ax.errorbar(np.nanmean(table, axis=0), places, xerr=margins[measure], fmt="o", capsize=3)
        for place, column in enumerate(table.T if margins is None else ()):
            _draw_box(ax, column[~np.isnan(column)], place)
        ax.set(xlabel=measure, ylim=(len(models) - 0.4, -0.6), yticks=[])
    name_rows(drawn[0], list(models), "")
    return drawn


def _draw_box(ax: Axes, values: np.ndarray, place: int) -> None:
    """The quartiles, with whiskers to the values within 1.5 times their distance (Tukey 1977)."""
    if not len(values):
        return
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    is_near = np.abs(values - (low + high) / 2) <= 2 * (high - low)
    ax.hlines(place, values[is_near].min(), values[is_near].max(), color="C0", linewidth=1, zorder=1)
    ax.barh(place, high - low, 0.5, low, color="white", edgecolor="C0", zorder=2).patches[
        0
    ].sticky_edges.x.clear()
    ax.plot(median, place, "o", color="C0", zorder=3)
    ax.plot(values[~is_near], np.full(np.count_nonzero(~is_near), place), "o", color="C0", fillstyle="none")
