"""What `multinom` returns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from hdda._typing import Matrix, Vector
from hdda.classification.posterior import best_class, softmax
from hdda.formulas.frame import ModelFrame
from hdda.frames.rows import RowLabels
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.inputs.blueprint import Rows
from hdda.model import Classifier
from hdda.printing.numbers import format_number
from hdda.printing.tables import NamedMatrix, NamedVector, PrintedFrame
from hdda.r.nnet.summary import MultinomSummary, format_fit
from hdda.r.prediction import pass_tie_draws
from hdda.r.stats.intervals import tail_probabilities
from hdda.r.stats.likelihood import Deviance, LogLik
from hdda.r.stats.nested_fits import likelihood_ratio_table
from hdda.r.stats.term_fit import LikelihoodFit
from hdda.r.stats.term_methods import StepMethods
from hdda.regression.multinomial import MultinomialFit


class _LimitsByClass(PrintedFrame):
    """Rows by class and term, which print as R's array: a matrix for each class."""

    def _fits_layout(self) -> bool:
        return self.index.nlevels == 2 and not self.empty

    def _layout(self) -> str:
        classes = self.index.unique(0)
        return "\n".join(f", , {name}\n\n{NamedMatrix(self.loc[name])}\n" for name in classes)

    @property
    def _constructor(self) -> type:
        return _LimitsByClass


@dataclass(frozen=True, eq=False)
class MultinomRows:
    """The training rows' observed proportions, whole weights and fitted probabilities."""

    rows: RowLabels
    frame: ModelFrame | None
    observed: Matrix
    weights: Vector
    probabilities: Matrix
    x: Matrix | None  # the design, if there is no frame to build it from


