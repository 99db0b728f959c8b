"""polr, glm_nb, logistf, stepAIC, and multinom with many classes."""

from typing import Any

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Data, Job, R

MASS, NNET, LOGISTF = "library(MASS)", "library(nnet); library(MASS)", "library(logistf)"


def sample(kind: str, n: int, p: int, classes: int = 5) -> Data:
    """Normal columns, of which every other one bears on a response of this kind."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(n, p))
    slopes = rng.normal(size=(p, classes)) * (np.arange(p) % 2 == 0)[:, None] / np.sqrt(p)
    eta = x @ slopes[:, 0]
    draw = {
        "ordinal": lambda: pd.qcut(eta + rng.logistic(size=n), classes, [f"c{k}" for k in range(classes)]),
        "counts": lambda: rng.poisson(np.exp(1 + eta / 2) * rng.gamma(2, 0.5, n)) * 1.0,
        "binary": lambda: (rng.logistic(size=n) < 2 * eta - 1) * 1.0,
        "classes": lambda: pd.Categorical((x @ slopes + rng.gumbel(size=(n, classes))).argmax(axis=1)),
    }
    return {"d": pd.DataFrame(x).add_prefix("x").assign(y=draw[kind]())}


def job(name: str, shape: tuple[Any, ...], call: Any, peer: R, target: float | None = None) -> Job:
    """Time ``call(d)`` on a `sample`."""
    title = f"{name}, {shape[1]:,} x {shape[2]}"
    return Job(title, lambda: sample(*shape), lambda data: call(data["d"]), {"R": peer}, target)


def polr(d: Any, method: str = "logistic") -> Any:
    return hdda.polr("y ~ .", d, Hess=True, method=method)


def glm_nb(d: Any) -> Any:
    return hdda.glm_nb("y ~ .", d)


def logistf(d: Any) -> Any:
    return hdda.logistf("y ~ .", d)


def multinom(d: Any) -> Any:
    return hdda.multinom("y ~ .", d)


POLR, GLM_NB = "polr(y ~ ., d, Hess = TRUE)", "glm.nb(y ~ ., d)"
MULTINOM = "multinom(y ~ ., d, trace = FALSE, MaxNWts = 1e5)"

JOBS = [
    job("polr", ("ordinal", 60_000, 11), polr, R("polr(y ~ ., d)", MASS), 20),
    job("glm_nb", ("counts", 80_000, 10), glm_nb, R(GLM_NB, MASS), 10),
    job("multinom, 100 classes", ("classes", 5000, 10, 100), multinom, R(MULTINOM, NNET), 2),
    job("multinom, 100 classes", ("classes", 1500, 30, 100), multinom, R(MULTINOM, NNET)),
    job("polr", ("ordinal", 200, 4), polr, R(POLR, MASS)),
    job(
        "polr, probit",
        ("ordinal", 10_000, 20, 8),
        lambda d: polr(d, "probit"),
        R('polr(y ~ ., d, Hess = TRUE, method = "probit")', MASS),
    ),
    job("polr and confint", ("ordinal", 1000, 5), lambda d: polr(d).confint(), R(f"confint({POLR})", MASS)),
    job(
        "polr from arrays, and predict",
        ("ordinal", 10_000, 8),
        lambda d: hdda.polr(x := d.drop(columns="y"), d["y"]).predict(x),
        R("predict(polr(y ~ ., d), d)", MASS),
    ),
    job("glm_nb", ("counts", 200, 4), glm_nb, R(GLM_NB, MASS)),
    job(
        "glm_nb from arrays",
        ("counts", 5000, 30),
        lambda d: hdda.glm_nb(d.drop(columns="y"), d["y"]),
        R(GLM_NB, MASS),
    ),
    *(
        job("logistf", ("binary", n, p), logistf, R("logistf(y ~ ., d)", LOGISTF))
        for n, p in ((60, 4), (400, 8), (3000, 12))
    ),
    *(
        job(
            f"stepAIC of {fit.__name__}",
            (kind, 500, 8, 3),
            lambda d, fit=fit: hdda.stepAIC(fit(d)),
            R(f"stepAIC({code}, trace = 0)", NNET),
        )
        for kind, fit, code in (
            ("ordinal", polr, "polr(y ~ ., d)"),
            ("counts", glm_nb, GLM_NB),
            ("classes", multinom, MULTINOM),
        )
    ),
]
