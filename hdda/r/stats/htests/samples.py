"""The forms in which tests take their samples: vectors, pairs of vectors, and formulas."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import quoted
from hdda.formulas.frame import build_frame
from hdda.formulas.values import Variable, vector
from hdda.frames.columns import Factor, factorize
from hdda.inputs.arguments import match_arg
from hdda.inputs.features import LARGEST_VALUE
from hdda.inputs.predictions import check_paired, name_of
from hdda.inputs.vectors import read_reals
from hdda.r.htest import ALTERNATIVES


@dataclass(frozen=True, eq=False)
class Samples:
    """One sample or two without missing values, what a printout calls them, and a formula's two groups."""

    x: Vector
    y: Vector | None
    name: str
    paired: bool = False
    groups: tuple[str, ...] = ()

    def unpaired(self) -> tuple[Vector, Vector | None]:
        """The samples; of pairs, only their differences."""
        if not self.paired or self.y is None:
            return self.x, self.y
        with np.errstate(invalid="ignore"):
            return without_missing(self.x - self.y), None

    def check_finite(self) -> None:
        """Refuse values that cannot be squared."""
        for values in (self.x, self.y):
            if values is not None and max(values.max(initial=0), -values.min(initial=0)) > LARGEST_VALUE:
                raise ValueError(f"infinite values, or values beyond {LARGEST_VALUE:g}, in {self.name}")


def read_alternative(alternative: str) -> str:
    """One of R's three alternatives."""
    return match_arg(alternative, list(ALTERNATIVES), "alternative")


def read_sample(values: Any, name: str) -> Vector:
    """Numbers, NaN where missing. Logical values count as 0 and 1, and an array's cells as one sample."""
    if np.isscalar(values) or isinstance(values, np.ndarray):
        values = np.ravel(values, order="F")
    return read_reals(values, name, "numeric")


def without_missing(values: Vector) -> Vector:
    """The values that are not NaN, copied only if some are."""
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values


def pair_name(x: Any, y: Any) -> str:
    """The ``data:`` line of two vectors."""
    return f"{name_of(x, 'x')} and {name_of(y, 'y')}"


def read_samples(x: Any, y: Any, paired: bool, data: Any, subset: Any, na_action: str) -> Samples:
    """Read ``x``; ``x, y``; or the formulas ``x ~ 1``, ``x ~ group`` and ``Pair(x, y) ~ 1``."""
    if isinstance(x, str):
        if paired:
            raise TypeError("cannot use paired with a formula: write 'Pair(x, y) ~ 1', or pass two vectors")
        return _read_groups(x, _formula_data(y, data), subset, na_action)
    _check_no_formula_arguments(data, subset)
    if y is None:
        if paired:
            raise TypeError("y is missing for a paired test")
        return Samples(without_missing(read_sample(x, "x")), None, name_of(x, "x"))
    if paired:
        # Two groups of one table's rows, such as before and after, can only be paired by position.
        are_groups = isinstance(x, pd.Series) and isinstance(y, pd.Series) and _are_disjoint(x.index, y.index)
        check_paired(x, y.array if are_groups else y, ("x", "y"))
        return _complete_pairs(read_sample(x, "x"), read_sample(y, "y"), pair_name(x, y))
    return Samples(
        without_missing(read_sample(x, "x")), without_missing(read_sample(y, "y")), pair_name(x, y)
    )


def _are_disjoint(first: pd.Index, second: pd.Index) -> bool:
    return not first.equals(second) and not first.to_flat_index().isin(second).any()


def read_pairs(x: Any, y: Any, data: Any, subset: Any, na_action: str) -> Samples:
    """Read ``x, y`` or the formula ``~ x + y``."""
    if not isinstance(x, str):
        return read_samples(x, y, True, data, subset, na_action)
    frame = build_frame(x, _formula_data(y, data), subset=subset, na_action=na_action)
    variables = frame.predictors()
    if frame.response is not None or len(variables) != 2:
        raise ValueError(f"the formula must have the form '~ x + y', not {x!r}")
    first, second = (read_sample(_one_column(value), name) for name, value in variables.items())
    return _complete_pairs(first, second, " and ".join(variables))


def _formula_data(y: Any, data: Any) -> Any:
    if (y is None) == (data is None):
        raise TypeError("a formula needs data, and takes no y")
    return y if data is None else data


def _check_no_formula_arguments(data: Any, subset: Any) -> None:
    if data is not None or subset is not None:
        raise TypeError("data and subset need a formula; without one, pass the vectors themselves")


def _one_column(value: Variable) -> Vector | Factor:
    return value if isinstance(value, Factor) else vector(value)


def _complete_pairs(x: Vector, y: Vector, name: str) -> Samples:
    missing = np.isnan(x) | np.isnan(y)
    return Samples(x[~missing], y[~missing], name, True) if missing.any() else Samples(x, y, name, True)


def _read_groups(formula: str, data: Any, subset: Any, na_action: str) -> Samples:
    bound, paired = re.subn(r"^\s*Pair\(", "cbind(", formula)
    frame = build_frame(bound, data, subset=subset, na_action=na_action)
    response, name, variables = frame.response, frame.response_name, frame.predictors()
    if response is None or len(variables) > 1 - paired or len(frame.response_columns) != 1 + paired:
        raise ValueError(f"the formula must be 'x ~ group', 'x ~ 1' or 'Pair(x, y) ~ 1', not {formula!r}")
    values = read_sample(response, name)
    if paired:
        first, second = values.reshape(2, -1)
        return _complete_pairs(first, second, "Pair" + name.removeprefix("cbind"))
    if not variables:
        return Samples(without_missing(values), None, name)
    ((by, variable),) = variables.items()
    groups = factorize(_one_column(variable), by).drop_unused()
    if len(groups.levels) != 2:
        raise ValueError(
            f"the grouping factor '{by}' must have exactly 2 levels, but has {quoted(groups.levels)}"
        )
    first, second = (without_missing(values.compress(groups.codes == code)) for code in (0, 1))
    return Samples(first, second, f"{name} by {by}", groups=groups.levels)
