"""Which rows of a table a model uses, and how results for them are labelled."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hdda._typing import Array, Positions


@dataclass(frozen=True, eq=False)
class RowLabels:
    """The labels of the rows that a model uses.

    Attributes
    ----------
    index : the user's labels, or None for a bare array.
    padded : under ``na.exclude``, the labels with those of the incomplete rows among them.
    places : the position in ``padded`` of each row that is used.
    """

    index: pd.Index | None
    padded: pd.Index | None = None
    places: Positions | None = None

    def pad(self, values: Array) -> tuple[Array, pd.Index | None]:
        """One result for each row, with its labels; under ``na.exclude`` the incomplete rows get NaN."""
        if self.padded is None:
            return values, self.index
        padded = np.full((len(self.padded), *values.shape[1:]), np.nan)
        padded[self.places] = values
        return padded, self.padded
