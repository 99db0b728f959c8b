"""What scripts ask of a fitted regression: its accessors, and the tests and tables of other packages."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import hdda
from benchmarks.harness import Data, Job, R
from benchmarks.jobs.regression import after_fit, sample

OF_THE_FIT_ALONE = {
    "stats": "AIC BIC logLik extractAIC deviance df.residual nobs fitted.values resid rstandard "
    "cooks.distance confint.default",
    "car": "Anova vif",
    "lmtest": "coeftest",
    "sandwich": "vcovHC",
    "broom": "tidy glance augment",
}
CALLS: dict[str, Callable[[Any, Any], object]] = {
    f"{package}::{name}(fit)": lambda fit, d, name=name: getattr(hdda, name.replace(".", "_"))(fit)  # type: ignore[misc]
    for package, names in OF_THE_FIT_ALONE.items()
    for name in names.split()
} | {
    "update(fit, . ~ . - x0)": lambda fit, d: hdda.update(fit, ". ~ . - x0"),
    "lmtest::lrtest(fit, . ~ . - x0)": lambda fit, d: hdda.lrtest(fit, ". ~ . - x0"),
}


def family_job(code: str, family: Callable[[], Any], response: str, n: int) -> Job:
    return Job(
        f"glm, {code}, {n:,} x 10",
        lambda: sample(response, n, 10),
        lambda d: hdda.glm("y ~ .", family(), d["d"]).vcov(),
        {"R": R(f"vcov(glm(y ~ ., {code}, d))", "library(MASS)")},
    )


def to_save(n: int) -> Data:
    d, folder = sample("binomial", n, 6, (4,))["d"], tempfile.TemporaryDirectory()
    path = Path(folder.name, "fit.hdda").as_posix()
    return {"d": d, "path": path, "_folder": folder, "_fit": hdda.glm("y ~ .", hdda.binomial, d)}


def save_and_load(d: Data) -> object:
    hdda.save_model(d["_fit"], d["path"])
    return hdda.load_model(d["path"])


JOBS = [
    job
    for n in (200, 30_000)
    for job in (
        *(after_fit(code, "binomial", n, call, code) for code, call in CALLS.items()),
        family_job("quasibinomial()", lambda: hdda.quasibinomial(), "binomial", n),
        family_job("quasipoisson()", lambda: hdda.quasipoisson(), "poisson", n),
        family_job("inverse.gaussian('log')", lambda: hdda.inverse_gaussian("log"), "Gamma", n),
        family_job("negative.binomial(2)", lambda: hdda.negative_binomial(2), "poisson", n),
        Job(
            f"save_model and load_model, glm of {n:,} rows",
            partial(to_save, n),
            save_and_load,
            {"R": R("saveRDS(fit, path); readRDS(path)", "fit <- glm(y ~ ., binomial, d)")},
        ),
    )
]
