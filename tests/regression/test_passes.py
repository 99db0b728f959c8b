"""The regression kernels against dense NumPy."""

import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import special, stats

from hdda._core import exact_residuals, irls, links
from hdda._core.design_columns import DesignColumns
from hdda._core.links import Distribution, Link
from hdda.regression.design import Design, FactorBlock
from hdda.regression.estimate import IrlsControl
from hdda.regression.families import LOGISTIC, Family
from hdda.regression.irls import fit_glm
from hdda.regression.problem import GlmProblem


def random_design(rng, n, p, levels, intercept=True, order="F"):
    """Numeric columns and factors in a random order; every third factor has a contrast matrix."""
    blocks = list(np.asarray(rng.normal(3, 2, size=(n, p)), order=order).T)
    for j, count in enumerate(levels):
        indicators = rng.permutation(np.arange(-1, count - 1, dtype=np.int32))
        coding = rng.normal(size=(count, 2)) if j % 3 == 2 else indicators
        blocks.append(FactorBlock(rng.integers(count, size=n, dtype=np.int32), coding))
    return Design(n, intercept, tuple(blocks[i] for i in rng.permutation(len(blocks))))


def standardised(columns):
    return (columns.design.dense() - columns.centre) * columns.inverse_scale


@given(
    n=st.integers(70, 2200),
    p=st.integers(0, 18),
    levels=st.lists(st.integers(2, 12), max_size=4),
    intercept=st.booleans(),
    order=st.sampled_from("CF"),
)
def test_a_pass_gives_the_dense_normal_equations(n, p, levels, intercept, order):
    rng = np.random.default_rng(n)
    design = random_design(rng, n, p, levels, intercept, order)
    y, weights, offset = rng.integers(3, size=n) / 2, rng.integers(3, size=n) * 1.0, rng.normal(size=n)
    problem = GlmProblem.of(design, y, LOGISTIC, weights, offset)
    z, scaled_coef = standardised(problem.columns), rng.normal(size=design.n_columns) / 10
    mu = special.expit(z @ scaled_coef + offset)
    beside = np.column_stack([z, (y - mu) / (mu * (1 - mu))])
    point = problem.evaluate(scaled_coef)
    expected = beside.T @ (beside * (weights * mu * (1 - mu))[:, None])
    np.testing.assert_allclose(point.xtwx, np.tril(expected), rtol=1e-11, atol=1e-10)
    deviance = 2 * weights @ (special.rel_entr(y, mu) + special.rel_entr(1 - y, 1 - mu))
    assert point.deviance == pytest.approx(deviance, rel=1e-12)
    np.testing.assert_allclose(problem.columns.times(scaled_coef), z @ scaled_coef, atol=1e-13)
    np.testing.assert_allclose(problem.residuals(point), beside[:, -1], rtol=1e-10, atol=1e-13)
    score, squares = exact_residuals.residual_score(problem.columns, y, weights, scaled_coef)
    np.testing.assert_allclose(score, z.T @ (weights * (y - z @ scaled_coef)), atol=1e-10)
    assert squares == pytest.approx(weights @ (y - z @ scaled_coef) ** 2, rel=1e-12)


@pytest.mark.parametrize("link", list(Link))
def test_links_invert_and_differentiate(link):
    family, mu = Family(Distribution.GAUSSIAN, link), np.linspace(0.02, 0.98, 33)
    eta = family.link_function(mu)
    back, slope = family.means(eta)
    np.testing.assert_allclose(back, mu, rtol=1e-13)
    step = 1e-6 * np.maximum(np.abs(eta), 1)
    rise = family.means(eta + step)[0] - family.means(eta - step)[0]
    np.testing.assert_allclose(slope, rise / (2 * step), rtol=1e-7)
    assert np.isnan(family.means(np.array([np.nan]))[0]).all()


@pytest.mark.parametrize("link", [Link.LOGIT, Link.PROBIT, Link.CAUCHIT, Link.CLOGLOG])
def test_probabilities_stay_inside_the_unit_interval(link):
    mu, slope = Family(Distribution.BINOMIAL, link).means(np.array([-np.inf, -1e300, 1e300, np.inf]))
    assert ((mu > 0) & (mu < 1) & (slope > 0)).all()


