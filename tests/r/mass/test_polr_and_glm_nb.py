"""What the recorded answers cannot hold: awkward input, arrays, and the places where R is wrong."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import hdda
from hdda import HddaWarning, glm_nb, load_model, polr, save_model

DISTRIBUTIONS = {
    "logistic": stats.logistic,
    "probit": stats.norm,
    "loglog": stats.gumbel_r,
    "cloglog": stats.gumbel_l,
    "cauchit": stats.cauchy,
}


@pytest.fixture
def d():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.normal(size=(120, 3)), columns=["a", "b", "shift"])
    grade = pd.cut(frame["a"] + rng.logistic(size=120), [-np.inf, -1, 0, 1, np.inf], labels=list("zyxw"))
    return frame.assign(grade=grade, n=rng.poisson(np.exp(1 + frame["a"] / 2) * rng.gamma(2, 0.5, 120)))


@pytest.mark.parametrize("method", DISTRIBUTIONS)
def test_polr_maximises_and_profiles_the_likelihood(d, method):
    fit, codes = polr("grade ~ a + offset(shift / 4)", d, method=method), d["grade"].cat.codes.to_numpy()

    def deviance(slope, zeta):
        ends, eta = np.r_[-np.inf, zeta, np.inf], (slope * d["a"] + d["shift"] / 4).to_numpy()
        cdf = DISTRIBUTIONS[method].cdf
        return -2 * np.log(np.maximum(cdf(ends[codes + 1] - eta) - cdf(ends[codes] - eta), 1e-300)).sum()

    assert fit.deviance() == pytest.approx(deviance(fit.coef()["a"], fit.zeta))
    for slope, rise in ((fit.coef()["a"], 0), (fit.confint().iloc[1], stats.chi2.ppf(0.95, 1))):
        lowest = optimize.minimize(lambda zeta, slope=slope: deviance(slope, zeta), fit.zeta).fun
        assert lowest - fit.deviance() == pytest.approx(rise, abs=1e-5)
    np.testing.assert_allclose(fit.predict(d, "probs"), fit.fitted())


@pytest.mark.parametrize(("model", "response", "kind"), [(polr, "grade", "probs"), (glm_nb, "n", "response")])
def test_arrays_give_the_formulas_fit_and_predict_by_name(d, model, response, kind):
    x = d[["a", "b"]].rename(columns={"b": "y"})
    expected = model(f"{response} ~ a + b", d).predict(d, kind)
    array = x.to_numpy(copy=True)
    named, bare = model(x, d[response]), model(array, d[response])
    array[:] = 0
    np.testing.assert_allclose(named.predict(x.iloc[:, ::-1], kind), expected)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(bare)).predict(x.to_numpy(), kind), expected)
    np.testing.assert_allclose(bare.confint(), named.confint())
    with pytest.raises(ValueError, match="'y'"):
        named.predict(d)


def test_fits_predict_and_print_without_their_rows(d, tmp_path):
    for fit in (polr("grade ~ a", d), glm_nb("n ~ a", d)):
        save_model(fit, tmp_path / "fit.hdda")
        bare = load_model(tmp_path / "fit.hdda")
        assert str(bare.summary()) == str(fit.summary())
        assert bare.predict(d).equals(fit.predict(d))


@pytest.mark.parametrize("method", DISTRIBUTIONS)
def test_polr_warns_of_separation(d, method):
    whole = d.assign(a=d["grade"].cat.codes + d["b"] / 10)
    partial = d.assign(a=(d["grade"] == "w") & (d["b"] > 0))
    for data in (whole, partial):
        with pytest.warns(HddaWarning, match="separated"):
            fit = polr("grade ~ a", data, method=method)
    assert np.isnan(fit.confint().iloc[1])


def test_polr_drops_aliased_columns_and_empty_classes(d):
    expected = polr("grade ~ a", d).coef()
    with pytest.warns(HddaWarning, match=r"rank-deficient.*I\(2 \* a\)"):
        np.testing.assert_allclose(polr("grade ~ a + I(2 * a)", d).coef(), expected)
    with pytest.warns(HddaWarning, match="v is empty"):
        fit = polr("grade ~ a", d.assign(grade=d["grade"].cat.add_categories("v")))
    np.testing.assert_allclose(fit.coef(), expected)
    for weight in (1e-9, 1e9):
        np.testing.assert_allclose(polr("grade ~ a", d, np.full(120, weight)).coef(), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: polr("grade ~ a", d.astype({"grade": str})), "must be a factor"),
        (lambda d: polr(d[["a"]], d["grade"].astype(str)), "must be a factor"),
        (lambda d: polr("factor(a > 0) ~ b", d), "3 or more"),
        (lambda d: polr("grade ~ a", d, weights=d["grade"] != "x"), "'x'.*weight zero"),
        (lambda d: polr("grade ~ a", d, start=[0]), "start"),
        (lambda d: polr("grade ~ a", d, control={"maxiter": 1}), "maxiter"),
        (lambda d: polr(d[["a"]], d["grade"]).drop1(), "formula"),
        (lambda d: polr("grade ~ a + b", d.assign(b=d["b"].mask(d["a"] > 1))).step(), "rows in use"),
        (lambda d: glm_nb("I(-n) ~ a", d), "negative"),
        (lambda d: glm_nb("I(0 * n) ~ a", d), "always zero"),
        (lambda d: glm_nb("grade ~ a", d), "grade"),
        (lambda d: hdda.negative_binomial(0), "theta"),
        (lambda d: hdda.stepAIC(hdda.lda("grade ~ a", d)), "no method"),
    ],
)
def test_mistakes_are_named(d, call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(d)


def test_counts_without_overdispersion_give_the_poisson_fit(d):
    d["n"] = np.resize([2, 3, 4], 120)
    with pytest.warns(HddaWarning, match="not overdispersed"):
        fit = glm_nb("n ~ a", d)
    np.testing.assert_allclose(fit.coef(), hdda.glm("n ~ a", "poisson", d).coef(), atol=1e-6)
    assert "Warning while fitting theta" in str(fit.summary())


def test_a_group_of_zero_counts_is_named(d):
    with pytest.warns(HddaWarning, match="no finite estimate for 'lowTRUE'"):
        glm_nb("n ~ low", d.assign(low=(d["n"] == 0) & (d["b"] > 0)))


def test_the_path_of_a_search_still_compares_fits(d):
    full = polr("grade ~ a + b + shift", d)
    best = hdda.stepAIC(full, k=6)
    assert best.formula == "grade ~ a"
    assert hdda.anova(best, full)["LR stat."].iloc[1] == pytest.approx(best.anova["Deviance"].sum())
