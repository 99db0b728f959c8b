"""A formula's variables and terms, and the revision of one formula by another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain

from hdda.formulas.algebra import Expansion, Term
from hdda.formulas.parser import formula_text, parse_formula
from hdda.formulas.syntax import (
    BINARY_PRECEDENCE,
    Call,
    Chain,
    FormulaError,
    Literal,
    Name,
    Node,
    names_in,
    parenthesize,
    replace_dot,
)


@dataclass(frozen=True, eq=False)
class Terms:
    """What R's ``terms`` holds: the meaning of a formula, before any value is read.

    Attributes
    ----------
    source
        The text that was parsed; empty after `revised`.
    variables
        Every column or call that is mentioned, in order; the response, if any, is first.
    members
        Each term's variables, as positions in ``variables``. Terms are sorted by their order.
    has_response, intercept
        Whether the formula has a left side, and an intercept.
    offsets
        The positions of the ``offset()`` variables.
    dot
        The columns that ``.`` stands for, if the formula has one.
    repeats_response
        Whether the response was also given as a term, which is left out.
    """

    source: str
    variables: tuple[Node, ...]
    members: tuple[Term, ...]
    has_response: bool
    intercept: bool
    offsets: tuple[int, ...]
    dot: tuple[Name, ...] | None
    repeats_response: bool

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The variables' names as a model frame has them: a plain column gets no backticks."""
        return tuple(v.name if type(v) is Name else v.text for v in self.variables)

    @cached_property
    def texts(self) -> tuple[str, ...]:
        """The variables as R prints them."""
        return tuple(variable.text for variable in self.variables)

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The terms' labels."""
        return tuple(":".join([self.texts[i] for i in term]) for term in self.members)

    @cached_property
    def predictors(self) -> tuple[int, ...]:
        """The positions of the variables that are part of some term."""
        return tuple(sorted({i for term in self.members for i in term}))

    @cached_property
    def used(self) -> tuple[int, ...]:
        """The positions of the response, the predictors and the offsets."""
        return tuple(sorted({*self._response, *self.predictors, *self.offsets}))

    @property
    def _response(self) -> tuple[int, ...]:
        return (0,) if self.has_response else ()

    @cached_property
    def removed(self) -> tuple[int, ...]:
        """The positions of variables in no term. As in R, their missing values still drop a row."""
        return tuple(sorted(set(range(len(self.variables))) - set(self.used)))

    @cached_property
    def formula(self) -> str:
        """The formula as R prints it, with the dot written out."""
        left, right = parse_formula(self.source or self.written_out())
        return formula_text(left, right if self.dot is None else replace_dot(right, _sum(self.dot)))

    @cached_property
    def keys(self) -> tuple[frozenset[str], ...]:
        """Each term as a set of variables' names, by which formulas can be compared."""
        return tuple(frozenset(self.texts[i] for i in term) for term in self.members)

    @cached_property
    def _terms_with(self) -> dict[int, list[int]]:
        positions = defaultdict(list)
        for position, term in enumerate(self.members):
            for variable in term:
                positions[variable].append(position)
        return positions

    def has_margin(self, position: int, variable: int) -> bool:
        """Tell whether a term, less one variable, is empty or lies within an earlier term.

        If so, that variable is coded by contrasts; if not, by an indicator for every level
        (Chambers and Hastie 1992, section 2.4).
        """
        rest = set(self.members[position]) - {variable}
        if not rest:
            return True
        candidates = min((self._terms_with[i] for i in rest), key=len)
        return any(j < position and rest.issubset(self.members[j]) for j in candidates)

    def nodes(self, position: int) -> tuple[Node, ...]:
        """Return the variables of a term."""
        return tuple(self.variables[i] for i in self.members[position])

    def revised(self, keep: Iterable[int] | None = None, add: Iterable[tuple[Node, ...]] = ()) -> Terms:
        """Keep some terms, or all, and add others, ordered and labelled as `update_formula` would."""
        positions = dict(zip(self.texts, range(len(self.texts)), strict=True))
        variables = list(self.variables)
        members = list(self.members) if keep is None else [self.members[j] for j in keep]
        for term in add:
            for node in term:
                if positions.setdefault(node.text, len(variables)) == len(variables):
                    variables.append(node)
            members.append(tuple(sorted(positions[node.text] for node in term)))
        members.sort(key=len)
        mentioned = dict.fromkeys(chain(self._response, *members, self.offsets))
        renumbered = dict(zip(mentioned, range(len(mentioned)), strict=True))
        return replace(
            self,
            source="",
            variables=tuple(variables[i] for i in mentioned),
            members=tuple(tuple(sorted(renumbered[i] for i in term)) for term in members),
            offsets=tuple(renumbered[i] for i in self.offsets),
            dot=None,
            repeats_response=False,
        )

    def written_out(self) -> str:
        """Write the formula as a plain sum of its terms, as R's ``update`` does."""
        texts = [parenthesize(variable, BINARY_PRECEDENCE["+"]).text for variable in self.variables]
        parts = [":".join([texts[i] for i in term]) for term in self.members]
        right = " + ".join(parts + [texts[i] for i in self.offsets]) or "1"
        left = f"{self.variables[0].text} ~ " if self.has_response else "~"
        return left + right + ("" if self.intercept else " - 1")


