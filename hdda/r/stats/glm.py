"""R's ``glm``."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from hdda._core.links import Distribution
from hdda._typing import Vector
from hdda.conditions import quoted, warn
from hdda.formulas.frame import ModelFrame
from hdda.frames.foreign import unmasked
from hdda.inputs.arguments import check_count, check_flag, check_number
from hdda.inputs.blueprint import FormulaBlueprint
from hdda.model import Call
from hdda.printing.numbers import format_number
from hdda.r.stats.families import GlmFamily, as_family
from hdda.r.stats.glm_fit import GlmFit
from hdda.r.stats.regression_fit import FittedRows, check_rank, regression_data
from hdda.r.stats.response import glm_response
from hdda.regression.estimate import GlmEstimate, IrlsControl
from hdda.regression.irls import fit_glm
from hdda.regression.prediction import LinearModel
from hdda.regression.problem import GlmProblem
from hdda.regression.separation import diverging_columns

_COUNTS = (Distribution.POISSON, Distribution.NEGATIVE_BINOMIAL)
_EXTREME_MEANS = {
    "binomial": "glm.fit: fitted probabilities numerically 0 or 1 occurred",
    "poisson": "glm.fit: fitted rates numerically 0 occurred",
}


def glm_control(epsilon: float = 1e-8, maxit: int = 25, trace: bool = False) -> dict[str, Any]:
    """Settings for the iteration of `glm`.

    Parameters
    ----------
    epsilon : float
        Stop when the deviance changes by less than this fraction of itself.
    maxit : int
        The most iterations.
    trace : bool
        Print the deviance of each iteration.

    Returns
    -------
    dict

    Examples
    --------
    >>> glm_control(maxit=50)
    {'epsilon': 1e-08, 'maxit': 50, 'trace': False}
    """
    return {
        "epsilon": check_number(epsilon, "epsilon", 0, math.inf, strict=True),
        "maxit": check_count(maxit, "maxit"),
        "trace": check_flag(trace, "trace"),
    }


def glm(
    formula: str,
    *unnamed: Any,
    family: Any = None,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    start: Any = None,
    etastart: Any = None,
    mustart: Any = None,
    offset: Any = None,
    control: Mapping[str, Any] | None = None,
    singular_ok: bool = True,
    contrasts: Any = None,
    epsilon: float | None = None,
    maxit: int | None = None,
    trace: bool | None = None,
) -> GlmFit:
    """Fit a generalised linear model, as R's ``glm`` does.

    Parameters
    ----------
    formula : str
        In R's syntax. A binomial response may be a factor or text, whose first level is failure,
        logical, a proportion, or ``cbind(successes, failures)``.
    *unnamed
        As in R, these fill whichever of ``family``, ``data``, ``weights`` and ``subset`` are not
        named, in that order.
    family : family, function or str
        Such as ``binomial``, ``binomial(link="probit")``, ``"poisson"``, or a statsmodels family.
        The default is `gaussian`.
    data : DataFrame or mapping
    weights, subset, offset : array_like or str, optional
        One value for each row, or an R expression over ``data``. ``subset`` must be logical.
    na_action : {"na.omit", "na.exclude", "na.fail"}
    start, etastart, mustart : array_like, optional
        Starting values for the coefficients, the linear predictor or the means. The last two are
        read as ``weights`` is.
    control : dict, optional
        From `glm_control`.
    singular_ok : bool
        Whether a column that depends on earlier ones gets NaN rather than an error.
    contrasts : dict, optional
        By factor, such as ``{"dose": "contr.sum"}``.
    epsilon, maxit, trace : optional
        As in `glm_control`.

    Returns
    -------
    GlmFit

    Warns
    -----
    HddaWarning
        Where R does; for separation, naming the terms; and for a binomial response with more than
        two levels.

    Examples
    --------
    >>> trial = {"dose": [1, 2, 3, 4], "dead": [2, 8, 13, 19], "alive": [18, 12, 7, 1]}
    >>> fit = glm("cbind(dead, alive) ~ dose", family="binomial", data=trial)
    >>> fit.coef().round(2).to_dict()
    {'(Intercept)': -3.64, 'dose': 1.52}
    """
    if unnamed:
        family, data, weights, subset = _fill_unnamed((family, data, weights, subset), unnamed)
    if data is None:
        raise TypeError("glm() needs data=; its second argument is the family")
    family = as_family("gaussian" if family is None else family)
    arguments = dict(locals())
    settings = read_control(control, epsilon=epsilon, maxit=maxit, trace=trace)
    rows, frame = regression_data(
        formula, data, subset=subset, weights=weights, offset=offset, na_action=na_action, contrasts=contrasts
    )
    y, prior_weights, trials = glm_response(frame, family)
    estimate = fit_glm(
        GlmProblem.of(frame.design(), y, family._core, prior_weights, frame.offset, trials),
        IrlsControl(settings["epsilon"], settings["maxit"]),
        **starting_values(frame, family, start, etastart, mustart),
    )
    check_rank(frame, estimate, singular_ok)
    report(frame, family, estimate, settings["trace"])
    # R echoes the family before the data.
    call = Call(glm, {"formula": formula, "family": family} | Call.of(glm, arguments, rows).arguments)
    training = FittedRows(frame, estimate)
    return GlmFit(
        call, FormulaBlueprint(frame.encoding), training, LinearModel.of(estimate), family, settings
    )


def _fill_unnamed(named: tuple[Any, ...], unnamed: tuple[Any, ...]) -> list[Any]:
    rest = list(unnamed)
    filled = [rest.pop(0) if value is None and rest else value for value in named]
    if rest:
        raise TypeError("glm() takes only family, data, weights and subset without their names")
    return filled


def read_control(control: Mapping[str, Any] | None, **settings: Any) -> dict[str, Any]:
    """The settings in ``control``, overridden by those given beside it."""
    given = {name: value for name, value in settings.items() if value is not None}
    return glm_control(**{**(control or {}), **given})


def starting_values(
    frame: ModelFrame, family: GlmFamily, start: Any, etastart: Any, mustart: Any
) -> dict[str, Any]:
    """R's three ways to start, as the ``start`` and ``eta`` of a fit on arrays."""
    return {
        "start": None if start is None else _starting_coefficients(frame, start),
        "eta": _starting_predictor(frame, family, etastart, mustart if start is None else None),
    }


