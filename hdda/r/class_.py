"""R's class package: ``knn`` and ``knn.cv``."""

# ruff: noqa: E741  (R names an argument l)

from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix
from hdda.classification.neighbours import elect_classes
from hdda.conditions import warn
from hdda.frames.tables import is_table
from hdda.inputs.arguments import check_count, check_flag, check_number
from hdda.inputs.labels import Labels, read_labels
from hdda.inputs.model_data import ModelData, is_formula, model_data


def knn(
    train: Any,
    test: Any,
    cl: Any,
    k: int = 1,
    l: int = 0,
    prob: bool = False,
    use_all: bool = True,
) -> pd.Series:
    """Give each row of ``test`` the commonest class of its nearest rows in ``train``.

    Distances are Euclidean, so scale the columns first if their units differ. Tied votes are broken at
    random, as R breaks them after the same seed.

    Parameters
    ----------
    train, test : DataFrame or array
        Numbers, none missing. Named columns are matched by name.
    cl : vector
        The classes of ``train``.
    k : int
        The number of neighbours. A fraction is cut off, as in ``k=sqrt(n)``.
    l : int
        The fewest votes that decide. With fewer, the class is missing.
    prob : bool
        Put the winning class's share of the votes in the result's ``attrs["prob"]``. It is not the
        probability of any one class.
    use_all : bool
        Whether every row as near as the k-th votes, or just ``k`` rows.

    Returns
    -------
    Series
        Categorical, indexed as ``test``.

    Examples
    --------
    >>> knn([[1, 1], [2, 1], [8, 9]], [[0, 0], [7, 7]], ["low", "low", "high"]).tolist()
    ['low', 'high']
    """
    given = _read_training(train, cl)
    if not is_table(test) and np.ndim(test) < 2:
        test = _as_column(test) if given.blueprint.width == 1 else _as_row(test)
    rows = given.blueprint.encode(test, "test")
    return _classify(given, rows.x, rows.index, k, l, prob, use_all)


def knn_cv(
    train: Any,
    cl: Any,
    k: int = 1,
    l: int = 0,
    prob: bool = False,
    use_all: bool = True,
) -> pd.Series:
    """Classify each row by its nearest other rows: leave-one-out cross-validation of `knn`.

    Parameters
    ----------
    train, cl, k, l, prob, use_all
        As in `knn`.

    Returns
    -------
    Series
        Categorical, indexed as ``train``.

    Examples
    --------
    >>> knn_cv([1, 2, 8, 9], ["low", "low", "high", "high"]).tolist()
    ['low', 'low', 'high', 'high']
    """
    given = _read_training(train, cl)
    return _classify(given, None, given.index, k, l, prob, use_all)


def _as_column(values: Any) -> Any:
    return values.to_frame() if isinstance(values, pd.Series) else np.reshape(values, (-1, 1))


def _as_row(values: Any) -> Any:
    named = isinstance(values, pd.Series) and values.index.inferred_type == "string"
    return values.to_frame().T.infer_objects() if named else np.reshape(values, (1, -1))


def _read_training(train: Any, cl: Any) -> ModelData:
    if is_formula(train):
        raise TypeError("train must be the features, not a formula")
    features = train if is_table(train) or np.ndim(train) != 1 else _as_column(train)
    return model_data(features, cl, names=("train", "cl"))


def _classify(
    given: ModelData,
    queries: Matrix | None,
    index: pd.Index | None,
    k: Any,
    quorum: Any,
    prob: Any,
    use_all: Any,
) -> pd.Series:
    factor = given.as_factor()
    read_labels(factor.drop_unused(), "cl")
    labels, available = Labels(factor), len(factor) - (queries is None)
    k, quorum = int(check_number(k, "k", 1, 2**31)), check_count(quorum, "l", 0)
    with_shares, use_all = check_flag(prob, "prob"), check_flag(use_all, "use_all")
    if quorum > k:
        raise ValueError(f"l must be at most k, but {quorum} votes are asked of {k} neighbours")
    if k > available:
        warn(f"k = {k} exceeds number {available} of patterns")
        k = available
    winners, shares = elect_classes(given.x, labels.codes, labels.n_classes, queries, k, quorum, use_all)
    classes = labels.decode(winners, index)
    if with_shares:
        classes.attrs["prob"] = shares
    return classes
