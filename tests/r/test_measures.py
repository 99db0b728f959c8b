"""caret's measures and the tests of fit: the input that scripts pass, and the mistakes that they make."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import hdda
from hdda.printing.tables import NamedVector
from hdda.r.htest import HTest, NamedNumber

TRUTH = pd.Series([0, 0, 0, 0, 1, 1, 1], index=list("abcdefg"))
SCORES = pd.Series([0.1, 0.2, 0.3, 0.7, 0.4, 0.8, 0.9], index=TRUTH.index)
SAID = (SCORES > 0.5).astype(int)


@pytest.mark.parametrize(
    "convert",
    [list, np.asarray, pd.Series.to_frame, pd.Categorical, hdda.factor, lambda v: pl.Series(v.to_numpy())]
    + [lambda v, kind=kind: v.astype(kind) for kind in (bool, "boolean", float, "Int64", str)],
)
def test_every_kind_of_vector_gives_the_same_counts(convert):
    for pair in ((convert(SAID), TRUTH), (SAID, convert(TRUTH))):
        result = hdda.confusionMatrix(*pair, positive=1)
        assert result.table.to_numpy().tolist() == [[3, 1], [1, 2]]
        assert result.byClass["Sensitivity"] == 2 / 3


def test_the_rows_of_a_table_are_matched_by_name():
    for counts in (
        hdda.table(SAID, TRUTH).iloc[::-1],
        pd.crosstab(SCORES > 0.5, TRUTH),
        hdda.table(SAID, TRUTH, useNA="always"),
    ):
        assert hdda.confusionMatrix(counts).table.to_numpy().tolist() == [[3, 1], [1, 2]]
    assert hdda.confusionMatrix(hdda.table(SCORES > 1, TRUTH)).table.to_numpy().tolist() == [[4, 3], [0, 0]]


def test_a_plain_truth_takes_the_levels_of_a_categorical_prediction():
    said = pd.Categorical(["yes", "no"], ["yes", "no"])
    assert hdda.confusionMatrix(said, ["yes", "no"]).positive == "yes"
    assert hdda.confusionMatrix(said, ["no", "no"]).table.shape == (2, 2)
    assert hdda.confusionMatrix(said, pd.Categorical(["yes", "no"])).positive == "no"


def test_proportions_have_no_tests():
    overall = hdda.confusionMatrix(hdda.prop_table(hdda.table(SAID, TRUTH))).overall
    assert overall["Accuracy"] == pytest.approx(5 / 7)
    assert overall.iloc[2:].isna().all()


def test_missing_predictions_are_left_out_of_every_count():
    said, truth = ["a", None, "a", "a", "b"], ["a", "a", "a", "b", "b"]
    assert hdda.posPredValue(said, truth) == pytest.approx(2 / 3)
    assert np.isnan(hdda.sensitivity(said, truth, na_rm=False))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hdda.confusionMatrix(SCORES, TRUTH), "turn probabilities into classes"),
        (lambda: hdda.confusionMatrix(np.c_[SCORES, SCORES], TRUTH), "2 columns"),
        (lambda: hdda.confusionMatrix(SAID + 1, TRUTH), "levels '2', which reference lacks"),
        (lambda: hdda.confusionMatrix(SAID[::-1], TRUTH), "indexes"),
        (lambda: hdda.confusionMatrix(SAID[1:], TRUTH), "6 and 7"),
        (lambda: hdda.confusionMatrix([1, 1], [1, 1]), "only the class '1'"),
        (lambda: hdda.confusionMatrix(pd.crosstab(SAID, TRUTH, margins=True)), "margins"),
        (lambda: hdda.confusionMatrix([1, 2, 3], [1, 2, 3], prevalence=0.2), "each of the classes"),
        (lambda: hdda.confusionMatrix(hdda.lda(SCORES, TRUTH).predict(), TRUTH), r"\.class_"),
        (lambda: hdda.sensitivity([1, 2, 3], [1, 2, 3]), "positive="),
        (lambda: hdda.RMSE(["a", "b"], [1, 2]), "numeric"),
        (lambda: hdda.twoClassSummary({"obs": TRUTH, "pred": SAID}), "classProbs"),
        (lambda: hdda.hoslem_test(SCORES, TRUTH), "come second"),
        (lambda: hdda.hoslem_test(TRUTH, SCORES * 3), "probabilities"),
        (lambda: hdda.hoslem_test(TRUTH, SAID * 0 + 0.5), "3 groups"),
        (lambda: hdda.pR2(hdda.lda(SCORES, TRUTH)), "likelihood"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_hosmer_lemeshow_is_pearsons_test_of_the_groups():
    test = hdda.hoslem_test(TRUTH.map({0: "no", 1: "yes"}), SCORES, g=3)
    expected = stats.chisquare(test.observed.to_numpy().ravel(), test.expected.to_numpy().ravel(), ddof=4)
    assert (test.statistic, test.p_value) == pytest.approx(tuple(expected))
    assert test.observed["y1"].tolist() == [0, 1, 2]


def test_a_test_prints_every_part_and_pickles():
    test = HTest(
        method="long words " * 8,
        data_name="x",
        statistic=NamedNumber(123456.789, "W"),
        parameter=NamedVector([3, 12.345678], ["num df", "denom df"]),
        p_value=1e-20,
        alternative="less",
        null_value=NamedVector([1, 2.5], ["a", "b"]),
        conf_int=np.array([-np.inf, 1234.56789]),
        conf_level=0.975,
    )
    assert str(pickle.loads(pickle.dumps(test))).splitlines()[2:] == [
        "\twords long words",
        "",
        "data:  x",
        "W = 123457, num df = 3.000, denom df = 12.346, p-value < 2.2e-16",
        "alternative hypothesis: less",
        "null values:",
        "  a   b ",
        "1.0 2.5 ",
        "97.5 percent confidence interval:",
        "     -Inf 1234.568",
    ]
    assert f"{test.statistic:.1f} {test.statistic}" == "123456.8 123456.789"


def test_the_null_model_of_pr2_keeps_the_offset(dataset):
    cars = dataset("mtcars")
    in_formula = hdda.glm("carb ~ wt + offset(log(hp))", "poisson", cars)
    for fit in in_formula, hdda.glm("carb ~ wt", "poisson", cars, offset="log(hp)"):
        assert hdda.pR2(fit)["G2"] == pytest.approx(fit.null_deviance - fit.deviance())


def test_measures_of_numbers_are_carets():
    pred, obs = [1, 2, 4, 3, np.nan, 7], [1.5, 2, 3, 5, 4, 6]
    assert np.isnan([hdda.MAE(pred, obs), hdda.R2(pred, obs)]).all()
    assert hdda.MAE(pred, obs, na_rm=True) == pytest.approx(0.9)
    assert hdda.R2(pred, obs=obs, na_rm=True) == pytest.approx(0.7075471698)
    assert hdda.R2(pred=pred, obs=obs, formula="traditional", na_rm=True) == pytest.approx(0.5833333333)


def test_log_loss_is_carets():
    held_out = {"obs": list("abca"), "a": [0.7, 0.2, 0.5, 1], "b": [0.2, 0.5, 0.5, 0], "c": [0.1, 0.3, 0, 0]}
    assert hdda.mnLogLoss(held_out)["logLoss"] == pytest.approx(8.89714963)
    assert hdda.mnLogLoss(held_out | {"b": [np.nan, 0.5, 0.5, 0]})["logLoss"] == pytest.approx(11.74397453)
