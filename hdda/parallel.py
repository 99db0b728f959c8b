"""The one runner of independent tasks: in this process, on threads, on local processes or on a Dask cluster.

A task gives the same result wherever it runs. BLAS rounds differently on different numbers of threads, so it
gets one everywhere, and a task that draws random numbers must bring its own seed.
"""

import contextlib
import contextvars
import pickle
import queue
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from hdda._core.threads import mark_pool_thread, single_blas_thread

MAX_WORKER_LOSSES = 3  # in a row, with no batch finished in between
MAX_SECONDS_WITHOUT_WORKERS = 60.0
_BATCHES_PER_WORKER = 16
_SECONDS_BEFORE_PROGRESS = 2.0
_KEEPS_DYING = "the worker processes keep dying, perhaps for lack of memory: try fewer of them, or none"

Shared = TypeVar("Shared")
Task = TypeVar("Task")
Result = TypeVar("Result")

_stopping: contextvars.ContextVar[threading.Event | None] = contextvars.ContextVar("stopping", default=None)


class WorkersLostError(ChildProcessError):
    """The tasks could not be finished, because their workers or scheduler went away."""


@dataclass(frozen=True)
class Workers:
    """Where tasks run. The first of these that is given decides; by default, one after another here.

    Attributes
    ----------
    scheduler : str or distributed.Client
        A Dask cluster whose workers have hdda.
    n_jobs : int
        Processes, as joblib counts them: -1 is one for each core.
    threads : int
        For tasks that release the GIL.
    progress : bool, optional
        Show a bar on standard error. By default, only for long work in a terminal or notebook.
    """

    n_jobs: int | None = None
    scheduler: Any = None
    progress: bool | None = None
    threads: int = 1


def run_tasks(
    function: Callable[[Shared, Task], Result],
    shared: Shared,
    tasks: Sequence[Task],
    workers: Workers | None = None,
    unit: str = "fold",
) -> list[Result]:
    """Return ``[function(shared, task) for task in tasks]``, or raise what a task raised.

    Large arrays in ``shared`` reach each worker once, and may be read-only there. The tasks of a worker that
    dies are run again. ``unit`` is the progress bar's word for a task.
    """
    workers = workers or Workers()
    job = _Job(function, shared)
    if workers.scheduler is not None:
        finished = _on_cluster(job, tasks, workers.scheduler)
    elif workers.n_jobs not in (None, 1):
        finished = _on_processes(job, tasks, workers.n_jobs)
    elif workers.threads > 1:
        finished = _on_threads(job, tasks, workers.threads)
    else:
        finished = _one_by_one(job, tasks)
    results: list[Any] = [None] * len(tasks)
    with contextlib.closing(finished), _progress(len(tasks), unit, workers.progress) as advance:
        for start, values in finished:
            results[start : start + len(values)] = values
            advance(len(values))
    return results


def checkpoint() -> None:
    """End this task if its run was interrupted. Long tasks call it, since nothing else can stop a thread."""
    stopping = _stopping.get()
    if stopping is not None and stopping.is_set():
        raise CancelledError


def connect(scheduler: Any) -> contextlib.AbstractContextManager[Any]:
    """A Dask client for an address, closed after use. A client, or None, is passed through."""
    if not isinstance(scheduler, str):
        return contextlib.nullcontext(scheduler)
    try:
        from distributed import Client
    except ImportError:
        raise ValueError("scheduler needs Dask: install hdda with its extra, as '.[dask]'") from None
    client: contextlib.AbstractContextManager[Any] = Client(scheduler, timeout=10, set_as_default=False)
    return client


@dataclass(frozen=True, eq=False)
class _Job:
    function: Callable[[Any, Any], Any]
    shared: Any


@dataclass(frozen=True, eq=False)
class _Batch:
    start: int
    tasks: Sequence[Any]


# The position of a batch's first task, and its results.
_Finished = Generator[tuple[int, list[Any]], None, None]


