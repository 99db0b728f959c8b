"""car's ``Anova``."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Vector
from hdda.conditions import warn
from hdda.inputs.arguments import check_flag, match_arg, refuse_arguments
from hdda.r.car.estimates import INTERCEPT, TermEstimates, is_aliased
from hdda.r.car.submodels import Submodels
from hdda.r.sandwich import vcovHC
from hdda.r.stats.anova_table import AnovaTable, anova_table, chi_square_tail, f_tail
from hdda.r.stats.coefficient_sets import SHORTENED, TermColumns, either_vcov
from hdda.r.stats.glm_fit import GlmFit
from hdda.r.stats.lm_fit import LmFit
from hdda.r.stats.regression_fit import AnyFit, RegressionFit
from hdda.r.stats.term_fit import LikelihoodFit
from hdda.regression.hypotheses import wald_statistic
from hdda.regression.submodels import sequential_sums_of_squares

_TYPES = {"II": "II", "2": "II", "III": "III", "3": "III"}
_ERROR_ESTIMATES = {
    "pearson": "Pearson residuals",
    "dispersion": "estimated dispersion",
    "deviance": "deviance",
}


@dataclass(frozen=True, eq=False)
class _Tests:
    """The tests of a fit's terms, of type II or III."""

    fit: Any
    terms: TermColumns
    type: str

    def _absent(self, term: int) -> list[int]:
        """The terms that are taken to be zero while this one is tested."""
        return self.terms.containing(term) if self.type == "II" else []

    def by_refitting(self) -> tuple[list[str], Vector, Vector]:
        """Each term's label, degrees of freedom and deviance, which is NaN if it has none of those."""
        submodels, labels = Submodels(self.fit, self.terms), list(self.terms.labels)
        changes = [submodels.change(j, self._absent(j)) for j in range(len(labels))]
        df, deviances = np.array(changes, dtype=float).reshape(-1, 2).T
        return labels, df, np.where(df > 0, deviances, np.nan)

    def by_wald(self, vcov: Any) -> tuple[list[str], Vector, Vector]:
        """The same with Wald's statistics, at a dispersion of one unless a covariance is given."""
        if self.type == "II" and is_aliased(self.fit):
            raise ValueError("Wald tests of type II need a model without aliased coefficients")
        estimates, labels = TermEstimates.of(self.fit, self.terms, vcov), dict(enumerate(self.terms.labels))
        if self.type == "III" and INTERCEPT in estimates.assign:
            labels = {INTERCEPT: "(Intercept)"} | labels
        df, statistics = np.zeros(len(labels)), np.full(len(labels), np.nan)
        for row, (term, label) in enumerate(labels.items()):
            tested, given = estimates.of_terms([term]), estimates.of_terms(self._absent(term))
            if len(tested):
                df[row] = len(tested)
                statistics[row] = wald_statistic(estimates.values, estimates.root, tested, given)
                if np.isnan(statistics[row]):
                    raise ValueError(f"'{label}' cannot be tested: its coefficients' covariance is singular")
        return list(labels.values()), df, statistics

    def table(
        self, columns: dict[str, Vector], rows: list[str], *notes: str, title: str = "Analysis of Deviance"
    ) -> AnovaTable:
        """Put R's heading on the columns."""
        encoding = self.fit._blueprint.encoding
        response = "y" if encoding is None else encoding.terms.names[0]
        heading = f"{title} Table (Type {self.type} tests)\n", f"Response: {response}", *notes
        return anova_table(columns, rows, heading)


