"""The result of `hdda.compare`: its tables, its printout and its plots."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda.api.resampling import Plan
from hdda.evaluation.curves import calibration, mean_roc
from hdda.evaluation.intervals import Estimate
from hdda.evaluation.measures import METRICS, UNKNOWN, Assessment, TestRows
from hdda.evaluation.split import Predictions
from hdda.evaluation.study import Outcome
from hdda.inputs.arguments import match_arg
from hdda.inputs.labels import Classes
from hdda.metrics import error_rate, log_losses
from hdda.printing.printable import Printable
from hdda.printing.text import justify

HEADINGS = {"error": "error", "balanced_error": "balanced error", "auc": "AUC", "log_loss": "log loss"}
_AXIS_LABELS = {
    "error": "Error rate",
    "balanced_error": "Balanced error",
    "auc": "AUC",
    "log_loss": "Log loss",
}
MAX_CLASSES_PRINTED = 6


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Printable):
    """How several rules did on the same test rows.

    Attributes
    ----------
    table : DataFrame
        By rule: the ranked measure with its ``se``, ``lower`` and ``upper``, the mean number of ``features``
        used, ``seconds`` in all, and the rest of ``error``, ``balanced_error``, ``auc`` and ``log_loss``. A
        rule that failed has NaN, and so has a measure that needs scores which the rule does not give.
    differences : DataFrame
        By rule: its measure less the best rule's (``difference``), with ``se``, ``lower`` and ``upper``.
    best : str or None
        The rule that ranks first.
    baseline : float
        The error of always answering the largest class.
    by_class : DataFrame
        Rules by classes: the share of each class that is misclassified.
    predictions : DataFrame
        For each ``rule``, ``repeat`` and tested ``row``: its ``fold``, its ``truth``, the ``predicted``
        class, and ``score_`` and each class's name, which is its probability if the rule gives one.
    failures : dict
        The reason of each rule that failed.
    metric : str
        The measure that is ranked.
    seed : int
        Gives this comparison again.
    """

    metric: str
    data: str
    design: str
    seed: int
    _outcomes: Mapping[str, Outcome]
    _tests: TestRows
    _classes: Classes
    _unseen: tuple[str, ...]
    _folds: list[list[int]]  # the size of each fold of each repeat
    _row_labels: pd.Index

    @classmethod
    def of(
        cls, outcomes: Mapping[str, Outcome], plan: Plan, classes: Classes, metric: str, data: str, seed: int
    ) -> "Comparison":
        """Keep what the results need of a study, and none of its features."""
        return cls(
            metric,
            data,
            plan.description,
            seed,
            _outcomes=outcomes,
            _tests=plan.tests,
            _classes=classes,
            _unseen=plan.unseen,
            _folds=[[len(resample.test) for resample in repeat] for repeat in plan.repeats],
            _row_labels=plan.row_labels[plan.tested],
        )

    @property
    def failures(self) -> dict[str, str]:
        return {name: outcome.failure for name, outcome in self._outcomes.items() if outcome.failure}

    @property
    def best(self) -> str | None:
        return next(iter(self._ranked), None)

    @property
    def baseline(self) -> float:
        truth = self._tests.truth
        return float(error_rate(truth, np.full_like(truth, self._classes.counts.argmax())))

    @cached_property
    def table(self) -> pd.DataFrame:
        estimates = {name: each.estimate(self.metric) for name, each in self._assessments.items()}
        columns = self._columns(estimates, self.metric)
        columns["features"] = [outcome.features for outcome in self._outcomes.values()]
        columns["seconds"] = [outcome.seconds for outcome in self._outcomes.values()]
        for metric in METRICS:
            values = {name: each.value(metric) for name, each in self._assessments.items()}
            columns[metric] = [values.get(name, np.nan) for name in self._outcomes]
        return pd.DataFrame(columns, index=self._index)

    @cached_property
    def differences(self) -> pd.DataFrame:
        found = {}
        if self.best is not None:
            best = self._assessments[self.best]
            found = {name: self._assessments[name].difference(best, self.metric) for name in self._ranked[1:]}
            found[self.best] = Estimate(0.0, 0.0, 0.0, 0.0)
        return pd.DataFrame(self._columns(found, "difference"), index=self._index)

    @cached_property
    def by_class(self) -> pd.DataFrame:
        classes = self._headings
        errors = np.full((len(self._outcomes), len(classes)), np.nan)
        for row, name in zip(errors, self._outcomes, strict=True):
            if name in self._assessments:
                row[: len(self._tests.counts)] = self._assessments[name].class_errors
        return pd.DataFrame(errors, index=self._index, columns=classes)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        classes = (
            self._classes.classes.append(pd.Index(self._unseen)) if self._unseen else self._classes.classes
        )
        folds = [np.repeat(np.arange(1, len(sizes) + 1), sizes) for sizes in self._folds]
        tested = {
            "repeat": np.repeat(np.arange(1, len(folds) + 1), list(map(len, folds))),
            "fold": np.concatenate(folds),
            "row": self._row_labels.to_flat_index(),
            "truth": pd.Categorical.from_codes(self._tests.truth, classes),
        }
        names, parts = [f"score_{level}" for level in self._classes.levels], []
        for name, each in self._assessments.items():
            found = each.predictions
            scores = (
                np.full((len(found.values), len(names)), np.nan) if found.scores is None else found.scores
            )
            by_class = dict(zip(names, np.exp(scores.T) if found.are_posteriors else scores.T, strict=True))
            predicted = pd.Categorical.from_codes(found.values, classes)
            parts.append(pd.DataFrame({"rule": name, **tested, "predicted": predicted, **by_class}))
        if not parts:
            return pd.DataFrame(columns=["rule", *tested, "predicted", *names])
        return pd.concat(parts, ignore_index=True)

    def to_frame(self) -> pd.DataFrame:
        """`table`, `differences`, `failures` and `by_class` side by side."""
        differences = self.differences.add_prefix("difference_")
        joined = self.table.join(differences.rename(columns={"difference_difference": "difference"}))
        joined = joined.assign(failure=joined.index.map(self.failures))
        return joined.join(self.by_class.add_prefix("error_"))

    def plot(self, type: Any = "intervals", ax: Any = None) -> Any:
        """Draw the rules side by side, the best first.

        Parameters
        ----------
        type : {"intervals", "roc", "calibration"}
            The ranked measure with its interval; the ROC curves of the held-out scores; or how often the
            probabilities come true. Of two classes the rarer is the positive one. With more, the ROC curves
            are averaged over the classes, and the probability is that of the predicted class.
        ax : Axes, optional

        Returns
        -------
        Axes
        """
        if not isinstance(type, str) and ax is None:
            type, ax = "intervals", type
        kind = match_arg(type, ("intervals", "roc", "calibration"), "type")
        if not self._assessments:
            raise ValueError("every rule failed, so there is nothing to plot")
        if kind == "intervals":
            return self._plot_intervals(ax)
        return self._plot_roc(ax) if kind == "roc" else self._plot_calibration(ax)

    def __str__(self) -> str:
        lines = [self.data, f"{self.design}, seed {self.seed}"]
        if self._assessments:
            side = "below best" if self.metric == "auc" else "above best"
            header = [
                "rule",
                HEADINGS[self.metric],
                "95% interval",
                side,
                "95% interval",
                "features",
                "seconds",
            ]
            largest = self._classes.levels[self._classes.counts.argmax()]
            lines += ["", *aligned([header, *map(self._ranking_cells, self._order)]), "", *self._details()]
            lines += ["", f"Baseline: always answering '{largest}' has error {self.baseline:.3f}"]
        if self.failures:
            lines += ["", *(f"{name} failed: {reason}" for name, reason in self.failures.items())]
        return "\n".join(lines)

    @cached_property
    def _assessments(self) -> dict[str, Assessment]:
        return {
            name: Assessment(self._tests, Predictions.join(outcome.predictions))
            for name, outcome in self._outcomes.items()
            if not outcome.failure
        }

    @cached_property
    def _ranked(self) -> list[str]:
        """The rules that have the ranked measure. Those within rounding of each other keep their order."""
        values = {name: round(each.value(self.metric), 12) for name, each in self._assessments.items()}
        known = [name for name, value in values.items() if not np.isnan(value)]
        return sorted(known, key=values.__getitem__, reverse=self.metric == "auc")

    @property
    def _order(self) -> list[str]:
        return list(dict.fromkeys([*self._ranked, *self._assessments]))

    @property
    def _index(self) -> pd.Index:
        return pd.Index(list(self._outcomes), name="rule")

    @property
    def _headings(self) -> pd.Index:
        headings = self._classes.headings
        return headings.append(pd.Index(self._unseen)) if self._unseen else headings

    def _columns(self, estimates: Mapping[str, Estimate], first: str) -> dict[str, Any]:
        values = np.array([astuple(estimates.get(name, UNKNOWN)) for name in self._outcomes])
        return dict(zip((first, "se", "lower", "upper"), values.T, strict=True))

    def _ranking_cells(self, name: str) -> list[str]:
        own, gap = self.table.loc[name], self.differences.loc[name]
        behind = (-gap.difference, -gap.upper, -gap.lower) if self.metric == "auc" else gap.iloc[[0, 2, 3]]
        return [
            name,
            *_with_interval(own[self.metric], own.lower, own.upper),
            *(["", ""] if name == self.best else _with_interval(*behind)),
            f"{own.features:,.0f}",
            f"{own.seconds:.2f}",
        ]

    def _details(self) -> list[str]:
        """The other measures, and the errors of the classes, or of those that the best rule finds hardest."""
        errors = self.by_class.set_axis([*self._classes.levels, *self._unseen], axis=1).loc[self._order]
        if errors.shape[1] > MAX_CLASSES_PRINTED:
            errors = errors[errors.iloc[0].nlargest(MAX_CLASSES_PRINTED // 2).index]
        others = self.table.loc[self._order, [metric for metric in METRICS if metric != self.metric]]
        header = [
            "rule",
            *(HEADINGS[metric] for metric in others),
            *(f"error in {level}" for level in errors.columns),
        ]
        figures = np.hstack([others, errors])
        lines = aligned(
            [header, *([name, *map(_figure, row)] for name, row in zip(self._order, figures, strict=True))]
        )
        if errors.shape[1] < self.by_class.shape[1]:
            lines.append(f"(the hardest {errors.shape[1]} of {self.by_class.shape[1]} classes)")
        return lines

    def _plot_intervals(self, ax: Any) -> Any:
        from hdda.plots.comparison import plot_estimates

        ranked = self.table.loc[self._having(self.metric)]
        truth, counts = self._tests.truth, self._classes.counts
        shares = np.pad(counts / counts.sum(), (0, len(self._unseen)))
        baselines = {
            "error": self.baseline,
            "balanced_error": 1 - 1 / np.count_nonzero(self._tests.counts),
            "auc": 0.5,
            "log_loss": log_losses(truth, np.broadcast_to(shares, (len(truth), len(shares)))).mean(),
        }
        return plot_estimates(
            list(ranked.index),
            *ranked[[self.metric, "lower", "upper"]].to_numpy().T,
            label=f"{_AXIS_LABELS[self.metric]}, with its 95% interval",
            limits=(None, 1) if self.metric == "auc" else (0, None),
            title=self.design,
            baseline=baselines[self.metric],
            ax=ax,
        )

    def _plot_roc(self, ax: Any) -> Any:
        from hdda.plots.comparison import plot_against_diagonal

        curves = {
            f"{name} (AUC {self.table.loc[name, 'auc']:.3f})": mean_roc(*self._positive_last(name))
            for name in self._having("auc")
        }
        which = "averaged over the classes" if self._positive is None else f"for '{self._positive}'"
        labels = {"xlabel": "False positive rate", "ylabel": f"True positive rate, {which}"}
        return plot_against_diagonal(curves, title=self.design, ax=ax, **labels)

    def _plot_calibration(self, ax: Any) -> Any:
        from hdda.plots.comparison import plot_against_diagonal

        curves = {name: calibration(*self._positive_last(name)) for name in self._having("log_loss")}
        which = "the predicted class" if self._positive is None else f"'{self._positive}'"
        labels = {"xlabel": f"Probability given to {which}", "ylabel": "Share of rows in that class"}
        return plot_against_diagonal(curves, title=self.design, marker="o", ax=ax, **labels)

    def _having(self, metric: str) -> list[str]:
        names = [name for name in self._order if not np.isnan(self.table.loc[name, metric])]
        if not names:
            needs = "probabilities" if metric == "log_loss" else "scores, and test rows of two classes"
            raise ValueError(f"there is nothing to plot: it takes a rule that gives {needs}")
        return names

    @property
    def _positive(self) -> str | None:
        """The rarer of two classes, or the second if they are equally common."""
        counts = self._classes.counts
        return self._classes.levels[int(counts[1] <= counts[0])] if len(self._headings) == 2 else None

    def _positive_last(self, name: str) -> tuple[TestRows, Any]:
        tests, scores = self._tests, self._assessments[name].scores
        if scores is not None and self._positive == self._classes.levels[0]:
            return replace(tests, truth=1 - tests.truth), scores[:, ::-1]
        return tests, scores


def aligned(rows: list[list[str]]) -> list[str]:
    """Lines of a report's table: the first column flush left, the others flush right."""
    columns = (justify(cells, right=j > 0) for j, cells in enumerate(zip(*rows, strict=True)))
    return ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]


def _figure(value: float) -> str:
    return "-" if np.isnan(value) else f"{value:z.3f}"


def _with_interval(value: float, lower: float, upper: float) -> list[str]:
    return [_figure(value), "" if np.isnan(value) else f"{_figure(lower)} to {_figure(upper)}"]
