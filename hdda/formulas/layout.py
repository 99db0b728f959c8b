"""From terms and their variables to the columns of the design."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from hdda._typing import Matrix
from hdda.formulas.contrasts import Coding
from hdda.formulas.functions.factors import MAX_LEVELS, cell_codes
from hdda.formulas.values import Variable, as_factor, check_size, numbers
from hdda.frames.columns import Factor
from hdda.regression.design import Block, FactorBlock


@dataclass(frozen=True, eq=False)
class Part:
    """One variable of a term: its text, its columns' suffixes and, for a factor, its coding."""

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
        width = math.prod(len(part.suffixes) for part in self.parts)
        if width > MAX_LEVELS:
            raise ValueError(
                f"the term {self.label} would have {width:,} columns; the limit is {MAX_LEVELS:,}"
            )
        return width

    @cached_property
    def n_blocks(self) -> int:
        """The number of blocks: one for a term of factors alone, else one for each column."""
        return 1 if self._all_factors else self.width

    @property
    def names(self) -> list[str]:
        """The columns' names."""
        names = [""] if self.width else []
        for k, part in enumerate(self.parts):
            prefix = f":{part.text}" if k else part.text
            names = [name + prefix + suffix for suffix in part.suffixes for name in names]
        return names

    @property
    def _all_factors(self) -> bool:
        return all(part.coding is not None for part in self.parts)

    @cached_property
    def _cell_coding(self) -> Coding:
        return reduce(_cross, [part.coding for part in self.parts if part.coding is not None])

    def blocks(self, variables: Sequence[Variable]) -> Sequence[Block]:
        """Build the term from the values of its parts."""
        if self._all_factors:
            try:
                return [FactorBlock(cell_codes(list(map(as_factor, variables))), self._cell_coding.table)]
            except ValueError as error:
                raise ValueError(f"in the term {self.label}: {error}") from None
        if len(variables) == 1:
            return list(numbers(variables[0]).T)
        out = np.empty((self.width, len(variables[0])))
        self.write(variables, out)
        return list(out)

    def write(self, variables: Sequence[Variable], out: Matrix) -> None:
        """Write the term's columns as the rows of ``out``."""
        if len(variables) == 1:
            _as_rows(self.parts[0], variables[0], out)
            return
        *fast, slow = map(_as_rows, self.parts, variables)
        with np.errstate(all="ignore"):
            _row_products(reduce(_row_products, fast), slow, out)


def _cross(fast: Coding, slow: Coding) -> Coding:
    """Code the cells of two factors by the Kronecker product of their codings."""
    names = [""] * (len(fast.names) * len(slow.names))
    if fast.table.ndim == slow.table.ndim == 1:
        columns = slow.table[:, None] * len(fast.names) + fast.table
        absent = (slow.table[:, None] < 0) | (fast.table < 0)
        return Coding(np.where(absent, -1, columns).astype(np.int32).ravel(), names)
    check_size(len(fast.table) * len(slow.table), len(names))
    return Coding(np.kron(slow.matrix(), fast.matrix()).astype(float, copy=False), names)


def _as_rows(part: Part, variable: Variable, out: Matrix | None = None) -> Matrix:
    """Lay a part's columns out as the rows of a matrix, which is ``out`` if that is given."""
    if part.coding is not None and isinstance(variable, Factor):
        out = np.empty((len(part.suffixes), len(variable))) if out is None else out
        FactorBlock(variable.codes, part.coding.table).write(out.T)
        return out
    rows = np.atleast_2d(numbers(variable).T)
    if out is not None:
        out[:] = rows
    return rows


def _row_products(fast: Matrix, slow: Matrix, out: Matrix | None = None) -> Matrix:
    """Multiply every row of ``fast`` by every row of ``slow``: the Khatri-Rao product."""
    out = np.empty((len(slow) * len(fast), slow.shape[1])) if out is None else out
    np.multiply(slow[:, None], fast, out=out.reshape(len(slow), len(fast), slow.shape[1]))
    return out
