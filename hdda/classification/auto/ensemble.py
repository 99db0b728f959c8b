"""Choose an ensemble by cross-validation, refit its members that earn a weight, and add them up."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Matrix, Positions, Vector
from hdda.classification.auto.explanation import explain, explain_transform
from hdda.classification.auto.members import Member
from hdda.classification.auto.validation import Recipe, Validation, fit_each, subsample
from hdda.classification.auto.view import View
from hdda.classification.auto.weighing import Weighing
from hdda.classification.auto.whitening import Neighbours
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.linear import LinearRule
from hdda.classification.posterior import log_prior
from hdda.classification.transforms import NormalScores, TransformedRule, TransformName, transformed
from hdda.selection.order_statistics import stable_order

# A transform is tried only if the data call for it, so doing less must win by 3 in total log loss at each
# step. A few folds miss the rare outliers that ruin a raw rule, and take library size for signal.
_HANDICAPS: dict[TransformName | None, float] = {"counts": 0.0, "normal": 3.0, None: 6.0}
# Rival recipes are compared on this share of the folds; only the best goes on to the rest.
_TRIAL_SHARE = 0.6
# Transforms are compared on a subsample whose Gram matrix takes this much work, or on this many rows.
MAX_WORK_PER_TRANSFORM, MIN_ROWS_PER_TRANSFORM = 4e8, 300
# Gram matrices are built band by band, so each BLAS call has about this fraction of the work.
_SMALL_STEPS = 20


@dataclass(frozen=True, eq=False)
class LinearEnsemble:
    """A weighted sum of linear rules, which is one linear rule.

    Attributes
    ----------
    rule : LinearRule
    transform : NormalScores or None
        What the features go through before the rule.
    selected : array of positions
        The features chosen, best first.
    shares : dict
        The weight of each member that has one.
    notes : tuple of str
        Sentences on what was chosen, and why.
    """

    rule: LinearRule
    transform: NormalScores | None
    selected: Positions
    shares: dict[Member, float]
    notes: tuple[str, ...]

    @property
    def n_features(self) -> int:
        """How many features the rule reads."""
        return self.rule.n_features

    def scores(self, x: Matrix) -> Matrix:
        """Score each row for each class; the softmax is a calibrated posterior."""
        return TransformedRule(self.transform, self.rule).scores(x)


def fit_ensemble(
    training: ClassStatistics,
    recipes: Sequence[Recipe],
    prior: Vector | None,
    rng: np.random.Generator | None,
) -> LinearEnsemble:
    """Weigh the members of each recipe on the same folds; fit the recipe of least log loss."""
    n, p = training.n_samples, training.n_features
    rng = rng or np.random.default_rng(0)
    notes: list[str] = []
    with single_blas_thread(n * p * min(n, p) / _SMALL_STEPS):
        size = _rows_for_transforms(p)
        if n > 2 * size and len({recipe.transform for recipe in recipes}) > 1:
            best, notes = _choose(Validation(subsample(training, size, rng), recipes, rng), recipes)
            recipes = [recipe for recipe in recipes if recipe.transform == best.transform]
        validation = Validation(training, recipes, rng)
        best, more_notes = _choose(validation, recipes)
        notes += more_notes
        if len({recipe.title for recipe in recipes}) > 1:
            notes.append(f"Chosen by cross-validation: {best.title}.")
        (weighing,) = validation.weigh([best])
        notes += explain(list(best.members), weighing)
        return _refit(training, best, validation.neighbours, weighing, prior, notes)


def _rows_for_transforms(p: int) -> int:
    """The greatest n for which ``n p min(n, p)`` is within the budget, but not too few."""
    budget = MAX_WORK_PER_TRANSFORM
    return int(max(math.sqrt(budget / p), budget / p**2, MIN_ROWS_PER_TRANSFORM))


def _choose(validation: Validation, recipes: Sequence[Recipe]) -> tuple[Recipe, list[str]]:
    """Return the recipe of least log loss, with a note on the transforms if they differ."""
    if len(recipes) == 1:
        return recipes[0], []
    weighings = validation.weigh(recipes, _TRIAL_SHARE)
    totals = []
    losses: dict[TransformName | None, float] = {}
    for recipe, weighing in zip(recipes, weighings, strict=True):
        totals.append(weighing.loss * weighing.n_independent + _HANDICAPS[recipe.transform])
        losses[recipe.transform] = min(weighing.loss, losses.get(recipe.transform, np.inf))
    best = int(np.argmin(totals))
    n_held_out = weighings[best].n_held_out
    return recipes[best], [explain_transform(losses, n_held_out)] if len(losses) > 1 and n_held_out else []


def _refit(
    training: ClassStatistics,
    recipe: Recipe,
    neighbours: Neighbours,
    weighing: Weighing,
    prior: Vector | None,
    notes: list[str],
) -> LinearEnsemble:
    """Fit the members that have a weight to all the samples, and sum them."""
    training, transform = transformed(training, recipe.transform)
    multipliers = weighing.multipliers
    views, selection = recipe.views(training, np.empty((0, training.n_features)), neighbours)
    fits = fit_each(views, list(itertools.compress(recipe.members, multipliers)))
    intercepts = log_prior(training.proportions if prior is None else prior)
    sums: dict[View, Matrix] = {}
    for multiplier, (view, fit) in zip(multipliers[multipliers > 0], fits, strict=True):
        total = sums.setdefault(view, np.zeros_like(view.centred_means))
        total[: len(fit.weights)] += multiplier * fit.weights
        intercepts += multiplier * fit.intercepts
    weights = np.sum([view.pull_back(total) for view, total in sums.items()], axis=0)
    center, _ = views.training.centred_means(training.proportions)
    rule = LinearRule(center, weights.T.copy(), intercepts)

    if selection:
        rule, selected = rule.on_features(selection.kept), selection.kept
    else:
        rule, selected = _drop_unused_features(rule, training.deviations)
    if recipe.selector is not None:
        selection = views.selection()
        selected = selection.kept
    notes = [*notes, *dict.fromkeys(note for view in sums for note in view.notes)]
    if selection and selection.note:
        notes.append(selection.note)
    shares = {m: float(share) for m, share in zip(recipe.members, weighing.shares, strict=True) if share}
    return LinearEnsemble(rule, transform, selected, shares, tuple(notes))


def _drop_unused_features(rule: LinearRule, deviations: Vector) -> tuple[LinearRule, Positions]:
    """Drop the features without weight, and order the rest by their standardised weights."""
    importance = np.ptp(rule.weights, axis=0) * deviations
    used = np.flatnonzero(importance) if importance.any() else np.arange(1)
    selected = used[stable_order(-importance[used])]
    if len(used) == rule.n_features:
        return rule, selected
    return LinearRule(rule.center[selected], rule.weights[:, selected], rule.intercepts, selected), selected
