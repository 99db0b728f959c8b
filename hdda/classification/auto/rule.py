"""The automatic and the sparse rule: which members each tries, and their prior weights."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from hdda._typing import Vector
from hdda.classification.auto.ensemble import LinearEnsemble, fit_ensemble
from hdda.classification.auto.members import EVERY_FEATURE, Features, Member, feature_choices
from hdda.classification.auto.validation import Recipe
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.discriminant import describe_screen, list_screens
from hdda.classification.ranking import Score
from hdda.classification.transforms import TransformName, plausible_transforms
from hdda.selection.selectors import Selector

# A member's prior weight is the product of one for its features and one for its covariance. A cut-off
# in the ranking varies more between samples than smooth weights do, and the sparse covariance has
# the most parameters, so both need more evidence.
_SMOOTH, _CUT_OFF = 2.0, 1.0
_DIAGONAL, _LOW_RANK, _SPARSE = 0.5, 1.0, 0.2
_LOGISTIC_PENALTIES = (0.3, 10.0)
# With more samples per feature than this, the pooled covariance is accurate without sparsity.
MAX_SAMPLES_PER_FEATURE = 10
_VIEW_OF_SCORE = {"cat": "innovated", "t": "marginal"}


def fit_auto(
    training: ClassStatistics,
    *,
    score: Score | Literal["auto"] = "auto",
    select: Selector | Literal["auto"] | None = "auto",
    transform: TransformName | Literal["auto"] | None = "auto",
    prior: Vector | None = None,
    rng: np.random.Generator | None = None,
) -> LinearEnsemble:
    """Combine diagonal, low-rank, sparse and logistic rules by their cross-validated log loss.

    Parameters
    ----------
    training : ClassStatistics
    score : {"t", "cat", "auto"}
    select : {"hc", "fndr", "fdr", "auto"}, int or None
        If either is given, the features are first selected that way, in every fold anew, and
        every member uses all that are kept. None keeps every feature.
    transform : {"normal", "counts", "auto"} or None
        ``"auto"`` chooses among None and those that suit the data.
    prior : (K,) array, optional
        The class proportions by default.
    rng : Generator, optional
        Deals the folds; seeded with 0 by default.

    Returns
    -------
    LinearEnsemble
    """
    n, p = training.n_samples, training.n_features
    if score == select == "auto":
        recipes = [Recipe(_members(n, p, feature_choices(p)))]
    else:
        members = _members(n, p, EVERY_FEATURE)
        recipes = [Recipe(members, screen, describe_screen(screen)) for screen in list_screens(score, select)]
    transforms = [None, *plausible_transforms(training)] if transform == "auto" else [transform]
    recipes = [replace(recipe, transform=name) for name in transforms for recipe in recipes]
    return fit_ensemble(training, recipes, prior, rng)


def _members(n: int, p: int, choices: Sequence[Features]) -> dict[Member, float]:
    weights = {features: _SMOOTH if features in EVERY_FEATURE else _CUT_OFF for features in choices}
    members = {Member("plain", "diagonal", features): _DIAGONAL * w for features, w in weights.items()}
    members |= {Member("plain", "shrinkage", features): _LOW_RANK * w for features, w in weights.items()}
    if p <= n:
        members |= {Member("plain", "logistic", "all", penalty): _SMOOTH for penalty in _LOGISTIC_PENALTIES}
    if p > 1 and n <= MAX_SAMPLES_PER_FEATURE * p:
        for view in ("innovated", "marginal"):
            members |= {Member(view, "shrinkage", features): _SPARSE * w for features, w in weights.items()}
    return members


def fit_sparse(
    training: ClassStatistics,
    *,
    score: Score | Literal["auto"] = "auto",
    select: Selector | Literal["auto"] | None = "auto",
    prior: Vector | None = None,
    rng: np.random.Generator | None = None,
) -> LinearEnsemble:
    """Whiten the features by regressions on their neighbours, and discriminate on the best.

    The idea of selecting on whitened scores is Fan, Jin and Yao's (2013). The whitened features
    are taken as independent, or given a shrinkage covariance for what the regressions missed;
    cross-validation weighs the two, and whatever is left open.

    Parameters
    ----------
    training : ClassStatistics
    score : {"t", "cat", "auto"}
        ``"t"`` ranks the features themselves. ``"cat"`` ranks their residuals, and the rule then
        also reads the features on which the selected ones were regressed.
    select : {"hc", "fndr", "fdr", "auto"}, int or None
        None keeps every feature.
    prior : (K,) array, optional
        The class proportions by default.
    rng : Generator, optional
        Deals the folds; seeded with 0 by default.

    Returns
    -------
    LinearEnsemble
    """
    scores: list[Score] = ["cat", "t"] if score == "auto" else [score]
    if select is None or select == "auto":
        choices: list[Features] = feature_choices(training.n_features) if select else ["all"]
        recipes = [Recipe(_sparse_members([_VIEW_OF_SCORE[each] for each in scores], choices))]
    else:
        by_score = {
            "cat": Recipe(_sparse_members(["selected"], ["all"]), title="score = cat", selector=select),
            "t": Recipe(_sparse_members(["marginal"], ["all"]), ("t", select), "score = t"),
        }
        recipes = [by_score[each] for each in scores]
    return fit_ensemble(training, recipes, prior, rng)


def _sparse_members(views: list[str], choices: list[Features]) -> dict[Member, float]:
    models: tuple[Literal["diagonal", "shrinkage"], ...] = ("diagonal", "shrinkage")
    return {Member(view, model, features): 1.0 for view in views for model in models for features in choices}
