"""The methods of broom's generics, whose arguments differ from one kind of result to the next."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from hdda.conditions import quoted


def register(generic: Any, methods: Mapping[type, Callable[..., Any]]) -> None:
    """Give a generic its methods. An argument that one lacks, and R would swallow, is refused by name."""
    for kind, method in methods.items():
        generic.register(kind, _checked(generic.__name__, method))


def _checked(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
    known = list(inspect.signature(method).parameters)[1:]

    def call(x: Any, *args: Any, **options: Any) -> Any:
        if unknown := [option for option in options if option not in known]:
            takes = quoted(known) or "no other"
            raise TypeError(f"{name}() of this result has no argument {quoted(unknown)}: it takes {takes}")
        return method(x, *args, **options)

    return call
