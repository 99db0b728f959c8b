"""Rows that are copies of one another, and so must never be on both sides of a split."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import pdtrc

from hdda._typing import Mask, Matrix, Positions
from hdda.folds import Folds

MIN_BALANCE = 0.7  # the smallest class over the largest
MIN_COPIES = 5
MIN_COPIED_SHARE = 0.05
FALSE_ALARM_RATE = 1e-3
MIN_EXCESS = 3  # how many times what chance gives
MIN_DISTINCT_SHARE = 0.75  # of the values of a feature that seldom ties


def find_copies(x: Any, index: pd.Index | None, labels: Positions | None) -> Positions | None:
    """Number the rows from 0 so that a row and its copies agree; None if there are no copies.

    Equal rows of coarse features can be different samples. They count as copies if they have the same index
    label, as in a bootstrap draw, or if they fill up the smaller classes, as after upsampling. The rows
    of a table of counts, each repeated as often as it was seen, are different samples.
    """
    if not isinstance(x, np.ndarray | pd.DataFrame) or x.ndim != 2 or _first_column_is_distinct(x):
        return None
    if labels is not None and labels.min() >= 0 and (found := _upsampled(x, labels)) is not None:
        return found
    if index is None or index.is_unique:
        return None
    names = pd.factorize(index, use_na_sentinel=False)[0]
    codes = _equal_rows(names, _columns(x))
    if not 0 < codes.max() < len(codes) - 1:
        return None
    return None if _agree_by_chance(x, names, codes) or _is_table_of_counts(x, codes, labels) else codes


def differ_elsewhere(table: pd.DataFrame, copies: Positions) -> bool:
    """Whether most supposed copies differ in two columns of their whole table. One may number the rows."""
    original = np.unique(copies, return_index=True)[1][copies]
    later = np.flatnonzero(original != np.arange(len(copies)))
    texts = (column.astype(str) if column.dtype == object else column for column in _columns(table))
    columns = (pd.factorize(column)[0] for column in texts)
    differing = (True for codes in columns if np.mean(codes[later] != codes[original[later]]) > 0.5)
    return len(list(islice(differing, 2))) == 2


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
    enough = max(MIN_COPIED_SHARE * sizes.max(), MIN_COPIES * (copies.min() + 1))
    if copies.max() < enough or distinct.min() < MIN_COPIES:
        return None
    most, fewest = (labels == k for k in np.flatnonzero(present)[[copies.argmax(), copies.argmin()]])
    if _tie_by_chance(x, codes, most, fewest):
        return None
    if np.ptp(sizes) == 0:
        return codes
    if np.count_nonzero(np.bincount(codes) > 1) < MIN_COPIES:
        return None
    return codes if any(_are_fine(x, originals)) else None


def _are_fine(x: Any, rows: Positions) -> Iterator[bool]:
    """For each feature, whether it has a value for every two of these rows."""
    return (2 * len(pd.unique(column.take(rows))) > len(rows) for column in _columns(x))


def _pairs(codes: Positions) -> float:
    """The number of pairs with the same code."""
    sizes = np.bincount(codes).astype(float)
    return float(sizes @ (sizes - 1) / 2)


def _tie_by_chance(x: Any, codes: Positions, most: Mask, fewest: Mask) -> bool:
    """Whether rounding explains the equal rows of the class that has most, as it does in a tight class.

    It does not if a feature seldom ties in the class that has fewest, or if whole rows agree far more
    often than their features would independently.
    """
    rows, others = np.flatnonzero(most), np.flatnonzero(fewest)
    every_pair = len(rows) * (len(rows) - 1) / 2
    observed, expected = _pairs(codes[rows]), every_pair
    for column in _columns(x):
        expected *= _pairs(pd.factorize(column.take(rows), use_na_sentinel=False)[0]) / every_pair
        is_distinct = len(pd.unique(column.take(others))) >= MIN_DISTINCT_SHARE * len(others)
        if is_distinct or observed > MIN_EXCESS * expected:
            return False
    return True


def _agree_by_chance(x: Any, names: Positions, codes: Positions) -> bool:
    """Whether rows with one index label are equal no more often than any two, as in two stacked tables."""
    named, equal, n = _pairs(names), _pairs(codes), len(codes)
    if equal == named:
        return False
    chance = (_pairs(_equal_rows(np.zeros(n, np.intp), _columns(x))) - equal) / (n * (n - 1) / 2 - named)
    return bool(pdtrc(equal - 1, named * chance) > FALSE_ALARM_RATE)


def _is_table_of_counts(x: Any, codes: Positions, labels: Positions | None) -> bool:
    """Whether coarse rows of one class repeat far less evenly than resampling would make them.

    The counts of a resample have a variance of at most their mean. One feature may be the count itself.
    """
    _, originals, counts = np.unique(codes, return_index=True, return_counts=True)
    classes = np.zeros_like(originals) if labels is None else pd.factorize(labels[originals])[0]
    means = (np.bincount(classes, counts) / np.bincount(classes))[classes]
    if np.sum((counts - means) ** 2 / means) <= MIN_EXCESS * len(counts):
        return False
    return len(list(islice(filter(None, _are_fine(x, originals)), 2))) < 2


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


def _first_column_is_distinct(x: Any) -> bool:
    """Most measured data show by one sort that they have no copies."""
    first = np.asarray(next(_columns(x), ()))
    if first.dtype.kind != "f":
        return False
    ordered = np.sort(first)
    return bool((ordered[1:] > ordered[:-1]).all())


def _columns(x: Any) -> Iterator[Any]:
    return (x.iloc[:, j] for j in range(x.shape[1])) if isinstance(x, pd.DataFrame) else iter(x.T)
