"""Reading R's expression syntax into a tree, by precedence climbing."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from hdda.formulas.syntax import (
    BINARY_PRECEDENCE,
    CONSTANTS,
    ESCAPES,
    NAME_PATTERN,
    UNARY_PRECEDENCE,
    Call,
    Chain,
    FormulaError,
    Literal,
    Member,
    Name,
    Node,
    Unary,
    member_name,
    quote,
    quote_name,
)
from hdda.printing.numbers import format_number

MAX_DEPTH = 50

_TOKEN = re.compile(
    rf"""
    (?P<blank>\s+|\#[^\n]*)
    |(?P<number>(?:0[xX][0-9a-fA-F]{{1,16}}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)L?)
    |(?P<name>{NAME_PATTERN}(?:::{NAME_PATTERN})?)
    |(?P<quoted>`(?:[^`\\]|\\.)+`)
    |(?P<string>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<symbol>%%|%/%|%in%|%\*%|\*\*|[=!<>]=|&&|\|\||<(?!-)|[-+*/^:~!&|>=(),$\[\]])
    |(?P<stray>.)
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_UNESCAPED = {escaped[1]: character for character, escaped in ESCAPES.items()}
_STRAY_HINTS = {
    "<": "put a space in '< -' to compare with a negative number",
    "%": "the operators of this kind are %%, %/%, %in% and %*%",
    **dict.fromkeys("`'\"", "it is never closed"),
}
_BACKTICK_HINT = "a name with spaces or symbols goes in backticks"


class _Token(NamedTuple):
    kind: str
    text: str
    at: int

    def unexpected(self, hint: str) -> FormulaError:
        what = repr(self.text) if self.text else "end of the formula"
        return FormulaError(f"unexpected {what}: {hint}", self.at)

    def unquoted(self) -> str:
        if self.kind == "name":
            return self.text
        return _ESCAPE.sub(_unescape, self.text[1:-1])


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    is_unicode = len(code) > 1
    return chr(int(code[1:], 16)) if is_unicode else _UNESCAPED.get(code, code)


def _tokenize(source: str) -> list[_Token]:
    tokens = []
    for match in _TOKEN.finditer(source):
        token = _Token(str(match.lastgroup), "^" if match[0] == "**" else match[0], match.start())
        if token.kind == "stray":
            raise token.unexpected(_STRAY_HINTS.get(token.text, _BACKTICK_HINT))
        if token.kind != "blank":
            tokens.append(token)
    return [*tokens, _Token("end", "", len(source))]


def _number(token: _Token) -> Literal:
    digits = token.text.removesuffix("L")
    value = float(int(digits, 16)) if "x" in digits.lower() else float(digits)
    is_integer = digits != token.text and value.is_integer()
    return Literal(value, f"{value:.0f}" if is_integer else format_number(value, 15), token.at)


def _column_key(index: Node) -> str | int | None:
    """The name or number that a subscript spells out, if it does."""
    value = index.value if isinstance(index, Literal) else None
    if isinstance(value, float):
        return int(value) if value.is_integer() else None
    return value if isinstance(value, str) else None


