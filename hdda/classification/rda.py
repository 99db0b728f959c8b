"""Shrunken-centroids regularised discriminant analysis (Guo, Hastie and Tibshirani, 2007).

With the pooled covariance ``C = W'W / n``, let ``Sigma = alpha C + (1 - alpha) T``, where ``T``
is the identity or the diagonal of ``C``. Class k has the coefficients
``b_k = soft(Sigma^-1 (m_k - m), delta)`` and the score
``b_k'(x - m) - b_k' Sigma b_k / 2 + log prior_k``. One spectrum of ``C`` serves every alpha.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Array, Mask, Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance.classical import ridge
from hdda.classification.covariance.woodbury import solve_each
from hdda.classification.linear import LinearRule
from hdda.classification.posterior import best_class, log_prior, softmax
from hdda.classification.tuning import best_candidate

_TUNED_ALPHAS = np.array([0, 0.25, 0.5, 0.75, 0.9, 0.99])
_TUNED_SIZES = 8


@dataclass(frozen=True, eq=False)
class RidgePath:
    """The coefficients before thresholding, for A values of alpha, and what to threshold them by.

    Attributes
    ----------
    center : (p,) array
        The grand mean ``m``.
    coefficients : (A, K, p) array
        In multiples of ``units``, as the thresholds are.
    units : (p,) array or None
        None if they are in the units of the data.
    deltas : (A, D) array
    """

    center: Vector
    coefficients: Array
    units: Vector | None
    deltas: Matrix

    @property
    def kept(self) -> Mask:
        """Whether each feature has a coefficient left, with shape (A, D, p)."""
        return np.asarray(self.max_magnitudes[:, None, :] > self.deltas[:, :, None])

    @property
    def sizes(self) -> Positions:
        """How many features have a coefficient left, with shape (A, D)."""
        pairs = zip(self.max_magnitudes, self.deltas, strict=True)
        return np.array([[np.count_nonzero(row > delta) for delta in deltas] for row, deltas in pairs])

    @property
    def max_magnitudes(self) -> Matrix:
        """Each feature's largest coefficient, with shape (A, p)."""
        return np.maximum(self.coefficients.max(axis=1), -self.coefficients.min(axis=1))

    def shrunken(self, a: int) -> tuple[Positions, Array]:
        """Return the deltas that leave some feature at alpha number ``a``, and their ``b``."""
        raw = self.coefficients[a]
        active = np.flatnonzero(self.deltas[a] < max(raw.max(), -raw.min()))
        out = np.empty((len(active), *raw.shape))
        for b, delta in zip(out, self.deltas[a, active], strict=True):
            np.subtract(raw, raw.clip(-delta, delta, out=b), out=b)
        if self.units is not None:
            out *= self.units
        return active, out


@dataclass(frozen=True, eq=False)
class RdaGrid:
    """The rule at every pair of alpha and delta.

    Attributes
    ----------
    path : RidgePath
    quadratic : (A, D, K) array
        ``b_k' Sigma b_k / 2``.
    fitted : (A, D, n) array
        The classes that the rules give to the training rows.
    """

    path: RidgePath
    quadratic: Array
    fitted: Positions

    def take(self, alphas: Positions, deltas: Positions) -> "RdaGrid":
        """Return the rules at some of the positions along each side of the grid."""
        cells = np.ix_(alphas, deltas)
        path = replace(self.path, coefficients=self.path.coefficients[alphas], deltas=self.path.deltas[cells])
        return RdaGrid(path, self.quadratic[cells], self.fitted[cells])

    def rules(self, prior: Vector) -> Iterator[LinearRule]:
        """Yield each rule on its own, delta changing faster."""
        for a, quadratic in enumerate(self.quadratic):
            active, b = self.path.shrunken(a)
            weights, zeros = dict(zip(active, b, strict=True)), np.zeros(b.shape[1:])
            for d, intercepts in enumerate(log_prior(prior) - quadratic):
                yield LinearRule(self.path.center, weights.get(np.intp(d), zeros), intercepts)

    def scores(self, x: Matrix, prior: Vector) -> Iterator[Array]:
        """Yield the scores of the rows of ``x`` at each alpha, with shape (D, n, K)."""
        centered = x - self.path.center
        for a, quadratic in enumerate(self.quadratic):
            active, b = self.path.shrunken(a)
            linear = b.reshape(-1, b.shape[2]) @ centered.T
            yield _scores(linear.reshape(*b.shape[:2], len(x)), active, quadratic, prior)

    def classify(self, x: Matrix, prior: Vector) -> Positions:
        """Return the classes of the rows of ``x``, with shape (A, D, n)."""
        return np.array([best_class(scores) for scores in self.scores(x, prior)])

    def posterior(self, x: Matrix, prior: Vector) -> Array:
        """Return the class probabilities of the rows of ``x``, with shape (A, D, n, K)."""
        return np.array([softmax(scores) for scores in self.scores(x, prior)])


