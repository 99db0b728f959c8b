"""Every way of dealing rows into folds. A fold is an array of the positions that it tests.

hdda's own folds, outer and inner, draw from a NumPy generator and keep each subject's rows together. The
others draw from R's stream exactly as their R counterparts do, so that a ported script gets R's folds.

A fit cannot predict a class that its training rows lack. An estimate of risk counts that class's rows as
errors. Tuning learns nothing from them, since every candidate errs alike, so `tuning_folds` leaves them in
the training rows.
"""

import math
from dataclasses import dataclass

import numpy as np

from hdda._typing import Mask, Positions, Vector
from hdda.rng import sample_positions, uniform

Folds = list[Positions]


@dataclass(frozen=True, eq=False)
class Resample:
    """The rows that one fit is tested on, and those that it learns from.

    Attributes
    ----------
    test : positions
    training : positions, optional
        With repeats in a bootstrap draw. By default all the other rows, which then need not be stored.
    unused : positions, optional
        Those of the other rows that are left out too.
    """

    test: Positions
    training: Positions | None = None
    unused: Positions | None = None

    @classmethod
    def from_training(cls, training: Positions, n: int) -> "Resample":
        """Learn from ``training``, and test the other positions below ``n``."""
        return cls(training_rows(training, n), training)

    def training_rows(self, n: int) -> Positions:
        """The training rows, when there are ``n`` rows in all."""
        if self.training is not None:
            return self.training
        return training_rows(self.test if self.unused is None else np.append(self.test, self.unused), n)

    def of_subjects(self, subjects: Positions) -> "Resample":
        """Read these positions as subjects, and give their rows. ``subjects`` has each row's, from 0."""
        rows = folds_from_ids(subjects)
        training = [rows[subject] for subject in self.training_rows(len(rows))]
        return Resample(
            np.flatnonzero(np.isin(subjects, self.test)), np.concatenate([rows[0][:0], *training])
        )


def training_rows(fold: Positions, n: int) -> Positions:
    """The positions below ``n`` that ``fold`` does not test."""
    kept = np.ones(n, dtype=bool)
    kept[fold] = False
    return np.flatnonzero(kept)


def folds_from_ids(ids: Positions) -> Folds:
    """One fold for each distinct id, in increasing order of id."""
    narrow = len(ids) > 1000 and 0 <= ids.min() <= ids.max() < 2**16  # NumPy sorts these by radix
    order = np.argsort(ids.astype(np.uint16) if narrow else ids, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(ids[order])) + 1)


def stratified_folds(
    labels: Positions, n_folds: int, rng: np.random.Generator, groups: Positions | None = None
) -> Folds:
    """At most ``n_folds`` folds whose sizes, overall and within each class, differ by one at most.

    With ``groups``, each row's subject, the subjects are dealt and counted in place of the rows.
    """
    subjects, strata = subject_strata(labels, groups)
    by_class = np.concatenate(_shuffled_classes(strata, rng))
    fold_of_subject = np.empty(len(strata), dtype=np.intp)
    fold_of_subject[by_class] = np.arange(len(strata)) % min(n_folds, len(strata))
    return folds_from_ids(fold_of_subject[subjects])


def stratified_holdout(
    labels: Positions, share: float, rng: np.random.Generator, groups: Positions | None = None
) -> Positions:
    """A fold with about ``share`` of each class's subjects, but never all of them."""
    subjects, strata = subject_strata(labels, groups)
    classes = _shuffled_classes(strata, rng)
    ends = np.round(share * np.cumsum([len(members) for members in classes])).astype(int)
    taken = np.diff(ends, prepend=0)
    parts = [members[: min(size, len(members) - 1)] for members, size in zip(classes, taken, strict=True)]
    return np.flatnonzero(np.isin(subjects, np.concatenate(parts)))


