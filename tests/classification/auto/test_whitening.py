import numpy as np
import pytest

from hdda._core.neighbours import regress_forwards
from hdda.classification.auto.views import Views
from hdda.classification.auto.whitening import N_NEIGHBOURS, Neighbours, remove_factors, whiten
from tests.classification.auto.samples import chained, training_of, view_of


@pytest.mark.parametrize("wanted", [np.arange(1500), np.array([1499, 3, 700])])
def test_neighbours_are_the_strongest_correlations_whatever_the_classes(wanted):
    x, y = chained(60, 1500, rho=0.8)
    correlations = np.abs(np.corrcoef(x.T) - np.eye(1500))[wanted]
    lists = Neighbours(training_of(x, y)).of(wanted)
    np.testing.assert_array_equal(lists, Neighbours(training_of(x, np.arange(60) // 20)).of(wanted))
    found = np.where(lists >= 0, np.take_along_axis(correlations, lists, axis=1), 0)
    best = -np.sort(-correlations, axis=1)[:, :N_NEIGHBOURS]
    np.testing.assert_allclose(found, np.where(best**2 > 1 - 1500 ** (-1.5 / 59), best, 0), atol=1e-5)


def test_forward_regression_is_least_squares_on_what_it_admits():
    w = np.random.default_rng(0).standard_normal((7, 101))
    w[2] += w[1]
    w[0] = 2 * w[1] - w[2] + w[4] + 0.1 * w[0]
    w[5], w[6] = w[4], -w[0]
    candidates, slopes = np.full((7, 6), -1), np.empty((7, 6))
    candidates[0] = np.arange(1, 7)
    regress_forwards(w, np.sum(w**2, axis=1), candidates, 8, 0.15, 1e-6, slopes, 1)
    expected = np.zeros((7, 6))
    expected[0, [0, 1, 3]] = np.linalg.lstsq(w[[1, 2, 4]].T, w[0])[0]
    np.testing.assert_allclose(slopes, expected, atol=1e-10)


@pytest.mark.parametrize(("rho", "links"), [(0.9, range(199, 205)), (0.0, range(3))])
def test_whitening_finds_a_chain_and_nothing_in_noise(rho, links):
    x, y = chained(400, 200, rho=rho)
    lists = Neighbours(training_of(x, y)).of(np.arange(200))
    view, n_links = whiten(view_of(x, y), lists, -np.arange(200.0))
    assert n_links in links
    assert np.abs(np.corrcoef(view.residuals) - np.eye(200)).max() < 0.3


@pytest.mark.parametrize(("n", "p"), [(60, 500), (500, 60), (350, 400)])
@pytest.mark.parametrize("q", [0, 3])
def test_strong_factors_are_counted_and_removed(n, p, q):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((n, q)) @ rng.standard_normal((q, p)) + rng.standard_normal((n, p))
    view, found = remove_factors(view_of(x, np.arange(n) % 2))
    assert found == q
    assert np.abs(np.corrcoef(view.residuals) - np.eye(p)).mean() < 0.12


@pytest.mark.parametrize("name", ["plain", "marginal", "innovated", "selected"])
@pytest.mark.parametrize("most_features", [100, 1000])
def test_weights_pulled_back_score_as_they_did_in_the_view(name, most_features, monkeypatch):
    monkeypatch.setattr("hdda.classification.auto.views.MAX_FEATURES", most_features)
    rng = np.random.default_rng(0)
    x, y = chained(60, 400, n_classes=3)
    x += np.outer(rng.standard_normal(60), rng.standard_normal(400))
    new = rng.standard_normal((5, 400))
    view = Views(training_of(x, y), new)[name]
    weights = rng.standard_normal(view.centred_means.shape)
    np.testing.assert_allclose((new - x.mean(axis=0)) @ view.pull_back(weights), view.held_out.T @ weights)
