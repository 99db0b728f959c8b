"""``lda``, ``qda``, ``sda``, ``pam`` and ``naive_bayes``."""

from functools import partial
from typing import Any

import numpy as np

from hdda.classification.shrunken_centroids import PATH_LENGTH, fit_centroids
from hdda.evaluation.rules import NamedRule
from hdda.evaluation.split import Predictions
from hdda.inputs.arguments import check_flag, check_number
from hdda.r.caret.methods.base import Grid, Request, TrainMethod, fixed_grid, from_scores, options_of
from hdda.r.caret.sample import Features, Sample
from hdda.r.mass.lda import lda
from hdda.r.mass.qda import qda
from hdda.r.naivebayes.general import naive_bayes
from hdda.r.pamr.train import pamr_train
from hdda.r.sda.fit import sda


def _fit_untuned(function: Any, sample: Sample, request: Request) -> Any:
    return function(sample.features.matrix, sample.y, **request.options)


def _predict_classes(model: Any, features: Features, request: Request) -> Predictions:
    return from_scores(model._scores(model._blueprint.encode(features.x)), request)


def _by_rule(rule: NamedRule, sample: Sample, features: Features, request: Request) -> Predictions:
    return from_scores(rule.fit(sample.split).scores(features.predictors()), request)


def _fit_sda(sample: Sample, request: Request) -> Any:
    return sda(
        sample.features.matrix, sample.y, request["lambda"], diagonal=request["diagonal"], **request.options
    )


def _sda_on_shared_statistics(sample: Sample, features: Features, request: Request) -> Predictions | None:
    if request.options.keys() - {"verbose"}:
        return None
    intensity = check_number(request["lambda"], "lambda", 0, 1)
    parameters = {"intensity": 1.0 if check_flag(request["diagonal"], "diagonal") else intensity}
    return _by_rule(NamedRule("sda", parameters=parameters), sample, features, request)


def _intensities(sample: Sample, length: int) -> Grid:
    return {"diagonal": [False], "lambda": np.linspace(0, 1, length)}


def _predict_pam(model: Any, features: Features, request: Request) -> Predictions:
    by_threshold = [model.predict(features.x, each, "posterior") for each in request.along("threshold")]
    probabilities = np.stack(by_threshold, axis=1)
    return Predictions(probabilities.argmax(axis=2), probabilities)


def _pam_path(sample: Sample, features: Features, request: Request) -> Predictions | None:
    for threshold in request.along("threshold"):
        check_number(threshold, "threshold", 0)
    rule = NamedRule("pam", path=request.settings)
    return None if request.options else _by_rule(rule, sample, features, request)


def _thresholds(sample: Sample, length: int) -> Grid:
    """Equally spaced across the inner thresholds of the default path."""
    path = fit_centroids(sample.split.training).default_path(PATH_LENGTH)
    return {"threshold": np.linspace(path[1], path[-2], length)}


def _fit_bayes(sample: Sample, request: Request) -> Any:
    return naive_bayes(sample.features.table, sample.y, **request.settings[0], **request.options)


def _predict_bayes(model: Any, features: Features, request: Request) -> Predictions:
    return from_scores(model._scores(model._blueprint.encode(features.table)), request)


METHODS = {
    "lda": TrainMethod(
        "Linear Discriminant Analysis",
        partial(_fit_untuned, lda),
        _predict_classes,
        options=options_of(lda, "CV"),
    ),
    "qda": TrainMethod(
        "Quadratic Discriminant Analysis",
        partial(_fit_untuned, qda),
        _predict_classes,
        options=options_of(qda, "CV"),
    ),
    "sda": TrainMethod(
        "Shrinkage Discriminant Analysis",
        _fit_sda,
        _predict_classes,
        _sda_on_shared_statistics,
        parameters=("diagonal", "lambda"),
        grid=_intensities,
        simplest=("diagonal", "lambda"),
        options=options_of(sda, "diagonal", "lambda_"),
    ),
    "pam": TrainMethod(
        "Nearest Shrunken Centroids",
        partial(_fit_untuned, pamr_train),
        _predict_pam,
        _pam_path,
        parameters=("threshold",),
        grid=_thresholds,
        simplest=("threshold",),
        path="threshold",
        options=options_of(pamr_train, "threshold", "sample_subset"),
    ),
    "naive_bayes": TrainMethod(
        "Naive Bayes",
        _fit_bayes,
        _predict_bayes,
        parameters=("laplace", "usekernel", "adjust"),
        grid=fixed_grid(usekernel=[True, False], laplace=[0], adjust=[1]),
        simplest=("laplace",),
        options=options_of(naive_bayes, "laplace", "usekernel", "adjust", "usepoisson"),
        takes_missing=True,
    ),
}
