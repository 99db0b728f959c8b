"""What lm, glm and cv_glm do where R cannot be the judge."""

import copy
import pickle
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from statsmodels.genmod import families

import hdda
from hdda import (
    AIC,
    Gamma,
    HddaWarning,
    binomial,
    cv_glm,
    gaussian,
    glm,
    inverse_gaussian,
    lm,
    poisson,
    quasipoisson,
    set_seed,
)


@pytest.fixture
def cars(dataset):
    return dataset("mtcars")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda d: glm("am ~ wt", d), TypeError, "data="),
        (lambda d: glm("am ~ wt", "binomal", d), ValueError, "binomal"),
        (lambda d: glm("am ~ wt", binomial("logti"), d), ValueError, "logti"),
        (lambda d: glm("am ~ wt", binomial, d, method="model.frame"), TypeError, "method"),
        (lambda d: glm("am ~ wt", binomial, d, control={"maxiter": 3}), TypeError, "maxiter"),
        (lambda d: glm("am ~ wt", binomial, d, start=[0]), ValueError, "start"),
        (lambda d: glm("am ~ wt", binomial, d, mustart=[0.5]), ValueError, "mustart"),
        (lambda d: glm("carb ~ 0 + I(wt - 3)", poisson("identity"), d), ValueError, "starting values"),
        (lambda d: glm("am ~ wt", families.Tweedie(), d), ValueError, "Tweedie"),
        (lambda d: glm("cbind(am, vs) ~ wt", poisson, d), ValueError, "one column"),
        (lambda d: glm("cbind(am, -vs) ~ wt", binomial, d), ValueError, "negative"),
        (lambda d: glm("~ wt", data=d), ValueError, "response"),
        (lambda d: lm("factor(cyl) ~ wt", d), TypeError, "factor"),
        (lambda d: lm("mpg ~ wt", d, weights="0 * wt"), ValueError, "weight"),
        (lambda d: lm("mpg ~ wt + I(2 * wt)", d, singular_ok=False), ValueError, r"I\(2 \* wt\)"),
        (lambda d: lm("mpg ~ x", d.assign(x=d["wt"].where(d["am"] == 1)), na_action=None), ValueError, "'x'"),
        (lambda d: lm("mpg ~ wt", d).confint(1), ValueError, "parm"),
        (lambda d: lm("mpg ~ wt", d).confint(level=95), ValueError, "level"),
        (lambda d: lm("mpg ~ wt", d).predict(d, type="link"), ValueError, "type"),
        (lambda d: lm("mpg ~ wt", d).predict(d, interval="pred", weights=[1, 2]), ValueError, "weights"),
        (lambda d: lm("mpg ~ wt", d).plot(which=7), ValueError, "which"),
        (lambda d: cv_glm(d, lm("mpg ~ wt", d), 10), TypeError, "K="),
        (lambda d: cv_glm(d, lm("mpg ~ wt", d), K=33), ValueError, "K"),
        (lambda d: cv_glm(d, lm("mpg ~ factor(carb)", d)), ValueError, "carb"),
    ],
)
def test_mistakes_are_named(cars, call, error, message):
    with pytest.raises(error, match=message):
        call(cars)


def test_a_model_too_large_for_memory_is_refused():
    ids = pd.DataFrame({"y": np.zeros(300_000), "id": pd.Categorical(np.arange(300_000))})
    with pytest.raises(ValueError, match="300,000"):
        lm("y ~ id", ids)


@pytest.mark.parametrize(
    ("formula", "family"),
    [
        ("am ~ qsec + I(2 * qsec) + offset(-wt)", binomial),
        ("cbind(carb, gear) ~ wt", binomial),
        ("carb ~ wt + factor(cyl)", poisson),
        ("carb ~ wt", quasipoisson),
        ("mpg ~ wt", Gamma("log")),
        ("mpg ~ wt", inverse_gaussian),
    ],
)
@pytest.mark.filterwarnings("ignore:observations with zero weight")
def test_statsmodels_agrees_with_glm(cars, formula, family):
    fit = glm(formula, family, cars, weights=np.resize([1, 2, 0, 1, 3], 32), epsilon=1e-14)
    results, table = fit.to_statsmodels(), fit.summary().coefficients
    pd.testing.assert_series_equal(results.params, pd.Series(table["Estimate"]), check_names=False, rtol=1e-6)
    np.testing.assert_allclose(results.bse, table["Std. Error"], rtol=1e-6)
    assert results.df_resid == fit.df_residual


