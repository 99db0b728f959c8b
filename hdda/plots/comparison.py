"""Several rules' errors, with their intervals."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from hdda._typing import Vector
from hdda.plots.axes import one_axes


def plot_errors(
    names: Sequence[str], errors: Vector, lower: Vector, upper: Vector, *, title: str, ax: Axes | None = None
) -> Axes:
    """One line for each rule, the first at the top, with a guide at the lowest error."""
    ax = one_axes(ax, (6.4, 1.4 + 0.32 * len(names)))
    rows = np.arange(len(names))
    ax.hlines(rows, lower, upper, color="C0", linewidth=1.5)
    ax.plot(errors, rows, "o", color="C0")
    ax.axvline(errors.min(), color="0.6", linestyle=":", linewidth=1, zorder=0)
    ax.set_yticks(rows, names, parse_math=False)
    ax.set(xlabel="Error rate, with its 95% interval", xlim=(0, None), ylim=(len(names) - 0.5, -0.5))
    ax.set_title(title, fontsize="medium")
    return ax
