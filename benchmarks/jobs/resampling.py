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


JOBS = [
    knn_job(10_000, 150, 2_000, 5, target=1),
    knn_job(1_000, 2, 250, 3),
    knn_job(20_000, 4, 5_000, 15),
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
