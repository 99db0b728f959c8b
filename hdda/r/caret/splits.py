"""caret's splits, folds and resamples. After the same ``set_seed`` they are R's."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda import folds
from hdda._typing import Positions, Vector
from hdda.conditions import quoted, warn
from hdda.formulas.functions.cut import learn_cut
from hdda.frames.collation import sort_text
from hdda.frames.columns import Column, Factor, factorize, read_column
from hdda.frames.rows import RowPositions
from hdda.frames.tables import as_frame, index_of, is_table
from hdda.inputs.arguments import check_count, check_flag, check_number
from hdda.inputs.features import check_paired
from hdda.inputs.labels import read_labels
from hdda.inputs.model_data import read_subjects
from hdda.rng import sample_positions
from hdda.selection.order_statistics import sorted_quantiles

NamedRows = dict[str, RowPositions]


def createDataPartition(
    y: Any, times: int = 1, p: float = 0.5, list: bool = True, groups: int | None = None
) -> Any:
    """Draw training rows, the same share of each class.

    Parameters
    ----------
    y : vector
        Classes, or numbers, which are grouped at their quantiles. As in R, the numbers 0 and 1 make a
        single group: pass ``factor(y)`` to stratify them.
    times : int
        The number of partitions.
    p : float
        The share of the rows, rounded up in each class.
    list : bool
        Whether to return a dict.
    groups : int, optional
        The number of quantiles, counting both extremes, that group a numeric ``y``: by default 5.

    Returns
    -------
    dict of arrays, or array
        Sorted positions from 0, whose negative is the other rows. Without ``list``, one vector of them, or
        a column for each of several partitions.

    Examples
    --------
    >>> from hdda import set_seed
    >>> set_seed(1)
    >>> train = createDataPartition(["a", "a", "a", "a", "b", "b"], list=False)
    >>> train, -train
    (array([0, 2, 4]), array([1, 3, 5]))
    """
    column, share, times = _read_outcome(y), check_number(p, "p", 0, 1), check_count(times, "times")
    as_dict, n = check_flag(list, "list"), len(column)
    if isinstance(column, Factor):
        _warn_of_small_classes(column)
        strata = np.where(column.codes < 0, len(column.levels), column.codes)
    else:
        n_quantiles = min(5, n) if groups is None else max(check_count(groups, "groups"), 2)
        strata = _quantile_groups(column, n_quantiles).codes
    return _resamples([folds.partition_rows(strata, share) for _ in range(times)], n, as_dict)


def createResample(y: Any, times: int = 10, list: bool = True) -> Any:
    """Draw bootstrap samples of the rows.

    Parameters
    ----------
    y : vector
        Only its length counts.
    times : int
        The number of samples.
    list : bool
        Whether to return a dict.

    Returns
    -------
    dict of arrays, or array
        As from `createDataPartition`, with repeats.

    Examples
    --------
    >>> from hdda import set_seed
    >>> set_seed(1)
    >>> createResample(range(6), times=1)
    {'Resample1': array([0, 0, 1, 2, 3, 4])}
    """
    n, as_dict = len(_read_outcome(y)), check_flag(list, "list")
    return _resamples([folds.bootstrap_rows(n) for _ in range(check_count(times, "times"))], n, as_dict)


def createFolds(y: Any, k: int = 10, list: bool = True, returnTrain: bool = False) -> Any:
    """Deal the rows into folds, each class as evenly as it allows.

    Parameters
    ----------
    y : vector
        Classes, or numbers, which are grouped at their quantiles.
    k : int
        The number of folds. With as many as there are rows, each row is a fold.
    list : bool
        Whether to return a dict.
    returnTrain : bool
        Whether the dict holds the rows outside each fold, in place of those inside.

    Returns
    -------
    dict of arrays, or array
        Positions from 0, whose negative is the other rows. Without ``list``, each row's fold, from 1.

    Examples
    --------
    >>> from hdda import set_seed
    >>> set_seed(1)
    >>> createFolds(["a", "a", "a", "a", "b", "b"], k=2)
    {'Fold1': array([0, 1, 4]), 'Fold2': array([2, 3, 5])}
    """
    k, as_dict, training = (
        check_count(k, "k"),
        check_flag(list, "list"),
        check_flag(returnTrain, "returnTrain"),
    )
    ids = folds.stratified_fold_ids(_fold_strata(y, k), k)
    return _named_folds(ids, training) if as_dict else ids


def groupKFold(group: Any, k: int | None = None) -> NamedRows:
    """Draw the training rows of a cross-validation that holds out each subject's rows together.

    Parameters
    ----------
    group : vector
        Each row's subject.
    k : int, optional
        Each subject goes to one of ``k`` folds at random, so some may stay empty, and are left out.
        By default, the number of subjects.

    Returns
    -------
    dict of arrays
        For ``index`` in `trainControl`.

    Examples
    --------
    >>> from hdda import set_seed
    >>> set_seed(1)
    >>> groupKFold(["ann", "ann", "bob", "cy"], k=2)
    {'Fold1': array([2]), 'Fold2': array([0, 1, 3])}
    """
    subjects = read_subjects(group)
    n_subjects = int(subjects.max()) + 1
    k = n_subjects if k is None else check_count(k, "k", 2, n_subjects)
    ids = sample_positions(k, n_subjects, replace=True)
    if np.ptp(ids) == 0:
        raise ValueError(f"all {n_subjects} subjects fell into one fold: draw again, or raise k")
    return _named_folds(ids[subjects], training=True)


def createMultiFolds(y: Any, k: int = 10, times: int = 5) -> NamedRows:
    """Draw the training rows of a repeated cross-validation.

    Parameters
    ----------
    y, k
        As in `createFolds`.
    times : int
        The number of repeats.

    Returns
    -------
    dict of arrays
        The rows outside each fold, as positions from 0.

    Examples
    --------
    >>> list(createMultiFolds(["a", "a", "b", "b"], k=2, times=2))
    ['Fold1.Rep1', 'Fold2.Rep1', 'Fold1.Rep2', 'Fold2.Rep2']
    """
    k = check_count(k, "k")
    strata = _fold_strata(y, k)
    return {
        f"{fold}.{repeat}": rows
        for repeat in numbered_names("Rep", check_count(times, "times"))
        for fold, rows in _named_folds(folds.stratified_fold_ids(strata, k), training=True).items()
    }


@dataclass(frozen=True, eq=False)
class BalancedSample:
    """The features ``x`` and the classes ``y`` that `upSample` and `downSample` return as a list."""

    x: pd.DataFrame
    y: pd.Series


def upSample(x: Any, y: Any, list: bool = False, yname: str = "Class") -> Any:
    """Repeat random rows of the smaller classes, until each is as large as the largest.

    Do it to the training rows alone, after the split: copies on both sides flatter any rule.

    Parameters
    ----------
    x : DataFrame, array or vector
    y : vector
        The classes.
    list : bool
        Whether to return the features and classes apart, as the attributes ``x`` and ``y``.
    yname : str
        The name of the classes' column.

    Returns
    -------
    DataFrame
        The rows class by class, numbered afresh, with the class as the last column.

    Examples
    --------
    >>> upSample({"dose": [1, 2, 9]}, ["low", "low", "high"])["dose"].tolist()
    [9, 9, 1, 2]
    """
    table, classes = _read_sample(x, y, list, yname)
    return _balanced(
        table, classes, folds.upsampled_rows(classes.codes.astype(np.intp)), None if list else yname
    )


def downSample(x: Any, y: Any, list: bool = False, yname: str = "Class") -> Any:
    """Keep random rows of each class, as many as the smallest has.

    Parameters
    ----------
    x, y, list, yname
        As in `upSample`.

    Returns
    -------
    DataFrame
        The rows class by class, numbered afresh, with the class as the last column.

    Examples
    --------
    >>> downSample({"dose": [1, 2, 9]}, ["low", "low", "high"])["Class"].tolist()
    ['high', 'low']
    """
    table, classes = _read_sample(x, y, list, yname)
    return _balanced(
        table, classes, folds.downsampled_rows(classes.codes.astype(np.intp)), None if list else yname
    )


def numbered_names(prefix: str, count: int) -> list[str]:
    """caret's names, such as ``Fold01`` to ``Fold10``."""
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def _read_outcome(y: Any) -> Column:
    column = y if isinstance(y, Factor) else read_column(y, "y")
    if len(column) < 2:
        raise ValueError(f"y must have at least 2 values to split, but has {len(column)}")
    return column


