"""The methods whose usual defaults, or whose common form, the registry needs spelt out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.canonical import fit_discriminants
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.shrinkage import shrink_frequencies, shrinkage
from hdda.classification.discriminant import Discriminant, fit_discriminant
from hdda.classification.linear import LinearRule, fit_linear
from hdda.classification.multinomial import fit_multinomial_rule
from hdda.classification.posterior import log_prior
from hdda.classification.quadratic import Quadratic, SingularClassError, fit_quadratic
from hdda.classification.regression_rules import fit_logistic
from hdda.classification.shrunken_centroids import Centroids, fit_centroids


def fit_logit(training: ClassStatistics) -> LinearRule:
    """Logistic regression, multinomial for more than two classes."""
    return fit_logistic(training) if training.n_classes == 2 else fit_multinomial_rule(training)


def fit_sda(
    training: ClassStatistics, prior: Vector | None = None, intensity: float | None = None
) -> Discriminant | LinearRule:
    """Ahdesmäki and Strimmer's (2010) rule, whose default prior is shrunk too.

    ``intensity`` shrinks the correlations by that much, in place of the estimated amount.
    """
    prior = shrink_frequencies(training.counts).values if prior is None else prior
    if intensity is not None:
        return fit_linear(training, shrinkage(training, intensity).covariance, prior)
    return fit_discriminant(training, covariance="shrinkage", prior=prior)


def fit_lda(training: ClassStatistics, prior: Vector | None = None) -> LinearRule:
    """The plug-in rule of `hdda.lda`, at its default tolerance."""
    found = fit_discriminants(training, training.proportions, 1e-4, unbiased=True)
    lengths = np.sum(found.class_points**2, axis=1)
    intercepts = log_prior(training.proportions if prior is None else prior) - lengths / 2
    return LinearRule(found.center, found.class_points @ found.axes, intercepts)


@dataclass(frozen=True, eq=False)
class QuadraticRule:
    """The plug-in rule of `hdda.qda`."""

    quadratic: Quadratic
    prior: Vector

    @property
    def n_features(self) -> int:
        return int(self.quadratic.means.shape[1])

    def scores(self, x: Matrix) -> Matrix:
        return self.quadratic.plug_in_scores(self.quadratic.distances(x), self.prior)


def fit_qda(training: ClassStatistics, prior: Vector | None = None) -> QuadraticRule:
    """Normal classes, each with its own covariance."""
    smallest, p = training.counts.min(), training.n_features
    if smallest <= p:
        raise ValueError(
            f"every class needs more training rows than the {p:,} features, but one has {smallest:,}: "
            "select some, as in qda+t+5"
        )
    try:
        return QuadraticRule(fit_quadratic(training), training.proportions if prior is None else prior)
    except SingularClassError:
        raise ValueError("within a class, a feature is constant or depends on others") from None


@dataclass(frozen=True, eq=False)
class CentroidPath:
    """Nearest shrunken centroids at several thresholds."""

    centroids: Centroids
    thresholds: Vector
    prior: Vector

    @property
    def n_features(self) -> Positions:
        return self.centroids.path_sizes(self.thresholds)

    def scores(self, x: Matrix) -> Array:
        return self.centroids.path_scores(x, self.thresholds, self.prior)


def fit_pam_path(training: ClassStatistics, settings: Sequence[Mapping[str, Any]]) -> CentroidPath:
    """One set of centroids serves every threshold."""
    thresholds = np.array([setting["threshold"] for setting in settings], dtype=float)
    return CentroidPath(fit_centroids(training), thresholds, training.proportions)


def pam_thresholds(training: ClassStatistics, size: int) -> Vector:
    """Equally spaced between keeping every feature and keeping none."""
    return fit_centroids(training).default_path(size + 2)[1:-1]


def svm_costs(training: ClassStatistics, size: int) -> Vector:
    """Powers of 2 around the default of 1."""
    return np.exp2(np.arange(size) - size // 2, dtype=np.float64)


def factor_counts(training: ClassStatistics, size: int) -> Positions:
    """1, 2, 3 and so on."""
    return np.arange(1, size + 1)
