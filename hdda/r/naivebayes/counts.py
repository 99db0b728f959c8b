"""``multinomial_naive_bayes`` and ``bernoulli_naive_bayes``, for matrices of word counts."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from hdda._typing import Matrix
from hdda.classification.bayes.counts import Distribution, fit_counts
from hdda.classification.bayes.rule import NaiveBayes
from hdda.conditions import quoted
from hdda.inputs.arguments import check_number
from hdda.inputs.labels import read_prior
from hdda.inputs.model_data import Takes
from hdda.model import Call
from hdda.printing.layout import format_matrix
from hdda.printing.tables import NamedMatrix
from hdda.r.bayes import read_bayes_data
from hdda.r.naivebayes.fit import BayesFit, check_counts, score_training_rows
from hdda.r.naivebayes.tables import RULE, Tables

_TAKES = Takes(missing=True, sparse=True)
_FEATURES_PRINTED = 10


class CountsFit(BayesFit):
    """A fit with one rate for each feature in each class."""

    @property
    def _rates(self) -> Matrix:
        assert self._rule.counts is not None
        return self._rule.counts.rates

    def _by_feature(self, values: Matrix, columns: Any) -> pd.DataFrame:
        variables = self._blueprint.variables
        return NamedMatrix(
            values, variables.names if variables.labels is None else variables.labels, columns, copy=True
        )


class MultinomialBayesFit(CountsFit):
    """Each class's distribution over the words.

    Attributes
    ----------
    params : DataFrame of shape (features, classes)
    prior : Series
    levels : list of str
    laplace : float
    call : str
    """

    _title = "Multinomial Naive Bayes"

    @property
    def params(self) -> pd.DataFrame:
        """Each word's share of each class's words."""
        return self._by_feature(self._rates, self._classes.headings)

    def coef(self) -> pd.DataFrame:
        """The same as ``params``."""
        return self.params

    def __str__(self) -> str:
        names, left = (
            self._blueprint.variables.names[:_FEATURES_PRINTED],
            len(self._rates) - _FEATURES_PRINTED,
        )
        table = format_matrix(self._rates[: len(names)], names, self.levels, titles=["Features", "Classes"])
        more = f"\n\n# ... and {left} more feature{'s' if left > 1 else ''}\n\n{RULE}" if left > 0 else ""
        return self._format(f"{table}\n\n{RULE} {more}")


class BernoulliBayesFit(CountsFit):
    """Each class's probability that a feature is 1.

    Attributes
    ----------
    prob1 : DataFrame of shape (features, classes)
    prior : Series
    levels : list of str
    laplace : float
    call : str
    """

    _title = "Bernoulli Naive Bayes"

    @property
    def prob1(self) -> pd.DataFrame:
        """Each feature's probability of a 1 in each class."""
        return self._by_feature(self._rates, self._classes.headings)

    def coef(self) -> pd.DataFrame:
        """The probabilities of 0 and of 1, class by class."""
        both = np.stack([1 - self._rates, self._rates], axis=2).reshape(len(self._rates), -1)
        return self._by_feature(both, [f"{level}:{value}" for level in self.levels for value in "01"])

    def __str__(self) -> str:
        return self._format(
            f"Tables: \n{Tables(self._rule, self._classes, self._blueprint.variables)._abridged()}"
        )


def multinomial_naive_bayes(
    x: Any,
    y: Any = None,
    prior: Any = None,
    laplace: float = 0.5,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.pass",
) -> MultinomialBayesFit:
    """Fit the spam filter in which each class draws its words from a distribution of its own.

    Parameters
    ----------
    x : data frame, array or SciPy sparse matrix of shape (n, p), or str
        The counts, or a formula. A sparse matrix is never made dense, and a missing count is skipped.
    y : array-like of shape (n,)
        The classes, or the table of a formula.
    prior : array-like or dict by class, optional
        The class proportions by default.
    laplace : float
        What is added to each word's count in each class.
    data, subset, na_action
        As in `naiveBayes`.

    Returns
    -------
    MultinomialBayesFit

    Examples
    --------
    >>> words = {"free": [3, 2, 0, 0], "meeting": [0, 1, 2, 1]}
    >>> fit = multinomial_naive_bayes(words, ["spam", "spam", "ham", "ham"])
    >>> fit.predict({"free": [4], "meeting": [1]}).tolist()
    ['spam']
    """
    return _fit(multinomial_naive_bayes, MultinomialBayesFit, "multinomial", locals())


def bernoulli_naive_bayes(
    x: Any,
    y: Any = None,
    prior: Any = None,
    laplace: float = 0,
    *,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.pass",
) -> BernoulliBayesFit:
    """Fit the spam filter in which each word is present or absent independently.

    Parameters
    ----------
    x : data frame, array or SciPy sparse matrix of shape (n, p), or str
        Zeros and ones, or a formula. A sparse matrix is never made dense, and a missing value is skipped.
    y, prior, data, subset, na_action
        As in `multinomial_naive_bayes`.
    laplace : float
        What is added to the counts of zeros and of ones.

    Returns
    -------
    BernoulliBayesFit

    Examples
    --------
    >>> seen = {"free": [1, 1, 0, 0], "meeting": [0, 1, 1, 1]}
    >>> bernoulli_naive_bayes(seen, ["spam", "spam", "ham", "ham"], laplace=1).prob1
             ham spam
    free    0.25 0.75
    meeting 0.75 0.50
    """
    return _fit(bernoulli_naive_bayes, BernoulliBayesFit, "bernoulli", locals())


Fit = TypeVar("Fit", bound=CountsFit)


def _fit(
    function: Callable[..., Fit], kind: type[Fit], distribution: Distribution, arguments: dict[str, Any]
) -> Fit:
    laplace = check_number(arguments["laplace"], "laplace", 0, 1e300)
    rows = {name: arguments[name] for name in ("data", "subset", "na_action")}
    given, labels = read_bayes_data(arguments["x"], arguments["y"], _TAKES, **rows)
    variables = given.blueprint.variables
    if variables.factors:
        names = quoted(variables.names[j] for j in variables.factors)
        raise TypeError(
            f"{function.__name__}() takes numbers, but {names} are not: naive_bayes takes factors"
        )
    check_counts(given, None, distribution)
    counts = fit_counts(given.mixed.numbers, labels.codes, labels.n_classes, distribution, laplace)
    rule = NaiveBayes(read_prior(arguments["prior"], labels), variables.is_numeric, None, counts=counts)
    call = Call.of(function, arguments, given)
    return kind(
        call, given.blueprint, score_training_rows(rule, given, labels), labels.without_rows(), rule, laplace
    )
