"""The naive Bayes rule: class k scores ``log prior_k + sum_j log f_kj(x_j)``, over the values not missing."""

from dataclasses import dataclass

import numpy as np

from hdda._typing import Mask, Matrix, Positions, Vector
from hdda.classification.bayes.categorical import CategoricalFeatures, fit_categorical
from hdda.classification.bayes.counts import CountFeatures, fit_counts
from hdda.classification.bayes.floors import DEFAULT_FLOORS, Floors
from hdda.classification.bayes.kernel_density import KernelFeatures, Smoothing, fit_kernel_densities
from hdda.classification.bayes.normal import NormalFeatures, fit_normal
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.mixed import LevelCodes, MixedFeatures
from hdda.classification.moments import ClassMoments, class_moments
from hdda.classification.posterior import log_prior


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    """A naive Bayes rule, with a part for each kind of feature that it has.

    Attributes
    ----------
    is_numeric : for each column of the data, whether it holds numbers or is a factor.
    is_count : for each numeric column, whether it belongs to ``counts``; None if all are of one kind.
    """

    prior: Vector
    is_numeric: Mask
    continuous: NormalFeatures | KernelFeatures | None
    categorical: CategoricalFeatures | None = None
    counts: CountFeatures | None = None
    is_count: Mask | None = None

    @property
    def n_features(self) -> int:
        """How many features the rule reads."""
        return len(self.is_numeric)

    def scores(self, x: Matrix) -> Matrix:
        """Score each row for each class, where every feature is numeric. NaN is missing."""
        return self.scores_of_parts(x, MixedFeatures.of_numbers(x).codes)

    def scores_of_parts(self, numbers: Matrix, codes: LevelCodes, floors: Floors = DEFAULT_FLOORS) -> Matrix:
        """Score rows whose numeric and categorical features are given separately."""
        out = np.tile(log_prior(self.prior), (numbers.shape[0], 1))
        if self.continuous is not None:
            self.continuous.add_scores(
                numbers if self.is_count is None else numbers[:, ~self.is_count], out, floors
            )
        if self.counts is not None:
            self.counts.add_scores(
                numbers if self.is_count is None else numbers[:, self.is_count], out, floors
            )
        if self.categorical is not None:
            self.categorical.add_scores(codes, out, floors)
        return out


def fit_naive_bayes(training: ClassStatistics, variance: str = "sample") -> NaiveBayes:
    """Fit the rule in which every feature is normal; ``variance`` is as for `fit_normal`."""
    is_numeric = np.ones(training.n_features, dtype=bool)
    return NaiveBayes(training.proportions, is_numeric, fit_normal(training.moments, variance))


def fit_mixed_bayes(
    features: MixedFeatures,
    labels: Positions,
    n_classes: int,
    laplace: float = 0.0,
    variance: str = "sample",
    smoothing: Smoothing | None = None,
    is_count: Mask | None = None,
    moments: ClassMoments | None = None,
) -> NaiveBayes:
    """Fit the rule to numeric and categorical features with missing values.

    Parameters
    ----------
    features : MixedFeatures
    labels : (n,) array
        Classes from 0, none of them empty. A label of -1 leaves its row out.
    n_classes : int
    laplace : float
        What is added to each level's count, and to each class's total of a Poisson feature.
    variance : {"sample", "mle", "pooled"}
    smoothing : Smoothing, optional
        Estimate the continuous features' densities by a kernel, and do not take them as normal.
    is_count : array, optional
        Which numeric features are Poisson.
    moments : ClassMoments, optional
        Those of the numeric features, if the caller has them.

    Returns
    -------
    NaiveBayes
    """
    numbers, counts = features.numbers, None
    moments = moments or class_moments(numbers, labels, n_classes)
    if is_count is not None:
        counts = fit_counts(numbers[:, is_count], labels, n_classes, "poisson", laplace)
        numbers, moments = numbers[:, ~is_count], moments.take(np.flatnonzero(~is_count))
    normal = fit_normal(moments, variance)
    continuous = normal if smoothing is None else fit_kernel_densities(numbers, labels, normal, smoothing)
    categorical = fit_categorical(features.codes, features.n_levels, labels, n_classes, laplace)
    return NaiveBayes(moments.proportions, features.is_numeric, continuous, categorical, counts, is_count)
