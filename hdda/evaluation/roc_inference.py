"""The uncertainty of ROC curves: the bootstrap, DeLong's comparison, and the binormal fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from hdda._core.roc import tally_draws
from hdda._typing import Array, Mask, Positions, Vector
from hdda.metrics import RocCurve, dense_ranks, placements
from hdda.rng import bootstrap_positions

_DRAWS_AT_ONCE = 1 << 17  # The draws and their counts then stay in the cache.


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """Each row's truth and score. High scores speak for the positive class."""

    positive: Mask
    scores: Vector


@dataclass(frozen=True, eq=False)
class BinormalCurve(RocCurve):
    """Points of a fitted curve, which have no scores. Its area is that of the model, not of the polygon."""

    model_area: float

    @property
    def area(self) -> float:
        return self.model_area


def bootstrap_curves(
    statistic: Callable[[RocCurve], Any],
    samples: Sequence[ScoredRows],
    replicates: int,
    *,
    stratified: bool = True,
    paired: bool = False,
    keep_scores: bool = False,
) -> list[Array]:
    """For each sample, the ``statistic`` of the curves of its resamples, which lie along the last axis.

    A replicate draws from R's stream for each sample in turn, or once for all if they are ``paired``; if
    ``stratified``, the negatives and then the positives. The scores are ranked once, and a resample's curve
    is a tally of ranks. Unless ``keep_scores``, cuts on a straight part of the curve are left out.
    """
    cells = [_cells(sample, stratified, keep_scores) for sample in samples]
    strata = [_strata(sample.positive, stratified) for sample in samples]
    sizes = strata[0] if paired else [size for each in strata for size in each]
    step = max(_DRAWS_AT_ONCE // sum(sizes), 1)
    results: list[list[Array]] = [[] for _ in samples]
    for done in range(0, replicates, step):
        draws, start = bootstrap_positions(sizes, min(step, replicates - done)), 0
        for (scores, by_stratum), result in zip(cells, results, strict=True):
            result.append(np.asarray(statistic(_tallied_curves(scores, by_stratum, draws[:, start:]))))
            start += 0 if paired else sum(map(len, by_stratum))
    return [np.concatenate(result, axis=-1) for result in results]


def paired_area_variance(first: ScoredRows, second: ScoredRows) -> float:
    """DeLong's variance of the difference between two areas on the same rows."""
    gaps = placements(first.positive, first.scores) - placements(second.positive, second.scores)
    classes = gaps[first.positive], gaps[~first.positive]
    return sum(float(part.var(ddof=1)) / len(part) if len(part) > 1 else np.nan for part in classes)


def binormal_curve(curve: RocCurve, n_points: int) -> BinormalCurve:
    """The straight line through the curve's normal quantiles, at equally spaced sensitivities."""
    x, y = ndtri(curve.sensitivity), ndtri(curve.specificity)
    inside = np.isfinite(x) & np.isfinite(y)
    if len(np.unique(x[inside])) < 2 or len(np.unique(y[inside])) < 2:
        raise ValueError("the ROC curve has too few points away from its edges to be smoothed")
    slope, intercept = np.polyfit(x[inside], y[inside], 1)
    sensitivity = np.linspace(1, 0, n_points)
    specificity = ndtr(intercept + slope * ndtri(sensitivity))
    positives, negatives = (
        -np.diff(sensitivity, prepend=1, append=0),
        np.diff(specificity, prepend=0, append=1),
    )
    area = float(ndtr(intercept / np.hypot(1, slope)))
    return BinormalCurve(np.full(len(positives), np.nan), positives, negatives, area)


def _strata(positive: Mask, stratified: bool) -> list[int]:
    n_positive = int(np.count_nonzero(positive))
    return [len(positive) - n_positive, n_positive] if stratified else [len(positive)]


def _cells(sample: ScoredRows, stratified: bool, keep_scores: bool) -> tuple[Vector, list[Positions]]:
    """The scores of the curve, and by stratum each row's cell in a table of classes by those scores."""
    scores, ranks = dense_ranks(sample.scores)
    if not keep_scores:
        has = np.zeros((2, len(scores)), dtype=bool)
        has[sample.positive.astype(np.intp), ranks] = True
        is_corner = np.append(True, has[:, 1:].all(axis=0) | (has[:, 1:] != has[:, :-1]).any(axis=0))
        scores, ranks = scores[is_corner], (np.cumsum(is_corner) - 1)[ranks]
    cells = ranks + len(scores) * sample.positive
    return scores, [cells[~sample.positive], cells[sample.positive]] if stratified else [cells]


def _tallied_curves(scores: Vector, by_stratum: list[Positions], draws: Positions) -> RocCurve:
    counts, start = np.zeros((len(draws), 2 * len(scores)), dtype=np.int64), 0
    for cells in by_stratum:
        tally_draws(cells, draws[:, start : start + len(cells)], counts)
        start += len(cells)
    negatives, positives = np.split(counts.T, 2)
    return RocCurve(scores, positives, negatives)
