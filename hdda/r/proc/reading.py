"""The forms in which pROC takes classes and scores, and the curve that they make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any

import numpy as np

from hdda._typing import Vector
from hdda.conditions import quoted, warn
from hdda.formulas.frame import build_frame
from hdda.formulas.values import vector
from hdda.frames.columns import Factor
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.arguments import check_flag, match_arg
from hdda.inputs.predictions import check_paired, find_level, name_of, read_classes, read_scores
from hdda.inputs.vectors import read_numbers
from hdda.metrics import roc_curve
from hdda.r.proc.results import Region, Roc, usable_rows


@dataclass(frozen=True, eq=False)
class Scored:
    """A response and a predictor with every row that was given, and the names of the two."""

    response: Factor
    predictor: Vector
    names: tuple[str, str] | None


def read_variables(response: Any, predictor: Any, data: Any, subset: Any = None) -> list[Scored]:
    """One for each predictor of a formula; or that of two vectors, or of a table and two column names."""
    if isinstance(response, str) and "~" in response:
        return _read_formula(response, predictor if data is None else data, subset)
    if subset is not None:
        raise TypeError("subset needs a formula")
    if is_table(response) and isinstance(predictor, str) and isinstance(data, str):
        data, response, predictor = response, predictor, data
    if data is not None:
        frame = as_frame(data)
        if not all(isinstance(name, str) and name in frame for name in (response, predictor)):
            raise ValueError(f"with data, give a formula or the names of two of its columns: {quoted(frame)}")
        response, predictor = frame[response], frame[predictor]
    check_paired(response, predictor, ("response", "predictor"))
    names = name_of(response, "x"), name_of(predictor, "y")
    return [Scored(read_response(response), read_scores(predictor, "predictor").copy(), names)]


def read_response(response: Any) -> Factor:
    """The true classes."""
    return read_classes(response, "response", "the true classes come first, and the scores second")


def read_groups(controls: Any, cases: Any) -> Scored:
    """The scores of each class, given apart."""
    if controls is None or cases is None:
        raise TypeError("give both controls and cases")
    parts = read_scores(controls, "controls"), read_scores(cases, "cases")
    codes = np.repeat(np.arange(2, dtype=np.int32), [len(part) for part in parts])
    return Scored(Factor(codes, ("0", "1"), originals=(0, 1)), np.concatenate(parts), None)


def choose_classes(response: Factor, levels: Any) -> tuple[int, int]:
    """The levels of the controls and of the cases: those given, or else the first two that have rows."""
    if levels is not None:
        if isinstance(levels, str) or len(levels) != 2:
            raise ValueError(f"levels must be two classes, the controls' and the cases', not {levels!r}")
        control, case = (find_level(level, response.levels, "each of levels") for level in levels)
        if control == case:
            raise ValueError("levels must be two different classes")
        return control, case
    if len(response.levels) == 2:
        return 0, 1
    present = np.flatnonzero(response.counts).tolist()
    names = [response.levels[k] for k in present]
    if len(present) < 2:
        raise ValueError(f"the response must have two classes, but has {quoted(names) or 'none'} only")
    if len(present) > 2:
        warn(
            f"the response has more than two levels, and only {quoted(names[:2])} are used: "
            "choose with levels=, or use multiclass_roc"
        )
    return present[0], present[1]


def build_roc(given: Scored, classes: tuple[int, int], direction: str, percent: bool, call: str = "") -> Roc:
    """Sweep the rows of two classes. ``"auto"`` has the cases score higher unless their median is lower."""
    direction = match_arg(direction, ("auto", "<", ">"), "direction")
    used = usable_rows(given.response, given.predictor, classes)
    rows = slice(None) if used.all() else used
    curve = roc_curve(given.response.codes[rows] == classes[1], given.predictor[rows])
    for counts, role, k in zip((curve.negatives, curve.positives), ("control", "case"), classes, strict=True):
        if not counts.any():
            level = given.response.levels[k]
            raise ValueError(f"a ROC curve needs two classes, but no {role} (level '{level}') has a score")
    if np.isinf(curve.scores[[0, -1]]).any():
        position = np.argmax(used & np.isinf(given.predictor))
        raise ValueError(f"the predictor has infinite values, the first at position {position}")
    if direction == "auto":
        controls, cases = (_median(curve.scores, n) for n in (curve.false_positives, curve.true_positives))
        direction = "<" if controls <= cases else ">"
    curve = curve if direction == "<" else curve.reversed()
    return Roc(call, direction, percent, given.names, given.response, given.predictor, classes, curve)


def read_region(
    percent: bool,
    /,
    partial_auc: Any = False,
    partial_auc_focus: str = "specificity",
    partial_auc_correct: bool = False,
    allow_invalid_partial_auc_correct: bool = False,
) -> Region:
    """The arguments of `auc`."""
    focus = match_arg(partial_auc_focus, ("specificity", "sensitivity"), "partial_auc_focus")
    correct = check_flag(partial_auc_correct, "partial_auc_correct")
    allow_invalid = check_flag(allow_invalid_partial_auc_correct, "allow_invalid_partial_auc_correct")
    if partial_auc is False or partial_auc is None:
        return Region()
    scale = 100 if percent else 1
    bounds = np.sort(read_numbers(partial_auc, "partial_auc", 0, scale)) / scale
    if len(bounds) != 2 or bounds[0] == bounds[1]:
        raise ValueError(f"partial_auc must be two different bounds, not {partial_auc!r}")
    return Region((float(bounds[0]), float(bounds[1])), focus, correct, allow_invalid)


def take_options(options: dict[str, Any], *functions: Callable[..., Any]) -> dict[str, Any]:
    """Remove and return the keywords that are meant for these functions, as R hands on its dots."""
    if not options:
        return {}
    parameters = [each for function in functions for each in signature(function).parameters.values()]
    names = {each.name for each in parameters if each.default is not each.empty}
    return {name: options.pop(name) for name in list(options) if name in names}


def check_no_options(options: Sequence[str] | dict[str, Any], function: str, advice: str = "") -> None:
    """Refuse the keywords that are left, which R would swallow unread."""
    if options:
        raise TypeError(f"{function}() does not use the argument {quoted(options)}{advice}")


def _read_formula(formula: str, data: Any, subset: Any) -> list[Scored]:
    frame = build_frame(formula, data, subset=subset, na_action="na.pass", drop_unused_classes=False)
    if frame.response is None or not frame.predictors():
        raise ValueError(f"the formula must be 'response ~ predictor', not {formula!r}")
    response = read_response(frame.response)
    columns = {name: v if isinstance(v, Factor) else vector(v) for name, v in frame.predictors().items()}
    return [
        Scored(response, read_scores(column, name).copy(), (frame.response_name, name))
        for name, column in columns.items()
    ]


def _median(scores: Vector, at_or_above: np.ndarray) -> float:
    total = at_or_above[0]
    middle = np.searchsorted(at_or_above[::-1], [(total + 1) // 2, total // 2 + 1])
    return float(np.mean(scores[len(scores) - middle]))
