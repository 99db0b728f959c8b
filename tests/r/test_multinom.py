import warnings

import numpy as np
import pandas as pd
import pytest

from hdda import coef, deviance, fitted, glm, multinom, predict, summary, update, vcov
from hdda.conditions import HddaWarning


def test_the_score_equations_hold_at_default_settings(dataset):
    data = dataset("Auto")
    x = data[["mpg", "weight", "year"]].astype(float)
    with warnings.catch_warnings(action="error"):
        fit = multinom(x, data["origin"])
    design = np.column_stack([np.ones(len(x)), x / x.mean()])
    np.testing.assert_allclose(design.T @ fit.residuals(), 0, atol=1e-9)


def test_two_classes_equal_logistic_regression(dataset):
    data = dataset("birthwt")
    fit = multinom("low ~ age + factor(race)", data)
    logistic = glm("low ~ age + factor(race)", data=data, family="binomial")
    pd.testing.assert_series_equal(coef(fit), coef(logistic), check_names=False)
    np.testing.assert_allclose(vcov(fit), vcov(logistic), rtol=1e-4)


@pytest.mark.parametrize(("shift", "unit"), [(1e9, 1), (0, 1e-150), (0, 1e150)])
def test_offsets_and_units_do_not_matter(dataset, shift, unit):
    data = dataset("warpbreaks")
    moved = data.assign(breaks=data["breaks"].astype(float) * unit + shift)
    fit, plain = multinom("tension ~ .", moved), multinom("tension ~ .", data)
    np.testing.assert_allclose(predict(fit, moved, "probs"), fitted(plain), rtol=1e-6)
    errors = summary(fit).standard_errors["breaks"] * unit
    np.testing.assert_allclose(errors, summary(plain).standard_errors["breaks"], rtol=1e-6)


def test_separation_warns_and_reaches_the_least_deviance(dataset):
    data = dataset("iris")
    with pytest.warns(HddaWarning, match="Species has separated"):
        fit = multinom("Species ~ .", data)
    overlapping = data.iloc[50:].assign(Species=data["Species"] == "virginica")
    assert deviance(fit) == pytest.approx(deviance(multinom("Species ~ .", overlapping)))


def test_more_features_than_samples_fit_perfectly(dataset):
    x, y = dataset("khan2001")
    with pytest.warns(HddaWarning, match="separated"):
        assert predict(multinom(x, y), x).tolist() == list(y)


def test_limits_and_unsupported_arguments(dataset):
    data = dataset("warpbreaks")
    with pytest.warns(HddaWarning, match="maxit=1"):
        assert multinom("tension ~ breaks", data, maxit=1).convergence == 1
    with pytest.raises(TypeError, match="censored"):
        multinom("tension ~ breaks", data, censored=True)
    with pytest.raises(ValueError, match="offset"):
        multinom("tension ~ offset(breaks)", data)
    with pytest.raises(ValueError, match="limit is 5000"):
        multinom(np.ones((600, 100)), np.arange(600) % 60)


def test_excluded_rows_keep_their_place(dataset):
    data = dataset("airquality")
    probabilities = fitted(multinom("factor(Month) ~ Ozone", data, na_action="na.exclude"))
    assert probabilities.iloc[:, 0].isna().tolist() == data["Ozone"].isna().tolist()


def test_update_keeps_the_arguments_and_data_as_they_were(dataset):
    cars, weights = dataset("mtcars").copy(), np.arange(32.0)
    expected = multinom("gear ~ wt", cars, weights, decay=0.1)
    fit = multinom("gear ~ wt + hp", cars, weights, decay=0.1)
    cars.loc[:, "wt"], weights[:] = 0.0, 1
    pd.testing.assert_frame_equal(coef(update(fit, ". ~ . - hp")), coef(expected))
    assert deviance(update(fit, decay=1)) > deviance(fit)
    with pytest.raises(TypeError, match="formula"):
        update(multinom(cars[["hp"]], cars["gear"]), decay=1)


def test_whole_numbers_label_the_classes_without_decimals(dataset):
    fit = multinom("gear ~ wt", dataset("mtcars"))
    assert coef(fit).index.astype(str).tolist() == ["4", "5"]


@pytest.mark.parametrize("decay", [0, 0.5])
def test_many_classes_give_the_same_fit_by_either_solver(monkeypatch, decay):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 10))
    y = (x @ rng.normal(size=(10, 25)) / 3 + rng.gumbel(size=(1500, 25))).argmax(axis=1)
    weights = rng.integers(0, 3, 1500)
    iterative = multinom(x, y, weights, decay=decay).coef()
    monkeypatch.setattr("hdda.regression.multinomial._MANY_CLASSES", 100)
    np.testing.assert_allclose(iterative, multinom(x, y, weights, decay=decay).coef(), atol=1e-6)


@pytest.mark.filterwarnings("ignore:multinom did not converge", "ignore:.*separated classes")
def test_separated_classes_are_fitted_with_no_absolute_tolerance():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        x = rng.normal(size=(30, 6))
        y = (x @ rng.normal(size=(6, 4))).argmax(axis=1)
        assert multinom(x, y, abstol=0).deviance() < 1e-8
