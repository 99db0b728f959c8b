"""Functions whose result in each row depends on that row alone, and builders of constants."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import reduce

import numpy as np
from scipy import special

from hdda._typing import Array, Vector
from hdda.conditions import warn
from hdda.formulas.contrasts import numbered
from hdda.formulas.functions.factors import interaction
from hdda.formulas.functions.operators import sequence
from hdda.formulas.values import (
    MAX_SEQUENCE,
    Columns,
    Value,
    Variable,
    as_factor,
    check_size,
    common_length,
    count,
    elementwise,
    flag,
    has_labels,
    is_logical,
    logical,
    missing,
    numbers,
    per_level,
    scalar,
    share_levels,
    text,
    vector,
    word,
)
from hdda.frames.columns import Factor
from hdda.printing.numbers import round_decimals, signif

_LOGICAL_WORDS = dict.fromkeys(["TRUE", "true", "True", "T"], 1.0) | dict.fromkeys(
    ["FALSE", "false", "False", "F"], 0.0
)
_MATH: dict[str, Callable[[Array], Array]] = {
    "abs": np.abs, "sign": np.sign, "sqrt": np.sqrt, "exp": np.exp, "expm1": np.expm1,
    "log2": np.log2, "log10": np.log10, "log1p": np.log1p,
    "floor": np.floor, "ceiling": np.ceil, "trunc": np.trunc,
    "sin": np.sin, "cos": np.cos, "tan": np.tan, "asin": np.arcsin, "acos": np.arccos, "atan": np.arctan,
    "sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh,
    "asinh": np.arcsinh, "acosh": np.arccosh, "atanh": np.arctanh,
    "sinpi": lambda x: special.sindg(180 * x), "cospi": lambda x: special.cosdg(180 * x),
    "gamma": special.gamma, "lgamma": special.gammaln, "digamma": special.digamma,
    "factorial": lambda x: special.gamma(x + 1), "lfactorial": lambda x: special.gammaln(x + 1),
    "plogis": special.expit, "qlogis": special.logit, "pnorm": special.ndtr, "qnorm": special.ndtri,
    "dnorm": lambda x: np.exp(-x * x / 2) / np.sqrt(2 * np.pi),
}  # fmt: skip


def _warning_of_nans(function: Callable[[Array], Array]) -> Callable[[Value], Variable]:
    def apply(x: Value) -> Variable:
        result = elementwise(function, x)
        undefined = np.isnan(numbers(result))
        if undefined.any() and not np.isnan(numbers(x)[undefined]).all():
            warn("NaNs produced")
        return result

    return apply


def _log(x: Value, base: Value = None) -> Variable:
    if base is None:
        return _warning_of_nans(np.log)(x)
    radix = scalar(base, "base")
    return _warning_of_nans({2.0: np.log2, 10.0: np.log10}.get(radix, lambda v: np.log(v) / np.log(radix)))(x)


def _parallel_extreme(keep_nan: np.ufunc, skip_nan: np.ufunc) -> Callable[..., Variable]:
    def apply(*values: Value, na_rm: Value | bool = False) -> Variable:
        pick = skip_nan if flag(na_rm, "na.rm") else keep_nan
        return elementwise(lambda *arrays: reduce(pick, arrays), *values)

    return apply


def _by_row(mean: bool) -> Callable[..., Vector]:
    def apply(x: Value, na_rm: Value | bool = False) -> Vector:
        if not isinstance(x, Columns):
            raise TypeError("'x' must be a matrix, such as cbind() makes")
        used = ~np.isnan(x.values) if flag(na_rm, "na.rm") else np.ones(x.values.shape, dtype=bool)
        return np.asarray(x.values.sum(axis=1, where=used) / (used.sum(axis=1) if mean else 1))

    return apply


def _ifelse(test: Value, yes: Value, no: Value) -> Variable:
    condition = vector(test)
    chosen, unknown = condition != 0, np.isnan(condition)
    if has_labels(yes) or has_labels(no):
        (first, second), levels = share_levels(yes, no)
        common_length(condition, first, second)
        return Factor(np.where(unknown, np.int32(-1), np.where(chosen, first, second)), levels, "text")
    result = elementwise(lambda t, a, b: np.where(np.isnan(t), t, np.where(t != 0, a, b)), condition, yes, no)
    branches = [branch for branch in (yes, no) if not _is_bare_na(branch)]
    return _as_logical(result) if all(map(is_logical, branches)) else result


def _is_bare_na(value: Value) -> bool:
    return isinstance(value, np.ndarray) and len(value) == 1 and bool(np.isnan(value[0]))


def _as_logical(x: Value) -> Factor:
    if isinstance(x, Factor) and has_labels(x):
        x = per_level(x, [_LOGICAL_WORDS.get(level, np.nan) for level in x.levels])
    return logical(vector(x) != 0, missing(x))


def _combine(*values: Value) -> Variable:
    parts = [value for value in values if value is not None]
    if any(map(has_labels, parts)):
        codes, levels = share_levels(*parts)
        return Factor(np.concatenate(codes), levels, "text")
    joined = np.concatenate([np.empty(0), *(numbers(part).ravel(order="F") for part in parts)])
    return _as_logical(joined) if parts and all(map(is_logical, parts)) else joined


def bind_columns(values: list[Value], names: list[str]) -> Columns:
    """R's ``cbind``. A matrix brings its own names; if no column has one, they are numbered."""
    arrays = [numbers(value) for value in values]
    n = common_length(*arrays)
    labels = [
        label
        for value, name in zip(values, names, strict=True)
        for label in (value.names if isinstance(value, Columns) else (name,))
    ]
    check_size(n, len(labels))
    rows = np.vstack([np.broadcast_to(array, (n, *array.shape[1:])).T for array in arrays])
    return Columns(rows.T, tuple(labels) if any(labels) else numbered(len(labels)))


