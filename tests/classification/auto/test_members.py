import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from hdda.classification.auto.members import Member, fit_members, shrinkage_factors
from hdda.classification.covariance.shrinkage import correlation_intensity
from hdda.classification.posterior import softmax
from tests.classification.auto.samples import chained, training_of, view_of


@pytest.mark.parametrize("size", [10, 30, 100, "all"])
def test_shrinkage_member_is_the_dense_solve_on_the_best_features(size):
    x, y = chained(40, 160, n_classes=3)
    plain = view_of(x, y)
    kept = np.argsort(-plain.between_ss)[: None if size == "all" else size]
    intensity = correlation_intensity(training_of(x[:, kept], y).residuals())
    correlations = plain.residuals[kept] @ plain.residuals[kept].T
    covariance = intensity * np.eye(len(kept)) + (1 - intensity) * correlations
    (fit,) = fit_members(plain.ranked(), [Member("plain", "shrinkage", size)])
    np.testing.assert_allclose(fit.weights, np.linalg.solve(covariance, plain.centred_means[kept]), atol=1e-9)


@pytest.mark.parametrize("model", ["diagonal", "shrinkage"])
def test_a_small_class_is_not_handicapped_by_the_noise_in_its_mean(model):
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((80, 3000)), np.repeat([0, 1], [70, 10])
    view = view_of(x, y).ranked()
    (fit,) = fit_members(view, [Member("plain", model, "all")])
    handicap = 3000 * (1 / 10 - 1 / 70) / 2
    assert abs(fit.intercepts[0] - fit.intercepts[1]) < handicap / 10


@pytest.mark.parametrize("n_classes", [2, 4])
def test_logistic_member_agrees_with_scikit_learn(n_classes):
    x, y = chained(300, 20, n_classes)
    view = view_of(x, y)
    (fit,) = fit_members(view, [Member("plain", "logistic", "all", 3.0)])
    ours = softmax(view.held_out.T @ fit.weights + fit.intercepts + np.log(view.counts))
    # With two classes scikit-learn has one vector of weights, the difference of ours.
    peer = LogisticRegression(C=(2 if n_classes == 2 else 1) / 3, tol=1e-9).fit(view.held_out.T, y)
    np.testing.assert_allclose(ours, peer.predict_proba(view.held_out.T), atol=0.01)


def test_empirical_bayes_nearly_has_the_bayes_risk_of_a_normal_prior():
    effects, noise = np.random.default_rng(0).standard_normal((2, 20_000, 2))
    z = np.sqrt(2) * effects + noise
    risk = np.mean((z * shrinkage_factors(z, len(z)) - np.sqrt(2) * effects) ** 2)
    assert risk == pytest.approx(2 / 3, rel=0.04)


def test_empirical_bayes_keeps_strong_effects_and_allows_for_screening():
    z = np.random.default_rng(0).standard_normal((50_000, 1))
    z[:50] += 8
    factors = shrinkage_factors(z, len(z))
    assert factors[:50].min() > 0.9
    assert np.median(factors) < 0.02
    best = np.argsort(-np.abs(z[:, 0]))[:2000]
    np.testing.assert_allclose(shrinkage_factors(z[best], len(z)), factors[best], atol=0.05)
