"""The lasso's families: each is a loss, with the mean and the deviance that belong to it.

A response ``y`` has a column for each of the family's responses. Linear predictors and means have the shape
(rows, solutions, responses).
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import entr, expit, logit, logsumexp

from hdda import metrics
from hdda._core.lasso_loss import LogisticLoss, MultinomialLoss, PoissonLoss, SquaredLoss
from hdda._typing import Array, Matrix, Positions, Vector
from hdda.regression.lasso.features import DenseFeatures
from hdda.regression.lasso.loss import ScaledLoss, compressed
from hdda.regression.lasso.problem import LassoProblem

_MAX_GRAM = 2500
_GRAM_PER_LAMBDA = 25  # the Gram matrix of this many features takes as long as one more solution
_MIN_PROBABILITY = 1e-5  # in a held-out deviance, so that one confident error cannot decide it
_ROUNDING = 1e-14
_CONSTANT = "y takes only one value in the rows that have weight"


class Gain(NamedTuple):
    """The growth of the share explained over the last ``lag`` steps, perhaps relative to that share."""

    lag: int = 1
    relative: bool = False
    divisor: float = 1.0


@dataclass(frozen=True)
class Family(ABC):
    """A distribution of the response, with its canonical link."""

    name: ClassVar[str]

    @abstractmethod
    def loss(self, problem: LassoProblem, n_lambdas: int) -> ScaledLoss:
        """The negative mean log likelihood, ready for a path of about that length."""

    @abstractmethod
    def mean(self, link: Array) -> Array:
        """The inverse link."""

    @abstractmethod
    def deviances(self, y: Matrix, link: Array) -> Matrix:
        """Each row's deviance under each solution."""

    def gain(self, min_length: int) -> Gain:
        """How glmnet measures a step's gain, to end a path."""
        return Gain()


@dataclass(frozen=True)
class Gaussian(Family):
    """Half the squared error."""

    name = "gaussian"

    def loss(self, problem: LassoProblem, n_lambdas: int) -> ScaledLoss:
        w, y = problem.shares, problem.y[0] - problem.offset[0]
        typical = y[w.argmax()]
        origin = float(typical + np.sum(w * (y - typical))) if problem.intercept else 0.0
        y = np.where(w > 0, y - origin, 0.0)
        largest = np.abs(y).max()
        if largest == 0:
            raise ValueError("y is constant; gaussian glmnet fails at standardization step")
        sd = float(largest * np.sqrt(np.sum(w * (y / largest) ** 2)))
        y /= sd
        loss = ScaledLoss(
            problem.features.columns,
            SquaredLoss(y[None], w),
            offset=np.zeros((1, len(y))),
            origin=np.array([origin]),
            unit=sd,
            lambda_unit=sd,
            null=0.5,
            null_residual=(w * y)[None],
        )
        max_width = min(_MAX_GRAM, 100 + _GRAM_PER_LAMBDA * n_lambdas, 2 * problem.n_rows / 3 - 50)
        if isinstance(problem.features, DenseFeatures) and problem.n_features < max_width:
            return compressed(loss, problem.features.z, y, w)
        return loss

    def mean(self, link: Array) -> Array:
        return link

    def deviances(self, y: Matrix, link: Array) -> Matrix:
        return metrics.squared_errors(y[:, 0], link[..., 0])

    def gain(self, min_length: int) -> Gain:
        return Gain(relative=True)


