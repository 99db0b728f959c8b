"""The model frame: a formula's variables on the rows that a model uses."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Array, Matrix, Positions, Vector
from hdda.conditions import quoted, warn
from hdda.formulas.encoding import Encoding, attach_own_contrasts, learn_encoding
from hdda.formulas.environment import Environment
from hdda.formulas.evaluation import evaluate, gaps_in
from hdda.formulas.mappings import new_table, training_table
from hdda.formulas.parser import parse
from hdda.formulas.row_arguments import check_length, choose_rows, numeric_argument, read_argument
from hdda.formulas.syntax import name_nodes
from hdda.formulas.table import Table
from hdda.formulas.terms import Terms, expand_formula
from hdda.formulas.values import (
    Columns,
    Variable,
    as_factor,
    missing,
    numbers,
    vector,
)
from hdda.frames.columns import Factor, factorize
from hdda.frames.rows import RowLabels
from hdda.frames.tables import as_frame
from hdda.regression.design import Design

_NA_ACTIONS = ("na.omit", "na.exclude", "na.fail", "na.pass")
_WEIGHTS, _OFFSET = "(weights) ", "(offset) "  # The space keeps these apart from any variable's text.


@dataclass(frozen=True, eq=False)
class ModelFrame:
    """A formula's variables, evaluated.

    Attributes
    ----------
    encoding
        How the variables become columns.
    table
        The whole table that they came from.
    variables
        The values of those that the model uses, by their text. New data lack the response.
    rows
        The positions in ``data`` of the rows kept, or None for all.
    omitted
        The positions of the rows dropped for a missing value.
    na_action
        What was done about missing values.
    chosen
        If any were omitted, the positions of the rows that ``subset`` asked for, in its order.
    """

    encoding: Encoding
    table: Table
    variables: dict[str, Variable]
    rows: Positions | None = None
    omitted: Positions = field(default_factory=lambda: np.empty(0, dtype=np.intp))
    na_action: str = "na.pass"
    chosen: Positions | None = None

    @property
    def data(self) -> pd.DataFrame:
        """The whole table, as a frame."""
        return self.table.frame

    @cached_property
    def n_rows(self) -> int:
        """The number of rows kept."""
        return self.table.n_rows if self.rows is None else len(self.rows)

    @cached_property
    def index(self) -> pd.Index:
        """The labels of the rows kept."""
        return self.data.index if self.rows is None else self.data.index[self.rows]

    @property
    def kept(self) -> Positions | slice:
        """The rows kept, as an index into ``data``."""
        return slice(None) if self.rows is None else self.rows

    @property
    def response_name(self) -> str:
        """The left side of the formula, or nothing."""
        terms = self.encoding.terms
        return terms.names[0] if terms.has_response else ""

    @property
    def _response(self) -> Variable | None:
        terms = self.encoding.terms
        return self.variables.get(terms.texts[0]) if terms.has_response else None

    @property
    def response(self) -> Vector | Matrix | Factor | None:
        """The response; a matrix only if it has several columns."""
        value = self._response
        if isinstance(value, Columns):
            return value.values if len(value.names) > 1 else vector(value)
        return value

    @property
    def response_columns(self) -> tuple[str, ...]:
        """The names of the response's columns."""
        value = self._response
        return value.names if isinstance(value, Columns) else (self.response_name,)

    @cached_property
    def weights(self) -> Vector | None:
        """The ``weights`` argument."""
        return vector(self.variables[_WEIGHTS]) if _WEIGHTS in self.variables else None

    @cached_property
    def offset(self) -> Vector | None:
        """The sum of the ``offset()`` terms and the ``offset`` argument."""
        terms = self.encoding.terms
        texts = [*(terms.texts[i] for i in terms.offsets), _OFFSET]
        parts = [vector(self.variables[text]) for text in texts if text in self.variables]
        return sum(parts[1:], parts[0]) if parts else None

    def predictors(self) -> dict[str, Variable]:
        """Return the variables that are part of some term, by name."""
        terms = self.encoding.terms
        return {terms.names[i]: self.variables[terms.texts[i]] for i in terms.predictors}

    def design(self) -> Design:
        """Build the model matrix as blocks; its plain numeric columns are not copied."""
        return self.encoding.design(self.variables, self.n_rows)

    def matrix(self) -> Matrix:
        """Build the model matrix as a new column-major array."""
        return self.encoding.matrix(self.variables, self.n_rows)

    def evaluate(self, given: Any, name: str) -> Vector:
        """Read a further argument as ``weights`` was read, on the rows kept."""
        return numeric_argument(Environment(self.table), given, name)[self.kept]

    def relearnt_design(self, rows: Positions, contrasts: Any) -> Design:
        """Build the design of all the rows kept, with levels and transforms learnt from some of them."""
        terms = self.encoding.terms
        scope = Environment(self.table, rows=rows if self.rows is None else self.rows[rows])
        variables = _evaluate(scope, terms, terms.predictors)
        if doubtful := _not_surely_finite(variables):
            raise ValueError(f"missing or infinite values in {quoted(doubtful)}, when learnt from fewer rows")
        for text, value in variables.items():
            if isinstance(value, Factor) and value.kind != "logical":
                variables[text] = value.drop_unused()
        attach_own_contrasts(variables, terms, self.data)
        encoding = learn_encoding(terms, scope.memory, variables, contrasts, False)
        scope = Environment(self.table, scope.memory, rows=self.rows)
        return encoding.design(_replay(scope, encoding, terms.predictors), self.n_rows)

    def with_terms(self, terms: Terms) -> ModelFrame:
        """Keep the rows and variables, but make other terms of them."""
        return replace(self, encoding=replace(self.encoding, terms=terms))

    @cached_property
    def row_labels(self) -> RowLabels:
        """The labels of the rows kept and, under ``na.exclude``, the places of those omitted."""
        if self.na_action != "na.exclude" or self.chosen is None:
            return RowLabels(self.index)
        places = np.flatnonzero(np.isin(self.chosen, self.omitted, invert=True))
        return RowLabels(self.index, self.data.index[self.chosen], places)

    def pad(self, values: Array) -> tuple[Array, pd.Index]:
        """Label results by row; under ``na.exclude``, the omitted rows return as NaN."""
        return self.row_labels.pad(values)

    def original(self, given: Any, name: str) -> Any:
        """Read a further argument on the rows kept, as labels: a plain column keeps its own type."""
        if isinstance(given, str) and given in self.table.positions:
            return self.table.array(self.table.positions[given])[self.kept]
        if isinstance(given, str):
            value = read_argument(Environment(self.table), given, name)
            return (vector(value) if isinstance(value, Columns) else value)[self.kept]
        check_length(self.data, given, name)
        return factorize(given, name)[self.kept]

    def to_pandas(self) -> pd.DataFrame:
        """Lay the frame out as R's ``model.frame`` does; a matrix gives ``name.column`` columns."""
        terms = self.encoding.terms
        names = dict(zip(terms.texts, terms.names, strict=True))
        columns: dict[str, Any] = {}
        positions, clocks = self.table.positions, self.encoding.memory.clocks
        for text in dict.fromkeys([*terms.texts, *self.variables]):
            name, value = names.get(text, text.strip()), self.variables.get(text)
            if value is None or (name in clocks and name in positions):
                if name in positions:
                    columns[name] = self.table.array(positions[name])[self.kept]
            elif isinstance(value, Columns) and len(value.names) > 1:
                labels = (f"{name}.{label or j + 1}" for j, label in enumerate(value.names))
                columns.update(zip(labels, value.values.T, strict=True))
            elif isinstance(value, Factor):
                plain = value.kind == "logical" and not missing(value).any()
                columns[name] = value.codes == 1 if plain else value.to_pandas()
            else:
                columns[name] = vector(value)
        return pd.DataFrame(columns, index=self.index)


