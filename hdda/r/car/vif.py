"""car's ``vif``."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from hdda._core.threads import single_blas_thread
from hdda.conditions import warn
from hdda.inputs.arguments import match_arg
from hdda.printing.tables import NamedMatrix, NamedVector, PrintedFrame
from hdda.r.car.estimates import INTERCEPT, TermEstimates, is_aliased
from hdda.r.logistf.fit import LogistfFit
from hdda.r.mass.polr_fit import PolrFit
from hdda.r.stats.coefficient_sets import TermColumns
from hdda.r.stats.lm_fit import LmFit
from hdda.r.stats.term_fit import LikelihoodFit
from hdda.regression.hypotheses import inflation_factors

_NONE = "--  "


@single_blas_thread()
def vif(mod: Any, type: str = "terms") -> pd.Series | pd.DataFrame:
    """How many times collinearity inflates the variance of each term's coefficients.

    Parameters
    ----------
    mod : a fit from lm, glm, glm_nb, polr, multinom or logistf
        It needs two terms or more, and no aliased column.
    type : {"terms", "predictor"}
        For an unweighted ``lm``, ``"predictor"`` takes each variable with all that it interacts with.

    Returns
    -------
    Series or DataFrame
        A Series while each term has one coefficient. Otherwise the generalised factors, with ``Df`` and
        ``GVIF^(1/(2*Df))``, which compares with the root of an ordinary factor.

    Examples
    --------
    >>> from hdda import lm
    >>> fit = lm("y ~ x + z", {"y": [1, 3, 2, 6, 4], "x": [1, 2, 3, 4, 5], "z": [1, 3, 2, 5, 4]})
    >>> vif(fit).round(2).to_dict()
    {'x': 2.78, 'z': 2.78}
    """
    if not isinstance(mod, LikelihoodFit | LogistfFit):
        raise TypeError(f"vif() takes a regression with one response, not {mod.__class__.__name__}")
    by_predictor = match_arg(type, ("terms", "predictor"), "type") == "predictor"
    if by_predictor and (not isinstance(mod, LmFit) or mod._weighted):
        warn("type='predictor' is only for unweighted linear models, so type='terms' is used")
        by_predictor = False
    terms = TermColumns.of(mod._blueprint)
    if is_aliased(mod):
        raise ValueError("there are aliased coefficients in the model, so some factors are infinite")
    if len(terms.labels) < 2:
        raise ValueError("model contains fewer than 2 terms")
    if not mod._blueprint.intercept and not isinstance(mod, PolrFit):
        warn("No intercept: vifs may not be sensible.")
    estimates = TermEstimates.of(mod, terms)
    slopes = estimates.assign != INTERCEPT
    labels, members = list(terms.labels), [[j] for j in range(len(terms.labels))]
    if by_predictor:
        labels = [mod._terms.texts[i] for i in mod._terms.predictors]
        members, notes = _predictor_groups(labels, terms)
    groups = [np.flatnonzero(np.isin(estimates.assign[slopes], each)) for each in members]
    factors, df = inflation_factors(estimates.root[slopes], groups), np.array(list(map(len, groups)))
    if (df == 1).all():
        return NamedVector(factors, labels)
    columns = {"GVIF": factors, "Df": df.astype(float), "GVIF^(1/(2*Df))": factors ** (1 / (2 * df))}
    return PrintedFrame(columns | notes, labels) if by_predictor else NamedMatrix(columns, labels)


def _predictor_groups(names: list[str], terms: TermColumns) -> tuple[list[list[int]], dict[str, Any]]:
    """For each variable, the terms made of it and those that it interacts with; and the table's notes."""
    members, partners, others = [], [], []
    for name in names:
        related = frozenset().union(*(key for key in terms.keys if name in key))
        members.append([j for j, key in enumerate(terms.keys) if key <= related])
        partners.append(", ".join(each for each in names if each in related and each != name) or _NONE)
        others.append(", ".join(each for each in names if each not in related) or _NONE)
    return members, {"Interacts With": partners, "Other Predictors": others}
