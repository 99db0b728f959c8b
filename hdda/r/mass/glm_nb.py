"""MASS's ``glm.nb`` and ``negative.binomial``."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from hdda.conditions import warn
from hdda.inputs.arguments import check_flag, check_number
from hdda.inputs.blueprint import FormulaBlueprint
from hdda.inputs.model_data import Takes, is_formula, model_data
from hdda.io.names import make_unique
from hdda.model import Call
from hdda.r.mass.glm_nb_fit import ArrayBlueprint, NegbinFit
from hdda.r.stats.families import GlmFamily, poisson, shaped_family
from hdda.r.stats.glm import read_control, report, starting_values
from hdda.r.stats.regression_fit import FittedRows, regression_data
from hdda.r.stats.response import glm_response
from hdda.regression.estimate import IrlsControl
from hdda.regression.negative_binomial import fit_negative_binomial
from hdda.regression.prediction import LinearModel
from hdda.regression.problem import GlmProblem


def negative_binomial(theta: float, link: str = "log") -> GlmFamily:
    """Counts whose variance is ``mu + mu^2 / theta``, for a known theta: a family for `glm`.

    As in R, the summary of such a fit estimates a dispersion, unless it is given ``dispersion=1``.

    Parameters
    ----------
    theta : float
    link : str
        ``"log"``, ``"sqrt"`` or ``"identity"``.

    Returns
    -------
    GlmFamily

    Examples
    --------
    >>> negative_binomial(2.5).family
    'Negative Binomial(2.5)'
    """
    return shaped_family(check_number(theta, "theta", 0, math.inf, strict=True), link)


def glm_nb(
    formula: Any,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    start: Any = None,
    etastart: Any = None,
    mustart: Any = None,
    control: Mapping[str, Any] | None = None,
    *,
    model: bool = True,
    contrasts: Any = None,
    init_theta: float | None = None,
    link: str = "log",
    epsilon: float | None = None,
    maxit: int | None = None,
    trace: bool | None = None,
) -> NegbinFit:
    """Fit a negative binomial regression to overdispersed counts, estimating theta by maximum likelihood.

    Parameters
    ----------
    formula : str, DataFrame or array
        A formula, which may hold an ``offset()``; or the features.
    data : DataFrame or vector
        The formula's table; or the counts.
    weights, subset : vector, or with a formula an expression over its table, optional
    na_action : {"na.omit", "na.exclude", "na.fail"}
    start, etastart, mustart, contrasts : optional
        As in `glm`.
    control, epsilon, maxit, trace : optional
        As in `glm`, for the refits of `anova` and `drop1`. The fit itself runs to the maximum.
    model : bool
        Has no bearing on the result: the fit always keeps its model frame.
    init_theta : float, optional
        A first guess. By default the first fit is Poisson.
    link : {"log", "sqrt", "identity"}

    Returns
    -------
    NegbinFit

    Warns
    -----
    HddaWarning
        If the counts are not overdispersed, so that theta has no finite estimate.

    Examples
    --------
    >>> visits = {"n": [0, 1, 7, 2, 0, 12, 3, 25], "group": list("aaaabbbb")}
    >>> round(glm_nb("n ~ group", data=visits).theta, 2)
    0.74
    """
    arguments = dict(locals())
    check_flag(model, "model")
    settings = read_control(control, epsilon=epsilon, maxit=maxit, trace=trace)
    options = {"subset": subset, "weights": weights, "na_action": na_action, "contrasts": contrasts}
    if is_formula(formula):
        given, frame = regression_data(formula, data, **options)
        blueprint = FormulaBlueprint(frame.encoding)
    else:
        given = model_data(formula, data, takes=Takes(), **options)
        names = make_unique(["y", *given.blueprint.names_or("x")])[1:]
        table = pd.DataFrame(given.x, given.index, names, copy=True).assign(y=given.numbers())
        frame = regression_data("y ~ .", table, weights=given.weights)[1]
        blueprint = ArrayBlueprint(frame.encoding, source=given.blueprint, labels=tuple(names))
    family = negative_binomial(1 if init_theta is None else init_theta, link)
    y, prior_weights, _ = glm_response(frame, family)
    if not (y if prior_weights is None else y * prior_weights).any():
        raise ValueError(f"the response '{frame.response_name}' is always zero, so theta has no estimate")
    first = poisson(link) if init_theta is None else family
    estimate, shape = fit_negative_binomial(
        GlmProblem.of(frame.design(), y, first._core, prior_weights, frame.offset),
        IrlsControl(settings["epsilon"], settings["maxit"]),
        **starting_values(frame, family, start, etastart, mustart),
    )
    family = negative_binomial(shape.theta, link)
    report(frame, family, estimate, settings["trace"])
    call, training = Call.of(glm_nb, arguments, given), FittedRows(frame, estimate)
    fit = NegbinFit(call, blueprint, training, LinearModel.of(estimate), family, settings, shape)
    if shape.unbounded:
        warn(f"{fit.th_warn}: '{frame.response_name}' is not overdispersed, and this is the Poisson fit")
    return fit
