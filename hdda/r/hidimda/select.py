"""``SelectV``: features ranked by F tests, and five ways of choosing how many to keep."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.conditions import warn
from hdda.frames.rows import RowPositions
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.inputs.model_data import ModelData, model_data
from hdda.printing.layout import format_vector
from hdda.printing.lists import format_list
from hdda.printing.printable import Printable
from hdda.selection.empirical_null import RELIABLE_COUNT
from hdda.selection.f_tests import FTests, pooled_f_tests, recalibrate, welch_tests
from hdda.selection.fair import fair_count
from hdda.selection.thresholds import benjamini_hochberg_count, higher_criticism_count


@dataclass(frozen=True, eq=False, repr=False)
class SelectedVariables(Printable):
    """The result of `SelectV`.

    Attributes
    ----------
    vkptInd : array
        The positions kept, from 0: best first for ``"Fdr"`` and ``"Fair"``, otherwise increasing.
    nvkpt : int
        How many there are.
    """

    vkptInd: Positions

    @property
    def nvkpt(self) -> int:
        return len(self.vkptInd)

    def __str__(self) -> str:
        return format_list({"nvkpt": format_vector([self.nvkpt]), "vkptInd": format_vector(self.vkptInd)})


def SelectV(
    x: Any = None,
    grouping: Any = None,
    Selmethod: str = "ExpHC",
    NullDist: str = "locfdr",
    uselocfdr: str = "onlyHC",
    minlocfdrp: int = RELIABLE_COUNT,
    comvar: bool = True,
    Fdralpha: float = 0.5,
    ExpHCalpha: float = 0.5,
    HCalpha0: float = 0.1,
    maxp: int | None = None,
    tol: float = 1e-12,
    *,
    data: Any = None,
) -> SelectedVariables:
    """Select features by their t or F tests (Duarte Silva 2011). At least one is always kept.

    Parameters
    ----------
    x, grouping : matrix and vector
        Samples in rows, and their classes. Or a formula and its table.
    Selmethod : {"ExpHC", "HC", "Fdr", "Fair", "fixedp"}
        Higher Criticism searched from the Benjamini-Yekutieli count up; plain Higher Criticism;
        Benjamini and Hochberg's rule; Fan and Fan's, for two classes; or the best ``maxp``.
    NullDist : {"locfdr", "Theoretical"}
        Efron's empirical null, or the F distribution, which also serves if his cannot be fitted.
    uselocfdr : {"onlyHC", "always"}
        Whether the false discovery rate rules use the empirical null too.
    minlocfdrp : int
        The fewest features to which an empirical null is fitted.
    comvar : bool
        False gives Welch's test, for two classes.
    Fdralpha, ExpHCalpha : float
        The false discovery rates of ``"Fdr"`` and of the first step of ``"ExpHC"``.
    HCalpha0 : float
        The share of the features that Higher Criticism searches.
    maxp : int, optional
        The most features to keep.
    tol : float
        In choosing how many, p-values are kept this far from 0 and 1.
    data : matrix or DataFrame, optional
        R's name for ``x``, or the table of a formula.

    Returns
    -------
    SelectedVariables

    Examples
    --------
    >>> from hdda import datasets
    >>> SelectV(*datasets.prostate(), Selmethod="fixedp", maxp=3).vkptInd.tolist()
    [1838, 2618, 5015]
    """
    method = match_arg(Selmethod, ["ExpHC", "HC", "Fdr", "Fair", "fixedp"], "Selmethod")
    empirical = match_arg(NullDist, ["locfdr", "Theoretical"], "NullDist") == "locfdr"
    always = match_arg(uselocfdr, ["onlyHC", "always"], "uselocfdr") == "always"
    least = check_count(minlocfdrp, "minlocfdrp", 0)
    level = check_number(Fdralpha, "Fdralpha", 0, 1)
    first_level = check_number(ExpHCalpha, "ExpHCalpha", 0, 1)
    share = check_number(HCalpha0, "HCalpha0", 0, 1)
    margin = check_number(tol, "tol", 0, 0.5, strict=True)
    training = (
        x
        if isinstance(x, ClassStatistics)
        else read_samples(x, grouping, data).class_statistics(pooled=False)
    )
    p = training.n_features
    most = p if maxp is None else min(check_count(maxp, "maxp"), p)

    tests = _tests(training, check_flag(comvar, "comvar"))
    if method == "fixedp":
        return SelectedVariables(RowPositions(np.sort(tests.order[:most]), p))
    if method == "Fair":
        return SelectedVariables(RowPositions(tests.order[: _fair(training, tests, most)], p))
    for_fdr = for_hc = tests.pvalues.clip(margin, min(1 - margin, np.nextafter(1, 0)))
    n_varying = int(np.count_nonzero(tests.statistics))
    if empirical and n_varying >= max(least, 1) and (always or method != "Fdr"):
        for_hc = recalibrate(for_hc, n_varying)
        for_fdr = for_hc if always else for_fdr
    if method == "Fdr":
        return SelectedVariables(RowPositions(tests.order[: _discoveries(for_fdr, level, most)], p))
    first = (
        1 if method == "HC" else _discoveries(for_fdr, first_level / np.sum(1 / np.arange(1, p + 1)), most)
    )
    count = higher_criticism_count(for_hc, first, math.floor(min(share, most / p) * p))
    return SelectedVariables(RowPositions(np.sort(tests.order[:count]), p))


def read_samples(x: Any, grouping: Any, data: Any, **rows: Any) -> ModelData:
    """Check a classifier's input, where ``data`` is R's name for ``x`` as well as a formula's table."""
    x, data = (data, None) if x is None else (x, data)
    return model_data(x, grouping, data=data, names=("data", "grouping"), **rows)


def _tests(training: ClassStatistics, pooled: bool) -> FTests:
    contrasts = training.centred_means(training.proportions)[1]
    if not pooled and training.n_classes == 2:
        if training.counts.min() < 2:
            raise ValueError("comvar=False needs at least two samples in each class")
        return welch_tests(training.counts, contrasts[0] - contrasts[1], _class_variances(training))
    if not pooled:
        warn("comvar=False applies to two groups only: the F tests assume a common variance")
    return pooled_f_tests(training.counts, contrasts, training.deviations)


def _class_variances(training: ClassStatistics) -> Matrix:
    """Return each class's variances, with the pooled stand-in for a feature that has none."""
    own = training.moments.squares / np.maximum(training.counts - 1, 1)[:, None]
    return np.where(training.variances > 0, own, training.deviations**2)


def _discoveries(ascending: Vector, level: float, most: int) -> int:
    return min(max(benjamini_hochberg_count(ascending, level), 1), most)


def _fair(training: ClassStatistics, tests: FTests, most: int) -> int:
    if training.n_classes != 2:
        raise ValueError(f'Selmethod="Fair" is only for two-group problems, not {training.n_classes} groups')

    def leading(count: int) -> Matrix:
        part = training.take_columns(tests.order[:count])
        rescaling = part.deviations / np.sqrt(_class_variances(part).mean(axis=0))
        return np.ascontiguousarray((part.residuals().dense() * rescaling).T)

    return fair_count(tests.statistics[:most], training.counts, leading)
