"""Hand a fit to statsmodels, for robust errors, margins and the rest."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Mask
from hdda.r.stats.families import STATSMODELS_FAMILIES, STATSMODELS_LINKS

if TYPE_CHECKING:
    from hdda.r.stats.glm_fit import GlmFit
    from hdda.r.stats.lm import LmFit
    from hdda.r.stats.regression_fit import AnyFit


def _data(fit: AnyFit) -> tuple[pd.Series, pd.DataFrame, Mask]:
    """The response and the model matrix, and which rows they keep."""
    live, kept = fit.prior > 0, fit.estimate.factorization.kept
    matrix = fit.estimate.problem.columns.design.take_rows(live).dense()[:, kept]
    y = fit.y[live].rename(fit.frame.response_name)
    return y, pd.DataFrame(matrix, y.index, fit.names[kept], copy=False), live


def linear_results(fit: LmFit, cov_type: str, cov_kwds: Any) -> Any:
    """Fit statsmodels' OLS or WLS, to the response less any offset."""
    from statsmodels.regression.linear_model import OLS, WLS

    y, x, live = _data(fit)
    y = y if fit.frame.offset is None else y - fit.frame.offset[live]
    model = OLS(y, x) if fit.frame.weights is None else WLS(y, x, weights=fit.prior[live])
    return model.fit(cov_type=cov_type, cov_kwds=cov_kwds)


def glm_results(fit: GlmFit, cov_type: str, cov_kwds: Any) -> Any:
    """Fit statsmodels' GLM, starting from our estimate."""
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    y, x, live = _data(fit)
    link = getattr(families.links, STATSMODELS_LINKS[fit.family.link])()
    family = getattr(families, STATSMODELS_FAMILIES[fit.family.core.distribution])
    response: Any = y
    weights = fit.prior[live]
    if fit.estimate.problem.trials is not None:
        trials = fit.estimate.problem.trials[live]
        counts = np.column_stack([trials * y, trials * (1 - y)])
        response, weights = pd.DataFrame(counts, y.index, ["successes", "failures"]), weights / trials
    offset = None if fit.frame.offset is None else fit.frame.offset[live]
    model = GLM(response, x, family(link, check_link=False), offset=offset, var_weights=weights)
    return model.fit(
        start_params=fit.coef(complete=False).to_numpy(),
        scale=None if fit.family.has_likelihood else fit.dispersion,
        cov_type=cov_type,
        cov_kwds=cov_kwds,
    )