def build_frame(
    formula: str,
    data: Any,
    *,
    subset: Any = None,
    weights: Any = None,
    offset: Any = None,
    groups: Any = None,
    na_action: str | None = "na.omit",
    contrasts: Any = None,
    drop_unused_levels: bool = True,
    drop_unused_classes: bool = True,
) -> ModelFrame:
    """Evaluate a formula on a table, as R's ``model.frame`` does.

    Transforms are learnt from every row; then ``subset`` and ``na_action`` choose the rows; then
    levels without rows are dropped: the predictors' if ``drop_unused_levels``, and the response's
    too if ``drop_unused_classes``. ``data`` may be a mapping of variables, or an earlier frame's `Table`.
    ``groups`` only has its variables gathered from a mapping, for `ModelFrame.original`.
    """
    na_action = read_na_action(na_action)
    scope = Environment(training_table(formula, data, subset, weights, offset, groups))
    terms = expand_formula(formula, scope.table.variable_names())
    if terms.repeats_response:
        warn("the response appeared on the right-hand side and was dropped")
    variables = _evaluate(scope, terms, terms.used)
    for text, name, given in ((_WEIGHTS, "weights", weights), (_OFFSET, "offset", offset)):
        if given is not None:
            variables[text] = numeric_argument(scope, given, name)
    doubtful = _not_surely_finite(variables)
    gaps = {text: missing(variables[text]) for text in doubtful}
    gaps |= {terms.texts[i]: gaps_in(scope, terms.variables[i], formula) for i in terms.removed}
    rows, omitted, chosen = choose_rows(scope, subset, {} if na_action == "na.pass" else gaps, na_action)
    if rows is not None:
        variables = {text: value[rows] for text, value in variables.items()}
    _check_finite(variables, doubtful)
    for text, value in variables.items():
        if isinstance(value, Factor) and value.kind != "logical":
            is_response = terms.has_response and text == terms.texts[0]
            if value.kind == "text" or (drop_unused_levels and (drop_unused_classes or not is_response)):
                variables[text] = value.drop_unused()
    replayed = offset if isinstance(offset, str) else offset is not None
    if scope.table.frame.attrs:
        for name in attach_own_contrasts(variables, terms, scope.table.frame):
            warn(f"the contrasts of '{name}' are not used, since some of its levels have no rows")
    encoding = learn_encoding(terms, scope.memory, variables, contrasts, replayed)
    return ModelFrame(encoding, scope.table, variables, rows, omitted, na_action, chosen)


