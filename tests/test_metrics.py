import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics as reference

from hdda import metrics

RNG = np.random.default_rng(0)
TRUTH = RNG.integers(0, 3, 200)
PROBABILITIES = RNG.dirichlet(np.ones(3), (200, 4))
PREDICTED = PROBABILITIES.argmax(axis=-1)
TIED = RNG.normal(size=(200, 4)).round(1) + (TRUTH == 0)[:, None]
weighted = pytest.mark.parametrize("weights", [None, RNG.uniform(0, 3, 200)], ids=["plain", "weighted"])


def by_setting(function, truth, predictions, weights, **options):
    return [function(truth, predictions[:, s], sample_weight=weights, **options) for s in range(4)]


@weighted
def test_rates_of_the_confusion_counts(weights):
    table = metrics.confusion_counts(TRUTH, PREDICTED, 3, weights)
    for found, function, options in [
        (table.counts.swapaxes(1, 2), reference.confusion_matrix, {}),
        (table.accuracy, reference.accuracy_score, {}),
        (1 - metrics.error_rate(TRUTH, PREDICTED, weights), reference.accuracy_score, {}),
        (1 - table.balanced_error, reference.balanced_accuracy_score, {}),
        (table.kappa, reference.cohen_kappa_score, {}),
        (table.sensitivity, reference.recall_score, {"average": None}),
        (table.precision, reference.precision_score, {"average": None}),
        (table.f_measure(2), reference.fbeta_score, {"average": None, "beta": 2}),
    ]:
        assert_allclose(found, by_setting(function, TRUTH, PREDICTED, weights, **options))
    others = TRUTH != 1, PREDICTED != 1, weights
    assert_allclose(table.specificity[:, 1], by_setting(reference.recall_score, *others))
    assert_allclose(table.negative_predictive_value[:, 1], by_setting(reference.precision_score, *others))


def test_a_class_without_rows_has_no_rate():
    table = metrics.confusion_counts(np.array([0, 0, 1]), np.array([0, 2, 1]), 3)
    assert_array_equal(table.class_errors, [0.5, 0, np.nan])
    assert table.balanced_error == 0.25


@weighted
def test_losses(weights):
    y = TIED[:, 0] + RNG.normal(size=200)
    for found, function, truth, predictions in [
        (metrics.log_losses(TRUTH, PROBABILITIES), reference.log_loss, TRUTH, PROBABILITIES),
        (
            metrics.binomial_deviances(1.0 * (TRUTH == 0), PROBABILITIES[..., 0]) / 2,
            reference.log_loss,
            TRUTH == 0,
            PROBABILITIES[..., 0],
        ),
    ]:
        assert_allclose(metrics.mean_loss(found, weights), by_setting(function, truth, predictions, weights))
    squares = ((PROBABILITIES - np.eye(3)[TRUTH][:, None]) ** 2).sum(axis=-1)
    assert_allclose(metrics.brier_losses(TRUTH, PROBABILITIES), squares)
    for ours, theirs in [
        (metrics.mean_squared_error, reference.mean_squared_error),
        (metrics.mean_absolute_error, reference.mean_absolute_error),
        (metrics.r_squared, reference.r2_score),
    ]:
        assert_allclose(ours(y, TIED, weights), by_setting(theirs, y, TIED, weights))
    covariance = np.cov(y, TIED[:, 1], aweights=weights)
    expected = covariance[0, 1] ** 2 / covariance.diagonal().prod()
    assert_allclose(metrics.squared_correlation(y, TIED, weights)[1], expected)
    assert np.isnan(metrics.squared_correlation(y, np.full(200, 0.1), weights))


@weighted
@pytest.mark.parametrize("scores", [TIED, PROBABILITIES[..., 0]], ids=["tied", "distinct"])
def test_the_roc_sweep(weights, scores):
    positive = TRUTH == 0
    expected = by_setting(reference.roc_auc_score, positive, scores, weights)
    assert_allclose(metrics.auc(positive, scores, weights), expected)
    curve = metrics.roc_curve(positive, scores[:, 0], weights)
    false, true, cuts = reference.roc_curve(
        positive, scores[:, 0], sample_weight=weights, drop_intermediate=False
    )
    assert_allclose(curve.area, expected[0])
    assert_allclose(curve.sensitivity[::-1], true)
    assert_allclose(1 - curve.specificity[::-1], false, atol=1e-14)
    assert_array_equal(curve.scores[::-1], cuts[1:])


def test_placements_count_the_pairs():
    positive, scores = TRUTH == 0, np.r_[np.inf, np.inf, -np.inf, TIED[3:, 0]]
    cases, controls = scores[positive, None], scores[~positive]
    wins = (cases > controls) + (cases == controls) / 2
    found = metrics.placements(positive, scores)
    assert_allclose(found[positive], wins.mean(axis=1))
    assert_allclose(found[~positive], wins.mean(axis=0))
    variance = sum(part.var(ddof=1) / len(part) for part in (found[positive], found[~positive]))
    assert_allclose(metrics.roc_curve(positive, scores).area_variance, variance)


def test_hand_and_till():
    expected = by_setting(reference.roc_auc_score, TRUTH, PROBABILITIES, None, multi_class="ovo")
    assert_allclose(metrics.multiclass_auc(TRUTH, PROBABILITIES), expected)
    assert np.isnan(metrics.auc(np.ones(200, bool), TIED[:, 0]))


def test_the_sweep_needs_memory_in_proportion_to_the_rows():
    scores = RNG.normal(size=200_000)
    tracemalloc.start()
    assert metrics.roc_curve(scores > 1, scores).area_variance == 0
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12 * scores.nbytes
