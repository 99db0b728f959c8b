"""The text that follows ``Call:`` in a printout."""

from typing import Any

import numpy as np


def format_call(function: str, /, **arguments: Any) -> str:
    """A call as R would echo it. None is left out, and data stand under their argument's name."""
    shown = (f"{name} = {_show(name, value)}" for name, value in arguments.items() if value is not None)
    return f"{function}({', '.join(shown)})"


def _show(name: str, value: Any) -> str:
    if isinstance(value, str):
        return " ".join(value.split()) if "~" in value else f'"{value}"'
    return str(value) if isinstance(value, int | float | np.number) else getattr(value, "__name__", name)
