"""Shrunken centroids, gene by gene."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hdda._typing import Matrix
from hdda.plots.axes import panels

MOST_NAMES = 50


def plot_centroids(
    contrasts: Matrix, genes: Sequence[str], classes: Sequence[str], axes: Any = None
) -> list[Axes]:
    """Draw each row of the (K, genes) ``contrasts`` as bars in its own panel, the first gene on top."""
    size = (min(2 + 1.5 * len(classes), 16), 2.5 + 0.12 * min(len(genes), MOST_NAMES))
    drawn = panels(axes, 1, len(classes), size, sharex=True, sharey=True)
    ranks = np.arange(1, len(genes) + 1)
    reach = 1.08 * np.abs(contrasts).max()
    for k, (ax, name, row) in enumerate(zip(drawn, classes, contrasts, strict=True)):
        moved = row != 0
        ax.hlines(ranks[moved], 0, row[moved], color=f"C{k}", linewidth=np.clip(200 / len(genes), 0.5, 5))
        ax.axvline(0, color="0.3", linewidth=0.6)
        ax.set(title=name, xlim=(-reach, reach), ylim=(len(genes) + 0.8, 0.2))
    if len(genes) <= MOST_NAMES:
        drawn[0].set_yticks(ranks, genes, fontsize="x-small", parse_math=False)
    drawn[0].set_ylabel("Gene" if len(genes) <= MOST_NAMES else "Rank of gene")
    drawn[(len(drawn) - 1) // 2].set_xlabel("Shrunken contrast")
    return drawn
