"""R's ``scale``."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import quoted
from hdda.formulas.bases import learn_scaling
from hdda.formulas.values import vector
from hdda.frames.columns import read_variable
from hdda.frames.foreign import to_pandas, unmasked
from hdda.frames.tables import as_frame, index_of, is_table
from hdda.inputs.blueprint import Blueprint
from hdda.printing.tables import NamedVector


def _as_numbers(values: Any, name: str) -> Vector:
    try:
        return vector(read_variable(values, name))
    except TypeError:
        raise TypeError(f"x must be numeric, but {name} is not") from None


def _as_table(x: Any) -> pd.DataFrame:
    """Read a matrix or table as a frame of float64 columns."""
    table = as_frame(x, "x") if is_table(x) else pd.DataFrame(np.asarray(unmasked(x)), copy=False)
    if all(isinstance(kind, np.dtype) and kind.kind in "fiub" for kind in set(table.dtypes)):
        return table
    values = np.empty(table.shape, order="F")
    for position, (name, column) in enumerate(table.items()):
        values[:, position] = _as_numbers(column, f"its column '{name}'")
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


def read_column_setting(value: Any, name: str, blueprint: Blueprint, positive: bool = False) -> bool | Vector:
    """A model's ``center`` or ``scale``: True, False or a finite number for each of its columns."""
    columns = pd.RangeIndex(blueprint.width) if blueprint.columns is None else blueprint.columns
    setting = _setting(value, name, columns)
    if isinstance(setting, bool):
        return setting
    if (
        setting.shape != (len(columns),)
        or not np.isfinite(setting).all()
        or (positive and setting.min() <= 0)
    ):
        kind = "positive" if positive else "finite"
        raise ValueError(f"{name} must be True, False or a {kind} number for each of {len(columns)} columns")
    return setting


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
    x = to_pandas(x) if hasattr(type(x), "to_pandas") else x
    is_vector = not is_table(x) and np.ndim(x) == 1
    if is_vector:
        values, index, name = _as_numbers(x, "it")[:, None], index_of(x), getattr(x, "name", None)
        columns = pd.RangeIndex(1) if name is None else pd.Index([name], tupleize_cols=False)
    else:
        table = _as_table(x)
        values, index, columns = table.to_numpy(dtype=float), table.index, table.columns
    scaling = learn_scaling(values, _setting(center, "center", columns), _setting(scale, "scale", columns))
    if is_vector:
        result = pd.Series(scaling(values)[:, 0], index, name=name, copy=False)
    else:
        result = pd.DataFrame(scaling(values), index, columns, copy=False)
    used = {"scaled:center": scaling.center, "scaled:scale": scaling.scale}
    result.attrs = {name: _Attribute(value, columns) for name, value in used.items() if value is not None}
    return result


class _Attribute(NamedVector):
    """A vector that can sit in ``attrs``, which pandas compares with ``==`` when it joins frames."""

    def __eq__(self, other: object) -> Any:
        return self.equals(other) if isinstance(other, _Attribute) else super().__eq__(other)
