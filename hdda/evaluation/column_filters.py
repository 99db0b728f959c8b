"""Filters that look at the features alone: those that hardly vary, and those that repeat others."""

from dataclasses import dataclass

import numpy as np

from hdda._typing import Mask, Matrix, Positions, Vector


@dataclass(frozen=True, eq=False)
class Variety:
    """How varied each column's values are (Kuhn and Johnson 2013, section 3.5). Missing ones are left out.

    Attributes
    ----------
    frequency_ratios : the count of the commonest value over that of the next; 0 if there is no next.
    percent_distinct : the number of distinct values, as a percentage of the rows.
    """

    frequency_ratios: Vector
    percent_distinct: Vector

    @classmethod
    def of(cls, x: Matrix) -> "Variety":
        n, p = x.shape
        ordered = np.sort(x.T, axis=1)
        starts_run = np.ones((p, n), dtype=bool)
        np.not_equal(ordered[:, 1:], ordered[:, :-1], out=starts_run[:, 1:])
        starts = np.flatnonzero(starts_run)
        lengths = np.diff(starts, append=n * p) * ~np.isnan(ordered.ravel()[starts])
        n_runs = np.count_nonzero(starts_run, axis=1)
        firsts = np.cumsum(n_runs) - n_runs
        commonest = np.maximum.reduceat(lengths, firsts)
        is_commonest = lengths == np.repeat(commonest, n_runs)
        second = np.maximum.reduceat(lengths * ~is_commonest, firsts)
        second = np.where(np.add.reduceat(is_commonest, firsts) > 1, commonest, second)
        ratios = np.divide(commonest, second, out=np.zeros(p), where=second > 0)
        return cls(ratios, 100 * np.add.reduceat(lengths > 0, firsts) / n)

    @property
    def is_constant(self) -> Mask:
        return self.frequency_ratios == 0

    def is_nearly_constant(self, max_ratio: float, min_percent: float) -> Mask:
        """Constant, or with one dominant value among few."""
        return self.is_constant | (self.frequency_ratios > max_ratio) & (self.percent_distinct <= min_percent)


def constant_columns(x: Matrix) -> Mask:
    """Those with at most one value that is not missing."""
    constant: Mask = ~(np.fmin.reduce(x, axis=0) < np.fmax.reduce(x, axis=0))
    return constant


def pairwise_correlations(x: Matrix) -> Matrix:
    """Each pair's correlation in the rows that have both; 0 where either is constant there."""
    known = ~np.isnan(x)
    centred = np.where(known, x - np.nanmean(x, axis=0), 0)
    products = centred.T @ centred
    if known.all():
        squares = np.diag(products)[:, None]
    else:
        present = known.astype(float)
        sums, counts = centred.T @ present, np.maximum(present.T @ present, 1)
        products, squares = products - sums * sums.T / counts, (centred**2).T @ present - sums**2 / counts
    lengths = np.sqrt(np.maximum(squares, 0))
    scale = lengths * lengths.T
    correlations: Matrix = np.divide(products, scale, out=np.zeros_like(products), where=scale > 0)
    return correlations


def redundant_columns(correlations: Matrix, cutoff: float, stepwise: bool) -> Positions:
    """Of each pair correlated beyond ``cutoff``, the column with the greater mean absolute correlation.

    If ``stepwise``, a column that has gone counts in no later pair and no later mean, so fewer go.
    """
    sizes = np.abs(correlations)
    np.fill_diagonal(sizes, 0)
    totals = sizes.sum(axis=0)
    if not stepwise:
        second, first = np.nonzero(np.tril(sizes > cutoff))
        second_goes = totals[second] > totals[first]
        flagged = np.concatenate([second[second_goes], first[~second_goes]])
        return flagged[np.sort(np.unique(flagged, return_index=True)[1])]
    order, is_left, gone = np.argsort(-totals, kind="stable"), np.ones(len(sizes), dtype=bool), []
    for place, column in enumerate(order):
        later = order[place + 1 :]
        for other in later[(sizes[column, later] > cutoff) & is_left[later]]:
            if not is_left[column]:
                break
            loser = column if totals[column] > totals[other] else other
            is_left[loser] = False
            totals -= sizes[loser]
            gone.append(loser)
    return np.array(gone, dtype=np.intp)
