"""Features whose density in each class is a kernel estimate, tabulated on a grid (Silverman 1986, §3.5)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hdda._core import kernel_density as kernel
from hdda._core.threads import row_batches, thread_count
from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.bayes.floors import DEFAULT_FLOORS, Floors
from hdda.classification.bayes.normal import NormalFeatures

GRID_SIZE = kernel.GRID_SIZE
# In bandwidths beyond the data, as R documents them: where the table ends, and where the bins do.
_TABLE_MARGIN, _BIN_MARGIN = 3, 7
_LEAST_DENSITY = 1e-300

# The factor of the normal reference rule ``factor * min(sd, IQR / 1.34) * n^(-1/5)``.
BANDWIDTH_RULES = {"nrd0": 0.9, "nrd": 1.06}


def _bounded(shape: Callable[[Array], Array], variance: float) -> Callable[[Array], Array]:
    """A density on [-1, 1] with this variance, rescaled to variance 1."""
    sd = np.sqrt(variance)
    return lambda u: np.where(u * sd < 1, shape(u * sd) * sd, 0.0)


KERNELS: dict[str, Callable[[Array], Array]] = {
    # Past 36 the weights would be subnormal, which is slow to add.
    "gaussian": lambda u: np.where(u < 36, np.exp(-0.5 * np.minimum(u, 36) ** 2), 0) / np.sqrt(2 * np.pi),
    "epanechnikov": _bounded(lambda t: 0.75 * (1 - t**2), 1 / 5),
    "rectangular": _bounded(lambda t: np.full(t.shape, 0.5), 1 / 3),
    "triangular": _bounded(lambda t: 1 - t, 1 / 6),
    "biweight": _bounded(lambda t: 15 / 16 * (1 - t**2) ** 2, 1 / 7),
    "cosine": _bounded(lambda t: (1 + np.cos(np.pi * t)) / 2, 1 / 3 - 2 / np.pi**2),
    "optcosine": _bounded(lambda t: np.pi / 4 * np.cos(np.pi * t / 2), 1 - 8 / np.pi**2),
}


@dataclass(frozen=True)
class Smoothing:
    """A kernel, and its standard deviation: ``adjust`` times a number or one of `BANDWIDTH_RULES`."""

    kernel: str = "gaussian"
    bandwidth: str | float = "nrd0"
    adjust: float = 1.0


@dataclass(frozen=True, eq=False)
class KernelFeatures:
    """The (K, p, `GRID_SIZE`) ``densities`` at equal ``steps`` from ``starts``.

    The other fields are (K, p), and ``starts`` is NaN for a feature never observed.
    """

    starts: Matrix
    steps: Matrix
    densities: Array
    bandwidths: Matrix
    tail_widths: Matrix
    counts: Matrix

    @property
    def n_features(self) -> int:
        return int(self.starts.shape[1])

    def add_scores(self, x: Matrix, out: Matrix, floors: Floors = DEFAULT_FLOORS) -> None:
        """Add each row's log density in each class to ``out``.

        Beyond its table a density falls as a normal one with the class's spread. The kernel's own narrow
        tail would let one outlying value decide. Under R's ``eps`` it stays level.
        """
        if x.shape != (len(out), self.starts.shape[1]) or out.shape[1] != len(self.starts):
            raise ValueError(f"x must have {self.starts.shape[1]} columns")
        grids, cutoff, floor = self._grids, _LEAST_DENSITY, _LEAST_DENSITY
        if floors.eps is not None:
            grids, cutoff, floor = grids * [1, 1, 0], floors.eps, floors.value
        x = x if x.flags.aligned else x.copy()
        threads = thread_count(4 * len(x) * self.starts.size)
        for rows in row_batches(len(x), 4 * self.starts.size):
            kernel.add_densities(x[rows], grids, self.densities, cutoff, floor, out[rows], threads)

    @cached_property
    def _grids(self) -> Array:
        return np.stack([self.starts, 1 / self.steps, self.steps / self.tail_widths], axis=2)


def fit_kernel_densities(
    x: Matrix, labels: Positions, normal: NormalFeatures, smoothing: Smoothing
) -> KernelFeatures:
    """Estimate each class's densities, given its ``normal`` ones. NaN is skipped, and so is a label of -1.

    A class with no spread takes its bandwidth from the pooled standard deviation, and one with no value of a
    feature takes that feature's mean as its value.
    """
    n_classes, p = normal.means.shape
    (starts, steps, bandwidths, sizes), densities = (
        np.empty((4, n_classes, p)),
        np.empty((n_classes, p, GRID_SIZE)),
    )
    spreads = np.where(
        normal.deviations > 0, normal.deviations, np.where(normal.pooled > 0, normal.pooled, 1)
    )
    for k in range(n_classes):
        ordered = np.ascontiguousarray(x[labels == k].T)
        ordered.sort(axis=1)
        ordered[:, 0] = np.where(np.isnan(ordered[:, 0]), normal.means[k], ordered[:, 0])
        counts = np.maximum(ordered.shape[1] - np.isnan(ordered).sum(axis=1), 1)
        least, lower, upper, greatest = (_quantiles(ordered, counts, share) for share in (0, 0.25, 0.75, 1))
        widths = _bandwidths(spreads[k], upper - lower, counts, smoothing)
        bins, steps[k] = (
            (greatest - least + 2 * m * widths) / (GRID_SIZE - 1) for m in (_BIN_MARGIN, _TABLE_MARGIN)
        )
        weights = KERNELS[smoothing.kernel](np.outer(bins / widths, np.arange(GRID_SIZE)))
        # A kernel narrower than a bin no longer sums to 1 over the bins, so it is rescaled.
        areas = np.where(widths < bins, (2 * weights.sum(axis=1) - weights[:, 0]) * bins, widths)
        weights /= (areas * counts)[:, None]
        offsets = (_BIN_MARGIN - _TABLE_MARGIN) * widths / bins
        grids = np.column_stack([least - _BIN_MARGIN * widths, 1 / bins, offsets, steps[k] / bins])
        kernel.smooth_features(ordered, grids, weights, densities[k], thread_count(p * GRID_SIZE**2 / 16))
        starts[k], bandwidths[k], sizes[k] = least - _TABLE_MARGIN * widths, widths, counts
    return KernelFeatures(starts, steps, densities, bandwidths, np.maximum(spreads, bandwidths), sizes)


def _quantiles(ordered: Matrix, counts: Positions, share: float) -> Vector:
    """One quantile of each sorted row's first ``counts`` values, by linear interpolation."""
    place, rows = share * (counts - 1), np.arange(len(ordered))
    below, above = (ordered[rows, rounded(place).astype(np.intp)] for rounded in (np.floor, np.ceil))
    return np.asarray(below + (place % 1) * (above - below))


def _bandwidths(deviations: Vector, ranges: Vector, counts: Positions, smoothing: Smoothing) -> Vector:
    if not isinstance(smoothing.bandwidth, str):
        return np.full(len(counts), smoothing.adjust * smoothing.bandwidth)
    spreads = np.where(ranges > 0, np.minimum(deviations, ranges / 1.34), deviations)
    return np.asarray(smoothing.adjust * BANDWIDTH_RULES[smoothing.bandwidth] * spreads * counts**-0.2)
