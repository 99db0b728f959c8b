"""Which of a script's calls hdda has, which it lacks, and where the known traps are."""

import inspect
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

from hdda.porting.table import OTHER_SPELLINGS, TRAIN_METHODS, TRAPS, python_name, substitute_for
from hdda.porting.tokens import NO_TOKEN, Bracket, Token, brackets, is_operator, tokenise

_SYNTAX = {"if", "for", "while", "function", "return", "in", "else", "repeat", "library", "require"}
_PIPES = ("%>%", "|>", "%$%", "%<>%")
_TRAP_CALLS = {
    "sample": ("sample", "sample.int"),
    "which": ("which", "which.min", "which.max", "order"),
    "factor codes": ("as.numeric", "as.integer"),
    "sd": ("sd", "var"),
    "ifelse": ("ifelse",),
    "apply": ("apply",),
    "attach": ("attach", "with"),
    "genes in rows": ("pamr.train", "rda"),
}
_TRAP_OF = {call: trap for trap, calls in _TRAP_CALLS.items() for call in calls}
_WIDTH = 110

Lines = Mapping[tuple[str, str], set[int]]
_lines: Callable[[], Any] = partial(defaultdict, set)


@dataclass(frozen=True)
class Scan:
    """The lines of each finding. The keys are R's words and hdda's answer to them."""

    available: Lines = field(default_factory=_lines)
    lacking: Lines = field(default_factory=_lines)
    traps: Lines = field(default_factory=_lines)
    others: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        sections = {"In hdda": self.available, "Not in hdda": self.lacking, "Traps": self.traps}
        parts = ["\n".join([f"{title}:", *_rows(found)]) for title, found in sections.items() if found]
        if not self.available and not self.lacking:
            parts.insert(0, "No modelling call was found.")
        if self.others:
            names = ", ".join(sorted(self.others, key=str.casefold))
            title = (
                "Other calls, which hdda neither has nor knows; for most, use pandas, NumPy or matplotlib:"
            )
            parts.append(
                f"{title}\n{textwrap.fill(names, _WIDTH, initial_indent='  ', subsequent_indent='  ')}"
            )
        return "\n\n".join(parts)


def scan_script(script: str, names: Iterable[str], look_up: Callable[[str], Any]) -> Scan:
    """Scan R code against hdda's public ``names``; ``look_up`` gives the function that has one."""
    tokens, found, public = tokenise(script), Scan(), set(names)
    own = {a.text for a, b, c in zip(tokens, tokens[1:], tokens[2:], strict=False) if _defines(b, c)}
    pairs = sorted(brackets(tokens), key=lambda bracket: bracket.position)
    in_formula = _formula_positions(tokens)
    for position, name, bracket in _calls(tokens, pairs):
        is_qualified = position > 0 and is_operator(tokens[position - 1], "::", ":::")
        if position not in in_formula and name not in _SYNTAX and (is_qualified or name not in own):
            _note_call(found, name, tokens[position].line, bracket, public, look_up)
    for trap, line in _traps(tokens, pairs, in_formula):
        found.traps[trap, TRAPS[trap]].add(line)
    return found


def _defines(assignment: Token, value: Token) -> bool:
    return is_operator(assignment, "<-", "=", "<<-") and value.text in ("function", "\\")


def _calls(tokens: list[Token], pairs: list[Bracket]) -> Iterator[tuple[int, str, Bracket | None]]:
    """The position, name and arguments of each call, those of a pipe without brackets included."""
    called = {bracket.position - 1: bracket for bracket in pairs if bracket.opening.text == "("}
    for position, token in enumerate(tokens):
        before = tokens[position - 1] if position else NO_TOKEN
        after = tokens[position + 1] if position + 1 < len(tokens) else NO_TOKEN
        if token.kind != "name" or is_operator(before, "$", "@") or is_operator(after, "::", ":::"):
            continue
        if (position in called and after.line == token.line) or is_operator(before, *_PIPES):
            bracket = called.get(position)
            is_set = bracket is not None and any(
                is_operator(t, "<-", "=") for t in tokens[bracket.end + 1 : bracket.end + 2]
            )
            yield position, "contrasts<-" if is_set and token.text == "contrasts" else token.text, bracket


