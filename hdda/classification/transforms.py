"""Monotone transforms that bring skewed features, such as raw counts, near to normal."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from hdda._core.normal_scores import find_knots, interpolate
from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics, shared
from hdda.classification.linear import LinearRule

TransformName = Literal["normal", "counts"]
TRANSFORMS: dict[TransformName, str] = {
    "normal": "normal scores",
    "counts": "normal scores of the shares of each row's total",
}
# Even, so that the knots are symmetric and a feature's sign does not matter.
N_KNOTS = 8
_BLOCK_ENTRIES = 2**17
# Normality is judged on this many of the features that separate the classes best, and this many rows.
MAX_TESTED_FEATURES, MAX_TESTED_ROWS = 1000, 2000
# Jarque and Bera's statistic has a mean of at most 2 for normal data.
MAX_NORMAL_JARQUE_BERA = 4.0
# Fewer columns of whole numbers than this are more likely measurements than the parts of one total.
MIN_COUNTED_FEATURES = 50
# A coefficient of variation. Dividing by totals that are nearly equal would only break ties at random.
MIN_VARIATION_OF_TOTALS = 0.2


@dataclass(frozen=True, eq=False)
class NormalScores:
    """Van der Waerden's scores ``ndtri(rank / (n + 1))``, interpolated between a few quantiles.

    Attributes
    ----------
    name : {"normal", "counts"}
        For ``"counts"``, each row is first divided by its total, the library size.
    knots, scores : (N_KNOTS, p) arrays
        Quantiles of each feature, and their normal scores. Beyond the outer ones the score is constant.
    """

    name: TransformName
    knots: Matrix
    scores: Matrix

    def apply(self, x: Matrix) -> Matrix:
        """Return the transformed features. Each row's depend on that row alone."""
        return self._interpolate(_divide_by_totals(np.array(x, dtype=np.float64, order="C"), self.name))

    def _interpolate(self, x: Matrix) -> Matrix:
        interpolate(x, self.knots, self._slopes, self.scores[0])
        return x

    @cached_property
    def _slopes(self) -> Matrix:
        widths = np.diff(self.knots, axis=0)
        # Equal knots have equal scores. The floor also keeps the slope between subnormal numbers finite.
        return np.diff(self.scores, axis=0) / np.maximum(widths, 1e-300)


@dataclass(frozen=True, eq=False)
class TransformedRule:
    """A rule that is linear in the transformed features, or without a transform in the raw ones."""

    transform: NormalScores | None
    linear: LinearRule

    def scores(self, x: Matrix) -> Matrix:
        """Score each row for each class, transforming a few rows at a time."""
        if self.transform is None:
            return self.linear.scores(x)
        out = np.empty((len(x), len(self.linear.weights)))
        step = max(_BLOCK_ENTRIES // x.shape[1], 2 * N_KNOTS)
        for start in range(0, len(x), step):
            out[start : start + step] = self.linear.scores(self.transform.apply(x[start : start + step]))
        return out


def plausible_transforms(training: ClassStatistics) -> list[TransformName]:
    """Return the transforms worth trying: none if the features are normal within classes."""
    centred = training.centred_means(training.proportions)[1] / training.deviations
    between_ss = np.einsum("k,kj,kj->j", training.counts, centred, centred)
    n_tested = min(MAX_TESTED_FEATURES, training.n_features)
    columns = np.sort(np.argpartition(-between_ss, n_tested - 1)[:n_tested])
    rows = np.linspace(0, training.n_samples - 1, min(training.n_samples, MAX_TESTED_ROWS)).astype(np.intp)
    x = training.copy_block(rows, columns)
    # A monotone transform only rescales a feature with two values.
    changeable = ((x > x.min(axis=0)) & (x < x.max(axis=0))).any(axis=0)
    residuals = (x - training.means[:, columns][training.labels[rows]]) / training.deviations[columns]
    if not changeable.any() or _jarque_bera(residuals)[changeable].mean() <= MAX_NORMAL_JARQUE_BERA:
        return []
    return (
        ["normal", "counts"] if (x == np.floor(x)).all() and _have_library_sizes(training.x) else ["normal"]
    )


def _have_library_sizes(x: Matrix) -> bool:
    """Whether whole numbers may be counts whose totals differ enough to matter."""
    totals = x.sum(axis=1)
    varied = totals.std() > MIN_VARIATION_OF_TOTALS * totals.mean()
    return bool(x.shape[1] >= MIN_COUNTED_FEATURES and varied and x.min() >= 0)


def _jarque_bera(residuals: Matrix) -> Vector:
    """``n (skewness^2 + excess kurtosis^2 / 4) / 6`` for each column."""
    residuals = residuals - residuals.mean(axis=0)
    squares = residuals**2
    variances = np.maximum(squares.mean(axis=0), 1e-100)
    skewness = np.mean(squares * residuals, axis=0) / variances**1.5
    excess = np.mean(squares**2, axis=0) / variances**2 - 3
    return np.asarray(len(residuals) * (skewness**2 + excess**2 / 4) / 6)


def transformed(
    training: ClassStatistics, name: TransformName | None
) -> tuple[ClassStatistics, NormalScores | None]:
    """Learn a transform from the training rows, without their classes; return them transformed, and it."""
    return (training, None) if name is None else _learn(training, name)


@shared
def _learn(training: ClassStatistics, name: TransformName) -> tuple[ClassStatistics, NormalScores]:
    n, p = training.n_samples, training.n_features
    x = np.ascontiguousarray(training.copy_rows(np.arange(n)))
    if name == "counts" and x.min() < 0:
        column = np.flatnonzero(x.min(axis=0) < 0)[0]
        raise ValueError(
            f"transform='counts' needs counts, but feature {column} (counting from 0) is negative"
        )
    x = _divide_by_totals(x, name)
    knots, rank_sums = np.empty((N_KNOTS, p)), np.empty((N_KNOTS, p), dtype=np.intp)
    places, scratch = _knot_places(n), np.empty(n + 1, dtype=np.intp)
    step = max(_BLOCK_ENTRIES // n, 8)
    for start in range(0, p, step):
        block = slice(start, start + step)
        ascending = x[:, block].T.copy()
        ascending.sort()
        find_knots(ascending, places, scratch, knots[:, block], rank_sums[:, block])
    # Tied values share their mean rank, which is (rank_sum + 1) / 2.
    score_of_rank_sum = ndtri(np.arange(1, 2 * n + 1) / (2 * n + 2))
    transform = NormalScores(name, knots, score_of_rank_sum[rank_sums])
    features = transform._interpolate(x)
    return ClassStatistics(features, training.labels, training.n_classes, training.groups), transform


def _divide_by_totals(x: Matrix, name: TransformName) -> Matrix:
    """Turn counts into shares of their row's total, in place. An empty row stays zero."""
    if name == "counts":
        totals = x.sum(axis=1, keepdims=True)
        x /= np.where(totals == 0, 1, totals)
    return x


def _knot_places(n: int) -> Positions:
    """For each number of distinct values up to n, the places of the knots among them.

    They run from the least value to the greatest, evenly on the normal scale. Counting distinct values
    spends no more than one knot on the zeros of a sparse feature.
    """
    distinct = np.maximum(np.arange(n + 1), 1)[:, None]
    z = ndtri(0.5 / distinct) * np.linspace(1, -1, N_KNOTS)[: N_KNOTS // 2]
    lower = (ndtr(z) * distinct).astype(np.intp)
    return np.hstack([lower, distinct - 1 - lower[:, ::-1]])
