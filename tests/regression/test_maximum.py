"""``fit_glm`` reaches the maximum from any start and under any weights, by the word of SciPy's optimisers."""

import numpy as np
import pytest
from scipy import optimize, special, stats

import hdda
from hdda.r.stats.families import GlmFamily
from hdda.regression.design import Design
from hdda.regression.irls import fit_glm
from hdda.regression.problem import GlmProblem

MEANS = {
    "identity": lambda eta: eta,
    "log": np.exp,
    "inverse": lambda eta: 1 / eta,
    "sqrt": np.square,
    "1/mu^2": lambda eta: eta**-0.5,
}
TAILS = {
    "logit": lambda eta: (special.log_expit(eta), special.log_expit(-eta)),
    "probit": lambda eta: (special.log_ndtr(eta), special.log_ndtr(-eta)),
    "cauchit": lambda eta: (np.log(0.5 + np.arctan(eta) / np.pi), np.log(0.5 - np.arctan(eta) / np.pi)),
    "cloglog": lambda eta: (np.log(-np.expm1(-np.exp(eta))), -np.exp(eta)),
    "log": lambda eta: (eta, np.log(-np.expm1(eta))),
}
FAMILIES = [
    *(("binomial", link) for link in TAILS),
    *(("poisson", link) for link in ("log", "identity", "sqrt")),
    *((name, link) for name in ("gaussian", "Gamma") for link in ("log", "identity", "inverse")),
    *(("inverse.gaussian", link) for link in ("1/mu^2", "inverse", "identity", "log")),
]


def unit_deviances(name, link, y, eta):
    if name == "binomial":
        below, above = TAILS[link](eta)
        return -2 * (y * below + (1 - y) * above)
    mu = MEANS[link](eta)
    if name == "gaussian":
        return (y - mu) ** 2
    if mu.min() <= 0 or (link == "sqrt" and eta.min() <= 0):
        return np.inf
    if name == "poisson":
        return 2 * (special.xlogy(y, y / mu) - y + mu)
    return 2 * (np.log(mu / y) + y / mu - 1) if name == "Gamma" else (y - mu) ** 2 / (y * mu**2)


def random_problem(name, link, rng):
    n, p = rng.integers(25, 120), rng.integers(1, 4)
    x = np.column_stack([np.ones(n), rng.normal(size=(n, p))])
    signal = x[:, 1:] @ rng.normal(size=p) / np.sqrt(p)
    mean = np.exp(signal / 2) * 10 ** rng.uniform(-3, 3)
    y = {
        "binomial": lambda: 1.0 * (rng.logistic(size=n) < signal - rng.uniform(0, 1)),
        "poisson": lambda: 1.0 * rng.poisson(np.exp(signal / 2 + rng.uniform(-0.5, 3))),
        "gaussian": lambda: mean * rng.normal(1, 0.4, n),
        "Gamma": lambda: mean * rng.gamma(2, 0.5, n),
        "inverse.gaussian": lambda: mean * stats.invgauss.rvs(0.5, size=n, random_state=rng),
    }[name]()
    weights = 10 ** rng.uniform(-9, 7) * np.exp(rng.normal(size=n) * rng.choice([0, 0.5, 1.5]))
    start = None if rng.random() < 0.4 else rng.normal(size=p + 1) * 10 ** rng.uniform(-1, 1.5)
    return x, y, weights, start


def shortfall(name, link, seed):
    """How far a simplex search, from the fit and from the constant mean, lowers the deviance; and the fit."""
    x, y, weights, start = random_problem(name, link, np.random.default_rng(seed))
    family = GlmFamily(name, link)
    design = Design.from_matrix(x[:, 1:], intercept=True)
    fit = fit_glm(GlmProblem.of(design, y, family._core, weights), start=start)
    constant = np.zeros(x.shape[1])
    constant[0] = family.linkfun(np.average(y, weights=weights))

    def deviance(coefficients):
        value = np.sum(weights * unit_deviances(name, link, y, x @ coefficients))
        return value if np.isfinite(value) else np.inf

    with np.errstate(all="ignore"):
        null, size = deviance(constant), abs(constant[0]) + (link in TAILS)
        lowest = min(
            optimize.minimize(
                lambda scaled: deviance(scaled * size) / null,
                origin / size,
                method="Nelder-Mead",
                options={"initial_simplex": origin / size + 0.1 * np.tri(len(origin) + 1, len(origin), -1)}
                | {"xatol": 1e-5, "fatol": 1e-9},
            ).fun
            for origin in (fit.coefficients, constant)
        )
        return deviance(fit.coefficients) / null - lowest, fit


@pytest.mark.parametrize(("name", "link"), FAMILIES)
def test_no_search_improves_on_the_fit(name, link):
    for seed in range(5):
        gap, fit = shortfall(name, link, seed)
        assert fit.converged
        assert gap < 1e-6


def survey():
    rng = np.random.default_rng(1)
    x = rng.normal(size=(300, 3))
    data = dict(zip("abc", x.T, strict=True))
    return data | {"y": rng.logistic(size=300) < x[:, 0] - 2}


def test_refits_under_large_weights_match_those_under_unit_weights():
    data = survey()
    plain, heavy = (hdda.glm("y ~ a + b + c", "binomial", data, weights=np.full(300, w)) for w in (1, 5000))
    np.testing.assert_allclose(heavy.coef(), plain.coef(), rtol=1e-6)
    for table, column in ((hdda.drop1, "Deviance"), (hdda.anova, "Resid. Dev")):
        np.testing.assert_allclose(table(heavy)[column], 5000 * table(plain)[column], rtol=1e-7)
    assert hdda.step(heavy, k=10_000).formula == hdda.step(plain).formula
    np.testing.assert_allclose(heavy.confint(), heavy.confint_default(), atol=1e-4)
    errors = []
    for fit in (plain, heavy):
        hdda.set_seed(1)
        errors.append(hdda.cv_glm(data, fit, K=5).delta)
    np.testing.assert_allclose(*errors, rtol=1e-6)


@pytest.mark.filterwarnings("ignore::hdda.HddaWarning")
def test_limits_on_a_boundary_are_where_the_deviance_rises_by_the_quantile():
    x, y = np.arange(12.0), np.array([0, 0, 0, 1, 0, 2, 4, 3, 6, 9, 8, 14])
    fit = hdda.glm("y ~ x", hdda.poisson("identity"), {"x": x, "y": y})
    assert fit.boundary
    assert fit.coef()["x"] == pytest.approx(y.sum() / x.sum())
    for limit in fit.confint("x"):
        rise = 2 * (y.sum() * np.log(fit.coef()["x"] / limit) + limit * x.sum() - y.sum())
        assert rise == pytest.approx(special.chdtri(1, 0.05), rel=1e-2)


def test_a_small_maxit_gives_that_iterate_and_says_so():
    with pytest.warns(hdda.HddaWarning, match="did not converge"):
        fit = hdda.glm("y ~ a", "binomial", survey(), maxit=2)
    assert (fit.iter, fit.converged) == (2, False)
