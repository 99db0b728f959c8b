"""Coefficients and predictions of `glmnet` fits, labelled. What would have one column is a Series."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Array, Positions, Vector
from hdda.frames.rows import RowPositions
from hdda.inputs.labels import Classes
from hdda.printing.lists import format_list
from hdda.printing.numbers import format_numbers
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.glmnet.options import read_lambdas
from hdda.regression.lasso.families import Categorical
from hdda.regression.lasso.path import Predictors


class ByClass(Printable, dict[Any, Any]):
    """A dict with a result for each class, which prints as R's list does."""

    def __str__(self) -> str:
        return format_list({name: str(result) for name, result in self.items()})


def read_s(s: Any) -> tuple[Vector, pd.Index]:
    """Penalties, and R's labels for them."""
    if isinstance(s, Mapping):
        return read_lambdas(list(s.values()), "s"), pd.Index(list(s))
    lambdas = read_lambdas(s, "s")
    return lambdas, pd.Index([f"s={text}" for text in format_numbers(lambdas)])


def coefficient_table(predictors: Predictors, terms: pd.Index, names: pd.Index, sparse: bool) -> Any:
    """The intercept and every feature by solution. The columns of a ``sparse`` table store no zeros."""
    if len(names) == 1:
        return NamedVector(predictors.table(len(terms) - 1)[:, 0], terms, name=names[0], copy=False)
    if not sparse:
        return NamedMatrix(predictors.table(len(terms) - 1), terms, names, copy=False)
    column, columns = np.zeros(len(terms)), {}
    for k, values in enumerate(predictors.coefficients.T):
        column[0], column[1 + predictors.features] = predictors.intercepts[k], values
        columns[k] = pd.arrays.SparseArray(column, fill_value=0.0)
    return pd.DataFrame(columns, terms, copy=False).set_axis(names, axis=1)


def nonzero_positions(
    features: Positions, values: Array, names: pd.Index, width: int
) -> dict[str, Positions]:
    """For each solution, those of ``width`` features whose value is not zero."""
    columns = zip(names, values.T, strict=True)
    return {name: RowPositions(np.sort(features[column != 0]), width) for name, column in columns}


def class_table(
    link: Array, family: Categorical, classes: Classes, index: pd.Index | None, names: pd.Index
) -> pd.Series | pd.DataFrame:
    """The most probable class of each row under each solution; missing for an incomplete row."""
    codes = np.where(np.isnan(link[..., 0]), -1, family.best_class(link))
    if len(names) == 1:
        column = classes.decode(codes[:, 0], index)
        column.name = names[0]
        return column
    columns = {k: classes.decode(column).array for k, column in enumerate(codes.T)}
    return pd.DataFrame(columns, index, copy=False).set_axis(names, axis=1)


def value_table(values: Array, classes: Classes | None, index: pd.Index | None, names: pd.Index) -> Any:
    """Rows by solutions. With several responses: rows by classes, by solutions if there are several."""
    if classes is None or values.shape[2] == 1:
        if len(names) == 1:
            return pd.Series(values[:, 0, 0], index, name=names[0], copy=False)
        return pd.DataFrame(values[..., 0], index, names, copy=False)
    return classes.columns_by_class(values[:, 0], index) if len(names) == 1 else values.transpose(0, 2, 1)
