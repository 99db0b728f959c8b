"""The exact k nearest rows in Euclidean distance, with every row that R counts as tied with the k-th.

BLAS gives |q - t|^2 / 2 = |q|^2 / 2 + |t|^2 / 2 - q't quickly, but loses digits where the rows are far from
the origin. So it serves only to bound each distance, in single precision, after centring. The few rows
that the bounds cannot rule out are measured directly. With many rows of few features, a k-d tree
(Friedman, Bentley and Finkel 1977) rules out rows sooner.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hdda import rng
from hdda._core import nearest
from hdda._core.threads import thread_count
from hdda._typing import Array, Codes, Matrix, Positions, Vector
from hdda.parallel import Workers, checkpoint, run_tasks

_TILE_ENTRIES = 1 << 17  # stays in cache between BLAS and the kernel
_MAX_BLOCK_ENTRIES = 1 << 23  # if all rows are tied, each entry is a candidate
_BLOCKS_PER_THREAD = 4
_LARGEST_SCALED = 2.0**40  # so that single precision can square values both large and small
_TREE_ROWS, _TREE_QUERIES = 1000, 1000  # a tree repays its building from these, the rows doubling by feature
_CLEAR_GAP = 1 + 1e-4  # a ratio of distances that no tie spans
_SINGLE = np.finfo(np.float32)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """For one k and a block of queries: query i has ``rows[starts[i]:starts[i + 1]]``, nearest first.

    ``n_closer`` counts those that are nearer than the k-th and its ties.
    """

    rows: Codes
    starts: Positions
    n_closer: Positions

    @cached_property
    def counts(self) -> Positions:
        return np.diff(self.starts)


def neighbour_votes(
    train: Matrix, labels: Positions, n_classes: int, queries: Matrix | None, ks: Sequence[int]
) -> Array:
    """The (queries, ks, classes) counts of neighbours. Without queries, each row is left out in turn."""
    votes = np.empty((len(train if queries is None else queries), len(ks), n_classes))
    for block, by_k in neighbour_blocks(train, queries, ks):
        for j, found in enumerate(by_k):
            size = len(found.counts) * n_classes
            cells = np.repeat(np.arange(0, size, n_classes), found.counts) + labels[found.rows]
            votes[block, j] = np.bincount(cells, minlength=size).reshape(-1, n_classes)
    return votes


def neighbour_means(train: Matrix, y: Vector, queries: Matrix | None, ks: Sequence[int]) -> Matrix:
    """The (queries, ks) means of the neighbours' responses."""
    means = np.empty((len(train if queries is None else queries), len(ks)))
    for block, by_k in neighbour_blocks(train, queries, ks):
        for j, found in enumerate(by_k):
            means[block, j] = np.add.reduceat(y[found.rows], found.starts[:-1]) / found.counts
    return means


def elect_classes(
    train: Matrix,
    labels: Positions,
    n_classes: int,
    queries: Matrix | None,
    k: int,
    quorum: int,
    use_all: bool,
) -> tuple[Positions, Vector]:
    """Each query's class, or -1 without a quorum, and its share of the votes. R's stream breaks the ties."""
    n = len(train if queries is None else queries)
    winners, shares, votes = np.empty(n, np.intp), np.empty(n), np.empty(n_classes, np.intp)
    for block, (found,) in neighbour_blocks(train, queries, [k]):
        with rng.stream_state() as state:
            nearest.elect(
                state, found.rows, found.starts, found.n_closer, labels, k, quorum, use_all, votes,
                winners[block], shares[block],
            )  # fmt: skip
    return winners, shares