def _seq(from_: Value | int = 1, to: Value = None, by: Value = None, length_out: Value = None) -> Vector:
    start = scalar(from_, "from")
    if length_out is None:
        start, stop = (1.0, start) if to is None else (start, scalar(to, "to"))
        return sequence(start, stop, (1.0 if stop >= start else -1.0) if by is None else scalar(by, "by"))
    length = count(length_out, "length.out", 0)
    if to is None:
        return start + (1.0 if by is None else scalar(by, "by")) * np.arange(length)
    if by is not None:
        raise ValueError("too many arguments")
    return np.linspace(start, scalar(to, "to"), length)


def _rep(x: Value, times: Value | int = 1, length_out: Value = None, each: Value | int = 1) -> Variable:
    source = x if isinstance(x, Factor) else vector(x)
    copies, repeats = count(each, "each"), np.ones(1) * times if isinstance(times, int) else vector(times)
    if not (repeats >= 0).all() or len(source) * copies * repeats.max(initial=0) > MAX_SEQUENCE:
        raise ValueError(f"'times' must be positive, and give at most {MAX_SEQUENCE:,} values")
    rows, counts = np.arange(len(source)).repeat(copies), repeats.astype(np.intp)
    rows = np.tile(rows, counts[0]) if len(counts) == 1 else rows.repeat(counts)
    return source[rows if length_out is None else np.resize(rows, count(length_out, "length.out", 0))]


def _relabel(x: Value, change: Callable[[str], str]) -> Factor:
    factor = as_factor(x)
    return text(factor.codes, [change(level) for level in factor.levels])


def _paste(*values: Value, sep: Value | str = " ") -> Factor:
    return _relabel(interaction(*values, drop=True, sep=sep), str)


def _substr(x: Value, start: Value, stop: Value) -> Factor:
    part = slice(count(start, "start") - 1, count(stop, "stop", 0))
    return _relabel(x, lambda level: level[part])


def _map_labels(x: Value, function: Callable[[str], float]) -> Vector:
    factor = as_factor(x)
    return per_level(factor, [function(level) for level in factor.levels])


def _grepl(
    pattern: Value, x: Value, ignore_case: Value | bool = False, *, fixed: Value | bool = False
) -> Factor:
    wanted = word(pattern, "pattern")
    if "[[:" in wanted:
        raise ValueError("character classes such as [[:digit:]] are not supported")
    try:
        search = re.compile(
            re.escape(wanted) if flag(fixed, "fixed") else wanted,
            re.IGNORECASE if flag(ignore_case, "ignore.case") else 0,
        ).search
    except re.error as error:
        raise ValueError(f"invalid regular expression: {error}") from None
    return logical(_map_labels(x, lambda level: bool(search(level))) == 1)


def _find_interval(x: Value, vec: Value) -> Vector:
    breaks = vector(vec)
    if not (breaks[1:] >= breaks[:-1]).all():
        raise ValueError("'vec' must be sorted non-decreasingly and not contain NAs")
    return np.where(missing(x), np.nan, np.searchsorted(breaks, vector(x), side="right"))


def _xor(x: Value, y: Value) -> Factor:
    return _as_logical(elementwise(np.subtract, _as_logical(x), _as_logical(y)))


ROWWISE: dict[str, Callable[..., Value]] = {
    **{name: _warning_of_nans(function) for name, function in _MATH.items()},
    **dict.fromkeys(["(", "I", "identity", "as.vector", "drop", "as.matrix"], lambda x: x),
    "offset": lambda object: vector(object),
    "log": _log,
    "logb": _log,
    "atan2": lambda y, x: elementwise(np.arctan2, y, x),
    "round": lambda x, digits=0: elementwise(
        lambda v: round_decimals(v, count(digits, "digits", -300, 300)), x
    ),
    "signif": lambda x, digits=6: elementwise(lambda v: signif(v, count(digits, "digits", 1, 22)), x),
    "pmin": _parallel_extreme(np.minimum, np.fmin),
    "pmax": _parallel_extreme(np.maximum, np.fmax),
    "rowSums": _by_row(mean=False),
    "rowMeans": _by_row(mean=True),
    "ifelse": _ifelse,
    "xor": _xor,
    "is.na": lambda x: logical(missing(x)),
    "is.finite": lambda x: logical(np.isfinite(vector(x))),
    "is.infinite": lambda x: logical(np.isinf(vector(x))),
    "complete.cases": lambda *values: logical(~np.any([missing(value) for value in values], axis=0)),
    "as.logical": _as_logical,
    "findInterval": _find_interval,
    "c": _combine,
    "seq": _seq,
    "seq_len": lambda length_out: np.arange(1.0, count(length_out, "length.out", 0) + 1),
    "rep": _rep,
    "as.character": lambda x: _relabel(x, str),
    "tolower": lambda x: _relabel(x, str.lower),
    "toupper": lambda x: _relabel(x, str.upper),
    "trimws": lambda x: _relabel(x, str.strip),
    "substr": _substr,
    "nchar": lambda x: _map_labels(x, len),
    "grepl": _grepl,
    "paste": _paste,
    "paste0": lambda *values: _paste(*values, sep=""),
}
