"""One of `compare`'s rules, trained on all the data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix
from hdda.api.study_data import check_complete, encode, predictors, read_for_rules, study_data
from hdda.classification.linear import LinearRule
from hdda.evaluation.rules import FittedMethod, parse_rule
from hdda.evaluation.split import Split
from hdda.inputs.arguments import check_count, match_arg
from hdda.inputs.blueprint import Rows
from hdda.model import NOT_KEPT, Call, Classifier
from hdda.printing.tables import NamedMatrix


@dataclass(frozen=True, eq=False, repr=False)
class RuleFit(Classifier[None, FittedMethod]):
    """A trained rule, and the name that `compare` knows it by.

    The command notes the names of its file's identifiers, to copy those columns to its predictions.
    """

    rule: str
    _identifiers: tuple[str, ...] = ()

    def predict(self, newdata: Any, type: str = "class") -> pd.Series | pd.DataFrame:
        """Each row's class or posteriors; missing for an incomplete row, unless the rule can use it."""
        type = match_arg(type, ("class", "posterior"), "type")
        if type == "posterior" and not self._gives_posteriors:
            raise ValueError(f"the rule {self.rule} gives no posterior probabilities")
        rows = encode(self._blueprint, newdata, "newdata")
        return self._answer(self._scores(rows), rows.index, type)

    def coef(self) -> pd.DataFrame:
        """Each class's linear score: the intercept, then a row for each feature that it reads.

        Where the automatic rule chose a transform, they are the coefficients of the transformed features.
        """
        method, scorer = self._rule, self._rule.scorer
        rule = getattr(scorer, "rule", scorer)
        if not isinstance(rule, LinearRule):
            raise TypeError(f"the rule {self.rule} has no linear coefficients")
        read = np.arange(rule.n_features) if rule.features is None else rule.features
        names = np.array(self._blueprint.names_or("V"))[
            read if method.columns is None else method.columns[read]
        ]
        intercepts = rule.intercepts_at_zero + (0 if method.shifts is None else method.shifts)
        values = np.vstack([intercepts, rule.weights.T])
        return NamedMatrix(values, ["(Intercept)", *names.tolist()], self._classes.headings)

    @property
    def _gives_posteriors(self) -> bool:
        return self._rule.gives_posteriors

    def _scores(self, rows: Rows) -> Matrix:
        features = predictors(rows)
        usable = np.flatnonzero(parse_rule(self.rule).takes_missing | ~np.isnan(features.x.sum(axis=1)))
        scores = np.full((len(rows), self._classes.n_classes), np.nan)
        scores[usable] = self._rule.scores(features if len(usable) == len(rows) else features.take(usable))
        return scores

    def __str__(self) -> str:
        classes, n = self._classes, self._classes.counts.sum()
        return (
            f"The rule {self.rule} for {classes.n_classes} classes ({', '.join(classes.levels)}), from {n:,} "
            f"samples\nFeatures used: {self._rule.n_features:,}"
        )


def fit_rule(
    x: Any,
    y: Any = None,
    rule: str = "auto",
    seed: int = 0,
    *,
    groups: Any = None,
    prior: Any = None,
    data: Any = None,
) -> RuleFit:
    """Train one of `compare`'s rules, with `compare`'s arguments. ``seed`` deals the folds of any tuning."""
    arguments = dict(locals())
    named, read = parse_rule(rule), read_for_rules(x, y, data, groups)
    if not named.takes_missing:
        check_complete(read)
    rows = study_data(read, prior=prior)
    fitted = named.fit(Split.whole(rows, check_count(seed, "seed", 0)))
    if not isinstance(groups, str | bool | None):
        arguments["groups"] = NOT_KEPT  # they may be patients' names, which a saved model must not hold
    call = Call.of(fit_rule, arguments, read)
    return RuleFit(call, read.blueprint, None, read.labels.without_rows(), fitted, rule)
