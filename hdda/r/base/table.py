"""Contingency tables: counted, turned into proportions and printed as in R."""

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import is_list_like

from hdda._typing import Codes
from hdda.frames.columns import Factor, factorize
from hdda.frames.foreign import unmasked
from hdda.frames.tables import as_frame, check_same_rows, index_of, is_table
from hdda.inputs.arguments import check_count, match_arg
from hdda.printing.layout import format_table
from hdda.printing.numbers import as_character, round_decimals
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix, NamedVector, PrintedNumbers, axis_titles

_MAX_CELLS = 2**31 - 1


class _PrintedAsTable(PrintedNumbers):
    """R's layout of a table, which whatever is derived from one keeps."""

    def _fits_layout(self: Any) -> bool:
        return super()._fits_layout() and self.to_numpy().dtype != bool

    def _layout(self: Any) -> str:
        return _table_text(self.to_numpy(), self)

    @property
    def _constructor(self) -> type:
        return type(self)


class OneWayTable(_PrintedAsTable, pd.Series):
    """A Series that prints as R prints a table. The title is the name of its index."""


class Table(_PrintedAsTable, pd.DataFrame):
    """A DataFrame that prints as R prints a two-way table. The titles are the names of its axes."""


@dataclass(frozen=True, repr=False, eq=False)
class ManyWayTable(Printable):
    """A table of three or more dimensions. NumPy sees it, and indexes it, as an array in R's axis order.

    Attributes
    ----------
    values : ndarray
    axes : list of Index
        The levels of each dimension, named by its title.
    """

    values: NDArray[Any]
    axes: list[pd.Index]

    def __str__(self) -> str:
        return _table_text(self.values, self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype=dtype, copy=copy)

    def __getitem__(self, key: Any) -> Any:
        return self.values[key]

    def __round__(self, digits: int = 0) -> "ManyWayTable":
        return replace(self, values=round_decimals(self.values, digits))

    def to_frame(self) -> pd.DataFrame:
        """One row for each cell, with its count in ``Freq``, as R's ``as.data.frame`` gives."""
        names = [axis.name or f"Var{k}" for k, axis in enumerate(self.axes, 1)]
        cells = pd.MultiIndex.from_product(self.axes[::-1], names=names[::-1]).to_frame(index=False)
        return cells[names].assign(Freq=self.values.ravel(order="F"))


def _table_text(values: NDArray[Any], table: Any) -> str:
    levels = [axis.to_numpy(object, na_value=None) for axis in table.axes]
    return format_table(values, levels, axis_titles(table))


def make_table(values: ArrayLike, levels: Sequence[Iterable[Any]], titles: Sequence[str]) -> Any:
    """R's ``as.table`` of an array with ``dimnames``: a `OneWayTable`, a `Table` or a `ManyWayTable`."""
    axes = [pd.Index(list(names), name=title or None) for names, title in zip(levels, titles, strict=True)]
    array = np.asarray(values)
    if array.ndim > 2:
        return ManyWayTable(array, axes)
    return (OneWayTable if array.ndim == 1 else Table)(array, *axes)


def table(
    *vectors: Any,
    exclude: Any = (np.nan,),
    useNA: str | None = None,
    dnn: str | Sequence[str] | None = None,
    **titled: Any,
) -> Any:
    """Count each combination of levels, as R's ``table`` does.

    Parameters
    ----------
    *vectors, **titled : vectors of one length, or one data frame
        A keyword, or a frame's column name, is the title of its dimension.
    exclude : value or list, optional
        Levels to leave out. Unless NaN is among them, missing values are counted; None leaves out nothing.
    useNA : {"no", "ifany", "always"}, optional
        When to show a level for missing values.
    dnn : list of str, optional
        The titles.

    Returns
    -------
    Series, DataFrame or ManyWayTable
        For one, two or more vectors. It prints as in R, and its labels are R's: text, such as ``"TRUE"``.

    Examples
    --------
    >>> counts = table(said=["no", "yes", "yes"], was=["no", "no", "yes"])
    >>> counts
         was
    said  no yes
      no   1   0
      yes  1   1
    >>> int(counts.loc["yes", "no"])
    1
    """
    titles, factors = _read_vectors(vectors, titled)
    if dnn is not None:
        titles = [dnn] if isinstance(dnn, str) else list(dnn)
        if len(titles) != len(factors):
            raise ValueError(f"dnn has {len(titles)} titles for {len(factors)} vectors")
    excluded = [] if exclude is None else list(exclude) if is_list_like(exclude) else [exclude]
    if useNA is None:
        useNA = "no" if any(map(pd.isna, excluded)) else "ifany"
    useNA = match_arg(useNA, ["no", "ifany", "always"], "useNA")
    names = {as_character(value) for value in excluded if not pd.isna(value)}
    codes, levels = zip(*(_dimension(factor, names, useNA) for factor in factors), strict=True)
    return make_table(_count_cells(codes, [len(shown) for shown in levels]), levels, titles)


