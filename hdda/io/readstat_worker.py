"""Runs pyreadstat in a process of its own, since a damaged file can crash it or keep it busy for ever.

As a program, it reads the pickled arguments of `read` and writes its pickled result, or the text of an error.
It imports neither hdda nor pandas, so that it starts quickly.
"""

import io
import pickle
import sys
from typing import Any


def read(content: bytes, kind: str, encoding: str | None, catalogue: str | None) -> tuple[Any, Any, Any]:
    """By name: the columns, their value labels, and the ranges of their codes that mean missing."""
    import numpy as np
    import pyreadstat

    keywords: dict[str, Any] = {"dates_as_pandas_datetime": True, "output_format": "dict"}
    if encoding and kind != "por":
        keywords["encoding"] = encoding
    if kind == "sav":
        keywords["user_missing"] = True  # Only then does pyreadstat say which codes those are.
    columns, about = getattr(pyreadstat, f"read_{kind}")(io.BytesIO(content), **keywords)
    labels = about.variable_value_labels
    if catalogue:
        formats = pyreadstat.read_sas7bcat(catalogue, encoding=encoding, output_format="dict")[1].value_labels
        used = {
            name: (form or "").rstrip(".0123456789") for name, form in about.original_variable_types.items()
        }
        labels = {name: formats[form] for name, form in used.items() if form in formats}
    for name, cells in columns.items():
        first = next((cell for cell in cells if cell is not None), 0.0)
        if isinstance(first, int | float):
            numbers = np.array(cells, dtype=float)
            whole = isinstance(first, int) and not np.isnan(numbers).any()
            columns[name] = numbers.astype(np.int64) if whole else numbers
    ranges = {
        name: [(each["lo"], each["hi"]) for each in found] for name, found in about.missing_ranges.items()
    }
    return columns, labels, ranges


if __name__ == "__main__":
    sys.path[:], *arguments = pickle.load(sys.stdin.buffer)
    try:
        result: Any = read(*arguments)
    except Exception as error:  # On a damaged file, pyreadstat raises errors of many kinds.
        result = str(error) or type(error).__name__
    pickle.dump(result, sys.stdout.buffer)
