"""glm and lm, from the data frame to the covariance of the coefficients, and what follows a fit."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Call, Data, Job, R


@functools.cache
def _frame(n: int, p: int, levels: tuple[int, ...] = ()) -> pd.DataFrame:
    """Normal columns and factors, with a response for each family."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(p, n)).T
    eta = x @ rng.normal(size=p) / np.sqrt(p)
    frame = pd.DataFrame(x, columns=[f"x{j}" for j in range(p)])
    for j, count in enumerate(levels):
        codes = rng.integers(count, size=n)
        frame[f"f{j}"] = pd.Categorical.from_codes(codes, [f"level{k:04}" for k in range(count)])
        eta += rng.normal(scale=0.3, size=count)[codes]
    return frame.assign(y=eta)


def sample(family: str, n: int, p: int, levels: tuple[int, ...] = ()) -> Data:
    rng, frame = np.random.default_rng(1), _frame(n, p, levels)
    eta = frame["y"].to_numpy()
    draw = {
        "binomial": lambda: (rng.logistic(size=n) < eta) * 1.0,
        "poisson": lambda: rng.poisson(np.exp(eta / 2)) * 1.0,
        "Gamma": lambda: rng.gamma(4, np.exp(eta / 2) / 4),
        "gaussian": lambda: eta + rng.normal(size=n),
    }
    return {"d": frame.assign(y=draw[family]())}


def spam() -> Data:
    x, y = hdda.datasets.spam()
    return {"d": x.assign(y=(y == "spam") * 1.0)}


def _features(data: Data) -> Any:
    """The model matrix for scikit-learn; sparse if there are factors, for that is its quickest."""
    from scipy import sparse
    from sklearn.preprocessing import OneHotEncoder

    frame = data["d"].drop(columns="y")
    factors, numbers = frame.select_dtypes("category"), frame.select_dtypes("number").to_numpy()
    if factors.empty:
        return numbers
    codes = np.column_stack([column.cat.codes for _, column in factors.items()])
    return sparse.hstack([numbers, OneHotEncoder(drop="first").fit_transform(codes)], format="csr")


def sklearn_logistic(data: Data) -> object:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8).fit(
        _features(data), data["d"]["y"]
    )


def sklearn_linear(data: Data) -> object:
    from sklearn.linear_model import LinearRegression

    return LinearRegression().fit(_features(data), data["d"]["y"])


def logistic(data: Data) -> object:
    return hdda.glm("y ~ .", hdda.binomial, data["d"]).vcov()


def linear(data: Data) -> object:
    return hdda.lm("y ~ .", data["d"]).vcov()


R_GLM = R("vcov(glm(y ~ ., binomial, d))")
R_LM = R("vcov(lm(y ~ ., d))")
FASTGLM = R("fastglm(model.matrix(y ~ ., d), d$y, binomial(), method = 2)$se", "library(fastglm)")
FASTLR = R("fastLR(model.matrix(y ~ ., d), d$y)$coefficients", "library(RcppNumerical)")
QUICK: dict[str, R | Call] = {"fastglm": FASTGLM, "scikit-learn": sklearn_logistic}


def family_job(family: str, link: str) -> Job:
    chosen = getattr(hdda, family)(link)
    return Job(
        f"glm, {family}({link}), 50,000 x 10",
        lambda: sample(family, 50_000, 10),
        lambda data: hdda.glm("y ~ .", chosen, data["d"]).vcov(),
        {"R": R(f'vcov(glm(y ~ ., {family}("{link}"), d))')},
    )


def after_fit(
    name: str, kind: str, n: int, call: Any, code: str, target: float | None = None, formula: str = "y ~ ."
) -> Job:
    """Time ``call(fit, d)`` on a fit that has cached nothing yet."""

    def data() -> Data:
        d = sample("gaussian" if kind == "lm" else kind, n, 6, (4,))["d"]
        return {"d": d, "_fit": hdda.lm(formula, d) if kind == "lm" else hdda.glm(formula, kind, d)}

    def run(data: Data) -> object:
        rows = data["_fit"]._training
        return call(data["_fit"]._with_estimate(rows.frame, replace(rows.estimate)), data["d"])

    fit = f"lm({formula}, d)" if kind == "lm" else f"glm({formula}, {kind}, d)"
    setup = f"library(splines); fit <- {fit}"
    return Job(f"{name}, {kind}, {n:,} rows", data, run, {"R": R(code, setup)}, target)


