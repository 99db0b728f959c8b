"""The plane that the plot of an `svm` shows: two of its variables, with the others held fixed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Matrix, Vector
from hdda.conditions import quoted
from hdda.formulas.encoding import Encoding
from hdda.formulas.frame import build_frame
from hdda.formulas.syntax import names_in
from hdda.frames.columns import Factor, read_column
from hdda.inputs.vectors import read_finite

_MARGIN = 0.04
_MATCHING_DECIMALS = 8


@dataclass(frozen=True, eq=False)
class Plane:
    """The horizontal and vertical ``names``, their ``points``, and the other variables' ``fixed`` values."""

    names: tuple[str, str]
    points: Matrix
    fixed: dict[str, Any]

    @classmethod
    def of(
        cls, encoding: Encoding, data: pd.DataFrame, formula: str | None, slice: Mapping[str, Any]
    ) -> "Plane":
        """As in R, the formula's left side, or else the first of two variables, runs upwards."""
        terms = encoding.terms
        used = list(dict.fromkeys(name for i in terms.predictors for name in names_in(terms.variables[i])))
        if formula is None and len(used) != 2:
            raise ValueError(f'the fit has {len(used)} variables, so give two of them as formula="y ~ x"')
        shown = used if formula is None else list(build_frame(formula, data).encoding.terms.texts)
        shown = [name.strip("`") for name in shown]
        if len(shown) != 2 or not set(shown) <= set(used):
            raise ValueError(f"formula must be y ~ x, for two of the fit's variables: {quoted(used)}")
        others = [name for name in used if name not in shown]
        if strays := [name for name in slice if name not in others]:
            raise ValueError(
                f"slice names {quoted(strays)}, but the variables to fix are {quoted(others) or 'none'}"
            )
        columns = {name: read_column(data[name], name) for name in used}
        if factors := [name for name in shown if isinstance(columns[name], Factor)]:
            raise TypeError(f"the plot's axes must be numbers, but {quoted(factors)} is a factor")
        in_factors = [terms.variables[terms.texts.index(text)] for text in encoding.factors]
        discrete = {name for variable in in_factors for name in names_in(variable)}
        fixed = {name: _usual_value(columns[name], name in discrete) for name in others} | dict(slice)
        return cls(
            (shown[1], shown[0]), np.column_stack([np.asarray(columns[name]) for name in shown[::-1]]), fixed
        )

    def axis(self, which: int, limits: Any, size: int) -> Vector:
        """Equally spaced values between the ``limits``, by default a little beyond the points."""
        if limits is None:
            low, high = np.nanmin(self.points[:, which]), np.nanmax(self.points[:, which])
            margin = _MARGIN * (high - low) or 0.5
            limits = low - margin, high + margin
        ends = read_finite(limits, ("xlim", "ylim")[which])
        if len(ends) != 2 or ends[0] == ends[1]:
            raise ValueError(f"{('xlim', 'ylim')[which]} must be two different numbers")
        return np.linspace(ends[0], ends[1], size)

    def rows(self, horizontal: Vector, vertical: Vector) -> pd.DataFrame:
        """A row for each cell of the grid, the horizontal value varying fastest."""
        varying = dict(zip(self.names, map(np.ravel, np.meshgrid(horizontal, vertical)), strict=True))
        return pd.DataFrame(varying | self.fixed)


def rows_among(rows: Matrix, vectors: Matrix) -> Mask:
    """Which rows are support vectors. Values decide, since the rows may be others than those fitted."""
    scale = np.abs(vectors).max(axis=0)
    scale[scale == 0] = 1
    known, asked = (np.round(x / scale, _MATCHING_DECIMALS) + 0.0 for x in (vectors, rows))
    keys = {row.tobytes() for row in known}
    return np.array([row.tobytes() in keys for row in asked], dtype=bool)


def _usual_value(column: Any, is_discrete: bool) -> Any:
    """R's default for a variable that the slice leaves out: zero, or a factor's first level."""
    if isinstance(column, Factor):
        return column.dtype.categories[0]
    return np.nanmin(column) if is_discrete else 0.0