def _batches(tasks: Sequence[Any], n_workers: int) -> list[_Batch]:
    size = max(len(tasks) // (_BATCHES_PER_WORKER * n_workers), 1)
    return [_Batch(start, tasks[start : start + size]) for start in range(0, len(tasks), size)]


def _run_batch(batch: _Batch, job: _Job) -> tuple[int, list[Any]]:
    with single_blas_thread():
        return batch.start, [job.function(job.shared, task) for task in batch.tasks]


def _one_by_one(job: _Job, tasks: Sequence[Any]) -> _Finished:
    with single_blas_thread():
        for number, task in enumerate(tasks):
            yield number, [job.function(job.shared, task)]


def _on_threads(job: _Job, tasks: Sequence[Any], n_threads: int) -> _Finished:
    stopping = threading.Event()

    def start() -> None:
        _stopping.set(stopping)
        mark_pool_thread()

    with single_blas_thread(), ThreadPoolExecutor(n_threads, initializer=start) as pool:
        try:
            yield from pool.map(lambda batch: _run_batch(batch, job), _batches(tasks, n_threads))
        finally:
            stopping.set()


def _on_processes(job: _Job, tasks: Sequence[Any], n_jobs: Any) -> _Finished:
    from joblib import Parallel, delayed, effective_n_jobs

    pending = {batch.start: batch for batch in _batches(tasks, effective_n_jobs(n_jobs))}
    losses = 0
    while pending:
        calls = [delayed(_run_batch)(batch, job) for batch in pending.values()]
        try:
            for start, values in Parallel(n_jobs, return_as="generator_unordered")(calls):
                del pending[start]
                losses = 0
                yield start, values
        except BrokenExecutor as error:
            losses += 1
            if losses == MAX_WORKER_LOSSES:
                raise WorkersLostError(_KEEPS_DYING) from error


def _on_cluster(job: _Job, tasks: Sequence[Any], scheduler: Any) -> _Finished:
    with connect(scheduler) as client:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError

        if not isinstance(client, Client):
            raise TypeError(f"scheduler must be an address or a Client, not a {type(client).__name__}")
        futures = _submit(client, job, tasks)
        try:
            yield from _gather(client, futures)
        except KilledWorker as error:
            raise WorkersLostError(_KEEPS_DYING) from error
        except (CancelledError, CommClosedError) as error:
            raise WorkersLostError("the connection to the Dask scheduler was lost") from error
        finally:
            for future in futures:
                future.release()


def _submit(client: Any, job: _Job, tasks: Sequence[Any]) -> list[Any]:
    """The job is a task of its own, which the scheduler can run again. Scattered data die with a worker."""
    import cloudpickle
    import dask

    with dask.config.set({"distributed.admin.large-graph-warning-threshold": sys.maxsize}):
        sent = client.submit(pickle.loads, cloudpickle.dumps(job, protocol=5), pure=False)
        batches = _batches(tasks, max(sum(client.nthreads().values()), 1))
        return list(client.map(_run_batch, batches, [sent] * len(batches), pure=False))


def _gather(client: Any, futures: list[Any]) -> _Finished:
    """Yield results as they come. Every wait has a time limit, after which the cluster is checked."""
    done: queue.SimpleQueue[Any] = queue.SimpleQueue()
    for future in futures:
        future.add_done_callback(done.put)
    remaining, last_seen_alive = len(futures), time.monotonic()
    while remaining:
        try:
            future = done.get(timeout=1)
            yield future.result(timeout=MAX_SECONDS_WITHOUT_WORKERS)
        except queue.Empty:
            if client.status != "running":
                raise CancelledError from None
            if client.nthreads():
                last_seen_alive = time.monotonic()
            elif time.monotonic() - last_seen_alive > MAX_SECONDS_WITHOUT_WORKERS:
                raise WorkersLostError(
                    f"the Dask cluster has had no workers for {MAX_SECONDS_WITHOUT_WORKERS:g} seconds"
                ) from None
        except TimeoutError:
            if future.status == "error":
                raise
            future.add_done_callback(done.put)  # its worker died before the result was fetched
        else:
            remaining, last_seen_alive = remaining - 1, time.monotonic()


@contextlib.contextmanager
def _progress(total: int, unit: str, wanted: bool | None) -> Iterator[Callable[[int], object]]:
    watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    if not (watched if wanted is None else wanted):
        yield lambda count: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, leave=False, delay=0 if wanted else _SECONDS_BEFORE_PROGRESS) as bar:
        yield bar.update
