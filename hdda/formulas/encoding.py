"""All that a fit must remember of its formula and data in order to code new rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix, Positions
from hdda.conditions import nearest_name, warn
from hdda.formulas.contrasts import Coding, contrast_coding, indicators
from hdda.formulas.environment import Memory
from hdda.formulas.layout import Part, TermLayout
from hdda.formulas.parser import parse
from hdda.formulas.syntax import Call, Name, Node
from hdda.formulas.terms import Terms
from hdda.formulas.values import Columns, ContrastedFactor, Variable, check_size
from hdda.frames.columns import Factor
from hdda.frames.tables import own_contrasts
from hdda.regression.design import Block, Design


@dataclass(frozen=True, eq=False)
class Encoding:
    """A formula's terms, with the levels, contrasts and transforms learnt from the training data.

    The mappings are keyed by a variable's text; a variable in none of them is one numeric column.

    Attributes
    ----------
    terms
        The formula's meaning.
    memory
        The statistics and transforms learnt inside terms.
    factors
        Each factor's levels, as a factor without rows.
    matrices
        Each matrix variable's column names.
    chosen
        The contrasts that the user asked for, by name or as a coding.
    offset
        The ``offset`` argument's text; True if it was an array, which cannot be replayed.
    """

    terms: Terms
    memory: Memory
    factors: dict[str, Factor]
    matrices: dict[str, tuple[str, ...]]
    chosen: dict[str, str | Coding]
    offset: str | bool

    @property
    def inputs(self) -> list[Node]:
        """The expressions that new rows must give: the predictors and the offsets."""
        nodes = [self.terms.variables[i] for i in (*self.terms.predictors, *self.terms.offsets)]
        return [*nodes, parse(self.offset)] if isinstance(self.offset, str) else nodes

    @property
    def xlevels(self) -> dict[str, list[str]]:
        """The levels of each factor or text predictor, by name."""
        found = self._factor_predictors()
        return {
            name: list(self.factors[text].levels)
            for name, text in found
            if self.factors[text].kind != "logical"
        }

    @property
    def contrasts(self) -> dict[str, Any]:
        """The contrasts of each factor predictor: a name, or the matrix that was given."""
        found = {name: self._contrast(text) for name, text in self._factor_predictors()}
        return {name: c if isinstance(c, str) else c.matrix() for name, c in found.items()}

    def _factor_predictors(self) -> list[tuple[str, str]]:
        names, texts = self.terms.names, self.terms.texts
        return [(names[i], texts[i]) for i in self.terms.predictors if texts[i] in self.factors]

    def _contrast(self, text: str) -> str | Coding:
        return self.chosen.get(text, "contr.poly" if self.factors[text].ordered else "contr.treatment")

    def _part(self, text: str, every_level: bool) -> Part:
        if text not in self.factors:
            names = self.matrices.get(text, ("",))
            return Part(text, ("",) if len(names) == 1 else names)
        levels = self.factors[text].levels
        coding = _coding(text, levels, self._contrast(text))
        coding = indicators(levels) if every_level else coding
        return Part(text, coding.names, coding)

    @cached_property
    def layouts(self) -> dict[int, TermLayout]:
        """The layout of each term that is more than one numeric variable, by its position.

        A factor gets a column for every level if the term's margin is absent. Without an
        intercept, so does the first factor of all.
        """
        terms, layouts = self.terms, {}
        needs_constant = not terms.intercept
        for position, members in enumerate(terms.members):
            first = terms.texts[members[0]]
            if len(members) == 1 and first not in self.factors and first not in self.matrices:
                continue
            parts = []
            for i in members:
                is_factor = terms.texts[i] in self.factors
                every_level = is_factor and (needs_constant or not terms.has_margin(position, i))
                needs_constant &= not is_factor
                parts.append(self._part(terms.texts[i], every_level))
            layouts[position] = TermLayout(terms.labels[position], tuple(parts))
        return layouts

    @cached_property
    def column_names(self) -> list[str]:
        """The names of the design's columns."""
        names = ["(Intercept)"] if self.terms.intercept else []
        for position, label in enumerate(self.terms.labels):
            names += self.layouts[position].names if position in self.layouts else (label,)
        return names

    @cached_property
    def assign(self) -> Positions:
        """Each column's term, counted from 1; the intercept's is 0."""
        widths = np.ones(len(self.terms.members) + 1, dtype=np.intp)
        widths[0] = self.terms.intercept
        for position, layout in self.layouts.items():
            widths[position + 1] = layout.width
        return np.arange(len(widths)).repeat(widths)

    @cached_property
    def term_blocks(self) -> list[range]:
        """The positions of each term's blocks in the design."""
        counts = (
            self.layouts[j].n_blocks if j in self.layouts else 1 for j in range(len(self.terms.members))
        )
        return [range(*ends) for ends in pairwise(accumulate(counts, initial=0))]

    def design(self, variables: Mapping[str, Any], n_rows: int) -> Design:
        """Build the design from variables that have this encoding's levels."""
        blocks: list[Block] = []
        layouts = self.layouts
        check_size(n_rows, sum(layout.n_blocks for layout in layouts.values()))
        for position, label in enumerate(self.terms.labels):
            if position in layouts:
                layout = layouts[position]
                blocks += layout.blocks([variables[part.text] for part in layout.parts])
            else:
                blocks.append(variables[label])
        return Design(n_rows, self.terms.intercept, tuple(blocks))

    def matrix(self, variables: Mapping[str, Any], n_rows: int) -> Matrix:
        """Build the same columns as a column-major matrix, writing each in place."""
        check_size(n_rows, len(self.assign))
        out, start = np.empty((len(self.assign), n_rows)), int(self.terms.intercept)
        out[:start] = 1.0
        for position, label in enumerate(self.terms.labels):
            if layout := self.layouts.get(position):
                layout.write(
                    [variables[part.text] for part in layout.parts], out[start : start + layout.width]
                )
            else:
                out[start] = variables[label]
            start += layout.width if layout else 1
        return out.T


