"""The codings of a factor's levels as columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdda._typing import Codes, Matrix
from hdda.conditions import quoted
from hdda.formulas.bases import orthonormal_polynomials

MAX_POLYNOMIAL_LEVELS = 95


@dataclass(frozen=True, eq=False)
class Coding:
    """How the levels of a factor, or the cells of several, become columns.

    Attributes
    ----------
    table
        Each level's column (-1 for none) if the columns are indicators, else a matrix with a
        row for each level.
    names
        What each column adds to the variable's name.
    """

    table: Codes | Matrix
    names: Sequence[str]

    def matrix(self) -> Matrix:
        """Return the coding as a (levels, columns) matrix."""
        if self.table.ndim == 2:
            return np.asarray(self.table, dtype=float)
        return np.equal.outer(self.table, np.arange(len(self.names))).astype(float)


def indicators(levels: Sequence[str]) -> Coding:
    """Code every level by an indicator (dummy) column."""
    return Coding(np.arange(len(levels), dtype=np.int32), levels)


def treatment(levels: Sequence[str], base: int = 0) -> Coding:
    """Treatment contrasts: an indicator column for every level but ``base``."""
    table = np.arange(-1, len(levels) - 1, dtype=np.int32)
    table[:base] += 1
    table[base] = -1
    return Coding(table, (*levels[:base], *levels[base + 1 :]))


def numbered(count: int) -> tuple[str, ...]:
    """Name columns 1, 2, ..., as R does when they have no names."""
    return tuple(map(str, range(1, count + 1)))


def _sum(levels: Sequence[str]) -> Coding:
    table = np.eye(len(levels), len(levels) - 1)
    table[-1] = -1
    return Coding(table, numbered(len(levels) - 1))


def _helmert(levels: Sequence[str]) -> Coding:
    n = len(levels)
    return Coding(np.eye(n, n - 1, -1) * np.arange(1, n) - np.triu(np.ones((n, n - 1))), numbered(n - 1))


def _polynomial(levels: Sequence[str]) -> Coding:
    n = len(levels)
    if n > MAX_POLYNOMIAL_LEVELS:
        raise ValueError(f"polynomial contrasts take at most {MAX_POLYNOMIAL_LEVELS} levels, not {n}")
    _, values = orthonormal_polynomials(np.arange(n, dtype=float), n - 1)
    return Coding(values[:, 1:], (".L", ".Q", ".C", *(f"^{k}" for k in range(4, n)))[: n - 1])


CONTRASTS: dict[str, Callable[[Sequence[str]], Coding]] = {
    "contr.treatment": treatment,
    "contr.SAS": lambda levels: treatment(levels, len(levels) - 1),
    "contr.sum": _sum,
    "contr.helmert": _helmert,
    "contr.poly": _polynomial,
}


def _given_matrix(levels: Sequence[str], contrast: object) -> Coding:
    given = pd.DataFrame(contrast)
    n = len(levels)
    if not isinstance(given.index, pd.RangeIndex):
        if sorted(map(str, given.index)) != sorted(levels):
            raise ValueError(f"the contrast matrix's rows must be the levels {quoted(levels)}")
        given = given.rename(index=str).loc[list(levels)]
    if len(given) != n:
        raise ValueError(f"wrong number of contrast matrix rows: {len(given)} for {n} levels")
    table = given.to_numpy(dtype=float, copy=True)[:, : n - 1]
    if not np.isfinite(table).all():
        raise ValueError("the contrast matrix must be finite")
    named = not isinstance(given.columns, pd.RangeIndex)
    return Coding(table, tuple(map(str, given.columns))[: n - 1] if named else numbered(table.shape[1]))


def resized(coding: Coding, width: int) -> Coding:
    """Keep the first ``width`` contrasts. If there are fewer, add columns orthogonal to them, as R does."""
    table, given = coding.matrix(), len(coding.names)
    if width > given:
        spanned = np.column_stack([np.ones(len(table)), table])
        if np.linalg.matrix_rank(spanned) <= given:
            raise ValueError("singular contrast matrix")
        table = np.hstack([table, np.linalg.qr(spanned, mode="complete").Q[:, given + 1 :]])
    if tuple(coding.names) == numbered(given):
        return Coding(table[:, :width], numbered(width))
    unnamed = [""] * (width - given)
    return Coding(table[:, :width], (*coding.names[:width], *unnamed))


def contrast_coding(levels: Sequence[str], contrast: object) -> Coding:
    """Code the levels by the contrasts that R calls by this name, or by a matrix."""
    if len(levels) < 2:
        raise ValueError("contrasts can be applied only to factors with 2 or more levels")
    if isinstance(contrast, Coding):
        if len(contrast.table) != len(levels):
            raise ValueError(f"the contrasts are for {len(contrast.table)} levels, not {len(levels)}")
        return contrast
    if not isinstance(contrast, str):
        return _given_matrix(levels, contrast)
    if contrast not in CONTRASTS:
        raise ValueError(f"contrasts must be a matrix or one of {quoted(CONTRASTS)}, not {contrast!r}")
    return CONTRASTS[contrast](levels)
