"""broom, car, lmtest and sandwich, where R is no judge: other doors, saved models, and R's own faults."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import hdda
from hdda import Anova, HddaWarning, augment, coeftest, glance, lrtest, tidy, vcovHC, vif


@pytest.fixture(scope="module")
def d():
    rng, n = np.random.default_rng(0), 120
    x, z = rng.normal(size=(2, n))
    table = pd.DataFrame({"x": x, "z": z + x / 2, "g": rng.choice(list("abc"), n), "o": rng.random(n)})
    return table.assign(
        y=x + rng.normal(size=n),
        hit=(x + rng.logistic(size=n) > 0) * 1,
        count=rng.poisson(np.exp(1 + x / 2) * rng.gamma(2, 0.5, n)),
        grade=pd.qcut(x + rng.logistic(size=n), 3, ["low", "mid", "top"]),
    )


FITTERS = {
    "y": hdda.lm,
    "hit": lambda formula, data: hdda.glm(formula, hdda.binomial, data),
    "count": hdda.glm_nb,
}
BY_CLASS = [(hdda.multinom, "grade"), (hdda.polr, "grade")]
EVERY = [*((fitter, response) for response, fitter in FITTERS.items()), *BY_CLASS]


def assert_same_numbers(first, second):
    first, second = (pd.DataFrame(each).select_dtypes("number") for each in (first, second))
    assert first.size
    assert_allclose(first, second, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize(("fitter", "response"), [*BY_CLASS, (hdda.glm_nb, "count")])
@pytest.mark.parametrize("as_array", [False, True])
def test_arrays_give_the_results_of_a_formula(d, fitter, response, as_array):
    x = d[["x", "z"]].to_numpy() if as_array else d[["x", "z"]]
    arrays, formula = fitter(x, d[response]), fitter(f"{response} ~ x + z", d)
    for report in (tidy, glance, vif, Anova, lrtest, coeftest, lambda fit: Anova(fit, 3, "Wald")):
        assert_same_numbers(report(arrays), report(formula))
    assert_same_numbers(lrtest(arrays, "x2" if as_array else "z"), lrtest(formula, "z"))
    if fitter is not hdda.multinom:
        for options in ({}, {"newdata": x}, {"data": x}):
            assert_allclose(
                *(
                    pd.factorize(augment(fit, **given)[".fitted"])[0]
                    for fit, given in ((arrays, options), (formula, {}))
                )
            )


@pytest.mark.parametrize(("fitter", "response"), EVERY)
def test_a_mapping_gives_the_results_of_a_table(d, fitter, response):
    mapping = {"unused": [1, 2], "module": np, **dict(d.items())}
    loose, plain = (fitter(f"{response} ~ x * g + z", data) for data in (mapping, d))
    for report in (tidy, glance, vif, Anova, lrtest, lambda fit: lrtest(fit, "z")):
        assert_same_numbers(report(loose), report(plain))
    if fitter is not hdda.multinom:
        assert augment(loose, newdata=mapping)[".fitted"].equals(augment(plain)[".fitted"])


@pytest.mark.parametrize(("fitter", "response"), EVERY)
def test_a_saved_model_reports_what_needs_no_rows(d, fitter, response, tmp_path):
    fit = fitter(f"{response} ~ x + g", d)
    hdda.save_model(fit, tmp_path / "fit.hdda")
    saved = hdda.load_model(tmp_path / "fit.hdda")
    for report in (tidy, vif, coeftest, lambda fit: Anova(fit, 2, "F" if response == "y" else "Wald")):
        assert_same_numbers(report(saved), report(fit))
    needing_rows = [lrtest, *([vcovHC, augment] if response in FITTERS else [Anova])]
    for report in needing_rows:
        with pytest.raises(ValueError, match="saved model"):
            report(saved)
    if fitter is not hdda.multinom:
        assert augment(saved, newdata=d).equals(augment(fit, newdata=d))


@pytest.mark.parametrize("kind", ["const", "HC0", "HC1", "HC3", "HC5"])
def test_rows_of_weight_zero_play_no_part_in_a_sandwich(d, kind):
    weights = np.arange(len(d)) % 3
    with_zeros = hdda.glm("count ~ x + g", hdda.quasipoisson, d, weights=weights)
    without = hdda.glm("count ~ x + g", hdda.quasipoisson, d[weights > 0], weights=weights[weights > 0])
    assert_same_numbers(vcovHC(with_zeros, kind), vcovHC(without, kind))


def test_tests_do_not_depend_on_units_or_origins(d):
    plain, moved = (hdda.lm("y ~ x + z + g", data) for data in (d, d.assign(x=d.x * 1e-90, z=d.z + 1e6)))
    for report in (vif, Anova, lambda fit: Anova(fit, white_adjust=True)):
        assert_same_numbers(report(moved), report(plain))


@pytest.mark.parametrize(
    ("fitter", "formula"),
    [
        (hdda.polr, "grade ~ x + g + offset(o)"),
        (hdda.multinom, "hit ~ x + g + offset(o)"),
        (hdda.multinom, "grade ~ x + z - 1"),
        (lambda formula, data: hdda.multinom(formula, data, decay=0.5), "grade ~ x + z"),
    ],
)
def test_submodels_differ_only_by_the_term(d, fitter, formula):
    fit = fitter(formula, d)
    assert_allclose(Anova(fit)["LR Chisq"], hdda.drop1(fit, test="Chisq")["LRT"].iloc[1:], rtol=1e-6)


def test_the_only_term_of_a_multinom_is_tested_against_equal_shares(d):
    fit = hdda.multinom("grade ~ x - 1", d)
    assert Anova(fit)["LR Chisq"].item() == pytest.approx(2 * len(d) * np.log(3) - fit.deviance())


def test_lrtest_keeps_the_offset_and_needs_nesting(d):
    fit = hdda.glm("count ~ x + offset(o)", hdda.poisson, d)
    assert lrtest(fit)["Chisq"].iloc[1] == pytest.approx(fit.null_deviance - fit.deviance())
    assert np.isnan(lrtest(fit, ". ~ . - x + z")["Pr(>Chisq)"]).all()
    with pytest.warns(HddaWarning, match="responses differ"):
        lrtest(fit, hdda.glm("hit ~ 1", hdda.poisson, d))


def test_augment_keeps_rows_in_place_and_the_data_unchanged(d):
    gappy = d.assign(x=d.x.where(d.index != 1)).set_axis(["a", "b"] * 60)
    before = gappy.copy()
    fit = hdda.glm("hit ~ x", hdda.binomial, gappy, na_action="na.exclude")
    whole = augment(fit, data=gappy)
    assert gappy.equals(before)
    assert whole.index.equals(gappy.index)
    assert_allclose(whole[".std.resid"], fit.rstandard())
    assert_allclose(augment(fit)[".cooksd"], fit.cooks_distance().dropna())
    with pytest.raises(ValueError, match="indexes"):
        augment(fit, data=gappy.iloc[::-1])


def test_editing_a_result_leaves_the_fit_alone(d):
    fit = hdda.lm("y ~ x", d)
    before = tidy(fit), augment(fit)
    for table in (tidy(fit), augment(fit), coeftest(fit)):
        table.iloc[:, 1:] = 0.0
    assert tidy(fit).equals(before[0])
    assert augment(fit).equals(before[1])


def test_two_classes_are_labelled_by_the_one_that_is_modelled(d):
    assert set(tidy(hdda.multinom("factor(hit + 1) ~ x", d))["y.level"]) == {"2"}


def test_a_coeftest_keeps_its_degrees_of_freedom_when_pickled_or_copied(d):
    table = coeftest(hdda.lm("y ~ x", d), vcovHC)
    assert str(pickle.loads(pickle.dumps(table))) == str(table)
    assert table.copy().equals(table)


def test_a_singular_covariance_is_refused(d):
    with pytest.raises(ValueError, match=r"'g' cannot be tested"):
        Anova(hdda.lm("y ~ g", d), vcov_=np.ones((3, 3)))
