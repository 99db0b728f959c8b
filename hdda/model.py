"""What every fit shares: the call that made it, and a predicting part that needs no training row."""

from __future__ import annotations

import copy
import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import pandas as pd

from hdda._typing import Array, Matrix
from hdda.classification.posterior import best_class, softmax
from hdda.formulas.terms import update_formula
from hdda.frames.rows import RowLabels
from hdda.inputs.arguments import match_arg
from hdda.inputs.blueprint import Blueprint, Rows
from hdda.inputs.labels import Classes, Labels
from hdda.inputs.model_data import ModelData
from hdda.printing.calls import format_call
from hdda.printing.printable import Printable

Kept = TypeVar("Kept")
Rule = TypeVar("Rule")

_NEEDS_ROWS = "this needs the training rows, which a saved model does not hold"
_NEEDS_SETTING = "{} must be told which of its rules to use: in Python, call load_model and predict"

ON_RESPONSE_SCALE: Mapping[str, str] = {"type": "response"}
NOT_KEPT = ...
"""Stands for data that a call was given, but does not hold."""


@dataclass(frozen=True, eq=False)
class Call:
    """A fitting function, and the arguments that differ from its defaults, safe from later edits.

    A formula's call starts with ``formula`` and ``data``. Any other holds no matrix and no response.
    """

    function: Callable[..., Any]
    arguments: dict[str, Any]

    @classmethod
    def of(cls, function: Callable[..., Any], given: Mapping[str, Any], data: ModelData) -> Call:
        """Record a call from its function's ``locals()``, and the ``data`` that were read from them."""
        defaults, packed = _signature(function)
        changed = {name: given[name] for name, usual in defaults.items() if _differs(given[name], usual)}
        changed |= given[packed] if packed else {}
        first, second = list(defaults)[:2]
        if data.frame is None:
            bulky = [
                first,
                second,
                *(n for n, value in changed.items() if len(getattr(value, "shape", ())) > 1),
            ]
            return cls(function, {n: NOT_KEPT if n in bulky else _copy(v) for n, v in changed.items()})
        text = changed.pop("formula", None) or changed.pop(first)
        del changed["data" if "data" in changed else second]
        options = {name: _copy(value) for name, value in changed.items()}
        return cls(function, {"formula": text, "data": data.frame.data, **options})

    def refit(self, **changes: Any) -> Any:
        """Call the function again, with some arguments changed. None restores a default."""
        removed = {name for name, value in changes.items() if value is None}
        arguments = {name: value for name, value in (self.arguments | changes).items() if name not in removed}
        if absent := [name for name, value in arguments.items() if value is NOT_KEPT]:
            raise TypeError(f"a fit without a formula keeps no data: give {' and '.join(absent)} again")
        formula = [arguments.pop("formula")] if "formula" in arguments else []
        return self.function(*formula, **arguments)

    def __str__(self) -> str:
        return format_call(self.function.__name__, **self.arguments)


@dataclass(frozen=True, eq=False)
class SavedCall:
    """What a saved model keeps of its `Call`: the echo."""

    text: str

    @property
    def arguments(self) -> dict[str, Any]:
        raise ValueError(_NEEDS_ROWS)

    def refit(self, **changes: Any) -> Any:
        raise ValueError(_NEEDS_ROWS)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False, repr=False)
class Model(Printable, Generic[Kept]):
    """A fit. R's classes add their fields and printouts.

    ``_training`` holds everything that has an entry for each training row. Prediction for new rows uses only
    the other fields, and a saved model has None there.
    """

    _call: Call | SavedCall
    _blueprint: Blueprint
    _training: Kept | None
    _on_response_scale: ClassVar[Mapping[str, str]] = {}  # the arguments of predict that ask for that

    @property
    def call(self) -> str:
        """The call that made the fit."""
        return str(self._call)

    def update(self, formula_: str | None = None, **changes: Any) -> Any:
        """Fit again, with a revised formula or other arguments.

        Parameters
        ----------
        formula_ : str, optional
            On each side of its ``~``, a dot stands for that side of the fit's formula.
        **changes
            Arguments of the function that made the fit. None removes one. A fit from ``x`` and ``y``
            does not keep them, so give them again.

        Returns
        -------
        What that function returns.
        """
        if formula_ is not None and "formula" in changes:
            raise TypeError("update() got the formula twice")
        if revision := formula_ or changes.get("formula"):
            if self._blueprint.encoding is None:
                raise TypeError("update() can revise the formula only of a fit that was given one")
            changes["formula"] = update_formula(self._blueprint.encoding.terms.formula, revision)
        return self._call.refit(**changes)

    def _prediction_table(self, newdata: Any) -> pd.DataFrame:
        """What the command writes: ``predicted``, on the scale of the response, then any probabilities."""
        fit: Any = self
        predicted = fit.predict(newdata, **self._on_response_scale)
        if not isinstance(predicted, pd.Series | pd.DataFrame):
            raise ValueError(_NEEDS_SETTING.format(self.call))
        return predicted.to_frame("predicted") if predicted.ndim == 1 else predicted.add_prefix("predicted_")

    @property
    def _kept(self) -> Kept:
        """The training rows' part, for the results that need it."""
        if self._training is None:
            raise ValueError(_NEEDS_ROWS)
        return self._training


