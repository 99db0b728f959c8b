"""Every function that fits a model, reduced to one form, with what is right for it on awkward input."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

import hdda
from hdda.api.rule import fit_rule


@dataclass(frozen=True)
class Door:
    """``fit(x, y)`` or ``fit(formula, data=...)`` gives a model, and ``predict(model, new)`` its numbers.

    The classes are "no" and "yes"; ``response`` is the left side of the formula that models them.
    """

    fit: Callable
    predict: Callable
    response: str = "y"
    takes_arrays: bool = True
    takes_rows: bool = True  # subset and na_action
    takes_weights: bool = False
    takes_missing: bool = False
    takes_sparse: bool = False
    refuses_constant: bool = False
    refuses_factors: bool = False
    refuses_single_row_class: bool = False
    training_rows: Callable | None = None  # a result for each training row, padded under na.exclude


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


def _prcomp(formula, **options):
    return hdda.prcomp(f"{formula} - y", scale_=True, **options)


def _cv_glmnet(*arguments, **options):
    return hdda.cv_glmnet(*arguments, family="binomial", nfolds=4, **options)


def _train(*arguments, na_action="na.omit", **options):
    control = hdda.trainControl("cv", 2)
    return hdda.train(
        *arguments, method="glm", trControl=control, na_action=na_action, epsilon=1e-12, **options
    )


_LASSO = {"takes_weights": True, "takes_sparse": True, "refuses_single_row_class": True}
_REGRESSION = {"takes_arrays": False, "takes_weights": True, "training_rows": hdda.fitted}

DOORS = {
    "lm": Door(hdda.lm, hdda.predict, response='I(y == "yes")', **_REGRESSION),
    "glm": Door(partial(hdda.glm, family="binomial", epsilon=1e-12), hdda.predict, **_REGRESSION),
    "glm_nb": Door(hdda.glm_nb, hdda.predict, response='I(y == "yes")', **_REGRESSION),
    "polr": Door(
        hdda.polr,
        partial(_typed, "probs"),
        response='factor(y, levels = c("no", "maybe", "yes"))',
        takes_arrays=False,
        takes_weights=True,
        training_rows=hdda.predict,
    ),
    "logistf": Door(
        hdda.logistf, hdda.predict, takes_weights=True, refuses_constant=True, training_rows=hdda.fitted
    ),
    **{
        name: Door(
            partial(getattr(hdda, name), ncomp=2),
            partial(hdda.predict, ncomp=2),
            response='I(y == "yes")',
            takes_arrays=False,
            training_rows=partial(hdda.fitted, ncomp=2),
        )
        for name in ("plsr", "pcr")
    },
    "regsubsets": Door(
        hdda.regsubsets,
        partial(hdda.predict, id=2),
        response='I(y == "yes")',
        takes_arrays=False,
        takes_weights=True,
    ),
    "prcomp": Door(
        _prcomp,
        lambda fit, new: abs(fit.predict(new)),
        response="",
        refuses_factors=True,
        takes_arrays=False,
        refuses_constant=True,
    ),
    "naiveBayes": Door(
        hdda.naiveBayes, partial(_typed, "raw"), takes_missing=True, refuses_single_row_class=True
    ),
    **{
        f"naive_bayes{name}": Door(
            partial(hdda.naive_bayes, usekernel=bool(name)),
            partial(_typed, "prob"),
            takes_missing=True,
            refuses_single_row_class=True,
        )
        for name in ("", "_kernel")
    },
    "lda": Door(hdda.lda, _posterior, refuses_constant=True),
    "qda": Door(hdda.qda, _posterior, refuses_constant=True, refuses_single_row_class=True),
    "sda": Door(hdda.sda, _posterior),
    "pamr_train": Door(hdda.pamr_train, _pamr),
    "rda": Door(partial(hdda.rda, alpha=0.5, delta=0, regularization="R"), _rda),
    "svm": Door(partial(hdda.svm, tolerance=1e-9), _decisions, training_rows=hdda.fitted),
    "multinom": Door(hdda.multinom, partial(_typed, "probs"), takes_weights=True, training_rows=hdda.fitted),
    "glmnet": Door(partial(hdda.glmnet, family="binomial"), partial(_typed, "response", s=0.05), **_LASSO),
    "cv_glmnet": Door(_cv_glmnet, partial(_typed, "response", s=0.05), **_LASSO),
    **{
        name: Door(partial(getattr(hdda, name), VSelfunct="none"), _distances)
        for name in ("Dlda", "Mlda", "Slda", "RFlda")
    },
    **{
        f"discriminant-{covariance}": Door(
            partial(hdda.discriminant, covariance=covariance, groups=False),
            partial(_typed, "posterior"),
            training_rows=hdda.predict,
        )
        for covariance in ("auto", "sparse", "shrinkage", "factor", "ledoit_wolf")
    },
    "train": Door(_train, partial(_typed, "prob"), takes_weights=True, refuses_single_row_class=True),
    "fit_rule": Door(partial(fit_rule, rule="sda+cat+3"), partial(_typed, "posterior"), takes_rows=False),
}


def doors(**traits):
    """The names of the doors that have these traits."""
    return [name for name, door in DOORS.items() if all(getattr(door, k) == v for k, v in traits.items())]


def by_formula(name, data, **options):
    """The door's fit of ``y`` to the other columns of ``data``."""
    door = DOORS[name]
    if not door.takes_rows:
        return door.fit(f"{door.response} ~ .", data, **options)
    return door.fit(f"{door.response} ~ .", data=data, **options)


def numbers(name, fit, new):
    return np.asarray(DOORS[name].predict(fit, new), dtype=float)


def answer(name, x, y, new=None):
    """The numbers that the door's fit to ``(x, y)`` gives for ``new``, by default ``x``."""
    if DOORS[name].takes_arrays:
        return numbers(name, DOORS[name].fit(x, y), x if new is None else new)
    table, new = (pd.DataFrame(rows).rename(columns=_as_name) for rows in (x, x if new is None else new))
    return numbers(name, by_formula(name, table.assign(y=y)), new)


def _as_name(label):
    return label if isinstance(label, str) else f"x{label}"
