"""Fisher's linear discriminants, the class scores that follow from them, and leaving one row out.

The discriminants are the directions in which the class means lie farthest apart, when the pooled
covariance is made the identity (Venables and Ripley, 2002, section 12.1).
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics, hold_out
from hdda.classification.linear import LinearRule
from hdda.classification.posterior import log_prior

# The Sherman-Morrison downdate divides by 1 - leverage, and loses too many digits below this.
_MIN_DOWNDATE = 1e-6
# Class means that are fewer standard deviations apart than this differ by rounding alone.
_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Discriminants:
    """The r linear discriminants of K classes.

    Attributes
    ----------
    center : (p,) array
        The prior mean, where every discriminant is 0.
    axes : (r, p) array
        Each has variance 1 within classes.
    class_points : (K, r) array
        The class means on the discriminants.
    singular_values : (r,) array
        The ratios of the standard deviations between and within classes, in decreasing order.
    counts : (K,) array
    rank : int
        The rank of the pooled covariance.
    """

    center: Vector
    axes: Matrix
    class_points: Matrix
    singular_values: Vector
    counts: Positions
    rank: int

    def project(self, x: Matrix) -> Matrix:
        """Return the (n, r) discriminants of the rows of ``x``."""
        return self._projection.scores(x) if len(self.axes) else np.empty((len(x), 0))

    def shifted(self, origin: Vector) -> "Discriminants":
        """Return the discriminants for scoring points from which ``origin`` has been taken."""
        return replace(self, class_points=self.class_points - origin)

    def plug_in_scores(self, points: Matrix, prior: Vector, damping: float = 1.0) -> Matrix:
        """Return ``log prior_k - damping D_k^2 / 2`` up to a constant in each row.

        ``D_k`` is the distance from the class mean on the leading discriminants that ``points`` holds.
        """
        means = self.class_points[:, : points.shape[1]]
        intercepts = log_prior(prior) - damping * np.einsum("kr,kr->k", means, means) / 2
        return LinearRule(np.zeros(points.shape[1]), damping * means, intercepts).scores(points)

    def debiased_scores(self, points: Matrix, prior: Vector) -> Matrix:
        """Return MASS's scores in which ``D_k^2`` is scaled to undo the bias of an inverted covariance."""
        df, dimension = self.counts.sum() - len(self.counts), points.shape[1]
        return self.plug_in_scores(points, prior, (df - dimension - 1) / df) - dimension / self.counts

    def predictive_scores(self, points: Matrix, prior: Vector) -> Matrix:
        """Return MASS's scores from the t densities that a vague prior on the parameters leads to."""
        n = self.counts.sum()
        df, shrink = n - len(self.counts), self.counts / (self.counts + 1)
        points = points * np.sqrt(n / df)
        distances = np.column_stack([np.sum((points - mean) ** 2, axis=1) for mean in self.class_points])
        tails = (df + 1) / 2 * np.log1p(distances * shrink / n)
        return log_prior(prior) + len(self.center) / 2 * np.log(shrink) - tails

    @cached_property
    def _projection(self) -> LinearRule:
        return LinearRule(self.center, self.axes, np.zeros(len(self.axes)))


def fit_discriminants(
    training: ClassStatistics, prior: Vector, tolerance: float, unbiased: bool
) -> Discriminants:
    """Find the discriminants, in O(np min(n, p)) time.

    Parameters
    ----------
    training : ClassStatistics
    prior : (K,) array
        The weights of the class means.
    tolerance : float
        A combination of standardised features whose standard deviation within classes is below this is
        left out, and so is a discriminant whose singular value is below this share of the first.
    unbiased : bool
        Divide the sums of squares by ``n - K`` and ``K - 1``, and not by ``n`` and ``K``.

    Returns
    -------
    Discriminants
    """
    residuals = training.residuals()
    sphering = _sphering(training, tolerance, unbiased) * np.sqrt(_divisor(training, unbiased))
    center, centred_means = training.centred_means(prior)
    means = residuals.spectrum.coordinates(centred_means / residuals.scale) * sphering
    rank = int(np.count_nonzero(sphering))
    between_df = training.n_classes - 1 if unbiased else training.n_classes
    weights = np.sqrt(training.n_samples * prior / max(between_df, 1))
    _, singular_values, rotation = np.linalg.svd(weights[:, None] * means, full_matrices=False)
    cutoff = max(tolerance * singular_values.max(initial=0), _ROUNDING * np.sqrt(training.n_samples))
    kept = min(np.count_nonzero(singular_values > cutoff), len(prior) - 1)
    rotation = rotation[:kept]
    axes = residuals.spectrum.combine(rotation * sphering) / residuals.scale
    return Discriminants(center, axes, means @ rotation.T, singular_values[:kept], training.counts, rank)


