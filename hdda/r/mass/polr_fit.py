"""What `polr` returns, and its summary."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Matrix, Vector
from hdda.formulas.frame import ModelFrame
from hdda.frames.rows import RowLabels
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.inputs.blueprint import Rows
from hdda.model import Classifier
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.numbers import format_numbers, round_decimals
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.prediction import pass_tie_draws
from hdda.r.stats import intervals
from hdda.r.stats.likelihood import Deviance, LogLik
from hdda.r.stats.nested_fits import likelihood_ratio_table
from hdda.r.stats.printouts import omitted_lines
from hdda.r.stats.term_fit import LikelihoodFit, design_of
from hdda.r.stats.term_methods import StepMethods
from hdda.regression.ordinal import OrdinalFit, OrdinalProblem, ordinal_limits


@dataclass(frozen=True, eq=False)
class PolrRows:
    """The training rows of an ordinal regression."""

    rows: RowLabels
    frame: ModelFrame | None
    problem: OrdinalProblem


@dataclass(frozen=True, repr=False, eq=False)
class PolrFit(Classifier[PolrRows, OrdinalFit], LikelihoodFit[PolrRows], StepMethods):
    """An ordinal regression. R's fields are attributes, and R's generics are methods.

    Attributes
    ----------
    n : float
        The number of cases: the sum of the weights.
    """

    n: float
    _n_omitted: int

    @property
    def _names(self) -> list[str]:
        """The names of the coefficients, and then of the thresholds."""
        names = self._blueprint.names_or("x")
        kept = [names[j - 1] for j in self._rule.basis.factorization.kept[1:]]
        return [*kept, *(f"{below}|{above}" for below, above in pairwise(self.lev))]

    @property
    def _estimates(self) -> pd.Series:
        return NamedVector(self._rule.estimates, self._names)

    @property
    def _standard_errors(self) -> Vector:
        errors: Vector = np.hypot.reduce(np.abs(self._rule.covariance_root()), axis=1)
        return errors

    @property
    def coefficients(self) -> pd.Series:
        """The coefficients, without the aliased ones."""
        return self._estimates.iloc[: self._rule.n_slopes]

    @property
    def zeta(self) -> pd.Series:
        """The thresholds between the classes."""
        return self._estimates.iloc[self._rule.n_slopes :]

    @property
    def lev(self) -> list[str]:
        """The classes, in order."""
        return list(self._classes.levels)

    @property
    def method(self) -> str:
        """The distribution."""
        return self._rule.method

    @property
    def edf(self) -> int:
        """The number of coefficients and thresholds."""
        return len(self._rule.x)

    @property
    def df_residual(self) -> float:
        """The number of cases, less ``edf``."""
        return self.n - self.edf

    @property
    def convergence(self) -> int:
        """0, or 1 if the iteration did not converge."""
        return int(not self._rule.converged)

    @property
    def niter(self) -> int:
        """The number of Newton steps."""
        return self._rule.iterations

    @property
    def lp(self) -> pd.Series:
        """The linear predictor of the rows that were used."""
        problem = self._kept.problem
        return pd.Series(self._rule.linear_predictor(problem.design, problem.offset), self._kept.rows.index)

    @property
    def fitted_values(self) -> pd.DataFrame:
        """The probabilities of the rows that were used."""
        return self._answer(self._log_probabilities(), self._kept.rows.index, "posterior")

    @property
    def Hessian(self) -> pd.DataFrame:
        """As in R, that of the coefficients, the first threshold, and the logs of the thresholds' gaps."""
        p, zeta = self._rule.n_slopes, self.zeta.to_numpy()
        jacobian = np.eye(self.edf)
        jacobian[p:, p:] = np.tri(len(zeta)) * np.append(1.0, np.diff(zeta))
        chained = np.linalg.solve(self._rule.to_original, jacobian)
        return NamedMatrix(chained.T @ self._rule.information @ chained, self._names, self._names)

    def coef(self) -> pd.Series:
        """The coefficients, without the aliased ones."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients and the thresholds."""
        root = self._rule.covariance_root()
        return NamedMatrix(root @ root.T, self._names, self._names)

    def confint(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame | pd.Series:
        """Profile-likelihood intervals for the coefficients in ``parm``; as in R, one is a vector."""
        names, tails = self.coefficients.index, intervals.tail_probabilities(level)
        chosen = intervals.choose(names.tolist(), parm, "parm")
        limits = ordinal_limits(self._kept.problem, self._rule, chosen, special.ndtri(tails[0]) ** 2)
        table = intervals.limits_table(limits, names[chosen], tails)
        return table.iloc[0] if len(table) == 1 else table

    def confint_default(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals for the coefficients named in ``parm``, from the normal distribution."""
        values, errors = self.coefficients, self._standard_errors[: self._rule.n_slopes]
        return intervals.wald(values.to_numpy(), errors, values.index, parm, level, special.ndtri)

    def _log_probabilities(self) -> Matrix:
        return self._rule.log_probabilities(self._kept.problem.design, self._kept.problem.offset)

    def _scores(self, rows: Rows) -> Matrix:
        return self._rule.log_probabilities(design_of(rows, intercept=True), rows.offset)

    def _training_scores(self) -> tuple[Matrix, pd.Index | None]:
        return self._kept.rows.pad(self._log_probabilities())

    def predict(self, newdata: Any = None, type: str = "class") -> pd.DataFrame | pd.Series:
        """The most probable class of each row or, for ``type="probs"``, the probabilities."""
        if match_arg(type, ("class", "probs"), "type") == "probs":
            return self._predict(newdata, "posterior")
        scores = self._predict(newdata, "scores")
        pass_tie_draws(scores.to_numpy())
        return self._answer(scores.to_numpy(), scores.index, "class")

    def fitted(self) -> pd.DataFrame:
        """The probabilities of the training rows."""
        return self._predict(None, "posterior")

    @property
    def deviance(self) -> Deviance:
        """Minus twice the log-likelihood."""
        return Deviance(self._rule.deviance)

    def nobs(self) -> float:
        """The number of cases: the sum of the weights."""
        return self.n

    def logLik(self) -> LogLik:
        """The log-likelihood."""
        return LogLik(-self.deviance() / 2, self.edf, self.n)

    def anova(self, *others: PolrFit, test: str = "Chisq") -> pd.DataFrame:
        """Likelihood-ratio tests between nested fits, from the smallest to the largest."""
        if not others or not all(isinstance(other, PolrFit) for other in others):
            raise TypeError('anova needs two or more "polr" objects; for the terms of one, use drop1')
        codes = self._kept.problem.codes
        if not all(
            other.n == self.n and np.array_equal(other._kept.problem.codes, codes) for other in others
        ):
            raise ValueError("models were not all fitted to the same size of dataset and the same response")
        fits = sorted([self, *others], key=lambda fit: fit.edf)
        deviances = np.array([fit.deviance() for fit in fits])
        columns = {"Resid. df": [fit.df_residual for fit in fits], "Resid. Dev": deviances}
        return likelihood_ratio_table("ordinal regression models", fits, columns, deviances, test)

    def summary(self, digits: int = 4, correlation: bool = False) -> PolrSummary:
        """Add standard errors and, if asked, correlations."""
        values, errors = self._rule.estimates, self._standard_errors
        table = np.column_stack([values, errors, values / errors])
        correlations = None
        if check_flag(correlation, "correlation"):
            root = self._rule.covariance_root() / errors[:, None]
            correlations = NamedMatrix(root @ root.T, self._names, self._names)
        return PolrSummary(
            _fit=self,
            coefficients=NamedMatrix(table, self._names, ["Value", "Std. Error", "t value"]),
            correlation=correlations,
            digits=check_count(digits, "digits", 1, 22),
        )

    def _text(self, coefficients: str, thresholds: str) -> str:
        deviance, aic = (format_numbers([value], nsmall=2)[0] for value in (self.deviance(), self.AIC()))
        lines = [
            f"Call:\n{self.call}\n",
            f"Coefficients:\n{coefficients}\n" if self._rule.n_slopes else "No coefficients\n",
            f"Intercepts:\n{thresholds}\n",
            f"Residual Deviance: {deviance} \nAIC: {aic} ",
            *(line.strip() for line in omitted_lines(self._n_omitted)),
        ]
        return "\n".join(lines)

    def __str__(self) -> str:
        return self._text(*(format_vector(part, part.index) for part in (self.coefficients, self.zeta)))


@dataclass(frozen=True, repr=False, eq=False)
class PolrSummary(Printable):
    """The summary of an ordinal regression. As in R, it also has the fit's fields.

    Attributes
    ----------
    coefficients : DataFrame
        The coefficients and then the thresholds, with their standard errors and ratios.
    correlation : DataFrame or None
    digits : int
    """

    _fit: PolrFit
    coefficients: pd.DataFrame
    correlation: pd.DataFrame | None
    digits: int

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._fit.deviance() if name == "deviance" else getattr(self._fit, name)

    @property
    def pc(self) -> int:
        """The number of coefficients, less the thresholds."""
        return self._fit._rule.n_slopes

    def coef(self) -> pd.DataFrame:
        """The table `coefficients`."""
        return self.coefficients

    def __str__(self) -> str:
        names, headings = self.coefficients.axes
        table, p = self.coefficients.to_numpy(), self.pc
        cells = np.reshape(format_numbers(round_decimals(table.ravel(), self.digits)), table.shape)
        text = self._fit._text(
            format_matrix(table[:p], names[:p], headings, digits=self.digits),
            format_matrix(cells[p:], names[p:], headings, right=False),
        )
        if self.correlation is None:
            return text
        lower = np.tri(len(names), k=-1, dtype=bool)
        shown = np.full(lower.shape, "", dtype=object)
        shown[lower] = format_numbers(round_decimals(self.correlation.to_numpy()[lower], self.digits))
        matrix = format_matrix(shown[1:, :-1], names[1:], names[:-1], right=False)
        return f"{text}\n\nCorrelation of Coefficients:\n{matrix}"
