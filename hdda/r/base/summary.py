"""R's ``summary`` of a vector, factor, matrix or data frame."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from hdda._typing import Vector
from hdda.frames.columns import Factor, as_array, read_variable
from hdda.frames.dates import Clock, Times
from hdda.frames.foreign import unmasked
from hdda.frames.tables import as_frame, column_arrays, column_names, is_table, text_index
from hdda.inputs.arguments import check_count
from hdda.printing.layout import format_matrix, format_vector
from hdda.printing.numbers import as_character, format_numbers, signif, zapsmall
from hdda.printing.tables import NamedVector, PrintedFrame, PrintedTable
from hdda.printing.text import display_width, justify, widest
from hdda.r.base.table import OneWayTable, Table
from hdda.selection.order_statistics import sorted_quantiles

STATISTICS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
_QUARTILES = np.linspace(0, 1, 5)
# NumPy's names for the nine definitions of Hyndman and Fan (1996), which R numbers from 1.
_QUANTILE_TYPES = (
    "inverted_cdf", "averaged_inverted_cdf", "closest_observation", "interpolated_inverted_cdf", "hazen",
    "weibull", "linear", "median_unbiased", "normal_unbiased",
)  # fmt: skip
_VECTORS = (list, tuple, range, np.ndarray, pd.Series, pd.Index, pd.api.extensions.ExtensionArray)
_PRINTED_DIGITS = 4


class VectorSummary(PrintedTable, pd.Series):
    """A vector's summary, in full precision; only the printout is rounded."""

    _metadata: ClassVar[list[str]] = ["_name", "_source"]

    def _fits_layout(self) -> bool:
        return "_source" in vars(self) and self.equals(self._source.to_pandas())

    def _layout(self) -> str:
        clock = self._source.clock
        cells = [cell.strip() for cell in self._source.cells(_PRINTED_DIGITS)]
        text = format_vector(cells, self.index, quote=clock is not None and not clock.is_duration)
        return f"Time differences in {clock.unit_name}\n{text}" if clock and clock.is_duration else text


class TableSummary(PrintedFrame):
    """A table's summary. As in R, its cells are text; a column's own summary has the numbers."""

    _metadata: ClassVar[list[str]] = ["_indents"]

    def _layout(self) -> str:
        if self.empty:
            return "< table of extent 0 x 0 >"
        indents = vars(self).get("_indents", {})
        headers = [" " * indents.get(j, 0) + name for j, name in enumerate(column_names(self))]
        cells = self.to_numpy(object, na_value=None)
        return format_matrix(cells, [""] * len(self), headers, right=False, na="")


@dataclass(frozen=True)
class _Summary:
    """One column's labelled values. ``kind`` is "numbers", "counts" or "words"."""

    kind: str
    labels: list[str]
    values: Any
    clock: Clock | None = None

    def to_pandas(self) -> VectorSummary:
        """The values under their labels; dates as timestamps."""
        values, n = self.values, len(STATISTICS)
        if self.clock is not None and not self.clock.is_duration:
            values = [*Times(values[:n], self.clock).to_pandas(), *map(int, values[n:])]
        result = VectorSummary(values, text_index(self.labels), copy=True)
        result._source = self
        return result

    def cells(self, digits: int) -> list[str]:
        """The values as text."""
        if self.kind == "counts":
            return format_numbers(self.values)
        if self.kind == "words":
            return justify(list(map(str, self.values)))
        values, n = self.values.copy(), len(STATISTICS)
        gaps = [as_character(count) for count in values[n:].tolist()]
        if self.clock is not None and not self.clock.is_duration:
            return _time_cells(Times(values[:n], self.clock)) + gaps
        # R's output shows that what is negligible at four more digits prints as zero.
        finite = np.isfinite(values)
        values[finite] = zapsmall(values[finite], digits + 4)
        cells = format_numbers(values[:n], digits)
        if np.isnan(values[3]):
            cells[3] = "NaN"
        return justify(cells, right=True) + gaps


def summarise_data(
    object: Any, maxsum: int | None = None, digits: int | None = None, *, quantile_type: int = 7
) -> pd.Series | pd.DataFrame:
    """Summarise a vector, or each column of a table or matrix. `hdda.summary` describes the arguments."""
    if not (isinstance(object, _VECTORS) or is_table(object) or hasattr(type(object), "to_pandas")):
        raise TypeError(f"summary() has no method for an object of type {type(object).__name__}")
    if isinstance(object, Table | OneWayTable):
        raise TypeError("summary() of a contingency table is a test of independence: use chisq_test()")
    digits = None if digits is None else check_count(digits, "digits", 1, 22)
    maxsum = None if maxsum is None else check_count(maxsum, "maxsum", 2)
    method = _QUANTILE_TYPES[check_count(quantile_type, "quantile_type", 1, 9) - 1]
    if isinstance(object, np.ndarray) and object.ndim == 2:
        object = pd.DataFrame(unmasked(object), columns=[f"V{j + 1}" for j in range(object.shape[1])])
    if is_table(object):
        return _of_table(as_frame(object, "object"), maxsum or 7, digits or _PRINTED_DIGITS, method)
    found = _summarise(object, "object", maxsum or 100, method)
    if found.kind == "counts":
        return NamedVector(found.values, text_index(found.labels))
    if found.kind == "numbers" and digits is not None and found.clock is None:
        n = len(STATISTICS)
        found = replace(found, values=np.append(signif(found.values[:n], digits), found.values[n:]))
    return found.to_pandas()


