"""A sparse inverse covariance: remove common factors, then regress each feature on its neighbours."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hdda._core.neighbours import keep_strongest, regress_forwards
from hdda._core.threads import thread_count
from hdda._typing import Matrix, Positions, Vector
from hdda.classification.auto.view import NEGLIGIBLE, View
from hdda.classification.class_statistics import ClassStatistics
from hdda.parallel import Workers, checkpoint, run_tasks

# A factor's eigenvalue exceeds the mean of the smaller ones, the Marchenko-Pastur edge and (for the
# last factor) the next eigenvalue, by these ratios.
MIN_RATIO_TO_MEAN, MIN_RATIO_TO_EDGE, MIN_RATIO_TO_NEXT = 2.0, 1.2, 1.3
MAX_FACTORS = 64
_SUBSPACE, _SUBSPACE_STEPS = MAX_FACTORS + 16, 5

N_NEIGHBOURS = 12
_TILE_ROWS, _TILE_COLUMNS = 512, 1024

# The neighbours that enter a feature's regression are its parents.
MAX_PARENTS = 8
_SAMPLES_PER_PARENT = 5
_EXTRA_PENALTY = 6


def common_factors(gram: Matrix, p: int, df: int) -> tuple[Vector, Matrix]:
    """Return the leading eigenpairs of the residuals' Gram matrix that stand clear of the rest.

    Each eigenvalue is compared with the mean of those below it, times the upper edge of Marchenko and
    Pastur's law. Local correlations also lift eigenvalues above that edge, but smoothly, so the
    factors must end at a gap. Their number is at most a quarter of the rank, and `MAX_FACTORS`.
    """
    rank = min(p, df)
    limit = min(rank // 4, MAX_FACTORS)
    values, vectors = _leading_eigenpairs(gram)
    below = (np.trace(gram) - np.cumsum(values[:limit])) / (rank - 1 - np.arange(limit))
    edge = (1 + np.sqrt(rank / max(p, df))) ** 2
    clear = (values[:limit] > max(MIN_RATIO_TO_MEAN, MIN_RATIO_TO_EDGE * edge) * below) & (below > NEGLIGIBLE)
    ends = np.flatnonzero(clear & (values[:limit] > MIN_RATIO_TO_NEXT * values[1 : limit + 1]))
    q = ends[-1] + 1 if len(ends) else 0
    return values[:q], vectors[:, :q]


def _leading_eigenpairs(gram: Matrix) -> tuple[Vector, Matrix]:
    """All of a small matrix's, and the first of a large one's by subspace iteration from a fixed start."""
    if len(gram) <= 4 * _SUBSPACE:
        values, vectors = np.linalg.eigh(gram)
    else:
        basis = np.random.default_rng(0).standard_normal((len(gram), _SUBSPACE))
        for _ in range(_SUBSPACE_STEPS):
            basis = np.linalg.qr(gram @ basis)[0]
        values, rotation = np.linalg.eigh(basis.T @ gram @ basis)
        vectors = basis @ rotation
    return values[::-1], vectors[:, ::-1]


def remove_factors(view: View) -> tuple[View, int]:
    """Subtract the strong principal components from every feature; also return their number.

    With loadings B, the factors of the training samples are ``B'y / e`` for the eigenvalues e.
    Part of e is those samples' own noise, so a new sample's factors are ``B'x / (e - noise)``.
    """
    y, df = view.residuals, view.degrees_of_freedom
    m, n = y.shape
    gram = y.T @ y if m > n else y @ y.T
    values, vectors = common_factors(gram, m, df)
    q = len(values)
    if q == 0:
        return view, 0
    loadings = y @ vectors if m > n else vectors * np.sqrt(values)
    noise = (np.trace(gram) - values.sum()) / (df - q)
    score_coef = loadings / (values - noise)

    def subtract(rows: Matrix, left: Matrix, right: Matrix) -> Matrix:
        out = left @ (right.T @ rows)
        return np.subtract(rows, out, out=out)

    pull_back = view.pull_back
    return replace(
        view,
        residuals=subtract(y, loadings, loadings / values),
        centred_means=subtract(view.centred_means, loadings, score_coef),
        held_out=subtract(view.held_out, loadings, score_coef),
        degrees_of_freedom=df - q,
        pull_back=lambda weights: pull_back(subtract(weights, score_coef, loadings)),
    ), q


class Neighbours:
    """Each feature's strongest correlations, once common factors are taken out.

    A feature's list is found when first asked for, by single-precision products in tiles:
    O(np) time for each feature, and half the data's size in memory. The classes play no part, so the
    folds of a cross-validation can share the lists. Correlations within classes would leak the held-out
    labels: on 20 samples of noise they bring the cross-validated error down to 0.4.
    """

    def __init__(self, training: ClassStatistics) -> None:
        p = training.n_features
        self._training = training.as_one_class()
        self._index = np.full((p, N_NEIGHBOURS), -1)
        self._found = np.zeros(p, dtype=bool)

    def of(self, features: Positions) -> Positions:
        """Return a row of neighbours for each feature, strongest first and padded with -1."""
        if not self._found[features].all():
            self._search(np.sort(features[~self._found[features]]))
        return self._index[features]

    def _search(self, features: Positions) -> None:
        """Each thread keeps lists of its own. Ties go to the lower position, so merging them is exact."""
        tiles = np.split(features, range(_TILE_ROWS, len(features), _TILE_ROWS))
        units, symmetric = self._unit_residuals, len(features) == len(self._found)
        threads = min(thread_count(len(features) * units.size / 1000), len(tiles))
        parts = [tiles[first::threads] for first in range(threads)]
        search = partial(_search_tiles, symmetric=symmetric)
        found = run_tasks(search, units, parts, Workers(threads=threads, progress=False))
        strength, index = (np.hstack([part[features] for part in each]) for each in zip(*found, strict=True))
        order = np.lexsort((index, -strength))[:, :N_NEIGHBOURS]
        self._index[features] = np.take_along_axis(index, order, axis=1)
        self._found[features] = True

    @cached_property
    def _unit_residuals(self) -> NDArray[np.float32]:
        """The residuals less their factors, in columns of length 1 or 0."""
        residuals = self._training.residuals()
        n, p = residuals.shape
        vectors = common_factors(residuals.gram, p, self._training.degrees_of_freedom)[1].T
        factors, loadings = (
            (vectors, residuals.combine(vectors)) if p > n else (residuals.project(vectors), vectors)
        )
        out = np.empty((n, p), dtype=np.float32)
        for samples, features, block in residuals.blocks():
            if len(vectors):
                block -= factors[:, samples].T @ loadings[:, features]
            out[samples, features] = block
        squares = np.einsum("ij,ij->j", out, out)
        out *= (squares > NEGLIGIBLE) / np.sqrt(np.maximum(squares, NEGLIGIBLE))
        return out


def _search_tiles(
    units: NDArray[np.float32], tiles: list[Positions], symmetric: bool
) -> tuple[NDArray[np.float32], Positions]:
    """Return each feature's strongest correlations among those in some tiles of rows, and whose they are."""
    n, p = units.shape
    strength, index = np.zeros((p, N_NEIGHBOURS), dtype=np.float32), np.full((p, N_NEIGHBOURS), -1)
    # No regression would admit a correlation whose likelihood ratio is under 1.5 log p.
    threshold = np.full(p, np.sqrt(1 - p ** (-1.5 / max(n - 1, 1))), dtype=np.float32)
    for rows in tiles:
        checkpoint()
        left = units.take(rows, axis=1).T
        for first in range(rows[0] if symmetric else 0, p, _TILE_COLUMNS):
            tile = left @ units[:, first : first + _TILE_COLUMNS]
            keep_strongest(tile, rows, first, symmetric, strength, index, threshold)
    return strength, index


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
    children, places = np.divmod(np.flatnonzero(slopes != 0), neighbours.shape[1])
    if len(children) == 0:
        return view, 0
    links = sparse.csr_array((slopes[children, places], (children, candidates[children, places])), (m, m))
    factor = sparse.eye_array(m, format="csr") - links
    return view.mapped(lambda rows: factor @ rows, lambda weights: factor.T @ weights), len(children)
