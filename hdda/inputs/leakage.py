"""Features that give the classes away, and so would flatter every estimate of risk."""

from typing import Any

import numpy as np
import pandas as pd

from hdda.inputs.model_data import ModelData

_NAMES_OF_ROW_NUMBERS = ("X", "Unnamed: 0")  # what R and pandas call the first column of a saved table


def check_no_leakage(read: ModelData, x: Any, y: Any) -> None:
    """Refuse the classes themselves as a feature, and the row numbers that a saved table brings along."""
    name = y.name if isinstance(y, pd.Series) else None
    if isinstance(x, pd.DataFrame) and name in x and np.array_equal(x[name].astype(str), y.astype(str)):
        raise ValueError(f"x holds the classes themselves, in column '{name}': drop it")
    columns = read.blueprint.columns
    if columns is not None and columns[0] in _NAMES_OF_ROW_NUMBERS:
        values = np.sort(read.x[:, 0])
        if np.array_equal(values, values[0] + np.arange(len(values))):
            raise ValueError(
                f"column '{columns[0]}' only numbers the rows: drop it, or rename it if it is a feature"
            )
