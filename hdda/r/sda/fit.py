"""``sda``: shrinkage discriminant analysis and its predictions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.classification.linear import LinearRule, fit_linear
from hdda.inputs.arguments import check_flag
from hdda.model import Call, Classifier
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.lists import format_list, with_attributes
from hdda.printing.numbers import zapsmall
from hdda.r.prediction import ClassPrediction
from hdda.r.sda.estimates import estimate

_INTENSITIES = ("lambda", "lambda.var", "lambda.freqs")


class SdaPrediction(ClassPrediction):
    """What ``predict`` returns for an `SdaFit`.

    Attributes
    ----------
    class_ : Series
        The most probable class of each row.
    posterior : DataFrame
        Each class's probability.
    """

    def __str__(self) -> str:
        rows = None if isinstance(self._index, pd.RangeIndex) else self._index
        return self._format(posterior=format_matrix(zapsmall(self.posterior), rows, self._classes.levels))


@dataclass(frozen=True, repr=False, eq=False)
class SdaFit(Classifier[None, LinearRule]):
    """A shrinkage discriminant rule: class k scores ``alpha[k] + beta[k] @ x``.

    Attributes
    ----------
    regularization : Series
        The three shrinkage intensities.
    freqs : Series
        The shrunken class frequencies.
    alpha : Series
    beta : DataFrame of shape (classes, features)
    """

    _prior: Vector
    _intensities: tuple[float, ...]
    _diagonal: bool

    @cached_property
    def regularization(self) -> pd.Series:
        """The intensities for the correlations, variances and frequencies."""
        return pd.Series(self._intensities, index=_INTENSITIES)

    @cached_property
    def freqs(self) -> pd.Series:
        """The shrunken class frequencies."""
        return self._classes.by_class(self._prior)

    @cached_property
    def alpha(self) -> pd.Series:
        """The intercepts."""
        return self._classes.by_class(self._rule.intercepts_at_zero.copy())

    @cached_property
    def beta(self) -> pd.DataFrame:
        """The coefficients, with a row for each class."""
        return pd.DataFrame(self._rule.weights, self._classes.classes, self._blueprint.columns, copy=True)

    def predict(self, Xtest: Any = None, verbose: bool = False, *, newdata: Any = None) -> SdaPrediction:
        """Classify new rows.

        Parameters
        ----------
        Xtest : array or data frame
            Named columns are matched by name.
        verbose : bool
            Print the number of features.
        newdata : array or data frame
            Another name for ``Xtest``.

        Returns
        -------
        SdaPrediction
        """
        if (Xtest is None) == (newdata is None):
            raise TypeError("predict() of an sda fit takes the new rows once, as Xtest")
        rows = self._blueprint.encode(newdata if Xtest is None else Xtest, "Xtest")
        if check_flag(verbose, "verbose"):
            print(f"Prediction uses {self._rule.n_features} features.")
        return SdaPrediction(self._scores(rows), self._classes, rows.index)

    def __str__(self) -> str:
        levels = self._classes.levels
        beta = format_matrix(self._rule.weights, levels, self._blueprint.names)
        fields = {
            "regularization": format_vector(self._intensities, _INTENSITIES),
            "freqs": format_vector(self._prior, levels),
            "alpha": format_vector(np.asarray(self.alpha), levels),
            "beta": beta if self._diagonal else with_attributes(beta, {"class": "shrinkage"}),
        }
        return with_attributes(format_list(fields), {"class": "sda"})


def sda(
    Xtrain: Any,
    L: Any = None,
    lambda_: float | None = None,
    lambda_var: float | None = None,
    lambda_freqs: float | None = None,
    diagonal: bool = False,
    verbose: bool = False,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
) -> SdaFit:
    """Fit Ahdesmäki and Strimmer's (2010) shrinkage discriminant, as R's ``sda`` does.

    Correlations are shrunk towards zero, variances towards their median and class frequencies
    towards equality. The cost is O(np min(n, p)), and no p-by-p matrix is formed when p > n.

    Parameters
    ----------
    Xtrain : array or data frame of shape (n, p), or str
        The features, or a formula.
    L : array-like of shape (n,)
        The classes, or the table of a formula.
    lambda_, lambda_var, lambda_freqs : float, optional
        The intensities for the correlations, variances and frequencies, from 0 to 1; estimated
        by default.
    diagonal : bool
        Ignore the correlations.
    verbose : bool
        Print the intensities.
    data : data frame, optional
        The table of a formula.
    subset : str or logical array, optional
        The rows to use.
    na_action : {"na.omit", "na.exclude", "na.fail"}
        With a formula, what to do about incomplete rows.

    Returns
    -------
    SdaFit

    Examples
    --------
    >>> from hdda import datasets
    >>> x, y = datasets.khan2001()
    >>> fit = sda(x, y)
    >>> fit.beta.shape
    (5, 2308)
    >>> bool((fit.predict(x).class_ == y).all())
    True
    """
    rows = {"data": data, "subset": subset, "na_action": na_action}
    found = estimate(Xtrain, L, rows, lambda_, lambda_var, lambda_freqs, diagonal, verbose)
    rule = fit_linear(found.training, found.covariance, found.prior)
    intensities = tuple(found.attributes.get(name, 1.0) for name in _INTENSITIES)
    return SdaFit(
        Call.of(sda, locals(), found.data),
        found.data.blueprint,
        None,
        found.data.labels.without_rows(),
        rule,
        _prior=found.prior,
        _intensities=intensities,
        _diagonal=bool(diagonal),
    )
