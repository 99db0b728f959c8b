"""The k-nearest-neighbour rule (Cover and Hart 1967)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.neighbours import neighbour_votes
from hdda.classification.posterior import best_class
from hdda.classification.scaling import standardized
from hdda.classification.tuning import inner_folds
from hdda.metrics import brier_losses, mistakes

_CANDIDATE_KS = (1, 3, 5, 7, 11, 15, 21, 31, 45, 65)


@dataclass(frozen=True, eq=False)
class NeighbourRule:
    """The training rows as ``(x - centre) * inverse_scale``, and ``k``: one number, or a path of them."""

    rows: Matrix
    labels: Positions
    proportions: Vector
    centre: Vector
    inverse_scale: Vector
    k: int | tuple[int, ...]

    @property
    def n_features(self) -> Any:
        p = self.rows.shape[1]
        return np.full(len(self.k), p) if isinstance(self.k, tuple) else p

    def scores(self, x: Matrix) -> Array:
        """The log of each class's share of the votes; NaN for an incomplete row.

        One more vote is divided in the class proportions. So no class is impossible, and a tie goes to the
        larger class.
        """
        ks = self.k if isinstance(self.k, tuple) else (self.k,)
        queries = (x - self.centre) * self.inverse_scale
        complete = np.isfinite(queries).all(axis=1)
        votes = np.full((len(x), len(ks), len(self.proportions)), np.nan)
        votes[complete] = neighbour_votes(self.rows, self.labels, votes.shape[2], queries[complete], ks)
        votes += self.proportions
        scores: Array = np.log(votes / votes.sum(axis=2, keepdims=True))
        return scores if isinstance(self.k, tuple) else scores[:, 0]


def fit_knn(
    training: ClassStatistics, rng: np.random.Generator, k: int | None = None, standardize: bool = True
) -> NeighbourRule:
    """By default on standardised features, with the k of fewest cross-validated errors."""
    return _rule(training, _best_k(training, rng, standardize) if k is None else int(k), standardize)


def fit_knn_path(training: ClassStatistics, settings: Sequence[Mapping[str, Any]]) -> NeighbourRule:
    """One search serves every k. The first setting says whether to standardise."""
    return _rule(training, tuple(int(each["k"]) for each in settings), settings[0].get("standardize", True))


def neighbour_counts(training: ClassStatistics, size: int) -> Positions:
    """5, 7, 9 and so on."""
    return 5 + 2 * np.arange(size)


def _rule(training: ClassStatistics, k: int | tuple[int, ...], standardize: bool) -> NeighbourRule:
    if np.min(k) < 1:
        raise ValueError(f"k must be at least 1, not {np.min(k)}")
    if standardize:
        rows, centre, inverse_scale = standardized(training.x)
    else:
        rows, centre, inverse_scale = training.x.copy(), *np.outer([0.0, 1.0], np.ones(training.n_features))
    return NeighbourRule(rows, training.labels, training.proportions, centre, inverse_scale, k)


def _best_k(training: ClassStatistics, rng: np.random.Generator, standardize: bool) -> int:
    """Of those with equally few errors, the one with the least Brier score."""
    ks = tuple(k for k in _CANDIDATE_KS if k <= max(training.n_samples // 2, 1))
    errors, brier = np.zeros(len(ks)), np.zeros(len(ks))
    for rest, x, labels in inner_folds(training, rng):
        scores = _rule(rest, ks, standardize).scores(x)
        errors += mistakes(labels, best_class(scores)).sum(axis=0)
        brier += brier_losses(labels, np.exp(scores)).sum(axis=0)
    return ks[np.lexsort((brier, errors))[0]]
