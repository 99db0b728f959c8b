"""What the fits of ``lm`` and ``glm`` have in common."""

from __future__ import annotations

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Positions, Vector
from hdda.conditions import quoted
from hdda.formulas.frame import ModelFrame
from hdda.frames.tables import text_index
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.inputs.blueprint import FormulaBlueprint
from hdda.inputs.memory import check_fits
from hdda.inputs.model_data import ModelData, Takes, model_data
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.stats import intervals
from hdda.r.stats.families import GlmFamily
from hdda.r.stats.likelihood import Deviance
from hdda.r.stats.prediction import PredictionRows, new_rows
from hdda.r.stats.term_fit import LikelihoodFit
from hdda.regression.design import Design
from hdda.regression.diagnostics import RowDiagnostics
from hdda.regression.estimate import GlmEstimate
from hdda.regression.least_squares import LeastSquaresEstimate
from hdda.regression.prediction import EstimabilityTest, LinearModel, column_means

Estimate = TypeVar("Estimate", GlmEstimate, LeastSquaresEstimate)

_RESIDUAL_TYPES = ("deviance", "pearson", "working", "response", "partial")
_TAKES = Takes(offset=True, no_features=True)


def regression_data(formula: str, data: Any, **options: Any) -> tuple[ModelData, ModelFrame]:
    """Read a regression's rows, and refuse a model too large for the memory."""
    read = model_data(formula=formula, data=data, takes=_TAKES, **options)
    assert read.frame is not None
    p = len(read.frame.encoding.column_names)
    # A step holds about four matrices the size of the triangular factor.
    check_fits(4 * min(len(read), p), p, f"the workspace for {p:,} coefficients", "use fewer terms or levels")
    return read, read.frame


def check_rank(frame: ModelFrame, estimate: Estimate, singular_ok: bool) -> None:
    """Refuse a fit with aliased columns, unless they are allowed."""
    if not check_flag(singular_ok, "singular_ok") and np.isnan(estimate.coefficients).any():
        names = np.array(frame.encoding.column_names)[np.isnan(estimate.coefficients)]
        raise ValueError(f"singular fit encountered: {quoted(names)} depend on earlier columns")


@dataclass(frozen=True, eq=False)
class FittedRows(Generic[Estimate]):
    """The part of a regression that has an entry for each training row."""

    frame: ModelFrame
    estimate: Estimate

    @cached_property
    def diagnostics(self) -> RowDiagnostics:
        """The residuals and influence, as arrays."""
        return RowDiagnostics(self.estimate)

    @property
    def design(self) -> Design:
        """The model matrix, as blocks."""
        return self.estimate.problem.columns.design

    def labelled(self, values: Vector) -> pd.Series:
        """Label one value for each row that was used."""
        return pd.Series(values, self.frame.index, copy=True)

    def padded(self, values: Vector) -> pd.Series:
        """As `labelled`, but under ``na.exclude`` the incomplete rows come back as NaN."""
        return pd.Series(*self.frame.pad(values), copy=True)

    def padded_if_weighted(self, values: Vector) -> pd.Series:
        """As `padded`, without the rows of weight zero."""
        labelled, weights = self.padded(values), self.diagnostics.prior_weights
        return labelled if weights.all() else labelled[self.frame.pad(weights)[0] != 0]