JOBS = [
    Job(
        "glm, logistic, 250 x 5",
        lambda: sample("binomial", 250, 3, (3,)),
        logistic,
        {**QUICK, "fastLR": FASTLR, "R": R_GLM},
        1,
    ),
    Job("glm, logistic, spam", spam, logistic, {**QUICK, "R": R_GLM}, 2),
    Job("glm, logistic, 300,000 x 25", lambda: sample("binomial", 300_000, 25), logistic, QUICK, 3),
    Job(
        "glm, logistic, 100,000 x 5 and factors of 100, 50 and 10 levels",
        lambda: sample("binomial", 100_000, 5, (100, 50, 10)),
        logistic,
        QUICK,
        3,
    ),
    Job(
        "lm, 300,000 x 25",
        lambda: sample("gaussian", 300_000, 25),
        linear,
        {"scikit-learn": sklearn_linear, "R": R_LM},
        3,
    ),
    after_fit("confint", "binomial", 200, lambda fit, d: fit.confint(), "confint(fit)", 5),
    after_fit("confint", "binomial", 5000, lambda fit, d: fit.confint(), "confint(fit)", 5),
    after_fit(
        "cv_glm, 10 folds",
        "binomial",
        10_000,
        lambda fit, d: hdda.cv_glm(d, fit, K=10),
        "boot::cv.glm(d, fit, K = 10)",
        5,
    ),
    after_fit(
        "cv_glm, leave one out",
        "gaussian",
        400,
        lambda fit, d: hdda.cv_glm(d, fit),
        "boot::cv.glm(d, fit)",
        5,
    ),
    after_fit(
        "cv_glm, a spline",
        "gaussian",
        400,
        lambda fit, d: hdda.cv_glm(d, fit, K=10),
        "boot::cv.glm(d, fit, K = 10)",
        5,
        "y ~ ns(x0, 4)",
    ),
    after_fit(
        "cv_glm, a spline",
        "binomial",
        3000,
        lambda fit, d: hdda.cv_glm(d, fit, K=10),
        "boot::cv.glm(d, fit, K = 10)",
        5,
        "y ~ ns(x0, 4)",
    ),
    Job("lm, 50 x 5", lambda: sample("gaussian", 50, 3, (3,)), linear, {"R": R_LM}),
    Job("lm, 2,000 x 500", lambda: sample("gaussian", 2000, 500), linear, {"R": R_LM}),
    Job(
        "lm, 100 x 2,000",
        lambda: sample("gaussian", 100, 2000),
        lambda data: hdda.lm("y ~ .", data["d"]),
        {"R": R("lm(y ~ ., d)")},
    ),
    Job(
        "lm, ill-conditioned powers, 100,000 rows",
        lambda: sample("gaussian", 100_000, 5),
        lambda data: hdda.lm("y ~ . + poly(x0 + 9, 6, raw = TRUE)", data["d"]).vcov(),
        {"R": R("vcov(lm(y ~ . + poly(x0 + 9, 6, raw = TRUE), d))")},
    ),
    Job(
        "glm, separated, 20,000 x 10",
        lambda: {"d": _frame(20_000, 10).assign(y=lambda d: (d["y"] > 0) * 1.0)},
        logistic,
        {"R": R_GLM},
    ),
    Job(
        "lm, a B-spline, 200,000 rows",
        lambda: sample("gaussian", 200_000, 1),
        lambda data: hdda.lm("y ~ bs(x0, 8)", data["d"]).vcov(),
        {"R": R("vcov(lm(y ~ bs(x0, 8), d))", "library(splines)")},
    ),
    family_job("binomial", "probit"),
    family_job("binomial", "cloglog"),
    family_job("poisson", "log"),
    family_job("Gamma", "log"),
    after_fit("print summary", "binomial", 200, lambda fit, d: str(fit.summary()), "print(summary(fit))"),
    after_fit("print summary", "lm", 200, lambda fit, d: str(fit.summary()), "print(summary(fit))"),
    after_fit("print summary", "poisson", 200_000, lambda fit, d: str(fit.summary()), "print(summary(fit))"),
    after_fit("print summary", "lm", 200_000, lambda fit, d: str(fit.summary()), "print(summary(fit))"),
    after_fit("predict", "binomial", 200, lambda fit, d: fit.predict(d.iloc[:1]), "predict(fit, d[1, ])"),
    after_fit(
        "predict",
        "binomial",
        200_000,
        lambda fit, d: fit.predict(d, "response"),
        'predict(fit, d, "response")',
    ),
    after_fit(
        "predict intervals",
        "lm",
        200_000,
        lambda fit, d: fit.predict(d, interval="conf"),
        'predict(fit, d, interval = "conf")',
    ),
    after_fit(
        "predict terms",
        "lm",
        200_000,
        lambda fit, d: fit.predict(d, type="terms"),
        'predict(fit, d, type = "terms")',
    ),
    after_fit("rstudent", "binomial", 200_000, lambda fit, d: fit.rstudent(), "rstudent(fit)"),
    after_fit("hatvalues", "lm", 200_000, lambda fit, d: fit.hatvalues(), "hatvalues(fit)"),
    after_fit("residuals", "binomial", 200_000, lambda fit, d: fit.residuals(), "residuals(fit)"),
]