def prop_table(x: Any, margin: int | str | Sequence[int | str] | None = None) -> Any:
    """Turn counts into proportions, as R's ``prop.table`` does.

    Parameters
    ----------
    x : table, data frame, Series or array
    margin : int, str or list, optional
        The dimensions within which the proportions add up to 1, counted from 1 as in R (1 for rows, 2 for
        columns) or given by title. By default the whole adds up to 1.

    Returns
    -------
    The same kind of object as ``x``.

    Examples
    --------
    >>> prop_table(table(arm=["a", "b", "b", "b"]))
    arm
       a    b
    0.25 0.75
    """
    values = np.asarray(unmasked(x), dtype=float)
    titles = [axis.name for axis in getattr(x, "axes", [])]
    kept = set() if margin is None else set(_margin_axes(margin, titles, values.ndim))
    totals = values.sum(axis=tuple(set(range(values.ndim)) - kept), keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = values / totals
    if isinstance(x, ManyWayTable):
        return replace(x, values=shares)
    if isinstance(x, _PrintedAsTable | NamedVector | NamedMatrix):
        return type(x)(shares, *x.axes)  # type: ignore[call-arg, union-attr]
    if isinstance(x, pd.Series):
        return pd.Series(shares, x.index)
    return pd.DataFrame(shares, *x.axes) if isinstance(x, pd.DataFrame) else shares


def addmargins(A: Any, margin: int | str | Sequence[int | str] | None = None) -> Any:
    """Add the totals to a table, as R's ``addmargins`` does.

    Parameters
    ----------
    A : table, data frame or Series
    margin : int, str or list, optional
        The dimensions that gain a level ``Sum``, counted from 1 or given by title: 1 adds a row, and 2 a
        column. By default all do.

    Returns
    -------
    Series, DataFrame or ManyWayTable

    Examples
    --------
    >>> addmargins(table(said=["no", "yes", "yes"], was=["no", "no", "yes"]))
         was
    said  no yes Sum
      no   1   0   1
      yes  1   1   2
      Sum  2   1   3
    """
    if not hasattr(A, "axes") or (values := np.asarray(A)).dtype.kind not in "iuf":
        raise TypeError("A must be a table of numbers with labels, such as table() gives")
    titles, levels = axis_titles(A), [list(axis) for axis in A.axes]
    for axis in range(values.ndim) if margin is None else _margin_axes(margin, titles, values.ndim):
        values = np.concatenate([values, values.sum(axis=axis, keepdims=True)], axis=axis)
        levels[axis].append("Sum")
    return make_table(values, levels, titles)


def _read_vectors(vectors: tuple[Any, ...], titled: dict[str, Any]) -> tuple[list[str], list[Factor]]:
    pairs = [*(("", vector) for vector in vectors), *titled.items()]
    if len(pairs) == 1 and is_table(pairs[0][1]):
        pairs = [(str(name), column) for name, column in as_frame(pairs[0][1]).items()]
    if not pairs:
        raise ValueError("nothing to tabulate")
    named = [(title or f"argument {k}", vector) for k, (title, vector) in enumerate(pairs, 1)]
    indexed = [(name, vector) for name, vector in named if index_of(vector) is not None]
    factors = [factorize(_as_vector(vector), name) for name, vector in named]
    if len({len(factor) for factor in factors}) > 1:
        raise ValueError(
            f"all arguments must have the same length, not {[len(factor) for factor in factors]}"
        )
    for (owner, first), (name, second) in itertools.combinations(indexed, 2):
        check_same_rows(first, second, (owner, name))
    return [title for title, _ in pairs], factors


def _as_vector(values: Any) -> Any:
    """A matrix is counted cell by cell."""
    if isinstance(values, np.ndarray) and values.ndim > 1:
        values = values.ravel(order="F")
    return values


def _dimension(factor: Factor, excluded: set[str], use_na: str) -> tuple[Codes, list[str | None]]:
    """Each row's position among the levels shown, or -1, and those levels."""
    missing = factor.codes < 0
    if factor.kind == "logical":
        factor = factor.drop_unused()
    if excluded:
        factor = factor.with_levels(np.flatnonzero([level not in excluded for level in factor.levels]))
    if use_na == "always" or (use_na == "ifany" and missing.any()):
        return np.where(missing, np.int32(len(factor.levels)), factor.codes), [*factor.levels, None]
    return factor.codes, list(factor.levels)


def _count_cells(codes: Sequence[Codes], shape: list[int]) -> NDArray[np.intp]:
    if math.prod(shape) > _MAX_CELLS:
        raise ValueError(f"attempt to make a table with >= 2^31 elements: its dimensions are {shape}")
    cell, counted = codes[0].astype(np.int32), codes[0] >= 0
    for column, extent in zip(codes[1:], shape[1:], strict=True):
        cell *= extent
        cell += column
        counted &= column >= 0
    counts = np.zeros(shape, np.intp)
    np.add.at(counts.ravel(), cell if counted.all() else cell[counted], 1)
    return counts


def _margin_axes(margin: Any, titles: list[Any], ndim: int) -> list[int]:
    return [_margin_axis(value, titles, ndim) for value in np.ravel(margin).tolist()]


def _margin_axis(margin: Any, titles: list[Any], ndim: int) -> int:
    if not isinstance(margin, str):
        return check_count(margin, "margin", 1, ndim) - 1
    if margin not in titles:
        raise ValueError(f"margin '{margin}' is not the title of a dimension")
    return titles.index(margin)
