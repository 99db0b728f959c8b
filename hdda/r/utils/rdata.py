"""R's own data files: ``readRDS`` and ``load``."""

import os
from collections.abc import MutableMapping
from typing import Any

from hdda.conditions import quoted, warn
from hdda.io.content import expansion_limit, read_stored, unpack
from hdda.io.rfiles.objects import Converter
from hdda.io.rfiles.stream import parse
from hdda.r.base.table import make_table


def readRDS(file: str | os.PathLike[str], *, encoding: str | None = None) -> Any:
    """Read the one object that R's ``saveRDS`` wrote. Nothing in the file is run.

    Parameters
    ----------
    file : path or URL
    encoding : str, optional
        Of the text that the file does not mark, such as ``"latin1"``. By default it is the encoding that the
        file states, or else UTF-8.

    Returns
    -------
    object
        A data frame, or a matrix with names, is a DataFrame; a named vector a Series; a factor a Categorical;
        any other vector or array an ndarray; a sparse matrix a SciPy ``csc_array``; a list a dict if its
        names are distinct, else a list. What is not data, such as a function or a formula, is None, with a
        warning.

    Examples
    --------
    >>> trial = readRDS("trial.rds")  # doctest: +SKIP
    """
    is_workspace, item = _parse(file, encoding)
    if is_workspace:
        raise ValueError(f"{file} was written by save, not by saveRDS: read it with load")
    converter = Converter(make_table)
    try:
        value = converter.convert(item)
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
    for loss in sorted(converter.losses):
        warn(f"{file}: {loss}")
    return value


def load(
    file: str | os.PathLike[str],
    envir: MutableMapping[str, Any] | None = None,
    *,
    encoding: str | None = None,
) -> dict[str, Any]:
    """Read the objects that R's ``save`` wrote to an .RData or .rda file. Nothing in the file is run.

    Parameters
    ----------
    file : path or URL
    envir : dict, optional
        Also gets the objects. Pass ``globals()`` to make them variables, as R does.
    encoding : str, optional
        As in `readRDS`.

    Returns
    -------
    dict
        Each object under its name, converted as by `readRDS`. One that is not data, or is malformed, is None,
        and a warning names it.

    Examples
    --------
    >>> trial = load("study.RData")["trial"]  # doctest: +SKIP
    """
    is_workspace, top = _parse(file, encoding)
    if not is_workspace:
        raise ValueError(f"{file} was written by saveRDS, not by save: read it with readRDS")
    objects: dict[str, Any] = {}
    affected: dict[str, list[str]] = {}
    for name, item in top.items():
        converter = Converter(make_table)
        try:
            objects[name] = converter.convert(item)
        except ValueError as error:
            objects[name] = None
            converter.losses = {f"skipped, as {error}"}
        for loss in sorted(converter.losses):
            affected.setdefault(loss, []).append(name)
    for reason, names in affected.items():
        warn(f"{file}, in {quoted(names, len(names))}: {reason}")
    if envir is not None:
        envir.update(objects)
    return objects


def _parse(file: str | os.PathLike[str], encoding: str | None) -> tuple[bool, Any]:
    stored = read_stored(file)
    try:
        return parse(unpack(stored, os.fsdecode(file))[0], expansion_limit(stored), encoding, "encoding=")
    except ValueError as error:
        raise ValueError(f"{file}: {error}") from None
