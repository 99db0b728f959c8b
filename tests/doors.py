"""Every function that fits a classifier, reduced to one form: ``door(x, y)`` gives a predictor of numbers."""

from functools import partial

import numpy as np

import hdda
from hdda.api.rule import fit_rule


def _posterior(fit, new):
    return fit.predict(new).posterior


def _typed(kind, fit, new, **options):
    return fit.predict(new, type=kind, **options)


def _distances(fit, new):
    return fit.predict(new).ZsqDistances


def _pamr(fit, new):
    return hdda.pamr_predict(fit, new, threshold=0.5, type="posterior")


def _rda(fit, new):
    return fit.predict(xnew=new, type="posterior")


def _decisions(fit, new):
    return fit.predict(new, decision_values=True).attrs["decision.values"]


def _cv_glmnet(*arguments):
    return hdda.cv_glmnet(*arguments, family="binomial", foldid=np.arange(len(arguments[1])) % 4 + 1)


DOORS = {
    "naiveBayes": (hdda.naiveBayes, partial(_typed, "raw")),
    "lda": (hdda.lda, _posterior),
    "qda": (hdda.qda, _posterior),
    "sda": (hdda.sda, _posterior),
    "pamr_train": (hdda.pamr_train, _pamr),
    "rda": (partial(hdda.rda, alpha=0.5, delta=0, regularization="R"), _rda),
    "svm": (partial(hdda.svm, tolerance=1e-9), _decisions),
    "multinom": (hdda.multinom, partial(_typed, "probs")),
    "glmnet": (partial(hdda.glmnet, family="binomial"), partial(_typed, "response", s=0.05)),
    "cv_glmnet": (_cv_glmnet, partial(_typed, "response")),
    **{
        name: (partial(getattr(hdda, name), VSelfunct="none"), _distances)
        for name in ("Dlda", "Mlda", "Slda", "RFlda")
    },
    **{
        f"discriminant-{covariance}": (
            partial(hdda.discriminant, covariance=covariance),
            partial(_typed, "posterior"),
        )
        for covariance in ("auto", "sparse", "shrinkage", "factor", "ledoit_wolf")
    },
    "fit_rule": (partial(fit_rule, "sda+cat+3"), partial(_typed, "posterior")),
}


def answer(name, x, y, new=None):
    """The numbers that the door's fit to ``(x, y)`` gives for ``new``, by default ``x``."""
    fit, predict = DOORS[name]
    return np.asarray(predict(fit(x, y), x if new is None else new), dtype=float)
