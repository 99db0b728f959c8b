"""Partial least squares discriminant analysis (Barker and Rayens 2003)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.posterior import best_class
from hdda.classification.tuning import deal_folds
from hdda.metrics import brier_losses, mistakes
from hdda.regression.components import ComponentModel, fit_pls, fold_predictions

_MAX_TUNED_COMPONENTS = 15


@dataclass(frozen=True, eq=False)
class PlsRule:
    """A regression of the class indicators on ``ncomp`` components: one number, or a path of them.

    The fitted indicators stand in for posteriors in Bayes' rule, which multiplies them by ``prior_ratios``.
    """

    model: ComponentModel
    ncomp: int | tuple[int, ...]
    prior_ratios: Vector

    @property
    def n_features(self) -> Any:
        p = len(self.model.centre)
        return np.full(len(self.ncomp), p) if isinstance(self.ncomp, tuple) else p

    def scores(self, x: Matrix) -> Array:
        """The fitted indicators, which are not probabilities."""
        positions = np.minimum(self.ncomp, self.model.n_components) - 1
        return self.model.predict(x)[:, positions] * self.prior_ratios


def fit_plsda(
    training: ClassStatistics,
    rng: np.random.Generator,
    prior: Vector | None = None,
    ncomp: int | None = None,
    standardize: bool = True,
) -> PlsRule:
    """By default on standardised features, with the number of components of fewest cross-validated errors."""
    ratios = np.ones(training.n_classes) if prior is None else prior / training.proportions
    count = _best_count(training, rng, standardize, ratios) if ncomp is None else int(ncomp)
    return _rule(training, count, standardize, ratios)


def fit_plsda_path(training: ClassStatistics, settings: Sequence[Mapping[str, Any]]) -> PlsRule:
    """One fit serves every ``ncomp``. The first setting says whether to standardise."""
    counts = tuple(int(each["ncomp"]) for each in settings)
    return _rule(training, counts, settings[0].get("standardize", True), np.ones(training.n_classes))


def component_counts(training: ClassStatistics, size: int) -> Positions:
    """1, 2, 3 and so on, but fewer than the features, with all of which the fit is least squares."""
    return np.arange(1, max(min(size, training.n_features - 1), 1) + 1)


def _rule(
    training: ClassStatistics, ncomp: int | tuple[int, ...], standardize: bool, ratios: Vector
) -> PlsRule:
    if np.min(ncomp) < 1:
        raise ValueError(f"ncomp must be at least 1, not {np.min(ncomp)}")
    count = min(int(np.max(ncomp)), training.n_features, training.n_samples - 1)
    fit = fit_pls(training.x, _indicators(training), count, scale=bool(standardize))
    return PlsRule(fit.model, ncomp, ratios)


@single_blas_thread()
def _best_count(
    training: ClassStatistics, rng: np.random.Generator, standardize: bool, ratios: Vector
) -> int:
    """Of those with equally few errors, the one with the least squared error in the indicators."""
    most = min(
        max(_MAX_TUNED_COMPONENTS, 2 * training.n_classes), training.n_features, training.n_samples - 1
    )
    folds, errors, squares = deal_folds(training, rng), np.zeros(most), np.zeros(most)
    paths = fold_predictions(training.x, _indicators(training), most, folds, scale=bool(standardize))
    for fold, path in zip(folds, paths, strict=True):
        labels = training.labels[fold]
        errors += ratios[labels] @ mistakes(labels, best_class(path[fold] * ratios))
        squares += ratios[labels] @ brier_losses(labels, path[fold])
    return int(np.lexsort((squares, errors))[0]) + 1


def _indicators(training: ClassStatistics) -> Matrix:
    return np.eye(training.n_classes)[training.labels]
