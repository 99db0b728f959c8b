"""A generalised linear model by Newton's method with a line search, for the fits on which IRLS fails.

It starts from the constant mean, and the deviance never rises. Where the link lets the means leave their
range, a barrier that is lowered in stages keeps them inside, so that a maximum on the boundary is
approached along it (Fiacco and McCormick 1968).
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from hdda._typing import Vector
from hdda.regression.estimate import GlmEstimate, IrlsControl
from hdda.regression.factorization import Factorization
from hdda.regression.families import GAUSSIAN
from hdda.regression.newton import Descent, descend
from hdda.regression.problem import GlmProblem, Iterate
from hdda.regression.row_losses import predictor_range, row_losses
from hdda.regression.solver import solve_again, solve_first

# The barrier's weight in each stage, as a share of the mean loss of a row.
_BARRIERS = (1e-2, 1e-4, 1e-6, 1e-8, 1e-10)
_TOLERANCE = 1e-11
# Several maxima are a trouble of small samples.
_FEW_ROWS = 1000
_RESTARTS = 6


class _Point(NamedTuple):
    value: float
    eta: Vector
    score: Vector
    observed: Vector
    expected: Vector


@dataclass(frozen=True, eq=False)
class SafeguardedFit:
    """The loss of a problem, and its minimisation in the columns that are not aliased."""

    problem: GlmProblem
    control: IrlsControl

    @cached_property
    def _weights(self) -> Vector:
        weights = self.problem.prior_weights
        return np.ones(len(self.problem.y)) if weights is None else weights

    @cached_property
    def _range(self) -> tuple[float, float]:
        return predictor_range(self.problem.family)

    @cached_property
    def _constant(self) -> float:
        """The link of the mean response, moved inside the range if it has none."""
        problem = self.problem
        mean = np.average(problem.y, weights=self._weights)
        guesses = problem.family.link_function(np.array([mean, np.abs(problem.y).mean(), 0.5]))
        return float(next(eta for eta in guesses if self._range[0] < eta < self._range[1]))

    @cached_property
    def _reach(self) -> float:
        """How far from the boundary the barrier acts."""
        return min(abs(self._constant - end) for end in self._range)

    @cached_property
    def _least_weights(self) -> Vector:
        mu, slope = self.problem.family.means(np.array([self._constant]))
        return 1e-18 * self._weights * slope**2 / self.problem.family.variances(mu)

    def _regression(self, response: Vector, weights: Vector | None) -> tuple[GlmProblem, Iterate]:
        problem = GlmProblem(self.problem.columns, response, GAUSSIAN, weights)
        return problem, problem.evaluate(np.zeros(len(self.problem.columns.centre)))

    def _project(self, eta: Vector, weights: Vector | None = None) -> tuple[Factorization, Vector]:
        """Regress a linear predictor on the design, by default under the prior weights."""
        response = eta if self.problem.offset is None else eta - self.problem.offset
        weights = self.problem.prior_weights if weights is None else weights
        return solve_first(*self._regression(response, weights), self.control.tolerance)

    @cached_property
    def _flat(self) -> tuple[Factorization, Vector]:
        return self._project(np.full(len(self.problem.y), self._constant))

    @property
    def rank(self) -> int:
        """The rank of the design under the prior weights, which no poor start can lower."""
        return len(self._flat[0].kept)

    def loss(self, scaled_coef: Vector) -> float:
        """Half the deviance; infinite if some mean is out of range."""
        with np.errstate(all="ignore"):
            value = self._evaluate(scaled_coef, 0.0).value
        return value if math.isfinite(value) else math.inf

    def _evaluate(self, scaled_coef: Vector, barrier: float) -> _Point:
        eta = self.problem.linear_predictor(scaled_coef)
        if not self._range[0] < eta.min() <= eta.max() < self._range[1]:
            return _Point(math.inf, eta, eta, eta, eta)
        weights = self._weights
        loss, score, observed, expected = (
            np.where(weights > 0, weights * values, 0.0)
            for values in row_losses(self.problem.family, self.problem.y, eta)
        )
        for end in filter(math.isfinite, self._range if barrier else ()):
            # The logarithmic barrier, less its tangent at the reach, beyond which it is zero.
            gap = np.minimum(np.abs(eta - end) / self._reach, 1.0)
            loss += barrier * (gap - 1 - np.log(gap))
            score += barrier * (1 / gap - 1) * np.sign(eta - end) / self._reach
            observed += barrier * (gap < 1) / (gap * self._reach) ** 2
        return _Point(float(loss.sum()), eta, score, observed, expected)

    def _newton_step(self, point: _Point) -> tuple[Vector, float]:
        """Newton's step if the Hessian is positive definite; otherwise one under positive weights."""
        weights = np.where(point.observed > 0, point.observed, 1e-3 * point.expected)
        # A row far in a tail has a score but no curvature. It keeps a trace of weight, to carry that score.
        weights = np.maximum(weights, self._least_weights)
        residuals = np.divide(point.score, weights, out=np.zeros(len(weights)), where=weights > 0)
        factorization, step = solve_again(*self._regression(residuals, weights), self._flat[0])
        kept = factorization.kept
        effects = factorization.r_factor @ step[kept]
        excess = np.where(point.observed > 0, 0.0, weights - point.observed)
        if (xtwx := self._regression(residuals, excess)[1].xtwx if excess.any() else None) is not None:
            lower, inverse = xtwx[np.ix_(kept, kept)], factorization.inverse
            whitened = inverse.T @ (lower + np.tril(lower, -1).T) @ inverse
            _, solution, failed = lapack.dposv(np.eye(len(kept)) - whitened, effects)
            if not failed:
                step[kept] = inverse @ solution
                return step, float(effects @ solution) / 2
        return step, float(effects @ effects) / 2

    def _stage(self, start: Vector, share: float) -> Descent[_Point]:
        """Descend under a barrier whose weight is a ``share`` of a row's mean loss."""
        floor, share = self.problem.deviance_floor() / 2, share / len(self.problem.y)
        evaluate = partial(self._evaluate, barrier=share * (self.loss(start) + floor))
        tolerance = max(share / 10, _TOLERANCE)
        return descend(
            evaluate, self._newton_step, start, lambda value, fall: fall <= tolerance * (value + floor)
        )

    def _descend(self, start: Vector) -> tuple[Descent[_Point], list[float]]:
        """Descend through the stages of the barrier. Also gives the loss after each step."""
        losses: list[float] = []
        converged = False
        for share in _BARRIERS if math.isfinite(self._reach) else (0.0,):
            found = self._stage(start, share)
            # The last stage only polishes, so near the boundary that rounding may end it.
            converged = found.converged or (converged and share == _BARRIERS[-1])
            start = found.x
            losses += found.values[1:]
        return replace(found, converged=converged), losses

    def _starts(self, others: list[Vector]) -> list[Vector]:
        """The constant mean or some point in range; and more, if there may be several maxima."""
        starts = [self._flat[1]]
        if not math.isfinite(self.loss(starts[0])):
            starts = self._interior()
        if not (starts and self.problem.family.has_one_maximum):
            guess = self.problem.family.starting_predictor(self.problem.y, None)
            guess = np.where(np.isfinite(guess), guess, self._constant)
            predictors = [guess, *map(self.problem.linear_predictor, others)]
            starts += [self._project(eta)[1] for eta in predictors if np.isfinite(eta).all()]
            if len(guess) <= _FEW_ROWS:
                # Each of these starts follows a few of the rows closely, as a local maximum does.
                emphases = np.random.default_rng(0).lognormal(0, 3, (_RESTARTS, len(guess)))
                starts += [self._project(guess, self._weights * emphasis)[1] for emphasis in emphases]
        first = next((start for start in starts if math.isfinite(self.loss(start))), None)
        return [] if first is None else [self._in_range(start, first) for start in starts]

    def _in_range(self, start: Vector, valid: Vector) -> Vector:
        """Draw a start towards a valid one, until its own means are in range."""
        shrunk = (valid + (start - valid) * 0.8**k for k in range(30))
        return next((coef for coef in shrunk if math.isfinite(self.loss(coef))), valid)

    def _interior(self) -> list[Vector]:
        """Coefficients that keep every row as far inside the range as they can, by linear programming."""
        if not math.isfinite(self._reach):
            return []
        from scipy.optimize import linprog

        problem, kept = self.problem, self._flat[0].kept
        columns = problem.columns
        z = ((columns.design.dense() - columns.centre) * columns.inverse_scale)[:, kept]
        offset = np.zeros(len(z)) if problem.offset is None else problem.offset
        sides = [(sign, end) for sign, end in zip((-1, 1), self._range, strict=True) if math.isfinite(end)]
        solved = linprog(
            np.append(np.zeros(len(kept)), -1.0),
            np.vstack([np.column_stack([sign * z, np.ones(len(z))]) for sign, _ in sides]),
            np.concatenate([sign * (end - offset) / self._reach for sign, end in sides]),
            bounds=[(None, None)] * len(kept) + [(None, 1.0)],
        )
        if not solved.success or solved.x[-1] <= 0:
            return []
        coef = np.zeros(len(columns.centre))
        coef[kept] = solved.x[:-1] * self._reach
        return [coef]

    def fit(self, others: list[Vector]) -> GlmEstimate | None:
        """The best fit from the usual starts and some ``others``; None if no coefficients are in range."""
        runs = [self._descend(start) for start in self._starts(others)]
        if not runs:
            return None
        found, losses = min(runs, key=lambda run: run[0].point.value)
        problem = self.problem
        last = found.minimiser if self.loss(found.minimiser) <= self.loss(found.x) * (1 + 1e-12) else found.x
        previous, point = problem.evaluate(found.x), problem.evaluate(last, xtwx=False)
        gap = min(np.abs(found.point.eta - end).min() for end in self._range)
        return GlmEstimate(
            problem,
            self.control,
            solve_again(problem, previous, self._flat[0])[0],
            point,
            previous._replace(xtwx=None),
            deviances=(*(2 * loss for loss in losses), point.deviance),
            converged=found.converged,
            boundary=bool(gap < 1e-6 * self._reach),
            safeguarded=True,
        )
