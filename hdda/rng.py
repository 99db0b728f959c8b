"""R's global stream of random numbers, bit for bit.

One call takes one unbroken run of the stream, whatever other threads draw meanwhile.
"""

import contextlib
import contextvars
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hdda._core import draws, sampling
from hdda._typing import Positions, Vector

LARGEST_POPULATION = 4_500_000_000_000_000
_CHUNK = 1 << 16  # Small enough to stay in cache between two kernels, and for Ctrl-C to be heard.

_Integers = NDArray[np.int64]


@dataclass
class _Stream:
    state: NDArray[np.uint32] = field(default_factory=lambda: np.empty(625, np.uint32))
    rounding: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)


_GLOBAL = _Stream()
_stream = contextvars.ContextVar("stream", default=_GLOBAL)


def seed_stream(seed: int | None, rounding: bool | None = None) -> None:
    """Start the stream as R's ``set.seed`` does, or from the system's entropy.

    ``rounding`` chooses the sampler of R before 3.6, and stays in force until it is given again.
    """
    with _stream.get().lock:
        draws.seed_state(_stream.get().state, int.from_bytes(os.urandom(4)) if seed is None else seed % 2**32)
        if rounding is not None:
            _stream.get().rounding = rounding


def uses_rounding() -> bool:
    """Whether the sampler is that of R before 3.6."""
    return _stream.get().rounding


@contextlib.contextmanager
def side_stream(seed: int, rounding: bool) -> Iterator[None]:
    """Within the block, this thread draws from a stream of its own, and the global one stands still."""
    token = _stream.set(_Stream())
    try:
        seed_stream(seed, rounding)
        yield
    finally:
        _stream.reset(token)


@contextlib.contextmanager
def stream_state() -> Iterator[NDArray[np.uint32]]:
    """Lend the stream's state, to be read, restored, or advanced by a kernel whose draws depend on data."""
    with _stream.get().lock:
        yield _stream.get().state


def uniform(n: int) -> Vector:
    """Draw R's ``runif(n)``."""
    return _filled(draws.fill_uniform, np.empty(n))


def normal(n: int) -> Vector:
    """Draw R's ``rnorm(n)``."""
    return _filled(draws.fill_normal, np.empty(n))


def binomial(size: _Integers, prob: Vector) -> _Integers:
    """Draw R's ``rbinom(length(size), size, prob)``, for valid parameters of one length."""
    out = np.empty(len(size), np.int64)
    with _stream.get().lock:
        for chunk in _chunks(len(out)):
            draws.fill_binomial(_stream.get().state, size[chunk], prob[chunk], out[chunk])
    return out


def sample_positions(
    n: int, size: int | None = None, replace: bool = False, prob: ArrayLike | None = None
) -> Positions:
    """Draw R's ``sample.int(n, size, replace, prob) - 1``."""
    n, size = int(n), int(n if size is None else size)
    if not 0 <= n <= LARGEST_POPULATION or (n == 0 and size > 0):
        raise ValueError(f"cannot sample from a population of {n}")
    if size > n and not replace:
        raise ValueError(f"cannot take a sample larger than the population when replace=False: {size} > {n}")
    p = None if prob is None else _probabilities(prob, n, 1 if replace else size)
    out = np.empty(size, np.int64)
    with _stream.get().lock:
        if p is None:
            _draw_evenly(n, replace, out)
        elif replace and np.count_nonzero(n * p > 0.1) > 200:
            _draw_by_alias(p, out)
        else:
            order = _descending_order(p)
            (_draw_by_inversion if replace else _draw_and_remove)(p[order], out)
            out = order[out]
    return out.astype(np.intp, copy=False)


def bootstrap_positions(sizes: Sequence[int], replicates: int) -> Positions:
    """A row for each replicate, with R's ``sample.int(n, replace=TRUE) - 1`` for each size in turn."""
    out = np.empty((replicates, sum(sizes)), np.int64)
    with _stream.get().lock:
        sampling.fill_strata(_stream.get().state, np.array(sizes, np.int64), _stream.get().rounding, out)
    return out.astype(np.intp, copy=False)


