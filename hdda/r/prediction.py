"""R's list of predicted classes and posteriors, which sda, lda and qda all return."""

from dataclasses import dataclass

from hdda.classification.posterior import best_class
from hdda.model import ClassScores
from hdda.printing.lists import format_factor, format_list
from hdda.printing.printable import Printable


@dataclass(frozen=True, repr=False, eq=False)
class ClassPrediction(Printable, ClassScores):
    """Classes and posteriors that print as R's list."""

    def _format(self, **matrices: str) -> str:
        classes = format_factor(best_class(self._values).tolist(), self._classes.levels)
        return format_list({"class": classes, **matrices})
