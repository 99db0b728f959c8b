"""``logit`` and ``inv.logit``."""

from typing import Any

import numpy as np
from scipy import special

from hdda.conditions import warn


def logit(p: Any) -> Any:
    """The log odds, log(p / (1 - p)).

    Parameters
    ----------
    p : float or array_like
        Probabilities. Any other number gives NaN, with a warning.

    Returns
    -------
    float or array
        With the labels of ``p``, if it has any.

    Examples
    --------
    >>> logit([0.5, 0.8]).round(4)
    array([0.    , 1.3863])
    """
    numbers = np.asarray(p, dtype=float)
    if ((numbers < 0) | (numbers > 1)).any():
        warn("NaNs produced: p must be from 0 to 1")
    return special.logit(p * 1.0 if hasattr(p, "axes") else numbers)


def inv_logit(x: Any) -> Any:
    """The probability whose log odds are ``x``.

    Parameters
    ----------
    x : float or array_like

    Returns
    -------
    float or array
        With the labels of ``x``, if it has any.

    Examples
    --------
    >>> inv_logit([0, 2]).round(4)
    array([0.5   , 0.8808])
    """
    return special.expit(x * 1.0 if hasattr(x, "axes") else np.asarray(x, dtype=float))
