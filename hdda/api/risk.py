"""A rule's risk, estimated from its predictions on held-out rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Mask, Vector
from hdda.conditions import quoted, warn
from hdda.evaluation.intervals import normal_interval, wilson_interval
from hdda.frames.columns import Factor, factorize, read_column
from hdda.frames.tables import check_same_rows
from hdda.inputs.arguments import match_arg
from hdda.inputs.features import check_paired
from hdda.inputs.vectors import read_reals
from hdda.printing.printable import Printable

NAMES = ("y_true", "y_pred")


@dataclass(frozen=True, repr=False)
class Risk(Printable):
    """The result of `risk`.

    Attributes
    ----------
    estimate : float
        The mean loss.
    se : float
        √(S²/n), where S² is the variance of the losses with divisor n.
    interval : tuple of float
        About 95%: two standard errors either way.
    n : int
        The number of test rows.
    loss, method : str
    """

    estimate: float
    se: float
    interval: tuple[float, float]
    n: int
    loss: str
    method: str

    def __str__(self) -> str:
        return (
            f"Risk under {self.loss.replace('_', '-')} loss, from {self.n} rows: {self.estimate:.4g} "
            f"(se {self.se:.3g})\n{self.method.capitalize()} interval: "
            f"{self.interval[0]:.4g} to {self.interval[1]:.4g}"
        )


def risk(y_true: Any, y_pred: Any, loss: str = "zero_one", method: str | None = None) -> Risk:
    """Estimate a rule's risk from its predictions on rows that it was not trained on.

    Parameters
    ----------
    y_true, y_pred : array_like
        The true and the predicted values. Classes are matched by name, whatever their order as levels.
    loss : {"zero_one", "squared"}
    method : {"wilson", "normal"}, optional
        ``"normal"`` is the estimate ± 2 se, the only choice for squared loss. ``"wilson"``, the default
        for zero-one loss, stays within 0 and 1 and does not collapse when there are no errors.

    Returns
    -------
    Risk
        With ``estimate``, ``se`` and ``interval``.

    Examples
    --------
    >>> risk(["a", "b"] * 10, ["a", "b"] * 10)
    Risk under zero-one loss, from 20 rows: 0 (se 0)
    Wilson interval: 0 to 0.1667
    """
    loss = match_arg(loss, ("zero_one", "squared"), "loss")
    methods = ("wilson", "normal") if loss == "zero_one" else ("normal",)
    method = methods[0] if method is None else match_arg(method, methods, f"method, for {loss} loss,")
    y_pred = getattr(y_pred, "class_", y_pred)
    truth = read_column(y_true, NAMES[0])
    if len(truth) == 0:
        raise ValueError("y_true is empty")
    check_paired((len(truth),), None, y_pred, NAMES)
    check_same_rows(y_true, y_pred, NAMES)
    if loss == "squared":
        losses = (_numbers(y_true, NAMES[0]) - _numbers(y_pred, NAMES[1])) ** 2
    else:
        losses = _mistakes(_classes(y_true, NAMES[0]), _classes(y_pred, NAMES[1])).astype(np.float64)
    n = len(losses)
    found = wilson_interval(float(losses.mean()), n) if method == "wilson" else normal_interval(losses)
    return Risk(found.value, found.se, (found.lower, found.upper), n, loss, method)


def _numbers(values: Any, name: str) -> Vector:
    column = read_reals(values, name, "numbers for squared loss")
    if not np.isfinite(column).all():
        raise ValueError(f"{name} has missing or infinite values")
    return column


def _classes(values: Any, name: str) -> Factor:
    factor = factorize(values, name)
    if (factor.codes < 0).any():
        raise ValueError(f"{name} has {np.count_nonzero(factor.codes < 0)} missing values")
    return factor


def _mistakes(truth: Factor, predicted: Factor) -> Mask:
    # As in R, TRUE equals 1 and FALSE equals 0.
    if "logical" in (truth.kind, predicted.kind) and set(truth.levels).isdisjoint(predicted.levels):
        truth, predicted = (
            Factor(side.codes, ("0", "1")) if side.kind == "logical" else side for side in (truth, predicted)
        )
    codes, unseen = predicted.recode(truth.levels)
    fractions = [value for value in predicted.originals or () if isinstance(value, float) and value % 1]
    if unseen and fractions:
        raise ValueError(
            f'y_pred holds fractions such as {fractions[0]:g}: give classes, or use loss="squared"'
        )
    if len(truth.levels) > 1 and set(truth.levels).isdisjoint(predicted.levels):
        raise ValueError(
            f"y_pred ({quoted(predicted.levels)}) and y_true ({quoted(truth.levels)}) have no class in common"
        )
    if unseen and len(truth.levels) > 1 and (absent := truth.recode(predicted.levels)[1]):
        warn(f"only y_pred has {quoted(unseen)} and only y_true has {quoted(absent)}: are they coded alike?")
    return codes != truth.codes
