"""What MASS's ``lda`` and ``qda`` share: their input, fields and predictions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from hdda._typing import Matrix, Vector
from hdda.classification.posterior import best_class, softmax
from hdda.inputs.arguments import match_arg
from hdda.inputs.labels import Labels, read_prior
from hdda.inputs.training import Encoder, TrainingData, read_training
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.lists import format_factor, format_list
from hdda.r.result import Printable


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(Printable):
    """Predicted classes, for new rows or from leaving each training row out.

    Attributes
    ----------
    class_ : Series
    posterior : DataFrame of shape (rows, classes)
    x : DataFrame of shape (rows, discriminants), or None
        The linear discriminants, where ``predict`` of an ``lda`` fit gave the result.
    """

    _scores: Matrix
    _labels: Labels
    _index: pd.Index | None
    _points: Matrix | None = None

    @cached_property
    def class_(self) -> pd.Series:
        """The most probable class of each row."""
        return self._labels.decode(best_class(self._scores), self._index)

    @cached_property
    def posterior(self) -> pd.DataFrame:
        """Each class's probability."""
        return self._labels.columns_by_class(softmax(self._scores), self._index)

    @cached_property
    def x(self) -> pd.DataFrame | None:
        """Each row's linear discriminants."""
        if self._points is None:
            return None
        return pd.DataFrame(self._points, self._index, discriminant_names(self._points.shape[1]), copy=True)

    def __str__(self) -> str:
        levels = self._labels.levels
        rows = self._index + 1 if isinstance(self._index, pd.RangeIndex) else self._index
        fields = {
            "class": format_factor(best_class(self._scores).tolist(), levels),
            "posterior": format_matrix(softmax(self._scores), rows, levels),
        }
        if self._points is not None:
            fields["x"] = format_matrix(self._points, rows, discriminant_names(self._points.shape[1]))
        return format_list(fields)


@dataclass(frozen=True, repr=False, eq=False)
class GroupFit(Printable):
    """The fields that both kinds of fit have, and the part of the printout that shows them."""

    call: str
    _prior: Vector
    _means: Matrix
    _labels: Labels
    _encoder: Encoder
    _index: pd.Index | None

    @cached_property
    def prior(self) -> pd.Series:
        """The prior probabilities."""
        return self._labels.by_class(self._prior.copy())

    @cached_property
    def counts(self) -> pd.Series:
        """The number of rows in each class."""
        return self._labels.by_class(self._labels.counts.copy())

    @cached_property
    def means(self) -> pd.DataFrame:
        """The class means, with a row for each class."""
        return pd.DataFrame(self._means, self._labels.headings, self._encoder.columns, copy=True)

    @property
    def lev(self) -> list[str]:
        """The names of the classes."""
        return list(self._labels.levels)

    @property
    def N(self) -> int:
        """The number of rows."""
        return len(self._labels.factor)

    def __str__(self) -> str:
        names = self._encoder.names or range(1, self._encoder.width + 1)
        prior, means = format_vector(self._prior, self.lev), format_matrix(self._means, self.lev, names)
        return f"Call:\n{self.call}\n\nPrior probabilities of groups:\n{prior}\n\nGroup means:\n{means}"

    def _read_prior(self, prior: Any) -> Vector:
        return self._prior if prior is None else read_prior(prior, self._labels)


def discriminant_names(count: int) -> list[str]:
    """``LD1``, ``LD2``, and so on."""
    return [f"LD{j}" for j in range(1, count + 1)]


def read_groups(
    x: Any, grouping: Any, formula: str | None, data: Any, subset: Any, na_action: str
) -> TrainingData:
    """Check the data of either function, whose formula may come by name."""
    if (x is None) == (formula is None):
        raise TypeError("give either the features as x, or a formula")
    first = formula if x is None else x
    return read_training(
        first, grouping, data=data, subset=subset, na_action=na_action, names=("x", "grouping")
    )


def is_unbiased(method: str) -> bool:
    """Whether ``method`` asks for the unbiased covariance, and not for that of maximum likelihood."""
    method = match_arg(method, ("moment", "mle", "mve", "t"), "method")
    if method in ("mve", "t"):
        raise ValueError(f'method="{method}" is not supported: use "moment" or "mle"')
    return method == "moment"
