"""Student's and Welch's comparisons of means."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from hdda._typing import Positions, Vector
from hdda.hypotheses.tails import tail_levels

_BLOCK = 1 << 15  # Deviations stay in the cache.


@dataclass(frozen=True)
class Means:
    """Each sample's mean, and the standard error and degrees of freedom of the one or of their difference."""

    means: list[float]
    stderr: float
    df: float

    @property
    def effect(self) -> float:
        """The mean, or the first less the second."""
        return self.means[0] - sum(self.means[1:])

    def interval(self, conf_level: float, alternative: str) -> Vector:
        """The confidence limits of `effect`."""
        tails = tail_levels(conf_level, alternative)
        below, above = (special.stdtrit(self.df, tail) if tail else -math.inf for tail in tails)
        return self.effect + self.stderr * np.array([below, -above])


def compare_means(samples: list[Vector], pooled: bool) -> Means:
    """One sample or two. Unless their variance is ``pooled``, the degrees of freedom are Satterthwaite's."""
    sizes = np.array([len(sample) for sample in samples])
    means = [_mean(sample) for sample in samples]
    squares = np.array([_sum_of_squares(*pair) for pair in zip(samples, means, strict=True)])
    if pooled or len(samples) == 1 or not squares.any():
        df = float(np.sum(sizes - 1))
        return Means(means, math.sqrt(squares.sum() / df * np.sum(1 / sizes)), df)
    variances = squares / (sizes - 1) / sizes
    return Means(means, math.sqrt(variances.sum()), satterthwaite_df(variances, sizes))


def satterthwaite_df(variances: Vector, sizes: Positions) -> float:
    """The degrees of freedom of a sum of independent ``variances``, from samples of these ``sizes``."""
    with np.errstate(invalid="ignore"):
        shares = variances / variances.sum()
        return float(1 / np.sum(shares**2 / (sizes - 1)))


def _mean(sample: Vector) -> float:
    """Short rounded data can have a mean halfway between two printed values, which its last bit decides."""
    return float(sample.mean(dtype=np.longdouble if len(sample) <= _BLOCK else None))


def _sum_of_squares(sample: Vector, mean: float) -> float:
    blocks = (sample[start : start + _BLOCK] - mean for start in range(0, len(sample), _BLOCK))
    return sum(float(np.einsum("i,i", block, block)) for block in blocks)
