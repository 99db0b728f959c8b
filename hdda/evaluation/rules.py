"""The rules that can be compared, by name: ``method`` or ``method+score+select``."""

import difflib
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from hdda._typing import Matrix, Positions
from hdda.classification.auto.rule import fit_auto, fit_sparse
from hdda.classification.class_statistics import ClassStatistics, shared
from hdda.classification.covariance.shrinkage import shrink_frequencies
from hdda.classification.discriminant import fit_discriminant
from hdda.classification.lasso import fit_lasso
from hdda.classification.multinomial import fit_multinomial_rule
from hdda.classification.naive_bayes import fit_mixed_bayes, fit_naive_bayes
from hdda.classification.ranking import select_features
from hdda.classification.rda import fit_rda
from hdda.classification.regression_rules import fit_indicators, fit_logistic
from hdda.classification.shrunken_centroids import fit_pam
from hdda.classification.svm import fit_svm
from hdda.conditions import quoted
from hdda.evaluation.sample import Rows, Split


class Classifier(Protocol):
    """A fitted method. The highest of its (n, K) scores names the class."""

    @property
    def n_features(self) -> int: ...

    def scores(self, x: Matrix, /) -> Matrix: ...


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


Method = Callable[[ClassStatistics, np.random.Generator], Classifier]


def _linear_rule(covariance: str, q: int | None = None) -> Method:
    return lambda training, rng: fit_discriminant(training, covariance=covariance, q=q, rng=rng)


def _sda(training: ClassStatistics, rng: np.random.Generator) -> Classifier:
    return fit_discriminant(
        training, covariance="shrinkage", prior=shrink_frequencies(training.counts).values
    )


def _logistic(training: ClassStatistics, rng: np.random.Generator) -> Classifier:
    return fit_logistic(training) if training.n_classes == 2 else fit_multinomial_rule(training)


_METHODS: dict[str, Method] = {
    "logistic": _logistic,
    "linear": lambda training, rng: fit_indicators(training),
    "lasso": fit_lasso,
    "naive_bayes": lambda training, rng: fit_naive_bayes(training),
    "dlda": _linear_rule("diagonal"),
    "fisher": _linear_rule("full"),
    "thomaz": _linear_rule("thomaz"),
    "rda": fit_rda,
    "ledoit_wolf": _linear_rule("ledoit_wolf"),
    "sda": _sda,
    "pam": fit_pam,
    "svm": lambda training, rng: fit_svm(training),
}
# These score features against their own covariance, so they are handed the score and the selector.
_SELF_SELECTING: dict[str, Callable[..., Classifier]] = {"sparse": fit_sparse, "auto": fit_auto}
METHOD_NAMES = (*_METHODS, "factor1", "factor2", *_SELF_SELECTING)
_FACTOR = re.compile(r"factor([0-9]{1,3})")


@dataclass(frozen=True)
class NamedRule:
    """One of hdda's methods, after the selection ``screen`` (a score and a selector) if there is one."""

    method: str
    screen: tuple[Any, Any] | None = None

    @property
    def takes_missing(self) -> bool:
        return self.method == "naive_bayes" and self.screen is None

    @property
    def has_posterior(self) -> bool:
        """Whether the softmax of its scores estimates the classes' probabilities."""
        return self.method not in ("linear", "svm")

    def fit(self, split: Split) -> "FittedMethod":
        mixed = split.sample.rows.mixed
        if mixed is not None and self.takes_missing:
            return FittedMethod(
                fit_mixed_bayes(mixed.values, mixed.n_levels, split.labels, len(split.present)), mixed=True
            )
        training, rng = split.training, split.generator()
        if self.method in _SELF_SELECTING:
            score, select = self.screen or ("auto", "auto")
            return FittedMethod(_SELF_SELECTING[self.method](training, score=score, select=select, rng=rng))
        factors = _FACTOR.fullmatch(self.method)
        method = _linear_rule("factor", int(factors[1])) if factors else _METHODS[self.method]
        if self.screen is None:
            return FittedMethod(method(training, rng))
        kept = select_features(training, *self.screen).kept
        return FittedMethod(method(_selected(training, *self.screen), rng), kept)


@shared
def _selected(training: ClassStatistics, score: Any, select: Any) -> ClassStatistics:
    """Rules with the same selection share its Gram matrix and spectrum too."""
    return training.take_columns(select_features(training, score, select).kept)


@dataclass(frozen=True, eq=False)
class FittedMethod:
    """A classifier and the form of the rows that it reads: some ``columns``, or the ``mixed`` features."""

    classifier: Classifier
    columns: Positions | None = None
    mixed: bool = False

    @property
    def n_features(self) -> int:
        return self.classifier.n_features

    def scores(self, rows: Rows) -> Matrix:
        x = rows.mixed.values if self.mixed and rows.mixed is not None else rows.x
        return self.classifier.scores(x if self.columns is None else x[:, self.columns])


def parse_rule(name: str) -> NamedRule:
    """The rule that ``name`` stands for."""
    method, *screen = (part.strip() for part in name.split("+"))
    if method not in METHOD_NAMES and not _FACTOR.fullmatch(method):
        close = difflib.get_close_matches(method.lower(), METHOD_NAMES, 1)
        hint = f"did you mean {quoted(close)}?" if close else f"the methods are {', '.join(METHOD_NAMES)}"
        raise ValueError(f"the rule '{name}' has an unknown method: {hint}")
    if not screen:
        return NamedRule(method)
    if (
        len(screen) != 2
        or screen[0] not in ("t", "cat")
        or not re.fullmatch("hc|fndr|fdr|[1-9][0-9]*", screen[1])
    ):
        raise ValueError(
            f"the rule '{name}' should read {method}+SCORE+SELECT, where SCORE is t or cat and SELECT is "
            "hc, fndr, fdr or a number of features"
        )
    return NamedRule(method, (screen[0], int(screen[1]) if screen[1].isdigit() else screen[1]))


def default_rules(n: int, p: int) -> list[str]:
    """Rules worth a first look at ``n`` rows of ``p`` features."""
    if 2 * p < n:
        return ["logistic", "lasso", "naive_bayes", "dlda", "fisher", "sda", "auto"]
    return ["dlda+t+hc", "pam", "sda+cat+hc", "factor1+t+hc", "thomaz+t+hc", "svm+t+hc", "lasso", "auto"]
