"""Shrunken centroids, gene by gene."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hdda._typing import Matrix
from hdda.plots.axes import panels

MAX_NAMES = 50


def plot_centroids(
    centred_means: Matrix, genes: Sequence[str], classes: Sequence[str], axes: Any = None
) -> list[Axes]:
    """Draw each row of the (K, genes) ``centred_means`` as bars in its own panel, first gene on top."""
    size = (min(2 + 1.5 * len(classes), 16), 2.5 + 0.12 * min(len(genes), MAX_NAMES))
    drawn = panels(axes, 1, len(classes), size, sharex=True, sharey=True)
    ranks = np.arange(1, len(genes) + 1)
    limit = 1.08 * np.abs(centred_means).max()
    for k, (ax, name, row) in enumerate(zip(drawn, classes, centred_means, strict=True)):
        nonzero = row != 0
        ax.hlines(ranks[nonzero], 0, row[nonzero], color=f"C{k}", linewidth=np.clip(200 / len(genes), 0.5, 5))
        ax.axvline(0, color="0.3", linewidth=0.6)
        ax.set(title=name, xlim=(-limit, limit), ylim=(len(genes) + 0.8, 0.2))
    if len(genes) <= MAX_NAMES:
        drawn[0].set_yticks(ranks, genes, fontsize="x-small", parse_math=False)
    drawn[0].set_ylabel("Gene" if len(genes) <= MAX_NAMES else "Rank of gene")
    drawn[(len(drawn) - 1) // 2].set_xlabel("Shrunken contrast")
    return drawn
