"""``glm``, ``lm``, ``multinom`` and ``glmnet``."""

from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import quoted
from hdda.evaluation.split import Predictions
from hdda.inputs.arguments import check_flag
from hdda.r.caret.methods.base import Grid, Request, TrainMethod, fixed_grid, from_scores, options_of
from hdda.r.caret.sample import Features, Sample
from hdda.r.glmnet.fit import GlmnetFit, report_shortfall
from hdda.r.glmnet.options import read_lambdas
from hdda.r.glmnet.path import DEFAULTS, glmnet, read_rows, read_tuning
from hdda.r.nnet.multinom import multinom
from hdda.r.stats.families import GlmFamily, as_family
from hdda.r.stats.glm import glm, read_control
from hdda.r.stats.lm import lm
from hdda.regression.design import Design
from hdda.regression.estimate import IrlsControl
from hdda.regression.families import GAUSSIAN, Family
from hdda.regression.irls import fit_glm
from hdda.regression.lasso.fit import fit_path
from hdda.regression.lasso.path import Path
from hdda.regression.least_squares import fit_least_squares
from hdda.regression.problem import GlmProblem

OUTCOME = ".outcome"


def _with_outcome(sample: Sample) -> pd.DataFrame:
    return pd.concat([sample.features.table, pd.Series(sample.y, name=OUTCOME)], axis=1)


def _problem(sample: Sample, family: Family, intercept: bool = True) -> GlmProblem:
    design = Design.from_matrix(sample.features.x, intercept=intercept)
    y = sample.response if sample.classes is None else sample.labels
    return GlmProblem.of(design, y.astype(float), family, sample.weights)


def _linear_predictor(estimate: Any, features: Features) -> Vector:
    columns = estimate.problem.columns
    design = Design.from_matrix(features.x, intercept=columns.design.intercept)
    link: Vector = estimate.factorization.scaled(design).times(estimate.scaled_coef)
    return link


def _glm_family(sample: Sample, request: Request) -> GlmFamily:
    family = as_family(request.options.get("family", "gaussian" if sample.classes is None else "binomial"))
    if sample.classes is not None and sample.classes.n_classes > 2:
        raise ValueError(f'glm takes two classes, not {quoted(sample.classes.levels)}: use method="multinom"')
    if sample.classes is not None and "binomial" not in family.family:
        raise ValueError(f"the {family.family} family cannot model classes")
    return family


def _fit_glm(sample: Sample, request: Request) -> Any:
    options = {**request.options, "family": _glm_family(sample, request)}
    return glm(f"{OUTCOME} ~ .", data=_with_outcome(sample), weights=sample.weights, **options)


def _from_means(means: Vector, has_classes: bool) -> Predictions:
    if not has_classes:
        return Predictions(means[:, None])
    return Predictions((means >= 0.5).astype(np.intp)[:, None], np.array([1 - means, means]).T[:, None])


def _predict_regression(model: Any, features: Features, request: Request) -> Predictions:
    means = model.predict(features.table, type="response").to_numpy()
    return _from_means(means, request.has_classes)


def _glm_on_arrays(sample: Sample, features: Features, request: Request) -> Predictions | None:
    settings = {name: value for name, value in request.options.items() if name != "family"}
    if not settings.keys() <= {"control", "epsilon", "maxit"}:
        return None
    family, control = (
        _glm_family(sample, request)._core,
        read_control(settings.pop("control", None), **settings),
    )
    estimate = fit_glm(_problem(sample, family), IrlsControl(control["epsilon"], control["maxit"]))
    return _from_means(family.means(_linear_predictor(estimate, features))[0], request.has_classes)


def _fit_lm(sample: Sample, request: Request) -> Any:
    formula = f"{OUTCOME} ~ ." if check_flag(request["intercept"], "intercept") else f"{OUTCOME} ~ . - 1"
    return lm(formula, _with_outcome(sample), weights=sample.weights, **request.options)


def _lm_on_arrays(sample: Sample, features: Features, request: Request) -> Predictions | None:
    intercept = check_flag(request["intercept"], "intercept")
    # Without an intercept, a factor has one more column than its indicators.
    if request.options or (features.variables.factors and not intercept):
        return None
    estimate = fit_least_squares(_problem(sample, GAUSSIAN, intercept))
    return Predictions(_linear_predictor(estimate, features)[:, None])


