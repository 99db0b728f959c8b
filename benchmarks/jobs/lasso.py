"""glmnet, cv_glmnet, multinom and svm."""

import os
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

import hdda
from benchmarks.harness import Data, Job, OwnProcess, R

GLMNET, NNET, E1071 = "library(glmnet)", "library(nnet)", "library(e1071)"
SPARSE_X = """if (exists('starts')) x <- sparseMatrix(rows + 1, p = starts, x = values,
  dims = c(length(y), length(starts) - 1))"""


def spam() -> Data:
    x, y = hdda.datasets.spam()
    return {"x": np.asarray(x, dtype=float), "y": y}


def singh() -> Data:
    return dict(zip("xy", hdda.datasets.singh2002(), strict=True))


def simulated(n: int, p: int, classes: int = 2, order: str = "C", rho: float = 0.2) -> Data:
    """Features with correlation ``rho``; twenty bear on classes ``y``, numbers ``z`` and counts ``k``."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((n, p)) + rng.standard_normal((n, 1)) * np.sqrt(rho / (1 - rho))
    signal = x[:, :20] @ rng.standard_normal((min(p, 20), classes)) / 2
    return {"x": np.asarray(x, order=order), **responses(signal, rng)}


def responses(signal: np.ndarray, rng: np.random.Generator) -> Data:
    scores = signal + rng.gumbel(size=signal.shape)
    y = pd.Categorical(scores.argmax(axis=1)).rename_categories(str)
    return {"y": y, "z": scores[:, 0], "k": rng.poisson(np.exp(signal[:, 0] / signal[:, 0].std() / 2))}


def sparse(n: int, p: int, filled: float, classes: int = 2) -> Data:
    """Small counts. R builds its copy from ``rows``, ``starts`` and ``values``."""
    rng = np.random.default_rng(0)
    x = scipy.sparse.random_array((n, p), density=filled, format="csc", random_state=rng)
    x.data = np.ceil(3 * x.data)
    signal = x[:, :300] @ rng.standard_normal((300, classes))
    return {"x": x, "rows": x.indices, "starts": x.indptr, "values": x.data, **responses(signal, rng)}


def strong_signal() -> Data:
    """A response that 40 of the features nearly determine."""
    x, rng = simulated(1000, 5000, rho=0.6)["x"], np.random.default_rng(1)
    return {"x": x, "z": x[:, :40] @ rng.standard_normal(40) * 2 + rng.standard_normal(1000)}


def nearly_separable() -> Data:
    """The hard kind of logistic path: most features enter, and its end all but separates the classes."""
    x, rng = simulated(3000, 1200, rho=0.3)["x"] * np.sqrt(0.7), np.random.default_rng(1)
    return {
        "x": x,
        "y": (x[:, :20] @ rng.standard_normal(20) * 0.7 + rng.logistic(size=3000) > 0).astype(int),
    }


def table(n: int, p: int, classes: int) -> Data:
    data = simulated(n, p, classes)
    return {"d": pd.DataFrame(data["x"]).add_prefix("x").assign(y=data["y"])}


def with_fit(data: Any, fit: Any) -> Data:
    given = data()
    return {**given, "fit": fit(given), "row": given["x"][:1]}


def adelie_path(function: str, family: str, options: dict[str, Any], d: Data) -> object:
    """adelie leaves standardising to its caller, and hdda's time includes its own."""
    import adelie

    x = np.asfortranarray((d["x"] - d["x"].mean(axis=0)) / d["x"].std(axis=0))
    y = np.asarray(d["z"] if family == "gaussian" else pd.Categorical(d["y"]).codes, dtype=float)
    response = getattr(adelie.glm, family)(y)
    return getattr(adelie, function)(x, response, progress_bar=False, n_threads=os.cpu_count(), **options)


def adelie(function: str, family: str = "binomial", **options: Any) -> OwnProcess:
    """Importing adelie pins the process, and every child, to one core."""
    return OwnProcess("adelie", partial(adelie_path, function, family, options))


def path(
    name: str, data: Any, family: str, alpha: float = 1, function: str = "glmnet", **options: str
) -> Job:
    response = {"gaussian": "z", "poisson": "k"}.get(family, "y")
    texts = "".join(f", {key.replace('_', '.')} = '{value}'" for key, value in options.items())
    code = f"{function.replace('_', '.')}(x, {response}, family = '{family}', alpha = {alpha}{texts})"
    return Job(
        f"{function} {' '.join([*options.values(), family])}, alpha {alpha}, {name}",
        data,
        lambda d: getattr(hdda, function)(d["x"], d[response], family=family, alpha=alpha, **options),
        {"glmnet": R(code, f"{GLMNET}; {SPARSE_X}")},
    )


def with_target(job: Job, target: float, **peers: OwnProcess) -> Job:
    return replace(job, peers={**job.peers, **peers}, target=target)


def binomial_path(d: Data) -> object:
    return hdda.glmnet(d["x"], d["y"], family="binomial")


def radial(d: Data) -> object:
    return hdda.svm(d["x"], d["y"])


FITTED_PATH = f"{GLMNET}; fit <- glmnet(x, y, family = 'binomial')"
spam_path = partial(with_fit, spam, binomial_path)

