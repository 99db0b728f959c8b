import tracemalloc

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from hdda import compare
from hdda.classification import neighbours
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.knn import fit_knn, fit_knn_path
from hdda.classification.neighbours import neighbour_means, neighbour_votes


def direct_means(train, y, queries, k):
    distances = ((queries[:, None] - train) ** 2).sum(axis=2)
    near = distances <= np.sort(distances, axis=1)[:, [k - 1]] * (1 + 1e-4)
    return near @ y / near.sum(axis=1)


DISTORTIONS = {
    "plain": lambda x: x,
    "offset": lambda x: x + 1e12,
    "distant clusters": lambda x: x + 1e9 * (np.arange(len(x)) % 3)[:, None],
    "one wild row": lambda x: np.vstack([x[:-1], 1e100 * x[-1]]),
    "unequal units": lambda x: x * np.logspace(-30, 30, x.shape[1]),
    "huge": lambda x: x * 1e150,
    "tiny": lambda x: x * 1e-150,
    "whole numbers": np.round,
}


@pytest.mark.parametrize("p", [1, 3, 40])
@pytest.mark.parametrize("distortion", DISTORTIONS)
def test_neighbours_are_those_of_direct_distances(distortion, p):
    rng = np.random.default_rng(p)
    x, y = DISTORTIONS[distortion](rng.normal(size=(900, p))), rng.normal(size=600)
    ks = [4, 30, 600]
    expected = np.transpose([direct_means(x[300:], y, x[:300], k) for k in ks])
    np.testing.assert_allclose(neighbour_means(x[300:], y, x[:300], ks), expected, atol=1e-12)


def test_a_path_and_threads_change_nothing():
    rng = np.random.default_rng(0)
    x, labels = rng.integers(5, size=(2500, 4)) / 10, rng.integers(3, size=2500)
    with threadpool_limits(1):
        alone = [neighbour_votes(x, labels, 3, None, [k])[:, 0] for k in (1, 8, 3)]
    np.testing.assert_array_equal(neighbour_votes(x, labels, 3, None, [1, 8, 3]), np.stack(alone, axis=1))


@pytest.mark.parametrize("left_out", [False, True])
@pytest.mark.parametrize("decimals", [1, 2, 9])
def test_the_tree_finds_the_same_rows(decimals, left_out, monkeypatch):
    rng = np.random.default_rng(decimals)
    x, y = rng.normal(size=(5200, 2)).round(decimals) + 1000, rng.normal(size=4200)
    arguments = (x[:4200], y, None if left_out else x[4200:], [1, 2, 9])
    assert neighbours._Search.prepare(arguments[0], *arguments[2:]).tree is not None
    by_tree = neighbour_means(*arguments)
    monkeypatch.setattr(neighbours, "_TREE_ROWS", np.inf)
    np.testing.assert_array_equal(by_tree, neighbour_means(*arguments))


def test_memory_is_bounded_when_every_row_is_tied():
    n = 1900
    tracemalloc.start()
    with threadpool_limits(1):
        votes = neighbour_votes(np.zeros((n, 1)), np.arange(n) % 2, 2, np.ones((10 * n, 1)), [1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (votes == n / 2).all()
    assert peak < 10 * n * n


def test_the_rule_tunes_k_and_its_path_matches():
    rng = np.random.default_rng(1)
    labels = np.arange(400) % 2
    x = (rng.normal(size=(400, 2)) + labels[:, None]) * [1, 1e6]
    training = ClassStatistics(x, labels, 2)
    rule = fit_knn(training, rng)
    assert rule.k > 3
    path = fit_knn_path(training, [{"k": 1}, {"k": rule.k}])
    np.testing.assert_array_equal(path.scores(x[:50] + 0.1)[:, 1], rule.scores(x[:50] + 0.1))


def test_compare_finds_a_ring():
    x = np.random.default_rng(2).normal(size=(300, 2))
    errors = compare(x, np.hypot(*x.T) > 1.2, rules=["knn", "lda"], seed=1).table["error"]
    assert errors["knn"] < 0.1 < 0.3 < errors["lda"]
