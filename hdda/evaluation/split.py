"""The data of a study, one resample's view of them, and what a rule makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.mixed import MixedFeatures
from hdda.folds import Resample


@dataclass(frozen=True, eq=False)
class Predictors:
    """The same rows in each form that a rule may want.

    Attributes
    ----------
    x : (n, p) numbers, with factors coded as indicators.
    mixed : the features with their factors and missing values, if they have any.
    table : the features as the user gave them, if a scikit-learn estimator needs them.
    """

    x: Matrix
    mixed: MixedFeatures | None = None
    table: Any = None

    def take(self, rows: Positions) -> "Predictors":
        """A copy of some rows."""
        mixed = None if self.mixed is None else self.mixed.take(rows)
        return Predictors(self.x[rows], mixed, None if self.table is None else self.table.take(rows, axis=0))


@dataclass(frozen=True, eq=False)
class StudyData:
    """All the rows of a study.

    Attributes
    ----------
    response : each row's class, from 0, or its number in a regression.
    classes : the user's label for each class; None in a regression.
    groups : each row's subject, which inner folds keep whole.
    prior : the classes' probabilities, if the rules are not to take them from their training rows.
    weights : each row's weight, for the rules that take one.
    """

    predictors: Predictors
    response: np.ndarray
    classes: np.ndarray | None = None
    groups: Positions | None = None
    prior: Vector | None = None
    weights: Vector | None = None


def present_classes(response: Positions) -> Positions:
    """The classes that have training rows, of which there must be two."""
    present = np.bincount(response).nonzero()[0]
    if len(present) < 2:
        raise ValueError("the training rows hold only one class")
    return present


def among_present(response: Positions, present: Positions) -> Positions:
    """Number the classes without those that have no rows."""
    return np.searchsorted(present, response) if present[-1] >= len(present) else response


@dataclass(frozen=True, eq=False)
class Split:
    """The training rows of one resample: all that a rule may learn from.

    Classes that have no training row are left out of its numbering; ``present`` leads back.
    """

    data: StudyData
    resample: Resample
    seed: tuple[int, ...]

    @classmethod
    def whole(cls, data: StudyData, seed: int) -> "Split":
        """Every row is a training row."""
        return cls(data, Resample(np.empty(0, dtype=np.intp)), (seed,))

    @cached_property
    def rows(self) -> Positions:
        """The positions of the training rows, with repeats in a bootstrap draw."""
        return self.resample.training_rows(len(self.data.response))

    @cached_property
    def response(self) -> np.ndarray:
        """That of the training rows, as the study has it."""
        return self.data.response[self.rows]

    @cached_property
    def present(self) -> Positions:
        """The study's number for each class that has training rows."""
        return present_classes(self.response)

    @cached_property
    def labels(self) -> Positions:
        """The class of each training row, among those present."""
        return among_present(self.response, self.present)

    @property
    def proportions(self) -> Vector:
        """Each present class's share of the training rows."""
        return np.bincount(self.labels) / len(self.labels)

    @property
    def prior(self) -> Vector | None:
        """The study's prior, if it has one, for the classes present."""
        prior = self.data.prior
        return None if prior is None else prior[self.present] / prior[self.present].sum()

    @cached_property
    def training(self) -> ClassStatistics:
        """The training set, whose moments, Gram matrix and rankings the rules share."""
        x, groups, rows = self.data.predictors.x, self.data.groups, self.rows
        labels = np.full(len(x), -1)
        labels[rows] = self.labels
        if self.resample.training is None or np.count_nonzero(labels >= 0) == len(rows):
            return ClassStatistics(x, labels, len(self.present), groups)
        # Copies of a row are one subject, or an inner fold would be tested on its own training rows.
        return ClassStatistics(
            x[rows], self.labels, len(self.present), rows if groups is None else groups[rows]
        )

    def generator(self) -> np.random.Generator:
        """The same fresh stream for each rule, so that none depends on which others are run."""
        return np.random.default_rng(self.seed)


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a rule says of some rows. A rule that fits a path has an axis of settings after the rows.

    Attributes
    ----------
    values : (n, ...) classes, or numbers in a regression.
    scores : (n, ..., K), higher for a likelier class, if the rule has any.
    are_posteriors : the scores are the logarithms of the classes' probabilities.
    """

    values: np.ndarray
    scores: Array | None = None
    are_posteriors: bool = False

    @classmethod
    def join(cls, parts: Sequence["Predictions"]) -> "Predictions":
        """The rows of each part in turn."""
        scores = [part.scores for part in parts if part.scores is not None]
        return cls(
            np.concatenate([part.values for part in parts]),
            np.concatenate(scores) if len(scores) == len(parts) else None,
            all(part.are_posteriors for part in parts),
        )


class FittedRule(Protocol):
    """A trained rule, which numbers the classes as its split does."""

    @property
    def n_features(self) -> Any: ...

    def predict(self, predictors: Predictors, /) -> Predictions: ...


class Rule(Protocol):
    """A way to learn from a split. All its preprocessing, selection and tuning happen inside ``fit``."""

    @property
    def takes_missing(self) -> bool: ...

    def fit(self, split: Split, /) -> FittedRule: ...
