"""Pearson's, Spearman's and Kendall's correlations, and their distributions under independence."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy import special

from hdda._core.ranks import count_inversions
from hdda._typing import Positions, Vector
from hdda.hypotheses.tails import choose_tail, tail_levels
from hdda.metrics import dense_ranks

MAX_EXACT_KENDALL = 1000
MAX_SERIES_SPEARMAN = 1290
_MAX_EXACT_SPEARMAN = 9
_BLOCK = 1 << 14  # Deviations stay in the cache.
# The Edgeworth series of Best and Roberts (1975), as a least-squares fit to R's p-values reveals it.
# Rows are for 1/n, 1/n^2 and 1/n^3; columns for z, z^3, ..., z^11.
_EDGEWORTH = np.array(
    [
        [0.2274, -0.0758, 0, 0, 0, 0],
        [0.2531, 0.1033, -0.0879, 0.0072, 0, 0],
        [0.1745, 0.3932, -0.0151, -0.0831, 0.0131, -0.00046],
    ]
)


def pearson(x: Vector, y: Vector) -> float:
    """The correlation of two vectors, neither of them constant."""
    x_mean, y_mean, sums = x.mean(), y.mean(), np.zeros(3)
    for start in range(0, len(x), _BLOCK):
        u, v = x[start : start + _BLOCK] - x_mean, y[start : start + _BLOCK] - y_mean
        sums += np.einsum("i,i", u, v), np.einsum("i,i", u, u), np.einsum("i,i", v, v)
    return float(np.clip(sums[0] / sums[1] * math.sqrt(sums[1] / sums[2]), -1, 1))


def t_statistic(r: float, n: int) -> float:
    """Student's t of a correlation, on n - 2 degrees of freedom."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(r * math.sqrt(n - 2) / np.sqrt(1 - r * r))


def fisher_interval(r: float, n: int, conf_level: float, alternative: str) -> Vector:
    """Confidence limits from the normal approximation to atanh(r)."""
    reach = special.ndtri(tail_levels(conf_level, alternative)) * [1, -1] / math.sqrt(n - 3)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.isinf(reach), np.sign(reach), np.tanh(np.arctanh(r) + reach))


@dataclass(frozen=True, eq=False)
class Ranks:
    """Each value's place among the distinct values, and how often each of those occurs."""

    dense: Positions
    counts: Positions

    @classmethod
    def of(cls, values: Vector) -> "Ranks":
        """Rank values, none of them NaN."""
        dense = dense_ranks(values)[1]
        return cls(dense, np.bincount(dense))

    @property
    def has_ties(self) -> bool:
        """Whether any value is repeated."""
        return len(self.counts) < len(self.dense)

    def averaged(self) -> Vector:
        """The midrank of each value."""
        return midranks(self.counts).take(self.dense)


def midranks(counts: Positions) -> Vector:
    """The mean rank, from 1, of each run of tied values."""
    return np.cumsum(counts) - (counts - 1) / 2


def spearman_p_value(squares: int, n: int, alternative: str) -> float:
    """The p-value of a sum of squared differences of ranks without ties. A low sum is a high correlation."""
    mirrored = (n**3 - n) // 3 - squares
    return choose_tail(_spearman_tail(squares, n), _spearman_tail(mirrored, n), alternative)


def _spearman_tail(squares: int, n: int) -> float:
    """The chance of so large a sum."""
    if squares <= 0:
        return 1.0
    if n <= _MAX_EXACT_SPEARMAN:
        return float(_spearman_counts(n)[squares:].sum() / math.factorial(n))
    z = (6 * (squares - 1) / (n**3 - n) - 1) * math.sqrt(n - 1)
    series = float(n) ** -np.arange(1, 4) @ _EDGEWORTH @ z ** np.arange(1, 12, 2)
    return float(special.ndtr(-z) + series * math.exp(-z * z / 2))


@cache
def _spearman_counts(n: int) -> Vector:
    """How many permutations have each sum, built up over the sets of ranks that fill the first places."""
    width, sets = (n**3 - n) // 3 + 1, np.arange(1 << n)
    members = sets[:, None] >> np.arange(n) & 1
    counts = np.zeros((len(sets), width))
    counts[0, 0] = 1
    for place in range(n):
        layer = sets[members.sum(axis=1) == place]
        for rank in range(n):
            free, square = layer[members[layer, rank] == 0], (place - rank) ** 2
            counts[free | 1 << rank, square:] += counts[free, : width - square]
    return np.array(counts[-1])


@dataclass(frozen=True)
class Kendall:
    """Tau-b; the concordant pairs; their excess over the discordant ones, and its variance under the null."""

    tau: float
    concordant: int
    score: int
    variance: float


def kendall(x: Ranks, y: Ranks) -> Kendall:
    """Count the discordant pairs as the inversions of y in the order of x (Knight 1966), in O(n log n)."""
    n, width = len(x.dense), len(y.counts)
    cells = np.sort(x.dense.astype(np.int64) * width + y.dense)
    discordant = count_inversions(cells % width, np.zeros(width + 1, np.int32))
    runs = np.diff(np.flatnonzero(np.diff(cells, prepend=-1, append=-1)))
    pairs, x_tied, y_tied, both_tied = n * (n - 1) // 2, *map(_tied_pairs, (x.counts, y.counts, runs))
    concordant = pairs - x_tied - y_tied + both_tied - discordant
    t, u = (counts[counts > 1].astype(float) for counts in (x.counts, y.counts))
    variance = (n * (n - 1.0) * (2 * n + 5) - sum(np.sum(k * (k - 1) * (2 * k + 5)) for k in (t, u))) / 18
    variance += x_tied * y_tied / pairs
    if n > 2:
        variance += math.prod(np.sum(k * (k - 1) * (k - 2)) for k in (t, u)) / (9.0 * n * (n - 1) * (n - 2))
    score = concordant - discordant
    return Kendall(score / math.sqrt((pairs - x_tied) * (pairs - y_tied)), concordant, score, float(variance))


def _tied_pairs(counts: Positions) -> int:
    return int(np.sum(counts * (counts - 1) // 2))


def kendall_p_value(concordant: int, n: int, alternative: str) -> float:
    """The exact p-value without ties: the count is a sum of uniform counts below 2, 3, ..., n."""
    if n > MAX_EXACT_KENDALL:
        raise ValueError(f"the exact test takes {MAX_EXACT_KENDALL:,} pairs, not {n:,}: write exact=False")
    nearer = min(concordant, n * (n - 1) // 2 - concordant)
    chances = np.zeros(nearer + 1)
    chances[0] = 1
    for k in range(2, n + 1):
        sums = np.cumsum(chances)
        chances = np.concatenate([sums[:k], sums[k:] - sums[:-k]]) / k
    tails = chances.sum(), 1 - chances[:-1].sum()
    return choose_tail(*(tails if nearer == concordant else tails[::-1]), alternative)