def leave_one_out_scores(
    training: ClassStatistics, prior: Vector, tolerance: float, unbiased: bool
) -> Matrix:
    """Score each row by the plug-in rule of the other rows, with the same prior.

    In coordinates where the within-class sums of squares are the identity, let row i of class c have the
    residual u, and ``a = n_c / (n_c - 1)``. Without the row, the sums are ``I - a uu'`` and the mean of c
    moves to ``a u`` from it, so the squared length of any v is ``|v|^2 + a (u'v)^2 / (1 - a |u|^2)``.
    Where the row alone spans a direction, or the class means differ in a direction without variance, that
    does not hold and the rule is fitted again. When p > n, every row is refitted.
    """
    with single_blas_thread(training.n_samples * training.n_features**2):
        scores = _updated_scores(training, prior, tolerance, unbiased)
    for row in np.argwhere(np.isnan(scores[:, 0])):
        rest, present = hold_out(training.x, training.labels, row)
        weights = prior[present] / (prior[present].sum() or 1)
        found = fit_discriminants(rest, weights, tolerance, unbiased)
        scores[row] = -np.inf
        scores[row, present] = found.plug_in_scores(found.project(training.copy_rows(row)), weights)
    return scores


def _updated_scores(training: ClassStatistics, prior: Vector, tolerance: float, unbiased: bool) -> Matrix:
    """The scores of `leave_one_out_scores` where its formula holds, and NaN elsewhere."""
    residuals, sphering = training.residuals(), _sphering(training, tolerance, unbiased)
    scores = np.full((training.n_samples, training.n_classes), np.nan)
    if residuals.spectrum.through is not None:
        return scores
    offsets = residuals.spectrum.coordinates(training.centred_means(prior)[1] / residuals.scale)
    if np.abs(offsets[:, sphering == 0]).max(initial=0) > np.sqrt(tolerance):
        return scores
    means = offsets * sphering
    between = np.array([np.sum((means - mean) ** 2, axis=1) for mean in means])
    whitening = residuals.spectrum.vectors * sphering * np.sqrt(training.degrees_of_freedom)
    size_ratios = training.counts / np.where(training.counts > 1, training.counts - 1, np.nan)
    for rows, _, block in residuals.blocks():
        labels = training.labels[rows]
        distances = _distances_without(block @ whitening, labels, size_ratios[labels], means, between)
        scores[rows] = log_prior(prior) - (_divisor(training, unbiased) - 1) / 2 * distances
    return scores


def _distances_without(u: Matrix, labels: Positions, a: Vector, means: Matrix, between: Matrix) -> Matrix:
    """Each row's squared distances from the class means once it is left out, by Sherman-Morrison."""
    own = np.arange(len(u)), labels
    leverage = np.einsum("ij,ij->i", u, u)
    denominator = 1 - a * leverage
    projections = u @ means.T
    projections = projections[own][:, None] - projections
    lengths = leverage[:, None] + 2 * projections + between[labels]
    projections += leverage[:, None]
    lengths[own], projections[own] = a**2 * leverage, a * leverage
    return (
        lengths + (a / np.where(denominator > _MIN_DOWNDATE, denominator, np.nan))[:, None] * projections**2
    )


def _sphering(training: ClassStatistics, tolerance: float, unbiased: bool) -> Vector:
    """The factor that scales each principal axis to a within-class sum of squares of 1; 0 drops it."""
    values = training.residuals().spectrum.values
    kept = values * (training.n_samples - 1) / _divisor(training, unbiased) > tolerance**2
    return kept / np.sqrt(np.where(kept, values, 1) * training.degrees_of_freedom)


def _divisor(training: ClassStatistics, unbiased: bool) -> int:
    return training.degrees_of_freedom if unbiased else training.n_samples
