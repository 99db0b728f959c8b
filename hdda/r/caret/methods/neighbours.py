"""``knn``, for classes and for numbers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda import rng
from hdda._typing import Array, Matrix, Positions
from hdda.classification.neighbours import neighbour_means, neighbour_votes
from hdda.evaluation.split import Predictions
from hdda.inputs.arguments import check_count, match_arg
from hdda.inputs.blueprint import ColumnBlueprint
from hdda.inputs.labels import Classes
from hdda.printing.layout import format_table
from hdda.printing.printable import Printable
from hdda.r.caret.methods.base import Grid, Request, TrainMethod
from hdda.r.caret.sample import Features, Sample


@dataclass(frozen=True, eq=False, repr=False)
class NeighbourModel(Printable):
    """The final model of ``method="knn"``: ``k``, and the training rows after their preprocessing."""

    k: int
    _blueprint: ColumnBlueprint
    _x: Matrix
    _response: np.ndarray
    _classes: Classes | None

    def predict(self, newdata: Any, type: str = "prob") -> pd.Series | pd.DataFrame:
        """For preprocessed rows: the shares of the votes, the ``"class"``, or the neighbours' mean."""
        rows, kind = self._blueprint.encode(newdata), match_arg(type, ("prob", "class"), "type")
        found = self._average(rows.x, [self.k])[:, 0]
        if self._classes is None:
            return pd.Series(found, rows.index)
        if kind == "prob":
            return self._classes.columns_by_class(found, rows.index)
        return self._classes.decode(_elect(found), rows.index)

    def _average(self, x: Matrix, ks: list[int]) -> Array:
        if self._classes is None:
            return neighbour_means(self._x, self._response, x, ks)
        votes = neighbour_votes(self._x, self._response, self._classes.n_classes, x, ks)
        shares: Array = votes / votes.sum(axis=2, keepdims=True)
        return shares

    def __str__(self) -> str:
        if self._classes is None:
            return f"{self.k}-nearest neighbor regression model"
        counts = format_table(self._classes.counts, [self._classes.levels])
        return f"{self.k}-nearest neighbor model\nTraining set outcome distribution:\n{counts}\n"


def _fit(sample: Sample, request: Request) -> NeighbourModel:
    features, response, classes = sample.features, sample.response, sample.classes
    if classes is not None:
        response = sample.split.labels
        classes = Classes(classes.factor.with_levels(sample.split.present), np.bincount(response))
    blueprint = ColumnBlueprint(features.variables)
    return NeighbourModel(check_count(request["k"], "k"), blueprint, features.x.copy(), response, classes)


def _predict(model: NeighbourModel, features: Features, request: Request) -> Predictions:
    found = model._average(features.x, [check_count(k, "k") for k in request.along("k")])
    return Predictions(found.argmax(axis=2), found) if request.has_classes else Predictions(found)


def _odd_counts(sample: Sample, length: int) -> Grid:
    return {"k": 5 + 2 * np.arange(length)}


def _elect(shares: Matrix) -> Positions:
    """The class with most votes, and of several a random one, as R draws it."""
    # R's stream first moves on by one for each class that equals the best before it, or has no vote yet.
    best_before = np.maximum.accumulate(np.column_stack([np.zeros(len(shares)), shares]), axis=1)
    rng.uniform(int(np.count_nonzero(shares == best_before[:, :-1])))
    is_best = shares == best_before[:, -1:]
    n_best = is_best.sum(axis=1)
    tied, choices = np.flatnonzero(n_best > 1), np.zeros(len(shares), dtype=np.intp)
    for run in np.split(tied, np.flatnonzero(np.diff(n_best[tied])) + 1) if len(tied) else ():
        choices[run] = rng.sample_positions(n_best[run[0]], len(run), replace=True)
    winners: Positions = (is_best.cumsum(axis=1) > choices[:, None]).argmax(axis=1)
    return winners


METHODS = {
    "knn": TrainMethod(
        "k-Nearest Neighbors",
        _fit,
        _predict,
        parameters=("k",),
        grid=_odd_counts,
        simplest=("-k",),
        path="k",
        elect=_elect,
        regresses=True,
    )
}
