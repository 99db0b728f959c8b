import numpy as np
import pytest
from numpy.testing import assert_allclose

from hdda.classification import canonical
from hdda.classification.canonical import fit_discriminants, leave_one_out_scores
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.posterior import softmax

PRIOR = np.array([0.2, 0.5, 0.3])


def sample(n, p):
    rng = np.random.default_rng(p)
    labels = np.arange(n) % 3
    return (rng.normal(size=(n, p)) + 0.5 * rng.normal(size=(3, p))[labels]) @ rng.normal(size=(p, p)), labels


def posteriors(x, labels, new, unbiased=True):
    found = fit_discriminants(ClassStatistics(x, labels, 3), PRIOR, 1e-4, unbiased)
    return softmax(found.plug_in_scores(found.project(new), PRIOR))


@pytest.mark.parametrize("p", [1, 2, 6, 50])
def test_discriminants_are_uncorrelated_with_unit_variance_within_classes(p):
    x, labels = sample(30, p)
    found = fit_discriminants(ClassStatistics(x, labels, 3), PRIOR, 1e-4, True)
    within = found.project(x) - found.class_points[labels]
    assert_allclose(within.T @ within / 27, np.eye(min(p, 2)), atol=1e-10)
    assert_allclose(30 * PRIOR @ found.class_points**2 / 2, found.singular_values**2)
    assert found.rank == min(p, 27)


def with_column(values):
    x, labels = sample(24, 3)
    return np.c_[x, values(x, labels)], labels


DESIGNS = {
    "full rank": sample(24, 4),
    "one degree of freedom to spare": sample(24, 20),
    "none to spare": sample(24, 21),
    "wide": sample(24, 60),
    "collinear": with_column(lambda x, labels: x[:, 0] - x[:, 1]),
    "collinear only within classes": with_column(lambda x, labels: x[:, 0] + labels),
    "a column that one row spans": with_column(lambda x, labels: np.arange(24) == 5),
}


@pytest.mark.parametrize("unbiased", [True, False])
@pytest.mark.parametrize("design", DESIGNS)
def test_leaving_one_out_equals_refitting(design, unbiased):
    x, labels = DESIGNS[design]
    refitted = [posteriors(np.delete(x, i, 0), np.delete(labels, i), x[[i]], unbiased)[0] for i in range(24)]
    scores = leave_one_out_scores(ClassStatistics(x, labels, 3), PRIOR, 1e-4, unbiased)
    assert_allclose(softmax(scores), refitted, atol=1e-8)


@pytest.mark.parametrize("design", ["full rank", "collinear"])
def test_an_ordinary_design_needs_no_refit(design, monkeypatch):
    monkeypatch.delattr(canonical, "hold_out")
    assert np.isfinite(leave_one_out_scores(ClassStatistics(*DESIGNS[design], 3), PRIOR, 1e-4, True)).all()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_only_row_of_a_class_cannot_be_given_to_it(n_classes):
    labels = np.append(np.arange(11) % (n_classes - 1), n_classes - 1)
    training = ClassStatistics(sample(12, 2)[0], labels, n_classes)
    probabilities = softmax(leave_one_out_scores(training, training.proportions, 1e-4, True))
    assert probabilities[-1, -1] == 0
    assert_allclose(probabilities.sum(axis=1), 1)
