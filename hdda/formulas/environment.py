"""What a formula's names stand for: in training, and then alike in new data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Codes, Positions
from hdda.conditions import nearest_name, quoted, warn
from hdda.formulas.functions.factors import match_levels
from hdda.formulas.syntax import FormulaError, Member, Name, Node, member_name
from hdda.formulas.table import Table
from hdda.formulas.values import Columns, Value, constant, missing, vector
from hdda.frames.columns import Column, Factor, as_written, conform_times, factorize, is_narrow, read_variable
from hdda.frames.dates import Clock, Times
from hdda.frames.foreign import MAX_EXACT_INTEGER

_CONSTANTS: dict[str, float | bool] = {"pi": np.pi, "T": True, "F": False}
_FLOAT = np.dtype(np.float64)


@dataclass(frozen=True, eq=False)
class Memory:
    """What evaluation learnt from the training data.

    Attributes
    ----------
    factors
        The levels of each column that was not numeric, as a factor without rows.
    results
        By the text of its call, each statistic's value and each learnt transform.
    constants
        The value of each name that stood for no column.
    clocks
        How each column of times, and each difference of times, was counted.
    matrices
        The column names, or numbers, of each name that stood for a matrix.
    """

    factors: dict[str, Factor] = field(default_factory=dict)
    results: dict[str, Any] = field(default_factory=dict)
    constants: dict[str, Any] = field(default_factory=dict)
    clocks: dict[str, Clock] = field(default_factory=dict)
    matrices: dict[str, tuple[str | int, ...]] = field(default_factory=dict)


class Environment:
    """A table in which names are looked up.

    Without a ``memory`` it learns one; with one, it treats the table as new data. If ``lenient``,
    an absent column is then a warning and counts as missing. With ``rows``, it sees only those.
    """

    def __init__(
        self, table: Table, memory: Memory | None = None, lenient: bool = False, rows: Positions | None = None
    ) -> None:
        self.table, self._rows = table, rows
        self.n_rows = table.n_rows if rows is None else len(rows)
        self.learning, self.memory, self.lenient = memory is None, memory or Memory(), lenient
        self._columns: dict[str, Column | Times] = {}

    def is_column(self, node: Node) -> bool:
        """Whether a node is the name of one column."""
        name = node.name if isinstance(node, Name) else None
        return name in self.table.positions and name not in self.memory.constants

    def value(self, node: Name, written: bool = False) -> Value:
        """Look up a column, a matrix or a constant; each name keeps its meaning from training.

        If ``written``, a float32 stands for its shortest decimal, as it does to whoever typed 0.3.
        """
        name, memory = node.name, self.memory
        if name in memory.constants:
            return memory.constants[name]
        if name in self.table.positions and name not in memory.matrices:
            column = self.column(node)
            if written and isinstance(column, np.ndarray) and is_narrow(values := self.raw(node)):
                return as_written(values, name)
            return column
        if self.matrix_keys(node) is not None:
            return self.matrix(node)
        given = self.table.gathered.constants
        if name in given or (self.learning and name in _CONSTANTS):
            value = _read_constant(given[name], name) if name in given else constant(_CONSTANTS[name])
            if not self.learning:
                message = f"variable lengths differ: {node.text} has {len(given[name])} values"
                raise FormulaError(f"{message} for {self.n_rows} rows", node.at)
            memory.constants[name] = value
            return value
        return self.column(node)

    def raw(self, node: Name) -> Any:
        """A column in its own type."""
        position = self.table.positions.get(node.name)
        if position is None:
            return self._absent_column(node)
        if node.name in self.table.repeated:
            raise FormulaError(f"the data have more than one column named '{node.name}'", node.at)
        values = self.table.array(position)
        return values if self._rows is None else values[self._rows]

    def is_inexact(self, node: Node) -> bool:
        """Whether a node names a column of integers too large for floating point to tell apart."""
        if not (isinstance(node, Name) and self.is_column(node)):
            return False
        column = self.column(node)
        if not isinstance(column, np.ndarray) or self.raw(node).dtype.kind == "f":
            return False
        return bool((np.abs(column) >= MAX_EXACT_INTEGER).any())

    def column(self, node: Name) -> Column | Times:
        """A column as numbers, a factor or times; in new data, as it was in training."""
        name, memory = node.name, self.memory
        column = self._columns.get(name)
        if column is None:
            values = self.raw(node)
            is_float64 = type(values) is np.ndarray and values.dtype is _FLOAT
            column = values if is_float64 else read_variable(values, name, clock=memory.clocks.get(name))
            if not self.learning:
                column = self._conform(node, column, values)
            elif isinstance(column, Factor):
                memory.factors[name] = column.without_rows()
            elif isinstance(column, Times):
                memory.clocks[name] = column.clock
            self._columns[name] = column
        return column

    def matrix_keys(self, node: Name) -> tuple[str | int, ...] | None:
        """The column names, or numbers, of the matrix that a name stands for, if it does."""
        if self.learning and node.name in self.table.gathered.matrices:
            self.memory.matrices[node.name] = self.table.gathered.matrices[node.name]
        return self.memory.matrices.get(node.name)

    def matrix(self, node: Name, chosen: Sequence[int] | None = None) -> Columns:
        """The matrix that a name stands for, or some of its columns."""
        keys = self.matrix_keys(node) or ()
        keys = keys if chosen is None else tuple(keys[j] for j in chosen)
        names, known = [member_name(node.name, key) for key in keys], self.table.positions
        labels = tuple(key if isinstance(key, str) else str(j) for j, key in enumerate(keys, 1))
        if not all(name in known for name in names):
            return Columns(np.tile(self._absent_column(node)[:, None], len(keys)), labels)
        part = self.table.frame.iloc[:, [known[name] for name in names]]
        if all(isinstance(kind, np.dtype) and kind.kind in "fiub" for kind in set(part.dtypes.tolist())):
            values = part.to_numpy(dtype=np.float64)
            values = values if self._rows is None else values[self._rows]
        else:
            values = np.array([self._numbers(Name(name, node.at), node) for name in names]).T
        return Columns(np.asfortranarray(values), labels)

    def _numbers(self, column: Name, matrix: Name) -> Any:
        try:
            return vector(self.column(column))
        except TypeError:
            message = f"{matrix.text} is used as a matrix, but {column.name} does not hold numbers"
            raise FormulaError(message, matrix.at) from None

    def _absent_column(self, node: Name) -> Any:
        argument = "data" if self.learning else "newdata"
        message = f"'{node.name}' is not a column of {argument}"
        if self.lenient:
            warn(f"{message}, so it counts as missing")
            return np.full(self.n_rows, np.nan)
        offered = self.table.gathered.offered
        if node.root in offered:
            advice = "; a fit keeps only the variables that its formula uses, so a new one needs data again"
        elif not offered and (isinstance(node, Member) or node.name in self.memory.matrices):
            advice = f"; pass {argument} as a mapping such as {{'{node.root}': ...}}"
            advice += ", or name the column alone" if self.learning else ""
        else:
            advice = nearest_name(node.root, [*self.table.variable_names(), *offered, "TRUE", "FALSE"])
        raise FormulaError(message + advice, node.at)

    def _conform(self, node: Name, column: Column | Times, values: Any) -> Column | Times:
        """Give a new column the type and levels that it had in training."""
        name, trained = node.name, self.memory.factors.get(node.name)
        if name in self.memory.clocks:
            return conform_times(column, self.memory.clocks[name], name)
        if trained is None:
            if isinstance(column, np.ndarray):
                return column
            if not missing(column).all():
                found = quoted(column.levels, 3) if isinstance(column, Factor) else column.clock.noun
                raise FormulaError(f"'{name}' was numeric in training, but now holds {found}", node.at)
            return np.full(self.n_rows, np.nan)
        factor = column if isinstance(column, Factor) else factorize(values, name)
        if isinstance(column, np.ndarray) and factor.levels and not _has_numeric_level(trained):
            message = f"'{name}' had the levels {quoted(trained.levels)} in training, but is now numeric"
            raise FormulaError(message, node.at)
        if trained.ordered:
            return replace(trained, codes=self.known_codes(factor, trained, name))
        return match_levels(factor, trained)

    def known_codes(self, factor: Factor, trained: Factor, name: str) -> Codes:
        """Code a factor among the levels of ``trained``. A new level is an error or, if lenient, missing."""
        codes, unseen = factor.recode(trained.levels)
        if unseen:
            noun = "levels" if len(unseen) > 1 else "level"
            message = f"factor {name} has new {noun} {quoted(unseen)}"
            if not self.lenient:
                raise ValueError(f"{message}; the model knows {quoted(trained.levels)}")
            warn(f"{message}, counted as missing")
        return codes


def _read_constant(values: Any, name: str) -> Value:
    column = read_variable(values, name)
    return as_written(values, name) if isinstance(column, np.ndarray) else column


def _has_numeric_level(factor: Factor) -> bool:
    return bool(pd.notna(pd.to_numeric(np.array(factor.levels, dtype=object), errors="coerce")).any())
