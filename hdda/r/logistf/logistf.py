"""logistf's ``logistf``, and its controls."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Vector
from hdda.conditions import quoted, warn
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.inputs.model_data import ModelData, Takes, model_data
from hdda.model import Call
from hdda.r.logistf.fit import LogistfFit, LogistfRows
from hdda.r.stats.intervals import choose
from hdda.r.stats.term_fit import design_of
from hdda.regression.firth import FirthProblem, fit_firth

_TAKES = Takes(offset=True, no_features=True)


def logistf_control(
    maxit: int = 25,
    maxhs: int = 0,
    maxstep: float = 5,
    lconv: float = 1e-5,
    gconv: float = 1e-5,
    xconv: float = 1e-5,
    collapse: bool = True,
    fit: str = "NR",
) -> dict[str, Any]:
    """R's settings for the iteration of `logistf`. Scripts raise them to make R converge; hdda needs none.

    Parameters
    ----------
    maxit, maxhs, maxstep, lconv, gconv, xconv, collapse, fit
        Checked, and without bearing on the result: the fit runs to the maximum.

    Returns
    -------
    dict

    Examples
    --------
    >>> logistf_control(maxit=200)["maxit"]
    200
    """
    return _checked(locals())


def logistpl_control(
    maxit: int = 100,
    maxhs: int = 0,
    maxstep: float = 5,
    lconv: float = 1e-5,
    xconv: float = 1e-5,
    ortho: bool = False,
    pr: bool = False,
) -> dict[str, Any]:
    """R's settings for the profile limits of `logistf`.

    Parameters
    ----------
    maxit, maxhs, maxstep, lconv, xconv, ortho, pr
        Checked, and without bearing on the result: each limit is solved to convergence.

    Returns
    -------
    dict

    Examples
    --------
    >>> logistpl_control(maxit=1000)["maxit"]
    1000
    """
    return _checked(locals())


def _checked(settings: dict[str, Any]) -> dict[str, Any]:
    for name, value in settings.items():
        if name == "fit":
            match_arg(value, ("NR", "IRLS"), name)
        elif name in ("collapse", "ortho", "pr"):
            check_flag(value, name)
        else:
            check_number(value, name)
    return dict(settings)


@single_blas_thread()
def logistf(
    formula: Any,
    data: Any = None,
    pl: bool = True,
    alpha: float = 0.05,
    control: Mapping[str, Any] | None = None,
    plcontrol: Mapping[str, Any] | None = None,
    *,
    firth: bool = True,
    init: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    offset: Any = None,
    plconf: Any = None,
    flic: bool = False,
    model: bool = True,
) -> LogistfFit:
    """Fit a logistic regression with Firth's penalty, which gives finite estimates under separation.

    Parameters
    ----------
    formula : str, DataFrame or array
        A formula, or the features. The response is 0 and 1, logical, or two classes, the first being failure.
    data : DataFrame or vector
        The formula's table; or the response.
    pl : bool
        Take limits and p-values from the profile penalised likelihood; otherwise they are Wald's.
    alpha : float
        One less the level of the limits.
    control, plcontrol, init, model : optional
        Have no bearing on the result: the fit and its limits run to convergence.
    firth : bool
        False gives plain maximum likelihood.
    weights, subset, offset : vector, or with a formula an expression over its table, optional
        Weights count cases.
    na_action : {"na.omit", "na.exclude", "na.fail"}
    plconf : str or list of str, optional
        The names of the coefficients to profile. The others' limits and p-values are NaN.
    flic : bool
        Refit the intercept without the penalty, so that the mean probability is the observed one.

    Returns
    -------
    LogistfFit

    Examples
    --------
    >>> trial = {"dose": [1, 2, 3, 4, 5, 6], "cured": [0, 0, 0, 1, 1, 1]}
    >>> logistf("cured ~ dose", data=trial).coef().round(2).to_dict()
    {'(Intercept)': -3.95, 'dose': 1.13}
    """
    check_flag(model, "model")
    logistf_control(**(control or {}))
    logistpl_control(**(plcontrol or {}))
    given = model_data(
        formula, data, weights=weights, subset=subset, offset=offset, na_action=na_action, takes=_TAKES
    )
    names = given.blueprint.coefficient_names()
    if not names:
        raise ValueError("the formula has no terms")
    if init is not None and np.size(init) != len(names):
        raise ValueError(f"init must hold {len(names)} values, for {quoted(names)}")
    if check_flag(flic, "flic") and not given.blueprint.intercept:
        raise ValueError("flic corrects the intercept, but the formula has none")
    problem = FirthProblem(
        design=design_of(given, given.blueprint.intercept, copy=True),
        y=_successes(given),
        weights=np.ones(len(given)) if given.weights is None else given.weights,
        offset=0.0 if given.offset is None else given.offset,
        penalised=check_flag(firth, "firth"),
    )
    if len(kept := problem.basis.factorization.kept) < len(names):
        aliased = quoted(np.delete(names, kept).tolist())
        raise ValueError(f"{aliased} depend on earlier columns, so they have no estimate: leave them out")
    methods = np.full(len(names), "Wald", dtype=object)
    if check_flag(pl, "pl"):
        methods[:] = "-"
        methods[choose(names, plconf, "plconf")] = "Profile Likelihood"
        methods[: int(flic)] = "Wald"
    estimate = fit_firth(problem, bool(flic))
    if not firth and problem.diverges:
        warn(f"{given.response_name} has separated classes, so some estimates are infinite: use firth=True")
    elif not estimate.converged:
        warn("logistf did not converge")
    return LogistfFit.of(
        Call.of(logistf, locals(), given),
        given.blueprint,
        LogistfRows(given.row_labels, given.frame, problem),
        estimate,
        check_number(alpha, "alpha", 0, 1, strict=True),
        tuple(methods),
    )


def _successes(given: ModelData) -> Vector:
    factor = given.as_factor()
    if set(factor.levels) <= {"0", "1"} or factor.kind == "logical":
        is_success = np.isin(factor.levels, ("1", "TRUE"))
        if factor.codes.min() >= 0 and (len(factor.levels) == 1 or is_success[1]):
            return is_success[factor.codes].astype(float)
    labels = given.labels
    if labels.n_classes > 2:
        raise ValueError(f"{given.response_name} must have two classes, but has {quoted(labels.levels)}")
    return labels.codes.astype(float)
