"""The tree of an R expression, and its text as R would print it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, TypeAlias

BINARY_PRECEDENCE = {
    "~": 1,
    **dict.fromkeys(["|", "||"], 2),
    **dict.fromkeys(["&", "&&"], 3),
    **dict.fromkeys(["==", "!=", "<", ">", "<=", ">="], 5),
    **dict.fromkeys(["+", "-"], 6),
    **dict.fromkeys(["*", "/"], 7),
    **dict.fromkeys(["%%", "%/%", "%in%", "%*%"], 8),
    ":": 9,
    "^": 11,
}
UNARY_PRECEDENCE = {"~": 1, "!": 4, "+": 10, "-": 10}
CONSTANTS: dict[str, float | bool | None] = {
    "TRUE": True,
    "FALSE": False,
    "NULL": None,
    "Inf": float("inf"),
    **dict.fromkeys(["NA", "NaN", "NA_real_", "NA_integer_", "NA_character_"], float("nan")),
}
NAME_PATTERN = r"(?:[^\W\d_]|\.(?!\d))[\w.]*"
ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}

UNSPACED = {"/", "^", ":", "%%", "%/%"}
_RESERVED = {*CONSTANTS, "if", "else", "repeat", "while", "function", "for", "in", "next", "break"}
_is_plain_name = re.compile(NAME_PATTERN).fullmatch


class FormulaError(ValueError):
    """A mistake in a formula, found at character ``at`` of its text, if that is known."""

    def __init__(self, message: str, at: int | None = None) -> None:
        super().__init__(message)
        self.at = at

    def shown_in(self, source: str) -> FormulaError:
        """Return the error with the line of ``source`` that holds it, and a caret beneath."""
        if self.at is None:
            return self
        start, stop = max(0, self.at - 50), self.at + 25
        before = ("..." if start > 0 else "") + source[start : self.at]
        after = source[self.at : stop] + ("..." if stop < len(source) else "")
        line = re.sub(r"\s", " ", before + after)
        return FormulaError(f"{self}\n  {line}\n  {' ' * len(before)}^")


def quote(text: str, mark: str) -> str:
    """Enclose text in quotation marks or backticks, with R's escapes."""
    return mark + text.translate(str.maketrans(ESCAPES | {mark: "\\" + mark})) + mark


def quote_name(name: str) -> str:
    """Put backticks around a name that R could not read without them."""
    return name if _is_plain_name(name) and name not in _RESERVED else quote(name, "`")


@dataclass(frozen=True)
class Name:
    """A column, or the dot."""

    name: str
    at: int | None = field(default=None, compare=False)
    height: ClassVar[int] = 0

    @cached_property
    def text(self) -> str:
        """The node as R prints it."""
        return quote_name(self.name)

    @property
    def root(self) -> str:
        """The name that is looked up in a mapping."""
        return self.name


@dataclass(frozen=True, kw_only=True)
class Member(Name):
    """One column of a table or matrix, by name or number: ``d$y``, ``d[["y"]]`` or ``x[, 2]``.

    Its ``name`` is the same however it is spelt.
    """

    parent: Name
    key: str | int
    spelling: str

    @cached_property
    def text(self) -> str:
        """The node as R prints it."""
        return self.spelling

    @property
    def root(self) -> str:
        """The name that is looked up in a mapping."""
        return self.parent.root


def member_name(parent: str, key: str | int) -> str:
    """The name of a `Member`."""
    return f"{parent}${key}" if isinstance(key, str) else f"{parent}[[{key}]]"


@dataclass(frozen=True)
class Literal:
    """A number, string, logical or NULL; also the blank subscript of ``x[, 1]``."""

    value: float | str | bool | None = field(compare=False)
    text: str
    at: int | None = field(default=None, compare=False)
    height: ClassVar[int] = 0


