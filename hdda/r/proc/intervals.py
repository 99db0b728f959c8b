"""Confidence intervals of a curve that has been built."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtri

from hdda._typing import Array, Matrix
from hdda.conditions import warn
from hdda.evaluation.roc_inference import bootstrap_curves
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.inputs.vectors import read_numbers
from hdda.metrics import RocCurve
from hdda.printing.numbers import as_character
from hdda.printing.tables import NamedMatrix
from hdda.r.proc.coords import coords
from hdda.r.proc.results import AucInterval, CurveInterval, Region, Roc

MAX_REPLICATES = 10**7
_POINTS = {"se": "specificities", "sp": "sensitivities", "thresholds": "thresholds"}


def area_interval(
    roc: Roc,
    region: Region,
    /,
    conf_level: float = 0.95,
    method: str | None = None,
    boot_n: int = 2000,
    boot_stratified: bool = True,
) -> AucInterval:
    """The interval of the area of ``region``; see `ci_auc`."""
    level, replicates, stratified = _read_options(roc, conf_level, boot_n, boot_stratified)
    if roc._curve.area == 1:
        warn("the area is 1, so its interval has no width, and understates the uncertainty")
    if choose_method(method, region) == "bootstrap":
        limits = _percentiles(region.area, roc, level, replicates, stratified)
        return AucInterval(level, replicates, stratified, roc.percent, limits)
    half_width = ndtri((1 + level) / 2) * np.sqrt(roc._curve.area_variance)
    limits = np.clip(roc._curve.area + np.array([-half_width, 0, half_width]), 0, 1)
    return AucInterval(level, None, stratified, roc.percent, roc._scale * limits)


def curve_interval(
    roc: Roc,
    of: str,
    /,
    conf_level: float = 0.95,
    boot_n: int = 2000,
    boot_stratified: bool = True,
    specificities: Any = None,
    sensitivities: Any = None,
    thresholds: Any = None,
) -> CurveInterval:
    """Bootstrap intervals at points of the curve; see `ci`."""
    level, replicates, stratified = _read_options(roc, conf_level, boot_n, boot_stratified)
    given = {"se": specificities, "sp": sensitivities, "thresholds": thresholds}
    points = given.pop(of)
    if any(other is not None for other in given.values()):
        raise TypeError(f"intervals of '{of}' take their points as {_POINTS[of]}=")
    if of == "thresholds":
        at = coords(roc, "local maximas" if points is None else points)["threshold"].to_numpy()
    else:
        usual = np.linspace(0, roc._scale, 11)
        at = usual if points is None else read_numbers(points, _POINTS[of], 0, roc._scale)

    def rates(curves: RocCurve) -> Array:
        if of == "thresholds":
            cuts = np.searchsorted(curves.scores, roc._sign * at)
            return np.array([curves.specificity[cuts], curves.sensitivity[cuts]])
        along = curves if of == "se" else curves.mirrored()
        return np.array([along.sensitivity_at(rate) for rate in at / roc._scale])

    def labelled(limits: Matrix) -> NamedMatrix:
        shares = (1 - level) / 2, 0.5, (1 + level) / 2
        return NamedMatrix(limits, at, [f"{as_character(round(100 * share, 5))}%" for share in shares])

    limits = _percentiles(rates, roc, level, replicates, stratified, keep_scores=of == "thresholds")
    by_rate = {"sp": limits[0], "se": limits[1]} if of == "thresholds" else {of: limits}
    specificity, sensitivity = (labelled(by_rate[name]) if name in by_rate else None for name in ("sp", "se"))
    return CurveInterval(level, replicates, stratified, roc.percent, of, at, specificity, sensitivity)


def choose_method(method: str | None, region: Region) -> str:
    """DeLong's method unless another is asked for, or the area is partial."""
    if method is None:
        return "delong" if region.bounds is None else "bootstrap"
    method = match_arg(method, ("delong", "bootstrap"), "method")
    if method == "delong" and region.bounds is not None:
        raise ValueError("DeLong's method is not for a partial area: use method='bootstrap'")
    return method


def check_not_smooth(roc: Roc) -> None:
    """Refuse a smoothed curve, whose uncertainty is not that of its rows."""
    if roc._is_smooth:
        raise ValueError("intervals and tests are not supported for a smoothed curve: leave out smooth=True")


def complete_replicates(values: Array) -> Array:
    """Leave out the resamples that lack a class, which only an unstratified bootstrap can draw."""
    complete = ~np.isnan(values.reshape(-1, values.shape[-1])).any(axis=0)
    if not complete.any():
        raise ValueError("no bootstrap replicate has both classes: use boot_stratified=True")
    if not complete.all():
        warn(f"{np.count_nonzero(~complete)} bootstrap replicates lack a class, and are left out")
    return values[..., complete]


def _read_options(roc: Roc, conf_level: float, boot_n: int, boot_stratified: bool) -> tuple[float, int, bool]:
    check_not_smooth(roc)
    level = check_number(conf_level, "conf_level", 0, 1, strict=True)
    return (
        level,
        check_count(boot_n, "boot_n", 1, MAX_REPLICATES),
        check_flag(boot_stratified, "boot_stratified"),
    )


def _percentiles(
    statistic: Callable[[RocCurve], Any],
    roc: Roc,
    level: float,
    replicates: int,
    stratified: bool,
    keep_scores: bool = False,
) -> Array:
    """The lower limit, the median and the upper limit, along the last axis."""
    (values,) = bootstrap_curves(
        statistic, [roc._rows], replicates, stratified=stratified, keep_scores=keep_scores
    )
    limits = np.quantile(complete_replicates(values), [(1 - level) / 2, 0.5, (1 + level) / 2], axis=-1)
    return roc._scale * np.moveaxis(limits, 0, -1)
