"""The rows that `train` hands to a method, in each form that one may want."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda import folds
from hdda._typing import Matrix, Positions, Vector
from hdda.classification.mixed import MixedFeatures
from hdda.evaluation.preprocessing import Recipe
from hdda.evaluation.split import Predictors, Split, StudyData, among_present, present_classes
from hdda.formulas.syntax import names_in
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.blueprint import Rows
from hdda.inputs.features import find_columns
from hdda.inputs.labels import Classes
from hdda.inputs.model_data import ModelData
from hdda.inputs.variables import Variables
from hdda.io.names import make_unique
from hdda.r.caret.preprocess import PreProcess, learn_steps, transformed_variables


@dataclass(frozen=True, eq=False)
class Features:
    """A formula's model matrix, or the columns of ``x`` with their factors.

    ``given`` is the user's own table or array, kept for a scikit-learn estimator until it is preprocessed.
    """

    mixed: MixedFeatures
    variables: Variables
    given: Any = None

    @classmethod
    def of(cls, rows: Rows, given: Any = None) -> "Features":
        """From encoded rows. A missing value stays in its own column, where it can be imputed."""
        blueprint, frame = rows.blueprint, rows.frame
        if frame is not None:
            x = frame.matrix()[:, int(blueprint.intercept) :] if np.isnan(rows.x.sum()) else rows.x
            return cls(MixedFeatures.of_numbers(x), Variables(blueprint.width, blueprint.columns))
        variables = blueprint.variables
        if given is not None and (variables.labels is None or not is_table(given)):
            given = None if variables.factors or variables.labels is not None else rows.x
        elif given is not None:
            given = as_frame(given, rows.name)
            positions = find_columns(variables.labels, given, rows.name)
            given = given if positions is None else given.iloc[:, positions]
        return cls(rows.mixed, variables, given)

    def __len__(self) -> int:
        return len(self.mixed.numbers)

    def take(self, rows: Positions) -> "Features":
        given = None if self.given is None else self.given.take(rows, axis=0)
        return Features(self.mixed.take(rows), self.variables, given)

    def complete_rows(self) -> Positions:
        return np.flatnonzero(~np.isnan(self.x.sum(axis=1)))

    def preprocessed(self, steps: PreProcess | None, numbers: Matrix | None = None) -> "Features":
        """After the steps, whose result may be known already as ``numbers``."""
        if steps is None:
            return self
        variables = transformed_variables(steps)
        numbers = steps._learnt.apply(self.mixed.numbers) if numbers is None else numbers
        return Features(replace(self.mixed, numbers=numbers, is_numeric=variables.is_numeric), variables)

    @cached_property
    def x(self) -> Matrix:
        """The numbers, and then the factors as indicators."""
        return self.mixed.with_indicators()

    @cached_property
    def matrix(self) -> pd.DataFrame:
        """`x`, with its names."""
        variables = self.variables
        if variables.factors:
            return pd.DataFrame(self.x, columns=variables.indicator_names, copy=False)
        names = variables.names if variables.labels is None else variables.labels
        return pd.DataFrame(self.x, columns=names, copy=False)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The columns in their order, with factors as factors, and no name repeated."""
        variables = self.variables
        if not variables.factors:
            matrix = self.matrix
            return (
                matrix if matrix.columns.is_unique else matrix.set_axis(make_unique(variables.names), axis=1)
            )
        columns: dict[int, Any] = dict(
            zip(np.flatnonzero(variables.is_numeric), self.mixed.numbers.T, strict=True)
        )
        for (j, factor), codes in zip(variables.factors.items(), self.mixed.codes, strict=True):
            columns[j] = pd.Categorical.from_codes(codes, dtype=factor.dtype)
        return pd.DataFrame(dict(sorted(columns.items()))).set_axis(make_unique(variables.names), axis=1)

    def predictors(self, with_table: bool = False) -> Predictors:
        """As the registry's rules, or ``with_table`` an estimator, take them."""
        if with_table:
            return Predictors(self.x, None, self.table if self.given is None else self.given)
        is_plain = not self.variables.factors and not np.isnan(self.x.sum())
        return Predictors(self.x, None if is_plain else self.mixed)


@dataclass(frozen=True, eq=False)
class Sample:
    """Training rows.

    Attributes
    ----------
    response : each row's class, from 0, or its number if ``classes`` is None.
    rows : each row's position among those given to `train`.
    seed : for the rules that draw from NumPy.
    steps : the preprocessing that was learnt from these rows, and has been applied to them.
    shared : what a method has worked out from these rows, and can use for its other settings.
    """

    features: Features
    response: np.ndarray
    classes: Classes | None
    weights: Vector | None
    rows: Positions
    seed: int = 0
    steps: PreProcess | None = None
    shared: dict[str, Any] = field(default_factory=dict, init=False)

    def take(self, rows: Positions) -> "Sample":
        weights = None if self.weights is None else self.weights[rows]
        return Sample(self.features.take(rows), self.response[rows], self.classes, weights, self.rows[rows])

    def prepared(
        self, sampling: str | None, recipe: Recipe | None, seed: int, quiet: bool = True
    ) -> "Sample":
        """Balance the classes by draws from R's stream, and then preprocess."""
        sample = self
        if sampling is not None:
            balance = folds.upsampled_rows if sampling == "up" else folds.downsampled_rows
            sample = self.take(balance(self.response))
        if recipe is None:
            return replace(sample, seed=seed)
        features = sample.features
        steps, numbers = learn_steps(features.mixed.numbers, features.variables, recipe, quiet=quiet)
        if not numbers.shape[1] and not features.variables.factors:
            raise ValueError("preProcess has removed every feature")
        return replace(sample, features=features.preprocessed(steps, numbers), seed=seed, steps=steps)

    @cached_property
    def present(self) -> Positions:
        """The classes that have rows."""
        return present_classes(self.response)

    @property
    def labels(self) -> Positions:
        """The class of each row, among those present."""
        return among_present(self.response, self.present)

    @cached_property
    def split(self) -> Split:
        """As the registry's rules take the rows. Every setting shares its statistics."""
        # Copies of a row are one subject, or a rule that tunes itself would be tested on its training rows.
        has_copies = np.bincount(self.rows).max() > 1
        classes = None if self.classes is None else self.classes.classes.to_numpy()
        groups = self.rows if has_copies else None
        data = StudyData(self.features.predictors(), self.response, classes, groups, weights=self.weights)
        return Split.whole(data, self.seed)

    @cached_property
    def y(self) -> Any:
        """The response as a fitting function takes it: numbers, or a factor of the classes present."""
        if self.classes is None:
            return self.response
        factor = replace(self.classes.factor, codes=self.response.astype(np.int32))
        return factor.with_levels(self.present).to_pandas()


def predictor_names(data: ModelData) -> list[str]:
    """The variables on the right of the formula, or the columns of ``x``."""
    if data.frame is None:
        return data.blueprint.variables.names
    terms = data.frame.encoding.terms
    used = (terms.variables[i] for members in terms.members for i in members)
    return list(dict.fromkeys(name for node in used for name in names_in(node)))


def predictor_table(data: ModelData, features: Features) -> pd.DataFrame:
    """Those variables in the training rows, before any coding or preprocessing."""
    frame = data.frame
    if frame is None:
        return features.table if data.index is None else features.table.set_axis(data.index)
    table = frame.data.loc[:, frame.data.columns.astype(str).isin(predictor_names(data))]
    place = {name: j for j, name in enumerate(predictor_names(data))}
    table = table.iloc[:, np.argsort([place[str(name)] for name in table.columns])]
    return table if frame.rows is None else table.iloc[frame.rows]
