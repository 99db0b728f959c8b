"""The layout of R's tibbles, as read from their output: three digits, ten rows, and the columns that fit."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from hdda.printing.tables import PrintedFrame
from hdda.printing.text import encode_string

_WIDTH, _DIGITS = 80, 3
_MAX_ROWS, _ROWS_IF_MORE = 20, 10
_MAX_FIXED_WIDTH = 13
_MAX_FOOTER_LINES = 7
_TYPES = {"f": "dbl", "i": "int", "u": "int", "b": "lgl", "M": "dttm", "m": "drtn"}


class Tibble(PrintedFrame):
    """A DataFrame that prints as a tibble does. What is derived from it is a plain DataFrame.

    Examples
    --------
    >>> Tibble({"term": ["dose", "age"], "estimate": [0.51234, -12.345]})
    # A tibble: 2 × 2
      term  estimate
      <chr>    <dbl>
    1 dose     0.512
    2 age    -12.3
    """

    _metadata = ["_shown_types"]  # noqa: RUF012 (pandas' hook for a subclass's fields)
    _shown_types: Mapping[str, str] = {}

    def _layout(self) -> str:
        types = [self._shown_types.get(name) or _type(values) for name, values in self.iloc[:0].items()]
        n_rows, n_columns = self.shape
        shown = n_rows if n_rows <= _MAX_ROWS else _ROWS_IF_MORE
        stub = [text.rjust(len(str(shown))) for text in ["", "", *map(str, range(1, shown + 1))]]
        room, columns = _WIDTH - len(stub[0]), []
        for (name, values), kind in zip(self.iloc[:shown].items(), types, strict=True) if shown else ():
            column = _Column.of(name, values, kind)
            if column.least >= room:
                break
            columns.append(column)
            room -= column.least + 1
        blocks = [stub]
        for column in columns:
            blocks.append(column.lines(column.least + room))
            room -= len(blocks[-1][0]) - column.least
        lines = [f"# A tibble: {n_rows:,} × {n_columns:,}"]
        lines += [" ".join(cells).rstrip() for cells in zip(*blocks, strict=True)] if columns else []
        if shown < n_rows:
            lines.append(f"# ℹ {n_rows - shown:,} more rows")
        hidden = list(zip(self.columns, types, strict=True))[len(columns) :]
        return "\n".join(lines + _footer(hidden, "more " if columns else ""))


def shown_as(table: Tibble, kind: str, *names: str) -> Tibble:
    """Print these columns as R's type ``kind``, where another dtype serves better in Python."""
    table._shown_types = {**table._shown_types, **dict.fromkeys(names, kind)}
    return table


@dataclass(frozen=True)
class _Column:
    """A column's two headings and its cells. Numbers also have a ``narrow`` form; text is cut instead."""

    headings: list[str]
    cells: list[str]
    narrow: list[str] | None

    @classmethod
    def of(cls, name: object, values: pd.Series, kind: str) -> _Column:
        headings, entries = [_title(name), f"<{kind}>"], values.tolist()
        if kind == "int":
            cells = ["NA" if pd.isna(value) else str(int(value)) for value in entries]
            return cls(headings, cells, cells)
        if kind == "dbl":
            numbers = [math.nan if pd.isna(value) else value for value in entries]
            fixed, scientific = _aligned(numbers), _scientific(numbers)
            cells = fixed if len(fixed[0]) <= _MAX_FIXED_WIDTH else scientific
            return cls(headings, cells, min(cells, scientific, key=lambda each: len(each[0])))
        if kind == "lgl":
            return cls(headings, ["NA" if pd.isna(value) else str(value).upper() for value in entries], None)
        texts = [
            None if missing else str(value) for value, missing in zip(entries, values.isna(), strict=True)
        ]
        quote = any(t is not None and (not t or t != t.strip() or encode_string(t) != t) for t in texts)
        return cls(headings, ["<NA>" if t is None else encode_string(t, quote=quote) for t in texts], None)

    @property
    def least(self) -> int:
        """The least width."""
        return max(map(len, self.headings + (self.narrow or [])))

    def lines(self, most: int) -> list[str]:
        """The headings and cells, at one width that is at most this."""
        width = max(map(len, self.headings + self.cells))
        if self.narrow is None:
            width = min(width, most)
            cut = (cell if len(cell) <= width else cell[: width - 1] + "…" for cell in self.cells)
            return [text.ljust(width) for text in [*self.headings, *cut]]
        cells, width = (self.cells, width) if width <= most else (self.narrow, self.least)
        return [text.rjust(width) for text in self.headings + cells]


def _type(values: pd.Series) -> str:
    if isinstance(values.dtype, pd.CategoricalDtype):
        return "ord" if values.dtype.ordered else "fct"
    return _TYPES.get(values.dtype.kind, "chr")


def _title(name: object) -> str:
    text = encode_string(str(name))
    return text if re.fullmatch(r"([^\W\d_]|\.(?!\d))[\w.]*", text) else f"`{text}`"


def _split(value: float) -> tuple[str, str]:
    """The text before a number's point, and from it on. Zeros and the point stay if digits were cut."""
    if not math.isfinite(value):
        return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf", ""
    if value == round(value):
        return f"{value + 0.0:.0f}", ""
    decimals = max(_DIGITS - 1 - math.floor(math.log10(abs(value))), 0)
    # Scaled first, as by R's signif, which takes 3.215 to 3.22.
    rounded = round(value * 10**decimals) / 10**decimals if decimals < _MAX_FIXED_WIDTH else value
    text = f"{rounded:#.{decimals}f}"
    if math.isclose(float(text), value, rel_tol=4e-16):
        text = text.rstrip("0").rstrip(".")
    whole, point, fraction = text.partition(".")
    return whole, point + fraction


def _aligned(values: list[float]) -> list[str]:
    parts = [_split(value) for value in values]
    left, right = (max(map(len, side)) for side in zip(*parts, strict=True))
    return [whole.rjust(left) + fraction.ljust(right) for whole, fraction in parts]


def _scientific(values: list[float]) -> list[str]:
    mantissas, powers = list(values), {}
    for row, value in enumerate(values):
        if value and math.isfinite(value):
            mantissa, _, power = f"{value:.14e}".partition("e")
            mantissas[row], powers[row] = float(mantissa), int(power)
    digits = max((len(str(abs(power))) for power in powers.values()), default=0)
    plus = "+" if min(powers.values(), default=0) < 0 else ""
    ends = {row: f"e{'-' if power < 0 else plus}{abs(power):{digits}}" for row, power in powers.items()}
    blank = " " * max(map(len, ends.values()), default=0)
    return [cell + ends.get(row, blank) for row, cell in enumerate(_aligned(mantissas))]


def _footer(hidden: list[tuple[str, str]], more: str) -> list[str]:
    """The names and types of the columns that are not shown."""
    if not (count := len(hidden)):
        return []
    # A space that does not break keeps each name with its type.
    listed = [f"{_title(name)} <{kind}>".replace(" ", "\xa0") for name, kind in hidden[:100]]
    lines = textwrap.wrap(
        f"{count:,} {more}variable{'s' if count > 1 else ''}: {', '.join(listed)}",
        _WIDTH,
        initial_indent="# ℹ ",
        subsequent_indent="#   ",
        break_long_words=False,
        break_on_hyphens=False,
        max_lines=_MAX_FOOTER_LINES,
        placeholder=" …",
    )
    return [line.replace("\xa0", " ") for line in lines]
