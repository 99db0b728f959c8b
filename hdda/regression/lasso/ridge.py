"""Wide ridge regression in n coordinates.

With A the penalised features, each over the root of its weight in the penalty, the solution lies in the span
of A's samples. If W^1/2 A A' W^1/2 = U E U', the n columns of A A' W^1/2 U E^-1/2 are features with the same
fits and the same penalty, and they are orthogonal.
"""

from dataclasses import dataclass

import numpy as np

from hdda._core.lasso_columns import Columns
from hdda._typing import Matrix, Positions, Vector
from hdda.parallel import checkpoint
from hdda.regression.lasso.features import dense_columns
from hdda.regression.lasso.loss import Penalty

_BLOCK = 1 << 18


@dataclass(frozen=True)
class Rotation:
    """The new columns and their penalty: those of ``dual``, then the unpenalised ones as they were."""

    columns: Columns
    penalty: Penalty
    z: Matrix
    inverse_weight: Vector  # 0 for a feature that is unpenalised or left out
    dual: Matrix  # W^1/2 U E^-1/2
    unpenalised: Positions

    def restore(self, used: Positions, values: Matrix) -> tuple[Positions, Matrix]:
        """All the original columns and their coefficients, from those of the new columns ``used``."""
        rank = self.dual.shape[1]
        theta = np.zeros((rank + len(self.unpenalised), values.shape[1]))
        theta[used] = values
        beta = self.z @ (self.dual @ theta[:rank])
        beta *= self.inverse_weight[:, None]
        beta[self.unpenalised] = theta[rank:]
        return np.arange(len(beta)), beta


def rotate(z: Matrix, weights: Vector, penalty: Penalty) -> Rotation:
    """Rotate a problem without a lasso penalty, whose features are free of limits or left out."""
    n, free = z.shape[1], penalty.lower < penalty.upper
    penalised = free & (penalty.ridge_weight > 0)
    inverse_weight = np.divide(1, penalty.ridge_weight, out=np.zeros(len(z)), where=penalised)
    gram, height = np.zeros((n, n)), max(512, _BLOCK // n)
    for start in range(0, len(z), height):
        block = z[start : start + height] * np.sqrt(inverse_weight[start : start + height, None])
        gram += block.T @ block
        checkpoint()
    sqrt_weights = np.sqrt(weights)[:, None]
    values, vectors = np.linalg.eigh(sqrt_weights * gram * sqrt_weights.T)
    kept = values > n * np.finfo(float).eps * values[-1]
    dual = sqrt_weights * vectors[:, kept] / np.sqrt(values[kept])
    unpenalised = np.append(np.flatnonzero((free & ~penalised)[:-1]), len(z) - 1)
    rotated = np.vstack([dual.T @ gram, z[unpenalised]])
    weight = (np.arange(len(rotated) - 1) < kept.sum()).astype(float)
    return Rotation(
        dense_columns(rotated), Penalty.ridge(weight, bool(free[-1])), z, inverse_weight, dual, unpenalised
    )
