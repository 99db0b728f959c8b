"""The one place that decides how many threads a kernel, or BLAS beside it, gets."""

import contextlib
import functools
import os
import threading
from collections.abc import Iterator
from typing import Any

from hdda._core.runtime import max_threads

WORK_PER_THREAD = 100_000
BLAS_WORK_FOR_THREADS = 1e9
TINY_BLAS_WORK = 2e4
WORK_PER_CALL = 2**30
_forked = False
_blas_lock = threading.Lock()
_this_thread = threading.local()


def thread_count(work: float) -> int:
    """Threads for a kernel that touches about ``work`` numbers.

    Small jobs get one. So does a forked child, where OpenMP hangs if the parent has used it, and a
    thread of a pool, which already fills the cores.
    """
    wanted = min(int(work // WORK_PER_THREAD), max_threads())
    if wanted < 2 or _forked or getattr(_this_thread, "in_pool", False):
        return 1
    return min(wanted, _usable_cores())


def mark_pool_thread() -> None:
    """Give every later kernel that this thread calls one thread. For a pool's initializer."""
    _this_thread.in_pool = True


def row_batches(n_rows: int, work_per_row: int) -> Iterator[slice]:
    """Split the rows into batches that take a kernel under a second, so that Ctrl-C can act between them."""
    step = max(WORK_PER_CALL // max(work_per_row, 1), 64)
    return (slice(start, start + step) for start in range(0, n_rows, step))


@contextlib.contextmanager
def single_blas_thread(work: float | None = None, up_to: float = BLAS_WORK_FOR_THREADS) -> Iterator[None]:
    """Hold BLAS to one thread for a block or a function, unless ``work`` multiply-adds repay its threads.

    Idle BLAS threads spin for many milliseconds, on the cores that our own threads need next.
    Given the ``work``, the limit is taken only ``up_to`` that much, and not for a job too small to wake them.

    The count belongs to the whole process, and threadpoolctl lets only the thread that lowered it raise
    it again. So the first caller sets and restores it, and nested or concurrent callers touch nothing.
    """
    lock = _blas_lock
    if (work is not None and not TINY_BLAS_WORK < work < up_to) or not lock.acquire(blocking=False):
        yield
        return
    try:
        libraries = _blas_libraries()
        # A count of one may be another thread's limit, which could end first: it is not ours to restore.
        limited = all(library.num_threads == 1 for library in libraries.lib_controllers)
        with contextlib.nullcontext() if limited else libraries.limit(limits=1):
            yield
    finally:
        lock.release()


@functools.cache
def _blas_libraries() -> Any:
    import scipy.linalg  # noqa: F401  (loads SciPy's own BLAS, so that it is found too)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@functools.cache
def _usable_cores() -> int:
    from joblib import cpu_count  # it knows about container quotas

    return int(cpu_count())


def _note_fork() -> None:
    global _forked, _blas_lock
    _forked, _blas_lock = True, threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
