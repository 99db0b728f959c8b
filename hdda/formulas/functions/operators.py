"""R's arithmetic, comparisons, logic and subscripts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from hdda._typing import Array, Positions, Vector
from hdda.conditions import quoted
from hdda.formulas.functions.factors import interaction
from hdda.formulas.values import (
    MAX_SEQUENCE,
    Columns,
    Value,
    Variable,
    as_factor,
    common_length,
    constant,
    elementwise,
    has_labels,
    is_logical,
    logical,
    missing,
    numbers,
    scalar,
    share_levels,
    strings,
    vector,
)
from hdda.frames.columns import Factor, codes_as_numbers


def _power(x: Array, y: Array) -> Array:
    # NumPy has quick ways to square and to take roots, but only for a scalar exponent.
    return np.asarray(x ** (y.item() if y.size == 1 else y))


def _floor_divide(x: Array, y: Array) -> Array:
    return np.where(np.isinf(x), x / y, np.floor_divide(x, y))


def _ranks(value: Value, levels: tuple[str, ...]) -> Vector:
    factor = as_factor(value)
    codes, unknown = factor.recode(levels)
    if unknown:
        raise ValueError(f"{quoted(unknown)} is not among the levels {quoted(levels)}")
    return codes_as_numbers(codes)


def _comparable(left: Value, right: Value, by_order: bool) -> list[Vector]:
    """Turn two operands into numbers that compare as they do."""
    if not (has_labels(left) or has_labels(right)):
        return [vector(left), vector(right)]
    factors = [value for value in (left, right) if isinstance(value, Factor) and value.kind == "factor"]
    if by_order and factors:
        if not all(factor.ordered for factor in factors):
            raise TypeError("the levels of a factor have no order, unless it is an ordered one")
        return [_ranks(left, factors[0].levels), _ranks(right, factors[0].levels)]
    if by_order and has_labels(left) != has_labels(right):
        raise TypeError("text cannot be ranked against numbers; convert it with as.numeric()")
    return [codes_as_numbers(codes) for codes in share_levels(left, right)[0]]


def _compare(test: np.ufunc, left: Value, right: Value) -> Factor:
    x, y = _comparable(left, right, test not in (np.equal, np.not_equal))
    common_length(x, y)
    return logical(test(x, y), np.isnan(x) | np.isnan(y))


def _and(left: Value, right: Value) -> Factor:
    """Kleene's three-valued conjunction: FALSE & NA is FALSE, and TRUE & NA is NA."""
    x, y = vector(left), vector(right)
    common_length(x, y)
    neither_false = (x != 0) & (y != 0)
    return logical(neither_false, neither_false & (np.isnan(x) | np.isnan(y)))


def _or(left: Value, right: Value) -> Factor:
    """Kleene's three-valued disjunction: TRUE | NA is TRUE, and FALSE | NA is NA."""
    x, y = vector(left), vector(right)
    common_length(x, y)
    either_true = (np.abs(x) > 0) | (np.abs(y) > 0)
    return logical(either_true, ~either_true & (np.isnan(x) | np.isnan(y)))


def _refuse_scalar_logic(left: Value, right: Value) -> Value:
    raise ValueError("&& and || take single values; use & and | on columns")


def _is_in(left: Value, right: Value) -> Factor:
    if has_labels(left) or has_labels(right):
        (x, table), _ = share_levels(left, right)
        return logical(np.isin(x, table))
    return logical(np.isin(vector(left), vector(right)) | (missing(left) & missing(right).any()))


def sequence(start: float, stop: float, step: float) -> Vector:
    """Count from ``start`` in steps, up to ``stop`` or within rounding error of it."""
    steps = 0.0
    if start != stop:
        steps = (stop - start) / step if step else np.inf
    if not 0 <= steps < MAX_SEQUENCE:
        raise ValueError(f"a sequence must reach its end in fewer than {MAX_SEQUENCE:,} steps")
    values = start + step * np.arange(int(steps + 1e-10) + 1)
    return np.minimum(values, stop) if step > 0 else np.maximum(values, stop)


def _colon(left: Value, right: Value) -> Variable:
    if has_labels(left) and has_labels(right):
        return interaction(left, right, sep=":", lex_order=constant(True))
    start, stop = scalar(left, "from"), scalar(right, "to")
    return sequence(start, stop, 1.0 if stop >= start else -1.0)


def _matrix_product(left: Value, right: Value) -> Variable:
    x, y = numbers(left), vector(right)
    if x.ndim != 2 or x.shape[1] != len(y):
        raise ValueError("%*% takes a matrix and one number for each of its columns")
    return x @ y


def _positions(index: Value, length: int) -> Positions:
    if is_logical(index):
        chosen = vector(index)
        if len(chosen) != length:
            raise ValueError(f"a logical subscript must have {length} values, not {len(chosen)}")
        return np.flatnonzero(chosen == 1)
    given = np.trunc(vector(index))
    if ((given >= 1) & (given <= length)).all():
        return given.astype(np.intp) - 1
    if ((given <= -1) & (given >= -length)).all():
        return np.delete(np.arange(length), -given.astype(np.intp) - 1)
    raise ValueError("subscript out of bounds")


def subscript(x: Value, *indices: Value) -> Variable:
    """``x[i]`` for a vector and ``x[, j]`` for a matrix, counting from 1."""
    if isinstance(x, Columns) and len(indices) == 2 and indices[0] is None:
        if has_labels(indices[1]):
            chosen = np.array([x.names.index(name) for name in strings(indices[1])], dtype=np.intp)
        else:
            chosen = _positions(indices[1], len(x.names))
        return Columns(x.values[:, chosen], tuple(x.names[j] for j in chosen))
    if len(indices) != 1:
        raise ValueError("the subscripts that can be used are x[i] and x[, j]")
    source = x if isinstance(x, Factor) else vector(x)
    return source[_positions(indices[0], len(source))]


BINARY: dict[str, Callable[[Value, Value], Any]] = {
    "+": partial(elementwise, np.add),
    "-": partial(elementwise, np.subtract),
    "*": partial(elementwise, np.multiply),
    "/": partial(elementwise, np.divide),
    "^": partial(elementwise, _power),
    "%%": partial(elementwise, np.mod),
    "%/%": partial(elementwise, _floor_divide),
    "==": partial(_compare, np.equal),
    "!=": partial(_compare, np.not_equal),
    "<": partial(_compare, np.less),
    ">": partial(_compare, np.greater),
    "<=": partial(_compare, np.less_equal),
    ">=": partial(_compare, np.greater_equal),
    "&": _and,
    "|": _or,
    "&&": _refuse_scalar_logic,
    "||": _refuse_scalar_logic,
    "%in%": _is_in,
    "%*%": _matrix_product,
    ":": _colon,
}
COMPARISONS = frozenset({"==", "!=", "<", ">", "<=", ">=", "%in%"})
UNARY: dict[str, Callable[[Value], Any]] = {
    "+": partial(elementwise, np.positive),
    "-": partial(elementwise, np.negative),
    "!": lambda x: logical(vector(x) == 0, missing(x)),
}
