"""Matching an R call's arguments to a Python signature: by name, by prefix, then by position."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from inspect import Parameter, signature
from typing import Any

from hdda.conditions import quoted


@dataclass(frozen=True)
class _Signature:
    positional: tuple[str, ...]
    named: tuple[str, ...]
    defaults: dict[str, Any]
    variadic: bool


@cache
def _signature_of(function: Callable[..., Any]) -> _Signature:
    parameters = signature(function).parameters.values()
    return _Signature(
        positional=tuple(p.name for p in parameters if p.kind is Parameter.POSITIONAL_OR_KEYWORD),
        named=tuple(p.name for p in parameters if p.kind is not Parameter.VAR_POSITIONAL),
        defaults={p.name: p.default for p in parameters if p.default is not Parameter.empty},
        variadic=any(p.kind is Parameter.VAR_POSITIONAL for p in parameters),
    )


def _match_keyword(keyword: str, names: Sequence[str]) -> str:
    python_name = keyword.replace(".", "_")
    matches = (
        [python_name] if python_name in names else [name for name in names if name.startswith(python_name)]
    )
    if len(matches) != 1:
        known = quoted((name.rstrip("_").replace("_", ".") for name in names), most=len(names))
        raise TypeError(
            f"the argument '{keyword}' is not supported" + (f"; it takes {known}" if names else "")
        )
    return matches[0]


def match_arguments(
    function: Callable[..., Any], keywords: Sequence[str], values: Sequence[Any]
) -> tuple[list[Any], list[Any], dict[str, Any]]:
    """Sort values into the function's positional parameters, its ``*args`` and its keyword-only ones."""
    parameters = _signature_of(function)
    named: dict[str, Any] = {}
    unnamed = []
    for keyword, value in zip(keywords, values, strict=True):
        if not keyword or (parameters.variadic and not parameters.named):
            unnamed.append(value)
        elif (name := _match_keyword(keyword, parameters.named)) in named:
            raise TypeError(f"the argument '{keyword}' is given twice")
        else:
            named[name] = value
    unfilled = [name for name in parameters.positional if name not in named]
    if len(unnamed) > len(unfilled) and not parameters.variadic:
        raise TypeError(f"too many unnamed arguments: it takes {len(parameters.positional)}")
    named = parameters.defaults | named | dict(zip(unfilled, unnamed, strict=False))
    if absent := [name for name in parameters.positional if name not in named]:
        raise TypeError(f"the argument {quoted(absent)} is missing")
    return [named.pop(name) for name in parameters.positional], unnamed[len(unfilled) :], named
