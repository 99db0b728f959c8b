"""Newton's method with a line search, and the profile likelihood that it traces (Nocedal and Wright 2006)."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np
from scipy.linalg import lapack

from hdda._typing import Matrix, Vector

TOLERANCE = 1e-12
MAX_ITERATIONS = 500
_MAX_HALVINGS = 100
_ROUNDING = 1e-13


class _HasValue(Protocol):
    @property
    def value(self) -> float: ...


Point = TypeVar("Point", bound=_HasValue)


@dataclass(frozen=True, eq=False)
class Quadratic:
    """A loss at a point, such as minus a log-likelihood, with its first two derivatives."""

    value: float
    gradient: Vector
    hessian: Matrix


OUTSIDE = Quadratic(math.inf, np.zeros(0), np.zeros((0, 0)))
"""What a loss gives outside its domain."""

Loss = Callable[[Vector], Quadratic]


@dataclass(frozen=True, eq=False)
class Descent(Generic[Point]):
    """Where a descent ended.

    Attributes
    ----------
    x, point
        The last place evaluated, and the loss there.
    step, fall
        Newton's step from there, which was not taken, and the fall in the loss that it promises.
    values
        The loss at the start and after each step.
    """

    x: Vector
    point: Point
    step: Vector
    fall: float
    values: tuple[float, ...]
    converged: bool

    @property
    def minimiser(self) -> Vector:
        """The best guess at the minimum: after convergence, the last step doubles its digits."""
        return self.x + self.step if self.converged else self.x

    @property
    def minimum(self) -> float:
        """The loss at `minimiser`."""
        return self.point.value - (self.fall if self.converged else 0.0)


def descend(
    evaluate: Callable[[Vector], Point],
    newton_step: Callable[[Point], tuple[Vector, float]],
    x: Vector,
    is_close: Callable[[float, float], bool],
    max_iterations: int = MAX_ITERATIONS,
) -> Descent[Point]:
    """Take steps, each halved until it gives a fair part of the fall that it promised (Armijo's rule).

    ``is_close(value, fall)`` ends the descent. It judges the promised fall and not the achieved one, which
    is also small where the steps are stuck. The loss is infinite or NaN outside its domain.
    """
    with np.errstate(all="ignore"):
        point = evaluate(x)
        if not math.isfinite(point.value):
            return Descent(x, point, np.zeros(len(x)), math.inf, (point.value,), converged=False)
        values = [point.value]
        while True:
            step, fall = newton_step(point)
            converged = is_close(point.value, fall)
            if converged or len(values) > max_iterations or not math.isfinite(fall):
                break
            length = 1.0
            for _ in range(_MAX_HALVINGS):
                trial = evaluate(x + length * step)
                if trial.value <= point.value - 0.1 * length * fall + _ROUNDING * abs(point.value):
                    break
                length /= 2
            else:
                break
            if length < 1 and trial.value >= point.value:
                break
            x, point = x + length * step, trial
            values.append(point.value)
    return Descent(x, point, step, fall, tuple(values), converged)


def solve_descending(hessian: Matrix, right: Matrix) -> Matrix:
    """``H^-1 right``. Unless H is positive definite, its eigenvalues are made positive, so steps descend."""
    if not len(hessian):
        return right
    solution: Matrix
    _, solution, failed = lapack.dposv(hessian, right)
    if failed and np.isfinite(hessian).all():
        values, vectors = np.linalg.eigh(hessian)
        sizes = np.maximum(np.abs(values), 1e-13 * np.abs(values).max() + 1e-100)
        solution = (vectors / sizes) @ (vectors.T @ right)
    return solution


def minimise(
    loss: Loss,
    start: Vector,
    directions: Matrix | None = None,
    *,
    tolerance: float = TOLERANCE,
    max_iterations: int = MAX_ITERATIONS,
    target: float | None = None,
) -> Descent[Quadratic]:
    """Minimise a loss from ``start``, moving only along the columns of ``directions`` if they are given.

    With a ``target``, it also stops once it is clear on which side of that the minimum lies.
    """

    def newton_step(point: Quadratic) -> tuple[Vector, float]:
        if directions is None:
            step = -solve_descending(point.hessian, point.gradient)
        else:
            reduced = directions.T @ point.hessian @ directions
            step = -directions @ solve_descending(reduced, point.gradient @ directions)
        return step, -float(point.gradient @ step) / 2

    def is_close(value: float, fall: float) -> bool:
        if target is not None and fall < min(0.05 * abs(value - target), 0.01):
            return True
        return fall <= tolerance * (abs(value) + 0.1)

    return descend(loss, newton_step, start, is_close, max_iterations)


def free_directions(contrasts: Matrix) -> Matrix:
    """An orthonormal basis of the moves that leave each row of ``contrasts`` times x as it is."""
    scaled = contrasts / np.abs(contrasts).max(axis=1, keepdims=True)
    packed, reflectors = lapack.dgeqrf(scaled.T)[:2]
    square = np.zeros((len(packed), len(packed)), order="F")
    square[:, : len(contrasts)] = packed
    basis: Matrix = lapack.dorgqr(square, reflectors, overwrite_a=True)[0]
    return basis[:, len(contrasts) :]


def likelihood_limits(
    loss: Loss, x: Vector, optimum: Quadratic, contrast: Vector, rise: float, *, convex: bool = True
) -> tuple[float, float]:
    """The values of ``contrast'x`` at which the profiled loss is ``rise`` above its minimum, at ``x``.

    A side on which it never rises so far is NaN. Unless the loss is ``convex``, a limit far from Wald's
    is checked from other starts, for the profile may have changed to a lower branch.
    """
    size = float(np.abs(contrast).max())
    profile = _Profile(loss, x, optimum, contrast / size, free_directions(contrast[None]), convex)
    low, high = (float(contrast @ x) + size * profile.shift_to(rise, side) for side in (-1, 1))
    return low, high


@dataclass(frozen=True, eq=False)
class _Profile:
    loss: Loss
    x: Vector
    optimum: Quadratic
    contrast: Vector
    directions: Matrix
    convex: bool

    def tangent(self, point: Quadratic) -> Vector:
        """How the constrained minimum moves with the contrast."""
        normal, free = self.contrast / (self.contrast @ self.contrast), self.directions
        bent = free.T @ point.hessian
        tangent: Vector = normal - free @ solve_descending(bent @ free, bent @ normal)
        return tangent

    def lower_branch(self, x: Vector, value: float) -> Vector | None:
        """A place with the contrast of ``x`` and a loss below ``value``, if some other start finds one."""
        free = self.directions @ (x @ self.directions)
        straight = self.x + self.tangent(self.optimum) * (self.contrast @ (x - self.x))
        for start in (straight, x - free, x + free, x + (x - straight)):
            found = minimise(self.loss, start, self.directions, max_iterations=30, target=value)
            if found.minimum < value:
                return found.minimiser
        return None

    def shift_to(self, rise: float, side: int) -> float:
        """Solve for the root of the rise, which is nearly linear, by Newton's method within a bracket."""
        target, wanted = self.optimum.value + rise, math.sqrt(rise)
        x, tangent = self.x, side * self.tangent(self.optimum)
        curvature = float(tangent @ self.optimum.hessian @ tangent)
        reached, inside, outside = 0.0, 0.0, math.inf
        # The first move is Wald's, unless the loss is so flat here that it would go far astray.
        wald = math.sqrt(2 * rise / max(curvature, 1e-300))
        shift = min(wald, 5 / float(np.abs(tangent).max()))
        for _ in range(60):
            found = minimise(self.loss, x + (shift - reached) * tangent, self.directions, target=target)
            if not found.converged:
                shift = (shift + reached) / 2
                continue
            if found.minimum >= target:
                outside = shift
            else:
                # An outer end that the steps only creep towards was found on a higher branch.
                inside, outside = shift, math.inf if inside == reached else outside
            x, reached, tangent = found.minimiser, shift, side * self.tangent(found.point)
            root = math.sqrt(max(found.minimum - self.optimum.value, 0.0))
            slope = float(found.point.gradient @ tangent)
            shift += 2 * root * (wanted - root) / slope if slope > 0 and root > 0 else math.inf
            if abs(root - wanted) < 1e-5 * wanted and math.isfinite(shift):
                lower = None if self.convex or shift < 1.3 * wald else self.lower_branch(x, target - 1e-3)
                if lower is None:
                    return side * shift
                x, shift, outside = lower, reached, math.inf
                continue
            if not inside < shift < min(outside, 3 * reached):
                shift = (inside + outside) / 2 if outside < math.inf else 3 * reached
            if shift * np.abs(tangent).max() > 1e7:
                break
        return math.nan
