"""The checks of `train`, made before any fit so that an error names its cause."""

from typing import Any

import numpy as np

from hdda.conditions import nearest_name, quoted, warn
from hdda.frames.columns import Factor, read_column
from hdda.inputs.labels import Classes, Labels
from hdda.inputs.model_data import ModelData
from hdda.r.caret.control import TrainControl
from hdda.r.caret.measures import twoClassSummary
from hdda.r.caret.methods.base import Options, TrainMethod
from hdda.r.caret.sample import Sample

_OWN_ARGUMENTS = ("preProcess", "trControl", "tuneGrid", "tuneLength", "metric", "maximize", "weights")
_SMALLER_IS_BETTER = ("RMSE", "MAE", "logLoss")


def check_options(options: Options, method: TrainMethod, name: str) -> None:
    """Refuse an argument that the method would not read."""
    for option in options:
        if option in method.options:
            continue
        if option.removesuffix("_") in method.parameters:
            raise TypeError(f"{option} is a tuning parameter of {name}: give it in tuneGrid")
        in_full = [own for own in _OWN_ARGUMENTS if own.startswith(option)]
        hint = f"; write {in_full[0]} in full" if in_full else ""
        hint = hint or nearest_name(option, [*_OWN_ARGUMENTS, *method.options]) or "; leave it out"
        raise TypeError(f"neither train nor the method {name} has an argument {option}{hint}")


def read_response(data: ModelData, method: TrainMethod, name: str, is_estimator: bool) -> Labels | np.ndarray:
    """Classes for a factor, text or truth values; else numbers, which an estimator may take as classes."""
    response, label = data.response, data.response_name
    is_factor = isinstance(response, Factor) or isinstance(read_column(response, label), Factor)
    if is_factor and not method.classifies:
        raise ValueError(f"{name} is for regression, but {label} holds classes")
    if is_factor or (is_estimator and method.classifies):
        return data.labels
    if not method.regresses:
        other = ', or use method="glmnet" for a regression' if name in ("lasso", "ridge") else ""
        raise ValueError(f"{name} is for classification, but {label} holds numbers: make it a factor{other}")
    numbers = data.numbers()
    n_values = 2 + np.any((numbers > numbers.min()) & (numbers < numbers.max())) if np.ptp(numbers) else 1
    if n_values == 1:
        raise ValueError(f"{label} has only one value, {numbers[0]:g}")
    if n_values == 2:
        warn(
            f"{label} has only two values, but is regressed as numbers: for classification, make it a factor"
        )
    return numbers


def check_task(sample: Sample, method: TrainMethod, name: str, control: TrainControl) -> None:
    """Refuse what the method or the response cannot do."""
    classes = sample.classes
    if sample.weights is not None and not method.takes_weights:
        raise ValueError(f"{name} cannot use weights")
    if control.summaryFunction is twoClassSummary:
        if classes is None or classes.n_classes != 2:
            found = "numbers" if classes is None else quoted(classes.levels)
            raise ValueError(f"twoClassSummary needs two classes, but the response has {found}")
        if not control.classProbs:
            raise ValueError("twoClassSummary needs probabilities: set classProbs=True in trainControl")
    if classes is None:
        if control.sampling:
            raise ValueError("sampling balances classes, but the response holds numbers")
        if control.classProbs:
            warn("cannot compute class probabilities for regression")
        return
    if control.classProbs and not method.gives_probabilities:
        raise ValueError(f"{name} gives no probabilities, so classProbs must be False")
    if control.method != "none":
        _check_class_sizes(classes, control)


def _check_class_sizes(classes: Classes, control: TrainControl) -> None:
    level, size = classes.levels[classes.counts.argmin()], classes.counts.min()
    if size == 1:
        raise ValueError(
            f"class '{level}' has only 1 row, too few to both train and test in any fold: drop or merge it"
        )
    if control.method in ("cv", "repeatedcv") and control.index is None and size < control.number:
        problem = f"class '{level}' has {size} rows, too few for {control.number} folds"
        if control.summaryFunction is twoClassSummary:
            raise ValueError(f"{problem}, which each need both classes for a ROC curve: use at most {size}")
        warn(f"{problem}: some will test none of it")


def check_metric(metric: Any, sample: Sample, control: TrainControl) -> None:
    """Refuse a measure of the other kind of response."""
    if not isinstance(metric, str | None):
        raise TypeError(f"metric must be the name of one measure, not {metric!r}")
    if metric in (("Accuracy", "Kappa", "ROC") if sample.classes is None else ("RMSE", "Rsquared")):
        kind = "regression: make the response a factor" if sample.classes is None else "classification"
        raise ValueError(f"the metric {metric} does not apply to {kind}")
    if metric == "ROC" and not control.classProbs:
        raise ValueError(
            'metric="ROC" needs classProbs=True and summaryFunction=twoClassSummary in trainControl'
        )


def read_metric(
    metric: str | None, maximize: bool | None, names: tuple[str, ...], usual: str
) -> tuple[str, bool]:
    """The measure to choose by, and whether more is better."""
    chosen = metric or usual
    if names and chosen not in names:
        warn(f'The metric "{chosen}" was not in the result set. {names[0]} will be used instead.')
        chosen = names[0]
    return chosen, chosen not in _SMALLER_IS_BETTER if maximize is None else maximize
