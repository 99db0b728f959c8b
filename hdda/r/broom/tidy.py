"""broom's ``tidy``."""

from __future__ import annotations

import inspect
from collections.abc import Callable

import pandas as pd

from hdda.r.boot.boot import Boot
from hdda.r.broom import coefficients, results
from hdda.r.broom.dispatch import register
from hdda.r.caret.confusion import ConfusionMatrix
from hdda.r.generics import generic_for
from hdda.r.glmnet.cv import CvGlmnet
from hdda.r.glmnet.fit import GlmnetFit
from hdda.r.htest import HTest
from hdda.r.leaps.fit import Subsets
from hdda.r.lmtest.coeftest import CoefTest
from hdda.r.logistf.fit import LogistfFit
from hdda.r.mass.polr_fit import PolrFit
from hdda.r.nnet.fit import Multinom
from hdda.r.proc.results import Roc
from hdda.r.stats.anova_table import AnovaTable
from hdda.r.stats.mlm import MlmFit
from hdda.r.stats.prcomp import PrincipalComponentsFit
from hdda.r.stats.regression_fit import AnyFit, RegressionFit
from hdda.r.stats.summaries import Summary


@generic_for(RegressionFit)
def tidy(
    x: AnyFit, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """A result's components as a table, with broom's columns: for a regression, a row for each coefficient.

    Parameters
    ----------
    x : result
        From lm, glm, glm_nb, multinom, polr, logistf, coeftest, summary of a regression, glmnet,
        cv_glmnet, anova, Anova, drop1, add1, lrtest, confusionMatrix, roc, boot, prcomp, regsubsets,
        or a test.
    conf_int : bool
        Add ``conf.low`` and ``conf.high``, the limits of `confint` or `boot_ci`.
    conf_level : float
    exponentiate : bool
        Give the estimates and their limits as odds or rate ratios. ``std.error`` is left as it is.

    Returns
    -------
    DataFrame

    Notes
    -----
    Some results take other arguments:

    - ``polr``: ``p_values=True`` tests each term of one column by its likelihood ratio.
    - ``glmnet``: ``return_zeros=True`` keeps the coefficients that are zero.
    - ``confusionMatrix``: ``by_class=False`` gives only the overall measures.
    - ``boot``: ``conf_method`` is ``"perc"``, ``"bca"``, ``"basic"`` or ``"norm"``.
    - ``prcomp``: ``matrix`` is ``"scores"`` (the default), ``"loadings"`` or ``"eigenvalues"``.

    Examples
    --------
    >>> from hdda import glm
    >>> fit = glm("y ~ x", "binomial", {"y": [0, 0, 1, 0, 1, 1, 0, 1], "x": [0, 0, 0, 0, 1, 1, 1, 1]})
    >>> tidy(fit, exponentiate=True)
    # A tibble: 2 × 5
      term        estimate std.error statistic p.value
      <chr>          <dbl>     <dbl>     <dbl>   <dbl>
    1 (Intercept)    0.333      1.15    -0.951   0.341
    2 x              9.00       1.63     1.35    0.178
    """
    return coefficients.tidy_regression(x, conf_int, conf_level, exponentiate)


_METHODS: dict[type, Callable[..., pd.DataFrame]] = {
    RegressionFit: inspect.unwrap(tidy),
    MlmFit: coefficients.tidy_responses,
    Summary: coefficients.tidy_summary,
    CoefTest: coefficients.tidy_coeftest,
    Multinom: coefficients.tidy_multinom,
    LogistfFit: coefficients.tidy_logistf,
    PolrFit: coefficients.tidy_polr,
    GlmnetFit: coefficients.tidy_glmnet,
    CvGlmnet: results.tidy_cv_glmnet,
    AnovaTable: results.tidy_anova,
    HTest: results.tidy_test,
    ConfusionMatrix: results.tidy_confusion,
    Roc: results.tidy_roc,
    Boot: results.tidy_boot,
    PrincipalComponentsFit: results.tidy_components,
    Subsets: results.tidy_subsets,
}
register(tidy, _METHODS)
