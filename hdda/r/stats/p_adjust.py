"""P-values adjusted for multiple testing."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from hdda.frames.foreign import unmasked
from hdda.hypotheses.multiple_testing import adjust_sorted
from hdda.inputs.arguments import check_count, match_arg

_METHODS = ("holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none")


def p_adjust(p: Any, method: str = "holm", n: int | None = None) -> Any:
    """Adjust p-values for multiple testing, as R's ``p.adjust`` does.

    Parameters
    ----------
    p : array_like
        Missing values stay missing, and are not counted as tests.
    method : {"holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"}
    n : int, optional
        The number of tests, if there were more than are given.

    Returns
    -------
    ndarray
        Or a Series or DataFrame with the labels of ``p``.

    Examples
    --------
    >>> p_adjust([0.01, 0.04, 0.03], "BH")
    array([0.03, 0.04, 0.04])
    """
    method = match_arg(method, _METHODS, "method")
    p = pd.Series(p) if isinstance(p, Mapping) else p
    labelled = isinstance(p, pd.Series | pd.DataFrame)
    values = p.to_numpy(float, na_value=np.nan) if labelled else np.array(unmasked(p), dtype=float, ndmin=1)
    if ((values < 0) | (values > 1)).any():
        raise ValueError("p must lie between 0 and 1")
    known = values.size - int(np.count_nonzero(np.isnan(values)))
    n = known if n is None else check_count(n, "n", known)
    if method == "none" or known == 0:
        adjusted = values.copy()
    elif method == "bonferroni":
        adjusted = np.minimum(n * values, 1.0)
    else:
        flat = values.ravel()
        order = np.argsort(flat if known == flat.size else np.nan_to_num(flat, nan=2.0))[:known]
        adjusted = np.full(values.shape, np.nan)
        adjusted.ravel()[order] = np.minimum(adjust_sorted(flat[order], method, n), 1.0)
    return (pd.Series if p.ndim == 1 else pd.DataFrame)(adjusted, *p.axes) if labelled else adjusted
