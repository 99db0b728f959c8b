"""The arguments that say where independent fits run."""

from typing import Any

from hdda.inputs.arguments import check_count, check_flag
from hdda.parallel import Workers


def read_workers(n_jobs: Any, scheduler: Any, progress: Any) -> Workers:
    """A door's ``n_jobs``, ``scheduler`` and ``progress``, checked."""
    if n_jobs is not None and not (n_jobs := check_count(n_jobs, "n_jobs", -(2**16))):
        raise ValueError("n_jobs must be a number of processes, or -1 for one on each core, not 0")
    return Workers(n_jobs, scheduler, None if progress is None else check_flag(progress, "progress"))
