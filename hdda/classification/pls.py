"""Partial least squares discriminant analysis (Barker and Rayens 2003; Boulesteix 2004).

The components come from a regression of the class indicators. Its fitted values would mask a class that lies
between two others, so the classes are told apart by linear discriminant analysis of the components.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.posterior import best_class, log_prior, softmax
from hdda.classification.tuning import deal_folds
from hdda.folds import training_rows
from hdda.metrics import brier_losses, mistakes
from hdda.regression.components import ComponentModel, fit_pls

_MAX_TUNED_COMPONENTS = 15
_RIDGE = 1e-6  # of a component's variance, which on wide data can lie wholly between the classes


@dataclass(frozen=True, eq=False)
class PlsRule:
    """Linear discriminants of the first ``ncomp`` components: one number, or a path of them.

    The ``model`` projects onto components that are white within the classes. Its ``y_loadings`` are the
    classes' means there, and its ``y_centre`` the logarithms of their priors.
    """

    model: ComponentModel
    ncomp: int | tuple[int, ...]

    @property
    def n_features(self) -> Any:
        p = len(self.model.centre)
        return np.full(len(self.ncomp), p) if isinstance(self.ncomp, tuple) else p

    def scores(self, x: Matrix) -> Array:
        """The discriminants. The components were fitted to the same rows, so they overstate the odds."""
        positions = np.minimum(self.ncomp, self.model.n_components) - 1
        half_squares = np.cumsum(self.model.y_loadings.T**2, axis=0) / 2
        scores: Array = (self.model.predict(x) - half_squares)[:, positions]
        return scores


def fit_plsda(
    training: ClassStatistics,
    rng: np.random.Generator,
    prior: Vector | None = None,
    ncomp: int | None = None,
    standardize: bool = True,
) -> PlsRule:
    """By default on standardised features, with the number of components of fewest cross-validated errors."""
    prior = training.proportions if prior is None else prior
    count = _best_count(training, rng, standardize, prior) if ncomp is None else int(ncomp)
    return _rule(training.x, training.labels, count, standardize, prior)


def fit_plsda_path(training: ClassStatistics, settings: Sequence[Mapping[str, Any]]) -> PlsRule:
    """One fit serves every ``ncomp``. The first setting says whether to standardise."""
    counts = tuple(int(each["ncomp"]) for each in settings)
    return _rule(
        training.x, training.labels, counts, settings[0].get("standardize", True), training.proportions
    )


def component_counts(training: ClassStatistics, size: int) -> Positions:
    """1, 2, 3 and so on, but fewer than the features, with all of which the rule is Fisher's."""
    return np.arange(1, max(min(size, training.n_features - 1), 1) + 1)


@single_blas_thread()
def _rule(
    x: Matrix, labels: Positions, ncomp: int | tuple[int, ...], standardize: bool, prior: Vector
) -> PlsRule:
    if np.min(ncomp) < 1:
        raise ValueError(f"ncomp must be at least 1, not {np.min(ncomp)}")
    count, indicators = min(int(np.max(ncomp)), x.shape[1], len(x) - 1), np.eye(len(prior))[labels]
    fit = fit_pls(x, indicators, count, scale=bool(standardize))
    sizes = indicators.sum(axis=0)
    means = indicators.T @ fit.scores / np.maximum(sizes, 1)[:, None]
    residuals, variances = fit.scores - means[labels], np.mean(fit.scores**2, axis=0)
    within = residuals.T @ residuals / max(len(x) - len(prior), 1)
    within += np.diag(np.where(variances > 0, _RIDGE * variances, 1))
    # Cholesky's whitening is triangular, so its leading columns serve every smaller number of components.
    whitening = np.linalg.inv(np.linalg.cholesky(within)).T
    model = replace(
        fit.model,
        projection=fit.model.projection @ whitening,
        y_centre=log_prior(prior * (sizes > 0)),
        y_loadings=means @ whitening,
    )
    return PlsRule(model, ncomp)


@single_blas_thread()
def _best_count(training: ClassStatistics, rng: np.random.Generator, standardize: bool, prior: Vector) -> int:
    """Of those with equally few errors, the one with the least Brier score."""
    x, labels, ratios = training.x, training.labels, prior / training.proportions
    most = min(
        max(_MAX_TUNED_COMPONENTS, 2 * training.n_classes), training.n_features, training.n_samples - 1
    )
    counts, errors, squares = tuple(range(1, most + 1)), np.zeros(most), np.zeros(most)
    for fold in deal_folds(training, rng):
        rows, truth = training_rows(fold, len(x)), labels[fold]
        scores = _rule(x[rows], labels[rows], counts, standardize, prior).scores(x[fold])
        errors += ratios[truth] @ mistakes(truth, best_class(scores))
        squares += ratios[truth] @ brier_losses(truth, softmax(scores))
    return int(np.lexsort((squares, errors))[0]) + 1
