import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from hdda import plot, predict, rda, rda_cv, set_seed
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.rda import fit_rda


def classes_apart(n, p, seed=0):
    codes = np.arange(n) % 3
    x = np.random.default_rng(seed).normal(size=(n, p))
    x[:, :4] += 2 * np.cos(np.outer(codes, np.arange(1, 5)))
    return x * np.linspace(0.5, 2, p), codes


@pytest.mark.parametrize("regularization", ["S", "R"])
@pytest.mark.parametrize("shape", [(20, 50), (50, 6)])
def test_grid_matches_the_dense_formula(shape, regularization):
    x, y = classes_apart(*shape)
    alphas, deltas = [0, 0.4, 0.95], [0, 0.5, 1000]
    fit = rda(x, y, x, y, alpha=alphas, delta=deltas, regularization=regularization)
    means = np.array([x[y == k].mean(0) for k in range(3)])
    pooled = (x - means[y]).T @ (x - means[y]) / len(x)
    target = np.diag(np.diag(pooled)) if regularization == "R" else np.eye(shape[1])
    for a, d in np.ndindex(3, 3):
        sigma = alphas[a] * pooled + (1 - alphas[a]) * target
        raw = np.linalg.solve(sigma, (means - x.mean(0)).T)
        b = np.sign(raw) * np.maximum(np.abs(raw) - deltas[d], 0)
        scores = (x - x.mean(0)) @ b - np.diag(b.T @ sigma @ b) / 2 + np.log(np.bincount(y) / len(y))
        np.testing.assert_allclose(fit.posterior[a, d], softmax(scores, axis=1), atol=1e-9)
        assert fit.ngene.iloc[a, d] == b.any(axis=1).sum()
    pd.testing.assert_frame_equal(fit.error, fit.testerror)


def test_posteriors_survive_large_alpha(dataset):
    x, y = dataset("khan2001")
    posterior = predict(rda(x, y, alpha=0.99, delta=0), x, type="posterior")
    np.testing.assert_allclose(posterior.sum(axis=1), 1)
    assert posterior.idxmax(axis=1).tolist() == list(y)


def test_prediction_needs_the_training_data_only_off_the_grid():
    x, y = classes_apart(30, 40)
    copy = x.copy()
    fit = rda(copy, y)
    copy[:] = 0
    fit = pickle.loads(pickle.dumps(fit))
    options = {"alpha": [0.55, 0.11], "delta": 1, "type": "posterior"}
    np.testing.assert_allclose(predict(fit, x[:5], **options), predict(fit, x, y, x[:5], **options))
    with pytest.raises(ValueError, match=r"alpha = 0\.5 is not on"):
        predict(fit, x, alpha=0.5)


def test_columns_and_classes_are_matched_by_name(dataset):
    iris = dataset("iris")
    x, y = iris.iloc[:, :4], iris["Species"]
    fit, folds = rda(x, y), [np.arange(k, 150, 3) for k in range(3)]
    expected = rda_cv(fit, x, y, folds=folds)
    turned = rda_cv(fit, x.iloc[:, ::-1], y.cat.reorder_categories(y.cat.categories[::-1]), folds=folds)
    np.testing.assert_array_equal(turned.yhat_new, expected.yhat_new)
    pd.testing.assert_frame_equal(rda_cv(rda("Species ~ .", iris), iris, folds=folds).cv_err, expected.cv_err)


def test_plot_has_a_curve_for_each_alpha():
    x, y = classes_apart(30, 40)
    set_seed(1)
    cv = rda_cv(rda(x, y, alpha=[0.1, 0.5]), x, y, nfold=3)
    errors, sizes = plot(cv)
    np.testing.assert_array_equal([line.get_ydata() for line in errors.lines], cv.cv_err)
    np.testing.assert_array_equal([line.get_ydata() for line in sizes.lines], cv.ngene)


def test_tuned_rule_is_accurate_sparse_and_free_of_units():
    x, y = classes_apart(90, 1000)
    new, truth = classes_apart(600, 1000, seed=1)
    units = np.geomspace(1e-6, 1e6, 1000)
    rule, rescaled = (fit_rda(ClassStatistics(x * u, y, 3), np.random.default_rng(1)) for u in (1, units))
    assert np.mean(rule.scores(new).argmax(axis=1) != truth) < 0.08
    assert rule.n_features < 200
    np.testing.assert_allclose(rescaled.scores(new * units), rule.scores(new), atol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x, y: rda(x, y, alpha=1.5), "alpha"),
        (lambda x, y: rda(x, y, delta=-1), "delta"),
        (lambda x, y: rda(x, y, x, y + 1), "ynew"),
        (lambda x, y: rda(x * 1e20, y), "regularization"),
        (lambda x, y: rda_cv(rda(x, y), x, y + 1), "classes"),
        (lambda x, y: rda_cv(rda(x, y), x, y, folds=[np.arange(1, 31)]), "counts from 0"),
        (lambda x, y: rda_cv(rda(x, y), x, y, folds=y), "list of arrays"),
        (lambda x, y: rda_cv(rda(x, y), x, y, folds=[[0], np.flatnonzero(y == 2)]), "fold 2 .* class '2'"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(*classes_apart(30, 40))
