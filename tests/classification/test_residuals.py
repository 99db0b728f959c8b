"""The residual operator against the matrix that it stands for, and the training set around it."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hdda._core.residuals import Tiles
from hdda._core.threads import single_blas_thread
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.discriminant import fit_discriminant
from hdda.classification.ranking import feature_ranking


def sample(n, p, order="C"):
    return np.asarray(np.random.default_rng(p).normal(size=(n, p)), order=order), np.arange(n) % 3


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(7, 1), (9, 8), (11, 2307), (2307, 5), (300, 257), (600, 530)])
def test_products_match_the_dense_matrix(shape, order):
    x, labels = sample(*shape, order)
    labels[3] = -1
    kept, classes = x[labels >= 0], labels[labels >= 0]
    y = kept - np.array([kept[classes == k].mean(axis=0) for k in range(3)])[classes]
    y /= np.linalg.norm(y, axis=0)
    n, p = y.shape
    residuals = ClassStatistics(x, labels, 3).residuals()

    assert_allclose(residuals.dense(), y, atol=1e-13)
    assert_allclose(residuals.gram, y @ y.T if p > n else y.T @ y, atol=1e-11)
    assert_allclose(residuals.project(x[:3]), x[:3] @ y.T, atol=1e-11)
    assert_allclose(residuals.combine(kept.T[:2]), kept.T[:2] @ y, atol=1e-11)
    assert_allclose(residuals.row_squares, np.sum(y**2, axis=1), atol=1e-13)
    assert_allclose(residuals.fourth_moments, n * np.sum(y**4, axis=0))
    assert_allclose(residuals.cross_product(x[0]), (y * x[0]).T @ (y * x[0]), atol=1e-11)


@pytest.mark.parametrize("shape", [(13, 9000), (9000, 13)])
def test_the_thread_count_does_not_change_a_bit(shape):
    x, labels = sample(*shape)
    tiles = Tiles(x, np.arange(len(x)), labels, x[:3], x[0])
    long, short = sample(2, 9000)[0], sample(2, 13)[0]
    with single_blas_thread():
        assert_array_equal(tiles.gram(1), tiles.gram(3))
        assert_array_equal(tiles.reduce(long, 0, 1), tiles.reduce(long, 0, 3))
        assert_array_equal(tiles.expand(short, 2, 1), tiles.expand(short, 2, 3))


def test_vectors_of_the_wrong_length_are_refused():
    residuals = ClassStatistics(*sample(9, 20), 3).residuals()
    for product in (residuals.project, residuals.combine):
        with pytest.raises(ValueError, match="do not fit"):
            product(np.ones((2, 5)))


def test_subsets_equal_training_sets_built_afresh():
    x, labels = sample(30, 12)
    outer, inner, columns = np.arange(3, 30), np.arange(0, 27, 2), np.array([7, 2, 9])
    view = ClassStatistics(x, labels, 3).take_rows(outer).take_rows(inner).take_columns(columns)
    fresh = ClassStatistics(x[outer][inner][:, columns], labels[outer][inner], 3)
    assert_array_equal(view.x, fresh.x)
    assert_array_equal(view.labels, fresh.labels)
    assert_allclose(view.residuals().gram, fresh.residuals().gram)


def test_rounding_noise_is_not_variation():
    x, labels = sample(12, 3)
    x[:, 0] = np.where(np.arange(12) < 5, 0.1 + 0.2, 0.3)
    x[:, 1] *= 1e-100
    training = ClassStatistics(x, labels, 3)
    assert (training.variances > 0).tolist() == [False, True, True]
    assert not training.centred_means(training.proportions)[1][:, 0].any()


def test_rules_share_the_ranking():
    training = ClassStatistics(*sample(12, 300), 3)
    assert feature_ranking(training, "cat") is feature_ranking(training, "cat")
    assert feature_ranking(training, "cat") is not feature_ranking(training, "t")


@pytest.mark.parametrize("covariance", ["shrinkage", "thomaz", "ledoit_wolf", "full"])
def test_a_wide_fit_does_not_copy_the_data(covariance):
    x, labels = sample(120, 20_000)
    fit_discriminant(ClassStatistics(x[:, :9], labels, 3), covariance=covariance)
    tracemalloc.start()
    fit_discriminant(ClassStatistics(x, labels, 3), covariance=covariance).scores(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 2
