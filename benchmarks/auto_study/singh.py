"""How the bundled Singh matrix arises from Dettling's (2004) matrix of the same study."""

import numpy as np

from hdda._typing import Matrix

WIDEST_PANEL = 120


def panel_widths(bundled: Matrix, original: Matrix) -> list[int]:
    """Cut the original into panels of genes that, each read by rows, follow the bundled columns."""
    (n, p), stream = original.shape, bundled.ravel(order="F")
    widths: list[int] = []
    while (start := sum(widths)) < p:
        stops = range(start + 1, min(start + WIDEST_PANEL, p) + 1)
        fits = [np.corrcoef(stream[n * start : n * s], original[:, start:s].ravel())[0, 1] for s in stops]
        widths.append(int(np.argmax(fits)) + 1)
    return widths


def garble(original: Matrix, widths: list[int]) -> Matrix:
    """Read each panel by rows, refill the matrix by columns, and standardise its rows."""
    panels = np.split(original, np.cumsum(widths)[:-1], axis=1)
    out = np.concatenate([panel.ravel() for panel in panels]).reshape(original.shape, order="F")
    return (out - out.mean(axis=1, keepdims=True)) / out.std(axis=1, ddof=1, keepdims=True)
