"""R's ``contrasts``, its assignment, and the ``contr.*`` matrices."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from hdda.formulas.contrasts import (
    CONTRASTS,
    Coding,
    contrast_coding,
    indicators,
    numbered,
    resized,
    treatment,
)
from hdda.formulas.functions.factors import MAX_CONTRAST_LEVELS
from hdda.frames import tables
from hdda.frames.columns import Factor, level_name, read_variable
from hdda.inputs.arguments import check_count, check_flag
from hdda.printing.tables import NamedMatrix


def contrasts(x: Any, contrasts: bool = True) -> NamedMatrix:
    """The coding that a formula gives a factor.

    Parameters
    ----------
    x : array-like
        A categorical, text or logical vector. A table's column has the coding that `set_contrasts` gave it.
    contrasts : bool
        False gives an indicator for every level.

    Returns
    -------
    DataFrame
        A row for each level.

    Examples
    --------
    >>> contrasts(["Up", "Down", "Up"])
         Up
    Down  0
    Up    1
    """
    factor = _read_factor(x, "x")
    if not check_flag(contrasts, "contrasts"):
        return _as_matrix(indicators(factor.levels), list(factor.levels))
    chosen = tables.column_contrasts(x)
    if chosen is None:
        chosen = "contr.poly" if factor.ordered else "contr.treatment"
    if isinstance(chosen, str):
        rows = None if chosen == "contr.poly" else list(factor.levels)  # R leaves a polynomial's unnamed
        return _as_matrix(contrast_coding(factor.levels, chosen), rows)
    return NamedMatrix(chosen.set_axis(list(factor.levels)))


def set_contrasts(data: pd.DataFrame, column: Any, value: Any, how_many: int | None = None) -> None:
    """Give a table's factor its own coding, as R's ``contrasts(data$column, how.many) <- value`` does.

    Every later formula on this table, or on some of its rows, uses it, until the factor's levels change.

    Parameters
    ----------
    data : DataFrame
        It is changed in place: the coding is noted in its ``attrs``, and text becomes a categorical.
    column : str
        The factor's name.
    value : str, array-like or None
        A name such as ``"contr.sum"``, or a matrix with a row for each level. None restores the default.
    how_many : int, optional
        The number of columns; by default, one fewer than the levels. Any that ``value`` lacks are added,
        orthogonal to the others.

    Examples
    --------
    >>> import pandas as pd
    >>> d = pd.DataFrame({"dose": ["low", "mid", "top"]})
    >>> set_contrasts(d, "dose", contr_sum(3))
    >>> contrasts(d["dose"])
        [,1] [,2]
    low    1    0
    mid    0    1
    top   -1   -1
    """
    if not isinstance(data, pd.DataFrame):
        raise TypeError(
            "data must be a pandas DataFrame, as in set_contrasts(d, 'f', value); for any other factor, "
            "write C(f, ...) in the formula, or give the fit contrasts={'f': value}"
        )
    if column not in data.columns:
        raise ValueError(f"'{column}' is not a column of data")
    factor = _read_factor(data[column], str(column))
    if value is not None:
        coding, most = contrast_coding(factor.levels, value), len(factor.levels) - 1
        if how_many is not None or not isinstance(value, str):
            width = most if how_many is None else check_count(how_many, "how_many", 1, most)
            value = _as_matrix(resized(coding, width), None)
        if factor.kind != "factor":
            data[column] = factor.to_pandas()
    tables.set_contrasts(data, column, value)


def _read_factor(x: Any, name: str) -> Factor:
    factor = read_variable(x, name)
    if not isinstance(factor, Factor):
        raise TypeError(f"contrasts apply only to factors, and {name} is not one; make it one with factor()")
    return factor


def _as_matrix(coding: Coding, rows: Any) -> NamedMatrix:
    is_unnamed = coding.table.ndim == 2 and tuple(coding.names) == numbered(len(coding.names))
    return NamedMatrix(coding.matrix(), rows, None if is_unnamed else list(coding.names))


def _read_levels(n: Any) -> tuple[Sequence[str], Any]:
    """The levels' names, and the labels of their rows. Numbered rows are matched to a factor by position."""
    if pd.api.types.is_list_like(n):
        levels = list(map(level_name, n))
        check_count(len(levels), "the number of levels", 2, MAX_CONTRAST_LEVELS)
        return levels, levels
    count = check_count(n, "n", 2, MAX_CONTRAST_LEVELS)
    return numbered(count), pd.RangeIndex(1, count + 1)


def contr_treatment(n: Any, base: int = 1) -> NamedMatrix:
    """Contrasts of each level with a baseline.

    Parameters
    ----------
    n : int or sequence
        The number of levels, or their names.
    base : int
        The baseline, counted from 1.

    Examples
    --------
    >>> contr_treatment(["a", "b", "c"], base=2)
      a c
    a 1 0
    b 0 0
    c 0 1
    """
    levels, rows = _read_levels(n)
    return _as_matrix(treatment(levels, check_count(base, "base", 1, len(levels)) - 1), rows)


def contr_sum(n: Any) -> NamedMatrix:
    """Contrasts that sum to zero, so that each coefficient is a level's distance from the mean of them all.

    Parameters
    ----------
    n : int or sequence
        The number of levels, or their names.

    Examples
    --------
    >>> contr_sum(2)
      [,1]
    1    1
    2   -1
    """
    levels, rows = _read_levels(n)
    return _as_matrix(CONTRASTS["contr.sum"](levels), rows)


def contr_helmert(n: Any) -> NamedMatrix:
    """Contrasts of each level with the mean of those before it.

    Parameters
    ----------
    n : int or sequence
        The number of levels, or their names.

    Examples
    --------
    >>> contr_helmert(3)
      [,1] [,2]
    1   -1   -1
    2    1   -1
    3    0    2
    """
    levels, rows = _read_levels(n)
    return _as_matrix(CONTRASTS["contr.helmert"](levels), rows)


def contr_poly(n: Any) -> NamedMatrix:
    """Orthonormal polynomials in equally spaced levels.

    Parameters
    ----------
    n : int or sequence
        The number of levels, or their names.

    Examples
    --------
    >>> contr_poly(2)
                 .L
    [1,] -0.7071068
    [2,]  0.7071068
    """
    return _as_matrix(CONTRASTS["contr.poly"](_read_levels(n)[0]), None)
