"""Resamples of `tune` that keep each subject's rows together."""

from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Positions
from hdda.formulas.parser import parse_formula
from hdda.formulas.syntax import names_in
from hdda.frames.columns import Factor
from hdda.frames.tables import column_names, index_of
from hdda.inputs.features import check_paired
from hdda.inputs.model_data import is_formula, read_subjects
from hdda.inputs.subjects import (
    ASK_FOR_GROUPS,
    REPEATED_MEASURES,
    split_off_column,
    undeclared_subjects,
    with_named_index,
)
from hdda.r.e1071.tune_trials import Sample


def take_subjects(x: Any, y: Any, data: Any, name: str) -> tuple[Any, Any, Any, Any]:
    """The three arguments without the column ``name``, unless the formula names it; then the subjects."""
    table = x if not is_formula(x) else data if y is None else y
    if (index := index_of(table)) is not None and name in index.names:
        return x, y, data, index.get_level_values(name)
    rest, column = split_off_column(table, name, "data" if is_formula(x) else "train_x")
    if not is_formula(x):
        return rest, y, data, column
    if any(name in names_in(side) for side in parse_formula(x) if side is not None):
        return x, y, data, column
    return (x, None, rest, column) if y is None else (x, rest, data, column)


def find_subjects(sample: Sample, groups: Any) -> Positions | None:
    """Each row's subject, from 0, or None if every row is its own."""
    if groups is False:
        return None
    x, index = sample.x, index_of(sample.x)
    if groups is not None:
        check_paired(x.shape, index, groups, ("the data", "groups"))
        return read_subjects(groups)
    if sample.formula is not None:
        left = parse_formula(sample.formula)[0]
        response = set() if left is None else set(names_in(left))
        x = x.loc[:, [name not in response for name in column_names(x)]]
    labels = sample.truth.codes.astype(np.intp) if isinstance(sample.truth, Factor) else None
    table = with_named_index(x) if isinstance(x, pd.DataFrame) else None
    return undeclared_subjects(x, index, table, labels, ASK_FOR_GROUPS, REPEATED_MEASURES)
