"""Rows that are copies of one another, and so must never be on both sides of a split."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions
from hdda.folds import Folds

MIN_BALANCE = 0.7  # the smallest class over the largest
MIN_COPIES = 5
MIN_COPIED_SHARE = 0.05
FALSE_ALARM_RATE = 1e-3


def find_copies(x: Any, index: pd.Index | None, labels: Positions | None) -> Positions | None:
    """Number the rows from 0 so that a row and its copies agree; None if there are no copies.

    Equal rows of coarse features can be different samples. They count as copies if they have the same index
    label, as in a bootstrap draw, or if they fill up the smaller classes, as after upsampling.
    """
    if not isinstance(x, np.ndarray | pd.DataFrame) or x.ndim != 2:
        return None
    if labels is not None and labels.min() >= 0 and (found := _upsampled(x, labels)) is not None:
        return found
    if index is None or index.is_unique:
        return None
    codes = _equal_rows(pd.factorize(index, use_na_sentinel=False)[0], _columns(x))
    return codes if 0 < codes.max() < len(codes) - 1 else None


def folds_of_originals(
    draw: Callable[[Positions], Folds], x: Matrix, index: pd.Index | None, labels: Positions
) -> Folds:
    """The folds that ``draw`` makes from the classes of the original rows, each joined by its copies."""
    if (copies := find_copies(x, index, labels)) is None:
        return draw(labels)
    originals = np.unique(copies, return_index=True)[1]
    return [np.flatnonzero(np.isin(copies, fold)) for fold in draw(labels[originals])]


def check_new_rows(x: Any, labels: Positions, n_training: int, remedy: str) -> None:
    """Refuse test rows, which follow the first ``n_training``, that are training rows too."""
    if leaked := _count_leaked(x, labels, n_training):
        raise ValueError(
            f"{leaked:,} of the {len(x) - n_training:,} test rows are training rows too, which would flatter "
            f"every rule: {remedy}"
        )


def _count_leaked(x: Any, labels: Positions, n_training: int) -> int:
    """How many later rows repeat one of the first ``n_training``, or 0 if chance can explain them.

    A new sample equals some training row about as often as a training row equals another (Good and Turing).
    """
    codes = _equal_rows(labels, _columns(x))
    counts = np.bincount(codes[:n_training], minlength=len(codes))
    leaked, n_test = np.count_nonzero(counts[codes[n_training:]]), len(codes) - n_training
    repeated = counts[counts > 1].sum()
    if leaked and _upsampled(x, labels) is not None:
        return int(leaked)
    if leaked / n_test <= 2 * repeated / n_training:
        return 0
    measurements = (column for column in _columns(x[:n_training]) if len(pd.unique(column)) == n_training)
    if len(list(islice(measurements, 2))) == 2:
        return int(leaked)
    from scipy.stats import fisher_exact

    # Training rows repeat in pairs, so each counts as half a trial.
    table = [[leaked, n_test - leaked], [repeated // 2, (n_training - repeated) // 2]]
    return int(leaked) if fisher_exact(table, alternative="greater").pvalue < FALSE_ALARM_RATE else 0


def _upsampled(x: Any, labels: Positions) -> Positions | None:
    """The copies, if the classes are of about one size and some has many more equal rows than another.

    Upsampling makes the sizes equal, but a later split does not keep them so. Unequal sizes are weaker
    evidence, so then several rows must repeat, and some feature must be too fine for that to be chance.
    """
    present = np.bincount(labels) > 0
    sizes = np.bincount(labels)[present]
    if sizes.min() < MIN_BALANCE * sizes.max():
        return None
    codes = _equal_rows(labels, _columns(x))
    if len(codes) - (codes.max() + 1) < MIN_COPIES:
        return None
    originals = np.unique(codes, return_index=True)[1]
    distinct = np.bincount(labels[originals])[present]
    copies = sizes - distinct
    enough = max(MIN_COPIES, MIN_COPIED_SHARE * sizes.max(), 5 * copies.min())
    if copies.max() < enough or distinct.min() < MIN_COPIES:
        return None
    if np.ptp(sizes) == 0:
        return codes
    if np.count_nonzero(np.bincount(codes) > 1) < MIN_COPIES:
        return None
    is_fine = any(2 * len(pd.unique(column.take(originals))) > len(originals) for column in _columns(x))
    return codes if is_fine else None


def _equal_rows(first: Positions, columns: Iterable[Any]) -> Positions:
    """Number the distinct rows from 0. A row is dropped from the search as soon as it has no equal."""
    n = len(first)
    rows, codes = np.arange(n), np.zeros(n, dtype=np.intp)
    for column in chain([first], columns):
        values = pd.factorize(column.take(rows), use_na_sentinel=False)[0]
        codes = pd.factorize(codes * n + values)[0]
        shared = np.bincount(codes)[codes] > 1
        rows, codes = rows[shared], codes[shared]
        if not len(rows):
            break
    numbers = np.arange(n)
    numbers[rows] = n + codes
    return np.asarray(pd.factorize(numbers)[0])


def _columns(x: Any) -> Iterator[Any]:
    return (x.iloc[:, j] for j in range(x.shape[1])) if isinstance(x, pd.DataFrame) else iter(x.T)