@dataclass(frozen=True)
class Poisson(Family):
    """Counts, or any numbers that are not negative."""

    name = "poisson"

    def loss(self, problem: LassoProblem, n_lambdas: int) -> ScaledLoss:
        w = problem.shares
        y, offset = problem.y[0, w > 0], problem.offset[0, w > 0]
        mean = float(w[w > 0] @ y)
        if mean == 0:
            raise ValueError(_CONSTANT)
        origin = np.log(mean) - logsumexp(offset, b=w[w > 0]) if problem.intercept else 0.0
        loss = ScaledLoss(
            problem.features.columns,
            PoissonLoss(problem.y / mean, w),
            offset=problem.offset + (origin - np.log(mean)),
            origin=np.array([origin]),
            lambda_unit=mean,
        ).with_null_model(problem.intercept)
        if loss.null < _ROUNDING:
            raise ValueError("y is constant, or fitted exactly by the offset")
        return loss

    def mean(self, link: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.exp(link)

    def deviances(self, y: Matrix, link: Array) -> Matrix:
        return metrics.poisson_deviances(y[:, 0], self.mean(link[..., 0]))

    def gain(self, min_length: int) -> Gain:
        # R's paths end once their last min_length solutions gain less than ten times the limit.
        return Gain(lag=min_length - 1, relative=True, divisor=10)


@dataclass(frozen=True)
class Categorical(Family):
    """A family whose response is a class, or the proportions of the classes."""

    @abstractmethod
    def by_class(self, values: Array) -> Array:
        """Proportions or means, with one entry for each class along the last axis."""

    @abstractmethod
    def best_class(self, link: Array) -> Positions:
        """The most probable class, from 0; the first of a tie."""


@dataclass(frozen=True)
class Binomial(Categorical):
    """One response: the proportion of the second of two classes."""

    name = "binomial"

    def loss(self, problem: LassoProblem, n_lambdas: int) -> ScaledLoss:
        w, y = problem.shares, problem.y[0]
        share = float(np.sum(w * y))
        if not 0 < share < 1 or np.ptp(y[w > 0]) == 0:
            raise ValueError(_CONSTANT)
        origin = float(logit(share)) if problem.intercept else 0.0
        return ScaledLoss(
            problem.features.columns,
            LogisticLoss(problem.y, w),
            offset=problem.offset + origin,
            origin=np.array([origin]),
            saturated=_entropy(problem.y, w) + _entropy(1 - problem.y, w),
        ).with_null_model(problem.intercept)

    def mean(self, link: Array) -> Array:
        probabilities: Array = expit(link)
        return probabilities

    def deviances(self, y: Matrix, link: Array) -> Matrix:
        return metrics.binomial_deviances(y[:, 0], self.mean(link[..., 0]), _MIN_PROBABILITY)

    def by_class(self, values: Array) -> Array:
        return np.moveaxis(np.stack([1 - values[..., 0], values[..., 0]]), 0, -1)

    def best_class(self, link: Array) -> Positions:
        return (link[..., 0] > 0).astype(np.intp)


@dataclass(frozen=True)
class Multinomial(Categorical):
    """A response for each class, with no class as the reference."""

    name = "multinomial"

    def loss(self, problem: LassoProblem, n_lambdas: int) -> ScaledLoss:
        w, y = problem.shares, problem.y
        shares = y @ w
        if not shares.all():
            raise ValueError(f"class {shares.argmin() + 1} of y has no row with weight")
        if not np.ptp(y[:, w > 0], axis=1).any():
            raise ValueError(_CONSTANT)
        origin = np.log(shares) * problem.intercept
        return ScaledLoss(
            problem.features.columns,
            MultinomialLoss(y, w),
            offset=problem.offset + origin[:, None],
            origin=origin,
            saturated=_entropy(y, w),
        ).with_null_model(problem.intercept)

    def mean(self, link: Array) -> Array:
        odds: Array = np.exp(link - link.max(axis=-1, keepdims=True))
        odds /= odds.sum(axis=-1, keepdims=True)
        return odds

    def deviances(self, y: Matrix, link: Array) -> Matrix:
        return metrics.multinomial_deviances(y, self.mean(link), _MIN_PROBABILITY)

    def by_class(self, values: Array) -> Array:
        return values

    def best_class(self, link: Array) -> Positions:
        classes: Positions = link.argmax(axis=-1)
        return classes


FAMILIES = {family.name: family for family in (Gaussian(), Binomial(), Poisson(), Multinomial())}


def _entropy(proportions: Matrix, weights: Vector) -> float:
    responses, rows = np.nonzero(proportions * (1 - proportions))
    return float(weights[rows] @ entr(proportions[responses, rows]))
