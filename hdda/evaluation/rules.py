"""The rules that can be compared, by name: ``method`` or ``method+score+select``."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hdda._typing import Array, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics, shared
from hdda.classification.mixed import MixedFeatures
from hdda.classification.posterior import best_class, log_prior, softmax
from hdda.classification.ranking import select_features
from hdda.conditions import quoted
from hdda.evaluation.registry import METHODS, Method, method_names
from hdda.evaluation.split import Predictions, Predictors, Split


@dataclass(frozen=True, eq=False)
class NamedRule:
    """One of the registry's methods.

    Attributes
    ----------
    name : its key in `METHODS`.
    screen : a score and a selector, which choose the features first.
    parameters : for the method's ``fit``.
    path : dicts of parameters to fit at once in their place, if the method has a ``fit_path``.
    """

    name: str
    screen: tuple[Any, Any] | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    path: Sequence[Mapping[str, Any]] | None = None

    @property
    def method(self) -> Method:
        return METHODS[self.name]

    @property
    def gives_posteriors(self) -> bool:
        return self.method.gives_posteriors

    @property
    def takes_missing(self) -> bool:
        return self.method.fit_mixed is not None and self.screen is None

    def fit(self, split: Split) -> "FittedMethod":
        method, parameters, mixed = self.method, dict(self.parameters), split.data.predictors.mixed
        prior, columns = split.prior, None
        if method.fit_mixed and mixed is not None and self.screen is None:
            scorer = method.fit_mixed(mixed.take(split.rows), split.labels, len(split.present), **parameters)
            return FittedMethod(scorer, method.gives_posteriors, _shifts(prior, split), reads_mixed=True)
        training = split.training
        if self.screen and method.selects_itself:
            parameters["score"], parameters["select"] = self.screen
        elif self.screen:
            columns = select_features(training, *self.screen).kept
            training = _selected(training, *self.screen)
        if method.fit_path and self.path is not None:
            scorer = method.fit_path(training, self.path)
            return FittedMethod(scorer, method.gives_posteriors, _shifts(prior, split), columns)
        if "rng" in method.parameters:
            parameters["rng"] = split.generator()
        if "prior" in method.parameters and prior is not None:
            parameters["prior"], prior = prior, None
        scorer = method.fit(training, **parameters)
        return FittedMethod(scorer, method.gives_posteriors, _shifts(prior, split), columns)


def _shifts(prior: Vector | None, split: Split) -> Vector | None:
    """By Bayes' rule, what turns log posteriors under the training proportions into those under ``prior``."""
    return None if prior is None else log_prior(prior / split.proportions)


@shared
def _selected(training: ClassStatistics, score: Any, select: Any) -> ClassStatistics:
    """Rules with the same selection share its Gram matrix and spectrum too."""
    return training.take_columns(select_features(training, score, select).kept)


@dataclass(frozen=True, eq=False)
class FittedMethod:
    """A trained method.

    Attributes
    ----------
    shifts : added to each class's score.
    columns : those that the scorer reads, if it does not read all.
    reads_mixed : the scorer takes numbers and factors apart, by ``scores_of_parts``.
    """

    scorer: Any
    gives_posteriors: bool
    shifts: Vector | None = None
    columns: Positions | None = None
    reads_mixed: bool = False

    @property
    def n_features(self) -> Any:
        return self.scorer.n_features

    def scores(self, predictors: Predictors) -> Array:
        """Each row's score for each class."""
        x = predictors.x
        if self.reads_mixed:
            mixed = predictors.mixed or MixedFeatures.of_numbers(x)
            scores: Array = self.scorer.scores_of_parts(mixed.numbers, mixed.codes)
        else:
            scores = self.scorer.scores(x if self.columns is None else x[:, self.columns])
        return scores if self.shifts is None else scores + self.shifts

    def predict(self, predictors: Predictors) -> Predictions:
        scores = self.scores(predictors)
        best = best_class(scores)
        if not self.gives_posteriors:
            return Predictions(best, scores)
        # Measured from the best class, whose probability cannot underflow, the logarithms keep their tails.
        top, probability = (
            np.take_along_axis(each, best[..., None], -1) for each in (scores, softmax(scores))
        )
        with np.errstate(invalid="ignore"):
            return Predictions(best, scores - top + np.log(probability), are_posteriors=True)


def parse_rule(name: str) -> NamedRule:
    """The rule that ``name`` stands for."""
    first, *screen = (part.strip() for part in name.split("+"))
    method, parameters = _find_method(first, name)
    if not screen:
        return NamedRule(method, None, parameters)
    if not re.fullmatch(r"(t|cat)\+(hc|fndr|fdr|[1-9][0-9]*)", "+".join(screen)):
        raise ValueError(
            f"the rule '{name}' should read {first}+SCORE+SELECT, where SCORE is t or cat and SELECT is "
            "hc, fndr, fdr or a number of features"
        )
    return NamedRule(method, (screen[0], int(screen[1]) if screen[1].isdigit() else screen[1]), parameters)


def _find_method(word: str, rule: str) -> tuple[str, dict[str, int]]:
    """A method's key, and the parameter that any digits after it set."""
    if word in METHODS:
        return word, {}
    numbered = re.fullmatch(r"([a-z_]+)([0-9]{1,3})", word)
    if numbered and numbered[1] in METHODS and (parameter := METHODS[numbered[1]].numbered_by):
        return numbered[1], {parameter: int(numbered[2])}
    close = difflib.get_close_matches(word.lower(), METHODS, 1)
    hint = f"did you mean {quoted(close)}?" if close else f"the methods are {', '.join(method_names())}"
    raise ValueError(f"the rule '{rule}' has an unknown method: {hint}")


def default_rules(n: int, p: int) -> list[str]:
    """Rules worth a first look at ``n`` rows of ``p`` features."""
    if 2 * p < n:
        return ["logistic", "lasso", "naive_bayes", "dlda", "fisher", "sda", "auto"]
    return ["dlda+t+hc", "pam", "sda+cat+hc", "factor1+t+hc", "thomaz+t+hc", "svm+t+hc", "lasso", "auto"]
