"""The automatic rule: which members it tries, and how plausible each is beforehand."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from hdda._typing import Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.discriminant import describe_screen, list_screens
from hdda.classification.ensemble.blend import Blend, Recipe, fit_blend
from hdda.classification.ensemble.members import EVERY_FEATURE, Features, Member, feature_choices
from hdda.classification.ranking import Score
from hdda.classification.sparse.neighbours import Neighbours
from hdda.classification.sparse.views import Views
from hdda.selection.selectors import Selector

# Weights before any evidence. A cut-off in the ranking makes a less stable rule than smooth
# weights do, and the sparse covariance estimates the most, so both must earn more of their weight.
_SMOOTH, _CUT_OFF = 2.0, 1.0
_DIAGONAL, _LOW_RANK, _SPARSE = 0.5, 1.0, 0.2
_LOGISTIC_PENALTIES = (0.3, 10.0)
# With more samples for each feature than this, the covariance needs no structure.
_MOST_SAMPLES_FOR_SPARSE = 10


def fit_auto(
    training: ClassStatistics,
    *,
    score: Score | Literal["auto"] = "auto",
    select: Selector | Literal["auto"] | None = "auto",
    prior: Vector | None = None,
    rng: np.random.Generator | None = None,
) -> Blend:
    """Blend diagonal, low-rank, sparse and logistic rules by their cross-validated log loss.

    Parameters
    ----------
    training : ClassStatistics
    score : {"t", "cat", "auto"}
    select : {"hc", "fndr", "fdr", "auto"}, int or None
        If either is given, the features are first selected that way, in every fold anew, and
        every member uses all that are kept. None keeps every feature.
    prior : (K,) array, optional
        The class proportions by default.
    rng : Generator, optional
        Deals the folds; seeded with 0 by default.

    Returns
    -------
    Blend
    """
    n, p = training.n_samples, training.n_features
    views = partial(Views, neighbours=Neighbours(training))
    if score == select == "auto":
        recipes = [Recipe(_members(n, p, feature_choices(p)), views)]
    else:
        members = _members(n, p, EVERY_FEATURE)
        recipes = [
            Recipe(members, Views if s else views, s, describe_screen(s)) for s in list_screens(score, select)
        ]
    return fit_blend(training, recipes, prior, rng)[0]


def _members(n: int, p: int, choices: Sequence[Features]) -> dict[Member, float]:
    weights = {features: _SMOOTH if features in EVERY_FEATURE else _CUT_OFF for features in choices}
    members = {Member("plain", "diagonal", features): _DIAGONAL * w for features, w in weights.items()}
    members |= {Member("plain", "shrinkage", features): _LOW_RANK * w for features, w in weights.items()}
    if p <= n:
        members |= {Member("plain", "logistic", "all", penalty): _SMOOTH for penalty in _LOGISTIC_PENALTIES}
    if p > 1 and n <= _MOST_SAMPLES_FOR_SPARSE * p:
        for view in ("innovated", "marginal"):
            members |= {Member(view, "shrinkage", features): _SPARSE * w for features, w in weights.items()}
    return members
