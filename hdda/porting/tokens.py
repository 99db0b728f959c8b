"""The tokens of an R script, or of the R chunks of an R Markdown or Quarto document. Nothing is run."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?P<skip>\s+|\#[^\n]*)
    |(?P<text>[rR](?P<quote>["'])(?P<dashes>-*)[(\[{].*?(?:[)\]}](?P=dashes)(?P=quote)|\Z)
        |"(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?)
    |(?P<number>0[xX][0-9a-fA-F]+L?|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?[Li]?)
    |(?P<name>`[^`]*`|[\w.]+)
    |(?P<operator>%[^%\n]*%|<<-|<-|->|:::?|\|>|[<>=!]=|&&|\|\||.)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTES = {"name": "`", "text": "\"'"}
_FENCE = re.compile(r"[\s>]*`{3,}\s*(\{\s*[rR][\s,}])?")


class Token(NamedTuple):
    """``kind`` is text, number, name or operator. Text has lost its quotes."""

    kind: str
    text: str
    line: int


NO_TOKEN = Token("", "", 0)


@dataclass
class Bracket:
    """A pair of brackets from ``position`` to ``end``, with each argument's tokens, less nested ones."""

    opening: Token
    before: Token
    position: int
    end: int = 0
    arguments: list[list[Token]] = field(default_factory=lambda: [[]])

    @property
    def named(self) -> dict[str, list[Token]]:
        """The tokens of each argument that is given by name."""
        return {each[0].text: each[2:] for each in self.arguments if each[1:2] and is_operator(each[1], "=")}


def is_operator(token: Token, *texts: str) -> bool:
    """Whether a token is one of these operators, and not text that spells one."""
    return token.kind == "operator" and token.text in texts


def r_chunks(document: str) -> str:
    """A document with every line outside its R chunks made empty, so that the lines keep their numbers."""
    lines, inside = [], False
    for line in document.split("\n"):
        fence = _FENCE.match(line)
        lines.append(line if inside and not fence else "")
        inside = bool(fence[1]) if fence else inside
    return "\n".join(lines)


def tokenise(script: str) -> list[Token]:
    """The tokens, without comments."""
    tokens, line = [], 1
    for match in _TOKEN.finditer(script):
        kind = next(kind for kind in ("skip", "text", "number", "name", "operator") if match[kind])
        if kind != "skip":
            tokens.append(Token(kind, match[0].strip(_QUOTES.get(kind, "")), line))
        line += match[0].count("\n")
    return tokens


def brackets(tokens: list[Token]) -> Iterator[Bracket]:
    """Each pair of brackets, as it closes; those left open come last."""
    stack: list[Bracket] = []
    for position, token in enumerate(tokens):
        if is_operator(token, ")", "]", "}") and stack:
            stack[-1].end = position
            yield stack.pop()
        elif is_operator(token, ",") and stack:
            stack[-1].arguments.append([])
        else:
            if stack:
                stack[-1].arguments[-1].append(token)
            if is_operator(token, "(", "[", "{"):
                stack.append(Bracket(token, tokens[position - 1] if position else NO_TOKEN, position))
    yield from stack