def _filled(fill: Callable[[NDArray[np.uint32], Vector], None], out: Vector) -> Vector:
    with _stream.get().lock:
        for start in range(0, len(out), _CHUNK):
            fill(_stream.get().state, out[start : start + _CHUNK])
    return out


def _chunks(n: int, size: int = _CHUNK) -> list[slice]:
    return [slice(start, start + size) for start in range(0, n, size)]


def _probabilities(prob: ArrayLike, n: int, needed: int) -> Vector:
    weights = np.asarray(prob, dtype=float)
    if weights.shape != (n,):
        raise ValueError(f"incorrect number of probabilities: prob has {weights.size} for {n} items")
    if not np.isfinite(weights).all():
        raise ValueError("NA in probability vector: prob must be finite")
    if (weights < 0).any():
        raise ValueError("negative probability in prob")
    if np.count_nonzero(weights) < max(needed, 1):
        raise ValueError("too few positive probabilities in prob")
    with np.errstate(over="ignore"):
        total = np.cumsum(weights)[-1]  # Added from the left, as R adds them.
    if np.isinf(total):
        raise ValueError("the sum of prob overflows")
    return weights / total


def _draw_evenly(n: int, replace: bool, out: _Integers) -> None:
    if replace:
        for chunk in _chunks(len(out)):
            sampling.fill_positions(_stream.get().state, n, False, _stream.get().rounding, out[chunk])
    elif n > 10**7 and len(out) <= n / 2:
        _draw_until_distinct(n, out)
    else:
        pool = np.zeros(n, np.int64)
        for chunk in _chunks(len(out)):
            sampling.fill_positions(
                _stream.get().state, n - chunk.start, True, _stream.get().rounding, out[chunk]
            )
            sampling.take_from_pool(pool, n - chunk.start, out[chunk])


def _draw_until_distinct(n: int, out: _Integers) -> None:
    seen = np.zeros(1 << (3 * len(out) // 2).bit_length(), np.int64)
    done = 0
    while done < len(out):
        fresh = out[done : done + _CHUNK]
        sampling.fill_positions(_stream.get().state, n, False, _stream.get().rounding, fresh)
        done += sampling.keep_unseen(seen, fresh)


def _descending_order(p: Vector) -> _Integers:
    """Only ties need the slower heapsort, whose order for them gives R's draws."""
    order = np.argsort(-p).astype(np.int64, copy=False)
    if not np.diff(p[order]).all():
        order = np.arange(len(p), dtype=np.int64)
        sampling.heapsort_descending(p.copy(), order)
    return order


def _draw_by_alias(p: Vector, out: _Integers) -> None:
    cutoff = p * len(p)
    short, tall = np.flatnonzero(cutoff < 1), np.flatnonzero(cutoff >= 1)
    alias = np.arange(len(p), dtype=np.int32)
    sampling.build_aliases(cutoff, np.concatenate([short, tall[::-1]], dtype=np.int32), len(short), alias)
    for chunk in _chunks(len(out)):
        sampling.fill_by_alias(_stream.get().state, cutoff, alias, _stream.get().rounding, out[chunk])


def _draw_by_inversion(p: Vector, out: _Integers) -> None:
    cumulative = np.cumsum(p)
    for chunk in _chunks(len(out)):
        sampling.fill_by_inversion(_stream.get().state, cumulative, out[chunk])


def _draw_and_remove(p: Vector, out: _Integers) -> None:
    leaves = level = 1 << len(p).bit_length()
    tree = np.zeros(2 * leaves)
    tree[leaves : leaves + len(p)] = p
    while level > 1:
        tree[level // 2 : level] = tree[level : 2 * level : 2] + tree[level + 1 : 2 * level : 2]
        level //= 2
    tree[leaves + len(p) :] = -1
    remaining = 1.0
    for chunk in _chunks(len(out), 1 + 10**8 // len(p)):  # At worst, a draw passes over all of p.
        remaining = sampling.fill_without_replacement(_stream.get().state, tree, remaining, out[chunk])


def _renew_lock() -> None:
    """Free a forked child of a lock held by a thread that it did not inherit."""
    _GLOBAL.lock = threading.Lock()


seed_stream(None)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)
