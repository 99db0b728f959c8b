"""What an expression evaluates to, and R's conversions between these kinds.

Numbers are float64 vectors, of length 1 for a scalar. Text and logicals are kinds of `Factor`.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from hdda._typing import Array, Codes, Mask, Matrix, Positions, Vector
from hdda.formulas.contrasts import Coding
from hdda.frames.collation import sort_text
from hdda.frames.columns import Factor, factorize
from hdda.frames.dates import Times

MAX_SEQUENCE = 10_000_000
MAX_CELLS = 2**30


@dataclass(frozen=True, eq=False)
class Columns:
    """A numeric matrix, such as ``poly`` or ``cbind`` makes, with its columns' names."""

    values: Matrix
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Positions | Mask | slice) -> Columns:
        return Columns(self.values[rows], self.names)


@dataclass(frozen=True)
class ContrastedFactor(Factor):
    """A factor that R's ``C`` has given its contrasts."""

    contrast: object = None


Variable: TypeAlias = Vector | Factor | Columns
Value: TypeAlias = Variable | Times | Coding | None


def check_size(rows: int, columns: int) -> None:
    """Refuse a matrix of more than `MAX_CELLS` values, before it is allocated."""
    if rows * columns > MAX_CELLS:
        raise ValueError(
            f"the formula needs a {rows:,} x {columns:,} matrix; the limit is {MAX_CELLS:,} values"
        )


def logical(truth: Mask, missing: Mask | bool = False) -> Factor:
    """Make a logical vector."""
    if truth.ndim != 1:
        raise TypeError("a matrix cannot be compared; choose a column with [, j]")
    codes = np.where(missing, np.int32(-1), truth)
    return Factor(codes, ("FALSE", "TRUE"), "logical", originals=(False, True))


def text(codes: Codes, labels: Sequence[str]) -> Factor:
    """Make a text vector from positions among labels, which may repeat and be in any order."""
    levels = tuple(sort_text(set(labels)))
    return Factor(Factor(codes, tuple(labels)).recode(levels)[0], levels, "text")


def constant(value: float | str | bool | None) -> Value:
    """Make the value of a literal."""
    if isinstance(value, bool):
        return logical(np.array([value]))
    if isinstance(value, str):
        return text(np.zeros(1, dtype=np.int32), [value])
    return None if value is None else np.array([value])


def has_labels(value: Value) -> bool:
    """Tell whether a value is text or a factor, which arithmetic cannot use."""
    return isinstance(value, Factor) and value.kind != "logical"


def is_logical(value: Value) -> bool:
    """Tell whether a value is TRUE and FALSE."""
    return isinstance(value, Factor) and value.kind == "logical"


def per_level(factor: Factor, values: Any) -> Vector:
    """Give each row its level's number, or NaN where it has no level."""
    return np.append(np.asarray(values, dtype=float), np.nan)[factor.codes]


def numbers(value: Value) -> Array:
    """Read a value as a vector or matrix of numbers; TRUE is 1 and FALSE is 0."""
    if isinstance(value, np.ndarray):
        return value
    if isinstance(value, Columns | Times):
        return value.values
    if isinstance(value, Factor) and value.kind == "logical":
        return per_level(value, (0, 1))
    raise TypeError("numbers are needed here" + (", not text or a factor" if has_labels(value) else ""))


def vector(value: Value) -> Vector:
    """Read a value as one column of numbers."""
    values = numbers(value)
    if values.ndim == 2 and values.shape[1] != 1:
        raise ValueError(f"one column is needed here, not {values.shape[1]}")
    return values.reshape(-1)


def as_factor(value: Value) -> Factor:
    """Read a value by its labels; numbers get one level for each distinct value."""
    return factorize(value if isinstance(value, Factor | Times) else vector(value), "x")


def strings(value: Value) -> list[str]:
    """Read a short vector's labels, less any missing ones."""
    factor = as_factor(value)
    return [factor.levels[code] for code in factor.codes.tolist() if code >= 0]


def scalar(value: Value | float, name: str) -> float:
    """Read an argument that is a single number."""
    if isinstance(value, int | float):
        return float(value)
    values = np.empty(0) if value is None or has_labels(value) else numbers(value)
    if values.size != 1 or np.isnan(values).any():
        raise ValueError(f"'{name}' must be a single number or logical")
    return float(values.item())


def flag(value: Value | bool, name: str) -> bool:
    """Read an argument that is TRUE or FALSE."""
    return bool(scalar(value, name))


def count(value: Value | int, name: str, low: int = 1, high: int = MAX_SEQUENCE) -> int:
    """Read an argument that is a whole number, discarding any fraction as R does."""
    number = scalar(value, name)
    if not low <= number <= high:
        raise ValueError(f"'{name}' must be from {low:,} to {high:,}")
    return int(number)


def word(value: Value | str, name: str) -> str:
    """Read an argument that is a single string."""
    words = [value] if isinstance(value, str) else strings(value)
    if len(words) != 1:
        raise ValueError(f"'{name}' must be a single string")
    return words[0]


def missing(value: Value) -> Mask:
    """Mark the rows that have a missing value."""
    if isinstance(value, Factor):
        return value.codes < 0
    absent = np.isnan(numbers(value))
    return absent if absent.ndim == 1 else np.asarray(absent.any(axis=1))


def common_length(*parts: Any) -> int:
    """Find the length that vectors share. Only scalars are recycled: R's rule hides mistakes."""
    lengths = {len(part) for part in parts} - {1}
    if len(lengths) > 1:
        listed = " and ".join(map(str, sorted(lengths)))
        raise ValueError(f"the lengths {listed} do not match (to test for several values, use %in%)")
    return lengths.pop() if lengths else 1


def elementwise(function: Any, *values: Value) -> Vector | Columns:
    """Apply a NumPy function to numbers; a vector is broadcast over the columns of a matrix."""
    arrays = [numbers(value) for value in values]
    common_length(*arrays)
    matrices = [value for value in values if isinstance(value, Columns)]
    if not matrices:
        return np.asarray(function(*arrays), dtype=float)
    if len({len(matrix.names) for matrix in matrices}) > 1:
        raise ValueError("non-conformable arrays")
    result = function(*(array[:, None] if array.ndim == 1 else array for array in arrays))
    return replace(matrices[0], values=np.asarray(result, dtype=float))


def share_levels(*values: Value) -> tuple[list[Codes], tuple[str, ...]]:
    """Code several vectors' labels among the sorted union of them."""
    factors = [as_factor(value) for value in values]
    union = factors[0].levels
    for factor in factors[1:]:
        union += tuple(factor.recode(union)[1])
    levels = tuple(sort_text(union))
    return [factor.recode(levels)[0] for factor in factors], levels
