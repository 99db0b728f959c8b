"""pROC's ``roc``, ``auc`` and ``ci``."""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

from hdda.conditions import warn
from hdda.evaluation.roc_inference import binormal_curve
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.printing.calls import format_call
from hdda.r.proc.drawing import plot_roc
from hdda.r.proc.intervals import area_interval, curve_interval
from hdda.r.proc.multiclass import MulticlassRoc
from hdda.r.proc.reading import (
    Scored,
    build_roc,
    check_no_options,
    choose_classes,
    read_groups,
    read_region,
    read_variables,
    take_options,
)
from hdda.r.proc.results import Auc, AucInterval, CurveInterval, Region, Roc

_INTERVALS = ("auc", "thresholds", "sp", "se")


def roc(
    response: Any = None,
    predictor: Any = None,
    data: Any = None,
    *,
    formula: str | None = None,
    subset: Any = None,
    controls: Any = None,
    cases: Any = None,
    levels: Any = None,
    percent: bool = False,
    na_rm: bool = True,
    direction: str = "auto",
    quiet: bool = True,
    smooth: bool = False,
    smooth_n: int = 512,
    auc: bool = True,
    ci: bool = False,
    ci_method: str | None = None,
    plot: bool = False,
    **options: Any,
) -> Any:
    """Build a ROC curve, as pROC does.

    Parameters
    ----------
    response, predictor, data, formula, subset
        The true classes and the scores; or a formula, ``"y ~ score"``, with ``data``; or a table and the
        names of two columns.
    controls, cases : vectors, optional
        The scores of each class, in place of those.
    levels : pair, optional
        The class of the controls, then that of the cases; other rows are left out. By default the first two.
    percent : bool
        Give and take rates and areas in percent.
    na_rm : bool
        Leave out incomplete rows. Otherwise they are an error.
    direction : {"auto", "<", ">"}
        ``"<"`` if controls score lower. ``"auto"`` compares the medians, which flatters a useless score: fix
        the direction to judge a model on held-out rows.
    quiet : bool
        If False, say which levels and direction were chosen.
    smooth, smooth_n
        Fit a binormal curve, at so many points.
    auc, ci, plot : bool
        Add the area, add an interval, and draw the curve.
    ci_method : {"delong", "bootstrap"}, optional
    **options
        The arguments of `auc`, of `ci` and of the plot, which are those of ``hdda.r.proc.drawing.plot_roc``.

    Returns
    -------
    Roc
        With ``sensitivities``, ``specificities``, ``thresholds``, ``auc``, ``ci``, ``direction`` and R's
        other fields. A formula with several predictors gives a dict of them.

    Examples
    --------
    >>> curve = roc(["no", "no", "yes", "no", "yes"], [0.1, 0.2, 0.3, 0.4, 0.8])
    >>> curve.auc
    Area under the curve: 0.8333
    >>> curve.sensitivities.tolist()
    [1.0, 1.0, 1.0, 0.5, 0.5, 0.0]
    """
    percent, first = check_flag(percent, "percent"), response if formula is None else formula
    region = read_region(percent, **take_options(options, read_region))
    of = options.pop("of", "auc") if check_flag(ci, "ci") else None
    of_interval = take_options(options, area_interval, curve_interval) if ci else {}
    of_plot = take_options(options, plot_roc) if check_flag(plot, "plot") else {}
    check_no_options(
        options, "roc", "; those of an interval need ci=True, and those of a plot need plot=True"
    )
    if ci_method is not None:
        of_interval["method"] = ci_method
    if controls is None and cases is None:
        samples = read_variables(first, predictor, data, subset)
    elif first is not None or predictor is not None or levels is not None:
        raise TypeError("give either response and predictor, with their levels, or controls and cases")
    else:
        samples = [read_groups(controls, cases)]
    inputs = (
        {"formula": first, "data": data}
        if isinstance(first, str)
        else {"response": first, "predictor": predictor}
    )
    call = format_call("roc", **inputs, controls=controls, cases=cases, levels=levels)
    curves = []
    for sample in samples:
        if not check_flag(na_rm, "na_rm"):
            _check_complete(sample)
        curve = build_roc(sample, choose_classes(sample.response, levels), direction, percent, call)
        if not check_flag(quiet, "quiet"):
            _report_choices(curve, levels is None and sample.names is not None, direction == "auto")
        if check_flag(smooth, "smooth"):
            fitted = binormal_curve(curve._curve, check_count(smooth_n, "smooth_n", 3, 10**6))
            curve = replace(curve, _curve=fitted)
        if check_flag(auc, "auc"):
            curve = replace(curve, _region=region)
            _warn_if_invalid(curve.auc)
        if of is not None:
            curve = replace(curve, ci=_interval(curve, region, of, of_interval))
        if plot:
            plot_roc(curve, **of_plot)
        curves.append(curve)
    return curves[0] if len(curves) == 1 else {c._names[1]: c for c in curves if c._names}


def auc(*args: Any, **options: Any) -> Auc:
    """The area under a ROC curve, or under a part of it.

    Parameters
    ----------
    *args
        The result of `roc` or of `multiclass_roc`, or the arguments of `roc`.
    **options
        ``partial_auc``: two bounds, such as ``[1, 0.8]``. ``partial_auc_focus``: whether they are of
        ``"specificity"`` or of ``"sensitivity"``. ``partial_auc_correct``: rescale so that the diagonal has
        0.5 and a perfect curve 1. Below the diagonal that gives NaN, unless
        ``allow_invalid_partial_auc_correct``.

    Returns
    -------
    Auc
        A float that prints as in R.

    Examples
    --------
    >>> auc([0, 0, 1, 0, 1], [1, 2, 3, 4, 8], partial_auc=[1, 0.5])
    Partial area under the curve (specificity 1-0.5): 0.3333
    """
    of_area = take_options(options, read_region)
    curve = _curve_of(args, options, "auc", (Roc, MulticlassRoc))
    area: Auc = curve._area(read_region(curve.percent, **of_area))
    _warn_if_invalid(area)
    return area


