"""Pearson's, Fisher's and McNemar's tests of a table of counts of any size, exact or simulated."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

from hdda import rng
from hdda._core.contingency import advance_network, draw_tables
from hdda._typing import Array, Matrix, Vector

MAX_TOTAL = 10**7
NETWORK_STEPS = 5 * 10**8
_MAX_SLOTS = 1 << 23
_MAX_ROWS = 64
_BATCH = 1 << 16
_PATH = np.dtype([("node", np.int64), ("cost", float), ("mass", float)])
TIE = 1e-7  # Probabilities whose ratio is this near 1 count as equal.

Counts = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Expected:
    """The counts that the null hypothesis expects, and the variances of the deviations from them."""

    counts: Array
    variances: Array

    @classmethod
    def from_margins(cls, observed: Matrix) -> "Expected":
        """Rows and columns are independent."""
        total = observed.sum()
        rows, columns = observed.sum(axis=1), observed.sum(axis=0)
        counts = np.outer(rows, columns) / total
        return cls(counts, counts * np.outer(1 - rows / total, 1 - columns / total))

    @classmethod
    def from_probabilities(cls, observed: Vector, p: Vector) -> "Expected":
        """The cells have known probabilities."""
        return cls(observed.sum() * p, observed.sum() * p * (1 - p))

    def chi_squared(self, observed: Array | Counts, yates: float = 0.0) -> Array:
        """Pearson's statistic of a table, or of each in a stack, with the deviations cut by ``yates``."""
        with np.errstate(divide="ignore", invalid="ignore"):
            gaps = observed - self.counts
            gaps = (np.abs(gaps) - yates if yates else gaps).reshape(-1, self.counts.size)
            sums = np.einsum("ij,ij,j->i", gaps, gaps, 1 / self.counts.ravel())
        return np.asarray(sums if observed.ndim > self.counts.ndim else sums[0])


def log_factorials(total: int) -> Vector:
    """log k! for k up to a table's total."""
    if total > MAX_TOTAL:
        raise ValueError(
            f"an exact or simulated test takes a total count of {MAX_TOTAL:,}, not {total:,}: "
            "use chisq_test without simulate_p_value"
        )
    return np.asarray(special.gammaln(np.arange(1.0, total + 2)))


def random_tables(observed: Counts, replicates: int) -> Iterator[Counts]:
    """Stacks of tables with the same margins, as R's ``r2dtable`` draws them."""
    rows, columns, logs = observed.sum(axis=1), observed.sum(axis=0), log_factorials(int(observed.sum()))
    for size in _batch_sizes(replicates, observed.size):
        tables = np.zeros((size, *observed.shape), np.int64)
        with rng.stream_state() as state:
            draw_tables(state, rows, columns, logs, tables)
        yield tables


def random_counts(total: int, p: Vector, replicates: int) -> Iterator[Counts]:
    """Stacks of multinomial counts, tallied from the draws of R's ``sample``."""
    if total > MAX_TOTAL:
        raise ValueError(f"simulate_p_value takes a total count of {MAX_TOTAL:,}, not {total:,}")
    for size in _batch_sizes(replicates, max(total, len(p))):
        cells = rng.sample_positions(len(p), size * total, True, p).reshape(size, total)
        cells += len(p) * np.arange(size)[:, None]
        yield np.bincount(cells.ravel(), minlength=size * len(p)).reshape(size, -1)


def _batch_sizes(replicates: int, each: int) -> Iterator[int]:
    step = max(_BATCH // each, 1)
    return (min(step, replicates - done) for done in range(0, replicates, step))


def simulated_p_value(
    statistic: Callable[[Counts], Array], observed: Counts, stacks: Iterator[Counts]
) -> float:
    """The share of tables whose statistic is as large as the observed one, itself included (Hope 1968)."""
    threshold = statistic(observed) * (1 - 1e-14)
    extreme = drawn = 1
    for stack in stacks:
        extreme += int(np.count_nonzero(statistic(stack) >= threshold))
        drawn += len(stack)
    return extreme / drawn


def simulated_fisher_p_value(observed: Counts, replicates: int) -> float:
    """Estimate `fisher_p_value` from random tables."""
    logs = log_factorials(int(observed.sum()))
    tables = random_tables(observed, replicates)
    return simulated_p_value(lambda stack: logs.take(stack).sum(axis=(-2, -1)), observed, tables)


def fisher_p_value(observed: Counts, steps: int = NETWORK_STEPS) -> float:
    """The chance, given the margins, none of them 0, of a table no more probable than this one.

    Mehta and Patel's (1983) network fills a column at a time. Partial tables that leave the same row
    totals at the same cost are merged, and bounds on the remaining cost settle most of them early.
    """
    if min(observed.shape) < 2:
        return 1.0
    rows, columns = sorted((np.sort(observed.sum(axis=axis)) for axis in (0, 1)), key=len)
    total = int(rows.sum())
    refusal = ValueError(
        f"this {observed.shape[0]} x {observed.shape[1]} table of {total:,} counts is too large for the "
        "exact test: write simulate_p_value=True, or raise workspace and wait longer"
    )
    if len(rows) > _MAX_ROWS or math.prod((rows + 1).tolist()) >= 2**63:
        raise refusal
    logs = np.array([log_factorials(total), np.log(np.arange(total + 1).clip(1))])
    threshold = logs[0].take(observed).sum() - TIE
    radix = np.cumprod(np.append(1, rows[:-1] + 1))
    nodes, costs, masses = np.array([rows @ radix]), np.zeros(1), np.ones(1)
    p_value, n_slots = 0.0, 1 << 10
    while len(nodes):
        slots, scratch = np.zeros(n_slots, _PATH), np.empty(len(nodes) + 1)
        settled, steps, fitted = advance_network(
            nodes, costs, masses, radix, columns, logs, threshold, steps, scratch, slots
        )
        if steps < 0 or (not fitted and n_slots >= _MAX_SLOTS):
            raise refusal
        if not fitted:
            n_slots = min(8 * n_slots, _MAX_SLOTS)
            continue
        paths = slots[slots["node"] > 0]
        order = np.lexsort((paths["cost"], paths["node"]))
        nodes, costs, masses = (paths[field][order] for field in ("node", "cost", "mass"))
        p_value, columns = p_value + settled, columns[1:]
    return min(p_value, 1.0)


def symmetry_test(counts: Array, correct: bool = True) -> tuple[float, int, float]:
    """McNemar's test of a square table, Bowker's beyond two classes: chi-squared, its df and the p-value.

    ``correct`` applies the continuity correction to a two-by-two table. A pair of empty cells gives NaN.
    """
    upper = np.triu_indices(len(counts), 1)
    above, below = counts[upper].astype(float), counts.T[upper].astype(float)
    gaps = np.abs(above - below)
    if correct and len(counts) == 2 and gaps.any():
        gaps -= 1
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = float(np.sum(gaps**2 / (above + below)))
    return statistic, len(gaps), float(special.chdtrc(len(gaps), statistic))
