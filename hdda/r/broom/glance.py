"""broom's ``glance``."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda.printing.tibbles import Tibble, shown_as
from hdda.r.broom.dispatch import register
from hdda.r.broom.results import tidy_test
from hdda.r.generics import generic_for
from hdda.r.glmnet.cv import CvGlmnet
from hdda.r.glmnet.fit import GlmnetFit
from hdda.r.htest import HTest
from hdda.r.lmtest.coeftest import CoefTest
from hdda.r.mass.polr_fit import PolrFit
from hdda.r.nnet.fit import Multinom
from hdda.r.stats.anova_table import AnovaTable
from hdda.r.stats.glm_fit import GlmFit
from hdda.r.stats.likelihood import information_criterion
from hdda.r.stats.lm_fit import LmFit
from hdda.r.stats.summaries import LmSummary


@generic_for(LmFit)
def glance(x: Any) -> pd.DataFrame:
    """A result's overall measures as a table of one row, with broom's columns.

    Parameters
    ----------
    x : result
        From lm, glm, glm_nb, multinom, polr, glmnet, cv_glmnet, coeftest, summary of lm, anova of several
        lm fits, or a test.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> from hdda import lm
    >>> glance(lm("y ~ x", {"y": [1, 3, 2, 6, 4], "x": [1, 2, 3, 4, 5]}))[["r.squared", "nobs"]].round(3)
       r.squared  nobs
    0      0.547     5
    """
    return Tibble([_variance_explained(x.summary()) | _criteria(x) | _residual(x)])


def _criteria(fit: Any) -> dict[str, Any]:
    aic, bic = information_criterion([fit], 2), information_criterion([fit], None)
    return {"logLik": float(fit.logLik()), "AIC": aic, "BIC": bic}


def _residual(fit: Any) -> dict[str, Any]:
    return {"deviance": fit.deviance(), "df.residual": fit.df_residual, "nobs": fit.nobs()}


def _variance_explained(x: LmSummary) -> dict[str, Any]:
    statistic, df, df_residual = np.full(3, np.nan) if x.fstatistic is None else x.fstatistic
    test = {"statistic": statistic, "p.value": special.fdtrc(df, df_residual, statistic), "df": df}
    return {"r.squared": x.r_squared, "adj.r.squared": x.adj_r_squared, "sigma": x.sigma, **test}


def _glance_summary(x: LmSummary) -> pd.DataFrame:
    return Tibble([_variance_explained(x) | {"df.residual": x._fit.df_residual, "nobs": x._fit.nobs()}])


def _glance_glm(x: GlmFit) -> pd.DataFrame:
    return Tibble([{"null.deviance": x.null_deviance, "df.null": x.df_null} | _criteria(x) | _residual(x)])


def _glance_multinom(x: Multinom) -> pd.DataFrame:
    row = {"edf": x.edf, "deviance": x.deviance(), "AIC": x.AIC(), "nobs": x.nobs()}
    return shown_as(Tibble([row]), "dbl", "edf")


def _glance_polr(x: PolrFit) -> pd.DataFrame:
    return shown_as(Tibble([{"edf": x.edf} | _criteria(x) | _residual(x)]), "dbl", "df.residual", "nobs")


def _glance_glmnet(x: GlmnetFit) -> pd.DataFrame:
    return Tibble([{"nulldev": x.nulldev, "npasses": x.npasses, "nobs": x.nobs}])


def _glance_cv_glmnet(x: CvGlmnet) -> pd.DataFrame:
    return Tibble([{"lambda.min": x.lambda_min, "lambda.1se": x.lambda_1se, "nobs": x.glmnet_fit.nobs}])


def _glance_coeftest(x: CoefTest) -> pd.DataFrame:
    if x._saved:
        return glance(x._fit)
    criteria = (
        _criteria(x._fit) if hasattr(x._fit, "logLik") else dict.fromkeys(["logLik", "AIC", "BIC"], np.nan)
    )
    return Tibble([criteria | {"nobs": x.nobs()}])


def _glance_anova(x: AnovaTable) -> pd.DataFrame:
    """The residuals of each linear model that was tested against another. As in R, other tables have none."""
    if not {"RSS", "Res.Df", "F"} <= set(x.columns):
        return Tibble()
    tested = x[x["F"].notna()]
    return Tibble({"deviance": tested["RSS"].to_numpy(), "df.residual": tested["Res.Df"].to_numpy()})


_METHODS: dict[type, Callable[..., pd.DataFrame]] = {
    LmFit: inspect.unwrap(glance),
    LmSummary: _glance_summary,
    GlmFit: _glance_glm,
    Multinom: _glance_multinom,
    PolrFit: _glance_polr,
    GlmnetFit: _glance_glmnet,
    CvGlmnet: _glance_cv_glmnet,
    CoefTest: _glance_coeftest,
    AnovaTable: _glance_anova,
    HTest: tidy_test,
}
register(glance, _METHODS)
