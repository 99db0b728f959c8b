"""Predictions of ``lm`` and ``glm``, with their standard errors and intervals."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Array, Vector
from hdda.conditions import quoted, warn
from hdda.formulas.frame import ModelFrame
from hdda.frames.foreign import unmasked
from hdda.frames.tables import check_same_index
from hdda.inputs.blueprint import Rows
from hdda.printing.printable import Printable
from hdda.r.stats.intervals import choose, tail_probabilities
from hdda.regression.design import Design
from hdda.regression.families import Family
from hdda.regression.prediction import EstimabilityTest, LinearModel, term_effects


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Printable):
    """Predictions with their standard errors.

    Attributes
    ----------
    fit, se_fit : Series or DataFrame
    residual_scale : float
        The root of the dispersion.
    df : float or None
        The degrees of freedom of that scale, for ``lm``.
    lwr, upr : DataFrame or None
        The limits of intervals for terms.
    """

    fit: Any
    se_fit: Any = None
    residual_scale: float | None = None
    df: float | None = None
    lwr: Any = None
    upr: Any = None

    def __str__(self) -> str:
        return "\n\n".join(f"${name}\n{value}" for name, value in vars(self).items() if value is not None)


@dataclass(frozen=True, eq=False)
class PredictionRows:
    """The rows to predict: new ones, or the fit's own."""

    model: LinearModel
    frame: ModelFrame
    design: Design
    is_training: bool = False

    def _labelled(self, values: Array, columns: list[str] | None = None) -> Any:
        padded, index = self.frame.pad(values)
        if columns is None:
            return pd.Series(padded, index, copy=False)
        return pd.DataFrame(padded, index, columns, copy=False)

    def linear(self, scale: float | None, family: Family | None = None) -> Prediction:
        """The linear predictor or, given a family, the means; with errors if there is a scale."""
        factorization = self.model.factorization
        values = factorization.predict(self.model.scaled_coef, self.design)
        if self.frame.offset is not None:
            values += self.frame.offset
        slope: Vector | float = 1.0
        if family is not None:
            values, slope = family.means(values)
        if scale is None:
            return Prediction(self._labelled(values))
        errors = scale * np.abs(slope) * np.sqrt(factorization.variance_factors(self.design))
        return Prediction(self._labelled(values), self._labelled(errors), scale)

    def by_term(self, terms: Any, means: Vector, scale: float | None) -> Prediction:
        """Each term's part of the linear predictor, centred on the columns' training ``means``."""
        encoding = self.frame.encoding
        chosen = choose(encoding.terms.labels, terms, "terms")
        labels = [encoding.terms.labels[i] for i in chosen]
        groups = [encoding.assign == i + 1 for i in chosen]
        effects, factors, constant = term_effects(
            self.model.factorization, self.model.scaled_coef, means, self.design, groups, scale is not None
        )
        table = self._labelled(effects, labels)
        table.attrs["constant"] = constant
        if scale is None:
            return Prediction(table)
        return Prediction(table, self._labelled(scale * np.sqrt(factors), labels), scale)

    def future_variances(self, scale: float, pred_var: Any, weights: Any, weighted: bool) -> Vector:
        """The variances of future responses at these rows, with R's warnings if the fit was ``weighted``."""
        if self.is_training:
            warn("predictions on current data refer to _future_ responses")
        if pred_var is not None:
            return self._per_row(pred_var, "pred_var")
        if weights is None and weighted and self.is_training:
            warn("assuming prediction variance inversely proportional to weights used for fitting")
            weights = self.frame.weights
        elif weights is None and weighted:
            warn("Assuming constant prediction variance even though model fit is weighted")
        with np.errstate(divide="ignore"):
            return scale**2 / self._per_row(1.0 if weights is None else weights, "weights")

    def _per_row(self, given: Any, name: str) -> Vector:
        check_same_index(self.frame.index, given, "the rows to predict", name)
        values = self.frame.evaluate(given, name) if isinstance(given, str) else np.asarray(unmasked(given))
        fits = values.shape in ((), (1,), (self.frame.n_rows,)) and values.dtype.kind in "iuf"
        if not fits or (values < 0).any():
            raise ValueError(f"{name} must be one number, or one for each row, and not negative")
        return self.frame.pad(np.full(self.frame.n_rows, values, dtype=float))[0]


def new_rows(model: LinearModel, rows: Rows, estimability: EstimabilityTest | None) -> PredictionRows:
    """Take encoded rows, and warn of those whose prediction depends on which columns were aliased."""
    assert rows.frame is not None
    design = rows.frame.design()
    if estimability is not None and (doubtful := estimability.failed_by(design)).any():
        warn(
            "prediction from rank-deficient fit has doubtful cases: rows "
            f"{quoted(rows.frame.index[doubtful])} depend on the aliased coefficients"
        )
    return PredictionRows(model, rows.frame, design)


def with_limits(result: Prediction, noise: Vector | float, level: float, df: float) -> Prediction:
    """Add intervals from Student's t, for a variance of ``se_fit^2 + noise``."""
    quantile = special.stdtrit(df, tail_probabilities(level)[1])
    half = quantile * np.sqrt(result.se_fit.to_numpy().T ** 2 + noise).T
    if result.fit.ndim == 2:
        return replace(result, lwr=result.fit - half, upr=result.fit + half)
    centre = result.fit.to_numpy()
    table = np.column_stack([centre, centre - half, centre + half])
    return replace(result, fit=pd.DataFrame(table, result.fit.index, ["fit", "lwr", "upr"]))
