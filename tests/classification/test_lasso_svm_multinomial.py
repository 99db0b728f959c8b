import numpy as np
import pytest

from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.lasso import fit_lasso
from hdda.classification.multinomial import fit_multinomial_rule
from hdda.classification.svm import fit_svm


def lasso(training):
    return fit_lasso(training, np.random.default_rng(0))


def sample(seed, n, p, n_classes):
    labels = (n - np.arange(n)) % n_classes
    x = np.random.default_rng(seed).standard_normal((n, p))
    x[:, : 3 * n_classes] += 3 * np.eye(n_classes).repeat(3, axis=1)[labels]
    return x, labels


@pytest.mark.parametrize("fit", [lasso, fit_svm, fit_multinomial_rule])
@pytest.mark.parametrize(("n", "p", "n_classes"), [(200, 12, 2), (200, 12, 4), (61, 90, 3)])
def test_rules_learn_clear_classes_in_any_units(fit, n, p, n_classes):
    (x, labels), (new, truth) = sample(0, n, p, n_classes), sample(1, 300, p, n_classes)
    units = 10.0 ** np.linspace(-30, 30, p)
    classes = fit(ClassStatistics(x, labels, n_classes)).scores(new).argmax(axis=1)
    rescaled = fit(ClassStatistics((x + 1e4) * units, labels, n_classes)).scores((new + 1e4) * units)
    assert np.mean(classes != truth) < 0.1
    np.testing.assert_array_equal(rescaled.argmax(axis=1), classes)


@pytest.mark.parametrize("fit", [lasso, fit_svm, fit_multinomial_rule])
@pytest.mark.parametrize("labels", [[0, 1], [0, 0, 0, 1], [2, 0, 0, 1, 0, 1]])
@pytest.mark.parametrize("spread", [0, 1])
def test_tiny_classes_and_constant_features_give_finite_scores(fit, labels, spread):
    x = 1 + spread * np.random.default_rng(0).standard_normal((len(labels), 3))
    scores = fit(ClassStatistics(x, np.array(labels), max(labels) + 1)).scores(x)
    assert scores.shape == (len(x), max(labels) + 1)
    assert np.isfinite(scores).all()


def test_the_lasso_keeps_few_of_many_features():
    x, labels = sample(0, 60, 2000, 2)
    assert 1 <= lasso(ClassStatistics(x, labels, 2)).n_features <= 15
