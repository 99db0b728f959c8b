"""Nearest shrunken centroids (Tibshirani, Hastie, Narasimhan and Chu, 2002).

With class means ``m_k``, overall mean ``m`` and pooled standard deviations ``s``, the contrasts are
``d_kj = (m_kj - m_j) / (c_k (s_j + s_0))``. At threshold t, let ``g_k = c_k soft(d_k, t)``. Class k scores
``g_k'z - |g_k|^2 / 2 + log prior_k``, where ``z = (x - m) / (s + s_0)``.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hdda._core import threshold_path as kernel
from hdda._core.threads import WORK_PER_CALL, row_batches, thread_count
from hdda._typing import Array, Codes, Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.linear import LinearRule
from hdda.classification.posterior import best_class, log_prior
from hdda.classification.tuning import inner_folds
from hdda.metrics import mistakes
from hdda.selection.order_statistics import sorted_quantile

PATH_LENGTH = 30
TUNING_FOLDS = 10
SCORES_PER_BLOCK = 2**18


@dataclass(frozen=True, eq=False)
class Centroids:
    """Class centroids as contrasts with the overall centroid, ready to be shrunk by any threshold.

    Attributes
    ----------
    center : (p,) array
        The overall centroid ``m``.
    deviations : (p,) array
        ``s + s_0``, which is positive.
    offset : float
        ``s_0``.
    scales : (K,) array
        The ``c_k``.
    contrasts : (K, p) array
    """

    center: Vector
    deviations: Vector
    offset: float
    scales: Vector
    contrasts: Matrix

    def rescaled(self, scales: Vector) -> "Centroids":
        """Return the same centroids with other ``c_k``."""
        return replace(self, scales=scales, contrasts=self.contrasts * (self.scales / scales)[:, None])

    def default_path(self, length: int = PATH_LENGTH) -> Vector:
        """Return equally spaced thresholds from 0 to the first that leaves no feature."""
        return np.linspace(0, max(self.contrasts.max(), -self.contrasts.min()), length)

    def surviving(self, threshold: float) -> Positions:
        """Return the features with a contrast beyond ``threshold``."""
        return np.flatnonzero((np.abs(self.contrasts) > threshold).any(axis=0))

    def shrunk(self, threshold: float, features: Positions | slice = slice(None)) -> Matrix:
        """Return the rows ``g_k``, for all features or some."""
        contrasts = self.contrasts[:, features]
        return self.scales[:, None] * (contrasts - contrasts.clip(-threshold, threshold))

    def rule(self, threshold: float, prior: Vector) -> LinearRule:
        """Return the rule at one threshold, which reads only the surviving features."""
        kept = self.surviving(threshold)
        shrunk = self.shrunk(threshold, kept)
        intercepts = log_prior(prior) - np.einsum("kj,kj->k", shrunk, shrunk) / 2
        features = None if len(kept) == len(self.center) else kept
        return LinearRule(self.center[kept], shrunk / self.deviations[kept], intercepts, features)

    def path_sizes(self, thresholds: Vector) -> Positions:
        """Return the number of surviving features at each threshold."""
        ascending, places = np.unique(thresholds, return_inverse=True)
        return _sum_over_survivors(self._tally(ascending)[2])[places]

    def path_scores(self, x: Matrix, thresholds: Vector, prior: Vector) -> Array:
        """Return the (n, thresholds, K) scores of the rows of ``x``, in O(npK) time for the whole path."""
        out = np.empty((len(x), len(thresholds), len(self.scales)))
        for rows, scores in self.path_blocks(x, thresholds, prior):
            out[rows] = scores
        return out

    def path_classes(self, x: Matrix, thresholds: Vector, prior: Vector) -> Positions:
        """Return the (n, thresholds) classes of highest score, without holding every score."""
        return np.concatenate([best_class(scores) for _, scores in self.path_blocks(x, thresholds, prior)])

    def path_blocks(self, x: Matrix, thresholds: Vector, prior: Vector) -> Iterator[tuple[slice, Array]]:
        """Yield a few rows at a time with their `path_scores`, which for many classes dwarf the data."""
        if x.shape[1] != len(self.center):
            raise ValueError(f"x must have {len(self.center)} columns")
        x = x if x.flags.aligned else x.copy()
        ascending, places = np.unique(thresholds, return_inverse=True)
        depths, power_sums, _ = self._tally(ascending)
        count, total, squares = _sum_over_survivors(power_sums.swapaxes(0, 1)).T
        squared_norms = (squares - 2 * ascending * total + ascending * (ascending * count)).T
        intercepts = np.ascontiguousarray(log_prior(prior) - self.scales**2 * squared_norms / 2)
        work = self.contrasts.size + intercepts.size
        threads = thread_count(len(x) * work) if len(x) > kernel.ROWS_AT_ONCE else 1
        scratch = np.empty((threads, (intercepts.size + len(self.scales)) * 2 * kernel.ROWS_AT_ONCE))
        for rows in row_batches(len(x), max(work, intercepts.size * WORK_PER_CALL // SCORES_PER_BLOCK)):
            scores = np.empty((len(x[rows]), *intercepts.shape))
            kernel.path_scores(
                x[rows],
                self.center,
                self.deviations,
                self.contrasts,
                depths,
                ascending,
                self.scales,
                intercepts,
                scratch,
                scores,
            )
            yield rows, scores if np.array_equal(ascending, thresholds) else scores[:, places]

    def _tally(self, ascending: Vector) -> tuple[Codes, Array, Positions]:
        """Each contrast's depth (how many thresholds it survives), and sums and counts by depth."""
        if not len(ascending):
            raise ValueError("there must be at least one threshold")
        depths = np.empty(self.contrasts.shape, dtype=np.int32)
        power_sums = np.zeros((len(self.scales), len(ascending) + 1, 3))
        features = np.zeros(len(ascending) + 1, dtype=np.intp)
        kernel.tally_depths(self.contrasts, ascending, depths, power_sums, features)
        return depths, power_sums, features


