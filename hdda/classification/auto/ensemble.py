"""Cross-validate the members of an ensemble, refit those that earn a weight, and add them up."""

import copy
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hdda._core.threads import blas_threads_for
from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.auto.explanation import explain
from hdda.classification.auto.members import Fit, Member, fit_members
from hdda.classification.auto.view import View
from hdda.classification.auto.weighing import Weighing, weigh
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.discriminant import Screen
from hdda.classification.linear import LinearRule
from hdda.classification.posterior import log_prior
from hdda.classification.ranking import select_features
from hdda.classification.tuning import INNER_FOLDS, inner_folds
from hdda.folds import folds_from_ids
from hdda.selection.order_statistics import stable_order

# Up to this many samples, a fifth is too much to leave out, and ten folds are cheap.
_FEW_SAMPLES = 80
# No more folds are run once so many samples are held out, in all and of each class, or scores made.
_ENOUGH_HELD_OUT, _ENOUGH_OF_A_CLASS, _ENOUGH_SCORES = 1500, 100, 100_000
# Of more samples than this, about so many do the weighing; the final fit has them all.
_MOST_WEIGHING = 25_000
# A Gram matrix is built band by band, between other kernels, so BLAS's threads pay only so much later.
_SMALL_STEPS = 20


class Recipe(NamedTuple):
    """An ensemble, yet to be fitted.

    Attributes
    ----------
    members : mapping
        Each member's weight before any evidence. Those of one view stand together.
    views : function
        Given a training set and held-out samples, returns the function from a name to that view.
    screen : (score, selector) or None
        A selection that comes first, and is redone in every fold.
    title : str
        What sets it apart from its rivals.
    """

    members: Mapping[Member, float]
    views: Callable[[ClassStatistics, Matrix], Callable[[str], View]]
    screen: Screen = None
    title: str = ""


@dataclass(frozen=True, eq=False)
class LinearEnsemble:
    """A weighted sum of linear rules, which is one linear rule.

    Attributes
    ----------
    rule : LinearRule
    selected : array of positions
        The features chosen, best first.
    shares : dict
        The weight of each member that has one.
    notes : tuple of str
        Sentences on what was chosen, and why.
    """

    rule: LinearRule
    selected: Positions
    shares: dict[Member, float]
    notes: tuple[str, ...]

    @property
    def n_features(self) -> int:
        """How many features the rule reads."""
        return self.rule.n_features

    def scores(self, x: Matrix) -> Matrix:
        """Score each row for each class; the softmax is a calibrated posterior."""
        return self.rule.scores(x)


def fit_ensemble(
    training: ClassStatistics,
    recipes: Sequence[Recipe],
    prior: Vector | None,
    rng: np.random.Generator | None,
) -> tuple[LinearEnsemble, Recipe]:
    """Weigh the members of each recipe on the same folds; fit the recipe of least log loss."""
    n, p = training.n_samples, training.n_features
    rng = rng or np.random.default_rng(0)
    with blas_threads_for(n * p * min(n, p) / _SMALL_STEPS):
        trials = [(recipe, *_cross_validate(training, recipe, copy.deepcopy(rng))) for recipe in recipes]
        recipe, weighing, n_held_out = min(trials, key=lambda trial: trial[1].loss)
        notes = [f"Chosen by cross-validation: {recipe.title}."] * (len(recipes) > 1)
        notes += explain(list(recipe.members), weighing, n_held_out)
        return _refit(training, recipe, weighing, prior, notes), recipe


def _refit(
    training: ClassStatistics, recipe: Recipe, weighing: Weighing, prior: Vector | None, notes: list[str]
) -> LinearEnsemble:
    selection = recipe.screen and select_features(training, *recipe.screen)
    part = training.take_columns(selection.kept) if selection else training
    rule, view_notes = _add_members(part, recipe, weighing.multipliers, prior)
    notes = [*notes, *view_notes]
    if selection:
        rule, selected = rule.on_features(selection.kept), selection.kept
        notes += [selection.note] if selection.note else []
    else:
        rule, selected = _without_idle_features(rule, training.deviations)
    shares = {m: float(share) for m, share in zip(recipe.members, weighing.shares, strict=True) if share}
    return LinearEnsemble(rule, selected, shares, tuple(notes))


