"""A sparse inverse covariance: remove common factors, then regress each feature on its neighbours."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hdda._core.neighbours import keep_strongest, regress_forwards
from hdda._core.threads import thread_count
from hdda._typing import Matrix, Positions, Vector
from hdda.classification.auto.view import NEGLIGIBLE, View
from hdda.classification.class_statistics import ClassStatistics

# A factor's eigenvalue exceeds the mean of the smaller ones, the Marchenko-Pastur edge and (for the
# last factor) the next eigenvalue, by these ratios.
MIN_RATIO_TO_MEAN, MIN_RATIO_TO_EDGE, MIN_RATIO_TO_NEXT = 2.0, 1.2, 1.3

N_NEIGHBOURS = 12
_TILE_ROWS, _TILE_COLUMNS = 512, 1024

# The neighbours that enter a feature's regression are its parents.
MAX_PARENTS = 8
_SAMPLES_PER_PARENT = 5
_EXTRA_PENALTY = 6


def count_factors(eigenvalues: Vector, p: int, df: int) -> int:
    """Count the leading eigenvalues of a correlation matrix that stand clear of the rest.

    Each is compared with the mean of those below it, times the upper edge of Marchenko and
    Pastur's law. Local correlations also lift eigenvalues above that edge, but smoothly, so the
    factors must end at a gap. Their number is at most a quarter of the rank.
    """
    values = eigenvalues[: min(p, df)]
    limit = len(values) // 4
    below = (values.sum() - np.cumsum(values[:limit])) / (min(p, df) - 1 - np.arange(limit))
    edge = (1 + np.sqrt(min(p, df) / max(p, df))) ** 2
    clear = (values[:limit] > max(MIN_RATIO_TO_MEAN, MIN_RATIO_TO_EDGE * edge) * below) & (below > NEGLIGIBLE)
    ends = np.flatnonzero(clear & (values[:limit] > MIN_RATIO_TO_NEXT * values[1 : limit + 1]))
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
    score_coef = loadings / (values[:q] - noise)

    def subtract(rows: Matrix, left: Matrix, right: Matrix) -> Matrix:
        out = left @ (right.T @ rows)
        return np.subtract(rows, out, out=out)

    pull_back = view.pull_back
    return replace(
        view,
        residuals=subtract(y, loadings, loadings / values[:q]),
        centred_means=subtract(view.centred_means, loadings, score_coef),
        held_out=subtract(view.held_out, loadings, score_coef),
        degrees_of_freedom=df - q,
        pull_back=lambda weights: pull_back(subtract(weights, score_coef, loadings)),
    ), q


class Neighbours:
    """Each feature's strongest correlations within classes, once common factors are taken out.

    A feature's list is found when first asked for, by single-precision products in tiles:
    O(np) time for each feature, and half the data's size in memory. The class means play no part,
    so the folds of a cross-validation can share the lists without learning which features
    separate the classes.
    """

    def __init__(self, training: ClassStatistics) -> None:
        p = training.n_features
        self._training = training
        self._strength = np.zeros((p, N_NEIGHBOURS), dtype=np.float32)
        self._index = np.full((p, N_NEIGHBOURS), -1)
        self._found = np.zeros(p, dtype=bool)
        # No regression would admit a correlation whose likelihood ratio is under 1.5 log p.
        weakest = np.sqrt(1 - p ** (-1.5 / training.degrees_of_freedom))
        self._threshold = np.full(p, weakest, dtype=np.float32)

    def of(self, features: Positions) -> Positions:
        """Return a row of neighbours for each feature, strongest first and padded with -1."""
        self._search(features[~self._found[features]])
        return self._index[features]

    def _search(self, features: Positions) -> None:
        p = len(self._found)
        symmetric = len(features) == p
        features = np.sort(features)
        for start in range(0, len(features), _TILE_ROWS):
            rows = features[start : start + _TILE_ROWS]
            left = self._unit_residuals[rows]
            for first in range(start if symmetric else 0, p, _TILE_COLUMNS):
                tile = left @ self._unit_residuals[first : first + _TILE_COLUMNS].T
                keep_strongest(tile, rows, first, symmetric, self._strength, self._index, self._threshold)
        self._found[features] = True

    @cached_property
    def _unit_residuals(self) -> NDArray[np.float32]:
        """The residuals less their factors, a feature in each row, of length 1 or 0."""
        residuals = self._training.residuals()
        n, p = residuals.shape
        spectrum = residuals.spectrum
        q = count_factors(spectrum.values, p, self._training.degrees_of_freedom)
        axes = spectrum.combine(np.eye(q, len(spectrum.values)))
        factors = residuals.project(axes)
        out = np.empty((p, n), dtype=np.float32)
        for samples, features, block in residuals.blocks():
            out[features, samples] = block.T - axes[:, features].T @ factors[:, samples]
        squares = np.einsum("ji,ji->j", out, out)
        out *= ((squares > NEGLIGIBLE) / np.sqrt(np.maximum(squares, NEGLIGIBLE)))[:, None]
        return out


def whiten(view: View, neighbours: Positions, precedence: Vector) -> tuple[View, int]:
    """Replace each feature by its residual on neighbours of higher precedence; count the links.

    If L holds the regressions and D the residual variances, the inverse covariance is
    ``L'D^-1 L`` (Vecchia 1988). L is triangular in the order of precedence, so the estimate is
    positive definite and no information is lost, even among near copies of a feature.

    Neighbours enter forwards while their likelihood ratio exceeds ``2 log p + 6``, which the
    best of p unrelated features does about one time in a hundred.
    """
    m, df = len(neighbours), view.degrees_of_freedom
    candidates = np.where(precedence[neighbours] > precedence[:, None], neighbours, -1)
    min_r_squared = -np.expm1(-(2 * np.log(view.n_original) + _EXTRA_PENALTY) / df)
    max_parents = min(MAX_PARENTS, df // _SAMPLES_PER_PARENT)
    slopes = np.empty(candidates.shape)
    threads = thread_count(view.residuals.size / 8)
    regress_forwards(
        view.residuals, view.variances, candidates, max_parents, min_r_squared, NEGLIGIBLE, slopes, threads
    )
    children, places = np.nonzero(slopes)
    if len(children) == 0:
        return view, 0
    links = sparse.csr_array((slopes[children, places], (children, candidates[children, places])), (m, m))
    factor = sparse.eye_array(m, format="csr") - links
    return view.mapped(lambda rows: factor @ rows, lambda weights: factor.T @ weights), len(children)
