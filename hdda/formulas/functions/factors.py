"""Making and recoding factors. The classes hold what is learnt, so that new rows are coded alike."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Codes, Positions, Vector
from hdda.conditions import quoted, warn
from hdda.formulas.contrasts import CONTRASTS, Coding, contrast_coding, numbered, resized, treatment
from hdda.formulas.functions.statistics import STATISTICS
from hdda.formulas.values import (
    ContrastedFactor,
    Value,
    Variable,
    as_factor,
    common_length,
    count,
    flag,
    has_labels,
    missing,
    numbers,
    per_level,
    strings,
    vector,
    word,
)
from hdda.frames.columns import Factor, codes_as_numbers
from hdda.frames.dates import Clock, Times

MAX_LEVELS = 1_000_000
MAX_CONTRAST_LEVELS = 1_000
_NA = np.array([np.nan])


def match_levels(factor: Factor, trained: Factor) -> Factor:
    """Give a factor the levels of ``trained``, by name, followed by any others that its rows have."""
    codes, unseen = factor.recode(trained.levels)
    if not unseen:
        return replace(trained, codes=codes)
    if trained.ordered:
        raise ValueError(f"the ordered factor has new levels {quoted(unseen)}")
    levels = (*trained.levels, *unseen)
    return Factor(factor.recode(levels)[0], levels, "text" if trained.kind == "text" else "factor")


@dataclass(frozen=True, eq=False)
class Relabelling:
    """The values that ``factor`` looks for, and the level that each becomes.

    With ``fixed_levels`` the user listed the values, so any other becomes missing instead of a new level.
    """

    values: tuple[str, ...]
    result: Factor
    fixed_levels: bool = False
    keeps_missing: bool = False

    def __call__(self, x: Value) -> Factor:
        """Code ``x``."""
        factor = _add_na(x) if self.keeps_missing else as_factor(x)
        codes, unseen = factor.recode(self.values)
        if not unseen or self.fixed_levels:
            return look_up(self.result, codes)
        if self.result.levels != self.values:
            raise ValueError(f"the factor has new levels {quoted(unseen)}")
        return match_levels(factor, self.result)


def look_up(table: Factor, positions: Codes | Positions) -> Factor:
    """Take rows of a factor, with -1 for a missing one."""
    return replace(table, codes=np.append(table.codes, np.int32(-1)).take(positions))


def label_table(labels: Factor) -> Factor:
    """Order the levels of a list of labels as they first appear in it; equal labels merge."""
    order = pd.unique(labels.codes[labels.codes >= 0])
    return replace(labels.with_levels(order), kind="factor")


def _listed_labels(labels: Sequence[str]) -> Factor:
    levels = tuple(dict.fromkeys(labels))
    return Factor(Factor(np.arange(len(labels), dtype=np.int32), tuple(labels)).recode(levels)[0], levels)


def _level_values(x: Factor, levels: Value, exclude: Value) -> Factor:
    """List the values that become levels, one in each row."""
    if levels is None:
        source = x.drop_unused()
        order = np.arange(len(source.levels))
    else:
        source = as_factor(levels)
        order = source.codes[source.codes >= 0].astype(np.intp)
        if source.counts.max(initial=0) > 1:
            raise ValueError(f"factor level '{source.levels[source.counts.argmax()]}' is duplicated")
    if exclude is not None and not missing(exclude).all():
        excluded = set(strings(exclude))
        order = order[[source.levels[k] not in excluded for k in order]]
    chosen = source[:0].with_levels(order)
    return Factor(np.arange(len(order), dtype=np.int32), chosen.levels, originals=chosen.originals)


def learn_factor(
    x: Value, levels: Value = None, labels: Value = None, exclude: Value = _NA, ordered: Value | bool = None
) -> Relabelling:
    """R's ``factor``. Missing values get a level of their own if ``exclude`` is NULL."""
    given = as_factor(x)
    keeps_missing = exclude is None and bool(missing(given if levels is None else levels).any())
    if keeps_missing:
        given, levels = _add_na(given), None if levels is None else _add_na(levels)
    result = level_values = _level_values(given, levels, exclude)
    if labels is not None:
        result = label_table(as_factor(labels))
        if len(result) == 1 and len(level_values) != 1:
            result = _listed_labels(
                [word(labels, "labels") + number for number in numbered(len(level_values))]
            )
        if len(result) != len(level_values):
            raise ValueError(f"invalid 'labels'; length {len(result)} should be 1 or {len(level_values)}")
    result = replace(result, ordered=given.ordered if ordered is None else flag(ordered, "ordered"))
    fixed_levels = levels is not None or (exclude is not None and not missing(exclude).all())
    return Relabelling(level_values.levels, result, fixed_levels, keeps_missing)


