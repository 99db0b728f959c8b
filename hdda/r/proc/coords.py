"""pROC's ``coords``: points of a curve, and the measures at them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Positions, Vector
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.inputs.vectors import read_numbers
from hdda.metrics import SAME_RATE, ConfusionCounts
from hdda.printing.layout import format_frame
from hdda.printing.tables import NamedMatrix, NamedVector, PrintedFrame
from hdda.r.proc.results import Region, Roc

_USUAL = ("threshold", "specificity", "sensitivity")
_BEST_METHODS = ("youden", "closest.topleft")
_CELLS = {"tn": (1, 1), "tp": (0, 0), "fn": (1, 0), "fp": (0, 1)}
_RATES = {
    "specificity": "specificity",
    "sensitivity": "sensitivity",
    "npv": "negative_predictive_value",
    "ppv": "precision",
    "tpr": "sensitivity",
    "tnr": "specificity",
    "precision": "precision",
    "recall": "sensitivity",
}
_COMPLEMENTS = {"fdr": "ppv", "fpr": "specificity", "fnr": "sensitivity"} | {
    f"1-{name}": name for name in ("specificity", "sensitivity", "accuracy", "npv", "ppv")
}
_ALL = (
    *(*_USUAL, "accuracy", *_CELLS, "npv", "ppv", "fdr", "fpr", "tpr", "tnr", "fnr"),
    *(name for name in _COMPLEMENTS if name.startswith("1-")),
    *("precision", "recall", "lr_pos", "lr_neg", *_BEST_METHODS),
)
_SHORT = {"t": "threshold"}
_BY_SENSITIVITY = ("sensitivity", "tpr", "recall", "tp", "fnr", "1-sensitivity", "fn")
_BY_SPECIFICITY = ("specificity", "tnr", "tn", "fpr", "1-specificity", "fp")


@dataclass(frozen=True, eq=False)
class _Points:
    """Points of a curve, by their true and false positives. One between two cuts has no threshold."""

    roc: Roc
    thresholds: Vector
    hits: Vector
    alarms: Vector

    def measure(self, name: str, weight: float) -> Vector:
        """``weight`` is that of specificity against sensitivity, in the criteria of the best point."""
        if name == "threshold":
            return self.thresholds
        curve, scale = self.roc._curve, self.roc._scale
        counts = ConfusionCounts.of_two(
            self.hits, self.alarms, curve.true_positives[0], curve.false_positives[0]
        )
        if name in _CELLS:
            return counts.counts[:, *_CELLS[name]]
        if name in _COMPLEMENTS:
            return scale - self.measure(_COMPLEMENTS[name], weight)
        if name in _RATES:
            return np.asarray(scale * getattr(counts, _RATES[name])[:, 0])
        se, sp = scale * counts.sensitivity[:, 0], scale * counts.specificity[:, 0]
        derived: dict[str, Callable[[], Vector]] = {
            "accuracy": lambda: scale * counts.accuracy,
            "lr_pos": lambda: se / (scale - sp),
            "lr_neg": lambda: (scale - se) / sp,
            "youden": lambda: se + weight * sp,
            "closest.topleft": lambda: ((scale - se) ** 2 + weight * (scale - sp) ** 2) / scale,
        }
        with np.errstate(divide="ignore", invalid="ignore"):
            return derived[name]()


class _DerivedPoint(PrintedFrame):
    """A lone point with more than its rates, whose row R prints under the name "threshold"."""

    def _layout(self) -> str:
        return format_frame(self.set_axis(["threshold"]) if len(self) == 1 else self)


def coords(
    roc: Roc,
    x: Any = "all",
    input: str = "threshold",
    ret: Any = _USUAL,
    *,
    ignore_partial_auc: bool = False,
    best_method: str = "youden",
    best_weights: Any = (1, 0.5),
    transpose: bool = False,
    as_list: bool = False,
    as_matrix: bool = False,
) -> Any:
    """Points of a ROC curve, with the measures at each.

    Parameters
    ----------
    roc : Roc
    x : {"all", "best", "local maximas"} or numbers
        Several points may tie for the best. Numbers are values of ``input``.
    input : str
        ``"threshold"``, ``"specificity"``, ``"sensitivity"``, or a count or rate that gives one of these.
        A point between two cuts is interpolated, and has no threshold.
    ret : str or list of str
        ``"all"``, or some of ``threshold specificity sensitivity accuracy tn tp fn fp npv ppv fdr fpr tpr tnr
        fnr 1-specificity 1-sensitivity 1-accuracy 1-npv 1-ppv precision recall lr_pos lr_neg youden
        closest.topleft``.
    ignore_partial_auc : bool
        Search the whole curve, even if it has a partial area.
    best_method : {"youden", "closest.topleft"}
    best_weights : pair of numbers
        The cost of a false negative against that of a false positive, and the prevalence.
    transpose, as_list, as_matrix : bool
        The shapes of older scripts: measures in rows (a Series for one point), a dict, a matrix.

    Returns
    -------
    DataFrame
        With a row for each point.

    Examples
    --------
    >>> from hdda import roc
    >>> coords(roc([0, 0, 0, 1, 0, 1], [1, 2, 3, 4, 5, 6]), "best")
      threshold specificity sensitivity
    1       3.5        0.75           1
    """
    if not isinstance(roc, Roc):
        raise TypeError(f"coords() takes the result of roc(), not {type(roc).__name__}")
    method, weight = match_arg(best_method, _BEST_METHODS, "best_method"), _read_weight(best_weights)
    wanted = [ret] if isinstance(ret, str) else list(ret)
    names = _ALL if wanted == ["all"] else [match_arg(_SHORT.get(name, name), _ALL, "ret") for name in wanted]
    if isinstance(x, str):
        kind = match_arg(x, ("all", "local maximas", "best"), "x")
        points = _chosen_points(
            roc, kind, method, weight, check_flag(ignore_partial_auc, "ignore_partial_auc")
        )
    else:
        choices = ("threshold", *_BY_SENSITIVITY, *_BY_SPECIFICITY)
        points = _points_at(roc, x, match_arg(_SHORT.get(input, input), choices, "input"))
    columns = {
        name: points.measure(name, weight) for name in names if name != "threshold" or not roc._is_smooth
    }
    is_single = len(points.hits) == 1
    if check_flag(as_list, "as_list"):
        return {name: float(values[0]) if is_single else values for name, values in columns.items()}
    if check_flag(transpose, "transpose"):
        return NamedVector(NamedMatrix(columns).iloc[0]).rename(None) if is_single else NamedMatrix(columns).T
    if check_flag(as_matrix, "as_matrix"):
        return NamedMatrix(columns)
    at_hand = {"threshold", "specificity", "sensitivity", *([method] if isinstance(x, str) else [])}
    return (_DerivedPoint if is_single and not at_hand.issuperset(names) else PrintedFrame)(columns)


def _read_weight(best_weights: Any) -> float:
    """Perkins and Schisterman's (2006) weight of specificity."""
    if np.shape(best_weights) != (2,):
        raise ValueError(f"best_weights must be a cost and a prevalence, not {best_weights!r}")
    cost, prevalence = best_weights
    cost = check_number(cost, "the cost in best_weights", 0, strict=True)
    prevalence = check_number(prevalence, "the prevalence in best_weights", 0, 1, strict=True)
    return (1 - prevalence) / (cost * prevalence)


