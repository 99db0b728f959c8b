"""Choosing among rules by cross-validation within the training data."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.linear import LinearRule
from hdda.classification.posterior import best_class, softmax
from hdda.folds import Folds, stratified_folds, tuning_folds
from hdda.metrics import brier_losses, mistakes

INNER_FOLDS = 5


def deal_folds(training: ClassStatistics, rng: np.random.Generator, n_folds: int = INNER_FOLDS) -> Folds:
    """Stratified folds of whole subjects, each of which leaves every class a training row."""
    folds = stratified_folds(training.labels, n_folds, rng, training.groups)
    return tuning_folds(folds, training.labels, training.groups)


def inner_folds(
    training: ClassStatistics, rng: np.random.Generator, n_folds: int = INNER_FOLDS
) -> Iterator[tuple[ClassStatistics, Matrix, Positions]]:
    """`deal_folds`, and `split_off` each."""
    return split_off(training, deal_folds(training, rng, n_folds))


def split_off(training: ClassStatistics, folds: Folds) -> Iterator[tuple[ClassStatistics, Matrix, Positions]]:
    """Yield the training set, test rows and test labels of each of `tuning_folds`."""
    for fold in folds:
        yield training.without(fold), training.copy_rows(fold), training.labels[fold]


def best_candidate(
    training: ClassStatistics,
    fit: Callable[[ClassStatistics], Iterable[LinearRule]],
    rng: np.random.Generator,
) -> int:
    """Return the position of the best of the rules that ``fit`` gives for any training set.

    The fewest cross-validated errors win, and among those the least Brier score.
    """
    losses = [
        [_losses(rule, x, labels) for rule in fit(rest)] for rest, x, labels in inner_folds(training, rng)
    ]
    if not losses:
        return 0
    errors, brier = np.sum(losses, axis=0).T
    return int(np.lexsort((brier, errors))[0])


def _losses(rule: LinearRule, x: Matrix, labels: Positions) -> Vector:
    scores = rule.scores(x)
    return np.array([mistakes(labels, best_class(scores)).sum(), brier_losses(labels, softmax(scores)).sum()])
