"""The settings that `train` tries, and its choice among them."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import nearest_name, quoted
from hdda.frames.tables import as_frame
from hdda.printing.numbers import format_numbers
from hdda.r.caret.methods.base import Grid, Setting, TrainMethod

# caret's column for a method with nothing to tune.
UNTUNED = {"parameter": "none"}
_TOLERANCE_PERCENT = 1.5


@dataclass(frozen=True, eq=False)
class Settings:
    """Distinct settings, in the order of the results.

    Attributes
    ----------
    rows : each has the parameters in the order of the results' columns.
    given_order : their positions in the order of the grid, which is the order that R seeds them in.
    parameters : the names in the method's own order.
    """

    rows: tuple[Setting, ...]
    given_order: tuple[int, ...]
    parameters: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rows)

    def columns(self, positions: Any) -> dict[str, Any]:
        """Each parameter's values in some of the settings."""
        rows = [row or UNTUNED for row in self.rows]
        return {name: _as_array([row[name] for row in rows])[positions] for name in rows[0]}

    def n_values(self, name: str) -> int:
        return len({repr(row[name]) for row in self.rows})

    def varies(self, name: str) -> bool:
        return self.n_values(name) > 1

    def describe(self, position: int, digits: int = 7) -> list[str]:
        """``name = value`` for each parameter."""
        row = self.rows[position]
        return [f"{name} = {format_values([row[name]], digits)[0]}" for name in self.parameters]

    def by_path(self, path: str | None) -> list[list[int]]:
        """The settings, in groups that differ only in the parameter ``path``."""
        groups: dict[str, list[int]] = {}
        for position in self.given_order:
            key = repr([value for name, value in self.rows[position].items() if name != path])
            groups.setdefault(key, []).append(position)
        return list(groups.values())

    def simplest_first(self, keys: Sequence[str]) -> list[int]:
        """Ordered as by `TrainMethod.simplest`."""
        order = list(range(len(self)))
        for key in reversed(keys):
            values = [row[key.lstrip("-")] for row in self.rows]
            order.sort(key=values.__getitem__, reverse=key.startswith("-"))
        return order


def default_settings(grid: Grid, method: TrainMethod) -> Settings:
    """Every combination of the values."""
    values = [np.asarray(each).tolist() for each in reversed(grid.values())]
    return _arranged([dict(zip(grid, row[::-1], strict=True)) for row in itertools.product(*values)], method)


def read_settings(tuneGrid: Any, method: TrainMethod) -> Settings:
    """A table with a column for each parameter."""
    if isinstance(tuneGrid, Mapping):
        columns = {name: list(v) if pd.api.types.is_list_like(v) else [v] for name, v in tuneGrid.items()}
        if len({len(values) for values in columns.values()} - {1}) > 1:
            raise ValueError("tuneGrid's columns differ in length: use expand_grid() for every combination")
    else:
        columns = {name: _values(column) for name, column in as_frame(tuneGrid, "tuneGrid").items()}
    columns = {_parameter(name, method): values for name, values in columns.items()}
    if not columns or not all(columns.values()):
        raise ValueError("tuneGrid is empty")
    if list(columns) == list(UNTUNED) and not method.parameters:
        return _arranged([{}], method)
    unknown = [name for name in columns if name not in method.parameters]
    if unknown and method.open_grid:
        hint = nearest_name(unknown[0], method.parameters)
        raise ValueError(f"tuneGrid has {quoted(unknown)}, which is no parameter of the method{hint}")
    if unknown or not (method.open_grid or len(columns) == len(method.parameters)):
        wanted = (
            f"the columns {quoted(method.parameters)}" if method.parameters else "no column for this method"
        )
        raise ValueError(f"tuneGrid should have {wanted}, but has {quoted(columns)}")
    if not method.open_grid:
        for name, values in columns.items():
            if not all(isinstance(value, int | float | np.number | np.bool_) for value in values):
                raise ValueError(
                    f"tuneGrid's column '{name}' must hold numbers or truth values, none missing"
                )
    count = max(map(len, columns.values()))
    rows = [{name: values[i % len(values)] for name, values in columns.items()} for i in range(count)]
    return _arranged(rows, method)


def choose(rule: str, values: Vector, deviations: Vector | None, n_resamples: int, maximize: bool) -> int:
    """The first value, from the simplest setting on, that is good enough (Breiman and others 1984)."""
    losses = -values if maximize else values
    best = int(np.nanargmin(losses))
    if rule == "oneSE" and deviations is not None:
        margin = np.nan_to_num(deviations[best]) / np.sqrt(n_resamples)
    else:
        margin = abs(losses[best]) * _TOLERANCE_PERCENT / 100 if rule == "tolerance" else 0.0
    return int(np.argmax(losses <= losses[best] + margin))


def format_values(values: Sequence[Any], digits: int) -> list[str]:
    """A parameter's values, formatted together."""
    column = _as_array(values)
    return list(map(str, values)) if column.dtype == object else format_numbers(column, digits)


def _arranged(rows: list[Setting], method: TrainMethod) -> Settings:
    rows = list({repr(row): row for row in rows}.values())
    if method.open_grid:
        return Settings(tuple(rows), tuple(range(len(rows))), tuple(rows[0]))
    if method.path:
        rows = [{name: row[name] for name in method.parameters} for row in rows]
    order = sorted(range(len(rows)), key=lambda i: [rows[i][name] for name in method.parameters])
    return Settings(tuple(rows[i] for i in order), tuple(np.argsort(order).tolist()), method.parameters)


def _parameter(label: Any, method: TrainMethod) -> str:
    """caret allows a leading dot, and Python needs ``lambda_``."""
    name = str(label)
    return name if name in method.parameters else name.removeprefix(".").removesuffix("_")


def _values(column: pd.Series) -> list[Any]:
    """A column's values. One such as ``[3, None]`` has become floating point, which an estimator refuses."""
    values, missing = column.tolist(), column.isna().tolist()
    if not any(missing):
        return list(values)
    whole = all(
        gap or (isinstance(v, float) and v.is_integer()) for v, gap in zip(values, missing, strict=True)
    )
    return [None if gap else int(v) if whole else v for v, gap in zip(values, missing, strict=True)]


def _as_array(values: Sequence[Any]) -> np.ndarray:
    if all(isinstance(value, int | float | np.number | np.bool_) for value in values):
        return np.array(values)
    return np.fromiter(values, dtype=object, count=len(values))
