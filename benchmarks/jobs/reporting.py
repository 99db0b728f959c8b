"""broom, car, lmtest and sandwich, on fits that are already made."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Data, Job, R
from benchmarks.jobs.likelihood import sample

FORMULA = "y ~ . + x0:g"
PACKAGES = "library(broom); library(car); library(lmtest); library(sandwich); library(MASS); library(nnet)"
# The kind of response, the fit, and the same in R.
MODELS: dict[str, tuple[str, Any, str]] = {
    "lm": ("counts", hdda.lm, f"lm({FORMULA}, d)"),
    "glm": ("binary", lambda formula, d: hdda.glm(formula, "binomial", d), f"glm({FORMULA}, binomial, d)"),
    "glm_nb": ("counts", hdda.glm_nb, f"glm.nb({FORMULA}, d)"),
    "multinom": ("classes", hdda.multinom, f"multinom({FORMULA}, d, trace = FALSE, Hess = TRUE)"),
    "polr": ("ordinal", hdda.polr, f"polr({FORMULA}, d, Hess = TRUE)"),
}


def job(name: str, model: str, n: int, p: int, call: Any, code: str) -> Job:
    """Time ``call(fit)``."""
    kind, fitter, fit_in_r = MODELS[model]

    def data() -> Data:
        d = sample(kind, n, p, 3)["d"].assign(g=pd.Categorical(np.arange(n) % 4))
        return {"d": d, "_fit": fitter(FORMULA, d)}

    def run(data: Data) -> Any:
        # A copy, so that no call finds the leverages that an earlier one kept.
        return call(replace(data["_fit"], _training=replace(data["_fit"]._training)))

    return Job(
        f"{name} of {model}, {n:,} x {p}", data, run, {"R": R(code, f"{PACKAGES}; fit <- {fit_in_r}")}, None
    )


def odds_ratios(fit: Any) -> Any:
    return hdda.tidy(fit, conf_int=True, exponentiate=True)


def robust(fit: Any) -> Any:
    return hdda.coeftest(fit, hdda.vcovHC)


ODDS = "suppressMessages(tidy(fit, conf.int = TRUE, exponentiate = TRUE))"

JOBS = [
    job("odds ratios", "glm", 300, 4, odds_ratios, ODDS),
    job("odds ratios", "glm", 5000, 6, odds_ratios, ODDS),
    job("odds ratios", "multinom", 2000, 6, odds_ratios, ODDS),
    job("glance", "lm", 100_000, 10, hdda.glance, "glance(fit)"),
    job("augment", "lm", 100_000, 10, hdda.augment, "augment(fit)"),
    job("augment", "glm", 100_000, 10, hdda.augment, "augment(fit)"),
    job("vif", "lm", 2000, 150, hdda.vif, "suppressMessages(vif(fit))"),
    job("Anova", "lm", 2000, 150, hdda.Anova, "Anova(fit)"),
    job("Anova", "glm", 300, 4, hdda.Anova, "Anova(fit)"),
    job("Anova", "glm", 20_000, 10, hdda.Anova, "Anova(fit)"),
    job("Anova", "glm_nb", 5000, 6, hdda.Anova, "Anova(fit)"),
    job("Anova", "multinom", 300, 4, hdda.Anova, "Anova(fit)"),
    job("Anova", "multinom", 5000, 8, hdda.Anova, "Anova(fit)"),
    job("Anova", "polr", 300, 4, hdda.Anova, "Anova(fit)"),
    job("Anova", "polr", 5000, 8, hdda.Anova, "Anova(fit)"),
    job("lrtest", "glm", 100_000, 10, hdda.lrtest, "lrtest(fit)"),
    job("coeftest with vcovHC", "lm", 100_000, 10, robust, "coeftest(fit, vcovHC)"),
    job("coeftest with vcovHC", "glm", 5000, 100, robust, "coeftest(fit, vcovHC)"),
]
