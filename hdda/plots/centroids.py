"""Shrunken centroids, gene by gene."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hdda._typing import Matrix
from hdda.plots.axes import height_for_rows, name_rows, panels


def plot_centroids(
    centred_means: Matrix, genes: Sequence[str], classes: Sequence[str], axes: Any = None
) -> list[Axes]:
    """Draw each row of the (K, genes) ``centred_means`` as bars in its own panel, first gene on top."""
    size = (min(2 + 1.5 * len(classes), 16), height_for_rows(len(genes)))
    drawn = panels(axes, 1, len(classes), size, sharex=True)
    ranks = np.arange(len(genes))
    limit = 1.08 * np.abs(centred_means).max()
    for k, (ax, name, row) in enumerate(zip(drawn, classes, centred_means, strict=True)):
        nonzero = row != 0
        row_points = 72 * ax.bbox.height / ax.figure.dpi / len(genes)
        ax.hlines(ranks[nonzero], 0, row[nonzero], color=f"C{k}", linewidth=np.clip(row_points / 2, 0.5, 5))
        ax.axvline(0, color="0.3", linewidth=0.6)
        ax.set(title=name, xlim=(-limit, limit), ylim=(len(genes) - 0.2, -0.8), yticks=[])
    name_rows(drawn[0], genes, "Gene")
    drawn[(len(drawn) - 1) // 2].set_xlabel("Shrunken contrast")
    return drawn