@dataclass(frozen=True, repr=False, eq=False)
class Multinom(Classifier[MultinomRows, MultinomialFit], LikelihoodFit[MultinomRows], StepMethods):
    """A multinomial logistic regression, with the first class as its baseline.

    With two classes, what would be a row for each further class is a single Series, as in R.

    Attributes
    ----------
    lev, coefnames : list of str
        The classes and the terms.
    edf, rank : int
        The number of free coefficients, and the rank of the design.
    value : float
        The negative log likelihood, plus any decay.
    convergence : int
        0, or 1 if ``maxit`` was reached.
    fitted_values : DataFrame or Series
    weights : array
    """

    _is_binary: bool

    @property
    def weights(self) -> Vector:
        return self._kept.weights.copy()

    @property
    def lev(self) -> list[str]:
        return list(self._classes.levels)

    @cached_property
    def coefnames(self) -> list[str]:
        return self._blueprint.coefficient_names()

    @property
    def rank(self) -> int:
        return int(self._rule.basis.shape[1])

    @property
    def edf(self) -> int:
        return self.rank * (len(self.lev) - 1)

    @property
    def value(self) -> float:
        return self._rule.objective

    @property
    def convergence(self) -> int:
        return int(not self._rule.converged)

    @property
    def fitted_values(self) -> pd.DataFrame | pd.Series:
        return self.fitted()

    def coef(self) -> pd.DataFrame | pd.Series:
        """A row of coefficients for each class but the first."""
        return self._like_coefficients(self._rule.coefficients.T.copy())

    def _like_coefficients(self, values: Matrix) -> pd.DataFrame | pd.Series:
        """Label one number for each coefficient, given class by class."""
        rows = values.reshape(-1, len(self.coefnames))
        if self._is_binary:
            return NamedVector(rows[0], self.coefnames)
        return NamedMatrix(rows, self._classes.headings[1:], self.coefnames)

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients, class by class."""
        names = [f"{level}:{term}" for level in self.lev[1:] for term in self.coefnames]
        names = self.coefnames if self._is_binary else names
        return NamedMatrix(self._rule.covariance(), names, names)

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals for all terms or those named in ``parm``; by class and term, beyond two classes."""
        tails, errors = tail_probabilities(level), np.sqrt(self._rule.covariance().diagonal())
        limits = self._rule.coefficients.T.reshape(-1, 1) + np.outer(errors, ndtri(tails))
        index = pd.MultiIndex.from_product([self._classes.headings[1:], self.coefnames])
        table = NamedMatrix(limits, index, [f"{format_number(round(100 * tail, 1))} %" for tail in tails])
        if parm is not None:
            terms = [match_arg(term, self.coefnames, "parm") for term in np.ravel(parm).tolist()]
            table = table.loc[[(each, term) for each in self._classes.headings[1:] for term in terms]]
        return table.droplevel(0) if self._is_binary else _LimitsByClass(table)

    def fitted(self) -> pd.DataFrame | pd.Series:
        """The probabilities of the training rows."""
        return self._by_class(*self._kept.rows.pad(self._kept.probabilities.copy()))

    def residuals(self) -> pd.DataFrame | pd.Series:
        """The observed proportions less the fitted ones."""
        return self._by_class(*self._kept.rows.pad(self._kept.observed - self._kept.probabilities))

    def predict(self, newdata: Any = None, type: str = "class") -> pd.DataFrame | pd.Series:
        """The most probable class of each row or, for ``type="probs"``, the probabilities."""
        kind = match_arg(type, ("class", "probs"), "type")
        if newdata is None:
            if kind == "probs":
                return self.fitted()
            with np.errstate(divide="ignore"):
                scores, index = self._kept.rows.pad(np.log(self._kept.probabilities))
        else:
            rows = self._blueprint.encode(newdata)
            scores, index = self._scores(rows), rows.index
        if kind == "probs":
            return self._by_class(softmax(scores), index)
        if not self._is_binary:
            pass_tie_draws(scores)
        return self._classes.decode(best_class(scores), index)

    def _scores(self, rows: Rows) -> Matrix:
        weights = np.pad(self._rule.coefficients, ((int(not self._blueprint.intercept), 0), (1, 0)))
        scores = rows.x @ weights[1:] + weights[0]
        if rows.offset is not None:
            scores[:, 1] += rows.offset
        return scores

    def _by_class(self, values: Matrix, index: pd.Index | None) -> pd.DataFrame | pd.Series:
        return (
            pd.Series(values[:, 1], index)
            if self._is_binary
            else self._classes.columns_by_class(values, index)
        )

    @property
    def deviance(self) -> Deviance:
        """Twice ``value``."""
        return Deviance(2 * self.value)

    def nobs(self) -> int:
        """The number of rows with weight."""
        return int(np.count_nonzero(self._kept.weights))

    def logLik(self) -> LogLik:
        """The log likelihood. As in R, its number of observations is the sum of the weights."""
        return LogLik(-self.value, self.edf, self._total_weight)

    @cached_property
    def _total_weight(self) -> Any:
        return self._kept.weights.sum().item()

    def anova(self, *others: Multinom, test: str = "Chisq") -> pd.DataFrame:
        """Likelihood-ratio tests between nested fits, from the smallest to the largest."""
        if not others or not all(isinstance(other, Multinom) for other in others):
            raise TypeError('anova needs two or more "multinom" objects')
        if not all(np.array_equal(other._kept.observed, self._kept.observed) for other in others):
            raise ValueError("models were not all fitted to the same response and rows")
        fits = sorted([self, *others], key=lambda fit: fit.edf)
        df = np.array([len(self._kept.observed) * (len(self.lev) - 1) - fit.edf for fit in fits])
        deviances = np.array([fit.deviance() for fit in fits])
        columns = {"Resid. df": df, "Resid. Dev": deviances}
        return likelihood_ratio_table(None, fits, columns, deviances, test)

    def summary(
        self, correlation: bool = False, digits: int = 7, Wald_ratios: bool = False
    ) -> MultinomSummary:
        """Add standard errors and, if asked, correlations and Wald's ratios."""
        covariance = self.vcov()
        errors = np.sqrt(np.diagonal(covariance))
        standard_errors = self._like_coefficients(errors)
        return MultinomSummary(
            coefficients=self.coef(),
            standard_errors=standard_errors,
            Wald_ratios=self.coef() / standard_errors if check_flag(Wald_ratios, "Wald_ratios") else None,
            correlation=covariance / np.outer(errors, errors)
            if check_flag(correlation, "correlation")
            else None,
            deviance=self.deviance(),
            AIC=float(self.AIC()),
            edf=self.edf,
            digits=check_count(digits, "digits", 1, 22),
            call=self.call,
        )

    def __str__(self) -> str:
        return format_fit(self.call, {"Coefficients": self.coef()}, self.deviance(), self.AIC())
