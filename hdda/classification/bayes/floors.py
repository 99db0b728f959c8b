"""What stands in for a probability of zero, which would rule a class out on one feature's evidence."""

from dataclasses import dataclass

import numpy as np

from hdda._typing import Array

THRESHOLD = 0.001
"""R's stand-in."""


@dataclass(frozen=True)
class Floors:
    """R's rules for small probabilities, where the user asks for them.

    Attributes
    ----------
    threshold : stands in for every probability or standard deviation of zero.
    eps : so it does for every probability, density or standard deviation up to this.
    """

    threshold: float | None = None
    eps: float | None = None

    @property
    def value(self) -> float:
        """The threshold, by default R's."""
        return THRESHOLD if self.threshold is None else self.threshold

    def log_probabilities(self, probabilities: Array, totals: Array) -> Array:
        """The logs of frequencies out of ``totals``, with the classes along the last axis.

        By default an empty cell gets R's threshold. Where that would outweigh another class's observed
        frequency, it gets half a count, and at most half that frequency.
        """
        observed = probabilities > (self.eps or 0)
        if observed.all():
            return np.log(probabilities)
        floor: Array | float = self.value
        if self == DEFAULT_FLOORS:
            least = probabilities.min(axis=-1, where=observed, initial=1, keepdims=True)
            floor = np.where(least > THRESHOLD, THRESHOLD, np.minimum(least, 1 / np.maximum(totals, 1)) / 2)
        return np.log(np.where(observed, probabilities, floor))


DEFAULT_FLOORS = Floors()
