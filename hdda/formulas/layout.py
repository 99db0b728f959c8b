"""From terms and their variables to the columns of the design."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from hdda._typing import Matrix
from hdda.formulas.contrasts import Coding
from hdda.formulas.functions.factors import MAX_LEVELS, cell_codes
from hdda.formulas.values import Variable, check_size, numbers
from hdda.frames.columns import Factor
from hdda.regression.design import Block, FactorBlock


@dataclass(frozen=True, eq=False)
class Part:
    """One variable's share in a term: its text, its columns' suffixes and, for a factor, its coding."""

    text: str
    suffixes: Sequence[str] = ("",)
    coding: Coding | None = None


@dataclass(frozen=True, eq=False)
class TermLayout:
    """A term's columns: all products of one column from each part, the first part varying fastest."""

    label: str
    parts: tuple[Part, ...]

    @cached_property
    def width(self) -> int:
        """The number of columns."""
        width = 1
        for part in self.parts:
            width *= len(part.suffixes)
        if width > MAX_LEVELS:
            raise ValueError(
                f"the term {self.label} would have {width:,} columns; the limit is {MAX_LEVELS:,}"
            )
        return width

    @cached_property
    def n_blocks(self) -> int:
        """The number of blocks: one for a term of factors alone, else one for each column."""
        return self.width if self._cell_coding is None else 1

    @property
    def names(self) -> list[str]:
        """The columns' names."""
        names = [""] if self.width else []
        for k, part in enumerate(self.parts):
            names = [
                f"{name}{':' * (k > 0)}{part.text}{suffix}" for suffix in part.suffixes for name in names
            ]
        return names

    @cached_property
    def _cell_coding(self) -> Coding | None:
        codings = [part.coding for part in self.parts if part.coding is not None]
        return reduce(_cross, codings) if len(codings) == len(self.parts) and self.width else None

    def blocks(self, variables: Sequence[Variable]) -> Sequence[Block]:
        """Build the term from the values of its parts."""
        width = self.width
        try:
            if self._cell_coding is not None:
                factors = [variable for variable in variables if isinstance(variable, Factor)]
                return [FactorBlock(cell_codes(factors), self._cell_coding.table)]
            check_size(len(variables[0]), width)
        except ValueError as error:
            raise ValueError(f"the term {self.label} is too large: {error}") from None
        with np.errstate(all="ignore"):
            products = reduce(_products, map(_as_rows, self.parts, variables))
        return list(products)


def _cross(fast: Coding, slow: Coding) -> Coding:
    """Code the cells of two factors by the products of their columns."""
    names = [""] * (len(fast.names) * len(slow.names))
    check_size(len(fast.table), len(slow.table))
    if fast.table.ndim == slow.table.ndim == 1:
        columns = slow.table[:, None] * len(fast.names) + fast.table
        absent = (slow.table[:, None] < 0) | (fast.table < 0)
        return Coding(np.where(absent, -1, columns).astype(np.int32).ravel(), names)
    check_size(len(fast.table) * len(slow.table), len(names))
    return Coding(np.kron(slow.matrix(), fast.matrix()).astype(float, copy=False), names)


def _as_rows(part: Part, variable: Variable) -> Matrix:
    """Lay a part's columns out as the rows of a matrix."""
    if part.coding is None or not isinstance(variable, Factor):
        return np.atleast_2d(numbers(variable).T)
    out = np.empty((len(part.suffixes), len(variable)))
    FactorBlock(variable.codes, part.coding.table).write(out.T)
    return out


def _products(fast: Matrix, slow: Matrix) -> Matrix:
    return np.multiply(slow[:, None], fast, order="C").reshape(len(slow) * len(fast), fast.shape[1])
