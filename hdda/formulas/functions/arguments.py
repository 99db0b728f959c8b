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
def _read(function: Callable[..., Any]) -> _Signature:
    parameters = signature(function).parameters.values()
    return _Signature(
        tuple(p.name for p in parameters if p.kind is Parameter.POSITIONAL_OR_KEYWORD),
        tuple(p.name for p in parameters if p.kind is not Parameter.VAR_POSITIONAL),
        {p.name: p.default for p in parameters if p.default is not Parameter.empty},
        any(p.kind is Parameter.VAR_POSITIONAL for p in parameters),
    )


def _parameter(keyword: str, names: Sequence[str]) -> str:
    spelt = keyword.replace(".", "_")
    matches = [spelt] if spelt in names else [name for name in names if name.startswith(spelt)]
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
    own = _read(function)
    named: dict[str, Any] = {}
    unnamed = []
    for keyword, value in zip(keywords, values, strict=True):
        if not keyword or (own.variadic and not own.named):
            unnamed.append(value)
        elif (name := _parameter(keyword, own.named)) in named:
            raise TypeError(f"the argument '{keyword}' is given twice")
        else:
            named[name] = value
    free = [name for name in own.positional if name not in named]
    if len(unnamed) > len(free) and not own.variadic:
        raise TypeError(f"too many unnamed arguments: it takes {len(own.positional)}")
    named = own.defaults | named | dict(zip(free, unnamed, strict=False))
    if absent := [name for name in own.positional if name not in named]:
        raise TypeError(f"the argument {quoted(absent)} is missing")
    return [named.pop(name) for name in own.positional], unnamed[len(free) :], named
