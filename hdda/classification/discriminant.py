"""Linear discriminants in which any covariance goes with any score and selector."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hdda._typing import Matrix, Positions, Vector
from hdda.classification.class_statistics import ClassStatistics
from hdda.classification.covariance import classical, targets
from hdda.classification.covariance.factor import fit_factor_model
from hdda.classification.covariance.shrinkage import shrinkage
from hdda.classification.covariance.woodbury import Covariance
from hdda.classification.linear import LinearRule, fit_linear, fit_linear_each
from hdda.classification.ranking import Score, select_features
from hdda.classification.tuning import INNER_FOLDS, best_candidate
from hdda.selection.selectors import Selector

_WITHOUT_CONSTANT: dict[str, Callable[[ClassStatistics], Covariance]] = {
    "diagonal": classical.diagonal,
    "full": classical.fisher,
    "thomaz": classical.thomaz,
    "ledoit_wolf": targets.ledoit_wolf,
    "fisher_sun": targets.fisher_sun,
    "shrinkage": lambda training: shrinkage(training).covariance,
}
COVARIANCES = (*_WITHOUT_CONSTANT, "ridge", "factor")

_ALPHAS = (0.0, 0.1, 0.25, 0.4, 0.55, 0.7, 0.8, 0.9, 0.97, 0.99, 0.999)
_FACTOR_COUNTS = (1, 2, 3)
# With more features than this, a factor model of all of them is too slow to be tried in every fold.
MAX_FEATURES_FOR_FACTORS = 2500

# A score and a selector; None keeps every feature.
Screen = tuple[Score, Selector] | None


@dataclass(frozen=True, eq=False)
class Discriminant:
    """A fitted rule and how it came about.

    Attributes
    ----------
    rule : LinearRule
    screen : (score, selector) or None
        How the features were chosen.
    notes : tuple of str
        Sentences on what was tuned, and on any fallback.
    """

    rule: LinearRule
    screen: Screen
    notes: tuple[str, ...]

    @property
    def n_features(self) -> int:
        """How many features the rule reads."""
        return self.rule.n_features

    @property
    def selected(self) -> Positions:
        """The features that the rule reads, best first if they were selected."""
        return np.arange(self.n_features) if self.rule.features is None else self.rule.features

    def scores(self, x: Matrix) -> Matrix:
        """Score each row for each class."""
        return self.rule.scores(x)


def fit_discriminant(
    training: ClassStatistics,
    *,
    covariance: str,
    score: Score | Literal["auto"] = "t",
    select: Selector | Literal["auto"] | None = None,
    q: int | Literal["auto"] | None = None,
    prior: Vector | None = None,
    rng: np.random.Generator | None = None,
) -> Discriminant:
    """Select features, estimate their covariance, and form the linear rule.

    Whatever is left open is chosen by cross-validation, with the selection redone in each fold.

    Parameters
    ----------
    training : ClassStatistics
    covariance : str
        One of `COVARIANCES`. The weight of ``"ridge"`` is always open.
    score : {"t", "cat", "auto"}
    select : {"hc", "fndr", "fdr", "auto"}, int or None
        ``"auto"`` chooses among ``"hc"``, ``"fndr"`` and None, which keeps every feature.
    q : int or "auto", optional
        The number of factors of ``"factor"``: by default 1, and for ``"auto"`` 1, 2 or 3.
    prior : (K,) array, optional
        The class proportions by default.
    rng : Generator, optional
        Deals the folds; seeded with 0 by default.

    Returns
    -------
    Discriminant
    """
    screens = list_screens(score, select)
    constants: Sequence[float] = (0,)
    if covariance == "ridge":
        constants = _ALPHAS
    elif covariance == "factor":
        constants = _FACTOR_COUNTS if q == "auto" else (1 if q is None else q,)
        if select == "auto" and training.n_features > MAX_FEATURES_FOR_FACTORS:
            screens.remove(None)

    def candidates(part: ClassStatistics) -> Iterator[LinearRule]:
        for screen in screens:
            yield from _fit_rules(part, screen, covariance, constants, prior)

    tuned = len(screens) * len(constants) > 1
    best = best_candidate(training, candidates, rng or np.random.default_rng(0)) if tuned else 0
    screen, constant = screens[best // len(constants)], constants[best % len(constants)]
    (rule,) = _fit_rules(training, screen, covariance, [constant], prior)

    chosen, notes = [], []
    if len(screens) > 1:
        chosen.append(describe_screen(screen))
    if len(constants) > 1:
        chosen.append(f"{'alpha' if covariance == 'ridge' else 'q'} = {constant:g}")
    if tuned:
        notes.append(f"Chosen by {INNER_FOLDS}-fold cross-validation: {', '.join(chosen)}.")
    if screen and (fallback := select_features(training, *screen).note):
        notes.append(fallback)
    return Discriminant(rule, screen, tuple(notes))


def list_screens(score: Score | Literal["auto"], select: Selector | Literal["auto"] | None) -> list[Screen]:
    """Return the ways of selecting features that the two arguments leave open."""
    if select is None:
        return [None]
    scores: Sequence[Score] = ("t", "cat") if score == "auto" else (score,)
    if select == "auto":
        selectors: Sequence[Selector] = ("hc", "fndr")
        return [*((each, selector) for each in scores for selector in selectors), None]
    return [(each, select) for each in scores]


def _fit_rules(
    training: ClassStatistics,
    screen: Screen,
    covariance: str,
    constants: Sequence[float],
    prior: Vector | None,
) -> Iterator[LinearRule]:
    """Yield one rule for each value of the covariance's tuning constant."""
    kept = None if screen is None else select_features(training, *screen).kept
    part = training if kept is None else training.take_columns(kept)
    if covariance == "ridge":
        rules = fit_linear_each(part, [classical.ridge(part, alpha) for alpha in constants], prior)
    elif covariance == "factor":
        rules = (fit_linear(part, fit_factor_model(part, int(q)).covariance, prior) for q in constants)
    else:
        rules = fit_linear_each(part, [_WITHOUT_CONSTANT[covariance](part)], prior)
    return (rule.on_features(kept) for rule in rules)


def describe_screen(screen: Screen) -> str:
    """Name a way of selecting features, for a printout."""
    return "all features" if screen is None else f"score = {screen[0]}, select = {screen[1]}"
