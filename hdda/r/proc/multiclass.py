"""pROC's ``multiclass.roc``."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import quoted, warn
from hdda.frames.columns import Factor, level_name
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.arguments import check_flag
from hdda.inputs.predictions import check_paired, count_columns, find_level, name_of, read_scores
from hdda.printing.calls import format_call
from hdda.printing.printable import Printable
from hdda.r.proc.reading import Scored, build_roc, read_region, read_response, read_variables
from hdda.r.proc.results import Auc, Region, Roc

_MAX_CLASSES = 1000


@dataclass(frozen=True, eq=False, repr=False)
class MulticlassRoc(Printable):
    """The result of `multiclass_roc`.

    Attributes
    ----------
    auc : float
    rocs : list or dict
        The curve of each pair of classes; with a score for each class, its two curves under ``"a/b"``.
    levels : list of str
    percent : bool
    call : str
    """

    call: str
    levels: list[str]
    percent: bool
    rocs: list[Roc] | dict[str, list[Roc]]
    _names: tuple[str, str]
    _region: Region

    @property
    def auc(self) -> Auc:
        return self._area(self._region)

    def _area(self, region: Region) -> Auc:
        curves = itertools.chain(*self.rocs.values()) if isinstance(self.rocs, dict) else self.rocs
        return Auc(float(np.mean([curve._area(region) for curve in curves])), self, region, "multi-class")

    def __str__(self) -> str:
        response, predictor = self._names
        predictor = f"multivariate predictor {predictor}" if isinstance(self.rocs, dict) else predictor
        data = f"Data: {predictor} with {len(self.levels)} levels of {response}: {', '.join(self.levels)}."
        return "\n".join(["", "Call:", self.call, "", data, str(self.auc)])


def multiclass_roc(
    response: Any,
    predictor: Any = None,
    data: Any = None,
    *,
    levels: Any = None,
    percent: bool = False,
    direction: str | None = None,
    quiet: bool = True,
    **options: Any,
) -> MulticlassRoc:
    """The mean area under the ROC curves of all pairs of classes (Hand and Till 2001).

    Parameters
    ----------
    response, predictor, data
        As for `roc`; or ``predictor`` is a table with a score under each class's name, such as a posterior.
    levels : list, optional
        The classes to use. By default all that have rows.
    percent : bool
    direction : {"auto", "<", ">"}, optional
        With one score, that of each pair, by default ``"auto"``. With a score for each class, ``">"`` (the
        default) if a class's own rows score higher.
    quiet : bool
        Has no effect, for nothing is reported.
    **options
        The arguments of `auc`.

    Returns
    -------
    MulticlassRoc

    Examples
    --------
    >>> multiclass_roc(["a", "a", "b", "b", "c", "c"], [1, 3, 2, 4, 5, 6]).auc
    Multi-class area under the curve: 0.9167
    """
    percent, _ = check_flag(percent, "percent"), check_flag(quiet, "quiet")
    region = read_region(percent, **options)
    by_class = (
        not isinstance(response, str)
        and data is None
        and (is_table(predictor) or count_columns(predictor) > 1)
    )
    table = _as_table(predictor) if by_class else None
    rocs: Any
    if table is None or table.shape[1] == 1:
        sample, *others = read_variables(response, predictor, data)
        if others:
            raise ValueError("the formula must have one predictor: pass a table for a score for each class")
        truth, names = sample.response, sample.names or ("x", "y")
        classes = _choose_classes(truth, levels)
        rocs = [
            build_roc(sample, pair, direction or "auto", percent)
            for pair in itertools.combinations(classes, 2)
        ]
    else:
        if direction not in (None, "<", ">"):
            raise ValueError(f"with a score for each class, direction must be '>' or '<', not {direction!r}")
        check_paired(
            response, table if isinstance(predictor, pd.DataFrame) else table.index, ("response", "predictor")
        )
        truth, names = read_response(response), (name_of(response, "x"), "scores")
        scores = _class_scores(table, truth, _choose_classes(truth, levels))
        classes = list(scores)
        rocs = {
            f"{truth.levels[a]}/{truth.levels[b]}": [
                build_roc(Scored(truth, scores[pair[0]], names), pair, direction or ">", percent)
                for pair in ((a, b), (b, a))
            ]
            for a, b in itertools.combinations(classes, 2)
        }
    call = format_call("multiclass_roc", response=response, predictor=predictor, data=data, levels=levels)
    return MulticlassRoc(call, [truth.levels[k] for k in classes], percent, rocs, names, region)


def _as_table(predictor: Any) -> pd.DataFrame:
    if not is_table(predictor):
        raise TypeError(
            "the columns of predictor must be named for the classes: pass pd.DataFrame(p, columns=...)"
        )
    return as_frame(predictor, "predictor")


def _choose_classes(truth: Factor, levels: Any) -> list[int]:
    named = (
        range(len(truth.levels))
        if levels is None
        else [find_level(v, truth.levels, "levels") for v in levels]
    )
    classes = [k for k in dict.fromkeys(named) if truth.counts[k]]
    if not 2 <= len(classes) <= _MAX_CLASSES:
        raise ValueError(f"the response must have from two to {_MAX_CLASSES} classes, not {len(classes)}")
    return classes


def _class_scores(table: pd.DataFrame, truth: Factor, classes: list[int]) -> dict[int, Vector]:
    names = [level_name(name) for name in table.columns]
    found = {k: names.index(truth.levels[k]) for k in classes if truth.levels[k] in names}
    absent = [truth.levels[k] for k in classes if k not in found]
    if len(found) < 2:
        raise ValueError(f"predictor has no columns for the classes {quoted(absent)}, but {quoted(names)}")
    if absent:
        warn(f"predictor has no column for the classes {quoted(absent)}, which are left out")
    return {k: read_scores(table.iloc[:, j], names[j]).copy() for k, j in found.items()}
