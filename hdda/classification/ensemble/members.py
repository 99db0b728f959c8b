"""The linear rules that are fitted to one ranked view."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.classification.covariance.shrinkage import clipped_ratio
from hdda.classification.ensemble.effects import shrinkage_factors
from hdda.classification.ensemble.logistic import RidgeLogistic
from hdda.classification.ensemble.view import View

SIZES = (1, 3, 10, 30, 100, 300, 1000, 3000)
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
    bands, logistic = _Bands(view.residuals), RidgeLogistic(view)
    for member in members:
        if member.model == "logistic":
            yield Fit(*logistic.fit(member.penalty))
        else:
            yield _discriminant(view, bands, member)


def _discriminant(view: View, bands: "_Bands", member: Member) -> Fit:
    """Fit ``b_k = (lambda I + (1 - lambda) G YY')^-1 e_k``, for effects e and relevances G.

    The effects are the contrasts d times the relevances, so for relevances of 0 and 1 this is
    shrinkage LDA on the chosen features. The intercept is ``-b_k'd_k / 2``, in which the noise of
    ``d_k`` counts ``tr(B Sigma) / n_k`` against class k, B being the map from d to b; that is given
    back. Posterior means have no such bias, and take the intercept ``-b_k'e_k / 2``.
    """
    effects, relevances = _effects(view, member.features)
    if member.model == "diagonal":
        weights, noise = effects, relevances @ view.variances[: len(relevances)]
    else:
        weights, noise = bands.solve(effects, relevances, view.degrees_of_freedom)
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


class _Bands:
    """Ranked residuals cut at `SIZES`, so that one pass gives every member its Gram matrix."""

    def __init__(self, residuals: Matrix) -> None:
        self._residuals = residuals
        self._edges = np.array([0, *(size for size in SIZES if size < len(residuals)), len(residuals)])
        self._grams: list[Matrix] = []

    def solve(self, effects: Matrix, relevances: Vector, df: int) -> tuple[Matrix, float]:
        """Return ``(lambda I + (1 - lambda) G YY')^-1 effects`` and the noise ``tr(B Sigma)``.

        G holds the mean relevance of each feature's band. The system solved has the smaller of
        the orders m and n. Its effective rank h gives the noise as leaving one sample out would.
        """
        y = self._residuals[: len(effects)]
        m, n = y.shape
        edges = self._edges[self._edges <= m]
        levels = np.add.reduceat(relevances, edges[:-1]) / np.diff(edges) + np.finfo(float).tiny
        g = np.repeat(levels, np.diff(edges))[:, None]
        if m > n:
            gram = sum(level * self._gram(band) for band, level in enumerate(levels))
        else:
            gram = self._covariance[:m, :m] * np.sqrt(g) * np.sqrt(g.T)
        intensity = self._intensity(gram, levels)
        ratio = (1 - intensity) / intensity
        inverse = np.linalg.inv(np.eye(len(gram)) + ratio * gram)
        if m > n:
            solution = effects - g * (y @ (ratio * inverse @ (y.T @ effects)))
        else:
            solution = np.sqrt(g) * (inverse @ (effects / np.sqrt(g)))
        spread = np.vdot(inverse, gram)
        return solution / intensity, spread / max(1 - ratio * spread / df, 1 / df**2) / intensity

    def _intensity(self, gram: Matrix, levels: Vector) -> float:
        """Schäfer and Strimmer's (2005) intensity for ``G^1/2 YY' G^1/2``, but at least 1 / n."""
        n = self._residuals.shape[1]
        sample_squares, fourth_powers, diagonal = (part[: len(levels)] for part in self._powers)
        off_diagonal = np.vdot(gram, gram) - levels**2 @ diagonal
        products = np.sum((levels @ sample_squares) ** 2) - levels**2 @ fourth_powers
        return max(clipped_ratio(n * products - off_diagonal, (n - 1) * off_diagonal), 1 / n)

    def _gram(self, band: int) -> Matrix:
        if band == len(self._grams):
            rows = self._residuals[self._edges[band] : self._edges[band + 1]]
            self._grams.append(rows.T @ rows)
        return self._grams[band]

    @cached_property
    def _covariance(self) -> Matrix:
        """``YY'`` for as many bands as hold no more features than there are samples."""
        rows = self._residuals[: self._edges[self._edges <= self._residuals.shape[1]].max()]
        return rows @ rows.T

    @cached_property
    def _powers(self) -> tuple[Matrix, Vector, Vector]:
        """For each band: every sample's sum of squares, the sum of fourth powers and of squared variances."""
        bands = (self._residuals[a:b] ** 2 for a, b in itertools.pairwise(self._edges))
        sums = [(s.sum(axis=0), np.vdot(s, s), np.sum(s.sum(axis=1) ** 2)) for s in bands]
        by_sample, fourth_powers, diagonal = map(np.array, zip(*sums, strict=True))
        return by_sample, fourth_powers, diagonal
