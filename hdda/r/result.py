"""What all results share: they show as R prints them."""

import html
from typing import Any

import numpy as np


class Printable:
    """Base of a result that defines ``__str__``; the prompt and Jupyter then show the same text.

    A dataclass built on it needs ``repr=False``.
    """

    def __str__(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


def call_text(function: str, **arguments: Any) -> str:
    """The call to echo after ``Call:``. None is left out, and data stand under their argument's name."""
    shown = (f"{name} = {_show(name, value)}" for name, value in arguments.items() if value is not None)
    return f"{function}({', '.join(shown)})"


def classifier_call(function: str, x: Any, classes: str, **arguments: Any) -> str:
    """`call_text` for a function given a formula and data, or ``x`` and an argument named ``classes``."""
    data = {"formula": x, "data": ()} if isinstance(x, str) else {"x": (), classes: ()}
    return call_text(function, **data, **arguments)


def _show(name: str, value: Any) -> str:
    if isinstance(value, str):
        return " ".join(value.split()) if "~" in value else f'"{value}"'
    return str(value) if isinstance(value, int | float | np.number) else name
