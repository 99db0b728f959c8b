"""Features of both kinds, for the rules that treat factors as factors."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hdda._typing import Mask, Matrix, Positions

LevelCodes: TypeAlias = NDArray[np.signedinteger]
"""(q, n) levels from 0, one feature in each row, in 8, 16 or 32 bits; -1 is missing."""


@dataclass(frozen=True, eq=False)
class MixedFeatures:
    """Numeric and categorical features apart, each kind in the order of the columns.

    Attributes
    ----------
    numbers : (n, p - q) array
        NaN where missing.
    codes : (q, n) array
    is_numeric : (p,) array
        The kind of each column.
    n_levels : tuple of q counts
    """

    numbers: Matrix
    codes: LevelCodes
    is_numeric: Mask
    n_levels: tuple[int, ...] = ()

    @classmethod
    def of_numbers(cls, x: Matrix) -> "MixedFeatures":
        """Features with no factor among them."""
        return cls(x, np.empty((0, x.shape[0]), dtype=np.int8), np.ones(x.shape[1], dtype=bool))

    def take(self, rows: Positions) -> "MixedFeatures":
        """A copy of some rows."""
        # NumPy's take is the quicker for whole rows, but would first copy all of an array in another order.
        by_row = isinstance(self.numbers, np.ndarray) and self.numbers.flags.c_contiguous
        numbers = self.numbers.take(rows, axis=0) if by_row else self.numbers[rows]
        return replace(self, numbers=numbers, codes=self.codes.take(rows, axis=1))

    def with_indicators(self) -> Matrix:
        """The numbers, then an indicator of each level but the first; NaN for a missing level."""
        if not self.n_levels:
            return self.numbers
        indicators = [
            np.where(codes[:, None] < 0, np.nan, codes[:, None] == np.arange(1, max(count, 2)))
            for codes, count in zip(self.codes, self.n_levels, strict=True)
        ]
        return np.hstack([self.numbers, *indicators])
