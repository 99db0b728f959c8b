"""A table as a file held it, with clean names and no empty columns, and its columns given their types."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from hdda.conditions import quoted
from hdda.frames.columns import factorize
from hdda.io.names import make_unique
from hdda.io.options import ReadOptions
from hdda.io.text.cells import read_cells, read_labels
from hdda.io.text.spelling import clean, mostly_numeric, read_number

_ROW_NAMES = "row"
_UNNAMED = re.compile(r"|Unnamed: 0|\.\.\.1|__index_level_0__")


@dataclass(frozen=True)
class Source:
    """A table as it was stored.

    Attributes
    ----------
    frame : its columns. Row names, if it had any, are the index, which is then named.
    typed : whether the format records types. If not, a column of text may still hold numbers.
    decimal : the decimal mark, if known.
    coded : the columns of codes such as 007, which are categorical.
    target : the column of classes, in a data set that has its own.
    annotations : the columns that describe the samples, and are features only if the user asks.
    """

    frame: pd.DataFrame
    typed: bool = True
    decimal: str | None = None
    coded: Collection[str] = ()
    target: str | None = None
    annotations: Collection[str] = ()


def from_matrix(x: Any, options: ReadOptions) -> Source:
    """A data frame or a matrix. Columns without names are V1, V2, ..."""
    return Source(tidy(_named(x), options))


def from_pair(x: Any, y: Any, options: ReadOptions) -> Source:
    """Features and their classes."""
    frame, target = _named(x), str(getattr(y, "name", None) or "y")
    if np.shape(y) not in ((len(frame),), (len(frame), 1)):
        raise ValueError(f"x has {len(frame)} rows but y has {np.size(y)} values: samples must be in rows")
    frame = frame.set_axis(number_repeats(map(str, frame.columns), options), axis=1)
    values = np.ravel(y) if np.ndim(y) == 2 else getattr(y, "array", y)
    frame = tidy(pd.concat([frame, pd.Series(values, frame.index, name=target)], axis=1), options)
    return Source(frame, target=frame.columns[-1])


def _named(x: Any) -> pd.DataFrame:
    frame = x if type(x) is pd.DataFrame else pd.DataFrame(x)
    unnamed = isinstance(frame.columns, pd.RangeIndex)
    return frame.set_axis([f"V{j + 1}" for j in frame.columns], axis=1) if unnamed else frame


def tidy(frame: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Drop columns with neither name nor values, and move row names to the index."""
    names = [clean(str(name)) for name in frame.columns.tolist()]
    kept = [j for j, name in enumerate(names) if name or frame.iloc[:, j].notna().any()]
    frame = frame if len(kept) == len(names) else frame.iloc[:, kept]
    names = [names[j] for j in kept]
    if names and _UNNAMED.fullmatch(names[0]) and _names_rows(frame.iloc[:, 0], names[0], options):
        frame, names = frame.iloc[:, 1:].set_axis(frame.iloc[:, 0].array), names[1:]
    if not isinstance(frame.index, pd.RangeIndex) and not any(frame.index.names):
        frame = frame.rename_axis([_ROW_NAMES] * frame.index.nlevels)
    if frame.empty:
        raise ValueError("there are no rows of data")
    return frame.set_axis(
        number_repeats([name or f"V{j + 1}" for j, name in enumerate(names)], options), axis=1
    )


def _names_rows(column: pd.Series, name: str, options: ReadOptions) -> bool:
    """Whether a first column without a heading holds row names, and not measurements.

    The user is told, unless it plainly does: its values all differ, and are words, or numbers that rise or
    lie too close together to differ by chance.
    """
    values = column.dropna()
    numeric = values.dtype.kind in "iuf" or mostly_numeric(map(str, values.head(100)))
    numbers = pd.to_numeric(values, errors="coerce") if numeric else values
    where = f"the first column, which has no heading and begins with '{next(iter(values), '')}',"
    # R names the copies of row 7 as 7.1, 7.2 and so on.
    if (
        numeric
        and (numbers % 1 != 0).mean() > 0.5
        and not (values.is_unique and np.floor(numbers).isin(numbers).all())
    ):
        options.note(f"{where} is read as the measurement '{name or 'V1'}'")
        return False
    numbering = numeric and (
        numbers.is_monotonic_increasing or numbers.max() - numbers.min() < 5 * len(numbers)
    )
    if not values.is_unique or (numeric and not numbering):
        options.note(f"{where} is taken for row names: give it a heading if it is a feature")
    return True


def number_repeats(names: Iterable[str], options: ReadOptions) -> list[str]:
    """Repeats of a name, as of a gene with several probes, get .1, .2 and so on, as in R."""
    listed = list(names)
    repeated = [name for name, count in Counter(listed).items() if count > 1]
    if repeated:
        options.note(f"repeated column names are numbered: {quoted(repeated, 3)}")
    return make_unique(listed)


def choose_table(sizes: Mapping[str, int], kind: str, options: ReadOptions) -> str:
    """The name of the sheet or object to read: the one asked for, or else the largest."""
    if not sizes:
        raise ValueError("it holds no table")
    if options.sheet is not None:
        if options.sheet not in sizes:
            raise ValueError(f"there is no {kind} '{options.sheet}' among {quoted(sizes)}")
        return options.sheet
    largest = max(sizes, key=sizes.__getitem__)
    if len(sizes) > 1:
        option = options.spell("sheet")
        options.note(f"reading the largest {kind}, '{largest}', of {quoted(sizes)}; {option} chooses another")
    return largest


def with_types(
    x: pd.DataFrame, source: Source, text: Collection[str], options: ReadOptions, settled: bool = False
) -> pd.DataFrame:
    """Some of the source's columns as numbers, logical values, dates or labels.

    Those in ``text`` are labels. If a training table has ``settled`` the types, no other is.
    """
    x, text = x.copy(deep=False), set(text)
    kinds = [dtype.kind for dtype in x.dtypes.tolist()]
    codes = [number for number in map(read_number, options.na) if number is not None]
    if codes and source.typed:
        x = x.mask(x.isin(codes) & [kind in "iuf" for kind in kinds])
    for name, kind in zip(x.columns.tolist(), kinds, strict=True):
        if name in text or (kind == "O" and source.typed and options.na):
            x[name] = as_labels(x[name], source, options)
        elif kind == "O" and not source.typed:
            x[name] = read_cells(x[name], source.decimal, options, settled)
    return x


def as_labels(column: pd.Series, source: Source, options: ReadOptions) -> pd.Series:
    """One of the source's columns as labels."""
    if not source.typed:
        return read_labels(column, options)
    labels = factorize(column, str(column.name))
    kept = [k for k, level in enumerate(labels.levels) if level not in options.na]
    labels = labels.with_levels(np.array(kept, dtype=np.intp))
    return pd.Series(pd.Categorical.from_codes(labels.codes, labels.levels), column.index, name=column.name)