JOBS = [
    Job(
        "binomial lasso path, spam",
        spam,
        binomial_path,
        {
            "glmnet": R("glmnet(x, y, family = 'binomial')", GLMNET),
            "adelie": adelie("grpnet", min_ratio=1e-4),
        },
        target=2,
    ),
    Job(
        "cv_glmnet binomial, 200 x 20,000",
        partial(simulated, 200, 20_000),
        lambda d: hdda.cv_glmnet(d["x"], d["y"], family="binomial"),
        {
            "glmnet": R("cv.glmnet(x, y, family = 'binomial')", GLMNET),
            "adelie": adelie("cv_grpnet", n_folds=10, min_ratio=1e-2, seed=0),
        },
        target=2,
    ),
    with_target(
        path("1,000 x 5,000, correlation 0.6", strong_signal, "gaussian"),
        2,
        adelie=adelie("grpnet", "gaussian", min_ratio=1e-2),
    ),
    with_target(
        path("3,000 x 1,200, correlation 0.3", nearly_separable, "binomial"),
        10,
        adelie=adelie("grpnet", min_ratio=1e-4),
    ),
    with_target(
        path("160 x 6,000, 5 classes", partial(simulated, 160, 6000, 5), "multinomial", function="cv_glmnet"),
        3,
    ),
    with_target(path("sparse 5,000 x 20,000", partial(sparse, 5000, 20_000, 0.004), "binomial"), 2),
    path("150 x 4, 3 classes", partial(simulated, 150, 4, 3), "multinomial"),
    path("5,000 x 60, 6 classes", partial(simulated, 5000, 60, 6), "multinomial"),
    path("100 x 2,000, 4 classes", partial(simulated, 100, 2000, 4), "multinomial", 0),
    path(
        "160 x 6,000, 5 classes", partial(simulated, 160, 6000, 5), "multinomial", type_multinomial="grouped"
    ),
    path("2,000 x 40, 4 classes", partial(simulated, 2000, 40, 4), "multinomial", type_multinomial="grouped"),
    path("20,000 x 50", partial(simulated, 20_000, 50), "poisson"),
    path("300 x 3,000", partial(simulated, 300, 3000), "poisson", 0.5, function="cv_glmnet"),
    path("sparse 5,000 x 20,000", partial(sparse, 5000, 20_000, 0.004), "gaussian"),
    path("sparse 50,000 x 500", partial(sparse, 50_000, 500, 0.02), "binomial"),
    path("sparse 2,000 x 8,000, 4 classes", partial(sparse, 2000, 8000, 0.01, 4), "multinomial", 0.5),
    path("32 x 10", partial(simulated, 32, 10), "gaussian"),
    path("50,000 x 100", partial(simulated, 50_000, 100), "gaussian"),
    path("20,000 x 100, Fortran order", partial(simulated, 20_000, 100, order="F"), "binomial", 0.5),
    path("1,000 x 5,000", partial(simulated, 1000, 5000), "gaussian"),
    path("1,000 x 5,000", partial(simulated, 1000, 5000), "binomial"),
    path("2,000 x 1,000", partial(simulated, 2000, 1000), "gaussian"),
    path("200 x 20,000", partial(simulated, 200, 20_000), "gaussian", 0),
    path("100 x 10,000", partial(simulated, 100, 10_000), "gaussian", function="cv_glmnet"),
    path("263 x 19", partial(simulated, 263, 19), "gaussian", function="cv_glmnet"),
    path("5,000 x 100", partial(simulated, 5000, 100), "gaussian", function="cv_glmnet"),
    path("Singh", singh, "binomial", function="cv_glmnet"),
    Job(
        "predict glmnet, whole path, spam",
        spam_path,
        lambda d: hdda.predict(d["fit"], d["x"], type="response"),
        {"glmnet": R("predict(fit, x, type = 'response')", FITTED_PATH)},
    ),
    Job(
        "predict glmnet, one row",
        spam_path,
        lambda d: hdda.predict(d["fit"], d["row"], s=0.01, type="class"),
        {"glmnet": R("predict(fit, row, s = 0.01, type = 'class')", FITTED_PATH)},
    ),
    Job(
        "assess_glmnet, whole path, spam",
        spam_path,
        lambda d: hdda.assess_glmnet(d["fit"], d["x"], d["y"]),
        {"glmnet": R("assess.glmnet(fit, x, y)", FITTED_PATH)},
    ),
    Job("print glmnet", spam_path, lambda d: str(d["fit"]), {"glmnet": R("print(fit)", FITTED_PATH)}),
    *(
        Job(
            f"multinom and summary, {n:,} x {p}, {classes} classes",
            partial(table, n, p, classes),
            lambda d: hdda.summary(hdda.multinom("y ~ .", data=d["d"])),
            {"nnet": R("summary(multinom(y ~ ., data = d))", NNET)},
        )
        for n, p, classes in [(150, 4, 3), (20_000, 10, 3), (3000, 20, 10)]
    ),
    Job(
        "svm radial, formula, 150 x 4",
        partial(table, 150, 4, 3),
        lambda d: hdda.svm("y ~ .", data=d["d"]),
        {"e1071": R("svm(y ~ ., data = d)", E1071)},
    ),
    Job("svm radial, spam", spam, radial, {"e1071": R("svm(x, y)", E1071)}),
    Job(
        "svm linear, Singh",
        singh,
        lambda d: hdda.svm(d["x"], d["y"], kernel="linear"),
        {"e1071": R("svm(x, y, kernel = 'linear')", E1071)},
    ),
    Job(
        "predict svm, 2,000 x 20, 10 classes",
        partial(with_fit, partial(simulated, 2000, 20, 10), radial),
        lambda d: hdda.predict(d["fit"], d["x"]),
        {"e1071": R("predict(fit, x)", f"{E1071}; fit <- svm(x, y)")},
    ),
]
