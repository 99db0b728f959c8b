"""R's ``factor``, ``relevel``, ``droplevels`` and ``cut``."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from hdda.formulas.functions import factors
from hdda.formulas.functions.cut import learn_cut
from hdda.frames.columns import Column, Factor, as_written, factorize, read_column
from hdda.inputs.arguments import check_count, check_flag


def _as_vector(values: Any) -> Any:
    """Make a vector of a scalar, or of a view such as a dict's keys."""
    if np.isscalar(values):
        return [values]
    return values if hasattr(values, "__getitem__") else list(values)


def _optional_factor(values: Any, name: str) -> Factor | None:
    return None if values is None else factorize(_as_vector(values), name)


def _categorical(result: Factor) -> pd.Categorical:
    """Where only some levels are whole numbers, each keeps its own type, and so 10 prints without ``.0``."""
    levels = result.originals or ()
    whole = [type(level) is float and level.is_integer() for level in levels]
    if all(whole) or not any(whole):
        return result.to_pandas()
    mixed = [
        int(level) if is_whole and abs(level) < 1e15 else level
        for level, is_whole in zip(levels, whole, strict=True)
    ]
    return pd.Categorical.from_codes(result.codes, pd.Index(mixed, dtype=object), result.ordered)


def _like(x: Any, result: Column) -> Any:
    """Convert to pandas, keeping the index and name if ``x`` is a Series."""
    values = _categorical(result) if isinstance(result, Factor) else result
    return pd.Series(values, x.index, name=x.name, copy=False) if isinstance(x, pd.Series) else values


def factor(
    x: Any, levels: Any = None, labels: Any = None, exclude: Any = np.nan, ordered: bool | None = None
) -> Any:
    """Make a categorical, as R's ``factor`` does.

    Parameters
    ----------
    x : array-like
        Numbers, text, logicals or a categorical.
    levels : array-like, optional
        The values to look for, in order; any other becomes missing. By default the distinct values,
        sorted as R sorts them in an English locale.
    labels : array-like or str, optional
        The levels' new names. Equal labels merge; a single label is numbered.
    exclude : array-like, optional
        Values that become missing. None makes a level ``"NA"`` of the missing values.
    ordered : bool, optional
        Whether the levels are ranked; by default, as in ``x``.

    Returns
    -------
    Series or Categorical
        A Series with the same index if ``x`` is one.

    Examples
    --------
    >>> list(factor(["b", "C", "a"]).categories)
    ['a', 'b', 'C']
    >>> list(factor([2, 1, 2], labels=["no", "yes"]))
    ['yes', 'no', 'yes']
    """
    given = factorize(_as_vector(x), "x")
    ordered = None if ordered is None else check_flag(ordered, "ordered")
    is_plain = levels is None and labels is None and exclude is np.nan and ordered is None
    if is_plain and isinstance(x, np.ndarray | pd.Series) and x.dtype.kind in "iuf":
        return _like(x, given)  # numbers have no unused level to drop
    relabel = factors.learn_factor(
        given,
        _optional_factor(levels, "levels"),
        _optional_factor(labels, "labels"),
        np.full(1, np.nan) if exclude is np.nan else _optional_factor(exclude, "exclude"),
        ordered,
    )
    return _like(x, relabel(given))


def relevel(x: Any, ref: str | int) -> Any:
    """Make one level the first, and so the baseline of treatment contrasts.

    Parameters
    ----------
    x : array-like
        An unordered categorical, or text.
    ref : str or int
        The level's name or, as in R, its number counted from 1.

    Returns
    -------
    Series or Categorical
        A Series with the same index if ``x`` is one.

    Examples
    --------
    >>> list(relevel(factor(["a", "b", "c"]), ref="c").categories)
    ['c', 'a', 'b']
    """
    return _like(x, factors.relevel(read_column(x, "x"), read_column(_as_vector(ref), "ref")))


def droplevels(x: Any) -> Any:
    """Remove the levels that no row has.

    Parameters
    ----------
    x : Series, Categorical or DataFrame
        A factor, or a table whose every factor is treated.

    Returns
    -------
    Series, Categorical or DataFrame
        A new object of the same kind.

    Examples
    --------
    >>> list(droplevels(factor(["a", "c"], levels=["a", "b", "c"])).categories)
    ['a', 'c']
    """
    if isinstance(x, pd.DataFrame):
        table = x.copy()
        for position, kind in enumerate(x.dtypes):
            if isinstance(kind, pd.CategoricalDtype):
                table.isetitem(position, droplevels(x.iloc[:, position].array))
        return table
    column = read_column(x, "x")
    if not isinstance(column, Factor):
        raise TypeError("x must be a factor or a data frame")
    return _like(x, column.drop_unused())


def cut(
    x: Any,
    breaks: Any,
    labels: Any = None,
    include_lowest: bool = False,
    right: bool = True,
    dig_lab: int = 3,
    ordered_result: bool = False,
) -> Any:
    """Divide numbers into intervals, with R's breaks and labels.

    Parameters
    ----------
    x : array-like
        Numbers. Those outside the breaks become missing.
    breaks : int or array-like
        A number of equally wide intervals, or their ends.
    labels : array-like or False, optional
        The intervals' names. False gives their numbers, counted from 1, in place of a factor.
    include_lowest : bool
        Whether the open end of the outermost interval is closed too.
    right : bool
        Whether intervals are closed on the right, or on the left.
    dig_lab : int
        The fewest significant digits in a label.
    ordered_result : bool
        Whether the levels are ranked.

    Returns
    -------
    Series, Categorical or ndarray
        A Series with the same index if ``x`` is one.

    Examples
    --------
    >>> list(cut([1, 5, 12], [0, 5, float("inf")]))
    ['(0,5]', '(0,5]', '(5,Inf]']
    """
    values = as_written(_as_vector(x), "x")
    intervals = learn_cut(
        values,
        breaks=as_written(_as_vector(breaks), "breaks"),
        labels=_optional_factor(labels, "labels"),
        include_lowest=check_flag(include_lowest, "include_lowest"),
        right=check_flag(right, "right"),
        dig_lab=check_count(dig_lab, "dig_lab"),
        ordered_result=check_flag(ordered_result, "ordered_result"),
    )
    return _like(x, intervals(values))
