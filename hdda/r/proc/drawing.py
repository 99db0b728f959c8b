"""``plot`` of a ROC curve and of its intervals."""

from typing import Any

import numpy as np

from hdda.inputs.arguments import match_arg
from hdda.r.generics import plot
from hdda.r.proc.coords import coords
from hdda.r.proc.intervals import curve_interval
from hdda.r.proc.results import AucInterval, CurveInterval, Region, Roc

_BAND_POINTS = 51


@plot.register(Roc)
def plot_roc(
    x: Roc,
    /,
    *,
    add: bool = False,
    ax: Any = None,
    label: str | None = None,
    band: bool = False,
    legacy_axes: bool = False,
    col: Any = None,
    lty: int | str | None = None,
    lwd: float | None = None,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
    xlim: Any = None,
    ylim: Any = None,
    asp: float | None = 1,
    identity: bool = True,
    grid: Any = False,
    print_auc: bool = False,
    print_auc_x: float | None = None,
    print_auc_y: float | None = None,
    print_auc_col: Any = None,
    print_thres: Any = False,
    print_thres_best_method: str = "youden",
    print_thres_col: Any = "black",
    auc_polygon: bool = False,
    auc_polygon_col: Any = None,
    max_auc_polygon: bool = False,
    ci: bool = True,
    ci_type: str = "bars",
    ci_col: Any = None,
) -> Any:
    """Draw a ROC curve, and return its axes.

    Parameters
    ----------
    x : Roc
    add, ax
        Draw on the current axes, or on these. The curve follows their direction and their unit.
    label : str, optional
        The curve's name in the legend.
    band : bool
        Shade a pointwise 95% band of the sensitivity, from 2,000 resamples of R's stream.
    legacy_axes : bool
        Show 1 - specificity.
    col, lty, lwd, main, xlab, ylab, xlim, ylim, asp, identity, grid
        As in R. Without ``col``, each curve on the axes has a colour of its own.
    print_auc, print_auc_x, print_auc_y, print_auc_col
        Write the area, with any interval: in the legend, or at this specificity and sensitivity.
    print_thres, print_thres_best_method, print_thres_col
        Mark thresholds: True for the best, or the ``x`` of `coords`.
    auc_polygon, auc_polygon_col, max_auc_polygon
        Shade the area, and the greatest that it could be.
    ci, ci_type, ci_col
        Show the curve's own interval; one along the curve as ``"bars"``, as a ``"shape"``, or ``"no"``.
    """
    from hdda.plots.roc import add_curve, roc_axes, roc_coordinates, shade_roc
    from hdda.plots.style import annotate_axes, axes_to_add_to, line_style, read_colour

    style, scale = line_style(col, lty, lwd or 1.8), x._scale
    ax = axes_to_add_to(ax, add)
    ax = roc_axes(ax, by_specificity=not legacy_axes, percent=x.percent, diagonal=identity)
    is_placed = print_auc_x is not None or print_auc_y is not None
    if print_auc and not is_placed:
        label = f"{label}, {_area_text(x, ci)}" if label else _area_text(x, ci)
    colour = add_curve(
        ax, *roc_coordinates(ax, x._curve.specificity, x._curve.sensitivity), label=label, **style
    )
    if print_auc and is_placed:
        where = (0.5 if given is None else given / scale for given in (print_auc_x, print_auc_y))
        text_colour = read_colour(print_auc_col or colour)
        ax.text(*roc_coordinates(ax, *where), _area_text(x, ci), color=text_colour, va="top")
    if max_auc_polygon:
        shade_roc(ax, *_polygon(x, under_curve=False), "0.94", 1)
    if auc_polygon:
        shade_roc(ax, *_polygon(x), read_colour(auc_polygon_col or colour), 0.6 if auc_polygon_col else 0.15)
    if band:
        interval = curve_interval(x, "se", specificities=np.linspace(0, scale, _BAND_POINTS))
        plot_interval(interval, "shape", col=ci_col, ax=ax)
    if ci and isinstance(x.ci, CurveInterval) and ci_type != "no":
        plot_interval(x.ci, ci_type, col=ci_col, ax=ax)
    if print_thres is not False:
        points = coords(
            x, "best" if print_thres is True else print_thres, best_method=print_thres_best_method
        )
        _mark_thresholds(ax, x, points, read_colour(print_thres_col))
    if np.any(grid):
        ax.grid(color="0.87", linestyle=":")
    if xlim is not None:  # R's limits are specificities, even on legacy axes
        xlim = roc_coordinates(ax, np.asarray(xlim) / scale, 0)[0]
    annotate_axes(ax, title=main, xlabel=xlab, ylabel=ylab, xlim=xlim, ylim=ylim)
    ax.set_aspect("auto" if asp is None or np.isnan(asp) else asp)
    return ax


