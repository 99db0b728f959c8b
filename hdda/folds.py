"""Every way of dealing rows into folds. A fold is an array of the positions that it tests.

hdda's own rules draw from a NumPy generator. The others draw from R's stream exactly as their R
counterparts do, so that a ported script gets R's folds.
"""

import numpy as np

from hdda._typing import Positions
from hdda.rng import sample_positions, uniform

Folds = list[Positions]


def training_rows(fold: Positions, n: int) -> Positions:
    """The positions below ``n`` that ``fold`` does not test."""
    kept = np.ones(n, dtype=bool)
    kept[fold] = False
    return np.flatnonzero(kept)


def folds_from_ids(ids: Positions) -> Folds:
    """One fold for each distinct id, in increasing order of id."""
    order = np.argsort(ids, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(ids[order])) + 1)


def stratified_folds(labels: Positions, n_folds: int, rng: np.random.Generator) -> Folds:
    """At most ``n_folds`` folds whose sizes, overall and within each class, differ by one at most."""
    by_class = np.concatenate(_shuffled_classes(labels, rng))
    return [np.sort(by_class[f::n_folds]) for f in range(min(n_folds, len(labels)))]


def stratified_holdout(labels: Positions, share: float, rng: np.random.Generator) -> Positions:
    """A fold with about ``share`` of each class, but never the whole of one."""
    classes = _shuffled_classes(labels, rng)
    ends = np.round(share * np.cumsum([len(rows) for rows in classes])).astype(int)
    taken = np.diff(ends, prepend=0)
    parts = [rows[: min(size, len(rows) - 1)] for rows, size in zip(classes, taken, strict=True)]
    return np.sort(np.concatenate(parts))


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


def _shuffled_classes(labels: Positions, rng: np.random.Generator) -> Folds:
    return [rng.permutation(rows) for rows in folds_from_ids(labels)]


def swapped_folds(n: int, n_folds: int) -> Folds:
    """libsvm's folds: each row in turn is swapped with a random later one, and the order is cut into runs."""
    order = np.arange(n)
    for place, step in enumerate((uniform(n) * np.arange(n, 0, -1)).astype(int)):
        order[place], order[place + step] = order[place + step], order[place]
    return [fold for fold in np.split(order, np.arange(1, n_folds) * n // n_folds) if len(fold)]
