"""Naive Bayes, nearest shrunken centroids, and linear and quadratic discriminants."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import CategoricalNB, GaussianNB

import hdda
from benchmarks.harness import Call, Data, Job, R


def normal(n: int, p: int, n_classes: int, order: Any = "C") -> Data:
    rng = np.random.default_rng(0)
    codes = rng.permutation(n) % n_classes
    x = rng.standard_normal((n, p))
    x[:, :50] += 0.3 * rng.standard_normal((n_classes, min(p, 50)))[codes]
    y = pd.Categorical.from_codes(codes, [f"c{k:02}" for k in range(n_classes)])
    return {"x": np.asarray(x, order=order), "y": y, "_codes": codes}


def discrete(n: int, p: int, n_classes: int, kind: Any = "category") -> Data:
    data = normal(n, p, n_classes)
    levels = np.digitize(data["x"], [-0.8, -0.25, 0.25, 0.8])
    columns = {f"v{j}": pd.Categorical.from_codes(levels[:, j], list("abcde")) for j in range(p)}
    return {**data, "x": pd.DataFrame(columns).astype(kind), "_levels": levels}


def mixed(n: int) -> Data:
    """Ten text columns, ten numeric ones with gaps, and the classes, in one frame."""
    data = discrete(n, 10, 3, str)
    numbers = pd.DataFrame(normal(n, 10, 3)["x"]).add_prefix("x")
    return {"d": data["x"].join(numbers.mask(numbers > 2)).assign(y=data["y"])}


def as_table(data: Callable[[], Data]) -> Data:
    """The features and the classes in one frame."""
    made = data()
    return {**made, "d": pd.DataFrame(made["x"]).add_prefix("x").assign(y=made["y"])}


def spam() -> Data:
    x, y = hdda.datasets.spam()
    return {"x": x, "y": y, "d": x.assign(type=y), "_codes": np.asarray(pd.Categorical(y).codes)}


def singh() -> Data:
    x, y = hdda.datasets.singh2002()
    return {"x": np.asarray(x), "y": y}


def fitted(data: Callable[[], Data], fit: Callable[..., Any]) -> Callable[[], Data]:
    def build() -> Data:
        made = data()
        return {**made, "_fit": fit(made["x"], made["y"]), "row": made["x"][:1]}

    return build


def posteriors(estimator: Any, x: str = "x") -> Call:
    return lambda d: estimator().fit(d[x], d["_codes"]).predict_proba(d[x])


def bayes(d: Data) -> object:
    return hdda.naiveBayes(d["x"], d["y"]).predict(d["x"], type="raw")


def bayes_formula(formula: str) -> Call:
    return lambda d: hdda.naiveBayes(formula, d["d"]).predict(d["d"], type="raw")


def lda(d: Data) -> object:
    predicted = hdda.lda(d["x"], d["y"]).predict(d["x"])
    return predicted.class_, predicted.posterior


def train(d: Data) -> object:
    return hdda.pamr_train(d["x"], d["y"]).errors


def train_and_cv(d: Data) -> object:
    return hdda.pamr_cv(hdda.pamr_train(d["x"], d["y"]), d["x"], d["y"]).error


def pamr(code: str, trained: bool = False) -> dict[str, R]:
    setup = "library(pamr); data <- list(x = t(x), y = y, geneid = paste0('g', seq_len(ncol(x))))"
    return {"pamr": R(code, setup + trained * "; fit <- do.call(pamr.train, list(data))")}


def mass(code: str, setup: str = "") -> dict[str, R]:
    return {"MASS": R(code, f"library(MASS); {setup}")}


NAIVEBAYES = R("predict(naive_bayes(x, y), x, type = 'prob')", "library(naivebayes)")
NAIVEBAYES_MATRIX = R(
    "predict(gaussian_naive_bayes(x, y), x, type = 'prob')",
    "library(naivebayes); colnames(x) <- paste0('v', seq_len(ncol(x)))",
)
# Rfast gives the classes alone, and no posteriors.
RFAST = R("gaussian.nb(x, x, ina)", "library(Rfast); x <- as.matrix(x); ina <- as.integer(y)")
GAUSSIAN: dict[str, R | Call] = {"scikit-learn": posteriors(GaussianNB), "Rfast": RFAST}
SKLEARN_LDA = {"scikit-learn": posteriors(partial(LinearDiscriminantAnalysis, solver="lsqr"))}
TALL = partial(normal, 200_000, 50, 3)
MEDIUM = partial(normal, 20_000, 30, 4)
TRAINED = fitted(singh, hdda.pamr_train)

JOBS = [
    Job("Gaussian naive Bayes, 200,000 x 50", TALL, bayes, {**GAUSSIAN, "naivebayes": NAIVEBAYES_MATRIX}, 10),
    Job(
        "Discrete naive Bayes, 200,000 x 30",
        partial(discrete, 200_000, 30, 3),
        bayes,
        {"scikit-learn": posteriors(CategoricalNB, "_levels"), "naivebayes": NAIVEBAYES},
        10,
    ),
    Job(
        "Naive Bayes, spam frame",
        spam,
        bayes,
        {**GAUSSIAN, "e1071": R("predict(naiveBayes(x, y), x, type = 'raw')", "library(e1071)")},
        2,
    ),
    Job("lda, fit and predict, 200,000 x 50", TALL, lda, SKLEARN_LDA | mass("predict(lda(x, y), x)"), 3),
    Job("pamr_train + pamr_cv, Singh", singh, train_and_cv, pamr("pamr.cv(pamr.train(data), data)"), 20),
    Job("pamr_train, 200 x 60,000", partial(normal, 200, 60_000, 4), train, pamr("pamr.train(data)"), 20),
    Job("Gaussian naive Bayes, column-major", partial(TALL, "F"), bayes, GAUSSIAN),
    Job("Gaussian naive Bayes, by formula", partial(as_table, TALL), bayes_formula("y ~ ."), GAUSSIAN),
    Job("Gaussian naive Bayes, 40 classes", partial(normal, 20_000, 30, 40), bayes, GAUSSIAN),
    Job("Gaussian naive Bayes, 200 x 60,000", partial(normal, 200, 60_000, 4), bayes, GAUSSIAN),
    Job("Naive Bayes, spam by formula", spam, bayes_formula("type ~ ."), GAUSSIAN),
    Job(
        "Naive Bayes, text and gaps by formula, 100,000 x 20",
        partial(mixed, 100_000),
        bayes_formula("y ~ ."),
        {"naivebayes": R("predict(naive_bayes(y ~ ., d), d, type = 'prob')", "library(naivebayes)")},
    ),
    Job(
        "Naive Bayes, one spam row",
        fitted(spam, hdda.naiveBayes),
        lambda d: d["_fit"].predict(d["row"]),
        {"e1071": R("predict(fit, row)", "library(e1071); fit <- naiveBayes(x, y)")},
    ),
    Job(
        "Naive Bayes, print spam",
        fitted(spam, hdda.naiveBayes),
        lambda d: str(d["_fit"]),
        {"e1071": R("print(fit)", "library(e1071); fit <- naiveBayes(x, y)")},
    ),
    Job("lda, column-major", partial(TALL, "F"), lda, SKLEARN_LDA),
    Job("lda, 150 x 4", partial(normal, 150, 4, 3), lda, mass("predict(lda(x, y), x)")),
    Job("lda, Singh", singh, lda, mass("predict(lda(x, y), x)")),
    Job("lda, spam by formula", spam, lambda d: hdda.lda("type ~ .", d["d"]), mass("lda(type ~ ., d)")),
    Job(
        "lda, leave one out, 20,000 x 30",
        MEDIUM,
        lambda d: hdda.lda(d["x"], d["y"], CV=True).posterior,
        mass("lda(x, y, CV = TRUE)"),
    ),
    Job(
        "lda, one spam row",
        fitted(spam, hdda.lda),
        lambda d: d["_fit"].predict(d["row"]).class_,
        mass("predict(fit, row)", "fit <- lda(x, y)"),
    ),
    Job(
        "qda, fit and predict, 20,000 x 30",
        MEDIUM,
        lambda d: hdda.qda(d["x"], d["y"]).predict(d["x"]).posterior,
        {"scikit-learn": posteriors(QuadraticDiscriminantAnalysis), **mass("predict(qda(x, y), x)")},
    ),
    Job("pamr_train, 200 x 60,000, column-major", partial(normal, 200, 60_000, 4, "F"), train),
    Job("pamr_train, 200 x 600,000", partial(normal, 200, 600_000, 4), train),
    Job(
        "pamr_train, 3,000 x 200, 300 classes",
        partial(normal, 3000, 200, 300),
        train,
        pamr("pamr.train(data)"),
    ),
    Job("pamr_train, 20,000 x 30", MEDIUM, train, pamr("pamr.train(data)")),
    Job(
        "pamr_predict, Singh",
        TRAINED,
        lambda d: hdda.pamr_predict(d["_fit"], d["x"], 2),
        pamr("pamr.predict(fit, data$x, 2)", True),
    ),
    Job(
        "pamr_adaptthresh, Singh",
        TRAINED,
        lambda d: hdda.pamr_adaptthresh(d["_fit"]),
        pamr("pamr.adaptthresh(fit)", True),
    ),
    Job(
        "pamr_fdr, Singh, 20 permutations",
        TRAINED,
        lambda d: hdda.pamr_fdr(d["_fit"], d["x"], d["y"], nperms=20),
        pamr("pamr.fdr(fit, data, nperms = 20)", True),
    ),
    Job(
        "pamr_listgenes, Singh",
        TRAINED,
        lambda d: hdda.pamr_listgenes(d["_fit"], d["x"], d["y"], 2),
        pamr("pamr.listgenes(fit, data, 2)", True),
    ),
]