def ci(*args: Any, of: str = "auc", reuse_auc: bool = True, **options: Any) -> AucInterval | CurveInterval:
    """A confidence interval of the area, or intervals along the curve.

    Parameters
    ----------
    *args
        The result of `roc` or of `auc`, or the arguments of `roc`.
    of : {"auc", "se", "sp", "thresholds"}
        The area; the sensitivity at ``specificities=``; the specificity at ``sensitivities=``; or both at
        ``thresholds=``. All but the first use the bootstrap, and ``plot`` adds them to a curve.
    reuse_auc, **options
        As for `ci_auc`.

    Returns
    -------
    AucInterval or CurveInterval

    Examples
    --------
    >>> ci([0, 0, 1, 0, 1, 0, 1], [1, 2, 3, 4, 5, 6, 7])
    95% CI: 0.3283-1 (DeLong)
    """
    of_area, of_interval = (
        take_options(options, read_region),
        take_options(options, area_interval, curve_interval),
    )
    curve = _curve_of(args, options, "ci", (Roc, Auc))
    curve, own = (curve.roc, curve._region) if isinstance(curve, Auc) else (curve, curve._region)
    if not isinstance(curve, Roc):
        raise TypeError("a multiclass area has no interval: take those of the curves in its rocs")
    reused = own if check_flag(reuse_auc, "reuse_auc") and not of_area else None
    return _interval(curve, reused or read_region(curve.percent, **of_area), of, of_interval)


def ci_auc(
    *args: Any,
    conf_level: float = 0.95,
    method: str | None = None,
    boot_n: int = 2000,
    boot_stratified: bool = True,
    **options: Any,
) -> Any:
    """A confidence interval of the area under a ROC curve.

    Parameters
    ----------
    *args
        The result of `roc` or of `auc`, or the arguments of `roc`.
    conf_level : float
    method : {"delong", "bootstrap"}, optional
        By default DeLong's, and the percentile bootstrap for a partial area. `set_seed` gives R's resamples.
    boot_n : int
    boot_stratified : bool
        Resample within each class.
    **options
        The arguments of `auc`. Without any, the interval is of the curve's own area, unless
        ``reuse_auc=False``.

    Returns
    -------
    AucInterval
        The lower limit, the area and the upper limit. It prints as in R, and can be indexed.

    Examples
    --------
    >>> interval = ci_auc([0, 0, 1, 0, 1, 0, 1], [1, 2, 3, 4, 5, 6, 7], conf_level=0.5)
    >>> np.round(interval, 2).tolist()
    [0.6, 0.75, 0.9]
    """
    bootstrap: dict[str, Any] = {"boot_n": boot_n, "boot_stratified": boot_stratified}
    return ci(*args, of="auc", conf_level=conf_level, method=method, **bootstrap, **options)


def ci_se(roc: Roc, specificities: Any = None, **options: Any) -> Any:
    """Bootstrap intervals of the sensitivity, which ``plot(intervals, type="shape")`` draws as a band.

    Parameters
    ----------
    roc : Roc
    specificities : numbers, optional
        By default every tenth.
    **options
        ``conf_level``, ``boot_n`` and ``boot_stratified``, as for `ci_auc`.

    Returns
    -------
    CurveInterval

    Examples
    --------
    >>> np.shape(ci_se(roc([0, 0, 1, 0, 1, 0, 1], [1, 2, 3, 4, 5, 6, 7]), [0.5, 0.9]))
    (2, 3)
    """
    return ci(roc, of="se", specificities=specificities, **options)


def _curve_of(args: tuple[Any, ...], options: dict[str, Any], function: str, kinds: tuple[type, ...]) -> Any:
    """The result that was passed, or the curve of the arguments of `roc`."""
    args = (options.pop("roc"), *args) if "roc" in options else args
    if args and isinstance(args[0], (*kinds, MulticlassRoc)):
        if len(args) > 1:
            raise TypeError(f"{function}() of a curve takes its other arguments by name")
        check_no_options(options, function, " with a curve that is already built")
        return args[0]
    curve = roc(*args, **options)
    if not isinstance(curve, Roc):
        raise ValueError(f"{function}() takes a formula with one predictor, not {len(curve)}")
    return curve


def _interval(curve: Roc, region: Region, of: str, options: dict[str, Any]) -> AucInterval | CurveInterval:
    of, options = match_arg(of, _INTERVALS, "of"), dict(options)
    used = take_options(options, area_interval if of == "auc" else curve_interval)
    check_no_options(options, "ci", f" when of='{of}'")
    return area_interval(curve, region, **used) if of == "auc" else curve_interval(curve, of, **used)


def _check_complete(sample: Scored) -> None:
    missing = (sample.response.codes < 0) | np.isnan(sample.predictor)
    if missing.any():
        raise ValueError(
            f"na_rm=False, but there are missing values, the first at position {missing.argmax()}"
        )


def _warn_if_invalid(area: Auc | None) -> None:
    if area is not None and np.isnan(area):
        warn("a partial area cannot be corrected where the curve lies below the diagonal")


def _report_choices(curve: Roc, of_levels: bool, of_direction: bool) -> None:
    if of_levels:
        print(f"Setting levels: control = {curve.levels[0]}, case = {curve.levels[1]}", file=sys.stderr)
    if of_direction:
        print(f"Setting direction: controls {curve.direction} cases", file=sys.stderr)
