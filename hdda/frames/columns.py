"""One column of a user's data as R would see it: numbers, a factor or times."""

from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from hdda._typing import Array, Codes, Mask, Positions, Vector
from hdda.conditions import quoted
from hdda.frames.collation import collation_key
from hdda.frames.dates import DURATIONS, INSTANTS, Clock, Times, parse_times, read_times, time_label
from hdda.frames.foreign import to_pandas, unmasked
from hdda.frames.tables import text_index
from hdda.printing.numbers import as_character, signif


@dataclass(frozen=True)
class Factor:
    """A categorical, text or logical column.

    Attributes
    ----------
    codes : each row's position in ``levels``, or -1 where it is missing.
    levels : the labels as R would print them.
    kind : what the column was: ``"factor"``, ``"text"`` or ``"logical"`` (levels FALSE and TRUE).
    ordered : whether the levels are ranked.
    originals : the levels as the user gave them (numbers, booleans), if not ``levels`` themselves.
    """

    codes: Codes
    levels: tuple[str, ...]
    kind: Literal["factor", "text", "logical"] = "factor"
    ordered: bool = False
    originals: tuple[Any, ...] | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Positions | Mask | slice) -> "Factor":
        return replace(self, codes=self.codes[rows])

    @cached_property
    def counts(self) -> Positions:
        """The number of rows at each level."""
        return np.bincount(self.codes + 1, minlength=len(self.levels) + 1)[1:]

    @cached_property
    def dtype(self) -> pd.CategoricalDtype:
        """The pandas type that holds the user's own labels; whole numbers print as in R, without ``.0``."""
        labels = self.levels if self.originals is None else self.originals
        if labels and all(type(label) is str for label in labels):
            return pd.CategoricalDtype(text_index(labels), self.ordered)
        if all(map(_is_whole, labels)):
            whole = np.array(labels, dtype=np.int64 if labels else object)
            return pd.CategoricalDtype(pd.Index(whole, copy=False), self.ordered)
        return pd.CategoricalDtype(pd.Index(list(labels), tupleize_cols=False), self.ordered)

    def with_levels(self, kept: Positions) -> "Factor":
        """Only the levels at ``kept``, in that order; rows at any other become missing."""
        renumbered = np.full(len(self.levels) + 1, -1, dtype=np.int32)
        renumbered[kept] = np.arange(len(kept))
        originals = None if self.originals is None else tuple(self.originals[k] for k in kept)
        levels = tuple(self.levels[k] for k in kept)
        return replace(self, codes=renumbered.take(self.codes), levels=levels, originals=originals)

    def without_rows(self) -> "Factor":
        """The levels, and nothing of the data."""
        return replace(self, codes=np.empty(0, dtype=np.int32))

    def drop_unused(self) -> "Factor":
        """The same rows, without the levels that none of them has."""
        return self if self.counts.all() else self.with_levels(np.flatnonzero(self.counts))

    def recode(self, levels: tuple[str, ...]) -> tuple[Codes, list[str]]:
        """Codes among other ``levels``, matched by name, and the names in use here that they lack.

        Rows at such an unseen level get -1, as missing rows do.
        """
        if levels == self.levels:
            return self.codes, []
        position = {level: k for k, level in enumerate(levels)}
        found = [position.get(level, -1) for level in self.levels]
        for k, value in enumerate(self.originals or ()):
            # R names 100000 one way as an integer and another as a double.
            if found[k] < 0 and _is_whole(value):
                found[k] = position.get(level_name(int(value)), position.get(level_name(float(value)), -1))
        renumbered = np.array([*found, -1], dtype=np.int32)
        unseen = [self.levels[k] for k in np.flatnonzero(renumbered[:-1] < 0) if self.counts[k]]
        return renumbered.take(self.codes), unseen

    def to_pandas(self) -> pd.Categorical:
        """The column as a pandas categorical."""
        return pd.Categorical.from_codes(self.codes, dtype=self.dtype, validate=False)


Column = Vector | Factor


def read_column(values: Any, name: str) -> Column:
    """A vector of any library as float64 numbers (NaN where missing) or as a `Factor`.

    Text stays text, even if it looks like numbers. The numbers may be a view of ``values``.
    """
    column = read_variable(values, name)
    if isinstance(column, Times):
        raise TypeError(f"'{name}' holds {column.clock.noun}; convert it to real numbers or to a factor")
    return column


