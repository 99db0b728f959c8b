"""What the naive Bayes fits of e1071 and of naivebayes share: their input, and their tables by feature."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from hdda._typing import Mask
from hdda.classification.bayes.floors import Floors
from hdda.classification.bayes.rule import NaiveBayes
from hdda.classification.moments import ClassMoments
from hdda.conditions import quoted, warn
from hdda.inputs.arguments import check_number
from hdda.inputs.blueprint import compound_terms
from hdda.inputs.labels import Classes, Labels, read_labels
from hdda.inputs.model_data import ModelData, Takes, is_formula, model_data
from hdda.inputs.variables import Variables
from hdda.printing.printable import Printable

# A threshold of 0 stands for this, whose logarithm and reciprocal are finite.
_LEAST_THRESHOLD = 1e-300
MIXED = Takes(factors=True, missing=True, unused_levels=True)


def read_bayes_data(x: Any, y: Any, takes: Takes = MIXED, **options: Any) -> tuple[ModelData, Labels]:
    """Read the arguments of `model_data`. Values may be missing, and each term is one feature."""
    if x is not None and not is_formula(x) and options["na_action"] != "na.pass":
        raise TypeError("na_action goes with a formula, but x is not one")
    given = model_data(x, y, takes=takes, **options)
    encoding = given.blueprint.encoding
    if encoding is not None and (compound := compound_terms(encoding)):
        raise ValueError(f"naive Bayes cannot handle interaction terms or a matrix: {quoted(compound)}")
    factor = given.as_factor()
    given.warn_of_lost_classes(factor.levels)
    return given, read_labels(factor, given.response_name, allow_missing=True)


def read_floors(threshold: Any, eps: Any) -> Floors:
    """Check these arguments of ``predict``."""
    return Floors(
        None if threshold is None else max(check_number(threshold, "threshold", 0, 1), _LEAST_THRESHOLD),
        None if eps is None else check_number(eps, "eps", 0),
    )


def check_estimable(
    rule: NaiveBayes,
    moments: ClassMoments,
    least: int,
    labels: Labels,
    variables: Variables,
    advice: str = "",
) -> None:
    """Name the first class with under ``least`` values of a continuous feature that another class has."""

    def lacking(too_few: Mask, kind: Mask) -> str:
        k = too_few.any(axis=1).argmax()
        features = quoted(variables.names[j] for j in np.flatnonzero(kind)[too_few[k]])
        return f"class '{labels.levels[k]}' has too few values of {features}"

    too_few = (moments.counts < least) & moments.counts.any(axis=0)
    too_few = too_few if rule.is_count is None else too_few & ~rule.is_count
    if too_few.any():
        raise ValueError(f"{lacking(too_few, rule.is_numeric)}: it needs two{advice}")
    if rule.categorical is not None and not rule.categorical.laplace:
        observed = rule.categorical.observed.T
        unobserved = (observed == 0) & observed.any(axis=0)
        if unobserved.any():
            warn(f"{lacking(unobserved, ~rule.is_numeric)}: a class with none gets the overall frequencies")


@dataclass(frozen=True, eq=False)
class FeatureTables(Printable, Mapping[str, Any]):
    """Each feature's table by name, made when it is asked for. A subclass lays them out in ``_table``."""

    _rule: NaiveBayes
    _classes: Classes
    _variables: Variables

    __repr__ = Printable.__repr__

    def __getitem__(self, name: Any) -> Any:
        return self._table(self._positions[str(name)])

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def _table(self, feature: int) -> Any:
        raise NotImplementedError

    @cached_property
    def _positions(self) -> dict[str, int]:
        positions: dict[str, int] = {}
        for j, name in enumerate(self._variables.names):
            positions.setdefault(name, j)
        return positions

    @cached_property
    def _parts(self) -> list[tuple[Any, int]]:
        """For each feature, the part of the rule that holds it, and its position there."""
        rule = self._rule
        kinds = np.where(rule.is_numeric, 1 if rule.continuous else 2, 0)
        if rule.is_count is not None:
            kinds[rule.is_numeric] += rule.is_count
        places = np.choose(kinds, [np.cumsum(kinds == kind) - 1 for kind in range(3)])
        parts = rule.categorical, rule.continuous, rule.counts
        return [(parts[kind], place) for kind, place in zip(kinds.tolist(), places.tolist(), strict=True)]