def _learn_as_factor(x: Value, ordered: bool | None = None) -> Relabelling:
    """Unlike ``factor``, R's ``as.factor`` keeps a factor's unused levels."""
    if not (isinstance(x, Factor) and x.kind == "factor"):
        return learn_factor(x, ordered=ordered)
    codes = np.arange(len(x.levels), dtype=np.int32)
    return Relabelling(x.levels, replace(x, codes=codes, ordered=ordered or x.ordered))


def _learn_reorder(
    x: Value, X: Value, FUN: Value | str = "mean", *, decreasing: Value | bool = False
) -> Relabelling:
    factor, values, name = as_factor(x).drop_unused(), vector(X), word(FUN, "FUN")
    if len(values) != len(factor):
        raise ValueError("arguments must have same length")
    if name not in STATISTICS:
        raise ValueError(f"'FUN' must be one of {quoted(STATISTICS)}")
    # Group the values by level. Missing codes sort first, so the first group is skipped.
    parts = np.split(values[np.argsort(factor.codes)], np.bincount(factor.codes + 1).cumsum()[:-1])
    scores = np.array([vector(STATISTICS[name](part)).item() for part in parts[1:]])
    order = np.argsort(-scores if flag(decreasing, "decreasing") else scores, kind="stable")
    return _learn_as_factor(replace(factor.with_levels(order), kind="factor"))


def relevel(x: Value, ref: Value) -> Factor:
    """R's ``relevel``: the level named by text, or counted from 1 by a number, comes first."""
    if not isinstance(x, Factor) or x.ordered:
        raise TypeError("'relevel' only for unordered factors")
    if isinstance(ref, Factor):
        name = word(ref, "ref")
        if name not in x.levels:
            raise ValueError(f"ref: '{name}' must be an existing level, one of {quoted(x.levels)}")
        first = x.levels.index(name)
    else:
        first = count(ref, "ref", 1, len(x.levels)) - 1
    order = np.array([first, *range(first), *range(first + 1, len(x.levels))])
    return replace(x.with_levels(order), kind="factor")


@dataclass(frozen=True, eq=False)
class Numbering:
    """R's ``as.numeric``: a factor's rows count its training ``levels`` from 1; text is parsed."""

    levels: tuple[str, ...] | None
    truncate: bool
    clock: Clock | None = None

    def __call__(self, x: Value) -> Vector:
        """Convert ``x``."""
        if self.levels is not None:
            codes, unseen = as_factor(x).recode(self.levels)
            if unseen:
                raise ValueError(f"the factor has new levels {quoted(unseen)}")
            return codes_as_numbers(codes) + 1
        if isinstance(x, Factor) and has_labels(x):
            values = per_level(x, pd.to_numeric(np.array(x.levels, dtype=object), errors="coerce"))
            if (np.isnan(values) & (x.codes >= 0)).any():
                warn("NAs introduced by coercion")
        else:
            values = vector(x.on(self.clock) if isinstance(x, Times) and self.clock else x)
        return np.trunc(values) if self.truncate else values


def _learn_numbering(x: Value, truncate: bool, units: Value = None) -> Numbering:
    if units is not None and not (isinstance(x, Times) and x.clock.is_duration):
        raise TypeError("'units' goes with a difference of times")
    clock = None if units is None else Clock.of_durations(word(units, "units"))
    return Numbering(x.levels if isinstance(x, Factor) and x.kind == "factor" else None, truncate, clock)


def cell_codes(factors: Sequence[Factor]) -> Codes:
    """Give each row its cell in the crossing of factors, the first varying fastest; -1 if missing."""
    if len(factors) == 1:
        return factors[0].codes
    if math.prod(len(factor.levels) for factor in factors) > MAX_LEVELS:
        raise ValueError(f"the factors have more than {MAX_LEVELS:,} combinations of levels")
    cells = np.zeros(common_length(*factors), dtype=np.int32)
    for factor in reversed(factors):
        cells = np.where(
            (cells < 0) | (factor.codes < 0), np.int32(-1), cells * len(factor.levels) + factor.codes
        )
    return cells


