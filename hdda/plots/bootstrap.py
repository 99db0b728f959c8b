"""The distribution of a bootstrap's replicates."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.special import chdtri, ndtri

from hdda._typing import Vector
from hdda.plots.axes import panels


def plot_replicates(
    t: Vector, t0: float | None, label: str, n_bars: int | None, df: float | None, axes: Any = None
) -> list[Axes]:
    """A histogram with ``t0`` marked, and quantiles against the normal's, or with ``df`` chi-squared's."""
    left, right = panels(axes, 1, 2, (8.4, 4.0))
    left.hist(t, n_bars or int(np.clip(len(t) / 25, 10, 100)), density=True, edgecolor="white", linewidth=0.4)
    if t0 is not None:
        left.axvline(t0, color="0.15", linestyle="--", linewidth=1.2, label="Original")
        left.legend(frameon=False, fontsize="small")
    left.set(xlabel=label, ylabel="Density")
    probabilities = np.arange(1, len(t) + 1) / (len(t) + 1)
    quantiles = ndtri(probabilities) if df is None else chdtri(df, 1 - probabilities)
    right.plot(quantiles, np.sort(t), "o", markersize=3, alpha=0.7)
    right.plot(
        quantiles,
        t.mean() + t.std() * quantiles if df is None else quantiles,
        "--",
        color="0.15",
        linewidth=1.2,
    )
    name = "standard normal" if df is None else f"chi-squared ({df:g})"
    right.set(xlabel=f"Quantiles of {name}", ylabel=label)
    return [left, right]
