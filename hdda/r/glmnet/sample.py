"""The data of a call to glmnet, checked."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Vector
from hdda.conditions import quoted, warn
from hdda.inputs.blueprint import Blueprint
from hdda.inputs.labels import Labels, read_labels
from hdda.inputs.model_data import ModelData, Takes, model_data
from hdda.regression.lasso.problem import Problem, make_problem

_FEW = 8
_TAKES = Takes(offset=True, no_features=True, unused_levels=True)


@dataclass(frozen=True)
class Sample:
    """Finite features and a response, which for two classes is the share of the second."""

    x: Matrix
    y: Vector
    weights: Vector
    offset: Vector | None
    labels: Labels | None
    blueprint: Blueprint
    index: pd.Index | None
    intercept: bool
    data: ModelData

    def problem(self) -> Problem:
        """A standardised copy."""
        problem = make_problem(self.x, self.y, self.weights, self.offset, self.intercept)
        if not problem.spread.any():
            raise ValueError("all the columns of x have zero variance")
        return problem


def read_sample(x: Any, y: Any, logistic: bool, intercept: bool, **columns: Any) -> Sample:
    """Read ``(x, y)`` or a formula; ``columns`` are as for `model_data`."""
    given = model_data(x, y, takes=_TAKES, **columns)
    weights = np.ones(len(given.x)) if given.weights is None else given.weights
    labels = None
    if not logistic:
        response = given.numbers()
    elif isinstance(given.response, pd.DataFrame) and given.response.shape[1] == 2:
        shares, totals, classes = given.counts()
        response, weights, labels = shares[:, 1], weights * totals, classes
    else:
        labels = _read_two_classes(given.as_factor(), given.response_name)
        response = labels.codes.astype(float)
    if not weights.any() or not given.blueprint.width:
        raise ValueError("glmnet needs at least one feature, and one row with weight")
    intercept = intercept and given.blueprint.intercept
    return Sample(
        given.x, response, weights, given.offset, labels, given.blueprint, given.index, intercept, given
    )


def _read_two_classes(y: Any, name: str) -> Labels:
    labels = read_labels(y, name)
    if labels.n_classes > 2:
        raise ValueError(f'{name} has more than two classes ({quoted(labels.levels)}) for family="binomial"')
    smallest = labels.counts.argmin()
    if labels.counts[smallest] == 1:
        raise ValueError(f"class '{labels.levels[smallest]}' of {name} has 1 observation; not allowed")
    if labels.counts[smallest] < _FEW:
        warn(f"one multinomial or binomial class has fewer than {_FEW}  observations; dangerous ground")
    return labels