def interaction(
    *values: Value, drop: Value | bool = False, sep: Value | str = ".", lex_order: Value | bool = False
) -> Factor:
    """R's ``interaction``."""
    if not values:
        raise ValueError("no factors specified")
    step = -1 if flag(lex_order, "lex.order") else 1  # In lexical order the last factor varies fastest.
    separator = word(sep, "sep")
    factors = [f if f.kind == "factor" else f.drop_unused() for f in map(as_factor, values[::step])]
    codes = cell_codes(factors)
    cells: list[tuple[str, ...]] = [()]
    for factor in factors:
        cells = [(*cell, level) for level in factor.levels for cell in cells]
    crossed = look_up(_listed_labels([separator.join(cell[::step]) for cell in cells]), codes)
    return crossed.drop_unused() if flag(drop, "drop") else crossed


def _add_na(x: Value) -> Factor:
    factor = as_factor(x)
    levels = tuple(dict.fromkeys([*factor.levels, "NA"]))
    codes = np.where(missing(factor), np.int32(levels.index("NA")), factor.codes)
    return Factor(codes, levels, ordered=factor.ordered)


def _with_contrasts(
    object: Value, contr: Value = None, how_many: Value = None, *, base: Value = None
) -> Factor:
    if not isinstance(object, Factor):
        raise TypeError("object not interpretable as a factor; make it one with factor()")
    levels = object.levels
    contrast: Any = "contr.poly" if object.ordered else "contr.treatment"
    if isinstance(contr, Factor):
        contrast = "contr." + word(contr, "contr").removeprefix("contr.")
    elif contr is not None:
        contrast = contr if isinstance(contr, Coding) else numbers(contr)
    if base is not None:
        if str(contrast) != "contr.treatment":
            raise ValueError("'base' goes with treatment contrasts only")
        contrast = _treatment(np.array([float(len(levels))]), base)
    if how_many is not None or isinstance(contrast, np.ndarray):
        width = len(levels) - 1 if how_many is None else count(how_many, "how.many", 1, len(levels) - 1)
        contrast = resized(contrast_coding(levels, contrast), width)
    return ContrastedFactor(object.codes, levels, "factor", object.ordered, object.originals, contrast)


def _named_levels(n: Value) -> Sequence[str]:
    names = strings(n) if has_labels(n) else ()
    size = count(len(names) or n, "n", 2, MAX_CONTRAST_LEVELS)
    return names or numbered(size)


def _treatment(n: Value, base: Value | int = 1) -> Coding:
    levels = _named_levels(n)
    return treatment(levels, count(base, "base", 1, len(levels)) - 1)


def _contrast_maker(make: Callable[[Sequence[str]], Coding]) -> Callable[[Value], Coding]:
    return lambda n: make(_named_levels(n))


RECODERS: dict[str, Callable[..., Value]] = {
    **{name: _contrast_maker(make) for name, make in CONTRASTS.items()},
    "contr.treatment": _treatment,
    "relevel": relevel,
    "interaction": interaction,
    "addNA": _add_na,
    "C": _with_contrasts,
}
FACTOR_MAKERS: dict[str, Callable[..., Callable[..., Variable]]] = {
    "factor": learn_factor,
    "ordered": lambda x, levels=None, labels=None, exclude=_NA: learn_factor(
        x, levels, labels, exclude, ordered=True
    ),
    "as.factor": lambda x: _learn_as_factor(x),
    "as.ordered": lambda x: _learn_as_factor(x, ordered=True),
    "droplevels": lambda x: learn_factor(x),
    "reorder": _learn_reorder,
}
FACTOR_LEARNERS: dict[str, Callable[..., Callable[..., Variable]]] = {
    **FACTOR_MAKERS,
    **dict.fromkeys(
        ["as.numeric", "as.double", "unclass"],
        lambda x, *, units=None: _learn_numbering(x, truncate=False, units=units),
    ),
    "as.integer": lambda x: _learn_numbering(x, truncate=True),
}
