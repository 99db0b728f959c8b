"""hdda's classifiers and selectors as scikit-learn estimators.

They follow scikit-learn's conventions: features are numbers or dates, columns keep their training order,
classes are sorted by `numpy.unique`, and results are arrays.
"""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from hdda._typing import Mask, Matrix, Vector
from hdda.api.discriminant import DiscriminantOptions
from hdda.classification.bayes.normal import VARIANCES
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.posterior import best_class, softmax
from hdda.classification.ranking import select_features
from hdda.classification.shrunken_centroids import fit_centroids, tune_threshold
from hdda.classification.transforms import TransformedRule
from hdda.evaluation.registry import METHODS
from hdda.frames.columns import Factor, level_name
from hdda.frames.foreign import unmasked
from hdda.frames.rows import RowPositions
from hdda.frames.tables import check_same_index, index_of
from hdda.inputs.arguments import check_count, check_number, match_arg
from hdda.inputs.copies import find_copies
from hdda.inputs.features import check_paired, check_values, read_numeric_rows
from hdda.inputs.labels import Labels, read_prior
from hdda.inputs.model_data import check_not_a_feature, read_subjects

__all__ = [
    "Discriminant",
    "FndrSelector",
    "HigherCriticismSelector",
    "NaiveBayes",
    "NearestShrunkenCentroids",
]

_AS_NUMBERS = {"dtype": np.float64, "ensure_all_finite": False}


def _check_values(estimator: Any, x: Matrix) -> None:
    names = getattr(estimator, "feature_names_in_", None)
    check_values(x, names, "X", allow_nan=isinstance(estimator, NaiveBayes))


def _dates_counted(estimator: Any, x: Any, *, reset: bool) -> Any:
    """``x`` with NaN where it is masked, and with dates in the training unit, not in their own resolution."""
    clocks = None if reset else estimator._clocks
    kinds = x.dtypes.tolist() if isinstance(x, pd.DataFrame) else [getattr(x, "dtype", None)]
    found = {}
    if clocks or any(getattr(kind, "kind", "") in ("m", "M") for kind in kinds):
        read = read_numeric_rows(x, "X", clocks=clocks)
        x = read.values if read.columns is None else pd.DataFrame(read.values, read.index, read.columns)
        found = read.clocks
    if reset:
        estimator._clocks = found
    return unmasked(x)


def _read_training(estimator: Any, x: Any, y: Any, groups: Any = None) -> tuple[ClassStatistics, np.ndarray]:
    check_same_index(index_of(x), y, "X", "y")
    check_not_a_feature(x, y, "X")
    # NumPy would turn a NaN among words into a word.
    if np.ma.is_masked(y) or (isinstance(y, list) and pd.isna(y).any()):
        raise ValueError("y has missing labels (NaN)")
    index = index_of(x)
    x, y = validate_data(estimator, _dates_counted(estimator, x, reset=True), y, **_AS_NUMBERS)
    if groups is not None:
        check_paired(x.shape, index, groups, ("X", "groups"))
        groups = read_subjects(groups)
    _check_values(estimator, x)
    check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y needs at least two classes, but has one class, '{classes[0]}'")
    groups = find_copies(x, index, labels) if groups is None else groups
    return ClassStatistics(x, labels, len(classes), groups), classes


class _Classifier(ClassifierMixin, BaseEstimator):
    """Prediction from ``rule_``, which a subclass's ``_fit`` returns."""

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train on the rows of ``X``, whose classes are ``y``. Any tuning keeps each of ``groups`` whole."""
        training, self.classes_ = _read_training(self, X, y, groups)
        self.rule_ = self._fit(training)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        best = best_class(self._scores(X))
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Matrix:
        """Each row's posterior probabilities, in the order of ``classes_``."""
        return softmax(self._scores(X))

    def predict_log_proba(self, X: Any) -> Matrix:
        """The logarithms of the posteriors, which do not underflow."""
        return np.asarray(log_softmax(self._scores(X), axis=1))

    def decision_function(self, X: Any) -> Matrix:
        """Each class's score; with two classes, the log odds of the second."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows of ``X`` that get their class in ``y``."""
        check_same_index(index_of(X), y, "X", "y")
        check_same_index(index_of(X), sample_weight, "X", "sample_weight")
        return float(super().score(X, y, sample_weight))

    def _fit(self, training: ClassStatistics) -> Any:
        raise NotImplementedError

    def _scores(self, X: Any) -> Matrix:
        check_is_fitted(self)
        x = validate_data(self, _dates_counted(self, X, reset=False), reset=False, **_AS_NUMBERS)
        _check_values(self, x)
        return np.asarray(self.rule_.scores(x))

    def _read_prior(self, prior: Any, training: ClassStatistics) -> Vector:
        levels = tuple(map(level_name, self.classes_))
        return read_prior(prior, Labels(Factor(training.labels.astype(np.int32), levels)))


