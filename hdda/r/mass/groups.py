"""What MASS's ``lda`` and ``qda`` share: their fields and predictions."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from hdda._typing import Matrix, Vector
from hdda.inputs.arguments import match_arg
from hdda.model import Classifier, Rule, TrainingRows
from hdda.printing.layout import format_matrix, format_vector
from hdda.r.prediction import ClassPrediction


@dataclass(frozen=True, repr=False, eq=False)
class Prediction(ClassPrediction):
    """Predicted classes, for new rows or from leaving each training row out.

    Attributes
    ----------
    class_ : Series
    posterior : DataFrame of shape (rows, classes)
    x : DataFrame of shape (rows, discriminants), or None
        The linear discriminants, where ``predict`` of an ``lda`` fit gave the result.
    """

    _points: Matrix | None = None

    @cached_property
    def x(self) -> pd.DataFrame | None:
        """Each row's linear discriminants."""
        if self._points is None:
            return None
        return pd.DataFrame(self._points, self._index, discriminant_names(self._points.shape[1]), copy=True)

    def __str__(self) -> str:
        rows = self._index + 1 if isinstance(self._index, pd.RangeIndex) else self._index
        fields = {"posterior": format_matrix(self.posterior, rows, self._classes.levels)}
        if self._points is not None:
            fields["x"] = format_matrix(self._points, rows, discriminant_names(self._points.shape[1]))
        return self._format(**fields)


@dataclass(frozen=True, repr=False, eq=False)
class GroupFit(Classifier[TrainingRows, Rule]):
    """The fields that both kinds of fit have, and the part of the printout that shows them."""

    _prior: Vector
    _means: Matrix

    @cached_property
    def prior(self) -> pd.Series:
        """The prior probabilities."""
        return self._classes.by_class(self._prior.copy())

    @cached_property
    def counts(self) -> pd.Series:
        """The number of rows in each class."""
        return self._classes.by_class(self._classes.counts.copy())

    @cached_property
    def means(self) -> pd.DataFrame:
        """The class means, with a row for each class."""
        return pd.DataFrame(self._means, self._classes.headings, self._blueprint.columns, copy=True)

    @property
    def lev(self) -> list[str]:
        """The names of the classes."""
        return list(self._classes.levels)

    @property
    def N(self) -> int:
        """The number of rows."""
        return int(self._classes.counts.sum())

    def __str__(self) -> str:
        names = self._blueprint.names or range(1, self._blueprint.width + 1)
        prior, means = format_vector(self._prior, self.lev), format_matrix(self._means, self.lev, names)
        return f"Call:\n{self.call}\n\nPrior probabilities of groups:\n{prior}\n\nGroup means:\n{means}"


def discriminant_names(count: int) -> list[str]:
    """``LD1``, ``LD2``, and so on."""
    return [f"LD{j}" for j in range(1, count + 1)]


def is_unbiased(method: str) -> bool:
    """Whether ``method`` asks for the unbiased covariance, and not for that of maximum likelihood."""
    method = match_arg(method, ("moment", "mle", "mve", "t"), "method")
    if method in ("mve", "t"):
        raise ValueError(f'method="{method}" is not supported: use "moment" or "mle"')
    return method == "moment"
