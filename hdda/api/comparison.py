"""The result of `hdda.compare`: its tables, its printout and its plot."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask
from hdda.evaluation.intervals import paired_difference, wilson_interval
from hdda.evaluation.study import Outcome
from hdda.printing.printable import Printable


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Printable):
    """The errors of several rules on the same test rows.

    Attributes
    ----------
    table : DataFrame
        By rule: ``error``, ``se``, ``lower``, ``upper``, the mean number of ``features`` used, and
        ``seconds`` in all. A rule that failed has NaN.
    differences : DataFrame
        By rule: its error less the best rule's (``difference``), with ``se``, ``lower`` and ``upper``.
    best : str or None
        The rule of least error.
    failures : dict
        The reason of each rule that failed.
    seed : int
        Gives this comparison again.
    """

    outcomes: Mapping[str, Outcome]
    wrong: Mapping[str, Mask]
    sizes: Mapping[str, float]  # the number of independent rows that each error is worth
    data: str
    design: str
    seed: int

    @property
    def failures(self) -> dict[str, str]:
        return {name: outcome.failure for name, outcome in self.outcomes.items() if outcome.failure}

    @cached_property
    def best(self) -> str | None:
        return min(self.sizes, key=lambda name: self.wrong[name].sum(), default=None)

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = {
            name: astuple(wilson_interval(float(self.wrong[name].mean()), size))
            for name, size in self.sizes.items()
        }
        return self._by_rule(rows, "error").assign(
            features=[outcome.features for outcome in self.outcomes.values()],
            seconds=[outcome.seconds for outcome in self.outcomes.values()],
        )

    @cached_property
    def differences(self) -> pd.DataFrame:
        rows: dict[str, tuple[float, ...]] = {}
        if self.best is not None:
            for name, size in self.sizes.items():
                found = paired_difference(self.wrong[name], self.wrong[self.best], size)
                rows[name] = (0.0,) * 4 if name == self.best else astuple(found)
        return self._by_rule(rows, "difference")

    def to_frame(self) -> pd.DataFrame:
        """`table`, `differences` and `failures` side by side."""
        differences = self.differences.add_prefix("difference_")
        joined = self.table.join(differences.rename(columns={"difference_difference": "difference"}))
        return joined.assign(failure=joined.index.map(self.failures))

    def plot(self, ax: Any = None) -> Any:
        """Draw each rule's error and interval, the best at the top. Returns the matplotlib axes."""
        from hdda.plots.comparison import plot_errors

        if self.best is None:
            raise ValueError("every rule failed, so there is nothing to plot")
        ranked = self._ranked()
        errors, lower, upper = ranked[["error", "lower", "upper"]].to_numpy().T
        return plot_errors(list(ranked.index), errors, lower, upper, title=self.design, ax=ax)

    def __str__(self) -> str:
        lines = [self.data, f"{self.design}, seed {self.seed}"]
        if self.best is not None:
            header = ["rule", "error", "95% interval", "above best", "95% interval", "features", "seconds"]
            lines += ["", *aligned([header, *map(self._cells, self._ranked().index)])]
        if self.failures:
            lines += ["", *(f"{name} failed: {reason}" for name, reason in self.failures.items())]
        return "\n".join(lines)

    def _cells(self, name: str) -> list[str]:
        own, gap = self.table.loc[name], self.differences.loc[name]
        behind = [f"{gap.difference:.3f}", f"{gap.lower:.3f} to {gap.upper:.3f}"]
        return [
            name,
            f"{own.error:.3f}",
            f"{own.lower:.3f} to {own.upper:.3f}",
            *(["", ""] if name == self.best else behind),
            f"{own.features:,.0f}",
            f"{own.seconds:.2f}",
        ]

    def _ranked(self) -> pd.DataFrame:
        return self.table.dropna(subset="error").sort_values("error", kind="stable")

    def _by_rule(self, rows: Mapping[str, tuple[float, ...]], first: str) -> pd.DataFrame:
        values = [rows.get(name, (np.nan,) * 4) for name in self.outcomes]
        index = pd.Index(list(self.outcomes), name="rule")
        return pd.DataFrame(values, index=index, columns=[first, "se", "lower", "upper"])


def aligned(rows: list[list[str]]) -> list[str]:
    """Lines of a report's table: the first column flush left, the others flush right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows
    ]
