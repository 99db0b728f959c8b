"""MASS's ``polr``."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from hdda._typing import Vector
from hdda.conditions import quoted, warn
from hdda.frames.columns import Factor
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.inputs.labels import Labels
from hdda.inputs.model_data import ModelData, Takes, model_data
from hdda.model import Call
from hdda.r.mass.polr_fit import PolrFit, PolrRows
from hdda.r.stats.term_fit import design_of, warn_of_separation
from hdda.regression.latent import LATENT
from hdda.regression.newton import MAX_ITERATIONS
from hdda.regression.ordinal import OrdinalProblem, fit_ordinal

_TAKES = Takes(offset=True, no_features=True, unused_levels=True)
_CONTROLS = ("maxit", "reltol", "abstol", "ndeps", "parscale")


def polr(
    formula: Any,
    data: Any = None,
    weights: Any = None,
    start: Any = None,
    *,
    subset: Any = None,
    na_action: str = "na.omit",
    contrasts: Any = None,
    Hess: bool = False,
    model: bool = True,
    method: str = "logistic",
    control: Mapping[str, Any] | None = None,
) -> PolrFit:
    """Fit ordered classes by ``P(y <= k) = F(zeta_k - x'beta)``: by default, the proportional-odds model.

    Parameters
    ----------
    formula : str, DataFrame or array
        A formula whose response is a factor of three or more levels, in their order; or the features.
    data : DataFrame or vector
        The formula's table; or the classes, as a categorical or as numbers.
    weights, subset : vector, or with a formula an expression over its table, optional
        Weights count cases.
    start : array_like, optional
        Coefficients and then thresholds, to try beside the usual start.
    na_action : {"na.omit", "na.exclude", "na.fail"}
    contrasts : dict, optional
    Hess, model : bool
        Have no bearing on the result: the fit always keeps its Hessian and its model frame.
    method : {"logistic", "probit", "loglog", "cloglog", "cauchit"}
        The distribution F.
    control : dict, optional
        ``maxit`` is the most Newton steps. ``reltol``, ``abstol``, ``ndeps`` and ``parscale`` tune R's
        optimiser, and have no bearing here: the fit runs to the maximum.

    Returns
    -------
    PolrFit

    Warns
    -----
    HddaWarning
        For separation, and for aliased columns and empty classes, which are dropped.

    Examples
    --------
    >>> trial = {"dose": [1, 1, 2, 2, 3, 3, 4, 4], "relief": [0, 1, 0, 2, 1, 1, 2, 2]}
    >>> polr("factor(relief) ~ dose", data=trial).coef().round(2).to_dict()
    {'dose': 1.36}
    """
    check_flag(Hess, "Hess")
    check_flag(model, "model")
    if unknown := set(control or ()) - set(_CONTROLS):
        raise TypeError(f"control takes {quoted(_CONTROLS)}, not {quoted(unknown)}")
    max_iterations = check_count((control or {}).get("maxit", MAX_ITERATIONS), "maxit")
    given = model_data(
        formula, data, weights=weights, subset=subset, na_action=na_action, contrasts=contrasts, takes=_TAKES
    )
    labels = _ordered_labels(given)
    if not given.blueprint.intercept:
        warn("an intercept is needed and assumed")
    problem = OrdinalProblem(
        design=design_of(given, intercept=True, copy=True),
        codes=labels.codes,
        n_classes=labels.n_classes,
        method=match_arg(method, tuple(LATENT), "method"),
        weights=given.weights,
        offset=given.offset,
    )
    names, kept = given.blueprint.names_or("x"), problem.basis.factorization.kept[1:] - 1
    if len(kept) < len(names):
        dropped = quoted(np.delete(names, kept).tolist())
        warn(f"design appears to be rank-deficient, so dropping some coefs: {dropped}")
    first = None if start is None else _read_start(start, kept, len(names), labels.n_classes - 1)
    estimate = fit_ordinal(problem, first, max_iterations)
    if estimate.separated:
        warn_of_separation(given.response_name)
    elif not estimate.converged:
        warn(f"polr did not converge in {estimate.iterations} iterations")
    return PolrFit(
        Call.of(polr, locals(), given),
        given.blueprint,
        PolrRows(given.row_labels, given.frame, problem),
        labels.without_rows(),
        estimate,
        n=len(given) if given.weights is None else float(given.weights.sum()),
        _n_omitted=0 if given.frame is None else len(given.frame.omitted),
    )


def _ordered_labels(given: ModelData) -> Labels:
    """The classes. Text is refused, for its alphabetical order is seldom the intended one."""
    factor, name = given.as_factor(), given.response_name
    given.warn_of_lost_classes(factor.levels)
    is_text = factor.kind == "text" and all(isinstance(value, str) for value in factor.dtype.categories)
    if is_text or (given.frame is not None and not isinstance(given.response, Factor)):
        raise TypeError(f"{name} must be a factor: give its order with factor(..., levels=...)")
    if len(factor.levels) < 3:
        raise ValueError(f"{name} must have 3 or more levels; for two classes, use glm(family=binomial)")
    labels = given.labels
    totals = np.bincount(labels.codes, given.weights)
    if not totals.all():
        weightless = quoted(np.array(labels.levels)[totals == 0].tolist())
        raise ValueError(f"every row of {weightless} in {name} has weight zero: leave those rows out")
    return labels


def _read_start(start: Any, kept: Any, n_columns: int, n_thresholds: int) -> Vector:
    values = np.asarray(start, dtype=float).ravel()
    if len(values) != n_columns + n_thresholds or not np.isfinite(values).all():
        raise ValueError(f"start must hold {n_columns} finite coefficients, then {n_thresholds} thresholds")
    return np.concatenate([values[kept], values[n_columns:]])
