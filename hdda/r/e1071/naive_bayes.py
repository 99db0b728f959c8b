"""e1071's ``naiveBayes``."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask, Matrix
from hdda.classification.moments import ClassMoments, class_moments
from hdda.classification.naive_bayes import FLOOR, VARIANCES, NaiveBayes, fit_categorical, fit_normal
from hdda.conditions import quoted, warn
from hdda.inputs.arguments import check_number, match_arg
from hdda.inputs.blueprint import Rows, compound_terms
from hdda.inputs.labels import Classes, Labels, read_labels
from hdda.inputs.model_data import Takes, is_formula, model_data
from hdda.inputs.variables import Variables
from hdda.model import Call, Classifier
from hdda.printing.layout import format_matrix, format_table
from hdda.printing.printable import Printable
from hdda.r.base.table import ManyWayTable, make_table

# A threshold of 0 stands for this, whose logarithm and reciprocal are finite.
_LEAST_THRESHOLD = 1e-300
_TAKES = Takes(factors=True, missing=True, unused_levels=True)


@dataclass(frozen=True, eq=False)
class ConditionalTables(Printable, Mapping[str, pd.DataFrame]):
    """Each feature's table by name, with a row for each class; each is made when it is asked for."""

    _rule: NaiveBayes
    _classes: Classes
    _variables: Variables
    _title: str

    __repr__ = Printable.__repr__

    def __getitem__(self, name: Any) -> pd.DataFrame:
        values, levels = self._table(self._positions[str(name)])
        if levels is not None:
            return make_table(values.copy(), [self._classes.levels, levels], [self._title, str(name)])
        rows = pd.Index(self._classes.levels, name=self._title)
        return pd.DataFrame(values, rows, pd.Index(["mean", "sd"], name=name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._positions)

    def __len__(self) -> int:
        return len(self._positions)

    def __str__(self) -> str:
        return "\n\n".join(self._text(j, name) for j, name in enumerate(self._variables.names))

    @cached_property
    def _positions(self) -> dict[str, int]:
        positions: dict[str, int] = {}
        for j, name in enumerate(self._variables.names):
            positions.setdefault(name, j)
        return positions

    @cached_property
    def _places(self) -> list[int]:
        """Each feature's position among those of its kind."""
        normal = self._rule.is_normal
        return (np.where(normal, normal.cumsum(), (~normal).cumsum()) - 1).tolist()

    def _table(self, feature: int) -> tuple[Matrix, tuple[str, ...] | None]:
        place, normal, categorical = self._places[feature], self._rule.normal, self._rule.categorical
        if categorical is None or self._rule.is_normal[feature]:
            return np.array([normal.means[:, place], normal.deviations[:, place]]).T, None
        return categorical.table(place), self._variables.factors[feature].levels

    def _text(self, feature: int, name: str) -> str:
        values, levels = self._table(feature)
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
        return pd.Series(self._rule.is_normal, self._blueprint.variables.names, copy=True)

    def predict(
        self, newdata: Any, type: str = "class", threshold: float = FLOOR, eps: float | None = None
    ) -> pd.Series | pd.DataFrame:
        """Classify new rows. A missing value, an absent column or an unseen level is skipped.

        Parameters
        ----------
        newdata : data frame or array
            Named columns are matched by name.
        type : {"class", "raw"}
            The most probable class, or each class's probability.
        threshold : float
            What stands in for a probability or a standard deviation of zero.
        eps : float, optional
            Ask for e1071's rule, in which every probability, density or standard deviation up to ``eps``
            becomes ``threshold``. With ``eps=0`` that is a density that underflows, so a far class can win.
            By default densities are exact.

        Returns
        -------
        Series or DataFrame
        """
        raw = match_arg(type, ("class", "raw"), "type") == "raw"
        floor = max(check_number(threshold, "threshold", 0, 1), _LEAST_THRESHOLD)
        cutoff = None if eps is None else check_number(eps, "eps", 0)
        rows = self._blueprint.encode(newdata)
        return self._answer(self._scores(rows, floor, cutoff), rows.index, "posterior" if raw else "class")

    def _scores(self, rows: Rows, floor: float = FLOOR, cutoff: float | None = None) -> Matrix:
        return self._rule.scores_of_parts(rows.mixed.numbers, rows.mixed.codes, floor, cutoff)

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
    if not is_formula(first) and na_action != "na.pass":
        raise TypeError("na_action goes with a formula, but x is not one")
    if is_formula(first) and (isinstance(y, ManyWayTable) or isinstance(data, ManyWayTable)):
        y, data, title = _cases(y), _cases(data), first.partition("~")[0].strip()
    given = model_data(x, y, formula=formula, data=data, subset=subset, na_action=na_action, takes=_TAKES)
    blueprint = given.blueprint
    if blueprint.encoding is not None and (compound := compound_terms(blueprint.encoding)):
        raise ValueError(f"naive Bayes cannot handle interaction terms or a matrix: {quoted(compound)}")
    mixed, labels = given.mixed, read_labels(given.as_factor(), given.response_name, allow_missing=True)
    moments = class_moments(mixed.numbers, labels.codes, labels.n_classes)
    categorical = fit_categorical(mixed.codes, mixed.n_levels, labels.codes, labels.n_classes, laplace)
    rule = NaiveBayes(moments.proportions, mixed.is_numeric, fit_normal(moments, variance), categorical)
    _check_estimable(rule, moments, variance, labels, blueprint.variables.names)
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


def _check_estimable(
    rule: NaiveBayes, moments: ClassMoments, variance: str, labels: Labels, features: list[str]
) -> None:
    """Name the first class that has too few values of a feature. One that no class has is just skipped."""

    def lacking(too_few: Mask, kind: Mask) -> str:
        k = too_few.any(axis=1).argmax()
        names = quoted(features[j] for j in np.flatnonzero(kind)[too_few[k]])
        return f"class '{labels.levels[k]}' has too few values of {names}"

    too_few = (moments.counts < (1 if variance == "pooled" else 2)) & moments.counts.any(axis=0)
    if too_few.any():
        raise ValueError(f'{lacking(too_few, rule.is_normal)}: it needs two, or one with variance="pooled"')
    if rule.categorical is not None and not rule.categorical.laplace:
        observed = rule.categorical.observed.T
        unobserved = (observed == 0) & observed.any(axis=0)
        if unobserved.any():
            warn(f"{lacking(unobserved, ~rule.is_normal)}: a class with none gets the overall frequencies")