def standard_errors(counts: Positions) -> Vector:
    """Return ``sqrt(1 / n_k - 1 / n)``: the standard error of ``m_k - m`` for a feature of variance 1."""
    return np.sqrt(1 / counts - 1 / counts.sum())


def fit_centroids(
    training: ClassStatistics,
    scales: Vector | None = None,
    *,
    offset_quantile: float = 0.5,
    offset: float | None = None,
    standardize: bool = True,
    sign: int = 0,
) -> Centroids:
    """Find the contrasts of a training set.

    Parameters
    ----------
    training : ClassStatistics
    scales : (K,) array, optional
        The ``c_k``; by default the `standard_errors`.
    offset_quantile : float
        ``s_0`` is this quantile of the standard deviations, unless ``offset`` gives it.
    offset : float, optional
    standardize : bool
        If not, 1 stands for every ``s_j + s_0``.
    sign : {0, 1, -1}
        Unless 0, contrasts of the other sign are set to zero.

    Returns
    -------
    Centroids
    """
    scales = standard_errors(training.counts) if scales is None else scales
    if standardize:
        spread = np.sqrt(training.variances)
        offset = sorted_quantile(np.sort(spread), offset_quantile) if offset is None else offset
        deviations = spread + offset if offset > 0 else training.deviations
    else:
        offset, deviations = 0.0, np.ones(training.n_features)
    center, contrasts = training.centred_means(training.proportions)
    contrasts /= deviations
    contrasts /= scales[:, None]
    if sign:
        contrasts[sign * contrasts < 0] = 0
    return Centroids(center, deviations, offset, scales, np.ascontiguousarray(contrasts))


def tune_threshold(
    training: ClassStatistics,
    thresholds: Vector,
    rng: np.random.Generator,
    prior: Vector | None = None,
    offset_quantile: float = 0.5,
) -> float:
    """Return the largest of the thresholds that have the fewest cross-validated errors."""
    errors = np.zeros(len(thresholds), dtype=np.intp)
    for rest, x, labels in inner_folds(training, rng, TUNING_FOLDS):
        centroids = fit_centroids(rest, offset_quantile=offset_quantile)
        predicted = centroids.path_classes(x, thresholds, rest.proportions if prior is None else prior)
        errors += mistakes(labels, predicted).sum(axis=0)
    return float(thresholds[errors == errors.min()].max())


def fit_pam(
    training: ClassStatistics,
    rng: np.random.Generator,
    prior: Vector | None = None,
    threshold: float | None = None,
) -> LinearRule:
    """Fit nearest shrunken centroids. By default the threshold is tuned within the training data."""
    centroids = fit_centroids(training)
    if threshold is None:
        threshold = tune_threshold(training, centroids.default_path(), rng, prior)
    return centroids.rule(threshold, training.proportions if prior is None else prior)


def _sum_over_survivors(by_depth: np.ndarray) -> np.ndarray:
    """Sum over the contrasts that survive each threshold: a reversed cumulative sum over the depths."""
    return by_depth[:0:-1].cumsum(axis=0)[::-1]
