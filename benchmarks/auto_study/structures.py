"""Simulated populations: every kind of correlation, with every kind of signal and of design."""

import itertools
import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hdda._typing import Matrix, Positions

P = 2000
GROUP = 20
Noise = Callable[[np.random.Generator, int], Matrix]


def independent(population: np.random.Generator) -> Noise:
    """No correlation."""
    return lambda rng, n: rng.standard_normal((n, P))


def factor(population: np.random.Generator) -> Noise:
    """Five common factors of falling strength, with about half of the variance."""
    loadings = population.standard_normal((5, P)) * np.array([0.7, 0.5, 0.4, 0.3, 0.2])[:, None]
    scale = np.sqrt(1 + (loadings**2).sum(axis=0))
    return lambda rng, n: (rng.standard_normal((n, 5)) @ loadings + rng.standard_normal((n, P))) / scale


def block(population: np.random.Generator) -> Noise:
    """Groups of equally correlated features, each with its own correlation."""
    rho = np.repeat(population.uniform(0.2, 0.8, P // GROUP), GROUP)

    def draw(rng: np.random.Generator, n: int) -> Matrix:
        common = np.repeat(rng.standard_normal((n, P // GROUP)), GROUP, axis=1)
        return np.sqrt(rho) * common + np.sqrt(1 - rho) * rng.standard_normal((n, P))

    return draw


def hub(population: np.random.Generator) -> Noise:
    """Groups whose first feature drives the others."""
    rho = population.uniform(0.4, 0.9, P)
    rho[::GROUP] = 1

    def draw(rng: np.random.Generator, n: int) -> Matrix:
        own = rng.standard_normal((n, P))
        return rho * np.repeat(own[:, ::GROUP], GROUP, axis=1) + np.sqrt(1 - rho**2) * own

    return draw


def chain(population: np.random.Generator) -> Noise:
    """One autoregression with correlation 0.8."""

    def draw(rng: np.random.Generator, n: int) -> Matrix:
        features = rng.standard_normal((P, n))
        for j in range(1, P):
            features[j] = 0.8 * features[j - 1] + 0.6 * features[j]
        return features.T

    return draw


def mixed(population: np.random.Generator) -> Noise:
    """Common factors on top of hubs."""
    wide, local = factor(population), hub(population)
    return lambda rng, n: (wide(rng, n) + local(rng, n)) / np.sqrt(2)


STRUCTURES = {f.__name__: f for f in (independent, factor, block, hub, chain, mixed)}
# Features shifted, their typical shift, and whether they are neighbours with one sign.
SIGNALS = {"few strong": (8, 0.9, False), "many weak": (300, 0.22, False), "shared": (60, 0.6, True)}
# Class sizes, degrees of freedom of the tails, and a multiplier that keeps the errors in a useful range.
DESIGNS = {
    "two classes": ((40, 40), None, 1.0),
    "unequal, heavy tails": ((60, 20), 4, 1.0),
    "eight small classes": ((4, 5, 5, 6, 7, 9, 12, 16), None, 1.8),
}
SETTINGS = list(itertools.product(STRUCTURES, SIGNALS, DESIGNS))


@dataclass(frozen=True)
class Split:
    """Training and test samples."""

    x: Matrix
    y: Positions
    x_test: Matrix
    y_test: Positions


def simulate(structure: str, signal: str, design: str, seed: int, n_test: int = 400) -> Split:
    """Draw a population and two samples of it, with shuffled columns in unequal units."""
    rng = np.random.default_rng([seed, zlib.crc32(f"{structure}{signal}{design}".encode())])
    noise = STRUCTURES[structure](rng)
    sizes, tails, multiplier = DESIGNS[design]
    count, shift, shared = SIGNALS[signal]
    means = np.zeros((len(sizes), P))
    for mean in means[1:]:
        if shared:
            where, sign = GROUP * rng.integers((P - count) // GROUP) + np.arange(count), 1
        else:
            where, sign = rng.choice(P, count, replace=False), rng.choice([-1, 1], count)
        mean[where] = sign * multiplier * shift * rng.uniform(0.5, 1.5, count)
    order, units = rng.permutation(P), np.exp(0.3 * rng.standard_normal(P))

    def draw(y: Positions) -> Matrix:
        errors = noise(rng, len(y))
        if tails:
            errors = errors * np.sqrt((tails - 2) / rng.chisquare(tails, errors.shape))
        return np.ascontiguousarray((means[y] + errors)[:, order] * units)

    y = np.repeat(np.arange(len(sizes)), sizes)
    y_test = np.tile(y, n_test // len(y))
    return Split(draw(y), y, draw(y_test), y_test)
