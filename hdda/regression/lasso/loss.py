"""The lasso's two losses, in the form that the kernel takes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpstrf
from scipy.special import entr, logit

from hdda._core.lasso import Solver
from hdda._core.lasso_state import State, aligned_rows
from hdda._typing import Matrix, Vector
from hdda.regression.lasso.problem import Problem, padded, padded_length, row_norms

_MAX_GRAM = 2500
_GRAM_PER_LAMBDA = 25  # the Gram matrix of this many features takes as long as one more solution
_GRAM_BLOCK = 1 << 17


@dataclass(frozen=True)
class Loss:
    """A weighted sum over samples. The predictor in the data's units is ``origin + unit * z'beta``."""

    logistic: bool
    z: Matrix
    norms: Vector
    sketch: NDArray[np.int16] | None
    y: Vector
    w: Vector
    offset: Vector
    origin: float
    unit: float
    null: float  # the loss of the intercept alone
    null_residual: Vector  # its weighted residuals
    saturated: float  # the loss of a perfect fit

    def start(self, lasso_weight: Vector, ridge_weight: Vector, lower: Vector, upper: Vector) -> State:
        """The objective with this penalty, at zero."""
        data = self.z, self.norms, self.sketch, self.y, self.w, self.offset
        return State(*data, self.logistic, lasso_weight, ridge_weight, lower, upper)

    def with_columns(self, z: Matrix) -> "Loss":
        """The same loss in other features."""
        return replace(self, z=z, norms=row_norms(z), sketch=None)


def logistic_loss(problem: Problem) -> Loss:
    """The negative mean log likelihood of proportions."""
    y, w = problem.y, problem.weights / problem.weights.sum()
    share = float(np.sum(w * y))
    if not 0 < share < 1 or np.ptp(y[w > 0]) == 0:
        raise ValueError("y takes only one value in the rows that have weight")
    origin = float(logit(share)) if problem.intercept else 0.0
    mixed = np.flatnonzero(y * (1 - y))
    saturated = float(np.sum(w[mixed] * (entr(y[mixed]) + entr(1 - y[mixed]))))
    loss = Loss(True, *problem.columns, y, w, problem.offset + origin, origin, 1.0, np.nan, y, saturated)
    limit = np.array([np.inf if problem.intercept else 0.0])
    null = loss.with_columns(problem.z[-1:]).start(np.zeros(1), np.zeros(1), -limit, limit)
    solver = Solver(null, 0.0, 0.0)
    solver.aim(0.0, 0.0)
    while not solver.advance() and solver.passes < 100:
        pass
    return replace(loss, null=null.loss, null_residual=np.array(null.residual))


def squared_loss(problem: Problem, n_lambdas: int, checkpoint: Callable[[], None]) -> Loss:
    """Half the mean squared error of the standardised response."""
    w = problem.weights / problem.weights.sum()
    y = problem.y - problem.offset
    typical = y[w.argmax()]
    origin = float(typical + np.sum(w * (y - typical))) if problem.intercept else 0.0
    y = np.where(w > 0, y - origin, 0.0)
    largest = np.abs(y).max()
    if largest == 0:
        raise ValueError("y is constant; gaussian glmnet fails at standardization step")
    unit = float(largest * np.sqrt(np.sum(w * (y / largest) ** 2)))
    y /= unit
    loss = Loss(False, *problem.columns, y, w, np.zeros(len(y)), origin, unit, 0.5, w * y, 0.0)
    pays = len(problem.z) <= min(_MAX_GRAM, 100 + _GRAM_PER_LAMBDA * n_lambdas, 2 * problem.n_rows / 3 - 50)
    return _compressed(loss, checkpoint) if pays else loss


def _compressed(loss: Loss, checkpoint: Callable[[], None]) -> Loss:
    """The same squared loss from p + 2 samples: the rows of a square root of [Z y]'W[Z y].

    This gives covariance updates: no later step costs more for a larger n.
    """
    size, roots = len(loss.z) + 1, np.sqrt(loss.w)
    width = max(512, _GRAM_BLOCK // size)
    gram = np.zeros((size, size))
    for start in range(0, len(roots), width):
        part = slice(start, start + width)
        block = np.vstack([loss.z[:, part], loss.y[part]])
        block *= roots[part]
        gram += block @ block.T
        checkpoint()
    lengths = np.sqrt(gram.diagonal())
    lengths[lengths == 0] = 1
    gram /= np.outer(lengths, lengths)
    root, pivots, rank, _ = dpstrf(gram.T, overwrite_a=True)
    height = padded_length(rank)
    z = aligned_rows(size, height)
    z[:, rank:] = 0
    z[pivots - 1, :rank] = np.triu(root[:rank]).T * lengths[pivots - 1, None]
    return replace(
        loss.with_columns(z[:-1]),
        y=z[-1],
        null_residual=z[-1],
        w=padded(np.ones(rank), height),
        offset=np.zeros(height),
    )
