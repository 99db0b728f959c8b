"""Cross-validate the members of an ensemble, refit those that earn a weight, and add them up."""

import copy
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.auto.explanation import explain
from hdda.classification.auto.members import Fit, Member, fit_members
from hdda.classification.auto.view import View
from hdda.classification.auto.views import Views
from hdda.classification.auto.weighing import Weighing, weigh
from hdda.classification.auto.whitening import Neighbours
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.discriminant import Screen
from hdda.classification.linear import LinearRule
from hdda.classification.posterior import log_prior
from hdda.classification.ranking import select_features
from hdda.classification.tuning import INNER_FOLDS, inner_folds
from hdda.folds import folds_from_ids
from hdda.selection.order_statistics import stable_order
from hdda.selection.selectors import Selection, Selector

# Up to this many samples, ten folds replace five: a fifth is too much to leave out, and folds are cheap.
_FEW_SAMPLES = 80
# Folds stop once this many samples are held out, in all and of each class, or this many scores made.
_ENOUGH_HELD_OUT, _ENOUGH_OF_A_CLASS, _ENOUGH_SCORES = 1500, 100, 100_000
# Larger data are subsampled to about this size for the cross-validation; the final fit uses every row.
MAX_VALIDATED = 25_000
# Gram matrices are built band by band, so each BLAS call has about this fraction of the work.
_SMALL_STEPS = 20


class Recipe(NamedTuple):
    """An ensemble, yet to be fitted.

    Attributes
    ----------
    members : mapping
        Each member's prior weight. Members of one view are adjacent.
    screen : (score, selector) or None
        A selection that comes first, and is redone in every fold.
    title : str
        Its name in the printout, if it is chosen from several.
    selector : {"hc", "fndr", "fdr"}, int or None
        What chooses the features of the view ``"selected"``.
    """

    members: Mapping[Member, float]
    screen: Screen = None
    title: str = ""
    selector: Selector | None = None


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
) -> LinearEnsemble:
    """Weigh the members of each recipe on the same folds; fit the recipe of least log loss."""
    n, p = training.n_samples, training.n_features
    rng = rng or np.random.default_rng(0)
    neighbours = Neighbours(training)
    with single_blas_thread(n * p * min(n, p) / _SMALL_STEPS):
        trials = [
            (recipe, *_cross_validate(training, recipe, neighbours, copy.deepcopy(rng))) for recipe in recipes
        ]
        recipe, weighing, n_held_out = min(trials, key=lambda trial: trial[1].loss)
        notes = explain(list(recipe.members), weighing, n_held_out)
        if len(recipes) > 1:
            notes.insert(0, f"Chosen by cross-validation: {recipe.title}.")
        return _refit(training, recipe, neighbours, weighing, prior, notes)


def _cross_validate(
    training: ClassStatistics, recipe: Recipe, neighbours: Neighbours, rng: np.random.Generator
) -> tuple[Weighing, int]:
    """Weigh the members by their scores on held-out samples; also return the number of those."""
    n = training.n_samples
    if n > MAX_VALIDATED:
        training = training.take_rows(_subsample(training, rng))
    folds = inner_folds(training, rng, 2 * INNER_FOLDS if n <= _FEW_SAMPLES else INNER_FOLDS)
    scores, labels = [np.empty((len(recipe.members), 0, training.n_classes))], np.empty(0, np.intp)
    for part, held_out, truth in folds:
        scores.append(_held_out_scores(part, held_out, recipe, neighbours))
        del part, held_out  # frees this fold before the next is built
        labels = np.append(labels, truth)
        if _enough(np.bincount(labels, minlength=training.n_classes)):
            break
    prior_weights = np.array(list(recipe.members.values()))
    return weigh(np.concatenate(scores, axis=1), labels, training.proportions, prior_weights), len(labels)


def _subsample(training: ClassStatistics, rng: np.random.Generator) -> Positions:
    """Draw a stratified subsample that oversamples rare classes, whose calibration needs every row."""
    quotas = np.ceil(MAX_VALIDATED * np.maximum(training.proportions, 0.1 / training.n_classes))
    classes = zip(folds_from_ids(training.labels), quotas.astype(int), strict=True)
    return np.concatenate([rng.permutation(rows)[:quota] for rows, quota in classes])


def _enough(held_out: Positions) -> bool:
    """Whether so many held-out samples of each class suffice."""
    plenty = held_out.sum() >= _ENOUGH_HELD_OUT and held_out.min() >= _ENOUGH_OF_A_CLASS
    return bool(plenty or held_out.sum() * len(held_out) >= _ENOUGH_SCORES)


def _held_out_scores(
    training: ClassStatistics, held_out: Matrix, recipe: Recipe, neighbours: Neighbours
) -> Array:
    views, _ = _views(training, held_out, recipe, neighbours)
    fits = _fit_each(views, list(recipe.members))
    return np.array([view.held_out[: len(weights)].T @ weights + shift for view, (weights, shift) in fits])


def _refit(
    training: ClassStatistics,
    recipe: Recipe,
    neighbours: Neighbours,
    weighing: Weighing,
    prior: Vector | None,
    notes: list[str],
) -> LinearEnsemble:
    """Fit the members that have a weight to all the samples, and sum them."""
    views, selection = _views(training, np.empty((0, training.n_features)), recipe, neighbours)
    multipliers = weighing.multipliers
    fits = _fit_each(views, list(itertools.compress(recipe.members, multipliers)))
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
    return LinearEnsemble(rule, selected, shares, tuple(notes))


def _views(
    training: ClassStatistics, held_out: Matrix, recipe: Recipe, neighbours: Neighbours
) -> tuple[Views, Selection | None]:
    """Return the views of the features that pass the recipe's screen, and that screen's result."""
    if recipe.screen is None:
        return Views(training, held_out, neighbours, recipe.selector or "hc"), None
    selection = select_features(training, *recipe.screen)
    return Views(training.take_columns(selection.kept), held_out[:, selection.kept]), selection


def _fit_each(views: Views, members: Sequence[Member]) -> Iterator[tuple[View, Fit]]:
    for name, group in itertools.groupby(members, key=lambda member: member.view):
        view = views[name]
        yield from ((view, fit) for fit in fit_members(view, list(group)))


def _drop_unused_features(rule: LinearRule, deviations: Vector) -> tuple[LinearRule, Positions]:
    """Drop the features without weight, and order the rest by their standardised weights."""
    importance = np.ptp(rule.weights, axis=0) * deviations
    used = np.flatnonzero(importance) if importance.any() else np.arange(1)
    selected = used[stable_order(-importance[used])]
    if len(used) == rule.n_features:
        return rule, selected
    return LinearRule(rule.center[selected], rule.weights[:, selected], rule.intercepts, selected), selected
