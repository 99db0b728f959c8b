"""Naive Bayes with kernel, Poisson, Bernoulli and word-count densities, and the floors that all share."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from scipy.special import softmax
from sklearn.naive_bayes import BernoulliNB, MultinomialNB

import hdda
from hdda import bernoulli_naive_bayes, multinomial_naive_bayes, naive_bayes, naiveBayes

RNG = np.random.default_rng(0)
Y = np.arange(90) % 3
COUNTS = RNG.poisson(0.4 + np.outer(Y, np.arange(8) % 2), (90, 8)).astype(float)
FILTERS = {
    "multinomial": (multinomial_naive_bayes, MultinomialNB, COUNTS),
    "bernoulli": (bernoulli_naive_bayes, BernoulliNB, np.sign(COUNTS)),
}
each_filter = pytest.mark.parametrize(("fit", "peer", "x"), FILTERS.values(), ids=FILTERS)


@pytest.mark.parametrize("fit", [naiveBayes, naive_bayes])
def test_a_rare_feature_that_a_small_class_lacks_does_not_give_it_every_row(fit):
    y = np.where(np.arange(1000) < 30, "ill", "well")
    x = np.c_[RNG.normal(size=1000) + (y == "ill"), (RNG.random((1000, 2)) < 0.02) * (y == "well")[:, None]]
    assert np.mean(fit(x, y).predict(x) != y) < 0.06
    assert np.mean(fit(x, y).predict(x, eps=0) != y) > 0.8


@pytest.mark.parametrize("others", [100, 10_000, 200_000])
def test_an_empty_cell_never_outweighs_an_observed_one(others):
    y = np.repeat(["a", "b"], [10_000, others])
    rare = np.arange(len(y)) < 8
    fits = naiveBayes({"f": rare}, y), bernoulli_naive_bayes({"f": rare}, y)
    assert [fit.predict({"f": [True]}).item() for fit in fits] == ["a", "a"]
    assert naive_bayes({"f": rare * 1}, y, usepoisson=True).predict({"f": [1]}).item() == "a"


@each_filter
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_the_filters_agree_with_scikit_learn(fit, peer, x, form):
    expected = peer(alpha=0.7, class_prior=[0.2, 0.3, 0.5]).fit(x, Y).predict_proba(x)
    ours = fit(form(x), Y, prior=[0.2, 0.3, 0.5], laplace=0.7)
    for rows in (None, x, form(x)):
        assert_allclose(ours.predict(rows, "prob"), expected, rtol=1e-10)


@each_filter
def test_the_filters_take_formulas_and_subsets(fit, peer, x):
    table, rows = pd.DataFrame(x).add_prefix("w").assign(y=Y), hdda.sample_rows(90, 60)
    expected = fit(x[rows], Y[rows]).predict(x, "prob")
    assert_allclose(fit("y ~ .", table, subset=rows).predict(table.iloc[:, ::-1], "prob"), expected)
    assert_allclose(fit(sparse.csr_array(x), Y, subset=rows).predict(x, "prob"), expected)


@each_filter
@pytest.mark.parametrize("form", [np.asarray, sparse.csc_array])
def test_a_missing_count_is_skipped(fit, peer, x, form):
    gappy = np.where(np.arange(8) == 3, np.nan, x)
    expected = fit(np.delete(x, 3, 1), Y, laplace=1e-9).predict(type="prob")
    assert_allclose(
        fit(form(gappy), Y, laplace=1e-9).predict(type="prob"), expected, atol=0.03 * (peer is MultinomialNB)
    )


@each_filter
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_values_that_are_not_counts_are_named(fit, peer, x, form):
    wrong = x.copy()
    wrong[7, 5] = -1 if peer is MultinomialNB else 2
    with pytest.raises(ValueError, match=r"x has .* column 5"):
        fit(form(wrong), Y)
    with pytest.raises(ValueError, match=r"newdata has .* column 5"):
        fit(x, Y).predict(form(wrong))
    with pytest.raises(TypeError, match="'town'"):
        fit("y ~ town", {"y": Y, "town": ["a", "b"] * 45})


@pytest.mark.parametrize("fit", [multinomial_naive_bayes, bernoulli_naive_bayes])
def test_a_sparse_matrix_is_never_made_dense(fit):
    rows, columns = RNG.integers(20_000, size=400_000), RNG.integers(50_000, size=400_000)
    x = sparse.csr_array((np.ones(400_000), (rows, columns)), shape=(20_000, 50_000)).sign()
    tracemalloc.start()
    assert len(fit(x, np.arange(20_000) % 2).predict(x)) == 20_000
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5 * (x.data.nbytes + x.indices.nbytes)


def test_integer_columns_are_poisson_and_the_rest_normal():
    table = pd.DataFrame({"n": COUNTS[:, 1].astype(int), "z": RNG.normal(size=90), "y": Y})
    by_class = table.groupby("y")
    logs = stats.poisson.logpmf(table[["n"]], by_class["n"].mean())
    logs += stats.norm.logpdf(table[["z"]], by_class["z"].mean(), by_class["z"].std())
    for arguments in (("y ~ .", table), (table[["n", "z"]], Y)):
        assert_allclose(
            naive_bayes(*arguments, usepoisson=True).predict(table, "prob"), softmax(logs, axis=1)
        )
    with pytest.raises(ValueError, match="negative counts in column 'n'"):
        naive_bayes("y ~ .", table.assign(n=table["n"] - 1), usepoisson=True)


def test_a_kernel_density_is_exact_in_a_gap_and_keeps_falling_in_the_tails():
    x = np.r_[RNG.normal(size=100), RNG.normal(12, size=100), RNG.normal(5, 0.6, 200)]
    fit = naive_bayes({"x": x}, np.arange(400) // 200, usekernel=True, bw=0.3)
    density = fit.tables["x"]["0"]
    exact = stats.gaussian_kde(x[:200], 0.3 / x[:200].std(ddof=1)).logpdf(density.x)
    assert exact.min() < -40  # far below the rounding error of a Fourier transform
    assert_allclose(np.log(density.y), exact, rtol=0.02)
    assert fit.predict({"x": [-40, 0, 5, 12, 60]}).tolist() == [0, 0, 1, 0, 0]


def test_a_kernel_density_has_mass_one_however_heavy_the_tails():
    fit = naive_bayes({"x": RNG.standard_cauchy(2000) ** 3}, np.arange(2000) % 2, usekernel=True)
    for density in fit.tables["x"].values():
        assert np.trapezoid(density.y, density.x) == pytest.approx(1, abs=0.02)


def test_a_kernel_skips_a_feature_that_was_never_observed():
    x = np.c_[COUNTS[:, 1], np.full(90, np.nan)]
    expected = naive_bayes(x[:, :1], Y, usekernel=True).predict(type="prob")
    assert_allclose(naive_bayes(x, Y, usekernel=True).predict(np.nan_to_num(x), "prob"), expected)


@pytest.mark.parametrize("usekernel", [False, True])
def test_the_plot_has_a_panel_for_each_feature(usekernel):
    table = {"z": RNG.normal(size=90), "n": COUNTS[:, 1].astype(int), "f": ["a", "b"] * 45, "w": COUNTS[:, 0]}
    axes = hdda.plot(naive_bayes(table, Y, usekernel=usekernel, usepoisson=True))
    assert [(ax.get_xlabel(), len(ax.lines)) for ax in axes] == [("z", 3), ("n", 0), ("f", 0), ("w", 3)]
