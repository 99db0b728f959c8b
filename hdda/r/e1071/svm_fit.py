"""What `svm` returns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Matrix, Positions, Vector
from hdda.classification.svm import (
    C_CLASSIFICATION,
    EPS_REGRESSION,
    KERNELS,
    NU_CLASSIFICATION,
    ONE_CLASS,
    REGRESSION_TYPES,
    TYPES,
    Machine,
    SvmParameters,
)
from hdda.classification.svm_validation import class_probabilities
from hdda.conditions import quoted
from hdda.formulas.frame import build_frame
from hdda.formulas.mappings import formula_table
from hdda.frames.columns import factorize
from hdda.frames.rows import RowLabels, RowPositions
from hdda.inputs.arguments import check_count, check_flag
from hdda.inputs.blueprint import FormulaBlueprint
from hdda.inputs.labels import Classes
from hdda.model import Model
from hdda.printing.numbers import format_number
from hdda.printing.printable import Printable
from hdda.r.e1071.svm_plane import Plane, rows_among

if TYPE_CHECKING:
    from matplotlib.axes import Axes
from hdda.printing.tables import NamedVector


@dataclass(frozen=True)
class Scaling:
    """The machine sees ``(x - centre) / scale`` and ``(y - y_centre) / y_scale``."""

    columns: Mask
    centre: Vector
    scale: Vector
    y_centre: float = 0.0
    y_scale: float = 1.0

    def apply(self, x: Matrix) -> Matrix:
        """A scaled copy."""
        scaled = x - self.centre
        scaled /= self.scale
        return scaled


@dataclass(frozen=True)
class CrossValidation:
    """Percentages of right classes, or mean squared errors: by fold, and over all rows."""

    by_fold: Vector
    total: float
    squared_correlation: float | None = None


@dataclass(frozen=True)
class SvmRows:
    """The training rows' labels and number, a regression's response, and any decision values kept."""

    rows: RowLabels
    n_rows: int
    response: Vector | None
    decisions: Matrix | None


@dataclass(frozen=True, repr=False, eq=False)
class Svm(Model[SvmRows]):
    """A support vector machine.

    Attributes
    ----------
    type, kernel : int
        R's codes, from 0.
    cost, degree, gamma, coef0, nu, epsilon : float
    scaled : array of bool
    x_scale, y_scale : dict or None
        ``"scaled:center"`` and ``"scaled:scale"``.
    nclasses : int
    levels : list of str or None
    labels : array
        The classes in the order in which they first appear, which is libsvm's, counting levels from 1.
    SV : DataFrame
        The scaled support vectors.
    index : array
        Their positions among the rows used, from 0.
    tot_nSV, nSV : int, array
        Their number, and that in each of ``labels``.
    coefs, rho : array
        Their weights, and the negative intercepts.
    decision_values : DataFrame or None
        Of the training rows, unless ``fitted=False``.
    probA, probB : array or None
        With ``probability``, the sigmoid of each pair of classes.
    accuracies, tot_accuracy, MSE, tot_MSE, scorrcoeff
        With ``cross``: the first two for classes, the others for regression.
    """

    _machine: Machine
    _parameters: SvmParameters
    _scaling: Scaling
    _classes: Classes | None
    _sigmoids: Matrix | None
    _cross: CrossValidation | None

    cost = property(attrgetter("_parameters.cost"))
    nu = property(attrgetter("_parameters.nu"))
    epsilon = property(attrgetter("_parameters.epsilon"))
    degree = property(attrgetter("_parameters.kernel.degree"))
    gamma = property(attrgetter("_parameters.kernel.gamma"))
    coef0 = property(attrgetter("_parameters.kernel.coef0"))
    type = property(lambda fit: TYPES.index(fit._parameters.type))
    kernel = property(lambda fit: KERNELS.index(fit._parameters.kernel.name))
    scaled = property(lambda fit: fit._scaling.columns.copy())
    nclasses = property(lambda fit: max(len(fit._machine.classes), 2))
    levels = property(lambda fit: fit._classes and list(fit._classes.levels))
    labels = property(lambda fit: fit._machine.classes + 1)
    tot_nSV = property(lambda fit: len(fit._machine.support))
    nSV = property(lambda fit: fit._machine.n_support.copy())
    coefs = property(lambda fit: fit._machine.dual.copy())
    compprob = property(lambda fit: fit._sigmoids is not None)
    probA = property(lambda fit: fit._sigmoids[0].copy() if fit.compprob else None)
    probB = property(lambda fit: fit._sigmoids[1].copy() if fit.compprob else None)
    accuracies = property(lambda fit: fit._cross.by_fold if fit._cross and fit._classes else None)
    tot_accuracy = property(lambda fit: fit._cross.total if fit._cross and fit._classes else None)
    MSE = property(lambda fit: fit._cross.by_fold if fit._cross and not fit._classes else None)
    tot_MSE = property(lambda fit: fit._cross.total if fit._cross and not fit._classes else None)
    scorrcoeff = property(lambda fit: fit._cross and fit._cross.squared_correlation)

    @property
    def index(self) -> Positions:
        support = self._machine.support.copy()
        return support if self._training is None else RowPositions(support, self._training.n_rows)

    @property
    def rho(self) -> Vector:
        planes = self._machine.hyperplanes
        return self._machine.rho + (0.0 if planes is None else self._machine.origin @ planes)

    @cached_property
    def SV(self) -> pd.DataFrame:
        support, labels = self._machine.support, None if self._training is None else self._training.rows.index
        rows = support if labels is None else labels[support]
        return pd.DataFrame(self._machine.vectors + self._machine.origin, rows, self._blueprint.columns)

    @property
    def x_scale(self) -> dict[str, pd.Series] | None:
        parts = {"scaled:center": self._scaling.centre, "scaled:scale": self._scaling.scale}
        scale = {name: pd.Series(part, self._blueprint.columns)[self.scaled] for name, part in parts.items()}
        return scale if self.scaled.any() else None

    @property
    def y_scale(self) -> dict[str, float] | None:
        scale = {"scaled:center": self._scaling.y_centre, "scaled:scale": self._scaling.y_scale}
        return scale if self._is_regression and self.scaled.any() else None

    @property
    def decision_values(self) -> pd.DataFrame | None:
        decisions = self._kept.decisions
        return None if decisions is None else self._decision_table(*self._kept.rows.pad(decisions))

    def fitted(self) -> pd.Series:
        """The predictions for the training rows."""
        return self.predict()

    def residuals(self) -> pd.Series:
        """A regression's response less its fitted values."""
        if self._kept.response is None:
            raise TypeError("only a regression has residuals")
        return self._kept.rows.pad(self._kept.response)[0] - self.fitted()

    def coef(self) -> pd.Series:
        """The intercept and weights of a linear machine with one decision function, for scaled data."""
        planes = self._machine.hyperplanes
        if planes is None or planes.shape[1] > 1:
            raise ValueError("Only implemented for regression or binary classification with linear kernel.")
        names = self._blueprint.names_or("x")
        return NamedVector(np.append(-self.rho, planes), ["(Intercept)", *names])

    def predict(
        self, newdata: Any = None, decision_values: bool = False, probability: bool = False
    ) -> pd.Series:
        """Classes, values, or whether each row is typical of the training data.

        Parameters
        ----------
        newdata : DataFrame or array, optional
            By default the training rows. An incomplete row gets a missing value.
        decision_values : bool
            Put the value of each decision function in the result's ``attrs["decision.values"]``.
        probability : bool
            Put the class probabilities in ``attrs["probabilities"]``, and predict the most probable class.

        Returns
        -------
        Series
        """
        if newdata is not None:
            plan = self._blueprint
            encode = plan.encode_any_level if isinstance(plan, FormulaBlueprint) else plan.encode
            rows = encode(newdata)
            decisions, index = self._machine.decisions(self._scaling.apply(rows.x)), rows.index
        elif self._kept.decisions is not None:
            decisions, index = self._kept.rows.pad(self._kept.decisions)
        else:
            raise TypeError("newdata is needed, because the fit was made with fitted=False")
        if check_flag(probability, "probability"):
            result = self._most_probable(decisions, index)
        elif self._classes:
            result = self._decode(self._machine.classify(decisions), decisions, index)
        elif not self._is_regression:
            result = pd.Series(decisions[:, 0] > 0, index)
            if np.isnan(decisions).any():
                result = result.astype("boolean").mask(np.isnan(decisions[:, 0]))
        else:
            result = pd.Series(self._scaling.y_centre + self._scaling.y_scale * decisions[:, 0], index)
        if check_flag(decision_values, "decision_values"):
            result.attrs["decision.values"] = self._decision_table(decisions, index)
        return result

    def plot(
        self,
        data: Any,
        formula: str | None = None,
        fill: bool = True,
        grid: int = 200,
        slice: Any = None,
        symbolPalette: Any = None,
        svSymbol: str = "x",
        dataSymbol: str = "o",
        *,
        xlim: Any = None,
        ylim: Any = None,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw a classifier's regions over two variables, and ``data`` with the support vectors marked.

        Parameters
        ----------
        data : DataFrame
            With the response and the variables of the fit's formula.
        formula : str, optional
            ``"vertical ~ horizontal"``. It is needed unless the fit has just two variables.
        fill, grid : bool and int
            Whether to tint the regions, and the number of cells along each side.
        slice : dict, optional
            The values at which the other variables are held: by default 0, or a factor's first level.
        symbolPalette : list, optional
            A colour for each class.
        svSymbol, dataSymbol : str
            The matplotlib markers of the support vectors and of the other rows.
        xlim, ylim : two numbers, optional
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        from hdda.plots.regions import plot_regions

        encoding = self._blueprint.encoding
        if self._classes is None or encoding is None:
            raise TypeError("plot() draws only a classifier that was fitted with a formula")
        table = formula_table(encoding.terms.formula, data)
        rows = self._scaling.apply(self._blueprint.encode(table, "data").x) - self._machine.origin
        response = build_frame(encoding.terms.formula, table, na_action="na.pass").response
        plane = Plane.of(encoding, table, formula, slice or {})
        size, regions = check_count(grid, "grid", 2, 2000), None
        axes = plane.axis(0, xlim, size), plane.axis(1, ylim, size)
        if check_flag(fill, "fill"):
            regions = self.predict(plane.rows(*axes)).cat.codes.to_numpy().reshape(size, size)
        labels, unseen = factorize(response, "the response").recode(self._classes.levels)
        if unseen:
            raise ValueError(f"data has the classes {quoted(unseen)}, which the fit does not know")
        ax = plot_regions(
            axes,
            regions,
            plane.points,
            labels.astype(np.intp),
            rows_among(rows, self._machine.vectors),
            self._classes.levels,
            symbolPalette,
            (svSymbol, dataSymbol),
            ax,
        )
        ax.set(title="SVM classification plot", xlabel=plane.names[0], ylabel=plane.names[1])
        return ax

    @property
    def _is_regression(self) -> bool:
        return self._parameters.type in REGRESSION_TYPES

    def _most_probable(self, decisions: Matrix, index: pd.Index | None) -> pd.Series:
        if self._sigmoids is None or self._classes is None:
            raise ValueError("probability needs a classifier that was fitted with probability=True")
        order, probabilities = (
            self._machine.classes,
            class_probabilities(self._machine, self._sigmoids, decisions),
        )
        result = self._decode(order[probabilities.argmax(axis=1)], decisions, index)
        result.attrs["probabilities"] = pd.DataFrame(probabilities, index, self._classes.headings[order])
        return result

    def _decode(self, codes: Positions, decisions: Matrix, index: pd.Index | None) -> pd.Series:
        assert self._classes is not None
        return self._classes.decode(np.where(np.isnan(decisions[:, 0]), -1, codes), index)

    def _decision_table(self, decisions: Matrix, index: pd.Index | None) -> pd.DataFrame:
        levels = [self._classes.levels[k] for k in self._machine.classes] if self._classes else []
        names = [f"{levels[first]}/{levels[second]}" for first, second in self._machine.pairs]
        return pd.DataFrame(decisions, index, names or ["/"], copy=True)

    def summary(self) -> SvmSummary:
        """Add the classes and any cross-validation to the printout."""
        return SvmSummary(self)

    def __str__(self) -> str:
        kind, kernel = self._parameters.type, self._parameters.kernel.name
        parameters = [
            ("cost", self.cost, kind in (C_CLASSIFICATION, *REGRESSION_TYPES)),
            ("degree", self.degree, kernel == "polynomial"),
            ("gamma", self.gamma, kind in (NU_CLASSIFICATION, ONE_CLASS, EPS_REGRESSION)),
            ("coef.0", self.coef0, kernel in ("polynomial", "sigmoid")),
            ("nu", self.nu, self._parameters.has_nu),
            ("epsilon", self.epsilon, kind == EPS_REGRESSION),
        ]
        lines = [
            f"\nCall:\n{self.call}\n\n\nParameters:",
            f"   SVM-Type:  {kind} ",
            f" SVM-Kernel:  {kernel} ",
        ]
        lines += [f"{name:>11}:  {format_number(value)} " for name, value, shown in parameters if shown]
        lines += ["", ""] if kind == EPS_REGRESSION else [""]
        return "\n".join([*lines, f"Number of Support Vectors:  {self.tot_nSV}\n"])


@dataclass(frozen=True, repr=False, eq=False)
class SvmSummary(Printable):
    """The printout of ``summary``. It has the fields of the fit."""

    _fit: Svm

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._fit, name)

    def __str__(self) -> str:
        fit, lines = self._fit, [str(self._fit)]
        if fit._classes:
            lines.append(f" ( {_spaced(fit.nSV)} )\n\n\nNumber of Classes:  {fit.nclasses} \n")
            lines.append(f"Levels: \n {' '.join(fit.levels)}")
        elif not fit._is_regression:
            lines.append("\n\n\nNumber of Classes: 1\n")
        else:
            lines.append("")
        lines.append("")
        if fit._cross:
            lines.append(f"{len(fit._cross.by_fold)}-fold cross-validation on training data:\n")
            total, by_fold = format_number(fit._cross.total), _spaced(fit._cross.by_fold)
            if fit._classes:
                lines.append(f"Total Accuracy: {total} \nSingle Accuracies:\n {by_fold} \n")
            else:
                lines.append(f"Total Mean Squared Error: {total} ")
                lines.append(f"Squared Correlation Coefficient: {format_number(fit.scorrcoeff)} ")
                lines.append(f"Mean Squared Errors:\n {by_fold} \n")
        return "\n".join([*lines, "\n"])


def _spaced(values: Vector) -> str:
    return " ".join(format_number(value) for value in values.tolist())
