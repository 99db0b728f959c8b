"""Shrinkage t-scores and correlation-adjusted t-scores, and the selection of features by them."""

from typing import Literal

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.classification.class_statistics import ClassStatistics, shared
from hdda.classification.covariance.shrinkage import shrink_frequencies, shrinkage
from hdda.classification.covariance.woodbury import Covariance
from hdda.selection.selectors import Ranking, Selection, Selector, rank_features

Score = Literal["t", "cat"]


def adjusted_scores(training: ClassStatistics, covariance: Covariance, prior: Vector) -> Matrix:
    """Return the correlation-adjusted t-scores of Zuber and Strimmer (2009).

    For ``covariance = V^1/2 R V^1/2`` and ``c = sum_k prior_k m_k``, row k is ``R^-1/2 t_k``
    with ``t_k = V^-1/2 (m_k - c) / sqrt((1 - prior_k) / (n prior_k))``. A diagonal covariance
    leaves the t-scores.
    """
    _, t = training.centred_means(prior)
    t /= covariance.scale
    t *= np.sqrt(training.n_samples * prior / (1 - prior))[:, None]
    return covariance.power(t, -0.5)


@shared
def feature_scores(training: ClassStatistics, score: Score) -> Matrix:
    """Return the (K, p) t-scores or CAT scores, with every shrinkage intensity estimated."""
    estimate = shrinkage(training, 1.0) if score == "t" else shrinkage(training)
    return adjusted_scores(training, estimate.covariance, shrink_frequencies(training.counts).values)


@shared
def feature_ranking(training: ClassStatistics, score: Score) -> Ranking:
    """Rank the features by `feature_scores`."""
    return rank_features(feature_scores(training, score), shrink_frequencies(training.counts).values)


@shared
def select_features(training: ClassStatistics, score: Score, select: Selector) -> Selection:
    """Choose features by Higher Criticism, by their local fdr, or by number.

    ``training.take_columns(selection.kept)`` then puts the selection in front of any classifier.
    """
    return feature_ranking(training, score).select(select)
