"""Costly monotone functions of long vectors: interpolated where the values crowd, and shared among threads.

The floats are cut into pieces, 64 to each power of two. On a piece that holds many values, the function is
replaced by its Chebyshev interpolant of degree 8, provided that this agrees with it between the nodes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from hdda._core.pieces import count_pieces, evaluate_pieces
from hdda._core.threads import thread_count
from hdda._typing import Array, Vector
from hdda.parallel import Workers, run_tasks

_SHIFT = 46
_MIN_LENGTH = 5000
_MIN_PER_PIECE = 24
_TOLERANCE = 1e-14
_BLOCK = 1 << 14
_WORK_PER_VALUE = 10
# Rounded to few bits, so that the nodes of every piece are exact floats.
_NODES = np.round(-np.cos(np.pi * np.arange(9) / 8) * 256) / 256
_CHECKS = np.array([-0.1875, 0.5625])


def in_blocks(function: Callable[..., Array], *arguments: Any) -> Array:
    """Apply an elementwise function to vectors of one length and to numbers, on as many threads as pay."""
    length = max(map(np.size, arguments))
    threads = thread_count(_WORK_PER_VALUE * length)

    def apply(_: None, block: slice) -> Array:
        with np.errstate(all="ignore"):
            return function(*(each[block] if np.ndim(each) else each for each in arguments))

    if length <= _BLOCK:
        return apply(None, slice(None))
    blocks = [slice(start, start + _BLOCK) for start in range(0, length, _BLOCK)]
    return np.concatenate(run_tasks(apply, None, blocks, Workers(progress=False, threads=threads)))


def tabulated(function: Callable[..., Array], x: Vector, *parameters: Any) -> Vector:
    """``function(x, *parameters)``, which is monotone in x, to a relative 1e-14 or so."""
    if len(x) < _MIN_LENGTH or any(map(np.ndim, parameters)):
        return in_blocks(function, x, *parameters)
    x, counts = np.ascontiguousarray(x), np.zeros(1 << (64 - _SHIFT), np.intp)
    count_pieces(x, counts)
    pieces = np.flatnonzero(counts >= _MIN_PER_PIECE)
    with np.errstate(all="ignore"):
        start, end = (((pieces + k).astype(np.uint64) << np.uint64(_SHIFT)).view(float) for k in (0, 1))
        points = start + np.outer(np.append(_NODES, _CHECKS) + 1, (end - start) / 2)
        values, checks = np.split(in_blocks(function, points.ravel(), *parameters).reshape(points.shape), [9])
        coefficients = np.linalg.solve(np.vander(_NODES, increasing=True), values - values[4])
        coefficients[0] += values[4]
        errors = np.abs(np.polynomial.polynomial.polyval(_CHECKS, coefficients).T - checks).max(axis=0)
        least, greatest = values.min(axis=0), values.max(axis=0)
        # A piece on which the function reaches zero cannot keep a relative accuracy, nor can that of x = 0.
        good = (errors < _TOLERANCE * np.maximum(least, -greatest)) & (start != 0)
    rows, out = np.zeros(len(counts), np.int32), np.empty(len(x))
    rows[pieces[good]] = np.arange(1, good.sum() + 1)
    evaluate_pieces(x, rows, np.vstack([coefficients, least, greatest]).T[good].copy(), out)
    rest = np.flatnonzero(np.isnan(out))
    out[rest] = in_blocks(function, x[rest], *parameters)
    return out
