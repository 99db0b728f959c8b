"""The data of a comparison, and one fold's view of them."""

import sys
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hdda._typing import Matrix, Positions
from hdda.classification.class_statistics import ClassStatistics, labels_without
from hdda.folds import training_rows


@dataclass(frozen=True, eq=False)
class Mixed:
    """Features before factors are coded as numbers, for the rules that treat factors as such.

    Attributes
    ----------
    values : (n, m) numbers, or a factor's level from 0; NaN where missing.
    n_levels : (m,) each factor's number of levels, and 0 for numbers.
    """

    values: Matrix
    n_levels: Positions


@dataclass(frozen=True, eq=False)
class Rows:
    """The same rows in each form that a rule may want.

    Attributes
    ----------
    x : (n, p) numbers, with factors coded as indicators.
    mixed : the features with their factors and missing values, if they have any.
    table : the features as the user gave them, if a scikit-learn estimator needs them.
    """

    x: Matrix
    mixed: Mixed | None = None
    table: Any = None

    def take(self, rows: Positions) -> "Rows":
        """A copy of some rows."""
        mixed = self.mixed and Mixed(self.mixed.values[rows], self.mixed.n_levels)
        return Rows(self.x[rows], mixed, None if self.table is None else self.table.take(rows, axis=0))


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows and their classes; ``classes`` holds the user's label for each class number."""

    rows: Rows
    labels: Positions
    classes: np.ndarray

    def __sizeof__(self) -> int:
        # Dask decides by size what to send to its workers once.
        return sys.getsizeof(self.labels) + self.rows.x.nbytes


@dataclass(frozen=True, eq=False)
class Split:
    """A sample less the rows in ``held_out``: all that a rule may learn from.

    Classes that have no training row are left out of its numbering; ``present`` leads back.
    """

    sample: Sample
    held_out: Positions
    seed: tuple[int, ...]

    @cached_property
    def kept(self) -> Positions:
        """The positions of the training rows."""
        return training_rows(self.held_out, len(self.sample.labels))

    @cached_property
    def _renumbering(self) -> tuple[Positions, Positions]:
        labels, present = labels_without(self.sample.labels, self.held_out)
        if len(present) < 2:
            raise ValueError("the training rows hold only one class")
        return labels, present

    @property
    def labels(self) -> Positions:
        """The class of every row of the sample among those present, and -1 where it is held out."""
        return self._renumbering[0]

    @property
    def present(self) -> Positions:
        """The sample's number for each class that has training rows."""
        return self._renumbering[1]

    @cached_property
    def training(self) -> ClassStatistics:
        """The training set, whose moments, Gram matrix and rankings the rules share."""
        return ClassStatistics(self.sample.rows.x, self.labels, len(self.present))

    def generator(self) -> np.random.Generator:
        """The same fresh stream for each rule, so that none depends on which others are run."""
        return np.random.default_rng(self.seed)
