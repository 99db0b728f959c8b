"""The one place that decides how many threads a kernel gets."""

import functools
import os

from hdda._core.runtime import max_threads

WORK_PER_THREAD = 100_000
_forked = False


def thread_count(work: float) -> int:
    """Threads for a kernel that touches about ``work`` numbers.

    Small jobs get one. So does a forked child, where OpenMP hangs if the parent has used it.
    """
    wanted = min(int(work // WORK_PER_THREAD), max_threads())
    return 1 if _forked or wanted < 2 else min(wanted, _usable_cores())


@functools.cache
def _usable_cores() -> int:
    from joblib import cpu_count  # it knows about container quotas

    return int(cpu_count())


def _note_fork() -> None:
    global _forked
    _forked = True


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_note_fork)
