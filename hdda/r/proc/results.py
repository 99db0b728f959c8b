"""What pROC's functions return."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Matrix, Vector
from hdda.evaluation.roc_inference import BinormalCurve, ScoredRows
from hdda.frames.columns import Factor
from hdda.metrics import SAME_RATE, RocCurve
from hdda.printing.layout import format_frame
from hdda.printing.numbers import as_character, signif
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix
from hdda.r import generics


@dataclass(frozen=True)
class Region:
    """The part of a curve that an area is of: all, or that between two ``bounds``, as proportions."""

    bounds: tuple[float, float] | None = None
    focus: str = "specificity"
    correct: bool = False
    allow_invalid: bool = False

    def area(self, curve: RocCurve) -> Any:
        """The area. McClish's (1989) correction maps that of the diagonal to 0.5, and the greatest to 1."""
        if self.bounds is None:
            return curve.area
        low, high = self.bounds
        area = (curve if self.focus == "specificity" else curve.mirrored()).partial_area(low, high)
        if not self.correct:
            return area
        diagonal = (high - low) * (1 - (low + high) / 2)
        return (1 + (area - diagonal) / (high - low - diagonal)) / 2

    def is_invalid(self, area: float) -> bool:
        """Whether this is a corrected area below the diagonal, where the correction means nothing."""
        return self.correct and not self.allow_invalid and area < 0.5 - SAME_RATE

    def span(self, percent: bool) -> str:
        """The bounds as R writes them, the higher first."""
        scale, unit = (100, "%") if percent else (1, "")
        return "-".join(as_character(scale * bound) + unit for bound in reversed(self.bounds or ()))


class Auc(float):
    """An area under a ROC curve: a float that prints as in R.

    Attributes
    ----------
    roc : Roc or MulticlassRoc
    """

    roc: Any
    _region: Region
    _title: str

    def __new__(cls, value: float, roc: Any, region: Region, title: str = "") -> Auc:
        """Attach its curve to a value."""
        self = super().__new__(cls, value)
        self.roc, self._region, self._title = roc, region, title
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Auc, (float(self), self.roc, self._region, self._title)

    def __format__(self, spec: str) -> str:
        return format(float(self), spec)

    def __repr__(self) -> str:
        region, percent = self._region, self.roc.percent
        words = f"{self._title} {'corrected ' if region.correct else ''}".lstrip()
        if region.bounds is None:
            words += "area under the curve"
        else:
            words += f"partial area under the curve ({region.focus} {region.span(percent)})"
        return f"{words[0].upper()}{words[1:]}: {_figure(self, percent)}"


@dataclass(frozen=True, eq=False, repr=False)
class Interval(Printable):
    """What every interval knows of its method. ``boot_n`` is None for DeLong's."""

    conf_level: float
    boot_n: int | None
    boot_stratified: bool
    percent: bool

    @property
    def method(self) -> str:
        return "delong" if self.boot_n is None else "bootstrap"

    @property
    def _heading(self) -> str:
        return f"{as_character(100 * self.conf_level)}% CI"

    @property
    def _source(self) -> str:
        kind = "stratified" if self.boot_stratified else "non-stratified"
        return "(DeLong)" if self.boot_n is None else f"({self.boot_n} {kind} bootstrap replicates)"


@dataclass(frozen=True, eq=False, repr=False)
class AucInterval(Interval):
    """Three numbers, to index or to pass to NumPy: the lower limit, the area and the upper limit.

    The bootstrap has its median in the middle.
    """

    _values: Vector

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Vector:
        return np.array(self._values, dtype=dtype)

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, position: Any) -> Any:
        return self._values[position]

    def __str__(self) -> str:
        low, _, high = (_figure(value, self.percent) for value in self._values)
        return f"{self._heading}: {low}-{high} {self._source}"


@dataclass(frozen=True, eq=False, repr=False)
class CurveInterval(Interval):
    """Pointwise intervals along a curve.

    Attributes
    ----------
    of : {"se", "sp", "thresholds"}
    at : ndarray
        The specificities, the sensitivities or the thresholds, in that order of ``of``.
    sensitivity, specificity : DataFrame or None
        The lower limit, the median and the upper limit at each. NumPy sees those that there are.
    """

    of: str
    at: Vector
    specificity: NamedMatrix | None
    sensitivity: NamedMatrix | None

    @property
    def _limits(self) -> dict[str, Matrix]:
        given = {"sp": self.specificity, "se": self.sensitivity}
        return {name: limits.to_numpy() for name, limits in given.items() if limits is not None}

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Matrix:
        return np.hstack(list(self._limits.values()), dtype=dtype)

    def plot(self, type: str = "bars", **options: Any) -> Any:
        """Add these to the current ROC plot or to ``ax``, as ``"bars"`` or a ``"shape"`` of ``col``."""
        return generics.plot(self, type, **options)

    def __str__(self) -> str:
        columns = {{"se": "sp", "sp": "se"}.get(self.of, self.of): self.at}
        for name, limits in self._limits.items():
            names = f"{name}.low", f"{name}.median", f"{name}.high"
            columns |= dict(zip(names, signif(limits.T, 4), strict=True))
        return f"{self._heading} {self._source}:\n{format_frame(pd.DataFrame(columns), row_names=False)}"


