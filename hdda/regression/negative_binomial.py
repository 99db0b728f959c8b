"""Negative binomial regression with its shape estimated (Lawless 1987).

The coefficients and the shape theta are orthogonal, so maximising in each by turns converges in a few rounds.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from hdda._core.links import Distribution
from hdda._core.threads import single_blas_thread
from hdda._typing import Vector
from hdda.regression.estimate import GlmEstimate, IrlsControl
from hdda.regression.families import Family
from hdda.regression.irls import fit_glm
from hdda.regression.problem import GlmProblem

_MAX_ROUNDS = 200
_TOLERANCE = 1e-7  # on the logarithm of theta


@dataclass(frozen=True, eq=False)
class Shape:
    """The estimate of theta.

    Attributes
    ----------
    unbounded
        Whether the likelihood still rose at the largest theta tried, as it does without overdispersion.
    """

    theta: float
    standard_error: float
    unbounded: bool


@dataclass(frozen=True, eq=False)
class _ShapeLikelihood:
    y: Vector
    weights: Vector

    @cached_property
    def _tally(self) -> tuple[Vector, Any]:
        """The distinct counts and the weight of each. Only they need the gamma function's derivatives."""
        values = np.unique(self.y)
        if values[-1] <= len(self.y) and (values == np.round(values)).all():
            return values, np.bincount(self.y.astype(np.intp), self.weights)[values.astype(np.intp)]
        return values, np.bincount(np.searchsorted(values, self.y), self.weights)

    @cached_property
    def _largest(self) -> float:
        """The log of a theta that is Poisson for all purposes, but whose score is not yet rounding error."""
        return math.log(max(1e6, 1e4 * np.average(self.y, weights=self.weights)))

    def _derivatives(self, theta: float, mu: Vector) -> tuple[float, float]:
        """The score and the observed information."""
        values, totals = self._tally
        inverse = 1 / (theta + mu)
        excess = (mu - self.y) * inverse
        score = totals @ (special.psi(values + theta) - special.psi(theta))
        score += self.weights @ (excess - np.log1p(mu / theta))
        information = totals @ (special.zeta(2, theta) - special.zeta(2, values + theta))
        information += self.weights @ ((excess - mu / theta) * inverse)
        return float(score), float(information)

    def moment_estimate(self, mu: Vector) -> float:
        """The theta that explains the variance beyond the Poisson's, kept within moderate bounds."""
        excess, squares = self.weights @ ((self.y - mu) ** 2 - self.y), self.weights @ mu**2
        return float(np.clip(squares / excess, 0.01, 100)) if excess > 0 else 100.0

    def maximise(self, mu: Vector, theta: float) -> Shape:
        """Newton's method in the logarithm of theta, within a bracket."""
        t, low, high = min(math.log(theta), self._largest), -math.inf, math.inf
        for _ in range(_MAX_ROUNDS):
            theta = math.exp(t)
            score, information = self._derivatives(theta, mu)
            if t == self._largest and score >= 0:
                return Shape(theta, math.inf, unbounded=True)
            low, high = (t, high) if score > 0 else (low, t)
            curvature = theta * information - score
            step = score / curvature if curvature > abs(score) / 2 else math.copysign(2.0, score)
            t = min(t + step if low <= t + step <= high else (low + high) / 2, self._largest)
            if abs(step) < 1e-4 or high - low < _TOLERANCE:
                break
        return Shape(math.exp(t), information**-0.5 if information > 0 else math.inf, unbounded=False)


@single_blas_thread()
def fit_negative_binomial(
    problem: GlmProblem, control: IrlsControl, *, start: Vector | None = None, eta: Vector | None = None
) -> tuple[GlmEstimate, Shape]:
    """Maximise the likelihood, from a first fit of the problem's own family: Poisson, or a guess at theta."""
    weights = np.ones(len(problem.y)) if problem.prior_weights is None else problem.prior_weights
    likelihood = _ShapeLikelihood(problem.y, weights)
    estimate = fit_glm(problem, IrlsControl(1e-4, 100), start=start, eta=eta)
    theta, change = problem.family.theta or likelihood.moment_estimate(estimate.fitted), math.inf
    tight = IrlsControl(min(control.epsilon, 1e-12), 100)
    for rounds in range(_MAX_ROUNDS):
        shape = likelihood.maximise(estimate.fitted, theta)
        # A theta that the data hardly determine is judged against its standard error.
        change = abs(shape.theta - theta) / max(theta, shape.standard_error) if rounds else math.inf
        theta = shape.theta
        problem = replace(problem, family=Family(Distribution.NEGATIVE_BINOMIAL, problem.family.link, theta))
        estimate = fit_glm(problem, tight, start=np.nan_to_num(estimate.coefficients), warm=True)
        if change < _TOLERANCE:
            break
    return replace(estimate, control=control, converged=estimate.converged and change < _TOLERANCE), shape
