"""Exact inference on the odds ratio of a two-by-two table, given its margins (Cornfield 1956)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from hdda._typing import Vector
from hdda.hypotheses.contingency import TIE, Counts
from hdda.hypotheses.tails import choose_tail, tail_levels

MAX_MARGIN = 10**7


@dataclass(frozen=True, eq=False)
class FirstCell:
    """The noncentral hypergeometric distribution of the first cell.

    Attributes
    ----------
    offsets : each possible count less the observed one.
    log_weights : the log of its probability over the observed one's, at an odds ratio of 1.
    """

    offsets: Vector
    log_weights: Vector

    @classmethod
    def of(cls, table: Counts) -> "FirstCell":
        """Sum the log ratios of neighbouring probabilities outwards, which keeps large counts accurate."""
        a, b, c, d = table.ravel().astype(float)
        if min(a, d) + min(b, c) > MAX_MARGIN:
            raise ValueError(f"the exact test needs a margin of at most {MAX_MARGIN:,}: use chisq_test")
        up, down = np.arange(min(b, c)), np.arange(min(a, d))
        above = np.cumsum(np.log((b - up) * (c - up) / ((a + up + 1) * (d + up + 1))))
        below = np.cumsum(np.log((a - down) * (d - down) / ((b + down + 1) * (c + down + 1))))
        return cls(np.arange(-len(down), len(up) + 1.0), np.concatenate([below[::-1], [0], above]))

    def _chances(self, log_odds: float) -> Vector:
        if math.isinf(log_odds):
            return (self.offsets == self.offsets[-1 if log_odds > 0 else 0]).astype(float)
        return np.asarray(special.softmax(self.log_weights + log_odds * self.offsets))

    def p_value(self, odds_ratio: float, alternative: str) -> float:
        """One tail; or, two-sided, the chance of all tables that are no more probable."""
        chances = self._chances(math.log(odds_ratio) if odds_ratio else -math.inf)
        if alternative == "two.sided":
            return min(float(chances[chances <= chances[self.offsets == 0] * (1 + TIE)].sum()), 1.0)
        return choose_tail(chances[self.offsets <= 0].sum(), chances[self.offsets >= 0].sum(), alternative)

    def estimate(self) -> float:
        """The conditional maximum-likelihood estimate, at which the mean count is the observed one."""
        if self.offsets[0] == 0 or self.offsets[-1] == 0:
            return 0.0 if self.offsets[0] == 0 else math.inf
        return self._solve(lambda offsets: offsets)

    def interval(self, conf_level: float, alternative: str) -> Vector:
        """The odds ratios at which each one-sided test just rejects."""
        below, above = tail_levels(conf_level, alternative)
        lower, upper = 0.0, math.inf
        if below and self.offsets[0] < 0:
            lower = self._solve(lambda offsets: np.where(offsets >= 0, 1 - below, -below))
        if above and self.offsets[-1] > 0:
            upper = self._solve(lambda offsets: np.where(offsets <= 0, above - 1, above))
        return np.array([lower, upper])

    def _solve(self, increasing: Callable[[Vector], Vector]) -> float:
        """The odds ratio at which an increasing function of the offset has mean zero."""
        from scipy.optimize import brentq

        # Tilt so that the observed count is the mode. Near that odds ratio, far counts have no weight.
        start = -float(np.gradient(self.log_weights)[self.offsets == 0][0])
        near = self.log_weights + start * self.offsets > -750
        cell = FirstCell(self.offsets[near], self.log_weights[near])
        values = increasing(cell.offsets)
        root = brentq(lambda odds: np.sum(cell._chances(odds) * values), start - 60, start + 60, xtol=1e-14)
        return math.exp(root)