class Discriminant(_Classifier):
    """`hdda.discriminant` as an estimator.

    Parameters
    ----------
    covariance, select, q, prior
        As for `hdda.discriminant`.
    ranking : {"auto", "t", "cat"}
        Its ``score``, a name that scikit-learn keeps for a method.
    feature_transform : {"auto", "normal", "counts"} or None
        Its ``transform``, likewise.
    random_state : int
        Its ``seed``.

    Attributes
    ----------
    classes_ : ndarray
    selected_ : ndarray
        The positions of the features kept.

    Examples
    --------
    >>> from hdda import datasets
    >>> x, y = datasets.singh2002()
    >>> len(Discriminant("shrinkage", ranking="cat", select="hc").fit(x, y).selected_)
    116
    """

    def __init__(
        self,
        covariance: str = "auto",
        *,
        ranking: str = "auto",
        select: str | int | None = "auto",
        q: int | None = None,
        feature_transform: str | None = "auto",
        prior: Any = None,
        random_state: int = 0,
    ) -> None:
        self.covariance = covariance
        self.ranking = ranking
        self.select = select
        self.q = q
        self.feature_transform = feature_transform
        self.prior = prior
        self.random_state = random_state

    def _fit(self, training: ClassStatistics) -> Any:
        settings = DiscriminantOptions.read(
            self.covariance, self.ranking, self.select, self.q, self.random_state, self.feature_transform
        )
        model, transform = settings.fit(training, self._read_prior(self.prior, training))
        self.selected_ = RowPositions(model.selected, training.n_features)
        return TransformedRule(transform, model.rule)


class NearestShrunkenCentroids(_Classifier):
    """The classifier of `hdda.pamr_train` at one threshold.

    Parameters
    ----------
    threshold : float, optional
        By default, the largest with the fewest errors in a cross-validation of the training data.
    offset_percent : float
        The percentile of the standard deviations that is added to each of them.
    prior : sequence or dict, optional
        By default the class proportions.
    random_state : int
        Deals the folds.

    Attributes
    ----------
    classes_ : ndarray
    threshold_ : float
    selected_ : ndarray
        The positions of the features that survive it.
    """

    def __init__(
        self,
        threshold: float | None = None,
        *,
        offset_percent: float = 50,
        prior: Any = None,
        random_state: int = 0,
    ) -> None:
        self.threshold = threshold
        self.offset_percent = offset_percent
        self.prior = prior
        self.random_state = random_state

    def _fit(self, training: ClassStatistics) -> Any:
        quantile = check_number(self.offset_percent, "offset_percent", 0, 100) / 100
        centroids = fit_centroids(training, offset_quantile=quantile)
        prior = self._read_prior(self.prior, training)
        if self.threshold is None:
            rng = np.random.default_rng(check_count(self.random_state, "random_state", 0))
            self.threshold_ = tune_threshold(training, centroids.default_path(), rng, prior, quantile)
        else:
            self.threshold_ = check_number(self.threshold, "threshold", 0)
        self.selected_ = RowPositions(centroids.surviving(self.threshold_), training.n_features)
        return centroids.rule(self.threshold_, prior)


class NaiveBayes(_Classifier):
    """`hdda.naiveBayes` for numeric features, with missing values skipped.

    Parameters
    ----------
    variance : {"sample", "mle", "pooled"}

    Attributes
    ----------
    classes_ : ndarray
    """

    def __init__(self, variance: str = "sample") -> None:
        self.variance = variance

    def _fit(self, training: ClassStatistics) -> Any:
        return METHODS["naive_bayes"].fit(training, match_arg(self.variance, VARIANCES, "variance"))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class _Selector(SelectorMixin, BaseEstimator):
    """Selection by a subclass's ``_threshold``."""

    _threshold: Any

    def __init__(self, ranking: str = "t") -> None:
        self.ranking = ranking

    def fit(self, X: Any, y: Any) -> Self:
        """Choose among the columns of ``X`` by how they tell the classes ``y`` apart."""
        score: Any = match_arg(self.ranking, ("t", "cat"), "ranking")
        training = _read_training(self, X, y)[0]
        self.selected_ = RowPositions(
            select_features(training, score, self._threshold).kept, training.n_features
        )
        return self

    def transform(self, X: Any) -> Any:
        """The columns of ``X`` that were chosen."""
        return super().transform(unmasked(X))

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class HigherCriticismSelector(_Selector):
    """Keep the leading features up to the greatest Higher Criticism.

    Parameters
    ----------
    ranking : {"t", "cat"}
        Rank by t-scores or by correlation-adjusted t-scores.

    Attributes
    ----------
    selected_ : ndarray
        The positions of the features kept, the best first. There is at least one.
    """

    _threshold = "hc"


class FndrSelector(_Selector):
    """Drop only the features that are confidently null: those of local fdr 0.8 or more.

    Parameters
    ----------
    ranking : {"t", "cat"}
        Rank by t-scores or by correlation-adjusted t-scores.

    Attributes
    ----------
    selected_ : ndarray
        The positions of the features kept, the best first. There is at least one.
    """

    _threshold = "fndr"
