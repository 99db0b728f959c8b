"""A diagonal plus a low rank: the form of every covariance estimate, solved by Woodbury's identity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from hdda._core.threads import single_blas_thread
from hdda._typing import Array, Matrix, Positions, Vector
from hdda.classification.residuals import Residuals, Spectrum


@dataclass(frozen=True, eq=False)
class Covariance:
    """The matrix ``diag(scale) M diag(scale)``, with ``M = floor I + V diag(excess) V'``.

    The columns of ``V`` are orthonormal, so Woodbury's identity takes the form

        ``M^g = floor^g I + V diag((floor + excess)^g - floor^g) V'``

    for any power g, and applying it costs O(np). A zero eigenvalue stays zero in every power,
    which makes the inverse of a singular ``M`` its pseudo-inverse.

    Attributes
    ----------
    scale : (p,) array
        Positive.
    floor : float
    spectrum : Spectrum or None
        Holds ``V``; None for a diagonal matrix.
    excess : (r,) array
    isolated : array of positions
        Features whose row and column of ``M`` are the identity's. Their rows of ``V`` are zero
        wherever ``excess`` is not.
    """

    scale: Vector
    floor: float = 1.0
    spectrum: Spectrum | None = None
    excess: Vector = field(default_factory=lambda: np.empty(0))
    isolated: Positions = field(default_factory=lambda: np.empty(0, np.intp))

    @property
    def singular(self) -> bool:
        """Whether the matrix lacks an inverse."""
        return self.floor == 0 and (int(np.count_nonzero(self.excess)) + len(self.isolated) < len(self.scale))

    def solve(self, rows: Matrix) -> Matrix:
        """Multiply each row by the inverse of the covariance."""
        out: Matrix = next(solve_each([self], rows))[0]
        return out

    def power(self, rows: Matrix, exponent: float) -> Matrix:
        """Multiply each row by a power of ``M``."""
        out: Matrix = next(_power_each([self], rows, exponent, 1))[0]
        return out

    def inverse(self) -> Matrix:
        """Return the p-by-p inverse itself."""
        base, gains = self._gains(-1)
        if self.spectrum is None:
            out = np.zeros((len(self.scale),) * 2)
        else:
            # The gains share one sign, and a product of the form A'A is exactly symmetric.
            half = self.spectrum.combine(np.diag(np.sqrt(np.abs(gains)))) / self.scale
            with single_blas_thread(half.size * len(self.scale)):
                out = half.T @ half
            out *= -1 if base else 1
        out[self.isolated] = out[:, self.isolated] = 0
        diagonal = np.full(len(self.scale), base)
        diagonal[self.isolated] = 1
        out[np.diag_indices_from(out)] += diagonal / self.scale**2
        return out

    def _gains(self, exponent: float) -> tuple[float, Vector]:
        """Return the ``(base, gains)`` for which ``M^exponent = base I + V diag(gains) V'``."""
        values = np.append(self.floor + self.excess, self.floor)
        powers = np.power(values, exponent, out=np.zeros_like(values), where=values > 0)
        base = 0.0 if self.spectrum is not None and self.spectrum.complete else float(powers[-1])
        return base, powers[:-1] - base


def solve_each(covariances: Sequence[Covariance], rows: Matrix, batch: int | None = None) -> Iterator[Array]:
    """Solve with several covariances that share their scale and spectrum, one sweep serving a batch.

    Parameters
    ----------
    covariances : sequence of covariances
    rows : (K, p) array
    batch : int, optional
        By default all the covariances.

    Yields
    ------
    (batch, K, p) array
        Each row times each inverse.
    """
    scale = covariances[0].scale
    for products in _power_each(covariances, rows / scale, -1, batch or len(covariances)):
        yield np.divide(products, scale, out=products)


def _power_each(
    covariances: Sequence[Covariance], rows: Matrix, exponent: float, batch: int
) -> Iterator[Array]:
    spectrum = covariances[0].spectrum
    coordinates = np.empty(0) if spectrum is None else spectrum.coordinates(rows)
    for start in range(0, len(covariances), batch):
        some = covariances[start : start + batch]
        bases, gains = zip(*(each._gains(exponent) for each in some), strict=True)
        if spectrum is None:
            out = np.zeros((len(some), *rows.shape))
        else:
            out = spectrum.combine(np.vstack([coordinates * g for g in gains])).reshape(-1, *rows.shape)
        for product, base, each in zip(out, bases, some, strict=True):
            for line, row in zip(product, rows, strict=True):
                line += base * row
            product[:, each.isolated] = rows[:, each.isolated]
        yield out


def shrink_to_identity(residuals: Residuals, floor: float, weight: float) -> Covariance:
    """Return the covariance with ``M = floor I + weight Y'Y``, on the scale of the residuals.

    Without a floor, a feature that is constant within classes would be ignored, although it may
    separate them perfectly. It then stands alone, with a variance of 1 on that scale.
    """
    spectrum = residuals.spectrum
    isolated = residuals.flat if floor == 0 else np.empty(0, np.intp)
    return Covariance(residuals.scale, floor, spectrum, weight * spectrum.values, isolated)
