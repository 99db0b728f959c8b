"""The likelihood-ratio table that MASS and nnet give for nested fits."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hdda._typing import Vector
from hdda.inputs.arguments import match_arg
from hdda.printing.layout import format_matrix
from hdda.printing.numbers import format_numbers
from hdda.printing.tables import PrintedFrame
from hdda.r.stats.anova_table import chi_square_tail, prepend_nan
from hdda.r.stats.term_fit import FormulaFit

_P_VALUE = "Pr(Chi)"


def as_printed(p_values: Any) -> Any:
    """Some of R's tables take p-values as complements, in which the very small ones lose their digits."""
    return 1 - (1 - p_values)


class HeadedFrame(PrintedFrame):
    """A data frame that prints under the ``heading`` in its ``attrs``, with blanks for missing values."""

    def _cells(self, name: Any, values: Any) -> list[str]:
        if values.dtype.kind not in "iuf":
            return [str(value) for value in values]
        shown = as_printed(values) if name == _P_VALUE else values
        return [cell.strip() for cell in format_numbers(shown.to_numpy(), na="")]

    def _layout(self) -> str:
        if self.empty or "heading" not in self.attrs:
            return super()._layout()
        cells = np.array([self._cells(name, values) for name, values in self.items()], dtype=object)
        rows = [str(k + 1) for k in range(len(self))]
        return "\n".join([*self.attrs["heading"], format_matrix(cells.T, rows, self.columns, right=True)])


def likelihood_ratio_table(
    title: str | None,
    fits: Sequence[FormulaFit[Any]],
    columns: Mapping[str, Any],
    deviances: Vector,
    test: str,
    df_heading: str = "   Df",
) -> PrintedFrame:
    """Test each fit against the one before it. ``columns``, with ``"Resid. df"``, describe the fits.

    Without a ``title`` it prints as a plain data frame.
    """
    lost, gain = (prepend_nan(-np.diff(values)) for values in (columns["Resid. df"], deviances))
    table = {"Model": [_sides(fit)[1] for fit in fits], **columns}
    table["Test"] = ["", *(f"{k} vs {k + 1}" for k in range(1, len(fits)))]
    table |= {df_heading: lost, "LR stat.": gain}
    if match_arg(test, ("Chisq", "none"), "test") == "Chisq":
        table[_P_VALUE] = chi_square_tail(gain.clip(0), lost)
    if title is None:
        return PrintedFrame(table)
    result = HeadedFrame(table)
    result.attrs["heading"] = (f"Likelihood ratio tests of {title}\n", f"Response: {_sides(fits[0])[0]}")
    return result


def _sides(fit: FormulaFit[Any]) -> tuple[str, str]:
    if fit._blueprint.encoding is None:
        return "y", " + ".join(fit._blueprint.names_or("x"))
    left, _, right = fit.formula.partition("~")
    return left.strip(), right.strip()
