"""Features with a response that need not be classes, and with weights and an offset."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions, Vector
from hdda.conditions import quoted
from hdda.formulas.frame import ModelFrame, build_frame
from hdda.frames.columns import Factor, codes_as_numbers, read_column
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.features import LARGEST_VALUE, ColumnEncoder, Features, check_values, read_features
from hdda.inputs.training import Encoder, FormulaEncoder, check_paired, formula_table, is_formula, read_rows
from hdda.inputs.vectors import read_numbers


@dataclass(frozen=True)
class Supervised:
    """Finite features, which may be the user's own memory, and a response that is not yet read.

    No column of ``x`` is an intercept. The response is a DataFrame exactly if it has several columns.
    """

    x: Matrix
    response: Any
    response_name: str
    weights: Vector | None
    offset: Vector | None
    encoder: Encoder
    index: pd.Index | None
    frame: ModelFrame | None = None

    @property
    def intercept(self) -> bool:
        """False if a formula removed the intercept."""
        return self.frame is None or self.frame.encoding.terms.intercept


@dataclass(frozen=True)
class _AllLevelsEncoder(FormulaEncoder):
    """A level without training rows keeps its column, as in R, but nothing is known of a row that has it."""

    empty: dict[str, Positions]

    def features(self, frame: ModelFrame, name: str) -> Features:
        for text, codes in self.empty.items():
            factor = frame.variables.get(text)
            if isinstance(factor, Factor) and factor.counts[codes].any():
                new = quoted(factor.levels[code] for code in codes if factor.counts[code])
                raise ValueError(f"factor {text} has new levels {new}")
        return super().features(frame, name)


def read_supervised(
    x: Any,
    y: Any,
    *,
    data: Any = None,
    weights: Any = None,
    offset: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    contrasts: Any = None,
    needs_response: bool = True,
    every_level: bool = False,
) -> Supervised:
    """Check ``(x, y)``, or a formula in ``x`` with its table in ``data`` or ``y``.

    With ``every_level`` a formula loses its intercept, so that its first factor has a column for each level.
    """
    rows = {"weights": weights, "offset": offset}
    if not is_formula(x):
        if data is not None or contrasts is not None:
            raise TypeError("data and contrasts go with a formula, but x is not one")
        given = _read_arrays(x, {"y": y, **rows}, subset, needs_response)
    else:
        table = formula_table(y, data)
        frame = build_frame(
            x,
            table,
            subset=subset,
            na_action=na_action,
            contrasts=contrasts,
            drop_unused_levels=False,
            **rows,
        )
        given = _read_frame(
            frame.with_terms(replace(frame.encoding.terms, intercept=False)) if every_level else frame
        )
        if given.response is None and needs_response:
            raise ValueError(f"the formula {x} needs a response to the left of ~")
    weights = None if given.weights is None else read_finite(given.weights, "weights")
    if weights is not None and (weights.min() < 0 or not weights.any()):
        raise ValueError("weights must not be negative, nor all zero")
    return replace(
        given, weights=weights, offset=None if given.offset is None else read_finite(given.offset, "offset")
    )


def read_new_rows(
    encoder: Encoder, newdata: Any, name: str, newoffset: Any = None
) -> tuple[Features, Vector | None]:
    """New rows with their offset: ``newoffset`` or else the formula's. An incomplete row is all NaN."""
    offset = None
    if isinstance(encoder, FormulaEncoder):
        has_array = encoder.encoding.offset is True and newoffset is not None
        frame = (replace(encoder.encoding, offset=False) if has_array else encoder.encoding).replay(newdata)
        rows, offset = encoder.features(frame, name), frame.offset
        incomplete = np.isnan(rows.values).any(axis=1, keepdims=True)
        rows = replace(rows, values=np.where(incomplete, np.nan, rows.values)) if incomplete.any() else rows
    else:
        rows = encoder.encode(newdata, name)
    if newoffset is not None:
        check_paired(rows.values.shape[:1], rows.index, newoffset, (name, "newoffset"))
        offset = read_finite(newoffset, "newoffset")
    return rows, offset


def read_finite(values: Any, name: str) -> Vector:
    """A copy of a vector of numbers that can be squared. Logical values count as 0 and 1."""
    column = read_column(values, name)
    if isinstance(column, Factor) and column.kind == "logical":
        column = codes_as_numbers(column.codes)
    return read_numbers(column, name, -LARGEST_VALUE, LARGEST_VALUE)


def read_counts(table: pd.DataFrame, name: str) -> tuple[Matrix, Vector, Factor]:
    """From a column of counts for each class: each row's proportions and total, and the classes."""
    counts = read_features(table, name).values
    if counts.min() < 0 or not counts.any() or table.columns.has_duplicates:
        raise ValueError(f"{name} must hold counts, in columns with different names")
    totals = counts.sum(axis=1)
    classes = read_column(pd.Categorical(table.columns, categories=table.columns), name)
    assert isinstance(classes, Factor)
    return counts / np.where(totals > 0, totals, 1)[:, None], totals, classes


def _read_frame(frame: ModelFrame) -> Supervised:
    factors = {text: frame.variables[text] for text in frame.encoding.factors}
    empty = {
        text: np.flatnonzero(factor.counts == 0)
        for text, factor in factors.items()
        if isinstance(factor, Factor) and not factor.counts.all()
    }
    encoder, response = _AllLevelsEncoder(frame.encoding, empty), frame.response
    values = encoder.features(frame, "data").values
    if frame.na_action == "na.pass":
        check_values(values, encoder.names, "data")
    if isinstance(response, np.ndarray) and response.ndim == 2:
        names = [name or str(k + 1) for k, name in enumerate(frame.response_columns)]
        response = pd.DataFrame(response, columns=names)
    name = f"the response {frame.response_name}"
    return Supervised(values, response, name, frame.weights, frame.offset, encoder, frame.index, frame)


def _read_arrays(x: Any, given: dict[str, Any], subset: Any, needs_response: bool) -> Supervised:
    needed = ["y"] if needs_response else []
    columns = {name: column for name, column in given.items() if column is not None or name in needed}
    rows, kept = read_rows(x, "x", columns, subset)
    columns = {name: _vector_or_table(column, name) for name, column in columns.items()}
    y, weights, offset = (
        columns[name][kept] if kept is not None and name in columns else columns.get(name) for name in given
    )
    encoder = ColumnEncoder(rows.values.shape[1], rows.columns)
    return Supervised(rows.values, y, "y", weights, offset, encoder, rows.index)


def _vector_or_table(values: Any, name: str) -> Any:
    """Whatever can be indexed by a mask, with labels left as the user gave them."""
    if is_table(values):
        table = as_frame(values, name)
    elif np.ndim(values) == 2:
        table = pd.DataFrame(values).rename(columns=lambda k: k + 1)
    else:
        return values if isinstance(values, np.ndarray | pd.Series) else pd.Series(values)
    return table if table.shape[1] > 1 else table.iloc[:, 0]
