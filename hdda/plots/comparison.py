"""Several rules side by side: a measure with its intervals, ROC curves and calibration curves."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hdda._typing import Vector
from hdda.plots.axes import one_axes
from hdda.plots.roc import add_curve, square_axes

_GUIDE: dict[str, Any] = {"color": "0.6", "linestyle": ":", "linewidth": 1, "zorder": 0}
_DASHES = ("-", "--", "-.")


def plot_estimates(
    names: Sequence[str],
    estimates: Vector,
    lower: Vector,
    upper: Vector,
    *,
    label: str,
    limits: tuple[float | None, float | None],
    title: str,
    baseline: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """One line for each rule, the first at the top, with guides at its estimate and at the ``baseline``."""
    ax = one_axes(ax, (6.4, 1.6 + 0.32 * len(names)))
    rows = np.arange(len(names))
    ax.hlines(rows, lower, upper, color="C0", linewidth=1.5)
    ax.plot(estimates, rows, "o", color="C0", clip_on=False)
    ax.axvline(estimates[0], **_GUIDE)
    left, right = ax.get_xlim()
    # A baseline far from every interval would only squeeze them together.
    if baseline is not None and 2 * left - right < baseline < 2 * right - left:
        ax.plot([baseline] * 2, [-0.5, len(names) - 0.5], color="C3", linestyle="--", linewidth=1)
        label += "; dashed: ignoring the features"
    ax.set_yticks(rows, names, parse_math=False)
    ax.set(xlabel=label, xlim=limits, ylim=(len(names) - 0.5, -0.5))
    ax.set_title(title, fontsize="medium")
    return ax


def plot_against_diagonal(
    curves: Mapping[str, tuple[Vector, Vector]],
    *,
    xlabel: str,
    ylabel: str,
    title: str,
    marker: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Named curves of one rate against another, over the diagonal."""
    ax = square_axes(ax, min(1.1 * max(np.max(curve) for curve in curves.values()), 1.0))
    for k, (name, curve) in enumerate(curves.items()):
        dashes = _DASHES[k // 10 % 3]
        add_curve(ax, *curve, label=name, color=f"C{k % 10}", linestyle=dashes, marker=marker, markersize=4)
    ax.set_xlabel(xlabel, parse_math=False)
    ax.set_ylabel(ylabel, parse_math=False)
    ax.set_title(title, fontsize="medium")
    return ax
