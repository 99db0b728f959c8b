"""nnet's ``multinom``."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Vector
from hdda.conditions import warn
from hdda.inputs.arguments import check_count, check_flag, check_number
from hdda.inputs.labels import Labels
from hdda.inputs.model_data import ModelData, Takes, model_data
from hdda.model import Call
from hdda.r.nnet.fit import Multinom, MultinomRows
from hdda.r.stats.term_fit import warn_of_separation
from hdda.regression.multinomial import fit_multinomial

_TAKES = Takes(offset=True, no_features=True, unused_levels=True)


def multinom(
    formula: Any,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    contrasts: Any = None,
    Hess: bool = False,
    *,
    model: bool = False,
    decay: float = 0,
    maxit: int = 100,
    abstol: float = 1e-4,
    reltol: float = 1e-8,
    MaxNWts: int | None = None,
    trace: bool = False,
) -> Multinom:
    """Fit a multinomial logistic regression, by Newton's method and to convergence.

    Parameters
    ----------
    formula : str, DataFrame or array
        A formula whose response is the classes, or a ``cbind`` of their counts; or the features.
    data : DataFrame or vector
        The formula's table; or the classes.
    weights, subset : vector, or with a formula an expression over its table, optional
    na_action : {"na.omit", "na.exclude", "na.fail"}
    contrasts : dict, optional
    Hess, model : bool
        Have no bearing on the result: the fit always keeps its Hessian and its model frame.
    decay : float
        Adds this multiple of the sum of the squared coefficients to the negative log likelihood.
    maxit : int
        The most Newton steps.
    abstol : float
        A perfect fit stops once the negative log likelihood is this small.
    reltol : float
        The relative change at which to stop, but never more than 1e-10.
    MaxNWts : int, optional
        Refuse more coefficients than this. The limit is 5000 in any case.
    trace : bool
        Print the final value.

    Returns
    -------
    Multinom

    Examples
    --------
    >>> import pandas as pd
    >>> trips = pd.DataFrame({"mode": list("aababcbcca"), "km": [1, 2, 2, 3, 4, 4, 5, 6, 7, 5]})
    >>> multinom("mode ~ km", data=trips).coef().round(3)
       (Intercept)     km
    b       -1.683  0.436
    c       -7.038  1.562
    """
    check_flag(Hess, "Hess")
    check_flag(model, "model")
    given = model_data(
        formula, data, weights=weights, subset=subset, na_action=na_action, contrasts=contrasts, takes=_TAKES
    )
    observed, totals, labels = _read_response(given)
    x = np.column_stack([np.ones(len(given.x)), given.x]) if given.blueprint.intercept else given.x
    _check_size(x.shape[1], labels.n_classes, given.offset, MaxNWts)
    estimate = fit_multinomial(
        x,
        observed,
        totals,
        intercept=given.blueprint.intercept,
        offset=0.0 if given.offset is None else given.offset,
        decay=check_number(decay, "decay", 0, 1e100),
        max_iterations=check_count(maxit, "maxit"),
        relative_tolerance=min(check_number(reltol, "reltol", 0), 1e-10),
        absolute_tolerance=check_number(abstol, "abstol", 0),
    )
    if not estimate.converged:
        warn(f"multinom did not converge in maxit={maxit} iterations")
    elif estimate.separated:
        warn_of_separation(given.response_name)
    if check_flag(trace, "trace"):
        ending = "converged" if estimate.converged else f"stopped after {maxit} iterations"
        print(f"final  value {estimate.objective:f} \n{ending}")
    no_rows = np.empty((0, labels.n_classes))
    return Multinom(
        Call.of(multinom, locals(), given),
        given.blueprint,
        MultinomRows(
            given.row_labels,
            given.frame,
            observed,
            totals,
            estimate.probabilities,
            x if given.frame is None else None,
        ),
        labels.without_rows(),
        replace(estimate, probabilities=no_rows),
        _is_binary=labels.n_classes == 2 and not isinstance(given.response, pd.DataFrame),
    )


def _read_response(given: ModelData) -> tuple[Matrix, Vector, Labels]:
    """Each row's proportions and its whole weight, and the classes."""
    weights = np.ones(len(given.x)) if given.weights is None else given.weights
    if not isinstance(given.response, pd.DataFrame):
        labels = given.labels
        return (labels.codes[:, None] == np.arange(labels.n_classes)).astype(float), weights, labels
    proportions, totals, classes = given.counts()
    if not totals.all():
        raise ValueError(f"some case has no observations in {given.response_name}")
    return proportions, weights * totals, classes


def _check_size(n_columns: int, n_classes: int, offset: Vector | None, most: Any) -> None:
    if not n_columns:
        raise ValueError("the formula has no terms")
    if offset is not None and n_classes > 2:
        raise ValueError("an offset is supported only with two classes")
    if most is not None and n_columns * (n_classes - 1) > check_count(most, "MaxNWts"):
        raise ValueError(f"too many ({n_columns * (n_classes - 1)}) weights for MaxNWts={most}")