@dataclass(frozen=True, eq=False, repr=False)
class Roc(Printable):
    """A ROC curve.

    Attributes
    ----------
    thresholds, sensitivities, specificities : ndarray
        From calling every row a case to calling none. The thresholds lie midway between the scores.
    auc : float or None
    ci : interval or None
    direction : str
        ``"<"`` if controls score lower than cases, else ``">"``.
    levels : list of str
        The class of the controls, then that of the cases.
    controls, cases : ndarray
        Their scores.
    response, predictor, original_response, original_predictor
        The rows used, and all those given.
    percent : bool
    call : str
    """

    call: str
    direction: str
    percent: bool
    _names: tuple[str, str] | None  # of the response and the predictor
    _response: Factor
    _predictor: Vector
    _classes: tuple[int, int]
    _curve: RocCurve
    _region: Region | None = None
    ci: AucInterval | CurveInterval | None = None

    @property
    def levels(self) -> list[str]:
        return [self._response.levels[k] for k in self._classes]

    @property
    def sensitivities(self) -> Vector:
        return np.asarray(self._curve.sensitivity * self._scale)

    @property
    def specificities(self) -> Vector:
        return np.asarray(self._curve.specificity * self._scale)

    @cached_property
    def thresholds(self) -> Vector:
        below, above = self._curve.scores[:-1], self._curve.scores[1:]
        middles = below / 2 + above / 2
        # Between neighbouring floats, only the upper one parts the two.
        cuts = np.concatenate([[-np.inf], np.where(middles > below, middles, above), [np.inf]])
        return self._sign * cuts + 0.0

    @property
    def auc(self) -> Auc | None:
        return None if self._region is None else self._area(self._region)

    @property
    def controls(self) -> Vector:
        return self._predictor[self._used & (self._response.codes == self._classes[0])]

    @property
    def cases(self) -> Vector:
        return self._predictor[self._used & (self._response.codes == self._classes[1])]

    @property
    def response(self) -> pd.Categorical:
        return self._response[self._used].to_pandas()

    @property
    def predictor(self) -> Vector:
        return self._predictor[self._used]

    @property
    def original_response(self) -> pd.Categorical:
        return self._response.to_pandas()

    @property
    def original_predictor(self) -> Vector:
        return self._predictor.copy()

    def plot(self, **options: Any) -> Any:
        """Draw the curve, and return its axes. ``help(hdda.r.proc.drawing.plot_roc)`` lists the options."""
        return generics.plot(self, **options)

    @property
    def _scale(self) -> int:
        return 100 if self.percent else 1

    @property
    def _is_smooth(self) -> bool:
        return isinstance(self._curve, BinormalCurve)

    @property
    def _sign(self) -> int:
        return 1 if self.direction == "<" else -1

    @cached_property
    def _used(self) -> Mask:
        return usable_rows(self._response, self._predictor, self._classes)

    @property
    def _rows(self) -> ScoredRows:
        return ScoredRows(self._response.codes[self._used] == self._classes[1], self._sign * self.predictor)

    def _area(self, region: Region) -> Auc:
        area = region.area(self._curve)
        return Auc(np.nan if region.is_invalid(area) else self._scale * area, self, region)

    def __str__(self) -> str:
        controls, cases = f"{len(self.controls)} controls", f"{len(self.cases)} cases"
        if self._names is not None:
            response, predictor = self._names
            controls = f"{predictor} in {controls} ({response} {self.levels[0]})"
            cases = f"{cases} ({response} {self.levels[1]})"
        lines = ["", "Call:", self.call, "", f"Data: {controls} {self.direction} {cases}."]
        if self._is_smooth:
            lines.append("Smoothing: binormal ")
        lines.append("Area under the curve not computed." if self.auc is None else str(self.auc))
        return "\n".join(lines if self.ci is None else [*lines, str(self.ci)])


def usable_rows(response: Factor, predictor: Vector, classes: tuple[int, int]) -> Mask:
    """The controls and cases that have a score."""
    used: Mask = ((response.codes == classes[0]) | (response.codes == classes[1])) & ~np.isnan(predictor)
    return used


def _figure(value: float, percent: bool) -> str:
    text = "NA" if np.isnan(value) else as_character(float(signif(value, 4)))
    return text + "%" if percent else text
