"""What `logistf` returns."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Vector
from hdda.conditions import quoted, warn
from hdda.formulas.frame import ModelFrame
from hdda.frames.rows import RowLabels
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.inputs.blueprint import Blueprint
from hdda.model import ON_RESPONSE_SCALE, Call
from hdda.printing.numbers import format_number
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.logistf import comparisons, printouts
from hdda.r.stats import intervals
from hdda.r.stats.prediction import Prediction
from hdda.r.stats.term_fit import FormulaFit, design_of
from hdda.regression.firth import FirthEstimate, FirthProblem, fit_firth


@dataclass(frozen=True, eq=False)
class LogistfRows:
    """The training rows of a Firth regression."""

    rows: RowLabels
    frame: ModelFrame | None
    problem: FirthProblem


@dataclass(frozen=True, eq=False, repr=False)
class LogistfFit(FormulaFit[LogistfRows]):
    """A logistic regression with Firth's penalty. R's fields are attributes, and R's generics are methods.

    Attributes
    ----------
    alpha : float
    method_ci : tuple of str
        For each coefficient, "Profile Likelihood", "Wald", or "-" if it has no limits.
    """

    _on_response_scale = ON_RESPONSE_SCALE
    _estimate: FirthEstimate
    alpha: float
    method_ci: tuple[str, ...]
    _limits: Matrix
    _chi_squares: Vector

    anova = comparisons.anova
    drop1 = comparisons.drop1
    add1 = comparisons.add1

    @classmethod
    def of(
        cls,
        call: Call,
        blueprint: Blueprint,
        rows: LogistfRows,
        estimate: FirthEstimate,
        alpha: float,
        methods: tuple[str, ...],
    ) -> LogistfFit:
        """Add each coefficient's limits and test to an estimate."""
        bare = cls(call, blueprint, rows, estimate, alpha, methods, np.empty((0, 2)), np.empty(0))
        chi_squares = (estimate.coefficients / bare._standard_errors) ** 2
        for column, method in enumerate(methods):
            if method != "Wald":
                chi_squares[column] = np.nan if method == "-" else rows.problem.test(np.array([column]))
        return replace(bare, _limits=bare._find_limits(alpha), _chi_squares=chi_squares)

    @single_blas_thread()
    def _find_limits(self, alpha: float) -> Matrix:
        quantiles = special.ndtri([alpha / 2, 1 - alpha / 2])
        limits = self._estimate.coefficients[:, None] + np.outer(self._standard_errors, quantiles)
        for column, method in enumerate(self.method_ci):
            if method != "Wald":
                limits[column] = np.nan if method == "-" else self._kept.problem.limits(column, alpha)
        lost = np.isnan(limits).any(axis=1) & (np.array(self.method_ci) != "-")
        if self.firth and lost.any():
            warn(f"a profile limit was not found for {quoted(np.array(self._names)[lost].tolist())}")
        return limits

    @property
    def _names(self) -> list[str]:
        return self._blueprint.coefficient_names()

    @property
    def _standard_errors(self) -> Vector:
        errors: Vector = np.hypot.reduce(np.abs(self._estimate.covariance_root), axis=1)
        return errors

    @property
    def coefficients(self) -> pd.Series:
        """The coefficients."""
        return NamedVector(self._estimate.coefficients, self._names)

    @property
    def ci_lower(self) -> pd.Series:
        """The lower limits."""
        return NamedVector(self._limits[:, 0], self._names, copy=True)

    @property
    def ci_upper(self) -> pd.Series:
        """The upper limits."""
        return NamedVector(self._limits[:, 1], self._names, copy=True)

    @property
    def prob(self) -> pd.Series:
        """The p-values."""
        return NamedVector(special.chdtrc(1, self._chi_squares), self._names)

    @property
    def var(self) -> Matrix:
        """The covariance of the coefficients, without their names."""
        return self._estimate.covariance_root @ self._estimate.covariance_root.T

    @property
    def loglik(self) -> pd.Series:
        """The penalised log-likelihoods of the ``full`` and ``null`` models."""
        return NamedVector(self._estimate.log_likelihoods, ["full", "null"])

    @property
    def iter(self) -> pd.Series:
        """The iterations of the ``full`` and ``null`` models."""
        return NamedVector(self._estimate.iterations, ["full", "null"])

    @property
    def df(self) -> int:
        """The number of coefficients, less the intercept."""
        return self._blueprint.width

    @property
    def n(self) -> float:
        """The number of cases: the sum of the weights."""
        return self._estimate.n

    @property
    def firth(self) -> bool:
        """Whether the likelihood is penalised."""
        return self._estimate.penalised

    @property
    def flic(self) -> bool:
        """Whether the intercept was refitted without the penalty."""
        return self._estimate.corrected

    @property
    def method(self) -> str:
        """The kind of likelihood, as R names it."""
        return "Penalized ML" if self.firth else "Standard ML"

    @property
    def conflev(self) -> float:
        """The level of the limits."""
        return 1 - self.alpha

    @property
    def y(self) -> pd.Series:
        """The response, as 0 and 1."""
        return pd.Series(self._kept.problem.y, self._kept.rows.index, copy=True)

    @property
    def linear_predictors(self) -> pd.Series:
        """The log odds of the rows that were used."""
        return pd.Series(self._kept.problem.linear_predictor(self._estimate.x), self._kept.rows.index)

    @property
    def hat_diag(self) -> pd.Series:
        """The leverages."""
        problem = self._kept.problem
        return pd.Series(problem.leverages(problem.estimate.minimiser), self._kept.rows.index)

    def coef(self) -> pd.Series:
        """The coefficients."""
        return self.coefficients

    def vcov(self) -> pd.DataFrame:
        """The covariance of the coefficients. As in R, each row's leverage is added to its weight."""
        return NamedMatrix(self.var, self._names, self._names)

    def confint(self, parm: Any = None, level: float | None = None, exp: bool = False) -> pd.DataFrame:
        """The limits of the coefficients in ``parm``, by default at the fit's level; ``exp`` gives odds."""
        level = self.conflev if level is None else check_number(level, "level", 0, 1, strict=True)
        limits = self._limits if abs(level - self.conflev) < 1e-15 else self._find_limits(1 - level)
        headings = [f"{side} {format_number(100 * level)}%" for side in ("Lower", "Upper")]
        table = NamedMatrix(np.exp(limits) if check_flag(exp, "exp") else limits, self._names, headings)
        return table.take(intervals.choose(self._names, parm, "parm"))

    def confint_default(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals for the coefficients named in ``parm``."""
        values, names = self._estimate.coefficients, pd.Index(self._names)
        return intervals.wald(values, self._standard_errors, names, parm, level, special.ndtri)

    def nobs(self) -> float:
        """The number of cases: the sum of the weights."""
        return self.n

    def fitted(self) -> pd.Series:
        """The probabilities of the training rows, which are R's field ``predict``."""
        return self.predict(type="response")

    def predict(
        self, newdata: Any = None, type: str = "link", flic: bool = False, se_fit: bool = False
    ) -> Any:
        """Predict new rows, or the training rows.

        Parameters
        ----------
        newdata : DataFrame, mapping or array, optional
        type : {"link", "response"}
        flic : bool
            Use the intercept that is refitted without the penalty.
        se_fit : bool
            Also give standard errors.

        Returns
        -------
        Series, or with ``se_fit`` a `Prediction`
        """
        as_probability, estimate = match_arg(type, ("link", "response"), "type") == "response", self._estimate
        if check_flag(flic, "flic") and not self.flic:
            if not self._blueprint.intercept:
                raise ValueError("flic corrects the intercept, but the formula has none")
            estimate = fit_firth(self._kept.problem, correct_intercept=True)
        if newdata is None:
            design, offset, labels = self._kept.problem.design, self._kept.problem.offset, self._kept.rows
        else:
            rows = self._blueprint.encode(newdata)
            design, labels = design_of(rows, self._blueprint.intercept), RowLabels(rows.index)
            offset = 0.0 if rows.offset is None else rows.offset
        eta = estimate.basis.linear_predictor(estimate.x, design) + offset
        values = pd.Series(*labels.pad(special.expit(eta) if as_probability else eta))
        if not check_flag(se_fit, "se_fit"):
            return values
        errors = np.linalg.norm(estimate.basis.rows(design) @ estimate.root, axis=1)
        slopes = special.expit(eta) * special.expit(-eta) if as_probability else 1.0
        return Prediction(values, pd.Series(*labels.pad(errors * slopes)))

    def summary(self) -> LogistfSummary:
        """The same fit, which prints its table of limits and tests."""
        return LogistfSummary(**{each.name: getattr(self, each.name) for each in fields(self)})

    def __str__(self) -> str:
        return printouts.fit_text(self)


class LogistfSummary(LogistfFit):
    """As in R, a summary has the fit's own fields."""

    def __str__(self) -> str:
        return printouts.summary_text(self)
