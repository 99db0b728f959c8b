"""glmnet, cv_glmnet, multinom and svm."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Data, Job, R

GLMNET, NNET, E1071 = "library(glmnet)", "library(nnet)", "library(e1071)"


def spam() -> Data:
    x, y = hdda.datasets.spam()
    return {"x": np.asarray(x, dtype=float), "y": y}


def singh() -> Data:
    return dict(zip("xy", hdda.datasets.singh2002(), strict=True))


def simulated(n: int, p: int, classes: int = 2, order: str = "C") -> Data:
    """Correlated features, twenty of which bear on the classes ``y`` and on the numbers ``z``."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal((n, p)) + rng.standard_normal((n, 1)) / 2
    scores = x[:, :20] @ rng.standard_normal((min(p, 20), classes)) / 2 + rng.gumbel(size=(n, classes))
    y = pd.Categorical(scores.argmax(axis=1)).rename_categories(str)
    return {"x": np.asarray(x, order=order), "y": y, "z": scores[:, 0]}


def table(n: int, p: int, classes: int) -> Data:
    data = simulated(n, p, classes)
    return {"d": pd.DataFrame(data["x"]).add_prefix("x").assign(y=data["y"])}


def with_fit(data: Any, fit: Any) -> Data:
    given = data()
    return {**given, "fit": fit(given), "row": given["x"][:1]}


def adelie(function: str, d: Data, **options: Any) -> object:
    """adelie leaves standardising to its caller."""
    import adelie

    x = np.asfortranarray((d["x"] - d["x"].mean(axis=0)) / d["x"].std(axis=0))
    y = adelie.glm.binomial(np.asarray(pd.Categorical(d["y"]).codes, dtype=float))
    return getattr(adelie, function)(x, y, progress_bar=False, **options)


def path(name: str, data: Any, family: str, alpha: float = 1, function: str = "glmnet") -> Job:
    response = "y" if family == "binomial" else "z"
    code = f"{function.replace('_', '.')}(x, {response}, family = '{family}', alpha = {alpha})"
    return Job(
        f"{function} {family}, alpha {alpha}, {name}",
        data,
        lambda d: getattr(hdda, function)(d["x"], d[response], family=family, alpha=alpha),
        {"glmnet": R(code, GLMNET)},
    )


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
            "adelie": partial(adelie, "grpnet", min_ratio=1e-4),
        },
        target=2,
    ),
    Job(
        "cv_glmnet binomial, 200 x 20,000",
        partial(simulated, 200, 20_000),
        lambda d: hdda.cv_glmnet(d["x"], d["y"], family="binomial"),
        {
            "glmnet": R("cv.glmnet(x, y, family = 'binomial')", GLMNET),
            "adelie": partial(adelie, "cv_grpnet", n_folds=10, min_ratio=1e-2, seed=0),
        },
        target=2,
    ),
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
