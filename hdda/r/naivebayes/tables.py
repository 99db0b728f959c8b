"""The ``tables`` of a naivebayes fit, which have the classes in columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.classification.bayes.categorical import CategoricalFeatures
from hdda.classification.bayes.kernel_density import GRID_SIZE, KernelFeatures
from hdda.classification.bayes.normal import NormalFeatures
from hdda.printing.layout import WIDTH, format_matrix
from hdda.printing.numbers import format_number, format_numbers
from hdda.printing.printable import Printable
from hdda.printing.tables import PrintedFrame
from hdda.r.base.summary import summarise_data
from hdda.r.base.table import make_table
from hdda.r.bayes import FeatureTables

RULE = "-" * WIDTH
_TABLES_PRINTED = 5


@dataclass(frozen=True, eq=False, repr=False)
class Density(Printable):
    """A kernel estimate from ``n`` values with bandwidth ``bw``: the density ``y`` at the points ``x``."""

    x: Vector
    y: Vector
    bw: float
    n: int

    def __str__(self) -> str:
        summary = summarise_data(pd.DataFrame({"x": self.x, "y": self.y}))
        about = f"Data: x ({self.n} obs.);\tBandwidth 'bw' = {format_number(self.bw, 4)}"
        return f"\nCall:\n\tdensity(x = x)\n\n{about}\n\n{summary}"


class _Parameters(PrintedFrame):
    """Prints as R's table without titles does: all its numbers in one format."""

    def _layout(self) -> str:
        cells = np.reshape(format_numbers(self.to_numpy().ravel()), self.shape)
        return format_matrix(cells, self.index, self.columns)


class Tables(FeatureTables):
    """By feature, a table of its parameters in each class; for a kernel estimate, a dict of `Density`."""

    def _distribution(self, feature: int) -> str:
        part, _ = self._parts[feature]
        if isinstance(part, CategoricalFeatures):
            return "Bernoulli" if len(self._variables.factors[feature].levels) == 2 else "Categorical"
        if isinstance(part, NormalFeatures | KernelFeatures):
            return "Gaussian" if isinstance(part, NormalFeatures) else "KDE"
        return str(part.distribution).capitalize()

    def _table(self, feature: int) -> Any:
        (part, j), classes = self._parts[feature], self._classes.levels
        titles = [self._variables.names[feature], ""]
        if isinstance(part, CategoricalFeatures):
            return make_table(
                part.table(j).T.copy(), [self._variables.factors[feature].levels, classes], titles
            )
        if isinstance(part, NormalFeatures):
            return make_table([part.means[:, j], part.deviations[:, j]], [["mean", "sd"], classes], titles)
        if isinstance(part, KernelFeatures):
            points = part.starts[:, j, None] + np.outer(part.steps[:, j], np.arange(GRID_SIZE))
            return {
                level: Density(
                    points[k], part.densities[k, j].copy(), part.bandwidths[k, j], int(part.counts[k, j])
                )
                for k, level in enumerate(classes)
            }
        if part.distribution == "poisson":
            return _Parameters([part.rates[j]], ["lambda"], list(classes))
        return _Parameters([1 - part.rates[j], part.rates[j]], ["0", "1"], list(classes))

    def _text(self, count: int) -> str:
        sections = []
        for j, name in enumerate(self._variables.names[:count]):
            table = self._table(j)
            if isinstance(table, dict):
                sections += [(f"{name}::{level} (KDE)", density) for level, density in table.items()]
            else:
                sections.append((f"{name} ({self._distribution(j)}) ", table))
        return (
            "".join(f"\n{RULE} \n:: {title}\n{RULE} \n\n{table}\n" for title, table in sections) + f"\n{RULE}"
        )

    def _abridged(self) -> str:
        text, left = self._text(_TABLES_PRINTED), self._variables.count - _TABLES_PRINTED
        return (
            text if left <= 0 else f"{text}\n\n# ... and {left} more table{'s' if left > 1 else ''}\n\n{RULE}"
        )

    def __str__(self) -> str:
        return self._text(self._variables.count)
