"""False discovery rates on the bins of a histogram, and Efron's (2007) measures of power."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._typing import Matrix, Vector
from hdda.selection.efron_nulls import BinnedNull
from hdda.selection.histogram import Histogram


@dataclass(frozen=True, eq=False)
class BinnedRates:
    """The rates that a null implies. Scores within ``margin`` of ``center`` all count as null."""

    histogram: Histogram
    null: BinnedNull
    center: float
    margin: float = 0.0

    @cached_property
    def fdr(self) -> Vector:
        """``min(1, p0 f0 / f)``, raised to 1 from the centre out to the farthest bins where it is 1."""
        x = self.histogram.x
        fdr = np.minimum(1, self.null.density / self.histogram.f)
        ones = np.append(x[fdr == 1], self.center)
        fdr[((x >= ones.min()) & (x <= ones.max())) | (np.abs(x - self.center) <= self.margin)] = 1
        return fdr

    @property
    def left(self) -> Vector:
        """The false discovery rate among the scores up to each bin."""
        return np.cumsum(self.null.density) / np.cumsum(self.histogram.f)

    @property
    def right(self) -> Vector:
        """The false discovery rate among the scores from each bin up."""
        return (np.cumsum(self.null.density[::-1]) / np.cumsum(self.histogram.f[::-1]))[::-1]

    @property
    def non_null(self) -> Vector:
        """The expected count of non-null scores in each bin, trimmed tails included."""
        histogram = self.histogram
        return (1 - self.fdr) * (histogram.f + histogram.counts - histogram.response)

    @property
    def log_fdr_errors(self) -> Vector:
        """The standard errors of ``log(p0 f0 / f)``, by the delta method for Poisson counts."""
        design = np.hstack((self.null.design, -self.histogram.basis))
        influence = np.vstack((self.null.influence, self.histogram.influence))
        root = np.linalg.qr((influence * np.sqrt(self.histogram.f)).T).R
        return np.asarray(np.linalg.norm(design @ root.T, axis=1))

    def expected_fdr(self, middle: float) -> list[float]:
        """Return the mean fdr of the non-null scores: overall, and on either side of ``middle``."""
        x, weights = self.histogram.x, self.non_null
        sides = weights, weights * (x <= middle), weights * (x >= middle)
        return [float(self.fdr @ side / side.sum()) if side.sum() > 0 else 1.0 for side in sides]

    def fdr_distribution(self, levels: Vector) -> Vector:
        """Return the share of the non-null scores with an fdr up to each level, relative to the last."""
        below = (self.fdr <= levels[:, None]) @ self.non_null
        with np.errstate(invalid="ignore"):
            return np.asarray(below / below[-1])

    def crossings(self, level: float) -> Vector:
        """Return where the fdr falls to ``level`` on the left and on the right; NaN if it does not."""
        x, out = self.histogram.x, np.full(2, np.nan)
        for k, side in enumerate((x <= self.center, x >= self.center)):
            order = np.argsort(self.fdr[side], kind="stable")
            if len(order) > 1:
                out[k] = np.interp(level, self.fdr[side][order], x[side][order], np.nan, np.nan)
        return out

    def power_gains(self, multiples: Vector) -> Vector:
        """Return the expected fdr of studies so many times larger, relative to the first's.

        In a study c times larger, the non-null scores lie ``sqrt(c)`` times as far out.
        """
        x, f1 = self.histogram.x, self.non_null
        stretched: Matrix = np.array([np.interp(x, np.sqrt(c) * x, f1) for c in multiples])
        with np.errstate(invalid="ignore", divide="ignore"):
            stretched *= f1.sum() / stretched.sum(axis=1, keepdims=True)
            fdr = self.null.density / np.maximum(self.null.density + stretched, np.finfo(float).tiny)
            expected = np.sum(stretched * fdr, axis=1)
            return np.asarray(expected / expected[0])
