"""What `compare` reports beyond the error, and the honesty of its intervals."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn import metrics as reference
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

import hdda
from hdda import compare
from hdda.evaluation.measures import METRICS
from hdda.metrics import roc_curve

NAMES = np.array(["ill", "well", "mild"])


def sample(counts, p=4, shift=0.8, seed=0):
    y = np.repeat(np.arange(len(counts)), counts)
    return np.random.default_rng(seed).normal(size=(len(y), p)) + shift * (y[:, None] == np.arange(p)), NAMES[
        y
    ]


@pytest.mark.parametrize("counts", [(25, 60), (25, 60, 40)])
def test_every_measure_follows_from_the_held_out_predictions(counts):
    x, y = sample(counts)
    result = compare(x, y, ["lda", GaussianNB()], repeats=2, seed=1)
    for rule, rows in result.predictions.groupby("rule"):
        assert (y[rows["row"]] == rows["truth"]).all()
        figures = []
        for _, repeat in rows.groupby("repeat"):
            truth, predicted, p = (
                repeat["truth"],
                repeat["predicted"],
                repeat.filter(like="score_").to_numpy(),
            )
            assert sorted(repeat["row"]) == list(range(len(y)))
            figures.append(
                [
                    np.mean(truth != predicted),
                    1 - reference.balanced_accuracy_score(truth, predicted),
                    reference.roc_auc_score(truth, p[:, 1] if len(counts) == 2 else p, multi_class="ovo"),
                    reference.log_loss(truth, p),
                ]
            )
        assert_allclose(result.table.loc[rule, list(METRICS)], np.mean(figures, axis=0))
        errors = (rows["truth"] != rows["predicted"]).groupby(rows["truth"], observed=True).mean()
        assert_allclose(result.by_class.loc[rule], errors)


@pytest.mark.parametrize("metric", METRICS)
def test_the_metric_ranks_and_gets_the_intervals(metric):
    x, y = sample((300, 300), shift=1.5)
    result = compare(x, y, ["dlda+t+1", "lda"], metric=metric, seed=1)
    table, gap = result.table, result.differences.loc["dlda+t+1"]
    assert result.best == "lda"
    assert ((table["lower"] < table[metric]) & (table[metric] < table["upper"])).all()
    assert gap["difference"] == pytest.approx(table[metric].iloc[0] - table[metric].iloc[1])
    assert gap["upper"] < 0 if metric == "auc" else gap["lower"] > 0
    assert hdda.plot(result).get_yticklabels()[0].get_text() == "lda"


def test_the_auc_of_a_test_set_has_at_least_delongs_standard_error():
    (x, y), test = sample((50, 50)), sample((300, 900), seed=1)
    result = compare(x, y, "lda", test=test, metric="auc")
    curve = roc_curve(test[1] == "well", result.predictions["score_well"].to_numpy())
    assert 0.99 < result.table["se"].iloc[0] / np.sqrt(curve.area_variance) < 1.2


@pytest.mark.parametrize("metric", METRICS)
def test_no_interval_collapses_on_separated_classes(metric):
    row = compare(*sample((8, 8), shift=30), "lda", metric=metric, seed=1).table.iloc[0]
    assert row["upper"] - row["lower"] > 0.1


def test_a_rule_that_finds_no_case_is_shown_up_and_a_prior_mends_it():
    x, y = sample((30, 970), shift=0.3)
    result = compare(x, y, "logistic", seed=1)
    assert (result.baseline, *result.by_class.iloc[0]) == (0.03, 1, 0)
    assert "always answering 'well' has error 0.030" in str(result)
    assert "1.000" in str(result)
    rules = ["logistic", "linear", "lda", "qda", "sda", "pam", "lasso", "naive_bayes", "svm", GaussianNB()]
    equal = compare(*sample((30, 470), shift=1.2), rules, 3, 1, seed=1, prior={"ill": 0.5, "well": 0.5})
    assert (equal.by_class < 0.4).all(axis=None)


def test_a_rule_without_probabilities_has_an_auc_but_no_log_loss():
    x, y = sample((40, 40), shift=2)
    result = compare(x, y, ["svm", LinearSVC(), "lda"], repeats=1, metric="log_loss", seed=1)
    assert result.best == "lda"
    assert result.table["log_loss"].isna().tolist() == [True, True, False]
    assert (result.table["auc"] > 0.9).all()
    with pytest.raises(ValueError, match="needs probabilities, which 'svm'"):
        compare(x, y, "svm", metric="log_loss")


@pytest.mark.parametrize(
    ("rule", "n", "p"), [("lasso", 10, 50), ("pam", 12, 50), ("dlda", 12, 3000), ("svm", 12, 300)]
)
def test_leave_one_out_does_not_lean_against_the_tested_row(rule, n, p):
    runs = (compare(*sample((n // 2, n // 2), p, 0, seed), rule, folds=n, seed=seed) for seed in range(30))
    table = pd.concat([run.table for run in runs])
    assert table["error"].mean() == pytest.approx(0.5, abs=0.1)
    assert table["auc"].mean() == pytest.approx(0.5, abs=0.12)
    assert ((table["lower"] <= 0.5) & (table["upper"] >= 0.5)).sum() >= 24


@pytest.mark.parametrize("counts", [(30, 200), (60, 60, 60)])
def test_the_curves_agree_with_the_table(counts):
    result = compare(*sample(counts), ["lda", "svm"], repeats=2, metric="auc", seed=1)
    false, true = hdda.plot(result, "roc").lines[1].get_data()
    assert np.trapezoid(true, false) == pytest.approx(result.table["auc"].max(), abs=2e-3)
    diagonal, curve = hdda.plot(result, "calibration").lines
    claimed, observed = curve.get_data()
    assert observed.mean() == pytest.approx(
        30 / 230 if len(counts) == 2 else 1 - result.table["error"].iloc[0]
    )
    assert np.abs(claimed - observed).mean() < 0.1
    assert diagonal.get_xdata()[0] == 0
