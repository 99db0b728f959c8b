"""Folds on a real Dask cluster of worker processes, on loopback."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from hdda import compare


def workload(folder):
    class Witness(LinearDiscriminantAnalysis):
        """Notes which process fits it. The first to find the file ``kill`` dies on the spot."""

        def fit(self, x, y):
            Path(folder, f"{os.getpid()}.worker").touch()
            try:
                Path(folder, "kill").unlink()
            except FileNotFoundError:
                return super().fit(x, y)
            os._exit(1)

    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    x = rng.normal(size=(60, 400)) + 0.2 * y[:, None]
    return {"x": x, "y": y, "rules": ["pam", "sda+cat+hc", Witness()], "folds": 5, "repeats": 4, "seed": 1}


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def assert_same(result, serial):
    pd.testing.assert_frame_equal(result.table.drop(columns="seconds"), serial.table.drop(columns="seconds"))


def test_each_worker_gets_the_data_once(client, tmp_path):
    job = workload(tmp_path)
    serial = compare(**job)
    with parallel_config(backend="dask", client=client):
        assert_same(compare(**job), serial)
    assert len(list(tmp_path.glob("*.worker"))) == 3
    logs = client.run(lambda dask_worker: [entry[:2] for entry in dask_worker.state.log])
    for log in logs.values():
        arrivals = [
            key for key, event in log if "Sample" in str(key) and str(event).startswith("receive-from")
        ]
        assert len(arrivals) == 1


def test_losing_a_worker_changes_nothing(client, tmp_path):
    job = workload(tmp_path)
    serial = compare(**job)
    (tmp_path / "kill").touch()
    assert_same(compare(**job, scheduler=client.scheduler.address), serial)
    assert not (tmp_path / "kill").exists()
