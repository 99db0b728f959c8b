"""caret's rates of a two-by-two table, from `sensitivity` to `F_meas`."""

from typing import Any

import numpy as np
from pandas.api.types import is_list_like

from hdda import metrics
from hdda.conditions import quoted
from hdda.inputs.arguments import check_flag, check_number
from hdda.inputs.predictions import count_columns, find_level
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