@dataclass(frozen=True, eq=False)
class TrainingRows:
    """What a classifier keeps of its training rows: their labels, classes, and some ``values`` for each."""

    rows: RowLabels
    labels: Labels
    values: Array

    @classmethod
    def of(cls, data: ModelData, values: Array) -> TrainingRows:
        """Keep ``values``, such as scores, for the rows of ``data``."""
        return cls(data.row_labels, data.labels, values)


@dataclass(frozen=True, eq=False)
class ClassScores:
    """Each row's score for each class. Classes and posteriors are made from them when asked for."""

    _values: Matrix
    _classes: Classes
    _index: pd.Index | None

    @cached_property
    def class_(self) -> pd.Series:
        """The most probable class of each row."""
        return self._classes.decode(best_class(self._values), self._index)

    @cached_property
    def posterior(self) -> pd.DataFrame:
        """Each class's probability."""
        return self._classes.columns_by_class(softmax(self._values), self._index)


@dataclass(frozen=True, eq=False, repr=False)
class Classifier(Model[Kept], Generic[Kept, Rule]):
    """A fit whose blueprint, classes and rule give each new row a score for each class."""

    _classes: Classes
    _rule: Rule

    def _scores(self, rows: Rows) -> Matrix:
        """The scores, whose softmax is the posterior. Override it unless the rule has ``scores(x)``."""
        rule: Any = self._rule
        if not hasattr(rule, "scores"):
            raise ValueError(_NEEDS_SETTING.format(self.call))
        scores: Matrix = rule.scores(rows.x)
        return scores

    def _training_scores(self) -> tuple[Matrix, pd.Index | None]:
        """The training rows' scores and labels, which a classifier that keeps them gives by default."""
        raise TypeError("predict() of this fit needs newdata")

    def _predict(self, newdata: Any, type: str = "class", name: str = "newdata") -> pd.Series | pd.DataFrame:
        """The ``"class"``, ``"posterior"`` or ``"scores"`` of new rows, or without them the training rows."""
        kind = match_arg(type, ("class", "posterior", "scores"), "type")
        if newdata is None:
            return self._answer(*self._training_scores(), kind)
        rows = self._blueprint.encode(newdata, name)
        return self._answer(self._scores(rows), rows.index, kind)

    def _prediction_table(self, newdata: Any) -> pd.DataFrame:
        rows = self._blueprint.encode(newdata)
        found = ClassScores(self._scores(rows), self._classes, rows.index)
        classes = found.class_.astype(object).to_frame("predicted")
        return classes.join(found.posterior.add_prefix("p_")) if self._gives_posteriors else classes

    @property
    def _gives_posteriors(self) -> bool:
        return True

    def _answer(self, scores: Matrix, index: pd.Index | None, kind: str) -> pd.Series | pd.DataFrame:
        """Label ``scores``, which may be overwritten, as one of the kinds of `_predict`."""
        if kind == "class":
            return self._classes.decode(best_class(scores), index)
        values = softmax(scores, overwrite=True) if kind == "posterior" else scores
        return self._classes.columns_by_class(values, index)


@functools.cache
def _signature(function: Callable[..., Any]) -> tuple[dict[str, Any], str | None]:
    """The default of each named parameter, and the name of the ``**`` parameter if there is one."""
    parameters = inspect.signature(function).parameters.values()
    named = (each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD))
    packed = (each.name for each in parameters if each.kind is each.VAR_KEYWORD)
    return {each.name: each.default for each in named}, next(packed, None)


def _differs(value: Any, default: Any) -> bool:
    return value is not default and not (isinstance(value, str | int | float) and value == default)


def _copy(value: Any) -> Any:
    """A copy of what the user can edit in place. Families, functions and the like stay as they are."""
    return copy.deepcopy(value) if isinstance(value, dict | list) or hasattr(value, "shape") else value
