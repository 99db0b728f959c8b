"""Many calls of a user's function, with the results that they would give one after another here.

Workers cannot share a stream of random numbers. So calls that turn out to draw from one are made here, in
order, which is also how R makes them.
"""

import contextlib
import functools
import inspect
import os
import random
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hdda import rng
from hdda.conditions import warn
from hdda.parallel import Workers, connect, run_tasks

_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_IN_ORDER = "the function draws random numbers, so its calls are made in order, without the workers"


@dataclass(frozen=True)
class Failure:
    """Why a call gave no result."""

    reason: str


def run_user_tasks(
    function: Callable[[Any], Any],
    task: Callable[[int], Any],
    count: int,
    workers: Workers,
    unit: str,
    *,
    user_objects: Any,
    at_once: int | None = None,
) -> list[Any]:
    """Return ``[function(task(i)) for i in range(count)]``, with a `Failure` for each call that raises.

    ``task`` runs here and may draw, for ``at_once`` tasks ahead of the workers. ``user_objects`` are the
    functions and arguments that may hold a generator of their own.
    """
    is_remote = workers.scheduler is not None or workers.n_jobs not in (None, 1)
    results: list[Any] = []
    if (is_remote or workers.threads > 1) and not _holds_generator(user_objects, set()):
        with connect(workers.scheduler) as client:
            results = _until_first_draw(
                function, task, count, replace(workers, scheduler=client), unit, at_once
            )
    if is_remote and len(results) < count:
        warn(_IN_ORDER)
    here, rest = Workers(progress=workers.progress), range(len(results), count)
    return results + run_tasks(lambda _, number: _attempt(function, task(number)), None, rest, here, unit)


def _until_first_draw(
    function: Callable[[Any], Any],
    task: Callable[[int], Any],
    count: int,
    workers: Workers,
    unit: str,
    at_once: int | None,
) -> list[Any]:
    """Run waves of tasks, and undo the first in which one draws. One task goes first, to tell early."""
    results: list[Any] = []
    while len(results) < count:
        end = min(len(results) + (at_once or count), count) if results else 1
        before = _Streams.now()
        tasks = [task(number) for number in range(len(results), end)]
        wave = run_tasks(_watched, (function, os.getpid()), tasks, workers if results else None, unit)
        if any(drew for _, drew, _ in wave):
            before.restore()
            break
        results += [result for result, _, _ in wave]
        for message, category in dict.fromkeys(each for _, _, caught in wave for each in caught):
            warnings.warn(message, category, stacklevel=4)
    return results


def _attempt(function: Callable[[Any], Any], task: Any) -> Any:
    try:
        return function(task)
    except Exception as error:
        return Failure(str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}")


def _watched(shared: tuple[Callable[[Any], Any], int], task: Any) -> tuple[Any, bool, list[Any]]:
    """The result, whether the call drew, and its warnings if they arose in another process."""
    function, parent = shared
    before = _Streams.now()
    with _recorded_warnings(os.getpid() != parent) as caught:
        result = _attempt(function, task)
    return result, before != _Streams.now(), [(str(each.message), each.category) for each in caught]


@contextlib.contextmanager
def _recorded_warnings(wanted: bool) -> Iterator[list[warnings.WarningMessage]]:
    if not wanted:
        yield []
        return
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield caught


@dataclass(frozen=True)
class _Streams:
    """The states of R's and NumPy's global generators. Python's cannot be watched: Dask draws from it."""

    r: bytes
    numpy: tuple[Any, ...]

    @classmethod
    def now(cls) -> "_Streams":
        name, words, *rest = np.random.get_state()  # noqa: NPY002
        with rng.stream_state() as state:
            return cls(state.tobytes(), (name, np.asarray(words).tobytes(), *rest))

    def restore(self) -> None:
        name, words, *rest = self.numpy
        legacy: Any = (name, np.frombuffer(words, np.uint32), *rest)
        np.random.set_state(legacy)  # noqa: NPY002
        with rng.stream_state() as state:
            state[:] = np.frombuffer(self.r, np.uint32)


def _holds_generator(value: Any, seen: set[int]) -> bool:
    """Whether a generator is in reach of the user's code. Each worker's copy of it would repeat its draws."""
    if isinstance(value, _GENERATORS) or value is random:
        return True
    if id(value) in seen:
        return False
    seen.add(id(value))
    return any(_holds_generator(part, seen) for part in _parts(value))


def _parts(value: Any) -> list[Any]:
    if isinstance(value, dict | list | tuple):
        return list(value.values() if isinstance(value, dict) else value)
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value) or inspect.isbuiltin(value):
        return [value.__self__]
    if inspect.isfunction(value):
        if str(value.__module__).partition(".")[0] in ("hdda", "numpy", "pandas", "scipy", "sklearn"):
            return []
        cells = inspect.getclosurevars(value).nonlocals
        used = [value.__globals__.get(name) for name in _global_names(value.__code__)]
        return [*cells.values(), *used, value.__defaults__, value.__kwdefaults__]
    if inspect.ismodule(value) or inspect.isclass(value):
        return []
    return list(getattr(value, "__dict__", {}).values()) if callable(value) or hasattr(value, "fit") else []


def _global_names(code: Any) -> list[str]:
    nested = [name for inner in code.co_consts if inspect.iscode(inner) for name in _global_names(inner)]
    return [*code.co_names, *nested]
