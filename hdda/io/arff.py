"""Weka's ARFF, read by liac-arff."""

import re
from typing import Any

import numpy as np
import pandas as pd

from hdda.io.text.records import plain_lines

_DECLARATION = re.compile(
    r"""(?im)^[ \t]*@attribute[ \t]+(?P<name>'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|[^\s{]+)"""
    r"[ \t]*(?P<type>.*)"
)
_JAVA_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d", "d": "%d",
    "HH": "%H", "H": "%H", "mm": "%M", "ss": "%S", "SSS": "%f", "'": "",
}  # fmt: skip


def read_arff(text: str) -> pd.DataFrame:
    """The table, with nominal attributes as factors whose levels are in the order declared."""
    import arff

    declared: list[str] = []

    def simplify(match: re.Match[str]) -> str:
        """liac-arff knows no dates, cuts the fractions off an integer, and fails on a range after a type."""
        declared.append(kind := match["type"].strip())
        if re.match("(?i)date|string", kind):
            kind = "string"
        elif re.match("(?i)integer|real|numeric", kind):
            kind = "numeric"
        return f"@attribute {match['name']} {kind}"

    text = re.sub(r"(?im)^[ \t]*@relation\b.*", "@relation table", plain_lines(text), count=1)
    try:
        found = arff.loads(_DECLARATION.sub(simplify, text), encode_nominal=True)
    except (arff.ArffException, ValueError) as error:
        raise ValueError(f"it is not ARFF that can be read: {_message(error)}") from None
    columns = zip(*found["data"], strict=True) if found["data"] else [()] * len(declared)
    return pd.DataFrame(
        {
            name: _typed(cells, kind, declaration)
            for (name, kind), declaration, cells in zip(found["attributes"], declared, columns, strict=True)
        }
    )


def _message(error: Exception) -> str:
    try:
        return str(error)
    except (TypeError, ValueError):  # liac-arff formats the offending line, which fails if it holds a %.
        return f"line {getattr(error, 'line', '?')} is malformed"


def _typed(cells: Any, kind: str | list[str], declaration: str) -> Any:
    if isinstance(kind, list):
        return pd.Categorical.from_codes([-1 if code is None else code for code in cells], kind)
    if kind == "NUMERIC":
        return np.array(cells, dtype=float)
    if not declaration.lower().startswith("date"):
        return np.array(cells, dtype=object)
    pattern = declaration[len("date") :].strip().strip('"').removeprefix("'").removesuffix("'")
    spelt = re.sub("|".join(_JAVA_FIELDS), lambda field: _JAVA_FIELDS[field[0]], pattern)
    return pd.to_datetime(list(cells), format=spelt or "ISO8601")