@dataclass(frozen=True, eq=False, repr=False)
class RegressionFit(LikelihoodFit[FittedRows[Estimate]], Generic[Estimate]):
    """A fitted ``lm`` or ``glm``. R's fields are attributes, and R's generics are methods."""

    _blueprint: FormulaBlueprint
    _linear: LinearModel
    family: GlmFamily

    _is_glm: ClassVar[bool]
    # Whether the fit estimates a parameter of its family, which `_refit` holds fixed.
    _has_own_parameter: ClassVar[bool] = False

    @abstractmethod
    def _refit(self, design: Design) -> Estimate:
        """Fit the same response, weights and offset to another design, on arrays and silently."""

    @property
    @abstractmethod
    def _dispersion(self) -> float:
        """The factor that scales the variance function."""

    @property
    @abstractmethod
    def _tolerance(self) -> float:
        """The threshold below which a column was aliased."""

    @property
    def _estimates_dispersion(self) -> bool:
        """Whether the dispersion is estimated; otherwise it is 1."""
        return self.family._estimates_dispersion

    def _with_estimate(self, frame: ModelFrame, estimate: Estimate) -> Self:
        """The same kind of fit, for other terms or another response on the same rows."""
        return replace(
            self,
            _blueprint=FormulaBlueprint(frame.encoding),
            _training=FittedRows(frame, estimate),
            _linear=LinearModel.of(estimate),
        )

    @cached_property
    def _shared_names(self) -> pd.Index:
        return text_index(self._encoding.column_names)

    @property
    def _names(self) -> pd.Index:
        """The names of the coefficients, as a view, so that renaming a result's axis changes no other."""
        return self._shared_names.view()

    @cached_property
    def _n_omitted(self) -> int:
        return len(self._kept.frame.omitted)

    @cached_property
    def _column_means(self) -> Vector:
        return column_means(self._kept.estimate.problem.columns, self._linear.factorization.kept)

    @cached_property
    def _estimability(self) -> EstimabilityTest | None:
        if self.rank == len(self._linear.coefficients):
            return None
        return EstimabilityTest.of(self._kept.estimate.problem, self._linear.factorization)

    def _rows_to_predict(self, newdata: Any) -> PredictionRows:
        if newdata is None:
            return PredictionRows(self._linear, self._kept.frame, self._kept.design, is_training=True)
        return new_rows(self._linear, self._blueprint.encode(newdata), self._estimability)

    @property
    def coefficients(self) -> pd.Series:
        """The coefficients, NaN where aliased."""
        return NamedVector(self._linear.coefficients, self._names, copy=True)

    @property
    def rank(self) -> int:
        """The number of coefficients that are not aliased."""
        return len(self._linear.factorization.kept)

    @property
    def df_residual(self) -> int:
        """The residual degrees of freedom."""
        return self.nobs() - self.rank

    @property
    def fitted_values(self) -> pd.Series:
        """The fitted means of the rows that were used."""
        return self._kept.labelled(self._kept.estimate.fitted)

    @property
    def y(self) -> pd.Series:
        """The response as it was fitted: for the binomial, the proportion of successes."""
        return self._kept.labelled(self._kept.estimate.problem.y)

    @property
    def offset(self) -> pd.Series | None:
        """The offset, if there is one."""
        offset = self._kept.frame.offset
        return None if offset is None else self._kept.labelled(offset)

    @property
    def assign(self) -> Positions:
        """Each coefficient's term, counted from 1; the intercept's is 0."""
        return self._encoding.assign.copy()

    def coef(self, complete: bool = True) -> pd.Series:
        """The coefficients; unless ``complete``, without the aliased ones."""
        return self.coefficients if check_flag(complete, "complete") else self.coefficients.dropna()

    def vcov(self, complete: bool = True) -> pd.DataFrame:
        """The covariance of the coefficients; if ``complete``, with NaN for the aliased ones."""
        kept, names = self._linear.factorization.kept, self._names
        matrix = self._linear.factorization.covariance(self._dispersion)
        if not check_flag(complete, "complete"):
            names = names[kept]
        elif len(kept) < len(names):
            known, matrix = matrix, np.full((len(names), len(names)), np.nan)
            matrix[np.ix_(kept, kept)] = known
        return NamedMatrix(matrix, names, names.view(), copy=False)

    def fitted(self) -> pd.Series:
        """The fitted means."""
        return self._kept.padded(self._kept.estimate.fitted)

    @property
    def deviance(self) -> Deviance:
        """The residual deviance; for ``lm``, the residual sum of squares."""
        return Deviance(self._linear.deviance)

    def nobs(self) -> int:
        """The number of rows with a positive weight."""
        return self._linear.n_observations

    def _residuals(self, type: str) -> pd.Series | pd.DataFrame:
        type, kept = match_arg(type, _RESIDUAL_TYPES, "type"), self._kept
        if type != "partial":
            return kept.padded(kept.diagnostics.residuals(type))
        effects: pd.DataFrame = self._rows_to_predict(None).by_term(None, self._column_means, None).fit
        return effects + kept.frame.pad(kept.estimate.working_residuals)[0][:, None]

    def confint_default(self, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
        """Wald intervals for the coefficients named in ``parm``, from the normal distribution."""
        errors = self._linear.standard_errors(self._dispersion)
        return intervals.wald(self._linear.coefficients, errors, self._names, parm, level, special.ndtri)

    def hatvalues(self) -> pd.Series:
        """The leverage of each row with a positive weight."""
        return self._kept.padded_if_weighted(self._kept.diagnostics.leverages).fillna(0.0)

    def cooks_distance(self) -> pd.Series:
        """Cook's distance of each row with a positive weight."""
        return self._kept.padded_if_weighted(self._kept.diagnostics.cooks_distances(self._dispersion))

    def rstudent(self) -> pd.Series:
        """The studentised residuals; for ``glm``, Williams's (1987) approximation."""
        values = self._kept.diagnostics.studentised(self.family._estimates_dispersion)
        return self._kept.padded_if_weighted(values)

    def plot(self, which: Any = (1, 2, 3, 5), *, id_n: int = 3, ax: Any = None) -> Any:
        """Draw R's diagnostic plots of the rows with a positive weight.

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
        from hdda.plots.diagnostics import Diagnostics, plot_diagnostics

        numbers = [check_count(number, "which", 1, 5) for number in np.ravel(which)]
        if not numbers:
            raise ValueError("which must name at least one plot")
        rows = self._kept.diagnostics
        weighted = rows.prior_weights > 0
        diagnostics = Diagnostics(
            labels=self._kept.frame.index[weighted],
            predicted=rows.estimate.linear_predictor[weighted],
            residuals=rows.residuals("pearson" if self._is_glm else "response")[weighted],
            pearson=rows.standardised("pearson", self._dispersion)[weighted],
            deviance=rows.standardised("deviance", self._dispersion)[weighted],
            leverage=rows.leverages[weighted],
            cook=rows.cooks_distances(self._dispersion)[weighted],
            rank=self.rank,
            generalised=self._is_glm,
            n_labelled=check_count(id_n, "id_n", 0),
        )
        axes = plot_diagnostics(diagnostics, numbers, ax)
        return axes[0] if len(axes) == 1 else np.array(axes, dtype=object)


AnyFit: TypeAlias = RegressionFit[Any]
