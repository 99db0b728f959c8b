import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression

from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.posterior import softmax
from hdda.classification.regression_rules import fit_indicators, fit_logistic


def sample(n_classes, n=150, p=4):
    rng = np.random.default_rng(0)
    labels = np.arange(n) % n_classes
    return rng.normal(size=(n, p)) + rng.normal(size=(n_classes, p))[labels] / 2 + 100, labels


def test_logistic_gives_the_maximum_likelihood_posterior():
    x, labels = sample(2)
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(x - 100, labels)
    posterior = softmax(fit_logistic(ClassStatistics(x, labels, 2)).scores(x))
    np.testing.assert_allclose(posterior, peer.predict_proba(x - 100), atol=1e-8)


def test_logistic_separates_what_can_be_separated():
    x, labels = sample(2, n=60, p=50)
    x[:, 1] = x[:, 0]
    np.testing.assert_array_equal(
        fit_logistic(ClassStatistics(x, labels, 2)).scores(x).argmax(axis=1), labels
    )


@pytest.mark.parametrize("n_classes", [2, 5])
def test_linear_scores_are_the_fitted_indicators_of_the_training_rows(n_classes):
    x, labels = sample(n_classes)
    peer = LinearRegression().fit(x[20:], np.eye(n_classes)[labels[20:]])
    rule = fit_indicators(ClassStatistics(x, np.where(np.arange(len(x)) < 20, -1, labels), n_classes))
    np.testing.assert_allclose(rule.scores(x), peer.predict(x), atol=1e-11)


@pytest.mark.parametrize("fit", [fit_logistic, fit_indicators])
def test_more_features_than_rows_are_refused_with_the_reason(fit):
    with pytest.raises(ValueError, match="20 rows and 5000 features"):
        fit(ClassStatistics(*sample(2, n=20, p=5000), 2))
