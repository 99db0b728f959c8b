"""Shrinkage covariances of ranked features, for many weightings at the cost of one Gram matrix."""

from functools import cached_property

import numpy as np

from hdda._core.residuals import add_fourth_powers_by_column
from hdda._core.ridge_system import solve_ridge
from hdda._typing import Array, Matrix, Vector
from hdda.classification.auto.view import NEGLIGIBLE, View
from hdda.classification.covariance.shrinkage import clipped_ratio

# The numbers of features that members may keep, and so the edges of the bands.
SIZES = (1, 3, 10, 30, 100, 300, 1000, 3000)


class Bands:
    """A view's residuals Y, cut into bands of rank.

    For relevances G that are constant within bands, ``Y'GY`` is a weighted sum of the bands' Gram
    matrices, and the sums behind the shrinkage intensity split likewise.
    """

    def __init__(self, view: View) -> None:
        m = len(view.residuals)
        self._view = view
        self._edges = np.array([0, *(size for size in SIZES if size < m), m])
        self._bands = np.split(view.residuals, self._edges[1:-1])
        # Not cached properties: before Python 3.12 those share a lock, which would stall the other folds.
        self._grams: Array | None = None
        self._covariance: Matrix | None = None

    def solve(self, effects: Matrix, relevances: Vector) -> tuple[Matrix, float]:
        """Return ``A^-1 effects`` for ``A = lambda I + (1 - lambda) GYY'``, and ``tr(A^-1 G Sigma)``.

        The m leading features take part, m being an edge, and G holds the mean relevance of each
        one's band. The system solved has order m or, by Woodbury's identity, n. The trace is estimated
        as in generalised cross-validation: the in-sample trace over one minus the mean leverage.
        """
        y, df = self._view.residuals[: len(effects)], self._view.degrees_of_freedom
        m, n = y.shape
        edges = self._edges[self._edges <= m]
        widths = edges[1:] - edges[:-1]
        band_relevances = np.add.reduceat(relevances, edges[:-1]) / widths + np.finfo(float).eps
        g = np.repeat(band_relevances, widths)[:, None]
        gram = self._weighted_gram(band_relevances) if m > n else self._weighted_covariance(np.sqrt(g))
        intensity = self._intensity(gram, band_relevances)
        if intensity > 1 - NEGLIGIBLE:
            return effects, float(np.trace(gram))
        ratio = (1 - intensity) / intensity
        rhs = np.array((effects.T @ y).T if m > n else effects / np.sqrt(g), order="F")
        in_sample_trace = solve_ridge(gram, ratio, rhs) / ratio
        solution = effects - g * (y @ np.multiply(ratio, rhs, order="C")) if m > n else np.sqrt(g) * rhs
        leverage = min(ratio * in_sample_trace / df, 1 - 1 / (df + 1) ** 2)
        return solution / intensity, in_sample_trace / (1 - leverage) / intensity

    def _intensity(self, gram: Matrix, band_relevances: Vector) -> float:
        """Schäfer and Strimmer's (2005) intensity for ``G^1/2 YY' G^1/2``, but at least 1 / n."""
        n = len(self._view.labels)
        sample_squares, fourth_powers, squared_variances = (
            part[: len(band_relevances)] for part in self._sums
        )
        diagonal = float(band_relevances**2 @ squared_variances)
        off_diagonal = float(np.vdot(gram, gram)) - diagonal
        if off_diagonal <= 1e-12 * diagonal:
            return 1.0
        products = float(np.sum((band_relevances @ sample_squares) ** 2) - band_relevances**2 @ fourth_powers)
        return max(clipped_ratio(n * products - off_diagonal, (n - 1) * off_diagonal), 1 / n)

    def _weighted_gram(self, band_relevances: Vector) -> Matrix:
        """``Y'GY`` for the leading bands."""
        # A band's Gram matrix is worth storing only if it has more than a few features.
        n = len(self._view.labels)
        first = np.count_nonzero(self._edges[1:] <= n // 8)
        roots = np.sqrt(np.repeat(band_relevances[:first], np.diff(self._edges[: first + 1])))
        leading = self._view.residuals[: len(roots)] * roots[:, None]
        if self._grams is None:
            self._grams = np.empty((1 + len(self._bands) - first, n, n))
            for band, gram in zip(self._bands[first:], self._grams[1:], strict=True):
                np.dot(band.T, band, out=gram)
        np.dot(leading.T, leading, out=self._grams[0])
        weights = np.append(1, band_relevances[first:])
        return (weights @ self._grams[: len(weights)].reshape(len(weights), -1)).reshape(n, n)

    def _weighted_covariance(self, roots: Matrix) -> Matrix:
        """``G^1/2 YY' G^1/2`` for the leading features, which are no more than the samples."""
        if self._covariance is None:
            rows = self._view.residuals[: self._edges[self._edges <= len(self._view.labels)].max()]
            self._covariance = rows @ rows.T
        out = self._covariance[: len(roots), : len(roots)] * roots
        out *= roots.T
        return out

    @cached_property
    def _sums(self) -> tuple[Matrix, Vector, Vector]:
        """For each band: every sample's sum of squares, all fourth powers, and the squared variances."""
        y, starts = self._view.residuals, self._edges[:-1]
        fourth_powers = np.zeros(len(y))
        add_fourth_powers_by_column(y, np.ones(y.shape[1]), fourth_powers)
        return (
            np.array([np.einsum("ji,ji->i", band, band) for band in self._bands]),
            np.add.reduceat(fourth_powers, starts),
            np.add.reduceat(self._view.variances**2, starts),
        )
