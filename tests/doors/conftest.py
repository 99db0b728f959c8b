import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def data():
    """Four features of 80 rows, and classes that they do not separate."""
    rng = np.random.default_rng(7)
    y = pd.Series(np.resize(["yes", "no"], 80), name="class")
    x = rng.integers(20, 60, (80, 4)) + np.outer(y == "yes", [12, 0, -9, 5])
    return pd.DataFrame(x, columns=["age", "dose", "mass", "size"], dtype=float), y
