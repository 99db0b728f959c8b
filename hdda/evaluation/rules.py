"""The rules that can be compared, by name: ``method`` or ``method+score+select``."""

import difflib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from hdda._typing import Matrix, Positions
from hdda.classification.class_statistics import ClassStatistics, shared
from hdda.classification.ranking import select_features
from hdda.conditions import quoted
from hdda.evaluation.registry import METHODS, Method, Scorer, method_names
from hdda.evaluation.sample import Rows, Split


class FittedRule(Protocol):
    """The same, for rows in all their forms."""

    @property
    def n_features(self) -> int: ...

    def scores(self, rows: Rows, /) -> Matrix: ...


class Rule(Protocol):
    """A way to learn from a split. All its selection and tuning happen inside ``fit``."""

    @property
    def takes_missing(self) -> bool: ...

    def fit(self, split: Split, /) -> FittedRule: ...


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
    def takes_missing(self) -> bool:
        return self.method.fit_mixed is not None and self.screen is None

    def fit(self, split: Split) -> "FittedMethod":
        method, parameters, mixed = self.method, dict(self.parameters), split.sample.rows.mixed
        if method.fit_mixed and mixed is not None and self.screen is None:
            scorer = method.fit_mixed(mixed.values, mixed.n_levels, split.labels, len(split.present))
            return FittedMethod(scorer, mixed=True)
        training, columns = split.training, None
        if self.screen and method.selects_itself:
            parameters["score"], parameters["select"] = self.screen
        elif self.screen:
            training, columns = (
                _selected(training, *self.screen),
                select_features(training, *self.screen).kept,
            )
        if method.fit_path and self.path is not None:
            return FittedMethod(method.fit_path(training, self.path), columns)
        if "rng" in method.parameters:
            parameters["rng"] = split.generator()
        return FittedMethod(method.fit(training, **parameters), columns)


@shared
def _selected(training: ClassStatistics, score: Any, select: Any) -> ClassStatistics:
    """Rules with the same selection share its Gram matrix and spectrum too."""
    return training.take_columns(select_features(training, score, select).kept)


@dataclass(frozen=True, eq=False)
class FittedMethod:
    """A classifier and the form of the rows that it reads: some ``columns``, or the ``mixed`` features."""

    scorer: Scorer
    columns: Positions | None = None
    mixed: bool = False

    @property
    def n_features(self) -> Any:
        return self.scorer.n_features

    def scores(self, rows: Rows) -> Matrix:
        x = rows.mixed.values if self.mixed and rows.mixed is not None else rows.x
        return self.scorer.scores(x if self.columns is None else x[:, self.columns])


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
