"""sda, corpcor and ``discriminant``."""

from functools import partial

import numpy as np
import pandas as pd

import hdda
from benchmarks.harness import Data, Job, R

SDA = "library(sda)"
TEN_FOLDS = """
for (f in 1:10) {
  train <- x[fold != f, ]; labels <- y[fold != f]
  ranking <- sda.ranking(train, labels, verbose = FALSE)
  keep <- ranking[seq_len(which.max(ranking[1:(ncol(x) %/% 10), "HC"])), "idx"]
  fit <- sda(train[, keep, drop = FALSE], labels, verbose = FALSE)
  predict(fit, x[fold == f, keep, drop = FALSE], verbose = FALSE)
}
"""


def singh() -> Data:
    x, y = hdda.datasets.singh2002()
    return {"x": x, "y": y, "fold": np.arange(len(y)) % 10 + 1}


def simulated(n: int, p: int, classes: int = 2, order: str = "C", frame: bool = False) -> Data:
    """Features that share a common factor; the first few also differ between the classes."""
    rng = np.random.default_rng(0)
    codes = np.arange(n) % classes
    x = rng.standard_normal((n, p))
    x += rng.standard_normal((n, 1)) / 2
    x[:, :100] += rng.standard_normal((classes, min(p, 100)))[codes] / 2
    x = np.asarray(x, order=order)
    return {
        "x": pd.DataFrame(x).add_prefix("g") if frame else x,
        "y": pd.Categorical(codes).rename_categories(str),
    }


def fitted(n: int, p: int, classes: int = 2) -> Data:
    data = simulated(n, p, classes)
    return {**data, "fit": hdda.sda(data["x"], data["y"]), "row": data["x"][:1]}


def ten_folds(d: Data) -> None:
    """The R script, ported line by line."""
    x, y = d["x"], d["y"]
    for f in range(1, 11):
        test = d["fold"] == f
        train, labels = x[~test], y[~test]
        ranking = hdda.sda_ranking(train, labels)
        keep = ranking["idx"].to_numpy()[: ranking["HC"].to_numpy()[: x.shape[1] // 10].argmax() + 1]
        _ = hdda.sda(train[:, keep], labels).predict(x[test][:, keep]).class_


def ten_folds_of_discriminant(d: Data) -> None:
    for f in range(1, 11):
        test = d["fold"] == f
        hdda.discriminant(d["x"][~test], d["y"][~test], "shrinkage", "cat", "hc").predict(d["x"][test])


def same_call(
    function: str,
    name: str,
    data: partial[Data],
    arguments: str = "x, y",
    target: float | None = None,
    **options: bool,
) -> Job:
    """A job that makes one call in hdda and in R."""
    in_r = "".join(f", {key.replace('_', '.')} = {str(value).upper()}" for key, value in options.items())
    setup = f"{SDA}; x <- as.matrix(x)"
    return Job(
        f"{function}, {name}",
        data,
        lambda d: getattr(hdda, function)(*(d[key] for key in arguments.split(", ")), **options),
        {"R": R(f"{function.replace('_', '.')}({arguments}{in_r}, verbose = FALSE)", setup)},
        target,
    )


def prediction(name: str, data: partial[Data], rows: str = "x") -> Job:
    peer = R(f"predict(fit, {rows}, verbose = FALSE)", f"{SDA}; fit <- sda(x, y)")
    return Job(f"predict sda, {name}", data, lambda d: d["fit"].predict(d[rows]).posterior, {"R": peer})


JOBS = [
    same_call("sda", "Singh", partial(singh), target=10),
    same_call("sda_ranking", "200 x 20,000", partial(simulated, 200, 20_000), target=20),
    Job("ten folds of sda+cat+hc, Singh", singh, ten_folds, {"R": R(TEN_FOLDS, SDA)}, 20),
    Job("ten folds of discriminant, Singh", singh, ten_folds_of_discriminant, {"R": R(TEN_FOLDS, SDA)}),
    same_call("sda", "60 x 40", partial(simulated, 60, 40)),
    same_call("sda", "500 x 500, 10 classes", partial(simulated, 500, 500, 10)),
    same_call("sda", "50,000 x 30, 5 classes", partial(simulated, 50_000, 30, 5)),
    same_call("sda", "100 x 10,000 frame, 20 classes", partial(simulated, 100, 10_000, 20, frame=True)),
    same_call(
        "sda", "diagonal, 100 x 20,000 by column", partial(simulated, 100, 20_000, 3, "F"), diagonal=True
    ),
    same_call("catscore", "Singh", partial(singh)),
    same_call("centroids", "Singh", partial(singh), var_groups=True),
    same_call("var_shrink", "Singh", partial(singh), "x"),
    same_call("cor_shrink", "100 x 2,000", partial(simulated, 100, 2000), "x"),
    same_call("cov_shrink", "5,000 x 200", partial(simulated, 5000, 200), "x"),
    same_call("invcov_shrink", "100 x 2,000", partial(simulated, 100, 2000), "x"),
    prediction("50,000 x 30", partial(fitted, 50_000, 30, 5)),
    prediction("one row of 5,000", partial(fitted, 50, 5000), "row"),
    Job(
        "print sda, 2,000 features",
        partial(fitted, 50, 2000),
        lambda d: str(d["fit"]),
        {"R": R("print(fit)", f"{SDA}; fit <- sda(x, y)")},
    ),
    Job(
        "sda_ranking, 200 x 60,000",
        partial(simulated, 200, 60_000),
        lambda d: hdda.sda_ranking(d["x"], d["y"]),
    ),
    Job(
        "sda_ranking, 200 x 600,000",
        partial(simulated, 200, 600_000),
        lambda d: hdda.sda_ranking(d["x"], d["y"]),
    ),
]
