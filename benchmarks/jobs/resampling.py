"""Splits, nearest neighbours, ``tune`` and ``boot``."""

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Data, Job, R

CARET, E1071, BOOT = "library(caret)", "library(e1071)", "library(boot)"


def classes(n: int, p: int, n_new: int = 0) -> Data:
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=n + n_new)
    x = rng.normal(size=(n + n_new, p)) + 0.7 * np.outer(y, np.arange(p) < 5)
    labels = pd.Series(pd.Categorical.from_codes(y[:n], categories=["no", "yes"]))
    table = pd.DataFrame(x[:n]).add_prefix("x")
    return {"x": x[:n], "new": x[n:], "y": labels, "features": table, "d": table.assign(y=labels)}


def knn_job(n: int, p: int, n_new: int, k: int, target: float | None = None) -> Job:
    def scikit_learn(d: Data) -> object:
        from sklearn.neighbors import KNeighborsClassifier

        return KNeighborsClassifier(k).fit(d["x"], d["y"].cat.codes).predict(d["new"])

    return Job(
        f"knn, {n:,} × {p:,}, {n_new:,} new rows, k = {k}",
        lambda: classes(n, p, n_new),
        lambda d: hdda.knn(d["x"], d["new"], d["y"], k),
        {"scikit-learn": scikit_learn, "class": R(f"class::knn(x, new, y, {k})")},
        target,
    )


def split_jobs(n: int) -> list[Job]:
    calls = {
        "createDataPartition(y, p = 0.7)": lambda d: hdda.createDataPartition(d["y"], p=0.7),
        "createFolds(y)": lambda d: hdda.createFolds(d["y"]),
        "createMultiFolds(y)": lambda d: hdda.createMultiFolds(d["y"]),
        "createResample(y)": lambda d: hdda.createResample(d["y"]),
        "upSample(features, y)": lambda d: hdda.upSample(d["features"], d["y"]),
        "downSample(features, y)": lambda d: hdda.downSample(d["features"], d["y"]),
        "caTools::sample.split(y)": lambda d: hdda.sample_split(d["y"]),
    }
    return [
        Job(f"{code}, {n:,} rows", lambda: classes(n, 5), call, {"R": R(code, CARET)})
        for code, call in calls.items()
    ]


def tune_job(n: int, p: int, *, formula: bool, target: float | None = None) -> Job:
    def call(d: Data) -> object:
        given = ("y ~ .", d["d"]) if formula else (d["x"], d["y"])
        return hdda.tune(hdda.svm, *given, ranges={"cost": [0.1, 1, 10], "gamma": [0.01, 0.1]})

    given, ranges = (
        "y ~ ., data = d" if formula else "x, y",
        "list(cost = c(0.1, 1, 10), gamma = c(0.01, 0.1))",
    )
    return Job(
        f"tune(svm), {n:,} × {p:,}, six settings, from {'a formula' if formula else 'arrays'}",
        lambda: classes(n, p),
        call,
        {"e1071": R(f"tune(svm, {given}, ranges = {ranges})", E1071)},
        target,
    )


def boot_glm_job(n: int, p: int, target: float | None = None) -> Job:
    def slopes(d: pd.DataFrame, rows: np.ndarray) -> object:
        return hdda.coef(hdda.glm("y ~ .", family=hdda.binomial, data=d.iloc[rows]))

    return Job(
        f"boot of a glm's coefficients, {n:,} × {p}, 300 draws",
        lambda: classes(n, p),
        lambda d: hdda.boot(d["d"], slopes, 300),
        {"boot": R("boot(d, function(d, rows) coef(glm(y ~ ., binomial, d[rows, ])), 300)", BOOT)},
        target,
    )


def boot_mean_job(n: int, replicates: int) -> Job:
    return Job(
        f"boot of a mean with boot_ci, {n:,} rows, {replicates:,} draws",
        lambda: {"x": np.random.default_rng(0).exponential(size=n)},
        lambda d: hdda.boot_ci(hdda.boot(d["x"], lambda x, rows: x[rows].mean(), replicates)),
        {"boot": R(f"boot.ci(boot(x, function(x, rows) mean(x[rows]), {replicates}))", BOOT)},
    )


JOBS = [
    tune_job(700, 40, formula=True, target=3),
    tune_job(700, 40, formula=False),
    tune_job(150, 4, formula=True),
    Job(
        "tune_knn, 1,500 × 10, ten values of k",
        lambda: classes(1_500, 10),
        lambda d: hdda.tune_knn(d["x"], d["y"], k=range(1, 11)),
        {"e1071": R("tune.knn(x, y, k = 1:10)", E1071)},
    ),
    boot_glm_job(1_000, 5, target=3),
    boot_glm_job(200, 3),
    boot_mean_job(100, 5_000),
    boot_mean_job(5_000, 1_000),
    knn_job(10_000, 150, 2_000, 5, target=1),
    knn_job(1_000, 2, 250, 3),
    knn_job(20_000, 4, 5_000, 15),
    knn_job(200_000, 3, 10_000, 5),
    knn_job(200, 10_000, 100, 3),
    Job(
        "knn_cv, 3,000 × 20",
        lambda: classes(3_000, 20),
        lambda d: hdda.knn_cv(d["features"], d["y"], 7),
        {"class": R("class::knn.cv(features, y, 7)")},
    ),
    *split_jobs(1_000),
    *split_jobs(300_000),
]
