import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdda
from hdda import HddaWarning, naiveBayes


@pytest.fixture
def breaks(dataset):
    d = dataset("warpbreaks")
    return d[["breaks", "tension"]], d["wool"]


def test_the_published_table_of_house_votes(dataset):
    """The result of the first example on e1071's help page for naiveBayes."""
    d = dataset("HouseVotes84")
    predicted = naiveBayes("Class ~ .", data=d).predict(d)
    assert_array_equal(hdda.table(predicted, d["Class"]), [[238, 13], [29, 155]])


def test_a_word_absent_from_one_class_does_not_wreck_the_spam_filter():
    x, y = hdda.datasets.spam()
    x, y, flat_splits = np.asarray(x), np.asarray(y), 0
    for seed in range(20):
        train = np.random.default_rng(seed).random(len(x)) < 0.7
        fit = naiveBayes(x[train], y[train])
        flat_splits += any((table["sd"] == 0).any() for table in fit.tables.values())
        assert 0.15 < np.mean(fit.predict(x[~train]) != y[~train]) < 0.22
    assert flat_splits > 0


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x.astype({"tension": str}),
        lambda x: x.astype({"tension": "string[pyarrow]", "breaks": "Int16"}),
        lambda x: x.to_numpy(dtype=object),
        lambda x: x.to_numpy(dtype=object).tolist(),
        lambda x: x.to_dict("list"),
    ],
)
def test_any_container_of_mixed_columns_gives_the_same_rule(breaks, convert):
    x, y = breaks
    ours = naiveBayes(convert(x), y.array).predict(convert(x), "raw")
    assert_allclose(ours, naiveBayes(x, y).predict(x, "raw"))


def test_one_row_may_be_a_series_or_a_list(breaks):
    x, y = breaks
    fit = naiveBayes(x, y)
    expected = fit.predict(x.iloc[[3]], "raw")
    assert_allclose(fit.predict(x.iloc[3], "raw"), expected)
    assert_allclose(fit.predict(x.iloc[3].tolist(), "raw"), expected)


def test_absent_columns_and_new_levels_are_skipped_with_a_warning(breaks):
    x, y = breaks
    fit, expected = naiveBayes(x, y), naiveBayes(x[["breaks"]], y).predict(x, "raw")
    with pytest.warns(HddaWarning, match="tension"):
        assert_allclose(fit.predict(x[["breaks"]], "raw"), expected)
    with pytest.warns(HddaWarning, match="'tension' has the new levels 'X'"):
        assert_allclose(fit.predict(x.assign(tension="X"), "raw"), expected)


@pytest.mark.parametrize("formula", [False, True])
def test_rows_without_any_of_the_features_are_refused(breaks, formula):
    x, y = breaks
    fit = naiveBayes("y ~ .", x.assign(y=y)) if formula else naiveBayes(x, y)
    with pytest.raises(ValueError, match="breaks"):
        fit.predict(x.add_prefix("other "))


def test_a_factor_of_numbers_takes_plain_numbers_but_a_factor_of_words_does_not(breaks):
    x, y = breaks
    coded = x.assign(tension=x["tension"].cat.codes)
    fit = naiveBayes(coded.astype({"tension": "category"}), y)
    assert_allclose(fit.predict(coded, "raw"), naiveBayes(x, y).predict(x, "raw"))
    with pytest.raises(TypeError, match="tension"):
        naiveBayes(x, y).predict(coded)


def test_factors_with_few_and_many_levels_go_together():
    ids = np.arange(40_000)
    x = pd.DataFrame({"few": ids % 3, "some": ids % 300, "many": ids}).astype("category")
    assert_array_equal(naiveBayes(x, ids % 2, laplace=1).predict(x), ids % 2)


def test_a_column_of_missing_values_is_ignored(breaks):
    x, y = breaks
    gaps = x.assign(number=np.nan, level=pd.Categorical([None] * len(x), ["a", "b"]))
    ours = naiveBayes(gaps, y).predict(x.assign(number=1.0, level="a"), "raw")
    assert_allclose(ours, naiveBayes(x, y).predict(x, "raw"))


def test_a_class_without_values_of_a_feature_is_named(breaks):
    x, y = breaks
    gaps = x.assign(tension=x["tension"].where(y == "A"))
    gaps.iloc[:6, 1] = None
    with pytest.warns(HddaWarning, match="class 'B' has too few values of 'tension'"):
        table = naiveBayes(gaps, y).tables["tension"]
    assert_allclose(table, [[3 / 21, 9 / 21, 9 / 21]] * 2)
    with pytest.raises(ValueError, match="class 'B' has too few values of 'breaks'"):
        naiveBayes(x.assign(breaks=x["breaks"].where(y == "A")), y)
    assert_allclose(naiveBayes(gaps, y, laplace=1).tables["tension"].loc["B"], 1 / 3)


def test_a_pooled_variance_serves_a_class_of_one_row(dataset):
    d = dataset("iris").iloc[49:]
    assert naiveBayes("Species ~ .", d, variance="pooled").predict(d).iloc[0] == "setosa"


def test_a_threshold_of_zero_rules_a_class_out():
    fit = naiveBayes({"a": list("xxyy")}, list("ppqq"))
    assert_allclose(fit.predict({"a": ["x"]}, "raw", threshold=0), [[1, 0]], atol=1e-200)


def test_the_fit_outlives_edits_and_pickling(breaks):
    x, y = breaks
    new, fit = x.copy(), naiveBayes(x, y)
    before, text = fit.predict(new, "raw"), str(fit)
    x.iloc[:, 0], x.iloc[:, 1], y.iloc[:] = 0, "L", "A"
    fit = pickle.loads(pickle.dumps(fit))
    assert_array_equal(fit.predict(new, "raw"), before)
    assert str(fit) == text


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"laplace": -1}, "laplace"),
        ({"variance": "robust"}, "variance"),
        ({"na_action": "na.omit"}, "na_action"),
        ({"usekernel": True}, "usekernel"),
    ],
)
def test_bad_arguments_are_named(breaks, options, named):
    with pytest.raises((ValueError, TypeError), match=named):
        naiveBayes(*breaks, **options)


def test_a_matrix_term_is_refused(dataset):
    with pytest.raises(ValueError, match="poly"):
        naiveBayes("wool ~ poly(breaks, 2)", dataset("warpbreaks"))


def test_a_term_is_not_confused_with_a_column_of_its_name(dataset):
    d = dataset("iris").iloc[np.arange(3000) % 150, [0, 1, 4]].set_axis(["a", "log(a)", "y"], axis=1)
    expected = naiveBayes("y ~ log(a)", d[["a", "y"]]).predict(d[["a"]], "raw")
    assert_allclose(naiveBayes("y ~ log(a)", d).predict(d, "raw"), expected)


def test_a_formula_over_a_tall_frame_gives_the_same_rule(dataset):
    d = dataset("iris").iloc[np.arange(3000) % 150].reset_index(drop=True)
    d.iloc[::7, 0] = np.nan
    expected = naiveBayes(d.iloc[:, :4], d["Species"]).predict(d, "raw")
    assert_allclose(naiveBayes("Species ~ .", d).predict(d.iloc[:, ::-1], "raw"), expected)
