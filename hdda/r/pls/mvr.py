"""``plsr`` and ``pcr``."""

from collections.abc import Callable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix
from hdda.conditions import quoted, warn
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.inputs.features import read_features
from hdda.inputs.leakage import check_response_unused
from hdda.inputs.model_data import ModelData, Takes, model_data
from hdda.model import Call
from hdda.r.base.scale import read_column_setting
from hdda.r.pls.fit import ALGORITHMS, ComponentRegression, ComponentRows
from hdda.r.pls.segments import cross_validate, read_segments
from hdda.regression.components import ComponentFit, fit_pcr, fit_pls


def plsr(
    x: Any = None,
    y: Any = None,
    *,
    formula: str | None = None,
    data: Any = None,
    ncomp: int | None = None,
    subset: Any = None,
    na_action: str = "na.omit",
    method: str = "kernelpls",
    scale: Any = False,
    center: bool = True,
    validation: str = "none",
    segments: Any = 10,
    segment_type: str = "random",
    length_seg: int | None = None,
) -> ComponentRegression:
    """Partial least squares regression, as pls' ``plsr``.

    Parameters
    ----------
    x, y : a formula and its table, or features and a response
        Several responses are ``cbind(a, b)`` in a formula, or the columns of ``y``.
    formula, data : the same, by name
    ncomp : int, optional
        The largest number of components; by default as many as the rows and features allow.
    subset, na_action : as in `lm`
    method : {"kernelpls", "widekernelpls", "oscorespls", "simpls"}
        All give the same model. ``"simpls"`` takes one response, and gives scores of length 1.
    scale : bool or array-like
        Divide the features by their standard deviations, found anew in each segment, or by these numbers.
    center : bool
        Centre the features and the response.
    validation : {"none", "CV", "LOO"}
    segments : int, or list of arrays
        The number of segments for ``"CV"``, or the positions, from 0, that each one tests.
    segment_type : {"random", "consecutive", "interleaved"}
        Random segments are R's after `set_seed`.
    length_seg : int, optional
        The segments' length, in place of their number.

    Returns
    -------
    ComponentRegression
        For `summary`, `coef`, `predict`, `plot`, `RMSEP`, `scores`, `loadings` and `explvar`.

    Examples
    --------
    >>> d = {"y": [1, 3, 2, 5, 4, 7], "a": [1, 2, 3, 4, 5, 6], "b": [2, 5, 1, 6, 3, 8]}
    >>> fit = plsr("y ~ a + b", d, scale=True, validation="LOO")
    >>> fit.predict({"a": [3], "b": [4]}, ncomp=1).round(1).tolist()
    [3.3]
    """
    return _fit(plsr, locals(), [name for name in ALGORITHMS if name != "svdpc"])


def pcr(
    x: Any = None,
    y: Any = None,
    *,
    formula: str | None = None,
    data: Any = None,
    ncomp: int | None = None,
    subset: Any = None,
    na_action: str = "na.omit",
    method: str = "svdpc",
    scale: Any = False,
    center: bool = True,
    validation: str = "none",
    segments: Any = 10,
    segment_type: str = "random",
    length_seg: int | None = None,
) -> ComponentRegression:
    """Principal component regression, as pls' ``pcr``.

    Parameters
    ----------
    x, y, formula, data, ncomp, subset, na_action, scale, center : as in `plsr`
    validation, segments, segment_type, length_seg : as in `plsr`
    method : {"svdpc"}

    Returns
    -------
    ComponentRegression

    Examples
    --------
    >>> d = {"y": [1, 3, 2, 5, 4, 7], "a": [1, 2, 3, 4, 5, 6], "b": [2, 5, 1, 6, 3, 8]}
    >>> pcr("y ~ a + b", d, ncomp=1).coef().index.tolist()
    ['a', 'b']
    """
    return _fit(pcr, locals(), ["svdpc"])


