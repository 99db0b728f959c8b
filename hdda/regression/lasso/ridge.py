"""Wide ridge regression in n coordinates.

With A the penalised features, each over the root of its weight in the penalty, the solution lies in the span
of A's samples. If W^1/2 A A' W^1/2 = U E U', the n columns of A A' W^1/2 U E^-1/2 are features with the same
fits and the same penalty, and they are orthogonal.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hdda._core.lasso_state import State
from hdda._typing import Mask, Matrix, Positions, Vector
from hdda.regression.lasso.loss import Loss

_BLOCK = 1 << 18


@dataclass(frozen=True)
class Rotation:
    """The new coordinates: those of ``dual``, then the unpenalised features as they were."""

    state: State
    z: Matrix
    inverse_weight: Vector  # 0 for a feature that is unpenalised or left out
    dual: Matrix  # W^1/2 U E^-1/2
    unpenalised: Positions

    def restore(self, used: Positions, values: Matrix) -> tuple[Positions, Matrix]:
        """The original features in use and their coefficients, from those of the coordinates ``used``."""
        rank = self.dual.shape[1]
        theta = np.zeros((rank + len(self.unpenalised), values.shape[1]))
        theta[used] = values
        beta = self.z @ (self.dual @ theta[:rank])
        beta *= self.inverse_weight[:, None]
        beta[self.unpenalised] = theta[rank:]
        return np.arange(len(beta)), beta


def rotate(loss: Loss, ridge_weight: Vector, free: Mask, checkpoint: Callable[[], None]) -> Rotation:
    """Rotate a problem without limits or a lasso penalty, in which only the ``free`` features take part."""
    n = loss.z.shape[1]
    penalised = free & (ridge_weight > 0)
    inverse_weight = np.divide(1, ridge_weight, out=np.zeros(len(free)), where=penalised)
    gram, height = np.zeros((n, n)), max(512, _BLOCK // n)
    for start in range(0, len(free), height):
        block = loss.z[start : start + height] * np.sqrt(inverse_weight[start : start + height, None])
        gram += block.T @ block
        checkpoint()
    roots = np.sqrt(loss.w)[:, None]
    values, vectors = np.linalg.eigh(roots * gram * roots.T)
    kept = values > n * np.finfo(float).eps * values[-1]
    dual = roots * vectors[:, kept] / np.sqrt(values[kept])
    unpenalised = np.flatnonzero(free & ~penalised)
    z = np.vstack([dual.T @ gram, loss.z[unpenalised]])
    weight, limit = (np.arange(len(z)) < kept.sum()).astype(float), np.full(len(z), np.inf)
    state = loss.with_columns(z).start(weight, weight, -limit, limit)
    return Rotation(state, loss.z, inverse_weight, dual, unpenalised)