def even_resamples(
    folds: Folds, labels: Positions, rng: np.random.Generator, groups: Positions | None = None
) -> list[Resample]:
    """The folds, with rows set aside so that all of them train on the same counts of each class.

    A fold that tests more of a class has less of it to learn from, so its rule leans against the very rows
    that it is tested on. With k folds and m subjects in the smallest class, that biases an error or an AUC
    by up to about k / 4m, against a standard error of 1 / (2 sqrt m). Nothing is set aside if m >= k^2 / 2,
    and a class never loses more than twice a fold's share, however unequal its subjects.
    """
    subjects = np.arange(len(labels)) if groups is None else groups
    counts = np.bincount(labels)
    n_subjects = (
        counts if groups is None else np.bincount(np.unique(subjects * len(counts) + labels) % len(counts))
    )
    if 2 * n_subjects.min() >= len(folds) ** 2:
        return [Resample(fold) for fold in folds]
    left = counts - np.array([np.bincount(labels[fold], minlength=len(counts)) for fold in folds])
    shares = -(-counts // np.minimum(n_subjects, len(folds)))
    targets = np.maximum(left.min(axis=0), counts - 2 * shares).clip(1)
    resamples = []
    for fold, surplus in zip(folds, (left - targets).clip(0), strict=True):
        rows = training_rows(fold, len(labels))
        rows = rows[np.argsort(rng.random(subjects.max() + 1)[subjects[rows]], kind="stable")]
        unused = [rows[labels[rows] == k][: surplus[k]] for k in np.flatnonzero(surplus)]
        resamples.append(Resample(fold, unused=np.concatenate(unused) if unused else None))
    return resamples


def subject_strata(labels: Positions, groups: Positions | None) -> tuple[Positions, Positions]:
    """Each row's subject, from 0, and each subject's class. Without ``groups`` each row is a subject.

    A subject with rows in several classes counts for the rarest, so that the folds share that class out.
    """
    if groups is None:
        return np.arange(len(labels)), labels
    subjects = np.unique(groups, return_inverse=True)[1]
    rarest_first = np.lexsort((labels, np.bincount(labels)[labels]))
    first_rows = np.unique(subjects[rarest_first], return_index=True)[1]
    return subjects, labels[rarest_first[first_rows]]


def lost_classes(fold: Positions, labels: Positions) -> Positions:
    """The classes whose every row is in ``fold``."""
    counts = np.bincount(labels)
    return np.flatnonzero((np.bincount(labels[fold], minlength=len(counts)) >= counts) & (counts > 0))


def tuning_folds(folds: Folds, labels: Positions, groups: Positions | None = None) -> Folds:
    """The folds less the subjects of any class that they hold whole. A fold left empty is dropped."""
    kept = []
    for fold in folds:
        lost = lost_classes(fold, labels)
        if len(lost):
            subjects = fold if groups is None else groups[fold]
            fold = fold[~np.isin(subjects, subjects[np.isin(labels[fold], lost)])]
        if len(fold):
            kept.append(fold)
    return kept


def balanced_folds(labels: Positions, n_folds: int) -> Folds:
    """pamr's folds: each class is shuffled, cut into rows of ``n_folds``, and each row shuffled again.

    The number of folds is kept between 2 and the size of the largest class.
    """
    classes = folds_from_ids(labels)
    largest = max(map(len, classes))
    n_folds = max(min(n_folds, largest), 2)
    padded = np.full((len(classes), n_folds * -(-largest // n_folds)), -1, dtype=np.intp)
    for slots, rows in zip(padded, classes, strict=True):
        slots[: len(rows)] = rows[sample_positions(len(rows))] if len(rows) > 1 else rows
    grid = padded.reshape(-1, n_folds)
    order = np.argsort(uniform(grid.size).reshape(grid.shape), axis=1, kind="stable")
    return [fold[fold >= 0] for fold in np.take_along_axis(grid, order, axis=1).T]


def dealt_folds(n: int, n_folds: int) -> Folds:
    """rda's folds: a permutation of the rows, dealt in turn."""
    order = sample_positions(n)
    return [order[f::n_folds] for f in range(n_folds)]


def sliced_folds(labels: Positions, n_folds: int, stratified: bool = True) -> Folds:
    """HiDimDA's folds: consecutive slices of each shuffled class. A fold may be empty."""
    slices = []
    for rows in folds_from_ids(labels) if stratified else [np.arange(len(labels))]:
        shuffled = rows[np.argsort(uniform(len(rows)), kind="stable")]
        slices.append(np.split(shuffled, np.round(np.arange(1, n_folds) * len(rows) / n_folds).astype(int)))
    return [np.concatenate(parts) for parts in zip(*slices, strict=True)]


def shuffled_fold_ids(n: int, n_folds: int, *, whole_rounds: bool = False) -> Positions:
    """Each row's fold, from 1, drawn from the sequence 1, 2, ..., ``n_folds``, 1, 2, ...

    glmnet draws from its first ``n`` values; boot (``whole_rounds``) first completes the last round.
    """
    length = n_folds * -(-n // n_folds) if whole_rounds else n
    return sample_positions(length, n) % n_folds + 1


def swapped_folds(n: int, n_folds: int) -> Folds:
    """libsvm's folds: each row in turn is swapped with a random later one, and the order is cut into runs."""
    order = np.arange(n)
    for place, step in enumerate((uniform(n) * np.arange(n, 0, -1)).astype(int)):
        order[place], order[place + step] = order[place + step], order[place]
    return [fold for fold in np.split(order, np.arange(1, n_folds) * n // n_folds) if len(fold)]


def sliced_permutation(n: int, n_folds: int) -> list[Resample]:
    """e1071's folds: a permutation, cut into runs of equal width. The training rows keep its order."""
    order = sample_positions(n)
    runs = folds_from_ids(np.searchsorted(np.linspace(1, n, n_folds + 1)[1:-1], np.arange(1, n + 1)))
    return [Resample(np.sort(order[run]), np.delete(order, run)) for run in runs]


def partition_rows(strata: Positions, share: float) -> Positions:
    """caret's training rows, in order: the ceiling of ``share`` of each stratum. A lone row is always one."""
    parts = [
        rows[sample_positions(len(rows), math.ceil(len(rows) * share))] if len(rows) > 1 else rows
        for rows in folds_from_ids(strata)
    ]
    return np.sort(np.concatenate(parts))


def stratified_fold_ids(strata: Positions, n_folds: int) -> Positions:
    """caret's fold of each row, from 1. A stratum fills whole rounds; its other rows go to random folds."""
    if n_folds >= len(strata):
        return np.arange(1, len(strata) + 1)
    ids = np.empty(len(strata), dtype=np.intp)
    for rows in folds_from_ids(strata):
        rounds, spare = divmod(len(rows), n_folds)
        dealt = np.concatenate([np.tile(np.arange(n_folds), rounds), sample_positions(n_folds, spare)])
        ids[rows] = dealt[sample_positions(len(rows))] if rounds else dealt
    return ids + 1


def bootstrap_rows(n: int) -> Positions:
    """caret's bootstrap draw: ``n`` rows with repeats, in order."""
    return np.repeat(np.arange(n), np.bincount(sample_positions(n, n, replace=True), minlength=n))


def upsampled_rows(labels: Positions) -> Positions:
    """Class by class: its rows, then enough drawn from them again to match the largest class."""
    classes = folds_from_ids(labels)
    largest = max(map(len, classes))
    extras = [rows[sample_positions(len(rows), largest - len(rows), replace=True)] for rows in classes]
    return np.concatenate([part for pair in zip(classes, extras, strict=True) for part in pair])


def downsampled_rows(labels: Positions) -> Positions:
    """Class by class: a sample of its rows, as large as the smallest class."""
    classes = folds_from_ids(labels)
    smallest = min(map(len, classes))
    return np.concatenate([rows[sample_positions(len(rows), smallest)] for rows in classes])


def ranked_split(labels: Positions, size: float, groups: Positions | None = None) -> Mask:
    """caTools' training rows: in each class, those with the least uniform draws, and at least one.

    ``size`` is a share below 1, or else a number of rows. Rows of one group share the mean of their draws.
    Rows labelled -1 are left out, unless the labels are too many or too few to serve as strata.
    """
    n, n_labels = len(labels), np.count_nonzero(np.bincount(labels + 1))
    share = size if size < 1 else size / n
    stratified = 1 < n_labels <= n / 2
    chosen = np.zeros(n, dtype=bool)
    for rows in folds_from_ids(labels) if stratified else [np.arange(n)]:
        if stratified and labels[rows[0]] < 0:
            continue
        draws = uniform(len(rows))
        if groups is not None:
            group = np.unique(groups[rows], return_inverse=True)[1]
            draws = (np.bincount(group, draws) / np.bincount(group))[group]
        count = round(share * len(rows)) if stratified else int(size if size >= 1 else share * n)
        chosen[rows[_least(draws, max(count, 1))]] = True
    if size >= 1 and (excess := int(np.count_nonzero(chosen) - size)):
        movable = np.flatnonzero(chosen if excess > 0 else ~chosen)
        chosen[movable[sample_positions(len(movable), abs(excess))]] = excess < 0
    return chosen


def _least(values: Vector, count: int) -> Positions:
    """The positions of the ``count`` least values; of equal ones, the first."""
    bound = np.partition(values, count - 1)[count - 1]
    return np.concatenate([np.flatnonzero(values < bound), np.flatnonzero(values == bound)])[:count]


def _shuffled_classes(labels: Positions, rng: np.random.Generator) -> Folds:
    return [rng.permutation(rows) for rows in folds_from_ids(labels)]