@plot.register(CurveInterval)
def plot_interval(x: CurveInterval, /, type: str = "bars", *, col: Any = None, ax: Any = None) -> Any:
    """Add intervals to the current ROC plot, as ``"bars"`` or as a ``"shape"``, and return the axes."""
    from hdda.plots.roc import roc_coordinates, shade_roc
    from hdda.plots.style import axes_to_add_to, read_colour

    kind, ax = match_arg(type, ("bars", "shape"), "type"), axes_to_add_to(ax, add=True)
    assert ax is not None
    if kind == "shape" and x.of == "thresholds":
        raise ValueError("intervals at thresholds can be drawn only as bars")
    colour = read_colour(col or (ax.lines[-1].get_color() if ax.lines else "black"))
    scale, order = 100 if x.percent else 1, np.argsort(x.at)
    fixed = np.repeat(x.at[:, None], 3, axis=1)
    sp, se = (x._limits.get(name, fixed)[order] / scale for name in ("sp", "se"))
    if kind == "shape":
        shade_roc(
            ax,
            np.append(sp[:, 0], sp[::-1, 2]),
            np.append(se[:, 0], se[::-1, 2]),
            colour,
            0.5 if col else 0.2,
        )
        return ax
    across, up = roc_coordinates(ax, sp, se)
    ax.vlines(across[:, 1], up[:, 0], up[:, 2], color=colour, linewidth=1)
    ax.hlines(up[:, 1], across[:, 0], across[:, 2], color=colour, linewidth=1)
    return ax


def _figure(value: float, percent: bool) -> str:
    return f"{value:.1f}%" if percent else f"{value:.3f}"


def _area_text(roc: Roc, with_interval: bool) -> str:
    region = roc._region or Region()
    text = f"{'AUC' if region.bounds is None else 'Partial AUC'}: {_figure(roc._area(region), roc.percent)}"
    if with_interval and isinstance(roc.ci, AucInterval):
        text += f" ({_figure(roc.ci[0], roc.percent)} to {_figure(roc.ci[2], roc.percent)})"
    return text


def _polygon(roc: Roc, under_curve: bool = True) -> tuple[Any, Any]:
    """The specificities and sensitivities of the outline of the area."""
    region = roc._region or Region()
    low, high = region.bounds or (0, 1)
    is_mirrored = region.focus == "sensitivity"
    curve = roc._curve.mirrored() if is_mirrored else roc._curve
    x, y = curve.specificity, curve.sensitivity if under_curve else np.ones(len(curve.specificity))
    inside = (x >= low) & (x <= high)
    first, last = (curve.sensitivity_at(end) if under_curve else 1 for end in (low, high))
    last = y[inside][-1] if inside.any() and x[inside][-1] == high else last
    outline = np.r_[low, low, x[inside], high, high], np.r_[0, first, y[inside], last, 0]
    return outline[::-1] if is_mirrored else outline


def _mark_thresholds(ax: Any, roc: Roc, points: Any, colour: Any) -> None:
    from hdda.plots.roc import roc_coordinates

    for point in points.itertuples():
        where = roc_coordinates(ax, point.specificity / roc._scale, point.sensitivity / roc._scale)
        text = f"({_figure(point.specificity, roc.percent)}, {_figure(point.sensitivity, roc.percent)})"
        if not roc._is_smooth:
            text = f"{point.threshold:.{1 if roc.percent else 3}f} {text}"
        ax.scatter(*where, color=colour, s=16, zorder=3)
        ax.annotate(text, where, (4, -4), textcoords="offset points", va="top", color=colour, size="small")
