"""The fit that `plsr` and `pcr` return."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Array, Matrix, Positions, Vector
from hdda.formulas.frame import build_frame
from hdda.frames.rows import RowLabels
from hdda.inputs.arguments import check_flag, match_arg
from hdda.inputs.features import check_paired, read_features
from hdda.inputs.vectors import read_numbers
from hdda.model import Model
from hdda.printing.tables import NamedMatrix, NamedVector
from hdda.r.pls.results import (
    ComponentErrors,
    ComponentSummary,
    Loadings,
    model_names,
    response_panels,
    without_single_axes,
)
from hdda.r.pls.segments import Validation, summed_squares
from hdda.regression.components import ComponentModel

ALGORITHMS = {
    "kernelpls": "kernel",
    "widekernelpls": "wide kernel",
    "oscorespls": "orthogonal scores",
    "simpls": "simpls",
    "svdpc": "singular value decomposition",
}
_PLOTS = ("prediction", "validation", "coefficients", "scores", "loadings", "biplot")


@dataclass(frozen=True, eq=False)
class ComponentRows:
    """What the fit keeps for each training row."""

    labels: RowLabels
    y: Matrix
    scores: Matrix
    validation: Validation | None
    n_omitted: int


@dataclass(frozen=True, eq=False, repr=False)
class ComponentRegression(Model[ComponentRows]):
    """A `plsr` or `pcr` fit, for n rows, p features, m responses and k components.

    Attributes
    ----------
    coefficients : (p, m, k) array, for the scaled features if ``scale`` was asked for.
    fitted_values : (n, m, k) array.
    scores, Yscores, loadings, loading_weights, Yloadings, projection : DataFrame, by component.
    Xmeans, Ymeans, scale, Xvar, Xtotvar, ncomp, method, center, validation : as in R.
    """

    _model: ComponentModel
    _loadings: Matrix
    _weights: Matrix | None
    _responses: tuple[str, ...]
    _explained: Vector
    _segments: str
    Xtotvar: float
    method: str
    center: bool

    @property
    def ncomp(self) -> int:
        return self._model.n_components

    @property
    def validation(self) -> Validation | None:
        return self._kept.validation

    @property
    def scale(self) -> pd.Series | None:
        inverse = self._model.inverse_scale
        if inverse is None:
            return None
        return NamedVector(np.divide(1, inverse, out=np.zeros(len(inverse)), where=inverse > 0), self._names)

    @property
    def Xmeans(self) -> pd.Series:
        inverse = self._model.inverse_scale
        return NamedVector(self._model.centre * (1 if inverse is None else inverse), self._names)

    @property
    def Ymeans(self) -> pd.Series:
        return NamedVector(self._model.y_centre, self._responses, copy=True)

    @property
    def Xvar(self) -> pd.Series:
        return NamedVector(self._explained, self._components, copy=True)

    @property
    def scores(self) -> pd.DataFrame:
        return NamedMatrix(*self._kept.labels.pad(self._kept.scores), self._components, copy=True)

    @property
    def Yscores(self) -> pd.DataFrame | None:
        if self.method == "svdpc":
            return None
        q, y = self._model.y_loadings, self._kept.y
        before = y[:, None] - self._with_intercept(self._fitted)[:, :-1]
        values = np.einsum("ikm,mk->ik", before, q) / np.where(q.any(axis=0), np.sum(q**2, axis=0), 1)
        if self.method == "simpls":
            values *= q[0] ** 2
        elif self.method == "oscorespls" and len(q) == 1:
            values *= q[0]
        return NamedMatrix(*self._kept.labels.pad(values), self._components)

    @property
    def loadings(self) -> pd.DataFrame:
        return Loadings(self._loadings, self._names, self._components, copy=True)

    @property
    def loading_weights(self) -> pd.DataFrame | None:
        weights = self._weights
        return None if weights is None else Loadings(weights, self._names, self._components, copy=True)

    @property
    def Yloadings(self) -> pd.DataFrame:
        return Loadings(self._model.y_loadings, self._responses, self._components, copy=True)

    @property
    def projection(self) -> pd.DataFrame:
        return NamedMatrix(self._model.projection, self._names, self._components, copy=True)

    @property
    def coefficients(self) -> Array:
        return np.cumsum(self._model.projection[:, None] * self._model.y_loadings, axis=2)

    @property
    def fitted_values(self) -> Array:
        return self._fitted.transpose(0, 2, 1)

    def coef(self, ncomp: Any = None, comps: Any = None, intercept: bool = False) -> Any:
        """The coefficients, which belong to the scaled features if the fit scaled them.

        Parameters
        ----------
        ncomp : int or list of int, optional
            The models' numbers of components; by default the largest.
        comps : int or list of int, optional
            Instead, the part that each of these components adds. They count from 1.
        intercept : bool

        Returns
        -------
        Series, or a DataFrame for several responses or models
        """
        if comps is None:
            counts = self._counts(self.ncomp if ncomp is None else ncomp)
            values, labels = self.coefficients[:, :, counts - 1], model_names(counts)
        else:
            chosen = self._counts(comps, "comps") - 1
            values = self._model.projection[:, None, chosen] * self._model.y_loadings[:, chosen]
            labels = [self._components[a] for a in chosen]
        names = self._names
        if check_flag(intercept, "intercept") and comps is None:
            constants = self._model.y_centre[:, None] - np.tensordot(self.Xmeans.to_numpy(), values, 1)
            values, names = np.concatenate([constants[None], values]), ["(Intercept)", *names]
        table = without_single_axes(values.transpose(0, 2, 1), names, self._responses, labels)
        return NamedVector(table) if table.ndim == 1 else NamedMatrix(table)

    def predict(
        self, newdata: Any = None, ncomp: Any = None, comps: Any = None, type: str = "response"
    ) -> Any:
        """Predict new rows, or the training rows.

        Parameters
        ----------
        newdata : table or matrix, optional
        ncomp : int or list of int, optional
            The models' numbers of components; by default every model, as in R.
        comps : int or list of int, optional
            Instead, one model made of just these components. They count from 1.
        type : {"response", "scores"}

        Returns
        -------
        Series, or a DataFrame for several responses or models
            With several of both, the columns have two levels: response and model.
        """
        if newdata is None:
            scores, index = self._kept.labels.pad(self._kept.scores)
        else:
            rows = self._blueprint.encode(newdata)
            scores, index = self._model.project(rows.x), rows.index
        counts = self._counts(ncomp) if comps is None else self._counts(comps, "comps")
        if match_arg(type, ("response", "scores"), "type") == "scores":
            return pd.DataFrame(scores[:, counts - 1], index, [self._components[a - 1] for a in counts])
        if comps is None:
            values, labels = self._model.path(scores)[:, counts - 1], model_names(counts)
        else:
            chosen = np.isin(np.arange(1, self.ncomp + 1), counts)
            values, labels = self._model.path(scores * chosen)[:, -1:], ["comps"]
        return without_single_axes(values, index, self._responses, labels)

    def fitted(self, ncomp: Any = None) -> Any:
        """The training rows' predictions by the models with ``ncomp`` components; by default, by all."""
        return self.predict(ncomp=ncomp)

    def residuals(self, ncomp: Any = None) -> Any:
        """The training rows' errors, in the shape of ``fitted``."""
        counts = self._counts(ncomp)
        values, index = self._kept.labels.pad(self._kept.y[:, None] - self._fitted[:, counts - 1])
        return without_single_axes(values, index, self._responses, model_names(counts))

    def nobs(self) -> int:
        """The number of training rows."""
        return len(self._kept.y)

    def summary(self, what: Any = "all") -> ComponentSummary:
        """The cross-validated errors and the variance explained.

        Parameters
        ----------
        what : {"all", "validation", "training"}
        """
        what, n = match_arg(what, ("all", "validation", "training"), "what"), self.nobs()
        heading = (
            f"Data: \tX dimension: {n} {len(self._names)} \n\tY dimension: {n} {len(self._responses)}\n"
            f"Fit method: {self.method}\nNumber of components considered: {self.ncomp}"
        )
        shares = self._errors("R2", "train", intercept=False).val[0]
        percentages = 100 * np.vstack([np.cumsum(self._explained) / self.Xtotvar, shares])
        table = NamedMatrix(percentages, ["X", *self._responses], model_names(self._counts(None)))
        errors = self._errors("RMSEP") if self._segments and what != "training" else None
        explained = None if what == "validation" else table
        return ComponentSummary(heading, self._segments, self._kept.n_omitted, errors, explained)

    def plot(
        self,
        plottype: str = "prediction",
        *,
        ncomp: Any = None,
        comps: Any = None,
        val_type: str = "RMSEP",
        line: bool = False,
        ax: Any = None,
    ) -> Any:
        """Draw the fit.

        Parameters
        ----------
        plottype : {"prediction", "validation", "coefficients", "scores", "loadings", "biplot"}
            Predictions are the cross-validated ones, if there are any.
        ncomp : int, optional
            The model whose predictions or coefficients to draw; by default the largest.
        comps : list of int, optional
            The components of the last three kinds; by default 1 and 2.
        val_type : {"RMSEP", "MSEP", "R2"}
        line : bool
            Add the line on which predictions are exact.
        ax : Axes, optional
            For the first two kinds, one for each response.
        """
        from hdda.plots.components import plot_biplot, plot_columns, plot_pair

        kind, ncomp = match_arg(plottype, _PLOTS, "plottype"), self.ncomp if ncomp is None else ncomp
        if kind == "validation":
            return self._errors(match_arg(val_type, ("RMSEP", "MSEP", "R2"), "val_type")).plot(ax=ax)
        if kind == "prediction":
            return self._plot_predictions(self._counts(ncomp), line, ax)
        if kind == "coefficients":
            return plot_columns(pd.DataFrame(self.coef(ncomp)), "variable", "regression coefficient", ax)
        chosen = self._counts([1, 2][: self.ncomp] if comps is None else comps, "comps") - 1
        shares = 100 * self._explained / self.Xtotvar
        labels = [f"{self._components[a]} ({shares[a]:.1f} %)" for a in chosen]
        loadings = pd.DataFrame(self._loadings[:, chosen], self._names, labels)
        if kind == "loadings":
            return plot_columns(loadings, "variable", "loading value", ax)
        if len(chosen) != 2:
            raise ValueError(f"a plot of {kind} needs two components in comps, not {len(chosen)}")
        scores = pd.DataFrame(self._kept.scores[:, chosen], self._kept.labels.index, labels)
        return plot_pair(scores, ax) if kind == "scores" else plot_biplot(scores, loadings, ax)

    def __str__(self) -> str:
        model = "Principal component" if self.method == "svdpc" else "Partial least squares"
        title = f"{model} regression, fitted with the {ALGORITHMS[self.method]} algorithm."
        return "\n".join(filter(None, [title, self._segments, "Call:", self.call]))

    @cached_property
    def _names(self) -> list[str]:
        return self._blueprint.names_or("X")

    @property
    def _components(self) -> list[str]:
        return [f"Comp {a + 1}" for a in range(self.ncomp)]

    @property
    def _fitted(self) -> Array:
        return self._model.path(self._kept.scores)

    def _with_intercept(self, path: Array) -> Array:
        return np.concatenate([np.broadcast_to(self._model.y_centre, path[:, :1].shape), path], axis=1)

    def _counts(self, given: Any, name: str = "ncomp") -> Positions:
        if given is None:
            return np.arange(1, self.ncomp + 1)
        counts = read_numbers(np.atleast_1d(given), name, 1, self.ncomp)
        if (counts % 1).any():
            raise ValueError(f"{name} must be whole numbers")
        return counts.astype(np.intp)

    def _plot_predictions(self, counts: Positions, line: bool, ax: Any) -> Any:
        from hdda.plots.components import plot_pair

        if len(counts) > 1:
            raise ValueError("a plot of predictions takes one number as ncomp")
        source = "validation" if self.validation else "train"
        predicted = (self.validation.pred if self.validation else self.fitted_values)[:, :, counts[0] - 1]
        axes = response_panels(ax, len(self._responses))
        for j, (each, name) in enumerate(zip(axes, self._responses, strict=True)):
            pairs = pd.DataFrame({"measured": self._kept.y[:, j], "predicted": predicted[:, j]})
            plot_pair(pairs, each, line).set_title(f"{name}, {counts[0]} comps, {source}")
        return axes[0] if len(axes) == 1 else np.array(axes)

    def _errors(
        self,
        kind: str,
        estimate: Any = None,
        newdata: Any = None,
        ncomp: Any = None,
        intercept: bool = True,
        newy: Any = None,
    ) -> ComponentErrors:
        """The ``kind`` of error of each model, as `MSEP` describes."""
        validated = (["CV"] if kind == "R2" else ["CV", "adjCV"]) if self._segments else []
        tested = [] if newdata is None else ["test"]
        asked = [estimate] if isinstance(estimate, str) else estimate or tested or validated or ["train"]
        asked = [match_arg(each, ("all", "train", "CV", "adjCV", "test"), "estimate") for each in asked]
        possible = ["train", *validated, *tested]
        asked = possible if "all" in asked else asked
        if absent := [each for each in asked if each not in possible]:
            need = "newdata" if absent[0] == "test" else "a fit with validation='CV' or 'LOO'"
            reason = "is not defined for R2" if (kind, absent[0]) == ("R2", "adjCV") else f"needs {need}"
            raise ValueError(f"the estimate '{absent[0]}' {reason}")
        counts = self._counts(ncomp)
        counts = np.append(0, counts) if check_flag(intercept, "intercept") else counts
        values = []
        for each in asked:
            errors, variances = self._test_errors(newdata, newy) if each == "test" else self._own_errors(each)
            with np.errstate(divide="ignore", invalid="ignore"):
                measures = {"MSEP": errors, "RMSEP": np.sqrt(errors), "R2": 1 - errors / variances}
            values.append(measures[kind][counts].T)
        return ComponentErrors(np.array(values), kind, counts, tuple(asked), self._responses)

    def _own_errors(self, estimate: str) -> tuple[Matrix, Vector]:
        """The (k + 1, m) mean squared errors on the training rows, and the responses' variances."""
        y, found = self._kept.y, self.validation
        apparent, variances = summed_squares(y, self._fitted) / len(y), y.var(axis=0)
        if estimate == "train" or found is None:
            return np.vstack([variances, apparent]), variances
        errors = np.vstack([found.PRESS0, found.PRESS.T]) / len(y)
        if estimate == "adjCV":
            errors[1:] += apparent - found.adj.T
        return errors, variances

    def _test_errors(self, newdata: Any, newy: Any) -> tuple[Matrix, Vector]:
        """The same for the complete rows of ``newdata``."""
        rows, encoding = self._blueprint.encode(newdata), self._blueprint.encoding
        if newy is not None:
            check_paired((len(rows),), rows.index, newy, ("newdata", "newy"))
        elif encoding is None:
            raise TypeError("a fit without a formula needs the responses of newdata as newy")
        else:
            newy = build_frame(f"{encoding.terms.texts[0]} ~ 1", newdata, na_action="na.pass").response
        y = read_features(pd.DataFrame(newy), "the new response", allow_nan=True).values
        if y.shape[1] != len(self._responses):
            raise ValueError(f"newy has {y.shape[1]} columns, but the fit has {len(self._responses)}")
        path = self._with_intercept(self._model.predict(rows.x))
        complete = np.isfinite(y + path[:, -1]).all(axis=1)
        if not complete.any():
            raise ValueError("newdata has no complete row")
        return summed_squares(y[complete], path[complete]) / complete.sum(), y[complete].var(axis=0)
