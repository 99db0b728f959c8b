"""Threads, forks and Ctrl-C."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import hdda
from tests.doors import DOORS, answer

pytestmark = pytest.mark.filterwarnings("ignore::hdda.HddaWarning", "ignore:.*fork:DeprecationWarning")


def job(door):
    """Large enough for the kernels to start their threads."""
    rng = np.random.default_rng(0)
    n, p = (60, 5000) if door in ("svm", "pamr_train", "rda") or "-" in door else (15000, 20)
    y = np.arange(n) % 2
    x = rng.normal(size=(n, p)) + np.outer(y, np.arange(p) < 10)
    if door in ("glm", "lm"):
        return (
            getattr(hdda, door)("y ~ .", data=pd.DataFrame(x).add_prefix("x").assign(y=y)).coef().to_numpy()
        )
    return answer(door, x, y, x[:50])


@pytest.fixture(scope="module")
def expected():
    return {door: job(door) for door in [*DOORS, "glm", "lm"]}


def assert_all_close(results, expected):
    for found, (door, wanted) in zip(results, expected.items(), strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-6, atol=1e-9, err_msg=door)


def test_calls_from_several_threads(expected):
    with ThreadPoolExecutor(4) as pool:
        assert_all_close(pool.map(job, expected), expected)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_calls_from_a_forked_child(expected):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_all_close(pool.map_async(job, expected).get(timeout=120), expected)


SETUP = """
import numpy as np, hdda
x = np.random.default_rng(0).normal(size=(3000, 1500))
y = np.arange(3000) % 2
hdda.compare(x[:20, :5], y[:20], "dlda"), hdda.cv_glmnet, hdda.pamr_fdr
print(flush=True)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.parametrize(
    "call",
    [
        "hdda.compare(x, y, 'sda+cat+hc', repeats=1000)",
        "hdda.cv_glmnet(x, y, family='binomial', nfolds=1000, lambda_min_ratio=1e-8)",
        "hdda.pamr_fdr(hdda.pamr_train(x, y), x, y, nperms=100_000)",
    ],
)
def test_ctrl_c_stops_work_that_would_take_minutes(call):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    heed = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"
    with subprocess.Popen([sys.executable, "-c", heed + SETUP + call], **pipes) as child:
        try:
            child.stdout.readline()
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            assert "KeyboardInterrupt" in child.communicate(timeout=20)[1]
        finally:
            child.kill()
