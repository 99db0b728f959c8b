"""caret's measures of numeric predictions, and its summaries of a resample."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from hdda import metrics
from hdda._typing import Vector
from hdda.conditions import quoted
from hdda.frames.columns import Factor, read_column
from hdda.frames.tables import as_frame, column_names, text_index
from hdda.inputs.arguments import check_flag, match_arg
from hdda.inputs.predictions import check_paired, find_level, read_class_pair, read_scores
from hdda.printing.tables import NamedVector
from hdda.r.caret.cross_table import cross_table


def RMSE(pred: Any, obs: Any, na_rm: bool = False) -> float:
    """The root of the mean squared error.

    Parameters
    ----------
    pred, obs : vectors of numbers
    na_rm : bool
        Leave out incomplete pairs. Otherwise they make the result NaN.

    Returns
    -------
    float

    Examples
    --------
    >>> RMSE([1, 5], [3, 3])
    2.0
    """
    return float(np.sqrt(metrics.mean_squared_error(*_observed_and_predicted(pred, obs, na_rm))))


def MAE(pred: Any, obs: Any, na_rm: bool = False) -> float:
    """The mean absolute error.

    Parameters
    ----------
    pred, obs, na_rm
        As for `RMSE`.

    Returns
    -------
    float

    Examples
    --------
    >>> MAE([1, 4], [3, 3])
    1.5
    """
    return float(metrics.mean_absolute_error(*_observed_and_predicted(pred, obs, na_rm)))


def R2(pred: Any, obs: Any, formula: str = "corr", na_rm: bool = False) -> float:
    """The squared correlation, or the ``"traditional"`` share of the variance explained."""
    is_correlation = match_arg(formula, ("corr", "traditional"), "formula") == "corr"
    measure = metrics.squared_correlation if is_correlation else metrics.r_squared
    return float(measure(*_observed_and_predicted(pred, obs, na_rm)))


def postResample(pred: Any, obs: Any) -> NamedVector:
    """The accuracy and kappa of classes, or the RMSE, squared correlation and MAE of numbers.

    Parameters
    ----------
    pred, obs : vectors
        They are classes if ``obs`` is a factor, text or logical, or if ``pred`` is. Rows without a prediction
        are left out.

    Returns
    -------
    Series

    Examples
    --------
    >>> postResample(["a", "b", "b", "b"], ["a", "a", "b", "b"]).to_dict()
    {'Accuracy': 0.75, 'Kappa': 0.5}
    """
    check_paired(pred, obs, ("pred", "obs"))
    if any(isinstance(read_column(*each), Factor) for each in ((obs, "obs"), (pred, "pred"))):
        counts = cross_table(pred, obs, ("pred", "obs")).counts
        return NamedVector([counts.accuracy, counts.kappa], text_index(["Accuracy", "Kappa"]))
    predicted, observed = _read_numbers(pred, obs)
    predicted, observed = _without(np.isnan(predicted), predicted, observed)
    values = [
        np.sqrt(metrics.mean_squared_error(observed, predicted)),
        metrics.squared_correlation(*_without(np.isnan(observed), observed, predicted)),
        metrics.mean_absolute_error(observed, predicted),
    ]
    return NamedVector(values, text_index(["RMSE", "Rsquared", "MAE"]))


def defaultSummary(data: Any, lev: Sequence[Any] | None = None, model: Any = None) -> NamedVector:
    """`postResample` as a ``summaryFunction`` for `train`, which uses it unless told otherwise.

    Parameters
    ----------
    data : data frame
        With the columns ``obs`` and ``pred``.
    lev, model
        Not used; `train` passes them to every summary function.

    Returns
    -------
    Series

    Examples
    --------
    >>> defaultSummary({"obs": ["a", "a", "b", "b"], "pred": ["a", "b", "b", "b"]}).to_dict()
    {'Accuracy': 0.75, 'Kappa': 0.5}
    """
    frame = _read_held_out(data)
    return postResample(frame["pred"], frame["obs"])


def twoClassSummary(data: Any, lev: Sequence[Any] | None = None, model: Any = None) -> NamedVector:
    """The area under the ROC curve, the sensitivity and the specificity; a ``summaryFunction`` for `train`.

    Parameters
    ----------
    data : data frame
        With the classes in ``obs`` and ``pred``, and the positive class's probability under its name.
    lev : pair of levels, optional
        The positive class, then the negative. By default the levels of ``obs``.
    model
        Not used; `train` passes it to every summary function.

    Returns
    -------
    Series

    Examples
    --------
    >>> held_out = {"obs": ["a", "a", "b", "b"], "pred": ["a", "b", "b", "b"], "a": [0.9, 0.3, 0.4, 0.1]}
    >>> twoClassSummary(held_out).to_dict()
    {'ROC': 0.75, 'Sens': 0.5, 'Spec': 1.0}
    """
    frame = _read_held_out(data)
    predicted, truth = read_class_pair(frame["pred"], frame["obs"], ("pred", "obs"))
    if len(truth.levels) != 2:
        raise ValueError(f"twoClassSummary needs 2 classes, but obs has the levels {quoted(truth.levels)}")
    positive = 0 if lev is None else find_level(next(iter(lev)), truth.levels, "lev")
    scores = _probabilities(frame, truth, positive)
    scored, classified = (truth.codes >= 0) & ~np.isnan(scores), (truth.codes >= 0) & (predicted.codes >= 0)
    area = metrics.auc(truth.codes[scored] == positive, scores[scored])
    counts = metrics.confusion_counts(truth.codes[classified], predicted.codes[classified], 2)
    values = [area, counts.sensitivity[positive], counts.specificity[positive]]
    return NamedVector(values, text_index(["ROC", "Sens", "Spec"]))


def mnLogLoss(data: Any, lev: Sequence[Any] | None = None, model: Any = None) -> NamedVector:
    """The mean of minus the log probability of each row's class; a ``summaryFunction`` for `train`.

    Parameters
    ----------
    data : data frame
        With the classes in ``obs``, and each class's probability under its name. A probability counts as at
        least 1e-15, and incomplete rows are left out.
    lev, model
        Not used; `train` passes them to every summary function.

    Returns
    -------
    Series

    Examples
    --------
    >>> mnLogLoss({"obs": ["a", "b"], "a": [0.5, 0.0], "b": [0.5, 1.0]}).round(4).to_dict()
    {'logLoss': 0.3466}
    """
    frame = _read_held_out(data, ("obs",))
    truth = read_class_pair(frame["obs"], frame["obs"], ("obs", "obs"))[1]
    probabilities = np.column_stack([_probabilities(frame, truth, k) for k in range(len(truth.levels))])
    if ((probabilities < 0) | (probabilities > 1 + 1e-8)).any():
        raise ValueError(f"the columns {quoted(truth.levels)} must hold probabilities, from 0 to 1")
    complete = (truth.codes >= 0) & ~np.isnan(probabilities).any(axis=1)
    losses = metrics.log_losses(truth.codes[complete].astype(np.intp), probabilities[complete])
    return NamedVector([losses.mean() if len(losses) else np.nan], text_index(["logLoss"]))


def _probabilities(frame: Any, truth: Factor, position: int) -> Vector:
    """The column that is named after one of the classes."""
    names, level = column_names(frame), truth.levels[position]
    spellings = [name for name in (level, str(truth.dtype.categories[position])) if name in names]
    if not spellings:
        raise ValueError(f"data lacks the probabilities of '{level}': in train, set classProbs=True")
    return read_scores(frame.iloc[:, names.index(spellings[0])], level)


def _read_held_out(data: Any, needed: Sequence[str] = ("obs", "pred")) -> Any:
    frame = as_frame(data)
    if absent := [name for name in needed if name not in column_names(frame)]:
        raise ValueError(f"data lacks the column {quoted(absent)}")
    return frame


def _read_numbers(pred: Any, obs: Any) -> tuple[Vector, Vector]:
    if np.isscalar(pred):  # a constant prediction, such as the mean, is the usual baseline
        pred = np.full(np.shape(obs)[:1], pred)
    check_paired(pred, obs, ("pred", "obs"))
    return read_scores(pred, "pred"), read_scores(obs, "obs")


def _observed_and_predicted(pred: Any, obs: Any, na_rm: bool) -> tuple[Vector, Vector]:
    predicted, observed = _read_numbers(pred, obs)
    if check_flag(na_rm, "na_rm"):
        return _without(np.isnan(predicted + observed), observed, predicted)
    return observed, predicted


def _without(missing: np.ndarray, first: Vector, second: Vector) -> tuple[Vector, Vector]:
    if missing.all():
        raise ValueError("every row is missing in pred or in obs")
    return (first[~missing], second[~missing]) if missing.any() else (first, second)
