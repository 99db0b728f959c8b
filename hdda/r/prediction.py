"""R's list of predicted classes and posteriors, which sda, lda and qda all return."""

from dataclasses import dataclass

import numpy as np

from hdda import rng
from hdda._core.softmax import count_near_ties
from hdda._typing import Matrix
from hdda.classification.posterior import best_class
from hdda.model import ClassScores
from hdda.printing.lists import format_factor, format_list
from hdda.printing.printable import Printable

_TIE_TOLERANCE = 1e-5


def pass_tie_draws(scores: Matrix) -> None:
    """Advance the stream as R's ``max.col`` does on the posteriors, so that a script's later draws are R's.

    R draws a number for each near tie, even one between two classes that both lose.
    """
    if count := count_near_ties(np.ascontiguousarray(scores, dtype=np.float64), _TIE_TOLERANCE):
        rng.uniform(count)


@dataclass(frozen=True, repr=False, eq=False)
class ClassPrediction(Printable, ClassScores):
    """Classes and posteriors that print as R's list."""

    def __post_init__(self) -> None:
        pass_tie_draws(self._values)

    def _format(self, **matrices: str) -> str:
        classes = format_factor(best_class(self._values).tolist(), self._classes.levels)
        return format_list({"class": classes, **matrices})
