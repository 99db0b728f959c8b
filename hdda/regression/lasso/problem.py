"""What a lasso path is fitted to, and how."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from hdda._core.lasso_state import aligned_rows
from hdda._core.standardize import ROW_MULTIPLE, deviations, sketch_rows, standardize
from hdda._core.threads import thread_count
from hdda._typing import Matrix, Positions, Vector


@dataclass(frozen=True)
class Settings:
    """The penalty, the values of lambda, and when to stop.

    A path without given ``lambdas`` ends early, though not before ``min_length``, once more than
    ``max_nonzero`` coefficients are in, more than ``max_explained`` of the deviance is explained, or a step
    explains less than ``min_gain`` more (for least squares, relatively).
    """

    logistic: bool = False
    alpha: float = 1.0
    standardize: bool = True
    penalty: Vector | float = 1.0  # one factor for each feature
    lower: Vector | float = -np.inf  # a feature whose limits are both 0 is left out
    upper: Vector | float = np.inf
    lambdas: Vector | None = None  # decreasing
    n_lambdas: int = 100
    min_ratio: float | None = None
    start_at_null: bool = False  # take the first lambda from the residuals of the intercept alone
    min_length: int = 5
    min_gain: float = 1e-5
    max_explained: float = 0.999
    max_nonzero: float = np.inf
    max_used: float = np.inf
    tolerance: float = 1e-7
    max_passes: int = 100_000


@dataclass(frozen=True)
class Problem:
    """Standardised features with a response. Rows are left out by a weight of 0, so folds share ``z``.

    Every array over the samples is padded to the width of ``z``.
    """

    z: Matrix  # row j is (x[:, j] - centre[j]) / scale[j]; a last row of ones serves the intercept
    norms: Vector  # the lengths of those rows
    sketch: NDArray[np.int16] | None  # for wide data, z in 16 bits
    centre: Vector
    scale: Vector
    spread: Vector  # each feature's deviation in z under the present weights; 0 for a constant
    y: Vector
    weights: Vector
    offset: Vector
    n_rows: int
    intercept: bool

    @property
    def columns(self) -> tuple[Matrix, Vector, NDArray[np.int16] | None]:
        """The features as the kernel takes them."""
        return self.z, self.norms, self.sketch

    def without_rows(self, rows: Positions) -> "Problem":
        """The same problem less some samples."""
        weights = self.weights.copy()
        weights[rows] = 0
        spread = np.empty(len(self.scale))
        deviations(self.z[:-1], weights / weights.sum(), int(weights.argmax()), spread)
        return replace(self, weights=weights, spread=spread, n_rows=self.n_rows - len(rows))

    def with_response(self, y: Vector) -> "Problem":
        """The same features with another response."""
        return replace(self, y=padded(y, len(self.y)))


def make_problem(
    x: Matrix, y: Vector, weights: Vector | None = None, offset: Vector | None = None, intercept: bool = True
) -> Problem:
    """Copy and standardise finite data. The weights are not negative, and not all zero."""
    n, p = x.shape
    height, n_threads = padded_length(n), thread_count(x.size / 10)
    weights = padded(np.ones(n) if weights is None else weights, height)
    z, (mean, sd) = aligned_rows(p + 1, height), np.empty((2, p))
    standardize(
        np.require(x, np.float64, "A"),
        weights / weights.sum(),
        int(weights.argmax()),
        intercept,
        z,
        mean,
        sd,
        n_threads,
    )
    if not np.isfinite(sd).all():
        raise ValueError(f"the variance of column {np.argmin(np.isfinite(sd)) + 1} overflows; rescale it")
    z[p] = 1
    norms, sketch = row_norms(z), None
    if 2 * p > n:
        sketch = np.empty(z.shape, np.int16)
        sketch_rows(z, norms, sketch, n_threads)
    return Problem(
        z=z,
        norms=norms,
        sketch=sketch,
        centre=mean if intercept else np.zeros(p),
        scale=np.where(sd > 0, sd, 1.0),
        spread=(sd > 0).astype(float),
        y=padded(y, height),
        weights=weights,
        offset=np.zeros(height) if offset is None else padded(offset, height),
        n_rows=n,
        intercept=intercept,
    )


def row_norms(z: Matrix) -> Vector:
    """The length of each row."""
    norms: Vector = np.sqrt(np.einsum("ji,ji->j", z, z))
    return norms


def padded_length(n: int) -> int:
    """The least number of samples from ``n`` on that the kernels take."""
    return -(-n // ROW_MULTIPLE) * ROW_MULTIPLE


def padded(values: Vector, length: int) -> Vector:
    """A copy followed by zeros."""
    out = np.zeros(length)
    out[: len(values)] = values
    return out
