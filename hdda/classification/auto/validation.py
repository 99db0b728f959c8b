"""Cross-validate the members of rival ensembles on the same folds, and weigh them."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hdda._core.threads import thread_count
from hdda._typing import Array, Matrix
from hdda.classification.auto.members import Fit, Member, fit_members
from hdda.classification.auto.view import View
from hdda.classification.auto.views import MAX_FEATURES, Views
from hdda.classification.auto.weighing import Weighing, weigh
from hdda.classification.auto.whitening import Neighbours
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.discriminant import Screen
from hdda.classification.ranking import select_features
from hdda.classification.transforms import TransformName, transformed
from hdda.classification.tuning import deal_folds
from hdda.folds import Folds, folds_from_ids
from hdda.parallel import Workers, checkpoint, run_tasks
from hdda.selection.selectors import Selection, Selector

# Up to this many samples, ten folds replace five: a fifth is too much to leave out, and folds are cheap.
_FEW_SAMPLES = 80
# From this many, three do: two thirds rank the members as well as four fifths, in half the time.
_MANY_SAMPLES = 1200
# Folds stop once this many samples are held out, in all and outside the largest class. A slope's standard
# error is then under a tenth of it, which costs little log loss.
_ENOUGH_HELD_OUT, _ENOUGH_OUTSIDE_LARGEST = 750, 300
# Larger data are subsampled to about this size for the cross-validation; the final fit uses every row.
MAX_VALIDATED = 25_000
# Folds run side by side only while the copies of the data that they make stay under this many numbers.
MAX_ENTRIES_IN_PARALLEL = 5 * 10**7


@dataclass(frozen=True, eq=False)
class Recipe:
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
    transform : {"normal", "counts"} or None
        Comes before the screen, and is learnt anew in every fold.
    """

    members: Mapping[Member, float]
    screen: Screen = None
    title: str = ""
    selector: Selector | None = None
    transform: TransformName | None = None

    def views(
        self, training: ClassStatistics, held_out: Matrix, neighbours: Neighbours
    ) -> tuple[Views, Selection | None]:
        """Return the views of the features that pass the screen, and the screen's result."""
        if self.screen is None:
            return Views(training, held_out, neighbours, self.selector or "hc"), None
        selection = select_features(training, *self.screen)
        return Views(training.take_columns(selection.kept), held_out[:, selection.kept]), selection


class Validation:
    """Folds of a training set, on which each recipe is fitted at most once.

    Attributes
    ----------
    neighbours : Neighbours
        One set of lists serves all folds and recipes: a monotone transform hardly changes them.
    """

    def __init__(
        self, training: ClassStatistics, recipes: Sequence[Recipe], rng: np.random.Generator
    ) -> None:
        members = [member for recipe in recipes if recipe.screen is None for member in recipe.members]
        whitens = any(member.view != "plain" for member in members)
        transform = next((recipe.transform for recipe in recipes if whitens and recipe.transform), None)
        self.neighbours = Neighbours(transformed(training, transform)[0])
        if whitens and training.n_features <= MAX_FEATURES:
            self.neighbours.of(np.arange(training.n_features))  # now, so that parallel folds only read them
        self._training = subsample(training, MAX_VALIDATED, rng)
        self._folds = _enough_folds(self._training, rng)
        self._scores: dict[tuple[Recipe, int], Array] = {}

    def weigh(self, recipes: Sequence[Recipe], share: float = 1.0) -> list[Weighing]:
        """Weigh each recipe's members by their held-out scores in a ``share`` of the folds."""
        training, folds = self._training, self._folds[: math.ceil(share * len(self._folds))]
        numbers = range(len(folds))
        tasks = [task for task in itertools.product(recipes, numbers) if task not in self._scores]
        results = run_tasks(Validation._held_out_scores, self, tasks, _workers(training, len(tasks)))
        self._scores.update(zip(tasks, results, strict=True))
        rows = np.concatenate([np.empty(0, np.intp), *folds])
        labels, subjects = training.labels[rows], None if training.groups is None else training.groups[rows]
        weighings = []
        for recipe in recipes:
            prior_weights = np.array(list(recipe.members.values()))
            empty = np.empty((len(prior_weights), 0, training.n_classes))
            scores = np.concatenate([empty, *(self._scores[recipe, number] for number in numbers)], axis=1)
            weighings.append(weigh(scores, labels, training.proportions, prior_weights, subjects))
        return weighings

    def _held_out_scores(self, task: tuple[Recipe, int]) -> Array:
        recipe, fold = task[0], self._folds[task[1]]
        rest, transform = transformed(self._training.without(fold), recipe.transform)
        held_out = self._training.copy_rows(fold)
        views, _ = recipe.views(
            rest, held_out if transform is None else transform.apply(held_out), self.neighbours
        )
        fits = fit_each(views, list(recipe.members))
        return np.array(
            [view.held_out[: len(weights)].T @ weights + shift for view, (weights, shift) in fits]
        )


def subsample(training: ClassStatistics, size: int, rng: np.random.Generator) -> ClassStatistics:
    """Keep about ``size`` rows, stratified, but oversample the rare classes that calibration rests on."""
    if training.n_samples <= size:
        return training
    quotas = np.ceil(size * np.maximum(training.proportions, 0.1 / training.n_classes)).astype(int)
    classes = zip(folds_from_ids(training.labels), quotas, strict=True)
    return training.take_rows(np.concatenate([rng.permutation(rows)[:quota] for rows, quota in classes]))


def fit_each(views: Views, members: Sequence[Member]) -> Iterator[tuple[View, Fit]]:
    """Yield each member's view and fit."""
    for name, group in itertools.groupby(members, key=lambda member: member.view):
        checkpoint()
        view = views[name]
        yield from ((view, fit) for fit in fit_members(view, list(group)))


def _enough_folds(training: ClassStatistics, rng: np.random.Generator) -> Folds:
    n = training.n_samples
    folds = deal_folds(training, rng, 10 if n <= _FEW_SAMPLES else 5 if n < _MANY_SAMPLES else 3)
    counts = np.zeros(training.n_classes, dtype=np.intp)
    for number, fold in enumerate(folds, 1):
        counts += np.bincount(training.labels[fold], minlength=training.n_classes)
        if counts.sum() >= _ENOUGH_HELD_OUT and counts.sum() - counts.max() >= _ENOUGH_OUTSIDE_LARGEST:
            return folds[:number]
    return folds


def _workers(training: ClassStatistics, n_tasks: int) -> Workers:
    """Past `MAX_FEATURES` each fold extends the shared lists of neighbours, so their order must be fixed."""
    entries = training.n_samples * training.n_features
    limit = 1 if training.n_features > MAX_FEATURES else min(n_tasks, MAX_ENTRIES_IN_PARALLEL // entries)
    return Workers(threads=min(thread_count(2 * entries), limit), progress=False)
