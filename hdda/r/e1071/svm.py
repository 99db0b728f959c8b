"""e1071's ``svm``."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hdda._typing import Mask, Matrix, Positions, Vector
from hdda.classification.scaling import means_and_deviations
from hdda.classification.svm import (
    C_CLASSIFICATION,
    CLASSIFICATION_TYPES,
    EPS_REGRESSION,
    KERNELS,
    ONE_CLASS,
    REGRESSION_TYPES,
    TYPES,
    Kernel,
    SvmParameters,
    fit_machine,
)
from hdda.classification.svm_validation import fit_sigmoids, held_out_predictions
from hdda.conditions import quoted, warn
from hdda.folds import swapped_folds
from hdda.frames.columns import Factor, level_name, read_column
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.inputs.labels import Labels, read_by_class, read_labels
from hdda.inputs.model_data import ModelData, Takes, model_data
from hdda.metrics import squared_correlation
from hdda.model import Call
from hdda.r.e1071.svm_fit import CrossValidation, Scaling, Svm, SvmRows
from hdda.rng import uniform

_LARGE = 1e300
_TAKES = Takes(no_response=True, unused_levels=True, every_level=True)


def svm(
    x: Any = None,
    y: Any = None,
    scale: Any = True,
    type: str | None = None,
    kernel: str = "radial",
    degree: int = 3,
    gamma: float | None = None,
    coef0: float = 0,
    cost: float = 1,
    nu: float = 0.5,
    class_weights: Any = None,
    cachesize: float = 200,
    tolerance: float = 0.001,
    epsilon: float = 0.1,
    shrinking: bool = True,
    cross: int = 0,
    probability: bool = False,
    fitted: bool = True,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> Svm:
    """Fit a support vector machine with libsvm (Chang and Lin 2011).

    Parameters
    ----------
    x : DataFrame, array or str
        The features, or a formula.
    y : vector or DataFrame, optional
        The response, or a formula's table.
    scale : bool, or one for each column
        Give the columns, and a regression's response, mean 0 and variance 1. Factors are left alone.
    type : str, optional
        ``"C-classification"`` (the default for labels), ``"nu-classification"``, ``"one-classification"``
        (for no response), ``"eps-regression"`` (for numbers, as in R) or ``"nu-regression"``.
    kernel : {"radial", "linear", "polynomial", "sigmoid"}
    degree, gamma, coef0 : float
        The kernel's constants. ``gamma`` is by default 1 over the number of columns.
    cost, nu, epsilon : float
        The price of a violation, the bound on the share of them, and the width of a regression's tube.
    class_weights : dict, Series or "inverse", optional
        Multipliers of the cost, by class.
    cachesize, tolerance, shrinking
        libsvm's cache in megabytes, its stopping rule and its heuristic.
    cross : int
        The number of folds of a cross-validation, drawn as R draws them.
    probability : bool
        Fit class probabilities.
    fitted : bool
        Keep the predictions for the training rows.
    formula, data, subset, na_action
        The formula by name, its table, the rows to use, and what to do with incomplete ones.

    Returns
    -------
    Svm

    Examples
    --------
    >>> from hdda import datasets, predict
    >>> x, y = datasets.alon()
    >>> fit = svm(x[:44], y[:44], kernel="linear")
    >>> int((predict(fit, x[:44]) != y[:44]).sum())
    0
    """
    given = model_data(x, y, formula=formula, data=data, subset=subset, na_action=na_action, takes=_TAKES)
    kind = _read_type(type, given)
    classes = _read_classes(given) if kind in CLASSIFICATION_TYPES else None
    response = given.numbers() if kind in REGRESSION_TYPES else None
    settings = SvmParameters(
        type=kind,
        kernel=Kernel(
            match_arg(kernel, KERNELS, "kernel"),
            1 / given.blueprint.width if gamma is None else check_number(gamma, "gamma", 0, _LARGE),
            check_count(degree, "degree", 0, 2**31 - 1),
            check_number(coef0, "coef0", -_LARGE, _LARGE),
        ),
        cost=check_number(cost, "cost", 0, strict=True),
        nu=check_number(nu, "nu", np.finfo(float).tiny, 1),
        epsilon=check_number(epsilon, "epsilon", 0, _LARGE),
        class_weights=_read_class_weights(class_weights, kind, classes),
        tolerance=check_number(tolerance, "tolerance", 0, strict=True),
        shrinking=check_flag(shrinking, "shrinking"),
        cache_size=check_number(cachesize, "cachesize", 0, 1e9, strict=True),
    )
    n_folds = _read_cross(cross, kind, len(given.x))
    if check_flag(probability, "probability") and classes is None:
        raise ValueError(f"probability is not supported for {kind}")
    scaling = _learn_scaling(given, scale, response)
    scaled, target = scaling.apply(given.x), _target(classes, response, scaling)
    machine = fit_machine(scaled, target, settings)
    sigmoids = fit_sigmoids(scaled, classes.codes, settings, machine) if probability and classes else None
    validation = (
        _cross_validate(scaled, target, settings, scaling, n_folds, probability)
        if n_folds and target is not None
        else None
    )
    decisions = machine.decisions(scaled) if check_flag(fitted, "fitted") else None
    return Svm(
        Call.of(svm, locals(), given),
        given.blueprint,
        SvmRows(given.row_labels, len(given), response, decisions),
        _machine=machine,
        _parameters=settings,
        _scaling=scaling,
        _classes=classes and classes.without_rows(),
        _sigmoids=sigmoids,
        _cross=validation,
    )


def _read_type(kind: Any, given: ModelData) -> str:
    if given.response is None:
        if kind is not None and match_arg(kind, TYPES, "type") != ONE_CLASS:
            raise TypeError(f"type {kind} needs y")
        return ONE_CLASS
    if kind is not None:
        return match_arg(kind, TYPES, "type")
    response = given.response
    is_factor = isinstance(response, Factor) or isinstance(read_column(response, given.response_name), Factor)
    return C_CLASSIFICATION if is_factor else EPS_REGRESSION


def _read_classes(given: ModelData) -> Labels:
    """As in R, a level without rows stays a level of the predictions."""
    factor = given.as_factor()
    read_labels(factor.drop_unused(), given.response_name)
    given.warn_of_lost_classes()
    return Labels(factor)


def _read_class_weights(weights: Any, kind: str, classes: Labels | None) -> Vector | None:
    if weights is None:
        return None
    if classes is None or kind != C_CLASSIFICATION:
        raise ValueError(f"class_weights is not supported for {kind}")
    if isinstance(weights, str):
        match_arg(weights, ("inverse",), "class_weights")
        return 1 / np.maximum(classes.counts, 1)
    if isinstance(weights, Mapping):
        weights = dict.fromkeys(classes.levels, 1) | {
            level_name(key): value for key, value in weights.items()
        }
    numbers = read_by_class(weights, classes, "class_weights")
    if (numbers <= 0).any():
        raise ValueError("class_weights must be positive")
    return numbers


def _read_cross(cross: Any, kind: str, n: int) -> int:
    n_folds = check_count(cross, "cross", 0, n)
    if n_folds == 1 or (n_folds and kind == ONE_CLASS):
        raise ValueError("cross must be 0, or at least 2 for a fit with a response")
    return n_folds


def _learn_scaling(given: ModelData, scale: Any, response: Vector | None) -> Scaling:
    columns = _columns_to_scale(given, scale)
    centre, deviations = means_and_deviations(given.x)
    constant = np.flatnonzero(columns & (deviations == 0))
    if len(constant):
        names = given.blueprint.names_or("X")
        warn(f"Variable(s) {quoted(names[j] for j in constant)} constant. Cannot scale data.")
        columns[:] = False
    features = columns, np.where(columns, centre, 0), np.where(columns, deviations, 1)
    if response is None or not columns.any():
        return Scaling(*features)
    return Scaling(*features, float(response.mean()), float(response.std(ddof=1)) or 1.0)


def _columns_to_scale(given: ModelData, scale: Any) -> Mask:
    flags = [check_flag(flag, "scale") for flag in np.ravel(scale)]
    if len(flags) not in (1, given.blueprint.width):
        raise ValueError(f"scale has {len(flags)} values, but there are {given.blueprint.width} columns")
    columns: Mask = np.full(given.blueprint.width, flags)
    if given.frame is not None:
        encoding = given.frame.encoding
        is_factor = np.array([label in encoding.factors for label in encoding.terms.labels])
        columns &= ~is_factor[encoding.assign - 1]
    return columns


def _target(classes: Labels | None, response: Vector | None, scaling: Scaling) -> Vector | Positions | None:
    if classes is not None:
        return classes.codes
    return None if response is None else (response - scaling.y_centre) / scaling.y_scale


def _cross_validate(
    x: Matrix,
    y: Vector | Positions,
    settings: SvmParameters,
    scaling: Scaling,
    n_folds: int,
    probability: bool,
) -> CrossValidation:
    folds = swapped_folds(len(x), n_folds)
    if probability:  # R also fits sigmoids in each fold and never uses them; its random stream moves on
        for fold in folds:
            left = np.delete(y, fold)
            uniform(len(left) * (len(np.unique(left)) - 1))
    predicted = held_out_predictions(x, y, settings, folds)
    scores = 100.0 * (predicted == y) if settings.has_classes else (scaling.y_scale * (predicted - y)) ** 2
    r_squared = None if settings.has_classes else float(squared_correlation(np.asarray(y, float), predicted))
    return CrossValidation(np.array([scores[fold].mean() for fold in folds]), float(scores.mean()), r_squared)
