"""Quadratic discriminant analysis: normal classes, each with its own covariance.

With ``D_k`` the Mahalanobis distance from the mean of class k, the plug-in score is
``log prior_k - (log det S_k + D_k^2) / 2``. Ripley (1996, section 2.4) derives the other scores.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import digamma, gammaln

from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.linear import LinearRule
from hdda.classification.posterior import log_prior
from hdda.classification.residuals import Residuals
from hdda.folds import folds_from_ids

# A standardised feature is collinear if its residual on the features before it is shorter than this.
_COLLINEAR = 1e-7
# Below this the normal equations have lost six digits, and a QR decomposition takes over.
_ILL_CONDITIONED = 1e-3
_BLOCK_ENTRIES = 2**17
_MIN_DETERMINANT_RATIO = 1e-10


class SingularClassError(ValueError):
    """Within class ``args[0]``, feature ``args[1]`` is constant or a combination of those before it."""


@dataclass(frozen=True, eq=False)
class Quadratic:
    """The means and covariances of K classes.

    Attributes
    ----------
    means : (K, p) array
    spherings : (K, p, p) array
        Upper triangular, with ``A_k A_k'`` the inverse of the covariance ``S_k``.
    counts, divisors : (K,) arrays
        Each class's number of rows, and what its sums of squares were divided by.
    """

    means: Matrix
    spherings: Array
    counts: Positions
    divisors: Positions

    @cached_property
    def log_determinants(self) -> Vector:
        """``log det S_k`` for each class."""
        return -2 * np.log(np.diagonal(self.spherings, axis1=1, axis2=2)).sum(axis=1)

    def distances(self, x: Matrix) -> Matrix:
        """Return the (n, K) squared Mahalanobis distances of the rows of ``x``."""
        out = np.empty((len(x), len(self.means)))
        step = max(_BLOCK_ENTRIES // self.means.size, 128)
        for start in range(0, len(x), step):
            sphered = self._sphere.scores(x[start : start + step]).reshape(-1, *self.means.shape)
            np.einsum("ikj,ikj->ik", sphered, sphered, out=out[start : start + step])
        return out

    def plug_in_scores(self, distances: Matrix, prior: Vector) -> Matrix:
        """Return the log posteriors, up to a constant in each row, if the estimates were exact."""
        return log_prior(prior) - (self.log_determinants + distances) / 2

    def predictive_scores(self, distances: Matrix, prior: Vector) -> Matrix:
        """Return the scores from the t densities that a vague prior on the parameters leads to."""
        n, p = self.counts.astype(float), self.means.shape[1]
        constants = gammaln(n / 2) - gammaln((n - p) / 2) - p / 2 * np.log(n + 1)
        return self.plug_in_scores(n * np.log1p(distances / (n + 1)), prior) + constants

    def debiased_scores(self, distances: Matrix, prior: Vector) -> Matrix:
        """Return the scores with the bias of the log determinants and distances reduced."""
        n, p = self.counts.astype(float), self.means.shape[1]
        log_det_bias = p * np.log((n - 1) / 2) - digamma((n[:, None] - np.arange(1, p + 1)) / 2).sum(axis=1)
        return self.plug_in_scores(distances * (n - p) / (n - 1) + log_det_bias - p / n, prior)

    def leave_one_out_scores(self, distances: Matrix, labels: Positions, prior: Vector) -> Matrix:
        """Score each training row by the plug-in rule of the other rows, with the same prior.

        Only the row's own class changes: its sums of squares take a rank-one (Sherman-Morrison) downdate.
        """
        own = np.arange(len(labels)), labels
        divisors, size_ratios = self.divisors[labels], (self.counts / (self.counts - 1))[labels]
        leverage = size_ratios * distances[own] / divisors
        determinant_ratio = np.maximum(1 - leverage, _MIN_DETERMINANT_RATIO)
        change = np.log(determinant_ratio) + self.means.shape[1] * np.log(divisors / (divisors - 1))
        distances = distances.copy()
        distances[own] = (divisors - 1) * size_ratios * leverage / determinant_ratio + change
        return self.plug_in_scores(distances, prior)

    @cached_property
    def _sphere(self) -> LinearRule:
        """All K maps ``(x - m_k) A_k`` as one."""
        shifts = np.einsum("kj,kjl->kl", self.means[0] - self.means, self.spherings)
        return LinearRule(self.means[0], np.concatenate(self.spherings.swapaxes(1, 2)), shifts.ravel())


def fit_quadratic(training: ClassStatistics, unbiased: bool = True) -> Quadratic:
    """Estimate each class's covariance, with divisor ``n_k - 1`` if ``unbiased`` and otherwise ``n_k``.

    Every class needs more rows than there are features. Raises `SingularClassError`.
    """
    divisors = training.counts - 1 if unbiased else training.counts
    spherings = np.empty((training.n_classes, training.n_features, training.n_features))
    for k, rows in enumerate(folds_from_ids(training.labels)):
        lengths = np.sqrt(training.moments.squares[k])
        constant = lengths <= 4 * np.finfo(float).eps * np.sqrt(len(rows)) * np.abs(training.means[k])
        if constant.any():
            raise SingularClassError(k, int(constant.argmax()))
        deviations = lengths / np.sqrt(divisors[k])
        weights = np.full(len(rows), 1 / len(rows))
        residuals = Residuals(
            training.x, rows, training.labels[rows], training.means, deviations, 1 / lengths, weights
        )
        root = _cholesky_factor(residuals)
        collinear = np.abs(root.diagonal()) < _COLLINEAR
        if collinear.any():
            raise SingularClassError(k, int(collinear.argmax()))
        spherings[k] = np.linalg.inv(root) * np.sign(root.diagonal()) / deviations[:, None]
    return Quadratic(training.means, spherings, training.counts, divisors)


def _cholesky_factor(residuals: Residuals) -> Matrix:
    """An upper triangular R for which R'R is the matrix of correlations."""
    try:
        root = np.linalg.cholesky(residuals.gram, upper=True)
    except np.linalg.LinAlgError:
        root = np.zeros((1, 1))
    if root.diagonal().min() > _ILL_CONDITIONED:
        return np.asarray(root, dtype=float)
    return np.asarray(np.linalg.qr(residuals.dense(), mode="r"))
