import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import special
from threadpoolctl import threadpool_limits

from hdda.classification.moments import class_moments
from hdda.classification.posterior import best_class, softmax


@given(st.integers(1, 3000), st.integers(1, 40), st.integers(1, 5), st.sampled_from("CF"), st.booleans())
def test_moments_equal_numpys(n, p, k, order, gaps):
    rng = np.random.default_rng(n)
    x, labels = np.asarray(rng.normal(size=(n, p)), order=order), rng.integers(-1, k, n)
    x[rng.random((n, p)) < 0.3 * gaps] = np.nan
    found = class_moments(x, labels, k)
    for label in range(k):
        part = np.ma.masked_invalid(x[labels == label])
        np.testing.assert_array_equal(found.counts[label], part.count(axis=0))
        if len(part):
            np.testing.assert_allclose(found.means[label], part.mean(axis=0).filled(np.nan), atol=1e-13)
            squares = (part.var(axis=0) * part.count(axis=0)).filled(0)
            np.testing.assert_allclose(found.squares[label], squares, rtol=1e-11, atol=1e-13)


def test_an_offset_of_1e9_leaves_the_variances():
    rng = np.random.default_rng(0)
    x, labels = rng.integers(0, 50, (5000, 7)).astype(float), rng.integers(0, 3, 5000)
    near, far = class_moments(x, labels, 3), class_moments(x + 1e9, labels, 3)
    np.testing.assert_array_equal(far.pooled_variance, near.pooled_variance)


def test_a_constant_has_no_variance_at_all():
    found = class_moments(np.full((3000, 2), 0.1), np.arange(3000) % 3, 3)
    assert not found.squares.any()
    assert (found.means == 0.1).all()


@pytest.mark.parametrize("shape", [(40, 9000), (30000, 12)])
def test_bits_depend_on_neither_layout_nor_threads(shape):
    rng = np.random.default_rng(1)
    x, labels = rng.normal(size=shape), rng.integers(0, 4, shape[0])
    with threadpool_limits(1):
        alone = class_moments(x, labels, 4)
    for layout in (x, np.asfortranarray(x), np.repeat(x[::-1], 2, axis=1)[::-1, ::2]):
        with threadpool_limits(2):
            found = class_moments(layout, labels, 4)
        np.testing.assert_array_equal(found.squares, alone.squares)
        np.testing.assert_array_equal(found.means, alone.means)


@pytest.mark.parametrize("labels", [[0, 1], [0, 1, 2], [0, -2, 1]])
def test_labels_that_would_index_outside_are_refused(labels):
    with pytest.raises(ValueError, match="labels"):
        class_moments(np.ones((3, 2)), np.array(labels), 2)


def test_softmax_is_accurate_for_any_size_of_score():
    scores = np.random.default_rng(2).normal(size=(900, 4)) * np.logspace(-3, 6, 900)[:, None]
    np.testing.assert_allclose(softmax(scores), special.softmax(scores, axis=1), rtol=1e-15, atol=1e-320)


def test_impossible_and_missing_scores():
    scores = np.array([[-np.inf, 0.0], [np.nan, 1.0], [2.0, 2.0]])
    np.testing.assert_array_equal(softmax(scores), [[0, 1], [np.nan, np.nan], [0.5, 0.5]])
    assert best_class(scores).tolist() == [1, -1, 0]


@pytest.mark.parametrize(("unit", "fault"), [(1e-170, "small"), (1e160, "large")])
def test_a_feature_that_cannot_be_squared_is_refused(unit, fault):
    x = np.arange(12.0).reshape(6, 2) * [1, unit]
    with pytest.raises(ValueError, match=f"feature 1 .* too {fault}"):
        class_moments(x, np.arange(6) % 2, 2)
