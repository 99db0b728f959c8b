"""The one table of classification methods. A new classifier is its ``fit`` and a line in `METHODS`."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np

from hdda._typing import Array, Matrix
from hdda.classification.auto.rule import fit_auto, fit_sparse
from hdda.classification.bayes.rule import fit_mixed_bayes, fit_naive_bayes
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.discriminant import fit_discriminant
from hdda.classification.knn import fit_knn, fit_knn_path, neighbour_counts
from hdda.classification.lasso import fit_lasso
from hdda.classification.pls import component_counts, fit_plsda, fit_plsda_path
from hdda.classification.rda import fit_rda
from hdda.classification.regression_rules import fit_indicators
from hdda.classification.shrunken_centroids import fit_pam
from hdda.classification.svm import fit_svm
from hdda.evaluation import methods

Grid = Callable[[ClassStatistics, int], np.ndarray]


class Scorer(Protocol):
    """A fitted method. The highest of its (n, K) scores names the class. A path's are (n, settings, K)."""

    @property
    def n_features(self) -> Any: ...

    def scores(self, x: Matrix, /) -> Array: ...


@dataclass(frozen=True, eq=False)
class Method:
    """A way to learn a classifier.

    Attributes
    ----------
    fit : ``fit(training, **parameters)`` gives a `Scorer`. It gets ``rng`` and ``prior`` if it names them.
        Without ``prior``, its posteriors are reweighted by Bayes' rule.
    grids : for each parameter worth tuning, ``grid(training, size)`` gives that many values to try.
    fit_path : ``fit_path(training, settings)`` fits a list of dicts of parameters at once, more quickly.
    fit_mixed : ``fit_mixed(features, labels, n_classes)``, if the method takes factors as such and missing
        values. Its result has ``scores_of_parts(numbers, codes)``.
    gives_posteriors : the softmax of its scores estimates the classes' probabilities.
    selects_itself : it ranks features against its own covariance, so ``fit`` gets ``score`` and ``select``.
    numbered_by : the parameter that digits after its name set, as in ``factor2``.
    covariance : its name among the covariances of `hdda.discriminant`, if it is one.
    """

    fit: Callable[..., Any]
    grids: Mapping[str, Grid] = field(default_factory=dict)
    fit_path: Callable[..., Scorer] | None = None
    fit_mixed: Callable[..., Any] | None = None
    gives_posteriors: bool = True
    selects_itself: bool = False
    numbered_by: str | None = None
    covariance: str | None = None

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        """The names of ``fit``'s arguments after the first."""
        return tuple(inspect.signature(self.fit).parameters)[1:]


def _linear_rule(covariance: str, **options: Any) -> Method:
    return Method(partial(fit_discriminant, covariance=covariance), covariance=covariance, **options)


METHODS: dict[str, Method] = {
    "auto": Method(fit_auto, selects_itself=True, covariance="auto"),
    "logistic": Method(methods.fit_logit),
    "linear": Method(fit_indicators, gives_posteriors=False),
    "lasso": Method(fit_lasso),
    "naive_bayes": Method(fit_naive_bayes, fit_mixed=fit_mixed_bayes),
    "lda": Method(methods.fit_lda),
    "qda": Method(methods.fit_qda),
    "dlda": _linear_rule("diagonal"),
    "fisher": _linear_rule("full"),
    "thomaz": _linear_rule("thomaz"),
    "ledoit_wolf": _linear_rule("ledoit_wolf"),
    "fisher_sun": _linear_rule("fisher_sun"),
    "shrinkage": _linear_rule("shrinkage"),
    "ridge": _linear_rule("ridge"),
    "factor": _linear_rule("factor", grids={"q": methods.factor_counts}, numbered_by="q"),
    "sparse": Method(fit_sparse, selects_itself=True, covariance="sparse"),
    "sda": Method(methods.fit_sda),
    "rda": Method(fit_rda),
    "pam": Method(fit_pam, {"threshold": methods.pam_thresholds}, fit_path=methods.fit_pam_path),
    "knn": Method(fit_knn, {"k": neighbour_counts}, fit_path=fit_knn_path),
    "pls": Method(fit_plsda, {"ncomp": component_counts}, fit_path=fit_plsda_path, gives_posteriors=False),
    "svm": Method(fit_svm, {"cost": methods.svm_costs}, gives_posteriors=False),
    "svm_radial": Method(
        partial(fit_svm, kernel="radial"), {"cost": methods.svm_costs}, gives_posteriors=False
    ),
}


def by_covariance() -> dict[str, Method]:
    """The methods that `hdda.discriminant` offers, by its names. Each takes ``score`` and ``select``."""
    return {method.covariance: method for method in METHODS.values() if method.covariance}


def method_names() -> list[str]:
    """A name for each method, for messages and help."""
    return [f"{name}N" if method.numbered_by else name for name, method in METHODS.items()]
