"""``pls``, which for classes regresses their indicators."""

import numpy as np
import pandas as pd

from hdda._typing import Matrix
from hdda.evaluation.split import Predictions
from hdda.inputs.arguments import check_count
from hdda.r.caret.methods.base import Grid, Request, TrainMethod, from_scores
from hdda.r.caret.methods.regressions import OUTCOME
from hdda.r.caret.sample import Features, Sample
from hdda.r.pls.fit import ComponentRegression
from hdda.r.pls.mvr import plsr


def _fit(sample: Sample, request: Request) -> ComponentRegression:
    """As in R, more components than the rows allow count as the most that they do."""
    x, wanted = sample.features.matrix, max(check_count(each, "ncomp") for each in request.along("ncomp"))
    if sample.classes is None:
        y = pd.Series(sample.response, name=OUTCOME)
    else:
        present = sample.split.present
        y = pd.DataFrame(
            np.eye(len(present))[sample.split.labels], columns=np.take(sample.classes.levels, present)
        )
    return plsr(x, y, ncomp=min(wanted, len(x) - 1, x.shape[1]), method="oscorespls", **request.options)


def _predict(model: ComponentRegression, features: Features, request: Request) -> Predictions:
    positions = np.minimum(request.along("ncomp"), model.ncomp).astype(np.intp) - 1
    fitted = model._model.predict(features.x)[:, positions]
    return from_scores(fitted, request) if request.has_classes else Predictions(fitted[..., 0])


def _counts(sample: Sample, length: int) -> Grid:
    return {"ncomp": np.arange(1, max(min(sample.features.x.shape[1] - 1, length), 1) + 1)}


def pls_importance(model: ComponentRegression) -> Matrix:
    """By feature and response, the components' absolute coefficients, weighted by what each explains."""
    components, lengths = model._model, np.sum(model._loadings**2, axis=0)
    explained = components.y_loadings**2 * model._explained / np.where(lengths > 0, lengths, 1)
    weights = np.abs(components.y_loadings) * explained / explained.sum(axis=1, keepdims=True)
    sizes: Matrix = np.abs(components.projection) @ weights.T
    return sizes


METHODS = {
    "pls": TrainMethod(
        "Partial Least Squares",
        _fit,
        _predict,
        parameters=("ncomp",),
        grid=_counts,
        simplest=("ncomp",),
        path="ncomp",
        options=("scale", "center"),
        regresses=True,
    )
}
