"""Evaluating R expressions over a table's columns, from a fixed list of functions."""

from __future__ import annotations

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Codes, Mask, Positions
from hdda.conditions import quoted, warn
from hdda.formulas.contrasts import CONTRASTS
from hdda.formulas.functions.arguments import match_arguments
from hdda.formulas.functions.cut import learn_cut
from hdda.formulas.functions.factors import FACTOR_LEARNERS, FACTOR_MAKERS, RECODERS, match_levels
from hdda.formulas.functions.operators import BINARY, UNARY, subscript
from hdda.formulas.functions.rowwise import ROWWISE, bind_columns
from hdda.formulas.functions.statistics import ACROSS_ROWS, STATISTICS
from hdda.formulas.functions.transforms import TRANSFORM_LEARNERS
from hdda.formulas.syntax import Call, Chain, FormulaError, Literal, Name, Node, Unary
from hdda.formulas.values import Columns, Value, Variable, as_factor, constant, missing
from hdda.frames.columns import Column, Factor, factorize, read_column
from hdda.frames.tables import column_arrays, column_values

_LEARNERS = FACTOR_LEARNERS | TRANSFORM_LEARNERS | {"cut": learn_cut}
FUNCTIONS = ROWWISE | RECODERS | STATISTICS | ACROSS_ROWS | _LEARNERS | {"[": subscript}
_PACKAGES = ("base", "stats", "splines")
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
    """

    factors: dict[str, Factor] = field(default_factory=dict)
    results: dict[str, Any] = field(default_factory=dict)


def nearest_name(name: str, names: Iterable[str]) -> str:
    """Suggest the name that was most likely meant, as the end of a message."""
    by_casefold = {other.casefold(): other for other in names}
    close = difflib.get_close_matches(name.casefold(), by_casefold, n=1)
    return f"; did you mean '{by_casefold[close[0]]}'?" if close else ""


class Scope:
    """A table in which names are looked up.

    Without a ``memory`` it learns one; with one, it treats the table as new data. If ``lenient``,
    an absent column is then a warning and counts as missing. With ``rows``, it sees only those.
    """

    def __init__(
        self,
        data: pd.DataFrame,
        memory: Memory | None = None,
        lenient: bool = False,
        rows: Positions | None = None,
    ) -> None:
        self.data, self._labels = data, data.columns.tolist()
        self.names = list(map(str, self._labels))
        self.n_rows, self._rows = len(data if rows is None else rows), rows
        self.learning, self.memory, self.lenient = memory is None, memory or Memory(), lenient
        self._positions = dict(zip(self.names, range(len(self.names)), strict=True))
        self._columns: dict[str, Column] = {}
        self._fetched: dict[int, Any] = {}

    @cached_property
    def _repeated(self) -> set[str]:
        if len(self._positions) == len(self.names):
            return set()
        return {name for name, times in Counter(self.names).items() if times > 1}

    def variables(self, nodes: Sequence[Node], source: str) -> list[Variable]:
        """Evaluate expressions that each give one value for every row; ``source`` is their text."""
        known = self._positions
        plain = [known[node.name] for node in nodes if type(node) is Name and node.name in known]
        self._fetched.update(zip(plain, column_arrays(self.data, plain, self._labels), strict=True))
        try:
            with np.errstate(all="ignore"):
                return [self._column(node) if type(node) is Name else self._variable(node) for node in nodes]
        except FormulaError as error:
            raise error.shown_in(source) from None

    def _variable(self, node: Node) -> Variable:
        value = self._evaluate(node)
        if not isinstance(value, np.ndarray | Factor | Columns):
            raise FormulaError(f"{node.text} is not a column of values", node.at)
        if len(value) != self.n_rows:
            message = f"variable lengths differ: {node.text} has {len(value)} values for {self.n_rows} rows"
            raise FormulaError(message, node.at)
        return value

    def gaps(self, node: Node, source: str) -> Mask:
        """Mark the rows where a variable is missing. A plain column may be of any type."""
        if isinstance(node, Name) and node.name in self._positions:
            return np.asarray(pd.isna(self._values_at(self._positions[node.name])))
        return missing(self.variables([node], source)[0])

    def _raw_values(self, node: Name) -> Any:
        position = self._positions.get(node.name)
        if position is None:
            return self._absent_column(node)
        if node.name in self._repeated:
            raise FormulaError(f"the data have more than one column named '{node.name}'", node.at)
        return self._values_at(position)

    def _values_at(self, position: int) -> Any:
        values = self._fetched[position] if position in self._fetched else column_values(self.data, position)
        return values if self._rows is None else values[self._rows]

    def _absent_column(self, node: Name) -> Column:
        message = f"'{node.name}' is not a column of {'data' if self.learning else 'newdata'}"
        if not self.lenient:
            raise FormulaError(message + nearest_name(node.name, [*self.names, "TRUE", "FALSE"]), node.at)
        warn(f"{message}, so it counts as missing")
        return np.full(self.n_rows, np.nan)

    def _column(self, node: Name) -> Column:
        column = self._columns.get(node.name)
        if column is None:
            values = self._raw_values(node)
            is_float64 = type(values) is np.ndarray and values.dtype is _FLOAT
            column = values if is_float64 else read_column(values, node.name)
            if not self.learning:
                column = self._conform(node, column)
            elif isinstance(column, Factor):
                self.memory.factors[node.name] = column.without_rows()
            self._columns[node.name] = column
        return column

    def _conform(self, node: Name, column: Column) -> Column:
        """Give a new column the type and levels that it had in training."""
        trained = self.memory.factors.get(node.name)
        if trained is None:
            if not isinstance(column, Factor):
                return column
            if not missing(column).all():
                message = f"'{node.name}' was numeric in training, but now holds {quoted(column.levels, 3)}"
                raise FormulaError(message, node.at)
            return np.full(self.n_rows, np.nan)
        factor = factorize(column, node.name)
        if factor is not column and factor.levels and not _has_numeric_level(trained):
            message = f"'{node.name}' had the levels {quoted(trained.levels)} in training, but is now numeric"
            raise FormulaError(message, node.at)
        if trained.ordered:
            return replace(trained, codes=self.known_codes(factor, trained, node.name))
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

    def _evaluate(self, node: Node) -> Value:
        if isinstance(node, Literal):
            return constant(node.value)
        if isinstance(node, Name):
            return self._name(node)
        try:
            return self._call(node) if isinstance(node, Call) else self._operate(node)
        except FormulaError:
            raise
        except (ValueError, TypeError) as error:
            raise FormulaError(f"in {node.text}: {error}", node.at) from None

    def _name(self, node: Name) -> Value:
        """Look up a column or, failing that, a constant; each name keeps its meaning from training."""
        if node.name in _CONSTANTS:
            if self.learning and node.name not in self._positions:
                self.memory.results[node.text] = constant(_CONSTANTS[node.name])
            if node.text in self.memory.results:
                return self.memory.results[node.text]
        return self._column(node)

    def _operate(self, node: Unary | Chain) -> Value:
        if "~" in ((node.operator,) if isinstance(node, Unary) else node.operators):
            raise FormulaError("a formula has only one '~'", node.at)
        if isinstance(node, Unary):
            return UNARY[node.operator](self._evaluate(node.operand))
        value = self._evaluate(node.operands[0])
        for operator, operand in node.links():
            # Wrapping it in unique() stores the training set of %in%, so new rows are tested against it.
            right = Call("unique", (operand,), ("",), operand.at) if operator == "%in%" else operand
            value = BINARY[operator](value, self._evaluate(right))
        return value

    def _call(self, node: Call) -> Value:
        name, results = _function_name(node), self.memory.results
        if name not in _LEARNERS and node.text in results:
            return results[node.text]
        values = [self._argument(name, position, operand) for position, operand in enumerate(node.operands)]
        if name == "cbind":
            return bind_columns(values, _argument_names(node))
        function = FUNCTIONS[name]
        positional, variadic, named = match_arguments(function, node.keywords, values)
        if name in FACTOR_MAKERS:
            positional[0] = as_factor(positional[0])
        if name in _LEARNERS:
            if node.text not in results:
                results[node.text] = function(*positional, *variadic, **named)
            return results[node.text](positional[0], *variadic)
        if name in ACROSS_ROWS and not self.learning:
            raise ValueError(
                "this depends on the other rows, so it cannot be repeated on new data; make it a column"
            )
        value: Any = function(*positional, *variadic, **named)
        # A summary such as mean(x) or x[1] is stored, so that new rows use its training value.
        may_shorten = name in ACROSS_ROWS or name == "["
        if self.learning and (name in STATISTICS or (may_shorten and len(value) != self.n_rows)):
            results[node.text] = value
        return value

    def _argument(self, function: str, position: int, node: Node) -> Value:
        if isinstance(node, Name):
            if function == "C" and position > 0 and f"contr.{node.name.removeprefix('contr.')}" in CONTRASTS:
                return constant(node.name)
            if function == "reorder" and position == 2 and node.name in STATISTICS:
                return constant(node.name)
            if function in FACTOR_MAKERS and position == 0:
                # A factor is matched by label, so skip the type check: new data may have "4" for 4.
                return factorize(self._raw_values(node), node.name)
        return self._evaluate(node)


def _has_numeric_level(factor: Factor) -> bool:
    return bool(pd.notna(pd.to_numeric(np.array(factor.levels, dtype=object), errors="coerce")).any())


def _argument_names(node: Call) -> list[str]:
    """Name each argument by its keyword or, if it is a bare column, by that column."""
    return [
        keyword or (operand.name if isinstance(operand, Name) else "")
        for keyword, operand in zip(node.keywords, node.operands, strict=True)
    ]


def _function_name(node: Call) -> str:
    package, _, name = node.function.rpartition("::")
    if (name in FUNCTIONS or name == "cbind") and package in ("", *_PACKAGES):
        return name
    hint = (
        nearest_name(name.removeprefix("np."), [*FUNCTIONS, "cbind"])
        or "; compute it as a column of the data"
    )
    raise FormulaError(f"'{node.function}' is not a function that a formula can use{hint}", node.at)
