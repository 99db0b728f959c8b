"""A model of each kind, and what it must give again after it is saved and loaded.

``python -m tests.api.saved`` writes a file of today's format for each kind that has none yet.
Never rewrite one.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import hdda
from hdda.api.rule import fit_rule
from hdda.evaluation.registry import method_names

FILES = Path(__file__).parent / "files"
SECRET = "Zebedee"


def table(n=83):
    """Rows that no random generator's future can change."""
    t = np.arange(n)
    y = np.where(np.sin(1.7 * t) > 0, "yes", "no")
    numbers = {name: np.sin((j + 2.3) * t + j) + (y == "yes") * j / 5 for j, name in enumerate("abce")}
    return pd.DataFrame(numbers).assign(
        y=y,
        g=np.resize(list("uvw"), n),
        grade=pd.Categorical.from_codes((t // 2) % 3, ["low", "mid", "high"], ordered=True),
        n=(t * 7) % 11 * (1 + t % 3),
        day=pd.date_range("2020-01-01", periods=n),
        patient=[f"{SECRET} {k}" for k in t],
    )


D, NEW = table(), table().iloc[5:17].drop(columns=["y", "patient"])
X, PLAIN = D[list("abce")], "y ~ a + b + c + e + g"
WORDS = (3 * X.abs()).round()
TERMS = (
    "a ~ poly(b, 2) + ns(c, 3) + bs(e, 4) + scale(n):C(g, sum) + cut(c, 3) + I((b - mean(b))^3) + day "
    "+ as.numeric(grade) + I(n %in% c(1, 2)) + relevel(factor(n > 9, labels = 1:2), 2):b + offset(e)"
)


def typed(*types, **options):
    return lambda fit, new: [fit.predict(new, type=kind, **options) for kind in types]


def fields(*names, **options):
    return lambda fit, new: [getattr(fit.predict(new, **options), name) for name in names]


def with_errors(fit, new):
    found = fit.predict(new, se_fit=True)
    return [found.fit, found.se_fit, fit.vcov()]


def of_svm(fit, new):
    found = fit.predict(new, decision_values=True, probability=fit.compprob)
    return [found, *found.attrs.values()]


def plainly(fit, new):
    return [fit.predict(new)]


def tuned(method, formula=PLAIN, **options):
    control = hdda.trainControl("cv", 3, classProbs=formula == PLAIN)
    return hdda.train(formula, D, method=method, trControl=control, tuneLength=2, **options)


def on(frame, predict):
    return lambda fit, new: predict(fit, frame.loc[new.index])


CLASSES, POSTERIORS = fields("class_", "posterior"), typed("class", "posterior")
KINDS = {
    "lm": (partial(hdda.lm, TERMS, D, subset=f"patient != '{SECRET} 3'"), with_errors),
    "lm-aliased": (
        partial(hdda.lm, "a ~ b + I(2 * b) + g", D, contrasts={"g": [[1, 0], [0, 2], [3, 3]]}),
        lambda fit, new: [fit.predict(new, interval="prediction"), fit.predict(new, type="terms")],
    ),
    "lm-mapping": (
        lambda: hdda.lm(
            "d$a ~ I(-d$b / limit) + I(d$day > start)", {"d": D, "limit": 2, "start": D["day"][9]}
        ),
        lambda fit, new: [fit.predict({"d": new})],
    ),
    "lm-matrix": (
        lambda: hdda.lm(
            "a ~ I(cbind(b, c) %*% w) + I(b * cbind(1, 2)[, 2])",
            {"a": D["a"], "b": D["b"], "c": D["c"], "w": np.ones(2)},
        ),
        plainly,
    ),
    "glmnet-gaussian": (partial(hdda.glmnet, X, D["n"], nlambda=4), typed("link")),
    "mlm": (partial(hdda.lm, "cbind(a, b) ~ c + g", D), plainly),
    "glm": (partial(hdda.glm, "y ~ . - patient - day", "binomial", D), with_errors),
    "glm-offset": (partial(hdda.glm, "n ~ a + grade", "quasipoisson", D, offset="b / 3"), with_errors),
    "glm_nb": (lambda: hdda.glm_nb("n ~ a + g", data=D), with_errors),
    "glm_nb-arrays": (lambda: hdda.glm_nb(X, D["n"]), with_errors),
    "polr": (lambda: hdda.polr("grade ~ a + g", data=D), typed("class", "probs")),
    "logistf": (lambda: hdda.logistf(PLAIN, data=D), typed("link", "response")),
    "multinom": (partial(hdda.multinom, "grade ~ a + b + g", D), typed("class", "probs")),
    "glmnet": (partial(hdda.glmnet, X, D["n"], family="poisson", nlambda=8), typed("response", s=0.05)),
    "glmnet-multinomial": (
        partial(hdda.glmnet, "g ~ a + b + n", D, family="multinomial", nlambda=8),
        typed("response", "class", s=0.01),
    ),
    "cv_glmnet": (
        partial(hdda.cv_glmnet, X, D["y"], family="binomial", nlambda=8),
        typed("response", "class"),
    ),
    "plsr": (partial(hdda.plsr, "cbind(a, n) ~ b + c + g", D, scale=True, validation="CV"), plainly),
    "pcr": (partial(hdda.pcr, X, D["n"], ncomp=2), plainly),
    "prcomp": (partial(hdda.prcomp, X, scale_=True, rank_=3), plainly),
    "regsubsets": (
        partial(hdda.regsubsets, "n ~ a + b + g", D),
        lambda fit, new: [fit.predict(new, 2), fit.coef(2), fit.vcov(2)],
    ),
    "lda": (partial(hdda.lda, PLAIN, D), fields("class_", "posterior", "x")),
    "qda": (partial(hdda.qda, X, D["g"]), CLASSES),
    "naiveBayes": (partial(hdda.naiveBayes, D[["a", "g", "day"]], D["y"]), typed("class", "raw")),
    "naive_bayes": (
        partial(hdda.naive_bayes, "y ~ a + n + g", D, usekernel=True, usepoisson=True),
        typed("prob"),
    ),
    "multinomial_naive_bayes": (
        partial(hdda.multinomial_naive_bayes, WORDS, D["y"]),
        on(WORDS, typed("prob")),
    ),
    "bernoulli_naive_bayes": (partial(hdda.bernoulli_naive_bayes, X > 0, D["y"]), on(X > 0, typed("prob"))),
    "svm": (partial(hdda.svm, "grade ~ a + b + g", D, probability=True), of_svm),
    "svm-regression": (partial(hdda.svm, X, D["n"], kernel="linear", cross=3), of_svm),
    "svm-novelty": (partial(hdda.svm, X), of_svm),
    "sda": (partial(hdda.sda, X, D["g"]), CLASSES),
    "pamr": (
        partial(hdda.pamr_train, X, D["y"], gene_subset=[1, 2, 3], hetero="no", n_threshold=4),
        typed("class", "posterior", "centroid", threshold=0.1),
    ),
    "rda": (
        partial(hdda.rda, X, D["y"], alpha=[0.1, 0.5], delta=[0, 0.2, 0.4], regularization="R"),
        typed("class", "posterior", alpha=0.5, delta=0.2),
    ),
    "RFlda": (partial(hdda.RFlda, X, D["g"], Selmethod="fixedp", maxp=3), fields("class_", "Z")),
    "Slda": (partial(hdda.Slda, X, D["y"], VSelfunct="none", ldafun="classification"), fields("class_", "x")),
    "discriminant": (partial(hdda.discriminant, PLAIN, D), POSTERIORS),
    "discriminant-transformed": (
        partial(hdda.discriminant, np.exp(6 * X), D["y"]),
        on(np.exp(6 * X), POSTERIORS),
    ),
    "train-glmnet": (partial(tuned, "glmnet", preProcess=["YeoJohnson", "pca"]), typed("raw", "prob")),
    "train-knn": (partial(tuned, "knn", preProcess="knnImpute"), typed("prob")),
    "train-rule": (partial(tuned, "dlda"), typed("raw", "prob")),
    "rule-selected": (partial(fit_rule, X, D["y"], "qda+t+2", prior=[0.3, 0.7]), POSTERIORS),
    "rule-mixed": (partial(fit_rule, D[["a", "g"]], D["y"], "naive_bayes"), POSTERIORS),
    **{
        f"rule-{name}": (
            partial(fit_rule, D[["a", "b", "c", "g"]], D["y"], name.replace("N", "1")),
            typed("class"),
        )
        for name in method_names()
        if name != "qda"
    },
}


def fitted(kind):
    hdda.set_seed(1)
    return KINDS[kind][0]()


def results(kind, fit):
    return KINDS[kind][1](fit, NEW)


def as_lists(found):
    """Results as JSON holds them."""
    return json.loads(json.dumps([np.asarray(each).tolist() for each in found]))
