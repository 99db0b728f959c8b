"""``read_data``: the command's reader, for Python."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from hdda.conditions import quoted
from hdda.datasets import BUNDLED
from hdda.inputs.arguments import check_count, check_flag, match_arg
from hdda.io.files import read_source
from hdda.io.names import find_columns
from hdda.io.options import ReadOptions, separator
from hdda.io.source import with_types
from hdda.io.text.dates import ORDERS

Names = str | Sequence[str]


def read_data(
    file: str | os.PathLike[str],
    *,
    target: str | None = None,
    id: Names = (),
    drop: Names = (),
    keep: Names = (),
    text: Names = (),
    na: Any = (),
    sep: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
    skip: int | None = None,
    no_header: bool = False,
    transpose: bool = False,
    encoding: str | None = None,
    sheet: str | None = None,
    cls: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    r"""Read a table from any file that the ``hdda`` command reads, with the command's options.

    That is delimited text, workbooks, Parquet, R's files, SPSS, Stata, SAS, ARFF, GCT and GEO series.
    The layout is found from the file. A choice made for you is a warning; a cell that can be read two ways is
    an error that names the option. No column is left out as an identifier unless ``id`` names it.

    Parameters
    ----------
    file : path, URL, or the name of a bundled data set
    target : str, optional
        The column of classes, which is read as labels. Of a GCT or GEO file, the annotation to include.
    id : str or list of str
        Columns that become the index, as row names do.
    drop : str or list of str
        Columns to leave out.
    keep : str or list of str
        Other annotations to include.
    text : str or list of str
        Columns that are categories, whatever they look like.
    na : str, number or list
        Values that mean missing.
    sep, decimal : str, optional
        The separator (a character, ``"tab"`` or ``"space"``) and the decimal mark.
    dates : {"dmy", "mdy", "ymd"}, optional
        The order in dates such as 01/02/2024.
    skip : int, optional
        The lines above the header.
    no_header : bool
        There is none: the columns are V1, V2, ...
    transpose : bool
        The samples are in columns.
    encoding : str, optional
        By default UTF-8, or the one that the file states.
    sheet : str, optional
        A workbook's sheet or a workspace's object; by default the largest.
    cls : path, optional
        The classes of a GCT file's samples; by default the .cls file of the same name.

    Returns
    -------
    DataFrame
        With one sample in each row.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "trial.csv")
    ...     _ = path.write_text("dose;seen;arm\n1,5;29.01.2023;low\n2,5;05.02.2023;high\n")
    ...     read_data(path)
       dose       seen   arm
    0   1.5 2023-01-29   low
    1   2.5 2023-02-05  high
    """
    options = ReadOptions(
        sep=None if sep is None else separator(sep),
        decimal=None if decimal is None else match_arg(decimal, [".", ","], "decimal"),
        dates=None if dates is None else match_arg(dates, ORDERS, "dates"),
        skip=None if skip is None else check_count(skip, "skip", 0),
        header=not check_flag(no_header, "no_header"),
        transpose=check_flag(transpose, "transpose"),
        encoding=encoding,
        sheet=sheet,
        cls=None if cls is None else os.fsdecode(cls),
        na=_listed(na),
        bundled=BUNDLED,
    )
    roles = {"target": target or (), "id": id, "drop": drop, "keep": keep, "text": text}
    source = read_source(os.fsdecode(file), options, [*_listed(target or ()), *_listed(id), *_listed(text)])
    names = source.frame.columns.tolist()
    found = {role: find_columns(_listed(given), names, role) for role, given in roles.items()}
    asked = {source.target, *(name for columns in found.values() for name in columns)}
    unasked = [name for name in source.annotations if name not in asked]
    if unasked and not (target or source.target or keep):
        options.note(f"left out the annotations {quoted(unasked, 30)}; target= or keep= includes one")
    frame = source.frame.drop(columns=[*found["drop"], *unasked])
    if found["id"]:
        frame = frame.set_index(found["id"], append=any(frame.index.names))
    labels = [*found["target"], *found["text"], *source.coded]
    return with_types(frame, source, labels, replace(options, text=found["text"]))


def _listed(values: Any) -> list[str]:
    return [str(value) for value in (values if pd.api.types.is_list_like(values) else [values])]