def _fit_multinom(sample: Sample, request: Request) -> Any:
    table = _with_outcome(sample)
    return multinom(f"{OUTCOME} ~ .", table, sample.weights, decay=request["decay"], **request.options)


def _predict_multinom(model: Any, features: Features, request: Request) -> Predictions:
    return from_scores(model._scores(model._blueprint.encode(features.table)), request)


def _decays(sample: Sample, length: int) -> Grid:
    return {"decay": [0.0, *10 ** np.linspace(-1, -4, length - 1)]}


def _glmnet_family(sample: Sample) -> str:
    if sample.classes is None:
        return "gaussian"
    return "binomial" if len(sample.present) == 2 else "multinomial"


def _glmnet_arguments(sample: Sample, request: Request, x: Any) -> dict[str, Any]:
    rows = {"x": x, "y": sample.y, "weights": sample.weights}
    return {"family": _glmnet_family(sample), **request.options, **rows, "alpha": request["alpha"]}


def _fit_glmnet(sample: Sample, request: Request) -> GlmnetFit:
    return glmnet(**_glmnet_arguments(sample, request, sample.features.matrix))


def _predict_glmnet(model: GlmnetFit, features: Features, request: Request) -> Predictions:
    return _along_path(model._path, read_lambdas(request.along("lambda"), "lambda"), features, request)


def _glmnet_on_shared_rows(sample: Sample, features: Features, request: Request) -> Predictions:
    """Every ``alpha`` takes the same standardised rows, and no path goes beyond the last penalty wanted."""
    x = sample.features.matrix if request.options else sample.features.x  # options may name columns
    arguments = DEFAULTS | _glmnet_arguments(sample, request, x)
    if "glmnet" not in sample.shared:
        rows = read_rows(arguments)
        problem, length = rows.problem(), read_tuning(arguments, rows).n_lambdas
        sample.shared["glmnet"] = rows, problem, rows.family.loss(problem, length)
    rows, problem, loss = sample.shared["glmnet"]
    options, lambdas = read_tuning(arguments, rows), read_lambdas(request.along("lambda"), "lambda")
    path = fit_path(problem, rows.family, options, down_to=lambdas.min(), loss=loss)
    report_shortfall(path, options)
    return _along_path(path, lambdas, features, request)


def _along_path(path: Path, lambdas: Vector, features: Features, request: Request) -> Predictions:
    link = path.at(lambdas).link(features.x)
    if not request.has_classes:
        return Predictions(link[..., 0])
    return from_scores(link if link.shape[2] > 1 else np.concatenate([-link / 2, link / 2], axis=2), request)


def _penalties(sample: Sample, length: int) -> Grid:
    """The inner penalties of a short path, halfway between ridge and the lasso."""
    path = glmnet(sample.features.x, sample.y, _glmnet_family(sample), alpha=0.5, nlambda=length + 2)
    return {"alpha": np.linspace(0.1, 1, length), "lambda": path.lambda_[1:-1]}


METHODS = {
    "glm": TrainMethod(
        "Generalized Linear Model",
        _fit_glm,
        _predict_regression,
        _glm_on_arrays,
        options=options_of(glm, "unnamed", "etastart", "mustart"),
        regresses=True,
        takes_weights=True,
    ),
    "lm": TrainMethod(
        "Linear Regression",
        _fit_lm,
        _predict_regression,
        _lm_on_arrays,
        parameters=("intercept",),
        grid=fixed_grid(intercept=[True]),
        options=options_of(lm),
        classifies=False,
        regresses=True,
        takes_weights=True,
    ),
    "multinom": TrainMethod(
        "Penalized Multinomial Regression",
        _fit_multinom,
        _predict_multinom,
        parameters=("decay",),
        grid=_decays,
        simplest=("-decay",),
        options=options_of(multinom, "decay"),
        takes_weights=True,
    ),
    "glmnet": TrainMethod(
        "glmnet",
        _fit_glmnet,
        _predict_glmnet,
        _glmnet_on_shared_rows,
        parameters=("alpha", "lambda"),
        grid=_penalties,
        simplest=("-lambda", "alpha"),
        path="lambda",
        releases_gil=True,
        options=options_of(glmnet, "alpha"),
        regresses=True,
        takes_weights=True,
    ),
}
