"""From t or CAT scores to a ranking of the features, and to the features that are kept."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import special

from hdda._typing import Matrix, Positions, Vector
from hdda.selection.empirical_null import RELIABLE_COUNT, NullFitError
from hdda.selection.grenander import TwoGroups, fit_two_groups
from hdda.selection.null_families import NormalNull
from hdda.selection.order_statistics import sorted_iqr, stable_order, unsort
from hdda.selection.thresholds import (
    absolute_higher_criticism,
    benjamini_hochberg_count,
    higher_criticism_count,
)

Selector = Literal["hc", "fndr", "fdr"] | int
Summary = Literal["entropy", "avg", "max"]

_LEVELS = {"fdr": 0.2, "fndr": 0.8}
_GRID_POINTS = 512


@dataclass(frozen=True)
class Selection:
    """The features kept, best first, and a sentence if the usual rule could not be followed."""

    kept: Positions
    note: str | None = None


@dataclass(frozen=True)
class Ranking:
    """Features from best to worst; every vector here is in that order.

    Attributes
    ----------
    order
        The features' positions.
    score
        What they are ranked by: in theory chi-squared on ``degrees`` for a null feature.
    signed
        With two classes, the first class's t or CAT score.
    """

    order: Positions
    score: Vector
    degrees: int
    signed: Vector | None = None

    @cached_property
    def n_tested(self) -> int:
        """How many features enter the null fit.

        Constant features score zero. They are left out when over a tenth of all, because they
        would then be mistaken for a narrow null.
        """
        n_scoring = int(np.count_nonzero(self.score > 1e-20))
        return n_scoring if n_scoring < 0.9 * len(self.score) else len(self.score)

    @cached_property
    def statistic(self) -> Vector:
        """The tested features' scores on a scale where the null is near normal about zero."""
        if self.signed is not None:
            return self.signed[: self.n_tested]
        roots = np.cbrt(self.score[: self.n_tested])
        return roots - _density_mode(roots[::-1])

    @cached_property
    def groups(self) -> TwoGroups:
        """The mixture of null and non-null features; `NullFitError` if there is none."""
        if self.n_tested < 2:
            raise NullFitError("no null distribution can be fitted to fewer than two features")
        return fit_two_groups(self.statistic, NormalNull())

    @cached_property
    def lfdr(self) -> Vector:
        """Local false discovery rates under the empirical null."""
        return self._padded(self.groups.lfdr, 1.0)

    @cached_property
    def hc(self) -> Vector:
        """Absolute Higher Criticism scores under the empirical null."""
        scores = absolute_higher_criticism(self.groups.sorted_p)
        return self._padded(unsort(scores, self.groups.order), 0.0)

    def select(self, selector: Selector) -> Selection:
        """Keep the leading features: never none, and never more than there are.

        ``"hc"`` keeps those up to the greatest Higher Criticism in the top tenth; ``"fdr"`` as
        many as have a local fdr under 0.2; ``"fndr"``, under 0.8; a number, that many.

        Under 200 features, or if no empirical null can be fitted, the theoretical null gives the
        p-values. Then ``"hc"`` searches every rank, and the other two are Benjamini and
        Hochberg's rule at the same levels. If no feature passes, the best one is kept.
        """
        if not isinstance(selector, str):
            return Selection(self.order[: max(1, selector)])
        count, note = self._empirical_count(selector), None
        if count is None:
            count = self._theoretical_count(selector)
            note = "The features do not determine an empirical null: the theoretical one was used."
        if count == 0:
            count, note = 1, f'No feature passed the "{selector}" threshold: the best one was kept.'
        return Selection(self.order[:count], note)

    def _empirical_count(self, selector: str) -> int | None:
        if self.n_tested < RELIABLE_COUNT:
            return None
        try:
            if selector == "hc":
                return int(self.hc[: self.n_tested // 10].argmax()) + 1
            return int(np.count_nonzero(self.lfdr < _LEVELS[selector]))
        except NullFitError:
            return None

    def _theoretical_count(self, selector: str) -> int:
        p = special.chdtrc(self.degrees, self.score[: max(1, self.n_tested)])
        if selector == "hc":
            return higher_criticism_count(p, 1, len(p))
        return benjamini_hochberg_count(p, _LEVELS[selector])

    def _padded(self, tested: Vector, rest: float) -> Vector:
        return np.concatenate((tested, np.full(len(self.order) - len(tested), rest)))


def rank_features(scores: Matrix, priors: Vector, summary: Summary = "entropy") -> Ranking:
    """Rank features by their t or CAT scores (Ahdesmaki and Strimmer 2010).

    Parameters
    ----------
    scores
        tau, of shape (classes, features): each class against the pooled mean.
    priors
        The class probabilities pi.
    summary
        ``"entropy"`` ranks by sum_k (1 - pi_k) tau_k^2; the others by the mean or the maximum
        of tau_k^2.
    """
    squares = np.square(scores)
    if summary == "entropy":
        score = np.einsum("k,kj->j", 1 - priors, squares)
    else:
        score = squares.mean(axis=0) if summary == "avg" else squares.max(axis=0)
    order = stable_order(-score)
    signed = scores[0][order] if len(scores) == 2 else None
    return Ranking(order, score[order], len(scores) - 1, signed)


def _density_mode(ascending: Vector) -> float:
    """Locate the peak of a binned Gaussian kernel density with Silverman's bandwidth.

    The grids are those of R's ``density``, because moving the mode by one grid step can change the selection.
    """
    spread = min(float(ascending.std(ddof=1)), sorted_iqr(ascending) / 1.34)
    if not spread > 0:
        return float(ascending[len(ascending) // 2])
    h = 0.9 * spread * len(ascending) ** -0.2
    low, high = ascending[0], ascending[-1]
    grid, step = np.linspace(low - 7 * h, high + 7 * h, _GRID_POINTS, retstep=True)
    place = np.minimum((ascending - grid[0]) / step, _GRID_POINTS - 1)
    left = np.minimum(place.astype(np.intp), _GRID_POINTS - 2)
    binned = np.bincount(left, 1 - (place - left), _GRID_POINTS)
    binned += np.bincount(left + 1, place - left, _GRID_POINTS)
    lags = np.arange(1 - _GRID_POINTS, _GRID_POINTS) * (step / h)
    density = np.convolve(np.exp(-0.5 * np.minimum(lags**2, 1000)), binned, mode="valid")
    points = np.linspace(low - 3 * h, high + 3 * h, _GRID_POINTS)
    return float(points[np.interp(points, grid, density).argmax()])
