import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from scipy import optimize, stats

from hdda.selection.efron_nulls import fit_truncated_normal
from hdda.selection.f_tests import pooled_f_tests, recalibrate, welch_tests
from hdda.selection.fair import fair_count
from hdda.selection.grenander import fit_pvalue_distribution, fit_two_groups
from hdda.selection.null_families import CorrelationNull, NormalNull


@given(arrays(float, st.integers(1, 60), elements=st.integers(0, 40).map(lambda k: k / 40)), st.floats(0, 1))
def test_majorant_matches_isotonic_regression(p, eta0):
    knots = np.union1d(p, [0, 1])
    ceiling = 1 - eta0 * (1 - knots)
    heights = np.clip(np.mean(p <= knots[:, None], axis=1), eta0 * knots, ceiling)
    heights[-2:] = ceiling[-2:]
    widths = np.diff(knots)
    slopes = optimize.isotonic_regression(np.diff(heights) / widths, weights=widths, increasing=False).x
    expected = heights[0] + np.append(0, np.cumsum(slopes * widths))
    np.testing.assert_allclose(fit_pvalue_distribution(np.sort(p), eta0).cdf(knots), expected, atol=1e-12)


def test_normal_null_maximises_the_truncated_likelihood():
    z = np.random.default_rng(1).standard_t(5, 3000)
    null = fit_two_groups(z, NormalNull()).null
    inside = z[np.abs(z) <= null.cutoff]

    def loss(sd):
        return -stats.truncnorm.logpdf(inside, -null.cutoff / sd, null.cutoff / sd, scale=sd).sum()

    assert null.scale == pytest.approx(optimize.minimize_scalar(loss, bounds=(0.5, 3)).x, rel=1e-4)


def test_correlation_null_recovers_the_sample_size():
    r = np.corrcoef(np.random.default_rng(2).normal(size=(200, 31)))[np.triu_indices(200, 1)]
    null = fit_two_groups(r, CorrelationNull()).null
    assert abs(null.scale - 30) < 3 * null.scale_se


@pytest.mark.parametrize("shift", [-50, 0, 3, 1e6])
def test_truncated_normal_follows_a_shift(shift):
    z = np.sort(np.random.default_rng(3).normal(0, 2, 4000))
    base, moved = fit_truncated_normal(z), fit_truncated_normal(z + shift)
    np.testing.assert_allclose([moved.delta - shift, moved.sigma], [base.delta, base.sigma], atol=1e-6)
    np.testing.assert_allclose(moved.errors, base.errors, rtol=1e-6)
    assert abs(base.sigma - 2) < 3 * base.errors[1]


def test_recalibration_needs_a_normal_centre():
    rng = np.random.default_rng(4)
    wide = stats.norm.cdf(np.sort(rng.normal(-1, 1.5, 5000)))
    assert stats.kstest(recalibrate(wide, 5000), "uniform").pvalue > 0.01
    twin_peaks = stats.norm.cdf(np.sort(rng.normal(rng.choice([-2, 2], 5000), 0.5)))
    np.testing.assert_array_equal(recalibrate(twin_peaks, 5000), twin_peaks)


def test_f_and_welch_tests_match_scipy():
    rng = np.random.default_rng(5)
    groups = [rng.normal(0, sd, (n, 40)) for n, sd in ((6, 1), (9, 3), (5, 2))]
    sizes = np.array([len(g) for g in groups])
    means = np.array([g.mean(0) for g in groups])
    variances = np.array([g.var(0, ddof=1) for g in groups])
    pooled = np.sqrt((sizes - 1) @ variances / (sizes.sum() - 3))
    tests = pooled_f_tests(sizes, means - np.vstack(groups).mean(0), pooled)
    np.testing.assert_allclose(tests.pvalues, np.sort(stats.f_oneway(*groups).pvalue))

    welch = welch_tests(sizes[:2], means[0] - means[1], variances[:2])
    exact = stats.ttest_ind(*groups[:2], equal_var=False)
    expected = 2 * stats.t.sf(np.abs(exact.statistic), np.round(exact.df))
    np.testing.assert_array_equal(welch.order, np.argsort(expected))
    np.testing.assert_allclose(welch.pvalues, np.sort(expected))


@pytest.mark.parametrize("seed", range(5))
def test_fair_search_matches_every_eigenvalue(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(180, 30)) + 0.5 * rng.normal(size=(180, 1)) * rng.normal(size=30)
    squared_t = np.sort(rng.noncentral_chisquare(1, 4, 180))[::-1]
    j, sums = np.arange(1, 181), np.cumsum(squared_t)
    tops = [np.linalg.norm(rows[:k], 2) ** 2 for k in j]
    criterion = (sums + j * (18 - 12) / 30) ** 2 / (j + sums) / tops
    assert fair_count(squared_t, np.array([18, 12]), lambda k: rows[:k]) == criterion.argmax() + 1
