import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hdda
from hdda import HddaWarning, lda, qda


@pytest.fixture
def iris(dataset):
    d = dataset("iris")
    return d.iloc[:, :4].to_numpy(copy=True), d["Species"].array


@pytest.mark.parametrize(
    ("method", "counts"), [(lda, [[35, 35], [76, 106]]), (qda, [[30, 20], [81, 121]])], ids=["lda", "qda"]
)
def test_the_published_stock_market_tables(dataset, method, counts):
    """James, Witten, Hastie and Tibshirani (2013), sections 4.6.3 and 4.6.4."""
    d = dataset("Smarket")
    later = d[d["Year"] == 2005]
    predicted = method("Direction ~ Lag1 + Lag2", data=d, subset="Year < 2005").predict(later).class_
    assert_array_equal(hdda.table(predicted, later["Direction"]), counts)


def test_leaving_one_out_finds_nothing_in_wide_noise():
    x, y = np.random.default_rng(0).normal(size=(60, 200)), np.arange(60) % 2
    with pytest.warns(HddaWarning, match="collinear"):
        assert np.mean(lda(x, y, CV=True).class_ != y) > 0.35


@pytest.mark.parametrize("method", [lda, qda])
def test_the_training_rows_outlive_edits_and_pickling(iris, method):
    x, y = iris
    fit = method(x, y)
    expected = fit.predict(x).posterior
    x[:] = 0
    assert_allclose(pickle.loads(pickle.dumps(fit)).predict().posterior, expected)


@pytest.mark.parametrize("method", [lda, qda])
def test_a_prior_is_matched_by_name_and_may_rule_a_class_out(iris, method):
    x, y = iris
    fit = method(x, y, prior={"virginica": 0.6, "setosa": 0, "versicolor": 0.4})
    assert fit.prior.tolist() == [0, 0.4, 0.6]
    assert not (fit.predict(x).class_ == "setosa").any()


@pytest.mark.parametrize("method", [lda, qda])
def test_an_incomplete_new_row_keeps_its_place(dataset, method):
    d = dataset("iris")
    fit = method("Species ~ .", d)
    d.iloc[1, 0] = np.nan
    assert fit.predict(d.iloc[:3]).class_.isna().tolist() == [False, True, False]
    assert fit.predict(d.iloc[:0]).posterior.shape == (0, 3)


@pytest.mark.parametrize("method", [lda, qda])
@pytest.mark.parametrize("options", [{"method": "mve"}, {"method": "t"}, {"nu": 5}, {"CV": "yes"}])
def test_unsupported_arguments_are_named(iris, method, options):
    with pytest.raises((ValueError, TypeError), match=next(iter(options))):
        method(*iris, **options)


def test_equal_group_means_are_refused():
    x = np.random.default_rng(0).normal(size=(20, 2))
    with pytest.raises(ValueError, match="identical"):
        lda(np.r_[x, x[::-1]], np.repeat([0, 1], 20))


def test_qda_needs_a_row_to_spare_for_leaving_one_out(iris):
    x, y = iris
    rows = np.r_[50:55, 100:150]
    assert qda(x[rows], y[rows].remove_unused_categories()).N == 55
    with pytest.raises(ValueError, match="'versicolor' must have at least 6 rows"):
        qda(x[rows], y[rows].remove_unused_categories(), CV=True)


def test_the_plot_shows_each_class_on_the_discriminants(iris):
    fit = lda(*iris)
    assert_allclose(hdda.plot(fit).collections[1].get_offsets(), fit.predict().x.iloc[50:100])
    assert len(hdda.plot(fit, dimen=1).containers) == 3


@pytest.mark.parametrize("method", [lda, qda])
def test_update_keeps_the_arguments_and_the_data_as_they_were(dataset, method):
    d, prior, rows = dataset("iris"), [0.2, 0.3, 0.5], np.arange(150) % 3 > 0
    fit = method("Species ~ .", d, prior, subset=rows)
    expected = method("Species ~ . - Petal.Width", d, prior, subset=rows)
    d.iloc[:, 0], prior[0], rows[:] = 0.0, 1, False
    smaller = hdda.update(pickle.loads(pickle.dumps(fit)), ". ~ . - Petal.Width")
    assert_allclose(smaller.scaling, expected.scaling)
    assert hdda.update(fit, CV=True).posterior.shape == (100, 3)


def test_update_needs_a_formula(iris):
    with pytest.raises(TypeError, match="keeps no data"):
        hdda.update(lda(*iris), CV=True)
