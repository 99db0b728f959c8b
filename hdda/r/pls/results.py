"""What is printed of a regression on components: its errors, its loadings and its summary."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Array, Matrix
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.numbers import format_numbers, round_decimals
from hdda.printing.printable import Printable
from hdda.printing.tables import PrintedFrame
from hdda.r.stats.printouts import omitted_lines


def model_names(counts: Any) -> list[str]:
    """R's labels for the models with these numbers of components."""
    return [f"{count} comps" if count else "(Intercept)" for count in counts]


@dataclass(frozen=True, eq=False, repr=False)
class ComponentErrors(Printable):
    """The result of `RMSEP`, `MSEP` or `R2`.

    Attributes
    ----------
    val : array, by estimate, response and model.
    type : which of the three it is.
    comps : each model's number of components; 0 for the intercept alone.
    estimates, responses : the names along the first two axes of ``val``.
    """

    val: Array
    type: str
    comps: np.ndarray
    estimates: tuple[str, ...]
    responses: tuple[str, ...]

    def plot(self, *, main: str | None = None, legendpos: str | None = None, ax: Any = None) -> Any:
        """Draw each estimate against the number of components, in a panel for each response.

        Parameters
        ----------
        main : str, optional
        legendpos : str, optional
            Such as ``"topright"``. By default the legend keeps clear of the lines.
        ax : Axes, or one for each response, optional
        """
        from hdda.plots.components import plot_columns

        axes = response_panels(ax, len(self.responses))
        for each, name, values in zip(axes, self.responses, self.val.transpose(1, 2, 0), strict=True):
            table = pd.DataFrame(values, self.comps, self.estimates)
            plot_columns(table, "number of components", self.type, each).set_title(main or name)
            if legendpos is not None:
                place = legendpos.replace("top", "upper ").replace("bottom", "lower ")
                whole = {"upper ": "upper center", "lower ": "lower center", "left": "center left"}
                each.legend(frameon=False, loc=whole.get(place, place))
        return axes[0] if len(axes) == 1 else np.array(axes)

    def __str__(self) -> str:
        names = model_names(self.comps)
        tables = [
            format_vector(values[0], names, digits=4, gap=2)
            if len(values) == 1
            else format_matrix(values, self.estimates, names, digits=4, gap=2)
            for values in self.val.transpose(1, 0, 2)
        ]
        if len(tables) == 1:
            return tables[0]
        return "\n".join(f"\nResponse: {n} \n{t}" for n, t in zip(self.responses, tables, strict=True))


def response_panels(ax: Any, count: int) -> list[Any]:
    """Axes for each response, side by side."""
    from hdda.plots.axes import panels

    return panels(ax, 1, count, (2.4 + 4 * count, 4.4))


class Loadings(PrintedFrame):
    """A DataFrame that prints as R's loadings do: those below 0.1 are left blank."""

    def _fits_layout(self) -> bool:
        return super()._fits_layout() and self.to_numpy().dtype.kind == "f"

    def _layout(self) -> str:
        values = self.to_numpy()
        cells = np.reshape(format_numbers(round_decimals(values.ravel(), 3)), values.shape)
        cells[np.abs(values) < 0.1] = " " * len(cells[0, 0])
        squares = np.sum(values**2, axis=0)
        totals = round_decimals([squares, squares / len(values), np.cumsum(squares) / len(values)], 3)
        body = format_matrix(cells, self.index, self.columns, right=False)
        foot = format_matrix(totals, ["SS loadings", "Proportion Var", "Cumulative Var"], self.columns)
        return f"\nLoadings:\n{body}\n\n{foot}"


@dataclass(frozen=True, eq=False, repr=False)
class ComponentSummary(Printable):
    """The summary of a `plsr` or `pcr` fit. Either part is None if it was not asked for.

    Attributes
    ----------
    validation : the cross-validated `RMSEP`.
    explained : the percentage of variance explained in the features, and in each response.
    """

    _heading: str
    _segments: str
    _n_omitted: int
    validation: ComponentErrors | None
    explained: pd.DataFrame | None

    def __str__(self) -> str:
        lines = [self._heading]
        if self.validation is not None:
            lines += ["", "VALIDATION: RMSEP", self._segments, str(self.validation), ""]
        if (table := self.explained) is not None:
            body = format_matrix(table.to_numpy(), table.index, table.columns, digits=4, gap=2)
            lines += ["TRAINING: % variance explained", body]
        return "\n".join([*lines, *map(str.strip, omitted_lines(self._n_omitted))])


def without_single_axes(values: Array, rows: Any, responses: Sequence[str], models: Sequence[str]) -> Any:
    """Label (rows, models, responses) values as R's ``drop`` would leave them."""
    if len(models) == len(responses) == 1:
        return pd.Series(values[:, 0, 0], rows, name=responses[0])
    flat: Matrix = values.transpose(0, 2, 1).reshape(len(values), len(models) * len(responses))
    if len(models) == 1 or len(responses) == 1:
        return pd.DataFrame(flat, rows, responses if len(models) == 1 else models)
    return pd.DataFrame(flat, rows, pd.MultiIndex.from_product([responses, models]))