def _fit(door: Callable[..., Any], given: dict[str, Any], methods: list[str]) -> ComponentRegression:
    if given["data"] is not None and given["ncomp"] is None and isinstance(given["y"], Integral):
        given = given | {"y": None, "ncomp": given["y"]}  # R's plsr(y ~ x, 6, data = d)
    reading = {name: given[name] for name in ("x", "y", "formula", "data", "subset", "na_action")}
    read = model_data(**reading, takes=Takes(unused_levels=True))
    method = match_arg(given["method"], methods, "method")
    validation = match_arg(given["validation"], ("none", "CV", "LOO"), "validation")
    x, (y, responses) = read.x, _read_responses(read)
    if method == "simpls" and len(responses) > 1:
        raise ValueError("method='simpls' takes one response: for several, use the default method")
    scale = read_column_setting(given["scale"], "scale", read.blueprint, positive=True)
    center = check_flag(given["center"], "center")
    n, p = x.shape
    if n < 2:
        raise ValueError("the fit needs at least two rows")
    most = min(n - 1, p)
    ncomp = most if given["ncomp"] is None else check_count(given["ncomp"], "ncomp", 1, most)
    found, words = None, ""
    if validation != "none":
        if read.frame is not None:
            check_response_unused(read.frame.encoding.terms)
        folds, kind = read_segments(
            n, validation, *(given[k] for k in ("segments", "segment_type", "length_seg"))
        )
        ncomp = _within_segments(ncomp, n - max(map(len, folds)), warns=given["ncomp"] is not None)
        options = {"scale": scale, "center": center, "principal": method == "svdpc"}
        found = cross_validate(x, y, ncomp, folds, "CV", **options)
        words = f"Cross-validated using {len(folds)} {kind} segments."
    with single_blas_thread(x.size * ncomp):
        fit = (fit_pcr if method == "svdpc" else fit_pls)(x, y, ncomp, scale=scale, center=center)
    _check_columns(fit, read)
    fit = _with_unit_scores(fit) if method == "simpls" else fit
    return ComponentRegression(
        Call.of(door, given, read),
        read.blueprint,
        ComponentRows(
            read.row_labels, y, fit.scores, found, 0 if read.frame is None else len(read.frame.omitted)
        ),
        _model=fit.model,
        _loadings=fit.loadings,
        _weights=fit.weights,
        _responses=responses,
        _explained=np.sum(fit.scores**2, axis=0) * np.einsum("ja,ja->a", fit.loadings, fit.loadings),
        _segments=words,
        Xtotvar=fit.total_ss,
        method=method,
        center=center,
    )


def _read_responses(read: ModelData) -> tuple[Matrix, tuple[str, ...]]:
    if isinstance(read.response, pd.DataFrame):
        values = read_features(read.response, read.response_name).values.copy()
        return values, tuple(name if isinstance(name, str) else f"Y{name}" for name in read.response.columns)
    name = getattr(read.response, "name", None) if read.frame is None else read.frame.response_name
    return read.numbers()[:, None], (name if isinstance(name, str) else "y",)


def _within_segments(ncomp: int, fewest_rows: int, warns: bool) -> int:
    if fewest_rows < 2:
        raise ValueError("cross-validation must leave at least two rows outside each segment")
    if ncomp >= fewest_rows and warns:
        warn(f"ncomp is reduced to {fewest_rows - 1}, the most that every segment's fit can have")
    return min(ncomp, fewest_rows - 1)


def _check_columns(fit: ComponentFit, read: ModelData) -> None:
    if fit.total_ss == 0:
        raise ValueError("every feature is constant")
    inverse_scale = fit.model.inverse_scale
    if inverse_scale is not None and not inverse_scale.all():
        flat = np.array(read.blueprint.names_or("X"))[inverse_scale == 0]
        warn(f"the constant columns {quoted(flat)} cannot be scaled, and get coefficients of 0")


def _with_unit_scores(fit: ComponentFit) -> ComponentFit:
    """De Jong's SIMPLS, which for one response differs only in the length of its scores."""
    lengths = np.linalg.norm(fit.scores, axis=0)
    lengths[lengths == 0] = 1
    model = replace(
        fit.model, projection=fit.model.projection / lengths, y_loadings=fit.model.y_loadings * lengths
    )
    return ComponentFit(model, fit.scores / lengths, fit.loadings * lengths, None, fit.total_ss)
