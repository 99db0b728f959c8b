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
# The smoother sees no more than this many evenly spaced points, and larger clouds are rasterised.
_MANY = 5000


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
    plots = (_residuals, _quantiles, _scale, _cook, _leverage)
    shape = (2, 2) if len(which) == 4 else (1, len(which))
    drawn = panels(axes, *shape, (4.6 * shape[1], 3.8 * shape[0]))
    for number, ax in zip(which, drawn, strict=True):
        plots[number - 1](ax, rows)
    return drawn


def _residuals(ax: Axes, rows: Diagnostics) -> None:
    _cloud(ax, rows, rows.predicted, rows.residuals, np.abs(rows.residuals))
    _smooth(ax, rows, rows.predicted, rows.residuals)
    ax.axhline(0, **_GUIDE)
    ylabel = "Pearson Residuals" if rows.generalised else "Residuals"
    ax.set(title="Residuals vs Fitted", xlabel=rows.predicted_title, ylabel=ylabel)


def _quantiles(ax: Axes, rows: Diagnostics) -> None:
    """Against the normal distribution, or for a glm the sizes against the half-normal."""
    values = np.abs(rows.deviance) if rows.generalised else rows.deviance
    known = np.isfinite(values)
    n = int(known.sum())
    shift = 3 / 8 if n <= 10 else 1 / 2
    ranks = np.argsort(np.argsort(values, kind="stable")) + 1

    def quantile(p: Vector) -> Any:
        return special.ndtri((1 + p) / 2 if rows.generalised else p)

    expected = quantile(np.where(known, (ranks - shift) / (n + 1 - 2 * shift), np.nan))
    _cloud(ax, rows, expected, values, np.abs(values))
    if n:
        quartiles = np.array([0.25, 0.75])
        x, y = quantile(quartiles), np.quantile(values[known], quartiles)
        ax.axline((x[0], y[0]), (x[1], y[1]), **_GUIDE)
    ylabel = "|Std. Deviance resid.|" if rows.generalised else "Standardized residuals"
    ax.set(title="Q-Q Residuals", xlabel="Theoretical Quantiles", ylabel=ylabel)


def _scale(ax: Axes, rows: Diagnostics) -> None:
    roots = np.sqrt(np.abs(rows.pearson))
    _cloud(ax, rows, rows.predicted, roots, roots)
    _smooth(ax, rows, rows.predicted, roots)
    ax.set_ylim(bottom=0)
    ax.set(title="Scale-Location", xlabel=rows.predicted_title, ylabel=f"√|{rows.pearson_title}|")


def _cook(ax: Axes, rows: Diagnostics) -> None:
    numbers = np.arange(1.0, len(rows.cook) + 1)
    ax.vlines(numbers, 0, rows.cook, linewidth=1, rasterized=len(numbers) > _MANY)
    _name_extremes(ax, rows, numbers, rows.cook, rows.cook)
    ax.set(title="Cook's distance", xlabel="Obs. number", ylabel="Cook's distance")


def _leverage(ax: Axes, rows: Diagnostics) -> None:
    leverage = np.where(rows.leverage < 1, rows.leverage, np.nan)
    _cloud(ax, rows, leverage, rows.pearson, rows.cook)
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


def _cloud(ax: Axes, rows: Diagnostics, x: Vector, y: Vector, sizes: Vector) -> None:
    few = len(x) <= 500
    style: dict[str, Any] = {"markersize": 4 if few else 2, "alpha": 0.8 if few else 0.4}
    ax.plot(x, y, "o", markerfacecolor="none", rasterized=len(x) > _MANY, **style)
    ax.margins(y=0.08)
    _name_extremes(ax, rows, x, y, sizes)


def _name_extremes(ax: Axes, rows: Diagnostics, x: Vector, y: Vector, sizes: Vector) -> None:
    middle, width, height = np.mean(ax.get_xlim()), np.ptp(ax.get_xlim()), np.ptp(ax.get_ylim())
    named = np.argsort(-sizes, kind="stable")[: min(rows.n_labelled, np.isfinite(sizes).sum())]
    named = named[np.argsort(-y[named])]
    for place, i in enumerate(named):
        above = named[:place]
        crowding = np.sum((np.abs(x[above] - x[i]) < width / 4) & (y[above] - y[i] < height / 30))
        ax.annotate(
            str(rows.labels[i]),
            (x[i], y[i]),
            xytext=(-4 if x[i] > middle else 4, -8 * crowding),
            textcoords="offset points",
            horizontalalignment="right" if x[i] > middle else "left",
            verticalalignment="center",
            fontsize="x-small",
            parse_math=False,
        )


def _smooth(ax: Axes, rows: Diagnostics, x: Vector, y: Vector) -> None:
    """Add Cleveland's lowess. It is not robust for a glm, where it would ignore the rarer class."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    known = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(known) < 3 or np.ptp(x[known]) <= 1e-10 * np.abs(x[known]).max():
        return
    used = known[np.argsort(x[known])][:: len(known) // _MANY + 1]
    with np.errstate(all="ignore"):
        curve = lowess(y[used], x[used], it=0 if rows.generalised else 3, delta=np.ptp(x[used]) / 100)
    ax.plot(*curve.T, color="C3", linewidth=1.2)