def read_na_action(na_action: Any) -> str:
    """Check the name of a policy for missing values; as in R, None takes no action."""
    if na_action is not None and na_action not in _NA_ACTIONS:
        raise ValueError(f"na_action must be one of {quoted(_NA_ACTIONS)}, not {na_action!r}")
    return na_action or "na.pass"


def replay_frame(encoding: Encoding, newdata: Any, *, lenient: bool = False) -> ModelFrame:
    """Code new rows as the training rows were; every row is kept, with NaN where it is missing.

    If ``lenient``, an absent column or an unseen level is a warning and counts as missing.
    """
    if encoding.offset is True:
        raise ValueError(
            "the offset was given as an array, so it is unknown for new data: "
            "give it as text, or as offset() in the formula"
        )
    scope, terms = Environment(read_new_rows(encoding, newdata), encoding.memory, lenient), encoding.terms
    variables = _replay(scope, encoding, terms.predictors + terms.offsets)
    if isinstance(encoding.offset, str):
        variables[_OFFSET] = numeric_argument(scope, encoding.offset, "offset")
    return ModelFrame(encoding, scope.table, variables)


def read_new_rows(encoding: Encoding, newdata: Any, name: str = "newdata") -> Table:
    """New rows as a table; of a mapping, only the variables that vary by row and that the model uses."""
    if not isinstance(newdata, Mapping):
        return newdata if isinstance(newdata, Table) else Table(as_frame(newdata, name))
    terms, memory = encoding.terms, encoding.memory
    nodes = [terms.variables[i] for i in terms.predictors + terms.offsets]
    nodes += [parse(encoding.offset)] if isinstance(encoding.offset, str) else []
    names = [each for node in nodes for each in name_nodes(node) if each.name not in memory.constants]
    return new_table(names, newdata, memory.matrices, name)


def _replay(scope: Environment, encoding: Encoding, positions: tuple[int, ...]) -> dict[str, Variable]:
    """Evaluate variables on new rows, and give each factor the encoding's levels."""
    variables = _evaluate(scope, encoding.terms, positions)
    for text, value in variables.items():
        if (model := encoding.factors.get(text)) is not None:
            variables[text] = replace(model, codes=scope.known_codes(as_factor(value), model, text))
        elif isinstance(value, Factor):
            variables[text] = vector(value)
        elif isinstance(value, Columns) and len(value.names) != len(
            names := encoding.matrices.get(text, ("",))
        ):
            raise ValueError(f"{text} has {len(value.names)} columns, but had {len(names)} in training")
    return variables


def _evaluate(scope: Environment, terms: Terms, positions: tuple[int, ...]) -> dict[str, Variable]:
    nodes = [terms.variables[i] for i in positions]
    return dict(zip([terms.texts[i] for i in positions], evaluate(scope, nodes, terms.source), strict=True))


def _not_surely_finite(variables: dict[str, Variable]) -> list[str]:
    """Screen variables for missing and infinite values: a finite sum rules both out."""
    total = np.add.reduce
    with np.errstate(all="ignore"):
        return [
            text
            for text, value in variables.items()
            if (
                value.codes.min(initial=0) < 0
                if isinstance(value, Factor)
                else not math.isfinite(total(numbers(value), None))
            )
        ]


def _check_finite(variables: dict[str, Variable], doubtful: list[str]) -> None:
    numeric = (text for text in doubtful if not isinstance(variables[text], Factor))
    if infinite := [text.strip() for text in numeric if np.isinf(numbers(variables[text])).any()]:
        raise ValueError(f"infinite values in {quoted(infinite)}")
