"""R's own data files: ``readRDS`` and ``load``."""

import os
from collections.abc import MutableMapping
from typing import Any

from hdda.r.utils.delimited import read_bytes
from hdda.r.utils.objects import to_python


def readRDS(file: str | os.PathLike[str]) -> Any:
    """Read the one object that R's ``saveRDS`` wrote.

    Parameters
    ----------
    file : path

    Returns
    -------
    object
        A data frame, or a matrix with names, is a DataFrame; a named vector a Series; a factor a Categorical;
        any other vector or array an ndarray; a list a dict if its names are distinct, else a list. What is
        not data, such as a function or a formula, is None.

    Examples
    --------
    >>> trial = readRDS("trial.rds")  # doctest: +SKIP
    """
    is_workspace, value = read_saved(file, ".rds")
    if is_workspace:
        raise ValueError(f"{file} was written by save, not by saveRDS: read it with load")
    return value


def load(file: str | os.PathLike[str], envir: MutableMapping[str, Any] | None = None) -> dict[str, Any]:
    """Read the objects that R's ``save`` wrote to an .RData or .rda file.

    Parameters
    ----------
    file : path
    envir : dict, optional
        Also gets the objects. Pass ``globals()`` to make them variables, as R does.

    Returns
    -------
    dict
        Each object under its name, converted as by `readRDS`.

    Examples
    --------
    >>> trial = load("study.RData")["trial"]  # doctest: +SKIP
    """
    is_workspace, objects = read_saved(file, ".rda")
    if not is_workspace:
        raise ValueError(f"{file} was written by saveRDS, not by save: read it with readRDS")
    if envir is not None:
        envir.update(objects or {})
    return dict(objects or {})


def read_saved(file: str | os.PathLike[str], expected: str) -> tuple[bool, Any]:
    """Whether the file is a workspace of named objects, and what it holds. ``expected`` is .rds or .rda."""
    from rdata.parser import RObjectType, parse_data

    content = read_bytes(file)
    try:
        parsed = parse_data(content, extension=expected)
    except Exception as error:  # A damaged file can stop the parser with an error of any kind.
        raise ValueError(f"{file} is not an R data file that can be read: {error!r}") from None
    is_workspace = parsed.object.info.type is RObjectType.LIST
    return is_workspace, to_python(parsed.object, parsed.extra.encoding or "utf-8")
