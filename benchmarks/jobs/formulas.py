"""Model matrices, factors, and the choice of terms for lm and glm."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Data, Job, R

_ADDITIVE = "y ~ ."
_SMOOTH = "y ~ poly(x0, 3) + ns(x1, 4) + g * log(x2^2) + cut(x3, 5) + I(x4 > 0)"


def _table(n: int, p: int, family: str | None = None, formula: str = _ADDITIVE) -> Data:
    """Four of the p columns matter, as does a factor g. With a family, the model is fitted too."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(p, n)).T).add_prefix("x")
    signal = frame.iloc[:, :4].sum(axis=1) / 2 + rng.logistic(size=n)
    groups = pd.Categorical.from_codes(rng.integers(4, size=n), list("abcd"))
    frame = frame.assign(g=groups, y=(signal + (groups == "a") > 0) * 1.0)
    if family is None:
        return {"d": frame}
    fit = hdda.lm(formula, frame) if family == "lm" else hdda.glm(formula, family, frame)
    return {"d": frame, "_fit": fit, "upper": "~ " + " + ".join(frame.columns[:-1])}


def _job(
    name: str,
    shape: tuple[int, int],
    family: str,
    call: Callable[[Data], object],
    code: str,
    formula: str = _ADDITIVE,
    target: float | None = None,
) -> Job:
    setup = f"fit <- lm({formula}, d)" if family == "lm" else f"fit <- glm({formula}, {family}, d)"
    title = f"{name}, {family}, {shape[0]:,} x {shape[1]}"
    return Job(title, partial(_table, *shape, family, formula), call, {"R": R(code, setup)}, target)


def _steps(family: str, shape: tuple[int, int]) -> list[Job]:
    backward, both = "step(fit, trace = 0)", "step(fit, as.formula(upper), trace = 0)"
    return [
        _job("step backward", shape, family, lambda d: hdda.step(d["_fit"]), backward, target=5),
        _job("step both ways", shape, family, lambda d: hdda.step(d["_fit"], d["upper"]), both, "y ~ 1", 5),
    ]


def _matrix(name: str, shape: tuple[int, int], formula: str) -> Job:
    return Job(
        f"model_matrix, {name}, {shape[0]:,} x {shape[1]:,}",
        partial(_table, *shape),
        lambda d: hdda.model_matrix(formula, d["d"]),
        {"R": R(f"model.matrix({formula}, d)", "library(splines)")},
    )


def _vector(name: str, call: Callable[[pd.DataFrame], object], code: str) -> Job:
    return Job(f"{name}, 500,000 rows", partial(_table, 500_000, 5), lambda d: call(d["d"]), {"R": R(code)})


JOBS = [
    *_steps("lm", (50, 10)),
    *_steps("lm", (5_000, 25)),
    *_steps("binomial", (200, 10)),
    *_steps("binomial", (3_000, 15)),
    *(
        _job(name, (5_000, 25), family, call, code, formula)
        for family in ("lm", "binomial")
        for name, call, code, formula in [
            ("anova", lambda d: hdda.anova(d["_fit"]), "anova(fit)", _ADDITIVE),
            ("drop1", lambda d: hdda.drop1(d["_fit"]), "drop1(fit)", _ADDITIVE),
            ("add1", lambda d: hdda.add1(d["_fit"], d["upper"]), "add1(fit, as.formula(upper))", "y ~ x0"),
        ]
    ),
    _matrix("additive", (250, 5), _ADDITIVE),
    _matrix("additive", (100, 3_000), _ADDITIVE),
    _matrix("pairs", (20_000, 20), "y ~ .^2"),
    _matrix("transforms", (100, 5), _SMOOTH),
    _matrix("transforms", (200_000, 5), _SMOOTH),
    _vector("factor", lambda d: hdda.factor(d["y"]), "factor(d$y)"),
    _vector("cut", lambda d: hdda.cut(d["x0"], 10), "cut(d$x0, 10)"),
    _vector("scale", lambda d: hdda.scale(d.iloc[:, :5]), "scale(d[1:5])"),
]
