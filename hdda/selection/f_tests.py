"""One test of equal class means for each feature, and p-values under Efron's empirical null."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from hdda._typing import Matrix, Positions, Vector
from hdda.selection.efron_nulls import fit_central_null, fit_truncated_normal
from hdda.selection.empirical_null import NullFitError
from hdda.selection.histogram import N_BREAKS, fit_histogram
from hdda.selection.order_statistics import stable_order


@dataclass(frozen=True, eq=False)
class FTests:
    """F statistics on ``numerator`` and ``denominator`` degrees of freedom.

    ``order`` lists the features from the most significant, and the other vectors follow it.
    """

    order: Positions
    statistics: Vector
    numerator: int
    denominator: int | Vector

    @cached_property
    def pvalues(self) -> Vector:
        """The p-values, which increase."""
        return _f_tail(self.statistics, self.numerator, self.denominator)


def pooled_f_tests(sizes: Positions, centred_means: Matrix, deviations: Vector) -> FTests:
    """Rank by one-way analysis of variance; with two classes, F is the pooled t squared.

    ``centred_means`` holds the class means less the grand mean, and ``deviations`` the pooled
    standard deviations.
    """
    n_classes = len(sizes)
    weights = sizes / (n_classes - 1)
    statistics = np.einsum("k,kj->j", weights, np.square(centred_means / deviations))
    order = stable_order(-statistics)
    return FTests(order, statistics[order], n_classes - 1, max(int(sizes.sum()) - n_classes, 1))


def welch_tests(sizes: Positions, differences: Vector, variances: Matrix) -> FTests:
    """Rank by Welch's test of two means, given positive variances for at least one class.

    The degrees of freedom are rounded.
    """
    errors = variances / sizes[:, None]
    total = errors.sum(axis=0)
    degrees = np.rint(1 / np.einsum("k,kj->j", 1 / (sizes - 1), np.square(errors / total)))
    statistics = np.square(differences) / total
    order = np.lexsort((-statistics, _f_tail(statistics, 1, degrees)))
    return FTests(order, statistics[order], 1, degrees[order])


def recalibrate(ascending: Vector, n_tested: int) -> Vector:
    """Return p-values under the normal null that Efron's (2004) method fits to their z-scores.

    The first ``n_tested`` enter the fit. If the z-scores have no normal centre, the p-values are
    returned as they are.
    """
    z = special.ndtri(ascending)
    tested = z[:n_tested]
    try:
        null = fit_truncated_normal(tested)
        fit_central_null(fit_histogram(tested, np.linspace(tested[0], tested[-1], N_BREAKS)), tested)
    except NullFitError:
        return ascending
    return np.asarray(special.ndtr((z - null.delta) / null.sigma))


def _f_tail(statistics: Vector, numerator: int, denominator: int | Vector) -> Vector:
    return np.asarray(special.fdtrc(numerator, denominator, statistics))
