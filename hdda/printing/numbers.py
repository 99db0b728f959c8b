"""R's rules for turning numbers into text."""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hdda._core.digits import write_numbers
from hdda._typing import Array


def as_character(value: object) -> str:
    """Write one value as R's ``as.character`` does: the text of a level or a label.

    Examples
    --------
    >>> [as_character(v) for v in (3.0, 0.1 + 0.2, 100000.0, 100000, True, None, "a")]
    ['3', '0.3', '1e+05', '100000', 'TRUE', 'NA', 'a']
    """
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float | np.floating):
        # A float32 stands for its shortest decimal, not for that decimal's rounding error.
        return format_number(value if isinstance(value, float) else float(str(value)), 15)
    return "NA" if value is None else str(value)


def format_number(value: float, digits: int = 7, *, nsmall: int = 0, na: str = "NA") -> str:
    """Write one number as R's ``format`` and ``cat`` do.

    Examples
    --------
    >>> format_number(1234.5678, 6), format_number(0.00001234), format_number(2.0, nsmall=2)
    ('1234.57', '1.234e-05', '2.00')
    """
    return write_numbers([value], digits, nsmall, 0, na)[0].lstrip()


def format_numbers(
    values: ArrayLike,
    digits: int = 7,
    *,
    nsmall: int = 0,
    na: str = "NA",
    trim: bool = False,
    scipen: int = 0,
) -> list[str]:
    """Write numbers in one common format, as R's ``format`` and ``print`` do.

    Parameters
    ----------
    values : array_like
        Flattened in C order. Integers are written in full, booleans as TRUE and FALSE.
    digits : int
        Every value shows this many significant digits, unless fewer give the same number.
    nsmall : int
        The least number of decimals in fixed notation.
    na : str
        The text of NaN.
    trim : bool
        Leave out the spaces on the left that bring all to one width.
    scipen : int
        Fixed notation is used unless it is wider than scientific by more than this.

    Returns
    -------
    list of str

    Examples
    --------
    >>> format_numbers([1, 10.25, float("nan")])
    [' 1.00', '10.25', '   NA']
    >>> format_numbers([1e-8, 1.5], 3)
    ['1.0e-08', '1.5e+00']
    """
    cells = format_columns(np.asarray(values).reshape(-1, 1), digits, nsmall=nsmall, na=na, scipen=scipen)[0]
    return list(map(str.lstrip, cells)) if trim else cells


def format_columns(
    matrix: NDArray[Any], digits: int = 7, *, nsmall: int = 0, na: str = "NA", scipen: int = 0
) -> list[list[str]]:
    """Write each column of a matrix in its own format, as `format_numbers` does."""
    if matrix.dtype.kind in "biu":
        write = as_character if matrix.dtype == bool else str
        return [_same_width(list(map(write, column))) for column in matrix.T.tolist()]
    return [write_numbers(column, digits, nsmall, scipen, na) for column in matrix.T.astype(float).tolist()]


def format_pvalues(
    values: ArrayLike, digits: int = 5, *, eps: float = sys.float_info.epsilon, na: str = "NA"
) -> list[str]:
    """Write p-values as R's ``format.pval`` does: those below ``eps`` as a bound.

    Examples
    --------
    >>> format_pvalues([0.25, 0.0312, 1.234e-6, 0.0], 3)
    ['0.2500', '0.0312', '1.23e-06', '< 2e-16']
    """
    p = np.asarray(values, dtype=float).ravel()
    cells = np.full(len(p), na, dtype=object)
    shown, tiny = p >= eps, p < eps
    exponent = np.floor(np.log10(np.where(p > 0, p, 1e-50)))
    large = exponent >= (-4 if digits > 1 else -3)
    for group in (shown & large, shown & ~large):
        cells[group] = format_numbers(p[group], digits)
    if tiny.any():
        widest = max(map(len, cells[shown]), default=None)
        cells[tiny] = _bound(eps, max(1, digits - 2), widest)
    return list(cells)


def signif(values: ArrayLike, digits: int = 6) -> Array:
    """Round to significant digits, as R's ``signif`` does.

    Examples
    --------
    >>> signif([123456, 0.0012345], 2).tolist()
    [120000.0, 0.0012]
    """
    x = np.asarray(values, dtype=float)
    with np.errstate(all="ignore"):
        decimals = max(digits, 1) - 1 - np.floor(np.log10(np.abs(x)))
        power = 10.0 ** np.abs(decimals)
        rounded = np.where(decimals > 0, np.rint(x * power) / power, np.rint(x / power) * power)
    return np.where(np.isfinite(rounded), rounded, x)


def round_decimals(values: ArrayLike, digits: int = 0) -> Array:
    """Round to decimal places as R's ``round`` does, which ``numpy.round`` does not.

    Of the two neighbours with that many decimals, the nearer in double precision is taken, and
    the even one in a tie.

    Examples
    --------
    >>> round_decimals([0.15, 0.25, 0.35, 0.45], 1).tolist()
    [0.1, 0.2, 0.3, 0.4]
    """
    x = np.asarray(values, dtype=float)
    size = np.abs(x)
    with np.errstate(all="ignore"):
        power = np.float64(10) ** digits
        steps = np.floor(size * power)
        below, above = steps / power, np.ceil(size * power) / power
        down, up = size - below, above - size
        nearer = np.where((down < up) | ((down == up) & (steps % 2 == 0)), below, above)
        beyond_precision = digits + (np.frexp(x)[1] - 0.5) * math.log10(2) > 15
    return np.where(beyond_precision | ~np.isfinite(nearer), x, np.copysign(nearer, x))


def zapsmall(values: ArrayLike, digits: int = 7) -> Array:
    """Round away what is negligible beside the largest value, as R's ``zapsmall`` does.

    Examples
    --------
    >>> zapsmall([100.0, 1e-9]).tolist()
    [100.0, 0.0]
    """
    x = np.asarray(values, dtype=float)
    largest = np.nanmax(np.abs(x), initial=0.0)
    decimals = max(0.0, digits - math.log10(largest)) if largest > 0 else digits
    return round_decimals(x, math.floor(decimals + 0.5))


def _bound(eps: float, digits: int, widest: int | None) -> str:
    """Write ``< eps``, shortened to fit the widest of the other p-values."""
    if widest is None:
        tight = digits == 1
    else:
        if digits > 1 and digits + 6 > widest:
            digits = max(1, widest - 7)
        tight = digits == 1 and widest <= 6
    return ("<" if tight else "< ") + format_number(eps, digits)


def _same_width(cells: list[str]) -> list[str]:
    width = max(map(len, cells), default=0)
    return [cell.rjust(width) for cell in cells]
