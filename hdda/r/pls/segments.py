"""The cross-validation of a regression on components: its segments, and what it found."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Array, Matrix, Positions, Vector
from hdda.folds import Folds, dealt_folds
from hdda.inputs.arguments import check_count, match_arg
from hdda.inputs.vectors import read_partition
from hdda.metrics import squared_errors
from hdda.regression.components import fold_predictions


@dataclass(frozen=True, eq=False)
class Validation:
    """A fit's ``validation``, for n rows, m responses and k components.

    Attributes
    ----------
    pred : (n, m, k) held-out predictions.
    PRESS : (m, k) sums of their squared errors. ``PRESS0`` is the leave-one-out sum for the mean alone.
    adj : (m, k) mean squared errors of the segments' fits on all rows, averaged by the segments' sizes.
    segments : the positions that each segment tests.
    """

    method: str
    pred: Array
    PRESS0: Vector
    PRESS: Matrix
    adj: Matrix
    segments: dict[str, Positions]
    ncomp: int


def read_segments(n: int, method: str, segments: Any, kind: str, length: int | None) -> tuple[Folds, str]:
    """The segments, and R's word for their kind. Random ones draw from R's stream."""
    if method == "LOO":
        return list(np.arange(n)[:, None]), "leave-one-out"
    if np.iterable(segments):
        return read_partition(segments, n, "segments"), "user supplied"
    kind = match_arg(kind, ("random", "consecutive", "interleaved"), "segment_type")
    if length is not None:
        segments = -(-n // check_count(length, "length_seg", 1, n - 1))
    count = check_count(segments, "segments", 2)
    if count > n:
        raise ValueError(f"more segments ({count}) than rows ({n}): give fewer, or validation='LOO'")
    if kind == "consecutive":
        return np.array_split(np.arange(n), count), kind
    if kind == "interleaved":
        return [np.arange(first, n, count) for first in range(count)], kind
    return dealt_folds(n, count), "leave-one-out" if count == n else kind


@single_blas_thread()
def cross_validate(x: Matrix, y: Matrix, ncomp: int, folds: Folds, method: str, **options: Any) -> Validation:
    """Refit without each segment. The ``options`` are those of `fold_predictions`."""
    n, m = y.shape
    held_out, adj = np.empty((n, ncomp, m)), np.zeros((ncomp, m))
    for fold, path in zip(folds, fold_predictions(x, y, ncomp, folds, **options), strict=True):
        held_out[fold] = path[fold]
        adj += summed_squares(y, path) * (len(fold) / n**2)
    of_mean = y.var(axis=0) * n * (n / (n - 1)) ** 2
    named = {f"V{number}": fold for number, fold in enumerate(folds, 1)}
    press = summed_squares(y, held_out)
    return Validation(method, held_out.transpose(0, 2, 1), of_mean, press.T, adj.T, named, ncomp)


def summed_squares(y: Matrix, path: Array) -> Matrix:
    """The (k, m) sums of squared errors of (n, k, m) predictions."""
    errors = squared_errors(y.ravel(), path.transpose(0, 2, 1).reshape(y.size, -1))
    return np.asarray(errors.reshape(*y.shape, -1).sum(axis=0).T)