def _starting_coefficients(frame: ModelFrame, start: Any) -> Vector:
    values, names = np.asarray(unmasked(start), dtype=float).ravel(), frame.encoding.column_names
    if len(values) != len(names) or not np.isfinite(values).all():
        raise ValueError(f"start must hold {len(names)} finite values, for {quoted(names)}")
    return values


def _starting_predictor(frame: ModelFrame, family: GlmFamily, etastart: Any, mustart: Any) -> Vector | None:
    if etastart is not None:
        return frame.evaluate(etastart, "etastart")
    return None if mustart is None else family.linkfun(frame.evaluate(mustart, "mustart"))


def report(frame: ModelFrame, family: GlmFamily, estimate: GlmEstimate, trace: bool) -> None:
    """Print the trace, and give R's warnings and ours."""
    for iteration, deviance in enumerate(estimate.deviances if trace else (), 1):
        print(f"Deviance = {format_number(deviance)} Iterations - {iteration}")
    for finite in dict.fromkeys(estimate.halvings):
        warn("step size truncated" + (": out of bounds" if finite else " due to divergence"))
    if not estimate.converged:
        warn("glm.fit: algorithm did not converge")
    if estimate.boundary:
        warn("glm.fit: algorithm stopped at boundary value")
    if estimate.point.extreme and family.family in _EXTREME_MEANS:
        warn(_EXTREME_MEANS[family.family])
    distribution = estimate.problem.family.distribution
    is_binomial = distribution == Distribution.BINOMIAL
    if is_binomial or (distribution in _COUNTS and family.link == "log"):
        diverging = diverging_columns(estimate)
        if len(diverging):
            advice = "; logistf() gives finite estimates and valid tests" if is_binomial else ""
            warn(_separation_message(frame, diverging.tolist()) + advice)


def _separation_message(frame: ModelFrame, columns: list[int]) -> str:
    encoding = frame.encoding
    labels = ["(Intercept)", *encoding.terms.labels]
    terms = list(dict.fromkeys(labels[encoding.assign[j]] for j in columns))
    names = [encoding.column_names[j] for j in columns]
    return (
        f"separation: some values of '{frame.response_name}' are predicted perfectly by {quoted(terms)}; "
        f"there is no finite estimate for {quoted(names)}, and Wald tests do not apply"
    )
