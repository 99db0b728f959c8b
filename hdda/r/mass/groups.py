"""What MASS's ``lda`` and ``qda`` share: their input, fields and predictions."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from hdda._typing import Matrix, Vector
from hdda.formulas.terms import update_formula
from hdda.inputs.arguments import match_arg
from hdda.inputs.labels import Labels, read_prior
from hdda.inputs.training import Encoder, TrainingData, read_training
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.printable import Printable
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
        fields = {"posterior": format_matrix(self.posterior, rows, self._labels.levels)}
        if self._points is not None:
            fields["x"] = format_matrix(self._points, rows, discriminant_names(self._points.shape[1]))
        return self._format(**fields)


@dataclass(frozen=True, repr=False, eq=False)
class GroupFit(Printable):
    """The fields that both kinds of fit have, and the part of the printout that shows them."""

    call: str
    _prior: Vector
    _means: Matrix
    _labels: Labels
    _encoder: Encoder
    _index: pd.Index | None
    _refit: partial[Any] | None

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

    def update(self, formula_: str | None = None, **changes: Any) -> Any:
        """Fit again, with a revised formula or other arguments. The fit must come from a formula.

        Parameters
        ----------
        formula_ : str, optional
            On each side of its ``~``, a dot stands for that side of the fit's formula.
        **changes
            Arguments of the function that made the fit.

        Returns
        -------
        What that function returns.
        """
        if self._refit is None:
            raise TypeError("update() needs a fit from a formula: one from x and grouping keeps no data")
        if revision := formula_ or changes.get("formula"):
            changes["formula"] = update_formula(self._refit.keywords["formula"], revision)
        return self._refit(**changes)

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


def repeat_call(function: Callable[..., Any], given: TrainingData, **options: Any) -> partial[Any] | None:
    """The call that made a fit from a formula, safe from later edits of its arguments."""
    if (frame := given.frame) is None:
        return None
    formula = frame.encoding.terms.formula
    return partial(function, formula=formula, data=frame.data, na_action=frame.na_action, **deepcopy(options))


def is_unbiased(method: str) -> bool:
    """Whether ``method`` asks for the unbiased covariance, and not for that of maximum likelihood."""
    method = match_arg(method, ("moment", "mle", "mve", "t"), "method")
    if method in ("mve", "t"):
        raise ValueError(f'method="{method}" is not supported: use "moment" or "mle"')
    return method == "moment"
