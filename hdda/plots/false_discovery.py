"""Fitted mixtures of null and non-null statistics, and the Higher Criticism curve."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hdda._typing import Vector
from hdda.plots.axes import one_axes, panels
from hdda.selection.efron_rates import BinnedRates
from hdda.selection.grenander import TwoGroups
from hdda.selection.null_families import NullFamily

_BAR_COLOUR = "0.85"


def plot_two_groups(
    u: Vector,
    groups: TwoGroups,
    family: NullFamily | None,
    label: str,
    *,
    colour: bool = True,
    ax: Any = None,
) -> list[Axes]:
    """Draw the mixture of the magnitudes ``u``, the distribution of their p-values, and the rates.

    Without a ``family``, ``u`` is ``1 - p``.
    """
    mixture, distribution, rates = axes = panels(ax, 1, 3, (12, 3.8))
    null_colour, other_colour = ("C0", "C3") if colour else ("0.5", "black")
    null = groups.null
    top = 1.0 if family is None else min(u.max(), 20 * np.median(u))
    grid = np.linspace(top, 0, 500)
    p = 1 - grid if family is None else np.maximum.accumulate(family.tail(grid, null.scale))
    null_density = null.eta0 * (np.ones_like(grid) if family is None else family.density(grid, null.scale))
    lfdr = groups.local_rates(p)

    heights, edges = np.histogram(u, 50, (0, top))
    heights = heights / (len(u) * edges[1])
    mixture.stairs(heights, edges, fill=True, color=_BAR_COLOUR, label="All statistics")
    mixture.plot(grid, null_density, color=null_colour, linestyle="--", label=f"Null, share {null.eta0:.3f}")
    non_null = null_density * (1 - lfdr) / np.maximum(lfdr, 1e-300)
    mixture.plot(grid, non_null, color=other_colour, label="Non-null")
    mixture.set(xlabel=label, ylabel="Density", ylim=(0, 1.3 * heights.max()))

    distribution.plot([0, 1], [0, null.eta0], color=null_colour, linestyle="--", label="Null")
    knots, cdf = groups.distribution.knots, groups.distribution.heights
    distribution.plot(knots, cdf - null.eta0 * knots, color=other_colour, label="Non-null")
    distribution.plot(knots, cdf, color="0.2", linewidth=1, label="Mixture")
    distribution.set(xlabel="p-value", ylabel="Cumulative share")

    rates.plot(grid, lfdr, color=other_colour, label="Local fdr")
    rates.plot(grid, groups.tail_rates(p), color=null_colour, linestyle="--", label="Tail-area Fdr")
    rates.set(xlabel=label, ylabel="False discovery rate", ylim=(-0.03, 1.03))
    for panel in axes:
        panel.legend(frameon=False, fontsize="small")
    return axes


def plot_binned_rates(
    rates: BinnedRates, shown: Sequence[str], title: str = "", ax: Any = None
) -> list[Axes]:
    """Draw the panels named in ``shown``: ``"fit"``, ``"rates"`` and ``"power"``."""
    axes = panels(ax, 1, len(shown), (2 + 4 * len(shown), 4.2))
    for name, panel in zip(shown, axes, strict=True):
        {"fit": _draw_fit, "rates": _draw_rates, "power": _draw_power}[name](rates, panel)
    axes[0].set_title(title)
    return axes


def plot_higher_criticism(ascending: Vector, scores: Vector) -> Axes:
    """Draw the scores of sorted p-values against their ranks, and mark the greatest."""
    ax = one_axes(None)
    best = int(scores.argmax())
    ax.plot(np.arange(1, len(scores) + 1), scores, linewidth=1.2)
    label = f"Greatest at rank {best + 1}, p = {ascending[best]:.3g}"
    ax.axvline(best + 1, color="0.3", linestyle="--", linewidth=1, label=label)
    ax.set(xlabel="Rank of the p-value", ylabel="Higher Criticism score")
    ax.legend(frameon=False, fontsize="small")
    return ax


def _draw_fit(rates: BinnedRates, ax: Axes) -> None:
    histogram = rates.histogram
    x, counts = histogram.x, histogram.counts
    ax.fill_between(x, counts, step="mid", color=_BAR_COLOUR, linewidth=0, label="All scores")
    ax.fill_between(x, counts * (1 - rates.fdr), step="mid", color="C3", linewidth=0, label="Non-null")
    ax.plot(x, histogram.f, color="0.2", linewidth=1.2, label="Fitted density")
    delta, sigma, p0 = rates.null.estimates[:3]
    label = f"Null: delta {delta:.2f},\nsigma {sigma:.2f}, p0 {p0:.3f}"
    ax.plot(x, rates.null.density, color="C0", linestyle="--", label=label)
    ax.plot(rates.crossings(0.2), [0, 0], "^", color="C1", clip_on=False, label="fdr = 0.2")
    ax.set(xlabel="z", ylabel="Count", ylim=(0, 1.35 * counts.max()))
    ax.legend(frameon=False, fontsize="small", ncols=2, loc="upper center")


def _draw_rates(rates: BinnedRates, ax: Axes) -> None:
    x = rates.histogram.x
    ax.plot(x, rates.fdr, color="C3", label="Local fdr")
    ax.plot(x, rates.left, color="C0", linestyle="--", label="Left tail Fdr")
    ax.plot(x, rates.right, color="C2", linestyle=":", label="Right tail Fdr")
    ax.set(xlabel="z", ylabel="False discovery rate", ylim=(-0.03, 1.05))
    ax.legend(frameon=False, fontsize="small")


def _draw_power(rates: BinnedRates, ax: Axes) -> None:
    levels = np.linspace(0.01, 0.99, 99)
    ax.plot(levels, rates.fdr_distribution(levels), color="C3")
    ax.set(xlabel="Local fdr", ylabel="Share of the non-null scores below it", xlim=(0, 1), ylim=(0, 1.03))
