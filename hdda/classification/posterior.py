"""From class scores to posteriors and decisions. Classes lie along the last axis."""

import numpy as np

from hdda._core.softmax import argmax_rows, softmax_rows
from hdda._core.threads import thread_count
from hdda._typing import Array, Matrix, Positions, Vector


def softmax(scores: Array, *, overwrite: bool = False) -> Array:
    """Probabilities proportional to exp(score), stable for any size of score. NaN stays NaN.

    With ``overwrite`` the result may reuse the memory of ``scores``.
    """
    rows = _rows(scores)
    out = rows if overwrite else np.empty(rows.shape)
    softmax_rows(rows, out, thread_count(8 * rows.size))
    return out.reshape(scores.shape)


def best_class(scores: Array) -> Positions:
    """The class of highest score: the first of a tie, and -1 where a score is NaN."""
    rows = _rows(scores)
    out = np.empty(len(rows), dtype=np.intp)
    argmax_rows(rows, out)
    return out.reshape(scores.shape[:-1])


def log_prior(prior: Vector) -> Vector:
    """The prior's term in each class's score; minus infinity for a class that it rules out."""
    with np.errstate(divide="ignore"):
        return np.log(prior)


def _rows(scores: Array) -> Matrix:
    return np.ascontiguousarray(scores, dtype=np.float64).reshape(-1, scores.shape[-1])
