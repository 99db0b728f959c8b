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
WORK_PER_CALL = 2**30
_forked = False


def thread_count(work: float) -> int:
    """Threads for a kernel that touches about ``work`` numbers.

    Small jobs get one. So does a forked child, where OpenMP hangs if the parent has used it.
    """
    wanted = min(int(work // WORK_PER_THREAD), max_threads())
    return 1 if _forked or wanted < 2 else min(wanted, _usable_cores())


def row_batches(n_rows: int, work_per_row: int) -> Iterator[slice]:
    """Cut the rows into runs that a kernel ends within a fraction of a second, so that Ctrl-C is heard."""
    step = max(WORK_PER_CALL // max(work_per_row, 1), 64)
    return (slice(start, start + step) for start in range(0, n_rows, step))


class _BlasLimit:
    """BLAS's thread count belongs to the process, so overlapping holders share one limit."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.limit: Any = None


_blas = _BlasLimit()


@contextlib.contextmanager
def single_blas_thread() -> Iterator[None]:
    """Hold BLAS to one thread, so that its idle threads do not spin against ours. Thread-safe."""
    shared = _blas
    with shared.lock:
        if shared.holders == 0:
            shared.limit = _blas_libraries().limit(limits=1)
        shared.holders += 1
    try:
        yield
    finally:
        with shared.lock:
            shared.holders -= 1
            if shared.holders == 0:
                shared.limit.restore_original_limits()


def blas_threads_for(work: float) -> contextlib.AbstractContextManager[None]:
    """Hold BLAS to one thread, unless ``work`` multiply-adds repay the spinning of its idle threads."""
    return single_blas_thread() if work < BLAS_WORK_FOR_THREADS else contextlib.nullcontext()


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
    global _forked, _blas
    _forked, _blas = True, _BlasLimit()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
