"""R's ``lm``."""

from __future__ import annotations

from typing import Any

from hdda.inputs.arguments import check_number
from hdda.inputs.blueprint import FormulaBlueprint
from hdda.model import Call
from hdda.r.stats.families import gaussian
from hdda.r.stats.lm_fit import LmFit
from hdda.r.stats.mlm import MlmFit
from hdda.r.stats.regression_fit import FittedRows, check_rank, regression_data
from hdda.r.stats.response import numeric_response
from hdda.regression.families import GAUSSIAN
from hdda.regression.least_squares import TOLERANCE, fit_least_squares, fit_response
from hdda.regression.prediction import LinearModel
from hdda.regression.problem import GlmProblem


def lm(
    formula: str,
    data: Any,
    subset: Any = None,
    weights: Any = None,
    na_action: str = "na.omit",
    *,
    singular_ok: bool = True,
    contrasts: Any = None,
    offset: Any = None,
    tol: float | None = None,
) -> LmFit | MlmFit:
    """Fit a linear model by least squares, as R's ``lm`` does.

    Parameters
    ----------
    formula : str
        In R's syntax.
    data : DataFrame or mapping
    subset, weights, offset : array_like or str, optional
        One value for each row, or an R expression over ``data``. ``subset`` must be logical.
    na_action : {"na.omit", "na.exclude", "na.fail"}
    singular_ok : bool
        Whether a column that depends on earlier ones gets NaN rather than an error.
    contrasts : dict, optional
        By factor, such as ``{"dose": "contr.sum"}``.
    tol : float, optional
        A column is aliased if earlier ones explain all but this part of it. The default is 1e-7.

    Returns
    -------
    LmFit
        Or an `MlmFit`, if the response has several columns.

    Examples
    --------
    >>> fit = lm("y ~ x", data={"x": [1, 2, 3, 4], "y": [3.1, 4.9, 7.2, 8.8]})
    >>> fit.coef().round(2).to_dict()
    {'(Intercept)': 1.15, 'x': 1.94}
    """
    arguments = dict(locals())
    rows, frame = regression_data(
        formula, data, subset=subset, weights=weights, offset=offset, na_action=na_action, contrasts=contrasts
    )
    response = numeric_response(frame)
    first, *others = [response] if response.ndim == 1 else response.T
    problem = GlmProblem.of(frame.design(), first, GAUSSIAN, rows.weights, rows.offset)
    estimate = fit_least_squares(problem, TOLERANCE if tol is None else check_number(tol, "tol", 0, 1))
    check_rank(frame, estimate, singular_ok)
    call, blueprint = Call.of(lm, arguments, rows), FormulaBlueprint(frame.encoding)
    training = FittedRows(frame, estimate)
    fit = LmFit(call, blueprint, training, LinearModel.of(estimate), gaussian(), rows.weights is not None)
    if not others:
        return fit
    fits = (fit, *(fit._with_estimate(frame, fit_response(estimate, y)) for y in others))
    return MlmFit(call, blueprint, training, frame.response_columns, fits)
