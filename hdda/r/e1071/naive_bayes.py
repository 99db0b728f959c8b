"""e1071's ``naiveBayes``."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix
from hdda.classification.bayes.categorical import CategoricalFeatures
from hdda.classification.bayes.floors import DEFAULT_FLOORS, Floors
from hdda.classification.bayes.normal import VARIANCES
from hdda.classification.bayes.rule import NaiveBayes, fit_mixed_bayes
from hdda.classification.moments import class_moments
from hdda.inputs.arguments import check_number, match_arg
from hdda.inputs.blueprint import Rows
from hdda.inputs.model_data import is_formula
from hdda.model import Call, Classifier
from hdda.printing.layout import format_matrix, format_table
from hdda.r.base.table import ManyWayTable, make_table
from hdda.r.bayes import FeatureTables, check_estimable, read_bayes_data, read_floors


@dataclass(frozen=True, eq=False, repr=False)
class ConditionalTables(FeatureTables):
    """Each feature's table by name, with a row for each class."""

    _title: str

    def __str__(self) -> str:
        return "\n\n".join(self._text(j, name) for j, name in enumerate(self._variables.names))

    def _values(self, feature: int) -> tuple[Matrix, tuple[str, ...] | None]:
        part, j = self._parts[feature]
        if isinstance(part, CategoricalFeatures):
            return part.table(j), self._variables.factors[feature].levels
        return np.array([part.means[:, j], part.deviations[:, j]]).T, None

    def _table(self, feature: int) -> pd.DataFrame:
        (values, levels), name = self._values(feature), self._variables.names[feature]
        if levels is not None:
            return make_table(values.copy(), [self._classes.levels, levels], [self._title, name])
        rows = pd.Index(self._classes.levels, name=self._title)
        return pd.DataFrame(values, rows, pd.Index(["mean", "sd"], name=name))

    def _text(self, feature: int, name: str) -> str:
        values, levels = self._values(feature)
        if levels is None:
            return format_matrix(values, self._classes.levels, titles=[self._title, name])
        return format_table(values, [self._classes.levels, levels], [self._title, name])


@dataclass(frozen=True, repr=False, eq=False)
class NaiveBayesFit(Classifier[None, NaiveBayes]):
    """A naive Bayes classifier.

    Attributes
    ----------
    apriori : Series
        The number of rows in each class.
    tables : mapping of DataFrame
        By feature: each level's probability in each class, or each class's mean and standard deviation.
    levels : list of str
    isnumeric : Series
    call : str
    """

    _title: str

    @cached_property
    def apriori(self) -> pd.Series:
        """The number of rows in each class."""
        return make_table(self._classes.counts.copy(), [self.levels], [self._title])

    @cached_property
    def tables(self) -> ConditionalTables:
        """Each feature's distribution within each class."""
        return ConditionalTables(self._rule, self._classes, self._blueprint.variables, self._title)

    @property
    def levels(self) -> list[str]:
        """The names of the classes."""
        return list(self._classes.levels)

    @cached_property
    def isnumeric(self) -> pd.Series:
        """Whether each feature is taken as normal."""
        return pd.Series(self._rule.is_numeric, self._blueprint.variables.names, copy=True)

    def predict(
        self, newdata: Any, type: str = "class", threshold: float | None = None, eps: float | None = None
    ) -> pd.Series | pd.DataFrame:
        """Classify new rows. A missing value, an absent column or an unseen level is skipped.

        Parameters
        ----------
        newdata : data frame or array
            Named columns are matched by name.
        type : {"class", "raw"}
            The most probable class, or each class's probability.
        threshold : float, optional
            What stands in for a probability or a standard deviation of zero. By default a class with no
            spread takes the pooled standard deviation, and an empty cell R's 0.001, or less if that would
            outweigh another class's observed frequency.
        eps : float, optional
            Ask for e1071's rule, in which every probability, density or standard deviation up to ``eps``
            becomes ``threshold`` or 0.001. With ``eps=0`` that is a density that underflows, so a far class
            can win. By default densities are exact.

        Returns
        -------
        Series or DataFrame
        """
        raw = match_arg(type, ("class", "raw"), "type") == "raw"
        floors, rows = read_floors(threshold, eps), self._blueprint.encode(newdata)
        return self._answer(self._scores(rows, floors), rows.index, "posterior" if raw else "class")

    def _scores(self, rows: Rows, floors: Floors = DEFAULT_FLOORS) -> Matrix:
        return self._rule.scores_of_parts(rows.mixed.numbers, rows.mixed.codes, floors)

    def __str__(self) -> str:
        return (
            f"\nNaive Bayes Classifier for Discrete Predictors\n\nCall:\n{self.call}\n\n"
            f"A-priori probabilities:\n{format_table(self._rule.prior, [self.levels], [self._title])}\n\n"
            f"Conditional probabilities:\n{self.tables}\n"
        )