def test_statsmodels_gives_robust_errors_for_lm(cars):
    fit = lm("mpg ~ wt + offset(qsec)", cars, weights="cyl")
    np.testing.assert_allclose(fit.to_statsmodels().cov_params(), fit.vcov())
    x = np.column_stack([np.ones(32), cars["wt"]])
    scores = x * (cars["cyl"] * fit.residuals()).to_numpy()[:, None]
    bread = fit.summary().cov_unscaled.to_numpy()
    np.testing.assert_allclose(fit.to_statsmodels("HC0").cov_params(), bread @ scores.T @ scores @ bread)


def test_a_family_may_be_statsmodels_own(cars):
    assert glm("am ~ wt", families.Binomial(families.links.Probit()), cars).family == binomial("probit")
    assert glm("mpg ~ wt", families.Gamma, cars).family == Gamma()


def test_a_family_evaluates_its_functions():
    family = binomial()
    assert family.linkinv(family.linkfun(0.25)) == pytest.approx(0.25)
    np.testing.assert_allclose(family.mu_eta([0]), family.variance([0.5]))
    np.testing.assert_allclose(family.dev_resids([0, 1], 0.5, 2), 4 * np.log(2))


def test_text_counts_its_later_level_as_success(cars):
    text = cars.assign(gearbox=np.where(cars["am"] == 1, "manual", "automatic"))
    pd.testing.assert_series_equal(
        glm("gearbox ~ wt", binomial, text).coef(), glm("am ~ wt", binomial, cars).coef()
    )


def test_a_factor_whose_rows_are_all_successes_is_not_turned_round(cars):
    data = cars.assign(y=pd.Categorical(["yes"] * 32, ["no", "yes"]))
    with pytest.warns(HddaWarning, match="separation"):
        assert glm("y ~ wt", binomial, data).fitted().min() > 0.999


def test_zero_weights_leave_the_gaussian_aic_finite(cars):
    weighted = glm("mpg ~ wt", data=cars, weights="am")
    assert weighted.aic == pytest.approx(lm("mpg ~ wt", cars, subset="am == 1").AIC())


def test_aic_of_several_fits_is_a_table(cars):
    fits = lm("mpg ~ wt", cars), glm("mpg ~ wt + hp", data=cars)
    assert AIC(*fits).to_dict("list") == {"df": [3, 4], "AIC": [fit.AIC() for fit in fits]}
    with pytest.warns(HddaWarning, match="same number"):
        AIC(fits[0], lm("mpg ~ wt", cars.head(9)))


def test_the_finite_limit_of_a_separated_coefficient_is_where_the_deviance_says(cars):
    data = cars.assign(big=(cars["cyl"] == 8) * 1.0)
    with pytest.warns(HddaWarning, match="separation.*'big'"):
        fit = glm("vs ~ drat + big", binomial, data)
    low, high = fit.confint("big")
    assert np.isnan(low)
    held = glm("vs ~ drat", binomial, data, offset=high * data["big"])
    assert held.deviance() - fit.deviance() == pytest.approx(3.841459, abs=1e-3)


def test_estimable_rows_of_an_aliased_fit_get_no_warning(cars):
    fit = lm("mpg ~ gear + carb + I(gear + carb)", cars)
    with warnings.catch_warnings(action="error"):
        predicted = fit.predict({"gear": [100], "carb": [-7]})
    assert predicted[0] == pytest.approx(fit.coef().iloc[:3] @ [1, 100, -7])


