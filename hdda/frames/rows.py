"""Which rows of a table a model uses, and how results for them are labelled."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Array, Positions
from hdda.folds import training_rows

# Functions whose result holds the very positions that they were given.
_GATHERING = {np.concatenate, np.hstack, np.append, np.unique, np.union1d, np.intersect1d, np.setdiff1d}


class RowPositions(np.ndarray):
    """Positions from 0 among ``n_rows`` rows. As in R, ``-positions`` is the other rows, in order.

    So is ``~positions``. A slice, a selection or a concatenation is of this kind too.
    Other arithmetic gives a plain array.

    Examples
    --------
    >>> -RowPositions([3, 0], n_rows=5)
    array([1, 2, 4])
    """

    n_rows: int

    def __new__(cls, positions: Any, n_rows: int) -> "RowPositions":
        made = np.asarray(positions, dtype=np.intp).view(cls)
        made.n_rows = n_rows
        return made

    def __array_finalize__(self, source: Any) -> None:
        self.n_rows = getattr(source, "n_rows", 0)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if (
            ufunc in (np.negative, np.invert)
            and method == "__call__"
            and not options
            and self.dtype.kind in "iu"
        ):
            return RowPositions(training_rows(np.asarray(self), self.n_rows), self.n_rows)
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        return getattr(ufunc, method)(*map(_plain, inputs), **options)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function not in _GATHERING:
            return super().__array_function__(function, types, args, options)
        listed = function in (np.concatenate, np.hstack)
        sizes = {part.n_rows for part in (args[0] if listed else args) if isinstance(part, RowPositions)}
        found = function(
            *([list(map(_plain, args[0])), *args[1:]] if listed else map(_plain, args)), **options
        )
        if len(sizes) != 1 or not isinstance(found, np.ndarray) or found.dtype.kind not in "iu":
            return found
        (n_rows,) = sizes
        return RowPositions(found, n_rows) if ((found >= 0) & (found < n_rows)).all() else found

    def argsort(self, *args: Any, **options: Any) -> Any:
        """The order of the positions, which is no set of rows."""
        return np.asarray(self).argsort(*args, **options)

    def __reduce__(self) -> Any:
        return RowPositions, (np.asarray(self), self.n_rows)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, RowPositions) else value


def subset_positions(subset: Any, n_rows: int) -> Positions | None:
    """The rows that a ``subset`` of `RowPositions` names, or None for a condition."""
    if isinstance(subset, RowPositions) and subset.dtype.kind in "iu":
        if subset.n_rows != n_rows:
            raise ValueError(f"subset holds positions among {subset.n_rows} rows, but the data have {n_rows}")
        if not subset.size:
            raise ValueError("subset keeps no rows")
        return np.array(subset, dtype=np.intp).ravel(order="F")
    if not isinstance(subset, str) and np.asarray(subset).dtype.kind in "iuf":
        raise TypeError(
            "subset must be logical, or positions from sample_rows, createDataPartition and the like; other "
            "numbers could count from 0 or from 1, so choose those rows with data.iloc[...]"
        )
    return None


@dataclass(frozen=True, eq=False)
class RowLabels:
    """The labels of the rows that a model uses.

    Attributes
    ----------
    index : the user's labels, or None for a bare array.
    padded : under ``na.exclude``, the labels with those of the incomplete rows among them.
    places : the position in ``padded`` of each row that is used.
    """

    index: pd.Index | None
    padded: pd.Index | None = None
    places: Positions | None = None

    def pad(self, values: Array) -> tuple[Array, pd.Index | None]:
        """One result for each row, with its labels; under ``na.exclude`` the incomplete rows get NaN."""
        if self.padded is None:
            return values, self.index
        padded = np.full((len(self.padded), *values.shape[1:]), np.nan)
        padded[self.places] = values
        return padded, self.padded
