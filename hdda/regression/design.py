"""A design matrix held as blocks of columns, so that factors are never multiplied out."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np

from hdda._typing import Codes, Mask, Matrix, Positions, Vector


@dataclass(frozen=True, eq=False)
class FactorBlock:
    """The columns of a term that is made of factors only.

    Attributes
    ----------
    codes
        Each row's level, from 0; -1 marks a missing value, which gives a row of NaN.
    coding
        For an indicator coding, an integer vector giving each level's column, or -1 for a
        level without one. For any other coding, the (levels, columns) contrast matrix.
    """

    codes: Codes
    coding: Codes | Matrix

    @property
    def n_levels(self) -> int:
        """The number of levels."""
        return len(self.coding)

    @cached_property
    def n_columns(self) -> int:
        """The number of columns that the block stands for."""
        if self.coding.ndim == 2:
            return int(self.coding.shape[1])
        return int(self.coding.max(initial=-1)) + 1

    def write(self, out: Matrix) -> None:
        """Write the block's columns into the (rows, columns) array ``out``."""
        if self.coding.ndim == 2:
            out[:] = self.coding[self.codes] if self.n_levels else 0.0
        else:
            out[:] = 0.0
            columns = np.asarray(self.coding[self.codes] if self.n_levels else self.codes, dtype=np.intp)
            rows = (columns >= 0).nonzero()[0]
            out[rows, columns[rows]] = 1.0
        out[self.codes < 0] = np.nan


Block: TypeAlias = Vector | FactorBlock


@dataclass(frozen=True, eq=False)
class Design:
    """A design matrix: an optional column of ones, then the blocks in order.

    Attributes
    ----------
    n_rows
        The number of rows.
    intercept
        Whether the first column is all ones.
    blocks
        Each is one float64 column (of any stride; never written to) or a `FactorBlock`.
    """

    n_rows: int
    intercept: bool
    blocks: tuple[Block, ...]

    @classmethod
    def from_matrix(cls, x: Matrix, *, intercept: bool) -> Design:
        """View the columns of a float64 matrix as a design, without a copy."""
        return cls(len(x), intercept, tuple(x.T))

    @cached_property
    def starts(self) -> list[int]:
        """Each block's first column, followed by the number of columns."""
        starts = [int(self.intercept)]
        for block in self.blocks:
            starts.append(starts[-1] + (block.n_columns if isinstance(block, FactorBlock) else 1))
        return starts

    @property
    def n_columns(self) -> int:
        """The number of columns, the intercept included."""
        return self.starts[-1]

    def dense(self) -> Matrix:
        """Multiply the blocks out into a new column-major matrix."""
        out = np.empty((self.n_rows, self.n_columns), order="F")
        out[:, : int(self.intercept)] = 1.0
        for block, start in zip(self.blocks, self.starts, strict=False):
            if isinstance(block, FactorBlock):
                block.write(out[:, start : start + block.n_columns])
            else:
                out[:, start] = block
        return out

    def take_rows(self, rows: Positions | Mask | slice) -> Design:
        """Keep the given rows."""
        blocks = tuple(
            replace(block, codes=block.codes[rows]) if isinstance(block, FactorBlock) else block[rows]
            for block in self.blocks
        )
        return Design(len(np.empty(self.n_rows, dtype=bool)[rows]), self.intercept, blocks)

    def take_blocks(self, positions: Iterable[int]) -> Design:
        """Keep the intercept and the blocks at the given positions, without a copy."""
        return Design(self.n_rows, self.intercept, tuple(self.blocks[i] for i in positions))