def _sum(nodes: tuple[Node, ...]) -> Node:
    if len(nodes) > 1:
        return Chain(nodes, ("+",) * (len(nodes) - 1))
    return nodes[0] if nodes else Literal(1.0, "1")


def _is_offset(node: Node) -> bool:
    return isinstance(node, Call) and node.function.removeprefix("stats::") == "offset"


@lru_cache(maxsize=16)
def _expand(source: str, columns: tuple[str, ...] | None) -> Terms:
    left, right = parse_formula(source)
    in_response = set() if left is None else set(names_in(left))
    dot = None if columns is None else tuple(Name(c) for c in columns if c not in in_response)
    expansion = Expansion(left, dot)
    try:
        terms = expansion.expand(right)
    except FormulaError as error:
        raise error.shown_in(source) from None
    variables = tuple(expansion.variables)
    offsets = {i for i, variable in enumerate(variables) if _is_offset(variable)}
    repeats_response = left is not None and (0,) in terms
    if repeats_response:
        del terms[(0,)]
    return Terms(
        source,
        variables,
        members=tuple(sorted(filter(offsets.isdisjoint, terms), key=len)),
        has_response=left is not None,
        intercept=expansion.intercept,
        offsets=tuple(sorted(offsets)),
        dot=dot,
        repeats_response=repeats_response,
    )


@lru_cache(maxsize=128)
def _has_dot(source: str) -> bool:
    return "." in names_in(parse_formula(source)[1])


def expand_formula(source: str, columns: Iterable[Hashable] | None = None) -> Terms:
    """Find a formula's terms; a dot stands for the ``columns`` that the response does not use.

    Examples
    --------
    >>> expand_formula("y ~ a * . - b", ["y", "a", "b"]).labels
    ('a', 'a:b')
    """
    parse_formula(source)  # Checks the type first: the caches would raise "unhashable" instead.
    uses_columns = columns is not None and _has_dot(source)
    return _expand(source, tuple(map(str, columns or ())) if uses_columns else None)


def update_formula(old: str, new: str) -> str:
    """Revise a formula: on each side of ``new``, a dot stands for that side of ``old``.

    Examples
    --------
    >>> update_formula("y ~ a * b", "log(.) ~ . - a:b + c")
    'log(y) ~ a + b + c'
    """
    old_left, old_right = parse_formula(old)
    left, right = parse_formula(new)
    if old_left is not None:
        left = old_left if left is None else replace_dot(left, old_left)
    return expand_formula(formula_text(left, replace_dot(right, old_right))).written_out()
