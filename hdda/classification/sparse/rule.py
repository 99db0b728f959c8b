"""The discriminant with a sparse inverse covariance."""

from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from hdda._typing import Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.ensemble.blend import Blend, Recipe, fit_blend
from hdda.classification.ensemble.members import Features, Member, feature_choices
from hdda.classification.ranking import Score
from hdda.classification.sparse.neighbours import Neighbours
from hdda.classification.sparse.views import Views
from hdda.selection.selectors import Selector

_VIEW_OF_SCORE = {"cat": "innovated", "t": "marginal"}


def fit_sparse(
    training: ClassStatistics,
    *,
    score: Score | Literal["auto"] = "auto",
    select: Selector | Literal["auto"] | None = "auto",
    prior: Vector | None = None,
    rng: np.random.Generator | None = None,
) -> Blend:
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
    Blend
    """
    scores: list[Score] = ["cat", "t"] if score == "auto" else [score]
    views = partial(Views, neighbours=Neighbours(training))
    if select is None or select == "auto":
        choices: list[Features] = feature_choices(training.n_features) if select else ["all"]
        members = _members([_VIEW_OF_SCORE[each] for each in scores], choices)
        return fit_blend(training, [Recipe(members, views)], prior, rng)[0]

    views = partial(views, selector=select)
    recipes = {
        "cat": Recipe(_members(["selected"], ["all"]), views, title="score = cat"),
        "t": Recipe(_members(["marginal"], ["all"]), Views, ("t", select), "score = t"),
    }
    blend, recipe = fit_blend(training, [recipes[each] for each in scores], prior, rng)
    if recipe.screen:
        return blend
    selection = views(training, np.empty((0, training.n_features))).selection()
    notes = (*blend.notes, selection.note) if selection.note else blend.notes
    return replace(blend, selected=selection.kept, notes=notes)


def _members(views: list[str], choices: list[Features]) -> dict[Member, float]:
    models: tuple[Literal["diagonal", "shrinkage"], ...] = ("diagonal", "shrinkage")
    return {Member(view, model, features): 1.0 for view in views for model in models for features in choices}