def _cuts(roc: Roc, cuts: Positions) -> _Points:
    return _Points(
        roc, roc.thresholds[cuts], roc._curve.true_positives[cuts], roc._curve.false_positives[cuts]
    )


def _chosen_points(roc: Roc, kind: str, method: str, weight: float, whole: bool) -> _Points:
    curve, region = roc._curve, roc._region or Region()
    is_partial = region.bounds is not None and not whole
    kept = np.ones(len(curve.scores) + 1, dtype=bool)
    if kind == "local maximas" or (kind == "best" and not is_partial):
        # A cut is beaten by a neighbour that gains in one rate and loses nothing in the other.
        kept = np.append(True, curve.negatives > 0) & np.append(curve.positives > 0, True)
    if is_partial and region.bounds:
        low, high = region.bounds
        rate = getattr(curve, region.focus)
        kept &= (rate >= low - SAME_RATE) & (rate <= high + SAME_RATE)
        if kind == "all":
            return _with_bounds(_cuts(roc, np.flatnonzero(kept)), region.bounds, region.focus)
        if not kept.any():
            raise ValueError(
                "no threshold lies within the partial area: widen it, or set ignore_partial_auc=True"
            )
    cuts = np.flatnonzero(kept)
    if kind == "best":
        criterion = _cuts(roc, cuts).measure(method, weight)
        cuts = cuts[criterion == (criterion.max() if method == "youden" else criterion.min())]
    return _cuts(roc, cuts)


def _with_bounds(points: _Points, bounds: tuple[float, float], focus: str) -> _Points:
    """Add the ends of a partial area where they are not cuts."""
    ends = _points_at(points.roc, points.roc._scale * np.array(bounds), focus)
    new = np.isnan(ends.thresholds)
    thresholds = np.append(points.thresholds, ends.thresholds[new])
    hits, alarms = np.append(points.hits, ends.hits[new]), np.append(points.alarms, ends.alarms[new])
    order = np.argsort(-(hits + alarms))
    return _Points(points.roc, thresholds[order], hits[order], alarms[order])


def _points_at(roc: Roc, x: Any, input: str) -> _Points:
    curve = roc._curve
    if input == "threshold":
        if roc._is_smooth:
            raise ValueError("a smoothed curve has no thresholds: set input='specificity' or 'sensitivity'")
        thresholds = read_numbers(x, "x")
        cuts = np.searchsorted(curve.scores, roc._sign * thresholds)
        return _Points(roc, thresholds, curve.true_positives[cuts], curve.false_positives[cuts])
    # Work along the specificity, of the mirrored curve if sensitivities are given.
    along = curve if input in _BY_SPECIFICITY else curve.mirrored()
    top = along.false_positives[0] if input in _CELLS else roc._scale
    given = read_numbers(x, f"x, the {input},", 0, top) / top
    given = 1 - given if input in (*_COMPLEMENTS, "fp", "fn") else given
    other = np.array([along.sensitivity_at(rate) for rate in given])
    cuts = np.searchsorted(along.specificity, given - SAME_RATE)
    is_cut = along.specificity[cuts] <= given + SAME_RATE
    specificity, sensitivity = (given, other) if along is curve else (other, given)
    exact = _cuts(roc, cuts if along is curve else len(curve.scores) - cuts)
    hits = np.where(is_cut, exact.hits, sensitivity * curve.true_positives[0])
    alarms = np.where(is_cut, exact.alarms, (1 - specificity) * curve.false_positives[0])
    return _Points(roc, np.where(is_cut, exact.thresholds, np.nan), hits, alarms)