@single_blas_thread()
def Anova(
    mod: Any,
    type: Any = "II",
    test_statistic: str | None = None,
    *,
    error: Any = None,
    error_estimate: str | None = None,
    white_adjust: bool | str = False,
    vcov_: Any = None,
    vcov: Any = None,
    singular_ok: bool | None = None,
    **unsupported: Any,
) -> AnovaTable:
    """Test each term of a fit after the others, whatever their order in the formula.

    Parameters
    ----------
    mod : a fit from lm, glm, glm_nb, multinom or polr
    type : {"II", "III", 2, 3}
        Type II tests a term after all those that do not contain it. Type III tests it after all the others,
        and so, beside interactions, depends on the contrasts: choose ``"contr.sum"`` for the usual tests.
    test_statistic : {"LR", "Wald", "F"}, optional
        ``lm`` has only F. For the others the default is LR; ``multinom`` and ``polr`` lack F.
    error : fit, optional
        For F tests, another model whose residuals estimate the error.
    error_estimate : {"pearson", "dispersion", "deviance"}, optional
        For F tests of a ``glm``, how the dispersion is estimated; by default from the Pearson residuals.
    white_adjust : bool or {"hc3", "hc0", "hc1", "hc2", "hc4"}
        For ``lm``, use that covariance of `vcovHC`. True is ``"hc3"``.
    vcov_, vcov : matrix or callable, optional
        The coefficients' covariance, or a function of the fit that gives it, for ``lm`` and Wald tests.
    singular_ok : bool, optional
        Whether to allow aliased coefficients. By default type II does, and type III does not.

    Returns
    -------
    AnovaTable

    Examples
    --------
    >>> from hdda import lm
    >>> fit = lm("y ~ x + z", {"y": [1, 3, 2, 6, 4], "x": [1, 2, 3, 4, 5], "z": [0, 1, 0, 1, 0]})
    >>> Anova(fit)["Sum Sq"].round(2).to_dict()
    {'x': 8.1, 'z': 5.63, 'Residuals': 1.07}
    """
    refuse_arguments("Anova", unsupported, SHORTENED)
    vcov_ = either_vcov(vcov_, vcov)
    if not isinstance(mod, LikelihoodFit):
        raise TypeError(
            f"Anova() takes a fit from lm, glm, glm_nb, multinom or polr, not {mod.__class__.__name__}"
        )
    if (kind := _TYPES.get(str(type).removesuffix(".0"))) is None:
        raise ValueError(
            f"type should be 'II', 'III', 2 or 3, not {type!r}; to compare fits, use anova or lrtest"
        )
    terms, is_lm, is_glm = TermColumns.of(mod._blueprint), isinstance(mod, LmFit), isinstance(mod, GlmFit)
    choices = ("F",) if is_lm else ("LR", "Wald", "F") if is_glm else ("LR", "Wald")
    test = match_arg(choices[0] if test_statistic is None else test_statistic, choices, "test_statistic")
    if not terms.labels and not (mod._blueprint.intercept and (is_lm or test == "Wald")):
        raise ValueError("the model has no terms to test")
    if not terms.labels and kind == "II":
        warn("the model contains only an intercept: Type III test substituted")
        kind = "III"
    if is_aliased(mod) and not (
        kind == "II" if singular_ok is None else check_flag(singular_ok, "singular_ok")
    ):
        raise ValueError("there are aliased coefficients in the model; singular_ok=True allows them")
    if white_adjust:
        vcov_ = _white_covariance(mod, white_adjust, vcov_)
    if error is not None and (
        test != "F" or not isinstance(error, RegressionFit) or (is_lm and vcov_ is not None)
    ):
        raise TypeError("error takes an lm or glm fit, and only for F tests without white_adjust or vcov_")
    if error_estimate is not None and not (is_glm and test == "F"):
        raise TypeError("error_estimate is only for F tests of a glm")
    if vcov_ is not None and not is_lm and test != "Wald":
        warn(f'test_statistic="{test}" does not use vcov_; "Wald" does')
    tests = _Tests(mod, terms, kind)
    error = mod if error is None else error
    if is_lm:
        return _linear_table(tests, error) if vcov_ is None else _robust_table(tests, vcov_)
    if test == "F":
        return _deviance_f_table(tests, error, error_estimate or "pearson")
    dispersion = mod._dispersion if isinstance(mod, GlmFit) else 1.0
    if test == "Wald":
        rows, df, statistics = tests.by_wald(vcov_)
        statistics /= dispersion if vcov_ is None else 1.0
        return tests.table(
            {"Df": df, "Chisq": statistics, "Pr(>Chisq)": chi_square_tail(statistics, df)}, rows
        )
    rows, df, statistics = tests.by_refitting()
    statistics /= dispersion
    return tests.table(
        {"LR Chisq": statistics, "Df": df, "Pr(>Chisq)": chi_square_tail(statistics, df)}, rows
    )