class _Parser:
    """A cursor over the tokens, with one method for each rule of the grammar."""

    def __init__(self, source: str) -> None:
        self.tokens = _tokenize(source)[::-1]  # a stack, with the next token on top

    def accept(self, symbol: str) -> bool:
        found = self.tokens[-1].text == symbol
        if found:
            self.tokens.pop()
        return found

    def expect(self, symbol: str) -> None:
        token = self.tokens[-1]
        if not self.accept(symbol):
            if token.kind in ("name", "quoted", "number"):
                raise token.unexpected(f"an operator is missing, or {_BACKTICK_HINT}")
            if token.text == "=":
                raise token.unexpected("the test for equality is ==")
            raise token.unexpected(f"expected {symbol!r}" if symbol else "expected an operator")

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            message = f"the formula is nested more than {MAX_DEPTH} levels deep"
            raise FormulaError(message, self.tokens[-1].at)

    def expression(self, above: int, depth: int) -> Node:
        """Read as far as the next operator whose precedence is not ``above`` the given one."""
        self.check_depth(depth)
        node = self.operand(depth)
        while (level := BINARY_PRECEDENCE.get(self.tokens[-1].text, 0)) > above:
            at, operands = self.tokens[-1].at, [node]
            operators: list[str] = []
            while BINARY_PRECEDENCE.get(self.tokens[-1].text) == level:
                if operators and level == BINARY_PRECEDENCE["<"]:
                    raise self.tokens[-1].unexpected("comparisons do not chain; join them with &")
                operators.append(self.tokens.pop().text)
                right_associative = operators[-1] == "^"
                operands.append(self.expression(level - 1 if right_associative else level, depth + 1))
            node = Chain(tuple(operands), tuple(operators), at)
            self.check_depth(depth + node.height)
        return node

    def operand(self, depth: int) -> Node:
        token = self.tokens[-1]
        if token.text in UNARY_PRECEDENCE:
            self.tokens.pop()
            operand = self.expression(UNARY_PRECEDENCE[token.text], depth + 1)
            return Unary(token.text, operand, token.at)
        node = self.atom(depth)
        while self.tokens[-1].text in ("[", "$"):
            node = self.subscripted(node, token.at, depth)
            depth += isinstance(node, Member)
            self.check_depth(depth + node.height)
        return node

    def subscripted(self, node: Node, at: int, depth: int) -> Node:
        opener = self.tokens.pop()
        key: str | int | None
        if opener.text == "$":
            token = self.tokens.pop()
            if token.kind not in ("name", "quoted", "string"):
                raise token.unexpected("expected a column's name after $")
            key = token.unquoted()
            spelling = f"{node.text}${quote_name(key)}"
        elif self.accept("["):
            index = self.expression(0, depth + 1)
            self.expect("]")
            self.expect("]")
            key, spelling = _column_key(index), f"{node.text}[[{index.text}]]"
        else:
            operands, keywords = self.arguments("]", depth)
            call = Call("[", (node, *operands), ("", *keywords), at)
            is_column = len(operands) == 2 and not operands[0].text and isinstance(node, Name)
            key, spelling = _column_key(operands[1]) if is_column else None, call.text
            if key is None:
                return call
        if key is None or not isinstance(node, Name):
            raise opener.unexpected('a column is taken from a named table, as d$y, d[["y"]] or d[[2]]')
        return Member(member_name(node.name, key), at, parent=node, key=key, spelling=spelling)

    def atom(self, depth: int) -> Node:
        token = self.tokens.pop()
        if token.kind == "number":
            return _number(token)
        if token.kind == "string":
            return Literal(token.unquoted(), quote(token.unquoted(), '"'), token.at)
        if token.text in CONSTANTS:
            return Literal(CONSTANTS[token.text], token.text, token.at)
        if token.kind in ("name", "quoted"):
            if self.accept("("):
                return Call(token.unquoted(), *self.arguments(")", depth), token.at)
            return Name(token.unquoted(), token.at)
        if token.text != "(":
            raise token.unexpected("expected a name, a number or '('")
        inner = self.expression(0, depth + 1)
        self.expect(")")
        return Call("(", (inner,), ("",), token.at)

    def arguments(self, closer: str, depth: int) -> tuple[tuple[Node, ...], tuple[str, ...]]:
        operands: list[Node] = []
        keywords: list[str] = []
        while not self.accept(closer):
            if operands and not self.accept(","):
                self.expect(closer)
            keywords.append(self.keyword())
            if closer == "]" and self.tokens[-1].text in (",", "]"):
                operands.append(Literal(None, "", self.tokens[-1].at))
            else:
                operands.append(self.expression(0, depth + 1))
        return tuple(operands), tuple(keywords)

    def keyword(self) -> str:
        if self.tokens[-1].kind not in ("name", "quoted", "string") or self.tokens[-2].text != "=":
            return ""
        keyword = self.tokens.pop().unquoted()
        self.tokens.pop()
        return keyword


@lru_cache(maxsize=128)
def parse(source: str) -> Node:
    """Parse an R expression.

    Examples
    --------
    >>> parse("y~I( x ** 2)+log(z,base=1e5)").text
    'y ~ I(x^2) + log(z, base = 1e+05)'
    """
    try:
        parser = _Parser(source)
        node = parser.expression(0, 0)
        parser.expect("")
    except FormulaError as error:
        raise error.shown_in(source) from None
    return node


def parse_formula(source: str) -> tuple[Node | None, Node]:
    """Parse a formula into its left side, if it has one, and its right side."""
    if not isinstance(source, str):
        raise TypeError(f"formula must be a string such as 'y ~ x', not {type(source).__name__}")
    node = parse(source)
    if isinstance(node, Unary) and node.operator == "~":
        return None, node.operand
    if isinstance(node, Chain) and node.operators == ("~",):
        return node.operands[0], node.operands[1]
    raise FormulaError("a formula needs exactly one '~', as in 'y ~ x'", 0).shown_in(source)


def formula_text(left: Node | None, right: Node) -> str:
    """Write a formula as R prints it."""
    return f"~{right.text}" if left is None else f"{left.text} ~ {right.text}"
