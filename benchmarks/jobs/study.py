"""``compare``, the estimators and the command."""

import subprocess
import sys
from typing import Any

import numpy as np

import hdda
from benchmarks.harness import Data, Job, R
from benchmarks.jobs.shrinkage import SDA, TEN_FOLDS, singh
from hdda import sklearn as estimators


def normal(n: int, p: int, k: int = 3) -> Data:
    y = np.arange(n) % k
    return {"x": np.random.default_rng(0).normal(size=(n, p)) + np.outer(y, np.arange(p) < 10), "y": y}


def spam() -> Data:
    return dict(zip("xy", hdda.datasets.spam(), strict=True))


def peer(name: str) -> Any:
    from sklearn import discriminant_analysis, linear_model, naive_bayes, neighbors

    return {
        "logistic": linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky"),
        "naive_bayes": naive_bayes.GaussianNB(),
        "fisher": discriminant_analysis.LinearDiscriminantAnalysis(solver="lsqr"),
        "centroids": neighbors.NearestCentroid(shrink_threshold=1),
    }[name]


def cross_validation_job(rule: str) -> Job:
    def cross_val_score(d: Data) -> object:
        from sklearn.model_selection import cross_val_score

        return cross_val_score(peer(rule), d["x"], d["y"], cv=10)

    return Job(
        f"compare, ten folds of {rule}, spam",
        spam,
        lambda d: hdda.compare(d["x"], d["y"], rule, repeats=1, seed=1).table,
        {"scikit-learn": cross_val_score},
    )


def measures_job(n: int, p: int) -> Job:
    def cross_validate(d: Data) -> object:
        from sklearn.model_selection import cross_validate

        scoring = ["accuracy", "balanced_accuracy", "roc_auc_ovo", "neg_log_loss"]
        return cross_validate(peer("fisher"), d["x"], d["y"], cv=10, scoring=scoring)

    return Job(
        f"compare, ten folds of lda with every measure, {n:,} × {p:,}",
        lambda: normal(n, p),
        lambda d: str(hdda.compare(d["x"], d["y"], "lda", repeats=1, seed=1, metric="auc")),
        {"scikit-learn": cross_validate},
    )


def estimator_job(estimator: Any, rival: str, n: int, p: int) -> Job:
    return Job(
        f"sklearn.{type(estimator).__name__}, fit and predict, {n:,} × {p:,}",
        lambda: normal(n, p),
        lambda d: estimator.fit(d["x"], d["y"]).predict(d["x"]),
        {"scikit-learn": lambda d: peer(rival).fit(d["x"], d["y"]).predict(d["x"])},
    )


def python(code: str) -> None:
    subprocess.run([sys.executable, "-c", code], check=True)


JOBS = [
    Job(
        "compare, ten folds of sda+cat+hc, Singh",
        singh,
        lambda d: hdda.compare(d["x"], d["y"], "sda+cat+hc", repeats=1, seed=1).table,
        {"R": R(TEN_FOLDS, SDA)},
        20,
    ),
    *map(cross_validation_job, ["logistic", "naive_bayes", "fisher"]),
    measures_job(150, 4),
    measures_job(100_000, 20),
    estimator_job(estimators.NaiveBayes(), "naive_bayes", 100_000, 40),
    estimator_job(estimators.NaiveBayes(), "naive_bayes", 150, 4),
    estimator_job(estimators.NearestShrunkenCentroids(1.0), "centroids", 120, 30_000),
    estimator_job(estimators.Discriminant("full", select=None), "fisher", 100_000, 40),
    *(
        Job(
            f"a new process that runs {statement}",
            dict,
            lambda d, statement=statement: python(statement),
            {"import pandas, scipy.linalg": lambda d: python("import pandas, scipy.linalg")},
        )
        for statement in ("import hdda", "from hdda import glm", "from hdda import *")
    ),
]
