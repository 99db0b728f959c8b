"""sandwich's ``vcovHC``."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from hdda.conditions import quoted, warn
from hdda.frames.tables import check_same_index
from hdda.inputs.arguments import check_flag, match_arg
from hdda.inputs.vectors import read_finite
from hdda.printing.tables import NamedMatrix
from hdda.r.generics import generic_for
from hdda.r.stats.regression_fit import AnyFit, RegressionFit
from hdda.regression.sandwich import sandwich_product, score_residuals, score_variances

_TYPES = ("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5")


@generic_for(RegressionFit)
def vcovHC(x: AnyFit, type: str = "HC3", omega: Any = None, sandwich: bool = True) -> pd.DataFrame:
    """The covariance of the coefficients, robust to errors of unequal variance.

    Parameters
    ----------
    x : a fit from lm, glm or glm_nb
        Its rows of weight zero play no part.
    type : {"HC3", "HC0", "HC", "HC1", "HC2", "HC4", "HC4m", "HC5", "const"}
        HC0, or HC, is White's; HC1 is Stata's ``robust``; the later ones correct for leverage.
        ``"const"`` gives every row's score the same variance.
    omega : vector or callable, optional
        In place of ``type``: each row's variance, or a function of ``(residuals, diaghat, df)`` for it.
    sandwich : bool
        False gives only the meat, the mean of the scores' outer products.

    Returns
    -------
    DataFrame
        Without the aliased coefficients. `coeftest` and `Anova` take it as ``vcov_``.

    Examples
    --------
    >>> from hdda import lm
    >>> vcovHC(lm("y ~ x", {"y": [1, 3, 2, 6, 4], "x": [1, 2, 3, 4, 5]}), type="HC0").round(4)
                (Intercept)       x
    (Intercept)      0.4786 -0.1662
    x               -0.1662  0.0874
    """
    fit, kept = x, x._kept
    kind, whole = match_arg(type, _TYPES, "type"), check_flag(sandwich, "sandwich")
    used = kept.diagnostics.prior_weights > 0
    residuals, leverages = score_residuals(kept.estimate)[used], kept.diagnostics.leverages[used]
    # The scores are divided by an estimate of the dispersion, which shows only in omega and in the meat.
    dispersion = 1.0
    if fit._is_glm and fit.family.family not in ("binomial", "poisson") and fit.family._theta is None:
        dispersion = float(residuals @ residuals / kept.estimate.working_weights.sum()) or 1.0
    variances = np.zeros(len(used))
    if omega is None:
        variances[used] = score_variances(kind, residuals / dispersion, leverages, fit.rank)
        if kind != "const" and (leverages == 1).any():
            rows = quoted(kept.frame.index[used][leverages == 1])
            outcome = "undefined" if np.isnan(variances).any() else "singular"
            warn(f"the {kind} covariance is {outcome}, because the hat values of rows {rows} are 1")
    else:
        given = omega(residuals / dispersion, leverages, fit.df_residual) if callable(omega) else omega
        check_same_index(kept.frame.index[used], given, "the fit's rows", "omega")
        values = read_finite(np.atleast_1d(given), "omega")
        if len(values) not in (1, len(residuals)) or (values < 0).any():
            raise ValueError(f"omega must hold a variance, not negative, for each of {len(residuals)} rows")
        variances[used] = values
    factorization = fit._linear.factorization
    matrix = sandwich_product(factorization, kept.design, variances, whole)
    matrix *= dispersion**2 if whole else 1 / len(residuals)
    names = fit._names[factorization.kept]
    return NamedMatrix(matrix, names, names.view())
