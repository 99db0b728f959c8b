"""Polynomial and spline bases and standardisation: learnt once, then applied to any values."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from hdda._core import splines
from hdda._typing import Matrix, Vector
from hdda.conditions import warn


@dataclass(frozen=True, eq=False)
class Polynomials:
    """Orthonormal polynomials, as the recurrence ``(x - centre) q[k] = sum_j h[j, k] q[j]``."""

    centre: float
    constant: float
    h: Matrix

    def __call__(self, x: Vector) -> Matrix:
        """Evaluate 1 and the polynomials of degree 1, 2, ... at ``x``."""
        q = np.full((len(x), len(self.h)), self.constant, order="F")
        x = x - self.centre
        for k in range(len(self.h) - 1):
            q[:, k + 1] = (x * q[:, k] - q[:, : k + 1] @ self.h[: k + 1, k]) / self.h[k + 1, k]
        q[:, 0] = 1.0
        return q


def orthonormal_polynomials(x: Vector, degree: int) -> tuple[Polynomials, Matrix]:
    """Find the polynomials that are orthonormal on the points ``x``, and their values there.

    Arnoldi's process never forms the ill-conditioned powers of ``x``.
    """
    centre, constant = float(x.mean()), len(x) ** -0.5
    x = x - centre
    q, h = np.full((len(x), degree + 1), constant, order="F"), np.zeros((degree + 1, degree))
    for k in range(degree):
        residual = x * q[:, k]
        for _ in range(2):  # Gram-Schmidt twice, so that rounding does not spoil the orthogonality
            projection = residual @ q[:, : k + 1]
            residual -= q[:, : k + 1] @ projection
            h[: k + 1, k] += projection
        h[k + 1, k] = np.linalg.norm(residual)
        q[:, k + 1] = residual / h[k + 1, k]
    return Polynomials(centre, constant, h), q


@dataclass(frozen=True, eq=False)
class Splines:
    """Combinations of B-splines. Past the boundary, natural ones extrapolate linearly."""

    knots: Vector
    degree: int
    combinations: Matrix
    natural: bool

    def __call__(self, x: Vector) -> Matrix:
        """Evaluate the basis at ``x``."""
        if not self.natural and ((x < self.knots[0]) | (x > self.knots[-1])).any():
            warn("some 'x' values beyond boundary knots may cause ill-conditioned bases")
        return splines.evaluate(self.knots, self.degree, self.combinations, x, linear_tails=self.natural)


def quantile_knots(x: Vector, count: int, boundary: Vector) -> Vector:
    """Place interior knots at equally spaced quantiles of the ``x`` within the boundary.

    A knot that falls on the boundary moves an eighth of the way to the next knot, as in R.
    """
    inside = x[(x >= boundary[0]) & (x <= boundary[1])]
    if not len(inside):
        raise ValueError("no value lies within the boundary knots")
    places = np.arange(1, count + 1) * (len(inside) - 1) / (count + 1)
    knots = np.interp(places, np.arange(len(inside)), np.sort(inside))
    for edge in boundary:
        on_edge = knots == edge
        if on_edge.any():
            if on_edge.all():
                raise ValueError("all interior knots match a boundary knot")
            gaps = knots[~on_edge] - edge
            knots[on_edge] += gaps[np.abs(gaps).argmin()] / 8
            warn("shoving 'interior' knots matching boundary knots to inside")
    return knots


def spline_basis(
    interior: Vector, boundary: Vector, degree: int, *, intercept: bool, natural: bool
) -> Splines:
    """Make a B-spline basis, without its first member unless ``intercept``.

    The natural basis spans the combinations whose second derivative is zero at both ends. Of all
    bases for that space it takes R's: the trailing columns of the constraints' Householder QR.
    """
    knots = np.sort(np.concatenate([np.repeat(boundary, degree + 1), interior]))
    if not (np.isfinite(knots).all() and knots[0] == boundary[0] < boundary[1] == knots[-1]):
        raise ValueError("the boundary knots must be finite and distinct, and enclose the other knots")
    combinations = np.eye(len(knots) - degree - 1)[:, int(not intercept) :].copy()
    if natural:
        curvature = splines.evaluate(knots, degree, combinations, boundary, derivative=2)
        combinations = combinations @ np.linalg.qr(curvature.T, mode="complete").Q[:, 2:]
    return Splines(knots, degree, combinations, natural)


@dataclass(frozen=True, eq=False)
class Scaling:
    """What to subtract from each column and what to divide it by; None skips that step."""

    center: Vector | None
    scale: Vector | None

    def __call__(self, x: Matrix) -> Matrix:
        """Standardise the columns of ``x`` into a new matrix."""
        out = x - (0.0 if self.center is None else self.center)
        if self.scale is not None:
            with np.errstate(divide="ignore", invalid="ignore"):
                out /= self.scale
        return out


def learn_scaling(x: Matrix, center: bool | Vector, scale: bool | Vector) -> Scaling:
    """Find the column means, and the root mean squares about the centre, skipping NaN."""
    for name, given in (("center", center), ("scale", scale)):
        if not isinstance(given, bool) and given.shape != x.shape[1:]:
            raise ValueError(f"length of '{name}' must equal the number of columns of 'x'")
    with np.errstate(invalid="ignore"):
        total, counts = x.sum(axis=0), np.full(x.shape[1], len(x))
        complete = not np.isnan(total).any()
        if not complete:
            total, counts = np.nansum(x, axis=0), counts - np.isnan(x).sum(axis=0)
        centre = (total / counts if center else None) if isinstance(center, bool) else center
        if scale is not True:
            return Scaling(centre, None if scale is False else scale)
        deviations = x if centre is None else x - centre
    if not complete:
        deviations = np.where(np.isnan(deviations), 0.0, deviations)
    squares = np.einsum("ij,ij->j", deviations, deviations)
    return Scaling(centre, np.sqrt(squares / np.maximum(counts - 1, 1)))
