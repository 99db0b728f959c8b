"""R's ``scale``."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import quoted
from hdda.formulas.bases import learn_scaling
from hdda.formulas.values import vector
from hdda.frames.columns import read_column
from hdda.frames.foreign import unmasked
from hdda.frames.tables import as_frame, is_table
from hdda.printing.tables import NamedVector


def _as_table(x: Any) -> pd.DataFrame:
    """Read a vector, matrix or table as a frame of float64 columns."""
    if is_table(x):
        table = as_frame(x, "x")
    else:
        table = pd.DataFrame(x if isinstance(x, pd.Series) else np.asarray(unmasked(x)), copy=False)
    if all(isinstance(kind, np.dtype) and kind.kind in "fiub" for kind in set(table.dtypes)):
        return table
    values = np.empty(table.shape, order="F")
    for position, (name, column) in enumerate(table.items()):
        try:
            values[:, position] = vector(read_column(column, str(name)))
        except TypeError:
            raise TypeError(f"x must be numeric, but its column '{name}' is not") from None
    return pd.DataFrame(values, table.index, table.columns, copy=False)


def _setting(value: Any, name: str, columns: pd.Index) -> bool | Vector:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, pd.Series) and not any(isinstance(i, pd.RangeIndex) for i in (value.index, columns)):
        if absent := [column for column in columns if column not in value.index]:
            raise ValueError(f"{name} has no value for {quoted(absent)}")
        value = value if value.index.equals(columns) else value[columns]
    try:
        return np.array(unmasked(value), dtype=float, ndmin=1)
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be True, False or a number for each column") from None


def scale(x: Any, center: Any = True, scale: Any = True) -> pd.DataFrame | pd.Series:
    """Centre and scale columns, skipping missing values, as R's ``scale`` does.

    Parameters
    ----------
    x : array-like or DataFrame
        Numbers, with samples in rows.
    center : bool or array-like
        Whether to subtract the column means, or what to subtract. A Series is matched by name.
    scale : bool or array-like
        Whether to divide by the root mean square of the centred column (divisor n - 1), or by what.

    Returns
    -------
    DataFrame or Series
        A Series if ``x`` is a vector. ``attrs`` holds ``"scaled:center"`` and ``"scaled:scale"``,
        to pass back in for new rows.

    Examples
    --------
    >>> z = scale({"a": [1, 2, 3], "b": [10, 30, 50]})
    >>> z["b"].tolist(), z.attrs["scaled:scale"].tolist()
    ([-1.0, 0.0, 1.0], [1.0, 20.0])
    """
    table = _as_table(x)
    values, columns = table.to_numpy(dtype=float), table.columns
    scaling = learn_scaling(values, _setting(center, "center", columns), _setting(scale, "scale", columns))
    result = pd.DataFrame(scaling(values), table.index, columns, copy=False)
    if not is_table(x) and np.ndim(x) == 1:
        result = result.iloc[:, 0].rename(getattr(x, "name", None))
    used = {"scaled:center": scaling.center, "scaled:scale": scaling.scale}
    result.attrs = {name: _Attribute(value, columns) for name, value in used.items() if value is not None}
    return result


class _Attribute(NamedVector):
    """A vector that can sit in ``attrs``, which pandas compares with ``==`` when it joins frames."""

    def __eq__(self, other: object) -> Any:
        return self.equals(other) if isinstance(other, _Attribute) else super().__eq__(other)
