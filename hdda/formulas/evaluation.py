"""Evaluating R expressions over a table's columns, from a fixed list of functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Mask
from hdda.conditions import nearest_name
from hdda.formulas.contrasts import CONTRASTS
from hdda.formulas.environment import Environment
from hdda.formulas.functions.arguments import match_arguments
from hdda.formulas.functions.cut import learn_cut
from hdda.formulas.functions.dates import DATES, KEEPS_CLOCK, operate_on_times
from hdda.formulas.functions.factors import FACTOR_LEARNERS, FACTOR_MAKERS, RECODERS
from hdda.formulas.functions.operators import BINARY, COMPARISONS, UNARY, subscript
from hdda.formulas.functions.rowwise import ROWWISE, bind_columns
from hdda.formulas.functions.statistics import ACROSS_ROWS, STATISTICS
from hdda.formulas.functions.transforms import TRANSFORM_LEARNERS
from hdda.formulas.syntax import Call, Chain, FormulaError, Literal, Name, Node, Unary, names_in
from hdda.formulas.values import Columns, Value, Variable, as_factor, constant, has_labels, missing, numbers
from hdda.frames.columns import Factor, as_written, factorize, is_narrow
from hdda.frames.dates import Times

_LEARNERS = FACTOR_LEARNERS | TRANSFORM_LEARNERS | {"cut": learn_cut}
FUNCTIONS = ROWWISE | RECODERS | STATISTICS | ACROSS_ROWS | DATES | _LEARNERS | {"[": subscript}
_PACKAGES = ("base", "stats", "splines")
_LABELLING = {"interaction", "paste", "paste0", "as.character", "addNA", "substr", "nchar"}
# Like comparisons, these have results that jump, so a float32's rounding error could change them.
_STEPWISE = {
    *FACTOR_MAKERS,
    *_LABELLING,
    "cut",
    "findInterval",
    "floor",
    "ceiling",
    "trunc",
    "round",
    "as.integer",
}


def evaluate(environment: Environment, nodes: Sequence[Node], source: str) -> list[Variable]:
    """Evaluate expressions that each give one value for every row; ``source`` is their text."""
    known = environment.table.positions
    environment.table.fetch([known[node.name] for node in nodes if type(node) is Name and node.name in known])
    try:
        with np.errstate(all="ignore"):
            return [_variable(environment, node) for node in nodes]
    except FormulaError as error:
        raise error.shown_in(source) from None


def gaps_in(environment: Environment, node: Node, source: str) -> Mask:
    """Mark the rows where a variable is missing. A plain column may be of any type."""
    if isinstance(node, Name) and environment.is_column(node):
        return np.asarray(pd.isna(environment.table.array(environment.table.positions[node.name])))
    return missing(evaluate(environment, [node], source)[0])


def _variable(environment: Environment, node: Node) -> Variable:
    value = environment.value(node) if type(node) is Name else _Evaluator(environment, False).value(node)
    if type(value) is not np.ndarray:
        value = value.values if isinstance(value, Times) else value
        if not isinstance(value, np.ndarray | Factor | Columns):
            raise FormulaError(f"{node.text} is not a column of values", node.at)
    if len(value) != environment.n_rows:
        message = (
            f"variable lengths differ: {node.text} has {len(value)} values for {environment.n_rows} rows"
        )
        is_subscript = isinstance(node, Call) and node.function == "["
        raise FormulaError(message + ("; choose rows with subset=" if is_subscript else ""), node.at)
    return value


class _Evaluator:
    """A walk over an expression. If ``written``, each float32 in it stands for its shortest decimal."""

    def __init__(self, environment: Environment, written: bool) -> None:
        self.environment, self.memory, self.written = environment, environment.memory, written

    def value(self, node: Node) -> Value:
        if isinstance(node, Literal):
            return constant(node.value)
        if isinstance(node, Name):
            return self.environment.value(node, self.written)
        try:
            return self._call(node) if isinstance(node, Call) else self._operate(node)
        except FormulaError:
            raise
        except (ValueError, TypeError) as error:
            raise FormulaError(f"in {node.text}: {error}", node.at) from None

    def _operate(self, node: Unary | Chain) -> Value:
        if "~" in ((node.operator,) if isinstance(node, Unary) else node.operators):
            raise FormulaError("a formula has only one '~'", node.at)
        if isinstance(node, Unary):
            return UNARY[node.operator](self.value(node.operand))
        inner = self if COMPARISONS.isdisjoint(node.operators) else _Evaluator(self.environment, True)
        value = inner.value(node.operands[0])
        for position, (operator, operand) in enumerate(node.links()):
            # Wrapping it in unique() stores the training set of %in%, so new rows are tested against it.
            right = Call("unique", (operand,), ("",), operand.at) if operator == "%in%" else operand
            pair = [value, inner.value(right)]
            if any(isinstance(side, Times) for side in pair):
                value = self._in_training_unit(operate_on_times(operator, *pair), f"{node.text} {position}")
                continue
            if operator in COMPARISONS and len(node.operands) == 2:
                pair = self._comparable(operator, node.operands, pair)
            value = BINARY[operator](*pair)
        return value

    def _comparable(self, operator: str, nodes: Sequence[Node], pair: list[Value]) -> list[Value]:
        """Compare with a column at its own precision, as pandas does."""
        environment = self.environment
        for side, node in enumerate(nodes):
            other = pair[1 - side]
            if not (
                isinstance(node, Name) and isinstance(pair[side], np.ndarray) and environment.is_column(node)
            ):
                continue
            values = environment.raw(node)
            if is_narrow(values) and isinstance(other, np.ndarray):
                pair[1 - side] = as_written(other.astype(f"f{values.dtype.itemsize}"), node.name)
            elif operator in ("==", "!=", "%in%") and environment.is_inexact(node):
                if not has_labels(other):
                    raise ValueError(f"{node.text} has integers past 2^53, so write the value in quotes")
                pair[side] = factorize(values, node.name)
        return pair

    def _in_training_unit(self, value: Value, text: str) -> Value:
        """R chooses a difference's unit from its values, so new rows are given the one chosen in training."""
        if not (isinstance(value, Times) and value.clock.is_duration):
            return value
        return value.on(self.memory.clocks.setdefault(text, value.clock))

    def _call(self, node: Call) -> Value:
        name, results, learning = _function_name(node), self.memory.results, self.environment.learning
        key = f"{node.text} as written" if self.written and name not in _LEARNERS else node.text
        if name not in _LEARNERS and key in results:
            return results[key]
        if name == "[" and (columns := self._matrix_columns(node)) is not None:
            return columns
        inner = _Evaluator(self.environment, True) if name in _STEPWISE else self
        values = [inner._argument(name, position, operand) for position, operand in enumerate(node.operands)]
        if name == "cbind":
            return bind_columns(values, _argument_names(node))
        function = FUNCTIONS[name]
        clocks = [value.clock for value in values if isinstance(value, Times)] if name in KEEPS_CLOCK else []
        if clocks:
            values = [value.on(clocks[0]) if isinstance(value, Times) else value for value in values]
        positional, variadic, named = match_arguments(function, node.keywords, values)
        if name in FACTOR_MAKERS:
            positional[0] = as_factor(positional[0])
        if name in _LEARNERS:
            if key not in results:
                results[key] = function(*positional, *variadic, **named)
            return results[key](positional[0], *variadic)
        if name in ACROSS_ROWS and not learning:
            raise ValueError(
                "this depends on the other rows, so it cannot be repeated on new data; make it a column"
            )
        value: Any = function(*positional, *variadic, **named)
        value = Times(value, clocks[0]) if clocks else self._in_training_unit(value, node.text)
        # A summary such as mean(x) or x[1] is stored, so that new rows use its training value.
        may_shorten = name in ACROSS_ROWS or name == "["
        if learning and (name in STATISTICS or (may_shorten and len(value) != self.environment.n_rows)):
            results[key] = value
        return value

    def _matrix_columns(self, node: Call) -> Columns | None:
        """``x[, j]`` of a named matrix, which reads only those columns: the others may hold text."""
        source, *indices = node.operands
        keys = self.environment.matrix_keys(source) if isinstance(source, Name) else None
        if not isinstance(source, Name) or not keys or (len(indices) == 1 and isinstance(keys[0], int)):
            return None
        numbered = Columns(np.arange(len(keys), dtype=float)[None], tuple(map(str, keys)))
        chosen = [self._argument("[", position, index) for position, index in enumerate(indices, 1)]
        columns = subscript(numbered, *([None, *chosen] if len(chosen) == 1 else chosen))
        return self.environment.matrix(source, numbers(columns)[0].astype(np.intp).tolist())

    def _argument(self, function: str, position: int, node: Node) -> Value:
        environment = self.environment
        if isinstance(node, Name):
            if function == "C" and position > 0 and f"contr.{node.name.removeprefix('contr.')}" in CONTRASTS:
                return constant(node.name)
            if function == "reorder" and position == 2 and node.name in STATISTICS:
                return constant(node.name)
            # A factor is matched by label, so skip the type check: new data may have "4" for 4.
            if function in FACTOR_MAKERS and position == 0 and environment.is_column(node):
                return factorize(environment.raw(node), node.name)
            if function in _LABELLING and environment.is_inexact(node):
                return factorize(environment.raw(node), node.name)
        value = self.value(node)
        is_index = function == "[" and position > 0 and isinstance(value, np.ndarray)
        if is_index and not self.memory.constants.keys().isdisjoint(names_in(node)):
            raise ValueError(f"{node.text} could count from 0 or from 1, so take that subscript in Python")
        return value


def _argument_names(node: Call) -> list[str]:
    """Name each argument by its keyword or, if it is a bare column, by that column."""
    return [
        keyword or (operand.name if type(operand) is Name else "")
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
