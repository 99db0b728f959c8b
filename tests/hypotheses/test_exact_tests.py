"""The exact tests against enumeration."""

import math
from collections import Counter
from itertools import combinations, permutations

import numpy as np
import pytest
from scipy import stats

from hdda.hypotheses import correlation
from hdda.hypotheses.contingency import fisher_p_value
from hdda.hypotheses.odds_ratio import FirstCell
from hdda.hypotheses.wilcoxon import rank_sum


def fillings(total, rows):
    if not rows:
        yield from [()] if total == 0 else []
        return
    for cell in range(min(total, rows[0]) + 1):
        yield from ((cell, *rest) for rest in fillings(total - cell, rows[1:]))


def factorials(counts):
    return math.prod(math.factorial(int(count)) for count in counts)


def enumerated_p_value(table):
    """In whole numbers: the tables, counted by the product of the factorials of their cells."""
    partial = Counter({(tuple(table.sum(axis=1).tolist()), 1): 1})
    for total in table.sum(axis=0):
        extended = Counter()
        for (rows, product), count in partial.items():
            for column in fillings(total, rows):
                rest = tuple(sorted(row - cell for row, cell in zip(rows, column, strict=True)))
                extended[rest, product * factorials(column)] += count
        partial = extended
    weights = {product: count / product for (_, product), count in partial.items()}
    return sum(w for product, w in weights.items() if product >= factorials(table.ravel())) / sum(
        weights.values()
    )


@pytest.mark.parametrize(
    ("shape", "mean"), [((2, 5), 4), ((3, 3), 4), ((4, 3), 2), ((5, 5), 0.6), ((8, 8), 0.2)]
)
def test_the_network_sums_the_right_tables(shape, mean):
    rng = np.random.default_rng(0)
    for _ in range(3):
        table = rng.poisson(mean, shape)
        table = table[np.ix_(table.any(axis=1), table.any(axis=0))]
        assert fisher_p_value(table) == pytest.approx(enumerated_p_value(table), rel=1e-10)


def test_a_table_beyond_the_limit_is_refused():
    with pytest.raises(ValueError, match="simulate_p_value"):
        fisher_p_value(np.random.default_rng(0).poisson(20, (6, 6)), steps=10**6)


@pytest.mark.parametrize("table", [[[30, 2], [1, 30]], [[1, 900], [700, 3]], [[500, 450], [480, 520]]])
def test_the_odds_ratio_and_its_limits_solve_their_equations(table):
    (a, b), (c, d) = table
    cell = FirstCell.of(np.array(table))
    lower, upper, estimate = (
        stats.nchypergeom_fisher(a + b + c + d, a + b, a + c, odds)
        for odds in (*cell.interval(0.95, "two.sided"), cell.estimate())
    )
    counts = np.arange(a + b + 1)
    assert lower.pmf(counts[a:]).sum() == pytest.approx(0.025, rel=1e-7)
    assert upper.pmf(counts[: a + 1]).sum() == pytest.approx(0.025, rel=1e-7)
    assert estimate.pmf(counts) @ counts == pytest.approx(a, rel=1e-7)


def test_the_rank_sum_distribution_counts_subsets():
    sums = [sum(subset) - 3 for subset in combinations(range(8), 3)]
    cdf = rank_sum(np.arange(3.0), np.arange(3.0, 8)).cdf
    np.testing.assert_allclose(cdf, np.cumsum(np.bincount(sums)) / len(sums))


def test_rank_correlations_count_permutations():
    orders = np.array(list(permutations(range(6))))
    squares = ((orders - np.arange(6)) ** 2).sum(axis=1)
    concordant = sum(orders[:, i] < orders[:, j] for i, j in combinations(range(6), 2))
    for value in np.unique(squares):
        assert correlation.spearman_p_value(value, 6, "less") == pytest.approx(np.mean(squares >= value))
    for value in range(16):
        assert correlation.kendall_p_value(value, 6, "less") == pytest.approx(np.mean(concordant <= value))


def test_kendall_with_ties_on_a_long_sample():
    x, y = np.random.default_rng(0).integers(30, size=(2, 5000)).astype(float)
    found, wanted = correlation.kendall(*map(correlation.Ranks.of, (x, y))), stats.kendalltau(x, y)
    assert found.tau == pytest.approx(wanted.statistic)
    assert 2 * stats.norm.sf(abs(found.score) / found.variance**0.5) == pytest.approx(wanted.pvalue)
