"""One of `compare`'s rules, trained on all the data."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda.classification.posterior import best_class, softmax
from hdda.evaluation.rules import FittedRule, NamedRule, parse_rule
from hdda.evaluation.sample import Split
from hdda.inputs.arguments import check_count, match_arg
from hdda.inputs.labels import Labels
from hdda.inputs.study import StudyEncoder, read_study


@dataclass(frozen=True, eq=False)
class RuleFit:
    """A trained rule."""

    rule: NamedRule
    _fitted: FittedRule
    _labels: Labels
    _encoder: StudyEncoder

    def predict(self, newdata: Any, type: str = "class") -> pd.Series | pd.DataFrame:
        """Each row's class or posteriors; missing for an incomplete row, unless the rule can use it."""
        type = match_arg(type, ("class", "posterior"), "type")
        if type == "posterior" and not self.rule.method.gives_posteriors:
            raise ValueError(f"the rule {self.rule.name} gives no posterior probabilities")
        rows, index = self._encoder.encode(newdata, "newdata")
        usable = np.flatnonzero(self.rule.takes_missing | ~np.isnan(rows.x.sum(axis=1)))
        scores = np.full((len(rows.x), self._labels.n_classes), np.nan)
        scores[usable] = self._fitted.scores(rows if len(usable) == len(scores) else rows.take(usable))
        if type == "class":
            return self._labels.decode(best_class(scores), index)
        return self._labels.columns_by_class(softmax(scores), index)


def fit_rule(name: str, x: Any, y: Any, seed: int = 0) -> RuleFit:
    """Train the rule that `compare` knows by ``name``; ``seed`` deals the folds of any tuning."""
    rule, read = parse_rule(name), read_study(x, y)
    if not rule.takes_missing:
        read.encoder.check_complete(read.rows, "x")
    split = Split(read.sample, np.empty(0, dtype=np.intp), (check_count(seed, "seed", 0),))
    return RuleFit(rule, rule.fit(split), read.labels, read.encoder)
