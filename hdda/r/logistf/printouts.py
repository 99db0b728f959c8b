"""The text that R prints for a `logistf` fit and its summary."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import special

from hdda.printing.layout import format_matrix
from hdda.printing.numbers import format_number
from hdda.r.stats.nested_fits import as_printed

_METHOD_NUMBERS = {"Wald": 1, "Profile Likelihood": 2, "-": 3}


def likelihood_ratio(fit: Any) -> float:
    """Twice the gain in penalised log-likelihood over the null model."""
    full, null = fit._estimate.log_likelihoods
    return float(max(2 * (full - null), 0.0))


def _p_value(statistic: float, df: int) -> str:
    return format_number(as_printed(special.chdtrc(df, statistic)) if df else 1.0)


def _likelihood_ratio_text(fit: Any) -> str:
    statistic = likelihood_ratio(fit)
    return (
        f"Likelihood ratio test={format_number(statistic)} on {fit.df} df, "
        f"p={_p_value(statistic, fit.df)}, n={format_number(fit.n)}"
    )


def fit_text(fit: Any) -> str:
    """The coefficients, and the test of the whole model."""
    return (
        f"{fit.call}\nModel fitted by {fit.method}\n"
        f"Confidence intervals and p-values by {' '.join(dict.fromkeys(fit.method_ci))} \n\n"
        f"Coefficients:\n{fit.coefficients}\n\n{_likelihood_ratio_text(fit)}\n"
    )


def summary_text(fit: Any) -> str:
    """Each coefficient's limits and test, and two tests of the whole model."""
    level, wald = format_number(fit.conflev), fit._estimate.wald_statistic()
    columns = {
        "coef": fit.coefficients,
        "se(coef)": fit._standard_errors,
        f"lower {level}": fit.ci_lower,
        f"upper {level}": fit.ci_upper,
        "Chisq": fit._chi_squares,
        "p": as_printed(fit.prob),
        "method": [_METHOD_NUMBERS[method] for method in fit.method_ci],
    }
    table = format_matrix(np.column_stack(list(columns.values())), fit._names, list(columns))
    return (
        f"{fit.call}\n\nModel fitted by {fit.method}\nCoefficients:\n{table}\n\n"
        "Method: 1-Wald, 2-Profile penalized log-likelihood, 3-None\n\n"
        f"{_likelihood_ratio_text(fit)}\n"
        f"Wald test = {format_number(wald)} on {fit.df} df, p = {_p_value(wald, fit.df)}"
    )
