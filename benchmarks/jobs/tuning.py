"""caret's ``train`` and its companions."""

import hdda
from benchmarks.harness import Data, Job, R
from benchmarks.jobs.resampling import CARET, classes


def train_job(method: str, n: int, p: int, repeats: int = 1, target: float | None = None) -> Job:
    def call(d: Data) -> object:
        given = ("y ~ .", d["d"]) if p < n else (d["features"], d["y"])
        return hdda.train(*given, method=method, trControl=hdda.trainControl("repeatedcv", 10, repeats))

    given = "y ~ ., d" if p < n else "features, y"
    code = f'train({given}, method = "{method}", trControl = trainControl("repeatedcv", 10, {repeats}))'
    name = f"train, {method}, {n:,} × {p:,}, 10 folds × {repeats}"
    return Job(
        name, lambda: classes(n, p), call, {"caret": R(f"capture.output(fit <- {code})", CARET)}, target
    )


def preprocess_job(step: str, n: int, p: int) -> Job:
    return Job(
        f"preProcess and predict, {step}, {n:,} × {p:,}",
        lambda: classes(n, p),
        lambda d: hdda.preProcess(d["features"], step).predict(d["features"]),
        {"caret": R(f'predict(preProcess(features, "{step}"), features)', CARET)},
    )


JOBS = [
    train_job("glm", 2_000, 10, 3, target=20),
    train_job("glmnet", 1_000, 20, 3, target=10),
    train_job("glm", 50_000, 20),
    *(train_job(method, 500, 10) for method in ("lda", "qda", "multinom", "knn", "naive_bayes", "pls")),
    *(train_job(method, 500, 10) for method in ("svmLinear", "svmLinear2", "svmRadial")),
    *(train_job(method, 100, 2_000) for method in ("glmnet", "pam", "sda", "pls")),
    *(preprocess_job(step, 5_000, 50) for step in ("scale", "pca", "YeoJohnson", "corr", "nzv")),
    Job(
        "nearZeroVar, 200 × 5,000",
        lambda: classes(200, 5_000),
        lambda d: hdda.nearZeroVar(d["features"]),
        {"caret": R("nearZeroVar(features)", CARET)},
    ),
    Job(
        "findCorrelation, 1,000 columns",
        lambda: {"r": classes(30, 1_000)["features"].corr().to_numpy()},
        lambda d: hdda.findCorrelation(d["r"], 0.6),
        {"caret": R("findCorrelation(r, 0.6)", CARET)},
    ),
]
