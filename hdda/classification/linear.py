"""The linear rule in which every discriminant with a common covariance ends."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.woodbury import Covariance, solve_each
from hdda.classification.moments import class_moments
from hdda.classification.posterior import log_prior

# The centre is folded into the intercepts while that multiplies the rounding error by less than this.
MAX_FOLDED_OFFSET = 1e5
_BLOCK_ENTRIES = 2**17


@dataclass(frozen=True, eq=False)
class LinearRule:
    """Class scores ``(x[:, features] - center) @ weights.T + intercepts``.

    The largest score names the class, and their softmax is the posterior.

    Attributes
    ----------
    center : (q,) array
        A point amid the data. Measuring from it keeps the scores accurate far from zero.
    weights : (K, q) array
    intercepts : (K,) array
    features : (q,) array or None
        The columns that the rule reads; None for all.
    """

    center: Vector
    weights: Matrix
    intercepts: Vector
    features: Positions | None = None

    @property
    def n_features(self) -> int:
        """How many features the rule reads."""
        return len(self.center)

    def on_features(self, features: Positions | None) -> "LinearRule":
        """Return the rule for wider data, of which ``features`` are the columns it was fitted to."""
        return replace(self, features=features)

    def scores(self, x: Matrix) -> Matrix:
        """Score each row of ``x`` for each class, without a copy of ``x``."""
        in_place = self.features is None and self._near_origin
        # Rows that must be centred are copied, and so are taken fewer at a time when they are long.
        step = max(_BLOCK_ENTRIES // max(self.n_features, 1), 512 if in_place else 8)
        columns = slice(None) if self.features is None else self.features
        out = np.empty((len(x), len(self.weights)))
        with single_blas_thread(len(x) * self.weights.size):
            for start in range(0, len(x), step):
                rows = slice(start, start + step)
                block = x[rows] if in_place else x[rows, columns] - self.center
                np.matmul(block, self.weights.T, out=out[rows])
        out += self.intercepts_at_zero if in_place else self.intercepts
        return out

    @cached_property
    def intercepts_at_zero(self) -> Vector:
        """The intercepts of the same rule written without a centre."""
        return np.asarray(self.intercepts - np.einsum("kj,j->k", self.weights, self.center))

    @cached_property
    def _near_origin(self) -> bool:
        return bool(np.einsum("kj,j->k", np.abs(self.weights), np.abs(self.center)).max() < MAX_FOLDED_OFFSET)


def fit_linear(training: ClassStatistics, covariance: Covariance, prior: Vector | None = None) -> LinearRule:
    """Return the Bayes rule for normal classes with a common covariance.

    With ``c = sum_k prior_k m_k``, class k has the weights ``b_k = covariance^-1 (m_k - c)``
    and the score ``b_k'(x - c) - b_k'(m_k - c) / 2 + log prior_k``.

    Parameters
    ----------
    training : ClassStatistics
    covariance : Covariance
    prior : (K,) array, optional
        The class proportions by default.

    Returns
    -------
    LinearRule
    """
    return next(fit_linear_each(training, [covariance], prior))


def fit_linear_each(
    training: ClassStatistics, covariances: Sequence[Covariance], prior: Vector | None = None
) -> Iterator[LinearRule]:
    """Yield `fit_linear` for each of several covariances that share their scale and spectrum.

    They are solved together, as many at a time as keep the weights small beside the data.
    """
    prior = training.proportions if prior is None else prior
    center, centred = training.centred_means(prior)
    batch = max(training.n_samples // (8 * training.n_classes), 1)
    for solved in solve_each(covariances, centred, batch):
        for weights in solved:
            half_distances = np.einsum("kj,kj->k", weights, centred) / 2
            yield LinearRule(center, weights, log_prior(prior) - half_distances)


def discriminant_axes(projections: Matrix, labels: Positions) -> Matrix:
    """Turn class scores, less their intercepts, into coordinates on ``K - 1`` discriminant axes.

    The scores' class means, centred both ways, are the inner products ``G covariance^-1 G'`` of
    the centred class means. Its eigenpairs ``(e, u)`` give the axes ``projections @ u / sqrt(e)``,
    on which the covariance is the identity.
    """
    n_classes = projections.shape[1]
    centering = np.eye(n_classes) - 1 / n_classes
    inner = centering @ class_moments(projections, labels, n_classes).means @ centering
    values, vectors = np.linalg.eigh((inner + inner.T) / 2)
    values, vectors = values[:0:-1], vectors[:, :0:-1]
    spanned = values > 1e-12 * values[0]
    return np.asarray(projections @ centering @ vectors * spanned / np.sqrt(np.where(spanned, values, 1)))