@pytest.mark.parametrize("theta", [0.3, 40.0])
def test_the_negative_binomial_fit_solves_its_likelihood_equations(theta):
    rng = np.random.default_rng(0)
    design = random_design(rng, 400, 2, [3])
    y = rng.negative_binomial(2, 0.3, 400) * 1.0
    family = Family(Distribution.NEGATIVE_BINOMIAL, Link.LOG, theta)
    estimate = fit_glm(GlmProblem.of(design, y, family), IrlsControl(1e-15, 100))
    mu = estimate.fitted
    np.testing.assert_allclose(design.dense().T @ ((y - mu) / (1 + mu / theta)), 0, atol=1e-5)
    fitted, saturated = (stats.nbinom.logpmf(y, theta, theta / (theta + mean)).sum() for mean in (mu, y))
    assert estimate.deviance == pytest.approx(2 * (saturated - fitted), rel=1e-11)
    assert family.log_likelihood(y, mu, np.ones(400), estimate.deviance, None) == pytest.approx(fitted)


def test_the_negative_binomial_deviance_tends_to_the_poisson():
    y, mu = np.arange(9.0), np.linspace(5, 0.5, 9)
    limit = Family(Distribution.NEGATIVE_BINOMIAL, Link.LOG, 1e13).deviances(y, mu)
    np.testing.assert_allclose(limit, Family(Distribution.POISSON, Link.LOG).deviances(y, mu), rtol=1e-10)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: links.means(len(Link), x), "unknown link"),
        (lambda x: links.deviances(len(Distribution), 0.0, x, x), "unknown distribution"),
        (lambda x: Family(Distribution.NEGATIVE_BINOMIAL, Link.LOG, -1.0).variances(x), "positive"),
        (lambda x: Family(Distribution.NEGATIVE_BINOMIAL, Link.LOG), "needs theta"),
        (lambda x: Family(Distribution.POISSON, Link.LOG, 2.0), "no other"),
    ],
)
def test_an_unknown_case_is_an_error(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.ones(3))


def test_residuals_survive_cancellation():
    x, y = np.array([[1e8 + 1, -1e8]]), np.array([1.1])
    columns = DesignColumns(Design.from_matrix(x, intercept=False), np.zeros(2), np.ones(2))
    exact = Fraction(1.1) - Fraction(0.1) * (Fraction(1e8 + 1) - Fraction(1e8))
    squares = exact_residuals.residual_score(columns, y, None, np.array([0.1, 0.1]))[1]
    assert squares == pytest.approx(float(exact**2), rel=1e-15)


def test_the_thread_count_changes_no_bit(monkeypatch):
    rng = np.random.default_rng(0)
    design = random_design(rng, 30_011, 9, [40, 7, 5])
    problem = GlmProblem.of(design, rng.integers(2, size=design.n_rows), LOGISTIC)
    scaled_coef, results = rng.normal(size=design.n_columns) / 10, []
    for threads in (1, 3):
        for module in (irls, exact_residuals):
            monkeypatch.setattr(module, "thread_count", lambda work, threads=threads: threads)
        point = problem.evaluate(scaled_coef)
        score, squares = exact_residuals.residual_score(problem.columns, problem.y, None, scaled_coef)
        results.append(np.r_[point.deviance, point.xtwx.ravel(), score, squares])
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("n_levels", [3, 9])
def test_a_missing_level_gives_nan_and_an_impossible_one_is_refused(n_levels):
    coding = np.arange(-1, n_levels - 1, dtype=np.int32)
    design = Design(3, True, (FactorBlock(np.array([0, -1, 2], dtype=np.int32), coding),))
    np.testing.assert_array_equal(DesignColumns(design).times(np.ones(n_levels)), [1, np.nan, 2])
    for code in (-2, n_levels):
        with pytest.raises(ValueError, match="codes"):
            DesignColumns(Design(1, True, (FactorBlock(np.array([code], dtype=np.int32), coding),)))


def test_lengths_are_checked():
    design = Design.from_matrix(np.ones((5, 2)), intercept=True)
    with pytest.raises(ValueError, match="each row"):
        GlmProblem.of(design, np.ones(4), LOGISTIC).evaluate(np.zeros(3))
    with pytest.raises(ValueError, match="each column"):
        DesignColumns(design).times(np.zeros(2))
    with pytest.raises(ValueError, match="length"):
        DesignColumns(Design(6, True, design.blocks))


def test_reversed_columns_pickle_with_their_centres():
    x = np.random.default_rng(0).normal(size=(40, 2))[::-1]
    columns = DesignColumns(Design.from_matrix(x, intercept=True))
    copy = pickle.loads(pickle.dumps(columns))
    np.testing.assert_array_equal(copy.times(np.ones(3)), columns.times(np.ones(3)))
    np.testing.assert_allclose(columns.times(np.ones(3)), standardised(columns).sum(axis=1))
