import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

import hdda
from hdda import sklearn as estimators

DEFAULTS = [getattr(estimators, name)() for name in estimators.__all__]


@pytest.fixture(scope="module")
def genes():
    x, y = hdda.datasets.khan2001()
    return pd.DataFrame(x[:, :600]).add_prefix("g"), np.asarray(y)


@parametrize_with_checks(DEFAULTS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", DEFAULTS, ids=repr)
def test_feature_names_are_checked(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


def test_posteriors_equal_the_functions(genes):
    x, y = genes
    pairs = [
        (estimators.NaiveBayes("pooled"), hdda.naiveBayes(x, y, variance="pooled").predict(x, type="raw")),
        (
            estimators.NearestShrunkenCentroids(2.0, offset_percent=20),
            hdda.pamr_predict(hdda.pamr_train(x, y, offset_percent=20), x, 2.0, type="posterior"),
        ),
        (
            estimators.Discriminant("factor", ranking="cat", select=30, q=2),
            hdda.discriminant(x, y, "factor", "cat", 30, q=2).predict(x, type="posterior"),
        ),
    ]
    for estimator, expected in pairs:
        found = estimator.fit(x, y).predict_proba(x)
        np.testing.assert_allclose(found, expected[estimator.classes_], atol=1e-9)


def test_a_pipeline_is_searched_with_feature_names(genes):
    x, y = genes
    pipeline = make_pipeline(estimators.HigherCriticismSelector(), estimators.Discriminant(select=None))
    grid = {
        "highercriticismselector__ranking": ["t", "cat"],
        "discriminant__covariance": ["diagonal", "thomaz"],
    }
    search = GridSearchCV(pipeline.set_output(transform="pandas"), grid, cv=3, error_score="raise").fit(x, y)
    selector, classifier = search.best_estimator_
    assert list(classifier.feature_names_in_) == list(x.columns[np.sort(selector.selected_)])
    assert search.best_score_ > 0.7


def test_selectors_keep_what_sda_ranking_marks():
    x, y = hdda.datasets.singh2002()
    assert estimators.FndrSelector().fit_transform(x, y).shape == (102, 166)
    assert estimators.HigherCriticismSelector("cat").fit_transform(x, y).shape == (102, 116)


def test_a_missing_label_among_words_is_not_a_class():
    with pytest.raises(ValueError, match="missing labels"):
        estimators.NaiveBayes().fit(np.eye(3), ["a", "b", np.nan])