def _coding(text: str, levels: tuple[str, ...], contrast: object) -> Coding:
    try:
        return contrast_coding(levels, contrast)
    except ValueError as error:
        raise ValueError(f"{text}: {error}") from None


def learn_encoding(
    terms: Terms, memory: Memory, variables: Mapping[str, Variable], contrasts: Any, offset: str | bool
) -> Encoding:
    """Note the levels and shapes of the training variables, and check the contrasts asked for."""
    shaped = {text: value for text, value in variables.items() if type(value) is not np.ndarray}
    factors = {text: value.without_rows() for text, value in shaped.items() if isinstance(value, Factor)}
    matrices = {text: value.names for text, value in shaped.items() if isinstance(value, Columns)}
    asked = {t: f.contrast for t, f in factors.items() if isinstance(f, ContrastedFactor)}
    if contrasts is not None:
        asked |= _by_text(contrasts, terms, factors)
    codings = {text: _coding(text, factors[text].levels, contrast) for text, contrast in asked.items()}
    chosen = {
        text: contrast if isinstance(contrast, str) else codings[text] for text, contrast in asked.items()
    }
    return Encoding(terms, memory, factors, matrices, chosen, offset)


def attach_own_contrasts(variables: dict[str, Variable], terms: Terms, data: pd.DataFrame) -> list[str]:
    """Give each factor the contrasts that the table records for it. Return those that have lost a level."""
    recorded, lapsed = own_contrasts(data), []
    for i in terms.predictors if recorded else ():
        node, text = terms.variables[i], terms.texts[i]
        while isinstance(node, Call) and node.function in ("(", "I", "as.factor"):
            node = node.operands[0]
        if isinstance(node, Name) and node.name in recorded and isinstance(old := variables[text], Factor):
            if len(old.levels) < len(data[node.name].cat.categories):
                lapsed.append(text)
            else:
                variables[text] = ContrastedFactor(
                    old.codes, old.levels, old.kind, old.ordered, old.originals, recorded[node.name]
                )
    return lapsed


def _by_text(contrasts: Any, terms: Terms, factors: Mapping[str, Factor]) -> dict[str, object]:
    if not isinstance(contrasts, Mapping):
        raise TypeError("contrasts must be a dict such as {'f': 'contr.sum'}")
    texts = dict(zip(terms.names, terms.texts, strict=True))
    for name in contrasts:
        if name not in texts:
            warn(f"variable '{name}' is absent, its contrast will be ignored{nearest_name(str(name), texts)}")
        elif texts[name] not in factors:
            raise ValueError(f"contrasts apply only to factors, and '{name}' is not one")
    return {texts[name]: contrast for name, contrast in contrasts.items() if name in texts}
