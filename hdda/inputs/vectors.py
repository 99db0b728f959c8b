"""A user's vector of statistics or of tuning constants, as checked numbers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Positions, Vector
from hdda.conditions import quoted
from hdda.frames.columns import Factor, codes_as_numbers, read_column
from hdda.inputs.features import LARGEST_VALUE


def read_numbers(values: Any, name: str, low: float = -np.inf, high: float = np.inf) -> Vector:
    """One or more numbers from ``low`` to ``high``, none missing, in an array of their own."""
    numbers = read_column([values] if np.isscalar(values) else values, name)
    if isinstance(numbers, Factor):
        raise TypeError(f"{name} must be numbers, not {numbers.kind} values")
    if len(numbers) == 0:
        raise ValueError(f"{name} is empty")
    least, greatest = numbers.min(), numbers.max()
    if np.isnan(least):
        raise ValueError(f"{name} has missing values, the first at position {np.isnan(numbers).argmax()}")
    if least < low or greatest > high:
        stray = least if least < low else greatest
        raise ValueError(f"{name} must all be in the range {low:g} to {high:g}, but holds {stray:g}")
    return numbers.copy()


def read_reals(values: Any, name: str, noun: str = "numbers") -> Vector:
    """Numbers, NaN where missing; perhaps a view. Logical values count as 0 and 1."""
    column = values if isinstance(values, Factor) else read_column(values, name)
    if isinstance(column, Factor) and column.kind != "logical":
        raise TypeError(
            f"{name} must be {noun}, not {column.kind} values such as {quoted(column.levels, most=3)}"
        )
    return codes_as_numbers(column.codes) if isinstance(column, Factor) else column


def read_finite(values: Any, name: str) -> Vector:
    """A copy of a vector of numbers that can be squared. Logical values count as 0 and 1."""
    return read_numbers(read_reals(values, name), name, -LARGEST_VALUE, LARGEST_VALUE)


def labelled(values: Vector, index: pd.Index | None) -> Vector | pd.Series:
    """One result for each of the user's values: a Series if those had an ``index``."""
    return values if index is None else pd.Series(values, index=index, copy=False)


def read_positions(values: Any, name: str, n: int) -> Positions:
    """One or more different positions from 0 to ``n - 1``."""
    numbers = read_numbers(values, f"{name}, which counts from 0,", 0, n - 1)
    positions = numbers.astype(np.intp)
    if (positions != numbers).any() or len(np.unique(positions)) < len(positions):
        raise ValueError(f"{name} must be whole numbers, none repeated")
    return positions


def read_folds(folds: Any, n: int) -> list[Positions]:
    """A list or dict of the positions that each fold tests."""
    listed = list(folds.values() if isinstance(folds, Mapping) else folds if np.iterable(folds) else ())
    if not listed or any(np.ndim(fold) != 1 for fold in listed):
        raise TypeError("folds must be a list of arrays, each holding the positions that one fold tests")
    return [read_positions(fold, f"fold {number} of folds", n) for number, fold in enumerate(listed, 1)]


def read_partition(folds: Any, n: int, name: str) -> list[Positions]:
    """Two or more folds, which test every row once."""
    tested = read_folds(folds, n)
    if len(tested) < 2 or not np.array_equal(np.sort(np.concatenate(tested)), np.arange(n)):
        raise ValueError(f"{name} must be two or more arrays that hold each position from 0 to {n - 1} once")
    return tested
