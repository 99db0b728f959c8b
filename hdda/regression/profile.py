"""Confidence limits from the profile likelihood (Venables and Ripley 2002, section 8.4).

Holding one coefficient at b and refitting the others raises the deviance by ``dispersion * z(b)^2``.
A limit is where the signed root z meets a normal quantile. As in R, z is found on a grid that steps
out from the estimate and is interpolated; where that grid is too coarse, the limit is bisected.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hdda._typing import Vector
from hdda.regression.design import Design
from hdda.regression.estimate import GlmEstimate
from hdda.regression.factorization import to_scaled
from hdda.regression.irls import fit_glm
from hdda.regression.solver import solve_again

_MAX_GRID_STEPS = 9
_STEPS_TO_MAX_Z = 5
_MAX_PASSES = 50
# Below this expected fall in z^2, the quadratic model gives the minimum to about seven digits.
_SMALL_GAIN = 1e-5


class _ProfilePoint(NamedTuple):
    shift: float  # of the coefficient from its estimate
    z: float
    scaled_coef: Vector
    tangent: Vector  # how the best coefficients move with the shift


@dataclass(frozen=True, eq=False)
class _Profile:
    estimate: GlmEstimate
    column: int
    dispersion: float
    gradient: Vector  # of the profiled coefficient in the scaled ones

    def origin(self) -> _ProfilePoint:
        direction = self.estimate.factorization.solve(self.gradient)
        return _ProfilePoint(0.0, 0.0, self.estimate.scaled_coef, direction / (self.gradient @ direction))

    def refit(self, shift: float, near: _ProfilePoint, curvature: Vector | float = 0.0) -> _ProfilePoint:
        """Minimise the deviance at a shift, from a node near it. z is infinite if no means are in range."""
        problem, factorization = self.estimate.problem, self.estimate.factorization
        scaled_coef = near.scaled_coef
        step = (shift - near.shift) * near.tangent + curvature
        remaining, max_deviance = shift - near.shift, math.inf
        for _ in range(_MAX_PASSES):
            point = problem.evaluate(scaled_coef + step)
            if not (point.usable and point.deviance <= max_deviance):
                step = step / 2
                continue
            moved = float(self.gradient @ step)
            remaining = 0.0 if abs(remaining - moved) <= 1e-9 * abs(shift) else remaining - moved
            scaled_coef = point.scaled_coef
            factorization, step = solve_again(problem, point, factorization)
            direction = factorization.solve(self.gradient)
            tangent = direction / (self.gradient @ direction)
            step += (remaining - self.gradient @ step) * tangent
            if remaining == 0:
                max_deviance = point.deviance
                fall = float(np.square(factorization.r_factor @ step[factorization.kept]).sum())
                if fall < _SMALL_GAIN * self.dispersion:
                    z = self.signed_root(point.deviance - fall, shift)
                    return _ProfilePoint(shift, z, scaled_coef + step, tangent)
        return self.fit_afresh(shift, near)

    def fit_afresh(self, shift: float, near: _ProfilePoint) -> _ProfilePoint:
        """Where scoring fails, fit the other columns with this one as an offset."""
        estimate, problem = self.estimate, self.estimate.problem
        x, kept = problem.columns.design.dense(), estimate.factorization.kept
        coefficients = np.nan_to_num(estimate.coefficients)
        coefficients[self.column] += shift * problem.columns.inverse_scale[self.column]
        offset = x[:, self.column] * coefficients[self.column]
        offset += 0.0 if problem.offset is None else problem.offset
        others, intercept = kept[kept != self.column], problem.columns.design.intercept and self.column > 0
        design = Design.from_matrix(x[:, others[int(intercept) :]], intercept=intercept)
        try:
            held = fit_glm(replace(problem.on_design(design), offset=offset))
        except ValueError:
            return near._replace(shift=shift, z=math.copysign(math.inf, shift))
        coefficients[others] = np.nan_to_num(held.coefficients)
        scaled_coef = to_scaled(problem.columns, coefficients)
        return _ProfilePoint(shift, self.signed_root(held.deviance, shift), scaled_coef, near.tangent)

    def signed_root(self, deviance: float, shift: float) -> float:
        rise = (deviance - self.estimate.deviance) / self.dispersion
        if rise < -1e-3 and not self.estimate.converged:
            raise ValueError("profiling has found a better solution, so original fit had not converged")
        return math.copysign(math.sqrt(max(rise, 0.0)), shift)

    def walk(self, stride: float, max_z: float) -> list[_ProfilePoint]:
        """Step out from the estimate until ``|z|`` passes ``max_z``."""
        nodes = [self.origin()]
        curvature: Vector | float = 0.0
        while len(nodes) <= _MAX_GRID_STEPS and abs(nodes[-1].z) < max_z:
            near = nodes[-1]
            nodes.append(self.refit(len(nodes) * stride, near, curvature))
            curvature = nodes[-1].scaled_coef - near.scaled_coef - stride * near.tangent
        return nodes

    def bisect(self, nodes: list[_ProfilePoint], quantile: float) -> float:
        """The shift at which ``|z|`` is ``quantile``, or NaN if there is none within the walk."""
        beyond = next((i for i, node in enumerate(nodes) if abs(node.z) >= quantile), None)
        if beyond is None:
            return math.nan
        inside, outside = nodes[beyond - 1], nodes[beyond].shift
        for _ in range(40):
            middle = self.refit((inside.shift + outside) / 2, inside)
            if abs(abs(middle.z) - quantile) < 1e-5:
                return middle.shift
            inside, outside = (middle, outside) if abs(middle.z) < quantile else (inside, middle.shift)
        return math.nan


def profile_limits(
    estimate: GlmEstimate, column: int, dispersion: float, quantile: float, max_z: float
) -> tuple[float, float]:
    """The values of a kept coefficient at which z is ``-quantile`` and ``quantile``.

    The grid is spaced to arrive at ``|z| = max_z`` in five steps. A limit that it cannot reach in
    nine is NaN.
    """
    columns = estimate.problem.columns
    gradient = np.zeros(len(columns.inverse_scale))
    if column == 0 and columns.design.intercept:
        gradient -= columns.centre * columns.inverse_scale
    gradient[column] = 1.0
    error = math.sqrt(dispersion * (gradient @ estimate.factorization.solve(gradient)))
    if not 0 < error < math.inf:
        return math.nan, math.nan
    profile, stride = _Profile(estimate, column, dispersion, gradient), error * max_z / _STEPS_TO_MAX_Z
    with np.errstate(all="ignore"):
        below, above = profile.walk(-stride, max_z), profile.walk(stride, max_z)
        z = np.array([node.z for node in below[:0:-1] + above])
        rises = np.diff(z)
    if len(z) >= 4 and ((rises > 0) & (rises < max_z)).all():
        places, curve = _spline(z)
        steps = np.interp([-quantile, quantile], curve, places, left=np.nan, right=np.nan)
        shifts = (steps - (len(below) - 1)) * stride
    else:
        with np.errstate(all="ignore"):
            shifts = np.array([profile.bisect(side, quantile) for side in (below, above)])
    low, high = estimate.coefficients[column] + shifts * columns.inverse_scale[column]
    return float(low), float(high)


def _spline(values: Vector) -> tuple[Vector, Vector]:
    """A cubic spline through values at 0, 1, ..., evaluated at three times as many places.

    At each end its third derivative is that of the cubic through the last four values (Forsythe,
    Malcolm and Moler 1977).
    """
    n = len(values)
    system = 4 * np.eye(n) + np.eye(n, k=1) + np.eye(n, k=-1)
    system[0, :2] = system[-1, -2:] = -1.0, 1.0
    third = np.diff(values, 3)
    second = np.linalg.solve(system, np.r_[third[0], 6 * np.diff(values, 2), third[-1]])
    places = np.linspace(0, n - 1, 3 * n)
    left = np.minimum(places.astype(np.intp), n - 2)
    t = places - left
    chord = (1 - t) * values[left] + t * values[left + 1]
    return places, chord - t * (1 - t) * ((2 - t) * second[left] + (1 + t) * second[left + 1]) / 6
