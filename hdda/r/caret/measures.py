"""caret's single measures, and its summaries of a resample."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pandas.api.types import is_list_like

from hdda import metrics
from hdda._typing import Vector
from hdda.conditions import quoted
from hdda.frames.columns import Factor, read_column
from hdda.frames.tables import as_frame, column_names, text_index
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.inputs.predictions import check_paired, count_columns, find_level, read_class_pair, read_scores
from hdda.printing.tables import NamedVector
from hdda.r.caret.cross_table import check_several_classes, cross_table


def sensitivity(data: Any, reference: Any = None, positive: Any = None, na_rm: bool = True) -> float:
    """The share of the positive rows that are predicted to be positive.

    Parameters
    ----------
    data : vector, or two-way table
        The predicted classes; or counts, with the predictions in rows and the truth in columns.
    reference : vector, optional
        The true classes.
    positive : level or list of levels, optional
        By default the first.
    na_rm : bool
        Leave out incomplete pairs. Otherwise they make the result NaN.

    Returns
    -------
    float

    Examples
    --------
    >>> sensitivity(["a", "b", "b", "b"], ["a", "a", "b", "b"])
    0.5
    """
    return float(_two_by_two(data, reference, positive, "positive", na_rm).sensitivity[0])


def specificity(data: Any, reference: Any = None, negative: Any = None, na_rm: bool = True) -> float:
    """The share of the negative rows that are predicted to be negative.

    Parameters
    ----------
    data, reference, na_rm
        As for `sensitivity`.
    negative : level or list of levels, optional
        By default all but the first.

    Returns
    -------
    float

    Examples
    --------
    >>> specificity(["a", "b", "b", "b"], ["a", "a", "b", "b"])
    1.0
    """
    return float(_two_by_two(data, reference, negative, "negative", na_rm).specificity[0])


def posPredValue(
    data: Any, reference: Any = None, positive: Any = None, prevalence: float | None = None
) -> float:
    """The chance that a positive prediction is right.

    Parameters
    ----------
    data, reference, positive
        As for `sensitivity`.
    prevalence : float, optional
        The share of positives in the population. By default that in the data.

    Returns
    -------
    float

    Examples
    --------
    >>> round(posPredValue(["a", "b", "b", "b"], ["a", "a", "b", "b"], positive="b", prevalence=0.2), 3)
    0.333
    """
    return _predictive_values(_two_by_two(data, reference, positive, "positive"), prevalence)[0]


def negPredValue(
    data: Any, reference: Any = None, negative: Any = None, prevalence: float | None = None
) -> float:
    """The chance that a negative prediction is right.

    Parameters
    ----------
    data, reference, negative
        As for `specificity`.
    prevalence : float, optional
        The share of positives in the population. By default that in the data.

    Returns
    -------
    float

    Examples
    --------
    >>> negPredValue(["a", "b", "b", "b"], ["a", "a", "b", "b"], negative="a")
    1.0
    """
    return _predictive_values(_two_by_two(data, reference, negative, "negative"), prevalence)[1]


def precision(data: Any, reference: Any = None, relevant: Any = None, na_rm: bool = True) -> float:
    """The share of the rows predicted to be relevant that are so.

    Parameters
    ----------
    data, reference, na_rm
        As for `sensitivity`.
    relevant : level, optional
        By default the first.

    Returns
    -------
    float

    Examples
    --------
    >>> precision(["a", "b", "b", "b"], ["a", "a", "b", "b"])
    1.0
    """
    return float(_two_by_two(data, reference, relevant, "relevant", na_rm).precision[0])


def recall(data: Any, reference: Any = None, relevant: Any = None, na_rm: bool = True) -> float:
    """The share of the relevant rows that are predicted to be so: the sensitivity.

    Parameters
    ----------
    data, reference, relevant, na_rm
        As for `precision`.

    Returns
    -------
    float

    Examples
    --------
    >>> recall(["a", "b", "b", "b"], ["a", "a", "b", "b"])
    0.5
    """
    return float(_two_by_two(data, reference, relevant, "relevant", na_rm).sensitivity[0])


def F_meas(
    data: Any, reference: Any = None, relevant: Any = None, beta: float = 1, na_rm: bool = True
) -> float:
    """The harmonic mean of precision and recall.

    Parameters
    ----------
    data, reference, relevant, na_rm
        As for `precision`.
    beta : float
        Recall weighs ``beta ** 2`` times as much as precision.

    Returns
    -------
    float

    Examples
    --------
    >>> F_meas(["a", "b", "b", "b"], ["a", "a", "b", "b"], relevant="b")
    0.8
    """
    counts = _two_by_two(data, reference, relevant, "relevant", na_rm)
    return float(counts.f_measure(check_number(beta, "beta", 0))[0])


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


def _two_by_two(
    data: Any, reference: Any, named: Any, name: str, na_rm: bool = True
) -> metrics.ConfusionCounts:
    """The counts with the positive levels merged into class 0, and the negative ones into class 1."""
    if named is None and count_columns(data) > 1 and np.size(reference) < len(data):
        reference, named = None, reference  # R's table methods take the levels second
    crossed = cross_table(data, reference)
    check_several_classes(crossed)
    is_positive = np.arange(len(crossed.levels)) == 0
    if named is not None:
        positions = [find_level(v, crossed.levels, name) for v in (named if is_list_like(named) else [named])]
        is_positive = np.isin(np.arange(len(is_positive)), positions, invert=name == "negative")
    elif len(crossed.levels) > 2 and reference is not None:
        raise ValueError(f"there are more than two levels, {quoted(crossed.levels)}: choose with {name}=")
    if not check_flag(na_rm, "na_rm") and crossed.has_missing:
        return metrics.ConfusionCounts(np.full((2, 2), np.nan))
    members = np.array([is_positive, ~is_positive], dtype=float)
    return metrics.ConfusionCounts(members @ crossed.counts.counts @ members.T)


def _predictive_values(counts: metrics.ConfusionCounts, prevalence: float | None) -> list[float]:
    share = counts.prevalence[0] if prevalence is None else check_number(prevalence, "prevalence", 0, 1)
    return [float(values[0]) for values in counts.predictive_values(share)]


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
