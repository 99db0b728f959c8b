"""pandas objects that print as R's vectors, matrices and data frames do.

A result with a layout of its own subclasses `PrintedFrame` and defines ``_layout``. The
``_constructor`` properties are the hooks that pandas documents for its subclasses.
"""

from typing import Any

import numpy as np
import pandas as pd

from hdda.printing.layout import format_frame, format_matrix, format_vector
from hdda.printing.numbers import round_decimals
from hdda.printing.printable import Printable


class PrintedTable(Printable):
    """The base of every pandas result that prints as in R.

    Once it holds what R's layout cannot show, such as nested labels, it prints as pandas does.
    """

    def _layout(self) -> str:
        raise NotImplementedError

    def _fits_layout(self: Any) -> bool:
        return all(axis.nlevels == 1 for axis in self.axes)

    def __str__(self) -> str:
        if self._fits_layout():
            return self._layout()
        return repr(pd.Series(self) if isinstance(self, pd.Series) else pd.DataFrame(self))

    def __deepcopy__(self: Any, memo: Any = None) -> Any:
        """Keep the class, which pandas drops where derived objects have another."""
        return type(self)(self, copy=True).__finalize__(self)

    def round(self: Any, decimals: Any = 0, *args: Any, **options: Any) -> Any:
        """Round as R does, which differs from NumPy where a number is nearly halfway."""
        rounded = super().round(decimals, *args, **options)  # type: ignore[misc]
        if isinstance(decimals, int | np.integer) and self.size and np.all(self.dtypes == np.float64):
            rounded.iloc[:] = round_decimals(self, int(decimals))
        return rounded


class PrintedNumbers(PrintedTable):
    """A `PrintedTable` whose layout shows only numbers and truth values."""

    def _fits_layout(self: Any) -> bool:
        return super()._fits_layout() and self.to_numpy().dtype.kind in "biuf"

    def __getitem__(self, key: Any) -> Any:
        try:
            return super().__getitem__(key)  # type: ignore[misc]
        except KeyError:
            parts = key if isinstance(key, tuple) else (key,)
            if all(isinstance(part, int | np.integer) for part in parts):
                raise KeyError(
                    f"{key} is not a label. For a position write .iloc[...], which counts from 0"
                ) from None
            raise


class PrintedFrame(PrintedTable, pd.DataFrame):
    """A DataFrame that prints as R's ``data.frame`` does. What is derived from it is a plain DataFrame.

    Examples
    --------
    >>> PrintedFrame({"term": ["dose", "age"], "estimate": [0.5, -12.25]})
      term estimate
    1 dose     0.50
    2  age   -12.25
    """

    def _layout(self) -> str:
        return format_frame(self)

    def __getattr__(self, name: str) -> Any:
        """A column under the Python spelling of its R name: ``lambda_`` or ``p_value``."""
        if not name.startswith("_"):
            for label in (name.removesuffix("_"), name.replace("_", ".")):
                if label != name and name not in self.columns and label in self.columns:
                    return self[label]
        return super().__getattr__(name)


class NamedVector(PrintedNumbers, pd.Series):
    """A Series that prints as R's named vector does, and so does what is derived from it.

    Examples
    --------
    >>> np.exp(NamedVector([0.0, 1.0], ["(Intercept)", "dose"]))  # doctest: +NORMALIZE_WHITESPACE
    (Intercept)        dose
       1.000000    2.718282
    """

    def _layout(self) -> str:
        return format_vector(self.to_numpy(), _names(self.index))

    @property
    def _constructor(self) -> type:
        return NamedVector

    @property
    def _constructor_expanddim(self) -> type:
        return NamedMatrix


class NamedMatrix(PrintedNumbers, pd.DataFrame):
    """A DataFrame that prints as R's matrix does, and so does what is derived from it.

    Examples
    --------
    >>> NamedMatrix([[0.5, 2.0], [1.25, 30.0]], ["dose", "age"], ["2.5 %", "97.5 %"])
         2.5 % 97.5 %
    dose  0.50      2
    age   1.25     30
    """

    def _layout(self) -> str:
        return matrix_layout(self)

    @property
    def _constructor(self) -> type:
        return NamedMatrix

    @property
    def _constructor_sliced(self) -> type:
        return NamedVector


def matrix_layout(frame: pd.DataFrame) -> str:
    """Lay out a frame of numbers as R's matrix. The names of its axes are R's ``names(dimnames(x))``."""
    titles = axis_titles(frame)
    return format_matrix(frame.to_numpy(), *map(_names, frame.axes), titles=titles if any(titles) else None)


def axis_titles(table: Any) -> list[str]:
    """The name of each axis, or empty text."""
    return ["" if axis.name is None else str(axis.name) for axis in table.axes]


def _names(axis: pd.Index) -> pd.Index | None:
    """The labels of an axis; None for pandas' default ones, which stand for R's absent names."""
    unnamed = isinstance(axis, pd.RangeIndex) and axis.start == 0 and axis.step == 1
    return None if unnamed else axis
