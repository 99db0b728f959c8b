"""R's layout of vectors, matrices, tables and data frames.

Every function returns what R's ``print`` shows, wrapped at 80 columns, without the last newline.
Values are numbers, or text that is shown as it is, ``None`` being a missing string. Names may be
of any type.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from hdda.printing.numbers import as_character, format_columns, format_numbers
from hdda.printing.text import display_width, encode_string, justify, justify_columns, widest

WIDTH = 80
MAX_PRINT = 99_999
_OMITTED = " [ reached 'max' / getOption(\"max.print\") -- omitted {} ]"

Names = Iterable[Any]


def format_vector(
    values: ArrayLike | Sequence[str | None],
    names: Names | None = None,
    *,
    digits: int = 7,
    gap: int = 1,
    quote: bool = False,
) -> str:
    """Lay out a vector as R's ``print`` does: under its names, or after ``[1]`` without any.

    Parameters
    ----------
    values : array_like
    names : iterable, optional
    digits : int
        Significant digits of the common format.
    gap : int
        R's ``print.gap``.
    quote : bool
        Put text in quotes.

    Returns
    -------
    str

    Examples
    --------
    >>> format_vector([0.5, 12], ["low", "high"]).splitlines()
    [' low high ', ' 0.5 12.0 ']
    >>> format_vector([0.5, 12])
    '[1]  0.5 12.0'
    """
    array = np.asarray(values)
    if array.size == 0:
        return "numeric(0)" if names is None else "named numeric(0)"
    shown = len(array) if len(array) <= MAX_PRINT + 1 else MAX_PRINT
    cells = _cells(array[:shown], digits, quote, None)
    if names is None:
        lines = _indexed_lines(justify(cells, right=not _is_text(array)), gap)
    else:
        lines = _named_lines(cells, _labels(names, shown), gap)
    if shown < len(array):
        lines.append(_OMITTED.format(f"{len(array) - shown} entries"))
    return "\n".join(lines)


def format_matrix(
    values: ArrayLike,
    row_names: Names | None = None,
    column_names: Names | None = None,
    *,
    titles: Sequence[str] | None = None,
    digits: int = 7,
    right: bool = True,
    gap: int = 1,
    quote: bool = False,
    na: str | None = None,
    line_width: int = WIDTH,
) -> str:
    """Lay out a matrix as R's ``print`` does, each column of numbers in its own format.

    Parameters
    ----------
    values : array_like of shape (rows, columns)
    row_names, column_names : iterable, optional
        By default ``[1,]`` and ``[,1]``.
    titles : pair of str, optional
        R's ``names(dimnames(x))``.
    digits : int
    right : bool
        Align text on the right, as numbers always are. R's own default is the left.
    gap : int
        R's ``print.gap``.
    quote : bool
        Put text in quotes.
    na : str, optional
        R's ``na.print``.
    line_width : int
        R's option ``width``.

    Returns
    -------
    str

    Examples
    --------
    >>> print(format_matrix([[1.5, 20], [2, 3]], ["a", "b"], ["x", "y"]))
        x  y
    a 1.5 20
    b 2.0  3
    """
    array = np.asarray(values)
    n_rows, n_columns = array.shape
    if n_rows == n_columns == 0:
        return "<0 x 0 matrix>"
    shown, shown_columns = _shown_shape(n_rows, n_columns)
    array = array[:shown, :shown_columns]
    if _is_text(array):
        columns = [_cells(column, digits, quote, na) for column in array.T]
    else:
        columns = format_columns(array, digits, na="NA" if na is None else na)
    if row_names is None:
        width = len(str(n_rows + 1)) + 3
        stub = [f"[{i},]".rjust(width) for i in range(1, shown + 1)]
    else:
        stub = _labels(row_names, shown)
    if column_names is None:
        column_names = (f"[,{j}]" for j in itertools.count(1))
    headers = _labels(column_names, shown_columns)
    lines = _grid(columns, stub, headers, titles, right or not _is_text(array), gap, line_width)
    return "\n".join(lines + _omitted(n_rows - shown, n_columns - shown_columns))


def format_table(values: ArrayLike, levels: Sequence[Names], titles: Sequence[str] | None = None) -> str:
    """Lay out an array of any dimension as R's ``print.table`` does, all in one format.

    Parameters
    ----------
    values : array_like
    levels : sequence of iterables
        R's ``dimnames``; ``None`` is the level of missing values.
    titles : sequence of str, optional
        R's ``names(dimnames(x))``. By default empty, as ``table`` leaves them.

    Returns
    -------
    str

    Examples
    --------
    >>> print(format_table([[5, 1], [0, 12]], [["no", "yes"]] * 2, ["said", "was"]))
         was
    said  no yes
      no   5   1
      yes  0  12
    """
    array = np.asarray(values)
    if array.size == 0:
        return f"< table of extent {' x '.join(map(str, array.shape))} >"
    titles = [""] * array.ndim if titles is None else titles
    cells = np.array(format_numbers(array), dtype=object).reshape(array.shape)
    cells[np.isnan(array)] = ""
    if array.ndim == 1:
        return f"{titles[0]}\n{format_vector(cells, levels[0])}"
    if array.ndim == 2:
        return format_matrix(cells, *levels, titles=titles)
    return "\n".join(_slices(cells, [list(names) for names in levels], titles))


def format_frame(frame: pd.DataFrame, *, digits: int = 7, row_names: bool = True) -> str:
    """Lay out a data frame as R's ``print.data.frame`` does.

    A ``RangeIndex`` stands for R's automatic row names, and so is shown counting from 1.

    Parameters
    ----------
    frame : DataFrame
    digits : int
    row_names : bool
        Show the index.

    Returns
    -------
    str

    Examples
    --------
    >>> print(format_frame(pd.DataFrame({"dose": [0.5, 10], "arm": ["a", None]})))
      dose  arm
    1  0.5    a
    2 10.0 <NA>
    """
    n_rows, n_columns = frame.shape
    if n_columns == 0:
        return f"data frame with 0 columns and {_counted(n_rows, 'row')}"
    if n_rows == 0:
        return format_vector(_labels(frame, n_columns)) + "\n<0 rows> (or 0-length row.names)"
    shown = min(n_rows, max(MAX_PRINT // n_columns, 1))
    index = frame.index + 1 if isinstance(frame.index, pd.RangeIndex) else frame.index
    stub = _labels(index, shown) if row_names else [""] * shown
    columns = [_frame_cells(column.iloc[:shown], digits) for _, column in frame.items()]
    lines = _grid(columns, stub, _labels(frame, n_columns), None, True, 1)
    return "\n".join(lines + _omitted(n_rows - shown, 0))


def _is_text(array: NDArray[Any]) -> bool:
    return array.dtype.kind not in "biuf"


def _labels(names: Names, count: int) -> list[str]:
    return _encoded(list(itertools.islice(names, count)), "<NA>", False)


def _encoded(cells: list[Any], missing: str, quote: bool) -> list[str]:
    if not quote and set(map(type, cells)) == {str} and encode_string(whole := "".join(cells)) == whole:
        return cells
    return [missing if cell is None else encode_string(as_character(cell), quote=quote) for cell in cells]


def _cells(array: NDArray[Any], digits: int, quote: bool, na: str | None) -> list[str]:
    if not _is_text(array):
        return format_numbers(array, digits, na="NA" if na is None else na)
    missing = na if na is not None else "NA" if quote else "<NA>"
    return _encoded(array.tolist(), missing, quote)


def _frame_cells(column: pd.Series, digits: int) -> list[str]:
    if column.dtype.kind == "f":
        return format_numbers(column.to_numpy(float, na_value=np.nan), digits)
    cells = column.to_numpy(object, na_value=None)
    if column.dtype.kind in "biu":
        return justify(_cells(cells, digits, False, "NA"), right=True)
    return _cells(cells, digits, False, None)


def _indexed_lines(cells: list[str], gap: int) -> list[str]:
    stub_width = len(str(len(cells))) + 2
    step = max((WIDTH - stub_width) // (widest(cells) + gap), 1)
    return [
        (" " * gap).join([f"[{start + 1}]".rjust(stub_width), *cells[start : start + step]])
        for start in range(0, len(cells), step)
    ]


def _named_lines(cells: list[str], names: list[str], gap: int) -> list[str]:
    width = max(widest(cells), widest(names))
    step = max(WIDTH // (width + gap), 1)
    rows = justify(names, width, right=True), justify(cells, width, right=True)
    return [
        (" " * gap).join([*row[start : start + step], ""])
        for start in range(0, len(cells), step)
        for row in rows
    ]


def _grid(
    columns: list[list[str]],
    stub: list[str],
    headers: list[str],
    titles: Sequence[str] | None,
    right: bool,
    gap: int,
    line_width: int = WIDTH,
) -> list[str]:
    """Set columns beside the row labels, in as many blocks as the width of a line demands."""
    above, corner = [], ""
    if titles is not None:
        corner = titles[0]
        indent = max(2, display_width(corner) - widest(stub))
        stub = [" " * indent + label for label in stub]
    stub_width = widest([corner, *stub])
    # R pads the title of the rows by its bytes, not by its width.
    stub = [corner + " " * (stub_width - len(corner.encode())), *justify(stub, stub_width)]
    if titles is not None:
        above = [" " * stub_width + titles[1]]
    rows = [headers, *(zip(*columns, strict=True) if columns else [()] * (len(stub) - 1))]
    widths, padded = justify_columns(rows, right=right)
    starts, used = [0], stub_width
    for j, width in enumerate(widths):
        if used + width + gap >= line_width and j > starts[-1]:
            starts.append(j)
            used = stub_width
        used += width + gap
    join, lines = (" " * gap).join, []
    for start, end in itertools.pairwise([*starts, len(widths)]):
        lines += above
        lines += [join([label, *row[start:end]]) for label, row in zip(stub, padded, strict=True)]
    return lines


def _slices(cells: NDArray[Any], levels: list[list[Any]], titles: Sequence[str]) -> Iterator[str]:
    """Show each two-way slice, the third index moving fastest."""
    for backwards in np.ndindex(cells.shape[:1:-1]):
        position = backwards[::-1]
        where = ", ".join(
            f"{title} = {as_character(names[i])}"
            for title, names, i in zip(titles[2:], levels[2:], position, strict=True)
        )
        matrix = format_matrix(cells[:, :, *position], *levels[:2], titles=titles)
        yield f", , {where}\n\n{matrix}\n"


def _shown_shape(n_rows: int, n_columns: int) -> tuple[int, int]:
    if n_rows * n_columns <= MAX_PRINT:
        return n_rows, n_columns
    return max(MAX_PRINT // n_columns, 1), min(n_columns, MAX_PRINT)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def _omitted(n_rows: int, n_columns: int) -> list[str]:
    counts = ((n_rows, "row"), (n_columns, "column"))
    parts = [_counted(count, noun) for count, noun in counts if count]
    return [_OMITTED.format(" and ".join(parts))] if parts else []
