"""Wilkinson and Rogers' (1973) operators on lists of terms, in the order that R gives them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import comb
from typing import TypeAlias

from hdda.formulas.syntax import Call, Chain, FormulaError, Literal, Name, Node, Unary

Term: TypeAlias = tuple[int, ...]
"""The positions of a term's variables, in increasing order."""

TermSet: TypeAlias = dict[Term, None]

MAX_INTERACTIONS = 100_000
MAX_ORDER = 32
MAX_PRODUCTS = 5 * MAX_INTERACTIONS  # counts repeated terms too, so it bounds the time taken
_OPERATORS = {"+", "-", "*", "/", ":", "^", "%in%"}
_TOO_MANY_TERMS = f"the formula expands to more than {MAX_INTERACTIONS:,} interactions"


def _union(terms: Iterable[Term]) -> Term:
    return tuple(sorted({variable for term in terms for variable in term}))


class Expansion:
    """One walk over a formula's right side, which numbers the variables as it meets them.

    Attributes
    ----------
    variables
        The columns and calls met so far.
    intercept
        Whether the last mention of 0 or 1 left the intercept in.
    """

    def __init__(self, response: Node | None, dot: Sequence[Name] | None) -> None:
        self.variables: dict[Node, int] = {} if response is None else {response: 0}
        self.intercept = True
        self._dot = dot
        self._n_products = 0

    def expand(self, node: Node, adding: bool = True) -> TermSet:
        """Return the terms that a node stands for; ``adding`` is false under a minus sign."""
        if isinstance(node, Literal):
            return self._constant(node, adding)
        if isinstance(node, Name) and node.name == ".":
            if self._dot is None:
                raise FormulaError("the '.' has no columns to stand for", node.at)
            return {self._variable(name): None for name in self._dot}
        if isinstance(node, Call) and node.function == "(":
            return self.expand(node.operands[0], adding)
        if isinstance(node, Unary) and node.operator in "+-":
            if node.operator == "+":
                return self.expand(node.operand, adding)
            self.expand(node.operand, not adding)  # Adds no term, but records the variables and a -1.
            return {}
        if isinstance(node, Chain) and _OPERATORS.issuperset(node.operators):
            return self._chain(node, adding)
        return {self._variable(node): None}

    def _variable(self, node: Node) -> Term:
        return (self.variables.setdefault(node, len(self.variables)),)

    def _constant(self, node: Literal, adding: bool) -> TermSet:
        if isinstance(node.value, str):
            raise FormulaError("a column's name goes in backticks, not quotation marks", node.at)
        if node.value in (0, 1):
            self.intercept = adding if node.value == 1 else not adding
        elif node.value is not None:
            message = "the only numbers that can be terms are 0 and 1; put arithmetic inside I()"
            raise FormulaError(message, node.at)
        return {}

    def _chain(self, node: Chain, adding: bool) -> TermSet:
        terms = self.expand(node.operands[0], adding)
        for operator, operand in node.links():
            if operator == "^":
                terms = self._power(terms, operand)
            elif operator == "-":
                for term in self.expand(operand, not adding):
                    terms.pop(term, None)
            elif operator == "+":
                terms |= self.expand(operand, adding)
            else:
                terms = self._combine(operator, terms, self.expand(operand, adding), operand)
        return terms

    def _combine(self, operator: str, left: TermSet, right: TermSet, node: Node) -> TermSet:
        if operator == ":" or not left:
            return self._interact(left, right, node)
        if operator == "*":
            return left | right | self._interact(left, right, node)
        if operator == "/":
            return left | self._interact({_union(left): None}, right, node)
        return self._interact(left, {_union(right): None}, node)

    def _power(self, base: TermSet, exponent: Node) -> TermSet:
        value = exponent.value if isinstance(exponent, Literal) else None
        if not isinstance(value, float) or not value >= 1:
            message = "a power of terms must be a number, 1 or more; put arithmetic inside I()"
            raise FormulaError(message, exponent.at)
        power = int(min(value, len(base)))
        n_main = sum(len(term) == 1 for term in base)
        if any(comb(n_main, k) > MAX_INTERACTIONS for k in range(2, min(power, MAX_ORDER) + 1)):
            raise FormulaError(_TOO_MANY_TERMS, exponent.at)
        terms = base
        for _ in range(1, power):
            terms = self._interact(base, terms, exponent)
        return terms

    def _interact(self, left: TermSet, right: TermSet, node: Node) -> TermSet:
        self._n_products += len(left) * len(right)
        if self._n_products > MAX_PRODUCTS:
            raise FormulaError(_TOO_MANY_TERMS, node.at)
        terms: TermSet = {}
        for first in left:
            for second in right:
                term = tuple(sorted({*first, *second}))
                if len(term) > MAX_ORDER:
                    raise FormulaError(f"a term has more than {MAX_ORDER} variables", node.at)
                terms[term] = None
            if len(terms) > MAX_INTERACTIONS:
                raise FormulaError(_TOO_MANY_TERMS, node.at)
        return terms