def test_cross_validation_leaves_out_incomplete_rows(dataset):
    air, deltas = dataset("airquality"), []
    for data in (air, air.dropna(subset="Ozone")):
        set_seed(1)
        deltas.append(cv_glm(data, glm("Ozone ~ I(Temp - mean(Temp))", poisson, air), K=4).delta)
    np.testing.assert_allclose(*deltas)


def test_leave_one_out_of_lm_is_the_press_statistic(cars):
    fit = lm("mpg ~ wt + factor(cyl)", cars)
    assert cv_glm(cars, fit).delta[0] == pytest.approx((fit.rstandard("predictive") ** 2).mean())


def test_a_fit_outlives_edits_and_pickling(cars):
    weights = np.ones(32)
    fit, twin = glm("carb ~ wt", poisson, cars, weights), glm("carb ~ wt", poisson, cars.copy())
    cars.iloc[:, :] = 1
    weights[:] = 9
    for same in (fit, pickle.loads(pickle.dumps(fit)), fit.update()):
        pd.testing.assert_series_equal(same.rstudent(), twin.rstudent())
    assert str(pickle.loads(pickle.dumps(fit.summary()))) == str(fit.summary())
    assert pickle.loads(pickle.dumps(fit.logLik())).df == 2


def test_update_keeps_the_contrasts_that_were_given(cars):
    matrix = np.array([[1.0, 0], [0, 1], [-1, -1]])
    fit = lm("mpg ~ factor(cyl)", cars, contrasts={"factor(cyl)": matrix})
    matrix *= 2
    pd.testing.assert_series_equal(fit.update().coef(), fit.coef())


def test_renaming_a_result_leaves_the_fit_alone(cars):
    fit = lm("mpg ~ wt", cars)
    fit.coef().index.name = "term"
    assert fit.coef().index.name is None


def test_a_copy_of_a_stepped_fit_keeps_its_anova(cars):
    best = lm("mpg ~ wt + drat", cars).step()
    twin = copy.deepcopy(best)
    assert (str(twin.anova), str(twin.anova())) == (str(best.anova), str(best.anova()))


def test_an_anova_table_prints_after_gaining_text(cars):
    table = lm("mpg ~ wt", cars).anova()
    table["note"] = "checked"
    assert "checked" in str(table)


def test_omitted_rows_and_terms_are_fields(dataset):
    air = dataset("airquality")
    fit = lm("Ozone ~ Wind * Temp", air)
    assert fit.na_action.tolist() == np.flatnonzero(air["Ozone"].isna()).tolist()
    assert fit.terms.labels == ("Wind", "Temp", "Wind:Temp")
    assert lm("Wind ~ Temp", air).na_action is None


def test_a_response_among_the_terms_is_dropped_with_a_warning(cars):
    with pytest.warns(HddaWarning, match="response appeared on the right-hand side"):
        assert lm("mpg ~ wt + mpg", cars).terms.labels == ("wt",)


def test_series_in_another_order_are_refused(cars):
    backwards = cars["carb"].iloc[::-1]
    with pytest.raises(ValueError, match="mustart disagree"):
        glm("carb ~ wt", poisson, cars, mustart=backwards)
    with pytest.raises(ValueError, match="weights disagree"):
        lm("mpg ~ wt", cars).predict(cars, interval="prediction", weights=backwards)


def test_cross_validation_refuses_a_term_that_a_fold_leaves_undefined(cars):
    fit = lm("mpg ~ log(wt + max(hp) - 334)", cars)
    with pytest.warns(HddaWarning, match="NaNs"), pytest.raises(ValueError, match="fewer rows"):
        cv_glm(cars, fit)


def test_fits_from_several_threads_agree(dataset):
    data = dataset("Default")
    with ThreadPoolExecutor(4) as pool:
        tables = list(pool.map(lambda _: glm("default ~ .", binomial, data).vcov(), range(12)))
    assert all(table.equals(tables[0]) for table in tables)


