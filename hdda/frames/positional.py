"""Pandas objects that keep their labels, but in which `RowPositions` choose rows by position."""

from typing import Any

import pandas as pd

from hdda.frames.rows import RowPositions


def by_position(data: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
    """``data``, such that ``x[rows]``, ``d.x[rows]`` and ``d.loc[rows]`` do not take positions for labels.

    A new index would do that too, but would misalign the data with the user's other pandas objects.
    """
    if data.index.dtype.kind not in "iuf" or data.index.equals(pd.RangeIndex(len(data))):
        return data
    return _Series(data) if isinstance(data, pd.Series) else _Frame(data)


class _Locator:
    """``loc``, but for `RowPositions`."""

    def __init__(self, data: Any, by_label: Any) -> None:
        self._data, self._by_label = data, by_label

    def __getitem__(self, key: Any) -> Any:
        rows, *columns = key if isinstance(key, tuple) and key else (key,)
        if not isinstance(rows, RowPositions):
            return self._by_label[key]
        chosen = self._data.iloc[rows]
        return chosen.loc[:, columns[0]] if columns else chosen

    def __setitem__(self, key: Any, value: Any) -> None:
        self._by_label[key] = value

    def __call__(self, axis: Any = None) -> Any:
        return self._by_label(axis)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._by_label, name)


class _Series(pd.Series):
    _constructor = property(lambda _: _Series)
    _constructor_expanddim = property(lambda _: _Frame)

    @property
    def loc(self) -> Any:
        return _Locator(self, super().loc)

    def __getitem__(self, key: Any) -> Any:
        return self.iloc[key] if isinstance(key, RowPositions) else super().__getitem__(key)


class _Frame(pd.DataFrame):
    _constructor = property(lambda _: _Frame)
    _constructor_sliced = property(lambda _: _Series)

    @property
    def loc(self) -> Any:
        return _Locator(self, super().loc)