def naiveBayes(
    x: Any = None,
    y: Any = None,
    laplace: float = 0,
    *,
    formula: str | None = None,
    data: Any = None,
    subset: Any = None,
    na_action: str = "na.pass",
    variance: str = "sample",
) -> NaiveBayesFit:
    """Fit a naive Bayes classifier, as e1071's ``naiveBayes`` does.

    Numeric features are normal within each class; factors, text and logical features get a table of
    frequencies. A missing value is left out of its own feature only.

    Parameters
    ----------
    x : data frame or array of shape (n, p), or str
        The features, or a formula without interactions.
    y : array-like of shape (n,)
        The classes, or the table of a formula.
    laplace : float
        What is added to each count in the tables.
    formula : str, optional
        Another name for ``x``.
    data : data frame or table of counts, optional
        The table of a formula.
    subset : str or logical array, optional
        The rows to use.
    na_action : {"na.pass", "na.omit", "na.fail"}
        With a formula, what to do about incomplete rows.
    variance : {"sample", "mle", "pooled"}
        Each class's own variance with divisor ``n_k - 1`` or ``n_k``, or one for all classes.

    Returns
    -------
    NaiveBayesFit

    Examples
    --------
    >>> mail = {"spam": ["no", "no", "yes", "yes"], "link": [False, True, True, True], "size": [9, 7, 1, 3]}
    >>> fit = naiveBayes("spam ~ .", data=mail, laplace=1)
    >>> fit.tables["link"]
         link
    Y     FALSE TRUE
      no   0.50 0.50
      yes  0.25 0.75
    >>> fit.predict({"link": [True], "size": [2]}).tolist()
    ['yes']
    """
    laplace = check_number(laplace, "laplace", 0, 1e300)
    variance = match_arg(variance, VARIANCES, "variance")
    first: Any = formula if x is None else x
    title = "Y" if is_formula(first) else "y"
    if is_formula(first) and (isinstance(y, ManyWayTable) or isinstance(data, ManyWayTable)):
        y, data, title = _cases(y), _cases(data), first.partition("~")[0].strip()
    given, labels = read_bayes_data(x, y, formula=formula, data=data, subset=subset, na_action=na_action)
    blueprint, moments = given.blueprint, class_moments(given.mixed.numbers, labels.codes, labels.n_classes)
    rule = fit_mixed_bayes(given.mixed, labels.codes, labels.n_classes, laplace, variance, moments=moments)
    least, advice = 1 if variance == "pooled" else 2, ', or one with variance="pooled"'
    check_estimable(rule, moments, least, labels, blueprint.variables, advice)
    return NaiveBayesFit(
        Call.of(naiveBayes, locals(), given), blueprint, None, labels.without_rows(), rule, title
    )


def _cases(data: Any) -> Any:
    """A table of counts as a frame with a row for each case; anything else as it is."""
    if not isinstance(data, ManyWayTable):
        return data
    cells = data.to_frame()
    counts = cells.pop("Freq").to_numpy()
    if not (np.isfinite(counts) & (counts >= 0) & (counts == np.round(counts))).all():
        raise ValueError("a table given as data must hold counts")
    kinds = {name: pd.CategoricalDtype(axis.dropna()) for name, axis in zip(cells, data.axes, strict=True)}
    return cells.astype(kinds).take(np.repeat(np.arange(len(cells)), counts.astype(np.intp)))
