"""lmtest's ``coeftest``."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda.inputs.arguments import check_flag, check_number, refuse_arguments
from hdda.printing.coefficients import format_coefficients
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.stats import intervals
from hdda.r.stats.coefficient_sets import SHORTENED, either_vcov, flat_coefficients, read_covariance
from hdda.r.stats.glm_fit import GlmFit
from hdda.r.stats.mlm import MlmFit
from hdda.r.stats.term_fit import FormulaFit


class CoefTest(NamedMatrix):
    """The table of `coeftest`. What is selected or computed from it is a plain matrix.

    Attributes
    ----------
    df_residual : float
        The tests' degrees of freedom; infinite for z tests.
    """

    _metadata = ["df_residual", "_fit", "_saved"]  # noqa: RUF012 (pandas' hook for a subclass's fields)
    df_residual: float = math.inf
    _fit: Any = None
    _saved = False

    def _fits_layout(self) -> bool:
        return self.shape[1] == 4 and super()._fits_layout()

    def _layout(self) -> str:
        table = format_coefficients(self.to_numpy(), self.index, list(self.columns))
        return f"\n{'z' if math.isinf(self.df_residual) else 't'} test of coefficients:\n\n{table}\n"

    def coef(self) -> pd.Series:
        """The estimates."""
        return NamedVector(self["Estimate"].to_numpy(), self.index, copy=True)

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals from this table's standard errors, for the coefficients named in ``parm``."""
        estimates, errors = self.to_numpy()[:, :2].T
        quantile = partial(special.stdtrit, self.df_residual)
        return intervals.wald(estimates, errors, self.index, parm, level, quantile)

    def nobs(self) -> Any:
        """The fit's number of observations."""
        return self._fit.nobs()

    def logLik(self) -> Any:
        """The fit's log-likelihood."""
        return self._fit.logLik()


def coeftest(
    x: Any,
    vcov_: Any = None,
    df: float | None = None,
    *,
    save: bool = False,
    vcov: Any = None,
    **options: Any,
) -> CoefTest:
    """Test each coefficient by Wald's statistic, with any covariance.

    Parameters
    ----------
    x : a fit from lm, glm, glm_nb, polr, multinom or logistf
    vcov_, vcov : matrix or callable, optional
        The covariance, or a function of the fit that gives it, such as `vcovHC`. By default the fit's own.
        A labelled matrix is matched by name, and the coefficients that it lacks are left out.
    df : float, optional
        The degrees of freedom of t tests; 0 or infinity gives z tests. By default ``lm`` and ``polr`` use
        their residual degrees of freedom, and the others get z tests.
    save : bool
        Let `glance` of the result give all the fit's measures.
    **options
        Passed to a function ``vcov_``.

    Returns
    -------
    DataFrame
        It prints as in R, and `confint` and `tidy` use its standard errors.

    Examples
    --------
    >>> from hdda import lm, vcovHC
    >>> fit = lm("y ~ x", {"y": [1, 3, 2, 6, 4], "x": [1, 2, 3, 4, 5]})
    >>> coeftest(fit, vcovHC, type="HC0")["Std. Error"].round(3).to_dict()
    {'(Intercept)': 0.692, 'x': 0.296}
    """
    vcov_ = either_vcov(vcov_, vcov)
    if not callable(vcov_):
        refuse_arguments("coeftest", options, SHORTENED)
    if not isinstance(x, FormulaFit | MlmFit) or not hasattr(x, "vcov"):
        raise TypeError(f"coeftest() takes a regression with a covariance, not {type(x).__name__}")
    if df is None:
        degrees = math.inf if isinstance(x, GlmFit) else getattr(x, "df_residual", math.inf)
    else:
        degrees = check_number(df, "df", 0)
    degrees = degrees if degrees > 0 else math.inf
    estimates = flat_coefficients(x)
    covered, covariance = read_covariance(x, vcov_, estimates, **options)
    if (covariance.diagonal() < 0).any():
        raise ValueError("vcov_ has a negative variance")
    values, errors = estimates.to_numpy()[covered], np.sqrt(covariance.diagonal())
    with np.errstate(all="ignore"):
        ratios = values / errors
    letter = "z" if math.isinf(degrees) else "t"
    table = CoefTest(
        np.column_stack([values, errors, ratios, 2 * special.stdtr(degrees, -np.abs(ratios))]),
        estimates.index[covered],
        ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"],
    )
    table.df_residual, table._fit, table._saved = degrees, x, check_flag(save, "save")
    return table
