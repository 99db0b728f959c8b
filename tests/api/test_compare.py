from typing import ClassVar

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import hdda
from hdda import HddaWarning, compare
from hdda.api.rule import fit_rule
from hdda.evaluation.registry import METHODS


def sample(n=60, p=300, shift=1.5, k=2, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(n) % k
    return rng.normal(size=(n, p)) + shift * (np.arange(p) < 10) * y[:, None], y


def figures(result):
    return result.table.drop(columns="seconds")


class Recorder(ClassifierMixin, BaseEstimator):
    seen: ClassVar[list] = []

    def fit(self, x, y):
        self.rows_ = set(x[:, 0])
        return self

    def predict(self, x):
        self.seen.append((self.rows_, set(x[:, 0])))
        return np.zeros(len(x), dtype=int)


@pytest.mark.parametrize("k", [2, 3])
def test_every_method_learns_a_clear_signal(k):
    result = compare(
        *sample(150, 20, 2.5, k),
        rules=[*METHODS, "factor2", "svm+cat+5", "auto+t+hc"],
        folds=3,
        repeats=1,
        seed=1,
    )
    assert not result.failures
    # Least squares on indicators masks a class that lies between two others.
    assert (result.table["error"].drop(["linear"] * (k > 2)) < 0.12).all()
    assert result.table.loc["svm+cat+5", "features"] == 5


@pytest.mark.parametrize(("rule", "repeats"), [("dlda+t+30", 1), ("dlda", 4), ("sda+cat+hc", 2)])
def test_noise_is_reported_as_a_half_and_covered(rule, repeats):
    tables = [
        compare(*sample(40, 250, 0, seed=seed), rules=rule, repeats=repeats, seed=seed).table
        for seed in range(100)
    ]
    table = pd.concat(tables)
    assert table["error"].mean() == pytest.approx(0.5, abs=0.03)
    assert ((table["lower"] <= 0.5) & (table["upper"] >= 0.5)).mean() >= 0.9


def test_the_interval_narrows_with_the_sample_and_not_with_repeats():
    def width(n, repeats):
        row = compare(*sample(n, 10, 0.5), rules="dlda", repeats=repeats, seed=1).table.iloc[0]
        return row["upper"] - row["lower"]

    assert width(100, 30) == pytest.approx(width(100, 1), rel=0.1)
    assert width(1600, 1) == pytest.approx(width(100, 1) / 4, rel=0.25)


def test_rules_share_folds_and_never_see_their_test_rows():
    x, y = sample(30, 2)
    Recorder.seen.clear()
    compare(x, y, rules=[Recorder(), Recorder()], folds=5, repeats=2, seed=1)
    assert Recorder.seen[::2] == Recorder.seen[1::2]
    assert len(Recorder.seen) == 20
    assert all(train.isdisjoint(test) and len(train | test) == 30 for train, test in Recorder.seen)


def test_the_seed_fixes_the_result_whatever_runs_beside_it():
    x, y = sample(shift=0.7)
    rules = ["pam", "sda+cat+hc", ExtraTreesClassifier(5)]
    serial = compare(x, y, rules, 4, 2, seed=3)
    pd.testing.assert_frame_equal(figures(compare(x, y, rules, 4, 2, seed=3, n_jobs=2)), figures(serial))
    pd.testing.assert_frame_equal(figures(compare(x, y, rules[::-1], 4, 2, seed=3))[::-1], figures(serial))
    assert not figures(compare(x, y, rules, 4, 2, seed=4)).equals(figures(serial))


def test_set_seed_stands_in_for_a_seed():
    seeds = []
    for _ in range(2):
        hdda.set_seed(5)
        seeds.append(compare(*sample(), rules="dlda", repeats=1).seed)
    assert seeds[0] == seeds[1] != compare(*sample(), rules="dlda", repeats=1).seed


def test_a_failure_keeps_the_other_results():
    with pytest.warns(HddaWarning, match="broken failed"):
        result = compare(*sample(), rules={"broken": LogisticRegression(C=-1), "mine": "dlda"}, seed=1)
    assert "'C' parameter" in result.failures["broken"]
    assert result.table["error"].isna().tolist() == [True, False]
    assert result.best == "mine"
    assert "broken failed" in str(result)
    assert result.to_frame()["failure"].notna().tolist() == [True, False]


def test_differences_are_paired():
    x, y = sample(400, 10, 0.3)
    result = compare(x, y, rules=["fisher", LinearDiscriminantAnalysis(), "dlda+t+1"], repeats=1, seed=1)
    twin, poor = result.differences.iloc[1], result.differences.iloc[2]
    assert abs(twin["difference"]) < 0.005
    assert 0 < twin["se"] < result.table["se"].min() / 3
    assert poor["lower"] > 0


def test_given_test_rows_equal_a_fit_by_hand(dataset):
    iris = dataset("iris")
    train, test = iris.iloc[::2], iris.iloc[1::2]
    expected = hdda.risk(test["Species"], hdda.lda("Species ~ .", train).predict(test).class_)
    turned = test.iloc[:, ::-1], test["Species"].astype(str)
    rules = ["fisher", LinearDiscriminantAnalysis()]
    for arguments in [(train.iloc[:, :4], train["Species"]), ("Species ~ .", train)]:
        for _, row in compare(*arguments, rules=rules, test=turned).table.iterrows():
            assert (row["error"], row["lower"], row["upper"]) == (expected.estimate, *expected.interval)


def test_a_share_is_held_out():
    result = compare(*sample(100), rules="dlda", test=0.3, repeats=4, seed=1)
    assert result.design == "Tested on 30 held-out rows, 4 repeats"


def test_factors_reach_each_rule_in_its_own_form(dataset):
    votes = dataset("HouseVotes84")
    x, y = votes.iloc[:, 1:], votes["Class"]
    by_name = make_pipeline(make_column_transformer((OneHotEncoder(), ["V4"])), LogisticRegression())
    table = compare(x, y, rules=["naive_bayes", by_name], test=(x, y)).table
    assert table["error"].iloc[0] == hdda.risk(y, hdda.naiveBayes(x, y).predict(x)).estimate
    assert table["error"].iloc[1] < 0.06
    with pytest.raises(ValueError, match="missing values in 'V1'"):
        compare(x, y, rules="dlda")
    whole = votes.dropna()
    rules = ["naive_bayes", "dlda"]
    by_formula = compare("Class ~ .", votes, rules, seed=1)
    assert "203 incomplete rows left out" in str(by_formula)
    text = pl.from_pandas(whole.iloc[:, 1:].astype(str))
    pd.testing.assert_frame_equal(figures(compare(text, whole["Class"], rules, seed=1)), figures(by_formula))


def test_a_class_of_one_row_counts_as_an_error():
    x, y = sample(41, 20, 5)
    y[-1] = 2
    result = compare(x, y, rules=["dlda", "pam", LinearDiscriminantAnalysis()], folds=41)
    assert not result.failures
    assert (result.table["error"] >= 1 / 41).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rules": "dlad"}, "did you mean 'dlda'"),
        ({"rules": "dlda+hc"}, "SCORE"),
        ({"rules": []}, "rules"),
        ({"rules": [LogisticRegression]}, "instances"),
        ({"folds": 1}, "folds"),
        ({"repeats": 10**9}, "repeats"),
        ({"test": 1.5}, "test"),
        ({"test": (np.ones((2, 300)), ["a", "b"])}, "classes are"),
        ({"test": (np.ones((2, 3)), [0, 1])}, "3 columns"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        compare(*sample(), **options)


def test_an_identifier_is_not_taken_for_a_factor():
    x, y = sample(p=3)
    with pytest.raises(ValueError, match="'patient'"):
        compare(pd.DataFrame(x).assign(patient=[f"p{i}" for i in range(60)]), y)


def test_the_plot_shows_the_best_rule_first():
    result = compare(*sample(), rules=["fisher", "dlda+t+10"], repeats=1, seed=1)
    assert [label.get_text() for label in hdda.plot(result).get_yticklabels()] == ["dlda+t+10", "fisher"]


def test_a_trained_rule_leaves_incomplete_rows_missing(dataset):
    iris = dataset("iris")
    fit = fit_rule(iris.iloc[:, :4], iris["Species"], "fisher")
    expected = hdda.lda("Species ~ .", iris).predict(iris).posterior
    iris.iloc[3, 1] = expected.iloc[3] = np.nan
    np.testing.assert_allclose(fit.predict(iris, type="posterior"), expected, atol=1e-10)
    assert fit.predict(iris).isna().sum() == 1


@pytest.mark.parametrize("test", [None, 0.3])
def test_copies_of_a_row_in_one_group_do_not_narrow_the_interval(dataset, test):
    iris = dataset("iris")
    rows = np.arange(150).repeat(3)
    x, y = iris.iloc[:, :4].to_numpy(), iris["Species"].to_numpy()
    once = hdda.compare(x, y, "dlda", repeats=1, seed=1, test=test).table
    thrice = hdda.compare(x[rows], y[rows], "dlda", repeats=1, seed=1, test=test, groups=rows).table
    pd.testing.assert_frame_equal(once.iloc[:, :4], thrice.iloc[:, :4])


def test_features_that_give_the_classes_away_are_refused(dataset):
    iris = dataset("iris")
    with pytest.raises(ValueError, match="response itself, in column 'Species'"):
        hdda.compare(iris, iris["Species"])
    with pytest.raises(ValueError, match="'X' only numbers the rows"):
        hdda.compare("Species ~ .", hdda.read_csv(text=iris.to_csv()))


def test_folds_are_not_ignored_beside_a_test_share(dataset):
    with pytest.raises(ValueError, match="either folds or test"):
        hdda.compare("Species ~ .", dataset("iris"), folds=5, test=0.3)


@pytest.mark.parametrize("formula", ["y ~ as.numeric(reorder(f, y))", "y ~ a + a:y", "I(a > 0) ~ log(a + 9)"])
def test_the_response_is_refused_inside_a_term(formula):
    data = pd.DataFrame({"y": np.arange(40) % 2, "f": list("pqrst") * 8, "a": np.linspace(-1, 1, 40)})
    with pytest.raises(ValueError, match=r"the response '[ya]' is used in"):
        compare(formula, data, "dlda")
    assert not compare("I(a > y) ~ a + f", data, "dlda", seed=1).failures


@pytest.mark.parametrize("k", [2, 3])
def test_a_class_lost_to_missing_values_is_named(k):
    x, y = sample(p=2, k=k)
    data = pd.DataFrame({"a": x[:, 0], "b": np.where(y == 1, np.nan, x[:, 1]), "y": y + 7})
    with pytest.raises(ValueError, match="class '8' has a missing value, in 'b'"):
        compare("y ~ .", data, "dlda")


def test_the_limit_on_levels_holds_under_a_formula():
    data = pd.DataFrame({"town": [f"t{k // 2}" for k in range(2200)], "y": np.arange(2200) % 2})
    with pytest.raises(ValueError, match="'town' holds 1100"):
        compare("y ~ town", data, "dlda")
