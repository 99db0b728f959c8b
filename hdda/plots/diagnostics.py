"""R's diagnostic plots for a linear or generalised linear model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy import special

from hdda._typing import Vector
from hdda.plots.axes import panels

_GUIDE: dict[str, Any] = {"color": "0.55", "linewidth": 0.9, "linestyle": ":"}
MAX_SMOOTHED_POINTS = 5000  # lowess is slow, so larger samples are thinned evenly along x
MAX_VECTOR_POINTS = 5000  # more are rasterised, to keep PDF and SVG files small


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """One value for each row; ``pearson`` and ``deviance`` are standardised residuals."""

    labels: Any
    predicted: Vector
    residuals: Vector
    pearson: Vector
    deviance: Vector
    leverage: Vector
    cook: Vector
    rank: int
    generalised: bool
    n_labelled: int

    @property
    def predicted_title(self) -> str:
        """What the horizontal axis of the first and third plots shows."""
        return "Predicted values" if self.generalised else "Fitted values"

    @property
    def pearson_title(self) -> str:
        """What ``pearson`` is called."""
        return "Std. Pearson resid." if self.generalised else "Standardized residuals"


def plot_diagnostics(rows: Diagnostics, which: Sequence[int], axes: Any = None) -> list[Axes]:
    """Draw the plots that R numbers 1 to 5, each on its own axes."""
    plots = (_residuals, _quantiles, _scale_location, _cook, _leverage)
    shape = (2, 2) if len(which) == 4 else (1, len(which))
    drawn = panels(axes, *shape, (4.6 * shape[1], 3.8 * shape[0]))
    for number, ax in zip(which, drawn, strict=True):
        plots[number - 1](ax, rows)
    return drawn


def _residuals(ax: Axes, rows: Diagnostics) -> None:
    _scatter(ax, rows, rows.predicted, rows.residuals, np.abs(rows.residuals))
    _smooth(ax, rows, rows.predicted, rows.residuals)
    ax.axhline(0, **_GUIDE)
    ylabel = "Pearson Residuals" if rows.generalised else "Residuals"
    ax.set(title="Residuals vs Fitted", xlabel=rows.predicted_title, ylabel=ylabel)


def _quantiles(ax: Axes, rows: Diagnostics) -> None:
    """Draw a normal Q-Q plot, or for a glm a half-normal plot of the absolute residuals."""
    values = np.abs(rows.deviance) if rows.generalised else rows.deviance
    finite = np.isfinite(values)
    n = int(finite.sum())
    shift = 3 / 8 if n <= 10 else 1 / 2  # plotting positions: Blom's in small samples, else Hazen's
    ranks = np.argsort(np.argsort(values, kind="stable")) + 1

    def quantile(p: Vector) -> Any:
        return special.ndtri((1 + p) / 2 if rows.generalised else p)

    expected = quantile(np.where(finite, (ranks - shift) / (n + 1 - 2 * shift), np.nan))
    _scatter(ax, rows, expected, values, np.abs(values))
    if n:
        quartiles = np.array([0.25, 0.75])
        x, y = quantile(quartiles), np.quantile(values[finite], quartiles)
        ax.axline((x[0], y[0]), (x[1], y[1]), **_GUIDE)
    ylabel = "|Std. Deviance resid.|" if rows.generalised else "Standardized residuals"
    ax.set(title="Q-Q Residuals", xlabel="Theoretical Quantiles", ylabel=ylabel)


def _scale_location(ax: Axes, rows: Diagnostics) -> None:
    sqrt_residuals = np.sqrt(np.abs(rows.pearson))
    _scatter(ax, rows, rows.predicted, sqrt_residuals, sqrt_residuals)
    _smooth(ax, rows, rows.predicted, sqrt_residuals)
    ax.set_ylim(bottom=0)
    ax.set(title="Scale-Location", xlabel=rows.predicted_title, ylabel=f"√|{rows.pearson_title}|")


def _cook(ax: Axes, rows: Diagnostics) -> None:
    numbers = np.arange(1.0, len(rows.cook) + 1)
    ax.vlines(numbers, 0, rows.cook, linewidth=1, rasterized=len(numbers) > MAX_VECTOR_POINTS)
    _label_extremes(ax, rows, numbers, rows.cook, rows.cook)
    ax.set(title="Cook's distance", xlabel="Obs. number", ylabel="Cook's distance")


def _leverage(ax: Axes, rows: Diagnostics) -> None:
    leverage = np.where(rows.leverage < 1, rows.leverage, np.nan)
    _scatter(ax, rows, leverage, rows.pearson, rows.cook)
    _smooth(ax, rows, leverage, rows.pearson)
    ax.axhline(0, **_GUIDE)
    ax.set_xlim(0, 1.05 * leverage.max(initial=0.0, where=leverage > 0) or 1.0)
    ax.set_ylim(ax.get_ylim())
    ax.locator_params(axis="x", nbins=5)
    grid = np.linspace(0, min(ax.get_xlim()[1], 1.0), 200)[1:]
    for distance, style in ((0.5, "--"), (1.0, "-.")):
        limit = np.sqrt(distance * rows.rank * (1 - grid) / grid)
        contour = {**_GUIDE, "linestyle": style}
        ax.plot(grid, limit, label=f"Cook's distance {distance:g}", **contour)
        ax.plot(grid, -limit, **contour)
    ax.legend(loc="lower right", fontsize="x-small", frameon=False)
    ax.set(title="Residuals vs Leverage", xlabel="Leverage", ylabel=rows.pearson_title)


def _scatter(ax: Axes, rows: Diagnostics, x: Vector, y: Vector, extremeness: Vector) -> None:
    few = len(x) <= 500
    style: dict[str, Any] = {"markersize": 4 if few else 2, "alpha": 0.8 if few else 0.4}
    ax.plot(x, y, "o", markerfacecolor="none", rasterized=len(x) > MAX_VECTOR_POINTS, **style)
    ax.margins(y=0.08)
    _label_extremes(ax, rows, x, y, extremeness)


def _label_extremes(ax: Axes, rows: Diagnostics, x: Vector, y: Vector, extremeness: Vector) -> None:
    middle, width, height = np.mean(ax.get_xlim()), np.ptp(ax.get_xlim()), np.ptp(ax.get_ylim())
    labelled = np.argsort(-extremeness, kind="stable")[: min(rows.n_labelled, np.isfinite(extremeness).sum())]
    labelled = labelled[np.argsort(-y[labelled])]
    for place, i in enumerate(labelled):
        # Move the label down by one line for each nearby label above it, so that they do not overlap.
        above = labelled[:place]
        n_nearby = np.sum((np.abs(x[above] - x[i]) < width / 4) & (y[above] - y[i] < height / 30))
        ax.annotate(
            str(rows.labels[i]),
            (x[i], y[i]),
            xytext=(-4 if x[i] > middle else 4, -8 * n_nearby),
            textcoords="offset points",
            horizontalalignment="right" if x[i] > middle else "left",
            verticalalignment="center",
            fontsize="x-small",
            parse_math=False,
        )


def _smooth(ax: Axes, rows: Diagnostics, x: Vector, y: Vector) -> None:
    """Add Cleveland's lowess. A glm gets no robustness steps: they would discard the rarer class."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    finite = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(finite) < 3 or np.ptp(x[finite]) <= 1e-10 * np.abs(x[finite]).max():
        return
    used = finite[np.argsort(x[finite])][:: len(finite) // MAX_SMOOTHED_POINTS + 1]
    with np.errstate(all="ignore"):
        curve = lowess(y[used], x[used], it=0 if rows.generalised else 3, delta=np.ptp(x[used]) / 100)
    ax.plot(*curve.T, color="C3", linewidth=1.2)