def neighbour_blocks(
    train: Matrix, queries: Matrix | None, ks: Sequence[int]
) -> Iterator[tuple[slice, list[Neighbours]]]:
    """Yield the queries block by block, with their neighbours for each k. All values must be finite.

    One search serves every k. A k beyond the number of rows counts as that number.
    """
    n, p = train.shape
    n_queries = n if queries is None else len(queries)
    if not n_queries:
        return
    search = _Search.prepare(train, queries, [min(int(k), n - (queries is None)) for k in ks])
    threads = thread_count(n_queries * n * (p + 16) / 200)
    height = min(max(_MAX_BLOCK_ENTRIES // n, 32), 256, -(-n_queries // threads))
    blocks = [slice(start, start + height) for start in range(0, n_queries, height)]
    workers, wave = Workers(threads=threads, progress=False), _BLOCKS_PER_THREAD * threads
    for start in range(0, len(blocks), wave):
        checkpoint()
        some = blocks[start : start + wave]
        yield from zip(some, run_tasks(_search_block, search, some, workers), strict=True)


@dataclass(frozen=True, eq=False)
class _Search:
    """``narrowed`` holds the centred and scaled rows, then their half squared lengths less their errors."""

    train: Matrix
    queries: Matrix | None
    ks: list[int]
    centre: Vector
    scale: float
    narrowed: NDArray[np.float32]
    errors: Vector
    tree: Any

    @classmethod
    def prepare(cls, train: Matrix, queries: Matrix | None, ks: list[int]) -> "_Search":
        train = np.ascontiguousarray(train, dtype=np.float64)
        largest = max(max(x.max(), -x.min()) for x in (train, queries) if x is not None)
        if not math.isfinite(largest):
            raise ValueError("nearest neighbours need finite features")
        scale = _LARGEST_SCALED / max(largest, 1e-200)
        # A median, because one wild row would pull a mean away from the rest and loosen every bound.
        sample = np.sort(train[:: max(len(train) // 15, 1)], axis=0)
        centre = sample[len(sample) // 2]
        narrowed, half_norms, errors = _narrow(train, centre, scale)
        narrowed[:, -1] = half_norms - errors
        (n, p), tree = train.shape, None
        many_queries = queries is None or len(queries) >= _TREE_QUERIES
        if many_queries and n >> p >= max(_TREE_ROWS, 50 * max(ks)):
            from scipy.spatial import KDTree

            tree = KDTree(train, balanced_tree=False)
        return cls(train, queries, ks, centre, scale, narrowed, 2 * errors, tree)


def _narrow(x: Matrix, centre: Vector, scale: float) -> tuple[NDArray[np.float32], Vector, Vector]:
    """The rows in single precision, half their squared lengths, and their parts in a distance's error.

    An inner product of p terms errs by at most p eps |q| |t| / 2 (Higham 2002, section 3.1), which is below
    p eps (|q|^2 + |t|^2) / 4. The rest covers the lengths, the rounding of the rows, and underflow.
    """
    n, p = x.shape
    narrowed, half_norms = np.empty((n, p + 1), np.float32), np.empty(n)
    nearest.narrow(x, centre, scale, narrowed, half_norms)
    return narrowed, half_norms, (p + 8) * (2 * float(_SINGLE.eps) * half_norms + float(_SINGLE.tiny))


@dataclass(frozen=True, eq=False)
class _Candidates:
    """In each query's column, ``counts`` training rows in order. Those above its limit only break ties."""

    rows: Codes
    bounds: NDArray[np.float32]
    counts: Positions
    limits: NDArray[np.float32]


def _search_block(search: _Search, block: slice) -> list[Neighbours]:
    train, is_left_out = search.train, search.queries is None
    queries = np.ascontiguousarray((train if search.queries is None else search.queries)[block], np.float64)
    height = len(queries)
    own_rows = block.start + np.arange(height) if is_left_out else np.full(height, -1)
    kept = (_screen_all if search.tree is None else _screen_by_tree)(search, queries, own_rows)
    distances, work = np.full((height, kept.counts.max()), -1.0), np.empty(kept.counts.max())
    rows, found = np.empty(kept.counts.sum(), np.int32), []
    for k in search.ks:
        starts, n_closer = np.empty(height + 1, np.intp), np.empty(height, np.intp)
        nearest.select(
            train, queries, kept.rows, kept.bounds, kept.counts, kept.limits, distances, k, work,
            rows, starts, n_closer,
        )  # fmt: skip
        found.append(Neighbours(rows[: starts[-1]].copy(), starts, n_closer))
    return found


def _screen_all(search: _Search, queries: Matrix, own_rows: Positions) -> _Candidates:
    height, n = len(queries), len(search.train)
    negated, half_norms, errors = _narrow(queries, search.centre, -search.scale)
    negated[:, -1] = 1
    shifts, errors, heaps = half_norms - errors, 2 * errors, np.full((height, max(search.ks)), np.inf)
    # Only the first rows of these get candidates, so the rest of their memory is never touched.
    rows, bounds = np.empty((n, height), np.int32), np.empty((n, height), np.float32)
    counts, limits, width = np.zeros(height, np.intp), np.empty(height, np.float32), _TILE_ENTRIES // height
    for first in range(0, n, width):
        tile = negated @ search.narrowed[first : first + width].T
        nearest.screen(
            tile, first, shifts, errors, search.errors, own_rows, heaps, rows, bounds, counts, limits
        )
    return _Candidates(rows, bounds, counts, limits)


def _screen_by_tree(search: _Search, queries: Matrix, own_rows: Positions) -> _Candidates:
    """The tree's rows serve where few are tied. Among many, R's choice depends on every row before them."""
    ks, skipped = np.array(search.ks), int(search.queries is None)
    beyond = np.minimum(2 * ks, ks + 3) + skipped
    distances, closest = search.tree.query(queries, beyond.max())
    tied = np.flatnonzero(
        (distances[:, beyond - 1] <= _CLEAR_GAP * distances[:, ks + skipped - 1]).any(axis=1)
    )
    closest[closest == own_rows[:, None]] = len(search.train)  # so that a query's own row sorts last
    rows = np.ascontiguousarray(np.sort(closest).T, np.int32)
    counts = np.full(len(queries), len(rows) - skipped)
    if len(tied):
        screened = _screen_all(search, queries[tied], own_rows[tied])
        counts[tied], most = screened.counts, screened.counts.max()
        rows = np.pad(rows, [(0, max(most - len(rows), 0)), (0, 0)])
        rows[:most, tied] = screened.rows[:most]
    return _Candidates(rows, np.zeros(rows.shape, np.float32), counts, np.zeros(len(queries), np.float32))
