"""The linear rules that are fitted to one ranked view."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.classification.auto.bands import SIZES, Bands
from hdda.classification.auto.effects import shrinkage_factors
from hdda.classification.auto.logistic import RidgeLogistic
from hdda.classification.auto.view import View

Features = int | Literal["all", "graded", "bayes"]
EVERY_FEATURE: tuple[Features, ...] = ("all", "graded", "bayes")


class Member(NamedTuple):
    """One rule of an ensemble.

    Attributes
    ----------
    view : str
        The name of the view that it is fitted to.
    model : {"diagonal", "shrinkage", "logistic"}
    features : int, "all", "graded" or "bayes"
        So many of the best features, from `SIZES`; all alike; each in proportion to its F
        statistic; or each with its effects shrunk by empirical Bayes.
    penalty : float
        The ridge of a logistic model.
    """

    view: str
    model: Literal["diagonal", "shrinkage", "logistic"]
    features: Features
    penalty: float = 0.0


class Fit(NamedTuple):
    """Scores ``features[:len(weights)].T @ weights + intercepts``, without the log priors."""

    weights: Matrix
    intercepts: Vector


def feature_choices(p: int) -> list[Features]:
    """Return the ways of using p ranked features; a size close to p is left to ``"all"``."""
    return [*(size for size in SIZES if 1.5 * size < p), *EVERY_FEATURE]


def fit_members(view: View, members: Sequence[Member]) -> Iterator[Fit]:
    """Fit each member to a view whose features are in order of merit."""
    bands, logistic = Bands(view), RidgeLogistic(view)
    for member in members:
        if member.model == "logistic":
            yield Fit(*logistic.fit(member.penalty))
        else:
            yield _discriminant(view, bands, member)


def _discriminant(view: View, bands: Bands, member: Member) -> Fit:
    """Fit ``b_k = (lambda I + (1 - lambda) G YY')^-1 e_k``, for effects e and relevances G.

    The effects are the contrasts d times the relevances, so for relevances of 0 and 1 this is
    shrinkage LDA on the chosen features. The intercept is ``-b_k'd_k / 2``, in which the noise of
    ``d_k`` counts ``tr(B Sigma) / n_k`` against class k, B being the map from d to b; that is given
    back. Posterior means have no such bias, and take the intercept ``-b_k'e_k / 2``.
    """
    effects, relevances = _effects(view, member.features)
    if member.model == "diagonal":
        weights, noise = effects, float(relevances @ view.variances[: len(relevances)])
    else:
        weights, noise = bands.solve(effects, relevances)
    if member.features == "bayes":
        return Fit(weights, -np.einsum("jk,jk->k", weights, effects) / 2)
    distances = np.einsum("jk,jk->k", weights, view.contrasts[: len(weights)])
    return Fit(weights, (noise / view.counts - distances) / 2)


def _effects(view: View, features: Features) -> tuple[Matrix, Vector]:
    """Return the shrunken contrasts of the features in use, and those features' relevances."""
    if not isinstance(features, str) or features == "all":
        effects = view.contrasts if isinstance(features, str) else view.contrasts[:features]
        return effects, np.ones(len(effects))
    if features == "graded":
        relevances = _rescaled(view.separations)
        return view.contrasts * relevances[:, None], relevances
    n, df = len(view.labels), view.degrees_of_freedom
    errors = np.sqrt((1 / view.counts - 1 / n) * df / max(df - 2, 1))
    effects = view.contrasts * shrinkage_factors(view.contrasts / errors, view.n_source)
    kept = (effects * view.contrasts) @ view.counts
    return effects, _rescaled(np.divide(kept, view.separations, out=np.zeros_like(kept), where=kept > 0))


def _rescaled(relevances: Vector) -> Vector:
    """Scale relevances so that their mean, weighted by themselves, is 1."""
    total = relevances.sum()
    return relevances / (relevances @ (relevances / total)) if total > 0 else relevances
