"""R's ``cut``: breaks and labels are learnt once, so that new rows fall in the same intervals."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from hdda._typing import Vector
from hdda.formulas.contrasts import numbered
from hdda.formulas.functions.factors import MAX_LEVELS, label_table, look_up
from hdda.formulas.values import Value, as_factor, count, flag, is_logical, vector
from hdda.frames.columns import Factor, codes_as_numbers
from hdda.frames.dates import Times


@dataclass(frozen=True, eq=False)
class Intervals:
    """The sorted breaks of ``cut``. Without ``result``, an interval is given by its number."""

    breaks: Vector
    right: bool
    include_lowest: bool
    result: Factor | None

    def __call__(self, x: Value) -> Vector | Factor:
        """Find each value's interval."""
        values, last = vector(x), len(self.breaks) - 2
        codes = np.searchsorted(self.breaks, values, side="left" if self.right else "right") - 1
        codes[codes > last] = -1
        if self.include_lowest:
            codes[values == self.breaks[0 if self.right else -1]] = 0 if self.right else last
        if self.result is None:
            return codes_as_numbers(codes) + 1
        return look_up(self.result, codes)


def _equal_breaks(x: Vector, n_intervals: int) -> Vector:
    """Divide the range equally, then move each end out by a thousandth of it."""
    x = x[~np.isnan(x)]
    if not len(x) or np.isinf(x).any():
        raise ValueError("'x' must have a finite range to be cut into equal intervals")
    low, high = x.min(), x.max()
    margin = ((high - low) or abs(low) or 1) / 1000
    if low == high:
        return np.linspace(low - margin, high + margin, n_intervals + 1)
    breaks = np.linspace(low, high, n_intervals + 1)
    breaks[[0, -1]] = low - margin, high + margin
    return breaks


def _interval_labels(breaks: Vector, digits: int, right: bool, include_lowest: bool) -> list[str]:
    """Write the intervals with the fewest digits, from ``digits`` up, that tell the breaks apart."""
    infinity = " Inf" if breaks[0] == -np.inf else "Inf"  # R pads it to the width of -Inf.
    breaks = breaks + 0.0  # Turns -0.0 into 0.0, which prints without a sign.
    for n_digits in range(digits, max(12, digits) + 1):
        ends = [
            infinity if end == np.inf else f"{end:.{n_digits}g}".replace("inf", "Inf")
            for end in breaks.tolist()
        ]
        if all(low != high for low, high in pairwise(ends)):
            break
    else:
        return [f"Range_{number}" for number in numbered(len(breaks) - 1)]
    labels = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in pairwise(ends)]
    if include_lowest:
        closed = 0 if right else -1
        labels[closed] = f"[{labels[closed][1:-1]}]"
    return labels


def learn_cut(
    x: Value,
    breaks: Value,
    labels: Value = None,
    include_lowest: Value | bool = False,
    right: Value | bool = True,
    dig_lab: Value | int = 3,
    ordered_result: Value | bool = False,
) -> Intervals:
    """R's ``cut``."""
    if isinstance(x, Factor):
        raise TypeError("'x' must be numeric")
    if isinstance(x, Times) and not x.clock.is_duration:
        raise TypeError("dates cannot be cut; use as.numeric(x), or format(x, '%Y-%m') for calendar periods")
    ends = vector(breaks)
    if len(ends) <= 1:
        ends = _equal_breaks(vector(x), count(breaks, "breaks", 2, MAX_LEVELS))
    ends = np.sort(ends[~np.isnan(ends)])
    if len(ends) < 2 or (ends[1:] == ends[:-1]).any():
        raise ValueError("'breaks' are not unique")
    right, include_lowest = flag(right, "right"), flag(include_lowest, "include.lowest")
    if is_logical(labels) and len(vector(labels)) == 1 and not flag(labels, "labels"):
        return Intervals(ends, right, include_lowest, None)
    if labels is None:
        names = _interval_labels(ends, count(dig_lab, "dig.lab", 1, 22), right, include_lowest)
        table = Factor(np.arange(len(names), dtype=np.int32), tuple(names))
    else:
        table = label_table(as_factor(labels))
    if len(table) != len(ends) - 1:
        raise ValueError("number of intervals and length of 'labels' differ")
    return Intervals(
        ends, right, include_lowest, replace(table, ordered=flag(ordered_result, "ordered_result"))
    )
