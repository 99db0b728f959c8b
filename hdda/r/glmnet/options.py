"""glmnet's tuning arguments, checked and translated."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Vector
from hdda.conditions import quoted, warn
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.inputs.blueprint import Blueprint
from hdda.inputs.vectors import read_numbers
from hdda.regression.lasso.families import Family, Gaussian, Multinomial
from hdda.regression.lasso.problem import PathOptions

_CONTROL = {
    "thresh": 1e-7,
    "maxit": 10**5,
    "dfmax": None,
    "pmax": None,
    "fdev": 1e-5,
    "devmax": 0.999,
    "mnlam": 5,
}
_MAX_LAMBDAS = 10**6


def read_options(
    blueprint: Blueprint,
    family: Family,
    *,
    alpha: Any,
    nlambda: Any,
    lambda_min_ratio: Any,
    lambda_: Any,
    standardize: Any,
    exclude: Any,
    penalty_factor: Any,
    lower_limits: Any,
    upper_limits: Any,
    type_gaussian: Any,
    type_multinomial: Any,
    control: Mapping[str, Any],
) -> PathOptions:
    """The arguments of `glmnet`, with those that ``control`` can hold merged into it."""
    unknown = set(control) - set(_CONTROL)
    if unknown:
        raise ValueError(
            f"control takes {quoted(_CONTROL, most=9)}; {quoted(sorted(unknown))} is not supported"
        )
    control = {**_CONTROL, **control}
    lower = _by_feature(lower_limits, blueprint, "lower_limits", -np.inf)
    upper = _by_feature(upper_limits, blueprint, "upper_limits", np.inf)
    if (lower > 0).any() or (upper < 0).any():
        raise ValueError("lower_limits must not be positive, nor upper_limits negative")
    penalty, excluded = _penalty_factors(penalty_factor, exclude, blueprint)
    dfmax = blueprint.width + 1 if control["dfmax"] is None else check_number(control["dfmax"], "dfmax", 0)
    if lambda_min_ratio is not None:
        lambda_min_ratio = max(
            1e-6, check_number(lambda_min_ratio, "lambda_min_ratio", 0, np.nextafter(1, 0))
        )
    alpha = _read_alpha(alpha)
    grouped = match_arg(type_multinomial, ("ungrouped", "grouped"), "type_multinomial") == "grouped"
    return PathOptions(
        alpha=alpha,
        grouped=grouped and isinstance(family, Multinomial),
        standardize=check_flag(standardize, "standardize"),
        penalty=penalty,
        lower=np.where(excluded, 0, lower),
        upper=np.where(excluded, 0, upper),
        lambdas=None if lambda_ is None else -np.sort(-read_lambdas(lambda_, "lambda_")),
        n_lambdas=check_count(nlambda, "nlambda", 1, _MAX_LAMBDAS),
        min_ratio=lambda_min_ratio,
        # Ridge regression has no natural first lambda, and R's algorithms choose it differently.
        start_at_null=(_is_naive(type_gaussian, blueprint.width) or not isinstance(family, Gaussian))
        and alpha == 0,
        min_length=check_count(control["mnlam"], "mnlam"),
        # Under a sign constraint the fit can stand still for a while before it moves again.
        min_gain=check_number(control["fdev"], "fdev", 0) if lower.all() and upper.all() else 0.0,
        max_explained=check_number(control["devmax"], "devmax", 0),
        max_nonzero=dfmax,
        max_used=2 * dfmax + 20 if control["pmax"] is None else check_number(control["pmax"], "pmax", 0),
        tolerance=check_number(control["thresh"], "thresh", 0, 1),
        max_passes=check_count(control["maxit"], "maxit"),
    )


def read_lambdas(values: Any, name: str) -> Vector:
    """One or more penalties."""
    return _numbers(values, name, 0, np.finfo(float).max)


def _is_naive(type_gaussian: Any, n_features: int) -> bool:
    if type_gaussian is None:
        return n_features >= 500
    return match_arg(type_gaussian, ("covariance", "naive"), "type_gaussian") == "naive"


def _read_alpha(value: Any) -> float:
    alpha = check_number(value, "alpha")
    if not 0 <= alpha <= 1:
        warn("alpha >1; set to 1" if alpha > 1 else "alpha<0; set to 0")
    return min(max(alpha, 0.0), 1.0)


def _penalty_factors(factors: Any, exclude: Any, blueprint: Blueprint) -> tuple[Vector, Mask]:
    """Factors that average 1, in which an excluded feature counts as 1, and which features those are."""
    penalty = _by_feature(factors, blueprint, "penalty_factor", 1.0)
    if (penalty < 0).any():
        raise ValueError("penalty_factor must not be negative")
    excluded = np.isinf(penalty)
    if exclude is not None:
        excluded[_positions(exclude, blueprint)] = True
    if not penalty[~excluded].any():
        raise ValueError("exclude and penalty_factor leave no column with a penalty")
    penalty[excluded] = 1
    return penalty / penalty.mean(), excluded


def _positions(exclude: Any, blueprint: Blueprint) -> Any:
    chosen, p = np.ravel(exclude), blueprint.width
    if chosen.dtype == bool and len(chosen) == p:
        return chosen
    if all(isinstance(name, str) for name in chosen):
        return _named(chosen.tolist(), blueprint, "exclude")
    if chosen.dtype.kind not in "iu" or chosen.min() < 0 or chosen.max() >= p:
        raise ValueError(f"exclude must hold names of columns, or positions from 0 to {p - 1}")
    return chosen


def _named(names: list[Any], blueprint: Blueprint, argument: str) -> list[int]:
    places = {name: j for j, name in enumerate(blueprint.names or [])}
    unknown = [name for name in names if str(name) not in places]
    if unknown:
        raise ValueError(f"{argument} names {quoted(unknown)}, which x lacks")
    if names and len(places) < blueprint.width:
        raise ValueError(f"{argument} cannot go by name, because the names of x's columns repeat")
    return [places[str(name)] for name in names]


def _by_feature(values: Any, blueprint: Blueprint, name: str, default: float) -> Vector:
    """One number for all features, one for each in order, or some by name."""
    out = np.full(blueprint.width, default)
    if isinstance(values, pd.Series) and blueprint.names and not isinstance(values.index, pd.RangeIndex):
        values = (
            values.to_numpy() if values.index.astype(str).tolist() == blueprint.names else values.to_dict()
        )
    if isinstance(values, Mapping):
        out[_named(list(values), blueprint, name)] = _numbers(list(values.values()) or default, name)
    elif values is not None:
        numbers = _numbers(values, name)
        if len(numbers) not in (1, len(out)):
            raise ValueError(f"{name} has {len(numbers)} values, but x has {len(out)} columns")
        out[:] = numbers
    return out


def _numbers(values: Any, name: str, low: float = -np.inf, high: float = np.inf) -> Vector:
    flat = np.ravel(values)
    return read_numbers(flat.astype(float) if flat.dtype == bool else flat, name, low, high)
