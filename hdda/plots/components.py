"""Components of the features, the errors of regressions on them, and the best subsets of features."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from hdda._typing import Mask, Vector
from hdda.plots.axes import add_legend, one_axes
from hdda.plots.style import line_style

MAX_ROW_LABELS = 100
MAX_NAMES = 40


def plot_variances(variances: Vector, as_bars: bool, ax: Axes | None) -> Axes:
    """A scree plot."""
    ax, places = one_axes(ax), np.arange(1, len(variances) + 1)
    if as_bars:
        ax.bar(places, variances, color="0.7", edgecolor="black", linewidth=0.6)
    else:
        ax.plot(places, variances, "o-", color="black", markerfacecolor="white")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Component", ylabel="Variances")
    return ax


def plot_columns(table: pd.DataFrame, xlabel: str, ylabel: str, ax: Axes | None) -> Axes:
    """A line for each column, against the index if that is numbers and otherwise against the rows' names."""
    ax, numbered = one_axes(ax), table.index.dtype.kind in "iuf"
    places = table.index if numbered else np.arange(1, len(table) + 1)
    for k, (name, column) in enumerate(table.items(), 1):
        ax.plot(places, column.to_numpy(), label=str(name), **line_style(k, k))
    if numbered or len(table) > MAX_NAMES:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        ax.set_xticks(places, table.index, rotation=90)
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if table.shape[1] > 1:
        add_legend(ax)
    return ax


def plot_pair(table: pd.DataFrame, ax: Axes | None, diagonal: bool = False) -> Axes:
    """The second of two columns against the first."""
    ax, values = one_axes(ax), table.to_numpy()
    ax.scatter(values[:, 0], values[:, 1], 20, facecolors="none", edgecolors="black", linewidths=0.7)
    if diagonal:
        ax.axline((values[0, 0], values[0, 0]), slope=1, color="0.5", linewidth=0.8)
    ax.set(xlabel=table.columns[0], ylabel=table.columns[1])
    return ax


def plot_biplot(rows: pd.DataFrame, features: pd.DataFrame, ax: Axes | None) -> Axes:
    """Gabriel's biplot: rows on the lower and left scales, and the longest arrows on the other two."""
    ax, points, tips = one_axes(ax, (6.4, 6)), rows.to_numpy(), features.to_numpy()
    named = len(points) <= MAX_ROW_LABELS
    ax.scatter(points[:, 0], points[:, 1], 0 if named else 6, color="0.3", linewidths=0)
    for name, point in zip(rows.index, points, strict=True) if named else ():
        ax.text(point[0], point[1], str(name), ha="center", va="center", fontsize="x-small", parse_math=False)
    reach = np.abs(points).max() or 1.0
    ratio = (np.abs(tips).max() or 1.0) / reach
    for j in np.argsort(-np.hypot(tips[:, 0], tips[:, 1]), kind="stable")[:MAX_NAMES]:
        x, y = tips[j] / ratio
        ax.annotate("", (0.8 * x, 0.8 * y), (0, 0), arrowprops={"arrowstyle": "->", "color": "tab:red"})
        ax.text(x, y, str(features.index[j]), color="tab:red", ha="center", va="center", parse_math=False)
    both = np.vstack([points, tips / ratio, [0, 0]])
    limits = (both.min() - 0.15 * reach, both.max() + 0.15 * reach)
    ax.set(xlim=limits, ylim=limits, xlabel=rows.columns[0], ylabel=rows.columns[1], aspect="equal")
    conversions = (lambda value: np.multiply(value, ratio), lambda value: np.divide(value, ratio))
    ax.secondary_xaxis("top", functions=conversions).tick_params(colors="tab:red")
    ax.secondary_yaxis("right", functions=conversions).tick_params(colors="tab:red")
    return ax


def plot_subsets(which: Mask, merits: Vector, values: Vector, names: Sequence[str], ax: Axes | None) -> Axes:
    """A row of cells for each model, labelled by its value. Greater merit is higher up, and darker."""
    order = np.argsort(merits, kind="stable")
    ax = one_axes(ax, (max(6.4, 0.2 * len(names)), min(max(4.4, 1.5 + 0.17 * len(order)), 12)))
    shades = 0.9 * (merits.max() - merits) / (np.ptp(merits) or 1)
    cells = np.where(which, shades[:, None], 1)[order]
    ax.imshow(cells, "gray", vmin=0, vmax=1, origin="lower", aspect="auto", interpolation="nearest")
    ax.set_xticks(range(len(names)), names, rotation=90, parse_math=False)
    shown = np.arange(len(order))[:: -(len(order) // 60 + 1)]
    ax.set_yticks(shown, [f"{float(f'{value:.3g}'):g}" for value in values[order][shown]])
    return ax
