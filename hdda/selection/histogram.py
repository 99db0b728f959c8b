"""The density of many z-scores, by Poisson regression of their histogram (Efron 2004)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.regression.design import Design
from hdda.regression.families import POISSON
from hdda.regression.irls import fit_glm
from hdda.regression.problem import GlmProblem
from hdda.selection.empirical_null import NullFitError
from hdda.selection.order_statistics import sorted_quantiles

N_BREAKS = 120


@dataclass(frozen=True, eq=False)
class Histogram:
    """Counts in K bins and their smooth fit.

    Attributes
    ----------
    x : (K,) array
        The midpoints.
    counts : (K,) array
        The end bins include the scores beyond them.
    response : (K,) array
        The counts that were fitted.
    f : (K,) array
        The fitted counts.
    basis : (K, df + 1) array
        Orthonormal columns that span ``log f``.
    """

    x: Vector
    counts: Vector
    response: Vector
    f: Vector
    basis: Matrix

    @property
    def mode(self) -> float:
        """The midpoint at which ``f`` is greatest."""
        return float(self.x[self.f.argmax()])

    @property
    def misfit(self) -> float:
        """Pearson's statistic over the inner bins, per degree of freedom."""
        squares = ((self.response - self.f) ** 2 / (self.f + 1))[1:-1]
        return float(squares.sum()) / (len(squares) - self.basis.shape[1] + 1)

    @cached_property
    def influence(self) -> Matrix:
        """The ``B`` for which ``basis @ B`` is the derivative of ``log f`` by the counts."""
        information = self.basis.T @ (self.f[:, None] * self.basis)
        return np.linalg.pinv(information, hermitian=True) @ self.basis.T

    def standard_errors(self, gradients: Matrix) -> Vector:
        """Apply the delta method to rows of derivatives by the counts, whose total is fixed."""
        centered = gradients - (gradients @ self.f / self.f.sum())[:, None]
        return np.sqrt(np.square(centered) @ self.f)


def fit_histogram(
    ascending: Vector, breaks: Vector, df: int = 7, *, polynomial: bool = False, trimmed: bool = False
) -> Histogram:
    """Count sorted scores in right-closed bins, and fit a natural spline or a polynomial to log f.

    With ``trimmed``, the breaks cut off the tails, and the fit caps each end bin's count at one.
    """
    if not (np.diff(breaks) > 0).all():
        raise NullFitError("no density can be fitted: the scores hardly vary")
    # A score that misses a break by rounding error alone counts as on it.
    tolerance = 1e-7 * (breaks[-1] - breaks[0]) / len(breaks)
    below = np.searchsorted(ascending, breaks[1:-1] + tolerance, side="right")
    counts = np.diff(np.concatenate(([0], below, [len(ascending)]))).astype(float)
    response = counts.copy()
    if trimmed:
        response[[0, -1]] = np.minimum(counts[[0, -1]], 1)
    x = (breaks[1:] + breaks[:-1]) / 2
    unit = 2 * (x - x[0]) / (x[-1] - x[0]) - 1
    spanning = np.polynomial.chebyshev.chebvander(unit, df) if polynomial else _natural_splines(unit, df)
    basis = np.linalg.qr(spanning).Q
    try:
        f = fit_glm(GlmProblem.of(Design.from_matrix(basis[:, 1:], intercept=True), response, POISSON)).fitted
    except ValueError as error:
        raise NullFitError("no density can be fitted: the scores fill too few of the bins") from error
    return Histogram(x, counts, response, f, basis)


def _natural_splines(x: Vector, df: int) -> Matrix:
    """Return 1, x and the truncated cubics that are linear beyond df + 1 knots at quantiles of x."""
    knots = sorted_quantiles(x, np.arange(df) / df)
    cubics = np.maximum(x[:, None] - knots, 0) ** 3 / (x[-1] - knots)
    return np.column_stack((np.ones_like(x), x, cubics[:, :-1] - cubics[:, -1:]))