def _cross_validate(
    training: ClassStatistics, recipe: Recipe, rng: np.random.Generator
) -> tuple[Weighing, int]:
    """Weigh the members by their scores on held-out samples; also return the number of those."""
    n = training.n_samples
    if n > _MOST_WEIGHING:
        training = training.take_rows(_thinned_rows(training, rng))
    folds = inner_folds(training, rng, 2 * INNER_FOLDS if n <= _FEW_SAMPLES else INNER_FOLDS)
    scores, labels = [np.empty((len(recipe.members), 0, training.n_classes))], np.empty(0, np.intp)
    for part, held_out, truth in folds:
        scores.append(_held_out_scores(part, held_out, recipe))
        del part, held_out  # or two folds would be in memory at once
        labels = np.append(labels, truth)
        if _enough(np.bincount(labels, minlength=training.n_classes)):
            break
    plausibility = np.array(list(recipe.members.values()))
    return weigh(np.concatenate(scores, axis=1), labels, training.proportions, plausibility), len(labels)


def _thinned_rows(training: ClassStatistics, rng: np.random.Generator) -> Positions:
    """Draw from each class in proportion, but spare the rare ones, on which calibration hangs."""
    quotas = np.ceil(_MOST_WEIGHING * np.maximum(training.proportions, 0.1 / training.n_classes))
    classes = zip(folds_from_ids(training.labels), quotas.astype(int), strict=True)
    return np.concatenate([rng.permutation(rows)[:quota] for rows, quota in classes])


def _enough(held_out: Positions) -> bool:
    """Whether so many held-out samples of each class suffice."""
    plenty = held_out.sum() >= _ENOUGH_HELD_OUT and held_out.min() >= _ENOUGH_OF_A_CLASS
    return bool(plenty or held_out.sum() * len(held_out) >= _ENOUGH_SCORES)


def _held_out_scores(training: ClassStatistics, held_out: Matrix, recipe: Recipe) -> Array:
    if recipe.screen:
        kept = select_features(training, *recipe.screen).kept
        training, held_out = training.take_columns(kept), held_out[:, kept]
    fits = _fit_each(recipe.views(training, held_out), list(recipe.members))
    return np.array([view.held_out[: len(weights)].T @ weights + shift for view, (weights, shift) in fits])


def _fit_each(view_named: Callable[[str], View], members: Sequence[Member]) -> Iterator[tuple[View, Fit]]:
    for name, group in itertools.groupby(members, key=lambda member: member.view):
        view = view_named(name)
        yield from ((view, fit) for fit in fit_members(view, list(group)))


def _add_members(
    training: ClassStatistics, recipe: Recipe, multipliers: Vector, prior: Vector | None
) -> tuple[LinearRule, list[str]]:
    """Fit the members that have a multiplier and sum them; also return their views' notes."""
    members = list(itertools.compress(recipe.members, multipliers))
    fits = _fit_each(recipe.views(training, np.empty((0, training.n_features))), members)
    intercepts = log_prior(training.proportions if prior is None else prior)
    sums: dict[View, Matrix] = {}
    for multiplier, (view, fit) in zip(multipliers[multipliers > 0], fits, strict=True):
        total = sums.setdefault(view, np.zeros_like(view.contrasts))
        total[: len(fit.weights)] += multiplier * fit.weights
        intercepts += multiplier * fit.intercepts
    weights = np.sum([view.pull_back(total) for view, total in sums.items()], axis=0)
    center, _ = training.centred_means(training.proportions)
    notes = dict.fromkeys(note for view in sums for note in view.notes)
    return LinearRule(center, weights.T.copy(), intercepts), list(notes)


def _without_idle_features(rule: LinearRule, deviations: Vector) -> tuple[LinearRule, Positions]:
    """Drop the features without weight, and order the rest by their standardised weights."""
    importance = np.ptp(rule.weights, axis=0) * deviations
    used = np.flatnonzero(importance) if importance.any() else np.arange(1)
    selected = used[stable_order(-importance[used])]
    if len(used) == rule.n_features:
        return rule, selected
    return LinearRule(rule.center[selected], rule.weights[:, selected], rule.intercepts, selected), selected