def _summarise(values: Any, name: str, maxsum: int, method: Any) -> _Summary:
    values = as_array(values, name)
    is_text = values.dtype.kind in "OU" and pd.api.types.infer_dtype(values) == "string"
    if is_text and not isinstance(values, pd.Categorical):
        return _Summary("words", ["Length", "Class", "Mode"], [len(values), "character", "character"])
    column = read_variable(values, name, widen=False)
    if isinstance(column, Factor):
        return _of_factor(column, maxsum)
    numbers, clock = (column.values, column.clock) if isinstance(column, Times) else (column, None)
    ordered = np.sort(numbers)
    known = ordered[: np.searchsorted(ordered, np.nan)]
    gaps = {"NA's": len(numbers) - len(known)} if len(known) < len(numbers) else {}
    return _Summary(
        "numbers", [*STATISTICS, *gaps], np.array([*six_numbers(known, method), *gaps.values()]), clock
    )


def six_numbers(ordered: Vector, method: Any = "linear") -> list[float]:
    """The `STATISTICS` of sorted values."""
    if not len(ordered):
        return [np.nan] * len(STATISTICS)
    with np.errstate(invalid="ignore", over="ignore"):
        if method == "linear":
            quartiles = sorted_quantiles(ordered, _QUARTILES).tolist()
        else:
            quartiles = np.quantile(ordered, _QUARTILES, method=method).tolist()
        mean = float(ordered.sum(dtype=np.longdouble) / len(ordered))
    return [*quartiles[:3], mean, *quartiles[3:]]


def _of_factor(factor: Factor, maxsum: int) -> _Summary:
    labels, counts = list(factor.levels), factor.counts.tolist()
    n_missing = len(factor) - sum(counts)
    if factor.kind == "logical":
        seen = {label: n for label, n in zip([*labels, "NA's"], [*counts, n_missing], strict=True) if n}
        return _Summary("words", ["Mode", *seen], ["logical", *seen.values()])
    room = maxsum - bool(n_missing)
    if len(labels) > room:
        commonest = np.argsort(-factor.counts, kind="stable")[: room - 1].tolist()
        labels, counts = [labels[k] for k in commonest] + ["(Other)"], [counts[k] for k in commonest]
        counts.append(len(factor) - n_missing - sum(counts))
    if n_missing:
        labels, counts = [*labels, "NA's"], [*counts, n_missing]
    return _Summary("counts", labels, np.array(counts, dtype=np.int64))


def _time_cells(times: Times) -> list[str]:
    stamps = Times(np.floor(times.values), times.clock).to_pandas().tz_localize(None)
    pattern = "%Y-%m-%d" if stamps.dropna().is_normalized else "%Y-%m-%d %H:%M:%S"
    return list(stamps.strftime(pattern).fillna("NA"))


def _of_table(table: pd.DataFrame, maxsum: int, digits: int, method: Any) -> TableSummary:
    names, columns, indents = column_names(table), [], {}
    for j, values in enumerate(column_arrays(table, range(len(names)), table.columns.tolist())):
        found = _summarise(values, names[j], maxsum, method)
        if found.kind == "numbers" and found.clock is None:
            # In a table, R's output shows the statistics rounded to 12 digits first.
            found = replace(found, values=signif(found.values, max(12, digits)))
        cells = found.cells(digits)
        if found.clock is not None and found.clock.is_duration:
            n = len(STATISTICS)
            cells[:n] = [f"{cell} {found.clock.unit_name}" for cell in cells[:n]]
        columns.append(
            [f"{label}:{cell}  " for label, cell in zip(justify(found.labels), cells, strict=True)]
        )
        # The name is centred over the colons.
        indents[j] = max(int(widest(found.labels) - display_width(names[j]) / 2), 0)
    grid = np.full((max(map(len, columns), default=0), len(columns)), None)
    for j, cells in enumerate(columns):
        grid[: len(cells), j] = cells
    result = TableSummary(grid, columns=table.columns, dtype=object)
    result._indents = indents
    return result
