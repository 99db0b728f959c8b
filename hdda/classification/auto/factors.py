"""Common factors strong enough to hide the sparse part of the correlations."""

from dataclasses import replace

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.classification.auto.view import NEGLIGIBLE, View

# A factor's eigenvalue is this many times the mean of the smaller ones, and clear of the edge of noise.
_LEAST_RATIO = 2.0
_EDGE_MARGIN = 1.2
# The last factor's eigenvalue is this many times the next.
_LEAST_GAP = 1.3


def count_factors(eigenvalues: Vector, p: int, df: int) -> int:
    """Count the leading eigenvalues of a correlation matrix that stand clear of the rest.

    Each is compared with the mean of those below it, times the upper edge of Marchenko and
    Pastur's law. Local correlations also lift eigenvalues above that edge, but smoothly, so the
    factors must end at a gap. At most a quarter of the rank is spent on them.
    """
    values = eigenvalues[: min(p, df)]
    most = len(values) // 4
    below = (values.sum() - np.cumsum(values[:most])) / (min(p, df) - 1 - np.arange(most))
    edge = (1 + np.sqrt(min(p, df) / max(p, df))) ** 2
    clear = (values[:most] > max(_LEAST_RATIO, _EDGE_MARGIN * edge) * below) & (below > NEGLIGIBLE)
    ends = np.flatnonzero(clear & (values[:most] > _LEAST_GAP * values[1 : most + 1]))
    return int(ends[-1]) + 1 if len(ends) else 0


def remove_factors(view: View) -> tuple[View, int]:
    """Subtract the strong principal components from every feature; also return their number.

    With loadings B, the factors of the training samples are ``B'y / e`` for the eigenvalues e.
    Part of e is those samples' own noise, so a new sample's factors are ``B'x / (e - noise)``.
    """
    y, df = view.residuals, view.degrees_of_freedom
    m, n = y.shape
    values, vectors = np.linalg.eigh(y.T @ y if m > n else y @ y.T)
    values, vectors = values[::-1][: min(m, df)], vectors[:, ::-1]
    q = count_factors(values, m, df)
    if q == 0:
        return view, 0
    loadings = y @ vectors[:, :q] if m > n else vectors[:, :q] * np.sqrt(values[:q])
    noise = values[q:].sum() / (df - q)
    readers = loadings / (values[:q] - noise)

    def subtract(rows: Matrix, left: Matrix, right: Matrix) -> Matrix:
        out = left @ (right.T @ rows)
        return np.subtract(rows, out, out=out)

    pull_back = view.pull_back
    return replace(
        view,
        residuals=subtract(y, loadings, loadings / values[:q]),
        contrasts=subtract(view.contrasts, loadings, readers),
        held_out=subtract(view.held_out, loadings, readers),
        degrees_of_freedom=df - q,
        pull_back=lambda weights: pull_back(subtract(weights, readers, loadings)),
    ), q
