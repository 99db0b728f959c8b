"""R's own data files: ``readRDS`` and ``load``."""

import os
from collections.abc import MutableMapping
from typing import Any

from hdda.io.rfiles.objects import read_saved
from hdda.r.base.table import make_table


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
    is_workspace, value = read_saved(file, ".rds", make_table)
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
    is_workspace, objects = read_saved(file, ".rda", make_table)
    if not is_workspace:
        raise ValueError(f"{file} was written by saveRDS, not by save: read it with readRDS")
    if envir is not None:
        envir.update(objects or {})
    return dict(objects or {})
