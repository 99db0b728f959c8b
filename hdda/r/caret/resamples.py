"""caret's ``resamples``: several results of `train`, resample by resample."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from hdda._typing import Array, Matrix, Vector
from hdda.conditions import quoted, warn
from hdda.inputs.arguments import check_number, match_arg
from hdda.printing.layout import format_matrix
from hdda.printing.numbers import format_numbers, format_pvalues
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedMatrix, PrintedFrame
from hdda.r.base.summary import STATISTICS, six_numbers
from hdda.r.caret.splits import numbered_names
from hdda.r.caret.train_fit import TrainFit, check_resampled
from hdda.r.stats.p_adjust import p_adjust

_STATISTICS = (*STATISTICS, "NA's")


@dataclass(frozen=True, eq=False, repr=False)
class Resamples(Printable):
    """The result of `resamples`.

    Attributes
    ----------
    values : DataFrame
        A row for each resample, and a column ``model~metric`` for each pair.
    models, metrics, methods : list of str
    """

    models: list[str]
    metrics: list[str]
    methods: list[str]
    _names: list[str]
    _values: Array  # (resamples, models, metrics)
    _are_paired: bool

    @cached_property
    def values(self) -> pd.DataFrame:
        labels = [f"{model}~{metric}" for model in self.models for metric in self.metrics]
        columns = self._values.reshape(len(self._names), -1).T
        return PrintedFrame({"Resample": self._names} | dict(zip(labels, columns, strict=True)))

    def _by_metric(self, metric: Any) -> dict[str, Matrix]:
        chosen = (
            self.metrics
            if metric is None
            else [match_arg(m, self.metrics, "metric") for m in np.ravel(metric)]
        )
        return {name: self._values[..., self.metrics.index(name)] for name in chosen}

    def summary(self, metric: Any = None) -> "ResamplesSummary":
        """Each model's quartiles and mean, for one ``metric`` or several; by default all."""
        statistics = {
            name: NamedMatrix([_describe(column) for column in table.T], self.models, _STATISTICS)
            for name, table in self._by_metric(metric).items()
        }
        return ResamplesSummary(statistics, self.values, self.models, list(statistics))

    def diff(self, metric: Any = None, adjustment: str = "bonferroni") -> "Differences":
        """Each pair of models' differences, whose ``summary`` has paired t tests (Hothorn and others 2005).

        Resamples share rows, so the tests judge the models on these data only, and overstate the evidence
        about new data; `hdda.compare` corrects for that. ``adjustment`` is a method of `p_adjust`.
        """
        if not self._are_paired:
            warn("the models were given different resamples: call set_seed with one seed before each train")
        p_adjust([1.0], adjustment)
        first, second = np.transpose(list(itertools.combinations(range(len(self.models)), 2)))
        labels = [f"{self.models[i]}.diff.{self.models[j]}" for i, j in zip(first, second, strict=True)]
        tables = self._by_metric(metric).items()
        differences = {
            name: NamedMatrix(each[:, first] - each[:, second], columns=labels) for name, each in tables
        }
        return Differences(differences, self.models, adjustment)

    def plot(self, kind: str = "box", metric: Any = None, conf_level: float = 0.95, *, ax: Any = None) -> Any:
        """Draw R's ``bwplot``; or for ``kind="dot"`` its ``dotplot``, the means with t intervals."""
        from hdda.plots.performance import plot_resamples

        tables, margins = self._by_metric(metric), None
        if match_arg(kind, ("box", "dot"), "kind") == "dot":
            tail = (1 + check_number(conf_level, "conf_level", 0, 1, strict=True)) / 2
            moments = {name: _mean_errors(table) for name, table in tables.items()}
            margins = {name: errors * special.stdtrit(df, tail) for name, (_, errors, df) in moments.items()}
        axes = plot_resamples(tables, self.models, margins, ax)
        return axes[0] if len(axes) == 1 else axes

    def __str__(self) -> str:
        return (
            f"\nCall:\nresamples(x = x)\n\nModels: {', '.join(self.models)} \n"
            f"Number of resamples: {len(self._names)} \nPerformance metrics: {', '.join(self.metrics)} "
        )


@dataclass(frozen=True, eq=False, repr=False)
class ResamplesSummary(Printable):
    """By metric, the ``statistics`` of each model."""

    statistics: dict[str, NamedMatrix]
    values: pd.DataFrame
    models: list[str]
    metrics: list[str]

    def __str__(self) -> str:
        tables = "".join(f"\n{name} \n{table}\n" for name, table in self.statistics.items())
        return (
            f"\nCall:\nsummary(object = object)\n\nModels: {', '.join(self.models)} \n"
            f"Number of resamples: {len(self.values)} \n{tables}"
        )


