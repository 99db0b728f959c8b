"""The arguments of an elementwise function: broadcast on the way in, labelled on the way out."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Array, Vector
from hdda.conditions import quoted, warn
from hdda.frames.foreign import unmasked
from hdda.frames.tables import check_same_index
from hdda.inputs.vectors import read_reals
from hdda.printing.tables import NamedMatrix, NamedVector


@dataclass(frozen=True, eq=False)
class Elementwise:
    """The first argument as a vector; the others as numbers, or as vectors of its length."""

    x: Vector
    parameters: list[Any]
    names: list[str]
    shape: tuple[int, ...]
    labelled: pd.Series | pd.DataFrame | None

    @classmethod
    def read(cls, **arguments: Any) -> "Elementwise":
        """Broadcast the arguments as NumPy does, except that a Series beside a frame runs down its rows."""
        arrays = {name: read_array(value, name) for name, value in arguments.items()}
        pandas = {
            name: value
            for name, value in arguments.items()
            if isinstance(value, pd.Series | pd.DataFrame) and value.size != 1
        }
        for name, value in pandas.items():
            owner = next(iter(pandas))
            check_same_index(pandas[owner].index, value, owner, name)
            if value.ndim == 1 and any(other.ndim == 2 for other in pandas.values()):
                arrays[name] = arrays[name][:, None]
        try:
            shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
        except ValueError:
            shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items() if array.ndim)
            raise ValueError(
                f"the shapes do not match, and only single values are recycled: {shapes}"
            ) from None
        first, *others = arrays.values()
        parameters = [each.ravel()[0] if each.size == 1 else _flat(each, shape) for each in others]
        fitting = (
            v for v in arguments.values() if isinstance(v, pd.Series | pd.DataFrame) and v.shape == shape
        )
        return cls(_flat(first, shape), parameters, list(arguments), shape, next(fitting, None))

    def result(self, values: Vector, valid: Any) -> Any:
        """The values in the arguments' form. Parameters that are not ``valid`` give NaN, with R's warning."""
        if not np.all(valid):
            values = np.where(valid, values, np.nan)
        if any(math.isnan(each.min(initial=0)) for each in (values, self.x, *self.parameters)):
            missing = np.isnan(self.x)
            for parameter in self.parameters:
                missing |= np.isnan(parameter)
            values[missing] = np.nan
            if np.isnan(values).sum() > missing.sum():
                warn(f"NaNs produced: one of {quoted(self.names)} is out of range")
        shaped, like = values.reshape(self.shape), self.labelled
        if like is None:
            return shaped if self.shape else float(shaped)
        if isinstance(like, pd.Series):
            series = NamedVector if isinstance(like, NamedVector) else pd.Series
            return series(shaped, like.index, name=like.name, copy=False)
        return (NamedMatrix if isinstance(like, NamedMatrix) else pd.DataFrame)(
            shaped, *like.axes, copy=False
        )


def _flat(array: Array, shape: tuple[int, ...]) -> Vector:
    return (array if array.shape == shape else np.broadcast_to(array, shape)).ravel()


def read_array(value: Any, name: str) -> Array:
    """Numbers of any shape, NaN where missing; perhaps a view. Logical values count as 0 and 1."""
    if isinstance(value, int | float):
        return np.array(value, dtype=float)
    if value is None:
        raise TypeError(f"{name} must be numbers, not None")
    array = value if isinstance(value, pd.Series | pd.Categorical) else np.asarray(unmasked(value))
    return read_reals(array if array.ndim == 1 else array.ravel(), name).reshape(array.shape)
