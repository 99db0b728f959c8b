"""R's ``glmnet``."""

import inspect
from collections.abc import Mapping
from typing import Any

from hdda.inputs.arguments import check_flag, match_arg
from hdda.model import Call
from hdda.r.glmnet.fit import GlmnetFit
from hdda.r.glmnet.options import read_options
from hdda.r.glmnet.sample import Sample, read_family, read_sample
from hdda.regression.lasso.fit import fit_path
from hdda.regression.lasso.problem import PathOptions

_IN_CONTROL = ("thresh", "dfmax", "pmax", "maxit")
_WITH_ROWS = ("data", "weights", "offset", "subset", "na_action")
_TUNING = (
    "alpha",
    "nlambda",
    "lambda_min_ratio",
    "lambda_",
    "standardize",
    "exclude",
    "penalty_factor",
    "lower_limits",
    "upper_limits",
    "type_gaussian",
    "type_multinomial",
)


def glmnet(
    x: Any,
    y: Any = None,
    family: str = "gaussian",
    weights: Any = None,
    offset: Any = None,
    alpha: float = 1,
    nlambda: int = 100,
    lambda_min_ratio: float | None = None,
    lambda_: Any = None,
    standardize: bool = True,
    intercept: bool = True,
    thresh: float | None = None,
    dfmax: int | None = None,
    pmax: int | None = None,
    exclude: Any = None,
    penalty_factor: Any = None,
    lower_limits: Any = None,
    upper_limits: Any = None,
    maxit: int | None = None,
    type_gaussian: str | None = None,
    type_logistic: str = "Newton",
    *,
    type_multinomial: str = "ungrouped",
    relax: bool = False,
    trace_it: int = 0,
    control: Mapping[str, Any] | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> GlmnetFit:
    """Fit the lasso, ridge regression or the elastic net for a decreasing sequence of penalties.

    Parameters
    ----------
    x : DataFrame, array, SciPy sparse matrix or str
        The features, or a formula, whose model matrix is used. A sparse matrix is never made dense.
    y : vector, a column of counts for each class, or DataFrame
        The response, or a formula's table. The binomial family models the odds of the second class.
    family : {"gaussian", "binomial", "poisson", "multinomial"}
    weights, offset : vector, or with a formula an expression over its table, optional
        A multinomial offset has a column for each class.
    alpha : float
        1 for the lasso, 0 for ridge regression.
    nlambda : int
        The most penalties on the path, which ends early once the fit stops improving.
    lambda_min_ratio : float, optional
        The last penalty over the first: 0.01 with fewer samples than features, otherwise 0.0001.
    lambda_ : sequence of float, optional
        Penalties of your own.
    standardize : bool
        Penalise the coefficients of standardised features. Those returned are in the data's units.
    intercept : bool
    thresh, dfmax, pmax, maxit : optional
        The same as those keys of ``control``.
    exclude : names, positions from 0, or a mask, optional
        Columns to leave out.
    penalty_factor, lower_limits, upper_limits : float, one for each column, or dict by name, optional
        Multipliers of the penalty, and limits on the coefficients.
    type_gaussian, type_logistic : str
        R's choices of algorithm. They have the same optimum, and hdda finds it in its own way.
    type_multinomial : {"ungrouped", "grouped"}
        Grouped, a feature is in the model for all the classes or for none.
    relax, trace_it
        Only False and 0 are supported.
    control : dict, optional
        ``thresh`` (the tolerance), ``maxit``, ``dfmax`` and ``pmax`` (the most features in a fit, and in all
        fits together), and ``fdev``, ``devmax`` and ``mnlam`` (when the path ends).
    data, subset, na_action
        A formula's table, the rows to use, and what to do with incomplete ones.

    Returns
    -------
    GlmnetFit

    Examples
    --------
    >>> from hdda import coef, datasets
    >>> x, y = datasets.singh2002()
    >>> fit = glmnet(x, y, family="binomial", nlambda=3)
    >>> fit.df.tolist()
    [0, 61, 72]
    >>> coef(fit, s=0.1).shape
    (6034,)
    """
    arguments = dict(locals())
    sample, options = read_call(arguments)
    path = fit_path(sample.problem(), sample.family, options)
    return GlmnetFit._of(Call.of(glmnet, arguments, sample.data), sample, options, path)


DEFAULTS = {name: each.default for name, each in inspect.signature(glmnet).parameters.items()}


def read_call(arguments: Mapping[str, Any]) -> tuple[Sample, PathOptions]:
    """Check a value for each argument of `glmnet`."""
    sample = read_rows(arguments)
    return sample, read_tuning(arguments, sample)


def read_rows(arguments: Mapping[str, Any]) -> Sample:
    """The part of `read_call` that does not depend on the penalty."""
    for name in ("relax", "trace_it"):
        if check_flag(arguments[name], name):
            raise ValueError(f"{name} is not supported")
    match_arg(arguments["type_logistic"], ("Newton", "modified.Newton"), "type_logistic")
    if not isinstance(arguments["control"], Mapping | None):
        raise TypeError("control must be a dict")
    family, intercept = read_family(arguments["family"]), check_flag(arguments["intercept"], "intercept")
    rows = {name: arguments[name] for name in _WITH_ROWS}
    return read_sample(arguments["x"], arguments["y"], family, intercept, **rows)


def read_tuning(arguments: Mapping[str, Any], sample: Sample) -> PathOptions:
    """The penalty and the limits of `read_call`."""
    control = {name: arguments[name] for name in _IN_CONTROL if arguments[name] is not None}
    return read_options(
        sample.data.blueprint,
        sample.family,
        control={**control, **(arguments["control"] or {})},
        **{name: arguments[name] for name in _TUNING},
    )
