"""The calls that results echo."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np


def call_text(function: str, **arguments: Any) -> str:
    """The call to echo after ``Call:``. None is left out, and data stand under their argument's name."""
    shown = (f"{name} = {_show(name, value)}" for name, value in arguments.items() if value is not None)
    return f"{function}({', '.join(shown)})"


def classifier_call(function: str, x: Any, classes: str, **arguments: Any) -> str:
    """`call_text` for a function given a formula and data, or ``x`` and an argument named ``classes``."""
    data = {"formula": x, "data": ()} if isinstance(x, str) else {"x": (), classes: ()}
    return call_text(function, **data, **arguments)


def defaults_of(function: Callable[..., Any]) -> dict[str, Any]:
    """The default of each argument."""
    return {name: parameter.default for name, parameter in inspect.signature(function).parameters.items()}


def echo_call(function: str, defaults: Mapping[str, Any], arguments: Mapping[str, Any]) -> str:
    """`call_text` for the ``arguments`` that differ from their defaults. The first two may be a formula's."""
    (_, x), (_, y), *rest = arguments.items()
    shown = {"formula": x, "data": y} if isinstance(x, str) else {"x": x, "y": y}
    for name, value in rest:
        if value is not None and not (isinstance(value, str | int | float) and value == defaults.get(name)):
            shown[name] = value
    return call_text(function, **shown)


def _show(name: str, value: Any) -> str:
    if isinstance(value, str):
        return " ".join(value.split()) if "~" in value else f'"{value}"'
    return str(value) if isinstance(value, int | float | np.number) else name
