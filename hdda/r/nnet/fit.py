"""What `multinom` returns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtri

from hdda._typing import Matrix, Vector
from hdda.classification.posterior import best_class, softmax
from hdda.formulas.frame import ModelFrame
from hdda.formulas.terms import update_formula
from hdda.inputs.arguments import check_count, check_flag, check_number, match_arg
from hdda.inputs.labels import Labels
from hdda.inputs.supervised import read_new_rows
from hdda.inputs.training import Encoder
from hdda.printing.numbers import format_number
from hdda.printing.printable import Printable
from hdda.printing.tables import PrintedFrame
from hdda.r.nnet.summary import MultinomSummary, fit_text
from hdda.r.stats.likelihood import LogLik, information_criterion
from hdda.regression.multinomial import MultinomialFit


@dataclass(frozen=True, repr=False, eq=False)
class Multinom(Printable):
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

    estimate: MultinomialFit
    observed: Matrix
    weights: Vector
    labels: Labels
    encoder: Encoder
    intercept: bool
    index: pd.Index | None
    frame: ModelFrame | None
    is_binary: bool
    call: str
    refit: partial[Multinom] | None

    @property
    def lev(self) -> list[str]:
        return list(self.labels.levels)

    @cached_property
    def coefnames(self) -> list[str]:
        names = (
            [f"x{j + 1}" for j in range(self.encoder.width)]
            if self.encoder.names is None
            else self.encoder.names
        )
        return ["(Intercept)"] * self.intercept + names

    @property
    def rank(self) -> int:
        return int(self.estimate.basis.shape[1])

    @property
    def edf(self) -> int:
        return self.rank * (len(self.lev) - 1)

    @property
    def value(self) -> float:
        return self.estimate.objective

    @property
    def convergence(self) -> int:
        return int(not self.estimate.converged)

    @property
    def fitted_values(self) -> pd.DataFrame | pd.Series:
        return self.fitted()

    def coef(self) -> pd.DataFrame | pd.Series:
        """A row of coefficients for each class but the first."""
        return self.like_coefficients(self.estimate.coefficients.T.copy())

    def like_coefficients(self, values: Matrix) -> pd.DataFrame | pd.Series:
        """Label one number for each coefficient, given class by class."""
        rows = values.reshape(-1, len(self.coefnames))
        if self.is_binary:
            return pd.Series(rows[0], self.coefnames)
        return pd.DataFrame(rows, self.labels.headings[1:], self.coefnames)

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients, class by class."""
        names = [f"{level}:{term}" for level in self.lev[1:] for term in self.coefnames]
        names = self.coefnames if self.is_binary else names
        return pd.DataFrame(self.estimate.covariance(), names, names)

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals for all terms or those named in ``parm``; by class and term, beyond two classes."""
        tail = (1 - check_number(level, "level", 0, 1, strict=True)) / 2
        tails, errors = np.array([tail, 1 - tail]), np.sqrt(self.estimate.covariance().diagonal())
        limits = self.estimate.coefficients.T.reshape(-1, 1) + np.outer(errors, ndtri(tails))
        index = pd.MultiIndex.from_product([self.labels.headings[1:], self.coefnames])
        table = pd.DataFrame(limits, index, [f"{format_number(round(100 * tail, 1))} %" for tail in tails])
        if parm is not None:
            terms = [match_arg(term, self.coefnames, "parm") for term in np.ravel(parm).tolist()]
            table = table.loc[[(each, term) for each in self.labels.headings[1:] for term in terms]]
        return table.droplevel(0) if self.is_binary else table

    def fitted(self) -> pd.DataFrame | pd.Series:
        """The probabilities of the training rows."""
        return self._by_class(*self._padded(self.estimate.probabilities.copy()))

    def residuals(self) -> pd.DataFrame | pd.Series:
        """The observed proportions less the fitted ones."""
        return self._by_class(*self._padded(self.observed - self.estimate.probabilities))

    def predict(self, newdata: Any = None, type: str = "class") -> pd.DataFrame | pd.Series:
        """The most probable class of each row or, for ``type="probs"``, the probabilities."""
        kind = match_arg(type, ("class", "probs"), "type")
        if newdata is None:
            probabilities, index = self._padded(self.estimate.probabilities.copy())
        else:
            rows, offset = read_new_rows(self.encoder, newdata, "newdata")
            weights = np.pad(self.estimate.coefficients, ((int(not self.intercept), 0), (1, 0)))
            scores = rows.values @ weights[1:] + weights[0]
            if offset is not None:
                scores[:, 1] += offset
            probabilities, index = softmax(scores), rows.index
        if kind == "probs":
            return self._by_class(probabilities, index)
        return self.labels.decode(best_class(probabilities), index)

    def _padded(self, values: Matrix) -> tuple[Matrix, pd.Index | None]:
        return (values, self.index) if self.frame is None else self.frame.pad(values)

    def _by_class(self, values: Matrix, index: pd.Index | None) -> pd.DataFrame | pd.Series:
        return (
            pd.Series(values[:, 1], index) if self.is_binary else self.labels.columns_by_class(values, index)
        )

    def deviance(self) -> float:
        """Twice ``value``."""
        return 2 * self.value

    def nobs(self) -> int:
        """The number of rows with weight."""
        return int(np.count_nonzero(self.weights))

    def logLik(self) -> LogLik:
        """The log likelihood. As in R, its number of observations is the sum of the weights."""
        total: Any = self.weights.sum().item()
        return LogLik(-self.value, self.edf, total)

    def AIC(self, *others: Any, k: float = 2) -> Any:
        """Akaike's criterion with penalty ``k``; a table for several fits."""
        return information_criterion([self, *others], k)

    def BIC(self, *others: Any) -> Any:
        """Schwarz's criterion; a table for several fits."""
        return information_criterion([self, *others], None)

    def extractAIC(self, k: float = 2) -> Vector:
        """The degrees of freedom and the AIC."""
        return np.array([self.edf, self.AIC(k=k)])

    def update(self, formula_: str | None = None, **changes: Any) -> Multinom:
        """Fit again with other arguments, or a formula in which a dot stands for that side of this one."""
        if self.refit is None:
            raise TypeError("update() needs a fit from a formula: one from x and y keeps no data")
        if revision := formula_ or changes.get("formula"):
            changes["formula"] = update_formula(self.refit.keywords["formula"], revision)
        return self.refit(**changes)

    def anova(self, *others: Multinom, test: str = "Chisq") -> pd.DataFrame:
        """Likelihood-ratio tests between nested fits, from the smallest to the largest."""
        if not others or not all(isinstance(other, Multinom) for other in others):
            raise TypeError('anova needs two or more "multinom" objects')
        if not all(np.array_equal(other.observed, self.observed) for other in others):
            raise ValueError("models were not all fitted to the same response and rows")
        fits = sorted([self, *others], key=lambda fit: fit.edf)
        df = np.array([len(self.observed) * (len(self.lev) - 1) - fit.edf for fit in fits])
        deviances = np.array([fit.deviance() for fit in fits])
        table = {"Model": [fit._right_side() for fit in fits], "Resid. df": df, "Resid. Dev": deviances}
        if match_arg(test, ("Chisq", "none"), "test") == "Chisq":
            lost, gain = -np.diff(df, prepend=np.nan), -np.diff(deviances, prepend=np.nan)
            tests = ["", *(f"{k} vs {k + 1}" for k in range(1, len(fits)))]
            table |= {"Test": tests, "   Df": lost, "LR stat.": gain, "Pr(Chi)": chdtrc(lost, gain.clip(0))}
        return PrintedFrame(table)

    def _right_side(self) -> str:
        if self.frame is None:
            return " + ".join(self.coefnames[1:])
        return self.frame.encoding.terms.formula.partition("~")[2].strip()

    def summary(
        self, correlation: bool = False, digits: int = 7, Wald_ratios: bool = False
    ) -> MultinomSummary:
        """Add standard errors and, if asked, correlations and Wald's ratios."""
        covariance = self.vcov()
        errors = np.sqrt(np.diagonal(covariance))
        standard_errors = self.like_coefficients(errors)
        return MultinomSummary(
            self,
            standard_errors,
            self.coef() / standard_errors if check_flag(Wald_ratios, "Wald_ratios") else None,
            covariance / np.outer(errors, errors) if check_flag(correlation, "correlation") else None,
            check_count(digits, "digits", 1, 22),
        )

    def __str__(self) -> str:
        return fit_text(self)
