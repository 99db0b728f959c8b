"""R's ``anova`` for the fits of ``lm`` and ``glm``: term by term, or between models."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from hdda._typing import Vector
from hdda.conditions import quoted, warn
from hdda.formulas.wrapping import wrap_formula
from hdda.inputs.arguments import check_number, match_arg
from hdda.r.generics import generic_for
from hdda.r.stats.anova_table import AnovaTable, anova_table, chi_square_tail, f_tail, prepend_nan
from hdda.r.stats.regression_fit import AnyFit, RegressionFit
from hdda.regression.submodels import score_statistic, sequential_sums_of_squares

_TESTS = ("Rao", "LRT", "Chisq", "F", "Cp")


@generic_for(RegressionFit)
def anova(
    object: AnyFit, *others: AnyFit, test: Any = None, dispersion: float | None = None, scale: float = 0
) -> AnovaTable:
    """Analyse the variance or deviance of one fit term by term, or compare fits in the order given.

    Parameters
    ----------
    object, *others : LmFit or GlmFit
        Fits of the same response to the same rows. For other kinds of fit, see ``help(fit.anova)``.
    test : {"F", "Chisq", "LRT", "Rao", "Cp"} or False, optional
        By default F if the dispersion is estimated, and chi-squared if not. False gives no test.
    dispersion : float, optional
        For ``glm``, a known dispersion. By default it is the largest model's.
    scale : float
        The same for several ``lm`` fits; 0 estimates it.

    Returns
    -------
    AnovaTable

    Examples
    --------
    >>> from hdda import lm
    >>> anova(lm("y ~ g", {"y": [1, 3, 6, 8], "g": ["a", "a", "b", "b"]}))
    Analysis of Variance Table
    <BLANKLINE>
    Response: y
              Df Sum Sq Mean Sq F value  Pr(>F)
    g          1     25      25    12.5 0.07152 .
    Residuals  2      4       2
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    """
    fit = object
    is_glm = fit._is_glm
    if scale if is_glm else dispersion is not None:
        raise TypeError("anova() takes dispersion for glm fits, and scale for lm fits")
    known = None if dispersion is None else check_number(dispersion, "dispersion", 0, strict=True)
    known = check_number(scale, "scale", 0) or known
    test = test if test is None or test is False else match_arg(test, _TESTS, "test")
    fits = comparable_fits([fit, *others])
    if len({each.family._theta for each in fits}) > 1:
        raise ValueError("deviances under different values of theta cannot be compared")
    if len(fits) > 1:
        return _between(fits, test, known)
    if fit._is_glm:
        return _deviance_by_term(fit, test, known)
    if known is not None or test not in (None, "F"):
        raise ValueError("test and scale apply when lm fits are compared; one fit gets F tests")
    return _variance_by_term(fit)


def comparable_fits(fits: Sequence[AnyFit]) -> list[AnyFit]:
    """Check that fits are of the same response and rows."""
    first = fits[0]
    for fit in fits:
        if not isinstance(fit, RegressionFit):
            raise TypeError(
                f"anova() compares lm or glm fits, not {type(fit).__name__}; name test= if it is one"
            )
        if fit.family._core.distribution != first.family._core.distribution:
            raise ValueError(f"a {first.family.family} and a {fit.family.family} model cannot be compared")
    kept = [fit for fit in fits if fit._kept.frame.response_name == first._kept.frame.response_name]
    if len(kept) < len(fits):
        names = quoted(fit._kept.frame.response_name for fit in fits if fit not in kept)
        warn(f"models with response {names} removed because response differs from model 1")
    if any(fit._linear.n_rows != first._linear.n_rows for fit in kept):
        raise ValueError("models were not all fitted to the same size of dataset")
    if not all(
        np.array_equal(fit._kept.estimate.problem.y, first._kept.estimate.problem.y) for fit in kept[1:]
    ):
        raise ValueError("models were not all fitted to the same rows: their responses differ")
    return kept


def _variance_by_term(fit: AnyFit) -> AnovaTable:
    encoding, n_groups = fit._encoding, len(fit._terms.labels) + 1
    groups = encoding.assign[fit._linear.factorization.kept]
    by_column = sequential_sums_of_squares(fit._kept.estimate)
    df, squares = (
        np.bincount(groups, minlength=n_groups)[1:].astype(float),
        np.bincount(groups, by_column, n_groups)[1:],
    )
    if fit.deviance() < 1e-10 * squares.sum() or fit.deviance() < 1e-28 * by_column.sum():
        warn("ANOVA F-tests on an essentially perfect fit are unreliable")
    labels = [label for label, count in zip(encoding.terms.labels, df, strict=True) if count]
    squares, df = np.append(squares[df > 0], fit.deviance()), np.append(df[df > 0], float(fit.df_residual))
    with np.errstate(all="ignore"):
        means = np.append(squares[:-1] / df[:-1], fit._dispersion)
        ratios = np.append(means[:-1] / means[-1], np.nan)
    columns = {"Df": df, "Sum Sq": squares, "Mean Sq": means, "F value": ratios}
    columns["Pr(>F)"] = f_tail(ratios, df, fit.df_residual)
    heading = "Analysis of Variance Table\n", f"Response: {fit._kept.frame.response_name}"
    is_term = np.arange(len(df)) < len(labels)
    undefined = {"Mean Sq": ~is_term, "F value": is_term, "Pr(>F)": is_term}
    return anova_table(columns, [*labels, "Residuals"], heading, undefined)


def _deviance_by_term(fit: Any, test: Any, known: float | None) -> AnovaTable:
    encoding, design = fit._encoding, fit._kept.design
    ranks, deviances, scores = [], [], []
    smaller = None
    for stop in [0, *(blocks.stop for blocks in encoding.term_blocks)]:
        part = design.take_blocks(range(stop))
        if not part.n_columns and not math.isfinite(fit.null_deviance):
            # The link has no mean at a linear predictor of zero.
            ranks.append(0)
            deviances.append(fit.null_deviance)
            continue
        estimate = fit._kept.estimate if stop == len(design.blocks) else fit._refit(part)
        if test == "Rao" and ranks:
            scores.append(math.nan if smaller is None else score_statistic(smaller, part))
        ranks.append(estimate.rank)
        deviances.append(estimate.deviance)
        smaller = estimate
    columns = {
        "Df": prepend_nan(np.diff(ranks)),
        "Deviance": prepend_nan(np.maximum(-np.diff(deviances), 0)),
        "Resid. Df": fit.nobs() - np.array(ranks, dtype=float),
        "Resid. Dev": np.array(deviances),
    }
    if test == "Rao":
        columns["Rao"] = prepend_nan(scores)
    title = (
        f"Analysis of Deviance Table\n\nModel: {fit.family.family}, link: {fit.family.link}\n\n"
        f"Response: {fit._kept.frame.response_name}\n\nTerms added sequentially (first to last)\n\n"
    )
    rows = ["NULL", *encoding.terms.labels]
    tests = _test(columns, test, fit, known)
    undefined = dict.fromkeys(["Deviance", *tests], np.isnan(columns["Deviance"]) & (columns["Df"] > 0))
    undefined["Resid. Dev"] = np.isnan(deviances)
    return anova_table(columns | tests, rows, [title], undefined)


def _between(fits: list[AnyFit], test: Any, known: float | None) -> AnovaTable:
    df = np.array([fit.df_residual for fit in fits], dtype=float)
    deviances = np.array([fit.deviance() for fit in fits])
    columns = {"Resid. Df": df, "Resid. Dev": deviances}
    columns |= {"Df": prepend_nan(-np.diff(df)), "Deviance": prepend_nan(-np.diff(deviances))}
    is_glm = fits[0]._is_glm
    if test == "Rao" and is_glm:
        columns["Rao"] = prepend_nan([_signed_score(*pair) for pair in pairwise(fits)])
    if test is None and not is_glm:
        test = "F"
    tests = _test(columns, test, fits[int(df.argmin())], known)
    undefined = dict.fromkeys(tests, np.abs(columns["Df"]) > 0) if "F" in tests and not df.all() else None
    columns |= tests
    if not is_glm:
        names = {"Resid. Df": "Res.Df", "Resid. Dev": "RSS", "Deviance": "Sum of Sq"}
        columns = {names.get(name, name): column for name, column in columns.items()}
    width = len(str(len(fits)))
    models = [f"Model {k:{width}}: {wrap_formula(fit.formula)}" for k, fit in enumerate(fits, 1)]
    heading = f"Analysis of {'Deviance' if is_glm else 'Variance'} Table\n", "\n".join(models)
    return anova_table(columns, range(1, len(fits) + 1), heading, undefined)


def _signed_score(first: AnyFit, second: AnyFit) -> float:
    if first.df_residual > second.df_residual:
        return score_statistic(first._kept.estimate, second._kept.design)
    sign = -1 if first.df_residual < second.df_residual else 1
    return sign * score_statistic(second._kept.estimate, first._kept.design)


def _test(columns: dict[str, Vector], test: Any, largest: AnyFit, known: float | None) -> dict[str, Vector]:
    """Test each change of deviance against the dispersion that is known, or the largest model's."""
    estimated = largest._estimates_dispersion and (known is None or not largest._is_glm)
    dispersion = largest._dispersion if known is None else known
    if test is None and estimated and largest.family._theta is not None:
        return {}
    test = ("F" if estimated else "Chisq") if test is None else test
    if test is False:
        return {}
    if test == "Cp":
        return {
            "Cp": columns["Resid. Dev"] + 2 * dispersion * (largest._linear.n_rows - columns["Resid. Df"])
        }
    df = np.abs(columns["Df"])
    with np.errstate(all="ignore"):
        statistic = columns.get("Rao", columns["Deviance"]) / dispersion * np.sign(columns["Df"])
        statistic[(df == 0) | (statistic < 0)] = np.nan
    if test != "F":
        return {"Pr(>Chi)": chi_square_tail(statistic, df)}
    if not estimated:
        fixed = (
            "a fixed dispersion"
            if largest.family._estimates_dispersion
            else f"a '{largest.family.family}' family"
        )
        warn(f"using F test with {fixed} is inappropriate")
    return {
        "F": statistic / df,
        "Pr(>F)": f_tail(statistic / df, df, largest.df_residual if estimated else math.inf),
    }
