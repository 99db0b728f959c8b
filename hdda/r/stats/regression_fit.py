"""What the fits of ``lm`` and ``glm`` have in common."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Positions, Vector
from hdda.conditions import quoted
from hdda.formulas.frame import ModelFrame, build_frame
from hdda.formulas.terms import Terms
from hdda.inputs.arguments import check_flag, check_number, match_arg
from hdda.inputs.memory import check_fits
from hdda.printing.printable import Printable
from hdda.r.stats import influence, intervals, likelihood
from hdda.r.stats.prediction import partial_residuals
from hdda.regression.design import Design
from hdda.regression.irls import GlmEstimate
from hdda.regression.least_squares import LeastSquaresEstimate
from hdda.regression.prediction import AliasTest

if TYPE_CHECKING:
    from hdda.r.stats.families import GlmFamily

Estimate = TypeVar("Estimate", GlmEstimate, LeastSquaresEstimate)
_RESIDUAL_TYPES = ("deviance", "pearson", "working", "response", "partial")


def complete_frame(formula: str, data: Any, na_action: str | None, options: dict[str, Any]) -> ModelFrame:
    """The model frame of a fit, which has no way to pass missing values through."""
    action = "na.fail" if na_action in (None, "na.pass") else na_action
    frame = build_frame(formula, data, na_action=action, drop_unused_classes=False, **options)
    if frame.weights is not None and not frame.weights.any():
        raise ValueError("no row has a positive weight")
    p = len(frame.encoding.column_names)
    # A step holds about four matrices the size of the triangular factor.
    check_fits(
        4 * min(frame.n_rows, p), p, f"the workspace for {p:,} coefficients", "use fewer terms or levels"
    )
    return frame


def keep_arguments(frame: ModelFrame, **arguments: Any) -> dict[str, Any]:
    """The arguments that were given, safe from later edits."""
    kept = {name: copy.copy(value) for name, value in arguments.items() if value is not None}
    if "contrasts" in kept:
        kept["contrasts"] = copy.deepcopy(kept["contrasts"])
    return kept | {"data": frame.data}


def check_rank(frame: ModelFrame, estimate: Estimate, singular_ok: bool) -> None:
    """Refuse a fit with aliased columns, unless they are allowed."""
    if not check_flag(singular_ok, "singular_ok") and np.isnan(estimate.coefficients).any():
        names = np.array(frame.encoding.column_names)[np.isnan(estimate.coefficients)]
        raise ValueError(f"singular fit encountered: {quoted(names)} depend on earlier columns")


@dataclass(frozen=True, eq=False, repr=False)
class RegressionFit(Printable, ABC, Generic[Estimate]):
    """A fitted ``lm`` or ``glm``. R's fields are attributes, and R's generics are methods.

    Attributes
    ----------
    frame : ModelFrame
        The rows and variables that were used.
    arguments : dict
        The arguments of the call.
    family : GlmFamily
    estimate
        The fit as arrays.
    """

    frame: ModelFrame
    arguments: dict[str, Any]
    family: GlmFamily
    estimate: Estimate

    @abstractmethod
    def refit(self, design: Design) -> Estimate:
        """Fit the same response, weights and offset to another design, on arrays and silently."""

    @abstractmethod
    def logLik(self) -> likelihood.LogLik:
        """The log-likelihood."""

    @property
    @abstractmethod
    def dispersion(self) -> float:
        """The factor that scales the variance function."""

    @property
    @abstractmethod
    def tolerance(self) -> float:
        """The threshold below which a column was aliased."""

    @property
    def coefficients(self) -> pd.Series:
        """The coefficients, NaN where aliased."""
        return pd.Series(self.estimate.coefficients, self.names, copy=True)

    @property
    def names(self) -> pd.Index:
        """The names of the coefficients."""
        return self._names.view()

    @cached_property
    def _names(self) -> pd.Index:
        return pd.Index(self.frame.encoding.column_names)

    @property
    def rank(self) -> int:
        """The number of coefficients that are not aliased."""
        return self.estimate.rank

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.nobs() - self.rank

    @property
    def fitted_values(self) -> pd.Series:
        """The fitted means of the rows that were used."""
        return self.by_row(self.estimate.fitted)

    @property
    def y(self) -> pd.Series:
        """The response as it was fitted: for the binomial, the proportion of successes."""
        return self.by_row(self.estimate.problem.y)

    @property
    def offset(self) -> pd.Series | None:
        """The offset, if there is one."""
        return None if self.frame.offset is None else self.by_row(self.frame.offset)

    @property
    def formula(self) -> str:
        """The formula, with a dot written out."""
        return self.terms.formula

    @property
    def terms(self) -> Terms:
        """The formula's meaning; its ``labels`` are R's ``term.labels``."""
        return self.frame.encoding.terms

    @property
    def na_action(self) -> pd.Series | None:
        """The positions, from 0, of the rows of the data that were dropped for a missing value."""
        omitted = self.frame.omitted
        return pd.Series(omitted, self.frame.data.index[omitted], copy=True) if len(omitted) else None

    @property
    def assign(self) -> Positions:
        """Each coefficient's term, counted from 1; the intercept's is 0."""
        return self.frame.encoding.assign.copy()

    @property
    def xlevels(self) -> Any:
        """The levels of each factor."""
        return self.frame.encoding.xlevels

    @property
    def contrasts(self) -> Any:
        """The contrasts of each factor."""
        return self.frame.encoding.contrasts

    @property
    def model(self) -> pd.DataFrame:
        """The model frame."""
        return self.frame.to_pandas()

    @cached_property
    def prior(self) -> Vector:
        """The prior weights as an array."""
        weights = self.estimate.problem.weights
        return np.ones(self.frame.n_rows) if weights is None else weights

    @cached_property
    def alias_test(self) -> AliasTest:
        """What tells the new rows that a fit with aliased columns cannot speak for."""
        return AliasTest.of(self.estimate.factorization, self.estimate.problem.weights)

    def by_row(self, values: Vector) -> pd.Series:
        """Label one value for each row that was used."""
        return pd.Series(values, self.frame.index, copy=True)

    def padded(self, values: Vector) -> pd.Series:
        """As `by_row`, but under ``na.exclude`` the incomplete rows come back as NaN."""
        return pd.Series(*self.frame.pad(values), copy=True)

    def coef(self, complete: bool = True) -> pd.Series:
        """The coefficients; unless ``complete``, without the aliased ones."""
        return self.coefficients if check_flag(complete, "complete") else self.coefficients.dropna()

    def vcov(self, complete: bool = True) -> pd.DataFrame:
        """The covariance of the coefficients; if ``complete``, with NaN for the aliased ones."""
        kept, names = self.estimate.factorization.kept, self.names
        matrix = self.estimate.factorization.covariance(self.dispersion)
        if not check_flag(complete, "complete"):
            names = names[kept]
        elif len(kept) < len(names):
            known, matrix = matrix, np.full((len(names), len(names)), np.nan)
            matrix[np.ix_(kept, kept)] = known
        return pd.DataFrame(matrix, names, names.view(), copy=False)

    def fitted(self) -> pd.Series:
        """The fitted means."""
        return self.padded(self.estimate.fitted)

    def deviance(self) -> float:
        """The residual deviance; for ``lm``, the residual sum of squares."""
        return self.estimate.deviance

    def nobs(self) -> int:
        """The number of rows with a positive weight."""
        weights = self.estimate.problem.weights
        return self.frame.n_rows if weights is None else int(np.count_nonzero(weights))

    def residual_values(self, type: str) -> Vector:
        """The deviance, Pearson, working or response residuals, as an array."""
        if type == "working":
            return self.estimate.working_residuals
        y, mu, family = self.estimate.problem.y, self.estimate.fitted, self.estimate.problem.family
        if type == "response":
            return y - mu
        if type == "pearson":
            return (y - mu) * np.sqrt(self.prior / family.variances(mu))
        sizes = np.sqrt(np.maximum(self.prior * family.deviances(y, mu), 0.0))
        return np.copysign(sizes, y - mu) if self.df_residual else np.zeros(len(y))

    def _residuals(self, type: str) -> pd.Series | pd.DataFrame:
        type = match_arg(type, _RESIDUAL_TYPES, "type")
        return partial_residuals(self) if type == "partial" else self.padded(self.residual_values(type))

    def confint_default(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals for the coefficients named in ``parm``, from the normal distribution."""
        return intervals.wald(self, parm, level, special.ndtri)

    def AIC(self, *others: Any, k: float = 2) -> float | pd.DataFrame:
        """``-2 logLik + k df``; for several fits, a table."""
        return likelihood.information_criterion((self, *others), check_number(k, "k"))

    def BIC(self, *others: Any) -> float | pd.DataFrame:
        """``-2 logLik + log(n) df``; for several fits, a table."""
        return likelihood.information_criterion((self, *others), None)

    @cached_property
    def leverages(self) -> Vector:
        """The diagonal of the hat matrix, as an array."""
        return influence.leverages(self.estimate)

    def hatvalues(self) -> pd.Series:
        """The leverage of each row with a positive weight."""
        return influence.label(self, self.leverages).fillna(0.0)

    def cooks_distance(self) -> pd.Series:
        """Cook's distance of each row with a positive weight."""
        return influence.label(self, influence.cooks_distances(self))

    def rstudent(self) -> pd.Series:
        """The studentised residuals; for ``glm``, Williams's (1987) approximation."""
        return influence.label(self, influence.studentised(self))

    def plot(self, which: Any = (1, 2, 3, 5), *, id_n: int = 3, ax: Any = None) -> Any:
        """Draw R's diagnostic plots.

        Parameters
        ----------
        which : int or sequence of int
            1, residuals against fitted values; 2, a Q-Q plot; 3, scale against location;
            4, Cook's distances; 5, residuals against leverage.
        id_n : int
            How many extreme points to label.
        ax : Axes or array of Axes, optional
            One for each plot.

        Returns
        -------
        Axes or array of Axes
        """
        return influence.plot_diagnostics(self, which, id_n, ax)

    def anova(self, *others: Any, **options: Any) -> Any:
        """The sequential analysis of variance or deviance, or a comparison with other fits."""
        from hdda.r.stats.anova import anova

        return anova(self, *others, **options)

    def drop1(self, *args: Any, **options: Any) -> Any:
        """Try dropping each term."""
        from hdda.r.stats.drop1_add1 import drop1

        return drop1(self, *args, **options)

    def add1(self, *args: Any, **options: Any) -> Any:
        """Try adding each term of a scope."""
        from hdda.r.stats.drop1_add1 import add1

        return add1(self, *args, **options)

    def step(self, *args: Any, **options: Any) -> Any:
        """Choose a model by AIC."""
        from hdda.r.stats.step import step

        return step(self, *args, **options)

    def update(self, *args: Any, **options: Any) -> Any:
        """Refit with a changed formula or changed arguments."""
        from hdda.r.stats.update import update

        return update(self, *args, **options)


AnyFit: TypeAlias = RegressionFit[Any]
