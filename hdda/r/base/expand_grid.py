"""R's ``expand.grid``."""

import keyword
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hdda.frames.columns import as_array
from hdda.inputs.arguments import check_flag
from hdda.inputs.memory import check_fits
from hdda.printing.tables import PrintedFrame


def expand_grid(
    *vectors: Any, KEEP_OUT_ATTRS: bool = True, stringsAsFactors: bool = True, **named: Any
) -> pd.DataFrame:
    """Every combination of some values, the first varying fastest, as R's ``expand.grid``.

    Parameters
    ----------
    *vectors : array-like, or one dict or list of them
        These give the columns ``Var1``, ``Var2``, ...; a dict's keys name its columns.
    KEEP_OUT_ATTRS : bool
        Has no effect: the result has no ``out.attrs``.
    stringsAsFactors : bool
        Whether text becomes a categorical, with its levels in the order given.
    **named : array-like or scalar
        Named columns. ``lambda_`` gives the column ``lambda``, and so for Python's other keywords.

    Returns
    -------
    DataFrame

    Examples
    --------
    >>> expand_grid(alpha=[0, 1], lambda_=[0.1, 0.5])
      alpha lambda
    1     0    0.1
    2     1    0.1
    3     0    0.5
    4     1    0.5
    """
    check_flag(KEEP_OUT_ATTRS, "KEEP_OUT_ATTRS")
    as_factors = check_flag(stringsAsFactors, "stringsAsFactors")
    given = _unnamed(vectors)
    for name, values in named.items():
        label = name[:-1] if name.endswith("_") and keyword.iskeyword(name[:-1]) else name
        if label in given:
            raise ValueError(f"the column '{label}' is given twice")
        given[label] = values
    columns = {name: _column(values, str(name), as_factors) for name, values in given.items()}
    n_rows = math.prod(map(len, columns.values()))
    check_fits(n_rows, len(columns), "the grid", "give fewer values")
    run = 1
    for name, values in columns.items():
        columns[name] = _cycled(values, run, n_rows)
        run *= len(values)
    return PrintedFrame(columns, copy=False)


def _cycled(values: Any, run: int, n_rows: int) -> Any:
    """Each value ``run`` times in turn, again and again."""
    if not isinstance(values, np.ndarray):
        return values.take(_cycled(np.arange(len(values)), run, n_rows))
    out = np.empty(n_rows, values.dtype)
    if n_rows:
        out.reshape(-1, len(values), run)[:] = values[:, None]
    return out


def _unnamed(vectors: tuple[Any, ...]) -> dict[Any, Any]:
    if len(vectors) == 1:
        (only,) = vectors
        if isinstance(only, Mapping | pd.DataFrame):
            return dict(only.items())
        if isinstance(only, list | tuple) and any(map(pd.api.types.is_list_like, only)):
            vectors = tuple(only)
    return {f"Var{number}": values for number, values in enumerate(vectors, 1)}


def _column(values: Any, name: str, as_factors: bool) -> Any:
    values = as_array(values if pd.api.types.is_list_like(values) else [values], name)
    if values.dtype == object:
        values = as_array(pd.Series(values).infer_objects(), name)
    is_text = not isinstance(values, pd.Categorical) and pd.api.types.infer_dtype(values) == "string"
    if not (as_factors and is_text):
        return values
    codes, levels = pd.factorize(values)
    return pd.Categorical.from_codes(codes, list(map(str, levels)))
