"""caTools' ``sample.split``."""

from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Positions
from hdda.folds import ranked_split
from hdda.frames.columns import Factor, codes_as_numbers, read_column
from hdda.frames.tables import index_of, is_table
from hdda.inputs.arguments import check_count, check_number
from hdda.inputs.features import check_paired


def sample_split(Y: Any, SplitRatio: float = 2 / 3, group: Any = None) -> Mask:
    """Choose training rows, the same share of each label, as R does after the same seed.

    Parameters
    ----------
    Y : vector
        The labels. If there are more than half as many labels as rows, the split is not stratified.
        Otherwise a row without a label is not chosen.
    SplitRatio : float or int
        The share of the rows or, from 1 up, their number.
    group : vector, optional
        Marks copies of one sample, which are ranked together. As in R, the cut in each label may still fall
        inside one group, and a group with several labels is split once for each.

    Returns
    -------
    ndarray of bool
        True for the training rows: ``d[chosen]`` and ``d[~chosen]``.

    Examples
    --------
    >>> from hdda import set_seed
    >>> set_seed(1)
    >>> sample_split(["a", "a", "b", "b"], 0.5)
    array([ True, False,  True, False])
    """
    if is_table(Y) and np.shape(Y)[1:] != (1,):
        raise TypeError("Y must be the column of labels, not a table, whose columns R would split")
    labels = _in_order_of_appearance(Y, "Y")
    n, size = len(labels), check_number(SplitRatio, "SplitRatio", 0, strict=True)
    if n < 2 or size >= n:
        raise ValueError(f"SplitRatio must leave some of the {n} rows of Y on each side, but is {size:g}")
    if size >= 1:
        check_count(size, "SplitRatio, as a number of rows,")
    if group is None:
        return ranked_split(labels, size)
    check_paired((n, 1), index_of(Y), group, ("Y", "group"))
    groups = _in_order_of_appearance(group, "group")
    return ranked_split(labels, size, np.where(groups < 0, -1 - np.arange(n), groups))


def _in_order_of_appearance(values: Any, name: str) -> Positions:
    column = read_column(values, name)
    codes: Positions = pd.factorize(codes_as_numbers(column.codes) if isinstance(column, Factor) else column)[
        0
    ]
    return codes
