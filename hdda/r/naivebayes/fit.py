"""What the naivebayes package's three fits share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._core.scan import count_non_binary
from hdda._core.threads import thread_count
from hdda._typing import Matrix
from hdda.classification.bayes.floors import DEFAULT_FLOORS, Floors
from hdda.classification.bayes.rule import NaiveBayes
from hdda.frames.rows import RowLabels
from hdda.inputs.arguments import match_arg
from hdda.inputs.blueprint import Rows
from hdda.inputs.features import describe_columns, is_sparse
from hdda.inputs.labels import Labels
from hdda.inputs.model_data import ModelData
from hdda.model import Classifier, TrainingRows
from hdda.printing.layout import WIDTH, format_vector
from hdda.printing.numbers import format_number, round_decimals
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedVector
from hdda.r.bayes import read_floors
from hdda.r.naivebayes.tables import RULE


def score_training_rows(rule: NaiveBayes, given: ModelData, labels: Labels) -> TrainingRows:
    """The scores that ``predict`` gives by default."""
    return TrainingRows(
        RowLabels(given.index), labels, rule.scores_of_parts(given.mixed.numbers, given.mixed.codes)
    )


@dataclass(frozen=True, eq=False, repr=False)
class BayesSummary(Printable):
    """The printout of ``summary``."""

    _text: str

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True, eq=False, repr=False)
class BayesFit(Classifier[TrainingRows, NaiveBayes]):
    """The fields, predictions and printouts common to all three."""

    laplace: float
    _title = "Naive Bayes"

    @property
    def levels(self) -> list[str]:
        """The names of the classes."""
        return list(self._classes.levels)

    @property
    def prior(self) -> pd.Series:
        """The prior probabilities."""
        return NamedVector(self._rule.prior, self._classes.headings, copy=True)

    def predict(
        self,
        newdata: Any = None,
        type: str = "class",
        threshold: float | None = None,
        eps: float | None = None,
    ) -> pd.Series | pd.DataFrame:
        """Classify rows. A missing value, an absent column or an unseen level is skipped.

        Parameters
        ----------
        newdata : data frame or matrix, optional
            By default the training rows. Named columns are matched by name.
        type : {"class", "prob"}
            The most probable class, or each class's probability.
        threshold, eps : float, optional
            Ask for R's rules, as in `hdda.naiveBayes`'s ``predict``. By default densities are exact.

        Returns
        -------
        Series or DataFrame
        """
        kind = "posterior" if match_arg(type, ("class", "prob"), "type") == "prob" else "class"
        floors = read_floors(threshold, eps)
        if newdata is not None:
            rows = self._blueprint.encode(newdata)
            return self._answer(self._scores(rows, floors), rows.index, kind)
        if floors != DEFAULT_FLOORS:
            raise TypeError("threshold and eps need newdata: the fit keeps only its training rows' scores")
        return self._answer(self._kept.values.copy(), self._kept.rows.index, kind)

    def summary(self) -> BayesSummary:
        """The sizes, the kinds of distribution and the prior."""
        facts = {
            "Call": self.call,
            "Laplace": format_number(self.laplace),
            "Classes": self._classes.n_classes,
            "Samples": self._classes.counts.sum(),
            "Features": self._rule.n_features,
        }
        priors = zip(self.levels, round_decimals(self._rule.prior, 4).tolist(), strict=True)
        lists: dict[str, dict[str, Any]] = {
            "Conditional distributions": self._distribution_counts(),
            "Prior probabilities": {level: format_number(prior) for level, prior in priors},
        }
        lines = [f"\n{self._banner()} \n ", *(f"- {name}: {value} " for name, value in facts.items())]
        for title, items in lists.items():
            lines += (
                [f"- {title}: ", *(f"    - {name}: {value}" for name, value in items.items())]
                if items
                else []
            )
        return BayesSummary("\n".join([*lines, f"\n{RULE} "]))

    def _scores(self, rows: Rows, floors: Floors = DEFAULT_FLOORS) -> Matrix:
        if self._rule.counts is not None:
            check_counts(rows, self._rule.is_count, self._rule.counts.distribution)
        return self._rule.scores_of_parts(rows.mixed.numbers, rows.mixed.codes, floors)

    def _distribution_counts(self) -> dict[str, int]:
        return {}

    def _banner(self) -> str:
        return f"{f' {self._title} ':=^{WIDTH}}"

    def _format(self, estimates: str) -> str:
        sections = [
            f"\n{self._banner()}\n\nCall:\n{self.call}",
            f"Laplace smoothing: {format_number(self.laplace)}",
            f"A priori probabilities: \n\n{format_vector(self._rule.prior, self.levels)}",
            estimates,
        ]
        return f"\n\n{RULE} \n \n".join(sections)


def check_counts(rows: Rows, is_count: Any, distribution: str) -> None:
    """Refuse a negative count, and for Bernoulli features anything but 0 and 1, naming the columns."""
    numbers: Any = rows.mixed.numbers
    values = numbers.data if is_sparse(numbers) else numbers
    if not values.size:
        return
    tallies = np.empty((thread_count(values.size / 4), 2), dtype=np.intp)
    count_non_binary(np.require(values.ravel(order="K"), requirements=["C", "A"]), tallies)
    is_bernoulli, (negative, other) = distribution == "bernoulli", tallies.sum(axis=0)
    if not negative and not (is_bernoulli and other):
        return
    wrong = (values < 0) | ((values > 0) & (values != 1)) if is_bernoulli else values < 0
    if is_sparse(numbers):
        columns = np.unique(numbers.tocoo().col[wrong])
    else:
        columns = np.flatnonzero(wrong.any(axis=0) if is_count is None else wrong.any(axis=0) & is_count)
    if len(columns):
        variables = rows.blueprint.variables
        where = describe_columns(np.flatnonzero(variables.is_numeric)[columns], variables.labels)
        fault = "values other than 0 and 1" if is_bernoulli else "negative counts"
        raise ValueError(f"{rows.name} has {fault} in {where}")
