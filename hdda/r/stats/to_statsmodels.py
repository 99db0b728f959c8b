"""Hand a fit to statsmodels, for robust errors, margins and the rest."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask
from hdda.r.stats.families import STATSMODELS_FAMILIES, STATSMODELS_LINKS
from hdda.r.stats.regression_fit import AnyFit


def _data(fit: AnyFit) -> tuple[pd.Series, pd.DataFrame, Mask]:
    """The response and the model matrix, and which rows they keep."""
    weighted, kept = fit._kept.diagnostics.prior_weights > 0, fit._linear.factorization.kept
    matrix = fit._kept.design.take_rows(weighted).dense()[:, kept]
    y = fit.y[weighted].rename(fit._kept.frame.response_name)
    return y, pd.DataFrame(matrix, y.index, fit._names[kept], copy=False), weighted


def linear_results(fit: AnyFit, cov_type: str, cov_kwds: Any) -> Any:
    """Fit statsmodels' OLS or WLS, to the response less any offset."""
    from statsmodels.regression.linear_model import OLS, WLS

    y, x, weighted = _data(fit)
    y = y if fit._kept.frame.offset is None else y - fit._kept.frame.offset[weighted]
    model = (
        OLS(y, x)
        if fit._kept.frame.weights is None
        else WLS(y, x, weights=fit._kept.diagnostics.prior_weights[weighted])
    )
    return model.fit(cov_type=cov_type, cov_kwds=cov_kwds)


def glm_results(fit: AnyFit, cov_type: str, cov_kwds: Any) -> Any:
    """Fit statsmodels' GLM, starting from our estimate."""
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    y, x, weighted = _data(fit)
    link = getattr(families.links, STATSMODELS_LINKS[fit.family.link])()
    family = getattr(families, STATSMODELS_FAMILIES[fit.family._core.distribution])
    response: Any = y
    weights = fit._kept.diagnostics.prior_weights[weighted]
    if fit._kept.estimate.problem.trials is not None:
        trials = fit._kept.estimate.problem.trials[weighted]
        counts = np.column_stack([trials * y, trials * (1 - y)])
        response, weights = pd.DataFrame(counts, y.index, ["successes", "failures"]), weights / trials
    offset = None if fit._kept.frame.offset is None else fit._kept.frame.offset[weighted]
    shape = {} if fit.family._theta is None else {"alpha": 1 / fit.family._theta}
    model = GLM(response, x, family(link, check_link=False, **shape), offset=offset, var_weights=weights)
    return model.fit(
        start_params=fit.coef(complete=False).to_numpy(),
        scale=None if fit.family._has_likelihood and not shape else fit._dispersion,
        cov_type=cov_type,
        cov_kwds=cov_kwds,
    )
