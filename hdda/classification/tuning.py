"""Choosing among rules by cross-validation within the training data."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.linear import LinearRule
from hdda.classification.posterior import best_class, softmax
from hdda.folds import Folds, stratified_folds, training_rows

INNER_FOLDS = 5


def inner_folds(
    training: ClassStatistics, rng: np.random.Generator, n_folds: int = INNER_FOLDS
) -> Iterator[tuple[ClassStatistics, Matrix, Positions]]:
    """Deal stratified folds, and `split_off` each."""
    return split_off(training, stratified_folds(training.labels, n_folds, rng))


def split_off(training: ClassStatistics, folds: Folds) -> Iterator[tuple[ClassStatistics, Matrix, Positions]]:
    """Yield each fold's training set, test rows and test labels.

    A fold that holds the whole of a class does not test it, so every training set has every class.
    """
    for fold in folds:
        labels = training.labels[fold]
        divided = np.bincount(labels, minlength=training.n_classes) < training.counts
        tested = fold[divided[labels]]
        if len(tested):
            rest = training.take_rows(training_rows(tested, training.n_samples))
            yield rest, training.copy_rows(tested), training.labels[tested]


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
    errors = softmax(scores)
    errors[np.arange(len(labels)), labels] -= 1
    return np.array([np.count_nonzero(best_class(scores) != labels), np.sum(errors**2)])
