"""Wilcoxon's signed-rank and rank-sum tests, and Hodges and Lehmann's estimates."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from hdda._core.ranks import count_partitions
from hdda._typing import Vector
from hdda.hypotheses.correlation import midranks
from hdda.hypotheses.tails import choose_tail, tail_levels, tail_probability
from hdda.metrics import roc_curve

MAX_EXACT_SIGNED = 1000
MAX_EXACT_PAIRS = 62_500


@dataclass(frozen=True)
class RankSum:
    """A statistic from 0 to ``largest``, symmetric under the null, from one sample or two of these sizes."""

    statistic: float
    largest: int
    variance: float
    has_ties: bool
    sizes: tuple[int, ...]

    def z(self, alternative: str, correct: bool) -> float:
        """The standardised statistic, perhaps with a continuity correction; NaN if all values are tied."""
        excess = self.statistic - self.largest / 2
        if correct:
            excess -= {"two.sided": np.sign(excess), "greater": 1, "less": -1}[alternative] / 2
        if self.variance <= 0:
            return math.copysign(math.inf, excess) if excess else math.nan
        return excess / math.sqrt(self.variance)

    def p_value(self, alternative: str, exact: bool, correct: bool) -> float:
        """From the exact distribution, which needs untied values, or else from the normal one."""
        if not exact:
            return tail_probability(self.z(alternative, correct), alternative)
        count = round(self.statistic)
        return choose_tail(self.cdf[count], self.cdf[self.largest - count], alternative)

    @cached_property
    def cdf(self) -> Vector:
        """The exact chance of each value or less."""
        if len(self.sizes) == 1:
            # 2^-n by way of exp rounds as R's output does, which shows in halfway values such as 0.078125.
            return np.cumsum(_signed_rank_counts(self.sizes[0])) * math.exp(-self.sizes[0] * math.log(2))
        counts = _rank_sum_counts(min(self.sizes), max(self.sizes))
        return np.cumsum(counts) / counts.sum()


def _signed_rank_counts(n: int) -> Vector:
    if n > MAX_EXACT_SIGNED:
        raise ValueError(f"the exact test takes {MAX_EXACT_SIGNED:,} values, not {n:,}: write exact=False")
    counts = np.zeros(n * (n + 1) // 2 + 1)
    counts[0] = 1
    for rank in range(1, n + 1):
        reached = rank * (rank - 1) // 2 + 1
        counts[rank : rank + reached] += counts[:reached].copy()
    return counts


def _rank_sum_counts(m: int, n: int) -> Vector:
    if m * n > MAX_EXACT_PAIRS:
        raise ValueError(f"the exact test takes {MAX_EXACT_PAIRS:,} pairs, not {m} x {n}: write exact=False")
    counts = np.zeros((m + 1, m * n // 2 + 1))
    count_partitions(n, counts)
    return np.concatenate([counts[m], counts[m, : (m * n + 1) // 2][::-1]])


def rank_sum(x: Vector, y: Vector | None) -> RankSum:
    """Mann and Whitney's count for x against y. Without y, the signed-rank sum of the x that are not 0."""
    if y is None:
        x = x[x != 0]
        if len(x) == 0:
            return RankSum(0.0, 0, 0.0, False, (0,))
        tally = roc_curve(x > 0, np.abs(x))
    else:
        tally = roc_curve(np.repeat([True, False], [len(x), len(y)]), np.concatenate([x, y]))
    counts = tally.positives + tally.negatives
    total = float(np.sum(midranks(counts) * tally.positives))
    tied, m = counts[counts > 1].tolist(), len(x)
    ties = sum(count**3 - count for count in tied)
    if y is None:
        variance = (2 * m * (m + 1) * (2 * m + 1) - ties) / 48
        return RankSum(total, m * (m + 1) // 2, variance, bool(tied), (m,))
    n = len(y)
    variance = m * n * ((m + n) ** 3 - (m + n) - ties) / (12 * (m + n) * (m + n - 1))
    return RankSum(total - m * (m + 1) / 2, m * n, variance, bool(tied), (m, n))


@dataclass(frozen=True, eq=False)
class Shift:
    """An estimate of location, its confidence limits, and the level that those reach."""

    estimate: float
    limits: Vector
    conf_level: float


def exact_shift(x: Vector, y: Vector | None, cdf: Vector, alternative: str, conf_level: float) -> Shift:
    """The median and order statistics of the differences, or of one sample's Walsh averages (Bauer 1972)."""
    values = np.sort(
        (np.add.outer(x, x)[np.triu_indices(len(x))] / 2) if y is None else np.subtract.outer(x, y), None
    )
    below, above = tail_levels(conf_level, alternative)
    tail = max(below, above)
    left_out = max(int(np.searchsorted(cdf, tail - 1e-15)), 1) - 1
    limits = np.array([values[left_out] if below else -np.inf, values[-1 - left_out] if above else np.inf])
    if cdf[left_out] > 1.5 * tail:
        alpha = cdf[left_out] * (below + above) / tail
        conf_level = 1 - (
            float(f"{alpha:.2g}") if y is None else alpha
        )  # R reports two digits for one sample.
    return Shift(float(np.median(values)), limits, conf_level)


def approximate_shift(
    x: Vector, y: Vector | None, alternative: str, conf_level: float, correct: bool, tolerance: float
) -> Shift:
    """Find the shifts at which the standardised statistic crosses its critical values, and zero.

    ``tolerance`` is absolute, but shrinks with data whose range is under 1.
    """
    from scipy.optimize import brentq

    low, high = (x.min(), x.max()) if y is None else (x.min() - y.max(), x.max() - y.min())

    def excess(shift: float, target: float = 0.0, corrected: bool = correct) -> float:
        return rank_sum(x - shift, y).z(alternative, corrected) - target

    def crossing(target: float, corrected: bool = correct) -> float:
        if excess(low, target, corrected) <= 0:
            return float(low)
        if excess(high, target, corrected) >= 0:
            return float(high)
        precision = tolerance * min(high - low, 1)
        return float(brentq(excess, low, high, (target, corrected), xtol=precision, maxiter=2000))

    tails, estimate = np.array(tail_levels(conf_level, alternative)), crossing(0, False)
    if y is None:
        # Few values cannot reach the critical ones: double the tails until they do.
        # R's output shows one more doubling for an upper limit alone.
        reach = special.ndtr([-excess(low), excess(high)]) * (2 if alternative == "less" else 1)
        while tails.sum() < 1 and np.any((tails > 0) & (tails < reach)):
            tails *= 2
        if tails.sum() >= 1:
            return Shift(estimate, np.where(tails > 0, np.median(x), [-np.inf, np.inf]), 0.0)
        conf_level = conf_level if tails.sum() < 1.5 * (1 - conf_level) else 1 - tails.sum()
    lower = crossing(-special.ndtri(tails[0])) if tails[0] else -np.inf
    upper = crossing(special.ndtri(tails[1])) if tails[1] else np.inf
    return Shift(estimate, np.array([lower, upper]), conf_level)
