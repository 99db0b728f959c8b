"""pROC's ``roc.test``."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from hdda.conditions import warn
from hdda.evaluation.roc_inference import bootstrap_curves, paired_area_variance
from hdda.hypotheses.means import satterthwaite_df
from hdda.hypotheses.tails import tail_probability
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.inputs.predictions import count_columns
from hdda.metrics import RocCurve
from hdda.printing.numbers import as_character
from hdda.printing.tables import NamedVector
from hdda.r.htest import ALTERNATIVES, HTest, NamedNumber
from hdda.r.proc.intervals import MAX_REPLICATES, check_not_smooth, choose_method, complete_replicates
from hdda.r.proc.reading import Scored, build_roc, check_no_options, read_region, take_options
from hdda.r.proc.results import Auc, Region, Roc
from hdda.r.proc.roc import roc

_METHODS = ("delong", "bootstrap", "sensitivity", "specificity")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RocTest(HTest):
    """The result of `roc_test`: a test that also holds its two curves, ``roc1`` and ``roc2``."""

    roc1: Roc
    roc2: Roc


def roc_test(
    *args: Any,
    method: str | None = None,
    sensitivity: float | None = None,
    specificity: float | None = None,
    alternative: str = "two.sided",
    paired: bool | None = None,
    reuse_auc: bool = True,
    boot_n: int = 2000,
    boot_stratified: bool = True,
    conf_level: float = 0.95,
    **options: Any,
) -> RocTest:
    """Compare two ROC curves by their areas, or at one point.

    Parameters
    ----------
    *args
        Two results of `roc` or of `auc`; or a response and two predictors; or ``"y ~ a + b"`` and its data.
    method : {"delong", "bootstrap", "sensitivity", "specificity"}, optional
        By default DeLong's, but the bootstrap for partial areas and for curves of different directions.
    sensitivity, specificity : float, optional
        The point at which the method of that name compares the other rate, by the bootstrap.
    alternative : {"two.sided", "less", "greater"}
    paired : bool, optional
        By default, curves of the same response are paired, on the rows that both have.
    reuse_auc : bool
        Compare the curves' own areas, which may be partial.
    boot_n, boot_stratified
        As for `ci_auc`.
    conf_level : float
        Of the interval of the difference, which DeLong's paired test gives.
    **options
        The arguments of `auc`; and of `roc`, if the curves are still to be built.

    Returns
    -------
    RocTest
        With ``statistic``, ``parameter``, ``p_value``, ``estimate`` and ``conf_int``.

    Examples
    --------
    >>> test = roc_test([0, 0, 0, 1, 0, 1, 1], [1, 2, 3, 4, 5, 6, 7], [1, 5, 2, 3, 6, 4, 7])
    >>> test.method, round(test.p_value, 2)
    ("DeLong's test for two correlated ROC curves", 0.25)
    """
    alternative = match_arg(alternative, list(ALTERNATIVES), "alternative")
    level = check_number(conf_level, "conf_level", 0, 1, strict=True)
    of_area = take_options(options, read_region)
    first, second, data_name = _read_curves(args, options)
    region = _common_region(first, second, of_area, check_flag(reuse_auc, "reuse_auc"))
    is_paired = _read_pairing(first, second, paired)
    if is_paired:
        first, second = _on_common_rows(first, second)
    if method is None and first.direction != second.direction:
        method = "bootstrap"
    method = None if method is None else match_arg(method, _METHODS, "method")
    method = method if method in _METHODS[2:] else choose_method(method, region)
    statistic, compared = _statistic(method, region, first._scale, sensitivity, specificity)
    difference = float(statistic(first._curve) - statistic(second._curve))
    parameter: Any = None
    conf_int = df = None
    if method != "delong":
        replicates = check_count(boot_n, "boot_n", 2, MAX_REPLICATES)
        stratified = check_flag(boot_stratified, "boot_stratified")
        rows = first._rows, second._rows
        values = bootstrap_curves(statistic, rows, replicates, stratified=stratified, paired=is_paired)
        variance = float(complete_replicates(values[0] - values[1]).var(ddof=1))
        parameter = NamedVector([replicates, int(stratified)], ["boot.n", "boot.stratified"])
    elif is_paired:
        variance = paired_area_variance(first._rows, second._rows)
        conf_int = difference + np.array([-1, 1]) * ndtri((1 + level) / 2) * np.sqrt(variance)
    else:
        variance, df = _welch(first._curve, second._curve)
        parameter = NamedNumber(df, "df")
    with np.errstate(divide="ignore", invalid="ignore"):
        z = 0.0 if difference == variance == 0 else float(difference / np.sqrt(variance))
    title = "DeLong's" if method == "delong" else method.capitalize()
    return RocTest(
        method=f"{title} test for two {'correlated ' if is_paired else ''}ROC curves",
        data_name=data_name,
        statistic=NamedNumber(z, "D" if conf_int is None else "Z"),
        parameter=parameter,
        p_value=tail_probability(z, alternative, df),
        conf_int=conf_int,
        conf_level=level,
        estimate=_estimates(first, second, region),
        null_value=NamedNumber(0, f"difference in {compared}"),
        alternative=alternative,
        roc1=first,
        roc2=second,
    )


def _read_curves(args: tuple[Any, ...], options: dict[str, Any]) -> tuple[Roc, Roc, str]:
    keywords = ("roc1", "roc2", "formula", "response", "predictor1", "predictor2", "data")
    args = (*args, *(options.pop(name) for name in keywords if name in options))
    given = [replace(a.roc, _region=a._region) if isinstance(a, Auc) else a for a in args]
    if len(given) == 2 and all(isinstance(each, Roc) for each in given):
        check_no_options(options, "roc_test", " with curves that are already built")
        names = [curve._names[1] if curve._names else "y" for curve in given]
        return given[0], given[1], " and ".join(names) if names[0] != names[1] else "roc1 and roc2"
    curves: Any = []
    if len(given) == 2 and isinstance(given[0], str):
        curves = roc(*given, **options)
        curves = list(curves.values()) if isinstance(curves, dict) else []
    elif len(given) == 2 and count_columns(given[1]) == 2:
        columns = getattr(given[1], "iloc", given[1])
        curves = [roc(given[0], columns[:, j], **options) for j in range(2)]
    elif len(given) == 3 and not any(isinstance(each, Roc) for each in given):
        curves = [roc(given[0], predictor, **options) for predictor in given[1:]]
    if len(curves) != 2:
        raise TypeError(
            "roc_test() takes two curves, or a response and two predictors; name the other arguments"
        )
    (response, one), (_, other) = (curve._names for curve in curves)
    return curves[0], curves[1], f"{one} and {other} by {response} ({', '.join(curves[0].levels)})"


def _common_region(first: Roc, second: Roc, of_area: dict[str, Any], reuse: bool) -> Region:
    for curve in (first, second):
        check_not_smooth(curve)
    if first.percent != second.percent:
        raise ValueError("one curve is in percent and the other is not")
    if of_area or not reuse:
        return read_region(first.percent, **of_area)
    region, other = first._region or Region(), second._region or Region()
    if region != other:
        raise ValueError("the curves have different partial areas: give roc_test() one partial_auc for both")
    return region


def _read_pairing(first: Roc, second: Roc, paired: bool | None) -> bool:
    one, other = first._response, second._response
    if len(one) != len(other):  # the same rows may still be left, once the incomplete ones are dropped
        one, other = one[first._used], other[second._used]
    can_pair = first.levels == second.levels and np.array_equal(one.codes, other.recode(one.levels)[0])
    if paired is None:
        return can_pair
    if check_flag(paired, "paired") and not can_pair:
        raise ValueError("paired=True, but the curves have different responses or levels")
    if can_pair and not paired:
        warn("the curves have the same response, so a paired test may be the right one")
    return bool(paired)


def _on_common_rows(first: Roc, second: Roc) -> list[Roc]:
    if len(first._used) != len(second._used) or np.array_equal(first._used, second._used):
        return [first, second]
    both, curves = first._used & second._used, []
    for curve in (first, second):
        sample = Scored(curve._response, np.where(both, curve._predictor, np.nan), curve._names)
        rebuilt = build_roc(sample, curve._classes, curve.direction, curve.percent, curve.call)
        curves.append(replace(rebuilt, _region=curve._region))
    return curves


def _statistic(
    method: str, region: Region, scale: int, sensitivity: Any, specificity: Any
) -> tuple[Callable[[RocCurve], Any], str]:
    """What is compared, and its name."""
    points = {"sensitivity": sensitivity, "specificity": specificity}
    if unused := [name for name, point in points.items() if point is not None and name != method]:
        raise TypeError(f"{unused[0]}= needs method='{unused[0]}'")
    if method not in points:
        return region.area, "AUC"
    point = check_number(points[method], method, 0, scale)
    where = f"at {as_character(point)} {method}"
    if method == "specificity":
        return lambda curve: curve.sensitivity_at(point / scale), f"sensitivity {where}"
    return lambda curve: curve.mirrored().sensitivity_at(point / scale), f"specificity {where}"


def _welch(first: RocCurve, second: RocCurve) -> tuple[float, float]:
    """The variance of the difference of independent areas, and Satterthwaite's degrees of freedom."""
    variances = np.array([first.area_variance, second.area_variance])
    sizes = np.array([curve.true_positives[0] + curve.false_positives[0] for curve in (first, second)])
    return float(variances.sum()), satterthwaite_df(variances, sizes)


def _estimates(first: Roc, second: Roc, region: Region) -> NamedVector:
    name = "AUC"
    if region.bounds is not None:
        span = region.span(first.percent).replace("%", "")
        name = f"{'Corrected ' if region.correct else ''}pAUC ({span} {region.focus})"
    return NamedVector([first._area(region), second._area(region)], [f"{name} of roc1", f"{name} of roc2"])
