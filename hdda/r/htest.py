"""The result of a statistical test, which prints as R's ``htest`` does."""

from __future__ import annotations

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from hdda._typing import Vector
from hdda.printing.layout import format_vector
from hdda.printing.numbers import format_number, format_numbers, format_pvalues
from hdda.printing.printable import Printable
from hdda.printing.tables import NamedVector

ALTERNATIVES = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}
_LINE_LENGTH = 71


class NamedNumber(float):
    """R's named vector of length one: a float that prints under its ``name``."""

    name: str

    def __new__(cls, value: float, name: str) -> NamedNumber:
        """Attach the name to a value."""
        self = super().__new__(cls, value)
        self.name = name
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return NamedNumber, (float(self), self.name)

    def __repr__(self) -> str:
        return format_vector([float(self)], [self.name])

    def __format__(self, spec: str) -> str:
        return format(float(self), spec)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HTest(Printable):
    """A test. What it does not have is None; a test with further fields is a subclass.

    Attributes
    ----------
    statistic, parameter, estimate, null_value : float or Series
        A single number has a ``name``.
    p_value : float
    conf_int : ndarray
        The two limits, at ``conf_level``.
    alternative : str
        ``"two.sided"``, ``"less"`` or ``"greater"``.
    method, data_name : str

    Examples
    --------
    >>> test = HTest(method="Z test", data_name="x", statistic=NamedNumber(1.5, "Z"), p_value=0.13361)
    >>> str(test).splitlines()[3:]
    ['data:  x', 'Z = 1.5, p-value = 0.1336']
    """

    method: str
    data_name: str
    p_value: float
    statistic: NamedNumber | NamedVector | None = None
    parameter: NamedNumber | NamedVector | None = None
    conf_int: Vector | None = None
    conf_level: float = 0.95
    estimate: NamedNumber | NamedVector | None = None
    null_value: NamedNumber | NamedVector | None = None
    alternative: str | None = None

    def __str__(self) -> str:
        p_value = format_pvalues([self.p_value], 4)[0]
        figures = [*_equations(self.statistic, "NaN"), *_equations(self.parameter, "NA")]
        figures.append(f"p-value {p_value}" if p_value.startswith("<") else f"p-value = {p_value}")
        lines = ["", *("\t" + line for line in _wrapped(self.method)), "", f"data:  {self.data_name}"]
        lines += _wrapped(", ".join(figures)) + self._hypothesis()
        if self.conf_int is not None:
            lines.append(f"{format_number(100.0 * self.conf_level)} percent confidence interval:")
            lines.append(" " + " ".join(format_numbers(self.conf_int)))
        if self.estimate is not None:
            lines += ["sample estimates:", str(self.estimate)]
        return "\n".join([*lines, ""])

    def _hypothesis(self) -> list[str]:
        if self.alternative is None:
            return []
        if self.null_value is None:
            return [f"alternative hypothesis: {self.alternative}"]
        names, values = _names_and_values(self.null_value)
        if len(names) > 1:
            return [f"alternative hypothesis: {self.alternative}", "null values:", str(self.null_value)]
        relation = ALTERNATIVES[self.alternative]
        return [f"alternative hypothesis: true {names[0]} is {relation} {format_numbers(values)[0]}"]


def _names_and_values(numbers: NamedNumber | NamedVector) -> tuple[list[str], Vector]:
    names = [numbers.name] if isinstance(numbers, NamedNumber) else list(numbers.index)
    return names, np.array(numbers, dtype=float, ndmin=1)


def _equations(numbers: NamedNumber | NamedVector | None, na: str) -> list[str]:
    if numbers is None:
        return []
    names, values = _names_and_values(numbers)
    cells = format_numbers(values, 5, na=na, trim=True)
    return [f"{name} = {cell}" for name, cell in zip(names, cells, strict=True)]


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(" ".join(text.split()), _LINE_LENGTH, break_long_words=False, break_on_hyphens=False)
