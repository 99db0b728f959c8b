import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.linear_model import LinearRegression, LogisticRegression

import hdda
from hdda.api.rule import fit_rule
from hdda.evaluation.estimators import EstimatorRule
from hdda.evaluation.registry import METHODS
from hdda.evaluation.rules import NamedRule
from hdda.evaluation.split import Predictors, Split, StudyData
from hdda.evaluation.study import run_study
from hdda.folds import Resample

RNG = np.random.default_rng(0)
Y = np.arange(90) % 3
X = RNG.normal(size=(90, 5)) + 0.6 * Y[:, None]
DATA = StudyData(Predictors(X, table=X), Y, np.array(["c", "a", "b"]))
DRAW = Resample.from_training(RNG.integers(0, 90, 90), 90)


def predictions(rule, resample=DRAW, data=DATA):
    outcome = run_study(data, {"rule": rule}, [resample], seed=1)["rule"]
    assert outcome.failure is None
    return outcome.predictions[0]


@pytest.mark.parametrize(("name", "door"), [("lda", hdda.lda), ("qda", hdda.qda)])
def test_a_bootstrap_draw_trains_on_its_repeats(name, door):
    expected = door(X[DRAW.training], Y[DRAW.training]).predict(X[DRAW.test]).posterior
    assert_allclose(np.exp(predictions(NamedRule(name)).scores), expected, atol=1e-10)


def test_copies_of_a_row_share_an_inner_fold():
    assert_array_equal(Split(DATA, DRAW, (1,)).training.groups, DRAW.training)


def test_the_radial_machine_has_e1071s_defaults():
    y = np.where(Y == 0, "a", "b")
    assert fit_rule(X, y, "svm_radial").predict(X).tolist() == hdda.svm(X, hdda.factor(y)).predict(X).tolist()


def test_a_path_equals_its_settings_one_by_one():
    grid = METHODS["pam"].grids["threshold"](Split.whole(DATA, 0).training, 3)
    settings = [{"threshold": value} for value in grid]
    singly = [predictions(NamedRule("pam", parameters=setting)).scores for setting in settings]
    assert_allclose(predictions(NamedRule("pam", path=settings)).scores, np.stack(singly, axis=1), atol=1e-10)


def test_an_estimators_scores_follow_the_order_of_the_classes():
    expected = LogisticRegression().fit(X[DRAW.training], Y[DRAW.training]).predict_proba(X[DRAW.test])
    assert_allclose(np.exp(predictions(EstimatorRule(LogisticRegression())).scores), expected, atol=1e-6)


def test_a_class_without_training_rows_is_never_predicted():
    found = predictions(NamedRule("dlda"), Resample(np.flatnonzero(Y == 1)))
    assert set(found.values) == {0, 2}
    assert_allclose(softmax(found.scores, axis=1)[:, 1], 0)


def test_a_regression_keeps_its_numbers():
    data = StudyData(Predictors(X, table=X), X @ np.arange(5.0))
    assert_allclose(
        predictions(EstimatorRule(LinearRegression()), data=data).values, data.response[DRAW.test]
    )
