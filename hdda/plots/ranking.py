"""The scores of the leading features."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hdda._typing import Matrix
from hdda.plots.axes import height_for_rows, name_rows, panels

_AXIS_LABELS = {"t": "t-score", "cat": "CAT score"}


def plot_ranking(
    scores: Matrix,
    features: Iterable[Any],
    classes: Sequence[str],
    kind: str,
    *,
    colors: tuple[str, str] = ("C0", "0.4"),
    ylabel: str = "Features",
    title: str | None = None,
    axes: Any = None,
) -> list[Axes]:
    """Draw a panel for each class, with a line from zero to each feature's score.

    Parameters
    ----------
    scores : (K, m) array
        Best feature first, which is drawn at the top.
    features, classes : their names
    kind : {"t", "cat"}
    colors : the colours of the scores and of the line at zero
    ylabel, title : str
    axes : K Axes, optional

    Returns
    -------
    list of Axes
    """
    n_classes, count = scores.shape
    size = (3 + 1.6 * max(n_classes, 2), height_for_rows(count))
    drawn = panels(axes, 1, n_classes, size, sharex=True)
    ranks = np.arange(count)
    for ax, row, name in zip(drawn, scores, classes, strict=True):
        ax.axvline(0, color=colors[1], linewidth=0.8)
        ax.hlines(ranks, 0, row, color=colors[0], linewidth=1.2)
        ax.plot(row, ranks, "o", color=colors[0], markersize=3)
        ax.set(title=name, xlabel=_AXIS_LABELS[kind], ylim=(count - 0.3, -0.7), yticks=[])
    name_rows(drawn[0], list(features), ylabel)
    if axes is None or title is not None:
        drawn[0].figure.suptitle(f"The {count} leading features" if title is None else title)
    return drawn
