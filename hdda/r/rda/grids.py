"""What the results of rda share: values laid out over the grid of alpha and delta."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hdda._typing import Positions, Vector
from hdda.inputs.labels import Classes
from hdda.inputs.vectors import read_numbers
from hdda.printing.layout import format_matrix
from hdda.printing.lists import format_list
from hdda.printing.numbers import round_decimals


@dataclass(frozen=True, eq=False)
class Grid:
    """The values of the two tuning constants."""

    alpha: Vector
    delta: Vector

    def changed(self, alpha: Any, delta: Any) -> "Grid":
        """Return the grid with a user's values in place of its own; None keeps them."""
        return Grid(
            self.alpha if alpha is None else read_numbers(alpha, "alpha", 0, 1),
            self.delta if delta is None else read_numbers(delta, "delta", 0),
        )

    def frame(self, counts: Positions) -> pd.DataFrame:
        """Label a matrix by alpha and delta, to three decimals."""
        index = pd.Index(round_decimals(self.alpha, 3), name="alpha")
        return pd.DataFrame(counts, index, pd.Index(round_decimals(self.delta, 3), name="delta"))


def decode_array(codes: Positions, labels: Classes) -> NDArray[Any]:
    """Turn an array of class numbers into the user's labels; -1 becomes None."""
    classes = labels.classes.to_numpy()
    return classes[codes] if (codes >= 0).all() else np.append(classes.astype(object), [None])[codes]


def format_grids(call: str, frames: Mapping[str, pd.DataFrame]) -> str:
    """Lay out a call and its matrices as R does."""
    parts = {
        name: format_matrix(frame, list(frame.index), list(frame.columns), titles=["alpha", "delta"])
        for name, frame in frames.items()
    }
    return f"Call:\n{call}\n{format_list(parts)}"
