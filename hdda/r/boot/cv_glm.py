"""Cross-validation of a generalised linear model, as in R's boot package."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Positions, Vector
from hdda.conditions import warn
from hdda.folds import folds_from_ids, shuffled_fold_ids, training_rows
from hdda.formulas.encoding import Encoding
from hdda.formulas.mappings import formula_table
from hdda.inputs.arguments import check_number
from hdda.metrics import mean_squared_error
from hdda.printing.layout import format_vector
from hdda.printing.printable import Printable
from hdda.r.stats.regression_fit import AnyFit, RegressionFit
from hdda.regression.design import Design
from hdda.regression.estimate import GlmEstimate
from hdda.regression.families import GAUSSIAN
from hdda.regression.irls import fit_glm
from hdda.regression.least_squares import fit_least_squares
from hdda.regression.negative_binomial import fit_negative_binomial
from hdda.regression.submodels import Estimate


@dataclass(frozen=True, eq=False, repr=False)
class CvGlm(Printable):
    """The result of `cv_glm`.

    Attributes
    ----------
    K : int
        The number of folds.
    delta : ndarray
        The cross-validated cost, and the same adjusted for training on fewer rows (Burman 1989).
    """

    K: int
    delta: Vector

    def __str__(self) -> str:
        return f"$K\n{format_vector([self.K])}\n\n$delta\n{format_vector(self.delta)}\n"


def cv_glm(
    data: Any,
    glmfit: AnyFit,
    cost: Callable[[Vector, Vector], float] | None = None,
    K: int | None = None,
) -> CvGlm:
    """Estimate a model's prediction error by K-fold cross-validation, on R's folds.

    Parameters
    ----------
    data : DataFrame or mapping
        Rows that the fit's ``subset`` or missing values leave out take no part.
    glmfit : GlmFit or LmFit
        Its transforms, such as the knots of a spline, and `glm_nb`'s theta are learnt again in each fold.
    cost : callable, optional
        Of two arrays, the responses and the predicted means. The default is mean squared error.
    K : int, optional
        The number of folds. The default leaves out one row at a time.

    Returns
    -------
    CvGlm

    Examples
    --------
    >>> from hdda import glm
    >>> data = {"x": [1, 2, 3, 4, 5], "y": [3.1, 4.9, 7.2, 8.8, 11.3]}
    >>> cv_glm(data, glm("y ~ x", data=data)).delta.round(3)
    array([0.1  , 0.091])
    """
    if not isinstance(glmfit, RegressionFit):
        raise TypeError(f"glmfit must come from glm() or lm(), not be a {type(glmfit).__name__}")
    if cost is not None and not callable(cost):
        raise TypeError("cost must be a function; give the number of folds by its name, K=")
    arguments = glmfit._call.arguments
    table = formula_table(glmfit.formula, data, *map(arguments.get, ("subset", "weights", "offset")))
    fit = glmfit if table.equals(glmfit._kept.frame.data) else glmfit.update(data=table)
    n, loss = fit._linear.n_rows, cost or mean_squared_error
    y = fit._kept.estimate.problem.y.copy()
    y.flags.writeable = False
    n_folds = _number_of_folds(n, n if K is None else K)
    reusable = _same_columns_in_every_fold(fit._encoding)
    raw, optimism, failures = 0.0, 0.0, 0
    with single_blas_thread():
        for fold in folds_from_ids(shuffled_fold_ids(n, n_folds, whole_rounds=True)):
            predicted, converged = _predict_all(fit, training_rows(fold, n), reusable)
            raw += len(fold) / n * loss(y[fold], predicted[fold])
            optimism += len(fold) / n * loss(y, predicted)
            failures += not converged
    if failures:
        warn(f"glm.fit: algorithm did not converge in {failures} of the {n_folds} folds")
    return CvGlm(n_folds, np.array([raw, raw + loss(y, fit._kept.estimate.fitted.copy()) - optimism]))


def _number_of_folds(n: int, wanted: float) -> int:
    """The nearest count of the form ``round(n / size)``."""
    rounded = round(check_number(wanted, "K", 2, n))
    possible = np.round(n / np.arange(1, n // 2 + 1))
    chosen = int(possible[np.argmin(np.abs(possible - rounded))])
    if chosen != wanted:
        warn(f"'K' has been set to {chosen:f}")
    return chosen


def _same_columns_in_every_fold(encoding: Encoding) -> bool:
    """Whether learning the transforms again would leave the span of the design as it is."""
    terms = encoding.terms
    crossed = {i for members in terms.members if len(members) > 1 for i in members}
    alone = [terms.texts[i] for i in terms.predictors if terms.intercept and i not in crossed]
    span_preserving = {text for text in alone if text.startswith(("poly(", "scale("))}
    span_preserving |= {
        text for text in terms.texts if text.startswith(("factor(", "as.factor(", "relevel("))
    }
    return span_preserving.issuperset(encoding.memory.results)


def _predict_all(fit: AnyFit, rows: Positions, reusable: bool) -> tuple[Vector, bool]:
    """The means of every row, from a fit to some of them, and whether that fit converged.

    If ``reusable``, the fit's own design serves, unless those rows alias more of its columns.
    """
    problem = fit._kept.estimate.problem
    design = problem.columns.design
    estimate = _fit_rows(fit, design, rows) if reusable else None
    if estimate is None or estimate.rank < fit.rank:
        design = fit._kept.frame.relearnt_design(rows, fit._call.arguments.get("contrasts"))
        estimate = _fit_rows(fit, design, rows)
    eta = estimate.factorization.predict(estimate.scaled_coef, design)
    means = problem.family.means(eta if problem.offset is None else eta + problem.offset)[0]
    return means, not isinstance(estimate, GlmEstimate) or estimate.converged


def _fit_rows(fit: AnyFit, design: Design, rows: Positions) -> Estimate:
    problem = fit._kept.estimate.problem.on_rows(design, rows)
    if not fit._is_glm or problem.family == GAUSSIAN:
        return fit_least_squares(problem, fit._tolerance)
    if fit._has_own_parameter:
        return fit_negative_binomial(problem, fit._kept.estimate.control)[0]
    start = fit._call.arguments.get("start")
    return fit_glm(
        problem, fit._kept.estimate.control, start=None if start is None else np.asarray(start, float)
    )