def read_variable(
    values: Any, name: str, *, widen: bool = True, clock: Clock | None = None
) -> Column | Times:
    """As `read_column`, but it may hold times, which are counted on ``clock`` if one is given.

    If ``widen`` is off, a categorical's codes are a view, of pandas' own narrow type.
    """
    values = as_array(values, name)
    kind = values.dtype.kind
    if isinstance(values, np.ndarray) and kind in "fiu":
        return values.astype(np.float64, copy=False)
    if isinstance(values, pd.Categorical):
        return _labelled(values.codes, _listed(values.categories), bool(values.ordered), widen)
    if kind == "b":
        return _logical(values)
    if kind in "fiu":
        return np.asarray(values.to_numpy(dtype=np.float64, na_value=np.nan))
    if kind in "mM":
        return read_times(values, name, clock)
    if kind == "c":
        raise TypeError(f"'{name}' has type {values.dtype}; convert it to real numbers or to a factor")
    if isinstance(values.dtype, pd.ArrowDtype) and str(values.dtype).startswith("dictionary"):
        return read_variable(values.__arrow_array__(), name)
    return _read_objects(values, name, clock)


def conform_times(column: Column | Times, clock: Clock, name: str) -> Times:
    """A new column, read on the ``clock`` of one that held times in training. Text is parsed."""
    if isinstance(column, Times):
        return column
    if isinstance(column, Factor):
        column = column.drop_unused()
        return Times(np.append(parse_times(column.levels, f"'{name}'", clock), np.nan)[column.codes], clock)
    if not np.isnan(column).all():
        raise TypeError(f"'{name}' held {clock.noun} in training, but now holds numbers")
    return Times(column, clock)


def is_narrow(values: Any) -> bool:
    """Whether an array holds floats of less than double precision."""
    return bool(values.dtype.kind == "f" and values.dtype.itemsize < 8)


def as_written(values: Any, name: str) -> Column:
    """As `read_column`, but a float32 gives its shortest decimal: 0.3, and not 0.30000001192092896."""
    values = as_array(values, name)
    column = read_column(values, name)
    if isinstance(column, Factor) or not is_narrow(values):
        return column
    narrow = np.dtype(f"f{values.dtype.itemsize}")
    written, unsettled = column.copy(), np.flatnonzero(np.isfinite(column) & (column != np.rint(column)))
    for digits in range(np.finfo(narrow).precision, 10):
        rounded = signif(column[unsettled], digits)
        is_same = rounded.astype(narrow) == column[unsettled]
        written[unsettled[is_same]] = rounded[is_same]
        unsettled = unsettled[~is_same]
    return written


def factorize(values: Any, name: str) -> Factor:
    """R's ``as.factor``: numbers and times become levels in increasing order; a factor stays as it is."""
    if isinstance(values, Factor):
        return values
    if isinstance(values, Times):
        return _factorize_times(values)
    values = as_array(values, name)
    if values.dtype.kind not in "iu":
        column = read_variable(values, name)
        if not isinstance(column, np.ndarray):
            return factorize(column, name)
        if is_narrow(values):
            values = as_written(values, name).astype(np.float32)  # type: ignore[union-attr]
        elif values.dtype != object or pd.api.types.infer_dtype(values) not in ("integer", "integer-na"):
            values = column
    elif isinstance(values, np.ndarray) and len(values) and 0 <= values.min() <= values.max() < len(values):
        # Small counts index a table of their codes, which is quicker than hashing them.
        used = np.bincount(values.astype(np.intp, copy=False)) > 0
        codes = (np.cumsum(used, dtype=np.int32) - 1).take(values.astype(np.intp, copy=False))
        return _labelled(codes, np.flatnonzero(used).tolist())
    codes, distinct = pd.factorize(values, sort=True)
    return _labelled(codes, _listed(distinct))


def _factorize_times(times: Times) -> Factor:
    if times.clock.is_duration:
        return factorize(times.values, "x")
    codes, distinct = pd.factorize(times.values, sort=True)
    labels = list(map(time_label, Times(distinct, times.clock).to_pandas()))
    return replace(_labelled(codes, labels), originals=None)


