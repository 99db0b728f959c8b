"""R's list of predicted classes and posteriors, which sda, lda and qda all return."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from hdda._typing import Matrix
from hdda.classification.posterior import best_class, softmax
from hdda.inputs.labels import Labels
from hdda.printing.lists import format_factor, format_list
from hdda.printing.printable import Printable


@dataclass(frozen=True, repr=False, eq=False)
class ClassPrediction(Printable):
    """Classes and posteriors, made from the rows' scores when they are asked for."""

    _scores: Matrix
    _labels: Labels
    _index: pd.Index | None

    @cached_property
    def class_(self) -> pd.Series:
        """The most probable class of each row."""
        return self._labels.decode(best_class(self._scores), self._index)

    @cached_property
    def posterior(self) -> pd.DataFrame:
        """Each class's probability."""
        return self._labels.columns_by_class(softmax(self._scores), self._index)

    def _format(self, **matrices: str) -> str:
        classes = format_factor(best_class(self._scores).tolist(), self._labels.levels)
        return format_list({"class": classes, **matrices})
