"""Class labels as numbers from 0, and the way back to the user's labels."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions, Vector
from hdda.conditions import quoted, warn
from hdda.frames.columns import Factor, factorize, level_name
from hdda.frames.foreign import unmasked


@dataclass(frozen=True, eq=False)
class Classes:
    """The classes of a fit: a ``factor`` that holds their levels, and the number of rows in each."""

    factor: Factor
    counts: Positions

    @property
    def levels(self) -> tuple[str, ...]:
        """The classes' names as R prints them."""
        return self.factor.levels

    @property
    def n_classes(self) -> int:
        return len(self.factor.levels)

    @property
    def classes(self) -> pd.Index:
        """The classes as the user gave them."""
        return self.factor.dtype.categories

    @property
    def headings(self) -> pd.Index:
        """The classes as labels of results, reading as R's do: FALSE and TRUE, and 1 for 1.0."""
        classes = self.classes
        if self.factor.kind == "logical":
            return pd.Index(self.levels)
        whole = classes.dtype.kind == "f" and all(k.is_integer() and abs(k) < 2**53 for k in classes.tolist())
        return classes.astype(np.int64) if whole else classes

    def decode(self, codes: Positions, index: pd.Index | None = None) -> pd.Series:
        """Class numbers as a categorical of the user's labels; -1 becomes missing."""
        values = pd.Categorical.from_codes(codes, dtype=self.factor.dtype, validate=False)
        return pd.Series(values, index=index, copy=False)

    def by_class(self, values: Vector | Positions) -> pd.Series:
        """One number for each class."""
        return pd.Series(values, index=self.headings)

    def columns_by_class(self, values: Matrix, index: Any = None) -> pd.DataFrame:
        """A matrix with a column for each class, such as posteriors. The frame takes over ``values``."""
        return pd.DataFrame(values, index=index, columns=self.headings, copy=False)


class Labels(Classes):
    """The classes, with that of each training row."""

    def __init__(self, factor: Factor) -> None:
        super().__init__(factor, factor.counts)

    @cached_property
    def codes(self) -> Positions:
        """Each row's class, from 0; -1 where missing labels were allowed."""
        return self.factor.codes.astype(np.intp)

    def without_rows(self) -> Classes:
        """The part that prediction needs."""
        return Classes(self.factor.without_rows(), self.counts)


def read_labels(y: Any, name: str = "y", *, allow_missing: bool = False) -> Labels:
    """At least two classes, from labels of any type. A level with no rows is dropped with a warning."""
    factor = factorize(y, name)
    missing = len(factor) - factor.counts.sum()
    if missing and not allow_missing:
        raise ValueError(f"{name} has {missing} missing labels: drop those rows, or use a formula")
    present = factor.drop_unused()
    if len(present.levels) < 2:
        found = f"only {quoted(present.levels)}" if present.levels else "none"
        raise ValueError(f"{name} needs at least two classes, but has {found}")
    if len(present.levels) > max(20, len(factor) / 2) and _are_fractions(present.originals):
        raise ValueError(f"{name} holds {len(present.levels)} different fractional numbers, not class labels")
    if present is not factor:
        empty = [level for level, count in zip(factor.levels, factor.counts, strict=True) if not count]
        warn(f"group {empty[0]} is empty" if len(empty) == 1 else f"groups {' '.join(empty)} are empty")
    return Labels(present)


def read_by_class(values: Any, labels: Classes, name: str) -> Vector:
    """One finite number for each class: matched by name for a dict or a labelled Series, else in order."""
    if isinstance(values, pd.Series) and not _is_unlabelled(values, labels):
        values = values.to_dict()
    if isinstance(values, Mapping):
        named = {level_name(key): value for key, value in values.items()}
        if set(named) != set(labels.levels):
            raise ValueError(f"{name} names {quoted(named)}, but the classes are {quoted(labels.levels)}")
        values = [named[level] for level in labels.levels]
    try:
        numbers = np.array(unmasked(values), dtype=np.float64).ravel()
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be numbers, one for each class, not {values!r}") from None
    if len(numbers) != labels.n_classes or not np.isfinite(numbers).all():
        raise ValueError(f"{name} must be {labels.n_classes} finite numbers, for {quoted(labels.levels)}")
    return numbers


def read_prior(prior: Any, labels: Classes, default: Vector | None = None) -> Vector:
    """Class probabilities, read as by `read_by_class`. None gives the ``default``, or the proportions."""
    if prior is None:
        return labels.counts / labels.counts.sum() if default is None else default
    numbers = read_by_class(prior, labels, "prior")
    if (numbers < 0).any() or abs(numbers.sum() - 1) > 1e-5:
        raise ValueError(f"prior must be probabilities that sum to 1, not {numbers.tolist()}")
    return numbers


def _is_unlabelled(values: pd.Series, labels: Classes) -> bool:
    """Whether the index is pandas' default and not the classes 0, 1, ... themselves."""
    return isinstance(values.index, pd.RangeIndex) and set(map(str, values.index)) != set(labels.levels)


def _are_fractions(values: tuple[Any, ...] | None) -> bool:
    return any(isinstance(value, float | np.floating) and not value.is_integer() for value in values or ())
