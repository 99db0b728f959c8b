"""What `svm` returns."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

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
from hdda.inputs.arguments import check_flag
from hdda.inputs.labels import Labels
from hdda.inputs.training import Encoder
from hdda.printing.numbers import format_number
from hdda.printing.printable import Printable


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
class TrainingRows:
    """Results by row. Under ``na.exclude`` an incomplete row has its place, and NaN."""

    index: pd.Index | None
    support: pd.Index  # the labels of the support vectors
    response: Vector | None  # of a regression
    decisions: Matrix | None


@dataclass(frozen=True, repr=False, eq=False)
class Svm(Printable):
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

    machine: Machine
    settings: SvmParameters
    scaling: Scaling
    encoder: Encoder
    classes: Labels | None
    rows: TrainingRows
    sigmoids: Matrix | None
    cross: CrossValidation | None
    call: str

    cost = property(attrgetter("settings.cost"))
    nu = property(attrgetter("settings.nu"))
    epsilon = property(attrgetter("settings.epsilon"))
    degree = property(attrgetter("settings.kernel.degree"))
    gamma = property(attrgetter("settings.kernel.gamma"))
    coef0 = property(attrgetter("settings.kernel.coef0"))
    type = property(lambda fit: TYPES.index(fit.settings.type))
    kernel = property(lambda fit: KERNELS.index(fit.settings.kernel.name))
    scaled = property(lambda fit: fit.scaling.columns.copy())
    nclasses = property(lambda fit: max(len(fit.machine.classes), 2))
    levels = property(lambda fit: fit.classes and list(fit.classes.levels))
    labels = property(lambda fit: fit.machine.classes + 1)
    index = property(lambda fit: fit.machine.support.copy())
    tot_nSV = property(lambda fit: len(fit.machine.support))
    nSV = property(lambda fit: fit.machine.n_support.copy())
    coefs = property(lambda fit: fit.machine.dual.copy())
    compprob = property(lambda fit: fit.sigmoids is not None)
    probA = property(lambda fit: fit.sigmoids[0].copy() if fit.compprob else None)
    probB = property(lambda fit: fit.sigmoids[1].copy() if fit.compprob else None)
    accuracies = property(lambda fit: fit.cross.by_fold if fit.cross and fit.classes else None)
    tot_accuracy = property(lambda fit: fit.cross.total if fit.cross and fit.classes else None)
    MSE = property(lambda fit: fit.cross.by_fold if fit.cross and not fit.classes else None)
    tot_MSE = property(lambda fit: fit.cross.total if fit.cross and not fit.classes else None)
    scorrcoeff = property(lambda fit: fit.cross and fit.cross.squared_correlation)

    @property
    def rho(self) -> Vector:
        planes = self.machine.hyperplanes
        return self.machine.rho + (0.0 if planes is None else self.machine.origin @ planes)

    @cached_property
    def SV(self) -> pd.DataFrame:
        return pd.DataFrame(
            self.machine.vectors + self.machine.origin, self.rows.support, self.encoder.columns
        )

    @property
    def x_scale(self) -> dict[str, pd.Series] | None:
        parts = {"scaled:center": self.scaling.centre, "scaled:scale": self.scaling.scale}
        scale = {name: pd.Series(part, self.encoder.columns)[self.scaled] for name, part in parts.items()}
        return scale if self.scaled.any() else None

    @property
    def y_scale(self) -> dict[str, float] | None:
        scale = {"scaled:center": self.scaling.y_centre, "scaled:scale": self.scaling.y_scale}
        return scale if self.rows.response is not None and self.scaled.any() else None

    @property
    def decision_values(self) -> pd.DataFrame | None:
        decisions = self.rows.decisions
        return None if decisions is None else self._decision_table(decisions, self.rows.index)

    def fitted(self) -> pd.Series:
        """The predictions for the training rows."""
        return self.predict()

    def residuals(self) -> pd.Series:
        """A regression's response less its fitted values."""
        if self.rows.response is None:
            raise TypeError("only a regression has residuals")
        return self.rows.response - self.fitted()

    def coef(self) -> pd.Series:
        """The intercept and weights of a linear machine with one decision function, for scaled data."""
        planes = self.machine.hyperplanes
        if planes is None or planes.shape[1] > 1:
            raise ValueError("Only implemented for regression or binary classification with linear kernel.")
        names = self.encoder.names or [f"x{j + 1}" for j in range(len(planes))]
        return pd.Series(np.append(-self.rho, planes), ["(Intercept)", *names])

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
        decisions, index = self.rows.decisions, self.rows.index
        if newdata is not None:
            rows = self.encoder.encode(newdata)
            decisions, index = self.machine.decisions(self.scaling.apply(rows.values)), rows.index
        if decisions is None:
            raise TypeError("newdata is needed, because the fit was made with fitted=False")
        if check_flag(probability, "probability"):
            result = self._most_probable(decisions, index)
        elif self.classes:
            result = self._decode(self.machine.classify(decisions), decisions, index)
        elif self.rows.response is None:
            result = pd.Series(decisions[:, 0] > 0, index)
            if np.isnan(decisions).any():
                result = result.astype("boolean").mask(np.isnan(decisions[:, 0]))
        else:
            result = pd.Series(self.scaling.y_centre + self.scaling.y_scale * decisions[:, 0], index)
        if check_flag(decision_values, "decision_values"):
            result.attrs["decision.values"] = self._decision_table(decisions, index)
        return result

    def _most_probable(self, decisions: Matrix, index: pd.Index | None) -> pd.Series:
        if self.sigmoids is None or self.classes is None:
            raise ValueError("probability needs a classifier that was fitted with probability=True")
        order, probabilities = (
            self.machine.classes,
            class_probabilities(self.machine, self.sigmoids, decisions),
        )
        result = self._decode(order[probabilities.argmax(axis=1)], decisions, index)
        result.attrs["probabilities"] = pd.DataFrame(probabilities, index, self.classes.headings[order])
        return result

    def _decode(self, codes: Positions, decisions: Matrix, index: pd.Index | None) -> pd.Series:
        assert self.classes is not None
        return self.classes.decode(np.where(np.isnan(decisions[:, 0]), -1, codes), index)

    def _decision_table(self, decisions: Matrix, index: pd.Index | None) -> pd.DataFrame:
        levels = [self.classes.levels[k] for k in self.machine.classes] if self.classes else []
        names = [f"{levels[first]}/{levels[second]}" for first, second in self.machine.pairs]
        return pd.DataFrame(decisions, index, names or ["/"], copy=True)

    def summary(self) -> SvmSummary:
        """Add the classes and any cross-validation to the printout."""
        return SvmSummary(self)

    def __str__(self) -> str:
        kind, kernel = self.settings.type, self.settings.kernel.name
        parameters = [
            ("cost", self.cost, kind in (C_CLASSIFICATION, *REGRESSION_TYPES)),
            ("degree", self.degree, kernel == "polynomial"),
            ("gamma", self.gamma, kind in (NU_CLASSIFICATION, ONE_CLASS, EPS_REGRESSION)),
            ("coef.0", self.coef0, kernel in ("polynomial", "sigmoid")),
            ("nu", self.nu, self.settings.has_nu),
            ("epsilon", self.epsilon, kind == EPS_REGRESSION),
        ]
        lines = [
            f"\nCall:\n{self.call}\n\n\nParameters:",
            f"   SVM-Type:  {kind} ",
            f" SVM-Kernel:  {kernel} ",
        ]
        lines += [f"{name:>11}:  {format_number(value)} " for name, value, shown in parameters if shown]
        lines += [""] * (1 + (kind == EPS_REGRESSION))
        return "\n".join([*lines, f"Number of Support Vectors:  {self.tot_nSV}\n"])