def _formula_positions(tokens: list[Token]) -> set[int]:
    """The tokens to the right of a ``~``, which hdda reads as R does."""
    inside: set[int] = set()
    depth = None  # of the brackets opened since the ~
    for position, (before, token) in enumerate(pairwise([NO_TOKEN, *tokens])):
        continues = token.line == before.line or (before.kind == "operator" and before.text not in ")]}")
        if depth == 0 and (is_operator(token, ",", ")", "]", "}", ";") or not continues):
            depth = None
        if depth is not None:
            inside.add(position)
            depth += is_operator(token, "(", "[", "{") - is_operator(token, ")", "]", "}")
        elif is_operator(token, "~"):
            depth = 0
    return inside


def _note_call(
    found: Scan,
    name: str,
    line: int,
    bracket: Bracket | None,
    public: set[str],
    look_up: Callable[[str], Any],
) -> None:
    spelt, named = python_name(name), {} if bracket is None else bracket.named
    if name in _TRAP_OF:
        found.traps[_TRAP_OF[name], TRAPS[_TRAP_OF[name]]].add(line)
    if spelt in public:
        found.available[name, spelt].add(line)
        for argument in _unknown_arguments(look_up(spelt), named):
            found.lacking[f"{name}({argument}=)", f"not an argument; see help(hdda.{spelt})"].add(line)
        method = (named.get("method") or [NO_TOKEN])[0]
        if name == "train" and method.kind == "text" and (instead := TRAIN_METHODS.get(method.text)):
            found.lacking[f'train(method="{method.text}")', f"{instead}, as the method"].add(line)
    elif name in OTHER_SPELLINGS:
        found.available[name, OTHER_SPELLINGS[name]].add(line)
    elif entry := substitute_for(name):
        found.lacking[name, entry.instead].add(line)
    else:
        found.others.add(name)


def _unknown_arguments(function: Any, named: Iterable[str]) -> list[str]:
    parameters = inspect.signature(function).parameters if inspect.isfunction(function) else None
    if parameters is None or any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        return []
    return [name for name in named if python_name(name) not in parameters]


def _traps(tokens: list[Token], pairs: list[Bracket], in_formula: set[int]) -> Iterator[tuple[str, int]]:
    for bracket in (each for each in pairs if each.position not in in_formula):
        if bracket.opening.text == "[":
            for first, *rest in filter(None, bracket.arguments):
                if is_operator(first, "-"):
                    yield "negative index", first.line
                elif first.kind == "number" or any(is_operator(token, ":") for token in rest):
                    yield "position", first.line
        elif bracket.before.text in ("matrix", "array") and bracket.opening.text == "(":
            by_row = [token.text for token in bracket.named.get("byrow", ())] in (["TRUE"], ["T"])
            fill = bracket.arguments[0]
            is_constant = len(fill) == 1 and (fill[0].kind == "number" or fill[0].text.startswith("NA"))
            if not by_row and not is_constant:
                yield "matrix", bracket.opening.line
    compared = {token.line for token in tokens if is_operator(token, "<", ">", "<=", ">=", "==", "!=")}
    for position, token in enumerate(tokens):
        if position not in in_formula and is_operator(token, "^"):
            yield "power", token.line
        elif position not in in_formula and is_operator(token, "&", "|") and token.line in compared:
            yield "logic", token.line


def _rows(found: Lines) -> Iterator[str]:
    """A row for each finding, in the order of their first lines."""
    width = min(max(len(name) for name, _ in found), 28) + 4
    for (name, answer), lines in sorted(found.items(), key=lambda item: min(item[1])):
        where = f"line{'s' if len(lines) > 1 else ''} {', '.join(map(str, sorted(lines)))}"
        text = f"{answer.replace('`', '')}  ({where})"
        yield textwrap.fill(
            text, _WIDTH, initial_indent=f"  {name}  ".ljust(width), subsequent_indent=" " * width
        )
