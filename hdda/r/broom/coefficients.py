"""`tidy` of regressions: a row for each coefficient."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Matrix
from hdda.inputs.arguments import check_flag, check_number
from hdda.printing.tibbles import Tibble, shown_as
from hdda.r.car.estimates import TermEstimates
from hdda.r.car.submodels import Submodels
from hdda.r.glmnet.fit import GlmnetFit
from hdda.r.lmtest.coeftest import CoefTest, coeftest
from hdda.r.logistf.fit import LogistfFit
from hdda.r.mass.polr_fit import PolrFit
from hdda.r.nnet.fit import Multinom
from hdda.r.stats.coefficient_sets import TermColumns
from hdda.r.stats.mlm import MlmFit
from hdda.r.stats.regression_fit import AnyFit
from hdda.r.stats.summaries import Summary

_TEST_COLUMNS = ("estimate", "std.error", "statistic", "p.value")


def limit_columns(conf_int: bool, conf_level: float, limits: Callable[[float], Any]) -> dict[str, Any]:
    """The columns of an interval, if one is wanted. ``limits`` gives a row for each estimate, at a level."""
    level = check_number(conf_level, "conf_level", 0, 1, strict=True)
    if not check_flag(conf_int, "conf_int"):
        return {}
    low, high = np.asarray(limits(level), dtype=float).reshape(-1, 2).T
    return {"conf.low": low, "conf.high": high}


def exponentiated(columns: dict[str, Any], wanted: bool, estimate: str = "estimate") -> dict[str, Any]:
    """If wanted, take the exponential of the estimates and their limits, but not of their errors."""
    names = (estimate, "conf.low", "conf.high") if check_flag(wanted, "exponentiate") else ()
    with np.errstate(over="ignore"):
        return {name: np.exp(values) if name in names else values for name, values in columns.items()}


def _columns(terms: Any, table: Matrix) -> dict[str, Any]:
    return {"term": list(terms), **dict(zip(_TEST_COLUMNS, table.T, strict=False))}


def tidy_regression(x: AnyFit, conf_int: bool, conf_level: float, exponentiate: bool) -> pd.DataFrame:
    """Of lm, glm and glm_nb, with NaN for the aliased coefficients."""
    tests = Summary(x, x._dispersion, _known_dispersion=not x._estimates_dispersion, _with_correlation=False)
    fit: Any = x
    columns = _columns(x._names, tests._table)
    columns |= limit_columns(conf_int, conf_level, lambda level: fit.confint(level=level))
    return Tibble(exponentiated(columns, exponentiate))


def tidy_responses(x: MlmFit, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    """Of lm with several responses."""
    tables = [tidy_summary(fit.summary(), conf_int, conf_level) for fit in x._fits]
    table = pd.concat(tables, ignore_index=True)
    table.insert(0, "response", np.repeat(x._responses, x.rank))
    return Tibble(table)


def tidy_summary(x: Summary, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    """Of a summary, which lacks the aliased coefficients. Its limits are Wald's."""
    df = np.inf if x._known_dispersion else x._fit.df_residual
    table = CoefTest(x.coefficients)
    table.df_residual = df
    return tidy_coeftest(table, conf_int, conf_level)


def tidy_coeftest(
    x: CoefTest, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """Of `coeftest`, with the limits that its errors give."""
    columns = _columns(x.index, x.to_numpy())
    columns |= limit_columns(conf_int, conf_level, lambda level: x.confint(level=level))
    return Tibble(exponentiated(columns, exponentiate))


def tidy_multinom(
    x: Multinom, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    """Of multinom, class by class, with Wald's limits."""
    tests, classes = coeftest(x), x.lev[1:]
    if len(classes) == 1 and str(x.lev[0]) != "1":
        classes = ["1"]  # R's name for the second of two classes, unless it is the name of the first
    columns = {"y.level": [level for level in classes for _ in x.coefnames]}
    columns |= _columns(x.coefnames * len(classes), tests.to_numpy())
    columns |= limit_columns(conf_int, conf_level, lambda level: tests.confint(level=level))
    return Tibble(exponentiated(columns, exponentiate))


def tidy_logistf(
    x: LogistfFit, conf_int: bool = False, conf_level: float | None = None, exponentiate: bool = False
) -> pd.DataFrame:
    """Of logistf, with its own chi-squared tests and limits; by default at its own level."""
    table = np.column_stack([x.coefficients, x._standard_errors, x._chi_squares, x.prob])
    level = x.conflev if conf_level is None else conf_level
    columns = _columns(x._names, table) | limit_columns(conf_int, level, lambda level: x.confint(level=level))
    return Tibble(exponentiated(columns, exponentiate))


def tidy_polr(
    x: PolrFit,
    conf_int: bool = False,
    conf_level: float = 0.95,
    exponentiate: bool = False,
    p_values: bool = False,
) -> pd.DataFrame:
    """Of polr. The thresholds come last, and have neither limits nor p-values."""
    columns, n_slopes = _columns(x._names, x.summary().coefficients.to_numpy()), x._rule.n_slopes
    blank = np.full((x.edf - n_slopes, 2), np.nan)
    columns |= limit_columns(conf_int, conf_level, lambda level: np.vstack([x.confint(level=level), blank]))
    if check_flag(p_values, "p_values"):
        columns["p.value"] = np.full(x.edf, np.nan)
        terms = TermColumns.of(x._blueprint)
        submodels, estimates = Submodels(x, terms), TermEstimates.of(x, terms)
        for term in range(len(terms.labels)):
            rows = estimates.of_terms([term])
            if len(rows) == 1 and not terms.containing(term):
                df, deviance = submodels.change(term, [])
                columns["p.value"][rows] = special.chdtrc(df, deviance) if df else np.nan
    columns["coef.type"] = ["coefficient"] * n_slopes + ["scale"] * len(blank)
    return Tibble(exponentiated(columns, exponentiate))


def tidy_glmnet(x: GlmnetFit, return_zeros: bool = False) -> pd.DataFrame:
    """Of a path, term by term. Only with ``return_zeros`` does it touch the features that are never used."""
    parts, with_zeros = [], check_flag(return_zeros, "return_zeros")
    for response, each in enumerate(x._path.solutions.responses):
        values, terms = np.vstack([each.intercepts, each.coefficients]), np.append(0, each.features + 1)
        if with_zeros:
            used, values = values, np.zeros((len(x._terms), values.shape[1]))
            values[terms], terms = used, np.arange(len(values))
        order = np.argsort(terms)
        values, terms = values[order], terms[order]
        rows, steps = np.nonzero((values != 0) | with_zeros)
        parts.append((np.full(len(rows), response), terms[rows], steps, values[rows, steps]))
    responses, terms, steps, estimates = map(np.concatenate, zip(*parts, strict=True))
    columns = {} if x._responses is None else {"class": x._responses[responses]}
    columns |= {"term": x._terms[terms], "step": steps + 1, "estimate": estimates}
    columns |= {"lambda": x.lambda_[steps], "dev.ratio": x.dev_ratio[steps]}
    return shown_as(Tibble(columns), "dbl", "step")