def _white_covariance(fit: Any, white_adjust: Any, vcov: Any) -> Any:
    if not isinstance(fit, LmFit) or vcov is not None:
        raise TypeError(
            'white_adjust is for lm, in place of vcov_; a glm takes test_statistic="Wald" and vcov_'
        )
    if not isinstance(white_adjust, str):
        check_flag(white_adjust, "white_adjust")
        return vcovHC(fit)
    return vcovHC(fit, match_arg(white_adjust, ("hc3", "hc0", "hc1", "hc2", "hc4"), "white_adjust").upper())


def _check_residual_df(fit: AnyFit) -> None:
    if not fit.df_residual:
        raise ValueError("residual df = 0, so the error cannot be estimated")


def _f_columns(df: Vector, squares: Vector, error_df: int, error: float, name: str) -> dict[str, Vector]:
    """The columns of F tests, with a last row for the residuals."""
    ratios = squares / np.where(df > 0, df, np.nan) / (error / error_df)
    return {
        "Sum Sq": np.append(squares, error),
        "Df": np.append(df, error_df),
        name: np.append(ratios, np.nan),
        "Pr(>F)": np.append(f_tail(ratios, df, error_df), np.nan),
    }


def _linear_table(tests: _Tests, error: AnyFit) -> AnovaTable:
    _check_residual_df(error)
    fit, name = tests.fit, "F value"
    explained = 0.0 if error._training is None else sequential_sums_of_squares(error._kept.estimate).sum()
    if error.deviance() <= 1e-28 * explained:
        raise ValueError("residual sum of squares is 0 (within rounding error)")
    # Without aliasing, Wald's statistics at a variance of one are the sums of squares, and need no refit.
    rows, df, squares = tests.by_refitting() if is_aliased(fit) else tests.by_wald(None)
    if is_aliased(fit) and tests.type == "III":
        squares, name = np.nan_to_num(squares), "F values"
    columns = _f_columns(df, squares, error.df_residual, error.deviance(), name)
    return tests.table(columns, [*rows, "Residuals"], title="Anova")


def _robust_table(tests: _Tests, vcov: Any) -> AnovaTable:
    _check_residual_df(tests.fit)
    if is_aliased(tests.fit):
        raise ValueError("white_adjust and vcov_ need a model without aliased coefficients")
    rows, df, statistics = tests.by_wald(vcov)
    columns = _f_columns(df, statistics, tests.fit.df_residual, tests.fit.df_residual, "F")
    return tests.table({name: columns[name] for name in ("Df", "F", "Pr(>F)")}, [*rows, "Residuals"])


def _deviance_f_table(tests: _Tests, error: AnyFit, estimate: str) -> AnovaTable:
    _check_residual_df(error)
    estimate = match_arg(estimate, list(_ERROR_ESTIMATES), "error_estimate")
    if estimate == "dispersion" and tests.fit.family.family in ("binomial", "poisson"):
        warn("dispersion parameter estimated from the Pearson residuals, not taken as 1")
        estimate = "pearson"
    if estimate == "pearson":
        total = float(np.sum(error._kept.diagnostics.residuals("pearson") ** 2))
    else:
        total = error.deviance() if estimate == "deviance" else error._dispersion * error.df_residual
    rows, df, deviances = tests.by_refitting()
    deviances, name = (deviances, "F value") if tests.type == "II" else (np.nan_to_num(deviances), "F values")
    columns = _f_columns(df, deviances, error.df_residual, total, name)
    note = f"Error estimate based on {_ERROR_ESTIMATES[estimate]} \n"
    return tests.table(columns, [*rows, "Residuals"], note)
