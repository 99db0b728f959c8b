"""The data of a call to glmnet, checked."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Vector
from hdda.conditions import quoted, warn
from hdda.inputs.arguments import match_arg
from hdda.inputs.features import check_paired, read_features
from hdda.inputs.labels import Classes, Labels
from hdda.inputs.model_data import ModelData, Takes, is_formula, model_data
from hdda.regression.lasso.families import FAMILIES, Binomial, Categorical, Family, Multinomial, Poisson
from hdda.regression.lasso.problem import LassoProblem, make_problem

_FEW = 8
_TAKES = Takes(sparse=True, offset=True, no_features=True, unused_levels=True)


@dataclass(frozen=True)
class Sample:
    """Finite features, and a response and offset with a column for each of the family's responses."""

    data: ModelData
    family: Family
    y: Matrix
    weights: Vector
    offset: Matrix | None
    classes: Classes | None
    intercept: bool

    @property
    def has_labels(self) -> bool:
        """Whether each row has one class, and not a number or counts."""
        return self.classes is not None and not isinstance(self.data.response, pd.DataFrame)

    def problem(self) -> LassoProblem:
        """A standardised copy."""
        problem = make_problem(self.data.x, self.y, self.weights, self.offset, self.intercept)
        if not problem.spread.any():
            raise ValueError("all the columns of x have zero variance")
        return problem


def read_family(family: Any) -> Family:
    """One of glmnet's families, by name."""
    name = match_arg(family, (*FAMILIES, "cox", "mgaussian"), "family") if isinstance(family, str) else None
    if name not in FAMILIES:
        raise ValueError(
            f"family must be the text {quoted(FAMILIES)}; {name or 'an object'} is not supported"
        )
    return FAMILIES[name]


def read_sample(x: Any, y: Any, family: Family, intercept: bool, offset: Any = None, **rows: Any) -> Sample:
    """Read ``(x, y)`` or a formula; ``rows`` are as for `model_data`."""
    by_class = isinstance(family, Multinomial)
    data = model_data(x, y, takes=_TAKES, offset=None if by_class else offset, **rows)
    weights = np.ones(len(data)) if data.weights is None else data.weights
    classes = None
    if isinstance(family, Categorical):
        response, totals, labels = _read_classes(data, family)
        weights, classes = weights * totals, labels.without_rows()
    else:
        response = check_response(data.numbers(), family, data.response_name)[:, None]
    if not weights.any() or not data.blueprint.width:
        raise ValueError("glmnet needs at least one feature, and one row with weight")
    offsets = None if data.offset is None else data.offset[:, None]
    if by_class and classes:
        if offsets is not None or (offset is not None and is_formula(x)):
            raise ValueError("a multinomial offset has a column for each class, and goes with (x, y)")
        if not (totals := weights @ response).all():
            raise ValueError(f"class '{classes.levels[totals.argmin()]}' has no row with weight")
        if offset is not None:
            check_paired(np.shape(x), None, offset, ("x", "offset"))
            offsets = read_class_offsets(offset, classes, "offset")
            offsets = offsets if data.kept is None else offsets[data.kept]
    return Sample(data, family, response, weights, offsets, classes, intercept and data.blueprint.intercept)


def check_response(y: Vector, family: Family, name: str) -> Vector:
    """Refuse numbers that the family cannot have."""
    if isinstance(family, Poisson) and y.min() < 0:
        raise ValueError(f'{name} has negative values, which family="poisson" does not permit')
    return y


def read_class_offsets(offset: Any, classes: Classes, name: str) -> Matrix:
    """A column for each class."""
    table = read_features(offset, name)
    if table.values.shape[1] != classes.n_classes:
        raise ValueError(f"{name} needs a column for each of the {classes.n_classes} classes")
    return in_class_order(table.values, () if table.columns is None else table.columns, classes.levels)


def in_class_order(values: Matrix, names: Iterable[Any], levels: Sequence[str]) -> Matrix:
    """The columns in the order of ``levels`` if those are their ``names``, and otherwise as they are."""
    given = [str(name) for name in names]
    by_name = len(given) > 0 and sorted(given) == sorted(levels)
    return values[:, [given.index(level) for level in levels]] if by_name else values


def _read_classes(data: ModelData, family: Family) -> tuple[Matrix, Vector, Labels]:
    """The family's columns of proportions, each row's total count, and the classes."""
    name, is_counts = data.response_name, isinstance(data.response, pd.DataFrame)
    if is_counts:
        proportions, totals, labels = data.counts()
    else:
        labels, totals = data.labels, np.ones(len(data))
    if isinstance(family, Binomial) and labels.n_classes > 2:
        raise ValueError(
            f'{name} has more than two classes ({quoted(labels.levels)}): use family="multinomial"'
        )
    if not is_counts:
        smallest = labels.counts.argmin()
        if labels.counts[smallest] == 1:
            raise ValueError(f"class '{labels.levels[smallest]}' of {name} has 1 observation; not allowed")
        if labels.counts[smallest] < _FEW:
            warn(f"one multinomial or binomial class has fewer than {_FEW}  observations; dangerous ground")
        proportions = np.eye(labels.n_classes)[labels.codes]
    return proportions[:, 1:] if isinstance(family, Binomial) else proportions, totals, labels
