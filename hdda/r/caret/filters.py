"""caret's ``nearZeroVar`` and ``findCorrelation``."""

from typing import Any

import numpy as np
import pandas as pd

from hdda._typing import Matrix
from hdda.conditions import quoted
from hdda.evaluation.column_filters import Variety, redundant_columns
from hdda.evaluation.preprocessing import MAX_COLUMNS_WITHOUT_SHORTCUT
from hdda.frames.columns import Factor, read_column
from hdda.frames.rows import RowPositions
from hdda.frames.tables import as_frame, is_table
from hdda.inputs.arguments import check_flag, check_number
from hdda.inputs.features import read_features
from hdda.inputs.variables import as_table
from hdda.printing.tables import PrintedFrame


def nearZeroVar(
    x: Any, freqCut: float = 95 / 5, uniqueCut: float = 10, saveMetrics: bool = False, names: bool = False
) -> Any:
    """Find the columns that are constant, or that have few values of which one dominates.

    Parameters
    ----------
    x : DataFrame, array or vector
        Of numbers or factors. Missing values are left out.
    freqCut : float
        The commonest value dominates if it is more than this many times as common as the next.
    uniqueCut : float
        The distinct values are few if they number at most this percentage of the rows.
    saveMetrics : bool
        Whether to return these figures for every column.
    names : bool
        Whether to return the columns' names.

    Returns
    -------
    array, list or DataFrame
        By default positions from 0, whose negative is the other columns: all of them if none was found.

    Examples
    --------
    >>> nearZeroVar({"dose": range(30), "site": ["a"] * 29 + ["b"]}, names=True)
    ['site']
    """
    limits = check_number(freqCut, "freqCut", 0), check_number(uniqueCut, "uniqueCut", 0, 100)
    table = as_frame(x, "x") if is_table(x) else as_table(x)
    if table.empty:
        raise ValueError("x is empty")
    variety = Variety.of(numeric_codes(table))
    flagged = variety.is_nearly_constant(*limits)
    if check_flag(saveMetrics, "saveMetrics"):
        metrics = {"freqRatio": variety.frequency_ratios, "percentUnique": variety.percent_distinct}
        return PrintedFrame(metrics | {"zeroVar": variety.is_constant, "nzv": flagged}, table.columns)
    found = RowPositions(np.flatnonzero(flagged), len(flagged))
    return table.columns[flagged].tolist() if check_flag(names, "names") else found


def findCorrelation(
    x: Any, cutoff: float = 0.9, verbose: bool = False, names: bool = False, exact: bool | None = None
) -> Any:
    """Choose columns to drop, so that no two of the rest are strongly correlated.

    Of each pair beyond the cutoff, the one with the greater mean absolute correlation goes.

    Parameters
    ----------
    x : square DataFrame or array
        Correlations, as from ``d.corr()``.
    cutoff : float
    verbose : bool
        Whether to print each column that goes, with its strongest correlation.
    names : bool
        Whether to return the columns' names.
    exact : bool, optional
        Whether the means are taken afresh after each removal, which usually drops fewer. By default, with
        fewer than 100 columns.

    Returns
    -------
    array or list
        By default positions from 0, whose negative is the other columns: all of them if none was found.

    Examples
    --------
    >>> findCorrelation([[1, 0.95, 0.1], [0.95, 1, 0.3], [0.1, 0.3, 1]])
    array([1])
    """
    read = read_features(as_frame(x, "x") if is_table(x) else x, "x", allow_nan=True)
    values, p = read.values, read.values.shape[1]
    labels = pd.RangeIndex(p) if read.columns is None else read.columns
    if len(values) != p or not np.allclose(values, values.T, equal_nan=True):
        raise ValueError("x must be a symmetric matrix of correlations, such as d.corr()")
    if (gaps := np.isnan(values).sum(axis=0)).any():
        raise ValueError(
            f"x has missing correlations, most of all for {quoted(labels[gaps == gaps.max()])}: "
            "drop constant columns first"
        )
    stepwise = p <= MAX_COLUMNS_WITHOUT_SHORTCUT if exact is None else check_flag(exact, "exact")
    found = redundant_columns(values, check_number(cutoff, "cutoff", 0, 1), stepwise)
    for j in found if check_flag(verbose, "verbose") else ():
        partner = np.where(np.arange(p) == j, -1, np.abs(values[j])).argmax()
        print(f"Dropping {labels[j]}: its correlation with {labels[partner]} is {values[j, partner]:.3f}")
    return labels[found].tolist() if check_flag(names, "names") else RowPositions(found, p)


def numeric_codes(table: pd.DataFrame) -> Matrix:
    """A table as numbers, in which a factor is the number of its level."""
    if all(kind.kind in "fiu" for kind in table.dtypes.tolist()):
        return table.to_numpy(dtype=float, na_value=np.nan)
    columns = [read_column(column, str(name)) for name, column in table.items()]
    codes = [np.where(c.codes < 0, np.nan, c.codes) if isinstance(c, Factor) else c for c in columns]
    return np.array(codes, dtype=float).T
