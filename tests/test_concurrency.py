"""Threads, forks and Ctrl-C."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from hdda._core.threads import single_blas_thread
from tests.doors import DOORS, answer

pytestmark = pytest.mark.filterwarnings("ignore::hdda.HddaWarning", "ignore:.*fork:DeprecationWarning")


def job(door):
    """Large enough for the kernels to start their threads."""
    rng = np.random.default_rng(0)
    n, p = (60, 5000) if door in ("svm", "pamr_train", "rda") or "-" in door else (15000, 20)
    y = np.arange(n) % 2
    x = rng.normal(size=(n, p)) + np.outer(y, np.arange(p) < 10)
    return answer(door, x, np.where(y, "yes", "no"), x[:50])


@pytest.fixture(scope="module")
def expected():
    return {door: job(door) for door in DOORS}


def assert_all_close(results, expected):
    for found, (door, wanted) in zip(results, expected.items(), strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-6, atol=1e-9, err_msg=door)


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}


def test_calls_from_several_threads_leave_the_process_as_it_was(expected):
    before = blas_threads(), dict(os.environ)
    with ThreadPoolExecutor(4) as pool:
        assert_all_close(pool.map(job, expected), expected)
    assert (blas_threads(), dict(os.environ)) == before


def test_the_users_limit_works_after_a_fit_on_a_thread_that_lives_on():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(job, "lm").result()
        with threadpool_limits(1, "blas"):
            job("lm")
            assert blas_threads() == {1}


@pytest.mark.parametrize("first_limit", [single_blas_thread, lambda: threadpool_limits(1, "blas")])
def test_a_limit_that_outlasts_another_threads_limit_does_not_restore_it(first_limit):
    before, second = blas_threads(), single_blas_thread()
    with ThreadPoolExecutor(1) as pool:
        with first_limit():
            assert blas_threads() == {1}
            pool.submit(second.__enter__).result()
        pool.submit(second.__exit__, None, None, None).result()
    assert blas_threads() == before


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
        "hdda.svm(x.reshape(90_000, 50), np.arange(90_000) % 2, type='C-classification')",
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