@dataclass(frozen=True)
class Unary:
    """A prefix operator and its operand."""

    operator: str
    operand: Node
    at: int | None = field(default=None, compare=False)

    @cached_property
    def height(self) -> int:
        """How many levels of the tree lie below."""
        return 1 + self.operand.height

    @cached_property
    def text(self) -> str:
        """The node as R prints it."""
        return self.operator + self.operand.text


@dataclass(frozen=True)
class Chain:
    """Operands joined from the left by operators of one precedence.

    It is flat, so that a sum of many thousand columns needs no recursion.
    """

    operands: tuple[Node, ...]
    operators: tuple[str, ...]
    at: int | None = field(default=None, compare=False)

    def links(self) -> Iterator[tuple[str, Node]]:
        """Pair each operator with the operand on its right."""
        return zip(self.operators, self.operands[1:], strict=True)

    @cached_property
    def height(self) -> int:
        """How many levels of the tree lie below."""
        return 1 + max((operand.height for operand in self.operands), default=0)

    @cached_property
    def text(self) -> str:
        """The node as R prints it."""
        return self.operands[0].text + "".join(
            (operator if operator in UNSPACED else f" {operator} ") + operand.text
            for operator, operand in self.links()
        )


@dataclass(frozen=True)
class Call:
    """A function call. As in R, parentheses and subscripts are the functions ``(`` and ``[``.

    ``keywords`` holds each argument's name, which is empty for a positional one.
    """

    function: str
    operands: tuple[Node, ...]
    keywords: tuple[str, ...]
    at: int | None = field(default=None, compare=False)

    @cached_property
    def height(self) -> int:
        """How many levels of the tree lie below."""
        return 1 + max((operand.height for operand in self.operands), default=0)

    @cached_property
    def text(self) -> str:
        """The node as R prints it."""
        parts = [
            f"{quote_name(keyword)} = {operand.text}" if keyword else operand.text
            for keyword, operand in zip(self.keywords, self.operands, strict=True)
        ]
        if self.function == "[":
            return f"{parts[0]}[{', '.join(parts[1:])}]"
        return f"{self.function.removesuffix('(')}({', '.join(parts)})"


Node: TypeAlias = Name | Literal | Unary | Chain | Call


def parenthesize(node: Node, precedence: int) -> Node:
    """Enclose a node in parentheses if an operator of this precedence would split it."""
    if isinstance(node, Chain):
        binds_less_tightly = BINARY_PRECEDENCE[node.operators[0]] <= precedence
    else:
        binds_less_tightly = isinstance(node, Unary) and UNARY_PRECEDENCE[node.operator] <= precedence
    return Call("(", (node,), ("",)) if binds_less_tightly else node


def name_nodes(node: Node) -> Iterator[Name]:
    """Yield every name that an expression mentions; ``d$y`` is one name."""
    if isinstance(node, Name):
        yield node
    elif isinstance(node, Unary):
        yield from name_nodes(node.operand)
    elif not isinstance(node, Literal):
        for operand in node.operands:
            yield from name_nodes(operand)


def names_in(node: Node) -> Iterator[str]:
    """Yield the text of those names, as R's ``all.vars`` does."""
    return (name.name for name in name_nodes(node))


def replace_dot(node: Node, replacement: Node, precedence: int = 0) -> Node:
    """Put ``replacement`` wherever the dot stands, in parentheses where they are needed."""
    if isinstance(node, Name | Literal):
        return parenthesize(replacement, precedence) if node == Name(".") else node
    if isinstance(node, Unary):
        operand = replace_dot(node.operand, replacement, UNARY_PRECEDENCE[node.operator])
        return replace(node, operand=operand)
    inner = BINARY_PRECEDENCE[node.operators[0]] if isinstance(node, Chain) else 0
    # A sum that leads another sum needs no parentheses, because + associates to the left.
    first = inner - 1 if isinstance(node, Chain) and node.operators[0] == "+" else inner
    operands = (
        replace_dot(operand, replacement, inner if k else first) for k, operand in enumerate(node.operands)
    )
    return replace(node, operands=tuple(operands))
