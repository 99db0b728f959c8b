"""Confusion matrices, ROC curves and goodness of fit."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn import metrics

import hdda
from benchmarks.harness import Call, Data, Job, R


def scored(n: int, n_classes: int = 2) -> Data:
    rng = np.random.default_rng(0)
    y = rng.binomial(n_classes - 1, 0.35, n)
    p, q = (1 / (1 + np.exp(0.5 - signal * y + rng.standard_normal(n))) for signal in (1, 0.8))
    said = np.where(rng.random(n) < 0.7, y, rng.integers(n_classes, size=n))
    truth, guess = (pd.Categorical.from_codes(codes, list("abcde")[:n_classes]) for codes in (y, said))
    return {"y": y, "p": p, "q": q, "truth": truth, "guess": guess, "d": pd.DataFrame({"y": y, "p": p})}


def with_fit(n: int) -> Data:
    data = scored(n)
    return {**data, "_fit": hdda.glm("y ~ p", "binomial", data["d"])}


def sweep(
    name: str, call: Call, package: str, code: str, sizes: tuple[int, ...], n_classes: int = 2
) -> list[Job]:
    peers = {package: R(code, f"library({package})")}
    return [Job(f"{name}, {n:,} rows", partial(scored, n, n_classes), call, peers) for n in sizes]


SIZES = (200, 100_000)
JOBS = [
    Job(
        "roc + ci_auc, 1,000,000 scores",
        partial(scored, 10**6),
        lambda d: hdda.ci_auc(hdda.roc(d["y"], d["p"])),
        {
            "scikit-learn (no interval)": lambda d: metrics.roc_auc_score(d["y"], d["p"]),
            "pROC": R("ci.auc(roc(y, p, quiet = TRUE))", "library(pROC)"),
        },
        target=3,
    ),
    Job(
        "ci_auc by bootstrap, 1,500 scores",
        partial(scored, 1500),
        lambda d: hdda.ci_auc(d["y"], d["p"], method="bootstrap"),
        {"pROC": R('ci.auc(y, p, method = "bootstrap", quiet = TRUE)', "library(pROC)")},
        target=20,
    ),
    *sweep(
        "confusionMatrix",
        lambda d: hdda.confusionMatrix(d["guess"], d["truth"]),
        "caret",
        "confusionMatrix(guess, truth)",
        SIZES,
        4,
    ),
    *sweep(
        "sensitivity",
        lambda d: hdda.sensitivity(d["guess"], d["truth"]),
        "caret",
        "sensitivity(guess, truth)",
        (10**6,),
    ),
    *sweep(
        "postResample", lambda d: hdda.postResample(d["p"], d["q"]), "caret", "postResample(p, q)", (10**6,)
    ),
    *sweep(
        "roc from a formula",
        lambda d: hdda.roc("y ~ p", d["d"]),
        "pROC",
        "roc(y ~ p, d, quiet = TRUE)",
        SIZES,
    ),
    *sweep(
        "coords, best",
        lambda d: hdda.coords(hdda.roc(d["y"], d["p"]), "best"),
        "pROC",
        'coords(roc(y, p, quiet = TRUE), "best")',
        SIZES,
    ),
    *sweep(
        "roc_test",
        lambda d: hdda.roc_test(d["y"], d["p"], d["q"]),
        "pROC",
        "roc.test(y, p, q, quiet = TRUE)",
        SIZES,
    ),
    *sweep(
        "roc_test by bootstrap",
        lambda d: hdda.roc_test(d["y"], d["p"], d["q"], method="bootstrap", boot_n=200),
        "pROC",
        'roc.test(y, p, q, method = "bootstrap", boot.n = 200, quiet = TRUE)',
        (500,),
    ),
    *sweep(
        "ci_se",
        lambda d: hdda.ci_se(hdda.roc(d["y"], d["p"]), boot_n=200),
        "pROC",
        "ci.se(roc(y, p, quiet = TRUE), boot.n = 200)",
        (500,),
    ),
    *sweep(
        "multiclass_roc",
        lambda d: hdda.multiclass_roc(d["truth"], d["p"]).auc,
        "pROC",
        "multiclass.roc(truth, p, quiet = TRUE)",
        SIZES,
        4,
    ),
    *sweep(
        "performance",
        lambda d: hdda.performance(hdda.prediction(d["p"], d["y"]), "prec", "rec"),
        "ROCR",
        'performance(prediction(p, y), "prec", "rec")',
        SIZES,
    ),
    *sweep(
        "hoslem_test",
        lambda d: hdda.hoslem_test(d["y"], d["p"]),
        "ResourceSelection",
        "hoslem.test(y, p)",
        SIZES,
    ),
    Job(
        "pR2, 100,000 rows",
        partial(with_fit, 100_000),
        lambda d: hdda.pR2(d["_fit"]),
        {"pscl": R("capture.output(pR2(fit))", "library(pscl); fit <- glm(y ~ p, binomial, d)")},
    ),
]
