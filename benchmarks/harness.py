"""Time one job in hdda and in its peers, on the same data and in the same run.

A module in ``benchmarks/jobs`` defines ``JOBS``, a list of `Job`.
"""

import gc
import importlib
import math
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

Data = Mapping[str, Any]
Call = Callable[[Data], object]

# Calls are repeated for about this long, or this often; the best one counts.
SECONDS, MOST_CALLS = 0.6, 2000
# A peer whose first call takes longer than this is not called again.
SLOW_SECONDS = 2


@dataclass(frozen=True)
class R:
    """R code to time, after ``setup``. Both see the job's data as variables."""

    code: str
    setup: str = ""


@dataclass(frozen=True)
class OwnProcess:
    """A Python call to time in a new process, because importing its ``module`` changes the process."""

    module: str
    call: Call


@dataclass(frozen=True)
class Job:
    """One row of the table.

    Attributes
    ----------
    name : what is timed, and on what shape of data.
    data : builds the inputs, untimed. Arrays, categoricals, frames, numbers and text also reach R; anything
        else (a fit to predict from, say) and names that start with ``_`` stay in Python.
    hdda : the call under test.
    peers : each peer's name and its `R` code or Python call. One that is not installed is left out.
    target : how many times faster than the fastest peer hdda must be; None for a job of the wide sweep.
    """

    name: str
    data: Callable[[], Data]
    hdda: Call
    peers: Mapping[str, R | OwnProcess | Call] = field(default_factory=dict)
    target: float | None = None


@dataclass(frozen=True)
class Cost:
    """The best time of several warm calls, and the peak of the memory that one call allocates.

    The memory of a slow Python peer is NaN: tracing it would take a second call.
    """

    seconds: float
    megabytes: float


def measure(job: Job, with_peers: bool = True) -> dict[str, Cost]:
    """The cost of the job to hdda, under ``"hdda"``, and to each peer."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        data = job.data()
        costs = {"hdda": python_cost(job.hdda, data)}
        for name, peer in job.peers.items() if with_peers else ():
            try:
                costs[name] = peer_cost(peer, data)
            except ImportError as absent:
                print(f"{name} is left out of '{job.name}': {absent}")
    return costs


def peer_cost(peer: R | OwnProcess | Call, data: Data) -> Cost:
    if isinstance(peer, R):
        return r_cost(peer, data)
    if not isinstance(peer, OwnProcess):
        return python_cost(peer, data, SLOW_SECONDS)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(_cost_after_import, peer, data).result()


def _cost_after_import(peer: OwnProcess, data: Data) -> Cost:
    importlib.import_module(peer.module)
    return python_cost(peer.call, data, SLOW_SECONDS)


def python_cost(call: Call, data: Data, slow: float = math.inf) -> Cost:
    """Memory is what tracemalloc sees, which includes NumPy's arrays but not a C library's own buffers."""
    time.sleep(0.1)  # lets the previous call's threads stop spinning
    times: list[float] = []
    while len(times) < 2 or (len(times) < MOST_CALLS and sum(times[1:]) < SECONDS):
        n_modules, start = len(sys.modules), time.perf_counter()
        call(data)
        times.append(time.perf_counter() - start)
        # A call that had to import the peer was not a fair one.
        if min(times) > slow and (len(times) > 1 or len(sys.modules) == n_modules):
            return Cost(min(times), math.nan)
    gc.collect()
    tracemalloc.start()
    call(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return Cost(min(times), peak / 1e6)


R_TIMER = """
options(warn = -1)
{load}
invisible(capture.output(suppressMessages({{ {setup} }})))
.job <- function() {{ {code} }}
.times <- c()
sink(nullfile())
.before <- sum(gc(reset = TRUE)[, 2])
repeat {{
  .start <- Sys.time(); .job(); .times <- c(.times, as.numeric(Sys.time() - .start, units = "secs"))
  if (length(.times) == 1) .peak <- sum(gc()[, 6]) - .before
  if (.times[1] > {slow} || length(.times) == {most_calls} || sum(.times[-1]) > {seconds}) break
}}
sink()
cat("\\n", min(.times), .peak * 1.048576)
"""


def r_cost(peer: R, data: Data) -> Cost:
    """Memory is the rise in R's own heap, garbage that it has not yet collected included."""
    if shutil.which("Rscript") is None:
        raise ImportError("Rscript is not on the PATH")
    with tempfile.TemporaryDirectory() as folder:
        sent = {name: _to_r(value, Path(folder)) for name, value in data.items() if name[0] != "_"}
        load = "\n".join(f"{name} <- {code}" for name, code in sent.items() if code)
        script = Path(folder, "job.R")
        script.write_text(
            R_TIMER.format(
                load=load,
                setup=peer.setup,
                code=peer.code,
                seconds=SECONDS,
                most_calls=MOST_CALLS,
                slow=SLOW_SECONDS,
            )
        )
        run = subprocess.run(["Rscript", script], capture_output=True, text=True, check=False)
    if run.returncode:
        raise (ImportError if "no package called" in run.stderr else RuntimeError)(run.stderr.strip())
    return Cost(*map(float, run.stdout.split()[-2:]))


def _to_r(value: Any, folder: Path) -> str | None:
    """R code that rebuilds ``value`` from binary files written to ``folder``."""
    if isinstance(value, str | int | float):
        return str(value).upper() if isinstance(value, bool) else repr(value)
    if isinstance(value, pd.DataFrame):
        columns = f"list({', '.join(str(_to_r(column, folder)) for _, column in value.items())})"
        if value.shape[1] > 200 and (value.dtypes == np.float64).all():
            columns = f"as.list(as.data.frame({_to_r(value.to_numpy(), folder)}))"
        return f"list2DF(setNames({columns}, {_text(value.columns, folder)}))"
    if not isinstance(value, np.ndarray | pd.Series | pd.Categorical):
        return None
    if value.dtype.kind not in "fiub":
        factor = pd.Categorical(value)
        codes = np.where(factor.codes < 0, np.nan, factor.codes + 1.0)
        text = f"{_text(factor.categories, folder)}[{_to_r(codes, folder)}]"
        return f"factor({text}, {_text(factor.categories, folder)})" if value.dtype == "category" else text
    path = _new_file(folder)
    path.write_bytes(np.asarray(value, dtype=np.float64).tobytes(order="F"))
    numbers = f"(function(v) replace(v, is.nan(v), NA))(readBin({str(path)!r}, 'double', {value.size}))"
    numbers = {"b": f"as.logical({numbers})", "i": f"as.integer({numbers})"}.get(value.dtype.kind, numbers)
    return f"matrix({numbers}, {len(value)})" if value.ndim == 2 else numbers


def _text(values: pd.Index, folder: Path) -> str:
    path = _new_file(folder)
    path.write_text("".join(f"{value}\n" for value in values), encoding="utf-8")
    return f"readLines({str(path)!r})"


def _new_file(folder: Path) -> Path:
    handle, name = tempfile.mkstemp(dir=folder)
    os.close(handle)
    return Path(name)
