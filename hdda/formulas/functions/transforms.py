"""R's ``poly``, ``ns``, ``bs`` and ``scale``: each reads its arguments and returns what it learnt."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.conditions import warn
from hdda.formulas.bases import (
    Polynomials,
    Scaling,
    Splines,
    learn_scaling,
    orthonormal_polynomials,
    quantile_knots,
    spline_basis,
)
from hdda.formulas.contrasts import numbered
from hdda.formulas.values import (
    Columns,
    Value,
    Variable,
    check_size,
    count,
    flag,
    is_logical,
    numbers,
    vector,
)

MAX_BASIS = 1_000
MAX_SPLINE_DEGREE = 25


def _columns(values: Sequence[Value]) -> list[Vector]:
    return [column for value in values for column in np.atleast_2d(numbers(value).T)]


@dataclass(frozen=True, eq=False)
class PolynomialBasis:
    """Products of one polynomial in each variable; a family of None means raw powers."""

    families: tuple[Polynomials | None, ...]
    exponents: tuple[tuple[int, ...], ...]

    def __call__(self, *values: Value) -> Columns:
        """Evaluate the basis. A degree given by position comes after the variables, and is ignored."""
        degree, table = max(map(max, self.exponents)), np.array(self.exponents)
        powers = [
            (np.vander(x, degree + 1, increasing=True) if family is None else family(x)).T[table[:, j]]
            for j, (family, x) in enumerate(zip(self.families, _columns(values), strict=False))
        ]
        names = tuple(".".join(map(str, exponent)) for exponent in self.exponents)
        return Columns(np.asarray(math.prod(powers[1:], start=powers[0])).T, names)


def _orthonormal(x: Vector, degree: int) -> Polynomials:
    if not np.isfinite(x).all():
        raise ValueError("missing values are not allowed in 'poly', nor infinite ones")
    # Count the distinct values in a few rows first: they nearly always suffice, and save a full sort.
    if degree >= len(set(x[: 8 * degree].tolist())) and degree >= len(np.unique(x)):
        raise ValueError("'degree' must be less than number of unique points")
    return orthonormal_polynomials(x, degree)[0]


def _learn_poly(
    x: Value, *more: Value, degree: Value | int = 1, raw: Value | bool = False
) -> PolynomialBasis:
    if len(more) == 1 and numbers(more[0]).size == 1:
        degree, more = more[0], ()
    variables, max_degree = _columns([x, *more]), count(degree, "degree", 1, MAX_BASIS)
    width = math.comb(len(variables) + max_degree, max_degree) - 1
    if width > MAX_BASIS:
        raise ValueError(f"the basis would have more than {MAX_BASIS:,} columns")
    if len({len(variable) for variable in variables}) != 1:
        raise ValueError("arguments must have the same length; name the degree, as in degree = 2")
    check_size(len(variables[0]), width)
    exponents: list[tuple[int, ...]] = [()]
    for _ in variables:
        exponents = [(*e, k) for k in range(max_degree + 1) for e in exponents if sum(e) + k <= max_degree]
    families = tuple(None if flag(raw, "raw") else _orthonormal(v, max_degree) for v in variables)
    return PolynomialBasis(families, tuple(exponents[1:]))


@dataclass(frozen=True, eq=False)
class SplineBasis:
    """Splines with numbered columns."""

    splines: Splines

    def __call__(self, x: Value) -> Columns:
        """Evaluate the basis."""
        values = self.splines(vector(x))
        return Columns(values, numbered(values.shape[1]))


def _learn_spline(
    x: Vector, df: Value, knots: Value, boundary_knots: Value, degree: int, intercept: bool, natural: bool
) -> SplineBasis:
    observed = x[~np.isnan(x)]
    if not len(observed):
        raise ValueError("every value is missing")
    ends = (
        np.array([observed.min(), observed.max()])
        if boundary_knots is None
        else np.sort(vector(boundary_knots))
    )
    if len(ends) != 2 or not np.isfinite(ends).all():
        raise ValueError("the boundary knots must be two finite numbers")
    interior = np.empty(0) if knots is None else vector(knots)
    if knots is None and df is not None:
        min_df = (1 if natural else degree) + int(intercept)
        wanted = count(df, "df", 0, MAX_BASIS)
        if wanted < min_df:
            warn(f"'df' was too small; have used {min_df}")
        interior = quantile_knots(observed, max(wanted - min_df, 0), ends)
    if len(interior) > MAX_BASIS:
        raise ValueError(f"the basis would have more than {MAX_BASIS:,} columns")
    check_size(len(x), len(interior) + degree)
    return SplineBasis(spline_basis(interior, ends, degree, intercept=intercept, natural=natural))


def _learn_ns(
    x: Value,
    df: Value = None,
    knots: Value = None,
    intercept: Value | bool = False,
    Boundary_knots: Value = None,
) -> SplineBasis:
    return _learn_spline(vector(x), df, knots, Boundary_knots, 3, flag(intercept, "intercept"), natural=True)


def _learn_bs(
    x: Value,
    df: Value = None,
    knots: Value = None,
    degree: Value | int = 3,
    intercept: Value | bool = False,
    Boundary_knots: Value = None,
) -> SplineBasis:
    order = count(degree, "degree", 1, MAX_SPLINE_DEGREE)
    return _learn_spline(
        vector(x), df, knots, Boundary_knots, order, flag(intercept, "intercept"), natural=False
    )


def _as_matrix(x: Value) -> Matrix:
    values = numbers(x)
    return values if values.ndim == 2 else values[:, None]


@dataclass(frozen=True, eq=False)
class Standardised:
    """A scaling that keeps the names of the columns."""

    scaling: Scaling

    def __call__(self, x: Value) -> Variable:
        """Standardise ``x``."""
        values = self.scaling(_as_matrix(x))
        return Columns(values, x.names if isinstance(x, Columns) else ("1",))


def _learn_scale(x: Value, center: Value | bool = True, scale: Value | bool = True) -> Standardised:
    def setting(value: Value | bool, name: str) -> bool | Vector:
        return flag(value, name) if isinstance(value, bool) or is_logical(value) else vector(value)

    return Standardised(learn_scaling(_as_matrix(x), setting(center, "center"), setting(scale, "scale")))


TRANSFORM_LEARNERS: dict[str, Callable[..., Callable[..., Variable]]] = {
    "poly": _learn_poly,
    "polym": _learn_poly,
    "ns": _learn_ns,
    "bs": _learn_bs,
    "scale": _learn_scale,
}
