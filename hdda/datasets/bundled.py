"""The data sets that come with hdda, with their credits and terms. Each call returns a fresh copy."""

from collections.abc import Callable
from importlib import resources
from typing import Any

import numpy as np
import pandas as pd


def spam() -> tuple[pd.DataFrame, pd.Series]:
    """Word and character frequencies of 4,601 e-mails.

    Returns
    -------
    x : DataFrame of shape (4601, 57)
    y : Series
        ``type``: ``nonspam`` (2,788) or ``spam`` (1,813).

    Notes
    -----
    Hopkins, Reeber, Forman and Suermondt (1999), *Spambase*, UCI Machine Learning Repository,
    doi:10.24432/C53G6X, under CC BY 4.0. Column names and row order are those of R's kernlab.

    Examples
    --------
    >>> x, y = spam()
    >>> x.shape, int((y == "spam").sum())
    ((4601, 57), 1813)
    """
    stored = _read("spam")
    x = pd.DataFrame(stored["x"], columns=stored["columns"].tolist())
    return x, pd.Series(pd.Categorical(stored["y"]), name="type")


def prostate(*, as_frame: bool = False) -> tuple[Any, Any]:
    """Expression of 6,033 genes in 102 samples of prostate tissue.

    Parameters
    ----------
    as_frame : bool
        Give a DataFrame and a Series. The source has no names, so the columns are ``V1``, ``V2``, ...

    Returns
    -------
    x : ndarray of shape (102, 6033)
    y : Categorical
        ``normal`` (50) or ``tumor`` (52).

    Notes
    -----
    Singh et al. (2002), *Cancer Cell* 1, 203-209, as prepared by Dettling (2004), *Bioinformatics* 20,
    3583-3593: in logarithms, with each sample standardised. The values are those of R's spls package, which
    is distributed under the GPL, version 2 or later. Cite both papers.
    """
    return _read_expression("prostate", as_frame)


def singh2002(*, as_frame: bool = False) -> tuple[Any, Any]:
    """The 102 × 6,033 prostate matrix on which rules for wide data are usually compared.

    Parameters
    ----------
    as_frame : bool
        Give a DataFrame and a Series. The source has no names, so the columns are ``V1``, ``V2``, ...

    Returns
    -------
    x : ndarray of shape (102, 6033)
    y : Categorical
        ``cancer`` (52) or ``healthy`` (50).

    Notes
    -----
    From Singh et al. (2002), *Cancer Cell* 1, 203-209. The values are those of R's sda package, which is
    distributed under the GPL, version 3 or later. Cite the study.

    This matrix is a garbled reshaping of `prostate`, so its rows are not patients.
    Use it to compare programs with published numbers, not to learn about the disease.
    """
    return _read_expression("singh2002", as_frame)


def khan2001(*, as_frame: bool = False) -> tuple[Any, Any]:
    """Log expression of 2,308 genes in 88 samples from a study of childhood tumours.

    Parameters
    ----------
    as_frame : bool
        Give a DataFrame and a Series. The rows have the samples' names, and the columns the IMAGE
        clone numbers, 31 of which repeat an earlier one.

    Returns
    -------
    x : ndarray of shape (88, 2308)
    y : Categorical
        ``BL`` (11), ``EWS`` (29), ``NB`` (18), ``non-SRBCT`` (5) or ``RMS`` (25).

    Notes
    -----
    Khan et al. (2001), *Nature Medicine* 7, 673-679. The values are those of R's sda package, which is
    distributed under the GPL, version 3 or later. Cite the study.
    """
    return _read_expression("khan2001", as_frame, ["BL", "EWS", "NB", "non-SRBCT", "RMS"])


def alon(*, as_frame: bool = False) -> tuple[Any, Any]:
    """Expression of 2,000 genes in 62 samples of colon tissue.

    Parameters
    ----------
    as_frame : bool
        Give a DataFrame and a Series. The source has no names, so the columns are ``V1``, ``V2``, ...

    Returns
    -------
    x : ndarray of shape (62, 2000)
    y : Categorical
        ``"1"`` (22 normal) or ``"2"`` (40 tumour).

    Notes
    -----
    Alon et al. (1999), *PNAS* 96, 6745-6750. The values are those of R's rda package, which is
    distributed under the GPL, version 3 or later. Cite the study.
    """
    return _read_expression("alon", as_frame)


BUNDLED: dict[str, Callable[[], tuple[Any, Any]]] = {
    loader.__name__: loader for loader in (spam, prostate, singh2002, khan2001, alon)
}


def _read_expression(name: str, as_frame: bool, levels: list[str] | None = None) -> tuple[Any, Any]:
    stored = _read(name)
    x, y = stored["x"], pd.Categorical(stored["y"], categories=levels)
    if not as_frame:
        return x, y
    columns = stored["columns"].tolist() if "columns" in stored else [f"V{j + 1}" for j in range(x.shape[1])]
    rows = stored["rows"].tolist() if "rows" in stored else None
    return pd.DataFrame(x, rows, columns, copy=False), pd.Series(y, rows, name="y")


def _read(name: str) -> dict[str, Any]:
    with (resources.files("hdda.datasets") / f"{name}.npz").open("rb") as file, np.load(file) as stored:
        return dict(stored)
