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

    R's output shows three groups, each in a format of its own. Values from 0.0001 up (from 0.001, at
    one digit) are one, and smaller ones another. Those below ``eps`` are written as ``< eps``, to two
    digits fewer. Where other values stand beside it, the bound loses more digits unless it is within
    their width without its space; it then keeps those that fit with the space, and one at least. A
    bound of one digit has no space, unless the others are wide enough to hold it.

    Examples
    --------
    >>> format_pvalues([0.25, 0.0312, 1.234e-6, 0.0], 3)
    ['0.2500', '0.0312', '1.23e-06', '< 2e-16']
    """
    p = np.asarray(values, dtype=float).ravel()
    cells = np.full(len(p), na, dtype=object)
    shown, large = p >= eps, p >= (1e-4 if digits > 1 else 1e-3)
    for group in (shown & large, shown & ~large):
        if group.any():
            cells[group] = format_numbers(p[group], digits)
    if (p < eps).any():
        cells[p < eps] = _upper_bound(eps, digits, max(map(len, cells[shown]), default=None))
    return list(cells)


def _upper_bound(eps: float, digits: int, width: int | None) -> str:
    """``< eps`` beside p-values of this ``width``, if any. R measures every bound as if it were 2.2e-16."""
    digits = max(digits - 2, 1)
    if width is not None and digits + len("<.e-16") > width:
        digits = max(width - len("< .e-16"), 1)
    spaced = digits > 1 or (width is not None and width >= len("< 2e-16"))
    return ("< " if spaced else "<") + format_number(eps, digits)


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
    the even one in a tie. R's output shows one exception, for ``digits`` other than 0: a number is left
    as it is if about 15 significant digits or more would remain, that is, from the power of two
    nearest to ``10 ** (15 - digits)`` upwards.

    Examples
    --------
    >>> round_decimals([0.15, 0.25, 0.35, 0.45], 1).tolist()
    [0.1, 0.2, 0.3, 0.4]
    """
    x = np.asarray(values, dtype=float)
    if digits == 0:
        return np.asarray(np.rint(x))
    size, digits = np.abs(x), max(digits, -sys.float_info.max_10_exp)
    # Two factors, for the power of ten that a subnormal number needs would overflow.
    first = min(digits, sys.float_info.max_10_exp)
    with np.errstate(all="ignore"):
        scale, rest = 10.0**first, np.float64(10) ** (digits - first)
        scaled = size * scale * rest
        units = np.floor(scaled)
        below, above = units / scale / rest, np.ceil(scaled) / scale / rest
        down, up = size - below, above - size
        nearer = np.where((down < up) | ((down == up) & (units % 2 == 0)), below, above)
        unchanged_from = np.exp2(round((15 - digits) * math.log2(10)))
    return np.where(size < unchanged_from, np.copysign(nearer, x), x)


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


def _same_width(cells: list[str]) -> list[str]:
    width = max(map(len, cells), default=0)
    return [cell.rjust(width) for cell in cells]
