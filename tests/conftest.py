import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

matplotlib.use("Agg")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")


@pytest.fixture(scope="session")
def dataset():
    """``dataset("iris")`` is a fresh copy of one of R's data sets: a frame, or ``(x, y)`` for gene data."""
    from tests.parity.answers import dataset

    return dataset


@pytest.fixture
def patients():
    """Forty rows whose class shows plainly in ``level``."""
    rng = np.random.default_rng(1)
    ill = np.arange(40) % 2 == 0
    return pd.DataFrame(
        {
            "level": (rng.normal(size=40) + 10 * ill).round(2),
            "income": rng.normal(3000, 500, 40).round(2),
            "city": rng.choice(["São Paulo", "Rio, RJ", "None"], 40),
            "status": np.where(ill, "ill", "well"),
        }
    )
