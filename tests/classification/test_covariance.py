"""Each covariance's shortcut against its dense formula."""

import numpy as np
import pytest

from hdda.classification import residuals as residuals_module
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance import classical, targets
from hdda.classification.covariance.factor import fit_factor_model
from hdda.classification.covariance.shrinkage import shrink_frequencies, shrinkage
from hdda.classification.covariance.woodbury import solve_each
from hdda.classification.ranking import feature_scores


class Problem:
    """Correlated features in unequal units, with the textbook statistics beside them."""

    def __init__(self, n, p, order):
        rng = np.random.default_rng(n + p)
        self.labels = np.minimum(np.arange(n) % 4, 2)
        x = rng.standard_t(8, (n, p)) + rng.normal(size=(n, 2)) @ rng.normal(size=(2, p))
        x += rng.normal(size=(3, p))[self.labels]
        self.x = np.asarray(x * rng.uniform(0.5, 3, p), order=order)
        self.training = ClassStatistics(self.x, self.labels, 3)
        self.means = np.array([self.x[self.labels == k].mean(axis=0) for k in range(3)])
        self.w = self.x - self.means[self.labels]
        self.n, self.p, self.df = n, p, n - 3
        self.s = self.w.T @ self.w / self.df
        self.sd = np.sqrt(np.diag(self.s))
        self.r = self.s / np.outer(self.sd, self.sd)
        self.eye = np.eye(p)

    def check(self, covariance, dense):
        inverse = np.linalg.pinv(dense, rcond=1e-11, hermitian=True)
        np.testing.assert_allclose(covariance.solve(self.eye), inverse, rtol=1e-8, atol=1e-10)


@pytest.fixture(
    params=[(n, p, order, cut) for n, p in [(18, 45), (45, 9), (14, 13)] for order in "CF" for cut in (0, 1)],
    ids=str,
)
def problem(request, monkeypatch):
    n, p, order, cut = request.param
    if cut:
        monkeypatch.setattr(residuals_module, "_BLOCK_ENTRIES", 1)
        monkeypatch.setattr(residuals_module, "_SMALL_GRAM", 2)
    return Problem(n, p, order)


def test_diagonal(problem):
    problem.check(classical.diagonal(problem.training), np.diag(problem.sd**2))


def test_fisher_is_the_pseudo_inverse(problem):
    covariance = classical.fisher(problem.training)
    problem.check(covariance, problem.s)
    assert covariance.singular == (problem.p > problem.df)


@pytest.mark.parametrize("standardize", [True, False])
def test_thomaz(problem, standardize):
    values, vectors = np.linalg.eigh(problem.r if standardize else problem.s)
    dense = vectors * np.maximum(values, values.mean()) @ vectors.T
    dense *= np.outer(problem.sd, problem.sd) if standardize else 1
    problem.check(classical.thomaz(problem.training, standardize), dense)


@pytest.mark.parametrize("standardize", [True, False])
def test_ridge_over_a_grid(problem, standardize):
    c = problem.w.T @ problem.w / problem.n
    target = np.diag(np.diag(c)) if standardize else problem.eye
    alphas = [0, 0.4, 0.99]
    grid = [classical.ridge(problem.training, alpha, standardize) for alpha in alphas]
    expected = [np.linalg.inv(alpha * c + (1 - alpha) * target) for alpha in alphas]
    for batch in (None, 2):
        solved = np.concatenate(list(solve_each(grid, problem.eye, batch)))
        np.testing.assert_allclose(solved, expected, rtol=1e-8, atol=1e-10)


def test_ledoit_wolf_agrees_with_scikit_learn(problem):
    from sklearn.covariance import ledoit_wolf

    dense, _ = ledoit_wolf(problem.w, assume_centered=True)
    problem.check(targets.ledoit_wolf(problem.training), dense)