@dataclass(frozen=True, repr=False, eq=False)
class SvmSummary(Printable):
    """The printout of ``summary``. It has the fields of the fit."""

    fit: Svm

    def __getattr__(self, name: str) -> Any:
        if name == "fit" or name.startswith("_"):
            raise AttributeError(name)
        return getattr(self.fit, name)

    def __str__(self) -> str:
        fit, lines = self.fit, [str(self.fit)]
        if fit.classes:
            lines.append(f" ( {_spaced(fit.nSV)} )\n\n\nNumber of Classes:  {fit.nclasses} \n")
            lines.append(f"Levels: \n {' '.join(fit.levels)}")
        elif fit.rows.response is None:
            lines.append("\n\n\nNumber of Classes: 1\n")
        else:
            lines.append("")
        lines.append("")
        if fit.cross:
            lines.append(f"{len(fit.cross.by_fold)}-fold cross-validation on training data:\n")
            total, by_fold = format_number(fit.cross.total), _spaced(fit.cross.by_fold)
            if fit.classes:
                lines.append(f"Total Accuracy: {total} \nSingle Accuracies:\n {by_fold} \n")
            else:
                lines.append(f"Total Mean Squared Error: {total} ")
                lines.append(f"Squared Correlation Coefficient: {format_number(fit.scorrcoeff)} ")
                lines.append(f"Mean Squared Errors:\n {by_fold} \n")
        return "\n".join([*lines, "\n"])


def _spaced(values: Vector) -> str:
    return " ".join(format_number(value) for value in values.tolist())