def _listed(distinct: Any) -> list[Any]:
    """Python's values; but a float32 fraction stays one, for widening it would add digits to its label."""
    values: list[Any] = distinct.tolist()
    return (
        list(map(np.float32, values)) if is_narrow(distinct) and not all(map(_is_whole, values)) else values
    )


def codes_as_numbers(codes: Any) -> Array:
    """Level codes as float64, with NaN where they are missing; FALSE is 0 and TRUE is 1."""
    return np.where(codes < 0, np.nan, codes)


def level_name(value: Any) -> str:
    """The label that R would give a value."""
    if type(value) in (str, int):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        return as_character(value)
    return time_label(value) if isinstance(value, date) else str(value)


def _is_whole(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e15 and value == int(value)


def as_array(values: Any, name: str) -> Any:
    """A vector of any library as a NumPy array, or as one of pandas' extension arrays."""
    if type(values) is np.ndarray and values.ndim == 1:
        return values
    if hasattr(type(values), "to_pandas"):
        values = to_pandas(values)
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if isinstance(values, pd.Series | pd.Index):
        values = values.array
    if isinstance(values, pd.api.extensions.ExtensionArray):
        return np.asarray(values) if type(values) is pd.arrays.NumpyExtensionArray else values
    values = unmasked(values)
    if not isinstance(values, np.ndarray):
        # As objects, so that NumPy turns neither NaN nor numbers into text.
        listed = np.asarray(values, dtype=object)
        whole = listed.ndim == 1 and pd.api.types.infer_dtype(listed, skipna=False) == "integer"
        values = np.asarray(values) if whole else listed
        values = listed if values.dtype.kind == "f" else values  # Integers on both sides of 2**63.
    values = np.asarray(values)
    if values.ndim == 2 and values.shape[1] == 1:
        return values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"'{name}' must be a vector, but has shape {values.shape}")
    return values


def _logical(values: Any) -> Factor:
    if isinstance(values, np.ndarray) and values.dtype.kind == "b":
        codes = values.astype(np.int32)
    else:
        codes = pd.array(values, dtype="boolean").to_numpy(dtype=np.int32, na_value=-1)
    return Factor(codes, ("FALSE", "TRUE"), "logical", originals=(False, True))


def _read_objects(values: Any, name: str, clock: Clock | None) -> Column | Times:
    try:
        codes, distinct = pd.factorize(values)
    except (TypeError, NotImplementedError):
        raise TypeError(f"'{name}' holds values that are neither numbers nor text") from None
    distinct = np.asarray(distinct, dtype=object)
    content = pd.api.types.infer_dtype(distinct)
    if content == "boolean":
        return _logical(values)
    if content in INSTANTS + DURATIONS:
        times = read_times(distinct, name, clock)
        return Times(np.append(times.values, np.nan).take(codes), times.clock)
    if content != "string" and all(isinstance(value, Real | Decimal) for value in distinct):
        return np.append(distinct.astype(np.float64), np.nan).take(codes)
    if content != "string":
        kinds = sorted({type(value).__name__ for value in distinct})
        raise TypeError(f"'{name}' must hold either numbers or text, but holds {quoted(kinds)}")
    levels = tuple(map(str, distinct))
    order = sorted(range(len(levels)), key=lambda k: collation_key(levels[k]))
    return Factor(codes, levels, "text").with_levels(np.array(order, dtype=np.intp))


def _labelled(codes: Any, originals: list[Any], ordered: bool = False, widen: bool = True) -> Factor:
    levels = tuple(map(level_name, originals))
    if len(set(levels)) < len(levels):
        # Values that print alike, such as 0.1 + 0.2 and 0.3, are one level, as in R.
        first = {level: k for k, level in reversed(list(enumerate(levels)))}
        merged = np.array([*(first[level] for level in levels), -1]).take(codes)
        whole = Factor(merged, levels, "factor", ordered, tuple(originals))
        return whole.with_levels(np.array(sorted(first.values())))
    return Factor(codes.astype(np.int32) if widen else codes, levels, "factor", ordered, tuple(originals))
