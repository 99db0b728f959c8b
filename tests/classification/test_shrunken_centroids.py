import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hdda.classification import shrunken_centroids
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.shrunken_centroids import fit_centroids, fit_pam


def sample(n, p, n_classes, shift=1.5, seed=0):
    labels = np.arange(n) % n_classes
    x = np.random.default_rng(seed).normal(size=(n, p))
    x[:, : 3 * n_classes] += shift * (np.arange(min(p, 3 * n_classes)) % n_classes == labels[:, None])
    return x, labels


def defined_scores(x, labels, threshold):
    counts = np.bincount(labels)
    means = np.array([x[labels == k].mean(axis=0) for k in range(len(counts))])
    spread = np.sqrt(((x - means[labels]) ** 2).sum(axis=0) / (len(x) - len(counts)))
    spread += np.median(spread)
    errors = np.sqrt(1 / counts - 1 / len(x))[:, None]
    d = (means - x.mean(axis=0)) / spread / errors
    g = errors * np.sign(d) * np.maximum(np.abs(d) - threshold, 0)
    return (x - x.mean(axis=0)) / spread @ g.T - (g**2).sum(axis=1) / 2 + np.log(counts / len(x))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("n", "p", "n_classes"), [(7, 1, 2), (64, 128, 3), (75, 201, 6)])
@pytest.mark.parametrize("thresholds", [[0.4], [0, 0.3, 1, 2, 99], [2, 0.1, 2, 0]])
def test_the_sweep_and_the_single_rule_follow_the_definition(n, p, n_classes, thresholds, order):
    x, labels = sample(n, p, n_classes)
    training = ClassStatistics(np.asarray(x, order=order), labels, n_classes)
    centroids, thresholds = fit_centroids(training), np.array(thresholds, dtype=float)
    swept = centroids.path_scores(training.x, thresholds, training.proportions)
    for t, threshold in enumerate(thresholds):
        rule = centroids.rule(threshold, training.proportions)
        assert_allclose(swept[:, t], defined_scores(x, labels, threshold), atol=1e-11)
        assert_allclose(rule.scores(x), swept[:, t], atol=1e-11)
        assert rule.n_features == centroids.path_sizes(thresholds)[t]


def test_the_default_path_ends_with_exactly_the_prior():
    x, labels = sample(40, 50, 2)
    centroids = fit_centroids(ClassStatistics(x + 1e9, labels, 2))
    path = centroids.default_path()
    assert centroids.path_sizes(path)[[0, -2, -1]].astype(bool).tolist() == [True, True, False]
    assert_array_equal(centroids.path_scores(x, path, np.array([0.5, 0.5]))[:, -1], np.log(0.5))


def test_an_offset_of_zero_leaves_constant_features_out_and_keeps_a_perfect_one():
    x, labels = sample(20, 9, 2)
    x[:, 2:], x[:, 2] = 5, labels
    centroids = fit_centroids(ClassStatistics(x, labels, 2))
    assert centroids.offset == 0
    assert_array_equal(centroids.surviving(0), [0, 1, 2])
    assert_array_equal(centroids.rule(0, np.array([0.5, 0.5])).scores(x).argmax(axis=1), labels)


def test_neither_threads_nor_batches_change_a_bit(monkeypatch):
    x, labels = sample(300, 400, 3)
    centroids, prior = fit_centroids(ClassStatistics(x, labels, 3)), np.full(3, 1 / 3)
    monkeypatch.setattr(shrunken_centroids, "thread_count", lambda work: 1)
    serial = centroids.path_scores(x, centroids.default_path(), prior)
    monkeypatch.setattr(shrunken_centroids, "thread_count", lambda work: 3)
    monkeypatch.setattr("hdda._core.threads.WORK_PER_CALL", 140_000)
    assert_array_equal(centroids.path_scores(x, centroids.default_path(), prior), serial)


def test_tuning_finds_the_few_features_that_matter():
    rule = fit_pam(ClassStatistics(*sample(90, 2000, 3, shift=2), 3), np.random.default_rng(0))
    x, labels = sample(300, 2000, 3, shift=2, seed=1)
    assert rule.n_features < 30
    assert np.mean(rule.scores(x).argmax(axis=1) != labels) < 0.08