def fit_rda_grid(
    training: ClassStatistics,
    alphas: Vector,
    deltas: Vector | Matrix,
    prior: Vector,
    *,
    correlation: bool = False,
    scale_free: bool = False,
) -> RdaGrid:
    """Fit the rule at every alpha and delta, in O(np (n + ADK)) time.

    Parameters
    ----------
    training : ClassStatistics
    alphas : (A,) array
    deltas : (D,) or (A, D) array
    prior : (K,) array
    correlation : bool
        Whether ``T`` is the diagonal of ``C``, and not the identity.
    scale_free : bool
        Whether to threshold the coefficients of the standardised features.

    Returns
    -------
    RdaGrid
    """
    covariances = [ridge(training, alpha, correlation) for alpha in alphas]
    center, centred_means = training.centred_means(training.proportions)
    (coefficients,) = solve_each(covariances, centred_means)
    if scale_free:
        coefficients *= training.deviations
    deltas = np.broadcast_to(deltas, (len(alphas), deltas.shape[-1]))
    path = RidgePath(center, coefficients, 1 / training.deviations if scale_free else None, deltas)

    residuals = training.residuals(correlation)
    n, df = training.n_samples, training.degrees_of_freedom
    quadratic = np.zeros((*deltas.shape, training.n_classes))
    fitted = np.empty((*deltas.shape, n), dtype=np.intp)
    for a, (alpha, covariance) in enumerate(zip(alphas, covariances, strict=True)):
        active, b = path.shrunken(a)
        shape, rows = b.shape[:2], b.reshape(-1, training.n_features)
        between = rows @ centred_means.T
        rows *= residuals.scale
        within = residuals.project(rows) * np.sqrt(df)
        quadratic_form = alpha / n * np.einsum("ri,ri->r", within, within)
        quadratic_form += covariance.floor * np.einsum("rj,rj->r", rows, rows)
        quadratic[a, active] = quadratic_form.reshape(shape) / 2
        linear = (within + between[:, training.labels]).reshape(*shape, n)
        fitted[a] = best_class(_scores(linear, active, quadratic[a], prior))
        del b, rows  # or two alphas' coefficients would be held at once
    return RdaGrid(path, quadratic, fitted)


def fit_rda(training: ClassStatistics, rng: np.random.Generator) -> LinearRule:
    """Fit the rule to standardised features, with alpha and delta chosen by cross-validation.

    At each alpha the thresholds keep from all the features down to two, in equal ratios. The
    pair with the fewest errors wins, and the Brier score breaks ties.

    Parameters
    ----------
    training : ClassStatistics
    rng : numpy.random.Generator
        Assigns the rows to folds.

    Returns
    -------
    LinearRule
    """

    def rules(part: ClassStatistics, alphas: Vector, deltas: Matrix) -> Iterator[LinearRule]:
        return _scale_free_grid(part, alphas, deltas).rules(training.proportions)

    n, p = training.n_samples, training.n_features
    with single_blas_thread(n * p * min(n, p)):
        deltas = _thresholds(training)
        best = best_candidate(training, lambda part: rules(part, _TUNED_ALPHAS, deltas), rng)
        a, d = divmod(best, deltas.shape[1])
        rule = next(rules(training, _TUNED_ALPHAS[[a]], deltas[a, [d]]))
    features = np.flatnonzero(rule.weights.any(axis=0))
    return LinearRule(rule.center[features], rule.weights[:, features], rule.intercepts, features)


def _scale_free_grid(training: ClassStatistics, alphas: Vector, deltas: Matrix) -> RdaGrid:
    return fit_rda_grid(training, alphas, deltas, training.proportions, correlation=True, scale_free=True)


def _thresholds(training: ClassStatistics) -> Matrix:
    """Return, for each alpha, the deltas that keep from all the features down to two."""
    p = training.n_features
    max_magnitudes = _scale_free_grid(training, _TUNED_ALPHAS, np.empty((1, 0))).path.max_magnitudes
    sizes = np.unique(np.geomspace(p, min(p, 2), _TUNED_SIZES).round().astype(int))[::-1]
    return np.pad(np.sort(max_magnitudes, axis=1), ((0, 0), (1, 0)))[:, p - sizes]


def _scores(linear: Array, active: Positions, quadratic: Matrix, prior: Vector) -> Array:
    """Complete ``b_k'(x - m)``, given as (active deltas, K, n), to scores of shape (D, n, K)."""
    intercepts = log_prior(prior) - quadratic
    out: Array = np.repeat(intercepts[:, None, :], linear.shape[2], axis=1)
    out[active] += linear.transpose(0, 2, 1)
    return out
