"""The runner on threads, on local processes, and on a real Dask cluster of processes on loopback."""

import os
import threading
import time

import numpy as np
import pytest
from distributed import Client, LocalCluster
from sklearn.naive_bayes import GaussianNB

from hdda import compare, parallel
from hdda.parallel import Workers, WorkersLostError, checkpoint, run_tasks

LOOPBACK = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "silence_logs": 50,
    "threads_per_worker": 1,
}


@pytest.fixture(scope="module")
def client():
    with LocalCluster(n_workers=2, **LOOPBACK) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(params=["serial", "threads", "processes", "cluster"])
def workers(request):
    if request.param == "cluster":
        return Workers(scheduler=request.getfixturevalue("client"))
    return {"serial": Workers(), "threads": Workers(threads=2), "processes": Workers(n_jobs=2)}[request.param]


def test_results_come_in_order_and_errors_as_they_are(workers):
    x = np.random.default_rng(0).normal(size=(150, 1000))
    assert run_tasks(lambda x, row: x[row].sum(), x, range(150), workers) == [row.sum() for row in x]
    assert run_tasks(max, x, [], workers) == []
    with pytest.raises(ZeroDivisionError):
        run_tasks(divmod, 1, [1, 0, 2], workers)


def test_each_worker_of_a_cluster_unpacks_the_data_once(client):
    def visit(shared, _):
        time.sleep(0.02)
        return os.getpid(), id(shared)

    visits = set(run_tasks(visit, np.zeros(2_000_000), range(60), Workers(scheduler=client)))
    assert len(visits) == len({pid for pid, _ in visits} - {os.getpid()}) == 2


@pytest.mark.parametrize("where", ["processes", "cluster"])
def test_losing_a_worker_changes_nothing(where, request, tmp_path):
    class Fatal(GaussianNB):
        def fit(self, x, y):
            try:
                (tmp_path / "kill").unlink()
            except FileNotFoundError:
                return super().fit(x, y)
            os._exit(1)

    def table(**options):
        x, y = np.random.default_rng(0).normal(size=(60, 40)), np.arange(60) % 2
        return compare(x, y, ["pam", Fatal()], 3, 1, seed=1, **options).table.drop(columns="seconds")

    serial = table()
    (tmp_path / "kill").touch()
    if where == "cluster":
        assert table(scheduler=request.getfixturevalue("client").scheduler.address).equals(serial)
    else:
        assert table(n_jobs=2).equals(serial)
    assert not (tmp_path / "kill").exists()


def test_workers_that_always_die_give_one_line():
    with pytest.raises(WorkersLostError, match="keep dying"):
        run_tasks(lambda *_: os._exit(1), None, range(4), Workers(n_jobs=2))


def test_a_cluster_without_workers_does_not_hang(monkeypatch):
    monkeypatch.setattr(parallel, "MAX_SECONDS_WITHOUT_WORKERS", 0.5)
    with (
        LocalCluster(n_workers=0, **LOOPBACK) as cluster,
        pytest.raises(WorkersLostError, match="no workers"),
    ):
        run_tasks(max, 0, range(4), Workers(scheduler=cluster.scheduler_address))


def test_a_scheduler_that_closes_does_not_hang():
    with LocalCluster(n_workers=0, **LOOPBACK) as cluster:
        threading.Timer(0.5, cluster.close).start()
        with pytest.raises(WorkersLostError, match="scheduler was lost"):
            run_tasks(max, 0, range(4), Workers(scheduler=cluster.scheduler_address))


def test_threads_stop_when_another_task_fails():
    def spin(_, number):
        time.sleep(0.05)
        while 1 / number:
            checkpoint()

    with pytest.raises(ZeroDivisionError):
        run_tasks(spin, None, range(2), Workers(threads=2))


@pytest.mark.parametrize("progress", [None, False, True])
def test_a_log_file_gets_no_bar_unless_asked(progress, capsys):
    run_tasks(max, 0, range(3), Workers(progress=progress), unit="draw")
    assert ("draw" in capsys.readouterr().err) == bool(progress)
