"""The two parts of the objective, a loss and a penalty, on the scale that the kernel works in."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpstrf

from hdda._core.lasso import Solver
from hdda._core.lasso_columns import Columns, aligned_rows
from hdda._core.lasso_loss import Loss, SquaredLoss
from hdda._core.lasso_state import State
from hdda._typing import Matrix, Vector
from hdda.parallel import checkpoint
from hdda.regression.lasso.features import dense_columns, padded, padded_length

_GRAM_BLOCK = 1 << 17


class Penalty(NamedTuple):
    """One entry for each column. The last is the intercept's, which is free or fixed at 0."""

    lasso_weight: Vector
    ridge_weight: Vector
    lower: Vector
    upper: Vector

    @classmethod
    def ridge(cls, weight: Vector, intercept: bool) -> "Penalty":
        """These weights for the features, and no limits."""
        weight = np.append(weight, 0.0)
        limit = np.append(np.full(len(weight) - 1, np.inf), np.inf if intercept else 0.0)
        return cls(weight, weight, -limit, limit)


@dataclass(frozen=True)
class ScaledLoss:
    """A weighted mean over the samples, of a size near 1.

    Attributes
    ----------
    origin, unit : the linear predictors in the data's units are ``origin + unit * z'beta``.
    lambda_unit : lambda is divided by it, and the loss in the data's units by ``unit * lambda_unit``.
    saturated, null : the loss of a perfect fit, and of the intercept alone.
    null_residual : the weighted residuals of the intercept alone.
    ends_in_ones : whether the intercept's column is constant, which lets coordinate descent profile it out.
    """

    columns: Columns
    function: Loss
    offset: Matrix
    origin: Vector
    unit: float = 1.0
    lambda_unit: float = 1.0
    saturated: float = 0.0
    null: float = np.nan
    null_residual: Matrix = field(default_factory=lambda: np.empty((0, 0)))
    ends_in_ones: bool = True

    def start(self, penalty: Penalty, grouped: bool = False, n_threads: int = 1) -> State:
        """The objective with this penalty for each response, at zero."""
        count = self.function.n_responses
        parts = penalty if count == 1 else Penalty(*(np.repeat(part, count) for part in penalty))
        intercept = self.ends_in_ones and bool(penalty.upper[-1] > 0)
        return State(self.columns, self.function, self.offset, *parts, intercept, grouped, n_threads)

    def with_null_model(self, intercept: bool) -> "ScaledLoss":
        """Fit the intercept alone, which has no closed form beside an offset."""
        ones = dense_columns(np.ones((1, self.columns.n)))
        null = replace(self, columns=ones).start(Penalty.ridge(np.empty(0), intercept))
        solver = Solver(null, 0.0, 0.0)
        while not solver.advance() and solver.passes < 100:
            pass
        return replace(self, null=null.loss, null_residual=np.array(null.residual))


def compressed(loss: ScaledLoss, z: Matrix, y: Vector, weights: Vector) -> ScaledLoss:
    """The same squared loss from p + 2 samples: the rows of a square root of [Z y]'W[Z y].

    This gives covariance updates: no later step costs more for a larger n.
    """
    size, sqrt_weights = len(z) + 1, np.sqrt(weights)
    width = max(512, _GRAM_BLOCK // size)
    gram = np.zeros((size, size))
    for start in range(0, len(weights), width):
        part = slice(start, start + width)
        block = np.concatenate([z[:, part], y[None, part]])
        block *= sqrt_weights[part]
        gram += block @ block.T
        checkpoint()
    lengths = np.sqrt(gram.diagonal())
    lengths[lengths == 0] = 1
    gram /= np.outer(lengths, lengths)
    root, pivots, rank, _ = dpstrf(gram.T, overwrite_a=True)
    samples = aligned_rows(size, padded_length(rank))
    samples[:, rank:] = 0
    samples[pivots - 1, :rank] = np.triu(root[:rank]).T * lengths[pivots - 1, None]
    return replace(
        loss,
        columns=dense_columns(samples[:-1]),
        function=SquaredLoss(samples[-1:], padded(np.ones(rank))),
        offset=np.zeros((1, samples.shape[1])),
        null_residual=samples[-1:],
        ends_in_ones=False,
    )