@pytest.mark.parametrize("standardize", [True, False])
@pytest.mark.parametrize("target", ["constant", "identity", "variances"])
def test_fisher_sun(problem, target, standardize):
    s, v, p = problem.r if standardize else problem.s, problem.df, problem.p
    a1 = np.trace(s) / p
    a2 = v**2 * (np.sum(s**2) - np.trace(s) ** 2 / v) / ((v - 1) * (v + 2) * p)
    a3 = v * np.sum(np.diag(s) ** 2) / ((v + 2) * p)
    b = (a2 + p * a1**2) / v
    goal, expected = {
        "constant": (a1 * problem.eye, b / (b + a2 - a1**2)),
        "identity": (problem.eye, b / (b + a2 - 2 * a1 + 1)),
        "variances": (np.diag(np.diag(s)), (b - 2 * a3 / v) / (b + a2 - (v + 2) * a3 / v)),
    }[target]
    intensity = targets.fisher_sun_intensity(problem.training, target, standardize)
    assert intensity == pytest.approx(min(expected, 1))
    dense = intensity * goal + (1 - intensity) * s
    dense *= np.outer(problem.sd, problem.sd) if standardize else 1
    problem.check(targets.towards_target(problem.training, intensity, target, standardize), dense)


def test_shrinkage_and_cat_scores(problem):
    n, w = problem.n, problem.w
    z = w / w.std(axis=0, ddof=1)
    noise = n**2 / (n - 1) ** 3 * (z[:, :, None] * z[:, None, :]).var(axis=0)
    off = problem.eye == 0
    for_correlations = min(noise[off].sum() / np.sum(problem.r[off] ** 2), 1)
    v = w.var(axis=0, ddof=1)
    for_variances = n**2 / (n - 1) ** 3 * (w**2).var(axis=0).sum() / np.sum((v - np.median(v)) ** 2)
    estimate = shrinkage(problem.training)
    assert estimate[1:] == pytest.approx((for_correlations, for_variances))

    r = for_correlations * problem.eye + (1 - for_correlations) * problem.r
    sd = np.sqrt(for_variances * np.median(problem.sd**2) + (1 - for_variances) * problem.sd**2)
    problem.check(estimate.covariance, r * np.outer(sd, sd))
    np.testing.assert_allclose(estimate.covariance.inverse(), np.linalg.inv(r * np.outer(sd, sd)), atol=1e-11)

    prior = shrink_frequencies(np.bincount(problem.labels)).values
    t = (problem.means - prior @ problem.means) / sd / np.sqrt((1 - prior) / (n * prior))[:, None]
    values, vectors = np.linalg.eigh(r)
    np.testing.assert_allclose(feature_scores(problem.training, "t"), t)
    np.testing.assert_allclose(
        feature_scores(problem.training, "cat"), t @ (vectors / np.sqrt(values)) @ vectors.T
    )


@pytest.mark.parametrize("standardize", [True, False])
def test_factor_model_is_nearest_in_frobenius_norm(problem, standardize):
    s = problem.r if standardize else problem.s
    model = fit_factor_model(problem.training, 2, standardize)
    fitted = model.loadings @ model.loadings.T + np.diag(model.specific)
    problem.check(model.covariance, fitted * np.outer(model.scale, model.scale))
    np.testing.assert_allclose(np.diag(fitted), np.diag(s))
    free = model.specific > 0.011 * np.diag(s).min()
    np.testing.assert_allclose(((s - fitted) @ model.loadings)[free], 0, atol=1e-6 * np.abs(s).sum())

    values, vectors = np.linalg.eigh(s)
    components = vectors[:, -2:] * values[-2:] @ vectors[:, -2:].T
    np.fill_diagonal(components, np.diag(s))
    assert np.linalg.norm(s - fitted) < np.linalg.norm(s - components)


def test_no_factors_is_the_diagonal(problem):
    problem.check(fit_factor_model(problem.training, 0).covariance, np.diag(problem.sd**2))


def test_a_constant_feature_is_uncorrelated_in_every_power(problem):
    problem.x[:, 2] = 0.1
    covariance = shrinkage(ClassStatistics(problem.x, problem.labels, 3)).covariance
    np.testing.assert_allclose(covariance.power(problem.eye, -0.5)[2], problem.eye[2], atol=1e-12)
    np.testing.assert_allclose(covariance.inverse(), covariance.solve(problem.eye), atol=1e-11)
