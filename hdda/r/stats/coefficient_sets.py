"""The coefficients of any regression as one vector, with their terms and a covariance, for tests of them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions
from hdda.conditions import quoted
from hdda.inputs.blueprint import Blueprint

# R lets these arguments be shortened, and its scripts do.
SHORTENED = {"test": "write test_statistic=", "white": "write white_adjust="}


@dataclass(frozen=True, eq=False)
class TermColumns:
    """The terms of a fit. Without a formula, each feature is one.

    Attributes
    ----------
    labels, keys
        Each term's label, and its variables.
    assign
        The term of each column but the intercept's, from 0.
    """

    labels: tuple[str, ...]
    keys: tuple[frozenset[str], ...]
    assign: Positions

    @classmethod
    def of(cls, blueprint: Blueprint) -> TermColumns:
        """Read them from a fit's blueprint."""
        if (encoding := blueprint.encoding) is not None:
            return cls(encoding.terms.labels, encoding.terms.keys, encoding.assign[encoding.assign > 0] - 1)
        labels = tuple(blueprint.names_or("x"))
        return cls(labels, tuple(frozenset([label]) for label in labels), np.arange(len(labels)))

    def containing(self, term: int) -> list[int]:
        """The terms of higher order that contain this one."""
        return [j for j, key in enumerate(self.keys) if self.keys[term] < key]


def flat_coefficients(fit: Any) -> pd.Series:
    """The coefficients, NaN where aliased. Those of several classes or responses are named as in ``vcov``."""
    values = fit.coef()
    if values.ndim == 1:
        return values
    by_row = values.T if hasattr(fit, "_responses") else values
    names = [f"{group}:{name}" for group in by_row.index for name in by_row.columns]
    return pd.Series(by_row.to_numpy().ravel(), names)


def read_covariance(fit: Any, given: Any, estimates: pd.Series, **options: Any) -> tuple[Positions, Matrix]:
    """Read ``vcov_``: None, a matrix, or a function of the fit that gives one.

    Returns the positions in ``estimates`` of the coefficients that it covers, and their covariance. A
    labelled matrix is matched by name; any other must cover every coefficient, or all that are not aliased.
    """
    matrix = fit.vcov() if given is None else given(fit, **options) if callable(given) else given
    shape, names = np.shape(matrix), estimates.index
    if len(shape) != 2 or shape[0] != shape[1] or np.asarray(matrix).dtype.kind not in "iuf":
        raise TypeError("vcov_ must be a square matrix of numbers, or a function of the fit that gives one")
    values = np.asarray(matrix, dtype=float)
    labelled = isinstance(matrix, pd.DataFrame) and not isinstance(matrix.index, pd.RangeIndex)
    if labelled and not matrix.index.equals(matrix.columns):
        raise ValueError("the rows and the columns of vcov_ must have the same names, in the same order")
    if labelled and names.is_unique and matrix.index.is_unique:
        places = matrix.index.get_indexer(names)
        covered = np.flatnonzero(places >= 0)
        if len(names) and not len(covered):
            raise ValueError(f"vcov_ is for {quoted(matrix.index)}, but the fit has {quoted(names)}")
        return covered, values[np.ix_(places[covered], places[covered])]
    known, size = np.flatnonzero(estimates.notna()), len(names)
    if len(values) == len(known):
        return known, values
    if len(values) not in (size, size + len(getattr(fit, "zeta", ()))):
        raise ValueError(f"vcov_ has {len(values)} rows, but the fit has {size} coefficients")
    return np.arange(size), values[:size, :size]


def either_vcov(vcov_: Any, vcov: Any) -> Any:
    """R's ``vcov.``, which nearly every script writes without its dot."""
    if vcov_ is not None and vcov is not None:
        raise TypeError("vcov and vcov_ are one argument: give only one")
    return vcov if vcov_ is None else vcov_
