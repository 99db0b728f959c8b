"""What `train` needs to know of a method."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from hdda._typing import Array, Matrix, Positions
from hdda.classification.posterior import best_class, softmax
from hdda.evaluation.split import Predictions
from hdda.r.caret.sample import Features, Sample

Setting = dict[str, Any]
Options = Mapping[str, Any]
Grid = dict[str, Any]

# What `train` itself gives to a fitting function.
_ROWS = ("x", "y", "Xtrain", "L", "grouping", "formula", "data", "subset", "na_action", "weights", "offset")


@dataclass(frozen=True, eq=False)
class Request:
    """One fit's settings, which differ only along a path; the user's other arguments; and what to predict."""

    settings: Sequence[Setting]
    options: Options
    has_classes: bool
    probabilities: bool

    def __getitem__(self, parameter: str) -> Any:
        return self.settings[0][parameter]

    def along(self, parameter: str) -> list[Any]:
        """Each setting's value."""
        return [setting[parameter] for setting in self.settings]


def fixed_grid(**values: Any) -> Callable[[Sample, int], Grid]:
    """A default grid that does not depend on the rows or on ``tuneLength``."""
    return partial(_fixed_values, values)


def _fixed_values(values: Grid, sample: Sample, length: int) -> Grid:
    return values


_NO_GRID = fixed_grid()


@dataclass(frozen=True, eq=False)
class TrainMethod:
    """A method of `train`.

    Its predictions have an axis of settings after the rows, and their scores are probabilities.

    Attributes
    ----------
    fit : ``fit(sample, request)`` gives the model that a user sees as ``finalModel``.
    predict : ``predict(model, features, request)``.
    shortcut : ``shortcut(sample, features, request)`` does both more quickly, or gives None if it cannot.
    parameters : the columns of a grid.
    grid : ``grid(sample, length)`` gives each parameter's default values, the first of which varies fastest.
    simplest : the parameters that order the settings from the simplest, with ``-`` for descending.
    path : the parameter whose every value one fit serves.
    elect : turns probabilities into classes by draws from R's stream. R then seeds each setting of a path.
    options : the other arguments that it takes.
    open_grid : a grid may have any of ``parameters``, not only all.
    releases_gil : its time goes into kernels, so that resamples gain from running on threads.
    """

    label: str
    fit: Callable[[Sample, Request], Any]
    predict: Callable[[Any, Features, Request], Predictions]
    shortcut: Callable[[Sample, Features, Request], Predictions | None] | None = None
    parameters: tuple[str, ...] = ()
    grid: Callable[[Sample, int], Grid] = _NO_GRID
    simplest: tuple[str, ...] = ()
    path: str | None = None
    elect: Callable[[Matrix], Positions] | None = None
    options: Sequence[str] = ()
    open_grid: bool = False
    releases_gil: bool = False
    classifies: bool = True
    regresses: bool = False
    gives_probabilities: bool = True
    takes_weights: bool = False
    takes_missing: bool = False

    def held_out(self, sample: Sample, features: Features, request: Request) -> Predictions:
        """Fit, and predict other rows."""
        found = self.shortcut(sample, features, request) if self.shortcut else None
        return found or self.predict(self.fit(sample, request), features, request)


def options_of(function: Callable[..., Any], *taken: str) -> list[str]:
    """The arguments of a fitting function that a user may pass through `train`."""
    return [name for name in inspect.signature(function).parameters if name not in (*_ROWS, *taken)]


def from_scores(scores: Array, request: Request) -> Predictions:
    """From scores whose softmax is the posterior, with or without their axis of settings."""
    scores = scores[:, None] if scores.ndim == 2 else scores
    return Predictions(best_class(scores), softmax(scores) if request.probabilities else None)


def from_rule(found: Predictions, request: Request) -> Predictions:
    """From what one of the registry's rules, or an estimator, predicts."""
    shape = len(found.values), len(request.settings)
    if not request.probabilities or found.scores is None:
        return Predictions(found.values.reshape(shape))
    return Predictions(found.values.reshape(shape), np.exp(found.scores).reshape(*shape, -1))