@pytest.mark.parametrize(
    ("formula", "family"), [("k > 1 ~ x", binomial), ("k ~ x + I(2 * x)", quasipoisson), ("x ~ k", gaussian)]
)
@pytest.mark.skipif(pd.__version__.startswith("2."), reason="without copy-on-write, a fit copies its frame")
def test_a_fit_needs_under_twice_its_design_in_memory(formula, family):
    rng, n = np.random.default_rng(0), 1_000_000
    data = pd.DataFrame({"x": rng.normal(size=n), "k": rng.poisson(2, n) * 1.0})
    glm(formula, family, data.head(50)).vcov()
    tracemalloc.start()
    p = len(glm(formula, family, data).vcov())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 8 * n * p


@pytest.mark.parametrize(
    ("make", "options"),
    [
        (lambda d: lm("Ozone ~ Wind + I(2 * Wind) + factor(Month)", d, weights="Day"), {"se_fit": True}),
        (lambda d: lm("Ozone ~ poly(Wind, 2) + Temp", d), {"type": "terms", "interval": "prediction"}),
        (lambda d: lm("cbind(Ozone, Temp) ~ Wind", d), {}),
        (lambda d: glm("Ozone ~ Wind", quasipoisson, d, offset="log(Temp)"), {"se_fit": True}),
        (lambda d: glm("Ozone > 40 ~ Wind", binomial, d), {"type": "response", "se_fit": True}),
    ],
)
def test_prediction_estimates_and_the_printout_need_no_training_row(dataset, make, options, tmp_path):
    air = dataset("airquality")
    hdda.save_model(fit := make(air), tmp_path / "fit.hdda")
    bare = hdda.load_model(tmp_path / "fit.hdda")
    assert str(bare.predict(air.head(), **options)) == str(fit.predict(air.head(), **options))
    assert bare.coef().equals(fit.coef())
    assert bare.vcov().equals(fit.vcov())
    assert str(bare) == str(fit)
    with pytest.raises(ValueError, match="training rows"):
        bare.residuals()


def test_a_fit_shows_only_rs_fields_and_generics(cars):
    shared = {"assign", "call", "family", "model", "na_action"}
    shared |= {"offset", "rank", "terms", "weights", "xlevels", "y", "to_statsmodels"}
    of_glm = {"aic", "boundary", "control", "converged", "df_null", "iter", "linear_predictors"}
    of_glm |= {"null_deviance", "prior_weights"}
    for fit, own in ((lm("mpg ~ wt", cars), {"sigma"}), (glm("am ~ wt", binomial, cars), of_glm)):
        assert {name for name in dir(fit) if not name.startswith("_")} - set(hdda.__all__) == (
            shared | own
        ) - set(hdda.__all__)


def test_the_call_echoes_the_family_and_its_link(cars):
    fit = glm("am ~ wt", "binomial", cars)
    assert fit.call == "glm(formula = am ~ wt, family = binomial, data = data)"
    assert 'family = binomial(link = "probit"), data' in fit.update(family=binomial("probit")).call


def test_a_saturated_fit_is_exact_whatever_the_rounding():
    rng = np.random.default_rng(0)
    for n in range(2, 12):
        data = pd.DataFrame(rng.normal(size=(n + 1, n)) * 1e3).add_prefix("x")
        fit = lm("x0 ~ .", data, weights=np.arange(n + 1))
        assert fit.deviance() == 0
        assert (fit.residuals() != 0).tolist() == [True] + [False] * n


def test_step_refuses_a_fit_without_a_dispersion():
    fit = glm("y ~ x + I(x^2)", family="Gamma", data={"x": [1.0, 2, 3], "y": [1.0, 3, 4]})
    with pytest.raises(ValueError, match="cannot proceed"):
        fit.step()


def test_terms_show_only_the_formula(cars):
    terms = lm("mpg ~ 0 + wt * hp", cars).terms
    shown = {name: getattr(terms, name) for name in dir(terms) if not name.startswith("_")}
    assert shown == {
        "formula": "mpg ~ 0 + wt * hp",
        "labels": ("wt", "hp", "wt:hp"),
        "order": (1, 1, 2),
        "variables": ("mpg", "wt", "hp"),
        "intercept": False,
    }
