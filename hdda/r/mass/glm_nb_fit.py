"""What `glm_nb` returns, and its summary."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.conditions import warn
from hdda.inputs.arguments import check_number
from hdda.inputs.blueprint import Blueprint, FormulaBlueprint, Rows
from hdda.printing.numbers import format_numbers, round_decimals
from hdda.r.stats.anova import anova, comparable_fits
from hdda.r.stats.glm_fit import GlmFit
from hdda.r.stats.nested_fits import likelihood_ratio_table
from hdda.r.stats.summaries import GlmSummary
from hdda.regression.negative_binomial import Shape


@dataclass(frozen=True, eq=False)
class ArrayBlueprint(FormulaBlueprint):
    """For ``(x, y)`` fitted as ``y ~ .``: new rows are read as ``x`` was, and then given those ``labels``."""

    source: Blueprint = field(kw_only=True)
    labels: tuple[str, ...] = field(kw_only=True)

    def _encode(self, newdata: Any, name: str, has_offset: bool) -> Rows:
        rows = self.source.encode(newdata, name)
        return super()._encode(pd.DataFrame(rows.x, rows.index, list(self.labels)), name, has_offset)


@dataclass(frozen=True, eq=False, repr=False)
class NegbinSummary(GlmSummary):
    """The summary of a negative binomial regression: a glm's, with theta and the log-likelihood."""

    theta: float
    SE_theta: float
    twologlik: float
    th_warn: str | None

    def __str__(self) -> str:
        # Both are shown to the third significant digit of the standard error.
        decimals = max(2 - math.floor(math.log10(self.SE_theta)), 0) if 0 < self.SE_theta < math.inf else 0
        theta, error, twice = (
            format_numbers(round_decimals([value], places), nsmall=places)[0]
            for value, places in ((self.theta, decimals), (self.SE_theta, decimals), (self.twologlik, 3))
        )
        lines = [super().__str__(), "", f"              Theta:  {theta} ", f"          Std. Err.:  {error} "]
        if self.th_warn:
            lines.append(f"Warning while fitting theta: {self.th_warn} ")
        return "\n".join([*lines, "", f" 2 x log-likelihood:  {twice} "])


@dataclass(frozen=True, eq=False, repr=False)
class NegbinFit(GlmFit):
    """A negative binomial regression: a `GlmFit` at the estimated theta, which counts as a parameter."""

    _shape: Shape

    _has_own_parameter = True

    @property
    def _estimates_dispersion(self) -> bool:
        return False

    @property
    def theta(self) -> float:
        """The shape: the variance is ``mu + mu^2 / theta``."""
        return self._shape.theta

    @property
    def SE_theta(self) -> float:
        """The standard error of theta, from the observed information."""
        return self._shape.standard_error

    @property
    def th_warn(self) -> str | None:
        """What went wrong with theta, if anything."""
        return "iteration limit reached, as theta grows without bound" if self._shape.unbounded else None

    @property
    def twologlik(self) -> float:
        """Twice the log-likelihood."""
        return 2 * self._n_parameters - self.aic

    @property
    def _n_parameters(self) -> int:
        return self.rank + 1

    def extractAIC(self, scale: float = 0, k: float = 2) -> Vector:
        """The rank, and the AIC with penalty ``k``. As in R, theta is not counted."""
        check_number(scale, "scale", 0)
        df = self._linear.n_rows - self.df_residual
        return np.array([df, check_number(k, "k") * df - self.twologlik])

    def summary(self, dispersion: float | None = 1, correlation: bool = False) -> NegbinSummary:
        """The coefficient table, the deviances and theta."""
        plain = super().summary(dispersion, correlation)
        shared = {each.name: getattr(plain, each.name) for each in fields(plain)}
        return NegbinSummary(
            **shared, theta=self.theta, SE_theta=self.SE_theta, twologlik=self.twologlik, th_warn=self.th_warn
        )

    def anova(self, *others: NegbinFit, test: Any = "Chisq") -> pd.DataFrame:  # type: ignore[override]
        """Test the terms in turn at the fit's theta; or compare nested fits, each at its own theta."""
        if not others:
            warn("tests made without re-estimating 'theta'")
            return anova.__wrapped__(self, test=test)  # type: ignore[attr-defined]
        if not all(isinstance(other, NegbinFit) for other in others):
            raise TypeError("anova compares a glm_nb fit only with others of its kind")
        if test != "Chisq":
            warn("only Chi-squared LR tests are implemented")
        fits: list[Any] = sorted(comparable_fits([self, *others]), key=lambda fit: -fit.df_residual)
        twice = np.array([fit.twologlik for fit in fits])
        columns = {
            "theta": [fit.theta for fit in fits],
            "Resid. df": [fit.df_residual for fit in fits],
            "   2 x log-lik.": twice,
        }
        return likelihood_ratio_table("Negative Binomial Models", fits, columns, -twice, "Chisq", "   df")


anova.register(NegbinFit, NegbinFit.anova)  # type: ignore[attr-defined]