@dataclass(frozen=True, eq=False, repr=False)
class Differences(Printable):
    """By metric, ``difs`` has a row for each resample and a column for each pair of ``models``."""

    difs: dict[str, NamedMatrix]
    models: list[str]
    adjustment: str

    def summary(self) -> "DifferencesSummary":
        """The mean differences and their adjusted p-values."""
        tables, above = {}, np.triu_indices(len(self.models), 1)
        for name, differences in self.difs.items():
            means, errors, df = _mean_errors(differences.to_numpy())
            with np.errstate(invalid="ignore", divide="ignore"):
                p_values = 2 * special.stdtr(df, -np.abs(means / errors))
            table = np.full((len(self.models),) * 2, np.nan)
            table[above], table.T[above] = means, p_adjust(p_values, self.adjustment)
            tables[name] = NamedMatrix(table, self.models, self.models)
        return DifferencesSummary(tables, self.adjustment)

    def __str__(self) -> str:
        count = len(self.models) * (len(self.models) - 1) // 2
        return (
            f"\nCall:\ndiff(x = x)\n\nModels: {', '.join(self.models)} \nMetrics: {', '.join(self.difs)} \n"
            f"Number of differences: {count} \np-value adjustment: {self.adjustment} "
        )


@dataclass(frozen=True, eq=False, repr=False)
class DifferencesSummary(Printable):
    """By metric, a ``table`` with the mean differences above its diagonal and their p-values below."""

    table: dict[str, NamedMatrix]
    adjustment: str

    def __str__(self) -> str:
        lines = ["", "Call:", "summary(object = object)", "", f"p-value adjustment: {self.adjustment} "]
        lines += [
            "Upper diagonal: estimates of the difference",
            "Lower diagonal: p-value for H0: difference = 0",
            "",
        ]
        for name, table in self.table.items():
            values, above = table.to_numpy(), np.triu_indices(len(table), 1)
            cells = np.full(values.shape, "", dtype=object)
            cells[above], cells.T[above] = (
                format_numbers(values[above], 4),
                format_pvalues(values.T[above], 4),
            )
            lines += [f"{name} ", format_matrix(cells, table.index, table.columns, right=False), ""]
        return "\n".join(lines)


def resamples(x: Any, modelNames: Any = None) -> Resamples:
    """Gather the resampled measures of several models, to summarise, draw or test them.

    Parameters
    ----------
    x : dict or list of results of `train`
        Call ``set_seed`` with one seed before each, so that they share their resamples.
    modelNames : list of str, optional
        By default the dict's keys.

    Returns
    -------
    Resamples
        With ``summary``, ``plot`` and ``diff``.

    Examples
    --------
    >>> from hdda import set_seed, train, trainControl
    >>> rows = {"dose": [1, 2, 3, 4, 5, 6, 7, 8], "y": [2, 1, 4, 3, 7, 5, 9, 8]}
    >>> def fit(formula):
    ...     set_seed(1)
    ...     return train(formula, rows, "lm", trControl=trainControl("cv", 2))
    >>> resamples({"line": fit("y ~ dose"), "curve": fit("y ~ log(dose)")}).values.columns[:3].tolist()
    ['Resample', 'line~MAE', 'line~RMSE']
    """
    if not isinstance(x, Mapping | list | tuple) or len(x) < 2:
        raise ValueError("x must be a dict or list of at least two results of train")
    usual = list(x) if isinstance(x, Mapping) else numbered_names("Model", len(x))
    models = [str(name) for name in (usual if modelNames is None else modelNames)]
    if len(set(models)) != len(x) or len(models) != len(x):
        raise ValueError(f"modelNames must be {len(x)} different names")
    given = zip(x.values() if isinstance(x, Mapping) else x, models, strict=True)
    fits = [check_resampled(fit, f"the model '{name}'") for fit, name in given]
    if pooled := [name for name, fit in zip(models, fits, strict=True) if fit._performance.values is None]:
        raise ValueError(f"{quoted(pooled)} used LOOCV, which has no measure for each resample")
    names = sorted(fits[0]._performance.resample_names)
    if any(sorted(fit._performance.resample_names) != names for fit in fits):
        schemes = (f"{name}: {fit._outline.resampling}" for name, fit in zip(models, fits, strict=True))
        raise ValueError(f"the models must have the same resamples, but they have {'; '.join(schemes)}")
    shared = sorted(set.intersection(*(set(fit.perfNames) for fit in fits)), key=str.lower)
    if not shared:
        raise ValueError("the models have no measure in common")
    if lacking := sorted({name for fit in fits for name in fit.perfNames} - set(shared)):
        warn(f"Some performance measures were not computed for each model: {', '.join(lacking)}")
    values = np.stack([_chosen_values(fit, shared) for fit in fits], axis=1)
    return Resamples(models, shared, [fit.method for fit in fits], names, values, _share_rows(fits))


def _chosen_values(fit: TrainFit, metrics: list[str]) -> Matrix:
    performance = fit._performance
    assert performance.values is not None
    columns = [performance.names.index(name) for name in metrics]
    values: Matrix = performance.values[np.argsort(performance.resample_names), fit._best][:, columns]
    return values


def _share_rows(fits: list[TrainFit]) -> bool:
    """Whether the fits that still have their rows were tested on the same ones."""
    kept = [fit._training.resamples for fit in fits if fit._training is not None]
    return all(np.array_equal(each[name].test, kept[0][name].test) for each in kept[1:] for name in each)


def _describe(values: Vector) -> list[float]:
    known = values[~np.isnan(values)]
    return [*six_numbers(np.sort(known)), len(values) - len(known)]


def _mean_errors(table: Matrix) -> tuple[Vector, Vector, Vector]:
    """Each column's mean, its standard error and its degrees of freedom, without the missing values."""
    frame = pd.DataFrame(table)
    return frame.mean().to_numpy(), frame.sem().to_numpy(), frame.count().to_numpy() - 1.0
