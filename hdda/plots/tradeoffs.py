"""One measure against another as a cutoff moves, for one run or several."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Normalize

from hdda._typing import Array, Vector
from hdda.plots.roc import roc_coordinates

_MEAN_POINTS, _BARS, _MAX_SEGMENTS = 501, 11, 5000


@dataclass(frozen=True, eq=False)
class Tradeoff:
    """The points of a curve, and the cutoff of each."""

    x: Vector
    y: Vector
    cutoffs: Vector

    @classmethod
    def of(cls, x: Vector, y: Vector, cutoffs: Vector) -> "Tradeoff":
        """The finite points. An infinite cutoff is moved to just beyond the others."""
        shown, finite = np.isfinite(x) & np.isfinite(y), cutoffs[np.isfinite(cutoffs)]
        if not shown.any() or not len(finite):
            raise ValueError("the curve has no finite point to draw")
        step = (np.ptp(finite) or 1) / len(finite)
        return cls(x[shown], y[shown], cutoffs[shown].clip(finite.min() - step, finite.max() + step))

    def on_roc_axes(self, ax: Axes) -> "Tradeoff":
        """A curve of true against false positive rates, in the coordinates of the ROC plot that it joins."""
        x, y = roc_coordinates(ax, 1 - self.x, self.y)
        return Tradeoff(x, y, self.cutoffs)


def mean_curve(curves: list[Tradeoff], how: str) -> Tradeoff:
    """Fawcett's (2006) ``"vertical"``, ``"horizontal"`` or ``"threshold"`` average."""
    return Tradeoff(*_aligned(curves, how, _MEAN_POINTS).mean(axis=0))


def draw_curves(
    ax: Axes, curves: list[Tradeoff], colorize: bool, label: str | None, style: dict[str, Any]
) -> Any:
    """Draw all in one colour, which is returned, or coloured by the cutoff."""
    if not colorize:
        if len(curves[0].x) == 1:
            style = style | {"marker": "o"}
        (first,) = ax.plot(curves[0].x, curves[0].y, label=label, **style)
        style = style | {"color": first.get_color()}
        for curve in curves[1:]:
            ax.plot(curve.x, curve.y, **style)
        return first.get_color()
    norm = Normalize(min(c.cutoffs.min() for c in curves), max(c.cutoffs.max() for c in curves))
    for curve in curves:
        kept = np.unique(np.linspace(0, len(curve.x) - 1, _MAX_SEGMENTS).round().astype(int))
        points = np.column_stack([curve.x, curve.y])[kept]
        segments: Any = np.stack([points[:-1], points[1:]], axis=1)
        lines = LineCollection(segments, array=curve.cutoffs[kept[1:]], norm=norm, capstyle="round")
        lines.set(linewidth=style.get("linewidth", 2.2), label=label if curve is curves[0] else None)
        ax.add_collection(lines)
    ax.autoscale_view()
    ax.figure.colorbar(lines, ax=ax, label="Cutoff")
    return "0.3"


def draw_spread(ax: Axes, curves: list[Tradeoff], how: str, scale: float, colour: Any) -> None:
    """Bars of ``scale`` standard deviations over the runs, about their mean curve."""
    aligned = _aligned(curves, how, _BARS)
    (x, y, _), (across, up, _) = aligned.mean(axis=0), scale * aligned.std(axis=0, ddof=1)
    xerr, yerr = None if how == "vertical" else across, None if how == "horizontal" else up
    ax.errorbar(x, y, yerr, xerr, fmt="none", ecolor=colour, elinewidth=1, capsize=2)


def mark_cutoffs(ax: Axes, curve: Tradeoff, cutoffs: Vector, adjustment: Any) -> None:
    """Label the point of each cutoff. ``adjustment`` is R's: the share of the label left of it, and below."""
    points = np.searchsorted(-curve.cutoffs, -cutoffs, side="right").clip(1) - 1
    ax.scatter(curve.x[points], curve.y[points], s=14, color="0.2", zorder=3)
    for cutoff, point in zip(cutoffs, points, strict=True):
        text = f"{round(cutoff, 2):g}"
        offset = -5 * len(text) * adjustment[0], -8 * adjustment[1]
        ax.annotate(text, (curve.x[point], curve.y[point]), offset, textcoords="offset points", size="small")


def _aligned(curves: list[Tradeoff], how: str, n_points: int) -> Array:
    """Each curve's x, y and cutoff, interpolated on one grid of the coordinate that ``how`` holds fixed."""
    fixed = ("vertical", "horizontal", "threshold").index(how)
    tables = [np.array([curve.x, curve.y, curve.cutoffs]) for curve in curves]
    grid = np.linspace(max(t[fixed].max() for t in tables), min(t[fixed].min() for t in tables), n_points)
    grid = grid if how == "threshold" else grid[::-1]
    aligned = []
    for table in tables:
        # Points that share the fixed coordinate keep their order along the curve, so a step stays a step.
        along = table if table[fixed, 0] <= table[fixed, -1] else table[:, ::-1]
        along = along[:, np.argsort(along[fixed], kind="stable")]
        values = np.array([np.interp(grid, along[fixed], row) for row in along])
        values[fixed] = grid
        aligned.append(values)
    return np.array(aligned)
