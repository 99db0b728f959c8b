"""The support vector machines: e1071's ``svmLinear2``, and kernlab's two by the same solver."""

from functools import partial
from typing import Any

import numpy as np

from hdda import rng
from hdda.classification.scaling import means_and_deviations
from hdda.classification.svm_validation import class_probabilities
from hdda.evaluation.split import Predictions
from hdda.r.caret.methods.base import Grid, Request, TrainMethod, fixed_grid, options_of
from hdda.r.caret.sample import Features, Sample
from hdda.r.e1071.svm import svm
from hdda.r.e1071.svm_fit import Svm

_FROM_KERNLAB = {"C": "cost", "sigma": "gamma", "scaled": "scale", "tol": "tolerance", "cache": "cachesize"}
_KERNLAB_OPTIONS = ("scaled", "tol", "cache", "epsilon", "class_weights", "shrinking")
_LINEAR = "Support Vector Machines with Linear Kernel"


def _fit(kernel: str, sample: Sample, request: Request) -> Svm:
    given = {"probability": request.probabilities, **request.settings[0], **request.options}
    arguments = {_FROM_KERNLAB.get(name, name): value for name, value in given.items()}
    return svm(sample.features.matrix, sample.y, kernel=kernel, **{"fitted": False, **arguments})


def _predict(model: Svm, features: Features, request: Request) -> Predictions:
    machine, scaling = model._machine, model._scaling
    decisions = machine.decisions(scaling.apply(features.x))
    if not request.has_classes:
        return Predictions(scaling.y_centre + scaling.y_scale * decisions)
    classes = machine.classify(decisions)[:, None]
    if not request.probabilities:
        return Predictions(classes)
    if model._sigmoids is None:
        raise ValueError("a support vector machine gives probabilities only after classProbs=True")
    probabilities = class_probabilities(machine, model._sigmoids, decisions)
    return Predictions(classes, probabilities[:, None, np.argsort(machine.classes)])


def _costs(length: int) -> np.ndarray:
    return np.exp2(np.arange(length) - 2.0)


def _linear_grid(sample: Sample, length: int) -> Grid:
    return {"cost": _costs(length)}


def _radial_grid(sample: Sample, length: int) -> Grid:
    """Caputo and others' (2002) width: from the outer deciles of the squared distances of random pairs."""
    x = sample.features.x
    deviations = means_and_deviations(x)[1]
    first, second = (rng.sample_positions(len(x), len(x) // 2, replace=True) for _ in range(2))
    squares = np.sum(((x[first] - x[second]) / (deviations if deviations.all() else 1)) ** 2, axis=1)
    if not squares.any():
        raise ValueError("sigma cannot be estimated from rows that are all alike: give a tuneGrid")
    return {"sigma": [np.mean(1 / np.quantile(squares[squares > 0], [0.1, 0.9]))], "C": _costs(length)}


def _machine(label: str, kernel: str, **traits: Any) -> TrainMethod:
    return TrainMethod(label, partial(_fit, kernel), _predict, regresses=True, **traits)


METHODS = {
    "svmLinear": _machine(
        _LINEAR,
        "linear",
        parameters=("C",),
        grid=fixed_grid(C=[1]),
        simplest=("C",),
        options=_KERNLAB_OPTIONS,
    ),
    "svmLinear2": _machine(
        _LINEAR,
        "linear",
        parameters=("cost",),
        grid=_linear_grid,
        simplest=("cost",),
        options=options_of(svm, "cost", "kernel"),
    ),
    "svmRadial": _machine(
        "Support Vector Machines with Radial Basis Function Kernel",
        "radial",
        parameters=("sigma", "C"),
        grid=_radial_grid,
        simplest=("C", "-sigma"),
        options=_KERNLAB_OPTIONS,
    ),
}
