"""How much each row sways an ``lm`` or ``glm`` (Cook and Weisberg 1982; Williams 1987)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.inputs.arguments import check_count
from hdda.regression.irls import GlmEstimate
from hdda.regression.least_squares import LeastSquaresEstimate

if TYPE_CHECKING:
    from hdda.r.stats.regression_fit import AnyFit

# A leverage this near 1 is 1: the row has a coefficient to itself.
_ROUNDING = 1e-11


def leverages(estimate: GlmEstimate | LeastSquaresEstimate) -> Vector:
    """``h_i = w_i x_i'(X'WX)^-1 x_i``."""
    factors = estimate.factorization.variance_factors(estimate.problem.columns.design)
    hat = estimate.working_weights * factors
    return np.where(hat > 1 - _ROUNDING, 1.0, hat)


def label(fit: AnyFit, values: Vector) -> pd.Series:
    """Index the values by row, leaving out the rows of weight zero."""
    labelled = fit.padded(values)
    return labelled if fit.prior.all() else labelled[fit.frame.pad(fit.prior)[0] != 0]


def _freedom(fit: AnyFit) -> Vector:
    """``1 - h``, or NaN where the fit must pass through the row."""
    return np.where(fit.leverages < 1, 1 - fit.leverages, np.nan)


def standardised(fit: AnyFit, type: str) -> Vector:
    """``r_i / sqrt(dispersion (1 - h_i))``."""
    with np.errstate(all="ignore"):
        return fit.residual_values(type) / np.sqrt(fit.dispersion * _freedom(fit))


def predictive(fit: AnyFit) -> Vector:
    """``r_i / (1 - h_i)``: the error in predicting a row from the others."""
    return fit.residual_values("pearson") / _freedom(fit)


def cooks_distances(fit: AnyFit) -> Vector:
    """``(r_i / (1 - h_i))^2 h_i / (dispersion rank)``, for the Pearson residuals r."""
    with np.errstate(all="ignore"):
        return predictive(fit) ** 2 * fit.leverages / (fit.dispersion * fit.rank)


def studentised(fit: AnyFit) -> Vector:
    """The signed root of the deviance that a row adds, over the scale estimated without it."""
    deviance, pearson = fit.residual_values("deviance"), fit.residual_values("pearson")
    freedom = _freedom(fit)
    roots: Vector = np.copysign(np.sqrt(deviance**2 + fit.leverages * pearson**2 / freedom), deviance)
    if not fit.family.estimates_dispersion:
        return roots
    with np.errstate(all="ignore"):
        others = np.sum(deviance**2) - deviance**2 / freedom
        return roots / np.sqrt(others / (fit.df_residual - 1 or np.nan))


def plot_diagnostics(fit: AnyFit, which: Any, id_n: int, ax: Any) -> Any:
    """Draw R's diagnostic plots of the rows with a positive weight."""
    from hdda.plots.diagnostics import Diagnostics, plot_diagnostics

    numbers = [check_count(number, "which", 1, 5) for number in np.ravel(which)]
    if not numbers:
        raise ValueError("which must name at least one plot")
    live = fit.prior > 0
    generalised = isinstance(fit.estimate, GlmEstimate)
    diagnostics = Diagnostics(
        labels=fit.frame.index[live],
        predicted=fit.estimate.linear_predictor[live],
        residuals=fit.residual_values("pearson" if generalised else "response")[live],
        pearson=standardised(fit, "pearson")[live],
        deviance=standardised(fit, "deviance")[live],
        leverage=fit.leverages[live],
        cook=cooks_distances(fit)[live],
        rank=fit.rank,
        generalised=generalised,
        n_labelled=check_count(id_n, "id_n", 0),
    )
    axes = plot_diagnostics(diagnostics, numbers, ax)
    return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)
