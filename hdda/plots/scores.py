"""Samples on their discriminant axes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from hdda._typing import Matrix, Positions
from hdda.plots.axes import add_legend, one_axes

MARKERS = "o^sDvP*"


def plot_scores(
    scores: Matrix, labels: Positions, classes: Sequence[str], names: Sequence[str], ax: Axes | None = None
) -> Axes:
    """Draw the first two of the named columns of ``scores`` by class, or histograms if there is only one."""
    ax = one_axes(ax)
    if scores.shape[1] == 1:
        edges = np.histogram_bin_edges(scores, bins=int(np.clip(2 * np.sqrt(len(scores)), 10, 80)))
        for k, name in enumerate(classes):
            ax.hist(scores[labels == k, 0], edges.tolist(), density=True, alpha=0.55, label=name)
        ax.set(xlabel=names[0], ylabel="Density within class")
    else:
        size = np.clip(4000 / len(scores), 2, 22)
        for k, name in enumerate(classes):
            first, second = scores[labels == k, :2].T
            ax.scatter(
                first, second, size, marker=MARKERS[k % len(MARKERS)], alpha=0.75, linewidths=0, label=name
            )
        ax.set(xlabel=names[0], ylabel=names[1])
    add_legend(ax)
    return ax
