import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import multivariate_normal, multivariate_t

from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.posterior import softmax
from hdda.classification.quadratic import SingularClassError, fit_quadratic

PRIOR = np.array([0.3, 0.7])


def sample(sizes=(12, 60), p=3, seed=0):
    labels = np.repeat([0, 1], sizes)
    return np.random.default_rng(seed).normal(size=(len(labels), p)) * (1 + labels[:, None]), labels


def test_plug_in_scores_are_normal_log_densities():
    x, labels = sample()
    rule = fit_quadratic(ClassStatistics(x, labels, 2))
    parts = [x[labels == k] for k in range(2)]
    densities = [multivariate_normal(part.mean(0), np.cov(part.T)).logpdf(x) for part in parts]
    assert_allclose(
        softmax(rule.plug_in_scores(rule.distances(x), PRIOR)),
        softmax(np.transpose(densities) + np.log(PRIOR)),
    )


def test_predictive_scores_are_geissers_t_densities_for_unequal_classes():
    x, labels = sample()
    rule = fit_quadratic(ClassStatistics(x, labels, 2), unbiased=False)
    densities = []
    for part in (x[labels == 0], x[labels == 1]):
        n, p = part.shape
        shape = np.cov(part.T, ddof=0) * (n + 1) / (n - p)
        densities.append(multivariate_t(part.mean(0), shape, df=n - p).logpdf(x))
    assert_allclose(
        softmax(rule.predictive_scores(rule.distances(x), PRIOR)),
        softmax(np.transpose(densities) + np.log(PRIOR)),
    )


def test_debiased_scores_do_not_favour_the_larger_class():
    gaps = []
    for seed in range(300):
        x, labels = sample((20, 200), 4, seed)
        rule = fit_quadratic(ClassStatistics(x / (1 + labels[:, None]), labels, 2))
        gaps.append(np.diff(rule.debiased_scores(rule.distances(np.zeros((1, 4))), np.array([0.5, 0.5]))))
    assert abs(np.mean(gaps)) < 0.1


@pytest.mark.parametrize("unbiased", [True, False])
def test_leaving_one_out_equals_refitting(unbiased):
    x, labels = sample((8, 11))
    rule = fit_quadratic(ClassStatistics(x, labels, 2), unbiased)
    scores = rule.leave_one_out_scores(rule.distances(x), labels, PRIOR)
    for i in range(len(x)):
        rest = fit_quadratic(ClassStatistics(np.delete(x, i, 0), np.delete(labels, i), 2), unbiased)
        assert_allclose(scores[i], rest.plug_in_scores(rest.distances(x[[i]]), PRIOR)[0])


def test_nearly_collinear_features_keep_their_digits():
    x, labels = sample()
    mixed = x @ np.array([[1, 1, 0], [0, 1e-6, 0], [0, 0, 1]])
    expected = fit_quadratic(ClassStatistics(x, labels, 2)).distances(x)
    assert_allclose(fit_quadratic(ClassStatistics(mixed, labels, 2)).distances(mixed), expected, rtol=1e-7)


def test_a_singular_class_is_named_with_its_feature():
    x, labels = sample()
    x[labels == 1, 2] = x[labels == 1, 0] - x[labels == 1, 1]
    with pytest.raises(SingularClassError) as caught:
        fit_quadratic(ClassStatistics(x, labels, 2))
    assert caught.value.args == (1, 2)
