"""The table that a formula's names are looked up in, whose columns are each fetched from pandas once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from hdda.formulas.syntax import member_name
from hdda.frames.tables import column_arrays

GATHERED = "hdda.variables"


@dataclass(frozen=True, eq=False)
class Gathered:
    """What a frame that was made from a mapping notes in its ``attrs``, which follow any choice of rows.

    Attributes
    ----------
    order
        The variables' names, in the mapping's order.
    matrices
        The column names, or numbers, of each matrix. Its columns are in the frame under `member_name`.
    constants
        The numbers and vectors that do not have one value for each row, such as a degree or knots.
    offered
        All the names in the mapping, if it was not kept whole.
    """

    order: tuple[str, ...] = ()
    matrices: dict[str, tuple[str | int, ...]] = field(default_factory=dict)
    constants: dict[str, Any] = field(default_factory=dict)
    offered: tuple[str, ...] = ()

    def __deepcopy__(self, memo: Any) -> Gathered:
        return self  # pandas copies attrs at each operation.


_NOTHING_GATHERED = Gathered()


class Table:
    """A frame that no longer changes. Models that are fitted to it again and again share one `Table`.

    ``arrays`` are the columns, by position, that whoever made the frame already has.
    """

    def __init__(self, frame: pd.DataFrame, arrays: dict[int, Any] | None = None) -> None:
        self.frame, self._labels = frame, frame.columns.tolist()
        self.n_rows = len(frame)
        self.names = list(map(str, self._labels))
        self.positions = dict(zip(self.names, range(len(self.names)), strict=True))
        self.gathered: Gathered = frame.attrs.get(GATHERED, _NOTHING_GATHERED)
        self._arrays = arrays or {}

    def __reduce__(self) -> Any:
        return Table, (self.frame,)

    @cached_property
    def repeated(self) -> set[str]:
        """The names that several columns have."""
        if len(self.positions) == len(self.names):
            return set()
        return {name for name, times in Counter(self.names).items() if times > 1}

    def variable_names(self) -> list[str]:
        """The names that a dot stands for: a matrix's columns count as one variable."""
        matrices = self.gathered.matrices
        if not matrices:
            return self.names
        owners = {member_name(name, key): name for name, keys in matrices.items() for key in keys}
        present = dict.fromkeys(owners.get(name, name) for name in self.names)
        return list(dict.fromkeys([*(name for name in self.gathered.order if name in present), *present]))

    def fetch(self, positions: Sequence[int]) -> None:
        """Fetch several columns ahead of their use, which is quicker than one by one."""
        if wanted := [j for j in positions if j not in self._arrays]:
            self._arrays.update(zip(wanted, column_arrays(self.frame, wanted, self._labels), strict=True))

    def array(self, position: int) -> Any:
        """A column's NumPy or extension array, not to be written to."""
        if position not in self._arrays:
            self.fetch([position])
        return self._arrays[position]
