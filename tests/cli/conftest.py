from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

from hdda.cli.main import main


class Run(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    def command(*arguments):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Run(code, *capsys.readouterr())

    return command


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
