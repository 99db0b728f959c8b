import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from hdda.classification.bayes import categorical, normal
from hdda.classification.bayes.categorical import fit_categorical
from hdda.classification.bayes.rule import fit_mixed_bayes, fit_naive_bayes
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.mixed import MixedFeatures
from hdda.classification.posterior import softmax


def parts(x, n_levels):
    return x[:, n_levels == 0], np.fmax(x.T[n_levels > 0], -1).astype(np.int32, order="C")


def mixed(x, n_levels):
    return MixedFeatures(*parts(x, n_levels), n_levels == 0, tuple(n_levels[n_levels > 0].tolist()))


def sample(n, p, n_classes):
    rng = np.random.default_rng(n + p)
    labels = np.arange(n) % n_classes
    return rng.normal(size=(n, p)) * (1 + labels[:, None] / 4) + labels[:, None] / 3, labels


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(("n", "p", "n_classes"), [(31, 1, 2), (64, 64, 3), (101, 131, 7)])
def test_scores_are_sums_of_log_densities_with_gaps_skipped(n, p, n_classes, order):
    x, labels = sample(n, p, n_classes)
    x[np.random.default_rng(0).random(x.shape) < 0.1] = np.nan
    x = np.asarray(x, order=order)
    expected = [
        np.log(np.mean(labels == k))
        + np.nansum(norm.logpdf(x, np.nanmean(x[labels == k], 0), np.nanstd(x[labels == k], 0, ddof=1)), 1)
        for k in range(n_classes)
    ]
    rule = fit_mixed_bayes(MixedFeatures.of_numbers(x), labels, n_classes)
    assert_allclose(rule.scores(x), np.transpose(expected), rtol=1e-12)


def test_maximum_likelihood_variances_agree_with_scikit_learn():
    x, labels = sample(200, 5, 3)
    ours = softmax(fit_naive_bayes(ClassStatistics(x, labels, 3), "mle").scores(x))
    assert_allclose(ours, GaussianNB(var_smoothing=0).fit(x, labels).predict_proba(x), rtol=1e-10)


def test_pooled_variances_are_those_of_the_diagonal_rule():
    x, labels = sample(50, 4, 3)
    training = ClassStatistics(x, labels, 3)
    assert_allclose(fit_naive_bayes(training, "pooled").continuous.deviations, [training.deviations] * 3)


@pytest.mark.parametrize("n_classes", [2, 4, 9])
def test_tables_agree_with_scikit_learn(n_classes):
    rng = np.random.default_rng(1)
    n_levels, labels = np.array([2, 7, 3]), np.arange(1100) % n_classes
    x = rng.integers(n_levels, size=(1100, 3)).astype(float)
    ours = softmax(
        fit_mixed_bayes(mixed(x, n_levels), labels, n_classes, laplace=0.5).scores_of_parts(
            *parts(x, n_levels)
        )
    )
    assert_allclose(ours, CategoricalNB(alpha=0.5).fit(x, labels).predict_proba(x), rtol=1e-11)


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32])
def test_a_code_out_of_range_counts_as_missing(dtype):
    codes = np.array([[0, 1, -1, 100, -100, 1]], dtype=dtype)
    tables = fit_categorical(codes, [2], np.array([0, 1, 0, 1, 0, -1]), 2)
    assert_array_equal(tables.counts, [[1, 0], [0, 1], [2, 1]])
    scores = np.zeros((6, 2))
    tables.add_scores(codes, scores)
    assert_array_equal(scores[2:5], 0)


def test_rows_left_out_do_not_reach_the_fit():
    x, labels = sample(60, 3, 2)
    x[:, 1] = np.arange(60) % 3
    n_levels = np.array([0, 3, 0])
    masked = fit_mixed_bayes(mixed(x, n_levels), np.where(np.arange(60) < 20, -1, labels), 2)
    assert_allclose(
        masked.scores_of_parts(*parts(x, n_levels)),
        fit_mixed_bayes(mixed(x[20:], n_levels), labels[20:], 2).scores_of_parts(*parts(x, n_levels)),
    )


def test_a_class_without_values_of_a_feature_borrows_from_the_others():
    x = np.array([[1, 0], [3, 1], [5, 1], [9, 1], [np.nan, np.nan]])
    rule = fit_mixed_bayes(mixed(x, np.array([0, 2])), np.array([0, 0, 1, 1, 2]), 3)
    assert_allclose([rule.continuous.means[2, 0], rule.continuous.deviations[2, 0] ** 2], [4.5, 5])
    assert_allclose(rule.categorical.table(0)[2], [0.25, 0.75])


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_a_class_with_no_spread_takes_the_pooled_deviation(unit):
    x = unit * np.array([[0.0], [0], [0], [1], [2], [3]])
    scores = fit_naive_bayes(ClassStatistics(x, np.repeat([0, 1], 3), 2)).scores(x)
    assert_allclose(scores, np.log(0.5) + norm.logpdf(x, [0, 2 * unit], [unit * np.sqrt(0.5), unit]))


def test_a_constant_feature_has_no_say_however_far_a_new_value_lies():
    x, labels = sample(30, 2, 2)
    rule = fit_naive_bayes(ClassStatistics(np.c_[x, np.full(30, 0.1)], labels, 2))
    expected = fit_naive_bayes(ClassStatistics(x, labels, 2)).scores(x)
    assert_array_equal(rule.scores(np.c_[x, np.full(30, 1e12)]), expected)


def test_neither_threads_nor_batches_change_a_bit(monkeypatch):
    x, labels = sample(3000, 70, 5)
    x[:, :9] = np.abs(x[:, :9]).astype(int) % 3
    n_levels = np.where(np.arange(70) < 9, 3, 0)
    for module in (normal, categorical):
        monkeypatch.setattr(module, "thread_count", lambda work: 1)
    serial = fit_mixed_bayes(mixed(x, n_levels), labels, 5).scores_of_parts(*parts(x, n_levels))
    for module in (normal, categorical):
        monkeypatch.setattr(module, "thread_count", lambda work: 3)
    monkeypatch.setattr("hdda._core.threads.WORK_PER_CALL", 50_000)
    assert_array_equal(
        fit_mixed_bayes(mixed(x, n_levels), labels, 5).scores_of_parts(*parts(x, n_levels)), serial
    )


def test_rows_of_another_width_are_refused():
    x, labels = sample(30, 4, 2)
    with pytest.raises(ValueError, match="4 columns"):
        fit_naive_bayes(ClassStatistics(x, labels, 2)).scores(x[:, :3])
