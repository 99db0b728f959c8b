"""The number of features in Fan and Fan's (2008) features annealed independence rule.

With A_j the sum of the j largest squared t-scores, it maximises
``(A_j + j (n1 - n2) / n)^2 / ((j + A_j) e_j)``, where e_j is the largest eigenvalue of the Gram
matrix of those j features' standardised residuals.
"""

from collections.abc import Callable

import numpy as np
import scipy.linalg

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Positions, Vector

_BLOCK = 25
_PATIENCE = 8


@single_blas_thread()
def fair_count(squared_t: Vector, sizes: Positions, leading: Callable[[int], Matrix]) -> int:
    """Search the criterion in blocks of 25 features, stopping early after eight declining blocks.

    A block declines if its maximum is no higher than the previous block's. The count restarts at a block
    that rises without setting a new best.

    Parameters
    ----------
    squared_t : array
        In decreasing order.
    sizes : (2,) array
        The sizes of the classes.
    leading : function
        Gives the standardised residuals of at least the first j features, one in each row.
    """
    counts, sums = np.arange(1, len(squared_t) + 1), np.cumsum(squared_t)
    numerators = (sums + counts * (sizes[0] - sizes[1]) / sizes.sum()) ** 2 / (counts + sums)
    best_count, best, previous, n_declines = 1, -np.inf, -np.inf, 0
    rows = leading(2 * _BLOCK * _PATIENCE)
    for start in range(0, len(numerators), _BLOCK):
        stop = min(start + _BLOCK, len(numerators))
        if len(rows) < stop:
            rows = leading(2 * stop)
        count, value = _best_in_block(numerators[start:stop], rows[:stop])
        if value > best:
            best_count, best = count, value
        else:
            n_declines = 0 if value > previous else n_declines + 1
        if n_declines == _PATIENCE:
            break
        previous = value
    return best_count


def _best_in_block(numerators: Vector, rows: Matrix) -> tuple[int, float]:
    """Maximise ``numerators / e_j`` over the last ``len(numerators)`` counts j, by branch and bound.

    Any unit vector u gives the bounds ``e_j >= sum_{i <= j} (u'w_i)^2``, and the eigenvector at
    one j makes them nearly exact at its neighbours, so wide eigenvalues are needed.
    """
    start = len(rows) - len(numerators)
    bounds = np.full(len(numerators), np.finfo(float).eps)
    exact, candidate = set(), len(numerators) // 2
    while candidate not in exact:
        exact.add(candidate)
        direction = _leading_direction(rows[: start + candidate + 1])
        bounds = np.maximum(bounds, np.cumsum(np.square(rows @ direction))[start:])
        candidate = int(np.argmax(numerators / bounds))
    return start + candidate + 1, float(numerators[candidate] / bounds[candidate])


def _leading_direction(rows: Matrix) -> Vector:
    """Return the first right singular vector, from the smaller Gram matrix; 0 if there is none."""
    wide = len(rows) < rows.shape[1]
    gram = rows @ rows.T if wide else rows.T @ rows
    vector: Vector = scipy.linalg.eigh(gram, subset_by_index=[len(gram) - 1] * 2)[1][:, 0]
    vector = vector @ rows if wide else vector
    return vector / (np.linalg.norm(vector) or 1.0)
