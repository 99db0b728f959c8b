"""Firth's regression against its definition, where R's iteration fails or its tables are wrong."""

import numpy as np
import pytest
from scipy import optimize, special, stats

from hdda import HddaWarning, glm, logistf
from hdda.regression import firth
from tests.parity.answers import dataset


def penalised(x, y, coefficients):
    eta = x @ coefficients
    variances = special.expit(eta) * special.expit(-eta)
    return y @ eta - np.logaddexp(0, eta).sum() + np.linalg.slogdet((x.T * variances) @ x)[1] / 2


def test_limits_are_where_the_profile_falls_by_the_quantile():
    d = dataset("mtcars")
    fit, y = logistf("vs ~ qsec + wt", d), d["vs"].to_numpy()
    x = np.column_stack([np.ones(32), d[["qsec", "wt"]]])
    assert fit.loglik["full"] == pytest.approx(penalised(x, y, fit.coef().to_numpy()))
    for j, limits in enumerate(fit.confint().to_numpy()):
        for limit in limits:
            line = fit.coef().to_numpy() + fit.var[j] / fit.var[j, j] * (limit - fit.coef().iloc[j])
            best = optimize.minimize(
                lambda rest, j=j, limit=limit: -penalised(x, y, np.insert(rest, j, limit)),
                np.delete(line, j),
                method="Nelder-Mead",
            )
            assert 2 * (fit.loglik["full"] + best.fun) == pytest.approx(stats.chi2.ppf(0.95, 1), abs=1e-4)


def test_a_table_with_an_empty_cell_gets_a_half_in_each():
    table = {"exposed": [0, 0, 1], "ill": [0, 1, 1], "n": [12, 3, 7]}
    assert logistf("ill ~ exposed", table, weights="n").coef()["exposed"] == pytest.approx(
        np.log(12.5 * 7.5 / 3.5 / 0.5)
    )
    with pytest.warns(HddaWarning, match=r"logistf\(\) gives finite"):
        glm("ill ~ exposed", "binomial", table, weights="n")
    with pytest.warns(HddaWarning, match="separated"):
        assert np.isnan(logistf("ill ~ exposed", table, weights="n", firth=False).ci_upper["exposed"])


def test_the_approximate_hessian_gives_the_same_fit(monkeypatch):
    exact = logistf("am ~ factor(gear) + qsec", dataset("mtcars"))
    monkeypatch.setattr(firth, "_EXACT_WORK", 0)
    np.testing.assert_allclose(exact.update().confint(), exact.confint(), rtol=1e-4)


def test_arguments_that_r_ignores_are_honoured():
    d = dataset("mtcars")
    fit = logistf("am ~ qsec + hp", d)
    np.testing.assert_allclose(fit.confint("hp", 0.8), fit.update(alpha=0.2).confint().loc[["hp"]])
    assert fit.update(plconf="hp").prob.isna().tolist() == [True, True, False]
    shifted = logistf("am ~ qsec + hp + offset(hp / 1000)", d)
    np.testing.assert_allclose(shifted.predict(d), fit.predict(d))
    wald = fit.coef().iloc[1:] @ np.linalg.solve(fit.var[1:, 1:], fit.coef().iloc[1:])
    assert f"Wald test = {wald:.7g} on 2 df" in str(fit.summary())
    assert "Likelihood ratio test=13.78927 on 2 df, p=0.001013207, n=32" in str(fit)


@pytest.mark.parametrize(
    ("formula", "message"),
    [("gear ~ wt", "two classes"), ("am ~ wt + I(-wt)", r"I\(-wt\)"), ("am ~ 0", "no terms")],
)
def test_mistakes_are_named(formula, message):
    with pytest.raises(ValueError, match=message):
        logistf(formula, dataset("mtcars"))


@pytest.mark.parametrize("seed", [110, 126, 278, 304, 390])
def test_limits_are_found_where_the_profile_has_several_branches(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([10, 12, 20, 40])
    d = {
        "a": rng.normal(size=n),
        "b": rng.exponential(size=n),
        "g": rng.permutation(np.resize(list("uvw"), n)),
    }
    d["y"] = d["a"] * rng.choice([1, 5, 30]) + (d["g"] == "v") * rng.normal() * 3 + rng.logistic(size=n) > 0
    fit = logistf("y ~ a + b + g", d)
    assert ((fit.ci_lower < fit.coef()) & (fit.coef() < fit.ci_upper)).all()
