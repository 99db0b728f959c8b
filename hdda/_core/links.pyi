from enum import IntEnum

from hdda._typing import Vector

class Link(IntEnum):
    IDENTITY = 0
    LOG = 1
    LOGIT = 2
    PROBIT = 3
    CAUCHIT = 4
    CLOGLOG = 5
    INVERSE = 6
    SQRT = 7
    INVERSE_SQUARE = 8

class Distribution(IntEnum):
    GAUSSIAN = 0
    BINOMIAL = 1
    POISSON = 2
    GAMMA = 3
    INVERSE_GAUSSIAN = 4
    NEGATIVE_BINOMIAL = 5

def means(link: Link, eta: Vector) -> tuple[Vector, Vector]: ...
def deviances(distribution: Distribution, theta: float, y: Vector, mu: Vector) -> tuple[Vector, Vector]: ...