def _warn_of_small_classes(classes: Factor) -> None:
    levels = np.array(classes.levels, dtype=object)
    if len(empty := levels[classes.counts == 0]):
        warn(f"classes with no records are ignored: {quoted(empty)}")
    if len(lone := levels[classes.counts == 1]):
        warn(f"classes with a single record always go to the training rows: {quoted(lone)}")


def _quantile_groups(y: Vector, n_quantiles: int) -> Factor:
    if not np.isfinite(y).all():
        raise ValueError(f"y has missing or infinite values, the first at position {np.isfinite(y).argmin()}")
    breaks = np.unique(sorted_quantiles(np.sort(y), np.linspace(0, 1, n_quantiles)))
    if len(breaks) == 1:
        raise ValueError(f"y has only one value, {breaks[0]:g}, so it cannot be stratified")
    groups = learn_cut(y, breaks, include_lowest=True)(y)
    assert isinstance(groups, Factor)
    return groups


def _fold_strata(y: Any, k: int) -> Positions:
    """Each row's class or quantile group, numbered in the text order of the labels, as R deals them."""
    column = _read_outcome(y)
    if not isinstance(column, Factor):
        column = _quantile_groups(column, min(max(len(column) // k, 2), 5))
    if missing := np.count_nonzero(column.codes < 0):
        raise ValueError(f"y has {missing} missing labels: drop those rows first")
    return column.recode(tuple(sort_text(column.levels)))[0].astype(np.intp)


def _named_folds(ids: Positions, training: bool) -> NamedRows:
    tests = [RowPositions(fold, len(ids)) for fold in folds.folds_from_ids(ids)]
    names = numbered_names("Fold", len(tests))
    return {name: -fold if training else fold for name, fold in zip(names, tests, strict=True)}


def _resamples(draws: list[Positions], n: int, as_dict: bool) -> NamedRows | RowPositions:
    if as_dict:
        names = numbered_names("Resample", len(draws))
        return {name: RowPositions(rows, n) for name, rows in zip(names, draws, strict=True)}
    return RowPositions(draws[0] if len(draws) == 1 else np.column_stack(draws), n)


def _read_sample(x: Any, y: Any, apart: bool, yname: str) -> tuple[pd.DataFrame, Factor]:
    if is_table(x):
        table = as_frame(x, "x")
    elif np.ndim(x) == 2:
        table = pd.DataFrame(x).rename(columns=lambda j: f"V{j + 1}")
    else:
        table = pd.DataFrame({"x": x})
    check_paired(table.shape, index_of(x), y, ("x", "y"))
    classes = factorize(y, "y")
    read_labels(classes.drop_unused())
    if not check_flag(apart, "list") and yname in table.columns:
        raise ValueError(f"x already has a column '{yname}': drop it, or give another yname")
    return table, classes


def _balanced(table: pd.DataFrame, classes: Factor, rows: Positions, yname: str | None) -> Any:
    x, y = table.take(rows).reset_index(drop=True), pd.Series(classes[rows].to_pandas(), name=yname)
    return BalancedSample(x, y) if yname is None else pd.concat([x, y], axis=1)
